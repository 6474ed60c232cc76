//! Whether a Safe's co-signers may give orders in words. Only the Safe's own call can say so.

use aegis_chain::{Act, Contracts, LaterAct, Receipt};
use aegis_codes::Code;
use aegis_policy::parse_address;
use async_trait::async_trait;

use super::read_back::unless;
use crate::entry::Entry;
use crate::error::{Result, refuse};
use crate::road::{Finding, Meaning, Means, Payer, Plan, Proposal, Readably, Trail, Words};
use crate::safes::read_safe;
use crate::view::warning;

const ENROLLS: &str = "Lets the Safe's co-signers give orders about its agents by each signing a sentence on their own \
    device. It takes as many of them as a transaction does, and gives nobody power over the money in the Safe.";
const LEAVES: &str =
    "From then on every order about the Safe's agents takes a transaction of the Safe's own.";
const BYPASSES: &str = "Once the Safe is enrolled, an order in words bypasses any guard or delay that it has. \
    Enough co-signers can then change any of its agents at once, and so spend what those hold.";

pub(super) async fn propose(means: &Means, network: &str, safe: &str, enrolled: bool) -> Result<Proposal> {
    let link = means.networks.link(network).await?;
    let safe = read_safe(&link, parse_address(safe, link.catalog())?).await?.address;
    if link.contracts.version() == 1 {
        return refuse(Code::NeedsUpgrade, "Version 1 of the contracts takes no order in words from a Safe.");
    }
    if link.owner_state(safe).await?.is_safe == enrolled {
        let standing = if enrolled { "is enrolled already" } else { "isn't enrolled" };
        return refuse(Code::NothingToDo, format!("The Safe {safe} {standing}."));
    }
    Contracts::check_foundations(&link.rpc, !link.missing.is_empty()).await?;
    let first_use = link.missing.iter().cloned().map(Act::Deploy);
    let acts = first_use.chain([link.contracts.later(&LaterAct::EnrollSafe(enrolled))]).collect();
    let title = if enrolled { "Enrol the Safe" } else { "End the Safe's enrolment" };
    Ok(Proposal::new(title.into(), link, safe, Vec::new(), acts))
}

#[derive(Debug)]
pub(super) struct EnrollSafe(pub(super) bool);

#[async_trait]
impl Meaning for EnrollSafe {
    async fn words(&self, _: &mut Plan, _: Payer) -> Result<Words> {
        if !self.0 {
            return Ok(Words::new("Stop taking orders in words", LEAVES));
        }
        let warnings = vec![warning("bypasses_guard", BYPASSES, true)];
        Ok(Words { warnings, ..Words::new("Take orders in words", ENROLLS) })
    }

    async fn read_back(&self, plan: &Plan, receipt: Option<&Receipt>) -> Result<Finding> {
        let known = plan.link.contracts.owner_state(&plan.link.rpc, plan.order.owner).await?;
        let problems = unless(known.is_safe == self.0, "the Safe's enrolment has changed again since".into());
        Ok(Finding::unless(problems, receipt.map(Receipt::block)))
    }

    async fn trail(&self, plan: &Plan) -> Result<Option<Trail>> {
        let what = if self.0 { "enrolled the Safe" } else { "ended the enrolment of the Safe" };
        Ok(Some((None, Entry::new("safe", what).with(plan.order.owner))))
    }

    fn readably(&self, _: &Plan) -> Readably {
        Readably::AsItIs
    }
}
