//! Targets as the output layer learns them, and its outputs as predictions.

use super::objective::{Loss, Objective, Output};
use crate::error::{Error, Result};
use crate::learners::encoding::Summary;
use crate::learners::probability::of_two_classes;
use crate::learners::{Matrix, Reader, Scaling, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum LossName {
    Mse,
    Msle,
    Huber,
    CrossEntropy,
}

/// The settings `loss`, `huber_delta` and `target_scaling`.
#[derive(Clone, Copy, Debug)]
pub struct Aim {
    loss: Option<LossName>,
    delta: f32,
    scaling: Scaling,
}

/// The way back from the network's outputs to predictions.
pub enum Decoder {
    /// One output, the probability of the second class.
    Binary,
    Multiclass,
    /// Each output has an origin and a unit, and may stand for ln(1 + y).
    Values {
        scales: Vec<(f64, f64)>,
        logarithmic: bool,
    },
}

impl Default for Aim {
    fn default() -> Self {
        Self { loss: None, delta: 1.0, scaling: Scaling::ZScore }
    }
}

impl Aim {
    pub fn read(reader: &mut Reader) -> Result<Self> {
        let losses = [
            ("mse", LossName::Mse),
            ("squared_error", LossName::Mse),
            ("msle", LossName::Msle),
            ("huber", LossName::Huber),
            ("cross-entropy", LossName::CrossEntropy),
            ("cross_entropy", LossName::CrossEntropy),
            ("log_loss", LossName::CrossEntropy),
        ];
        Ok(Self {
            loss: reader.choice("loss", &losses)?,
            delta: reader.positive("huber_delta", Self::default().delta.into())? as f32,
            scaling: Scaling::read(reader, "target_scaling")?,
        })
    }

    pub fn encode(self, target: &Target) -> Result<(Matrix<f32>, Objective, Decoder)> {
        let (names, labels) = match target {
            Target::Classes { names, labels } => (names, labels),
            Target::Values { values, .. } => return self.encode_values(values),
        };
        if self.loss == Some(LossName::Msle) {
            return Err(Error::input("`loss = \"msle\"` is for quantities, and the target holds classes"));
        }
        let (output, decoder, first) = if names.len() == 2 {
            (Output::Sigmoid, Decoder::Binary, 1)
        } else {
            (Output::Softmax, Decoder::Multiclass, 0)
        };
        let is_of = |row: usize, class: usize| f32::from(labels[row] as usize == first + class);
        let objective = Objective { output, loss: self.loss_or(LossName::CrossEntropy) };
        Ok((Matrix::from_fn(labels.len(), names.len() - first, is_of), objective, decoder))
    }

    /// MSLE is the squared error of ln(1 + y), so the network learns that. Cross-entropy takes each target's
    /// place within its range for a probability.
    pub fn encode_values(self, values: &Matrix<f64>) -> Result<(Matrix<f32>, Objective, Decoder)> {
        let logarithmic = self.loss == Some(LossName::Msle);
        if logarithmic && values.cells().iter().any(|value| *value <= -1.0) {
            return Err(Error::input("`loss = \"msle\"` needs a target above -1"));
        }
        let learned = |value: f64| if logarithmic { value.ln_1p() } else { value };
        let loss = self.loss_or(LossName::Mse);
        let (output, scaling) =
            if loss == Loss::CrossEntropy { (Output::Sigmoid, Scaling::Range) } else { (Output::Linear, self.scaling) };
        let scales: Vec<_> = (0..values.width()).map(|at| scale(values.column(at).map(learned), scaling)).collect();
        let targets = Matrix::from_fn(values.height(), values.width(), |row, at| {
            let (origin, unit) = scales[at];
            if unit > 0.0 { ((learned(values.row(row)[at]) - origin) / unit) as f32 } else { 0.0 }
        });
        Ok((targets, Objective { output, loss }, Decoder::Values { scales, logarithmic }))
    }

    fn loss_or(self, default: LossName) -> Loss {
        match self.loss.unwrap_or(default) {
            LossName::Mse | LossName::Msle => Loss::Squared,
            LossName::Huber => Loss::Huber(self.delta),
            LossName::CrossEntropy => Loss::CrossEntropy,
        }
    }
}

/// An origin and a unit, which is 0 for a constant.
fn scale(values: impl ExactSizeIterator<Item = f64>, scaling: Scaling) -> (f64, f64) {
    match scaling {
        Scaling::None => (0.0, 1.0),
        Scaling::Range => {
            let (low, high) = itertools::Itertools::minmax(values).into_option().unwrap_or_default();
            (low, high - low)
        }
        Scaling::ZScore => {
            let Summary { mean, deviation, .. } = Summary::of(values);
            (mean, deviation)
        }
    }
}

impl Decoder {
    pub fn decode(&self, outputs: &Matrix<f32>) -> Matrix<f64> {
        let (height, width) = (outputs.height(), outputs.width());
        let output = |row: usize, at: usize| f64::from(outputs.row(row)[at]);
        match self {
            Self::Binary => of_two_classes(outputs.cells().iter().copied().map(f64::from)),
            Self::Multiclass => Matrix::from_fn(height, width, output),
            Self::Values { scales, logarithmic } => Matrix::from_fn(height, width, |row, at| {
                let learned = scales[at].0 + scales[at].1 * output(row, at);
                if *logarithmic { learned.exp_m1() } else { learned }
            }),
        }
    }
}
