//! An account's budgets as they stand.

use aegis_chain::Snapshot;
use aegis_policy::{AssetLimits, Limit, Permission, Remainders};

use crate::link::Link;
use crate::view::budget_money;
use crate::{BudgetView, Party};

/// Payees have the names that `permission` gives them.
pub(super) fn budgets(link: &Link, state: &Snapshot, permission: &Permission) -> Vec<BudgetView> {
    let remainders = Remainders::new(permission, &state.budgets_spent);
    let own = |limits: &AssetLimits| {
        state.usage.get(&limits.asset.address).map_or(Limit::Unlimited, |usage| usage.left_of(limits))
    };
    let views = remainders.each().filter(|_| !state.revoked).map(|(budget, spent, left)| BudgetView {
        text: permission.budget_words(budget),
        asset: budget.asset.as_ref().map(|asset| asset.address.to_string()),
        payee: budget.payee.map(|payee| Party {
            address: payee.to_string(),
            label: permission.names().get(&payee).cloned(),
        }),
        period: budget.period,
        cap: budget_money(budget, budget.cap),
        spent: budget_money(budget, spent),
        left: budget_money(budget, left),
        // The figures are those of the block's period, which may just have ended.
        resets_at: budget.period.around(state.at).map(|period| period.end.to_string()),
        binds: remainders.binds((budget, left), own, link.catalog()),
    });
    views.collect()
}
