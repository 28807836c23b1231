//! All that a trial records of its model.

use super::partitions::Partition;
use crate::error::{Error, Result};
use crate::history::Outcome;
use crate::learners::metrics::{CONVERGED, Scores, TRAINING, Yardstick};
use crate::learners::{Learner, Matrix, Model, Rows, Stop, Target};
use crate::space::Settings;

/// Beyond this many outputs, a record holds only the metrics of them all.
const MOST_ITEMISED_OUTPUTS: usize = 20;

pub fn predict(model: &dyn Model, rows: &Rows, stop: Stop) -> Result<Matrix<f64>> {
    let predicted = model.predict(rows, stop)?;
    let is_finite = predicted.cells().iter().all(|number| number.is_finite());
    if is_finite { Ok(predicted) } else { Err(Error::failed("the model's predictions are not all finite")) }
}

pub fn outcome(
    model: &dyn Model,
    learner: Learner,
    partition: &Partition,
    yardstick: &Yardstick,
    stop: Stop,
) -> Result<Outcome> {
    let score = |model: &dyn Model, (rows, target): (&Rows, &Target)| -> Result<Scores> {
        Ok(Scores::new(target, &predict(model, rows, stop)?, yardstick))
    };
    let (rows, target) = &partition.validation;
    let (validation, training) = (score(model, (rows, target))?, score(model, partition.scored_training(learner))?);

    let mut outcome = Outcome::default();
    for (prefix, scores) in [("", &validation), (TRAINING, &training)] {
        outcome.metrics.extend(scores.values.iter().map(|(name, value)| (format!("{prefix}{name}"), *value)));
        if !scores.roc.is_empty() {
            outcome.curves.insert(format!("{prefix}roc"), scores.roc.clone());
        }
    }
    if validation.of_outputs.len() <= MOST_ITEMISED_OUTPUTS {
        for (output, values) in target.names().iter().zip(&validation.of_outputs) {
            outcome.metrics.extend(values.iter().map(|(name, value)| (format!("{name}.{output}"), *value)));
        }
    }
    outcome.metrics.extend(model.has_converged().map(|has| (CONVERGED.to_string(), f64::from(has))));
    let Some(parameters) = model.parameters() else { return Ok(outcome) };
    let mut criteria = training.penalised(parameters);
    if learner == Learner::Linear && training.residual_variance(parameters).is_some() {
        if partition.full_variance.get().is_none() {
            let full = learner.fit(&partition.sample, &Settings::new(), 0, stop)?;
            let scores = score(&*full, partition.scored_training(learner))?;
            partition.full_variance.get_or_init(|| scores.residual_variance(full.parameters()?));
        }
        let full_variance = partition.full_variance.get().copied().flatten();
        criteria.extend(
            full_variance.and_then(|variance| Some(("mallows_cp", training.mallows_cp(parameters, variance)?))),
        );
    }
    outcome.metrics.extend(criteria.into_iter().map(|(name, value)| (name.to_string(), value)));
    Ok(outcome)
}
