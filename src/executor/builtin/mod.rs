//! Trials that fit a built-in learner in this process.

mod columns;
mod data;
mod ensemble;
mod new_rows;
mod partitions;
mod roles;
mod scoring;

use std::time::Instant;

pub use data::Data;
use itertools::Itertools;
pub use new_rows::NewRows;
use partitions::Partitions;

use super::Interrupt;
use super::inputs::digest;
use crate::error::{Error, ErrorKind, Result};
use crate::history::{FailureKind, Job, Measure, Outcome};
use crate::learners::metrics::Metric;
use crate::learners::split::{Cut, DEFAULT_SHARE, DEFAULT_SHARES_IN_TIME, Plan};
use crate::learners::{Stop, Task};
use crate::study::{LEARNER, LearnerTrial, SPLIT, Study};
use crate::table;

/// The study's data, read and encoded once for all trials.
pub struct Builtin {
    study: Study,
    trial: LearnerTrial,
    pub data: Data,
    partitions: Partitions,
}

impl Builtin {
    /// Also finds the mistakes in the study that only the data shows.
    pub fn load(study: &Study, trial: &LearnerTrial) -> Result<Self> {
        let table = table::read(&study.folder().join(&trial.spec.data)).map_err(|error| error.at("data"));
        let data = table.and_then(|table| Data::new(table, &trial.spec));
        let data = data.map_err(|error| study.locate(error.at("trial")))?;
        let builtin = Self { study: study.clone(), trial: trial.clone(), partitions: Partitions::new(&data), data };
        builtin.check().map_err(|error| study.locate(error))?;
        Ok(builtin)
    }

    fn check(&self) -> Result<()> {
        let Self { study, trial, data, .. } = self;
        let task = data.dataset.task();
        let (holds, other) = match task {
            Task::Regression => ("quantities", "classification"),
            Task::Binary => ("two classes", "regression"),
            Task::Multiclass => ("several classes", "regression"),
        };
        let section = if trial.spec.learner.is_some() { "trial" } else { "factors" };
        let mut learners = trial.learners(&study.space)?.into_iter().map(|learner| (learner, section)).collect_vec();
        if let Some(baseline) = &study.baseline {
            learners.push((trial.model(&study.space, baseline)?.0, "baseline"));
        }
        if let Some((learner, section)) = learners.into_iter().find(|(learner, _)| !learner.supports(task)) {
            let error = Error::input(format!("learner `{learner}` cannot predict a target that holds {holds}"));
            return Err(error
                .help(format!("choose another, or set `task = \"{other}\"` under [trial]"))
                .at(LEARNER)
                .at(section));
        }
        for (key, name) in LearnerTrial::metrics_of(&study.goal) {
            if !Metric::named(name)?.applies_to(task) {
                let help = format!(
                    "use one of {}, or set `task = \"{other}\"` under [trial]",
                    Metric::names_for(task).join(", ")
                );
                let error = Error::input(format!("metric `{name}` is not defined for a target that holds {holds}"));
                return Err(error.help(help).at(key).at("goal"));
            }
        }
        let mut cuts = study.outer.noise_points.iter().map(|noise| trial.cut(&study.outer, noise));
        cuts.try_for_each(|cut| data.splitter.check(cut)).map_err(|error| error.at("data").at("trial"))
    }

    /// What the user should know of the data before trials start.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.data.summary();
        let Self { data, trial, .. } = self;
        if data.findings.time.is_some() && data.findings.group.is_none() && trial.spec.split.is_some() {
            notes.push("Every seed has the same split in time; without `split`, each draws its own.".into());
        }
        notes
    }

    /// The job's outcome, unless `interrupt` cut it short.
    pub fn run(&self, job: &Job, interrupt: &Interrupt) -> Option<Outcome> {
        let (began, timeout) = (Instant::now(), self.trial.timeout);
        let is_late = || timeout.is_some_and(|timeout| began.elapsed() > timeout);
        let scored = self.score(job, Stop(&|| interrupt.is_raised() || is_late()));
        let outcome = match (scored, timeout.filter(|_| is_late())) {
            (_, Some(timeout)) => Outcome::failed(
                FailureKind::Timeout,
                format!("timed out after {}", humantime::format_duration(timeout)),
                "",
            ),
            (Ok(outcome), _) => outcome,
            (Err(error), _) if error.kind() == ErrorKind::Interrupted => return None,
            (Err(error), _) => {
                let message = error.to_string();
                let (reason, detail) = message.split_once('\n').unwrap_or((&message, ""));
                Outcome::failed(FailureKind::Error, reason, detail)
            }
        };
        Some(Outcome { seconds: began.elapsed().as_secs_f64(), ..outcome })
    }

    fn score(&self, job: &Job, stop: Stop) -> Result<Outcome> {
        let (Study { space, outer, .. }, config) = (&self.study, &job.trial.config);
        let (learner, settings) = self.trial.model(space, config)?;
        let on_holdout = job.phase.is_fresh() && self.trial.has_holdout();
        let plan = Plan { on_holdout, ..self.trial.plan(space, config, outer, &job.trial.point) };
        let partition = self.partitions.get(&self.data, &plan)?;
        let model = learner.fit(&partition.sample, &settings, plan.seed, stop)?;
        scoring::outcome(&*model, learner, &partition, &self.data.yardstick, stop)
    }
}

/// The data's contents count, and its name does not.
pub fn measure(study: &Study, trial: &LearnerTrial) -> Result<Measure> {
    let spec = &trial.spec;
    let path = study.folder().join(&spec.data);
    let unreadable = |cause| study.locate(Error::unreadable(&path, cause).at("data").at("trial"));
    let cut = study.outer.noise_points.first().map(|noise| trial.cut(&study.outer, noise));
    let share = match cut {
        Some(Cut::Default) if spec.time.is_some() => format!("{DEFAULT_SHARES_IN_TIME:?}"),
        _ => spec.split.unwrap_or(DEFAULT_SHARE).to_string(),
    };
    let parts = [
        ("data", Some(digest(&path).map_err(unreadable)?)),
        (LEARNER, spec.learner.clone()),
        ("target", Some(spec.target.as_slice().join(", "))),
        ("task", spec.task.map(|task| format!("{task:?}").to_lowercase())),
        ("positive", spec.positive.as_ref().map(ToString::to_string)),
        ("ignore", Some(spec.ignore.as_slice().iter().sorted().join(", "))),
        ("keep", Some(spec.keep.as_slice().iter().sorted().join(", "))),
        (SPLIT, Some(share)),
        ("folds", if let Some(Cut::Fold { count, .. }) = cut { Some(count.to_string()) } else { None }),
        ("holdout", spec.holdout.map(|share| share.to_string())),
        ("group", spec.group.clone()),
        ("time", spec.time.clone()),
    ];
    Ok(parts.into_iter().map(|(part, value)| (part.into(), value.unwrap_or_default())).collect())
}
