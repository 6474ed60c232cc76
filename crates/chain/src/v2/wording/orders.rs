//! The sentences of each order, as LimitWords.sol, OrderWords.sol and TeamText.sol have them.

use alloy::primitives::{Address, U256};

use super::names::{Names, TAKES_ALL, account, amount, date, epoch, version};
use crate::Contracts;
use crate::abi::v2::Hub::{self, AccountAt, HubCalls, Operation};
use crate::statement::text::{accounts, addresses_or_nobody, list, when};
use crate::v2::known::PRICES;

const VERBS: [&str; 11] = [
    "pay",
    "allow",
    "deposit for gas",
    "wrap",
    "unwrap",
    "swap",
    "add as liquidity",
    "manage",
    "lend",
    "redeem",
    "write cheques for",
];
const ALL_MY_AGENTS: &str = "NEW OWNER of ALL my agents and their money, unless I cancel within";

/// What the wording depends on besides the order.
#[derive(Debug)]
pub(super) struct Wording<'a> {
    pub(super) names: Names<'a>,
    pub(super) contracts: &'a Contracts,
    pub(super) old_hub: Address,
    pub(super) owner: Address,
    /// The owner's accounts, in the order of the hub that the order's accounts are on.
    pub(super) listed: Vec<Address>,
}

