//! Each configuration's observed figures, and their order.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::Named;
use super::losses::losses;
use super::results::{Place, Results};
use crate::model::{Belief, means_by_config};
use crate::stats::{Criterion, Direction, Goal};

/// What one configuration's trials gave. A figure that they do not define is `None`.
#[derive(Clone, Debug, Serialize)]
pub struct Configuration {
    pub factors: Named,
    /// Trials that gave a result.
    pub n: usize,
    pub failed: usize,
    pub mean: Option<f64>,
    pub std: Option<f64>,
    /// The LCL when maximising.
    pub ucl: Option<f64>,
    pub sn: Option<f64>,
    pub cpu: Option<f64>,
    pub mse: Option<f64>,
    /// The goal's criterion.
    pub criterion: Option<f64>,
    pub status: Status,
    /// No other candidate is as good in both MEAN and STD, and better in one.
    pub frontier: bool,
    /// What the model of all trials expects, by which an adaptive study is ranked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<Estimate>,
    /// The mean time of a trial.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
    /// The MEAN of each other metric, such as `train_error`.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub metrics: IndexMap<Arc<str>, f64>,
}

/// Why a configuration ranks where it does: each status ranks after all those above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Complete,
    /// It missed some outer points, and loses to the winner on those that it met. It ranks right after the winner.
    EasierSeeds,
    /// It has a single result, where most others have shown their spread.
    RunOnce,
    /// It lies outside the study's levels and limits, so that it cannot be chosen.
    OffLevels,
    /// It breaks a limit on another metric.
    OverLimit,
    /// It ran on less than the largest subsample.
    Subsample,
    /// At least one of its trials failed.
    Failed,
}

/// A modelled MEAN and STD, and their criterion.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Estimate {
    pub mean: f64,
    /// `None` where no configuration was repeated.
    pub std: Option<f64>,
    pub criterion: f64,
}

/// The order under one criterion; the model's order in an adaptive study.
#[derive(Clone, Debug, Serialize)]
pub struct Ranking {
    pub criterion: Criterion,
    /// As in "LCL".
    pub label: &'static str,
    /// As in "MEAN - 1.28 STD".
    pub definition: String,
    pub higher_is_better: bool,
    /// The first of `order`.
    pub winner: usize,
    /// Positions in `configurations`, best first.
    #[serde(skip)]
    pub order: Vec<usize>,
    /// The observed criterion of each of `configurations`.
    #[serde(skip)]
    pub values: Vec<Option<f64>>,
}

impl Status {
    /// The status among which it is ranked.
    pub(super) fn tier(self) -> Self {
        if self == Self::EasierSeeds { Self::Complete } else { self }
    }

    /// A word or two for a table; empty for a complete configuration.
    pub fn label(self) -> &'static str {
        match self {
            Self::Complete => "",
            Self::EasierSeeds => "easier seeds",
            Self::RunOnce => "run once",
            Self::OffLevels => "off levels",
            Self::OverLimit => "over limit",
            Self::Subsample => "subsample",
            Self::Failed => "failed",
        }
    }
}

/// The figures of every configuration, best first.
pub(super) fn configurations(results: &Results, frontier: &[usize]) -> Vec<Configuration> {
    let Results { observations, goal, tally, .. } = results;
    let criteria = [Criterion::Ucl, Criterion::Sn, Criterion::Cpu, Criterion::Mse].map(|criterion| goal.by(criterion));
    let seconds = means_by_config(observations, &observations.seconds);
    let others = observations.metrics.iter().filter(|(name, _)| **name != goal.metric);
    let others = others.map(|(name, column)| (Arc::from(&**name), means_by_config(observations, column))).collect_vec();
    let configuration = |(position, place): (usize, &Place)| {
        let summary = results.summary(position);
        let observed = |goal: &Goal| goal.observed(summary?);
        let [ucl, sn, cpu, mse] = criteria.each_ref().map(|goal| goal.as_ref().and_then(observed));
        Configuration {
            factors: results.named(position),
            n: summary.map_or(0, |summary| summary.n),
            failed: tally.failed[place.config],
            mean: summary.map(|summary| summary.mean),
            std: summary.and_then(|summary| summary.std),
            ucl,
            sn,
            cpu,
            mse,
            criterion: observed(goal),
            status: place.status,
            frontier: false,
            expected: results.expected(position),
            seconds: seconds[place.config],
            metrics: others.iter().filter_map(|(name, means)| Some((Arc::clone(name), means[place.config]?))).collect(),
        }
    };
    let mut all: Vec<_> = results.places.par_iter().enumerate().map(configuration).collect();
    frontier.iter().for_each(|position| all[*position].frontier = true);
    all
}

/// The candidates that no other beats in both MEAN and STD, from the best MEAN to the least STD.
pub(super) fn frontier(results: &Results) -> Vec<usize> {
    let figures = |position| {
        let summary = results.summary(position)?;
        Some((results.goal.mean_loss(summary.mean), summary.std?, position))
    };
    let mut points = results.candidates().filter_map(figures).collect_vec();
    points.par_sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let mut last = (f64::NAN, f64::INFINITY);
    points.retain(|&(mean, std, _)| {
        let is_efficient = std < last.1 || (mean, std) == last;
        if is_efficient {
            last = (mean, std);
        }
        is_efficient
    });
    points.into_iter().map(|(_, _, position)| position).collect()
}

/// The order under the goal's criterion, and under each other that its numbers and the results define.
pub(super) fn rankings(results: &Results) -> Vec<Ranking> {
    use Criterion::{Cpu, Mean, Mse, Sn, SnNominal, SnVariance, Ucl};
    if results.summary(0).is_none() {
        return Vec::new();
    }
    let values = results.observations.metrics.get(&results.goal.metric);
    let has_negatives = values.is_some_and(|values| values.iter().any(|value| *value < 0.0));
    let is_repeated = results.tally.summaries.iter().flatten().any(|summary| summary.n > 1);
    let is_nominal = results.goal.direction == Direction::Target;
    let others =
        [Ucl, Sn, Cpu, Mse, Mean, SnVariance].into_iter().filter(|other| match (*other, results.goal.criterion) {
            (Sn, SnNominal) if is_nominal => false,
            (other, own) => is_repeated && other != own && (other != SnVariance || is_nominal),
        });
    let others = others.filter_map(|criterion| results.goal.by(criterion));
    let others = others.filter(|goal| !(has_negatives && goal.needs_positive_results()));
    let goals = [results.goal.clone()].into_iter().chain(others).collect_vec();
    goals.par_iter().map(|goal| ranking(results, goal)).collect()
}

fn ranking(results: &Results, goal: &Goal) -> Ranking {
    let mut order = (0..results.places.len()).collect_vec();
    if goal.criterion != results.goal.criterion {
        let summaries = results.places.iter().map(|place| place.summary).collect_vec();
        let losses = losses(goal, &summaries, |position| results.places[position].status == Status::Complete);
        let rejudge = |(place, loss): (&Place, f64)| {
            let belief = place.belief.map(|belief| Belief { loss: goal.loss(belief.mean, belief.std), ..belief });
            Place { loss, belief, ..*place }
        };
        let places = results.places.iter().zip(losses).map(rejudge).collect_vec();
        order = results.order(&places);
    }
    Ranking {
        criterion: goal.criterion,
        label: goal.label(),
        definition: goal.definition(),
        higher_is_better: goal.higher_is_better(),
        winner: order[0],
        values: (0..order.len()).map(|position| goal.observed(results.summary(position)?)).collect(),
        order,
    }
}
