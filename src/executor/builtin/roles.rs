//! What each column is for: as `[trial]` says, and otherwise as its name and its cells suggest.

use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::columns::{Reading, drop_unknown_classes, learner_column, mend, read_dates, read_numbers};
use crate::error::{Error, Result};
use crate::learners::screening::{self, Giveaway};
use crate::learners::split::Ties;
use crate::learners::{Column, Target};
use crate::study::{LearnerSpec, TaskName};
use crate::table::Table;

/// Why a column is not learned from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Omission {
    Constant,
    Identifier,
    Giveaway,
}

/// What was made of the table, which the user should know.
#[derive(Debug, Default)]
pub struct Findings {
    pub readings: IndexMap<String, Reading>,
    pub omitted: IndexMap<String, Omission>,
    /// Features that tell the target on their own.
    pub telling: Vec<String>,
    pub group: Option<String>,
    pub time: Option<String>,
    /// How many rows are copies of earlier ones, and how many have no target.
    pub copies: usize,
    pub unlabelled: usize,
}

pub struct Roles {
    pub features: Vec<Column>,
    pub target: Target,
    pub ties: Ties,
    pub findings: Findings,
}

/// The columns that the keys of `[trial]` name, as the table spells them.
struct Named {
    target: Vec<String>,
    group: Option<String>,
    time: Option<String>,
    ignore: Vec<String>,
    keep: Vec<String>,
}

impl Named {
    fn new(table: &Table, spec: &LearnerSpec) -> Result<Self> {
        let find = |key: &str, names: &[String]| -> Result<Vec<String>> {
            names.iter().map(|name| Ok(table.column(name).map_err(|error| error.at(key))?.name.clone())).collect()
        };
        Ok(Self {
            target: find("target", spec.target.as_slice())?,
            group: find("group", spec.group.as_slice())?.pop(),
            time: find("time", spec.time.as_slice())?.pop(),
            ignore: find("ignore", spec.ignore.as_slice())?,
            keep: find("keep", spec.keep.as_slice())?,
        })
    }
}

impl Roles {
    /// Errors point at a key of `[trial]`.
    pub fn new(table: Table, spec: &LearnerSpec) -> Result<Self> {
        let (named, height, mut findings) = (Named::new(&table, spec)?, table.rows, Findings::default());
        let mut columns: Vec<Column> = table.columns.into_par_iter().map(learner_column).collect();
        let classify = spec.task.map(|task| task == TaskName::Classification);
        let mut outputs = outputs(&columns, &named, classify, &mut findings);

        let rows = (0..height).filter(|row| outputs.iter().all(|output| output.cells.is_present(*row))).collect_vec();
        findings.unlabelled = height - rows.len();
        if findings.unlabelled > 0 {
            columns.par_iter_mut().chain(&mut outputs).for_each(|column| column.cells = column.cells.select(&rows));
        }
        let target =
            Target::new(&outputs, classify).and_then(check_classes_recur).map_err(|error| error.at("target"))?;

        let find = |name: &String| columns.iter().find(|column| column.name == *name);
        let times = named.time.as_ref().and_then(find).map(|column| times(column, &rows)).transpose()?;
        let groups = named.group.as_ref().and_then(find).map(|column| column.cells.keys().collect());
        (findings.group, findings.time) = (named.group.clone(), named.time.clone());
        columns.retain(|column| !named.target.iter().chain(&named.group).chain(&named.time).contains(&column.name));
        let read = |Column { name, cells }: &mut Column| read_numbers(cells).map(|reading| (name.clone(), reading));
        findings.readings.extend(columns.par_iter_mut().filter_map(read).collect::<Vec<_>>());

        let (features, ignored): (Vec<_>, Vec<_>) =
            columns.into_iter().partition(|column| !named.ignore.contains(&column.name));
        let mut roles = Self { features, target, ties: Ties { groups, times }, findings };
        roles.screen(&outputs, &named.keep)?;
        if named.group.is_none() && named.time.is_none() {
            roles.find_ties(&ignored, &outputs, &named.keep);
        }
        for column in &mut roles.features {
            if screening::holds_codes(column) && !named.keep.contains(&column.name) {
                column.cells = column.cells.as_levels();
            }
        }
        Ok(roles)
    }

