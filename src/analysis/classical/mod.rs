//! The classical toolbox: ANOVA, effects, Taguchi's tables and response surfaces.
//!
//! All of them fit one kind of model, `linear::Model`, to a `sample::Sample`: the trials, with the outer points as
//! blocks, or one statistic of each configuration.

mod anova;
mod balance;
mod dual;
mod effects;
mod experiment;
mod linear;
mod matrix;
mod polynomial;
mod prediction;
mod results;
mod sample;
mod sums;
mod surface;
mod taguchi;
mod terms;
#[cfg(test)]
mod tests;
mod variable;

use experiment::Experiment;
pub use results::*;

use super::blocks::Blocks;
use super::results::Results;
use crate::study::AnalysisSpec;

/// A method's result, or the reason why the trials do not support it.
type Supported<T> = Result<T, String>;

/// Applies each method that the results support, and says why it skips the others.
pub(super) fn of(results: &Results<'_>, blocks: &Blocks, spec: &AnalysisSpec) -> Classical {
    const DEFAULT_ALPHA: f64 = 0.05;
    let alpha = spec.alpha.unwrap_or(DEFAULT_ALPHA);
    let mut skipped = Vec::new();
    let experiment = if results.observations.adaptive && spec.terms.is_empty() && spec.interactions.is_none() {
        // Their tests would call idle factors significant, for having met the few bad configurations.
        Err("a search chose the trials; name `terms` or `interactions` to have it all the same".into())
    } else {
        Experiment::of(results, blocks, alpha)
    };
    let Some(experiment) = kept(experiment, "all", &mut skipped) else {
        return Classical { alpha, skipped, ..Classical::default() };
    };
    let model = terms::model(&experiment, spec);
    let anova =
        kept(model.as_ref().map(|model| anova::of(model, &experiment)).map_err(String::clone), "anova", &mut skipped);
    let effects = kept(model.and_then(|model| effects::of(&experiment, &model, spec)), "effects", &mut skipped);
    let taguchi = kept(taguchi::of(&experiment), "taguchi", &mut skipped);
    let polynomial = polynomial::fit(&experiment);
    let polynomial = polynomial.as_ref().map_err(String::clone);
    let surface = kept(polynomial.clone().and_then(|model| surface::of(&experiment, model)), "surface", &mut skipped);
    let dual_response = kept(polynomial.and_then(|model| dual::of(&experiment, model)), "dual_response", &mut skipped);
    let notes = experiment.notes();
    Classical { alpha, anova, effects: effects.unwrap_or_default(), taguchi, surface, dual_response, skipped, notes }
}

fn kept<T>(result: Supported<T>, method: &str, skipped: &mut Vec<Skipped>) -> Option<T> {
    result.map_err(|reason| skipped.push(Skipped { method: method.into(), reason })).ok()
}
