//! Watches the files that trials name while they run.

use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use super::contents::Contents;
use super::mentions::Role;
use super::named::named_files;
use super::outputs::Outputs;
use super::watched::{Verdict, Watched};
use crate::error::Result;
use crate::executor::{Executor, Place, command_line};
use crate::history::{Job, Measure, Outcome};
use crate::study::{Procedure, Study};

/// What became of a file while trials ran.
pub enum Change {
    /// It is an input. Besides those under way, the trials that have `ended` may have read either version.
    Edited { file: String, ended: Vec<u64> },
    /// It was there before, and trials write it.
    Written { file: String },
    /// The run ended before any trial showed which of the two it is.
    Unexplained { file: String },
}

/// An executor that looks at the files before it hands on any outcome.
struct Observed {
    executor: Box<dyn Executor>,
    study: Study,
    files: Vec<Watched>,
    /// The files that only trials at some level name.
    by_level: FxHashSet<String>,
    outputs: Option<Outputs>,
    under_way: FxHashMap<u64, (Job, Instant)>,
    changes: Vec<Change>,
}

pub fn observe(executor: Box<dyn Executor>, study: &Study, place: Place, measure: &Measure) -> Box<dyn Executor> {
    let watch = |name: &str, part: &str, role| {
        Some(Watched::new(name, Contents::named(name, study), measure.get(part)?.clone(), role))
    };
    let (mut files, mut by_level, mut outputs) = (Vec::new(), FxHashSet::default(), None);
    match &study.procedure {
        Some(Procedure::Program(program)) => {
            let outputs = outputs.insert(Outputs::load(study, program));
            for (name, named) in named_files(study, program, outputs) {
                if !named.is_readable(&study.folder().join(&name)) {
                    outputs.awaited.insert(name);
                } else if !program.inputs.contains(&name) {
                    files.extend(watch(&name, &name, named.role));
                    by_level.extend(named.is_by_level.then_some(name));
                }
            }
            files.extend(program.inputs.iter().filter_map(|name| watch(name, name, Role::Script)));
        }
        // On this machine a learner's data is in memory by now, but each task of a cluster reads it anew.
        Some(Procedure::Learner(learner)) if place == Place::Slurm => {
            files.extend(watch(&learner.spec.data, "data", Role::Script));
        }
        _ => return executor,
    }
    let (under_way, changes) = Default::default();
    Box::new(Observed { executor, study: study.clone(), files, by_level, outputs, under_way, changes })
}

impl Observed {
    fn look(&mut self, outcomes: &[(u64, Outcome)], is_last: bool) {
        let ended: Vec<u64> = outcomes.iter().map(|(id, _)| *id).collect();
        let succeeded =
            |(id, outcome): &(u64, Outcome)| self.under_way.remove(id).filter(|_| outcome.failure.is_none());
        let successes: Vec<(Job, Instant)> = outcomes.iter().filter_map(succeeded).collect();
        self.files.retain_mut(|watched| {
            if !is_last && !watched.is_due() {
                watched.doubtful.extend(&ended);
                return true;
            }
            let file = watched.name.clone();
            let names_it = |job| {
                !self.by_level.contains(&file)
                    || command_line(&self.study, job).is_some_and(|line| line.contains(&file))
            };
            let witness = || successes.iter().filter(|(job, _)| names_it(job)).map(|(_, began)| *began).max();
            match watched.look(&ended, witness) {
                None => return true,
                Some(Verdict::Edited) => {
                    self.changes.push(Change::Edited { file, ended: std::mem::take(&mut watched.doubtful) });
                }
                Some(Verdict::Written) => {
                    if let Some(outputs) = &mut self.outputs {
                        outputs.files.insert(file.clone());
                        // At worst an output is later reported as changed, which is no reason to drop outcomes.
                        let _ = outputs.save();
                    }
                    self.changes.push(Change::Written { file });
                }
            }
            false
        });
    }
}

impl Executor for Observed {
    fn capacity(&self) -> usize {
        self.executor.capacity()
    }

    fn backlog(&self) -> usize {
        self.executor.backlog()
    }

    fn notes(&self) -> Vec<String> {
        self.executor.notes()
    }

    fn status(&self) -> Option<String> {
        self.executor.status()
    }

    fn take_changes(&mut self) -> Vec<Change> {
        std::mem::take(&mut self.changes)
    }

    fn reattach(&mut self, unfinished: &[Job]) -> Result<Vec<u64>> {
        self.outputs.iter().try_for_each(Outputs::save)?;
        self.executor.reattach(unfinished)
    }

    fn start(&mut self, jobs: Vec<Job>) -> Result<()> {
        self.under_way.extend(jobs.iter().map(|job| (job.id, (job.clone(), Instant::now()))));
        self.executor.start(jobs)
    }

    fn wait(&mut self, patience: Duration) -> Result<Vec<(u64, Outcome)>> {
        self.executor.wait(patience).inspect(|outcomes| self.look(outcomes, false))
    }

    fn stop(&mut self) -> Vec<(u64, Outcome)> {
        let outcomes = self.executor.stop();
        self.look(&outcomes, true);
        let unexplained = self.files.drain(..).filter(Watched::is_unexplained);
        self.changes.extend(unexplained.map(|watched| Change::Unexplained { file: watched.name }));
        if let Some(outputs) = &mut self.outputs {
            outputs.settle(self.study.folder());
            let _ = outputs.save();
        }
        outcomes
    }
}
