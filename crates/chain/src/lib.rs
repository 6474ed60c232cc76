//! Networks, RPC, contract bindings and a transaction's life.
