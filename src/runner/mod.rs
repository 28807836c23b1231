//! The one loop that every command runs trials through.

mod confirming;
mod drive;
mod load;
mod meter;
mod notes;
mod plan;
mod progress;
mod session;
mod stopping;

pub use confirming::{Candidate, DEFAULT_SEEDS};
pub use drive::{check_any_succeeded, drive};
pub use load::{load_history, load_study, read_text};
pub use meter::Meter;
pub use notes::note;
pub use plan::Plan;
pub use progress::Progress;
pub use session::{OnChange, Session};

use crate::analysis::Analysis;
use crate::error::Result;
use crate::executor;
use crate::history::{History, Job};
use crate::study::Study;

/// The analysis of a study's trials.
pub fn analyse(study: &Study, history: &History) -> Result<Analysis> {
    let mut analysis = Analysis::of_study(study, history)?;
    let of_winner =
        |job: &&Job| analysis.recommended.as_ref().is_some_and(|best| best.factors.config == job.trial.config);
    let first = history.records().map(|record| &record.job).filter(of_winner).min_by_key(|job| job.id);
    analysis.command = first.and_then(|job| executor::command_line(study, job));
    Ok(analysis)
}
