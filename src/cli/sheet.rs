//! Reads the results in a sheet of `doe ask`.

use std::path::Path;

use indexmap::IndexMap;
use itertools::Itertools;

use crate::error::{Error, Result};
use crate::history::{History, Metrics, Outcome, Trial};
use crate::space::Value;
use crate::study::{SEED, Study};
use crate::table::{self, Cells, Column, Table};

/// The column that numbers the trials.
pub const TRIAL_COLUMN: &str = "trial";
/// People and spreadsheets round what a sheet asks for, by up to this share.
const ROUNDING: f64 = 0.05;

/// The outcomes that the history does not hold yet, by trial.
pub fn read(file: &Path, study: &Study, history: &History) -> Result<Vec<(u64, Outcome)>> {
    let (sheet, metric) = (table::read(file)?, history.goal(study)?.metric);
    let (ids, results) = (numbers(sheet.column(TRIAL_COLUMN)?)?, results(&sheet, study, &metric)?);
    // Other columns, such as a batch number, may be filled in long before the result is.
    let deciding = results.iter().find(|(name, _)| *name == metric).map(|(_, values)| *values);
    let mut outcomes = IndexMap::new();
    for (row, id) in ids.iter().enumerate() {
        let filled = results.iter().filter(|(_, values)| !values[row].is_nan());
        let metrics: Metrics = filled.map(|(name, values)| (name.to_string(), values[row])).collect();
        if metrics.is_empty() || deciding.is_some_and(|values| values[row].is_nan()) {
            continue;
        }
        let in_row = |error: Error| error.context(format_args!("row {} of {}", row + 1, file.display()));
        if id.fract() != 0.0 || outcomes.insert(*id as u64, Outcome::reported(metrics)).is_some() {
            return Err(in_row(Error::input(format!("it needs a `{TRIAL_COLUMN}` number of its own"))));
        }
        history
            .pending_job(*id as u64)
            .map_or(Ok(()), |job| check_row(&sheet, row, study, &job.trial))
            .map_err(in_row)?;
    }
    // A sheet is told again as it fills up, and its earlier rows are then no news.
    for record in history.records() {
        let is_known = |(name, value)| record.outcome.metrics.get::<String>(name) == Some(value);
        if outcomes.get(&record.job.id).is_some_and(|again: &Outcome| again.metrics.iter().all(is_known)) {
            outcomes.swap_remove(&record.job.id);
        }
    }
    Ok(outcomes.into_iter().sorted_by_key(|(id, _)| *id).collect())
}

/// The names of the columns that describe a trial, in the order of `values`.
pub fn names(study: &Study) -> impl Iterator<Item = &str> {
    study.space.names().chain([SEED]).chain(study.outer.noise.names())
}

pub fn values(trial: &Trial) -> impl Iterator<Item = Value> {
    let seed = Value::Int(trial.point.seed.cast_signed());
    trial.config.iter().cloned().chain([seed]).chain(trial.point.noise.iter().cloned())
}

/// Every column of numbers that does not describe the trial is a result.
fn results<'a>(sheet: &'a Table, study: &Study, metric: &'a str) -> Result<Vec<(&'a str, &'a [f64])>> {
    let is_result =
        |column: &&Column| !names(study).chain([TRIAL_COLUMN]).any(|name| name.eq_ignore_ascii_case(&column.name));
    let mut results = Vec::new();
    for column in sheet.columns.iter().filter(is_result) {
        if column.name.eq_ignore_ascii_case(metric) {
            results.push((metric, numbers(column)?));
        } else if let Cells::Numbers { values, .. } = &column.cells {
            results.push((&column.name, values));
        }
    }
    if results.is_empty() {
        return Err(Error::input(format!("the sheet has no column of results, such as `{metric}`")));
    }
    Ok(results)
}

/// Another study's sheet, or one that was sorted in part, would give its results to the wrong trials.
fn check_row(sheet: &Table, row: usize, study: &Study, trial: &Trial) -> Result<()> {
    let letters = |text: &str| text.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    for (name, asked) in names(study).zip(values(trial)) {
        let Ok(found) = sheet.column(name).map(|column| column.value(row)) else { continue };
        // A spreadsheet may change a cell's type, which is no sign of another trial.
        let differs = match (asked.as_f64().zip(found.as_f64()), asked.as_str().zip(found.as_str())) {
            (Some((asked, found)), _) => (asked - found).abs() > ROUNDING * asked.abs(),
            (_, Some((asked, found))) => letters(asked) != letters(found),
            _ => false,
        };
        if differs {
            return Err(Error::input(format!("`{name}` is {found}, but that trial was asked for with {asked}"))
                .help("check that this is the sheet of this study; `doe ask --pending` lists its trials"));
        }
    }
    Ok(())
}

fn numbers(column: &Column) -> Result<&[f64]> {
    match &column.cells {
        Cells::Numbers { values, .. } => Ok(values),
        Cells::Levels { levels, .. } => {
            let is_text = |text: &&str| text.parse::<f64>().is_err();
            let example = levels
                .iter()
                .filter_map(|level| level.as_str())
                .find(is_text)
                .map(|text| format!(", such as `{text}`"));
            Err(Error::input(format!(
                "column `{}` holds cells that are not numbers{}",
                column.name,
                example.unwrap_or_default()
            ))
            .help("leave the cell of a failed trial empty, and tell it with `--failed`"))
        }
    }
}