    /// Leaves out the features that would teach nothing, or too much.
    fn screen(&mut self, outputs: &[Column], keep: &[String]) -> Result<()> {
        let judge = |column: &Column| match column {
            _ if column.cells.is_constant() => (Some(Omission::Constant), false),
            _ if keep.contains(&column.name) => (None, false),
            _ if screening::is_identifier(column) => (Some(Omission::Identifier), false),
            _ => match screening::giveaway(column, outputs, &self.target) {
                Some(Giveaway::Restates) => (Some(Omission::Giveaway), true),
                found => (None, found.is_some()),
            },
        };
        let verdicts: Vec<_> = self.features.par_iter().map(judge).collect();
        let is_any_left = verdicts.iter().any(|(omission, _)| omission.is_none());
        for (column, (omission, tells)) in std::mem::take(&mut self.features).into_iter().zip(verdicts) {
            // With nothing else to learn from, a row's number or a giveaway is meant as a feature.
            let is_number = omission == Some(Omission::Identifier) && !column.cells.numbers().is_empty();
            if let Some(omission) = omission.filter(|_| is_any_left || !(is_number || tells)) {
                self.findings.omitted.insert(column.name, omission);
            } else {
                self.findings.telling.extend(tells.then(|| column.name.clone()));
                self.features.push(column);
            }
        }
        if self.features.is_empty() {
            let message = "no column is left to learn from, once constants and identifiers are left out";
            return Err(Error::input(message).at("data"));
        }
        Ok(())
    }

    /// Ties the rows of each subject; or else orders them by their dates; or else ties those that are copies.
    fn find_ties(&mut self, ignored: &[Column], outputs: &[Column], keep: &[String]) {
        let Self { features, target, ties, findings } = self;
        let spare = if features.len() > 1 { &features[..] } else { &[] };
        let mut candidates = spare.iter().chain(ignored).filter(|column| !keep.contains(&column.name));
        let holds_dates = |column: &Column| matches!(findings.readings.get(&column.name), Some(Reading::Dates(_)));
        if let Some(column) = screening::subjects(candidates.clone(), target) {
            (ties.groups, findings.group) = (Some(column.cells.keys().collect()), Some(column.name.clone()));
        } else if let Some(column) =
            candidates.find(|column| screening::dates_the_rows(column, holds_dates(column), target))
        {
            (ties.times, findings.time) = (Some(screening::undated_first(&column.cells)), Some(column.name.clone()));
        } else {
            for rows in screening::copies(features, outputs, target) {
                let groups = ties.groups.get_or_insert_with(|| (0..outputs[0].cells.height() as i64).collect());
                rows.iter().for_each(|row| groups[*row] = rows[0] as i64);
                findings.copies += rows.len() - 1;
            }
        }
        let is_tie = |name: &String| findings.group.iter().chain(&findings.time).contains(name);
        features.retain(|column| !is_tie(&column.name));
        findings.telling.retain(|name| !is_tie(name));
    }
}

/// The target's columns, in which text that says nothing is missing.
fn outputs(columns: &[Column], named: &Named, classify: Option<bool>, findings: &mut Findings) -> Vec<Column> {
    let find = |name: &String| columns.iter().find(|column| column.name == *name).cloned();
    let mut outputs = named.target.iter().filter_map(find).collect_vec();
    for Column { name, cells } in outputs.iter_mut().filter(|output| !named.keep.contains(&output.name)) {
        if classify != Some(true) {
            findings.readings.extend(mend(cells).map(|reading| (name.clone(), reading)));
        }
        drop_unknown_classes(cells);
    }
    outputs
}

fn check_classes_recur(target: Target) -> Result<Target> {
    const FEW_CLASSES: usize = 10;
    match &target {
        Target::Classes { names, labels } if names.len() > FEW_CLASSES.max(labels.len() / 2) => {
            let (classes, rows) = (names.len(), labels.len());
            Err(Error::input(format!("the target has {classes} classes in {rows} rows, too many to learn"))
                .help("if it is a quantity, leave only numbers in its cells"))
        }
        _ => Ok(target),
    }
}

/// Keys in the order of the times in the column that `time` names. `rows` are its cells' places in the table.
fn times(column: &Column, rows: &[usize]) -> Result<Vec<i64>> {
    let located = |error: Error| error.context(format_args!("column `{}`", column.name)).at("time");
    let mut cells = column.cells.clone();
    if cells.numbers().is_empty() {
        read_dates(&mut cells).map_err(located)?;
    }
    match (0..rows.len()).find(|at| !cells.is_present(*at)) {
        Some(at) => Err(located(Error::input(format!("row {} of the data has no time", rows[at] + 1)))),
        None => Ok(cells.keys().collect()),
    }
}
