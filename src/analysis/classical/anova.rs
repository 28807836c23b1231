//! Tables of a fitted model: its analysis of variance and its coefficients.

use itertools::{Itertools, chain};

use super::experiment::Experiment;
use super::linear::{Combination, Model};
use super::matrix::parts;
use super::sums::whitened;
use super::terms::contains;
use super::{Aliased, Anova, AnovaRow, Block, Coefficient, LevelEffect, Regression, Source};
use crate::numerics::distributions::f_p_value;

const MOST_BLOCKS_LISTED: usize = 20;

pub(super) fn of(model: &Model<'_>, experiment: &Experiment<'_>) -> Anova {
    let (block, terms_are_orthogonal) = (experiment.block_name(), model.is_orthogonal());
    let table = |block_ss: f64, ss: &dyn Fn(usize) -> f64| by_term(model, (&block, block_ss), ss);
    let sequential = |term: usize| sequential_ss(model, term);
    let adjusted = |ss: fn(&Model<'_>, usize) -> f64| {
        table(model.adjusted_block_ss, &|term| if terms_are_orthogonal { sequential(term) } else { ss(model, term) })
    };
    Anova {
        type1: table(model.sample.block_ss(), &sequential),
        type2: adjusted(type2_ss),
        type3: adjusted(type3_ss),
        orthogonal: terms_are_orthogonal && model.sample.is_crossed,
        total_ss: model.sample.total_ss,
        aliased: aliased(model, &block),
        model: regression(model, experiment),
        level_effects: level_effects(model, experiment.alpha),
    }
}

pub(super) fn type2(model: &Model<'_>, block: &str) -> Vec<AnovaRow> {
    by_term(model, (block, model.adjusted_block_ss), &|term| type2_ss(model, term))
}

pub(super) fn sequential_ss(model: &Model<'_>, term: usize) -> f64 {
    model.spans[term].clone().map(|at| model.sequential[at].powi(2)).sum()
}

fn containing<'a>(model: &'a Model<'_>, term: usize) -> impl Iterator<Item = usize> + 'a {
    model.terms.iter().positions(move |other| contains(other, &model.terms[term]))
}

fn type2_ss(model: &Model<'_>, term: usize) -> f64 {
    ss_without(model, term, containing(model, term))
}

/// An interaction with empty cells leaves the average over its cells undefined.
fn type3_ss(model: &Model<'_>, term: usize) -> f64 {
    let is_incomplete =
        |other: usize| !model.spans[other].is_empty() && model.aliases.iter().any(|alias| alias.column == other);
    if containing(model, term).any(is_incomplete) { f64::NAN } else { ss_without(model, term, std::iter::empty()) }
}

/// What a term explains after all others but those that are `dropped`: a difference of two Wald statistics.
fn ss_without(model: &Model<'_>, term: usize, dropped: impl Iterator<Item = usize>) -> f64 {
    let chosen = chain(dropped, [term]).flat_map(|term| model.spans[term].clone()).collect_vec();
    let whitened = whitened(model.covariance.as_ref(), &chosen, model.coefficients.as_ref());
    whitened.iter().skip(chosen.len() - model.spans[term].len()).map(|entry| entry * entry).sum()
}

fn by_term(model: &Model<'_>, block: (&str, f64), ss: &dyn Fn(usize) -> f64) -> Vec<AnovaRow> {
    let estimated = model.spans.iter().enumerate().filter(|(_, span)| !span.is_empty());
    table(model, block, estimated.map(|(term, span)| (model.term_name(term), span.len(), ss(term))))
}

