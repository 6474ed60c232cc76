//! The owner's own call from a revoked account, for what no withdrawal can bring home.

use aegis_chain::{Act, Call, LaterAct, Receipt};
use aegis_codes::Code;
use aegis_policy::{Amount, parse_address};
use alloy::primitives::{Address, Bytes, U256, hex};
use async_trait::async_trait;

use super::agents::{check_still_theirs, check_version_2};
use super::read_back::unless;
use crate::entry::Entry;
use crate::error::{Failure, Result, refuse};
use crate::road::{Finding, Meaning, Means, Payer, Plan, Proposal, Readably, Trail, Words};
use crate::view::{line, warning};

const MAX_DATA_BYTES: usize = 4096;
const SELECTOR_BYTES: usize = 4;
const UNREAD: &str = "The app can't read this call, and knows only that it wouldn't fail just now. It may give away \
    anything that the account holds, now or later. Go on only if you made the data yourself, or trust whoever did.";
const NO_WORDS: &str = "No device can show this order in words, so only this computer says what it does. It can \
    send the account's money to any address.";

pub(super) async fn propose(
    means: &Means,
    agent: &str,
    to: &str,
    value: &str,
    data: &str,
) -> Result<Proposal> {
    let agent = means.records.own_agent(agent).await?;
    check_version_2(&agent, "make a call of your own from its account")?;
    let link = means.networks.link_to(&agent).await?;
    let (to, data) = (parse_address(to, link.catalog())?, read_data(data)?);
    let value = if value.trim().is_empty() {
        U256::ZERO
    } else {
        Amount::parse(value, &link.catalog().native)?.units
    };
    if data.is_empty() && value.is_zero() {
        return refuse(Code::NothingToSend, "Give the call's data, an amount to send with it, or both.");
    }
    link.check_accounts(agent.owner, &[agent.account]).await?;
    let state = link.state(agent.account).await?;
    check_still_theirs(&agent, &state)?;
    if !state.revoked {
        let message = format!(
            "{} isn't revoked, and a call of yours could leave it a way round its limits. Revoke it first.",
            agent.name
        );
        return refuse(Code::NotRevoked, message);
    }
    if state.coin() < value {
        let (held, value) = (link.coin(state.coin()), link.coin(value));
        return refuse(
            Code::InsufficientFunds,
            format!("The account of {} holds {held}, and this sends {value}.", agent.name),
        );
    }
    // Such a call would succeed, and do nothing.
    if !data.is_empty() && !link.rpc.has_code(to).await? {
        return refuse(
            Code::MissingContract,
            format!("{} has no contract at {to} to take this data.", link.network.label),
        );
    }
    let act = link
        .contracts
        .later(&LaterAct::ExecuteAsOwner { account: agent.account, call: Call { to, value, data } });
    Ok(Proposal::for_agent(format!("Make a call from the account of {}", agent.name), link, agent, vec![act]))
}

/// The text is never repeated, as it may be a key that was pasted by mistake.
fn read_data(text: &str) -> Result<Bytes> {
    let bad = |why: String| Failure::new(Code::BadCallData, why);
    let text = text.trim();
    if text.len() > "0x".len() + 2 * MAX_DATA_BYTES {
        return Err(bad(format!("The call's data is over {MAX_DATA_BYTES} bytes.")));
    }
    let digits = if text.is_empty() { Some(text) } else { text.strip_prefix("0x") };
    let data = digits.filter(|digits| !digits.starts_with("0x")).and_then(|digits| hex::decode(digits).ok());
    let data =
        data.ok_or_else(|| bad("The call's data is 0x and then an even number of hex digits.".into()))?;
    match data.len() {
        1..SELECTOR_BYTES => Err(bad("The call's data is too short to name a function.".into())),
        32 => Err(bad(
            "That is as long as a private key, and no usual call is. It wasn't sent anywhere.".into()
        )),
        _ => Ok(data.into()),
    }
}

#[derive(Debug)]
pub(super) struct Execute {
    pub(super) account: Address,
    pub(super) call: Call,
}

impl Execute {
    /// The asset, the recipient and the amount, if the bytes are exactly those of a plain transfer.
    fn transfer(&self, plan: &Plan) -> Option<(Address, Address, U256)> {
        let Act::Send { asset, to, amount } = plan.link.contracts.decode(&self.call)? else { return None };
        Some((asset, to, amount))
    }
}

#[async_trait]
impl Meaning for Execute {
    async fn words(&self, plan: &mut Plan, _: Payer) -> Result<Words> {
        let (Call { to, value, data }, name) = (&self.call, plan.name_of(self.account));
        let (mut words, party) = match self.transfer(plan) {
            Some((asset, recipient, units)) => {
                let amount = plan.link.amount(asset, units).await?;
                let sentence = format!("Has the account of {name} send {amount} to {recipient}.");
                let mut words = Words::new(format!("Send {amount}"), sentence);
                words.moves("The account", '−', amount);
                words.details.extend((!asset.is_zero()).then(|| line("Token", asset)));
                words.warnings.push(warning("no_words", NO_WORDS, true));
                (words, recipient)
            }
            None => {
                let sentence = format!("Has the account of {name} call {to}. What that does is unknown.");
                let mut words = Words::new("A call that the app can't read", sentence);
                words.worst_case.push("Everything that the account holds, or gets later, is lost.".into());
                words.details.push(line("Sent with it", plan.link.coin(*value)));
                words.warnings =
                    vec![warning("unread_call", UNREAD, true), warning("no_words", NO_WORDS, false)];
                (words, *to)
            }
        };
        words.details.splice(..0, [line("To", party), line("Account", self.account)]);
        words.details.extend((!data.is_empty()).then(|| line("Data", data)));
        let doubt = plan.means.records.names(Some(&plan.link.network)).await?.doubt(party);
        words.warnings.extend(doubt.map(|doubt| warning("lookalike_address", doubt, true)));
        Ok(words)
    }

    async fn read_back(&self, plan: &Plan, receipt: Option<&Receipt>) -> Result<Finding> {
        let has_arrived = match (self.transfer(plan), receipt) {
            (Some((token, to, units)), Some(receipt)) if !token.is_zero() && !units.is_zero() => {
                receipt.delivered(token, to)
            }
            _ => true,
        };
        Ok(Finding::unless(
            unless(has_arrived, "the token reported no transfer".into()),
            receipt.map(Receipt::block),
        ))
    }

    async fn trail(&self, plan: &Plan) -> Result<Option<Trail>> {
        let entry = match self.transfer(plan) {
            Some((asset, to, units)) => {
                let amount = plan.link.clone().amount(asset, units).await?;
                Entry::new("execute", format!("had its account send {amount} to")).with(to).of(amount)
            }
            None => Entry::new("execute", "had its account call").with(self.call.to),
        };
        Ok(Some((plan.agent_at(self.account).map(|agent| agent.id), entry)))
    }

    fn readably(&self, _: &Plan) -> Readably {
        Readably::AsItIs
    }
}
