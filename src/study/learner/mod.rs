//! A `[trial]` that fits a built-in learner to a table.

mod baseline;
mod settings;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use baseline::make_room_for_baseline;
use schemars::JsonSchema;
use serde::Deserialize;
pub use settings::LEARNER;

use super::program::read_timeout;
use super::{FOLD, Outer, Point, SEED};
use crate::error::{Error, Result};
use crate::learners::Learner;
use crate::learners::metrics::{Best, Metric};
use crate::learners::split::{Cut, Plan};
use crate::space::{Factor, SUBSAMPLE_SIZE, Space, Value};
use crate::stats::{Direction, GoalSpec, WEIGHTED_METRIC};

/// The key of `[trial]`, or the noise factor, that gives the share of the rows that train.
pub const SPLIT: &str = "split";

/// A built-in learner, whose settings are the factors.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LearnerSpec {
    /// linear, glm, logistic, bayes, svm, knn, tree, forest, boosting or mlp. It may be a factor instead.
    pub learner: Option<String>,
    /// The table: CSV, TSV, Parquet or xlsx.
    pub data: String,
    /// The column to predict, or a list of columns of numbers.
    pub target: Names,
    /// By default, the target's values decide.
    pub task: Option<TaskName>,
    /// Of two classes, the one that lift and ROC curves look for; by default one such as `yes` or `1`, or
    /// else the rarer.
    pub positive: Option<Value>,
    /// Columns that are not to be learned from.
    #[serde(default)]
    pub ignore: Names,
    /// Columns to learn from as they are, though they look like identifiers, subjects, times or the target.
    #[serde(default)]
    pub keep: Names,
    /// The share of the rows that train; 0.7 by default.
    pub split: Option<f64>,
    /// The share of the rows that only confirmation trials are scored on.
    pub holdout: Option<f64>,
    /// Rows with the same value in this column stay on one side of every split.
    pub group: Option<String>,
    /// Training rows come before validation rows in this column of dates or numbers.
    pub time: Option<String>,
    /// The longest that a trial may take, as "10m".
    pub timeout: Option<Value>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a column's name in quotes, or a list of them")]
pub enum Names {
    One(String),
    Several(Vec<String>),
}

impl Default for Names {
    fn default() -> Self {
        Self::Several(Vec::new())
    }
}

impl Names {
    pub fn as_slice(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Several(names) => names,
        }
    }
}

/// Whether the target holds classes or quantities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TaskName {
    Classification,
    Regression,
}

#[derive(Clone, Debug)]
pub struct LearnerTrial {
    pub spec: LearnerSpec,
    pub timeout: Option<Duration>,
    /// The learner, unless it is a factor.
    fixed: Option<Learner>,
}

impl LearnerTrial {
    /// Errors carry their whole key path, as they may point into `[trial]`, `[factors]` or `[goal]`.
    pub(super) fn new(spec: LearnerSpec, space: &Space, outer: &Outer, goal: &GoalSpec) -> Result<Self> {
        let trial = Self::read(spec, space).map_err(|error| error.at("trial"))?;
        trial.check_factors(space).map_err(|error| error.at("factors"))?;
        let check_noise = |factor: &Factor| trial.check_noise(factor, outer).map_err(|error| error.at(&factor.name));
        outer.noise.factors().iter().try_for_each(check_noise).map_err(|error| error.at("outer"))?;
        for (key, name) in Self::metrics_of(goal) {
            Metric::named(name).map_err(|error| error.at(key).at("goal"))?;
        }
        Ok(trial)
    }

