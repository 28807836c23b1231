//! The rules that end a search before its budget does.

use std::time::{Duration, Instant};

use crate::analysis;
use crate::error::Result;
use crate::history::History;
use crate::study::{SearchSpec, Study};

/// Before this many trials, a winner that has run only once may owe its score to one lucky seed.
const TRIALS_TO_TRUST: usize = 12;
/// A large study is checked only when it has grown by one part in this many.
const CHECK_SHARE: usize = 200;

pub struct Stopping {
    began: Instant,
    time: Option<Duration>,
    stop_at: Option<f64>,
    patience: Option<usize>,
    /// Naming the winner may fit a model, so it is done only for new results.
    next_check: usize,
}

impl Stopping {
    pub fn of(spec: &SearchSpec) -> Result<Self> {
        let time = spec.duration()?;
        Ok(Self { began: Instant::now(), time, stop_at: spec.stop_at, patience: spec.patience, next_check: 1 })
    }

    pub fn reason(&mut self, study: &Study, history: &History) -> Result<Option<String>> {
        if let Some(time) = self.time.filter(|time| self.began.elapsed() >= *time) {
            return Ok(Some(format!("the time of {} is up", humantime::format_duration(time))));
        }
        let finished = history.records().len();
        if (self.stop_at.is_none() && self.patience.is_none()) || finished < self.next_check {
            return Ok(None);
        }
        self.next_check = finished + 1 + finished / CHECK_SHARE;
        let Some((winner, criterion)) = analysis::winner(study, history)? else { return Ok(None) };
        let configs =
            history.records().filter(|record| !record.job.phase.is_fresh()).map(|record| &record.job.trial.config);
        let is_trusted = finished >= TRIALS_TO_TRUST || configs.clone().filter(|config| **config == winner).count() > 1;
        let goal = history.goal(study)?;
        if let Some(value) = self.stop_at.filter(|value| is_trusted && goal.turn(criterion) <= goal.turn(*value)) {
            return Ok(Some(format!("the criterion reached {value}")));
        }
        let since_found = configs.skip_while(|config| **config != winner).skip(1).count();
        let stagnant = self.patience.filter(|patience| since_found >= *patience);
        Ok(stagnant.map(|patience| format!("stagnation: {patience} trials brought no better configuration")))
    }
}
