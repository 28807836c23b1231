//! The `[search]` section.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::program::spelled_duration;
use crate::error::{Error, Result};

/// How `doe tune` searches.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SearchSpec {
    /// The strategy; `robust` by default.
    pub strategy: Option<StrategyName>,
    /// The most trials that the study may hold, confirmation and baseline included.
    pub budget: Option<usize>,
    /// How many fresh seeds confirm the winner; 10 by default.
    pub confirm: Option<usize>,
    /// Start no search trial after this much time, as "2h 30m".
    pub time: Option<String>,
    /// Stop once the best configuration's criterion is this good.
    pub stop_at: Option<f64>,
    /// Stop after this many trials without a better configuration.
    pub patience: Option<usize>,
    /// How `bayes` and `narrow` pick the next configuration: "ei" by default, or "lcb" if `kappa` is given.
    pub acquisition: Option<Acquisition>,
    /// How many standard deviations of doubt the lower confidence bound subtracts; 2 by default.
    pub kappa: Option<f64>,
    /// How many configurations `bayes` and `narrow` try before they use a model.
    pub initial: Option<usize>,
    /// How many of the best configurations set the ranges of `narrow`; 5 by default.
    pub top: Option<usize>,
    /// How many factors survive `screen`; by default those with a clear effect.
    #[serde(alias = "keep")]
    pub survivors: Option<usize>,
    /// `extend` and `nelder-mead` stop at steps below this share of a factor's first range; 0.02 by default.
    pub tolerance: Option<f64>,
}

/// A way to choose trials.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, serde::Serialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum StrategyName {
    #[default]
    Robust,
    Extend,
    Screen,
    Grid,
    Random,
    #[serde(alias = "bayesian")]
    #[value(alias = "bayesian")]
    Bayes,
    Narrow,
    #[serde(alias = "nelder_mead")]
    #[value(alias = "nelder_mead")]
    NelderMead,
}

/// What makes a configuration worth trying next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Acquisition {
    /// The expected improvement on the best so far.
    #[serde(alias = "expected-improvement")]
    Ei,
    /// The optimistic confidence bound, which is the upper one when maximising.
    #[serde(alias = "ucb", alias = "lower-confidence-bound")]
    Lcb,
}

impl SearchSpec {
    pub(crate) fn check(&self) -> Result<()> {
        let counts =
            [("patience", self.patience), ("initial", self.initial), ("top", self.top), ("survivors", self.survivors)];
        if let Some((key, _)) = counts.iter().find(|(_, count)| *count == Some(0)) {
            return Err(Error::input(format!("`{key}` must be at least 1")).at(key));
        }
        if self.kappa.is_some_and(|kappa| !(kappa >= 0.0 && kappa.is_finite())) {
            return Err(Error::input("`kappa` must be 0 or more").at("kappa"));
        }
        if self.kappa.is_some() && self.acquisition == Some(Acquisition::Ei) {
            return Err(Error::input("`kappa` goes only with `acquisition = \"lcb\"`").at("kappa"));
        }
        if self.tolerance.is_some_and(|tolerance| !(1e-5..1.0).contains(&tolerance)) {
            return Err(Error::input("`tolerance` is a share from 0.00001 to below 1").at("tolerance"));
        }
        if self.stop_at.is_some_and(|value| !value.is_finite()) {
            return Err(Error::input("`stop_at` must be a finite number").at("stop_at"));
        }
        self.duration().map(drop).map_err(|error| error.at("time"))
    }

    /// The `time` after which no search trial starts.
    pub(crate) fn duration(&self) -> Result<Option<Duration>> {
        let unreadable = |text| Error::input(format!("cannot read the time `{text}`")).help("write it as \"2h 30m\"");
        self.time.as_ref().map(|text| spelled_duration(text).ok_or_else(|| unreadable(text))).transpose()
    }

    pub(crate) fn tolerance(&self) -> f64 {
        self.tolerance.unwrap_or(0.02)
    }
}
