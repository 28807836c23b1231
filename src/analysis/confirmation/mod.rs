//! What fresh seeds say of a chosen configuration, and of its lead over the baseline.
//!
//! The seed is the unit of every interval: trials that share one, as folds do, are not independent.

mod comparison;
mod intervals;

use std::collections::BTreeMap;

use comparison::compare;
pub use comparison::{Comparison, Verdict};
pub use intervals::Interval;
use intervals::{mean, middle_95, observed, plausible_moments, std, t_interval};
use itertools::Itertools;
use serde::Serialize;

use crate::history::{History, Phase};
use crate::space::{Config, Settings};
use crate::stats::Goal;
use crate::study::{Procedure, Study};

/// One configuration on seeds that played no part in choosing it.
#[derive(Clone, Debug, Serialize)]
pub struct Confirmation {
    pub factors: Settings,
    #[serde(skip)]
    pub config: Config,
    /// The trials behind the figures: those of the seeds on which every trial succeeded.
    pub n: usize,
    pub seeds: usize,
    pub failed: usize,
    pub mean: f64,
    pub mean_interval: Interval,
    pub std: f64,
    pub std_interval: Interval,
    pub criterion: f64,
    pub criterion_interval: Interval,
    /// The criterion as the search itself saw it.
    pub search_estimate: Option<f64>,
    /// How much better that looked than the fresh seeds show; negative if it looked worse.
    pub optimism: Option<f64>,
    pub measured: Measured,
    pub values: Vec<f64>,
    pub baseline: Option<Comparison>,
}

/// What was new to the confirmation trials.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Measured {
    FreshSeeds,
    FreshSplits,
    Holdout,
}

impl Measured {
    pub fn words(self) -> &'static str {
        match self {
            Self::FreshSeeds => "This measures new seeds, and new data only if the trial draws it from its seed.",
            Self::FreshSplits => "This measures fresh splits of the same rows, not new data.",
            Self::Holdout => {
                "This measures the holdout, rows that no earlier trial saw; the intervals cover seeds only."
            }
        }
    }
}

/// What the configuration did on fresh seeds, if it has run on any.
pub fn of(
    study: &Study,
    history: &History,
    goal: &Goal,
    config: &Config,
    search_estimate: Option<f64>,
) -> Option<Confirmation> {
    let runs = Runs::of(study, history, goal, config, true)?;
    let values = runs.by_seed.values().flatten().copied().collect_vec();
    let (centre, spread) = (mean(&values), std(&values));
    let criterion = observed(goal, &values);
    let seeds = runs.by_seed.values().map(Vec::as_slice).collect_vec();
    let plausible = plausible_moments(&seeds);
    Some(Confirmation {
        factors: study.space.settings(config),
        config: config.clone(),
        n: values.len(),
        seeds: seeds.len(),
        failed: runs.failed,
        mean: centre,
        mean_interval: t_interval(&seeds.iter().map(|seed| mean(seed)).collect_vec()),
        std: spread,
        std_interval: middle_95(plausible.iter().map(|(_, std)| *std)),
        criterion,
        criterion_interval: middle_95(plausible.iter().map(|(mean, std)| goal.value(*mean, *std))),
        search_estimate,
        optimism: search_estimate.map(|estimate| goal.turn(criterion - estimate)),
        measured: match &study.procedure {
            Some(Procedure::Learner(learner)) if learner.has_holdout() => Measured::Holdout,
            Some(Procedure::Learner(_)) => Measured::FreshSplits,
            _ => Measured::FreshSeeds,
        },
        values,
        baseline: compare(study, history, goal, &runs, true),
    })
}

/// The comparison on the design's own seeds, which flatters a configuration that was chosen on them.
pub fn against_baseline(study: &Study, history: &History, goal: &Goal, config: &Config) -> Option<Comparison> {
    compare(study, history, goal, &Runs::of(study, history, goal, config, false)?, false)
}

/// The configurations that have run on fresh seeds as a choice to be judged.
pub fn confirmed(history: &History) -> Vec<Config> {
    let jobs = history.records().map(|record| &record.job).filter(|job| job.phase == Phase::Confirm);
    jobs.map(|job| job.trial.config.clone()).unique().collect()
}

/// One configuration's results on the seeds where every noise level succeeded.
struct Runs {
    by_seed: BTreeMap<u64, Vec<f64>>,
    failed: usize,
}

impl Runs {
    fn of(study: &Study, history: &History, goal: &Goal, config: &Config, fresh: bool) -> Option<Self> {
        let records = history
            .records()
            .filter(|record| record.job.phase.is_fresh() == fresh && record.job.trial.config == *config);
        let records = records.sorted_by_key(|record| (&record.job.trial.point.noise, record.job.trial.replicate));
        let scores =
            records.map(|record| (record.job.trial.point.seed, record.outcome.score(&goal.metric))).into_group_map();
        let failed = scores.values().flatten().filter(|score| score.is_none()).count();
        let any_ran = !scores.is_empty();
        let whole = scores.into_iter().filter(|(_, scores)| scores.len() >= study.outer.noise_points.len());
        let by_seed =
            whole.filter_map(|(seed, scores)| Some((seed, scores.into_iter().collect::<Option<_>>()?))).collect();
        any_ran.then_some(Self { by_seed, failed })
    }
}
