//! `safe`, `cosign`, and the files of orders that wait for a Safe.

use std::path::{Path, PathBuf};

use aegis_owner_core::{
    Code, Error, LaterOrder, OrderFileView, SafeView, SafeWait, Signatures, WalletChoice,
};
use serde::Serialize;
use serde_json::json;

use crate::args::{self, OwnerOnNetwork, SafeOnNetwork};
use crate::commands::{Context, absolute};
use crate::report::{Report, Status};

/// An order that waits for a Safe, and where its file is.
#[derive(Debug, Serialize)]
pub(crate) struct Waiting {
    #[serde(flatten)]
    wait: SafeWait,
    file: PathBuf,
}

impl Context {
    pub(crate) async fn safe(&self, command: args::Safe) -> Result<Report, Error> {
        match command {
            args::Safe::Show(SafeOnNetwork { address, network }) => {
                let safe = self.owner.safe(&network, &address).await?;
                Ok(Report::new(&safe, safe_text(&safe)))
            }
            args::Safe::Enroll { safe: SafeOnNetwork { address, network }, wallet, account, undo } => {
                let of = OwnerOnNetwork { network, wallet, account, safe: Some(address) };
                let (network, safe) = self.owner_on(of).await?;
                Ok(self.give(vec![LaterOrder::EnrollSafe { network, safe, enrolled: !undo }]).await)
            }
            args::Safe::Finish { file } => {
                let id = self.owner.take_signatures(&file).await?;
                let mut orders = self.owner.open_orders().await?;
                orders.retain(|order| order.id == id);
                Ok(self.resume(orders, None).await)
            }
        }
    }

    pub(crate) async fn cosign(&self, cosign: args::Cosign) -> Result<Report, Error> {
        let file = absolute(&cosign.file)?;
        // A fault in the file shows before the co-signer has fetched their device.
        let order = self.owner.check_order_file(&file, cosign.network.as_deref()).await?;
        let wallet = match cosign.wallet {
            Some(kind) => {
                let choice = WalletChoice { kind, path: cosign.path.unwrap_or_default() };
                self.owner.read_wallet(choice, &order.network, &self.session).await?.address
            }
            None => self.only_cosigner(&order.signatures).await?,
        };
        let (outcome, _) = self.give_one(LaterOrder::Cosign { file: file.clone(), wallet }.into()).await?;
        // The signature is in the file, whatever the network says next.
        let after = self.owner.check_order_file(&file, Some(&order.network)).await.ok();
        let next = match after.as_ref().map(|OrderFileView { signatures, .. }| signatures) {
            Some(signatures) if signatures.missing > 0 => format!("{} Pass it on.", lacking(signatures)),
            Some(_) => "That is enough. Send it back to whoever began the order, who runs `aegis-owner safe finish` on it.".into(),
            None => "Pass it on.".into(),
        };
        let json = json!({
            "file": file,
            "network": order.network,
            "safe": order.safe,
            "confirmations": outcome.confirmations,
            "signatures": after.map(|after| after.signatures),
        });
        Ok(Report::new(json, format!("Your signature is in {}. {next}", file.display())))
    }

    async fn only_cosigner(&self, signatures: &Signatures) -> Result<String, Error> {
        let wallets = self.owner.wallets().await?;
        let among = |list: &[String]| Vec::from_iter(wallets.iter().filter(|it| list.contains(&it.address)));
        match (among(&signatures.unsigned).as_slice(), among(&signatures.signed).first()) {
            ([only], _) | ([], Some(only)) => Ok(only.address.clone()),
            _ => {
                Err(Error::of(Code::NoOwner, "Say which wallet signs: --wallet ledger, or --wallet trezor."))
            }
        }
    }

    /// Saves the file of an order that waits for a Safe, in the present folder.
    pub(crate) async fn waiting_for_safe(&self, review_id: &str) -> Result<Option<Waiting>, Error> {
        let Some(wait) = self.owner.safe_wait(review_id).await? else { return Ok(None) };
        let file = absolute(Path::new(&wait.file_name))?;
        let saved = self.owner.save_for_safe(&wait.order, &file, false).await;
        let kept =
            "The order is kept, and `aegis-owner resume` saves its file in the folder that you run it from.";
        Ok(Some(Waiting { wait: saved.map_err(|error| error.and(kept))?, file }))
    }
}

impl Waiting {
    pub(crate) fn text(&self) -> String {
        let (Self { wait, .. }, file) = (self, self.file.display());
        match &wait.signatures {
            _ if wait.is_ready => {
                format!("The Safe has done its part of \"{}\". Run `aegis-owner resume`.", wait.title)
            }
            Some(signatures) => format!(
                "\"{}\" waits for the Safe's co-signers. {}\n  1. Send them {file}. It holds no secret.\n  \
                 2. Each runs `aegis-owner cosign FILE`, and passes it on.\n  \
                 3. When it comes back, run `aegis-owner safe finish FILE`, before {}.",
                wait.title,
                lacking(signatures),
                signatures.deadline
            ),
            None => format!(
                "\"{}\" waits for the Safe {} on {}.\n  1. In the Safe's app, open the Transaction Builder and load {file}.\n  \
                 2. Have the co-signers sign it, and run it once.\n  3. Then run `aegis-owner resume`.",
                wait.title, wait.safe, wait.network_label
            ),
        }
    }
}

/// Adds the orders that wait for a Safe to the report on all of them.
pub(crate) fn with_waiting(mut report: Report, waiting: &[Waiting]) -> Report {
    if waiting.is_empty() {
        return report;
    }
    if report.status == Status::Done {
        report.status = Status::Unconfirmed;
    }
    let report = report.with("confirmed", false).with("waitingForSafe", waiting);
    waiting.iter().fold(report, |report, it| report.followed_by(&it.text()))
}

fn lacking(Signatures { missing, unsigned, .. }: &Signatures) -> String {
    let signatures = if *missing == 1 { "signature" } else { "signatures" };
    format!("It needs {missing} more {signatures}, from among {}.", unsigned.join(", "))
}

fn safe_text(safe: &SafeView) -> String {
    let standing = match safe.enrolled {
        true => {
            "It is enrolled: its co-signers can give orders in words, which bypass any guard or delay that it has."
        }
        false => "It isn't enrolled, so every order goes through its Transaction Builder.",
    };
    let (needed, all) = (safe.threshold, safe.cosigners.len());
    format!(
        "The Safe {} needs {needed} of {all}:\n  {}\n{standing}",
        safe.address,
        safe.cosigners.join("\n  ")
    )
}
