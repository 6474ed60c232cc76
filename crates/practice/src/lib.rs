//! The embedded practice network.
