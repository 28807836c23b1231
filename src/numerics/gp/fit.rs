//! Finds the kernel that is most probable given a sample.

use faer::linalg::solvers::{DenseSolveCore, Llt};
use faer::{Mat, MatRef, Side};

use super::kernel::{COUPLING, Solved};
use super::{Kernel, Process, Sample};
use crate::numerics::optimize::{Objective, Slope, minimize};
use crate::numerics::simd::vectorized;

/// The parameters are the logarithms of these five variances, those of the relevances, and the dispersion.
const SIGNAL: usize = 0;
const TREND: usize = 1;
const BLOCK: usize = 2;
const INTERACTION: usize = 3;
const NOISE: usize = 4;
const VARIANCES: usize = 5;

/// Each group of dispersion coefficients has a t prior of this scale and these degrees of freedom. Its heavy
/// tails let one factor take the blame for a large change in noise, where a normal prior would spread it over all.
const DISPERSION_SCALE: f64 = 0.7;
const DISPERSION_DF: f64 = 4.0;

/// A fit from scratch ends after so many steps, or at one that gains this little in log probability.
const FULL_STEPS: usize = 20;
const FULL_TOLERANCE: f64 = 0.04;

/// What is expected of a kernel before any value is seen: its variances and relevances are log-normal.
#[derive(Clone, Debug, PartialEq)]
pub struct Prior {
    pub medians: Kernel,
    /// The standard deviation of each logarithm, but for the signal's, which is 1 as values are standardised.
    pub width: f64,
}

impl Prior {
    /// The most probable kernel.
    pub fn fit(&self, sample: &Sample) -> Kernel {
        let found = minimize(&Fit::new(self, sample), parameters(&self.medians), FULL_STEPS, FULL_TOLERANCE);
        found.map_or_else(|| self.medians.clone(), |(_, (kernel, _))| kernel)
    }

    /// The process with the most probable kernel, and the logarithm of the sample's probability under this prior, up
    /// to a constant. That is Laplace's approximation, which charges for each parameter that the sample pins down.
    pub fn weigh(&self, sample: Sample) -> Option<(Process, f64)> {
        let fit = Fit::new(self, &sample);
        let (at, _) = minimize(&fit, parameters(&self.medians), FULL_STEPS, FULL_TOLERANCE)?;
        let (value, state) = fit.value(&at)?;
        let posterior = half_log_determinant(&fit.slope(&at, &state).curvature.llt(Side::Lower).ok()?);
        let prior: f64 = fit.penalty(&fit.centre).1.iter().map(|precision| precision.ln() / 2.0).sum();
        Some((Process::solved(state.0, sample, state.1), prior - posterior - value))
    }

    /// The process after a few steps from a kernel that is nearly right, such as that of most of the sample.
    pub fn refine(&self, kernel: &Kernel, sample: Sample, steps: usize) -> Option<Process> {
        let (_, (kernel, solved)) = minimize(&Fit::new(self, &sample), parameters(kernel), steps, 0.3)?;
        Some(Process::solved(kernel, sample, solved))
    }
}

fn parameters(kernel: &Kernel) -> Vec<f64> {
    let variances = [kernel.signal, kernel.trend, kernel.block, kernel.interaction, kernel.noise];
    let logarithms = variances.iter().chain(&kernel.relevance).map(|positive| positive.ln());
    logarithms.chain(kernel.dispersion.iter().copied()).collect()
}

fn half_log_determinant(factor: &Llt<f64>) -> f64 {
    factor.L().diagonal().column_vector().iter().map(|pivot| pivot.ln()).sum()
}

/// The negative log posterior of the parameters.
struct Fit<'a> {
    sample: &'a Sample,
    centre: Vec<f64>,
    width: f64,
    /// How many parameters come before the dispersion.
    logarithms: usize,
}

impl<'a> Fit<'a> {
    fn new(prior: &Prior, sample: &'a Sample) -> Self {
        let logarithms = VARIANCES + prior.medians.relevance.len();
        Self { sample, centre: parameters(&prior.medians), width: prior.width, logarithms }
    }

