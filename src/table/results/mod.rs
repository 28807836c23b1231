//! From a table of results made elsewhere to observations.

mod coded;
mod response;
mod roles;
mod sources;
mod spellings;
mod suspects;
mod wide;

use coded::{Coded, Groups};
use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;
use roles::Roles;
use serde::Deserialize;
use sources::Source;
pub use sources::export_columns;

use super::Table;
use crate::error::{Error, Result};
use crate::history::{Observations, Row};
use crate::space::{Factor, Space};
use crate::stats::{GoalSpec, WEIGHTED_METRIC};
use crate::study::AnalysisSpec;

/// Which columns are what, and how to judge the results.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TableOptions {
    /// The column of results. Several, as `a,b,c` or `seed_*`, are one result at as many seeds.
    pub response: Option<String>,
    /// The columns that the user does not control, such as the seed.
    pub outer: Vec<String>,
    /// Columns that group the runs of an experiment. Unlike across `outer`, configurations need not repeat across them.
    pub block: Vec<String>,
    /// By default, all columns that have no other part.
    pub factors: Vec<String>,
    pub ignore: Vec<String>,
    /// Levels that differ only in letter case or spelling stay apart.
    pub keep_case: bool,
    /// Levels that differ only in letter case or spelling are one, even where they look planned.
    pub ignore_case: bool,
    pub goal: GoalSpec,
    pub analysis: AnalysisSpec,
}

/// What an analysis needs.
#[derive(Debug)]
pub struct Results {
    pub observations: Observations,
    /// The options' goal, with metrics named as in `observations`.
    pub goal: GoalSpec,
    /// The defaults that were taken.
    pub notes: Vec<String>,
}

impl Results {
    pub fn of(table: Table, options: &TableOptions) -> Result<Self> {
        options.goal.check()?;
        let mut notes = Vec::new();
        let source = Source::of(table, options, &mut notes)?;
        if source.table.rows == 0 {
            return Err(Error::input("the table has no finished trials"));
        }
        let roles = Roles::of(&source, options, &mut notes)?;
        let goal = goal_of(&source, &roles, &options.goal)?;
        let mut metrics = IndexMap::new();
        for column in roles.metrics.iter().map(|at| &source.table.columns[*at]) {
            metrics.insert(column.name.clone(), response::numbers(column)?);
        }
        add_weighted(&goal, &mut metrics, source.table.rows);
        let failures = response::fail_rows(&source, &mut metrics);

        let is_search = source.is_search;
        let mut columns = source.table.columns.into_iter().map(Some).collect_vec();
        let mut take = |positions: &[usize]| -> Vec<Coded> {
            let taken = positions.iter().filter_map(|at| columns[*at].take()).collect_vec();
            taken.into_par_iter().map(Coded::of).collect()
        };
        let (mut factors, mut outer) = (take(&roles.factors), take(&roles.outer));
        spellings::settle_outer(&mut outer, options, &mut notes);
        let points = Groups::of(&outer, source.table.rows);
        spellings::settle_factors(&mut factors, &points, options, &mut notes)?;
        let configs = Groups::of(&factors, source.table.rows);
        if options.factors.is_empty() && !is_search {
            suspects::check(&factors, &configs, roles.is_crossed.then_some((&outer[..], &points)), &mut notes)?;
        }
        notes.extend(factors.iter().filter_map(Coded::note_on_mixture));

        let observations = Observations {
            space: Space::plain(factors.iter().map(Coded::factor).collect()),
            outer: Space::plain(
                outer.iter().map(|column| Factor::listed(&column.name, column.levels.clone())).collect(),
            ),
            configs: configs.values(&factors),
            points: points.values(&outer),
            rows: configs.of_row.iter().zip(&points.of_row).map(|(&config, &point)| Row { config, point }).collect(),
            metrics,
            seconds: Vec::new(),
            failures,
            adaptive: is_search && !configs.sizes().iter().all_equal(),
        };
        Ok(Self { observations, goal, notes })
    }
}

/// The goal with each metric spelled as its column is.
fn goal_of(source: &Source, roles: &Roles, spec: &GoalSpec) -> Result<GoalSpec> {
    let name_of = |name: &str| source.find(name).map(|at| source.table.columns[at].name.clone());
    let mut goal = spec.clone();
    goal.metric = source.response.as_ref().and(roles.metrics.first()).map(|at| source.table.columns[*at].name.clone());
    goal.direction = goal.direction.or(source.direction);
    for name in goal.limits.iter_mut().map(|limit| &mut limit.metric).chain(&mut goal.pareto) {
        *name = name_of(name)?;
    }
    if let Some(qfd) = &mut goal.qfd {
        rename_keys(&mut qfd.metrics, name_of)?;
        qfd.objectives.values_mut().try_for_each(|objective| rename_keys(&mut objective.served_by, name_of))?;
    }
    Ok(goal)
}

fn rename_keys<T>(map: &mut IndexMap<String, T>, name_of: impl Fn(&str) -> Result<String>) -> Result<()> {
    *map = map.drain(..).map(|(name, value)| Ok((name_of(&name)?, value))).collect::<Result<_>>()?;
    Ok(())
}

fn add_weighted(goal: &GoalSpec, metrics: &mut IndexMap<String, Vec<f64>>, rows: usize) {
    let Some(qfd) = &goal.qfd else { return };
    let weighted = (0..rows).map(|row| qfd.weighted(|name| Some(metrics.get(name)?[row]))).collect();
    let place = if goal.metric.is_some() { metrics.len() } else { 0 };
    metrics.insert_before(place, WEIGHTED_METRIC.into(), weighted);
}
