//! Fitted support vector machines, and their scores.

use itertools::Itertools;

use super::kernel::Kernel;
use crate::error::Result;
use crate::learners::panels::{PANEL, Panels};
use crate::learners::simd::{sum_of, vectorized};
use crate::learners::{Encoding, Matrix, Model, Rows, Stop, Target, Task};

/// The pairs of classes, in the order of their machines.
pub fn pairs(classes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..classes).flat_map(move |first| (first + 1..classes).map(move |second| (first, second)))
}

pub struct Solution {
    /// Training rows with their coefficients.
    pub support: Vec<(usize, f64)>,
    pub intercept: f64,
    pub has_converged: bool,
}

/// One decision function.
struct Machine {
    /// Runs of support vectors: the position of the first, and the coefficients.
    runs: Vec<(usize, Vec<f64>)>,
    intercept: f64,
}

impl Machine {
    #[inline(always)]
    fn decide(&self, kernels: &[f32]) -> f64 {
        let mut decision = self.intercept;
        for (first, coefficients) in &self.runs {
            let kernels = &kernels[*first..][..coefficients.len()];
            decision += sum_of(coefficients, kernels, |coefficient, kernel| coefficient * f64::from(kernel));
        }
        decision
    }
}

/// Decision functions that share their support vectors, which are sorted by class.
pub struct Machines {
    kernel: Kernel,
    encoding: Encoding,
    support: Panels,
    machines: Vec<Machine>,
    /// The number of classes, if there are more than two.
    voters: Option<usize>,
    has_converged: bool,
}

impl Machines {
    pub fn new(
        kernel: Kernel,
        encoding: Encoding,
        points: &Matrix<f32>,
        target: &Target,
        solutions: Vec<Solution>,
    ) -> Self {
        let class = |row: usize| if let Target::Classes { labels, .. } = target { labels[row] } else { 0 };
        let rows = solutions.iter().flat_map(|solution| &solution.support).map(|(row, _)| *row);
        let rows = rows.sorted_unstable_by_key(|row| (class(*row), *row)).dedup().collect_vec();
        let mut places = vec![0; points.height()];
        rows.iter().enumerate().for_each(|(place, row)| places[*row] = place);
        let run = |support: &[(usize, f64)]| {
            let (first, last) = (places[support[0].0], places[support[support.len() - 1].0]);
            let mut coefficients = vec![0.0; last + 1 - first];
            support.iter().for_each(|(row, coefficient)| coefficients[places[*row] - first] = *coefficient);
            (first, coefficients)
        };
        let machine = |Solution { support, intercept, .. }| Machine {
            runs: support.chunk_by(|a, b| class(a.0) == class(b.0)).map(run).collect(),
            intercept,
        };
        let voters = (target.task() == Task::Multiclass).then(|| target.names().len());
        let has_converged = solutions.iter().all(|solution| solution.has_converged);
        let machines = solutions.into_iter().map(machine).collect();
        Self { kernel, encoding, support: Panels::new(points, &rows), machines, voters, has_converged }
    }

    fn scores(&self, points: &Matrix<f32>, stop: Stop) -> Result<Matrix<f64>> {
        const BATCH: usize = 16;
        let mut scores = Matrix::zeros(points.height(), self.voters.unwrap_or(self.machines.len()));
        let (mut kernels, mut decisions) = (Vec::new(), vec![0.0; self.machines.len()]);
        let length = self.support.all().len() * PANEL;
        for (batch, queries) in points.rows().collect_vec().chunks(BATCH).enumerate() {
            stop.check()?;
            self.kernel.rows(&self.support, queries, &mut kernels);
            for at in 0..queries.len() {
                vectorized(
                    #[inline(always)]
                    || {
                        for (decision, machine) in decisions.iter_mut().zip(&self.machines) {
                            *decision = machine.decide(&kernels[at * length..]);
                        }
                    },
                );
                let scores = scores.row_mut(batch * BATCH + at);
                if self.voters.is_some() { vote(&decisions, scores) } else { scores.copy_from_slice(&decisions) }
            }
        }
        Ok(scores)
    }
}

/// Each class scores its wins. Its sum of decisions adds less than half a win, which only breaks ties.
fn vote(decisions: &[f64], scores: &mut [f64]) {
    let classes = scores.len();
    for ((first, second), decision) in pairs(classes).zip(decisions) {
        scores[first] -= decision;
        scores[second] += decision;
    }
    scores.iter_mut().for_each(|sum| *sum /= 2.0 * (sum.abs() + 1.0));
    for ((first, second), decision) in pairs(classes).zip(decisions) {
        scores[if *decision > 0.0 { second } else { first }] += 1.0;
    }
}

impl Model for Machines {
    fn predict(&self, rows: &Rows, stop: Stop) -> Result<Matrix<f64>> {
        self.scores(&rows.matrix(self.encoding), stop)
    }

    fn has_converged(&self) -> Option<bool> {
        Some(self.has_converged)
    }
}
