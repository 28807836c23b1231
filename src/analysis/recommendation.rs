//! The configuration to use, what to expect of it, and what it is compared with.

use serde::Serialize;

use super::Named;
use super::confirmation::{self, Comparison, Confirmation};
use super::models::DualResponse;
use super::results::Results;
use crate::history::{History, Record};
use crate::numerics::distributions::t_quantile;
use crate::stats::Summary;
use crate::study::Study;

/// The first of `configurations`.
#[derive(Clone, Debug, Serialize)]
pub struct Recommended {
    pub factors: Named,
    /// As `name=value name=value`.
    pub text: String,
    /// As lines of TOML.
    pub toml: String,
    pub basis: Basis,
    pub n: usize,
    /// MEAN, STD and criterion by the `basis`. They flatter a little, as the same trials chose the winner.
    pub mean: f64,
    pub std: Option<f64>,
    pub criterion: Option<f64>,
    /// Where the result on a new seed falls, 8 times in 10. It allows for the winner's luck, and comes from the
    /// confirmation if there is one.
    pub new_seed: Option<[f64; 2]>,
}

/// What chose the recommendation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// The observed criterion.
    Observed,
    /// The model of all trials, since a search gave configurations unequal seeds.
    Model,
}

/// What the user runs today, on the trials that are no confirmation.
#[derive(Clone, Debug, Serialize)]
pub struct Baseline {
    pub factors: Named,
    pub n: usize,
    pub failed: usize,
    pub mean: Option<f64>,
    pub std: Option<f64>,
    pub criterion: Option<f64>,
    /// The recommendation against it, on the seeds that chose the recommendation.
    pub comparison: Option<Comparison>,
}

/// Fresh seeds of a configuration that is not the recommendation.
#[derive(Clone, Debug, Serialize)]
pub struct OtherConfirmation {
    pub role: Role,
    #[serde(flatten)]
    pub confirmation: Confirmation,
}

/// Why a configuration was confirmed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    PredictedOptimum,
    /// It was the winner or the predicted optimum before later trials, or the user named it.
    EarlierChoice,
}

impl Recommended {
    pub(super) fn of(results: &Results) -> Option<Self> {
        let (summary, factors) = (results.summary(0)?, results.named(0));
        let (expected, by_model) = (results.expected(0), results.places[0].belief.and_then(|belief| belief.range));
        let (mean, std) = expected.map_or((summary.mean, summary.std), |expected| (expected.mean, expected.std));
        Some(Self {
            text: factors.text(),
            toml: factors.toml(),
            factors,
            basis: if expected.is_some() { Basis::Model } else { Basis::Observed },
            n: summary.n,
            mean,
            std,
            criterion: results.winning_criterion(),
            new_seed: by_model.or(summary.std.map(|std| new_seed(summary.mean, std, summary.n))),
        })
    }

    /// The best of many is also among the luckiest, in MEAN and in STD; the other configurations show by how much.
    pub(super) fn allow_for_luck(&mut self, models: &DualResponse) {
        let Some(own_std) = self.std.filter(|_| self.basis == Basis::Observed) else { return };
        let std = models.std.as_ref().filter(|model| !model.response.is_constant());
        let std = std.and_then(|model| model.first_without_luck()).unwrap_or(own_std);
        // Where the model is wrong, the winner's own MEAN is right: it moves one standard error at most.
        let error = std / (self.n as f64).sqrt();
        let mean = models.mean.first_without_luck().unwrap_or(self.mean).max(self.mean - error).min(self.mean + error);
        // They all met the same few seeds, so they add no degrees of freedom.
        self.new_seed = Some(new_seed(mean, std, self.n));
    }

    /// Fresh seeds say better what to expect than those that chose the winner.
    pub(super) fn expect_as(&mut self, confirmation: &Confirmation) {
        if confirmation.std.is_finite() {
            self.new_seed = Some(new_seed(confirmation.mean, confirmation.std, confirmation.n));
        }
    }
}

/// The 80% prediction interval of one more result, after a sample of `n`.
fn new_seed(mean: f64, std: f64, n: usize) -> [f64; 2] {
    let margin = std * t_quantile(0.9, n as f64 - 1.0) * (1.0 + 1.0 / n as f64).sqrt();
    [mean - margin, mean + margin]
}

impl Baseline {
    pub(super) fn of(results: &Results, study: &Study, history: &History) -> Option<Self> {
        let scores: Vec<_> =
            baseline_records(study, history).map(|record| record.outcome.score(&results.goal.metric)).collect();
        let summary = Summary::of(scores.iter().flatten().copied());
        let compare = |_| confirmation::against_baseline(study, history, results.goal, results.config(0));
        Some(Self {
            factors: Named::new(&results.space, study.baseline.clone()?),
            n: summary.map_or(0, |summary| summary.n),
            failed: scores.iter().filter(|score| score.is_none()).count(),
            mean: summary.map(|summary| summary.mean),
            std: summary.and_then(|summary| summary.std),
            criterion: summary.and_then(|summary| results.goal.observed(&summary)),
            comparison: results.summary(0).and_then(compare),
        })
    }
}

/// The baseline's trials that are no confirmation.
pub(super) fn baseline_records<'a>(study: &'a Study, history: &'a History) -> impl Iterator<Item = &'a Record> {
    let is_baseline = |record: &&Record| study.baseline.as_ref() == Some(&record.job.trial.config);
    history.records().filter(is_baseline).filter(|record| !record.job.phase.is_fresh())
}
