//! What each act does, in the owner's words.

use aegis_chain::{Act, Funds, Terms};
use aegis_policy::{Amount, Change, Policy, Route, Warning, joined};
use alloy::primitives::{Address, U256};

use super::plan::Plan;
use crate::error::Result;
use crate::funding::agent_gas_warning;
use crate::handoff::HandoffIntent;
use crate::networks::unsupported;
use crate::rpc_check::check_agent_rpc;
use crate::view::{self, line, warning};
use crate::{Line, Owner, StepState};

const LEAKED_KEY: &str = "Unfreezing keeps the agent's key. If that key has leaked, whoever has it can spend again: rotate it instead.";
const UNEXPLAINED: &str = "An address that this order doesn't explain";
const UNAUDITED: &str = "This is real money, and these contracts have not been audited. \
    A flaw in them could lose everything in the account.";

/// What one step does, and what the owner should know before signing it.
#[derive(Debug, Default)]
pub(super) struct Words {
    pub(super) title: String,
    pub(super) sentence: String,
    pub(super) worst_case: Vec<String>,
    pub(super) comparison: Vec<Change>,
    pub(super) changes: Vec<Line>,
    pub(super) details: Vec<Line>,
    pub(super) warnings: Vec<Warning>,
    pub(super) token_recipient: Option<Address>,
    pub(super) refills_guardian: bool,
}

impl Words {
    pub(super) fn new(title: impl Into<String>, sentence: impl Into<String>) -> Self {
        Self { title: title.into(), sentence: sentence.into(), ..Self::default() }
    }

    pub(super) fn moves(&mut self, holder: impl Into<String>, sign: char, amount: Amount) {
        if !amount.units.is_zero() {
            self.changes.push(line(holder, format!("{sign}{amount}")));
        }
    }
}

/// Where the coin that an act moves comes from.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Payer {
    Wallet,
    Guardian,
    Account,
}

impl Payer {
    fn label(self) -> &'static str {
        match self {
            Self::Wallet => "Your wallet",
            Self::Guardian => "The guardian",
            Self::Account => "The account",
        }
    }
}

