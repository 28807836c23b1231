//! `doe tune`, and the search flags that `doe ask` shares.

use std::ffi::OsString;
use std::path::PathBuf;

use itertools::Itertools;

use super::output::note;
use super::running::Running;
use crate::error::Result;
use crate::runner::{self, Plan};
use crate::study::{StrategyName, Study};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  doe tune study.toml --budget 60\n  doe tune study.toml --time 8h --confirm 20 --html report.html\n  doe tune study.toml --budget 200 --strategy extend"
)]
pub struct Args {
    /// The study file
    study: PathBuf,
    #[command(flatten)]
    search: Search,
    /// Start no search trial after this much time, as "2h 30m"
    #[arg(long, value_name = "DURATION")]
    time: Option<String>,
    #[command(flatten)]
    running: Running,
}

/// Each flag overrides the key of its name under `[search]`.
#[derive(clap::Args)]
#[command(next_help_heading = "Search")]
pub struct Search {
    /// The most trials that the study may hold, confirmation and baseline included
    #[arg(long, value_name = "N")]
    budget: Option<usize>,
    /// Confirm the winner on this many fresh seeds; 0 skips it [default: 10]
    #[arg(long, value_name = "K")]
    confirm: Option<usize>,
    /// Draws the search's choices and its seeds [default: `seed` under [design], or 0]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// How to choose trials [default: robust]
    #[arg(long, value_name = "NAME")]
    strategy: Option<StrategyName>,
    /// Stop once the best configuration's criterion is this good
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    stop_at: Option<f64>,
    /// Stop after this many trials without a better configuration
    #[arg(long, value_name = "N")]
    patience: Option<usize>,
}

impl Search {
    pub fn apply(&self, study: &mut Study) -> Result<()> {
        study.design.seed = self.seed.unwrap_or(study.design.seed);
        let spec = &mut study.search;
        spec.budget = self.budget.or(spec.budget);
        spec.confirm = self.confirm.or(spec.confirm);
        spec.strategy = self.strategy.or(spec.strategy);
        spec.stop_at = self.stop_at.or(spec.stop_at);
        spec.patience = self.patience.or(spec.patience);
        spec.check()
    }
}

pub fn main(args: Args, launcher: Vec<OsString>) -> Result<()> {
    let mut study = runner::load_study(&args.study)?;
    study.search.time = args.time.or(study.search.time);
    args.search.apply(&mut study)?;
    let plan = Plan::bounded_search(&study)?;
    let mut factors = study.space.factors().iter().map(|factor| format!("{} ({})", factor.name, factor.kind.name()));
    note(format_args!("Factors: {}", factors.join(", ")));
    note(plan.describe(&study));
    args.running.execute(study, launcher, |_| Ok(plan))
}
