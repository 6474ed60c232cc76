//! Signing in to the hosted service. What that gives can grant permissions, so it is never stored.

use std::time::{Duration, Instant};

use aegis_chain::Network;
use aegis_codes::Code;
use aegis_hosted::Service;
use alloy::primitives::Address;
use jiff::Timestamp;

use super::{Hosted, HostedDetails};
use crate::error::{Failure, Result};
use crate::records::Enrolled;
use crate::{Question, Session, SignIn, Stage};

const KEY_VARIABLE: &str = "AEGIS_OWNER_MANAGEMENT_KEY";
/// Long enough for one sign-in to stop all of an owner's agents.
const KEPT_FOR: Duration = Duration::from_secs(300);

#[derive(Debug, Default)]
pub(crate) struct SignIns {
    kept: Vec<SignedIn>,
    /// After a refusal the environment's key no longer comes before the wallet.
    refused: bool,
}

#[derive(Debug)]
struct SignedIn {
    service: Service,
    owner: Address,
    at: Instant,
}

impl Hosted {
    /// The service, if it takes no question or device to reach it.
    pub(super) async fn service_at_hand(
        &self,
        hosted: &HostedDetails,
        owner: Address,
    ) -> Result<Option<Service>> {
        let SignIns { kept, refused } = &mut *self.sign_ins.lock().await;
        if let Some(key) = std::env::var(KEY_VARIABLE).ok().filter(|key| !key.is_empty() && !*refused) {
            return Ok(Some(Service::at(&hosted.api_url)?.with_key(&key.into())?));
        }
        kept.retain(|it| it.at.elapsed() < KEPT_FOR);
        let found = kept.iter().find(|it| it.owner == owner && it.service.origin() == hosted.api_url);
        Ok(found.map(|it| it.service.clone()))
    }

    /// The wallet that will be asked to sign in, if any will.
    pub(super) async fn sign_in_wallet(
        &self,
        hosted: &HostedDetails,
        owner: Address,
    ) -> Result<Option<Enrolled>> {
        if hosted.sign_in == SignIn::Key || self.service_at_hand(hosted, owner).await?.is_some() {
            return Ok(None);
        }
        Ok(self.means.records.enrolled_owners().await?.into_iter().find(|it| it.account.address == owner))
    }

    /// With the number of confirmations that it took. Where the owner's wallet isn't connected, a key is asked for.
    pub(super) async fn sign_in(
        &self,
        (hosted, owner): (&HostedDetails, Address),
        network: &Network,
        step: usize,
        session: &Session,
    ) -> Result<(Service, usize)> {
        if let Some(service) = self.service_at_hand(hosted, owner).await? {
            return Ok((service, 0));
        }
        let service = Service::at(&hosted.api_url)?;
        let (service, confirmations) = if let Some(enrolled) = self.sign_in_wallet(hosted, owner).await? {
            enrolled.check_may_own_on(network)?;
            let kind = enrolled.model.kind();
            let wallet = self.means.wallets.wallet(kind, !network.real_money, session).await?;
            let message =
                service.sign_in_message(owner, network.chain_id(), &service.nonce().await?, Timestamp::now());
            session.report(
                Some(step),
                Stage::Signing,
                format!("Confirm on the {}: signing in to {}.", kind.label(), hosted.api_url),
            );
            let signature = wallet.sign_message(&enrolled.account, &message).await?;
            (service.sign_in(&message, &signature).await?, 1)
        } else {
            let key = session.secret(KEY_VARIABLE, Question::ManagementKey).await.ok_or_else(|| {
                let message = format!("Signing in takes the wallet of {owner}, or a management key. Connect the one, or type the other or set {KEY_VARIABLE}.");
                Failure::new(Code::SignInNeeded, message)
            })?;
            (service.with_key(&key)?, 0)
        };
        self.sign_ins.lock().await.kept.push(SignedIn {
            service: service.clone(),
            owner,
            at: Instant::now(),
        });
        Ok((service, confirmations))
    }

    /// After a refusal, so that the next attempt asks again.
    pub(super) async fn sign_out(&self) {
        *self.sign_ins.lock().await = SignIns { kept: Vec::new(), refused: true };
    }
}
