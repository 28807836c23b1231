//! Mini-batch training, with restarts and early stopping. It is given training rows and sees no others.

use faer::Accum;
use rand::seq::SliceRandom;

use super::network::{BLOCK, Layout, Workspace};
use super::objective::Objective;
use super::optimizer::Optimizer;
use super::{Recipe, Stop};
use crate::error::{Error, Result};
use crate::learners::Matrix;
use crate::learners::simd::fetch;
use crate::learners::split::stratified_order;
use crate::numerics::random::{Stream, stream, substream};

const MOST_PARAMETERS: usize = 100_000_000;

/// What to learn, a row per case.
pub struct Cases<'a> {
    pub inputs: &'a Matrix<f32>,
    pub targets: &'a Matrix<f32>,
    /// They average 1.
    pub weights: &'a [f64],
    /// The classes, if there are any, for stratifying the rows that early stopping watches.
    pub labels: Option<&'a [u32]>,
}

pub struct Network {
    layout: Layout,
    objective: Objective,
    parameters: Vec<f32>,
}

impl Network {
    /// The best of the recipe's restarts, by the loss that stops them.
    pub fn fit(recipe: &Recipe, objective: Objective, cases: &Cases, seed: u64, stop: Stop) -> Result<Self> {
        let Recipe { hidden, skip, activation, .. } = recipe;
        let layout = Layout::new(cases.inputs.width(), hidden, cases.targets.width(), *skip, *activation);
        if layout.parameters() > MOST_PARAMETERS {
            return Err(Error::input(format!("the network has more than the limit of {MOST_PARAMETERS} weights")));
        }
        let (watched, fitted) = set_aside(recipe, cases, seed);
        let mut pass = Pass::new(&layout, objective, cases, stop);
        let mut best: Option<(f64, Vec<f32>)> = None;
        for restart in 0..recipe.restarts {
            let found = pass.descend(recipe, &fitted, &watched, &mut substream(seed, "network", restart as u64))?;
            best = best.into_iter().chain(found).min_by(|a, b| a.0.total_cmp(&b.0));
        }
        let diverged = || Error::failed("training diverged").help("lower `learning_rate`, or set `scaling`");
        let (_, parameters) = best.ok_or_else(diverged)?;
        Ok(Self { layout, objective, parameters })
    }

    pub fn parameters(&self) -> usize {
        self.parameters.len()
    }

    pub fn outputs(&self, inputs: &Matrix<f32>, stop: Stop) -> Result<Matrix<f32>> {
        let (mut space, width) = (self.layout.workspace(), self.layout.outputs());
        let mut outputs = Vec::with_capacity(inputs.height() * width);
        for start in (0..inputs.height()).step_by(BLOCK) {
            stop.check()?;
            let (block, count) = (&inputs.cells()[start * inputs.width()..], BLOCK.min(inputs.height() - start));
            let (sums, _) = self.layout.forward(&self.parameters, block, count, &mut space);
            self.objective.output.apply(sums, width);
            outputs.extend_from_slice(sums);
        }
        Ok(Matrix::from_cells(outputs, width))
    }
}

/// The cases that early stopping watches, if any, and those that are fitted.
fn set_aside(recipe: &Recipe, cases: &Cases, seed: u64) -> (Vec<usize>, Vec<usize>) {
    let all: Vec<usize> = (0..cases.inputs.height()).collect();
    let Some(share) = recipe.early_stopping.filter(|_| all.len() > 1) else { return (Vec::new(), all) };
    let label = |case: &usize| cases.labels.map_or(0, |labels| labels[*case]);
    let mut fitted = stratified_order(all, label, &mut stream(seed, "early stopping"));
    let watched = ((share * fitted.len() as f64).round() as usize).clamp(1, fitted.len() - 1);
    (fitted.split_off(fitted.len() - watched), fitted)
}

/// The buffers of training, made once so that no batch allocates.
struct Pass<'a> {
    layout: &'a Layout,
    objective: Objective,
    cases: &'a Cases<'a>,
    stop: Stop<'a>,
    space: Workspace,
    inputs: Vec<f32>,
    targets: Vec<f32>,
    shares: Vec<f32>,
}

impl<'a> Pass<'a> {
    fn new(layout: &'a Layout, objective: Objective, cases: &'a Cases<'a>, stop: Stop<'a>) -> Self {
        let space = layout.workspace();
        Self { layout, objective, cases, stop, space, inputs: Vec::new(), targets: Vec::new(), shares: Vec::new() }
    }

