//! The owners whose wallets were connected to this computer.

use aegis_chain::Network;
use aegis_codes::Code;
use aegis_store::journal::OwnerRecord;
use aegis_wallets::{Account, DerivationPath, Model};
use alloy::primitives::Address;
use serde::{Deserialize, Serialize};

use super::Records;
use crate::WalletView;
use crate::error::{Failure, Result, refuse};
use crate::link::check_not_well_known;

#[derive(Clone, Debug, Deserialize, Serialize)]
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
                Code::PracticeWallet,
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

impl Records {
    pub(crate) async fn wallets(&self) -> Result<Vec<WalletView>> {
        Ok(self.enrolled_owners().await?.iter().map(Enrolled::view).collect())
    }

    pub(crate) async fn enrolled_owners(&self) -> Result<Vec<Enrolled>> {
        self.journal().await?.owners().await?.iter().map(Enrolled::from_record).collect()
    }

    pub(crate) async fn enrolled(&self, address: Address) -> Result<Enrolled> {
        let found = self.enrolled_owners().await?.into_iter().find(|owner| owner.account.address == address);
        found.ok_or_else(|| {
            Failure::new(Code::UnknownOwner, format!("The wallet of {address} was never connected to this computer. Connect it first (aegis-owner wallet add)."))
        })
    }
}

pub(crate) fn parse_path(text: &str) -> Result<DerivationPath> {
    text.parse().map_err(|error: aegis_wallets::PathError| Failure::new(Code::BadPath, error.to_string()))
}
