//! What has happened in a study: a fold of its events, the same while it runs and when it resumes.

mod event;
mod observations;
mod trial;

use std::collections::BTreeMap;

pub use event::{Event, Finished, Measure, Opened, Round, Started};
use indexmap::{IndexMap, IndexSet};
pub use observations::{Observations, Row};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
pub use trial::{Failure, FailureKind, Job, Metrics, Outcome, Phase, Record, Request, Trial};

use crate::error::Result;
use crate::space::{Settings, Space, Value};
use crate::stats::Goal;
use crate::study::{Point, Study};

#[derive(Clone, Debug, Default)]
pub struct History {
    /// In the order in which they first finished; a trial that was run again has its latest outcome.
    records: IndexMap<Trial, Record, FxBuildHasher>,
    pending: BTreeMap<u64, Job>,
    pending_ids: FxHashMap<Trial, u64>,
    /// The names that successful trials reported.
    metrics: IndexSet<String>,
    rounds: Vec<Round>,
    sittings: Vec<usize>,
    last_id: u64,
    opened: Option<Opened>,
    stop_reason: Option<String>,
    set_aside: usize,
    /// The ids of the trials that ran while an input changed, and the records of those that have finished.
    doubtful: FxHashSet<u64>,
    withheld: Vec<Record>,
    clock: f64,
    clock_at_opening: f64,
}

impl History {
    pub fn apply(&mut self, study: &Study, event: Event) {
        match event {
            Event::Opened(opened) => self.open(opened),
            Event::Round(round) => self.rounds.push(round),
            Event::Started(started) => self.start(study, &started),
            Event::Finished(finished) => self.finish(study, finished),
            Event::Stopped { reason, withheld } if withheld.is_empty() => self.stop_reason = Some(reason),
            Event::Stopped { withheld, .. } => self.withhold(withheld),
        }
    }

    fn open(&mut self, opened: Opened) {
        if opened.afresh {
            *self = Self { last_id: self.last_id, ..Self::default() };
        }
        self.doubtful.clear();
        std::mem::take(&mut self.withheld).into_iter().filter(|_| opened.keeps).for_each(|record| self.count(record));
        self.sittings.push(self.records.len());
        (self.opened, self.clock_at_opening, self.stop_reason) = (Some(opened), self.clock, None);
    }

    fn withhold(&mut self, ids: Vec<u64>) {
        self.doubtful.extend(ids);
        let finished = self.records.extract_if(.., |_, record| self.doubtful.contains(&record.job.id));
        self.withheld.extend(finished.map(|(_, record)| record));
        // A trial that was run again stood among those of an earlier command.
        self.sittings.iter_mut().for_each(|finished| *finished = self.records.len().min(*finished));
        self.stop_reason = None;
    }

    fn start(&mut self, study: &Study, started: &Started) {
        self.last_id = self.last_id.max(started.id);
        let Some(trial) = trial_in(study, started) else { return };
        if let Some(abandoned) = self.pending_ids.insert(trial.clone(), started.id) {
            self.pending.remove(&abandoned);
        }
        let round = match self.records.get(&trial) {
            Some(earlier) => earlier.job.round,
            None if matches!(started.phase, Phase::Design | Phase::Search) => self.rounds.len() as u32,
            None => 0,
        };
        self.pending.insert(started.id, Job { id: started.id, trial, phase: started.phase, round });
    }

    fn finish(&mut self, study: &Study, Finished { id, time, mut outcome }: Finished) {
        let Some(job) = self.pending.remove(&id) else {
            self.set_aside += 1;
            return;
        };
        self.pending_ids.remove(&job.trial);
        study.goal.add_weighted(&mut outcome.metrics);
        if let Some(opened) = &self.opened {
            self.clock = self.clock.max(self.clock_at_opening + time - opened.time);
        }
        let record = Record { job, outcome, clock: self.clock };
        if self.doubtful.contains(&id) { self.withheld.push(record) } else { self.count(record) }
    }

    fn count(&mut self, record: Record) {
        for name in record.outcome.metrics.keys().filter(|_| record.outcome.failure.is_none()) {
            if !self.metrics.contains(name) {
                self.metrics.insert(name.clone());
            }
        }
        self.records.insert(record.job.trial.clone(), record);
    }

    /// The event that starts a request as the study's next trial.
    pub fn starting(&self, study: &Study, Request { trial, phase }: &Request) -> Started {
        let active = |space: &Space, values: &[Value]| -> Settings {
            let mut settings = space.settings(values);
            settings.retain(|_, value| !value.is_absent());
            settings
        };
        Started {
            id: self.last_id + 1,
            factors: active(&study.space, &trial.config),
            seed: trial.point.seed,
            noise: active(&study.outer.noise, &trial.point.noise),
            replicate: trial.replicate,
            phase: *phase,
            off_levels: !study.space.admits(&trial.config),
        }
    }

