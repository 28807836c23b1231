//! The learners `linear`, `logistic` and `glm`: one penalised likelihood, in different families.

mod family;
mod moments;
mod objective;
mod options;
mod quasi_newton;

use std::sync::Arc;

use family::Family;
use moments::Moments;
use objective::{Objective, linear_scores};
pub use options::Options;
use quasi_newton::Minimizer;

use super::probability::Tempered;
use super::{Encoding, Matrix, Model, Rows, Sample, Stop, Target, Trainer, check_convergence};
use crate::error::{Error, Result};

/// The inverse of the `C` that serves for classes that a plane separates.
const FAINT_RIDGE: f64 = 1e-4;
/// The most steps of a fit that `max_iter` does not cap.
const MOST_STEPS: usize = 10_000;
/// Bounds the factor that makes logits of the fits of least squares to classes.
const STEEPEST_LOGIT: f64 = 20.0;

impl Trainer for Options {
    fn fit(&self, sample: &Sample, _seed: u64, stop: Stop) -> Result<Box<dyn Model>> {
        let mut model = self.fit_scores(sample, stop)?;
        match sample.seen_target() {
            // Least squares on indicators picks the class of the largest fit, but its fits are no probabilities.
            Target::Classes { labels, .. } if model.family == Family::NORMAL => {
                model.intercepts.iter_mut().for_each(|intercept| *intercept -= 0.5);
                Ok(Box::new(Tempered::fit(model, sample, labels, STEEPEST_LOGIT, stop)?))
            }
            _ => Ok(Box::new(model)),
        }
    }
}

impl Options {
    fn fit_scores(&self, sample: &Sample, stop: Stop) -> Result<Linear> {
        let (training, target, encoding) = (sample.training(), sample.seen_target(), self.encoding);
        let (family, penalty) = (self.family(target)?, self.penalty(target.task(), training.height()));
        let weights = sample.weights(self.class_weight);
        let moments = training.try_shared((encoding, self.class_weight), || {
            Moments::new(training.precise_blocks(encoding), target, &weights, stop)
        })?;
        if !moments.variances.iter().chain([&moments.goal_variance]).all(|variance| variance.is_finite()) {
            return Err(Error::failed("the squares of the features or of the target overflow"));
        }
        let blocks = match &moments.covariances {
            Some(_) if family == Family::NORMAL => Arc::default(),
            _ => training.shared(encoding, || training.precise_blocks(encoding).collect::<Vec<_>>()),
        };
        let mut objective = Objective::new(&blocks, &weights, &moments, family, penalty.l2);
        // An L1 penalty treats coordinates one by one, and so needs a diagonal preconditioner.
        if penalty.l1 == 0.0 {
            objective.use_covariances();
        }
        let (mut point, mut has_converged) = self.minimize(&objective, penalty.l1, stop)?;
        if penalty.l1 + penalty.l2 == 0.0 && objective.separates(&point) {
            // There is no optimum then. A faint ridge gives one, near the boundary of widest margin.
            objective = Objective::new(&blocks, &weights, &moments, family, FAINT_RIDGE / weights.len() as f64);
            objective.use_covariances();
            (point, has_converged) = self.minimize(&objective, 0.0, stop)?;
        }
        check_convergence(has_converged, self.max_iter)?;
        Ok(Linear {
            encoding,
            family,
            coefficients: Matrix::from_cells(point[..objective.coefficient_count()].to_vec(), moments.means.len()),
            intercepts: objective.intercepts(&point),
            rank: moments.covariances.as_ref().map(|covariances| covariances.rank),
            has_converged,
        })
    }

    fn minimize(&self, objective: &Objective, l1: f64, stop: Stop) -> Result<(Vec<f64>, bool)> {
        let (start, count) = (objective.start(), objective.coefficient_count());
        let l1 = (0..start.len()).map(|at| if at < count { l1 } else { 0.0 }).collect();
        let (least_fall, max_iter) = (self.tolerance.powi(2) * objective.size(), self.max_iter.unwrap_or(MOST_STEPS));
        Minimizer { smooth: objective, l1, least_fall, max_iter }.minimize(start, stop)
    }
}

struct Linear {
    encoding: Encoding,
    family: Family,
    /// A row for each score.
    coefficients: Matrix<f64>,
    intercepts: Vec<f64>,
    rank: Option<usize>,
    has_converged: bool,
}

impl Model for Linear {
    fn predict(&self, rows: &Rows, stop: Stop) -> Result<Matrix<f64>> {
        let mut scores = Vec::with_capacity(rows.height() * self.intercepts.len());
        for block in rows.precise_blocks(self.encoding) {
            stop.check()?;
            scores.extend(linear_scores(block.view().transpose(), self.coefficients.view(), &self.intercepts).cells());
        }
        Ok(self.family.predictions(Matrix::from_cells(scores, self.intercepts.len())))
    }

    fn has_converged(&self) -> Option<bool> {
        Some(self.has_converged)
    }

    /// Coefficients that are aliased, or that the lasso has set to zero, do not count. The criteria take
    /// the errors of quantities to be normal, so other families have no count.
    fn parameters(&self) -> Option<usize> {
        let rank = self.rank.filter(|_| !matches!(self.family, Family::Tweedie { power, .. } if power != 0.0))?;
        let free_scores = self.intercepts.len() - usize::from(self.family == Family::Multinomial);
        let used = self.coefficients.cells().iter().filter(|coefficient| **coefficient != 0.0).count();
        Some(used.min(rank * free_scores) + free_scores)
    }
}
