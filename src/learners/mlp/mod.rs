//! The multi-layer perceptron. It computes in single precision, on one thread.

mod activation;
mod network;
mod objective;
mod optimizer;
mod recipe;
mod targets;
#[cfg(test)]
mod tests;
mod train;

pub use activation::Activation;
use optimizer::Solver;
pub use recipe::Recipe;
use targets::{Aim, Decoder};
use train::{Cases, Network};

use super::{ClassWeight, Encoding, Matrix, Model, Reader, Rows, Sample, Stop, Target, Trainer};
use crate::error::Result;

pub struct Options {
    recipe: Recipe,
    aim: Aim,
    encoding: Encoding,
    class_weight: ClassWeight,
}

impl Options {
    pub fn read(reader: &mut Reader) -> Result<Self> {
        Ok(Self {
            recipe: Recipe::read(reader)?,
            aim: Aim::read(reader)?,
            encoding: Encoding::read(reader)?,
            class_weight: ClassWeight::read(reader)?,
        })
    }
}

impl Trainer for Options {
    fn fit(&self, sample: &Sample, seed: u64, stop: Stop) -> Result<Box<dyn Model>> {
        let (targets, objective, decoder) = self.aim.encode(sample.seen_target())?;
        let labels = match sample.seen_target() {
            Target::Classes { labels, .. } => Some(labels.as_slice()),
            Target::Values { .. } => None,
        };
        let (inputs, weights) = (sample.training().matrix(self.encoding), sample.weights(self.class_weight));
        let cases = Cases { inputs: &inputs, targets: &targets, weights: &weights, labels };
        let network = Network::fit(&self.recipe, objective, &cases, seed, stop)?;
        Ok(Box::new(Fitted { network, decoder, encoding: self.encoding }))
    }
}

struct Fitted {
    network: Network,
    decoder: Decoder,
    encoding: Encoding,
}

impl Model for Fitted {
    fn predict(&self, rows: &Rows, stop: Stop) -> Result<Matrix<f64>> {
        Ok(self.decoder.decode(&self.network.outputs(&rows.matrix(self.encoding), stop)?))
    }

    fn parameters(&self) -> Option<usize> {
        Some(self.network.parameters())
    }
}

/// A network that was fitted to plain numbers.
pub struct Regressor {
    network: Network,
    decoder: Decoder,
}

/// Fits one target per row of `inputs`, by least squares. The target is standardised here; the inputs
/// are taken as they are, and should be about -1 to 1.
pub fn regress(inputs: &[Vec<f64>], targets: &[f64], recipe: &Recipe, seed: u64) -> Result<Regressor> {
    let (targets, objective, decoder) = Aim::default().encode_values(&Matrix::from_cells(targets.to_vec(), 1))?;
    let cases = Cases { inputs: &single(inputs), targets: &targets, weights: &vec![1.0; inputs.len()], labels: None };
    Ok(Regressor { network: Network::fit(recipe, objective, &cases, seed, Stop::NEVER)?, decoder })
}

impl Regressor {
    pub fn predict(&self, inputs: &[Vec<f64>]) -> Vec<f64> {
        let outputs = self.network.outputs(&single(inputs), Stop::NEVER);
        outputs.map(|outputs| self.decoder.decode(&outputs).cells().to_vec()).unwrap_or_default()
    }
}

fn single(rows: &[Vec<f64>]) -> Matrix<f32> {
    Matrix::from_fn(rows.len(), rows.first().map_or(0, Vec::len), |row, column| rows[row][column] as f32)
}
