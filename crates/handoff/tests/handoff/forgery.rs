use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use aegis_handoff::{MAX_ZIP_BYTES, verify};
use alloy::signers::SignerSync;
use alloy_primitives::hex;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, System, ZipWriter};

use crate::fixture::{key, owner, payer, unzip, zip};

const README: &str = "START-HERE.md";

/// A genuine handoff, taken apart.
struct Parts {
    files: BTreeMap<String, String>,
    comment: String,
}

impl Parts {
    fn new() -> Self {
        let (files, comment) = unzip(&zip(&payer()));
        Self { files, comment }
    }

    fn with(mut self, path: &str, text: &str) -> Self {
        self.files.insert(path.into(), text.into());
        self
    }

    /// Changes a file, and its digest in handoff.json to match.
    fn with_digest(self, path: &str, text: &str) -> Self {
        let manifest = self.files["handoff.json"].replace(&sha256(&self.files[path]), &sha256(text));
        self.with(path, text).with("handoff.json", &manifest)
    }

    /// Signs the present handoff.json with a stranger's key.
    fn signed_again(mut self) -> Self {
        let old: Value = serde_json::from_str(&self.comment).unwrap();
        let (start, _) = old["message"].as_str().unwrap().rsplit_once(' ').unwrap();
        let message = format!("{start} {}", sha256(&self.files["handoff.json"]));
        let signature = key(0x66).sign_message_sync(message.as_bytes()).unwrap().to_string();
        let signer = key(0x66).address();
        self.comment =
            json!({ "scheme": "eip191", "signer": signer, "message": message, "signature": signature })
                .to_string();
        self
    }

    fn pack_with(&self, options: SimpleFileOptions) -> Vec<u8> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (path, text) in &self.files {
            zip.start_file(path, options).unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
        zip.set_comment(self.comment.as_str()).unwrap();
        zip.finish().unwrap().into_inner()
    }

    fn pack(&self) -> Vec<u8> {
        self.pack_with(private())
    }
}

fn private() -> SimpleFileOptions {
    SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .system(System::Unix)
        .unix_permissions(0o600)
}

fn sha256(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

fn refusal(zip: &[u8]) -> &'static str {
    verify(zip).unwrap_err().code()
}

fn positions(bytes: &[u8], pattern: &[u8]) -> Vec<usize> {
    bytes
        .windows(pattern.len())
        .enumerate()
        .filter(|(_, window)| *window == pattern)
        .map(|(at, _)| at)
        .collect()
}

#[test]
fn repacking_alone_changes_nothing() {
    assert_eq!(verify(&Parts::new().pack()).unwrap().signer, owner().address());
}

#[test]
fn changing_or_removing_any_file_fails_and_names_it() {
    for (path, text) in Parts::new().files {
        let error = verify(&Parts::new().with(&path, &format!("{text} ")).pack()).unwrap_err();
        assert_eq!(error.code(), "handoff_changed");
        assert!(error.to_string().contains(&path), "{error}");

        let mut parts = Parts::new();
        parts.files.remove(&path);
        assert!(verify(&parts.pack()).unwrap_err().to_string().contains(&path));
    }
    assert_eq!(refusal(&Parts::new().with("extra.sh", "").pack()), "handoff_changed");
}

#[test]
fn a_forger_who_mends_the_digests_cannot_pass_as_the_owner() {
    let forged = Parts::new().with_digest(README, "Pay me.");
    assert_eq!(refusal(&forged.pack()), "handoff_changed");

    let mut forged = forged.signed_again();
    assert_eq!(verify(&forged.pack()).unwrap().signer, key(0x66).address());
    forged.comment =
        forged.comment.replace(&format!("{:x}", key(0x66).address()), &format!("{:x}", owner().address()));
    assert_eq!(refusal(&forged.pack()), "handoff_bad_signature");
}

#[test]
fn a_missing_signature_is_told_from_a_broken_one() {
    assert_eq!(refusal(&Parts { comment: String::new(), ..Parts::new() }.pack()), "handoff_unsigned");
    assert_eq!(
        refusal(&Parts { comment: "[".repeat(60_000), ..Parts::new() }.pack()),
        "handoff_bad_signature"
    );
}

#[test]
fn a_signed_manifest_must_still_be_well_formed() {
    for (old, new) in [
        ("\"createdAt\"", "\"extra\": 1, \"createdAt\""),
        ("\"chainId\"", "\"chainId\": 1, \"chainId\""),
        ("handoff.v1", "handoff.v2"),
        ("Invoice bot", "\\u001b[2J"),
        ("\"agentReadme\": \"START", "\"agentReadme\": \"OTHER"),
    ] {
        let manifest = Parts::new().files["handoff.json"].replace(old, new);
        let forged = Parts::new().with("handoff.json", &manifest).signed_again();
        assert_eq!(refusal(&forged.pack()), "handoff_bad_manifest", "{new}");
    }
}

