//! Seeded random orders, worded here and by the real contracts on anvil.

use alloy::primitives::aliases::U96;
use alloy::primitives::{B256, U256};
use alloy::sol_types::SolCall;
use jiff::Timestamp;

use super::*;
use crate::Deployment;
use crate::abi::v2::{Hub, Statements};
use crate::statement::rig::{Chain, Dice, OWNER};
use crate::v2::Known;

const KINDS: usize = 22;

struct Orders<'a> {
    dice: Dice,
    known: &'a Known,
    old_accounts: Vec<Address>,
}

impl Orders<'_> {
    /// A known one's, half the time.
    fn venue(&mut self) -> Hub::Venue {
        let known = Vec::from_iter(self.known.all(Kind::Venue, aegis_practice::CHAIN_ID));
        let (entry, dice) = (known[self.dice.below(known.len())], &mut self.dice);
        let action = [entry.detail as u8, entry.detail as u8, dice.below(4) as u8][dice.below(3)];
        Hub::Venue {
            target: [entry.target, entry.target, dice.address()][dice.below(3)],
            adapter: [entry.partner, entry.partner, dice.address()][dice.below(3)],
            action: action.try_into().unwrap(),
        }
    }

    fn limit(&mut self, asset: Address) -> Hub::AssetLimit {
        let known = self.known.all(Kind::Feed, aegis_practice::CHAIN_ID).find(|feed| feed.partner == asset);
        let dice = &mut self.dice;
        let feed =
            [Address::ZERO, DOLLAR, dice.address(), known.map_or(DOLLAR, |it| it.target)][dice.below(4)];
        let mut cap = || [U96::MAX, dice.cap()][dice.below(2)];
        Hub::AssetLimit {
            asset,
            maxPerTx: cap(),
            maxDaily: cap(),
            maxTotal: cap(),
            askFrom: cap(),
            maxTxCount: dice.number(32).to(),
            feed,
            feedMaxAge: if feed > DOLLAR { [3_600, dice.number(32).to()][dice.below(2)] } else { 0 },
        }
    }

    /// Its budgets are in the one order that the contracts store.
    fn permission(&mut self) -> Permission {
        let assets = BTreeSet::from_iter(self.dice.some(0, 3, Dice::token));
        let most_recipients = [0, 3, 40][self.dice.below(3)];
        let recipients = self.dice.some(0, most_recipients, |dice| Address::from_word(dice.word().into()));
        let mut budgets = Vec::new();
        for &payee in [Address::ZERO].iter().chain(recipients.iter().take(3)) {
            for (&asset, period) in
                assets.iter().chain([&DOLLAR]).flat_map(|it| (0..5_u8).map(move |period| (it, period)))
            {
                let budget =
                    Hub::Budget { asset, payee, period: period.try_into().unwrap(), cap: self.dice.cap() };
                budgets.extend((self.dice.below(6) == 0).then_some(budget));
            }
        }
        let venues = (0..self.dice.below(3)).map(|_| self.venue()).collect();
        let assets = assets.into_iter().map(|asset| self.limit(asset)).collect();
        let dice = &mut self.dice;
        Permission {
            pays: dice.below(3) != 0,
            assets,
            anyRecipient: recipients.is_empty() && dice.below(2) == 0,
            recipients,
            venues,
            budgets,
            maxSlippageBps: [300, 10_000, dice.number(16).to()][dice.below(3)],
            gasBudget: dice.cap(),
            gasIsDaily: dice.below(3) == 0,
            validUntil: dice.version(),
            activeFrom: dice.number(17).to::<u32>() / 30 * 30,
            activeUntil: dice.number(17).to(),
        }
    }

    fn order(&mut self, kind: usize) -> Vec<u8> {
        let (permission, venue) = (self.permission(), self.venue());
        let dice = &mut self.dice;
        let (account, other, asset, yes) = (dice.address(), dice.address(), dice.token(), dice.below(2) == 0);
        let (version, gas, deposit) = (dice.version(), dice.number(256), dice.number(70));
        let (accounts, tokens) = (dice.accounts(), dice.some(0, 2, Dice::token));
        let pinned =
            dice.some(1, 3, |dice| Hub::AccountAt { account: dice.address(), version: dice.version() });
        match kind {
            0 => {
                Hub::createCall::new((version, dice.word().into(), account, other, permission, gas, deposit))
                    .abi_encode()
            }
            1 => Hub::fundCall::new((version, account, gas, deposit)).abi_encode(),
            2 => Hub::setLimitsCall::new((vec![Hub::LimitChange {
                account,
                version,
                permission,
                renewGasBudget: yes,
            }],))
            .abi_encode(),
            3 => Hub::setRecipientsCall::new((accounts, gas, permission.recipients)).abi_encode(),
            4 => Hub::renewGasBudgetCall::new((pinned,)).abi_encode(),
            5 => Hub::unfreezeCall::new((pinned,)).abi_encode(),
            6 => {
                let approval = Hub::Approval {
                    asset,
                    counterparty: other,
                    maxAmount: dice.number(128).to(),
                    validUntil: dice.version(),
                    operation: [0, 5, dice.below(11) as u8][dice.below(3)].try_into().unwrap(),
                    bought: dice.token(),
                };
                Hub::approveCall::new((account, version, approval)).abi_encode()
            }
            7 => {
                let rotation = |dice: &mut Dice| Hub::Rotation {
                    account,
                    replaced: other,
                    signer: dice.address(),
                    unfreeze: yes,
                    version,
                };
                Hub::rotateCall::new((dice.some(1, 8, rotation),)).abi_encode()
            }
            8 => Hub::revokeCall::new((accounts, yes, tokens)).abi_encode(),
            9 => Hub::withdrawCall::new((accounts, tokens)).abi_encode(),
            10 => Hub::withdrawAmountCall::new((account, asset, gas)).abi_encode(),
            11 => Hub::withdrawNftsCall::new((account, other, vec![gas, deposit])).abi_encode(),
            12 => Hub::migrateCall::new((version, self.old_accounts[dice.below(4)..].to_vec())).abi_encode(),
            13 => Hub::setGuardiansCall::new((version, dice.some(0, 3, Dice::address))).abi_encode(),
            14 => {
                let feed = Hub::Code { target: other, partner: asset, action: 4 };
                Hub::trustCall::new((version, vec![crate::v2::known::code_of(&venue), feed])).abi_encode()
            }
            15 => {
                let member = Hub::Member { key: other, asset, maxPerTx: dice.cap(), maxDaily: dice.cap() };
                Hub::setMemberCall::new((version, member)).abi_encode()
            }
            16 => Hub::removeMemberCall::new((other,)).abi_encode(),
            17 => Hub::setRecoveryCall::new((version, [other, Address::ZERO][dice.below(2)])).abi_encode(),
            18 => Hub::nameHeirCall::new((version, other)).abi_encode(),
            19 => Hub::recoverCall::new((account, other)).abi_encode(),
            20 => Hub::acceptOwnershipCall::new((other,)).abi_encode(),
            _ => Hub::cancelSuccessionCall {}.abi_encode(),
        }
    }

    fn statement(&mut self, kind: usize) -> Statement {
        let deadline = Timestamp::from_second(self.dice.number(36).to()).unwrap();
        Statement { owner: OWNER, order: self.order(kind).into(), nonce: self.dice.number(64).to(), deadline }
    }

    /// With one field changed, unless that makes it no order, or limits that could never be stored.
    fn changed(&mut self, statement: &Statement) -> Option<Statement> {
        let (mut order, dice) = (statement.order.to_vec(), &mut self.dice);
        let word = dice.below(order.len().checked_sub(32)? / 32 + 1);
        *order.get_mut(4 + word * 32 + 31 - [0, 0, 1, 11][dice.below(4)])? ^=
            1 << [0, dice.below(8)][dice.below(2)];
        let call = HubCalls::abi_decode_validate(&order).ok().filter(|call| call.abi_encode() == order)?;
        let could_be_stored = match call {
            HubCalls::create(it) => could_be_stored(&it.permission),
            HubCalls::setLimits(it) => it.changes.iter().all(|it| could_be_stored(&it.permission)),
            _ => true,
        };
        could_be_stored.then(|| Statement { order: order.into(), ..statement.clone() })
    }
}

