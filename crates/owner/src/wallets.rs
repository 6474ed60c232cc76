//! Enrolling an owner's wallet, and reaching it again to sign.

use std::sync::Arc;

use aegis_chain::Network;
use aegis_policy::is_well_known;
use aegis_store::journal::OwnerRecord;
use aegis_store::lock::Lock;
use aegis_wallets::{
    Account, DEFAULT_TIMEOUT, DerivationPath, Model, Options, Passphrase, PracticeWallet, Prompts, Wallet,
    WalletKind,
};
use alloy::primitives::{Address, B256};
use async_trait::async_trait;
use secrecy::{ExposeSecret, SecretString};

use crate::error::{Error, Result, refuse};
use crate::{Owner, Question, Session, Stage, WalletChoice, WalletTest, WalletView};

const TEST_MESSAGE: &str = "Aegis Owner wallet test. Signing this moves no money and permits nothing.";

/// A wallet that one session has to itself.
#[derive(Debug)]
pub(crate) struct Device {
    wallet: Arc<dyn Wallet>,
    may_be_emulated: bool,
    _exclusive: Lock,
}

#[derive(Clone, Debug)]
pub(crate) struct Enrolled {
    pub(crate) model: Model,
    pub(crate) account: Account,
}

impl Enrolled {
    pub(crate) fn view(&self) -> WalletView {
        WalletView {
            kind: self.model.kind(),
            model: self.model.label().into(),
            path: self.account.path.to_string(),
            address: self.account.address.to_string(),
        }
    }

    pub(crate) fn check_may_own_on(&self, network: &Network) -> Result<()> {
        if self.model == Model::Practice && !network.practice {
            return refuse(
                "practice_wallet",
                format!(
                    "The practice wallet works on the practice network only. On {}, use a Ledger or a Trezor.",
                    network.label
                ),
            );
        }
        check_not_well_known(self.account.address, network)
    }

    fn from_record(record: &OwnerRecord) -> Result<Self> {
        let account = Account { path: parse_path(&record.path)?, address: record.address };
        Ok(Self { model: serde_json::from_value(record.model.as_str().into())?, account })
    }
}

impl Owner {
    pub async fn wallets(&self) -> Result<Vec<WalletView>> {
        Ok(self.enrolled_owners().await?.iter().map(Enrolled::view).collect())
    }

    /// Enrols a wallet's account. The device first shows an address that is new to the app.
    pub async fn connect_wallet(&self, choice: WalletChoice, session: &Session) -> Result<WalletView> {
        let (wallet, found) = self.find_account(&choice, true, session).await?;
        if choice.kind != WalletKind::Practice && self.enrolled(found.account.address).await.is_err() {
            confirm_address(wallet.as_ref(), &found, session).await?;
        }
        self.enroll(&found).await
    }

    /// Enrols a wallet's account to sign on `network`, with nothing to confirm on the device. An account
    /// belongs to whichever key signs its creation, so no false address could become the owner.
    pub async fn read_wallet(
        &self,
        choice: WalletChoice,
        network: &str,
        session: &Session,
    ) -> Result<WalletView> {
        let network = self.network(network)?;
        let (_, found) = self.find_account(&choice, !network.real_money, session).await?;
        found.check_may_own_on(&network)?;
        self.enroll(&found).await
    }

    /// Shows the address and signs a harmless message.
    pub async fn test_wallet(&self, choice: WalletChoice, session: &Session) -> Result<WalletTest> {
        let (wallet, found) = self.find_account(&choice, true, session).await?;
        confirm_address(wallet.as_ref(), &found, session).await?;
        session.report(
            None,
            Stage::Signing,
            format!("Sign this on the {}: {TEST_MESSAGE}", choice.kind.label()),
        );
        let signature = wallet.sign_message(&found.account, TEST_MESSAGE).await?;
        Ok(WalletTest {
            wallet: found.view(),
            message: TEST_MESSAGE.into(),
            signature: signature.to_string(),
        })
    }

    pub(crate) async fn enrolled_owners(&self) -> Result<Vec<Enrolled>> {
        self.journal().await?.owners().await?.iter().map(Enrolled::from_record).collect()
    }

