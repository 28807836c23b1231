use itertools::Itertools;

use super::*;
use crate::history::{FailureKind, Finished, Outcome};

fn events() -> Vec<Event> {
    let finished = |id, outcome| Event::Finished(Finished { id, time: 1.5, outcome });
    vec![
        finished(1, Outcome::reported([("error".into(), 0.1 + 0.2)].into())),
        finished(2, Outcome::failed(FailureKind::Error, "naïve \"quote\"", "two\nlines")),
        Event::Stopped { reason: "done".into(), withheld: vec![2] },
    ]
}

fn text(event: &Event) -> String {
    serde_json::to_string(event).unwrap()
}

/// A results folder that holds `events`, and the journal's bytes.
fn written() -> (tempfile::TempDir, Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    let (mut journal, note) = Journal::open(folder.path(), drop).unwrap();
    assert_eq!(note, None);
    journal.append(&events()).unwrap();
    let bytes = fs::read(folder.path().join(FILE_NAME)).unwrap();
    (folder, bytes)
}

fn replayed(folder: &Path) -> (Vec<String>, Option<String>) {
    let mut seen = Vec::new();
    let note = read(folder, |event| seen.push(text(&event))).unwrap();
    (seen, note)
}

#[test]
fn a_journal_cut_at_every_byte_opens_with_all_its_whole_records() {
    let (folder, bytes) = written();
    let ends = bytes.iter().positions(|byte| *byte == b'\n').collect_vec();
    let later = Event::Stopped { reason: "later".into(), withheld: Vec::new() };
    for cut in 0..=bytes.len() {
        fs::write(folder.path().join(FILE_NAME), &bytes[..cut]).unwrap();
        let whole = ends[1..].iter().filter(|end| **end <= cut).count();
        let mut expected = events()[..whole].iter().map(text).collect_vec();
        let is_damaged = !ends.iter().any(|end| cut == *end || cut == end + 1);
        let (seen, note) = replayed(folder.path());
        assert_eq!((&seen, note.is_some()), (&expected, is_damaged), "cut at {cut}");

        let (mut journal, note) = Journal::open(folder.path(), drop).unwrap();
        assert_eq!(note.is_some(), is_damaged, "cut at {cut}");
        journal.append(std::slice::from_ref(&later)).unwrap();
        drop(journal);
        expected.push(text(&later));
        assert_eq!(replayed(folder.path()), (expected, None), "cut at {cut}");
    }
}

#[test]
fn zeros_that_a_power_cut_left_at_the_end_are_dropped() {
    let (folder, bytes) = written();
    fs::write(folder.path().join(FILE_NAME), [&bytes[..], &[0; 4096]].concat()).unwrap();
    assert!(Journal::open(folder.path(), drop).unwrap().1.unwrap().contains("torn"));
    assert_eq!(fs::read(folder.path().join(FILE_NAME)).unwrap(), bytes);
}

#[test]
fn other_damage_is_an_error_that_changes_nothing() {
    let (folder, bytes) = written();
    let whole = String::from_utf8(bytes).unwrap();
    for (damaged, cause) in [
        (whole.replacen("\"id\":2", "\"id\"", 1), "line 3"),
        (whole.replacen("stopped", "paused", 1), "line 4"),
        (whole.replacen("\"version\":1", "\"version\":2", 1), "newer doe"),
        (whole.replacen(HEADER, "", 1), "the first line must be"),
    ] {
        fs::write(folder.path().join(FILE_NAME), &damaged).unwrap();
        for error in [Journal::open(folder.path(), drop).err(), read(folder.path(), drop).err()] {
            assert!(error.unwrap().to_string().contains(cause), "{cause}");
        }
        assert_eq!(fs::read_to_string(folder.path().join(FILE_NAME)).unwrap(), damaged);
    }
}

#[test]
fn a_second_writer_in_one_process_is_refused_until_the_first_ends() {
    let (folder, _) = written();
    let first = Journal::open(folder.path(), drop).unwrap();
    assert!(is_being_written(folder.path()));
    assert_eq!(replayed(folder.path()).0.len(), 3);
    assert!(Journal::open(folder.path(), drop).err().unwrap().to_string().contains("already running"));
    drop(first);
    assert!(!is_being_written(folder.path()));
    assert!(Journal::open(folder.path(), drop).is_ok());
}
