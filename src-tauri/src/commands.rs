//! One command for each method of `Owner` that setups and orders use. They decide nothing.

use aegis_owner_core::{
    AssetView, Draft, Error, FieldCheck, FormCheck, Funding, FundingAdvice, NetworkReport, NetworkSettings,
    NetworkView, OpenOrder, Order, Outcome, Owner, PolicyForm, Remedy, Review, Role, Route, Signing,
    WalletAccount, WalletChoice, WalletKind, WalletView,
};
use tauri::State;
use tauri::ipc::Channel;

use crate::Shell;
use crate::sessions::Event;

#[tauri::command]
pub(crate) async fn start_practice(shell: State<'_, Shell>, channel: Channel<Event>) -> Result<(), Error> {
    let owner = shell.owner().await?;
    shell
        .sessions
        .run(channel, |session| async move { owner.start_practice(None, &session).await.map(drop) })
        .await
}

#[tauri::command]
pub(crate) async fn uses_practice(shell: State<'_, Shell>) -> Result<bool, Error> {
    Ok(shell.owner().await?.uses_practice().await)
}

#[tauri::command]
pub(crate) async fn networks(shell: State<'_, Shell>) -> Result<Vec<NetworkView>, Error> {
    shell.owner().await?.networks().await
}

#[tauri::command]
pub(crate) async fn add_network(
    shell: State<'_, Shell>,
    settings: NetworkSettings,
) -> Result<NetworkView, Error> {
    shell.owner().await?.add_network(settings).await
}

#[tauri::command]
pub(crate) async fn set_network(
    shell: State<'_, Shell>,
    settings: NetworkSettings,
) -> Result<NetworkView, Error> {
    shell.owner().await?.set_network(settings).await
}

#[tauri::command]
pub(crate) async fn check_network(shell: State<'_, Shell>, network: String) -> Result<NetworkReport, Error> {
    shell.owner().await?.examine_network(&network).await
}

#[tauri::command]
pub(crate) async fn wallets(shell: State<'_, Shell>) -> Result<Vec<WalletView>, Error> {
    shell.owner().await?.wallets().await
}

#[tauri::command]
pub(crate) async fn connect_wallet(
    shell: State<'_, Shell>,
    choice: WalletChoice,
    channel: Channel<Event>,
) -> Result<WalletView, Error> {
    let owner = shell.owner().await?;
    shell.sessions.run(channel, |session| async move { owner.connect_wallet(choice, &session).await }).await
}

#[tauri::command]
pub(crate) async fn wallet_accounts(
    shell: State<'_, Shell>,
    kind: WalletKind,
    network: String,
    page: u16,
    channel: Channel<Event>,
) -> Result<Vec<WalletAccount>, Error> {
    let owner = shell.owner().await?;
    let accounts = |session| async move { owner.wallet_accounts(kind, &network, page, &session).await };
    shell.sessions.run(channel, accounts).await
}

#[tauri::command]
pub(crate) async fn limits_form(shell: State<'_, Shell>, agent: String) -> Result<PolicyForm, Error> {
    shell.owner().await?.limits_form(&agent).await
}

#[tauri::command]
pub(crate) async fn role_form(
    shell: State<'_, Shell>,
    network: String,
    role: Role,
) -> Result<PolicyForm, Error> {
    shell.owner().await?.role_form(&network, role).await
}

#[tauri::command]
pub(crate) async fn check_form(
    shell: State<'_, Shell>,
    network: String,
    route: Route,
    form: PolicyForm,
) -> Result<FormCheck, Error> {
    shell.owner().await?.check_form(&network, route, &form).await
}

#[tauri::command]
pub(crate) async fn check_agent(
    shell: State<'_, Shell>,
    network: String,
    name: String,
    agent_address: String,
) -> Result<FieldCheck, Error> {
    shell.owner().await?.check_agent(&network, &name, &agent_address).await
}

#[tauri::command]
pub(crate) async fn check_funding(
    shell: State<'_, Shell>,
    network: String,
    funding: Funding,
) -> Result<FieldCheck, Error> {
    shell.owner().await?.check_funding(&network, &funding).await
}

#[tauri::command]
pub(crate) async fn hidden_tokens(
    shell: State<'_, Shell>,
    network: String,
    owner: String,
    funding: Funding,
) -> Result<Vec<AssetView>, Error> {
    shell.owner().await?.hidden_tokens(&network, &owner, &funding).await
}

#[tauri::command]
pub(crate) async fn funding_advice(
    shell: State<'_, Shell>,
    network: String,
    owner: String,
) -> Result<FundingAdvice, Error> {
    shell.owner().await?.funding_advice(&network, &owner).await
}

#[tauri::command]
pub(crate) async fn save_draft(shell: State<'_, Shell>, draft: Option<Draft>) -> Result<(), Error> {
    shell.owner().await?.save_draft(draft).await
}

#[tauri::command]
pub(crate) fn address_code(address: String) -> Result<Vec<Vec<bool>>, Error> {
    Owner::address_code(&address)
}

#[tauri::command]
pub(crate) async fn plan(
    shell: State<'_, Shell>,
    order: Order,
    signing: Option<Signing>,
    channel: Channel<Event>,
) -> Result<Review, Error> {
    shell.destinations.check(&order)?;
    let owner = shell.owner().await?;
    shell.sessions.run(channel, |session| async move { owner.plan(order, signing, &session).await }).await
}

#[tauri::command]
pub(crate) async fn apply(
    shell: State<'_, Shell>,
    review: String,
    acknowledged: Vec<String>,
    channel: Channel<Event>,
) -> Result<Outcome, Error> {
    let owner = shell.owner().await?;
    shell
        .sessions
        .run(channel, |session| async move { owner.apply(&review, &acknowledged, &session).await })
        .await
}

#[tauri::command]
pub(crate) async fn open_orders(shell: State<'_, Shell>) -> Result<Vec<OpenOrder>, Error> {
    shell.owner().await?.open_orders().await
}

#[tauri::command]
pub(crate) async fn resume(
    shell: State<'_, Shell>,
    order: String,
    channel: Channel<Event>,
) -> Result<Review, Error> {
    let owner = shell.owner().await?;
    shell.sessions.run(channel, |session| async move { owner.resume(&order, &session).await }).await
}

#[tauri::command]
pub(crate) async fn discard(shell: State<'_, Shell>, order: String) -> Result<(), Error> {
    shell.owner().await?.discard(&order).await
}

#[tauri::command]
pub(crate) async fn unstick(
    shell: State<'_, Shell>,
    order: String,
    remedy: Remedy,
    channel: Channel<Event>,
) -> Result<Review, Error> {
    let owner = shell.owner().await?;
    shell.sessions.run(channel, |session| async move { owner.unstick(&order, remedy, &session).await }).await
}
