//! What the named strategies share: each runs every configuration on the same outer points, and compares them by
//! the observed criterion.

use std::cmp::Ordering;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Room, Step};
use crate::analysis;
use crate::error::Result;
use crate::history::{History, Outcome, Phase, Request, Round, Trial};
use crate::space::{Config, Factor, Kind, SUBSAMPLE_SIZE, Space, Value};
use crate::stats::{Goal, Summary, plural};
use crate::study::{Point, Seeds, Study};

/// The seeds of each configuration where the study leaves them open: the fewest that give a usable STD.
const OPEN_SEEDS: usize = 3;

pub const NO_ROOM: &str = "the budget has no room for another configuration on all its seeds";

/// The configurations that have results, best first.
pub type Scores = IndexMap<Config, Score, FxBuildHasher>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Sound,
    BreaksLimit,
    Failed,
}

#[derive(Clone, Copy, Debug)]
pub struct Score {
    pub standing: Standing,
    /// The criterion turned so that lower is better. It is finite unless the configuration has `Failed`.
    pub loss: f64,
}

impl Score {
    pub const WORST: Self = Self { standing: Standing::Failed, loss: f64::INFINITY };

    pub fn compare(&self, other: &Self) -> Ordering {
        self.standing.cmp(&other.standing).then(self.loss.total_cmp(&other.loss))
    }

    pub fn beats(&self, other: &Self) -> bool {
        self.compare(other).is_lt()
    }
}

/// Scores as numbers for a model to fit, where a flawed configuration is a little worse than the worst sound one.
pub fn losses<'a>(scores: impl Iterator<Item = &'a Score> + Clone) -> Vec<f64> {
    let sound = scores.clone().filter(|score| score.standing == Standing::Sound).map(|score| score.loss);
    let (best, worst) = sound.minmax().into_option().unwrap_or((0.0, 0.0));
    let flawed = worst + if worst > best { 0.1 * (worst - best) } else { 1.0 };
    scores.map(|score| if score.standing == Standing::Sound { score.loss } else { flawed }).collect()
}

/// Puts a factor on these levels, of which there is at least one.
pub fn restrict(factor: &mut Factor, levels: Vec<Value>) {
    factor.kind = match levels.len() {
        1 => Kind::Constant,
        _ if factor.is_numeric() => Kind::Ordered,
        2 => Kind::Binary,
        _ => Kind::Nominal,
    };
    (factor.levels, factor.limits, factor.bell) = (levels, None, None);
}

/// The space at its largest subsample, which is where searches run.
pub fn at_full_size(space: &Space) -> Space {
    space.with_levels(|_, factor| {
        if factor.name == SUBSAMPLE_SIZE && factor.is_numeric() {
            restrict(factor, factor.levels.last().cloned().into_iter().collect());
        }
    })
}

pub struct Bench<'a> {
    pub study: &'a Study,
    pub history: &'a History,
    /// The study's space, at the largest subsample size.
    pub space: Space,
    pub room: Room,
    goal: Goal,
    points: Vec<Point>,
}

impl<'a> Bench<'a> {
    pub fn new(study: &'a Study, history: &'a History, room: Room) -> Result<Self> {
        let space = at_full_size(&study.space);
        let seeds = study.outer.seeds(study.seed()).take(seed_count(study, history));
        let points = seeds.flat_map(|seed| study.outer.points_of(seed)).collect();
        Ok(Self { study, history, space, room, goal: history.goal(study)?, points })
    }

    /// How many configurations these trials pay for.
    pub fn affordable(&self, trials: usize) -> usize {
        trials / self.points.len()
    }

    /// The numbers of the rounds that a strategy began.
    pub fn rounds_of(&self, strategy: &str) -> Vec<u32> {
        let rounds = (1..).zip(self.history.rounds());
        rounds.filter(|(_, round)| round.strategy == strategy).map(|(number, _)| number).collect()
    }

    pub fn is_in_round_of(&self, strategy: &str) -> bool {
        self.history.rounds().last().is_some_and(|round| round.strategy == strategy)
    }

    pub fn begin(&self, strategy: &str, note: &str) -> Step {
        let noun = if self.study.outer.noise_points.len() > 1 { "outer point" } else { "seed" };
        let note = format!("{note}; each configuration runs on {}", plural(self.points.len(), noun));
        Step::Begin(Round { strategy: strategy.into(), note })
    }

    fn trials<'s>(&'s self, config: &'s Config) -> impl Iterator<Item = Trial> + 's {
        self.points.iter().map(|point| Trial { config: config.clone(), point: point.clone(), replicate: 0 })
    }

