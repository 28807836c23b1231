//! The results outer point by outer point.

use itertools::Itertools;
use serde::Serialize;

use super::blocks::Blocks;
use super::results::Results;
use super::tally::{Reading, summary_of};
use crate::history::Record;
use crate::space::{Config, Value};
use crate::stats::{Direction, Summary, jackknife_interval};

const MOST_POINTS_SHOWN: usize = 50;
const MOST_CONFIGURATIONS_SHOWN: usize = 8;

/// How much the choice depends on the seed. A "seed" is here any outer point.
#[derive(Clone, Debug, Serialize)]
pub struct Seeds {
    /// The outer points shown, at most 50: "11223", or "seed=1 fold=2".
    pub labels: Vec<String>,
    /// The leading configurations, best first.
    pub top: Vec<SeedResults>,
    /// The baseline's result at each of `labels`; empty without a baseline.
    pub baseline: Vec<Option<f64>>,
    /// At how many outer points two or more candidates ran.
    pub compared: usize,
    /// How many different configurations were best at those.
    pub winners: usize,
    /// At how many of them the recommended configuration was best, ties included.
    pub recommended_wins: usize,
    /// The share of the variance within configurations that all of them have in common.
    pub shared_variance: Option<f64>,
    pub lead: Option<Lead>,
    /// The outer points behind `labels`.
    #[serde(skip)]
    shown: Vec<Config>,
}

/// How much better the winner's criterion is than the runner-up's, on the outer points that they share.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Lead {
    pub points: usize,
    pub size: f64,
    /// At 95%.
    pub interval: [f64; 2],
}

/// One configuration's results.
#[derive(Clone, Debug, Serialize)]
pub struct SeedResults {
    /// A position in `configurations`.
    pub configuration: usize,
    /// One for each of `Seeds::labels`.
    pub values: Vec<Option<f64>>,
}

impl Seeds {
    /// `None` without outer factors or without results.
    pub(super) fn of(results: &Results, blocks: &Blocks) -> Option<Self> {
        let Results { observations, tally, places, .. } = results;
        if observations.outer.factors().is_empty() || results.candidates().is_empty() {
            return None;
        }
        let top = results.candidates().take(MOST_CONFIGURATIONS_SHOWN);
        let points =
            top.clone().flat_map(|position| tally.readings(places[position].config)).map(|reading| reading.point);
        let mut points = points.unique().take(MOST_POINTS_SHOWN).collect_vec();
        points.sort_unstable();
        let seed_results = |configuration: usize| {
            let own = tally.by_point(places[configuration].config).map(|own| (own[0].point, mean_of(own)));
            let own: std::collections::HashMap<_, _> = own.collect();
            SeedResults { configuration, values: points.iter().map(|point| own.get(point).copied()).collect() }
        };
        let shown = points.iter().map(|point| observations.points[*point as usize].clone()).collect_vec();
        let only_seeds = observations.outer.varying().all(|(at, _)| at == 0);
        let label = |point: &Config| if only_seeds { point[0].to_string() } else { observations.outer.describe(point) };
        let winners = winners_by_point(results);
        Some(Self {
            labels: shown.iter().map(label).collect(),
            top: top.map(seed_results).collect(),
            baseline: Vec::new(),
            compared: winners.len(),
            winners: winners.iter().unique().count(),
            recommended_wins: winners.iter().filter(|winner| **winner == 0).count(),
            shared_variance: blocks.shared_variance,
            lead: lead(results),
            shown,
        })
    }

    pub(super) fn add_baseline<'a>(&mut self, records: impl Iterator<Item = &'a Record>, metric: &str) {
        let scores = records.filter_map(|record| {
            let point = &record.job.trial.point;
            let values = [Value::Int(point.seed as i64)].into_iter().chain(point.noise.iter().cloned());
            Some((values.collect::<Config>(), record.outcome.score(metric)?))
        });
        let scores = scores.into_group_map();
        let mean = |point| Some(Summary::of(scores.get(point)?.iter().copied())?.mean);
        if !scores.is_empty() {
            self.baseline = self.shown.iter().map(mean).collect();
        }
    }
}

fn mean_of(readings: &[Reading]) -> f64 {
    readings.iter().map(|reading| reading.value).sum::<f64>() / readings.len() as f64
}

/// The position of the best candidate at each outer point that several met; the higher ranked in a tie.
fn winners_by_point(results: &Results) -> Vec<usize> {
    #[derive(Clone)]
    struct Contest {
        entrants: usize,
        least: f64,
        winner: usize,
    }
    if results.goal.direction == Direction::Target && results.goal.target.is_none() {
        return Vec::new();
    }
    let mut contests =
        vec![Contest { entrants: 0, least: f64::INFINITY, winner: 0 }; results.observations.points.len()];
    for position in results.candidates() {
        for readings in results.tally.by_point(results.places[position].config) {
            let (contest, loss) =
                (&mut contests[readings[0].point as usize], results.goal.mean_loss(mean_of(readings)));
            contest.entrants += 1;
            if loss < contest.least {
                (contest.least, contest.winner) = (loss, position);
            }
        }
    }
    contests.into_iter().filter(|contest| contest.entrants > 1).map(|contest| contest.winner).collect()
}

/// The jackknife leaves out groups of outer points, which keeps the pairing.
fn lead(results: &Results) -> Option<Lead> {
    const MOST_GROUPS: usize = 30;
    let runner_up = results.candidates().nth(1)?;
    let pairs = results.tally.paired(results.places[0].config, results.places[runner_up].config);
    let groups = pairs.len().min(MOST_GROUPS);
    let lead_without = |group: Option<usize>| {
        let kept = || pairs.iter().enumerate().filter(|(at, _)| Some(at % groups) != group);
        let value = |side: usize| results.goal.observed(&summary_of(kept().map(|(_, pair)| pair[side]))?);
        Some(results.goal.turn(value(1)? - value(0)?))
    };
    let size = lead_without(None)?;
    let without: Vec<f64> = (0..groups).map(|group| lead_without(Some(group))).collect::<Option<_>>()?;
    Some(Lead { points: pairs.len(), size, interval: jackknife_interval(size, without)? })
}
