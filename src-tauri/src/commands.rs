//! The commands that only pass their arguments to the core. They decide nothing.

use std::path::PathBuf;

use aegis_owner_core::*;

use crate::shown::{AgentView, GuardianReport, Review, all};

crate::bridge::core_commands! { |core|
    // Networks and wallets
    start_practice() in session -> () = core.start_practice(None, &session).await.map(drop);
    uses_practice() -> bool = Ok(core.uses_practice().await);
    networks() -> Vec<NetworkView> = core.networks().await;
    add_network(settings: NetworkSettings) -> NetworkView = core.add_network(settings).await;
    set_network(settings: NetworkSettings) -> NetworkView = core.set_network(settings).await;
    check_network(network: String) -> NetworkReport = core.examine_network(&network).await;
    forget_reads() -> () = { core.forget_reads().await; Ok(()) };
    wallets() -> Vec<WalletView> = core.wallets().await;
    connect_wallet(choice: WalletChoice) in session -> WalletView = core.connect_wallet(choice, &session).await;
    wallet_accounts(kind: WalletKind, network: String, page: u16) in session -> Vec<WalletAccount> =
        core.wallet_accounts(kind, &network, page, &session).await;

    // Safes. The commands that open their orders' files are in safe.rs.
    safes() -> Vec<KnownSafe> = core.safes().await;
    read_safe(network: String, safe: String) -> SafeView = core.safe(&network, &safe).await;
    use_safe(network: String, safe: String, wallet: String) -> SafeView = core.use_safe(&network, &safe, &wallet).await;
    /// `id` is an open order's, or its review's.
    safe_wait(id: String) -> Option<SafeWait> = core.safe_wait(&id).await;

    // Forms
    limits_form(agent: String) -> PermissionForm = core.permission_form(&agent).await;
    role_form(network: String, role: Role) -> PermissionForm =
        core.role_form(&network, role).await.map(Into::into);
    check_form(network: String, route: Route, form: PermissionForm, agent: Option<String>) -> FormCheck =
        core.check_permission(&network, route, &form, agent.as_deref()).await;
    check_agent(network: String, name: String, agent_address: String) -> FieldCheck =
        core.check_agent(&network, &name, &agent_address).await;
    check_funding(network: String, funding: Funding) -> FieldCheck = core.check_funding(&network, &funding).await;
    hidden_tokens(network: String, owner: String, funding: Funding) -> Vec<AssetView> =
        core.hidden_tokens(&network, &owner, &funding).await;
    funding_advice(network: String, owner: String) -> FundingAdvice = core.funding_advice(&network, &owner).await;
    save_draft(draft: Option<Draft>) -> () = core.save_draft(draft).await;

    // Orders. `plan` is in destinations.rs, as it must check where a handoff goes.
    apply(review: String, acknowledged: Vec<String>) in session -> Outcome =
        core.apply(&review, &acknowledged, &session).await;
    open_orders() -> Vec<OpenOrder> = core.open_orders().await;
    resume(order: String) in session -> Review = core.resume(&order, &session).await.map(Review::resumed);
    discard(order: String) -> () = core.discard(&order).await;
    unstick(order: String, remedy: Remedy) in session -> Review =
        core.unstick(&order, remedy, &session).await.map(Review::resumed);
    unfreeze_orders(agents: Vec<String>) -> Vec<Order> = core.unfreeze_orders(&agents).await;
    rotations(rotate: Rotate) -> Vec<Order> = core.rotations(rotate).await;
    /// With no names, for every agent.
    revocations(agents: Vec<String>, withdraw: bool) -> Vec<Order> = core.revocations(&agents, withdraw).await;
    upgrade_advice() -> Vec<UpgradeAdvice> = core.upgrade_advice(None).await;
    upgrade_orders(agents: Vec<String>, handoff: HandoffTarget) -> Vec<LaterOrder> =
        core.upgrade_orders(&agents, handoff).await;
    has_old_account(agent: String) -> bool = core.has_old_account(&agent).await;
    /// With no names, for every agent that needs it.
    top_up_orders(agents: Vec<String>) -> Vec<Order> = core.top_up_orders(&agents).await;

    // Agents, their labels and their holds
    agents() -> Vec<AgentView> = core.statuses(None).await.map(all);
    agent_status(agent: String) -> Vec<AgentView> = core.statuses(Some(&agent)).await.map(all);
    agent_names() -> Vec<String> = core.agent_names().await;
    recover(network: String, owner: String) -> Vec<AgentView> = core.recover(&network, &owner).await.map(all);
    remove_agent(agent: String) -> () = core.remove_agent(&agent).await;
    rename_agent(agent: String, name: String) -> () = core.rename_agent(&agent, &name).await;
    set_note(agent: String, note: String) -> () = core.set_note(&agent, &note).await;
    address_book() -> Vec<Contact> = core.address_book().await;
    set_contact(address: String, label: Option<String>) -> Option<String> =
        core.set_contact(&address, label.as_deref()).await;
    holds() -> Vec<HoldStatus> = core.hold_statuses().await;
    reject_hold(hold: String) -> HoldView = core.reject_hold(&hold).await;
    policy_file(agent: String) -> PolicyFileView = core.policy_file(&agent).await;
    accept_policy_file(agent: String, fingerprint: String) -> () =
        core.accept_policy_file(&agent, &fingerprint).await;

    // History
    /// One turn of reading, so that leaving the screen ends it. Returns whether that was all.
    catch_up(agent: Option<String>, retry: bool) -> bool = core.catch_up(agent.as_deref(), retry).await;
    activity(filter: ActivityFilter, most: u32) -> ActivityReport = core.activity_report(&filter, most).await;
    spending(agent: String, days: u16) -> SpendingReport = core.spending_report(&agent, days).await;
    last_day() -> Vec<Recap> = core.last_day(None).await;

    // Health, recipient lists and the gateway
    doctor(agent: String) in session -> Diagnosis = core.doctor(&agent, &session).await;
    connection(agent: String) -> Connection = core.connection(&agent).await;
    delete_handoffs(agent: String) -> Vec<PathBuf> = core.delete_handoffs(&agent).await;
    lists() -> Vec<RecipientList> = core.lists().await;
    /// Returns the orders that would give its agents those recipients.
    save_list(name: String, recipients: String, agents: Vec<String>) -> Vec<Order> = {
        core.save_list(&name, Some(&recipients), Some(&agents)).await?;
        core.list_orders(&name).await
    };
    remove_list(name: String) -> () = core.remove_list(&name).await;
    switch_gateway(enabled: Option<bool>) -> GatewayView = core.switch_gateway(enabled).await;

    // Guardians and tripwires
    guardians(network: Option<String>) -> Vec<GuardianReport> =
        core.guardian_reports(network.as_deref()).await.map(all);
    named_guardians(network: String, owner: String) -> Vec<String> = core.named_guardians(&network, &owner).await;
    replace_guardian() -> String = core.replace_guardian().await;
    set_tripwires(agent: String, tripwires: TripwireSettings) -> () =
        core.set_tripwire_settings(&agent, tripwires).await;
    watch_states() -> Vec<WatchState> = core.watch_states().await;

    // Members, and who the owner is
    teams() -> Vec<TeamView> = core.teams(None, None).await;
    owner_notices() -> Vec<OwnerNotice> = core.owner_notices().await;
    takeover_orders(network: String, owner: String, heir: String) -> Vec<LaterOrder> =
        core.takeover_orders(&network, &owner, &heir).await;

    // Alerts on the phone. A secret goes in, and none comes back but a topic that was just made.
    alert_channels() -> Vec<ChannelView> = core.alert_channels();
    add_alert_channel(to: NewChannel) -> AddedChannel = core.add_alert_channel(to).await;
    test_alert_channel(name: String) -> () = core.test_alert_channel(&name).await;
    remove_alert_channel(name: String) -> () = core.remove_alert_channel(&name);
}
