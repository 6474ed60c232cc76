//! Fuzzes the reader of handoffs that we didn't write.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use aegis_handoff::inspect;
use alloy_primitives::hex;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use sha2::{Digest, Sha256};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::fixture::{payer, unzip, zip};

const SPLICES: [&str; 14] =
    ["", "\"", "\\", "\n", "\r", "\0", "../", "=", "é", "\u{2028}", "{", "[", "null", "99999999999999999999"];

/// Deflated, as most tools write it.
fn packed(files: &BTreeMap<String, String>) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, text) in files {
        zip.start_file(path, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() }
}

#[test]
fn damaged_bytes_are_refused_or_give_the_same_facts() {
    let genuine = packed(&unzip(&zip(&payer())).0);
    let facts = inspect(&genuine).unwrap();
    let headers: Vec<_> = (0..genuine.len()).filter(|&at| genuine[at..].starts_with(b"PK")).collect();
    proptest!(config(), |(edits in vec((select(headers), 0..64_usize, any::<u8>()), 1..4))| {
        let mut bytes = genuine.clone();
        for (header, offset, byte) in edits {
            bytes[(header + offset).min(genuine.len() - 1)] = byte;
        }
        if let Ok(read) = inspect(&bytes) {
            prop_assert_eq!(&read, &facts);
        }
    });
}

/// The digests are made true again, so that the change reaches the parsers.
#[test]
fn an_edit_of_one_file_never_gives_another_account_or_quotes_a_secret() {
    let (genuine, handoff) = (unzip(&zip(&payer())).0, payer());
    let digest = |text: &str| hex::encode(Sha256::digest(text));
    let paths: Vec<_> = genuine.keys().filter(|path| !path.ends_with(".md")).cloned().collect();
    proptest!(config(), |(path in select(paths), at: Index, removed in 0..8_usize, splice in select(&SPLICES[..]))| {
        let mut chars: Vec<_> = genuine[&path].chars().collect();
        let at = at.index(chars.len());
        chars.splice(at..chars.len().min(at + removed), splice.chars());
        let mut files = genuine.clone();
        files.insert(path.clone(), String::from_iter(chars));
        let manifest = files["handoff.json"].replace(&digest(&genuine[&path]), &digest(&files[&path]));
        files.insert("handoff.json".into(), manifest);
        match inspect(&packed(&files)) {
            Ok(read) => prop_assert_eq!((read.account, read.permission_id), (handoff.account, handoff.permission_id)),
            Err(error) => prop_assert!(!path.starts_with("secrets/") && !error.to_string().contains("0x"), "{error}"),
        }
    });
}