    /// Whether all of the configuration's trials have started.
    pub fn has_started(&self, config: &Config) -> bool {
        self.trials(config).all(|trial| self.history.contains(&trial))
    }

    pub fn has_finished(&self, config: &Config) -> bool {
        self.trials(config).all(|trial| self.history.record(&trial).is_some())
    }

    /// The step that starts what these configurations still lack, or `None` if they lack nothing.
    ///
    /// It begins no configuration that the budget cannot finish, as one with fewer seeds could win by luck.
    pub fn run(&self, configs: impl IntoIterator<Item = Config>) -> Option<Step> {
        // Growing batches keep the cost of skipping what has run in proportion to the study.
        let batch = self.room.idle.max(64).max(self.history.used() / 4);
        let mut requests = Vec::new();
        for config in configs {
            let missing = self.trials(&config).filter(|trial| !self.history.contains(trial)).collect_vec();
            let is_first = self.history.used() == 0 && requests.is_empty();
            if requests.len() + missing.len() > self.room.left && !is_first {
                return Some(if requests.is_empty() { Step::Stop(NO_ROOM.into()) } else { Step::Run(requests) });
            }
            requests.extend(missing.into_iter().map(|trial| Request { trial, phase: Phase::Design }));
            if requests.len() >= batch {
                break;
            }
        }
        (!requests.is_empty()).then_some(Step::Run(requests))
    }

    /// The configurations that the latest round has begun, finished or not.
    pub fn begun(&self) -> Vec<Config> {
        let jobs = self.history.records().map(|record| &record.job).chain(self.history.pending());
        let own = jobs.filter(|job| job.round as usize == self.history.rounds().len() && job.phase == Phase::Design);
        own.map(|job| &job.trial.config).filter(|config| self.space.admits(config)).unique().cloned().collect()
    }

    pub fn scores(&self) -> Scores {
        self.scores_before(u32::MAX)
    }

    /// The scores as they stood when a round began, of the configurations with the most results on the shared points.
    pub fn scores_before(&self, round: u32) -> Scores {
        let points: FxHashSet<_> = self.points.iter().collect();
        let mut outcomes = IndexMap::<&Config, Vec<&Outcome>, FxBuildHasher>::default();
        for record in self.history.records().filter(|record| record.job.round < round && !record.job.phase.is_fresh()) {
            let trial = &record.job.trial;
            if trial.replicate == 0 && points.contains(&trial.point) {
                outcomes.entry(&trial.config).or_default().push(&record.outcome);
            }
        }
        outcomes.retain(|config, _| self.space.admits(config));
        let most = outcomes.values().map(Vec::len).max();
        outcomes.retain(|_, outcomes| Some(outcomes.len()) == most);

        let complete = |outcomes: &Vec<&Outcome>| {
            self.summary(outcomes, &self.goal.metric).filter(|summary| summary.n == outcomes.len())
        };
        let losses = analysis::losses(&self.goal, &outcomes.values().map(complete).collect_vec(), |_| true);
        let scores = outcomes
            .iter()
            .zip(losses)
            .map(|((config, outcomes), loss)| ((*config).clone(), self.score(outcomes, loss)));
        scores.sorted_by(|a, b| a.1.compare(&b.1).then_with(|| a.0.cmp(&b.0))).collect()
    }

    /// Sorted first, so that rounding does not depend on which worker was faster.
    fn summary(&self, outcomes: &[&Outcome], metric: &str) -> Option<Summary> {
        Summary::of(outcomes.iter().filter_map(|outcome| outcome.score(metric)).sorted_by(f64::total_cmp))
    }

    fn score(&self, outcomes: &[&Outcome], loss: f64) -> Score {
        let mean = |metric: &str| self.summary(outcomes, metric).map(|summary| summary.mean);
        let standing = match self.goal.limits.iter().all(|limit| limit.holds(mean(&limit.metric))) {
            _ if loss == f64::INFINITY => Standing::Failed,
            true => Standing::Sound,
            false => Standing::BreaksLimit,
        };
        Score { standing, loss: loss.max(-1e100) }
    }
}

fn seed_count(study: &Study, history: &History) -> usize {
    /// A long list of seeds is cut to leave the budget this many configurations, but not below the usual five seeds.
    const LEAST_CONFIGS: usize = 8;
    let has_run_design = || history.records().any(|record| record.job.phase == Phase::Design && record.job.round == 0);
    let most = match (&study.outer.seeds, study.search.budget) {
        (Seeds::Open, _) if !has_run_design() => OPEN_SEEDS,
        (_, Some(budget)) => (budget / (LEAST_CONFIGS * study.outer.noise_points.len())).max(5),
        (_, None) => usize::MAX,
    };
    study.outer.seed_count().min(most)
}
