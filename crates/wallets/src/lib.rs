//! Ledger, Trezor and the practice wallet behind one trait.
