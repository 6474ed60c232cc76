//! Writes, reads and verifies aegis.handoff.v1 packages.
