//! Effects in two-level designs, and Lenth's method for judging them without replicates.

use itertools::Itertools;

use super::experiment::Experiment;
use super::linear::{Combination, Model};
use super::sample::Sample;
use super::terms::{MOST_DEFAULT_COLUMNS, Term, factorial};
use super::variable::{NEARLY_CENTRAL, Variable};
use super::{Effect, Effects, Lenth, Statistic, Supported};
use crate::numerics::distributions::{normal_quantile, t_quantile};
use crate::study::AnalysisSpec;

/// The median of fewer effects is no measure of noise.
const FEWEST_FOR_LENTH: usize = 5;
/// A design with more configurations gets the ANOVA's terms, as it has too many interactions to list.
const MOST_SATURATED_CONFIGS: usize = 1024;

/// `tested` is the ANOVA's model, whose terms serve where the design is no regular fraction or the user chose them.
pub(super) fn of(experiment: &Experiment<'_>, tested: &Model<'_>, spec: &AnalysisSpec) -> Supported<Vec<Effects>> {
    let variables = experiment.variables.iter().map(Variable::sloped).collect_vec();
    let curvature = curvature(&variables, experiment.configs.len())?;
    let is_chosen = spec.interactions.is_some() || !spec.terms.is_empty();
    let saturated = if is_chosen { None } else { saturated(experiment, &variables) };
    let terms =
        saturated.unwrap_or_else(|| tested.terms.iter().filter(|term| term.iter().all_unique()).cloned().collect());
    let on = |statistic, sample: &Sample| {
        // Centre points must not pass their curvature off as noise.
        let model = Model::fit(sample, &variables, terms.iter().cloned().chain(curvature.clone()).collect())?;
        Ok(effects(&model, terms.len(), statistic, experiment.alpha))
    };
    let others = [Statistic::LnVariance, experiment.sn()]
        .into_iter()
        .filter(|_| experiment.configs.len() < experiment.trials.len());
    let others = others.filter_map(|statistic| Some(on(statistic, &experiment.per_config(statistic)?)));
    [on(Statistic::Mean, &experiment.trials)].into_iter().chain(others).filter_ok(|on| !on.effects.is_empty()).collect()
}

/// Checks that every factor has two levels, but for centre points, and gives the term that takes those up.
fn curvature(variables: &[Variable], configs: usize) -> Supported<Option<Term>> {
    let centred = variables.iter().filter(|variable| variable.levels.len() > 2).collect_vec();
    let is_corner_or_centre = |config: usize| centred.iter().map(|variable| variable.is_central(config)).all_equal();
    let has_centre = |variable: &Variable| variable.units.len() == 3 && variable.units[1].abs() < NEARLY_CENTRAL;
    let has_only_centre_points = centred.len() > 1 && (0..configs).all(is_corner_or_centre);
    match centred.iter().find(|variable| !(has_centre(variable) && has_only_centre_points)) {
        Some(variable) => Err(format!("`{}` has more than two levels", variable.name)),
        None => Ok(variables.iter().position(|variable| variable.levels.len() > 2).map(|at| vec![at, at])),
    }
}

/// For a regular fraction: the interactions up to the order at which each of its contrasts has a name.
fn saturated(experiment: &Experiment<'_>, variables: &[Variable]) -> Option<Vec<Term>> {
    let is_corner = |config: &usize| !variables.iter().any(|variable| variable.is_central(*config));
    let corners = (0..experiment.configs.len()).filter(is_corner).collect_vec();
    if !corners.len().is_power_of_two() || corners.len() > MOST_SATURATED_CONFIGS {
        return None;
    }
    let sample = Sample::of(corners.iter().map(|config| (*config, 0, 0.0)));
    let mut regular = None;
    for order in 2..=variables.len() {
        let terms = factorial(variables.len(), order);
        if order > 2 && terms.len() > MOST_DEFAULT_COLUMNS {
            break;
        }
        let Ok(model) = Model::fit(&sample, variables, terms) else { break };
        if !(model.is_regular() && model.is_orthogonal()) {
            break;
        }
        let is_saturated = model.residual_df == 0;
        regular = Some(model.terms);
        if is_saturated {
            break;
        }
    }
    regular
}

/// The effects of the model's first `listed` terms.
fn effects(model: &Model<'_>, listed: usize, statistic: Statistic, alpha: f64) -> Effects {
    let estimate = model.estimator(alpha);
    let columns = model.columns.iter().take_while(|(term, _)| *term < listed).count();
    let mut effects = (0..columns)
        .map(|at| {
            let value = estimate(&Combination::of([(at, 2.0)]));
            let term = model.term_name(model.columns[at].0);
            Effect { term, aliases: aliases(model, at), active: value.p < alpha, value, half_normal: f64::NAN }
        })
        .collect_vec();
    let size = |effect: &Effect| effect.value.estimate.abs();
    for (rank, effect) in effects.iter_mut().sorted_by(|a, b| size(a).total_cmp(&size(b))).enumerate() {
        effect.half_normal = normal_quantile(0.5 + 0.5 * (rank as f64 + 0.5) / columns as f64);
    }
    let variances = (0..columns).map(|at| model.covariance[(at, at)]).minmax().into_option();
    let are_alike = variances.is_some_and(|(least, most)| most < least * 1.001) && model.is_orthogonal();
    let is_unreplicated = model.sample.len() == model.sample.configs.len();
    let lenth = (is_unreplicated && are_alike && columns >= FEWEST_FOR_LENTH).then(|| lenth(&effects, alpha));
    if let Some(lenth) = &lenth {
        effects.iter_mut().for_each(|effect| effect.active = size(effect) > lenth.me);
    }
    let ends = |variable: &Variable| [0, variable.levels.len() - 1].map(|at| variable.levels[at].clone());
    let levels = model.variables.iter().map(|variable| (variable.name.clone(), ends(variable))).collect();
    Effects { statistic, mean: model.sample.mean, levels, effects, lenth }
}

fn aliases(model: &Model<'_>, column: usize) -> Vec<String> {
    let named = model.aliases.iter().filter_map(|alias| {
        let (_, weight) = alias.of.iter().find(|(at, _)| *at == column)?;
        let share = if (weight.abs() - 1.0).abs() < 1e-6 { String::new() } else { format!("{:.2} ", weight.abs()) };
        Some(format!("{}{share}{}", if *weight < 0.0 { "-" } else { "" }, model.term_name(alias.column)))
    });
    named.collect()
}

/// Lenth (1989), Technometrics 31, 469-473, with quantiles of t.
fn lenth(effects: &[Effect], alpha: f64) -> Lenth {
    let sizes = effects.iter().map(|effect| effect.value.estimate.abs()).sorted_by(f64::total_cmp).collect_vec();
    let median = |sorted: &[f64]| {
        sorted.get(sorted.len() / 2).map_or(0.0, |upper| upper.midpoint(sorted[(sorted.len() - 1) / 2]))
    };
    let s0 = 1.5 * median(&sizes);
    let pse = 1.5 * median(&sizes[..sizes.partition_point(|size| *size < 2.5 * s0)]);
    let (count, df) = (sizes.len() as f64, sizes.len() as f64 / 3.0);
    let me = t_quantile(1.0 - alpha / 2.0, df) * pse;
    let sme = t_quantile((1.0 + (1.0 - alpha).powf(1.0 / count)) / 2.0, df) * pse;
    let beyond = |margin: f64| {
        effects.iter().filter(|effect| effect.value.estimate.abs() > margin).map(|effect| effect.term.clone()).collect()
    };
    Lenth { s0, pse, df, me, sme, active_me: beyond(me), active_sme: beyond(sme) }
}
