//! A factor as columns of a linear model.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Coding;
use crate::space::{Config, Factor, Space, Value};

/// A numeric factor with more levels enters a model as a slope.
const MOST_LEVELS: usize = 32;
/// A level this near to the centre, in coded units, is the centre as it was rounded for typing.
pub(super) const NEARLY_CENTRAL: f64 = 0.01;

#[derive(Clone)]
pub(super) struct Variable {
    /// The factor's position in the space.
    pub at: usize,
    pub name: String,
    /// The levels that ran, in the factor's order.
    pub levels: Rc<[Value]>,
    /// By configuration; `None` where the factor is inactive.
    pub level_of: Rc<[Option<u32>]>,
    /// For a numeric factor.
    pub coding: Option<Coding>,
    /// Each level in coded units, for a numeric factor.
    pub units: Rc<[f64]>,
    /// One column of coded units, in place of a contrast for each level but the first.
    pub is_slope: bool,
    pub activity: Activity,
}

/// When a factor applies. An inactive one is 0 in all of its columns, which nests it in those that switch it.
#[derive(Clone, PartialEq)]
pub(super) enum Activity {
    Always,
    Sometimes,
    /// Not at these values of the factor at this position, as a table shows without stating a condition.
    Unless(usize, Vec<Value>),
}

impl Variable {
    /// The factors that vary among these configurations.
    pub fn all(space: &Space, configs: &[&Config], trials: usize) -> Vec<Self> {
        let variables = space.varying().map(|(at, factor)| Self::of(at, factor, configs, trials));
        let mut variables = variables.filter(|variable| variable.levels.len() > 1).collect_vec();
        code_by_the_cube(&mut variables, configs.len());
        variables
    }

    fn of(at: usize, factor: &Factor, configs: &[&Config], trials: usize) -> Self {
        let mut positions = FxHashMap::default();
        let first_seen = configs.iter().map(|config| {
            let next = positions.len();
            *positions.entry(&config[at]).or_insert(next)
        });
        let first_seen = first_seen.collect_vec();
        let activity = match positions.contains_key(&Value::Absent) {
            false => Activity::Always,
            true if factor.when.is_some() || positions.len() > MOST_LEVELS => Activity::Sometimes,
            // Where nothing explains an empty cell, it is a level like any other.
            true => switch(at, configs).unwrap_or(Activity::Always),
        };
        let order: FxHashMap<&Value, usize> = factor.levels.iter().filter(|_| !factor.is_numeric()).zip(0..).collect();
        let mut renumbered = vec![None; positions.len()];
        let mut levels =
            positions.into_iter().filter(|(level, _)| activity == Activity::Always || !level.is_absent()).collect_vec();
        levels.sort_unstable_by_key(|(level, _)| (order.get(level), *level));
        levels.iter().zip(0..).for_each(|((_, seen), position)| renumbered[*seen] = Some(position));

        let scaled =
            levels.iter().map(|(level, _)| Some(factor.scale.apply(level.as_f64()?)).filter(|x| x.is_finite()));
        let scaled = scaled.collect::<Option<Vec<f64>>>().filter(|_| factor.is_numeric()).unwrap_or_default();
        let coding = scaled.first().zip(scaled.last()).map(|(low, high)| Coding {
            centre: low.midpoint(*high),
            half_range: high / 2.0 - low / 2.0,
            scale: factor.scale,
        });
        let coding = coding.filter(|coding| coding.half_range.is_normal());
        Self {
            at,
            name: factor.name.clone(),
            level_of: first_seen.into_iter().map(|seen| renumbered[seen]).collect(),
            units: coding.iter().flat_map(|by| scaled.iter().map(|x| (x - by.centre) / by.half_range)).collect(),
            is_slope: coding.is_some() && levels.len() > 2 && (levels.len() > MOST_LEVELS || 2 * levels.len() > trials),
            levels: levels.into_iter().map(|(level, _)| level.clone()).collect(),
            coding,
            activity,
        }
    }

    /// As a slope, if it is numeric.
    pub fn sloped(&self) -> Self {
        Self { is_slope: self.coding.is_some(), ..self.clone() }
    }

    pub fn width(&self) -> usize {
        if self.is_slope { 1 } else { self.levels.len() - 1 }
    }

    /// Contrasts sum to zero: each is 1 at its own level and -1 at the first.
    pub fn entry(&self, level: usize, column: usize) -> f64 {
        match level {
            _ if self.is_slope => self.units[level],
            0 => -1.0,
            _ => f64::from(level == column + 1),
        }
    }

    pub fn column_name(&self, column: usize) -> String {
        if self.width() == 1 { self.name.clone() } else { format!("{}={}", self.name, self.levels[column + 1]) }
    }

    /// The coded units between which a numeric factor ran.
    pub fn range(&self) -> [f64; 2] {
        [self.units.first(), self.units.last()].map(|unit| unit.copied().unwrap_or(0.0))
    }

    /// Whether a numeric factor is at its centre in a configuration.
    pub fn is_central(&self, config: usize) -> bool {
        self.level_of[config]
            .and_then(|level| self.units.get(level as usize))
            .is_some_and(|unit| unit.abs() < NEARLY_CENTRAL)
    }
}

impl Coding {
    /// The factor's value at a coded unit.
    pub(super) fn natural(&self, unit: f64) -> f64 {
        self.scale.invert(self.centre + unit * self.half_range)
    }
}

/// Another factor whose value alone says whether the one at `at` is active.
fn switch(at: usize, configs: &[&Config]) -> Option<Activity> {
    (0..configs.first()?.len()).filter(|other| *other != at).find_map(|other| {
        let values = |absent: bool| {
            configs.iter().filter(move |config| config[at].is_absent() == absent).map(|config| &config[other])
        };
        let off: FxHashSet<&Value> = values(true).unique().take(MOST_LEVELS + 1).collect();
        let explains = off.len() <= MOST_LEVELS
            && !off.contains(&Value::Absent)
            && !values(false).any(|value| off.contains(value));
        explains.then(|| Activity::Unless(other, off.into_iter().cloned().sorted().collect()))
    })
}

/// A central composite design is coded by its cube, so that its axial points lie beyond ±1.
fn code_by_the_cube(variables: &mut [Variable], configs: usize) {
    let numeric = || variables.iter().filter(|variable| variable.coding.is_some());
    if numeric().any(|variable| variable.levels.len() > 5) || numeric().all(|variable| variable.levels.len() < 5) {
        return;
    }
    let is_corner = |config: &usize| numeric().filter(|variable| !variable.is_central(*config)).count() > 1;
    let corners = (0..configs).filter(is_corner).collect_vec();
    for variable in variables {
        let units = corners.iter().filter_map(|config| variable.units.get(variable.level_of[*config]? as usize));
        let reach = units.map(|unit| unit.abs()).fold(0.0, f64::max);
        if let Some(coding) = variable.coding.as_mut().filter(|_| reach > NEARLY_CENTRAL) {
            coding.half_range *= reach;
            variable.units = variable.units.iter().map(|unit| unit / reach).collect();
        }
    }
}