    fn kernel(&self, at: &[f64]) -> Kernel {
        let [signal, trend, block, interaction, noise] = std::array::from_fn(|parameter| at[parameter].exp());
        let relevance = at[VARIANCES..self.logarithms].iter().map(|logarithm| logarithm.exp()).collect();
        Kernel { signal, trend, block, interaction, noise, relevance, dispersion: at[self.logarithms..].to_vec() }
    }

    /// The negative log prior, and each parameter's precision in the normal prior that has the same slope here.
    fn penalty(&self, at: &[f64]) -> (f64, Vec<f64>) {
        let mut precisions = vec![self.width.powi(-2); self.logarithms];
        precisions[SIGNAL] = 1.0;
        let mut penalty: f64 =
            (0..self.logarithms).map(|p| precisions[p] * (at[p] - self.centre[p]).powi(2) / 2.0).sum();
        let dispersion: Vec<_> = self.sample.sites.groups.iter().zip(&at[self.logarithms..]).collect();
        for group in dispersion.chunk_by(|a, b| a.0 == b.0) {
            let size: f64 = group.iter().map(|(_, coefficient)| (*coefficient / DISPERSION_SCALE).powi(2)).sum();
            let power = DISPERSION_DF + group.len() as f64;
            penalty += power / 2.0 * (size / DISPERSION_DF).ln_1p();
            precisions.extend(group.iter().map(|_| power / (DISPERSION_DF + size) / DISPERSION_SCALE.powi(2)));
        }
        (penalty, precisions)
    }
}

impl Objective for Fit<'_> {
    type State = (Kernel, Solved);

    fn value(&self, at: &[f64]) -> Option<(f64, Self::State)> {
        let kernel = self.kernel(at);
        let solved = kernel.solve(self.sample)?;
        let misfit: f64 = solved.weights.iter().zip(&self.sample.values).map(|(weight, value)| weight * value).sum();
        Some((misfit / 2.0 + half_log_determinant(&solved.factor) + self.penalty(at).0, (kernel, solved)))
    }

    /// The curvature is the average information (Gilmour, Thompson and Cullis, Biometrics 51, 1995), which costs
    /// next to nothing once the gradient is known, and converges in a few steps.
    fn slope(&self, at: &[f64], (kernel, solved): &Self::State) -> Slope {
        let inverse = solved.factor.inverse();
        let Derivatives { pushes, traces, .. } = Derivatives::of(self.sample, kernel, solved, &inverse, at.len());
        let fits = pushes.transpose() * &solved.weights;
        let mut curvature = 0.5 * (pushes.transpose() * (&inverse * &pushes));
        let gradient = self.penalty(at).1.into_iter().enumerate().map(|(p, precision)| {
            curvature[(p, p)] += precision;
            (traces.col(p).sum() - fits[p]) / 2.0 + precision * (at[p] - self.centre[p])
        });
        Slope { gradient: gradient.collect(), curvature }
    }
}

/// What the slope needs of the covariance's derivative D by each parameter, in a column for each.
struct Derivatives<'a> {
    weights: &'a faer::Col<f64>,
    inverse: &'a Mat<f64>,
    /// D times the weights.
    pushes: Mat<f64>,
    /// Terms that add up to the trace of D times the inverse covariance.
    traces: Mat<f64>,
}

impl<'a> Derivatives<'a> {
    fn of(sample: &Sample, kernel: &Kernel, solved: &'a Solved, inverse: &'a Mat<f64>, parameters: usize) -> Self {
        let (points, features) = (&sample.sites.points, &sample.sites.features);
        let zeros = Mat::zeros(points.len(), parameters);
        let mut sums = Self { weights: &solved.weights, inverse, pushes: zeros.clone(), traces: zeros };
        let (mut slopes, products) = (points.correlation_slopes(&kernel.relevance), features * features.transpose());
        let mut interactions = Mat::zeros(points.len(), points.len());
        vectorized(
            #[inline(always)]
            || {
                for column in 0..points.len() {
                    let correlations = solved.correlations.col_as_slice(column);
                    let slopes = slopes.col_as_slice_mut(column);
                    sums.add_column(SIGNAL, column, correlations.iter().map(|cell| kernel.signal * cell));
                    sums.add_column(
                        TREND,
                        column,
                        products.col_as_slice(column).iter().map(|cell| kernel.trend * cell),
                    );
                    for (mate, scale) in sample.mates(column) {
                        sums.add(BLOCK, (mate, column), scale * kernel.block);
                        let swings = scale * solved.swings[mate] * solved.swings[column];
                        sums.add(INTERACTION, (mate, column), swings * correlations[mate]);
                        slopes[mate] *= 1.0 + swings / kernel.signal;
                        interactions[(mate, column)] = swings * correlations[mate];
                    }
                    sums.add(NOISE, (column, column), solved.noise[column]);
                    for (at, (axis, coordinates)) in points.axes.iter().zip(&points.columns).enumerate() {
                        let (scale, to) = (kernel.signal * kernel.relevance[at], coordinates[column]);
                        let cells = slopes.iter().zip(coordinates);
                        let cells = cells.map(|(slope, from)| scale * slope * axis.squared_gap(*from, to));
                        sums.add_column(VARIANCES + at, column, cells);
                    }
                }
            },
        );
        sums.set_dispersion(features.subcols(0, kernel.dispersion.len()), &interactions);
        sums
    }