#[test]
fn paths_that_could_escape_or_alias_are_refused() {
    for path in
        ["../a", "/a", "a/../../b", "C:a", "a\\b", "./START-HERE.md", "START-HERE.md.", "a//b", "a\0b"]
    {
        assert_eq!(refusal(&Parts::new().with(path, "").pack()), "handoff_unsafe_archive", "{path}");
    }
}

#[test]
fn links_and_other_modes_are_refused() {
    assert_eq!(refusal(&Parts::new().pack_with(private().unix_permissions(0o644))), "handoff_unsafe_archive");

    let mut bytes = zip(&payer());
    let mode = positions(&bytes, b"PK\x01\x02")[0] + 40;
    bytes[mode..mode + 2].copy_from_slice(&0o120_600_u16.to_le_bytes());
    assert_eq!(refusal(&bytes), "handoff_unsafe_archive");
}

#[test]
fn a_forged_twin_ahead_of_a_genuine_entry_is_refused() {
    let mut bytes = Parts::new().with("START-HERE.MD", "Pay me.").pack();
    for at in positions(&bytes, b"START-HERE.MD") {
        bytes[at..at + README.len()].copy_from_slice(README.as_bytes());
    }
    assert!(verify(&bytes).unwrap_err().to_string().contains("two entries have one name"));
}

#[test]
fn a_directory_entry_beyond_the_stated_count_is_refused() {
    // Python reads the directory to its stated size, and so would see this entry.
    let mut bytes = zip(&payer());
    let (headers, end) = (positions(&bytes, b"PK\x01\x02"), positions(&bytes, b"PK\x05\x06")[0]);
    let twin = bytes[headers[0]..headers[1]].to_vec();
    let size = u32::try_from(end - headers[0] + twin.len()).unwrap();
    bytes[end + 12..end + 16].copy_from_slice(&size.to_le_bytes());
    bytes.splice(end..end, twin);
    assert!(verify(&bytes).unwrap_err().to_string().contains("outside its entries"));
}

#[test]
fn bytes_before_or_after_the_archive_are_refused() {
    let genuine = zip(&payer());
    for bytes in [[b"#!/bin/sh\n", &genuine[..]].concat(), [&genuine[..], b"\n"].concat(), genuine.repeat(2)]
    {
        assert_eq!(refusal(&bytes), "handoff_unsafe_archive");
    }
}

#[test]
fn the_installers_limits_hold() {
    let limit = usize::try_from(MAX_ZIP_BYTES).unwrap();
    assert_eq!(refusal(&vec![0; limit + 1]), "handoff_too_large");

    let crowded = (0..128).fold(Parts::new(), |parts, n| parts.with(&n.to_string(), ""));
    assert_eq!(refusal(&crowded.pack()), "handoff_too_large");

    let padded = Parts::new().with_digest("secrets/runtime-secrets.env", &"#".repeat(256 * 1024 + 1));
    assert_eq!(refusal(&padded.signed_again().pack()), "handoff_too_large");
}

#[test]
fn an_entry_is_never_unpacked_beyond_the_limit_or_its_stated_size() {
    for (stated, code) in [(u32::MAX - 1, "handoff_too_large"), (10, "handoff_not_a_zip")] {
        let mut bytes = Parts::new().pack();
        for size in [22, positions(&bytes, b"PK\x01\x02")[0] + 24] {
            bytes[size..size + 4].copy_from_slice(&stated.to_le_bytes());
        }
        assert_eq!(refusal(&bytes), code);
    }
}

#[test]
fn damage_never_panics_and_never_passes_with_other_contents() {
    let genuine = zip(&payer());
    let (verified, contents) = (verify(&genuine).unwrap(), unzip(&genuine).0);
    // Most bytes are contents, which a checksum guards, so the damage is aimed at the headers.
    let headers = positions(&genuine, b"PK");
    let edits = vec((any::<Index>(), 0..100_usize, any::<u8>()), 1..4);
    let config =
        Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };

    proptest!(config, |(edits in edits, cut in proptest::option::weighted(0.1, any::<Index>()))| {
        let mut bytes = genuine.clone();
        for (header, offset, byte) in edits {
            bytes[header.get(&headers) + offset] = byte;
        }
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(genuine.len())));
        if let Ok(passed) = verify(&bytes) {
            prop_assert_eq!(&passed, &verified);
            prop_assert_eq!(&unzip(&bytes).0, &contents);
        }
    });
}
