//! The request that a handoff may carry for the agent to try first.

use aegis_policy::{ActionRequest, Route};

use super::fields::{self, Fields, hex, string};
use super::{Foreign, descriptor};
use crate::HandoffError::{self, BadFile};

pub(super) const FILE: &str = "the first action";

pub(super) fn check(bytes: &[u8], facts: &Foreign, route: Route) -> Result<(), HandoffError> {
    let json = fields::unmarked_text(FILE, bytes)?;
    let request = ActionRequest::parse(bytes)
        .map_err(|_| BadFile { file: FILE, problem: "is not a request that the account could carry out" })?;
    if (request.chain_id, request.account, request.permission_id)
        != (facts.chain_id, facts.account, facts.permission_id)
    {
        return Err(BadFile { file: FILE, problem: "is for another network, account or permission" });
    }

    // The installer also checks these parts, which say nothing of what the account would do.
    let mut root = Fields::from_json(FILE, json)?;
    let mut stated = root.object("route")?;
    if stated.required("mode", string(descriptor::route))? != route {
        return Err(BadFile { file: FILE, problem: "takes another route than the runtime descriptor" });
    }
    let name = |max_chars| string(move |text| (1..=max_chars).contains(&text.chars().count()).then_some(()));
    stated.required(if route == Route::Direct { "rpcUrlRef" } else { "bundlerUrlRef" }, name(256))?;
    stated.optional("rpcUrlRef", name(256))?;
    stated.optional("entryPoint", string(hex::<alloy_primitives::Address>))?;
    stated.finish()?;

    let Some(json) = root.optional("metadata", Some)?.filter(|json| *json != "null") else { return Ok(()) };
    let mut metadata = Fields::from_json(FILE, json)?;
    metadata.optional("requestId", |json| if json == "null" { Some(()) } else { name(128)(json) })?;
    metadata.optional("probe", Some)?;
    metadata.finish()
}
