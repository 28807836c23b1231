//! The classical methods as plain tables and sentences, which the terminal and the report share.

mod factorial;
mod surface;
mod taguchi;

use itertools::{Itertools, chain};

use crate::analysis::classical::Classical;
use crate::space::{Settings, Value};
use crate::stats::{Precision, figure};

/// One titled table as plain text, which the page shows too. Either the table or the notes may be empty.
#[derive(Default)]
pub struct Section {
    pub title: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// This many leading columns hold names; the others hold numbers.
    pub text_columns: usize,
    pub notes: Vec<String>,
}

pub fn sections(classical: &Classical) -> Vec<Section> {
    let skipped = classical.skipped.iter().map(|skipped| {
        let method = match skipped.method.as_str() {
            "all" => "classical analysis",
            "anova" => "ANOVA",
            "effects" => "two-level effects",
            "taguchi" => "response tables",
            "surface" => "response surface",
            _ => "dual response",
        };
        format!("No {method}: {}.", skipped.reason)
    });
    let notes = chain(classical.notes.iter().cloned(), skipped).collect_vec();
    chain!(
        classical.anova.iter().flat_map(|anova| factorial::of_anova(anova, classical.alpha)),
        classical.effects.iter().map(|effects| factorial::of_effects(effects, classical.alpha)),
        classical.taguchi.iter().flat_map(taguchi::sections),
        classical.surface.iter().flat_map(|surface| surface::sections(surface, classical.alpha)),
        classical.dual_response.iter().map(surface::of_dual_response),
        (!notes.is_empty()).then(|| Section {
            title: "Notes on the classical methods".into(),
            notes,
            ..Section::default()
        }),
    )
    .collect()
}

/// A sentence or two for the summary.
pub fn headlines(classical: &Classical) -> impl Iterator<Item = String> {
    let of_surface = || surface::headline(classical.surface.as_ref()?);
    let second = classical.dual_response.as_ref().map(surface::dual_headline).or_else(of_surface);
    chain(factorial::headline(classical), second)
}

impl Section {
    fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    fn names(mut self, heading: &str, cells: impl IntoIterator<Item = impl ToString>) -> Self {
        self.text_columns += 1;
        self.cells(heading, cells.into_iter().map(|cell| cell.to_string()))
    }

    /// Adds a column, unless it is blank.
    fn cells(mut self, heading: &str, cells: impl IntoIterator<Item = String>) -> Self {
        let cells = cells.into_iter().collect_vec();
        if self.header.len() < self.text_columns || cells.iter().any(|cell| !cell.is_empty()) {
            self.header.push(heading.into());
            self.rows.resize(cells.len(), Vec::new());
            self.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
        }
        self
    }

    fn numbers(self, heading: &str, numbers: impl Iterator<Item = f64> + Clone) -> Self {
        let precision = Precision::of(numbers.clone());
        self.cells(heading, numbers.map(|number| or_blank(number, |number| precision.show(number))))
    }

    fn notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }
}

fn or_blank(number: f64, show: impl Fn(f64) -> String) -> String {
    if number.is_finite() { show(number) } else { String::new() }
}

/// A share as a percentage, with the digits that 99.5% needs.
fn percentage(share: f64) -> String {
    format!("{}%", (share * 1e6).round() / 1e4)
}

/// A level as typed, or a computed value to four digits.
fn level(value: &Value) -> String {
    const LONGEST_TYPED: usize = 10;
    match value {
        Value::Absent => "(empty)".into(),
        Value::Float(real) if value.to_string().len() > LONGEST_TYPED => figure(*real),
        _ => value.to_string(),
    }
}

fn settings(settings: &Settings) -> String {
    let active = settings.iter().filter(|(_, value)| !value.is_absent());
    active.map(|(name, value)| format!("{name}={}", level(value))).join(" ")
}
