//! What each task of a Slurm job array runs.

use std::path::PathBuf;

use super::signals::Signals;
use crate::error::Result;
use crate::executor;

#[derive(clap::Args)]
pub struct Args {
    /// The folder of the batch of trials
    batch: PathBuf,
    /// The task's index in its array
    index: u32,
}

pub fn main(args: Args) -> Result<()> {
    Signals::watch()?.while_trials_run(|interrupt| executor::run_task(&args.batch, args.index, interrupt))
}
