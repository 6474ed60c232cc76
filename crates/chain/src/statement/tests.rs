//! Seeded random orders, worded here and by the real contract on anvil.

use alloy::primitives::B256;
use alloy::primitives::aliases::U96;
use alloy::sol_types::SolValue;

use super::rig::{Chain, Dice, OWNER, payer};
use super::*;
use crate::Deployment;
use crate::abi::{AccountAt, Approval, AssetLimit, LimitChange, Permission, Rotation, Statements, Venue};

const ORDERS: u64 = 72;
const KINDS: u64 = 12;
const CHANGES_PER_ORDER: usize = 12;

impl Dice {
    fn accounts_at(&mut self) -> Vec<AccountAt> {
        self.some(1, 3, |dice| AccountAt { account: dice.address(), version: dice.version() })
    }

    fn permission(&mut self) -> Permission {
        let most_recipients = [0, 3, 40][self.below(3)];
        Permission {
            actions: self.number(8).to(),
            assets: self.some(0, 3, |dice| AssetLimit {
                asset: dice.token(),
                maxPerTx: dice.cap(),
                maxDaily: dice.cap(),
                maxTotal: dice.cap(),
                askFrom: dice.cap(),
                maxTxCount: dice.number(32).to(),
                feed: dice.address(),
                feedMaxAge: dice.number(32).to(),
            }),
            anyRecipient: self.below(3) == 0,
            recipients: self.some(0, most_recipients, Self::address),
            venues: self.some(0, 2, |dice| Venue {
                target: dice.address(),
                kind: (dice.below(6) as u8).try_into().unwrap(),
            }),
            maxSlippageBps: [300, 10_000, self.number(16).to()][self.below(3)],
            gasBudget: self.cap(),
            validUntil: self.version(),
            activeFrom: self.number(17).to(),
            activeUntil: self.number(17).to(),
        }
    }

    fn order(&mut self, kind: u64) -> Vec<u8> {
        let (account, yes) = (self.address(), self.below(2) == 0);
        let (gas, deposit) = (self.number(256), self.number(70));
        match kind {
            0 => Hub::createCall::new((
                self.word().into(),
                account,
                self.address(),
                self.permission(),
                gas,
                deposit,
            ))
            .abi_encode(),
            1 => Hub::fundCall::new((account, gas, deposit)).abi_encode(),
            2 => {
                let change = |dice: &mut Self| LimitChange {
                    account,
                    version: dice.version(),
                    permission: dice.permission(),
                    renewGasBudget: yes,
                };
                Hub::setLimitsCall { changes: self.some(1, 2, change) }.abi_encode()
            }
            3 => Hub::renewGasBudgetCall { accounts: self.accounts_at() }.abi_encode(),
            4 => {
                let approval = Approval {
                    asset: self.token(),
                    counterparty: self.address(),
                    maxAmount: self.number(128).to(),
                    validUntil: self.version(),
                };
                Hub::approveCall { account, version: self.version(), approval }.abi_encode()
            }
            5 => {
                let rotation = |dice: &mut Self| Rotation {
                    account,
                    signer: dice.address(),
                    unfreeze: yes,
                    version: dice.version(),
                };
                Hub::rotateCall { rotations: self.some(1, 12, rotation) }.abi_encode()
            }
            6 => Hub::unfreezeCall { accounts: self.accounts_at() }.abi_encode(),
            7 => Hub::revokeCall {
                accounts: self.accounts(),
                sweep: yes,
                tokens: self.some(0, 2, Self::token),
            }
            .abi_encode(),
            8 => Hub::withdrawCall { accounts: self.accounts(), tokens: self.some(0, 2, Self::token) }
                .abi_encode(),
            9 => Hub::withdrawNftsCall {
                account,
                collection: self.address(),
                ids: self.some(0, 3, |dice| dice.number(256)),
            }
            .abi_encode(),
            10 => {
                let most_recipients = [0, 3, 40][self.below(3)];
                Hub::setRecipientsCall {
                    accounts: self.accounts(),
                    versionSum: self.number(256),
                    recipients: self.some(0, most_recipients, Self::address),
                }
                .abi_encode()
            }
            _ => Hub::setGuardiansCall { guardians: self.some(0, 3, Self::address) }.abi_encode(),
        }
    }

    fn statement(&mut self, kind: u64) -> Statement {
        let deadline = Timestamp::from_second(self.number(36).to()).unwrap();
        Statement { owner: OWNER, order: self.order(kind).into(), nonce: self.number(64).to(), deadline }
    }

    /// The same statement with one field changed, unless the change makes it no order at all.
    fn changed(&mut self, statement: &Statement) -> Option<Statement> {
        let mut order = statement.order.to_vec();
        let word = self.below(order.len() / 32);
        order[4 + word * 32 + 31 - [0, 0, 1, 11][self.below(4)]] ^= 1 << [0, self.below(8)][self.below(2)];
        let canonical = HubCalls::abi_decode_validate(&order).ok()?.abi_encode() == order;
        canonical.then(|| Statement { order: order.into(), ..statement.clone() })
    }
}

