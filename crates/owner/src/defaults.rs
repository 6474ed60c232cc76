//! What the window and the command line both start from, where the owner hasn't chosen.

pub const RENEW_FOR: &str = "30d";
pub const REPORT_DAYS: u32 = 7;
pub const SPENDING_DAYS: u16 = 30;
pub const ACTIVITY_ROWS: u32 = 50;
/// Six looks in 30 seconds, where Base's public RPC allows about twenty calls.
pub const LOOK_EVERY_SECONDS: u64 = 5;
