//! Our latest transactions on each network, in a file that every window and command reads, and a stop too.
//! They show when an RPC is behind. That is only a hint, so a file that can't be read or written stops nothing.

use std::collections::BTreeMap;
use std::path::PathBuf;

use aegis_chain::Landmarks;
use aegis_store::private_file::{self, Replace};

use super::Networks;
use crate::link::Link;

const MAX_FILE_BYTES: u64 = 1 << 20;

impl Networks {
    pub(crate) fn landmarks(&self, network: &str) -> Landmarks {
        self.all_landmarks().remove(network).unwrap_or_default()
    }

    /// Call it once a transaction is mined.
    pub(crate) fn save_landmarks(&self, link: &Link) {
        link.rpc.add_landmarks(self.landmarks(link.network.name()));
        self.set_landmarks(link.network.name(), link.rpc.landmarks());
    }

    /// For a chain that may have lost its last blocks.
    pub(crate) fn forget_landmarks(&self, network: &str) {
        self.set_landmarks(network, Landmarks::default());
    }

    fn set_landmarks(&self, network: &str, landmarks: Landmarks) {
        let mut all = self.all_landmarks();
        if all.insert(network.into(), landmarks.clone()).unwrap_or_default() != landmarks
            && let Ok(json) = serde_json::to_vec(&all)
        {
            let _ = private_file::write(&self.landmarks_file(), &json, Replace::Yes);
        }
    }

    fn all_landmarks(&self) -> BTreeMap<String, Landmarks> {
        let json = private_file::read(&self.landmarks_file(), MAX_FILE_BYTES).unwrap_or_default();
        serde_json::from_slice(&json).unwrap_or_default()
    }

    fn landmarks_file(&self) -> PathBuf {
        self.dir.path().join("landmarks.json")
    }
}
