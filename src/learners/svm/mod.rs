//! The learner `svm`: C-classification, one class against one, and ε-regression.
//! Chang and Lin (2011), "LIBSVM: a library for support vector machines".

mod kernel;
mod machines;
mod solver;

use itertools::Itertools;
use kernel::{Form, Kernel, KernelMatrix};
use machines::{Machines, Solution, pairs};
use solver::Solver;

use super::probability::Tempered;
use super::settings::{count, spells};
use super::{ClassWeight, Encoding, Matrix, Model, Reader, Sample, Stop, Target, Trainer, check_convergence};
use crate::error::Result;
use crate::space::Value;

const CACHE_BYTES: usize = 200 << 20;
/// Training rows lie on or beyond the margin more often than new rows do. This bound on the logit at the margin
/// keeps probabilities that are fitted on them from being too sure.
const STEEPEST_LOGIT: f64 = 4.0;

#[derive(Clone, Copy)]
enum Gamma {
    /// 1 / (columns × variance of all cells).
    Scale,
    /// 1 / columns.
    Auto,
    Given(f64),
}

impl Gamma {
    fn parse(value: &Value) -> Option<Self> {
        let named = [("scale", Self::Scale), ("auto", Self::Auto)].into_iter().find(|(word, _)| spells(value, word));
        named.map(|found| found.1).or_else(|| value.as_f64().filter(|gamma| *gamma > 0.0).map(Self::Given))
    }

    fn for_points(self, points: &Matrix<f32>) -> f64 {
        let (cells, width) = (points.cells(), points.width() as f64);
        let mean_of = |term: &dyn Fn(f64) -> f64| {
            cells.iter().map(|cell| term(f64::from(*cell))).sum::<f64>() / cells.len() as f64
        };
        match self {
            Self::Given(gamma) => gamma,
            Self::Auto => width.recip(),
            Self::Scale => {
                let mean = mean_of(&|cell| cell);
                let variance = mean_of(&|cell| (cell - mean).powi(2));
                if variance > 0.0 { (width * variance).recip() } else { 1.0 }
            }
        }
    }
}

pub struct Options {
    cost: f64,
    form: Form,
    gamma: Gamma,
    degree: usize,
    coef0: f64,
    epsilon: f64,
    tolerance: f64,
    max_iter: Option<usize>,
    class_weight: ClassWeight,
    encoding: Encoding,
}

impl Options {
    pub fn read(reader: &mut Reader) -> Result<Self> {
        let forms =
            [("rbf", Form::Radial), ("linear", Form::Linear), ("poly", Form::Polynomial), ("sigmoid", Form::Sigmoid)];
        let steps = |value: &Value| if value.as_i64() == Some(-1) { Some(None) } else { count(value, 1).map(Some) };
        Ok(Self {
            cost: reader.positive("C", 1.0)?,
            form: reader.choice("kernel", &forms)?.unwrap_or(Form::Radial),
            gamma: reader
                .parsed("gamma", "a number above 0, \"scale\" or \"auto\"", Gamma::parse)?
                .unwrap_or(Gamma::Scale),
            degree: reader.count("degree", 3, 0)?,
            coef0: reader.real("coef0", 0.0, "a number", f64::is_finite)?,
            epsilon: reader.non_negative("epsilon", 0.1)?,
            tolerance: reader.positive("tol", 1e-3)?,
            max_iter: reader.parsed("max_iter", "a whole number of at least 1, or -1", steps)?.flatten(),
            class_weight: ClassWeight::read(reader)?,
            encoding: Encoding::read(reader)?,
        })
    }

    fn solve(&self, kernel: Kernel, points: &Matrix<f32>, problem: Problem, stop: Stop) -> Result<Solution> {
        let Problem { rows, targets, bounds, epsilon } = problem;
        let steps = self.max_iter.unwrap_or((100 * rows.len()).max(10_000_000));
        let solver =
            Solver::new(KernelMatrix::new(kernel, points, rows.clone(), CACHE_BYTES), targets, bounds, epsilon);
        let (coefficients, intercept, has_converged) = solver.solve(self.tolerance, steps, stop)?;
        check_convergence(has_converged, self.max_iter)?;
        let support = rows.into_iter().zip(coefficients).filter(|(_, coefficient)| *coefficient != 0.0).collect();
        Ok(Solution { support, intercept, has_converged })
    }

    /// One for each output, or for each pair of classes, where the later class is positive.
    fn problems<'a>(&'a self, sample: &'a Sample) -> Box<dyn Iterator<Item = Problem> + 'a> {
        let weights = sample.weights(self.class_weight);
        match sample.seen_target() {
            Target::Values { values, .. } => Box::new((0..values.width()).map(|output| Problem {
                rows: (0..values.height()).collect(),
                targets: values.column(output).collect(),
                bounds: vec![(-self.cost, self.cost); values.height()],
                epsilon: self.epsilon,
            })),
            Target::Classes { names, labels } => {
                let mut members = vec![Vec::new(); names.len()];
                labels.iter().enumerate().for_each(|(row, label)| members[*label as usize].push(row));
                Box::new(pairs(names.len()).map(move |(first, second)| {
                    let rows = [&members[first][..], &members[second]].concat();
                    let sign = |row: &usize| if labels[*row] as usize == second { 1.0 } else { -1.0 };
                    let limits = rows.iter().map(|row| sign(row) * self.cost * weights[*row]);
                    let bounds = limits.map(|limit| (limit.min(0.0), limit.max(0.0))).collect();
                    Problem { targets: rows.iter().map(sign).collect(), bounds, rows, epsilon: 0.0 }
                }))
            }
        }
    }
}

struct Problem {
    rows: Vec<usize>,
    targets: Vec<f64>,
    bounds: Vec<(f64, f64)>,
    epsilon: f64,
}

impl Trainer for Options {
    fn fit(&self, sample: &Sample, _seed: u64, stop: Stop) -> Result<Box<dyn Model>> {
        let points = sample.training().matrix(self.encoding);
        let (gamma, degree) = (self.gamma.for_points(&points) as f32, i32::try_from(self.degree).unwrap_or(i32::MAX));
        let kernel = Kernel { form: self.form, gamma, coef0: self.coef0 as f32, degree };
        let solutions = self.problems(sample).map(|problem| self.solve(kernel, &points, problem, stop));
        let machines = Machines::new(kernel, self.encoding, &points, sample.seen_target(), solutions.try_collect()?);
        let Target::Classes { labels, .. } = sample.seen_target() else { return Ok(Box::new(machines)) };
        Ok(Box::new(Tempered::fit(machines, sample, labels, STEEPEST_LOGIT, stop)?))
    }
}
