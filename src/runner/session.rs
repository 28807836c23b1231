//! A study that is open for writing: each event goes to the journal, and then counts in the history.

use std::time::SystemTime;

use itertools::Itertools;

use super::plan::{Next, Plan};
use crate::error::{Error, Result};
use crate::executor::masked;
use crate::history::{Event, Finished, History, Job, Measure, Opened, Outcome, Request};
use crate::journal::Journal;
use crate::study::Study;

/// What to do with results that measured something other than what a trial would measure now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnChange {
    /// Stop with an error.
    #[default]
    Refuse,
    /// Count them, as the change does not affect results.
    Keep,
    /// Set them aside, whether or not anything changed.
    StartAfresh,
}

impl OnChange {
    /// What the flags `--fresh` and `--keep-results` ask for.
    pub fn of_flags(fresh: bool, keep_results: bool) -> Self {
        match (fresh, keep_results) {
            (true, _) => Self::StartAfresh,
            (_, true) => Self::Keep,
            _ => Self::Refuse,
        }
    }
}

pub struct Session {
    pub study: Study,
    /// What the executor says that it is waiting for.
    pub waiting_for: Option<String>,
    history: History,
    journal: Option<Journal>,
    plan: Plan,
    notes: Vec<String>,
}

impl Session {
    /// A session that stores nothing.
    pub fn in_memory(study: Study) -> Self {
        Self {
            study,
            waiting_for: None,
            history: History::default(),
            journal: None,
            plan: Plan::default(),
            notes: Vec::new(),
        }
    }

