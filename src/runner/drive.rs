//! The loop: keep the executor busy with a session's trials until its plan is done.

use std::time::Duration;

use super::Session;
use crate::error::{Error, Result};
use crate::executor::{self, Change, Executor, Interrupt};
use crate::history::{Job, Outcome};

/// How soon an interrupt is noticed, and how often `watch` is called while nothing finishes.
const HEARTBEAT: Duration = Duration::from_millis(100);
/// So many failures with no success mean a broken trial, far more often than bad luck.
const FAILURES_TO_GIVE_UP: usize = 8;

/// Runs the session's plan, calling `watch` as it goes. It also ends, without an error, if the
/// first trials all fail: see `check_any_succeeded`.
pub fn drive(
    session: &mut Session,
    executor: &mut dyn Executor,
    interrupt: &Interrupt,
    watch: &mut dyn FnMut(&mut Session),
) -> Result<()> {
    let give_up_at = session.history().records().len() + FAILURES_TO_GIVE_UP;
    let mut driver = Driver { session, executor, give_up_at, last_hopes: None, halt: None };
    let driven = driver.keep_busy(interrupt, watch);
    let last = driver.executor.stop();
    let recorded = driver.record(last);
    let halt = driver.halt.map_or(Ok(()), Err);
    watch(session);
    driven.and(recorded).and(session.sync()).and(halt)
}

struct Driver<'a> {
    session: &'a mut Session,
    executor: &'a mut dyn Executor,
    /// The size of the study at which it is given up, unless a trial has succeeded.
    give_up_at: usize,
    /// The trials that were running then. Failures tend to be quick, so these may be the sound ones.
    last_hopes: Option<Vec<u64>>,
    /// Why no more trials start. Those under way may have cost hours, and get to finish.
    halt: Option<Error>,
}

impl Driver<'_> {
    fn keep_busy(&mut self, interrupt: &Interrupt, watch: &mut dyn FnMut(&mut Session)) -> Result<()> {
        self.session.history().goal(&self.session.study)?;
        self.resume()?;
        let mut has_news = true;
        while !interrupt.is_raised() {
            if has_news
                && self.halt.is_none()
                && let Err(error) = self.start_more()
            {
                self.halt(error);
            }
            if self.session.history().pending().len() == 0 || self.is_hopeless() {
                return Ok(());
            }
            self.session.waiting_for = self.executor.status();
            watch(self.session);
            let ended = self.executor.wait(HEARTBEAT)?;
            has_news = !ended.is_empty();
            self.record(ended)?;
        }
        Err(Error::interrupted())
    }

    fn resume(&mut self) -> Result<()> {
        let mut unfinished: Vec<Job> = self.session.history().pending().cloned().collect();
        let found: rustc_hash::FxHashSet<u64> = self.executor.reattach(&unfinished)?.into_iter().collect();
        unfinished.retain(|job| !found.contains(&job.id));
        self.executor.start(unfinished)
    }

    fn start_more(&mut self) -> Result<()> {
        let (history, capacity) = (self.session.history(), self.executor.capacity());
        // A goal that cannot tell which metric counts halts a study here, at its first result.
        let metric = history.goal(&self.session.study)?.metric;
        if history.records().len() >= self.give_up_at && !history.has_score(&metric) {
            self.last_hopes.get_or_insert_with(|| history.pending().take(capacity).map(|job| job.id).collect());
            return Ok(());
        }
        self.last_hopes = None;
        let room = if self.session.is_searching() { capacity } else { self.executor.backlog() };
        let idle = room.saturating_sub(history.pending().len());
        let jobs = self.session.ask(idle)?;
        self.executor.start(jobs)
    }

    fn is_hopeless(&self) -> bool {
        let has_ended = |id: &u64| self.session.history().pending_job(*id).is_none();
        self.halt.is_none() && self.last_hopes.as_ref().is_some_and(|hopes| hopes.iter().all(has_ended))
    }

    /// Changes to files go first, so that no outcome that they cast doubt on ever counts.
    fn record(&mut self, ended: Vec<(u64, Outcome)>) -> Result<()> {
        for change in self.executor.take_changes() {
            match change {
                Change::Edited { file, ended } => {
                    let reason = format!("{file} changed while trials ran");
                    let count = self.session.withhold(&reason, ended)?;
                    self.halt(Error::input(format!("{reason}, so the {count} that may have read either version are withheld")).help(
                        "undo the change to run them again, or add `--keep-results` to count them, or `--fresh` to start \
                         over. If trials write the file, list it as `outputs` under [trial]",
                    ));
                }
                Change::Written { file } => {
                    self.session.note(format!("Trials write {file}, so it is no longer compared between runs."));
                }
                Change::Unexplained { file } => self.session.note(format!(
                    "{file} changed while trials ran. Unless they wrote it, these results mix two versions of it."
                )),
            }
        }
        ended.into_iter().try_for_each(|(id, outcome)| self.session.tell(id, outcome))
    }

    fn halt(&mut self, error: Error) {
        let under_way = self.session.history().pending().len();
        if self.halt.is_none() && under_way > 0 {
            let cause = error.message();
            self.session.note(format!(
                "No more trials start: {cause}. Waiting for the {under_way} under way; Ctrl-C ends them."
            ));
        }
        self.halt.get_or_insert(error);
    }
}

/// An error that shows how a trial failed, if all did.
pub fn check_any_succeeded(session: &Session) -> Result<()> {
    let (study, history) = (&session.study, session.history());
    let metric = history.checked_goal(study)?.metric;
    let first = history.records().min_by_key(|record| record.job.id).filter(|_| !history.has_score(&metric));
    let Some((record, failure)) = first.and_then(|record| Some((record, record.outcome.failure_for(&metric)?))) else {
        return Ok(());
    };
    let (count, Job { id, trial, .. }) = (history.records().len(), &record.job);
    let mut lines = vec![format!("all {count} trials so far failed. Trial {id}: {}", failure.reason)];
    lines.push(match executor::command_line(study, &record.job) {
        Some(command) => format!("  command: {command}\n  folder:  {}", study.folder().display()),
        None => format!("  factors: {} (seed {})", study.space.describe(&trial.config), trial.point.seed),
    });
    let log = record.outcome.log.as_ref().map(|log| study.results_folder().join(log));
    lines.extend(log.map(|log| format!("  log:     {}", log.display())));
    lines.extend(failure.detail.lines().map(|line| format!("  | {line}")));
    Err(Error::failed(lines.join("\n")))
}
