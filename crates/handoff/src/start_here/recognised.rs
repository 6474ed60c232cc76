//! The calls that this agent's account recognises, by their names in the contracts.

use aegis_policy::{Action, Recipients, VenueKind};

use super::plain;
use crate::Handoff;

const APPROVALS: &str = "
An `approve` passes only in a batch, directly before the call that pulls the token, with that venue as the spender and for
exactly what the call may spend: an exact-output swap's maximum input, or each of a position's two desired amounts. Such a
call is denied without its approvals, and no allowance outlives the batch. Whatever a venue gives back must go to the
account, and whatever you buy must be a listed asset.
";

pub(super) fn calls(handoff: &Handoff) -> String {
    let policy = &handoff.policy;
    let mut rows = Vec::new();
    if policy.actions.contains(&Action::Transfer) && policy.recipients != Recipients::NOBODY {
        rows.push(("A listed token".into(), "`transfer(address,uint256)` to an allowed recipient"));
        if policy.assets.iter().any(|limits| limits.asset.is_native()) {
            rows.push(("An allowed recipient".into(), "a `value` with empty `data`"));
        }
    }
    let mut approvals = "";
    for venue in policy.venues.iter().filter(|venue| policy.actions.contains(&venue.kind.action())) {
        rows.push((format!("{}, `{}`", plain(&venue.label), venue.address), at_venue(venue.kind)));
        approvals = APPROVALS;
    }
    rows.push((
        format!("The EntryPoint, `{}`", handoff.entry_point),
        "`depositTo(address)` for this account, counted against the native coin's limit",
    ));

    let calls: String = rows.iter().map(|(target, calls)| format!("| {target} | {calls} |\n")).collect();
    let assets: String = policy
        .assets
        .iter()
        .map(|limits| &limits.asset)
        .map(|asset| format!("| {} | `{}` | {} |\n", plain(&asset.symbol), asset.address, asset.decimals))
        .collect();
    format!(
        "| Listed asset | Address | Decimals |\n|---|---|---|\n{assets}\n\
         Any call that is not in this table is denied.\n\n| Target | Calls |\n|---|---|\n{calls}{approvals}"
    )
}

fn at_venue(kind: VenueKind) -> &'static str {
    match kind {
        VenueKind::Weth => "`deposit()`, `withdraw(uint256)`",
        VenueKind::UniswapV3Router | VenueKind::UniswapV3Router02 | VenueKind::PancakeV3Router => {
            "`exactInputSingle`, `exactInput`, `exactOutputSingle`, `exactOutput`; or a `multicall` of those for one pair, \
             which may end with `unwrapWETH9` or `refundETH`"
        }
        VenueKind::UniswapV3Positions => {
            "`mint`, `increaseLiquidity`, `decreaseLiquidity`, `collect`, `burn`, on the account's own positions"
        }
        VenueKind::AaveV3Pool => "`supply`, `withdraw`",
    }
}
