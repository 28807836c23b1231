//! Sequential minimal optimisation with second-order selection and shrinking. Fan, Chen and Lin (2005),
//! "Working set selection using second order information for training support vector machines".
//!
//! Classes and quantities share one dual problem: minimise ½ βᵀKβ - yᵀβ + ε Σ|β| with Σβ = 0 and each β in its
//! bounds. For classes y is ±1, ε is 0, and β has the sign of y.

use itertools::izip;

use super::kernel::KernelMatrix;
use crate::error::{Error, Result};
use crate::learners::Stop;
use crate::learners::simd::{largest, vectorized};

/// Stands in for the curvature along a pair where the kernel has none.
const LEAST_CURVATURE: f64 = 1e-12;

pub struct Solver<'a> {
    kernel: KernelMatrix<'a>,
    epsilon: f64,
    bounds: Vec<(f64, f64)>,
    coefficients: Vec<f64>,
    /// y - Kβ.
    residuals: Vec<f64>,
    /// Added to a residual, these give the gain from raising β and the cost of lowering it: infinite at a bound.
    rise_offsets: Vec<f64>,
    fall_offsets: Vec<f64>,
    scores: Vec<f64>,
}

impl<'a> Solver<'a> {
    pub fn new(kernel: KernelMatrix<'a>, targets: Vec<f64>, bounds: Vec<(f64, f64)>, epsilon: f64) -> Self {
        let zeros = || vec![0.0; bounds.len()];
        let (coefficients, rise_offsets, fall_offsets, scores) = (zeros(), zeros(), zeros(), zeros());
        let mut solver =
            Self { kernel, epsilon, bounds, coefficients, residuals: targets, rise_offsets, fall_offsets, scores };
        (0..solver.bounds.len()).for_each(|at| solver.set(at, 0.0));
        solver
    }

    /// The coefficients and the intercept, and whether no pair could gain more than `tolerance` before the steps were
    /// used up.
    pub fn solve(mut self, tolerance: f64, mut steps: usize, stop: Stop) -> Result<(Vec<f64>, f64, bool)> {
        self.optimize(tolerance, &mut steps, stop)?;
        let (gain, cost) = self.extremes();
        let intercept = if gain.is_finite() && cost.is_finite() { gain.midpoint(cost) } else { f64::NAN };
        if intercept.is_nan() || self.residuals.iter().any(|residual| !residual.is_finite()) {
            return Err(Error::failed("the kernel overflows").help("scale the features, or lower `gamma` or `degree`"));
        }
        Ok((self.coefficients, intercept, steps > 0 || gain - cost <= tolerance))
    }

    fn set(&mut self, at: usize, coefficient: f64) {
        let ((low, high), epsilon) = (self.bounds[at], self.epsilon);
        self.coefficients[at] = coefficient;
        self.rise_offsets[at] = match coefficient {
            _ if coefficient >= high => f64::NEG_INFINITY,
            ..0.0 => epsilon,
            _ => -epsilon,
        };
        self.fall_offsets[at] = match coefficient {
            _ if coefficient <= low => f64::INFINITY,
            ..=0.0 => epsilon,
            _ => -epsilon,
        };
    }

    /// The greatest gain from a rise, and the least cost of a fall. At the optimum the intercept lies between.
    fn extremes(&self) -> (f64, f64) {
        let gains = self.residuals.iter().zip(&self.rise_offsets).map(|(residual, offset)| residual + offset);
        let costs = self.residuals.iter().zip(&self.fall_offsets).map(|(residual, offset)| residual + offset);
        (gains.fold(f64::NEG_INFINITY, f64::max), costs.fold(f64::INFINITY, f64::min))
    }

    fn optimize(&mut self, tolerance: f64, steps: &mut usize, stop: Stop) -> Result<()> {
        const STEPS_BETWEEN_SHRINKING: usize = 100;
        loop {
            stop.check()?;
            for _ in 0..STEPS_BETWEEN_SHRINKING {
                if *steps == 0
                    || !vectorized(
                        #[inline(always)]
                        || self.step(tolerance),
                    )
                {
                    return Ok(());
                }
                *steps -= 1;
            }
            self.shrink(tolerance, steps, stop)?;
        }
    }

