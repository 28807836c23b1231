//! Designs: which configurations to run.
//!
//! Each kind of design drafts rows of values. [`build`] then blanks inactive factors, drops excluded rows,
//! and adds what all kinds share: fold-over, blocks, centre points and replicates.

mod auto;
mod blocks;
mod catalogue;
mod draft;
mod field;
mod filling;
mod geometry;
mod grid;
mod hadamard;
mod kind;
mod levels;
mod optimal;
mod properties;
mod random_fraction;
mod regular;
mod shuffle;
mod spec;
mod surface;
mod taguchi;
mod terms;
#[cfg(test)]
mod tests;

pub use auto::candidates;
use draft::Draft;
pub use grid::Grid;
use itertools::Itertools;
pub use kind::DesignKind;
pub use levels::ends;
pub use properties::Properties;
use rustc_hash::FxHashSet;
pub use shuffle::shuffled;
pub use spec::DesignSpec;

use crate::error::{Error, Result};
use crate::space::{Config, Space};

/// The most values that a design may hold in memory. A full factorial holds none.
const MOST_CELLS: usize = 50_000_000;

/// One row of the inner array.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub config: Config,
    /// How many earlier runs have the same configuration.
    pub replicate: u32,
    /// Counted from 0.
    pub block: u32,
}

#[derive(Clone, Debug)]
pub enum Runs {
    /// Every configuration of the grid, each `replicates` times, computed on demand.
    Grid { grid: Grid, configs: u64, replicates: u32 },
    /// In the order of their blocks.
    Listed(Vec<Run>),
}

/// An inner array, and what there is to say about it.
#[derive(Clone, Debug)]
pub struct Design {
    pub name: String,
    /// The choices that were made for the user, in sentences.
    pub notes: Vec<String>,
    /// Each set of main effects and two-factor interactions that a regular fraction cannot tell apart.
    pub aliases: Vec<String>,
    pub runs: Runs,
}

impl Design {
    pub fn run_count(&self) -> u64 {
        match &self.runs {
            Runs::Grid { configs, replicates, .. } => configs * u64::from(*replicates),
            Runs::Listed(runs) => runs.len() as u64,
        }
    }

    /// The distinct configurations, in standard order.
    pub fn configs(&self) -> Vec<Config> {
        match &self.runs {
            Runs::Grid { grid, .. } => grid.configs().collect(),
            Runs::Listed(runs) => runs.iter().filter(|run| run.replicate == 0).map(|run| run.config.clone()).collect(),
        }
    }
}

/// What a kind of design has to go on.
#[derive(Clone, Copy)]
struct Brief<'a> {
    space: &'a Space,
    spec: &'a DesignSpec,
    /// The runs that the budget leaves for the draft.
    room: Option<usize>,
}

impl Brief<'_> {
    fn factor_count(&self) -> usize {
        self.space.varying().count()
    }

    /// The size of a design that can have any: as asked, else as the budget allows.
    fn size(&self) -> Option<usize> {
        self.spec.runs.or(self.room)
    }

    fn check_size(&self, runs: usize) -> Result<()> {
        let most = MOST_CELLS / self.space.factors().len().max(5);
        if runs > most {
            return Err(Error::input(format!("this design would have {runs} runs, and the limit is {most}"))
                .help("ask for fewer with `runs` or `budget` under [design]"));
        }
        Ok(())
    }
}

/// The design that `spec` asks for, of which each run costs `outer_points` trials.
///
/// `done` holds the configurations that each earlier command added to the study. Errors point at keys of `spec`.
pub fn build(space: &Space, spec: &DesignSpec, outer_points: usize, done: &[Vec<Config>]) -> Result<Design> {
    let brief = Brief { space, spec, room: spec.room(outer_points)? };
    let design = match spec.named_kind() {
        _ if brief.factor_count() == 0 => full_factorial(brief)?,
        Some(kind) => build_kind(kind, brief, done)?,
        None => auto::choose(brief, done)?,
    };
    let trials = design.run_count().saturating_mul(outer_points as u64);
    match spec.budget {
        Some(budget) if trials > budget as u64 => {
            Err(Error::input(format!("the {} needs {trials} trials, and the budget is {budget}", design.name))
                .help("`kind = \"auto\"` picks a design that fits, and `doe design --list` compares them")
                .at("budget"))
        }
        _ => Ok(design),
    }
}

