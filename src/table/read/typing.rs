//! From text to typed columns. Each column is typed from all of its cells, and the decimal mark from all columns.

use indexmap::IndexSet;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;
use unicode_normalization::UnicodeNormalization;

use super::ReadOptions;
use super::raw::{Evidence, FEW_LEVELS, RawColumn};
use crate::error::{Error, Result};
use crate::space::Value;
use crate::table::column::LARGEST_EXACT;
use crate::table::format::unguarded;
use crate::table::number::{Mark, Spelling, is_infinite, is_missing, parse, parse_debit, split_unit};
use crate::table::{Cells, Column, Table};

/// `separator` is the byte between cells, if the table was text.
pub(super) fn table(
    columns: Vec<(String, RawColumn)>,
    separator: Option<u8>,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<Table> {
    let mut scans: Vec<Scan> = columns.into_par_iter().map(|(name, raw)| Scan::of(name, raw)).collect();
    let shows = |mark: Mark| scans.iter().any(|scan| !scan.has_text && scan.evidence.shows[mark as usize]);
    let file = Convention { stated: options.decimal, shows: [shows(Mark::Point), shows(Mark::Comma)], separator };
    for scan in &mut scans {
        scan.settle(&file)?;
        notes.extend(scan.unit.iter().map(|unit| format!("Column `{}` is in `{unit}`.", scan.name)));
    }
    Table::new(scans.into_par_iter().map(Scan::column).collect())
}

/// What the whole file says about its decimal mark.
struct Convention {
    stated: Option<Mark>,
    /// By mark: whether some number makes sense only with it.
    shows: [bool; 2],
    separator: Option<u8>,
}

/// A column whose entries have been read as numbers where they can be.
struct Scan {
    name: String,
    raw: RawColumn,
    /// One per entry; NaN for one that is no number.
    numbers: Vec<f64>,
    unit: Option<String>,
    has_text: bool,
    evidence: Evidence,
    /// By mark: the entries in which it may group thousands.
    doubtful: [Vec<usize>; 2],
}

impl Scan {
    fn of(name: String, raw: RawColumn) -> Self {
        let unit = shared_unit(&raw);
        let (mut evidence, mut has_text, mut has_infinity) = (raw.evidence, false, false);
        let (mut numbers, mut doubtful) = (Vec::with_capacity(raw.entries().len()), [Vec::new(), Vec::new()]);
        let texts =
            raw.entries().map(|entry| unit.as_ref().and_then(|_| split_unit(entry)).map_or(entry, |(text, _)| text));
        // Alone, `(64)` and `(64,32)` are levels.
        let may_have_debits = evidence.has_numbers || texts.clone().any(|text| parse(text).is_some());
        for (at, text) in texts.enumerate() {
            let Some((number, spelling)) = parse(text).or_else(|| parse_debit(text).filter(|_| may_have_debits)) else {
                has_infinity |= is_infinite(text);
                has_text |= !(is_missing(text) || is_infinite(text));
                numbers.push(f64::NAN);
                continue;
            };
            evidence.add(number, spelling);
            numbers.push(number);
            if let Spelling::Doubtful(mark) = spelling {
                doubtful[mark as usize].push(at);
            }
        }
        has_text |= has_infinity && has_few_levels(&raw);
        Self { name, raw, numbers, unit, has_text, evidence, doubtful }
    }

    /// Decides what the column's points and commas mean.
    fn settle(&mut self, file: &Convention) -> Result<()> {
        if self.holds_lists(file) {
            let with_commas = self.numbers.iter_mut().zip(self.raw.entries()).filter(|(_, text)| text.contains(','));
            with_commas.for_each(|(number, _)| *number = f64::NAN);
            (self.has_text, self.doubtful[Mark::Comma as usize]) = (true, Vec::new());
        }
        for mark in [Mark::Point, Mark::Comma] {
            let doubtful = std::mem::take(&mut self.doubtful[mark as usize]);
            let Some(&example) = doubtful.first() else { continue };
            if self.decimal_mark(mark, file).ok_or_else(|| self.two_readings(example))? == mark {
                self.evidence.has_fractions = true;
            } else {
                doubtful.into_iter().for_each(|code| self.numbers[code] = (self.numbers[code] * 1000.0).round());
            }
        }
        Ok(())
    }

    /// Whether cells such as `64,32` are lists, as they are beside other columns with decimal points.
    fn holds_lists(&self, file: &Convention) -> bool {
        let has_points = file.stated.map_or(file.shows[Mark::Point as usize], |mark| mark == Mark::Point);
        let has_only_commas = self.evidence.shows[Mark::Comma as usize] && !self.evidence.shows[Mark::Point as usize];
        let has_fraction = || self.raw.entries().any(|text| text.starts_with("0,"));
        has_only_commas && has_points && file.separator != Some(b';') && has_few_levels(&self.raw) && !has_fraction()
    }

    /// The decimal mark by which to read numbers in which the `doubtful` one may group thousands.
    fn decimal_mark(&self, doubtful: Mark, file: &Convention) -> Option<Mark> {
        let shown = |shows: [bool; 2]| [doubtful, doubtful.other()].into_iter().find(|mark| shows[*mark as usize]);
        let by_other_columns = match (doubtful, file.separator, shown(file.shows)) {
            // Files with decimal commas are seldom separated by commas, and often by semicolons.
            (Mark::Point, Some(b','), _) => Some(Mark::Point),
            (Mark::Comma, Some(b';'), Some(Mark::Point)) => None,
            (_, _, Some(mark)) => Some(mark),
            (_, Some(b';'), None) => (!self.evidence.has_hundreds).then_some(doubtful),
            (_, _, None) => (doubtful == Mark::Point).then_some(Mark::Point),
        };
        file.stated.or(shown(self.evidence.shows)).or(by_other_columns)
    }

    fn two_readings(&self, code: usize) -> Error {
        let (text, number) = (self.raw.entry(code), self.numbers[code]);
        let grouped = (number * 1000.0).round();
        Error::input(format!("`{text}` in column `{}` may be {number} or {grouped}", self.name))
            .help("say which sign is the decimal mark: `--decimal comma` or `--decimal point`")
    }

    fn column(self) -> Column {
        let Self { name, raw, numbers, evidence, has_text, .. } = self;
        let (whole, holds_numbers) = (!evidence.has_fractions, evidence.has_numbers && !has_text);
        let too_long = whole && numbers.iter().any(|number| number.abs() >= LARGEST_EXACT);
        if holds_numbers && !too_long || raw.entries().all(str::is_empty) {
            let mut values = raw.cells;
            if !numbers.is_empty() {
                values.iter_mut().for_each(|cell| *cell = RawColumn::entry_of(*cell).map_or(*cell, |at| numbers[at]));
            }
            return Column { name, cells: Cells::Numbers { values, whole } };
        }
        let of_number = |number: f64| Value::Float(number).as_i64().map_or(Value::Float(number), Value::Int);
        let of_entry = |at: usize| match (raw.entry(at), numbers[at]) {
            (text, _) if let Ok(whole) = text.parse() => Value::Int(whole),
            (_, number) if number.is_nan() && holds_numbers => Value::Absent,
            (text, _) if has_text && parse_debit(text).is_some() => text_value(text),
            (text, number) if number.is_nan() || too_long => text_value(text),
            (_, number) => of_number(number),
        };
        let mut levels = IndexSet::<Value, FxBuildHasher>::default();
        let mut code_of = |level: Value| levels.insert_full(level).0 as u32;
        let mut of_entries = vec![None; numbers.len()];
        let codes = raw.cells.iter().map(|cell| match RawColumn::entry_of(*cell) {
            Some(at) => *of_entries[at].get_or_insert_with(|| code_of(of_entry(at))),
            None => code_of(of_number(*cell)),
        });
        Column { name, cells: Cells::Levels { codes: codes.collect(), levels: levels.into_iter().collect() } }
    }
}

fn has_few_levels(raw: &RawColumn) -> bool {
    raw.cells.iter().map(|cell| cell.to_bits()).unique().nth(FEW_LEVELS).is_none()
}

/// The unit that all of a column's numbers carry, if they do.
fn shared_unit(raw: &RawColumn) -> Option<String> {
    let unit_of = |entry| split_unit(entry).filter(|(number, _)| parse(number).is_some()).map(|(_, unit)| unit);
    let mut units = raw.entries().filter(|entry| !is_missing(entry)).map(unit_of);
    let first = units.next().filter(|_| !raw.evidence.has_numbers)??;
    units.all(|unit| unit == Some(first)).then(|| first.to_string())
}

fn text_value(text: &str) -> Value {
    match text {
        "" => Value::Absent,
        _ if text.eq_ignore_ascii_case("true") => Value::Bool(true),
        _ if text.eq_ignore_ascii_case("false") => Value::Bool(false),
        _ if text.is_ascii() => unguarded(text).into(),
        _ => unguarded(text).nfc().collect::<String>().as_str().into(),
    }
}