    /// Resumes from the study's results folder, which it locks.
    pub fn stored(study: Study) -> Result<Self> {
        let mut history = History::default();
        let (journal, damage) = Journal::open(&study.results_folder(), |event| history.apply(&study, event))?;
        let notes = Vec::from_iter(super::load::left_out(&history, damage));
        Ok(Self { history, journal: Some(journal), notes, ..Self::in_memory(study) })
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub(super) fn note(&mut self, text: String) {
        self.notes.push(text);
    }

    /// What the user should hear that has happened since the last call.
    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notes)
    }

    /// What the stored trials measured.
    pub fn measure(&self) -> Option<&Measure> {
        self.history.opened().map(|opened| &opened.measure)
    }

    /// Declares what trials measure from now on.
    pub fn set_measure(&mut self, measure: Measure, on_change: OnChange) -> Result<()> {
        let changed = self.history.changed_parts(&measure).join(" and ");
        let afresh = match on_change {
            OnChange::StartAfresh => true,
            OnChange::Keep => false,
            OnChange::Refuse if changed.is_empty() => false,
            OnChange::Refuse if !self.has_succeeded() => true,
            OnChange::Refuse => {
                let count = self.history.records().len() + self.history.withheld().len();
                return Err(Error::input(format!("{changed} changed after {count} trials had run, so new results may not compare with theirs"))
                    .help("add `--fresh` to start over (the journal keeps them), or `--keep-results` if the change does not affect results. A file that trials write belongs in `outputs` under [trial]"));
            }
        };
        let keeps = on_change == OnChange::Keep && !self.history.withheld().is_empty();
        if afresh || keeps || self.measure() != Some(&measure) {
            self.record(Event::Opened(Opened { time: now(), measure, afresh, keeps, ..Opened::default() }))?;
        }
        Ok(())
    }

    /// Makes `plan` the one that `ask` follows.
    pub fn follow(&mut self, mut plan: Plan, workers: usize, retry_failed: bool) -> Result<()> {
        // If nothing has ever worked, the cause lay outside the trials, and the user has tried to mend it.
        if retry_failed || !self.has_succeeded() {
            let metric = self.history.goal(&self.study)?.metric;
            let pending: rustc_hash::FxHashSet<_> = self.history.pending().map(|job| &job.trial).collect();
            let failed = self.history.records().filter(|record| record.outcome.score(&metric).is_none());
            let jobs = failed.map(|record| &record.job).filter(|job| !pending.contains(&job.trial));
            plan.repeat(jobs.map(|job| Request { trial: job.trial.clone(), phase: job.phase }));
        }
        self.follow_by_hand(plan, workers)
    }

    /// As `follow`, where a failure that was told is final.
    pub fn follow_by_hand(&mut self, plan: Plan, workers: usize) -> Result<()> {
        let planned = plan.size(&self.study, &self.history);
        self.plan = plan;
        let measure = self.measure().cloned().unwrap_or_default();
        self.record(Event::Opened(Opened { time: now(), measure, planned, workers, ..Opened::default() }))
    }

    /// Whether the next trials depend on the results of those before.
    pub fn is_searching(&self) -> bool {
        self.plan.is_searching()
    }

    /// Starts up to `count` trials. None, with none pending, means that the plan is done.
    pub fn ask(&mut self, count: usize) -> Result<Vec<Job>> {
        let mut jobs = Vec::new();
        while jobs.len() < count {
            match self.plan.next(&self.study, &self.history, count - jobs.len())? {
                Next::Start(request) => {
                    let started = self.history.starting(&self.study, &request);
                    let id = started.id;
                    self.record(Event::Started(started))?;
                    let outside = || {
                        Error::failed(format!(
                            "trial {id} lies outside the study: {}",
                            self.study.space.describe(&request.trial.config)
                        ))
                    };
                    jobs.push(self.history.pending_job(id).ok_or_else(outside)?.clone());
                }
                Next::Begin(round) => {
                    self.notes.push(format!("Round {}: {}", self.history.rounds().len() + 1, round.note));
                    self.record(Event::Round(round))?;
                }
                Next::Stopped(reason) => {
                    self.notes.push(format!("The search ends: {reason}."));
                    self.record(Event::Stopped { reason, withheld: Vec::new() })?;
                }
                Next::Note(text) => self.notes.push(text),
                Next::Idle => break,
            }
        }
        Ok(jobs)
    }

    pub fn tell(&mut self, id: u64, mut outcome: Outcome) -> Result<()> {
        if let Some(failure) = &mut outcome.failure {
            (failure.reason, failure.detail) = (masked(&failure.reason), masked(&failure.detail));
        }
        self.record(Event::Finished(Finished { id, time: now(), outcome }))
    }

    /// Keeps the trials under way, and those that have `ended`, from counting. Returns how many they are.
    pub(super) fn withhold(&mut self, reason: &str, ended: Vec<u64>) -> Result<usize> {
        let withheld = self.history.pending().map(|job| job.id).chain(ended).sorted().dedup().collect_vec();
        let count = withheld.len();
        if count > 0 {
            self.record(Event::Stopped { reason: reason.into(), withheld })?;
        }
        Ok(count)
    }

    /// Checks a result that comes by hand, and so may be mistyped, before it is told for good.
    pub fn check_result(&self, id: u64, outcome: &Outcome) -> Result<()> {
        match self.history.pending_job(id) {
            Some(_) => self.history.check_names(&self.study, outcome),
            None if self.history.records().any(|record| record.job.id == id) => {
                Err(Error::input(format!("trial {id} already has its result")))
            }
            None => Err(Error::input(format!("no trial {id} is waiting for a result"))),
        }
    }

    /// Waits until the disk holds every event.
    pub fn sync(&mut self) -> Result<()> {
        self.journal.as_mut().map_or(Ok(()), Journal::sync)
    }

    /// Whether any trial has reported a finite number, under whatever name.
    fn has_succeeded(&self) -> bool {
        let mut outcomes = self.history.records().chain(self.history.withheld()).map(|record| &record.outcome);
        outcomes.any(|outcome| outcome.failure.is_none() && outcome.metrics.values().any(|value| value.is_finite()))
    }

    fn record(&mut self, event: Event) -> Result<()> {
        if let Some(journal) = &mut self.journal {
            journal.append(std::slice::from_ref(&event))?;
        }
        self.history.apply(&self.study, event);
        Ok(())
    }
}

fn now() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0.0, |since| since.as_millis() as f64 / 1000.0)
}