fn build_kind(kind: DesignKind, brief: Brief<'_>, done: &[Vec<Config>]) -> Result<Design> {
    let draft = match kind {
        DesignKind::Auto => return auto::choose(brief, done),
        DesignKind::FullFactorial => return full_factorial(brief),
        DesignKind::RandomFraction => keeping(brief, done, random_fraction::draft)?,
        DesignKind::DOptimal => keeping(brief, done, optimal::draft)?,
        DesignKind::FractionalFactorial => regular::draft(brief)?,
        DesignKind::PlackettBurman => hadamard::plackett_burman(brief)?,
        DesignKind::Taguchi => taguchi::draft(brief)?,
        DesignKind::CentralComposite => surface::central_composite(brief)?,
        DesignKind::BoxBehnken => surface::box_behnken(brief)?,
        DesignKind::DefinitiveScreening => surface::definitive_screening(brief)?,
        DesignKind::LatinHypercube => filling::latin_hypercube(brief)?,
        DesignKind::Sobol => filling::sobol(brief)?,
    };
    draft.finish(brief)
}

fn full_factorial(brief: Brief<'_>) -> Result<Design> {
    const NAME: &str = "full factorial";
    let Brief { space, spec, .. } = brief;
    let grid = Grid::new(space)?;
    let configs = grid.count()?;
    if spec.blocks() == 1 && spec.center_points.unwrap_or(0) == 0 {
        let runs = Runs::Grid { grid, configs, replicates: spec.replicates() as u32 };
        return Ok(Design { name: NAME.into(), notes: Vec::new(), aliases: Vec::new(), runs });
    }
    brief.check_size(configs as usize)?;
    let mut draft = Draft::new(NAME, grid.configs().map(|config| config.to_vec()).collect());
    if !space.has_conditions() && space.varying().all(|(_, factor)| factor.levels.len() == 2) {
        regular::Fraction::full(brief.factor_count()).block(brief, &mut draft);
    }
    draft.finish(brief)
}

/// Drafts a design around the configurations that have already run.
///
/// Drawing around all of them would change the design while it runs. So this replays the study command by command,
/// and draws again only after one that ran something outside the design so far, which means that the study was edited.
fn keeping(
    brief: Brief<'_>,
    done: &[Vec<Config>],
    draw: impl Fn(Brief<'_>, &[Config]) -> Result<Draft>,
) -> Result<Draft> {
    let done = if brief.spec.keeps_earlier_runs() { done } else { &[] };
    let centers: FxHashSet<Config> = levels::center_rows(brief.space, brief.spec.center_points.unwrap_or(0))?
        .into_iter()
        .filter_map(|row| brief.space.config(row))
        .collect();
    let mut draft = draw(brief, &[])?;
    let mut so_far = Vec::new();
    for sitting in done.iter().filter(|sitting| !sitting.is_empty()) {
        let first_new = so_far.len();
        so_far.extend(sitting.iter().filter(|config| !centers.contains(*config)).cloned());
        let drafted: FxHashSet<_> = draft.rows.iter().map(Vec::as_slice).collect();
        if so_far[first_new..].iter().any(|config| !drafted.contains(&**config)) {
            draft = draw(brief, &so_far)?;
        }
    }
    Ok(draft)
}

/// The combinations of noise levels that each seed meets: all, or the array that `outer` names.
pub fn noise_points(noise: &Space, spec: &DesignSpec) -> Result<Vec<Config>> {
    const MOST_POINTS: u64 = 1_000_000;
    let design = build(noise, &spec.of_outer_array()?, 1, &[]).map_err(|error| error.context("the outer array"))?;
    if design.run_count() > MOST_POINTS {
        return Err(Error::input(format!("the noise factors have more than {MOST_POINTS} combinations"))
            .help("`outer = \"orthogonal\"` under [design] runs an orthogonal array of them"));
    }
    Ok(design.configs())
}

/// Names in backticks, for a sentence.
fn listing<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 8;
    first_few(names.into_iter().map(|name| format!("`{name}`")), MOST_LISTED)
}

/// As in "a, b and 9 more".
fn first_few(mut items: impl Iterator<Item = String>, most: usize) -> String {
    let first = items.by_ref().take(most).join(", ");
    match items.count() {
        0 => first,
        rest => format!("{first} and {rest} more"),
    }
}
