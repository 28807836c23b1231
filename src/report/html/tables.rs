//! The page's plain tables, and its list of failures.

use itertools::Itertools;

use super::chart::elide;
use super::view::{Kept, LONGEST_TEXT, View, evenly, thinned};
use crate::report::classical::{self, Section};
use crate::stats::plural;

const MOST_ROWS: usize = 60;
const MOST_REASONS: usize = 20;
const LONGEST_REASON: usize = 500;
const LONGEST_DETAIL: usize = 4000;
/// Longer text wraps within its cell.
const LONGEST_UNWRAPPED: usize = 28;

pub struct Table {
    pub title: String,
    pub header: Vec<Cell>,
    pub rows: Vec<Vec<Cell>>,
    pub notes: Vec<String>,
}

pub struct Cell {
    pub text: String,
    pub class: &'static str,
    /// What it sorts by, where that is not its text.
    pub value: Option<String>,
}

impl Cell {
    pub fn words(text: String) -> Self {
        Self { class: if text.chars().count() > LONGEST_UNWRAPPED { "long" } else { "" }, text, value: None }
    }

    pub fn number(text: String) -> Self {
        Self { text, class: "number", value: None }
    }
}

pub struct Failures {
    pub groups: Vec<FailureGroup>,
    pub note: Option<String>,
}

pub struct FailureGroup {
    pub reason: String,
    pub extent: String,
    pub common: String,
    pub example: String,
    pub detail: String,
}

pub fn failures(view: &View<'_>) -> Option<Failures> {
    let all = &view.analysis.failures;
    let groups = all.iter().take(MOST_REASONS).map(|group| FailureGroup {
        reason: elide(&group.reason, LONGEST_REASON),
        extent: format!("{} of {}", plural(group.trials, "trial"), plural(group.configurations, "configuration")),
        common: elide(&group.common.join(" "), LONGEST_REASON),
        example: elide(&group.example.text(), LONGEST_REASON),
        detail: elide(group.detail.trim_end(), LONGEST_DETAIL),
    });
    let note = thinned(MOST_REASONS, all.len(), "reason", Kept::Leading);
    (!all.is_empty()).then(|| Failures { groups: groups.collect(), note })
}

pub fn rounds(view: &View<'_>) -> Vec<Table> {
    let Some(course) = view.analysis.course.as_ref().filter(|course| course.rounds.len() > 1) else {
        return Vec::new();
    };
    let rows = evenly(course.rounds.iter(), MOST_ROWS).map(|round| {
        let best = round.best.as_ref();
        vec![
            Cell::words(round.number.to_string()),
            Cell::words(elide(&round.note, LONGEST_REASON)),
            Cell::words(best.map(|best| view.describe(&best.config)).unwrap_or_default()),
            Cell::number(best.map(|best| view.criterion(best.criterion)).unwrap_or_default()),
            Cell::number(round.trials.to_string()),
        ]
    });
    let header = ["Round", "What it did", "Best so far"].map(String::from).map(Cell::words).into_iter();
    let header = header.chain([view.criterion_name(), "Trials"].map(String::from).map(Cell::number)).collect();
    let stop = course.stop_reason.iter().map(|reason| format!("Why it stopped: {reason}"));
    let notes = stop.chain(thinned(MOST_ROWS, course.rounds.len(), "round", Kept::Evenly)).collect();
    vec![Table { title: "Round by round".into(), header, rows: rows.collect(), notes }]
}

/// The same tables as the terminal prints.
pub fn classical(view: &View<'_>) -> Vec<Table> {
    let tables = classical::sections(&view.analysis.classical).into_iter().map(|section| {
        let Section { title, header, rows, text_columns, notes } = section;
        let cells = |texts: &[String]| {
            let cell = |(column, text): (usize, &String)| {
                let text = elide(text, LONGEST_TEXT);
                if column < text_columns { Cell::words(text) } else { Cell::number(text) }
            };
            texts.iter().take(MOST_ROWS).enumerate().map(cell).collect_vec()
        };
        let cuts = [
            thinned(MOST_ROWS, rows.len(), "row", Kept::Leading),
            thinned(MOST_ROWS, header.len(), "column", Kept::Leading),
        ];
        let notes =
            notes.iter().take(MOST_ROWS).map(|note| elide(note, LONGEST_DETAIL)).chain(cuts.into_iter().flatten());
        let rows = rows.iter().take(MOST_ROWS).map(|row| cells(row));
        Table { title, header: cells(&header), rows: rows.collect(), notes: notes.collect() }
    });
    tables.filter(|_| view.analysis.recommended.is_some()).collect()
}
