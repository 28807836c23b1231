//! How a study went: its rounds, and the best result so far.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use super::Status;
use super::results::Results;
use crate::history::{History, Record};
use crate::numerics::thinning::thinned;
use crate::space::{Config, Settings};
use crate::stats::Summary;
use crate::study::Study;

const MOST_TRIALS_KEPT: usize = 1000;
const MOST_ADVANCES: usize = 200;
/// More than a chart shows, as a model may rank them otherwise.
const MOST_CURVES: usize = 20;
/// Fewer trials than this say too little of a configuration's STD to call it the best, if others have more.
const TRIALS_TO_LEAD: usize = 3;

/// The order in which a study learnt what it knows. Confirmation trials are no part of it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Course {
    pub trials: usize,
    /// Seconds of running, pauses left out.
    pub seconds: f64,
    pub rounds: Vec<Round>,
    pub stop_reason: Option<String>,
    /// Each time that a better configuration was first tried.
    pub best_so_far: Vec<Advance>,
    /// The successful trials in their order, or an even selection of them.
    #[serde(skip)]
    pub results: Vec<TrialResult>,
    /// How many successful trials `results` stands for.
    #[serde(skip)]
    pub successes: usize,
    /// The curves of the leading configurations, best first.
    #[serde(skip)]
    pub roc: Vec<Roc>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Round {
    /// Counts from 1.
    pub number: usize,
    pub strategy: String,
    pub note: String,
    pub trials: usize,
    #[serde(skip)]
    pub configs: Vec<Config>,
    /// The best configuration of this round and of those before it.
    pub best: Option<Standing>,
}

/// A configuration as all of its trials judge it.
#[derive(Clone, Debug, Serialize)]
pub struct Standing {
    #[serde(skip)]
    pub config: Config,
    pub factors: Settings,
    pub n: usize,
    pub mean: f64,
    pub std: Option<f64>,
    /// The goal's criterion, or the MEAN where no configuration's trials define that.
    pub criterion: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Advance {
    /// Counts finished trials from 1.
    pub trial: usize,
    pub seconds: f64,
    #[serde(flatten)]
    pub best: Standing,
}

#[derive(Clone, Debug)]
pub struct TrialResult {
    pub trial: usize,
    pub seconds: f64,
    pub config: Config,
    pub value: f64,
}

/// The ROC curves of one trial of a configuration, as (false, true) positive rates.
#[derive(Clone, Debug)]
pub struct Roc {
    pub config: Config,
    pub seed: u64,
    pub validation: Vec<[f32; 2]>,
    pub training: Vec<[f32; 2]>,
}

/// The trials of one configuration.
struct Tried<'a> {
    /// The position of the first among the study's.
    first: usize,
    records: Vec<&'a Record>,
}

type ByConfig<'a> = IndexMap<&'a Config, Tried<'a>, FxBuildHasher>;

/// A configuration that may be called the best.
struct Contender<'a> {
    tried: &'a Tried<'a>,
    summary: Summary,
    criterion: f64,
    loss: f64,
}

pub(super) fn of(study: &Study, history: &History, results: &Results) -> Course {
    let goal = results.goal;
    let records = history.records().filter(|record| !record.job.phase.is_fresh()).collect_vec();
    let mut tried = ByConfig::default();
    for (first, record) in records.iter().enumerate() {
        let entry = tried.entry(&record.job.trial.config);
        entry.or_insert_with(|| Tried { first, records: Vec::new() }).records.push(record);
    }
    let contenders = contenders(results, &tried);
    let successes = records.iter().enumerate().filter_map(|(at, record)| {
        let (value, config) = (record.outcome.score(&goal.metric)?, record.job.trial.config.clone());
        Some(TrialResult { trial: at + 1, seconds: record.clock, config, value })
    });
    let successes = successes.collect_vec();
    Course {
        trials: records.len(),
        seconds: records.iter().map(|record| record.clock).fold(0.0, f64::max),
        rounds: rounds(study, history, &contenders),
        stop_reason: history.stop_reason().map(String::from),
        best_so_far: advances(study, &contenders),
        successes: successes.len(),
        results: thinned(successes.into_iter(), MOST_TRIALS_KEPT).collect(),
        roc: leading_curves(&contenders),
    }
}