    /// Trains from one random start. Returns the loss and the parameters, unless they diverged.
    fn descend(
        &mut self,
        recipe: &Recipe,
        fitted: &[usize],
        watched: &[usize],
        draws: &mut Stream,
    ) -> Result<Option<(f64, Vec<f32>)>> {
        let mut parameters = self.layout.draw(draws);
        let mut gradient = vec![0.0; parameters.len()];
        let mut optimizer = Optimizer::new(recipe.solver, parameters.len());
        let mut order = fitted.to_vec();
        let (mut least, mut stalled, mut kept) = (f64::INFINITY, 0, Vec::new());
        for epoch in 0..recipe.epochs {
            order.shuffle(draws);
            let rate = (recipe.rate / (1.0 + recipe.decay * epoch as f64)) as f32;
            let mut loss = 0.0;
            for batch in order.chunks(recipe.batch_size) {
                loss += self.loss(&parameters, batch, Some(&mut gradient))? * batch.len() as f64 / order.len() as f64;
                let penalty = (recipe.alpha / batch.len() as f64) as f32;
                optimizer.step(&mut parameters, &gradient, self.layout.weights(), penalty, rate);
            }
            if watched.is_empty() {
                let weights = faer::ColRef::from_slice(&parameters[..self.layout.weights()]);
                let per_batch = 0.5 * recipe.alpha * f64::from(weights.squared_norm_l2());
                loss += per_batch * order.len().div_ceil(recipe.batch_size) as f64 / order.len() as f64;
            } else {
                loss = self.loss(&parameters, watched, None)?;
                if loss < least {
                    kept.clone_from(&parameters);
                }
            }
            stalled = if loss < least - recipe.tolerance { 0 } else { stalled + 1 };
            least = least.min(loss);
            if stalled > recipe.patience || !loss.is_finite() {
                break;
            }
        }
        if !watched.is_empty() {
            return Ok(least.is_finite().then_some((least, kept)));
        }
        let loss = self.loss(&parameters, fitted, None)?;
        Ok((loss.is_finite() && parameters.iter().all(|weight| weight.is_finite())).then_some((loss, parameters)))
    }

    /// The mean weighted loss of some cases, and its gradient if that is wanted.
    fn loss(&mut self, parameters: &[f32], batch: &[usize], mut gradient: Option<&mut [f32]>) -> Result<f64> {
        let mut loss = 0.0;
        for (at, block) in batch.chunks(BLOCK).enumerate() {
            self.stop.check()?;
            gather(self.cases.inputs, block, &mut self.inputs);
            gather(self.cases.targets, block, &mut self.targets);
            let share = (batch.len() as f64).recip();
            self.shares.clear();
            self.shares.extend(block.iter().map(|case| (share * self.cases.weights[*case]) as f32));
            let (sums, slopes) = self.layout.forward(parameters, &self.inputs, block.len(), &mut self.space);
            loss += self.objective.assess(sums, &self.targets, &self.shares, slopes);
            if let Some(gradient) = &mut gradient {
                let how = if at == 0 { Accum::Replace } else { Accum::Add };
                self.layout.backward(parameters, &self.inputs, &mut self.space, gradient, how);
            }
        }
        Ok(loss)
    }
}

fn gather(matrix: &Matrix<f32>, rows: &[usize], gathered: &mut Vec<f32>) {
    gathered.clear();
    if matrix.width() == 1 {
        gathered.extend(rows.iter().map(|row| matrix.cells()[*row]));
    } else {
        const CELLS_A_LINE: usize = 16;
        for column in (0..matrix.width()).step_by(CELLS_A_LINE).chain([matrix.width() - 1]) {
            fetch(rows.iter().map(|row| matrix.cells()[row * matrix.width() + column].to_bits().into()));
        }
        rows.iter().for_each(|row| gathered.extend_from_slice(matrix.row(*row)));
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;
    use rand::RngExt;

    use super::super::Activation;
    use super::super::objective::{Loss, Output};
    use super::*;

    #[test]
    fn gradients_agree_with_differences_of_the_loss() {
        let mut draws = stream(1, "test");
        // More cases than a block holds, so that the gradient is a sum over blocks.
        let batch: Vec<usize> = (0..BLOCK + 9).collect();
        let inputs = Matrix::from_fn(batch.len(), 3, |_, _| draws.random::<f32>() - 0.5);
        let targets = Matrix::from_fn(batch.len(), 2, |case, class| f32::from(u8::from(case % 3 % 2 == class)));
        let weights: Vec<f64> = batch.iter().map(|case| 0.5 + (case % 2) as f64).collect();
        let cases = Cases { inputs: &inputs, targets: &targets, weights: &weights, labels: None };
        let activations = [Activation::Relu, Activation::Sigmoid, Activation::Tanh, Activation::Linear];
        let outputs = [Output::Linear, Output::Sigmoid, Output::Softmax];
        let objectives = iproduct!(outputs, [Loss::Squared, Loss::Huber(0.4), Loss::CrossEntropy])
            .filter(|pair| *pair != (Output::Linear, Loss::CrossEntropy));
        for ((output, loss), activation) in objectives.zip(activations.into_iter().cycle()) {
            let layout = Layout::new(3, &[3, 2], 2, true, activation);
            let mut pass = Pass::new(&layout, Objective { output, loss }, &cases, Stop::NEVER);
            let parameters = layout.draw(&mut draws);
            let mut gradient = vec![f32::NAN; parameters.len()];
            pass.loss(&parameters, &batch, Some(&mut gradient)).unwrap();
            for (at, slope) in gradient.into_iter().enumerate() {
                let mut moved_by = |step: f32| {
                    let mut moved = parameters.clone();
                    moved[at] += step;
                    pass.loss(&moved, &batch, None).unwrap()
                };
                let difference = (moved_by(1e-3) - moved_by(-1e-3)) / 2e-3;
                assert!(
                    (difference - f64::from(slope)).abs() < 2e-3,
                    "{output:?} {loss:?} {activation:?}, weight {at}"
                );
            }
        }
    }
}
