//! A study in the hands of a program.

use std::path::Path;

use super::trial::Naming;
use super::{Column, Findings, Score, Trial, function, matrix};
use crate::error::{Error, Result};
use crate::files;
use crate::runner::{self, Candidate, Meter, OnChange, Plan, Session};
use crate::strategy::Crossing;
use crate::study::Study;

/// Runs a [`Study`] whose trial is a closure, or hands its trials out one by one.
///
/// ```
/// use robust_doe::Tuner;
///
/// let mut tuner = Tuner::new("[factors]\nx = [1, 2, 3]\n[search]\nstrategy = 'grid'".parse()?);
/// while let Some(trial) = tuner.ask()? {
///     tuner.tell(trial.id, (trial.number("x") - 2.0).abs())?;
/// }
/// assert_eq!(tuner.findings()?.best("x").as_i64(), Some(2));
/// # Ok::<(), robust_doe::Error>(())
/// ```
pub struct Tuner {
    session: Session,
    naming: Naming,
    workers: usize,
    shows_progress: bool,
    should_stop: Box<dyn Fn() -> bool + Send>,
    /// The session follows the search that `ask` draws from.
    is_asking: bool,
}

impl Tuner {
    /// A tuner that keeps its results in memory.
    pub fn new(study: Study) -> Self {
        Self::of(Session::in_memory(study))
    }

    /// A tuner for the study file at `path`. It journals its results beside the file and resumes
    /// from them, as the `doe` command does, and is their only writer until it is dropped.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Session::stored(runner::load_study(path.as_ref())?).map(Self::of)
    }

    /// As [`open`](Self::open), for a study file that is to hold `text`. It is written only once the
    /// text is found valid and no other writer has the study.
    pub fn create(path: impl AsRef<Path>, text: &str) -> Result<Self> {
        let path = path.as_ref();
        let session = Session::stored(Study::parse_at(text, path)?)?;
        files::write(path, text)?;
        Ok(Self::of(session))
    }

    fn of(session: Session) -> Self {
        let naming = Naming::of(&session.study);
        Self { session, naming, workers: 1, shows_progress: false, should_stop: Box::new(|| false), is_asking: false }
    }

    /// Runs this many trials at once, each on a thread. By default one runs, on the caller's.
    pub fn workers(&mut self, count: usize) -> &mut Self {
        self.workers = count.max(1);
        self
    }

    /// Shows progress and notes on standard error.
    pub fn progress(&mut self, shown: bool) -> &mut Self {
        self.shows_progress = shown;
        self
    }

    /// Interrupts the work once `should_stop` says so. It is asked on the caller's thread, as trials finish.
    pub fn stop_when(&mut self, should_stop: impl Fn() -> bool + Send + 'static) -> &mut Self {
        self.should_stop = Box::new(should_stop);
        self
    }

    /// Declares what the closure measures: any text that changes when its results would, such as a
    /// version. `on_change` says what becomes of stored results that were made under another text.
    pub fn measuring(&mut self, version: &str, on_change: OnChange) -> Result<()> {
        self.measuring_parts([("the function".into(), version.into())], on_change)
    }

    /// As [`measuring`](Self::measuring), with a name and a version for each part, so that an error can say which
    /// has changed. A part that is left out keeps the version that was stored for it.
    pub fn measuring_parts(
        &mut self,
        parts: impl IntoIterator<Item = (String, String)>,
        on_change: OnChange,
    ) -> Result<()> {
        let stored = self.session.measure().filter(|_| on_change != OnChange::StartAfresh);
        let mut measure = stored.cloned().unwrap_or_default();
        measure.extend(parts);
        self.session.set_measure(measure, on_change)
    }

    /// Searches until the study holds `budget` trials, the last of which confirm the winner on fresh seeds.
    pub fn tune<S: Into<Score>>(&mut self, budget: usize, trial: impl Fn(&Trial) -> S + Sync) -> Result<Findings> {
        self.session.study.search.budget = Some(budget);
        self.search(trial)
    }

    /// As [`tune`](Self::tune), stopping as the study's `[search]` section says.
    pub fn search<S: Into<Score>>(&mut self, trial: impl Fn(&Trial) -> S + Sync) -> Result<Findings> {
        self.execute(Plan::bounded_search(&self.session.study)?, &|asked| trial(asked).into())
    }

    /// Runs the trials of the study's design that are not yet done.
    pub fn run<S: Into<Score>>(&mut self, trial: impl Fn(&Trial) -> S + Sync) -> Result<Findings> {
        let (study, history) = (&self.session.study, self.session.history());
        let plan = Plan::design(study, history, &Crossing::new(study, history)?)?;
        self.execute(plan, &|asked| trial(asked).into())
    }

    /// Runs the winner, and the baseline, on `seeds` seeds that had no part in choosing it.
    pub fn confirm<S: Into<Score>>(&mut self, seeds: usize, trial: impl Fn(&Trial) -> S + Sync) -> Result<Findings> {
        let plan = Plan::confirmation(&self.session.study, self.session.history(), Candidate::Winner, seeds)?;
        self.execute(plan, &|asked| trial(asked).into())
    }

    fn execute(&mut self, plan: Plan, trial: &(dyn Fn(&Trial) -> Score + Sync)) -> Result<Findings> {
        self.is_asking = false;
        self.session.follow(plan, self.workers, false)?;
        let mut meter = self.shows_progress.then(|| Meter::new(&self.session));
        let driven = function::drive(&mut self.session, self.workers, trial, &mut |session, interrupt| {
            meter.iter_mut().for_each(|meter| meter.update(session));
            if !interrupt.is_raised() && (self.should_stop)() {
                interrupt.raise();
            }
        });
        meter.into_iter().for_each(|meter| meter.finish(&self.session));
        driven.and_then(|()| runner::check_any_succeeded(&self.session)).and_then(|()| self.findings())
    }

    /// The search's next trial; `None` once it is done, or must first hear of those that it has handed out.
    pub fn ask(&mut self) -> Result<Option<Trial>> {
        if !self.is_asking {
            self.session.follow_by_hand(Plan::search(&self.session.study)?, 1)?;
            self.is_asking = true;
        }
        Ok(self.session.ask(1)?.first().map(|job| self.naming.trial(job.id, &job.trial)))
    }

    /// The trials that were handed out and have no result yet, as after a restart.
    pub fn pending(&self) -> Vec<Trial> {
        self.session.history().pending().map(|job| self.naming.trial(job.id, &job.trial)).collect()
    }

    /// Records the result of the trial with this `id`.
    pub fn tell(&mut self, id: u64, score: impl Into<Score>) -> Result<()> {
        let outcome = score.into().0.ok_or_else(Error::interrupted)?;
        self.session.check_result(id, &outcome)?;
        self.session.tell(id, outcome)
    }

    /// The trials that [`run`](Self::run) would make of the whole design, in run order and numbered from 1.
    pub fn design(&self) -> Result<Vec<Trial>> {
        let requests = Crossing::new(&self.session.study, self.session.history())?.requests()?;
        Ok(requests.iter().zip(1..).map(|(request, id)| self.naming.trial(id, &request.trial)).collect())
    }

    /// The same trials as the columns that `doe design` prints, which is far quicker for a large design.
    pub fn design_columns(&self) -> Result<Vec<Column>> {
        matrix::columns(&self.session.study, &Crossing::new(&self.session.study, self.session.history())?)
    }

    /// What the results so far say.
    pub fn findings(&self) -> Result<Findings> {
        Findings::of_study(&self.session.study, self.session.history())
    }
}
