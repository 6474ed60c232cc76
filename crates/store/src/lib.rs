//! The journal, settings and secrets on the owner's computer.
