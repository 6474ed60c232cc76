//! An order in words. Each step is decoded from the bytes to be signed, never from the form.

use aegis_chain::{Act, Call, Funds, Terms};
use aegis_policy::{Amount, Policy, Warning};
use aegis_wallets::{Request, preview};
use alloy::primitives::{Address, U256};

use super::{Intent, Plan};
use crate::error::Result;
use crate::handoff::HandoffIntent;
use crate::networks::unsupported;
use crate::view::{self, line, warning};
use crate::{Line, Owner, Review, StepReview, StepState};

const UNAUDITED: &str = "This is real money, and these contracts have not been audited. \
    A flaw in them could lose everything in the account.";

/// What one step does, and what the owner should know before signing it.
#[derive(Debug, Default)]
struct Words {
    title: String,
    sentence: String,
    worst_case: Vec<String>,
    changes: Vec<Line>,
    details: Vec<Line>,
    warnings: Vec<Warning>,
}

impl Words {
    fn new(title: impl Into<String>, sentence: impl Into<String>) -> Self {
        Self { title: title.into(), sentence: sentence.into(), ..Self::default() }
    }

    fn moves(&mut self, holder: impl Into<String>, sign: char, amount: Amount) {
        if !amount.units.is_zero() {
            self.changes.push(line(holder, format!("{sign}{amount}")));
        }
    }
}

impl Owner {
    pub(super) async fn review(&self, plan: &mut Plan) -> Result<Review> {
        let (mut steps, mut warnings) = (Vec::new(), Vec::<Warning>::new());
        let all: Vec<_> =
            plan.steps().map(|(position, step, intent)| (position, step.clone(), intent.clone())).collect();
        for (position, step, intent) in all {
            let state = match (step.done, step.signed) {
                (true, _) => StepState::Done,
                (false, Some(_)) => StepState::Signed,
                (false, None) => StepState::Unsigned,
            };
            let priced = plan.priced.get(&position).cloned();
            let (words, request) = match (&intent, &priced) {
                (Intent::Handoff(handoff), _) => {
                    (plan.handoff_words(handoff, state)?, Some(Request::Message(&handoff.message)))
                }
                (_, Some(priced)) => {
                    let words = self.call_words(plan, &Call::of(&priced.transaction)).await?;
                    (words, Some(Request::Transaction(&priced.transaction)))
                }
                (Intent::Call(call), None) => (self.call_words(plan, call).await?, None),
            };
            let unsigned = state == StepState::Unsigned;
            for warning in words.warnings {
                if unsigned && !warnings.contains(&warning) {
                    warnings.push(warning);
                }
            }
            steps.push(StepReview {
                title: words.title,
                sentence: words.sentence,
                worst_case: words.worst_case,
                changes: words.changes,
                details: words.details,
                max_fee: priced.as_ref().map(|priced| plan.link.fee(priced.max_fee).into()),
                device: request
                    .filter(|_| unsigned)
                    .map(|request| preview(plan.owner.model, &request, plan.order.owner)),
                state,
            });
        }
        Ok(Review {
            id: plan.review_id.clone(),
            title: plan.order.title.clone(),
            network_label: plan.link.network.label.clone(),
            practice: plan.link.network.practice,
            wallet: plan.owner.view(),
            confirmations: steps.iter().filter(|step| step.state == StepState::Unsigned).count(),
            steps,
            max_fee: plan.link.fee(plan.max_fee()).into(),
            warnings,
        })
    }

    async fn call_words(&self, plan: &mut Plan, call: &Call) -> Result<Words> {
        let act = plan.act(call)?;
        let puts_money_in = matches!(act, Act::Create { .. } | Act::Fund { .. } | Act::Send { .. });
        let mut words = match act {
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
            Act::Create { salt, signer, terms, funds } => {
                let account = plan.link.contracts.account_address(plan.order.owner, salt);
                let mut words =
                    self.limits_words("Create the account and its permission", plan, &terms).await?;
                let parties = [("Account", account), ("Agent key", signer), ("Owner", plan.order.owner)];
                words.details.splice(..0, parties.map(|(label, address)| line(label, address)));
                plan.note_funds(&mut words, funds);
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
                plan.note_funds(&mut words, funds);
                words.details.push(line("Account", account));
                words
            }
            Act::Send { asset, to, amount } => plan.send_words(asset, to, amount).await?,
            Act::SetLimits { account, terms, .. } => {
                let mut words = self
                    .limits_words(&format!("New limits for {}", plan.name_of(account)), plan, &terms)
                    .await?;
                words.details.insert(0, line("Account", account));
                words
                    .details
                    .push(line("Usage", "What was spent so far still counts. A gas budget starts afresh."));
                words
            }
            Act::Approve { account, asset, party, amount, until, .. } => {
                let amount = plan.link.asset(asset).await?.amount(U256::from(amount));
                let sentence = format!(
                    "Lets {} spend up to {amount} with {party}, once, until {}. Every other limit still applies.",
                    plan.name_of(account),
                    until.strftime("%H:%M UTC on %-d %B %Y")
                );
                let details = vec![line("Account", account), line("Asset", asset)];
                Words { details, ..Words::new("Approve one action", sentence) }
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
                words.details.extend(accounts.iter().map(|&account| line(plan.name_of(account), account)));
                words
            }
            Act::Withdraw { accounts, tokens } => {
                let mut words =
                    Words::new("Withdraw", format!("Empties the account of {}.", plan.names_of(&accounts)));
                plan.note_sweep(&mut words, &accounts, &tokens).await?;
                words.details.extend(accounts.iter().map(|&account| line(plan.name_of(account), account)));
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
        if puts_money_in && plan.link.network.real_money {
            words.warnings.push(warning("unaudited", UNAUDITED, true));
        }
        Ok(words)
    }

    async fn limits_words(&self, title: &str, plan: &mut Plan, terms: &Terms) -> Result<Words> {
        let policy: Policy = plan.link.policy(terms).await?;
        Ok(Words {
            worst_case: view::worst_case(&policy),
            details: policy.details(),
            warnings: self.policy_warnings(&plan.link.network, &policy).await?,
            ..Words::new(title, policy.summary())
        })
    }
}

impl Plan {
    fn handoff_words(&self, handoff: &HandoffIntent, state: StepState) -> Result<Words> {
        let (agent, target) = (self.sole_agent()?, &handoff.target);
        let holds = if agent.own_key {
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
        Ok(Words { details, warnings, ..Words::new("Sign and save the handoff", sentence) })
    }

    async fn send_words(&mut self, asset: Address, to: Address, units: U256) -> Result<Words> {
        let amount = self.link.asset(asset).await?.amount(units);
        let sentence = format!("Sends {amount} from your wallet to the account of {}.", self.name_of(to));
        let mut words = Words::new(format!("Send {amount}"), sentence);
        words.moves("Your wallet", '−', amount.clone());
        words.moves("The account", '+', amount);
        words.details.push(line("Account", to));
        words.details.extend((!asset.is_zero()).then(|| line("Token", asset)));
        Ok(words)
    }

    fn note_funds(&self, words: &mut Words, funds: Funds) {
        words.moves("Your wallet", '−', self.link.coin(funds.total()));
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

    fn names_of(&self, accounts: &[Address]) -> String {
        accounts.iter().map(|&account| self.name_of(account)).collect::<Vec<_>>().join(", ")
    }
}
