//! A new table's columns, read the way the study's were.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Data;
use super::columns::{Reading, learner_column, number};
use crate::error::{Error, Result};
use crate::learners::{Feature, Levels, MISSING};
use crate::stats::{listed, plural};
use crate::table::{Table, folded, is_missing};

pub struct NewRows {
    pub(super) features: Arc<[Feature]>,
    /// On levels that the study's data lacks.
    pub notes: Vec<String>,
}

impl NewRows {
    pub fn new(table: &Table, data: &Data) -> Result<Self> {
        let (names, mut features, mut notes) = (data.dataset.feature_names(), Vec::new(), Vec::new());
        for (name, trained) in names.iter().zip(data.dataset.features()) {
            // Another letter case will do, unless that is the name of another feature.
            let column = table.column(name).ok().filter(|found| found.name == *name || !names.contains(&found.name));
            let cells = learner_column(column.ok_or_else(|| lacking(name, table, data))?.clone()).cells;
            features.push(match trained {
                Feature::Numeric(_) => as_numbers(name, cells, data.findings.readings.get(name))?,
                Feature::Categorical { levels, .. } => as_levels(name, &cells.as_levels(), levels, &mut notes),
            });
        }
        Ok(Self { features: features.into(), notes })
    }
}

fn lacking(name: &str, table: &Table, data: &Data) -> Error {
    let error = Error::input(format!("the new rows lack the column `{name}`"));
    let is_unused = |name: &&String| data.dataset.feature_names().iter().all(|known| folded(known) != folded(name));
    let unused = table.columns.iter().map(|column| &column.name).filter(is_unused);
    let unused = unused.map(|name| format!("`{name}`")).collect_vec();
    if unused.is_empty() { error } else { error.help(format!("is it among {}?", listed(&unused))) }
}

fn as_numbers(name: &str, cells: Feature, reading: Option<&Reading>) -> Result<Feature> {
    let holds_dates = matches!(reading, Some(Reading::Dates(_)));
    let refusal = |text: &str| {
        let kind = if holds_dates { "dates in the style of the study's data" } else { "numbers" };
        Error::input(format!("column `{name}` must hold {kind}, and holds `{text}`"))
    };
    if let Some(number) = cells.numbers().iter().find(|number| holds_dates && !number.is_nan()) {
        return Err(refusal(&number.to_string()));
    }
    let read = |level: &str| match reading {
        Some(reading) => reading.number(level),
        None => number(level).or(is_missing(level).then_some(f64::NAN)),
    };
    let numbers: Vec<f64> = cells.levels().map(|level| read(level).ok_or_else(|| refusal(level))).try_collect()?;
    Ok(cells.as_numbers(&numbers))
}

/// Codes by the `trained` levels, which match in any letter case.
fn as_levels(name: &str, cells: &Feature, trained: &Levels, notes: &mut Vec<String>) -> Feature {
    let in_any_case: FxHashMap<String, usize> = trained.iter().map(|level| folded(level)).zip(0..).collect();
    let find = |level: &str| trained.get_index_of(level).or_else(|| in_any_case.get(&folded(level)).copied());
    let unseen = trained.len() as u32 + 1;
    let code = |level: &str| match find(level) {
        Some(at) => at as u32 + 1,
        None if is_missing(level) => MISSING,
        None => unseen,
    };
    let recoded = [MISSING].into_iter().chain(cells.levels().map(code)).collect_vec();
    let codes = cells.keys().map(|own| recoded[own as usize]).collect_vec();
    if let Some(example) = cells.levels().find(|level| code(level) == unseen) {
        let rows = plural(codes.iter().filter(|code| **code == unseen).count(), "row");
        notes.push(format!("In {rows}, `{name}` has a level that the study's data lacks, such as `{example}`."));
    }
    Feature::Categorical { codes, levels: Levels::default() }
}
