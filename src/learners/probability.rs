//! From scores to the probabilities of classes.

use super::{Matrix, Model, Rows, Sample, Stop};
use crate::error::Result;
use crate::numerics::thinning::evenly_picked;

pub fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// Turns scores into probabilities, and gives the logarithm of the sum of their exponentials.
pub fn softmax(scores: &mut [f64]) -> f64 {
    let largest = scores.iter().copied().fold(f64::MIN, f64::max);
    scores.iter_mut().for_each(|score| *score = (*score - largest).exp());
    largest + normalize(scores).ln()
}

/// Makes shares sum to 1, and gives their former sum.
pub fn normalize(shares: &mut [f64]) -> f64 {
    let total: f64 = shares.iter().sum();
    shares.iter_mut().for_each(|share| *share /= total);
    total
}

/// The probabilities for a logit of each class, or for the one logit of the second of two classes.
pub fn from_logits(mut logits: Matrix<f64>) -> Matrix<f64> {
    if logits.width() == 1 {
        return of_two_classes(logits.cells().iter().copied().map(sigmoid));
    }
    logits.rows_mut().for_each(|row| _ = softmax(row));
    logits
}

pub fn of_two_classes(second: impl Iterator<Item = f64>) -> Matrix<f64> {
    Matrix::from_cells(second.map(|share| [1.0 - share, share]).collect::<Vec<_>>().into_flattened(), 2)
}

/// A model whose scores become logits by one positive factor, which changes neither the predicted class nor
/// the order of two classes' scores. Guo et al. (2017), "On calibration of modern neural networks".
pub struct Tempered<M> {
    scorer: M,
    factor: f64,
}

impl<M: Model> Tempered<M> {
    /// The factor, up to `steepest`, under which the `labels` of the training rows are likeliest.
    pub fn fit(scorer: M, sample: &Sample, labels: &[u32], steepest: f64, stop: Stop) -> Result<Self> {
        const ENOUGH_ROWS: usize = 300;
        const HALVINGS: usize = 8;
        let rows: Vec<usize> = evenly_picked(labels.len(), ENOUGH_ROWS).collect();
        let labels: Vec<u32> = rows.iter().map(|row| labels[*row]).collect();
        let scores = scorer.predict(&sample.training_part(rows), stop)?;
        let slope_of_loss = |factor: f64| -> f64 {
            let shares = from_logits(scaled(scores.clone(), factor));
            // A single column of scores belongs to the second class.
            let first = shares.width() - scores.width();
            let slope = |((scores, shares), label): ((&[f64], &[f64]), &u32)| -> f64 {
                let error = |class: usize| shares[class] - f64::from(class == *label as usize);
                scores.iter().zip(first..).map(|(score, class)| score * error(class)).sum()
            };
            scores.rows().zip(shares.rows()).zip(&labels).map(slope).sum()
        };
        let (mut low, mut high) = (steepest / 100.0, steepest);
        for _ in 0..HALVINGS {
            let middle = (low * high).sqrt();
            *(if slope_of_loss(middle) > 0.0 { &mut high } else { &mut low }) = middle;
        }
        Ok(Self { scorer, factor: (low * high).sqrt() })
    }
}

impl<M: Model> Model for Tempered<M> {
    fn predict(&self, rows: &Rows, stop: Stop) -> Result<Matrix<f64>> {
        Ok(from_logits(scaled(self.scorer.predict(rows, stop)?, self.factor)))
    }

    fn has_converged(&self) -> Option<bool> {
        self.scorer.has_converged()
    }
}

fn scaled(mut scores: Matrix<f64>, factor: f64) -> Matrix<f64> {
    scores.cells_mut().iter_mut().for_each(|score| *score *= factor);
    scores
}

/// A model of the classes that its training rows hold. The others get probability 0.
pub struct OfSeenClasses {
    /// None if there is only one class to predict.
    pub model: Option<Box<dyn Model>>,
    pub seen: Vec<usize>,
    pub classes: usize,
}

impl Model for OfSeenClasses {
    fn predict(&self, rows: &Rows, stop: Stop) -> Result<Matrix<f64>> {
        let of_seen = match &self.model {
            Some(model) => model.predict(rows, stop)?,
            None => Matrix::from_cells(vec![1.0; rows.height()], 1),
        };
        let mut shares = Matrix::zeros(rows.height(), self.classes);
        for (all, of_seen) in shares.rows_mut().zip(of_seen.rows()) {
            self.seen.iter().zip(of_seen).for_each(|(class, share)| all[*class] = *share);
        }
        Ok(shares)
    }

    fn parameters(&self) -> Option<usize> {
        self.model.as_ref()?.parameters()
    }

    fn has_converged(&self) -> Option<bool> {
        self.model.as_ref()?.has_converged()
    }
}