impl Owner {
    pub(super) async fn act_words(&self, plan: &mut Plan, act: Act, payer: Payer) -> Result<Words> {
        let other = plan.other()?;
        let puts_money_in = payer != Payer::Guardian
            && matches!(act, Act::Create { .. } | Act::Fund { .. } | Act::Send { .. });
        let mut words = match act {
            Act::Foreign(call) => return Box::pin(plan.foreign_words(&call)).await,
            Act::Deploy(contract) => {
                let sentence = format!(
                    "Nobody has used Aegis Owner on {} yet, so its contracts are deployed first. \
                     That happens once, and they have no admin, upgrade or fee.",
                    plan.link.network.label
                );
                let details =
                    vec![line("Address", contract.address), line("Code hash", contract.code_hash())];
                Words {
                    details,
                    ..Words::new(format!("First use: deploy the {} contract", contract.name), sentence)
                }
            }
            Act::Create { salt, signer, guardian, terms, funds } => {
                let account = plan.link.contracts.account_address(plan.order.owner, salt);
                let mut words =
                    self.limits_words("Create the account and its permission", plan, &terms).await?;
                let parties = [("Account", account), ("Agent key", signer), ("Owner", plan.order.owner)];
                words.details.splice(..0, parties.map(|(label, address)| line(label, address)));
                words.details.extend(
                    guardian.map(|guardian| line("Guardian", format!("{guardian}, which can only freeze"))),
                );
                plan.note_funds(&mut words, funds, payer);
                if plan
                    .agent_at(account)
                    .is_some_and(|agent| !agent.own_key && agent.route.parse() == Ok(Route::Direct))
                {
                    words.warnings.extend(agent_gas_warning(&plan.link, funds.agent_gas).await);
                }
                let agent_rpc = match check_agent_rpc(&plan.link.network).await {
                    Ok(shortcoming) => shortcoming.map(|it| it.sentences()),
                    Err(error) if error.code == "wrong_chain" => return Err(error),
                    Err(error) => Some(error.message),
                };
                words.warnings.extend(agent_rpc.map(|message| warning("agent_rpc", message, false)));
                let unsupported = unsupported(&plan.link.network);
                words.warnings.extend(unsupported.map(|why| warning("agent_tools_unsupported", why, true)));
                words
            }
            Act::Fund { account, funds } => {
                let (total, name) = (plan.link.coin(funds.total()), plan.name_of(account));
                let mut words = Words::new(
                    format!("Send {total}"),
                    format!("Sends {total} for {name}, divided as shown."),
                );
                plan.note_funds(&mut words, funds, payer);
                words.details.push(line("Account", account));
                words
            }
            Act::Send { asset, to, amount } => {
                let guardian = self.guardian(&plan.link.network).ok().map(|guardian| guardian.address());
                plan.send_words(payer, asset, to, amount, guardian == Some(to)).await?
            }
            Act::Rotate(rotations) => {
                let accounts: Vec<_> = rotations.iter().map(|rotation| rotation.account).collect();
                let mut sentence = format!(
                    "Gives {} a new key. The old key and its handoff stop working; the limits and today's usage stay.",
                    plan.names_of(&accounts)
                );
                if rotations.iter().any(|rotation| rotation.unfreeze) {
                    sentence.push_str(" It also ends the freeze, unless another comes first.");
                }
                let details = rotations
                    .iter()
                    .flat_map(|it| [line(plan.name_of(it.account), it.account), line("New key", it.signer)]);
                Words { details: details.collect(), ..Words::new("Rotate", sentence) }
            }
            Act::Unfreeze(accounts) => {
                let accounts: Vec<_> = accounts.into_iter().map(|(account, _)| account).collect();
                let sentence =
                    format!("Lets {} act again, within the same limits.", plan.names_of(&accounts));
                let warnings = vec![warning("leaked_key", LEAKED_KEY, true)];
                Words { details: plan.accounts(&accounts), warnings, ..Words::new("Unfreeze", sentence) }
            }
            Act::SetGuardians(guardians) => {
                let keys: Vec<_> = guardians.iter().map(Address::to_string).collect();
                let sentence = match keys.len() {
                    0 => {
                        "Leaves no guardian: only you, with your wallet, can then freeze your agents.".into()
                    }
                    _ => format!(
                        "Besides you, only {} can then freeze your agents. A guardian can do nothing else.",
                        joined(&keys)
                    ),
                };
                let details = guardians.iter().map(|guardian| line("Guardian", guardian)).collect();
                Words { details, ..Words::new("Set the guardians", sentence) }
            }
            Act::SetLimits { account, terms, .. } => self.new_limits_words(plan, account, &terms).await?,
            Act::SetRecipients { accounts, recipients, .. } => {
                self.recipients_words(plan, &accounts, recipients).await?
            }
            Act::RenewGasBudget(accounts) => {
                let accounts: Vec<_> = accounts.into_iter().map(|(account, _)| account).collect();
                let sentence = format!(
                    "Lets {} spend the whole gas budget on network fees again.",
                    plan.names_of(&accounts)
                );
                Words { details: plan.accounts(&accounts), ..Words::new("Renew the gas budget", sentence) }
            }
            Act::Approve { account, asset, party, amount, until, .. } => {
                let amount = plan.link.amount(asset, U256::from(amount)).await?;
                self.approval_words(plan, account, (amount, party), until).await?
            }
            Act::Revoke { accounts, sweep } => {
                let sentence = format!(
                    "Ends the permission of {} for good. This can't be undone.",
                    plan.names_of(&accounts)
                );
                let mut words = Words::new("Revoke", sentence);
                match sweep {
                    Some(tokens) => plan.note_sweep(&mut words, &accounts, &tokens).await?,
                    None => words
                        .sentence
                        .push_str(" The money stays yours, in the account, until you withdraw it."),
                }
                words.details.extend(plan.accounts(&accounts));
                words
            }
            Act::Withdraw { accounts, tokens } => {
                let mut words =
                    Words::new("Withdraw", format!("Empties the account of {}.", plan.names_of(&accounts)));
                plan.note_sweep(&mut words, &accounts, &tokens).await?;
                words.details.extend(plan.accounts(&accounts));
                words
            }
            Act::WithdrawPositions { account, collection, ids } => {
                let sentence = format!(
                    "Sends the liquidity positions of {} to your wallet, as they are.",
                    plan.name_of(account)
                );
                let ids: Vec<_> = ids.iter().map(U256::to_string).collect();
                let details = vec![line("Position manager", collection), line("Positions", ids.join(", "))];
                Words { details, ..Words::new("Withdraw positions", sentence) }
            }
        };
        if let Some(other) = other {
            words.warnings.extend(
                super::hosted::funding_warning(&other).filter(|_| puts_money_in && !words.refills_guardian),
            );
        } else if puts_money_in && plan.link.network.real_money {
            words.warnings.push(warning("unaudited", UNAUDITED, true));
        }
        Ok(words)
    }

    pub(super) async fn limits_words(&self, title: &str, plan: &mut Plan, terms: &Terms) -> Result<Words> {
        let policy: Policy = plan.link.policy(terms).await?;
        Ok(Words {
            worst_case: view::worst_case(&policy, plan.link.rpc.now_unasked()),
            details: policy.details(),
            warnings: self.policy_warnings(&plan.link.network, &policy).await?,
            ..Words::new(title, policy.summary())
        })
    }
}

