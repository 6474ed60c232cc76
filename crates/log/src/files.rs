//! Numbered files in `logs/`. Every process appends to the newest and none is renamed, so no lock is needed.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use aegis_store::data_dir::DataDir;
use aegis_store::private_file;

const FOLDER: &str = "logs";
const FULL_AT_BYTES: u64 = 1 << 20;
const FILES_KEPT: usize = 5;

pub(crate) fn append(dir: &DataDir, lines: &str) -> Result<(), Box<dyn Error>> {
    let folder = dir.subfolder(FOLDER)?;
    let mut numbers = newest_first(&folder);
    let mut newest = numbers.first().copied().unwrap_or(1);
    if fs::metadata(path_of(&folder, newest)).is_ok_and(|file| file.len() >= FULL_AT_BYTES) {
        newest = newest.checked_add(1).ok_or("no number is left")?;
        numbers.insert(0, newest);
    }
    for old in numbers.into_iter().skip(FILES_KEPT) {
        // Another process may have been first.
        let _ = fs::remove_file(path_of(&folder, old));
    }
    Ok(private_file::append(&path_of(&folder, newest), lines.as_bytes())?)
}

/// The last whole lines that fit in `most_bytes`, oldest first. What can't be read is left out.
pub fn recent(dir: &DataDir, most_bytes: usize) -> Vec<String> {
    crate::flush();
    let folder = dir.path().join(FOLDER);
    let (mut lines, mut room) = (Vec::new(), most_bytes);
    'files: for number in newest_first(&folder) {
        let bytes = private_file::read(&path_of(&folder, number), 2 * FULL_AT_BYTES).unwrap_or_default();
        for line in String::from_utf8_lossy(&bytes).lines().rev() {
            let Some(left) = room.checked_sub(line.len() + 1) else { break 'files };
            room = left;
            lines.push(line.to_owned());
        }
    }
    lines.reverse();
    lines
}

fn path_of(folder: &Path, number: u64) -> PathBuf {
    folder.join(format!("{number:06}.log"))
}

fn newest_first(folder: &Path) -> Vec<u64> {
    let number = |file: fs::DirEntry| file.file_name().to_str()?.strip_suffix(".log")?.parse().ok();
    let mut numbers: Vec<u64> =
        fs::read_dir(folder).into_iter().flatten().flatten().filter_map(number).collect();
    numbers.sort_unstable_by(|a, b| b.cmp(a));
    numbers
}

#[cfg(test)]
mod tests {
    use super::*;

    fn new_dir() -> (tempfile::TempDir, DataDir) {
        let folder = tempfile::tempdir().unwrap();
        let dir = DataDir::open(Some(folder.path().into())).unwrap();
        (folder, dir)
    }

    #[test]
    fn the_oldest_file_goes_and_the_last_lines_are_read_across_files() {
        let (_folder, dir) = new_dir();
        let filling = "x".repeat(FULL_AT_BYTES as usize);
        for number in 1..=7 {
            append(&dir, &format!("{filling}\nend {number}\n")).unwrap();
        }
        append(&dir, "last\n").unwrap();
        assert_eq!(newest_first(&dir.path().join(FOLDER)), [8, 7, 6, 5, 4]);
        assert_eq!(recent(&dir, 100), ["end 7", "last"]);
        assert_eq!(recent(&dir, 10), ["last"]);
    }

    #[test]
    fn writers_that_share_nothing_lose_and_tear_no_line() {
        let (_folder, dir) = new_dir();
        let lines = ["a", "b", "c", "d"].map(|letter| letter.repeat(4000));
        std::thread::scope(|scope| {
            for line in &lines {
                scope.spawn(|| (0..200).for_each(|_| append(&dir, &(line.clone() + "\n")).unwrap()));
            }
        });
        assert!(newest_first(&dir.path().join(FOLDER)).len() > 2);
        let kept = recent(&dir, usize::MAX);
        assert_eq!(lines.map(|line| kept.iter().filter(|it| **it == line).count()), [200; 4]);
    }
}