/// The block, these rows of (name, degrees of freedom, sum of squares), and the residual with its parts.
pub(super) fn table(
    model: &Model<'_>,
    (block, block_ss): (&str, f64),
    terms: impl Iterator<Item = (String, usize, f64)>,
) -> Vec<AnovaRow> {
    let row = |term: &str, source, df: usize, ss: f64, (error_ms, error_df): (f64, usize)| {
        let ss = model.sample.significant(ss);
        let f = Some(ss / df as f64 / error_ms).filter(|f| f.is_finite()).unwrap_or(f64::NAN);
        AnovaRow {
            term: term.into(),
            source,
            df,
            ss,
            ms: ss / df as f64,
            f,
            p: f_p_value(f, df as f64, error_df as f64),
        }
    };
    let (residual, untested) = ((model.variance(), model.residual_df), (f64::NAN, 0));
    let mut rows = vec![row(block, Source::Block, model.sample.blocks.len() - 1, block_ss, residual)];
    rows.extend(terms.map(|(name, df, ss)| row(&name, Source::Term, df, ss, residual)));
    rows.push(row("residual", Source::Residual, model.residual_df, model.residual_ss, untested));
    if let Some((ss, df)) = model.sample.pure_error().filter(|(_, df)| *df < model.residual_df) {
        let (lack_df, lack_ss) = (model.residual_df - df, model.residual_ss - ss);
        rows.push(row("lack of fit", Source::LackOfFit, lack_df, lack_ss, (ss / df as f64, df)));
        rows.push(row("pure error", Source::PureError, df, ss, untested));
    }
    rows.retain(|row| row.df > 0);
    rows
}

fn aliased(model: &Model<'_>, block: &str) -> Vec<Aliased> {
    let by_term = model.aliases.chunk_by(|a, b| a.column == b.column);
    let aliased = by_term.map(|aliases| {
        let term = aliases[0].column;
        let others = aliases.iter().flat_map(|alias| &alias.of).map(|(at, _)| model.columns[*at].0);
        let mut with =
            others.filter(|other| *other != term).sorted().dedup().map(|other| model.term_name(other)).collect_vec();
        if model.confounded.contains(&term) {
            with.push(block.into());
        } else if with.is_empty() {
            with.push("intercept".into());
        }
        Aliased { term: model.term_name(term), with, partly: !model.spans[term].is_empty() }
    });
    aliased.collect()
}

pub(super) fn regression(model: &Model<'_>, experiment: &Experiment<'_>) -> Regression {
    let estimate = model.estimator(experiment.alpha);
    let intercept = Coefficient { term: "intercept".into(), value: estimate(&model.average_intercept()) };
    let coefficients = model.columns.iter().enumerate().map(|(at, &(term, own))| {
        let mut parts =
            parts(&model.terms[term], &model.variables, own).map(|(variable, own)| variable.column_name(own));
        let is_single = model.terms[term].iter().all(|at| model.variables[*at].width() == 1);
        let term = if is_single { model.term_name(term) } else { parts.join(":") };
        Coefficient { term, value: estimate(&Combination::of([(at, 1.0)])) }
    });
    let (sample, observations) = (model.sample, experiment.observations);
    let listed = sample.blocks.iter().enumerate().filter(|_| (2..=MOST_BLOCKS_LISTED).contains(&sample.blocks.len()));
    let blocks = listed.map(|(at, block)| Block {
        point: observations.outer.settings(&observations.points[block.id]),
        intercept: estimate(&model.intercept([(at, 1.0)])),
        shift: estimate(&if at == 0 { Combination::of([]) } else { model.intercept([(at, 1.0), (0, -1.0)]) }),
    });
    let variance = if model.residual_df == 0 { f64::NAN } else { model.residual_ss / model.residual_df as f64 };
    Regression {
        coefficients: chain([intercept], coefficients).collect(),
        blocks: blocks.collect(),
        r2: 1.0 - model.residual_ss / sample.total_ss,
        adj_r2: 1.0 - variance / (sample.total_ss / (sample.len() - 1) as f64),
        residual_sd: variance.sqrt(),
        residual_df: model.residual_df,
    }
}

fn level_effects(model: &Model<'_>, alpha: f64) -> Vec<LevelEffect> {
    let estimate = model.estimator(alpha);
    let mut effects = Vec::new();
    for (term, variable) in model.terms.iter().map(|term| &model.variables[term[0]]).enumerate() {
        let is_whole_main_effect = model.terms[term].len() == 1 && model.spans[term].len() == variable.width();
        if is_whole_main_effect && (!variable.is_slope || variable.levels.len() == 2) && !type3_ss(model, term).is_nan()
        {
            effects.extend(variable.levels.iter().enumerate().map(|(at, level)| LevelEffect {
                factor: variable.name.clone(),
                level: level.clone(),
                value: estimate(&model.level_effect(term, at)),
            }));
        }
    }
    effects
}
