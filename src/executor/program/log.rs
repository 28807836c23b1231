//! A trial's log: the start and the end of what it printed, however much that was.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::process::Stream;
use crate::executor::secrets::Mask;
use crate::text::harmless_lines;

/// How many bytes are kept of the start, and again of the end.
const KEPT: usize = 256 << 10;
/// How often the end of an overlong log is brought up to date.
const REFRESH: Duration = Duration::from_secs(1);
const DETAIL_BYTES: usize = 2000;
const DETAIL_LINES: usize = 15;
const LONGEST_NUMBER: usize = 64;

pub struct Log<'a> {
    results: PathBuf,
    id: u64,
    /// Gives the command, which is the first line.
    heading: &'a dyn Fn() -> String,
    /// Output that is nothing but a number so far. The journal holds that, so it needs no file.
    number: Vec<u8>,
    /// An error here costs the log, but never the trial.
    file: Option<io::Result<Bounded>>,
    /// Those of the output and of the errors.
    masks: [Mask; 2],
    last_output: Tail<DETAIL_BYTES>,
    last_errors: Tail<DETAIL_BYTES>,
}

impl<'a> Log<'a> {
    pub fn new(results: PathBuf, id: u64, heading: &'a dyn Fn() -> String) -> Self {
        let (masks, last_output, last_errors) = Default::default();
        Self { results, id, heading, number: Vec::new(), file: None, masks, last_output, last_errors }
    }

    pub fn write(&mut self, stream: Stream, bytes: &[u8]) {
        let masked = self.masks[stream as usize].feed(bytes);
        self.write_masked(stream, &masked);
    }

    fn flush_masks(&mut self) {
        for stream in [Stream::Output, Stream::Errors] {
            let held = self.masks[stream as usize].finish();
            self.write_masked(stream, &held);
        }
    }

    fn write_masked(&mut self, stream: Stream, bytes: &[u8]) {
        if bytes.is_empty() {
            return;
        }
        match stream {
            Stream::Output => self.last_output.push(bytes),
            Stream::Errors => self.last_errors.push(bytes),
        }
        if self.file.is_none() && stream == Stream::Output && self.number.len() + bytes.len() <= LONGEST_NUMBER {
            self.number.extend_from_slice(bytes);
            if !String::from_utf8_lossy(&self.number).trim().parse().is_ok_and(f64::is_finite) {
                self.store(b"");
            }
        } else {
            self.store(bytes);
        }
    }

    /// Notes that an attempt failed, and returns the end of its error output, or else of its output.
    pub fn fail(&mut self, reason: &str) -> String {
        self.flush_masks();
        self.store(format!("\n[doe] {reason}\n").as_bytes());
        let [errors, output] = [&mut self.last_errors, &mut self.last_output].map(std::mem::take);
        let errors = last_lines(&Vec::from(errors.0));
        if errors.is_empty() { last_lines(&Vec::from(output.0)) } else { errors }
    }

    /// The log's path within the results folder, if there was anything to keep.
    pub fn close(mut self) -> Option<String> {
        self.flush_masks();
        let _ = self.file?.ok()?.write_end();
        Some(name(self.id))
    }

    fn store(&mut self, bytes: &[u8]) {
        let file = self.file.get_or_insert_with(|| {
            let mut file = Bounded::create(self.results.join(name(self.id)))?;
            file.write(&[format!("$ {}\n", (self.heading)()).as_bytes(), &self.number].concat())?;
            Ok(file)
        });
        if let Ok(file) = file {
            let _ = file.write(bytes);
        }
    }
}

/// Where a trial's log is, within the results folder.
pub fn name(id: u64) -> String {
    format!("logs/{id}.log")
}

/// The last few lines of output, as text that is safe to show.
pub fn last_lines(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(&bytes[bytes.len().saturating_sub(DETAIL_BYTES)..]);
    let plain = |line| harmless_lines(&anstream::adapter::strip_str(line).to_string());
    let lines = text.split(['\n', '\r']).map(plain).filter(|line| !line.trim().is_empty());
    lines.tail(DETAIL_LINES).join("\n")
}

/// The last `SIZE` bytes.
#[derive(Default)]
struct Tail<const SIZE: usize>(VecDeque<u8>);

impl<const SIZE: usize> Tail<SIZE> {
    fn push(&mut self, bytes: &[u8]) {
        self.0.extend(&bytes[bytes.len().saturating_sub(SIZE)..]);
        self.0.drain(..self.0.len().saturating_sub(SIZE));
    }
}

/// A file that keeps the start and the end of what is written to it.
struct Bounded {
    file: File,
    total: u64,
    end: Tail<KEPT>,
    refreshed: Instant,
}

impl Bounded {
    fn create(path: PathBuf) -> io::Result<Self> {
        let file = File::create(&path).or_else(|_| {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            File::create(&path)
        })?;
        Ok(Self { file, total: 0, end: Tail::default(), refreshed: Instant::now() })
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let room = (KEPT as u64).saturating_sub(self.total) as usize;
        self.end.push(bytes.get(room..).unwrap_or_default());
        self.total += bytes.len() as u64;
        if self.total <= 2 * KEPT as u64 {
            return self.file.write_all(bytes);
        }
        self.file.write_all(&bytes[..room.min(bytes.len())])?;
        if self.refreshed.elapsed() > REFRESH { self.write_end() } else { Ok(()) }
    }

    fn write_end(&mut self) -> io::Result<()> {
        let omitted = self.total.saturating_sub(2 * KEPT as u64);
        if omitted == 0 {
            return Ok(());
        }
        self.refreshed = Instant::now();
        let gap = format!("\n[doe] {omitted} bytes are left out here\n");
        self.file.write_all_at(&[gap.as_bytes(), self.end.0.make_contiguous()].concat(), KEPT as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn logged(output: &[u8], chunk: usize) -> Option<Vec<u8>> {
        let folder = tempfile::tempdir().unwrap();
        let heading = || "run".to_owned();
        let mut log = Log::new(folder.path().into(), 1, &heading);
        output.chunks(chunk).for_each(|bytes| log.write(Stream::Output, bytes));
        log.close().map(|name| fs::read(folder.path().join(name)).unwrap())
    }

    #[test]
    fn only_a_trial_that_prints_more_than_its_number_has_a_log() {
        assert_eq!(logged(b"0.5\n", 1), None);
        assert_eq!(logged(b"0.5\nDone\n", 1).unwrap(), b"$ run\n0.5\nDone\n");
    }

    #[test]
    fn a_long_log_keeps_its_start_and_its_end() {
        for (length, chunk) in [(2 * KEPT - 6, 1000), (2 * KEPT, 1000), (9 * KEPT, 4097), (9 * KEPT, 9 * KEPT)] {
            let output = (0..length).map(|at| (at % 251) as u8).collect_vec();
            let whole = [b"$ run\n", &output[..]].concat();
            let omitted = whole.len() - 2 * KEPT;
            let gap = if omitted == 0 { String::new() } else { format!("\n[doe] {omitted} bytes are left out here\n") };
            let expected = [&whole[..KEPT], gap.as_bytes(), &whole[KEPT + omitted..]].concat();
            assert!(logged(&output, chunk).unwrap() == expected, "{length} in chunks of {chunk}");
        }
    }
}
