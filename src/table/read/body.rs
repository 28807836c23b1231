//! The rows below a header, without those that are no data.

use itertools::Itertools;
use rayon::prelude::*;

use super::layout::{Layout, Line};
use super::raw::{Field, RawColumn};
use crate::error::{Error, Result};

/// At eight bytes a cell, a larger table would take more than 8 GB.
const MOST_CELLS: usize = 1_000_000_000;

const TOTALS: [&str; 3] = ["total", "totals", "grand total"];
/// These are also common levels, so such a row sums up only if it leaves a cell empty that all others fill.
const SUMS_AND_LEVELS: [&str; 3] = ["sum", "mean", "average"];

pub(super) struct Body {
    header: Vec<String>,
    columns: Vec<RawColumn>,
    /// Rows that may sum up the table, unless more data follow them.
    totals: Vec<Line>,
    /// The lines that are no data.
    left_out: Vec<u64>,
}

impl Body {
    pub fn below(lines: &[Line], layout: &Layout) -> Self {
        let mut header = lines[layout.header].cells.clone();
        if let Some(first) = header.first_mut() {
            *first = first.trim_start_matches("# ").into();
        }
        let mut left_out = Vec::new();
        for below in &lines[layout.header + 1..=layout.last_above_data] {
            if header.iter().filter(|name| !name.is_empty()).all_unique() {
                left_out.push(below.number);
                continue;
            }
            // Names that repeat head groups of columns, and the row below tells those apart.
            for (name, own) in header.iter_mut().zip(&below.cells).filter(|(_, own)| !own.is_empty()) {
                *name = format!("{name}_{own}");
            }
        }
        Self::new(header, left_out)
    }

    fn new(header: Vec<String>, left_out: Vec<u64>) -> Self {
        Self { columns: header.iter().map(|_| RawColumn::default()).collect(), header, totals: Vec::new(), left_out }
    }

    /// Makes room for this many rows.
    pub fn reserve(&mut self, rows: usize) -> Result<()> {
        let width = self.columns.len();
        if rows.saturating_mul(width) > MOST_CELLS {
            return Err(Error::input(format!("its {rows} lines of {width} columns are more than {MOST_CELLS} cells")));
        }
        self.columns.iter_mut().for_each(|column| column.cells.reserve(rows));
        Ok(())
    }

