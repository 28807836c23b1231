//! Executors: where and how trials run.

pub mod builtin;
mod inputs;
mod pool;
mod program;
mod secrets;
mod slurm;
mod station;

use std::ffi::OsString;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};
use std::time::Duration;

pub use inputs::Change;
pub use pool::Pool;
pub use secrets::masked;
pub use slurm::run_task;

use crate::error::Result;
use crate::history::{Job, Measure, Outcome};
use crate::study::{Procedure, Study};

/// Counts the user's requests to stop: the first asks trials to end, the second skips their grace period.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicU8>);

impl Interrupt {
    pub fn raise(&self) {
        let _ = self.0.fetch_update(Ordering::SeqCst, Ordering::SeqCst, |count| count.checked_add(1));
    }

    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::SeqCst) > 0
    }

    pub fn is_urgent(&self) -> bool {
        self.0.load(Ordering::SeqCst) > 1
    }
}

pub trait Executor {
    /// How many trials may be under way at once.
    fn capacity(&self) -> usize;

    /// How many trials that do not depend on each other's results it takes at once: a cluster queues them all.
    fn backlog(&self) -> usize {
        self.capacity()
    }

    /// What the user should know of the data that it has loaded.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }

    /// What it is waiting for, where trials do not start at once.
    fn status(&self) -> Option<String> {
        None
    }

    /// What has become of the files that trials name since the last call.
    fn take_changes(&mut self) -> Vec<Change> {
        Vec::new()
    }

    /// Takes up jobs that an earlier command left under way, and returns the ids of those that it found.
    /// The runner starts the others again, under the same ids.
    fn reattach(&mut self, _unfinished: &[Job]) -> Result<Vec<u64>> {
        Ok(Vec::new())
    }

    /// Starts jobs, which the journal already holds.
    fn start(&mut self, jobs: Vec<Job>) -> Result<()>;

    /// Returns the outcomes that are ready, after waiting up to `patience` for the first.
    fn wait(&mut self, patience: Duration) -> Result<Vec<(u64, Outcome)>>;

    /// Ends all that is under way. It returns the outcomes of trials that finished by themselves;
    /// those cut short have none, and run again on resume.
    fn stop(&mut self) -> Vec<(u64, Outcome)>;
}

/// Where trials run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Place {
    #[default]
    Local,
    Slurm,
}

#[derive(Clone, Debug, Default)]
pub struct Resources {
    pub place: Place,
    /// How many trials run at once; one per core or GPU by default.
    pub jobs: Option<usize>,
    pub gpus: Vec<String>,
    /// The program and first arguments that run `doe` on a node of the cluster.
    pub launcher: Vec<OsString>,
}

/// The executor for the study's `[trial]`, and what its trials measure, given what the `earlier` ones did.
pub fn open(
    study: &Study,
    resources: &Resources,
    earlier: Option<&Measure>,
    interrupt: &Interrupt,
) -> Result<(Box<dyn Executor>, Measure)> {
    // Large data is hashed while it is loaded.
    let (executor, measured) = std::thread::scope(|scope| {
        let measuring = scope.spawn(|| measure(study, earlier));
        (open_place(study, resources, interrupt), measuring.join())
    });
    let (executor, measure) = (executor?, measured.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
    Ok((inputs::observe(executor, study, resources.place, &measure), measure))
}

fn open_place(study: &Study, resources: &Resources, interrupt: &Interrupt) -> Result<Box<dyn Executor>> {
    Ok(match resources.place {
        Place::Local => {
            slurm::check_none_under_way(study)?;
            Box::new(station::local(study, resources, interrupt)?)
        }
        Place::Slurm => Box::new(slurm::Slurm::new(study, resources, interrupt)?),
    })
}

/// What the study's trials measure. Results with different measures are not mixed.
fn measure(study: &Study, earlier: Option<&Measure>) -> Result<Measure> {
    match &study.procedure {
        Some(Procedure::Program(program)) => inputs::measure(study, program, earlier),
        Some(Procedure::Learner(learner)) => builtin::measure(study, learner),
        None => Ok(Measure::new()),
    }
}

/// What the user should know before trials start, such as the factors that the command does not name.
pub fn notes(study: &Study) -> Vec<String> {
    let Some(Procedure::Program(program)) = &study.procedure else { return Vec::new() };
    program::notes(study, program).into_iter().chain(inputs::note(study, program)).collect()
}

/// The command that runs this job, as a user would type it in the study's folder.
pub fn command_line(study: &Study, job: &Job) -> Option<String> {
    let Some(Procedure::Program(program)) = &study.procedure else { return None };
    Some(program::command_line(study, program, job))
}
