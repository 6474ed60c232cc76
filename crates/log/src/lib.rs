//! The log in the data folder: our own crates' `tracing` events, from `info` up, one to a line.
//!
//! Only a thread of its own touches the disk, and a line that can't be written is dropped. So the log
//! never fails or holds up the code that reports to it.

mod files;
mod line;

use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Duration;
use std::{io, iter, panic, thread};

use aegis_store::data_dir::DataDir;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

pub use self::files::recent;

const MOST_WAITING: usize = 1024;
const LINES_PER_WRITE: usize = 32;
/// How long a process that is ending waits for the disk.
const LAST_WAIT: Duration = Duration::from_millis(250);

static QUEUE: OnceLock<SyncSender<Entry>> = OnceLock::new();

enum Entry {
    Line(String),
    /// Dropped once the lines before it have been written.
    Mark(SyncSender<()>),
}

/// Starts this process's log. Without a folder, uses this user's usual one. `task` must hold no argument.
pub fn start(data_dir: Option<PathBuf>, program: &str, task: &str) {
    let (queue, entries) = sync_channel(MOST_WAITING);
    if QUEUE.set(queue).is_err() {
        return;
    }
    let _ = thread::Builder::new().name("log".into()).spawn(move || write_down(&entries, data_dir));
    // Libraries log URLs and the values in queries.
    let ours = Targets::new().with_target("aegis", Level::INFO);
    let lines = tracing_subscriber::fmt::layer().log_internal_errors(false).with_writer(|| ToQueue);
    let _ = tracing::subscriber::set_global_default(tracing_subscriber::registry().with(ours).with(lines));
    record_panics();
    tracing::info!(program, version = env!("CARGO_PKG_VERSION"), task, "started");
}

/// Call it last, once the user has their answer.
pub fn finish(status: i32) {
    tracing::info!(status, "ended");
    flush();
}

/// Waits a moment for what has been reported to reach its file.
pub fn flush() {
    let (mark, passed) = sync_channel(0);
    if QUEUE.get().is_some_and(|queue| queue.try_send(Entry::Mark(mark)).is_ok()) {
        let _ = passed.recv_timeout(LAST_WAIT);
    }
}

fn record_panics() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        // A message that was put together at run time may quote a secret.
        let text = panic.payload().downcast_ref::<&'static str>();
        tracing::error!(at = panic.location().map(tracing::field::display), text, "panicked");
        usual(panic);
        flush();
    }));
}

/// Is given each event whole, in one write.
struct ToQueue;

impl io::Write for ToQueue {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        if let Some(queue) = QUEUE.get() {
            let _ = queue.try_send(Entry::Line(line::of(&String::from_utf8_lossy(event))));
        }
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_down(entries: &Receiver<Entry>, data_dir: Option<PathBuf>) {
    for first in entries {
        let (mut text, mut marks) = (String::new(), Vec::new());
        for entry in iter::once(first).chain(entries.try_iter()).take(LINES_PER_WRITE) {
            match entry {
                Entry::Line(line) => text.push_str(&line),
                Entry::Mark(mark) => marks.push(mark),
            }
        }
        // Opened each time, as a folder that was unusable may have been mended.
        if !text.is_empty()
            && let Ok(dir) = DataDir::open(data_dir.clone())
        {
            let _ = files::append(&dir, &text);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_events_and_panics_are_kept_and_a_librarys_are_not() {
        let folder = tempfile::tempdir().unwrap();
        let dir = DataDir::open(Some(folder.path().into())).unwrap();
        start(Some(folder.path().into()), "program", "task");
        tracing::error!(target: "reqwest", "a library's");
        tracing::debug!("detail");
        tracing::warn!(cause = "no answer from https://rpc.example/planted", "two\nlines");
        let planted = String::from("planted");
        panic::catch_unwind(|| panic!("{planted}")).unwrap_err();
        finish(3);

        let has_ended = |lines: &Vec<String>| lines.iter().any(|line| line.ends_with("ended status=3"));
        let look = || {
            flush();
            recent(&dir, 1 << 20)
        };
        let lines = iter::repeat_with(look).take(1000).find(has_ended).unwrap();
        let expected = ["started program=\"program\"", "two lines", "panicked at=crates", "ended"];
        assert_eq!(lines.len(), expected.len(), "{lines:?}");
        for (line, words) in lines.iter().zip(expected) {
            assert!(line.contains(words) && !line.contains("planted"), "{line}");
        }
    }
}