    /// Takes the row on line `number`.
    pub fn push(&mut self, number: u64, cells: &[Field<'_>]) -> Result<()> {
        let Some(first) = cells.iter().position(|cell| !cell.text.is_empty()) else { return Ok(()) };
        let has_label = cells[first].number.is_none();
        if has_label && self.is_remark(cells) {
            self.left_out.push(number);
        } else if has_label && self.may_be_total(cells[first].text, first) {
            self.totals.extend(Line::new(number, cells.iter().map(|cell| cell.text)));
        } else if !self.repeats_header(cells) {
            if !self.totals.is_empty() {
                self.release_totals()?;
            }
            self.append(number, cells)?;
        }
        Ok(())
    }

    /// The same columns, for rows further down that another thread reads.
    pub fn further(&self) -> Self {
        Self::new(self.header.clone(), Vec::new())
    }

    /// Moves over the rows that were read further down.
    pub fn extend(&mut self, later: &mut Self) -> Result<()> {
        if later.has_rows() {
            self.release_totals()?;
        }
        self.columns.par_iter_mut().zip(&mut later.columns).for_each(|(column, later)| column.append(later));
        self.totals.append(&mut later.totals);
        self.left_out.append(&mut later.left_out);
        Ok(())
    }

    /// The columns with their names, without those that have neither a name nor a value.
    pub fn finish(mut self, notes: &mut Vec<String>) -> Result<Vec<(String, RawColumn)>> {
        const MOST_LISTED: usize = 5;
        if !self.ends_with_totals() {
            self.release_totals()?;
        }
        self.left_out.extend(self.totals.iter().map(|line| line.number));
        if !self.left_out.is_empty() {
            let more = if self.left_out.len() > MOST_LISTED { " and more" } else { "" };
            let listed = self.left_out.iter().take(MOST_LISTED).join(", ");
            notes.push(format!("Left out as units, remarks or totals: line {listed}{more}."));
        }
        if !self.has_rows() {
            return Err(Error::input("it has a header, but no rows"));
        }
        let named = self.header.into_iter().zip(self.columns).enumerate().filter_map(|(at, (name, column))| {
            if !name.is_empty() {
                return Some((crate::table::format::unguarded(&name).to_string(), column));
            }
            // This is what pandas calls such a column.
            let has_values = column.evidence.has_numbers || column.entries().any(|entry| !entry.is_empty());
            has_values.then(|| (format!("Unnamed: {at}"), column))
        });
        Ok(named.collect())
    }

    fn has_rows(&self) -> bool {
        self.columns.first().is_some_and(|column| !column.cells.is_empty())
    }

    fn release_totals(&mut self) -> Result<()> {
        for held in std::mem::take(&mut self.totals) {
            self.append(held.number, &held.cells.iter().map(|cell| Field::of(cell)).collect_vec())?;
        }
        Ok(())
    }

    #[inline]
    fn append(&mut self, number: u64, cells: &[Field<'_>]) -> Result<()> {
        self.columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
        self.columns.iter_mut().skip(cells.len()).for_each(|column| column.push(&Field::default()));
        let Some(extra) = cells.iter().skip(self.columns.len()).find(|cell| !cell.text.is_empty()) else {
            return Ok(());
        };
        let (width, extra) = (self.header.len(), extra.text);
        Err(Error::input(format!(
            "line {number} has more cells than the {width} that the header names, from `{extra}` on"
        ))
        .help("name every column, and put a cell that holds the separator, such as \"0,5\", in quotes"))
    }

    /// A comment, a code fence, or a footnote under a table that is too wide for it to be a row.
    fn is_remark(&self, cells: &[Field<'_>]) -> bool {
        let [Field { text, .. }, rest @ ..] = cells else { return false };
        let is_alone = rest.iter().all(|cell| cell.text.is_empty());
        let is_footnote = || self.header.len() > 2 && text.contains(' ') && !self.columns[0].has(text);
        text.starts_with("# ") || is_alone && (text.starts_with("```") || is_footnote())
    }

    /// Whether a row that starts with this label in this column is to be held back.
    fn may_be_total(&self, label: &str, at: usize) -> bool {
        (is_among(label, &TOTALS) || is_among(label, &SUMS_AND_LEVELS))
            && self.columns.get(at).is_some_and(|column| !column.has(label))
    }

    /// Whether the rows that are still held sum up the table. A label that is found twice is a level.
    fn ends_with_totals(&self) -> bool {
        let label = |line: &Line| line.cells.iter().position(|cell| !cell.is_empty()).unwrap_or(0);
        let sums_up = |line: &Line| {
            let at = label(line);
            let has_new_gap =
                self.columns.iter().enumerate().any(|(at, column)| line.cell(at).is_empty() && !column.has(""));
            self.may_be_total(line.cell(at), at) && (is_among(line.cell(at), &TOTALS) || has_new_gap)
        };
        self.totals.iter().map(|line| line.cell(label(line))).all_unique() && self.totals.iter().any(sums_up)
    }

    /// As in files that were joined end to end.
    fn repeats_header(&self, cells: &[Field<'_>]) -> bool {
        cells.iter().map(|cell| cell.text.strip_prefix('\u{feff}').unwrap_or(cell.text)).eq(&self.header)
    }
}

fn is_among(label: &str, words: &[&str]) -> bool {
    let label = label.strip_suffix(':').unwrap_or(label);
    words.iter().any(|word| label.eq_ignore_ascii_case(word))
}