/// The configurations that could be recommended and have enough trials, none failed, in the order first tried.
fn contenders<'a>(results: &Results, tried: &'a ByConfig<'a>) -> Vec<Contender<'a>> {
    let goal = results.goal;
    let sound = results.places.iter().positions(|place| place.status <= Status::RunOnce);
    let complete = sound.filter_map(|at| Some((tried.get(results.config(at))?, *results.summary(at)?)));
    let complete = complete.sorted_unstable_by_key(|(tried, _)| tried.first).collect_vec();
    let enough = complete.iter().map(|(_, summary)| summary.n.min(TRIALS_TO_LEAD)).max().unwrap_or(0);
    let complete = complete.into_iter().filter(|(_, summary)| summary.n >= enough).collect_vec();
    let has_criterion = complete.iter().any(|(_, summary)| goal.observed(summary).is_some());
    let contenders = complete.into_iter().filter_map(|(tried, summary)| {
        let (criterion, loss) = match has_criterion {
            true => goal.observed(&summary).map(|criterion| (criterion, goal.turn(criterion)))?,
            false => (summary.mean, goal.mean_loss(summary.mean)),
        };
        Some(Contender { tried, summary, criterion, loss })
    });
    contenders.collect()
}

fn advances(study: &Study, contenders: &[Contender<'_>]) -> Vec<Advance> {
    let mut leaders: Vec<&Contender<'_>> = Vec::new();
    for contender in contenders {
        if leaders.last().is_none_or(|leader| contender.loss < leader.loss) {
            leaders.push(contender);
        }
    }
    let advance = |leader: &Contender<'_>| Advance {
        trial: leader.tried.first + 1,
        seconds: leader.tried.records[0].clock,
        best: leader.standing(study),
    };
    thinned(leaders.into_iter(), MOST_ADVANCES).map(advance).collect()
}

fn rounds(study: &Study, history: &History, contenders: &[Contender<'_>]) -> Vec<Round> {
    let jobs = history.records().map(|record| &record.job).into_group_map_by(|job| job.round as usize);
    let newcomers = contenders.iter().into_group_map_by(|contender| contender.tried.records[0].job.round as usize);
    let best_new = |number: usize| newcomers.get(&number).into_iter().flatten().copied();
    let better = |a: &&Contender<'_>, b: &&Contender<'_>| a.loss.total_cmp(&b.loss);
    let mut best = best_new(0).min_by(better);
    let rounds = history.rounds().iter().zip(1..).map(|(round, number)| {
        let jobs = jobs.get(&number).map_or(&[][..], Vec::as_slice);
        best = best.into_iter().chain(best_new(number)).min_by(better);
        Round {
            number,
            strategy: round.strategy.clone(),
            note: round.note.clone(),
            trials: jobs.len(),
            configs: jobs.iter().map(|job| &job.trial.config).unique().cloned().collect(),
            best: best.map(|best| best.standing(study)),
        }
    });
    rounds.collect()
}

fn leading_curves(contenders: &[Contender<'_>]) -> Vec<Roc> {
    let with_curves = contenders.iter().filter_map(|contender| {
        let drawn = contender.tried.records.iter().filter(|record| record.outcome.curves.contains_key("roc"));
        Some((
            contender.loss,
            *drawn.min_by_key(|record| (record.job.trial.point.seed, &record.job.trial.point.noise))?,
        ))
    });
    let leading = with_curves.k_smallest_by(MOST_CURVES, |a, b| a.0.total_cmp(&b.0));
    leading
        .map(|(_, Record { job, outcome, .. })| {
            let curve = |name: &str| outcome.curves.get(name).cloned().unwrap_or_default();
            let (config, seed) = (job.trial.config.clone(), job.trial.point.seed);
            Roc { config, seed, validation: curve("roc"), training: curve("train_roc") }
        })
        .collect()
}

impl Contender<'_> {
    fn standing(&self, study: &Study) -> Standing {
        let (config, Summary { n, mean, std, .. }) = (self.tried.records[0].job.trial.config.clone(), self.summary);
        Standing { factors: study.space.settings(&config), config, n, mean, std, criterion: self.criterion }
    }
}

#[cfg(test)]
mod tests;
