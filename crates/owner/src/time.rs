//! Spans that several parts count with.

use jiff::SignedDuration;

/// In seconds.
pub(crate) const DAY: i64 = 86_400;
/// Longer than Ethereum takes to finalise a block.
pub(crate) const MAY_REORG: SignedDuration = SignedDuration::from_mins(20);
