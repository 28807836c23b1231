//! `doe tell`.

use std::path::PathBuf;

use super::output::note;
use super::sheet;
use crate::error::{Error, Result};
use crate::history::{FailureKind, Metrics, Outcome};
use crate::runner::{self, Session};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  doe tell study.toml 7 0.183\n  doe tell study.toml 7 error=0.183 latency=12\n  doe tell study.toml 7 --failed \"the oven tripped\"\n  doe tell study.toml --from today.xlsx"
)]
pub struct Args {
    /// The study file
    study: PathBuf,
    /// The number that `doe ask` gave the trial
    #[arg(required_unless_present = "from")]
    trial: Option<u64>,
    /// A number, or several as NAME=NUMBER
    #[arg(value_name = "RESULT", allow_hyphen_values = true, required_unless_present_any = ["from", "failed"])]
    results: Vec<String>,
    /// The trial failed, for this reason
    #[arg(long, value_name = "REASON", conflicts_with = "results", num_args = 0..=1, default_missing_value = "it was told as failed")]
    failed: Option<String>,
    /// Take the results from a sheet of `doe ask`; rows that are still empty keep waiting
    #[arg(long, value_name = "FILE", conflicts_with_all = ["trial", "failed"])]
    from: Option<PathBuf>,
}

pub fn main(args: Args) -> Result<()> {
    let mut session = Session::stored(runner::load_study(&args.study)?)?;
    session.take_notes().iter().for_each(note);
    let metric = session.history().goal(&session.study)?.metric;
    let outcomes = match (&args.from, args.trial, args.failed) {
        (Some(file), ..) => sheet::read(file, &session.study, session.history())?,
        (_, trial, Some(reason)) => Vec::from_iter(trial.zip(Some(Outcome::failed(FailureKind::Error, reason, "")))),
        (_, trial, None) => Vec::from_iter(trial.zip(Some(read_results(&args.results, &metric)?))),
    };
    // All are checked before any is written, as a result cannot be taken back.
    outcomes.iter().try_for_each(|(id, outcome)| session.check_result(*id, outcome))?;
    let count = outcomes.len();
    outcomes.into_iter().try_for_each(|(id, outcome)| session.tell(id, outcome))?;
    session.sync()?;
    note(format_args!("Results recorded: {count}. Still waiting: {}.", session.history().pending().len()));
    Ok(())
}

fn read_results(results: &[String], metric: &str) -> Result<Outcome> {
    let mut metrics = Metrics::new();
    for result in results {
        let (name, text) = result.rsplit_once('=').unwrap_or((metric, result));
        let number = text
            .trim()
            .parse()
            .map_err(|_| Error::input(format!("`{text}` is not a number")).help("write it as 0.25 or 2.5e-1"))?;
        if metrics.insert(name.trim().into(), number).is_some() {
            return Err(Error::input(format!("`{name}` is given twice"))
                .help("name several results, as `error=0.18 latency=12`"));
        }
    }
    Ok(Outcome::reported(metrics))
}
