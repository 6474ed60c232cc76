//! A Safe as the owner. Its orders are planned and applied as any others are, and then wait for it.

use std::path::Path;

use crate::{KnownSafe, OrderFileView, SafeView, SafeWait};

forward! {
    /// Checks that `wallet`, which is enrolled, is a co-signer. It signs for the Safe on this computer from now on.
    async fn use_safe(network: &str, safe: &str, wallet: &str) -> Result<SafeView> = safes.use_safe;
    async fn safe(network: &str, safe: &str) -> Result<SafeView> = safes.safe;
    /// Oldest first. It needs no network.
    async fn safes() -> Result<Vec<KnownSafe>> = safes.known;
    /// `id` is an open order's, or its review's. `None` unless that order's next step is a Safe's.
    async fn safe_wait(id: &str) -> Result<Option<SafeWait>> = road.safe_wait;
    /// Saves what the order waits for: the file that co-signers pass round, or a batch for the Transaction Builder.
    /// Signatures in the file that it replaces are kept. Neither kind holds a secret.
    async fn save_for_safe(order_id: &str, path: &Path, replace: bool) -> Result<SafeWait> = road.save_for_safe;
    /// Checks an order's file as [`crate::LaterOrder::Cosign`] does, for `network` if one is given.
    async fn check_order_file(path: &Path, network: Option<&str>) -> Result<OrderFileView> = road.check_order_file;
    /// Adds a file's signatures to the open order that it came from, and returns that order's id.
    async fn take_signatures(path: &Path) -> Result<String> = road.take_signatures;
}
