//! Enrolling an owner's wallet, and reaching it again to sign.

use std::sync::Arc;

use aegis_codes::Code;
use aegis_practice::Practice;
use aegis_store::data_dir::DataDir;
use aegis_store::journal::OwnerRecord;
use aegis_wallets::{
    Account, DEFAULT_TIMEOUT, DerivationPath, Model, Options, Passphrase, PathScheme, PracticeWallet,
    Prompts, Wallet, WalletKind,
};
use alloy::primitives::{Address, B256};
use async_trait::async_trait;
use futures_util::future::join_all;
use secrecy::{ExposeSecret, SecretString};

use crate::error::{Failure, Result};
use crate::link::Link;
use crate::networks::Networks;
use crate::part::part;
use crate::records::{Enrolled, Records, parse_path};
use crate::roster::Roster;
use crate::session::Device;
use crate::{Dialogue, Question, Session, Stage, WalletAccount, WalletChoice, WalletTest, WalletView};

const ACCOUNTS_PER_PAGE: u16 = 5;
const TEST_MESSAGE: &str = "Aegis Owner wallet test. Signing this moves no money and permits nothing.";

part! {
    Wallets { dir: DataDir, records: Records, networks: Networks, roster: Roster }
}

impl Wallets {
    pub(crate) async fn connect_wallet(&self, choice: WalletChoice, session: &Session) -> Result<WalletView> {
        let (wallet, found) = self.find_account(&choice, true, session).await?;
        self.enroll(wallet.as_ref(), &found, session).await
    }

    pub(crate) async fn read_wallet(
        &self,
        choice: WalletChoice,
        network: &str,
        session: &Session,
    ) -> Result<WalletView> {
        let network = self.networks.get(network)?;
        let (wallet, found) = self.find_account(&choice, !network.real_money, session).await?;
        found.check_may_own_on(&network)?;
        self.enroll(wallet.as_ref(), &found, session).await
    }

    pub(crate) async fn wallet_accounts(
        &self,
        kind: WalletKind,
        network: &str,
        page: u16,
        session: &Session,
    ) -> Result<Vec<WalletAccount>> {
        let network = self.networks.get(network)?;
        let (rpc, enrolled) = (network.rpc()?, self.records.enrolled_owners().await?);
        let wallet = self.wallet(kind, !network.real_money, session).await?;
        let first = page.saturating_mul(ACCOUNTS_PER_PAGE);
        let mut found: Vec<(Vec<PathScheme>, DerivationPath, Address)> = Vec::new();
        for (scheme, index) in PathScheme::ALL.into_iter().flat_map(|scheme| {
            (first..first.saturating_add(ACCOUNTS_PER_PAGE)).map(move |index| (scheme, index))
        }) {
            let path = scheme.path(index);
            match found.iter_mut().find(|(_, other, _)| *other == path) {
                Some((schemes, ..)) => schemes.push(scheme),
                None => found.push((vec![scheme], path.clone(), wallet.address(&path).await?)),
            }
        }
        let balances = join_all(found.iter().map(|(.., address)| rpc.holding(*address, Address::ZERO))).await;
        let accounts =
            found.into_iter().zip(balances).map(|((schemes, path, address), balance)| WalletAccount {
                schemes,
                path: path.to_string(),
                address: address.to_string(),
                balance: balance.ok().map(|units| network.catalog.native.amount(units).into()),
                enrolled: enrolled.iter().any(|owner| owner.account.address == address),
            });
        Ok(accounts.collect())
    }

    pub(crate) async fn test_wallet(&self, choice: WalletChoice, session: &Session) -> Result<WalletTest> {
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

    /// An enrolled owner, ready to sign on this network.
    pub(crate) async fn owner_on(&self, link: &Link, address: Address) -> Result<Enrolled> {
        let owner = self.records.enrolled(address).await?;
        owner.check_may_own_on(&link.network)?;
        self.networks.welcome(&link.network, address).await?;
        Ok(owner)
    }

    pub(crate) async fn wallet(
        &self,
        kind: WalletKind,
        allow_emulator: bool,
        session: &Session,
    ) -> Result<Arc<dyn Wallet>> {
        if kind == WalletKind::Practice {
            let key: B256 =
                Practice::new(DataDir::clone(&self.dir)).wallet_key()?.expose_secret().parse().map_err(
                    |_| Failure::new(Code::DamagedData, "The practice wallet's key file is malformed."),
                )?;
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

    async fn enroll(&self, wallet: &dyn Wallet, owner: &Enrolled, session: &Session) -> Result<WalletView> {
        let known = self.records.enrolled_owners().await?;
        let is_new = known.iter().all(|other| other.account.address != owner.account.address);
        if is_new && owner.model != Model::Practice {
            // A mistyped passphrase opens another wallet without any error, and its owner may never find it again.
            let same_place = |other: &&Enrolled| {
                other.model.kind() == owner.model.kind() && other.account.path == owner.account.path
            };
            let others: Vec<_> =
                known.iter().filter(same_place).map(|it| it.account.address.to_string()).collect();
            if !others.is_empty() {
                let message = format!(
                    "This is a new owner, not {}. If that surprises you, reject the address, and check the device and its passphrase.",
                    others.join(" or ")
                );
                session.report(None, Stage::Preparing, message);
            }
            confirm_address(wallet, owner, session).await?;
        }
        let model = serde_json::from_value(serde_json::to_value(owner.model)?)?;
        let record =
            OwnerRecord { address: owner.account.address, model, path: owner.account.path.to_string() };
        self.records.journal().await?.enroll(&record).await?;
        self.roster.write().await?;
        Ok(owner.view())
    }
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

struct Asker(Arc<dyn Dialogue>);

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