/// As far as the wording leans on it. A budget that isn't worded is out of order, or for something unlisted.
fn could_be_stored(it: &Permission) -> bool {
    let rank = |budget: &Hub::Budget| {
        let payee = [Address::ZERO].iter().chain(&it.recipients).position(|&payee| payee == budget.payee)?;
        let mut assets = it.assets.iter().map(|limit| limit.asset).chain([DOLLAR]);
        Some((payee, assets.position(|asset| asset == budget.asset)?, budget.period as u8))
    };
    it.budgets.iter().map(rank).collect::<Option<Vec<_>>>().is_some_and(|ranks| ranks.is_sorted())
        && it.assets.iter().all(|limit| limit.feed > DOLLAR || limit.feedMaxAge == 0)
        && (!it.anyRecipient || it.recipients.is_empty())
}

async fn words(chain: &Chain, statement: &Statement, is_safe: bool) -> Option<Vec<String>> {
    let encoded = <(_, _, _, _)>::from(statement.encoded()).into();
    let call = Statements::messagesCall::new((chain.contracts.hub.address, encoded, is_safe));
    chain.rpc.probe(chain.contracts.statements.address, &call).await.unwrap()
}

async fn orders(chain: &Chain, dice: Dice) -> Orders<'_> {
    let (old, mut old_accounts) = (Contracts::new(true).unwrap(), Vec::new());
    for salt in 0..6 {
        old_accounts.push(chain.account(&old, B256::from(U256::from(salt))).await);
    }
    Orders { dice, known: &chain.contracts.parts().unwrap().known, old_accounts }
}

