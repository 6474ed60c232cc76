//! Each command, as calls to the owner crate.

use std::path::Path;

use aegis_owner_core::{
    Code, Error, Funding, HandoffTarget, LaterOrder, Limits, NetworkSettings, NetworkView, Order, Owner,
    Payment, Remedy, Rotate, Session, Setup, Signing, WalletChoice,
};
use clap::CommandFactory;
use serde_json::json;

use crate::args::{self, Command, Guardian, Holds, Network, Policy, Practice, Wallet};
use crate::incident::saved;
use crate::report::Report;
use crate::{terminal, text};

const SIMULATION_QUESTION: &str = "The agent's tools can't judge these accounts, and stop at \"unknown\". The handoff can \
    instruct the agent to simulate each action against its account instead, which is exact. The chain enforces every \
    limit either way, but without this an agent that follows its runbook never pays.\nGive that instruction?";

type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub(crate) struct Context {
    pub(crate) owner: Owner,
    pub(crate) session: Session,
    pub(crate) yes: bool,
    pub(crate) json: bool,
    pub(crate) signing: Option<Signing>,
}

pub(crate) fn completions(shell: clap_complete::Shell) -> Report {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut args::Cli::command(), "aegis-owner", &mut script);
    // For bash, clap_complete 4.6 spells a name with a hyphen in two ways, and then completes no flag.
    let script = String::from_utf8_lossy(&script).replace("aegis__subcmd__owner", "aegis__owner");
    Report::new(json!({ "script": script }), script)
}