impl Plan {
    pub(super) fn handoff_words(&self, handoff: &HandoffIntent, state: StepState) -> Result<Words> {
        let (agent, target) = (self.agent(handoff.agent)?, &handoff.target);
        let holds = if handoff.own_key {
            "It holds no signing key"
        } else {
            "It holds the agent's key: give it to the agent only"
        };
        let sentence = format!(
            "Signs the handoff, which moves no money, and saves it as {}. {holds}.",
            target.path.display()
        );
        let instruction = if target.allow_simulation {
            "On your instruction, the agent simulates each action against its account where its tools say \"unknown\"."
        } else {
            "The agent's tools stop at \"unknown\", and you haven't told it to go on, so it won't pay by itself."
        };
        let details = vec![
            line("Message", &handoff.message),
            line("Agent's RPC", crate::handoff::agent_rpc(&self.link.network)?),
            line("Instruction", instruction),
        ];
        let warnings = if state == StepState::Unsigned { target.check()? } else { Vec::new() };
        Ok(Words {
            details,
            warnings,
            ..Words::new(format!("Sign and save the handoff for {}", agent.name), sentence)
        })
    }

    async fn send_words(
        &mut self,
        payer: Payer,
        asset: Address,
        to: Address,
        units: U256,
        to_guardian: bool,
    ) -> Result<Words> {
        let amount = self.link.asset(asset).await?.amount(units);
        let (holder, whom) = match self.agent_at(to) {
            Some(agent) => ("The account", format!("the account of {}", agent.name)),
            None if to_guardian => (
                "The guardian",
                "the guardian, which pays the fees of Stop all and of relaying your orders".into(),
            ),
            None if to == self.order.owner => ("Your wallet", "your wallet".into()),
            None if let Some(agent) = self.agent_with_key(to) => {
                ("The agent key, for gas", format!("the key of {}, for its network fees", agent.name))
            }
            None => (UNEXPLAINED, to.to_string()),
        };
        let mut words = Words::new(
            format!("Send {amount}"),
            format!("Sends {amount} from {} to {whom}.", payer.label().to_lowercase()),
        );
        words.moves(payer.label(), '−', amount.clone());
        words.moves(holder, '+', amount);
        words.details.push(line("To", to));
        if holder == UNEXPLAINED {
            let message = format!(
                "{to} is no longer an agent's key or this computer's guardian. If in doubt, discard the order."
            );
            words.warnings.push(warning("unexplained_recipient", message, true));
        }
        words.details.extend((!asset.is_zero()).then(|| line("Token", asset)));
        Ok(Words {
            token_recipient: (!asset.is_zero()).then_some(to),
            refills_guardian: to_guardian,
            ..words
        })
    }

    fn note_funds(&self, words: &mut Words, funds: Funds, payer: Payer) {
        words.moves(payer.label(), '−', self.link.coin(funds.total()));
        words.moves("The account", '+', self.link.coin(funds.account));
        words.moves("The agent key, for gas", '+', self.link.coin(funds.agent_gas));
        words.moves("The EntryPoint deposit", '+', self.link.coin(funds.deposit));
    }

    /// A token that can't be read is named as such, and holds up nothing.
    async fn note_sweep(
        &mut self,
        words: &mut Words,
        accounts: &[Address],
        tokens: &[Address],
    ) -> Result<()> {
        words.sentence.push_str(" Everything in it goes to your wallet, the EntryPoint deposit too.");
        let states: Vec<_> = self.link.states(accounts, tokens).await?.into_iter().flatten().collect();
        for &asset in std::iter::once(&Address::ZERO).chain(tokens) {
            let held = states.iter().try_fold(U256::ZERO, |sum, state| {
                let deposit = if asset.is_zero() { state.deposit } else { U256::ZERO };
                Some(sum.saturating_add((*state.balances.get(&asset)?)?).saturating_add(deposit))
            });
            match (self.link.asset(asset).await, held) {
                (Ok(asset), Some(units)) => words.moves("Your wallet", '+', asset.amount(units)),
                _ => words
                    .changes
                    .push(line("Your wallet", format!("+ an unknown amount of the token {asset}"))),
            }
        }
        let gas = states.iter().fold(U256::ZERO, |sum, state| sum.saturating_add(state.signer_balance));
        words.details.extend((!gas.is_zero()).then(|| line("Stays on the agent key", self.link.coin(gas))));
        Ok(())
    }

    pub(super) fn accounts(&self, accounts: &[Address]) -> Vec<Line> {
        accounts.iter().map(|&account| line(self.name_of(account), account)).collect()
    }

    pub(super) fn names_of(&self, accounts: &[Address]) -> String {
        joined(&accounts.iter().map(|&account| self.name_of(account)).collect::<Vec<_>>())
    }
}