    /// Once most coefficients rest where no pair would move them, improves the others as a smaller problem.
    fn shrink(&mut self, tolerance: f64, steps: &mut usize, stop: Stop) -> Result<()> {
        const FEWEST_TO_SHRINK: usize = 128;
        let ((gain, cost), size) = (self.extremes(), self.bounds.len());
        let may_move = |at: &usize| {
            self.residuals[*at] + self.rise_offsets[*at] >= cost || self.residuals[*at] + self.fall_offsets[*at] <= gain
        };
        let active: Vec<usize> = (0..size).filter(may_move).collect();
        if size < FEWEST_TO_SHRINK || active.len() < 2 || active.len() > size / 3 {
            return Ok(());
        }
        let residuals = active.iter().map(|at| self.residuals[*at]).collect();
        let bounds = active.iter().map(|at| self.bounds[*at]).collect();
        let mut part = Solver::new(self.kernel.part(&active), residuals, bounds, self.epsilon);
        active.iter().enumerate().for_each(|(place, at)| part.set(place, self.coefficients[*at]));
        part.optimize(tolerance.max((gain - cost) / 10.0), steps, stop)?;
        for (at, coefficient) in active.into_iter().zip(part.coefficients) {
            let change = coefficient - self.coefficients[at];
            if change != 0.0 {
                stop.check()?;
                self.set(at, coefficient);
                let row = self.kernel.row(at);
                let pairs = self.residuals.iter_mut().zip(row.iter());
                vectorized(
                    #[inline(always)]
                    || pairs.for_each(|(residual, value)| *residual -= change * f64::from(*value)),
                );
            }
        }
        Ok(())
    }

    /// Raises one coefficient and lowers another by as much, unless no pair gains more than `tolerance`.
    #[inline(always)]
    fn step(&mut self, tolerance: f64) -> bool {
        for (score, residual, offset) in izip!(&mut self.scores, &self.residuals, &self.rise_offsets) {
            *score = residual + offset;
        }
        let (riser, gain) = largest(&self.scores);
        let riser_row = self.kernel.row(riser);
        let Some(faller) = self.best_partner(riser, &riser_row, gain, tolerance) else { return false };
        let faller_row = self.kernel.row(faller);

        let slope = gain - self.residuals[faller] - self.fall_offsets[faller];
        let curvature = curvature(self.kernel.diagonal[riser], self.kernel.diagonal[faller], riser_row[faller]);
        // The slope changes at zero, so a step ends there too.
        let (rising, falling) = (self.coefficients[riser], self.coefficients[faller]);
        let ceiling = if rising < 0.0 { 0.0 } else { self.bounds[riser].1 };
        let floor = if falling > 0.0 { 0.0 } else { self.bounds[faller].0 };
        let change = (slope / curvature).min(ceiling - rising).min(falling - floor);
        self.set(riser, if change == ceiling - rising { ceiling } else { rising + change });
        self.set(faller, if change == falling - floor { floor } else { falling - change });
        for (residual, up, down) in izip!(&mut self.residuals, riser_row.iter(), faller_row.iter()) {
            *residual -= change * (f64::from(*up) - f64::from(*down));
        }
        true
    }

    /// The coefficient whose fall improves the objective most, unless none has a slope above `tolerance`.
    #[inline(always)]
    fn best_partner(&mut self, riser: usize, riser_row: &[f32], gain: f64, tolerance: f64) -> Option<usize> {
        let (own, mut unsettled) = (self.kernel.diagonal[riser], false);
        for (score, residual, offset, other, shared) in
            izip!(&mut self.scores, &self.residuals, &self.fall_offsets, &self.kernel.diagonal, riser_row)
        {
            let slope = gain - residual - offset;
            unsettled |= slope > tolerance;
            *score = slope * slope.abs() / curvature(own, *other, *shared);
        }
        unsettled.then_some(largest(&self.scores)).filter(|(_, score)| *score > 0.0).map(|(at, _)| at)
    }
}

#[inline(always)]
fn curvature(own: f32, other: f32, shared: f32) -> f64 {
    let curvature = f64::from((own - shared) + (other - shared));
    if curvature > LEAST_CURVATURE { curvature } else { LEAST_CURVATURE }
}
