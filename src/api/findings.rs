//! An analysis, as programs read it.

use std::fmt;

use super::Trial;
use super::trial::Naming;
use crate::analysis::Analysis;
use crate::error::{Error, Result};
use crate::history::History;
use crate::report::{html, terminal};
use crate::runner;
use crate::space::Value;
use crate::study::Study;
use crate::text::harmless;

/// What a study's results say. It displays as the `doe` command's summary, or with `{:#}` as every table.
#[derive(Clone, Debug)]
pub struct Findings {
    analysis: Analysis,
    trials: Vec<Finished>,
    notes: Vec<String>,
}

/// A trial and how it ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finished {
    /// What was run.
    pub trial: Trial,
    /// Each metric that it reported, with its value.
    pub metrics: Vec<(String, f64)>,
    /// Why it failed, if it did: one line, then any traceback.
    pub failure: Option<String>,
    /// Its running time.
    pub seconds: f64,
    /// It judged a choice on a fresh seed, and had no part in making it.
    pub confirms: bool,
}

impl Findings {
    /// The findings of the study file at `path`, which may be running.
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self> {
        let study = runner::load_study(path.as_ref())?;
        Self::of_study(&study, &runner::load_history(&study)?.0)
    }

    pub(super) fn of_table(analysis: Analysis, notes: Vec<String>) -> Self {
        Self { analysis, trials: Vec::new(), notes }
    }

    pub(super) fn of_study(study: &Study, history: &History) -> Result<Self> {
        let (analysis, naming) = (runner::analyse(study, history)?, Naming::of(study));
        let trials = history.records().map(|record| Finished {
            trial: naming.trial(record.job.id, &record.job.trial),
            metrics: record.outcome.metrics.clone().into_iter().collect(),
            failure: record
                .outcome
                .failure_for(&analysis.goal.metric)
                .map(|failure| format!("{}\n{}", failure.reason, failure.detail).trim_end().into()),
            seconds: record.outcome.seconds,
            confirms: record.job.phase.is_fresh(),
        });
        Ok(Self { trials: trials.collect(), analysis, notes: Vec::new() })
    }

    /// The recommended value of a factor; [`Value::Absent`] if it is inactive there, or no trial succeeded.
    pub fn best(&self, factor: &str) -> Value {
        let found = self.recommended().into_iter().flatten().find(|(name, _)| name == factor);
        found.map_or(Value::Absent, |(_, value)| value)
    }

    /// Every factor with its recommended value, unless no trial succeeded.
    pub fn recommended(&self) -> Option<Vec<(String, Value)>> {
        Some(self.analysis.recommended.as_ref()?.factors.settings().into_iter().collect())
    }

    /// The finished trials of a study, in the order in which they finished.
    pub fn trials(&self) -> &[Finished] {
        &self.trials
    }

    /// How a table was read: the defaults that were taken, and what was merged or left out.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Everything, as the object that `doe analyze --json` prints.
    pub fn to_json(&self) -> Result<String> {
        serde_json::to_string(&self.analysis).map_err(|cause| Error::failed(cause.to_string()))
    }

    /// The report, as one page that opens offline.
    pub fn to_html(&self) -> Result<String> {
        html::page(&self.analysis)
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = if f.alternate() { terminal::full(&self.analysis) } else { terminal::summary(&self.analysis) };
        self.notes.iter().try_for_each(|note| writeln!(f, "{}", harmless(note)))?;
        anstream::adapter::strip_str(&text).fmt(f)
    }
}