    fn read(spec: LearnerSpec, space: &Space) -> Result<Self> {
        let fixed = match (&spec.learner, space.position(LEARNER)) {
            (Some(name), None) => Some(Learner::named(name).map_err(|error| error.at(LEARNER))?),
            (None, Some(_)) => None,
            (Some(_), Some(_)) => {
                return Err(Error::input("`learner` is also a factor, so leave it out here").at(LEARNER));
            }
            (None, None) => {
                let known = Learner::ALL.map(Learner::name).join(", ");
                return Err(Error::input("the trial needs a `learner`")
                    .help(format!("set it here, or make it a factor: {known}")));
            }
        };
        if spec.target.as_slice().is_empty() {
            return Err(Error::input("the list of targets is empty").at("target"));
        }
        for (key, share) in [(SPLIT, spec.split), ("holdout", spec.holdout)] {
            share.into_iter().try_for_each(|share| check_share(key, &share.into())).map_err(|error| error.at(key))?;
        }
        let timeout = read_timeout(spec.timeout.as_ref())?;
        Ok(Self { spec, timeout, fixed })
    }

    fn check_noise(&self, factor: &Factor, outer: &Outer) -> Result<()> {
        let has_share = self.spec.split.is_some();
        match factor.name.as_str() {
            SPLIT if has_share => Err(Error::input("`split` is also set under [trial]")),
            SPLIT => factor.levels.iter().try_for_each(|level| check_share(SPLIT, level)),
            FOLD if has_share || outer.noise.position(SPLIT).is_some() => {
                Err(Error::input("the folds decide which rows train, so leave out `split`"))
            }
            FOLD if factor.varies()
                && factor.levels.iter().zip(1..).all(|(level, fold)| *level == Value::Int(fold)) =>
            {
                Ok(())
            }
            FOLD => Err(Error::input("`fold` is the number of folds, as in `fold = 5`")),
            SUBSAMPLE_SIZE => Err(Error::input("a subsample size is not noise, so it belongs under [factors]")),
            name => Err(Error::unknown("outer factor of a built-in learner", name, [SEED, FOLD, SPLIT])),
        }
    }

    /// The metrics that the goal needs trials to report, each with the key that names it.
    pub fn metrics_of(goal: &GoalSpec) -> impl Iterator<Item = (&'static str, &str)> {
        let named = goal.metric.iter().map(|name| ("metric", name.as_str())).chain(goal.other_metrics());
        named.filter(|(_, name)| goal.qfd.is_none() || *name != WEIGHTED_METRIC)
    }

    pub(super) fn fill_goal(&self, goal: &mut GoalSpec) {
        goal.first_reported = true;
        let Some(metric) = goal.metric.as_ref().and_then(|name| Metric::named(name).ok()) else { return };
        match (goal.direction, metric.best) {
            (None, Best::Highest) => goal.direction = Some(Direction::Maximize),
            (None, Best::Zero) => (goal.direction, goal.target) = (Some(Direction::Target), goal.target.or(Some(0.0))),
            _ => {}
        }
    }

    /// Whether confirmation trials are scored on rows that no other trial has seen.
    pub fn has_holdout(&self) -> bool {
        self.spec.holdout.is_some()
    }

    /// How the rows are cut at some levels of the noise factors.
    pub fn cut(&self, outer: &Outer, noise: &[Value]) -> Cut {
        if let Some(at) = outer.noise.position(FOLD) {
            let folds = &outer.noise.factors()[at];
            return Cut::Fold { index: folds.level_index(&noise[at]).unwrap_or(0), count: folds.levels.len() };
        }
        let share = outer.noise.position(SPLIT).and_then(|at| noise[at].as_f64());
        share.or(self.spec.split).map_or(Cut::Default, Cut::Share)
    }

    /// What decides the rows of a trial. A baseline that names no subsample size has the largest.
    pub fn plan(&self, space: &Space, values: &[Value], outer: &Outer, point: &Point) -> Plan {
        let size = |at: usize| values[at].as_f64().or_else(|| space.factors()[at].levels.last()?.as_f64());
        let subsample = space.position(SUBSAMPLE_SIZE).and_then(size).unwrap_or(1.0);
        Plan { seed: point.seed, cut: self.cut(outer, &point.noise), subsample, on_holdout: false }
    }
}

fn check_share(name: &str, value: &Value) -> Result<()> {
    match value.as_f64() {
        Some(share) if share > 0.0 && share < 1.0 => Ok(()),
        _ => Err(Error::input(format!("`{name}` is a share of the rows, above 0 and below 1, not `{value}`"))),
    }
}
