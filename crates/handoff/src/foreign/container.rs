//! A ZIP from any tool. Only the files that are asked for are unpacked.

use std::collections::{BTreeMap, BTreeSet};

use secrecy::SecretSlice;
use zip::CompressionMethod;

use crate::HandoffError::{self, BadManifest, NotAZip, UnsafeArchive};
use crate::archive::{
    self, DIRECTORY_HEADER_BYTES, DUPLICATE, END_RECORD_MAGIC, FILE_TOO_LARGE, MAX_ZIP_BYTES, STRAY_DATA, Zip,
};

const MAX_PATH_CHARS: usize = 256;
const FILE_TYPE: u32 = 0o170_000;
const LINK: u32 = 0o120_000;
const UTF8_NAME: u64 = 1 << 11;

const END_RECORD_BYTES: u64 = 22;
const ZIP64_LOCATOR_MAGIC: &[u8] = b"PK\x06\x07";
const ZIP64_LOCATOR_BYTES: u64 = 20;
const ZIP64_END_RECORD_BYTES: u64 = 56;

pub(super) struct Container<'a> {
    zip: Zip<'a>,
    /// Each file's index, by path.
    files: BTreeMap<String, usize>,
}

impl<'a> Container<'a> {
    pub(super) fn open(bytes: &'a [u8]) -> Result<Self, HandoffError> {
        let mut zip = archive::open(bytes)?;
        let (mut files, mut paths) = (BTreeMap::new(), BTreeSet::new());
        let mut room = MAX_ZIP_BYTES;
        let mut directory_end = zip.central_directory_start();
        for index in 0..zip.len() {
            let entry = zip.by_index_raw(index).map_err(|_| NotAZip)?;
            // The installer heeds this whichever system made the entry.
            if (entry.external_attributes() >> 16) & FILE_TYPE == LINK {
                return Err(UnsafeArchive("an entry is a link"));
            }
            let (name, header_bytes) = directory_header(bytes, entry.central_header_start())
                .filter(|(name, _)| name.as_bytes() == entry.name_raw())
                .ok_or(UnsafeArchive("an entry's name can be read in two ways"))?;
            directory_end += header_bytes;

            let folder = name.strip_suffix('/');
            if folder == Some("") {
                continue;
            }
            let path = normal_path(folder.unwrap_or(name))
                .ok_or(UnsafeArchive("an entry's name is not a plain relative path"))?;
            if !paths.insert(path.clone()) {
                return Err(DUPLICATE);
            }
            if folder.is_some() {
                continue;
            }
            if entry.encrypted()
                || !matches!(entry.compression(), CompressionMethod::Stored | CompressionMethod::Deflated)
            {
                return Err(UnsafeArchive("an entry has a password, or a compression other than Deflate"));
            }
            room = archive::room_after(room, entry.size())?;
            files.insert(path, index);
        }
        archive::check_headers(&mut zip)?;
        if installers_directory(bytes) != Some([zip.offset(), zip.central_directory_start(), directory_end]) {
            return Err(STRAY_DATA);
        }
        Ok(Self { zip, files })
    }

    pub(super) fn holds_only<'p>(&self, paths: impl Iterator<Item = &'p str>) -> bool {
        paths.collect::<BTreeSet<_>>().into_iter().eq(self.files.keys().map(String::as_str))
    }

    pub(super) fn read(&mut self, path: &str, max_bytes: usize) -> Result<SecretSlice<u8>, HandoffError> {
        // Every other file is known to be there by the time that it is read.
        let index = self.files.get(path).ok_or(BadManifest("it has no handoff.json outside any folder"))?;
        let entry = self.zip.by_index(*index).map_err(|_| NotAZip)?;
        let size = entry.size();
        if size > max_bytes as u64 { Err(FILE_TOO_LARGE) } else { archive::unpack(entry, size) }
    }
}

/// Whether a path can't name a place on another drive or from the root, on any system.
pub(super) fn is_relative(path: &str) -> bool {
    let drive = matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    path.chars().count() <= MAX_PATH_CHARS && !drive && !path.starts_with('/') && !path.contains(['\0', '\\'])
}

/// A path inside the package, without any `./`.
pub(super) fn normal_path(path: &str) -> Option<String> {
    let parts: Vec<_> = path.split('/').filter(|part| *part != ".").collect();
    let inside = !parts.is_empty() && parts.iter().all(|part| !matches!(*part, "" | ".."));
    (inside && is_relative(path)).then(|| parts.join("/"))
}

/// The name as it is stored, which an extra field may override for some readers, and the header's length.
fn directory_header(bytes: &[u8], start: u64) -> Option<(&str, u64)> {
    let [flags, name, extra, comment] = [8, 28, 30, 32].map(|at| number(bytes, start + at, 2));
    let text = str::from_utf8(slice(bytes, start + DIRECTORY_HEADER_BYTES, name?)?).ok()?;
    let length = DIRECTORY_HEADER_BYTES + name? + extra? + comment?;
    (text.is_ascii() || flags? & UTF8_NAME != 0).then_some((text, length))
}

/// Where the installer finds the archive to begin, and the directory to begin and end. It goes back from
/// the last end record by the directory's size, where our reader counts entries, so a forger could show each its own.
fn installers_directory(bytes: &[u8]) -> Option<[u64; 3]> {
    let record = bytes.windows(END_RECORD_MAGIC.len()).rposition(|window| window == END_RECORD_MAGIC)? as u64;
    if bytes.len() as u64 - record > END_RECORD_BYTES + u64::from(u16::MAX) {
        return None;
    }
    let locator = record
        .checked_sub(ZIP64_LOCATOR_BYTES)
        .filter(|at| slice(bytes, *at, 4) == Some(ZIP64_LOCATOR_MAGIC));
    let (end, size, stated_start) = match locator {
        Some(locator) => {
            let record = locator.checked_sub(ZIP64_END_RECORD_BYTES)?;
            (record, number(bytes, record + 40, 8)?, number(bytes, record + 48, 8)?)
        }
        None => (record, number(bytes, record + 12, 4)?, number(bytes, record + 16, 4)?),
    };
    let start = end.checked_sub(size)?;
    Some([start.checked_sub(stated_start)?, start, end])
}

fn slice(bytes: &[u8], start: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(start).ok()?..)?.get(..usize::try_from(length).ok()?)
}

fn number(bytes: &[u8], start: u64, length: u64) -> Option<u64> {
    Some(slice(bytes, start, length)?.iter().rev().fold(0, |number, byte| number << 8 | u64::from(*byte)))
}