impl Context {
    pub(crate) async fn run(&self, command: Command) -> Result<Report> {
        let owner = &self.owner;
        match command {
            Command::Practice(Practice::Up { port, rough }) => self.practice_up(port, rough).await,
            Command::Network(command) => self.network(command).await,
            Command::Wallet(Wallet::Test { kind, account }) => {
                let test = owner
                    .test_wallet(WalletChoice { kind, path: account.path.unwrap_or_default() }, &self.session)
                    .await?;
                let wallet = &test.wallet;
                Ok(Report::new(
                    &test,
                    format!("The {} works. It signed as {} ({}).", wallet.model, wallet.address, wallet.path),
                ))
            }
            Command::Wallet(Wallet::Accounts { kind, network, page }) => {
                let accounts = owner.wallet_accounts(kind, &network, page, &self.session).await?;
                Ok(Report::new(json!({ "accounts": accounts }), text::wallet_accounts(&accounts)))
            }
            Command::Wallet(Wallet::Add { kind, account }) => {
                let wallet = owner
                    .connect_wallet(
                        WalletChoice { kind, path: account.path.unwrap_or_default() },
                        &self.session,
                    )
                    .await?;
                Ok(Report::new(&wallet, text::wallets(std::slice::from_ref(&wallet))))
            }
            Command::Wallet(Wallet::List) => {
                let wallets = owner.wallets().await?;
                Ok(Report::new(json!({ "wallets": wallets }), text::wallets(&wallets)))
            }
            Command::Guardian(command) => self.guardian(command).await,
            Command::Rotate { names, handoff, agent_address, agent_gas, stay_frozen } => {
                let rotate = Rotate {
                    agents: names,
                    agent_address: agent_address.unwrap_or_default(),
                    unfreeze: !stay_frozen,
                    agent_gas,
                    handoff: Some(self.handoff_target(handoff).await?),
                };
                Ok(self.give(owner.rotations(rotate).await?).await)
            }
            Command::Upgrade { agents, handoff } => {
                let handoff = self.handoff_target(handoff).await?;
                Ok(self.give(owner.upgrade_orders(&agents.names, handoff).await?).await)
            }
            Command::Trust { of, policy } => {
                let limits = policy.as_deref().map(Limits::read).transpose()?;
                let (network, owner) = self.owner_on(of).await?;
                Ok(self.give(vec![LaterOrder::Trust { network, owner, limits }]).await)
            }
            Command::Unfreeze { names } => Ok(self.give(owner.unfreeze_orders(&names).await?).await),
            Command::Setup(setup) => self.setup(*setup).await,
            Command::Safe(command) => self.safe(command).await,
            Command::Cosign(cosign) => self.cosign(cosign).await,
            Command::Status { name } => {
                self.tend_stops().await;
                let agents = owner.statuses(name.as_deref());
                let (agents, unfinished, guardians) =
                    tokio::try_join!(agents, owner.open_orders(), owner.guardian_reports(None))?;
                let (standing, upgrades) =
                    (owner.standing_stops().await, owner.upgrade_advice(name.as_deref()).await?);
                let changes = owner.owner_notices().await?;
                Ok(Report::new(
                    json!({ "agents": agents, "openOrders": unfinished, "guardians": guardians, "standingStops": standing, "upgrades": upgrades }),
                    text::standing_stops(&standing)
                        + &text::owner_notices(&changes)
                        + &text::status(&agents, &owner.watch_states().await?, &unfinished, &guardians)
                        + &text::upgrades(&upgrades),
                )
                .with("ownerChanges", changes))
            }
            Command::Fund { name, amounts, mut funding } => {
                funding.fund.extend(amounts);
                Ok(self.give(vec![Order::Fund { agent: name, funding: funding.into() }]).await)
            }
            Command::Limits { name, policy } => {
                Ok(self.give(vec![Order::ChangeLimits { agent: name, limits: Limits::read(&policy)? }]).await)
            }
            Command::Export { name, handoff } => Ok(self
                .give(vec![Order::Export { agent: name, handoff: self.handoff_target(handoff).await? }])
                .await),
            Command::Revoke { agents, withdraw } => {
                Ok(self.give(owner.revocations(&agents.names, withdraw).await?).await)
            }
            Command::Add(add) => self.add(add).await,
            Command::Hosted(command) => self.hosted(command).await,
            Command::Nexus(command) => self.nexus(command).await,
            Command::Chaingpt(command) => self.chaingpt(command).await,
            Command::Members(command) => self.members(command).await,
            Command::Owner(command) => self.ownership(command).await,
            Command::Execute(call) => Ok(self.execute(call).await),
            Command::Freeze(agents) => self.freeze(&agents.names).await,
            Command::Watch { webhook, every, notices } => self.watch(webhook, every, notices).await,
            Command::Alerts(command) => self.alerts(command).await,
            Command::Renew { name, until } => Ok(self.give(vec![Order::Renew { agent: name, until }]).await),
            Command::TopUp(agents) => Ok(self.give(owner.top_up_orders(&agents.names).await?).await),
            Command::Lists(command) => self.lists(command).await,
            Command::Doctor { name, report } => self.doctor(&name, report.as_deref()).await,
            Command::DeleteHandoff { name } => self.delete_handoff(&name).await,
            Command::Activity(activity) => self.activity(activity).await,
            Command::Spending { name, days } => self.spending(&name, days).await,
            Command::Gateway { port } => self.gateway(port).await,
            Command::Tripwires { name, choices } => self.tripwires(&name, choices).await,
            Command::Report { name, days, file } => self.incident_report(&name, days, &file).await,
            Command::Card(file) => owner.save_stop_card(&file.out, file.replace).await.map(|()| saved(&file)),
            Command::Recover { network, owner: address, wallet, account } => {
                let (network, address) = match wallet {
                    Some(wallet) => {
                        self.owner_on(args::OwnerOnNetwork { network, wallet, account, safe: None }).await?
                    }
                    None => (network, address.unwrap_or_default()),
                };
                let agents = owner.recover(&network, &address).await?;
                let guardians = owner.guardian_reports(Some(&network)).await?;
                let json = json!({ "agents": agents, "guardians": guardians });
                let agents: Vec<_> = agents.into_iter().map(Into::into).collect();
                Ok(Report::new(json, text::status(&agents, &owner.watch_states().await?, &[], &guardians)))
            }
            Command::Remove { name } => {
                owner.remove_agent(&name).await.map(|()| Report::new(json!({}), "Removed."))
            }
            Command::Labels(command) => self.labels(command).await,
            Command::Withdraw { agents, tokens, old_account: true, .. } => {
                let each = |agent| LaterOrder::WithdrawFromOldAccount { agent, tokens: tokens.clone() };
                Ok(self.give(agents.names.into_iter().map(each).collect()).await)
            }
            Command::Withdraw { agents, amount: Some(amount), .. } => {
                let each = |agent| LaterOrder::WithdrawAmount { agent, amount: amount.clone() };
                Ok(self.give(agents.names.into_iter().map(each).collect()).await)
            }
            Command::Withdraw { agents, tokens, amount: None, .. } => {
                Ok(self.give(owner.withdrawals(&agents.names, &tokens).await?).await)
            }
            Command::Resume { discard: true, .. } => self.discard(owner.open_orders().await?).await,
            Command::Resume { speed_up, cancel, .. } => {
                let remedy = speed_up.then_some(Remedy::SpeedUp).or(cancel.then_some(Remedy::Cancel));
                Ok(self.resume(owner.open_orders().await?, remedy).await)
            }
            Command::Holds(command) => self.holds(command).await,
            Command::Explain { name, request_file } => {
                let explanation = owner.explain(&name, &request_file).await?;
                Ok(Report::new(&explanation, &explanation.message))
            }
            Command::Policy(Policy::Check { file, network }) => {
                let check = owner.check_policy(&network, &Limits::read(&file)?).await?;
                Ok(Report::new(&check, text::policy(&check)))
            }
            Command::Support(file) => {
                owner.save_support_bundle(&file.out, file.replace).await.map(|()| saved(&file))
            }
            Command::Completions { shell } => Ok(completions(shell)),
            Command::Verify { file, owner: expected } => {
                let verified = owner.verify_handoff(&file, expected.as_deref()).await?;
                Ok(Report::new(&verified, text::verified(&verified)))
            }
        }
    }

