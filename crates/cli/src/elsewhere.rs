//! The commands for agents on other systems.

use aegis_owner_core::{Addition, Code, Error, HostedSetup, Limits, Order, ServiceChoice, SessionGrant};

use crate::args::{self, Chaingpt, Hosted, Nexus};
use crate::commands::{Context, absolute};
use crate::report::Report;
use crate::text;

type Result<T> = std::result::Result<T, Error>;

impl Context {
    pub(crate) async fn add(&self, add: args::Add) -> Result<Report> {
        let addition = Addition {
            name: add.name,
            kind: add.kind,
            network: add.network.unwrap_or_default(),
            account: add.account.unwrap_or_default(),
            permission: add.permission.unwrap_or_default(),
            service: add.service.into(),
        };
        let agent = self.owner.add_agent(&addition, add.file.as_deref()).await?;
        Ok(Report::new(serde_json::json!({ "agent": agent }), text::status(&[agent.into()], &[], &[], &[])))
    }

    pub(crate) async fn hosted(&self, command: Hosted) -> Result<Report> {
        let Hosted::Create { name, of, policy, agent_address, service } = command;
        let limits = Limits::read(&policy)?;
        self.owner.check_policy(&of.network, &limits).await?;
        let ((network, owner), agent_address) = (self.owner_on(of).await?, agent_address.unwrap_or_default());
        let setup = HostedSetup {
            name: name.clone(),
            network,
            owner,
            agent_address,
            limits,
            service: service.into(),
        };
        Ok(self.create(&name, Order::CreateHosted(Box::new(setup))).await)
    }

    pub(crate) async fn nexus(&self, command: Nexus) -> Result<Report> {
        let order = match command {
            Nexus::Create { name, of } => {
                let (network, owner) = self.owner_on(of).await?;
                return Ok(self
                    .create(&name, Order::CreateNexus { name: name.clone(), network, owner })
                    .await);
            }
            Nexus::Install { name, module } => Order::InstallModule { agent: name, module: module.module },
            Nexus::Revoke { name, sessions } => Order::RevokeSessions { agent: name, sessions },
            Nexus::Grant { name, caps, until, uses, targets, agent_address, module, file } => {
                Order::GrantSession(Box::new(SessionGrant {
                    agent: name,
                    module: module.module,
                    agent_address: agent_address.unwrap_or_default(),
                    caps,
                    until: until.unwrap_or_default(),
                    uses: uses.unwrap_or_default(),
                    targets,
                    path: absolute(&file.out)?,
                    replace: file.replace,
                }))
            }
        };
        Ok(self.give(vec![order]).await)
    }

    pub(crate) async fn chaingpt(&self, command: Chaingpt) -> Result<Report> {
        match command {
            Chaingpt::Show { name } => {
                let file = self.owner.policy_file(&name).await?;
                Ok(Report::new(&file, text::policy_file(&file)))
            }
            Chaingpt::Accept { name } => {
                let file = self.owner.policy_file(&name).await?;
                self.owner.accept_policy_file(&name, &file.fingerprint).await?;
                Ok(Report::new(&file, format!("Accepted as it is now. {}", file.summary)))
            }
            Chaingpt::Set { name, fields } => {
                let (count, fields) = (fields.len(), std::collections::BTreeMap::from_iter(fields));
                if fields.len() < count {
                    return Err(Error::of(
                        Code::ChaingptInvalid,
                        "A field is given twice. Put commas between a list's entries.",
                    ));
                }
                Ok(self
                    .give(vec![Order::EditPolicyFile { agent: name, fingerprint: String::new(), fields }])
                    .await)
            }
        }
    }
}

impl From<args::Service> for ServiceChoice {
    fn from(service: args::Service) -> Self {
        Self { api_url: service.api_url.unwrap_or_default(), sign_in: service.sign_in }
    }
}
