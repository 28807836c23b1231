//! `doe analyze`.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use super::output::note;
use super::view::View;
use crate::analysis::Analysis;
use crate::error::{Error, Result};
use crate::history::History;
use crate::runner;
use crate::stats::{Criterion, Direction, GoalSpec, Limit};
use crate::study::{AnalysisSpec, Study, SurrogateKind};
use crate::table::{self, Mark, ReadOptions, Results, TableOptions};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    view: View,
}

/// A study or a table, and how to judge it: what `analyze` and `export` share.
#[derive(clap::Args)]
pub(super) struct Input {
    /// A study file, or a table of results: CSV, TSV, Parquet or xlsx
    #[arg(value_name = "STUDY|TABLE")]
    pub file: PathBuf,
    #[command(flatten)]
    table: TableFlags,
    #[command(flatten)]
    goal: GoalFlags,
    #[command(flatten)]
    analysis: AnalysisFlags,
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Table")]
struct TableFlags {
    /// The column of results; or one per seed, as `a,b,c` or `'seed_*'`
    #[arg(long, short, value_name = "COLUMN")]
    response: Option<String>,
    /// Columns that you do not control [default: `seed` and `fold`]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    outer: Vec<String>,
    /// Columns that group the runs, such as the day [default: `block`]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    block: Vec<String>,
    /// Columns that you choose [default: all others]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    factors: Vec<String>,
    /// Columns to leave out
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    ignore: Vec<String>,
    /// The workbook's sheet [default: the largest]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The decimal mark, where numbers such as 1,234 leave it open
    #[arg(long, value_name = "MARK")]
    decimal: Option<Mark>,
    /// Levels that differ only in letter case or spelling are different
    #[arg(long)]
    keep_case: bool,
    /// Levels that differ only in letter case or spelling are one, even if they look planned
    #[arg(long, conflicts_with = "keep_case")]
    ignore_case: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Goal (for a study, in place of the keys of [goal])")]
struct GoalFlags {
    /// The metric to judge by
    #[arg(long, value_name = "NAME")]
    metric: Option<String>,
    /// Which way is better [default: minimize, unless the name is known to be higher-is-better]
    #[arg(long, ignore_case = true)]
    direction: Option<Direction>,
    /// How MEAN and STD combine [default: ucl, and mse for a target]
    #[arg(long, ignore_case = true)]
    criterion: Option<Criterion>,
    /// The weight of STD in ucl [default: 1.28]
    #[arg(long, allow_hyphen_values = true)]
    z: Option<f64>,
    /// The upper specification limit
    #[arg(long, allow_hyphen_values = true)]
    usl: Option<f64>,
    /// The lower specification limit
    #[arg(long, allow_hyphen_values = true)]
    lsl: Option<f64>,
    /// The ideal value
    #[arg(long, allow_hyphen_values = true)]
    target: Option<f64>,
    /// Bounds on the MEAN of other metrics, such as 'latency < 20'
    #[arg(long, alias = "limit", value_name = "BOUNDS", value_delimiter = ',')]
    limits: Vec<Limit>,
    /// Other metrics to trade off against the criterion
    #[arg(long, value_name = "METRICS", value_delimiter = ',')]
    pareto: Vec<String>,
    /// A TOML file with the `metrics` and `objectives` of a QFD matrix
    #[arg(long, value_name = "FILE")]
    qfd: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Analysis (for a study, in place of the keys of [analysis])")]
struct AnalysisFlags {
    /// The kind of model for MEAN, STD and the criterion [default: auto]
    #[arg(long, value_name = "KIND")]
    surrogate: Option<SurrogateKind>,
    /// The two factors over which the models are drawn first
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    contour: Vec<String>,
    /// The highest order of interaction in the ANOVA and the effects; 2 if given alone
    #[arg(long, value_name = "ORDER", num_args = 0..=1, default_missing_value = "2")]
    interactions: Option<usize>,
    /// The terms of the ANOVA and the effects, such as a,b,a:b,a^2
    #[arg(long, value_delimiter = ',', conflicts_with = "interactions")]
    terms: Vec<String>,
    /// The level of the classical tests [default: 0.05]
    #[arg(long)]
    alpha: Option<f64>,
}

pub fn main(Args { input, view }: Args) -> Result<()> {
    if input.is_study() {
        let (study, history) = input.study()?;
        view.show_study(&study, &history)
    } else {
        // The process ends next, and freeing a large analysis piece by piece would only delay that.
        view.show(&ManuallyDrop::new(input.analyse_table()?))
    }
}

impl Input {
    pub fn is_study(&self) -> bool {
        let extension = self.file.extension().unwrap_or_default();
        ["toml", "yaml", "yml", "json", "doe"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    }

    /// The study with the flags applied, and its history, which holds at least one trial.
    pub fn study(&self) -> Result<(Study, History)> {
        if self.table != TableFlags::default() {
            return Err(Error::input(
                "`--response`, `--outer`, `--factors` and their like describe a table, not a study",
            )
            .help("`--metric` picks another of a study's metrics"));
        }
        let mut study = runner::load_study(&self.file)?;
        self.goal.apply(&mut study.goal)?;
        self.analysis.apply(&mut study.analysis)?;
        study.goal.check()?;
        study.analysis.check(&study.space)?;
        let (history, damage) = runner::load_history(&study)?;
        damage.iter().for_each(note);
        if history.records().len() == 0 {
            let file = self.file.display();
            return Err(Error::input(format!("{file} has no finished trials"))
                .help(format!("`doe run {file}` runs them; results in a table are analysed by the table's name")));
        }
        Ok((study, history))
    }

    fn analyse_table(&self) -> Result<Analysis> {
        let (Results { observations, goal, .. }, options) = self.results()?;
        let mut analysis = Analysis::of_table(&observations, &goal, &options.analysis)?;
        analysis.name = self.file.file_stem().unwrap_or_default().to_string_lossy().into();
        Ok(analysis)
    }

    /// The table's results, and the options that they were read with.
    pub fn results(&self) -> Result<(Results, TableOptions)> {
        let TableFlags { response, outer, block, factors, ignore, sheet, decimal, keep_case, ignore_case } =
            &self.table;
        let mut options = TableOptions {
            response: response.clone(),
            outer: outer.clone(),
            block: block.clone(),
            factors: factors.clone(),
            ignore: ignore.clone(),
            keep_case: *keep_case,
            ignore_case: *ignore_case,
            ..TableOptions::default()
        };
        self.goal.apply(&mut options.goal)?;
        self.analysis.apply(&mut options.analysis)?;
        let mut notes = Vec::new();
        let reading = ReadOptions { decimal: *decimal, sheet: sheet.clone() };
        let table = table::read_with(&self.file, &reading, &mut notes)?;
        notes.iter().for_each(note);
        let results = Results::of(table, &options)?;
        results.notes.iter().for_each(note);
        Ok((results, options))
    }
}

impl GoalFlags {
    fn apply(&self, goal: &mut GoalSpec) -> Result<()> {
        if self.metric.is_some() && goal.metric.is_some() && self.metric != goal.metric {
            // The study's direction and limits are those of its own metric.
            *goal = GoalSpec { z: goal.z, limits: goal.limits.clone(), qfd: goal.qfd.take(), ..GoalSpec::default() };
        }
        goal.metric = self.metric.clone().or(goal.metric.take());
        goal.direction = self.direction.or(goal.direction);
        goal.criterion = self.criterion.or(goal.criterion);
        goal.z = self.z.or(goal.z);
        goal.usl = self.usl.or(goal.usl);
        goal.lsl = self.lsl.or(goal.lsl);
        goal.target = self.target.or(goal.target);
        replace_if_given(&mut goal.limits, &self.limits);
        replace_if_given(&mut goal.pareto, &self.pareto);
        goal.qfd = self.qfd.as_deref().map(read_toml).transpose()?.or(goal.qfd.take());
        Ok(())
    }
}

impl AnalysisFlags {
    fn apply(&self, spec: &mut AnalysisSpec) -> Result<()> {
        spec.surrogate = self.surrogate.unwrap_or(spec.surrogate);
        spec.alpha = self.alpha.or(spec.alpha);
        if !self.contour.is_empty() {
            let pair = self.contour.clone().try_into();
            spec.contour = Some(pair.map_err(|_| Error::input("`--contour` names two factors, as in `a,b`"))?);
        }
        if self.interactions.is_some() || !self.terms.is_empty() {
            (spec.interactions, spec.terms) = (self.interactions, self.terms.clone());
        }
        Ok(())
    }
}

fn replace_if_given<T: Clone>(list: &mut Vec<T>, given: &[T]) {
    if !given.is_empty() {
        *list = given.to_vec();
    }
}

fn read_toml<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    let text = std::fs::read_to_string(path).map_err(|cause| Error::unreadable(path, cause))?;
    toml::from_str(&text).map_err(|cause| Error::unreadable(path, cause))
}