    async fn practice_up(&self, port: Option<u16>, rough: bool) -> Result<Report> {
        let practice = if rough {
            self.owner.start_rough_practice(port, &self.session).await?
        } else {
            self.owner.start_practice(port, &self.session).await?
        };
        if !self.owner.runs_practice().await {
            let message = format!("The practice network is running already, at {}.", practice.rpc_url);
            return Err(Error::of(Code::PracticeAlreadyRunning, message));
        }
        Report::new(&practice, "").print(true);
        terminal::say("The practice network is ready. Ctrl-C saves and stops it.");
        if rough {
            terminal::say("It is as rough as a public RPC, so expect waits.");
        }
        tokio::select! {
            error = self.owner.practice_ended() => return Err(error),
            () = self.session.cancelled() => {}
        }
        self.owner.stop_practice().await;
        Ok(Report::silent())
    }

    async fn network(&self, command: Network) -> Result<Report> {
        let shown =
            |network: NetworkView| Report::new(&network, text::networks(std::slice::from_ref(&network)));
        Ok(match command {
            Network::List => {
                let networks = self.owner.networks().await?;
                Report::new(json!({ "networks": networks }), text::networks(&networks))
            }
            Network::Add(urls) => shown(self.owner.add_network(settings(urls).await?).await?),
            Network::Set(urls) => shown(self.owner.set_network(settings(urls).await?).await?),
            Network::Check { name } => {
                let examined = self.owner.examine_network(&name).await?;
                let (report, check) =
                    (Report::new(&examined, text::network_check(&examined)), &examined.check);
                let faults: Vec<_> =
                    check.checks.iter().filter(|it| !it.ok).map(|it| it.detail.as_str()).collect();
                if check.ok {
                    report
                } else {
                    report.failing(&Error::of(Code::NetworkCheckFailed, faults.join(" ")))
                }
            }
        })
    }

    async fn setup(&self, setup: args::Setup) -> Result<Report> {
        if setup.route.is_relayed && setup.bundler_url.is_some() {
            return Err(Error::of(
                Code::BundlerUnused,
                "The gateway route uses no bundler. Leave --bundler-url out.",
            ));
        }
        // A mistake in the file shows before the owner has fetched their device.
        let limits = Limits::read(&setup.policy)?;
        self.owner.check_policy(&setup.of.network, &limits).await?;
        let handoff = self.handoff_target(setup.handoff).await?;
        let bundler_url = terminal::optional_url(setup.bundler_url, "The bundler's URL").await?;
        let (network, owner) = self.owner_on(setup.of).await?;
        let request = Setup {
            name: setup.name.clone(),
            network,
            owner,
            agent_address: setup.agent_address.unwrap_or_default(),
            keep_key: setup.keep_key,
            on_server: setup.on_server,
            limits,
            route: setup.route.route,
            funding: setup.funding.into(),
            handoff: Some(handoff),
            bundler_url,
            gateway_url: setup.gateway,
        };
        let request = if setup.route.is_relayed { request.relayed() } else { request };
        Ok(self.create(&setup.name, Order::Setup(Box::new(request))).await)
    }

    /// Gives an order that makes an agent, and reports that agent too.
    pub(crate) async fn create(&self, name: &str, order: Order) -> Report {
        let report = self.give(vec![order]).await;
        if report.status == crate::report::Status::Failed {
            return report;
        }
        report.with("agent", self.owner.agent_status(name).await.ok().and_then(|mut agents| agents.pop()))
    }