impl Chain {
    async fn words(&self, statement: &Statement) -> Option<Vec<String>> {
        let call = Statements::messagesCall {
            hub: self.contracts.hub.address,
            statement: <(_, _, _, _)>::from(statement.encoded()).into(),
        };
        self.rpc.probe(self.contracts.statements.address, &call).await.unwrap()
    }
}

#[tokio::test]
async fn rust_and_the_contract_word_every_order_alike() {
    let (chain, mut dice) = Chain::start(Deployment::first(true)).await;
    let mut all = Vec::new();
    for index in 0..ORDERS * 3 {
        let statement = dice.statement(index % KINDS);
        let ours = chain.contracts.sentences(&chain.rpc, &statement).await.unwrap();
        assert_eq!(Some(&ours), chain.words(&statement).await.as_ref());
        all.extend(ours);
    }
    assert!(all.iter().all(
        |part| part.len() <= MAX_MESSAGE_BYTES && part.bytes().all(|byte| (b' '..=b'~').contains(&byte))
    ));
    for reached in [
        "Part 2 of",
        "my agents number",
        "Let my agents number",
        "pay only: 0x",
        "pay only: nobody",
        "base units of",
        "the token at",
        "ELEVENCHARS at",
        "USDC at",
        "Unix time",
    ] {
        assert!(all.iter().any(|part| part.contains(reached)), "no order reached {reached:?}");
    }
}

#[tokio::test]
async fn changing_any_field_changes_the_text() {
    let (chain, mut dice) = Chain::start(Deployment::first(true)).await;
    let mut compared = 0;
    for index in 0..ORDERS {
        let statement = dice.statement(index % KINDS);
        let words = chain.words(&statement).await.unwrap();
        let mut others = vec![
            Statement { nonce: statement.nonce ^ 1, ..statement.clone() },
            Statement {
                deadline: statement.deadline + jiff::SignedDuration::from_secs(1),
                ..statement.clone()
            },
        ];
        others.extend((0..CHANGES_PER_ORDER).filter_map(|_| dice.changed(&statement)));
        for other in others {
            assert_ne!(chain.words(&other).await.as_ref(), Some(&words), "{other:?}");
            compared += 1;
        }
    }
    assert!(compared > ORDERS * 6, "only {compared} changes made an order");
}

#[tokio::test]
async fn a_setup_with_five_recipients_and_every_limit_on_two_assets_is_one_message() {
    let (chain, _) = Chain::start(Deployment::first(true)).await;
    let limit = |asset, unit: u128| AssetLimit {
        asset,
        maxPerTx: U96::from(unit * 1_000),
        maxDaily: U96::from(unit * 30_000),
        maxTotal: U96::from(unit * 900_000),
        askFrom: U96::from(unit * 800),
        maxTxCount: 200,
        feed: Address::ZERO,
        feedMaxAge: 0,
    };
    let usdc = aegis_practice::catalog().tokens[0].asset.address;
    let permission = payer(vec![limit(usdc, 1_000_000), limit(Address::ZERO, 125_000_000_000)], 5);
    let (key, gas) = (Address::repeat_byte(2), U256::from(2_500_000_000_000_000_u64));
    let order = Hub::createCall::new((B256::ZERO, key, key, permission, gas, gas)).abi_encode().into();
    let statement = Statement { owner: OWNER, order, nonce: 999_999_999, deadline: Timestamp::UNIX_EPOCH };
    let [text] = chain.words(&statement).await.unwrap().try_into().unwrap();
    let limits = format!(
        "USDC at {usdc}: 1,000 at a time, 30,000 a day, 200 transactions a day, 900,000 in all, ask me from 800."
    );
    assert!(text.contains(&limits) && text.contains("ETH: 0.000125 at a time"), "{text}");
}

#[tokio::test]
async fn the_app_reads_symbols_that_a_statement_calls_the_token() {
    let (chain, _) = Chain::start(Deployment::first(true)).await;
    let word = |text: &str| B256::right_padding_from(text.as_bytes()).to_vec();
    for (reply, expected) in [
        (word("MKR"), "MKR"),
        (("USD₮0",).abi_encode_params(), "USDT0"),
        (word("USDC\0fake"), "TOKEN"),
        (word(""), "TOKEN"),
        (vec![0xff; 32], "TOKEN"),
        (b"USDC".to_vec(), "TOKEN"),
    ] {
        let token = chain.token(6, reply).await;
        assert_eq!(chain.rpc.token(token).await.unwrap().symbol, expected);
    }
    let address = chain.token(6, ("USD₮",).abi_encode_params()).await;
    let listed = aegis_policy::Asset { address, symbol: "USDT".into(), decimals: 6 };
    assert_eq!(chain.rpc.check_token(&listed).await.unwrap_err().code(), "unsuitable");
}
