//! `doe predict`.

use std::io;
use std::path::PathBuf;

use itertools::Itertools;

use super::output::{note, write_data};
use crate::error::{Error, Result};
use crate::executor::builtin::{self, Builtin, Data, NewRows};
use crate::history::{History, Measure};
use crate::learners::metrics::likeliest;
use crate::learners::{Matrix, Target};
use crate::space::Config;
use crate::study::{Point, Procedure, Study};
use crate::table::{self, Cell, Column, Formulas, Table, Writer};
use crate::{analysis, runner};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  doe predict study.toml new.csv\n  doe predict study.toml new.xlsx -o scored.xlsx")]
pub struct Args {
    /// The study file, whose trials have run
    study: PathBuf,
    /// The new rows: a table with the columns that the study learned from
    table: PathBuf,
    /// Write a CSV, TSV or xlsx file instead of CSV on standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn main(args: Args) -> Result<()> {
    let study = runner::load_study(&args.study)?;
    let Some(Procedure::Learner(trial)) = &study.procedure else {
        return Err(Error::input("`doe predict` needs a study of a built-in learner")
            .help("`doe init --data FILE --target COLUMN` writes one"));
    };
    let inputs = [&args.table, &args.study, &study.folder().join(&trial.spec.data)].map(std::fs::canonicalize);
    if let Some(output) = args.output.as_ref().and_then(|output| output.canonicalize().ok())
        && inputs.iter().flatten().contains(&output)
    {
        return Err(Error::input(format!("the predictions would overwrite {}", output.display())));
    }
    let (history, left_out) = runner::load_history(&study)?;
    left_out.iter().for_each(note);
    let (winner, points) = ensemble(&study, &history)?;
    let (builtin, table) = (Builtin::load(&study, trial)?, table::read(&args.table)?);
    check_unchanged(&builtin::measure(&study, trial)?, &history)?;
    let new = NewRows::new(&table, &builtin.data)?;
    new.notes.iter().for_each(note);
    let predicted = builtin.predict(&winner, &points, &new)?;

    let scored = Scored::new(&builtin.data, &table, &predicted);
    match &args.output {
        Some(path) => table::write_file(path, &scored.header(), |writer| scored.write(writer))?,
        None => {
            write_data(|out| table::write_csv(out, &scored.header(), Formulas::Guarded, |writer| scored.write(writer)))?
        }
    }
    let (rows, models, settings) = (table.rows, points.len(), study.space.describe(&winner));
    note(format!("Rows scored: {rows}. Models averaged: {models}. {settings}").trim_end());
    Ok(())
}

/// Models are fitted anew, so they are those that the trials scored only if they have the same rows.
fn check_unchanged(now: &Measure, history: &History) -> Result<()> {
    let changed = history.changed_parts(now).join(" and ");
    if changed.is_empty() {
        return Ok(());
    }
    Err(Error::input(format!("{changed} changed after the trials ran"))
        .help("run the study again, so that the models are those that it scored"))
}

/// The recommended configuration, and the outer points at which it ran well; the study's own if it has not run.
fn ensemble(study: &Study, history: &History) -> Result<(Config, Vec<Point>)> {
    let unrun = || Error::input("no trial of this study has succeeded yet").help("start with `doe tune` or `doe run`");
    let (winner, _) = analysis::winner(study, history)?.ok_or_else(unrun)?;
    let own = history.records().filter(|record| record.job.trial.config == winner && record.outcome.failure.is_none());
    let points = own.map(|record| &record.job.trial.point).unique().sorted_by_key(|point| (point.seed, &point.noise));
    let points = points.cloned().collect_vec();
    Ok((winner, if points.is_empty() { study.outer.points(study.seed()) } else { points }))
}

/// The output: the new rows' identifiers, if they have any, and their predictions.
struct Scored<'a> {
    identifiers: Vec<&'a Column>,
    target: &'a Target,
    predicted: &'a Matrix<f64>,
}

impl<'a> Scored<'a> {
    fn new(data: &'a Data, table: &'a Table, predicted: &'a Matrix<f64>) -> Self {
        let identifiers = data.identifiers().filter_map(|name| table.column(name).ok()).collect();
        Self { identifiers, target: data.dataset.target(), predicted }
    }

    fn header(&self) -> Vec<String> {
        let each = |prefix: &str| self.target.names().iter().map(|name| format!("{prefix}_{name}")).collect_vec();
        let predictions = match self.target {
            Target::Classes { .. } => [vec!["prediction".into()], each("probability")].concat(),
            Target::Values { names, .. } if names.len() == 1 => vec!["prediction".into()],
            Target::Values { .. } => each("prediction"),
        };
        self.identifiers.iter().map(|column| column.name.clone()).chain(predictions).collect()
    }

    fn write(&self, writer: &mut Writer<'_>) -> io::Result<()> {
        for (row, numbers) in self.predicted.rows().enumerate() {
            let identifiers = self.identifiers.iter().map(|column| column.value(row)).collect_vec();
            let class = match self.target {
                Target::Classes { names, .. } => Some(Cell::Text(&names[likeliest(numbers)])),
                Target::Values { .. } => None,
            };
            let predictions = class.into_iter().chain(numbers.iter().copied().map(Cell::Float));
            writer.row(identifiers.iter().map(Cell::from).chain(predictions))?;
        }
        Ok(())
    }
}