#[tokio::test]
async fn rust_and_the_contracts_word_every_order_alike() {
    let (chain, dice) = Chain::start(Deployment::second(true)).await;
    let (mut orders, mut all) = (orders(&chain, dice).await, Vec::new());
    // Limits have the most words.
    for (index, kind) in (0..KINDS * 8).map(|it| it % KINDS).chain([0, 2].repeat(30)).enumerate() {
        let (statement, is_safe) = (orders.statement(kind), index % 3 == 0);
        let ours = chain.contracts.sentences_of(&chain.rpc, &statement, is_safe).await.unwrap();
        assert_eq!(Some(&ours), words(&chain, &statement, is_safe).await.as_ref());
        all.extend(ours);
    }
    assert!(
        all.iter().all(|part| part.len() <= 1024 && part.bytes().all(|byte| (b' '..=b'~').contains(&byte)))
    );
    for reached in [
        "Part 2 of",
        "Move my agents number",
        "Let my agents number",
        "(base units)",
        "(ELEVENCHARS, 36 decimals)",
        " USDC: ",
        "(dollars: ",
        "Dollars, all assets",
        "UNLIMITED a day",
        "counts as 1 dollar",
        "priced by the practice feed",
        "May swap on Uniswap v3",
        "on UNKNOWN CODE",
        "Can't pay, or would",
        ". On Practice, order",
        "Unix time",
    ] {
        assert!(all.iter().any(|part| part.contains(reached)), "no order reached {reached:?}");
    }
}

#[tokio::test]
async fn changing_any_field_changes_the_text() {
    let (chain, dice) = Chain::start(Deployment::second(true)).await;
    let (mut orders, mut compared) = (orders(&chain, dice).await, 0);
    for kind in (0..KINDS * 2).map(|it| it % KINDS).chain([0, 2].repeat(12)) {
        let statement = orders.statement(kind);
        let text = words(&chain, &statement, false).await.unwrap();
        let mut others = vec![
            Statement { nonce: statement.nonce ^ 1, ..statement.clone() },
            Statement { owner: Address::repeat_byte(0x12), ..statement.clone() },
        ];
        others.extend((0..10).filter_map(|_| orders.changed(&statement)));
        for other in others {
            assert_ne!(words(&chain, &other, false).await.as_ref(), Some(&text), "{other:?}");
            compared += 1;
        }
    }
    assert!(compared > 400, "only {compared} changes made an order");
}