    async fn guardian(&self, command: Guardian) -> Result<Report> {
        let order = match command {
            Guardian::Status { network } => {
                let guardians = self.owner.guardian_reports(network.as_deref()).await?;
                return Ok(Report::new(json!({ "guardians": guardians }), text::guardians(&guardians)));
            }
            Guardian::Replace => {
                if !self.agrees("Replace this computer's guardian key?").await {
                    return Err(Error::of(Code::Declined, "Declined. In a script, --yes agrees."));
                }
                let address = self.owner.replace_guardian().await?;
                let next = "On each network, `guardian add` lets it freeze, and `guardian remove` ends the old one's power.";
                return Ok(Report::new(
                    json!({ "address": address }),
                    format!("The guardian is now {address}. {next}"),
                ));
            }
            Guardian::Fund { amount, of } => {
                let (network, owner) = self.owner_on(of).await?;
                Order::FundGuardian { network, owner, amount: amount.unwrap_or_default() }
            }
            Guardian::Return(of) => {
                let (network, owner) = self.owner_on(of).await?;
                Order::ReturnGuardianGas { network, owner }
            }
            Guardian::Add { address, of } => {
                let (network, owner) = self.owner_on(of).await?;
                Order::ChangeGuardians { network, owner, address: address.unwrap_or_default(), remove: false }
            }
            Guardian::Remove { address, of } => {
                let (network, owner) = self.owner_on(of).await?;
                Order::ChangeGuardians { network, owner, address, remove: true }
            }
        };
        Ok(self.give(vec![order]).await)
    }

    /// The network's name, and the address of the wallet's account, or of the Safe that it signs for.
    pub(crate) async fn owner_on(&self, of: args::OwnerOnNetwork) -> Result<(String, String)> {
        let choice = WalletChoice { kind: of.wallet, path: of.account.path.unwrap_or_default() };
        let wallet = self.owner.read_wallet(choice, &of.network, &self.session).await?;
        let owner = match of.safe {
            Some(safe) => self.owner.use_safe(&of.network, &safe, &wallet.address).await?.address,
            None => wallet.address,
        };
        Ok((of.network, owner))
    }

    async fn handoff_target(&self, handoff: args::Handoff) -> Result<HandoffTarget> {
        let allow_simulation =
            !handoff.no_simulation && (handoff.allow_simulation || self.agrees(SIMULATION_QUESTION).await);
        Ok(HandoffTarget { path: absolute(&handoff.out)?, replace: handoff.replace, allow_simulation })
    }

    async fn holds(&self, command: Holds) -> Result<Report> {
        Ok(match command {
            Holds::List => {
                let waiting = self.owner.hold_statuses().await?;
                let (payees, actions): (Vec<_>, Vec<_>) = waiting.iter().partition(|hold| hold.adds_payee);
                Report::new(json!({ "holds": actions, "payeeRequests": payees }), text::holds(&waiting))
            }
            Holds::Add { file } => {
                let hold = self.owner.add_hold(&file).await?;
                Report::new(&hold, text::holds(&[hold.clone().into()]))
            }
            Holds::Approve { id, wallet: Some(kind), path } => {
                self.approve_as_member(id, WalletChoice { kind, path: path.unwrap_or_default() }).await?
            }
            Holds::Approve { id, .. } => self.give(vec![Order::Approve { hold: id }]).await,
            Holds::Reject { id } => Report::new(self.owner.reject_hold(&id).await?, "Rejected."),
        })
    }

    pub(crate) async fn agrees(&self, question: &str) -> bool {
        self.yes
            || tokio::select! {
                agreed = terminal::confirm(question) => agreed,
                () = self.session.cancelled() => false,
            }
    }
}

impl From<args::Funding> for Funding {
    fn from(funding: args::Funding) -> Self {
        Self {
            assets: funding.fund.into_iter().map(|amount| Payment { asset: String::new(), amount }).collect(),
            agent_gas: funding.agent_gas,
            deposit: funding.deposit.unwrap_or_default(),
        }
    }
}

async fn settings(urls: args::NetworkUrls) -> Result<NetworkSettings> {
    let mut rpc_urls = Vec::new();
    for url in urls.rpc_urls {
        rpc_urls.push(terminal::url(url, "The RPC's URL").await?);
    }
    Ok(NetworkSettings {
        name: urls.name,
        rpc_urls,
        agent_rpc_url: terminal::optional_url(urls.agent_rpc_url, "The agent's RPC URL").await?,
        bundler_url: terminal::optional_url(urls.bundler_url, "The bundler's URL").await?,
    })
}

/// So that the same command in another folder is another order.
pub(crate) fn absolute(path: &Path) -> Result<std::path::PathBuf> {
    std::path::absolute(path)
        .map_err(|cause| Error::of(Code::DestinationNoFolder, format!("{}: {cause}", path.display())))
}
