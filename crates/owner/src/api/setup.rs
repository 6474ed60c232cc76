//! Networks, wallets, forms and the practice network.

use std::path::Path;

use aegis_policy::{FormCheck, PermissionForm, PolicyForm, Role, Route};
use aegis_wallets::WalletKind;

use crate::{
    AssetView, Draft, FieldCheck, Funding, FundingAdvice, Limits, NetworkCheck, NetworkReport,
    NetworkSettings, NetworkView, PolicyCheck, PracticeView, Session, WalletAccount, WalletChoice,
    WalletTest, WalletView,
};

forward! {
    /// Fails outright only if no RPC serves the right chain.
    async fn check_network(name: &str) -> Result<NetworkCheck> = networks.check_network;
    /// [`Self::check_network`], and what falls short without standing in the way.
    async fn examine_network(name: &str) -> Result<NetworkReport> = networks.examine_network;
    /// Practice, the presets, and then the owner's own.
    async fn networks() -> Result<Vec<NetworkView>> = networks.views;
    /// The chain id is whatever the first RPC reports now. From then on every RPC must match it.
    async fn add_network(settings: NetworkSettings) -> Result<NetworkView> = networks.add;
    async fn set_network(settings: NetworkSettings) -> Result<NetworkView> = networks.set;
    /// Enrols a wallet's account. The device first shows an address that is new to the app.
    async fn connect_wallet(choice: WalletChoice, session: &Session) -> Result<WalletView> = wallets.connect_wallet;
    /// As [`Self::connect_wallet`], for an account that must be fit to sign on `network`.
    async fn read_wallet(choice: WalletChoice, network: &str, session: &Session) -> Result<WalletView> = wallets.read_wallet;
    /// A page of accounts on each of the three path schemes, with their balances on `network`.
    async fn wallet_accounts(kind: WalletKind, network: &str, page: u16, session: &Session) -> Result<Vec<WalletAccount>> = wallets.wallet_accounts;
    /// Shows the address and signs a harmless message.
    async fn test_wallet(choice: WalletChoice, session: &Session) -> Result<WalletTest> = wallets.test_wallet;
    async fn check_agent(network: &str, name: &str, agent_address: &str) -> Result<FieldCheck> = forms.check_agent;
    async fn role_form(network: &str, role: Role) -> Result<PolicyForm> = forms.role_form;
    /// An agent's limits as the chain has them now, to be edited. It refuses limits that have budgets.
    async fn limits_form(agent: &str) -> Result<PolicyForm> = forms.limits_form;
    async fn check_form(network: &str, route: Route, form: &PolicyForm) -> Result<FormCheck> = forms.check_form;
    /// A file that sets a gas budget is for the bundler route, whichever is chosen so far.
    async fn load_policy(network: &str, route: Route, path: &Path) -> Result<PolicyForm> = forms.load_policy;
    async fn save_policy(network: &str, route: Route, form: &PolicyForm, path: &Path) -> Result<()> = forms.save_policy;
    /// [`Self::limits_form`], with budgets. [`Limits::of_form`] gives it back.
    async fn permission_form(agent: &str) -> Result<PermissionForm> = forms.permission_form;
    /// [`Self::check_form`], with budgets. `agent` is the one whose limits these would be, if it exists already.
    async fn check_permission(network: &str, route: Route, form: &PermissionForm, agent: Option<&str>) -> Result<FormCheck> = forms.check_permission;
    /// [`Self::load_policy`], with budgets.
    async fn load_permission(network: &str, route: Route, path: &Path) -> Result<PermissionForm> = forms.load_permission;
    /// [`Self::save_policy`], with budgets.
    async fn save_permission(network: &str, route: Route, form: &PermissionForm, path: &Path) -> Result<()> = forms.save_permission;
    /// Needs the chain only for a token that the network's preset doesn't list.
    async fn check_policy(network: &str, limits: &Limits) -> Result<PolicyCheck> = forms.check_policy;
    async fn draft() -> Result<Option<Draft>> = forms.draft;
    /// A key or seed phrase pasted into any field is left out.
    async fn save_draft(draft: Option<Draft>) -> Result<()> = forms.save_draft;
    async fn check_funding(network: &str, funding: &Funding) -> Result<FieldCheck> = forms.check_funding;
    /// The tokens in `funding` that the owner's device can't show, and so would sign only blind.
    async fn hidden_tokens(network: &str, owner: &str, funding: &Funding) -> Result<Vec<AssetView>> = forms.hidden_tokens;
    async fn funding_advice(network: &str, owner: &str) -> Result<FundingAdvice> = forms.funding_advice;
    /// Starts the network, unless this or another process runs it already.
    async fn start_practice(port: Option<u16>, session: &Session) -> Result<PracticeView> = practice_host.start_practice;
    /// As [`Self::start_practice`], but a network that this starts answers as a public RPC does.
    async fn start_rough_practice(port: Option<u16>, session: &Session) -> Result<PracticeView> = practice_host.start_rough_practice;
    /// False once every agent is elsewhere: the network is then not worth its memory until it is asked for.
    async fn uses_practice() -> bool = practice_host.uses_practice;
    /// Whether this process is the one that runs the network.
    async fn runs_practice() -> bool = practice_host.runs_practice;
    /// Saves and stops the network, if this process runs it.
    async fn stop_practice() -> () = practice_host.stop_practice;
}
