//! What `run`, `tune` and `confirm` share: their flags, and the way from a study to its analysis.

use std::ffi::OsString;

use super::output::note;
use super::signals::Signals;
use super::view::View;
use crate::error::{Error, Result};
use crate::executor::{self, Place, Resources};
use crate::runner::{self, Meter, OnChange, Plan, Session};
use crate::study::Study;

#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct Running {
    /// How many trials run at once [default: one per core or GPU]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    jobs: Option<u32>,
    /// Give each running trial one of these GPUs
    #[arg(long, value_name = "0,1", value_delimiter = ',')]
    gpus: Vec<String>,
    /// Where trials run
    #[arg(long, value_name = "PLACE", default_value = "local", value_parser = ["local", "slurm"])]
    on: String,
    /// Run failed trials again
    #[arg(long)]
    retry_failed: bool,
    /// Start over; earlier results stay in the journal, but no longer count
    #[arg(long)]
    pub fresh: bool,
    /// Keep earlier results although the command, its script or the data changed
    #[arg(long, conflicts_with = "fresh")]
    keep_results: bool,
    #[command(flatten)]
    view: View,
}

impl Running {
    /// Runs the plan that `plan_for` makes of the resumed study, then shows the analysis.
    pub fn execute(
        &self,
        study: Study,
        launcher: Vec<OsString>,
        plan_for: impl FnOnce(&Session) -> Result<Plan>,
    ) -> Result<()> {
        if study.procedure.is_none() {
            return Err(Error::input(format!(
                "{} has no [trial] section, so there is nothing to run",
                study.path().display()
            ))
            .help("add a `command` or a `learner` under [trial], or work by hand with `doe ask` and `doe tell`"));
        }
        let signals = Signals::watch()?;
        let mut session = Session::stored(study)?;
        session.take_notes().iter().for_each(note);
        let (mut executor, measure) =
            executor::open(&session.study, &self.resources(launcher), session.measure(), &signals.interrupt)?;
        session.set_measure(measure, OnChange::of_flags(self.fresh, self.keep_results))?;
        let plan = plan_for(&session)?;
        executor::notes(&session.study).iter().chain(&executor.notes()).for_each(note);
        session.follow(plan, executor.capacity(), self.retry_failed)?;

        let mut meter = Meter::new(&session);
        let driven = signals.while_trials_run(|interrupt| {
            runner::drive(&mut session, &mut *executor, interrupt, &mut |session| meter.update(session))
        });
        meter.finish(&session);
        driven?;
        let verdict = runner::check_any_succeeded(&session);
        if verdict.is_ok() || self.view.is_for_a_file() {
            self.view.show_study(&session.study, session.history())?;
        }
        verdict
    }

    fn resources(&self, launcher: Vec<OsString>) -> Resources {
        let place = if self.on == "slurm" { Place::Slurm } else { Place::Local };
        Resources { place, jobs: self.jobs.map(|jobs| jobs as usize), gpus: self.gpus.clone(), launcher }
    }
}
