//! `doe design`.

use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::output::{note, print, write_data};
use crate::design::{self, Design, Properties};
use crate::error::{Error, Result};
use crate::runner;
use crate::space::{Factor, Value};
use crate::strategy::{self, Crossing, Inner};
use crate::study::{SEED, Study};
use crate::table::{self, Cell, Format, Formulas, Writer};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  doe design study.toml\n  doe design study.toml --list\n  \
    doe design study.toml --sheet -o runs.xlsx")]
pub struct Args {
    /// The study file
    study: PathBuf,
    /// Write to this file (.csv, .tsv, .xlsx or .parquet) instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Make a run sheet: add the run order and an empty column for the response
    #[arg(long)]
    sheet: bool,
    /// Overwrite a run sheet that exists, and any results in it
    #[arg(long, requires = "output")]
    force: bool,
    /// Compare the designs that suit the study's factors
    #[arg(long, conflicts_with_all = ["output", "sheet", "aliases"])]
    list: bool,
    /// Print the whole alias structure of a fractional factorial
    #[arg(long, conflicts_with_all = ["output", "sheet"])]
    aliases: bool,
}

pub fn main(args: Args) -> Result<()> {
    let study = runner::load_study(&args.study)?;
    if args.list {
        return print(&comparison(&study));
    }
    let format = args.output.as_deref().map(Format::of).transpose()?;
    let (history, damage) = runner::load_history(&study)?;
    damage.iter().for_each(note);
    let crossing = Crossing::new(&study, &history)?;
    note(strategy::describe_crossing(&study, &history, &crossing).join("\n"));
    if args.aliases {
        return print_aliases(&crossing.design);
    }
    let is_text = matches!(format, None | Some(Format::Csv | Format::Tsv));
    let matrix = Matrix { study: &study, crossing, is_sheet: args.sheet, is_text };
    let header = matrix.header()?;
    let Some(path) = &args.output else {
        let formulas = if args.sheet { Formulas::Guarded } else { Formulas::AsTyped };
        return write_data(|out| table::write_csv(out, &header, formulas, |writer| matrix.write(writer)));
    };
    if !args.force && holds_results(path, &matrix, &header) {
        return Err(Error::input(format!("{} holds results, which a new design would overwrite", path.display()))
            .help("choose another name, or add --force"));
    }
    table::write_file(path, &header, |writer| matrix.write(writer))?;
    note(format_args!("Wrote {}.", path.display()));
    Ok(())
}

fn response(study: &Study) -> &str {
    study.goal.metric.as_deref().unwrap_or("response")
}

/// Whether the file is a run sheet that someone has begun to fill in: it has values under the response, or under
/// any name to the right of the design's own columns. One that cannot be read may have, if a sheet is asked for.
fn holds_results(path: &Path, matrix: &Matrix<'_>, header: &[&str]) -> bool {
    /// A larger file is taken for an earlier matrix, which would take memory to read.
    const MOST_BYTES: u64 = 16 << 20;
    let most_bytes = if matrix.is_sheet { u64::MAX } else { MOST_BYTES };
    if !path.metadata().is_ok_and(|file| file.is_file() && (1..=most_bytes).contains(&file.len())) {
        return false;
    }
    let Ok(sheet) = table::read(path) else { return matrix.is_sheet };
    let response = response(matrix.study);
    let is_planned = |name: &str| name != response && header.iter().any(|own| own.eq_ignore_ascii_case(name));
    let last_planned = sheet.columns.iter().rposition(|column| is_planned(&column.name));
    let added = last_planned.map_or(&[][..], |last| &sheet.columns[last + 1..]);
    let mut results = sheet.column(response).into_iter().chain(added);
    results.any(|column| (0..sheet.rows).any(|row| !column.value(row).is_absent()))
}

fn print_aliases(design: &Design) -> Result<()> {
    if design.aliases.is_empty() {
        note("There is no list of aliases: only regular fractions below resolution V have one.");
    }
    write_data(|out| design.aliases.iter().try_for_each(|set| writeln!(out, "{set}")))
}

struct Matrix<'a> {
    study: &'a Study,
    crossing: Crossing<'a>,
    is_sheet: bool,
    /// The format is delimited text, for which a number may be spelt once and copied.
    is_text: bool,
}

