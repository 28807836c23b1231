//! Reads a study and its history from their files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{Error, Result};
use crate::history::History;
use crate::study::Study;

/// Far more than anybody types. Parsing takes some fifty times a file's size in memory.
const LARGEST_TEXT_MIB: u64 = 8;

pub fn load_study(path: &Path) -> Result<Study> {
    let beside = path.with_extension("toml");
    if !path.is_file() && beside.is_file() {
        return Err(Error::unreadable(path, "it is no study file").help(format!("did you mean {}?", beside.display())));
    }
    Study::parse_at(&read_text(path)?, path)
}

/// The text of a study or a sweep.
pub fn read_text(path: &Path) -> Result<String> {
    let (mut bytes, most) = (Vec::new(), LARGEST_TEXT_MIB << 20);
    let read = File::open(path).and_then(|file| file.take(most + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| Error::unreadable(path, cause))? as u64 > most {
        return Err(Error::unreadable(path, format_args!("a study may have at most {LARGEST_TEXT_MIB} MiB")));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Error::unreadable(path, "it must be saved as UTF-8 text")),
    }
}

/// The study's history so far, read without a lock, and a note on what it had to leave out.
pub fn load_history(study: &Study) -> Result<(History, Option<String>)> {
    let mut history = History::default();
    let damage = crate::journal::read(&study.results_folder(), |event| history.apply(study, event))?;
    let note = left_out(&history, damage);
    Ok((history, note))
}

pub(super) fn left_out(history: &History, damage: Option<String>) -> Option<String> {
    let counts = [
        (history.set_aside(), "do not fit the study as it now stands"),
        (history.withheld().len(), "ran while an input changed, and count only after `--keep-results`"),
    ];
    let counts = counts.into_iter().filter(|(count, _)| *count > 0);
    let notes = counts.map(|(count, why)| format!("{count} finished trials {why}. The journal keeps them."));
    damage.into_iter().chain(notes).reduce(|first, second| format!("{first}\n{second}"))
}