    pub(crate) async fn enrolled(&self, address: Address) -> Result<Enrolled> {
        let found = self.enrolled_owners().await?.into_iter().find(|owner| owner.account.address == address);
        found.ok_or_else(|| {
            Error::new("unknown_owner", format!("No wallet with the address {address} is connected."))
        })
    }

    pub(crate) async fn wallet(
        &self,
        kind: WalletKind,
        allow_emulator: bool,
        session: &Session,
    ) -> Result<Arc<dyn Wallet>> {
        if kind == WalletKind::Practice {
            let key: B256 =
                self.practice().wallet_key()?.expose_secret().parse().map_err(|_| {
                    Error::new("damaged_data", "The practice wallet's key file is malformed.")
                })?;
            return Ok(Arc::new(PracticeWallet::new(&key.0)?));
        }
        let mut held = session.device.lock().await;
        let suits = |device: &Device| {
            device.wallet.model().kind() == kind && (allow_emulator || !device.may_be_emulated)
        };
        let device = match held.take().filter(suits) {
            Some(device) => device,
            None => {
                let exclusive = session.lock(&self.dir, &format!("the {}", kind.label())).await?;
                session.report(None, Stage::Preparing, format!("Looking for the {}.", kind.label()));
                let prompts = Arc::new(Asker(session.dialogue.clone()));
                let options = Options {
                    allow_emulator,
                    prompts,
                    cancel: session.cancel.clone(),
                    timeout: DEFAULT_TIMEOUT,
                };
                let wallet = aegis_wallets::connect(kind, options).await?.into();
                Device { wallet, may_be_emulated: allow_emulator, _exclusive: exclusive }
            }
        };
        Ok(held.insert(device).wallet.clone())
    }

    async fn find_account(
        &self,
        choice: &WalletChoice,
        allow_emulator: bool,
        session: &Session,
    ) -> Result<(Arc<dyn Wallet>, Enrolled)> {
        let path =
            if choice.path.trim().is_empty() { DerivationPath::default() } else { parse_path(&choice.path)? };
        let wallet = self.wallet(choice.kind, allow_emulator, session).await?;
        let account = Account { address: wallet.address(&path).await?, path };
        let model = wallet.model();
        Ok((wallet, Enrolled { model, account }))
    }

    async fn enroll(&self, owner: &Enrolled) -> Result<WalletView> {
        let model = serde_json::from_value(serde_json::to_value(owner.model)?)?;
        let record =
            OwnerRecord { address: owner.account.address, model, path: owner.account.path.to_string() };
        self.journal().await?.enroll(&record).await?;
        Ok(owner.view())
    }
}

pub(crate) fn check_not_well_known(address: Address, network: &Network) -> Result<()> {
    if is_well_known(address) && !network.is_local() {
        return refuse(
            "well_known_address",
            format!(
                "{address} is a test account whose key is public. On {} anyone can take what it holds.",
                network.label
            ),
        );
    }
    Ok(())
}

async fn confirm_address(wallet: &dyn Wallet, owner: &Enrolled, session: &Session) -> Result<()> {
    let (device, address) = (owner.model.kind().label(), owner.account.address);
    session.report(
        None,
        Stage::Signing,
        format!("Check that the {device} shows {address}, and confirm it there."),
    );
    Ok(wallet.show_address(&owner.account).await?)
}

fn parse_path(text: &str) -> Result<DerivationPath> {
    text.parse().map_err(|error: aegis_wallets::PathError| Error::new("bad_path", error.to_string()))
}

struct Asker(Arc<dyn crate::Dialogue>);

#[async_trait]
impl Prompts for Asker {
    async fn pin(&self) -> Option<SecretString> {
        self.0.ask(Question::Pin).await?.into_text()
    }

    async fn passphrase(&self, on_device_possible: bool) -> Option<Passphrase> {
        let answer = self.0.ask(Question::WalletPassphrase { on_device_possible }).await?;
        Some(answer.into_text().map_or(Passphrase::OnDevice, Passphrase::Host))
    }
}
