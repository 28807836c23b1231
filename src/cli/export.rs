//! `doe export`.

use std::io;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use itertools::{Itertools, chain};

use super::analyze::Input;
use super::output::{note, write_data};
use crate::analysis::Order;
use crate::error::{Error, Result};
use crate::history::{History, Record};
use crate::stats::{Direction, UNNAMED_METRIC};
use crate::study::{SEED, Study};
use crate::table::export_columns::{FAILURE, PHASE, REPLICATE, SECONDS, TRIAL};
use crate::table::{self, Cell, Formulas, Writer};

#[derive(clap::Args)]
pub struct Args {
    /// Write a row per configuration, best first, in place of a row per trial
    #[arg(long)]
    ranking: bool,
    /// Write to this .csv, .tsv, .xlsx or .parquet file, not as CSV to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
}

pub fn main(Args { ranking, output, input }: Args) -> Result<()> {
    let output = output.as_deref();
    if output
        .and_then(|path| path.canonicalize().ok())
        .is_some_and(|path| input.file.canonicalize().is_ok_and(|read| read == path))
    {
        return Err(Error::input(format!("the output would replace {}", input.file.display())));
    }
    if !input.is_study() {
        if !ranking {
            return Err(Error::input("a table already lists its trials").help("`--ranking` writes its ranking"));
        }
        let (results, _) = input.results()?;
        return write_ranking(&Order::of_table(&results.observations, &results.goal)?, output);
    }
    let (study, history) = input.study()?;
    if ranking {
        write_ranking(&Order::of_study(&study, &history)?, output)
    } else {
        write_trials(&study, &history, output)
    }
}

fn write_trials(study: &Study, history: &History, output: Option<&Path>) -> Result<()> {
    let records = history.records().sorted_by_key(|record| record.job.id).collect_vec();
    // Trials can be exported before the study says which of several metrics counts.
    let judged = history.goal(study).ok().map(|goal| goal.metric);
    let reported = records.iter().flat_map(|record| record.outcome.metrics.keys().map(String::as_str));
    let reported = reported.filter(|name| *name != UNNAMED_METRIC || judged.is_none());
    let metrics: IndexSet<&str> = chain(judged.as_deref(), reported).collect();
    let own = chain!(study.space.names(), [SEED], study.outer.noise.names(), [REPLICATE], metrics.iter().copied());
    let header = distinct(chain!([TRIAL, PHASE], own, [SECONDS, FAILURE]));

    let row = |writer: &mut Writer<'_>, Record { job, outcome, .. }: &Record| {
        let (trial, phase) = (&job.trial, serde_json::to_value(job.phase)?);
        let failure = judged.as_ref().map_or_else(|| outcome.failure.clone(), |metric| outcome.failure_for(metric));
        writer.row(chain!(
            [Cell::Int(job.id as i64), Cell::Text(phase.as_str().unwrap_or_default())],
            trial.config.iter().map(Cell::from),
            [Cell::Int(trial.point.seed as i64)],
            trial.point.noise.iter().map(Cell::from),
            [Cell::Int(i64::from(trial.replicate) + 1)],
            metrics.iter().map(|name| match judged.as_deref() == Some(name) {
                true => number(outcome.score(name)),
                false => number(outcome.metrics.get(*name).copied()),
            }),
            [Cell::Float(outcome.seconds), failure.as_ref().map_or(Cell::Empty, |failure| Cell::Text(&failure.reason))],
        ))
    };
    write(output, &header, records.len(), |writer| records.iter().try_for_each(|record| row(writer, record)))
}

fn write_ranking(Order { goal, space, configurations }: &Order, output: Option<&Path>) -> Result<()> {
    let is_modelled = configurations.iter().any(|config| config.expected.is_some());
    let metrics: IndexSet<&str> =
        configurations.iter().flat_map(|config| config.metrics.keys().map(|name| &**name)).collect();
    let limit = if goal.direction == Direction::Maximize { "lcl" } else { "ucl" };
    let figures = ["n", "failed", "mean", "std", limit, "sn", "cpu", "mse"];
    let expected = ["expected_mean", "expected_std", "expected_criterion"].into_iter().filter(|_| is_modelled);
    let header = distinct(chain!(["rank"], space.names(), figures, expected, metrics.iter().copied()));
    write(output, &header, configurations.len(), |writer| {
        for (rank, config) in (1..).zip(configurations) {
            let expected = config.expected.as_ref().map_or([None; 3], |by| [Some(by.mean), by.std, Some(by.criterion)]);
            writer.row(chain!(
                [Cell::Int(rank)],
                config.factors.config.iter().map(Cell::from),
                [config.n, config.failed].map(|count| Cell::Int(count as i64)),
                [config.mean, config.std, config.ucl, config.sn, config.cpu, config.mse].map(number),
                expected.map(number).into_iter().filter(|_| is_modelled),
                metrics.iter().map(|name| number(config.metrics.get(*name).copied())),
            ))?;
        }
        Ok(())
    })
}

fn number(number: Option<f64>) -> Cell<'static> {
    number.map_or(Cell::Empty, Cell::Float)
}

/// The names, with underscores after any that is taken, as when a factor is called `n`.
fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = IndexSet::new();
    for name in names {
        let mut name = name.to_string();
        while !taken.insert(name.clone()) {
            name.push('_');
        }
    }
    taken.into_iter().collect()
}

fn write(
    output: Option<&Path>,
    header: &[String],
    rows: usize,
    fill: impl FnOnce(&mut Writer<'_>) -> io::Result<()>,
) -> Result<()> {
    let Some(path) = output else {
        return write_data(|out| table::write_csv(out, header, Formulas::Guarded, fill));
    };
    table::write_file(path, header, fill)?;
    note(format_args!("Wrote {rows} rows to {}", path.display()));
    Ok(())
}
