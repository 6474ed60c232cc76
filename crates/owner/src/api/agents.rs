//! Agents, their orders, and what only this computer knows of them.

use std::path::{Path, PathBuf};

use crate::{
    Addition, AgentView, AnyOrder, Connection, Contact, Diagnosis, Explanation, HoldView, OpenOrder, Order,
    Outcome, RecipientList, Remedy, Restored, Review, Rotate, Session, Signing, WalletView,
};

forward! {
    /// Drops the rest of an order. A transaction that is waiting to be mined can't be dropped.
    async fn discard(order_id: &str) -> Result<()> = road.discard;
    /// Checks and simulates an order, and signs nothing. Planning an unfinished order again resumes it.
    /// Unless `signing` says otherwise, a hardware wallet signs readably.
    async fn plan(order: Order, signing: Option<Signing>, session: &Session) -> Result<Review> = road.plan;
    /// The same, for any order.
    async fn plan_any(order: AnyOrder, signing: Option<Signing>, session: &Session) -> Result<Review> = road.plan_any;
    /// Reviews what is left of an unfinished order.
    async fn resume(order_id: &str, session: &Session) -> Result<Review> = road.resume;
    /// Carries out the latest review. `acknowledged` are the codes of the warnings that the owner accepted.
    async fn apply(review_id: &str, acknowledged: &[String], session: &Session) -> Result<Outcome> = road.apply;
    /// Oldest first.
    async fn open_orders() -> Result<Vec<OpenOrder>> = road.open_orders;
    /// Reviews a replacement for an order's stuck transaction. Only one of the two can ever be mined.
    async fn unstick(order_id: &str, remedy: Remedy, session: &Session) -> Result<Review> = road.unstick;
    /// With no names, for every agent.
    async fn revocations(names: &[String], withdraw: bool) -> Result<Vec<Order>> = fleet.revocations;
    /// With no names, for every agent that has an account.
    async fn withdrawals(names: &[String], tokens: &[String]) -> Result<Vec<Order>> = fleet.withdrawals;
    async fn unfreeze_orders(names: &[String]) -> Result<Vec<Order>> = fleet.unfreeze_orders;
    /// The same rotation, as one order for each group of its agents.
    async fn rotations(rotate: Rotate) -> Result<Vec<Order>> = fleet.rotations;
    /// The agents that should move to the newest contracts, or only the one with this name.
    async fn upgrade_advice(name: Option<&str>) -> Result<Vec<crate::UpgradeAdvice>> = fleet.upgrade_advice;
    /// Whether it has moved. It needs no network.
    async fn has_old_account(agent: &str) -> Result<bool> = fleet.has_old_account;
    /// With no names, for every agent that can move. For several, the handoff's path is a folder.
    async fn upgrade_orders(names: &[String], handoff: crate::HandoffTarget) -> Result<Vec<crate::LaterOrder>> = fleet.upgrade_orders;
    /// With no names, for every agent that is low on gas or can't be read.
    async fn top_up_orders(names: &[String]) -> Result<Vec<Order>> = fleet.top_up_orders;
    /// On the bundler route it may ask for the passphrase, since the bundler's URL is a secret.
    async fn doctor(agent: &str, session: &Session) -> Result<Diagnosis> = fleet.doctor;
    /// `file` is a hosted agent's handoff, or a ChainGPT policy file that isn't in its usual place.
    async fn add_agent(addition: &Addition, file: Option<&Path>) -> Result<AgentView> = fleet.add_agent;
    /// One order for each owner and network that has an agent which isn't known to have the list's addresses.
    async fn list_orders(name: &str) -> Result<Vec<Order>> = fleet.list_orders;
    /// Adds each of `owner`'s agents that isn't listed yet, and returns them all. It needs no wallet.
    /// Names aren't on the chain, so new ones are numbered.
    async fn recover(network: &str, owner: &str) -> Result<Vec<AgentView>> = fleet.recover;
    /// Takes a revoked, empty agent off the list. Its keys stay on this computer, and `recover` finds it again.
    /// One of another kind can be taken off at any time, and goes on as it was.
    async fn remove_agent(name: &str) -> Result<()> = fleet.remove_agent;
    /// Of every kind, oldest first. An agent that can't be read is listed as unknown.
    async fn agents() -> Result<Vec<AgentView>> = fleet.agents;
    async fn agent_status(name: &str) -> Result<Vec<AgentView>> = fleet.agent_status;
    /// [`Self::agents`], or the one with this name, with their budgets.
    async fn statuses(name: Option<&str>) -> Result<Vec<crate::AgentStatus>> = fleet.statuses;
    /// The agents whose tripwires nothing is watching, as the journal alone knows them.
    async fn unwatched_agents() -> Result<Vec<AgentView>> = fleet.unwatched_agents;
    /// The file in words, and as a form.
    async fn policy_file(agent: &str) -> Result<crate::PolicyFileView> = accounts.chaingpt.policy_file;
    /// Ends the warning that something else has changed the file, until it changes from this fingerprint.
    async fn accept_policy_file(agent: &str, fingerprint: &str) -> Result<()> = accounts.chaingpt.accept_policy_file;
    /// Takes an `aegis.readiness-attestation.v1` that is fresh, and signed by the key that the account has now.
    async fn import_readiness(agent: &str, report_file: &Path) -> Result<Connection> = connections.import_readiness;
    /// Deletes the agent's handoffs from where they were saved, and returns their paths. Any other file stays.
    async fn delete_handoffs(agent: &str) -> Result<Vec<PathBuf>> = connections.delete_handoffs;
    async fn explain(agent: &str, request_file: &Path) -> Result<Explanation> = holds.explain;
    /// Files an agent's request, if the owner's approval is the first thing that it lacks.
    async fn add_hold(request_file: &Path) -> Result<HoldView> = holds.add_hold;
    /// Oldest first. It needs no network.
    async fn holds() -> Result<Vec<HoldView>> = holds.waiting_actions;
    /// The same with their memos, and the requests for new payees too.
    async fn hold_statuses() -> Result<Vec<crate::HoldStatus>> = holds.waiting;
    /// Nothing is signed: without an approval the account goes on denying it.
    async fn reject_hold(id: &str) -> Result<HoldView> = holds.reject_hold;
    async fn rename_agent(agent: &str, name: &str) -> Result<()> = labels.rename_agent;
    async fn set_note(agent: &str, note: &str) -> Result<()> = labels.set_note;
    async fn address_book() -> Result<Vec<Contact>> = labels.address_book;
    /// Without a label, takes the address out of the book. Returns a warning if it merely looks like a known one.
    async fn set_contact(address: &str, label: Option<&str>) -> Result<Option<String>> = labels.set_contact;
    /// The file holds no secret.
    async fn export_labels(path: &Path, replace: bool) -> Result<()> = labels.export_labels;
    /// Labels the agents that are listed here, so recover them first. A faulty file changes nothing.
    async fn restore_labels(path: &Path) -> Result<Restored> = labels.restore_labels;
    /// Oldest first. It needs no network.
    async fn agent_names() -> Result<Vec<String>> = records.agent_names;
    /// Sorts agents into groups that one order can cover: our own with one network, one owner and one hub, and any
    /// other alone.
    async fn group_agents(names: &[String]) -> Result<Vec<Vec<String>>> = records.group_agents;
    /// True once for each `occasion` and data folder, for what the owner should hear only once.
    async fn is_first_time(occasion: &str) -> Result<bool> = records.is_first_time;
    /// Whether the window looks for updates by itself. `enabled` sets that.
    async fn update_checks(enabled: Option<bool>) -> Result<bool> = records.update_checks;
    /// By name.
    async fn lists() -> Result<Vec<RecipientList>> = records.lists;
    /// Makes or changes a list. `recipients` is pasted text, and what is `None` stays as it is.
    /// Nothing changes on the chain until [`Owner::list_orders`] are given.
    async fn save_list(name: &str, recipients: Option<&str>, agents: Option<&[String]>) -> Result<()> = records.save_list;
    /// Its agents keep their recipients.
    async fn remove_list(name: &str) -> Result<()> = records.remove_list;
    async fn wallets() -> Result<Vec<WalletView>> = records.wallets;
}
