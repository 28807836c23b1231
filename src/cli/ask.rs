//! `doe ask`.

use std::path::PathBuf;

use serde::Serialize;

use super::output::{note, print_json, write_data};
use super::sheet::{self, TRIAL_COLUMN};
use super::tune::Search;
use crate::error::Result;
use crate::history::Job;
use crate::runner::{self, Plan, Session};
use crate::space::{Settings, Value};
use crate::table::{self, Cell, Formulas, Writer};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  doe ask study.toml\n  doe ask study.toml --json --strategy extend\n  doe ask study.toml -n 8 -o today.xlsx"
)]
pub struct Args {
    /// The study file
    study: PathBuf,
    /// How many trials to ask for
    #[arg(short = 'n', long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    count: u32,
    /// Ask for nothing new, but list the trials that wait for their result
    #[arg(long, conflicts_with = "count")]
    pending: bool,
    /// Print one JSON object per trial, each on its line, in place of CSV
    #[arg(long)]
    json: bool,
    /// Write a sheet (.csv, .tsv or .xlsx) with an empty column for the results
    #[arg(short, long, value_name = "FILE", conflicts_with = "json")]
    output: Option<PathBuf>,
    #[command(flatten)]
    search: Search,
}

#[derive(Serialize)]
struct Asked {
    trial: u64,
    factors: Settings,
    seed: u64,
    noise: Settings,
}

pub fn main(args: Args) -> Result<()> {
    let mut study = runner::load_study(&args.study)?;
    args.search.apply(&mut study)?;
    args.output.iter().try_for_each(|file| super::output::check_is_new(file))?;
    let plan = Plan::search(&study)?;
    let mut session = Session::stored(study)?;
    let jobs = if args.pending {
        session.history().pending().cloned().collect()
    } else {
        session.follow_by_hand(plan, 1)?;
        session.ask(args.count as usize)?
    };
    session.sync()?;
    session.take_notes().iter().for_each(note);
    match session.history().pending().len() {
        _ if !jobs.is_empty() => return show(&args, &session, &jobs),
        0 if args.pending => note("No trial waits for its result."),
        0 => note("Nothing is left to try; `doe analyze` has the answers."),
        waiting => note(format_args!(
            "Nothing more can start until the {waiting} trials of `doe ask --pending` have their results."
        )),
    }
    Ok(())
}

fn show(args: &Args, session: &Session, jobs: &[Job]) -> Result<()> {
    let study = &session.study;
    if args.json {
        return jobs.iter().try_for_each(|Job { id, trial, .. }| {
            let (factors, noise) =
                (study.space.settings(&trial.config), study.outer.noise.settings(&trial.point.noise));
            print_json(&Asked { trial: *id, factors, seed: trial.point.seed, noise })
        });
    }
    let mut header: Vec<&str> = [TRIAL_COLUMN].into_iter().chain(sheet::names(study)).collect();
    let Some(file) = &args.output else {
        return write_data(|out| {
            table::write_csv(out, &header, Formulas::AsTyped, |writer| write_rows(writer, jobs, 0))
        });
    };
    let metric = session.history().goal(study)?.metric;
    header.push(&metric);
    table::write_file(file, &header, |writer| write_rows(writer, jobs, 1))?;
    note(format_args!(
        "Wrote {} trials to {}. Fill in `{metric}`, then give it to `doe tell --from`.",
        jobs.len(),
        file.display()
    ));
    Ok(())
}

fn write_rows(writer: &mut Writer<'_>, jobs: &[Job], empty_cells: usize) -> std::io::Result<()> {
    jobs.iter().try_for_each(|Job { id, trial, .. }| {
        let values = [Value::Int(id.cast_signed())].into_iter().chain(sheet::values(trial));
        let values: Vec<Value> = values.chain(std::iter::repeat_n(Value::Absent, empty_cells)).collect();
        writer.row(values.iter().map(Cell::from))
    })
}
