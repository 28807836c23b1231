//! What the response tables predict: the best levels, and Taguchi's two steps (Wu and Hamada 2009, chapter 11).

use itertools::Itertools;

use super::experiment::Experiment;
use super::taguchi::{Additive, loss};
use super::variable::{Activity, Variable};
use super::{Prediction, Source, Statistic, TwoStep};
use crate::space::{Config, SUBSAMPLE_SIZE, Value};

/// A factor can adjust MEAN if it has this share of the factors' sum of squares.
const LEAST_ADJUSTING_SHARE: f64 = 0.05;
const MOST_ADJUSTMENTS_TRIED: usize = 1000;

/// The prediction at each factor's best level, or at the best configuration that ran if that one is excluded or
/// has proved unfit.
pub(super) fn at_best(experiment: &Experiment<'_>, tables: &[Additive], by: &Additive) -> Option<Prediction> {
    let ran = experiment.configs.iter().map(|config| Config::clone(config));
    let candidates = config(experiment, &best_levels(experiment, by)).into_iter().chain(ran);
    let config = best(experiment, by, candidates.filter(|config| is_at_full_size(experiment, config)))?;
    Some(prediction(experiment, tables, &config))
}

pub(super) fn two_step(experiment: &Experiment<'_>, tables: &[Additive]) -> Option<TwoStep> {
    let table_of = |statistic| tables.iter().find(|additive| additive.table.statistic == statistic);
    let (sn, mean) = (table_of(experiment.nominal_sn())?, table_of(Statistic::Mean)?);
    let terms = |additive: &Additive| {
        additive.table.anova.iter().filter(|row| row.source == Source::Term).cloned().collect_vec()
    };
    let (on_sn, on_mean) = (terms(sn), terms(mean));
    let usual_ms = on_sn.iter().map(|row| row.ms).sum::<f64>() / on_sn.len() as f64;
    let least_ss = LEAST_ADJUSTING_SHARE * on_mean.iter().map(|row| row.ss).sum::<f64>();
    let settings = experiment.variables.iter().positions(|variable| variable.name != SUBSAMPLE_SIZE);
    let (dispersion, others): (Vec<usize>, Vec<usize>) =
        settings.partition(|at| on_sn[*at].ms >= usual_ms && usual_ms > 0.0);

    let mut combinations = 1usize;
    let adjusting = others.into_iter().filter(|at| on_mean[*at].ss > least_ss);
    let adjusting = adjusting.sorted_by(|a, b| on_mean[*b].ss.total_cmp(&on_mean[*a].ss)).take_while(|at| {
        combinations *= experiment.variables[*at].levels.len();
        combinations <= MOST_ADJUSTMENTS_TRIED
    });
    let adjusting = adjusting.collect_vec();
    let steady = best_levels(experiment, sn);
    let choices = adjusting.iter().map(|at| 0..experiment.variables[*at].levels.len()).multi_cartesian_product();
    let adjusted = choices.map(|choice| {
        let mut levels = steady.clone();
        adjusting.iter().zip(choice).for_each(|(at, level)| levels[*at] = level);
        levels
    });
    let candidates = [steady.clone()].into_iter().chain(adjusted).filter_map(|levels| config(experiment, &levels));
    let names = |positions: &[usize]| positions.iter().map(|at| experiment.variables[*at].name.clone()).collect();
    Some(TwoStep {
        sn: sn.table.statistic,
        prediction: prediction(experiment, tables, &best(experiment, mean, candidates)?),
        dispersion_factors: names(&dispersion),
        adjustment_factors: names(&adjusting),
    })
}

fn best_levels(experiment: &Experiment<'_>, by: &Additive) -> Vec<usize> {
    let best = experiment.variables.iter().zip(&by.table.factors).map(|(variable, response)| match &*variable.name {
        SUBSAMPLE_SIZE => variable.levels.len() - 1,
        _ => position(variable, &response.best_level).unwrap_or(0),
    });
    best.collect()
}

fn is_at_full_size(experiment: &Experiment<'_>, config: &Config) -> bool {
    let mut sizes = experiment.variables.iter().filter(|variable| variable.name == SUBSAMPLE_SIZE);
    sizes.all(|size| size.levels.last() == Some(&config[size.at]))
}

/// The configuration with each variable at one of its levels, unless it is excluded.
fn config(experiment: &Experiment<'_>, levels: &[usize]) -> Option<Config> {
    // A factor that does not vary has the value that it has wherever it is active.
    let usual = |at: usize| experiment.configs.iter().map(|config| &config[at]).find(|value| !value.is_absent());
    let mut values =
        (0..experiment.space().factors().len()).map(|at| usual(at).cloned().unwrap_or(Value::Absent)).collect_vec();
    experiment
        .variables
        .iter()
        .zip(levels)
        .for_each(|(variable, level)| values[variable.at] = variable.levels[*level].clone());
    for variable in &experiment.variables {
        if matches!(&variable.activity, Activity::Unless(switch, off) if off.contains(&values[*switch])) {
            values[variable.at] = Value::Absent;
        }
    }
    experiment.space().config(values)
}

/// The first of the candidates that a table likes best, but for those that have proved unfit.
fn best(experiment: &Experiment<'_>, by: &Additive, candidates: impl Iterator<Item = Config>) -> Option<Config> {
    let judged = candidates
        .filter(|config| !experiment.unfit.contains(config))
        .map(|config| (loss(experiment, by.table.statistic, predict(experiment, by, &config)), config));
    judged.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, config)| config)
}

fn predict(experiment: &Experiment<'_>, by: &Additive, config: &Config) -> f64 {
    let gain = |(variable, gains): (&Variable, &Vec<f64>)| Some(gains[position(variable, &config[variable.at])?]);
    let predicted = by.table.grand_mean + experiment.variables.iter().zip(&by.gains).filter_map(gain).sum::<f64>();
    if by.table.statistic == Statistic::Std { predicted.max(0.0) } else { predicted }
}

fn prediction(experiment: &Experiment<'_>, tables: &[Additive], config: &Config) -> Prediction {
    Prediction {
        factors: experiment.space().settings(config),
        was_run: experiment.observations.configs.contains(config),
        statistics: tables.iter().map(|by| (by.table.statistic, predict(experiment, by, config))).collect(),
    }
}

fn position(variable: &Variable, value: &Value) -> Option<usize> {
    variable.levels.iter().position(|level| level == value)
}
