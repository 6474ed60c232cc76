//! Which agents should move to the newest contracts.

use aegis_owner_core::UpgradeAdvice;

/// It follows other text. Agents with the same reasons share a block, and those at risk come first.
pub(crate) fn upgrades(advice: &[UpgradeAdvice]) -> String {
    let mut advice = Vec::from_iter(advice);
    advice.sort_by_key(|it| (!it.at_risk, it.reasons.clone(), it.needs_trust.clone()));
    let mut lines = Vec::new();
    for alike in advice.chunk_by(|a, b| (&a.reasons, &a.needs_trust) == (&b.reasons, &b.needs_trust)) {
        let names = Vec::from_iter(alike.iter().map(|it| it.agent.as_str())).join(", ");
        lines.push(format!("\n\nOn version 1 of the contracts: {names}. Run `aegis-owner upgrade`."));
        let reasons = alike.iter().take(1).flat_map(|it| it.reasons.iter().chain(&it.needs_trust));
        lines.extend(reasons.map(|reason| format!("\n  {reason}")));
    }
    lines.concat()
}