impl Wording<'_> {
    /// `None` for an order that can't be relayed.
    pub(super) fn order(&self, order: &HubCalls) -> Option<String> {
        self.about_limits(order).or_else(|| self.about_accounts(order)).or_else(|| self.about_the_team(order))
    }

    fn about_limits(&self, order: &HubCalls) -> Option<String> {
        Some(match order {
            HubCalls::create(it) => format!(
                "New account {}, key {}. {}{}{}{}",
                self.contracts.account_address(self.owner, it.salt),
                it.signer,
                self.names.permission(&it.permission)?,
                self.gas(it.agentGas, it.deposit)?,
                when(!it.guardian.is_zero(), format!("Guardian {} may freeze. ", it.guardian)),
                epoch(it.epoch),
            ),
            HubCalls::fund(it) => {
                format!(
                    "Gas from account {}. {}{}",
                    it.account,
                    self.gas(it.agentGas, it.deposit)?,
                    epoch(it.epoch)
                )
            }
            HubCalls::setLimits(order) => {
                let change = |it: &Hub::LimitChange| {
                    let (limits, renewal) = (
                        self.names.permission(&it.permission)?,
                        when(it.renewGasBudget, "Its gas budget starts afresh. "),
                    );
                    Some(format!("New limits for {}. {limits}{renewal}", account(it.account, it.version)))
                };
                order.changes.iter().map(change).collect::<Option<_>>()?
            }
            _ => return None,
        })
    }

    fn about_accounts(&self, order: &HubCalls) -> Option<String> {
        let each = |verb: &str, all: &[AccountAt]| {
            all.iter().map(|it| format!("{verb} {}. ", account(it.account, it.version))).collect()
        };
        let named = |all: &[Address]| accounts(all, &self.listed);
        Some(match order {
            HubCalls::setRecipients(it) => format!(
                "Let {} (versions adding up to {}) pay only: {}. ",
                named(&it.accounts),
                it.versionSum,
                addresses_or_nobody(&it.recipients)
            ),
            HubCalls::renewGasBudget(it) => each("Renew the gas budget of", &it.accounts),
            HubCalls::unfreeze(it) => each("Unfreeze, with the same key,", &it.accounts),
            HubCalls::approve(Hub::approveCall { account: its, version, approval: it }) => format!(
                "Let {} {} up to {}{} {} {} once, until {}. ",
                account(*its, *version),
                VERBS.get(it.operation as usize)?,
                self.names.amount(it.asset, U256::from(it.maxAmount))?,
                when(
                    it.operation == Operation::Swap || !it.bought.is_zero(),
                    format!(" for {}", self.names.brief(it.bought))
                ),
                if it.operation == Operation::Pay { "to" } else { "at" },
                it.counterparty,
                date(it.validUntil.to()),
            ),
            HubCalls::rotate(order) => {
                let rotation = |it: &Hub::Rotation| {
                    let (whose, then) =
                        (account(it.account, it.version), when(it.unfreeze, ", and unfreeze it"));
                    format!("Give {whose} the new key {} in place of {}{then}. ", it.signer, it.replaced)
                };
                order.rotations.iter().map(rotation).collect()
            }
            HubCalls::revoke(it) => {
                let money = match it.sweep {
                    true => format!("{} there. ", self.sweep(&it.tokens)),
                    false => when(!it.tokens.is_empty(), format!("Leave {}. ", list(&it.tokens))),
                };
                format!("Revoke for good {}. {money}", named(&it.accounts))
            }
            HubCalls::withdraw(it) => format!("{} in {}. ", self.sweep(&it.tokens), named(&it.accounts)),
            HubCalls::withdrawAmount(it) => {
                format!("Send me {} from account {}. ", self.names.amount(it.asset, it.amount)?, it.account)
            }
            HubCalls::withdrawNfts(it) => {
                format!(
                    "Send me from account {} these NFTs of {}: {}. ",
                    it.account,
                    it.collection,
                    list(&it.ids)
                )
            }
            HubCalls::migrate(it) => format!(
                "Move {} of hub {}, with their keys, limits and usage. {}",
                named(&it.accounts),
                self.old_hub,
                epoch(it.epoch)
            ),
            _ => return None,
        })
    }

    fn about_the_team(&self, order: &HubCalls) -> Option<String> {
        Some(match order {
            HubCalls::setGuardians(it) => {
                let guardians = addresses_or_nobody(&it.guardians);
                format!("Let only these guardians freeze my agents: {guardians}{}. ", version(it.version))
            }
            HubCalls::trust(order) if !order.codes.is_empty() => {
                let sentence = |it: &Hub::Code| {
                    let what = match it.action {
                        PRICES => format!(
                            "price {} by UNKNOWN CODE {}{TAKES_ALL}",
                            self.names.brief(it.partner),
                            it.target
                        ),
                        _ => self.names.venue(it)?,
                    };
                    Some(format!("From 48 hours on, let me give agents limits that {what}. "))
                };
                order.codes.iter().map(sentence).collect::<Option<String>>()? + &epoch(order.epoch)
            }
            HubCalls::setMember(Hub::setMemberCall { version: number, member }) => {
                let (name, decimals) = self.names.asset(member.asset)?;
                let [each, daily] =
                    [member.maxPerTx, member.maxDaily].map(|cap| amount(U256::from(cap), decimals));
                format!(
                    "Let member {} approve my agents' held actions in {name}: {each} each, {daily} a day{}. ",
                    member.key,
                    version(*number)
                )
            }
            HubCalls::removeMember(it) => format!("Remove the member {}. ", it.key),
            HubCalls::setRecovery(it) if it.recovery.is_zero() => {
                format!("Let nobody recover my agents{}. ", version(it.version))
            }
            HubCalls::setRecovery(it) => {
                format!("Let {} name a {ALL_MY_AGENTS} 14 days{}. ", it.recovery, version(it.version))
            }
            HubCalls::nameHeir(it) => {
                format!("Make {} the {ALL_MY_AGENTS} 2 days{}. ", it.heir, version(it.version))
            }
            HubCalls::recover(it) => {
                format!("In 14 days, make {} the NEW OWNER of ALL agents of {}. ", it.heir, it.owner)
            }
            HubCalls::acceptOwnership(it) => format!("Take over the agents of {}. ", it.owner),
            HubCalls::cancelSuccession(_) => "Cancel any change of my agents' owner. ".into(),
            _ => return None,
        })
    }

    fn sweep(&self, tokens: &[Address]) -> String {
        let assets = tokens.iter().chain([&Address::ZERO]).map(|&token| self.names.brief(token));
        format!("Send me all {} and gas deposits", list(assets))
    }

    fn gas(&self, agent_gas: U256, deposit: U256) -> Option<String> {
        let coins = |units| self.names.amount(Address::ZERO, units);
        let key = when(!agent_gas.is_zero(), format!("Sends its key {}. ", coins(agent_gas)?));
        Some(key + &when(!deposit.is_zero(), format!("Deposits {} for gas. ", coins(deposit)?)))
    }
}
