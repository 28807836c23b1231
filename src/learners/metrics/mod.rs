//! How good predictions are. Where scikit-learn has a metric, this is its definition.

mod classes;
mod quantities;
#[cfg(test)]
mod tests;

pub use classes::likeliest;
use indexmap::IndexMap;
use itertools::Itertools;

use super::{Matrix, Target, Task};
use crate::error::{Error, Result};

/// The prefix of a metric or a curve of the training rows.
pub const TRAINING: &str = "train_";

/// 1 if a fit reached its optimum, and 0 if `max_iter` stopped it first.
pub const CONVERGED: &str = "converged";

/// Where a metric is defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Scope {
    Classes,
    TwoClasses,
    Quantities,
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Best {
    Lowest,
    Highest,
    Zero,
}

#[derive(Clone, Copy, Debug)]
pub struct Metric {
    pub name: &'static str,
    pub best: Best,
    scope: Scope,
}

const fn metric(name: &'static str, best: Best, scope: Scope) -> Metric {
    Metric { name, best, scope }
}

const METRICS: [Metric; 22] = [
    metric("error", Best::Lowest, Scope::Classes),
    metric("accuracy", Best::Highest, Scope::Classes),
    metric("balanced_accuracy", Best::Highest, Scope::Classes),
    metric("log_loss", Best::Lowest, Scope::Classes),
    metric("auc", Best::Highest, Scope::Classes),
    metric("gini", Best::Highest, Scope::Classes),
    metric("ks", Best::Highest, Scope::TwoClasses),
    metric("lift", Best::Highest, Scope::TwoClasses),
    metric("ks_decile", Best::Highest, Scope::TwoClasses),
    metric("rmse", Best::Lowest, Scope::Quantities),
    metric("mse", Best::Lowest, Scope::Quantities),
    metric("scaled_mse", Best::Lowest, Scope::Quantities),
    metric("mae", Best::Lowest, Scope::Quantities),
    metric("r2", Best::Highest, Scope::Quantities),
    metric("max_error", Best::Lowest, Scope::Quantities),
    metric("relative_error_mean", Best::Zero, Scope::Quantities),
    metric("relative_error_std", Best::Lowest, Scope::Quantities),
    metric("relative_error_abs", Best::Lowest, Scope::Quantities),
    metric("aic", Best::Lowest, Scope::Any),
    metric("adjusted_r2", Best::Highest, Scope::Quantities),
    metric("mallows_cp", Best::Lowest, Scope::Quantities),
    metric(CONVERGED, Best::Highest, Scope::Any),
];

impl Metric {
    /// The metric behind a recorded name, such as `auc`, `train_auc`, or `mae.price` for one of several outputs.
    pub fn named(recorded: &str) -> Result<Self> {
        let name = recorded.strip_prefix(TRAINING).unwrap_or(recorded);
        let name = name.split_once('.').map_or(name, |(name, _)| name);
        let found = METRICS.into_iter().find(|metric| metric.name == name);
        found.ok_or_else(|| Error::unknown("metric", name, METRICS.map(|metric| metric.name)))
    }

    pub fn applies_to(self, task: Task) -> bool {
        match self.scope {
            Scope::Classes => task != Task::Regression,
            Scope::TwoClasses => task == Task::Binary,
            Scope::Quantities => task == Task::Regression,
            Scope::Any => true,
        }
    }

    pub fn names_for(task: Task) -> Vec<&'static str> {
        METRICS.iter().filter(|metric| metric.applies_to(task)).map(|metric| metric.name).collect()
    }
}

/// What metrics need to know beyond the rows that they score.
#[derive(Clone, Debug)]
pub struct Yardstick {
    /// Of two classes, the one that ROC curves and lift look for.
    pub positive: usize,
    /// The range of each output, in which `scaled_mse` is measured.
    pub ranges: Vec<f64>,
}

impl Yardstick {
    /// The positive class is the one that is named so, or else the rarer.
    pub fn of(target: &Target) -> Self {
        const POSITIVES: [&str; 7] = ["1", "true", "yes", "y", "positive", "pos", "+"];
        match target {
            Target::Classes { names, labels } => {
                let says_yes = |name: &String| POSITIVES.iter().any(|word| name.eq_ignore_ascii_case(word));
                // Beside a 2, a 1 is only a code.
                let named = names.iter().position(says_yes).filter(|_| !names.iter().any(|name| name == "2"));
                let second = labels.iter().filter(|label| **label == 1).count();
                Self { positive: named.unwrap_or(usize::from(2 * second <= labels.len())), ranges: Vec::new() }
            }
            Target::Values { values, .. } => {
                let range = |at| values.column(at).minmax().into_option().map_or(0.0, |(low, high)| high - low);
                Self { positive: 0, ranges: (0..values.width()).map(range).collect() }
            }
        }
    }
}

/// The metrics of some rows. The first is the default goal, and is one to minimise.
#[derive(Clone, Debug, Default)]
pub struct Scores {
    /// NaN where these rows leave a metric undefined, as AUC is for a single class.
    pub values: IndexMap<&'static str, f64>,
    /// The same for each of several outputs.
    pub of_outputs: Vec<IndexMap<&'static str, f64>>,
    /// For two classes, some points (false positive rate, true positive rate).
    pub roc: Vec<[f32; 2]>,
    rows: f64,
}

impl Scores {
    /// `predicted` has a row for each of the target's, and a column per class or output.
    pub fn new(target: &Target, predicted: &Matrix<f64>, yardstick: &Yardstick) -> Self {
        let scores = match target {
            Target::Classes { labels, .. } => classes::score(labels, predicted, yardstick.positive),
            Target::Values { values, .. } => quantities::score(values, predicted, &yardstick.ranges),
        };
        Self { rows: predicted.height() as f64, ..scores }
    }

    /// From the scores of the training rows: AIC (Akaike, 1974), and adjusted R² for a single output.
    /// `parameters` counts the intercept and, as in statsmodels, not the residual variance.
    pub fn penalised(&self, parameters: usize) -> Vec<(&'static str, f64)> {
        let (rows, parameters) = (self.rows, parameters as f64);
        match (self.values.get("log_loss"), self.values.get("mse").zip(self.values.get("r2"))) {
            (Some(log_loss), _) => vec![("aic", 2.0 * rows * log_loss + 2.0 * parameters)],
            (_, Some((mse, r2))) if self.of_outputs.is_empty() => vec![
                ("aic", rows * ((std::f64::consts::TAU * mse).ln() + 1.0) + 2.0 * parameters),
                ("adjusted_r2", 1.0 - (1.0 - r2) * (rows - 1.0) / positive_or_nan(rows - parameters)),
            ],
            _ => Vec::new(),
        }
    }

    /// From the scores of the training rows: the unbiased variance of a single output's residuals.
    pub fn residual_variance(&self, parameters: usize) -> Option<f64> {
        let mse = self.values.get("mse").filter(|_| self.of_outputs.is_empty())?;
        Some(mse * self.rows / positive_or_nan(self.rows - parameters as f64))
    }

    /// From the scores of the training rows: Cp (Mallows, 1973), given the full model's residual variance.
    pub fn mallows_cp(&self, parameters: usize, full_variance: f64) -> Option<f64> {
        Some(self.values.get("mse")? * self.rows / full_variance - self.rows + 2.0 * parameters as f64)
    }
}

fn positive_or_nan(number: f64) -> f64 {
    if number > 0.0 { number } else { f64::NAN }
}

fn mean(numbers: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = numbers.fold((0.0, 0.0), |(sum, count), number| (sum + number, count + 1.0));
    sum / count
}
