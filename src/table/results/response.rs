//! A column of results as numbers, and the trials that have none.

use indexmap::IndexMap;

use super::sources::Source;
use crate::error::{Error, Result};
use crate::history::{Failure, FailureKind};
use crate::space::Value;
use crate::table::number::{Spelling, is_failure, is_infinite, is_missing, parse, parse_debit};
use crate::table::{Cells, Column, Mark};

/// The column's numbers, with NaN for a trial that has none. Other text is a mistake, and no failed trial.
pub(super) fn numbers(column: &Column) -> Result<Vec<f64>> {
    let (codes, levels) = match &column.cells {
        Cells::Numbers { values, .. } => return Ok(values.clone()),
        Cells::Levels { codes, levels } => (codes, levels),
    };
    let numbers: Vec<Option<f64>> = levels.iter().map(number).collect();
    let of_row = |(row, code): (usize, &u32)| {
        numbers[*code as usize].ok_or_else(|| {
            let (text, name, row) = (&levels[*code as usize], &column.name, row + 1);
            Error::input(format!("`{text}` is not a number, in column `{name}`, row {row} of the data"))
                .help("write the number alone; leave the cell empty, or write `failed`, if the trial has none")
        })
    };
    codes.iter().enumerate().map(of_row).collect()
}

fn number(level: &Value) -> Option<f64> {
    match level {
        Value::Absent => Some(f64::NAN),
        Value::Bool(switch) => Some(f64::from(*switch)),
        Value::Text(text) if is_missing(text) || is_infinite(text) || is_failure(text) => Some(f64::NAN),
        Value::Text(text) => match parse(text).or_else(|| parse_debit(text))? {
            (_, Spelling::Doubtful(Mark::Comma)) => None,
            (number, _) => Some(number),
        },
        _ => level.as_f64(),
    }
}

/// Blanks the metrics of the rows that the table marks as failed, and gives each row without a result its reason.
pub(super) fn fail_rows(source: &Source, metrics: &mut IndexMap<String, Vec<f64>>) -> Vec<(usize, Failure)> {
    let failure = |kind, reason| Failure { kind, reason, detail: String::new() };
    let mut failures = Vec::new();
    for row in 0..source.table.rows {
        if let Some(reason) = source.failures.get(row).and_then(Option::as_ref) {
            metrics.values_mut().for_each(|values| values[row] = f64::NAN);
            failures.push((row, failure(FailureKind::Error, reason.clone())));
        } else if let Some((name, _)) = metrics.first().filter(|(_, values)| values[row].is_nan()) {
            failures.push((row, failure(FailureKind::NoResult, format!("the table has no number for `{name}`"))));
        }
    }
    failures
}