    /// A feature scales each value's noise and, on both sides, the interaction, whose sums are known by now.
    fn set_dispersion(&mut self, features: MatRef<'_, f64>, interactions: &Mat<f64>) {
        let (rows, first) = (features.nrows(), self.pushes.ncols() - features.ncols());
        let spread =
            interactions * Mat::from_fn(rows, features.ncols(), |row, at| features[(row, at)] * self.weights[row]);
        for (at, row) in itertools::iproduct!(0..features.ncols(), 0..rows) {
            let (feature, pushes, traces) = (features[(row, at)], &mut self.pushes, &mut self.traces);
            let of_interaction = (feature * pushes[(row, INTERACTION)] + spread[(row, at)]) / 2.0;
            pushes[(row, first + at)] = feature * pushes[(row, NOISE)] + COUPLING * of_interaction;
            traces[(row, first + at)] = feature * (traces[(row, NOISE)] + COUPLING * traces[(row, INTERACTION)]);
        }
    }

    #[inline(always)]
    fn add(&mut self, parameter: usize, (row, column): (usize, usize), derivative: f64) {
        self.pushes[(row, parameter)] += derivative * self.weights[column];
        self.traces[(row, parameter)] += derivative * self.inverse[(row, column)];
    }

    #[inline(always)]
    fn add_column(&mut self, parameter: usize, column: usize, derivatives: impl Iterator<Item = f64>) {
        let weight = self.weights[column];
        let sums = self.pushes.col_as_slice_mut(parameter).iter_mut().zip(self.traces.col_as_slice_mut(parameter));
        for ((push, trace), (derivative, inverse)) in sums.zip(derivatives.zip(self.inverse.col_as_slice(column))) {
            *push += derivative * weight;
            *trace += derivative * inverse;
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::numerics::gp::{Axis, Points, Sites};

    #[test]
    fn the_gradient_matches_differences() {
        let mut points = Points::new(vec![Axis::Ordered, Axis::Nominal]);
        (0..15).for_each(|row| points.push([f64::from(row) / 14.0, f64::from(row % 3)]));
        let features = Mat::from_fn(15, 3, |row, column| ((row * (column + 2)) as f64).cos());
        let sample = Sample {
            sites: Sites { points, features, groups: vec![0, 0, 1] },
            values: (0..15).map(|row| f64::from(row).sin()).collect(),
            shares: (0..15).map(|row| 1.0 + f64::from(row % 2)).collect(),
            blocks: (0..15).map(|row| row % 3 + row % 4).collect(),
        };
        let fit = Fit { sample: &sample, centre: vec![0.0; 10], width: 1.5, logarithms: 7 };
        let at = vec![0.2, -2.0, -1.0, -0.7, -1.5, 0.8, -0.3, 0.4, -0.6, 0.9];
        let (value, state) = fit.value(&at).unwrap();
        for (parameter, derivative) in fit.slope(&at, &state).gradient.into_iter().enumerate() {
            let mut moved = at.clone();
            moved[parameter] += 1e-6;
            assert_relative_eq!((fit.value(&moved).unwrap().0 - value) / 1e-6, derivative, epsilon = 1e-4);
        }
    }
}
