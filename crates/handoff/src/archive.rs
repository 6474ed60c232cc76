//! The ZIP container. The reader accepts only a layout that every other reader sees the same way.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use secrecy::{ExposeSecret, SecretSlice};
use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipArchive, ZipWriter};

use crate::HandoffError::{self, NotAZip, TooLarge, UnsafeArchive};

/// The most that a handoff may hold, packed or unpacked. The agent's installer has the same limit.
pub const MAX_ZIP_BYTES: u64 = 16 * 1024 * 1024;
const MAX_ENTRIES: usize = 128;
const MAX_PATH_BYTES: usize = 256;
pub(crate) const MAX_SETTINGS_BYTES: usize = 256 * 1024;
pub(crate) const MAX_README_BYTES: usize = 2 * 1024 * 1024;

pub(crate) const DUPLICATE: HandoffError = UnsafeArchive("two entries have one name");
pub(crate) const STRAY_DATA: HandoffError = UnsafeArchive("it holds data outside its entries");
pub(crate) const FILE_TOO_LARGE: HandoffError =
    TooLarge("the limit is 2 MiB for the instructions or a first action, and 256 KiB for any other file");

const OWNER_ONLY: u32 = 0o600;
const ORDINARY_FILE: u32 = 0o100_000;

// The fixed parts of a ZIP's records.
const LOCAL_HEADER_BYTES: u64 = 30;
pub(crate) const DIRECTORY_HEADER_BYTES: u64 = 46;
pub(crate) const END_RECORD_MAGIC: &[u8] = b"PK\x05\x06";

/// Contents by path. Some are keys, so none can be printed.
pub(crate) type Files = BTreeMap<String, SecretSlice<u8>>;
pub(crate) type Zip<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub(crate) fn write(files: &Files, comment: &str) -> Result<SecretSlice<u8>, ZipError> {
    // No clock, platform or compressor affects the bytes.
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Stored)
        .last_modified_time(DateTime::default())
        .system(System::Unix)
        .unix_permissions(OWNER_ONLY);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, contents) in files {
        zip.start_file(path, options)?;
        zip.write_all(contents.expose_secret())?;
    }
    zip.set_comment(comment)?;
    Ok(zip.finish()?.into_inner().into())
}

/// Returns the files, and the archive's comment.
pub(crate) fn read(bytes: &[u8]) -> Result<(Files, Vec<u8>), HandoffError> {
    let mut zip = open(bytes)?;
    if zip.comment().is_empty() {
        return Err(HandoffError::Unsigned);
    }

    let mut files = Files::new();
    let mut room = MAX_ZIP_BYTES;
    let (mut entries_bytes, mut directory_bytes) = (0_u64, 0_u64);
    for index in 0..zip.len() {
        let mut entry = zip.by_index(index).map_err(|_| NotAZip)?;
        let path = safe_path(entry.name_raw())?;
        if entry.unix_mode().map(|mode| mode & !ORDINARY_FILE) != Some(OWNER_ONLY) {
            return Err(UnsafeArchive("an entry is a link, a folder, or a file whose mode isn't 0600"));
        }

        let size = entry.size();
        room = room_after(room, size)?;
        let contents = unpack(&mut entry, size)?;

        let header_bytes = LOCAL_HEADER_BYTES + path.len() as u64;
        entries_bytes = entries_bytes.saturating_add(header_bytes).saturating_add(entry.compressed_size());
        directory_bytes += DIRECTORY_HEADER_BYTES + path.len() as u64;
        files.insert(path, contents);
    }

    check_headers(&mut zip)?;
    // Readers differ over stray bytes: some count the directory's entries, and some read to its end.
    // So the directory must follow the entries, and the end record the directory, with nothing between.
    let end = end_record(files.len(), directory_bytes, entries_bytes, zip.comment());
    let rest =
        usize::try_from(entries_bytes.saturating_add(directory_bytes)).ok().and_then(|at| bytes.get(at..));
    if zip.central_directory_start() != entries_bytes || end.is_none() || rest != end.as_deref() {
        return Err(STRAY_DATA);
    }
    Ok((files, zip.comment().to_vec()))
}

/// Reads the directory, within the limits that hold for every handoff.
pub(crate) fn open(bytes: &[u8]) -> Result<Zip<'_>, HandoffError> {
    if bytes.len() as u64 > MAX_ZIP_BYTES {
        return Err(TooLarge("the limit is 16 MiB"));
    }
    let zip = ZipArchive::new(Cursor::new(bytes)).map_err(|_| NotAZip)?;
    if zip.len() > MAX_ENTRIES {
        return Err(TooLarge("the limit is 128 entries"));
    }
    if zip.has_duplicate_names() {
        return Err(DUPLICATE);
    }
    Ok(zip)
}

pub(crate) fn room_after(room: u64, size: u64) -> Result<u64, HandoffError> {
    room.checked_sub(size).ok_or(TooLarge("the limit is 16 MiB unpacked"))
}

/// The stated size may be a lie, so it also bounds what is unpacked.
pub(crate) fn unpack(entry: impl Read, size: u64) -> Result<SecretSlice<u8>, HandoffError> {
    let mut contents = Vec::new();
    entry.take(size + 1).read_to_end(&mut contents).map_err(|_| NotAZip)?;
    if contents.len() as u64 == size { Ok(contents.into()) } else { Err(NotAZip) }
}

/// Refuses entries that overlap, that the directory leaves out, or that it describes otherwise.
pub(crate) fn check_headers(zip: &mut Zip<'_>) -> Result<(), HandoffError> {
    zip.validate_header_consistency().map_err(|_| UnsafeArchive("its entries disagree with its directory"))
}

fn end_record(entries: usize, directory_bytes: u64, directory_start: u64, comment: &[u8]) -> Option<Vec<u8>> {
    let entries = u16::try_from(entries).ok()?.to_le_bytes();
    let disk_numbers = [0; 4];
    Some(
        [
            END_RECORD_MAGIC,
            &disk_numbers,
            &entries,
            &entries,
            &u32::try_from(directory_bytes).ok()?.to_le_bytes(),
            &u32::try_from(directory_start).ok()?.to_le_bytes(),
            &u16::try_from(comment.len()).ok()?.to_le_bytes(),
            comment,
        ]
        .concat(),
    )
}

/// A relative path that stays inside the package on any system, and is safe to print.
pub(crate) fn safe_path(raw: &[u8]) -> Result<String, HandoffError> {
    let plain = |part: &str| {
        !part.is_empty()
            && !part.ends_with('.')
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
    };
    match str::from_utf8(raw) {
        Ok(path) if path.len() <= MAX_PATH_BYTES && path.split('/').all(plain) => Ok(path.to_owned()),
        _ => Err(UnsafeArchive("an entry's name is not a plain relative path")),
    }
}