impl Matrix<'_> {
    fn has_blocks(&self) -> bool {
        self.study.design.blocks() > 1
    }

    fn header(&self) -> Result<Vec<&str>> {
        let Study { space, outer, .. } = self.study;
        let first = [("run", self.is_sheet), ("block", self.has_blocks())];
        let first = first.into_iter().filter_map(|(name, is_wanted)| is_wanted.then_some(name));
        let factors = space.names().chain([SEED]).chain(outer.noise.names());
        let header = first.chain(factors).chain(self.is_sheet.then(|| response(self.study))).collect_vec();
        match header.iter().duplicates_by(|name| name.to_lowercase()).next() {
            Some(name) => Err(Error::input(format!("the matrix has its own column `{name}`; rename that factor"))),
            None => Ok(header),
        }
    }

    fn write(&self, writer: &mut Writer<'_>) -> io::Result<()> {
        const MOST_SPELT_SEEDS: usize = 100_000;
        let Study { space, outer, .. } = self.study;
        let seeds = self.crossing.seeds.iter().take(MOST_SPELT_SEEDS).map(|seed| Value::Int(*seed as i64));
        let seeds = Factor { levels: seeds.collect(), ..Factor::listed(SEED, []) };
        let spell = |factor: &Factor| factor.levels.iter().map(|level| factor.spell(level)).collect_vec();
        let factors = space.factors().iter().chain([&seeds]);
        let texts = factors.clone().map(spell).collect_vec();
        let mut levels = factors.zip(&texts).map(|(factor, texts)| self.level_cells(factor, texts)).collect_vec();
        let seeds = levels.pop().unwrap_or_default();

        let mut run = 0;
        let mut cells = Vec::new();
        self.crossing.visit(|place| {
            run += 1;
            cells.extend(self.is_sheet.then_some(Cell::Int(run)));
            cells.extend(self.has_blocks().then_some(Cell::Int(i64::from(place.block) + 1)));
            match place.inner {
                Inner::Codes(codes) => cells.extend(
                    levels
                        .iter()
                        .zip(codes)
                        .map(|(cells, code)| cells.get(*code as usize).copied().unwrap_or(Cell::Empty)),
                ),
                Inner::Config(config) => cells.extend(space.factors().iter().zip(config.iter()).map(cell)),
            }
            cells.push(seeds.get(place.seed).copied().unwrap_or(Cell::Int(self.crossing.seeds[place.seed] as i64)));
            cells.extend(outer.noise.factors().iter().zip(outer.noise_points[place.noise].iter()).map(cell));
            cells.extend(self.is_sheet.then_some(Cell::Empty));
            writer.row(cells.drain(..))
        })
    }

    fn level_cells<'c>(&self, factor: &'c Factor, texts: &'c [String]) -> Vec<Cell<'c>> {
        let level_cell = |(level, text): (&'c Value, &'c String)| match level.as_f64() {
            Some(number) if self.is_text => Cell::Spelled(number, text),
            _ => cell((factor, level)),
        };
        factor.levels.iter().zip(texts).map(level_cell).collect()
    }
}

/// The value as the user typed it.
fn cell<'a>((factor, value): (&'a Factor, &'a Value)) -> Cell<'a> {
    factor.typed(value).map_or(value.into(), |(number, text)| Cell::Spelled(*number, text))
}

/// A table of the designs that suit the factors, and why the others do not.
fn comparison(study: &Study) -> String {
    let points = (strategy::outer_points(study) * study.design.replicates()) as u64;
    let mut table = comfy_table::Table::new();
    table.load_style(comfy_table::presets::NOTHING);
    table.set_header(["kind", "runs", "trials", "balanced", "correlation", "main effects", "interactions", "design"]);
    let mut notes = Vec::new();
    for (keys, design) in design::candidates(&study.space, study.seed()) {
        match design {
            Ok(design) => drop(table.add_row(comparison_row(study, keys, &design, points))),
            Err(error) => notes.push(format!(
                "No {}: {}.",
                keys.split(',').next().unwrap_or(""),
                error.to_string().lines().next().unwrap_or("")
            )),
        }
    }
    let legend = "Main effects and interactions: the terms that the design separates, of those that its levels have.";
    let budget = study.design.budget.map(|budget| format!("* over the budget of {budget} trials"));
    let notes = [legend.to_string()].into_iter().chain(budget).chain(notes.into_iter().unique());
    format!("{}\n\n{}\n", table.trim_fmt(), notes.format("\n"))
}

fn comparison_row(study: &Study, keys: String, design: &Design, points: u64) -> [String; 8] {
    let Properties { unbalanced, correlation, freedom, .. } = Properties::of(design, &study.space);
    let trials = design.run_count().saturating_mul(points);
    let over = if study.design.budget.is_some_and(|budget| trials > budget as u64) { "*" } else { "" };
    let measured = |text: Option<String>| text.unwrap_or("-".into());
    [
        keys,
        design.run_count().to_string(),
        format!("{trials}{over}"),
        measured(unbalanced.map(|factors| if factors.is_empty() { "yes" } else { "no" }.into())),
        measured(correlation.map(|(largest, _)| format!("{largest:.2}"))),
        measured(freedom.as_ref().map(|freedom| format!("{} of {}", freedom.main.0, freedom.main.1))),
        measured(freedom.and_then(|freedom| Some(format!("{} of {}", freedom.pairs.0?, freedom.pairs.1)))),
        design.name.clone(),
    ]
}