    /// The finished trials, failed ones included.
    pub fn records(&self) -> impl ExactSizeIterator<Item = &Record> + DoubleEndedIterator + Clone {
        self.records.values()
    }

    pub fn record(&self, trial: &Trial) -> Option<&Record> {
        self.records.get(trial)
    }

    /// Whether any trial has a finite value of this metric.
    pub fn has_score(&self, metric: &str) -> bool {
        self.records().any(|record| record.outcome.score(metric).is_some())
    }

    /// The finished trials that do not count, as an input changed while they ran.
    pub fn withheld(&self) -> &[Record] {
        &self.withheld
    }

    /// The trials that started and have not finished, oldest first.
    pub fn pending(&self) -> impl ExactSizeIterator<Item = &Job> + Clone {
        self.pending.values()
    }

    pub fn pending_job(&self, id: u64) -> Option<&Job> {
        self.pending.get(&id)
    }

    /// Whether the trial has finished or is under way.
    pub fn contains(&self, trial: &Trial) -> bool {
        self.records.contains_key(trial) || self.pending_ids.contains_key(trial)
    }

    /// How many trials have finished or are under way, which is what a budget caps.
    pub fn used(&self) -> usize {
        self.records.len() + self.pending_ids.keys().filter(|trial| !self.records.contains_key(*trial)).count()
    }

    pub fn rounds(&self) -> &[Round] {
        &self.rounds
    }

    /// How many trials had finished when each command began.
    pub fn sittings(&self) -> &[usize] {
        &self.sittings
    }

    /// How the latest command began.
    pub fn opened(&self) -> Option<&Opened> {
        self.opened.as_ref()
    }

    /// The parts of what the trials measured that are no longer so.
    pub fn changed_parts(&self, now: &Measure) -> Vec<&str> {
        let earlier = self.opened.iter().flat_map(|opened| &opened.measure);
        earlier.filter(|(part, was)| now.get(*part) != Some(was)).map(|(part, _)| part.as_str()).collect()
    }

    /// Why the latest design or search ended, if it has.
    pub fn stop_reason(&self) -> Option<&str> {
        self.stop_reason.as_deref()
    }

    /// How many finished trials the study no longer describes, as after a level was removed.
    pub fn set_aside(&self) -> usize {
        self.set_aside
    }

    /// The study's goal for the metrics that its trials have reported so far. Until the metric that it
    /// names appears, trials without it have failed, which is no reason to doubt the name.
    pub fn goal(&self, study: &Study) -> Result<Goal> {
        match &study.goal.metric {
            Some(metric) if !self.metrics.contains(metric) => study.goal.resolve(&[]),
            _ => self.checked_goal(study),
        }
    }

    /// Whether the goal could still tell which metric counts if this outcome were added.
    pub fn check_names(&self, study: &Study, outcome: &Outcome) -> Result<()> {
        let mut own = outcome.metrics.clone();
        study.goal.add_weighted(&mut own);
        let known = self.metrics.iter().filter(|_| study.goal.metric.is_none());
        let names: IndexSet<&str> = known.chain(own.keys()).map(String::as_str).collect();
        study.goal.resolve(&Vec::from_iter(names)).map(drop)
    }

    /// As `goal`, where a name that no trial has reported is a mistake.
    pub fn checked_goal(&self, study: &Study) -> Result<Goal> {
        let reported: Vec<&str> = self.metrics.iter().map(String::as_str).collect();
        study.goal.resolve(&reported).map_err(|error| study.locate(error.at("goal")))
    }
}

/// The trial in terms of today's study, unless an edit of the study has left it outside.
fn trial_in(study: &Study, started: &Started) -> Option<Trial> {
    let config = study.space.arrange(&started.factors)?;
    let noise = study.outer.noise.arrange(&started.noise).filter(|noise| study.outer.noise.admits(noise))?;
    let is_of_baseline = matches!(started.phase, Phase::Baseline | Phase::Control);
    let belongs = study.space.admits(&config)
        || study.baseline.as_ref() == Some(&config)
        || (started.off_levels && !is_of_baseline && differs_only_in_numbers(&study.space, &config));
    belongs.then_some(Trial { config, point: Point { seed: started.seed, noise }, replicate: started.replicate })
}

fn differs_only_in_numbers(space: &Space, values: &[Value]) -> bool {
    space.factors().iter().zip(values).enumerate().all(|(at, (factor, value))| match space.is_active(at, values) {
        true => factor.admits(value) || (factor.is_numeric() && factor.to_unit(value).is_some()),
        false => value.is_absent(),
    }) && !space.exclusions().iter().any(|condition| condition.holds(values))
}
