//! `doe status`.

use std::path::PathBuf;

use serde::Serialize;

use super::output::{note, print, print_json};
use crate::error::Result;
use crate::journal;
use crate::runner::{self, Progress};
use crate::text::harmless;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  doe status study.toml\n  watch doe status study.toml")]
pub struct Args {
    /// The study file
    study: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Status<'a> {
    state: &'static str,
    #[serde(flatten)]
    progress: Progress,
    stop_reason: Option<&'a str>,
}

pub fn main(args: Args) -> Result<()> {
    let study = runner::load_study(&args.study)?;
    let is_live = journal::is_being_written(&study.results_folder());
    let (history, left_out) = runner::load_history(&study)?;
    left_out.iter().for_each(note);
    let progress = Progress::of(&study, &history, is_live)?;
    let state = match history.opened() {
        _ if is_live => "running",
        None => "not started",
        Some(_)
            if progress.waiting == 0
                && (progress.planned == Some(progress.done) || history.stop_reason().is_some()) =>
        {
            "finished"
        }
        Some(_) => "stopped",
    };
    let status = Status { state, progress, stop_reason: history.stop_reason() };
    if args.json { print_json(&status) } else { print(&text(&study.name(), &status)) }
}

fn text(name: &str, Status { state, progress, stop_reason }: &Status<'_>) -> String {
    let of_planned = progress.planned.map(|planned| format!(" of {planned}")).unwrap_or_default();
    let rows = [
        ("Study", Some(format!("{name}: {state}"))),
        ("Done", Some(format!("{}{of_planned}", progress.done))),
        ("Running", Some(progress.running.to_string())),
        ("Waiting", (progress.waiting > 0).then(|| format!("{}, cut short or asked for by hand", progress.waiting))),
        ("Failed", Some(progress.failed.to_string())),
        ("Time left", progress.time_left().filter(|_| *state != "finished").map(|left| format!("about {left}"))),
        ("Best so far", progress.best.as_ref().map(|best| best.text.clone())),
        ("Search ended", stop_reason.map(String::from)),
    ];
    rows.into_iter().filter_map(|(label, value)| Some(format!("{label:<13}{}\n", harmless(&value?)))).collect()
}
