//! Gaussian process regression (Rasmussen and Williams, Gaussian Processes for Machine Learning, 2006).
//!
//! [`Gp`] is the plain kind. [`Process`] also knows blocks and uneven noise.

mod fit;
mod kernel;
mod points;
mod process;

use faer::linalg::solvers::DenseSolveCore;
pub use fit::Prior;
pub use kernel::{Kernel, Sample, Sites};
pub use points::{Axis, Points};
pub use process::Process;

use super::thinning::evenly_picked;

/// The kernel is fitted to at most this many values, evenly picked, as each step of a fit takes cubic time.
const MOST_FITTED: usize = 300;
/// Points are predicted in batches of this size, which bounds the memory.
pub const BATCH: usize = 512;

/// With many axes, each must matter less if points are to be correlated at all.
pub fn share_of_each(axes: usize) -> f64 {
    (6.0 / axes as f64).min(1.0)
}

/// What is known of a value, noise left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    pub mean: f64,
    pub variance: f64,
}

/// A fitted process, in the units of its values.
pub struct Gp {
    process: Process,
    centre: f64,
    scale: f64,
}

impl Gp {
    /// Fits finite `values` of any scale. `noise` gives each one's noise variance up to a common factor that is
    /// fitted: all 1, or 1/n for a mean of n. Time is cubic and memory quadratic in the number of values, so
    /// bring no more than about 2,000. `None` if there are none, or their spread overflows.
    pub fn fit(points: Points, values: &[f64], noise: &[f64]) -> Option<Self> {
        let count = values.len();
        let centre = values.iter().sum::<f64>() / count as f64;
        let spread = (values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / count as f64).sqrt();
        if !spread.is_finite() {
            return None;
        }
        let scale = spread.max(f64::MIN_POSITIVE);
        let picked = |most: usize| {
            let rows = evenly_picked(count, most);
            Sample {
                sites: Sites::plain(points.select(rows.clone())),
                values: rows.clone().map(|row| (values[row] - centre) / scale).collect(),
                shares: rows.map(|row| noise[row]).collect(),
                blocks: Vec::new(),
            }
        };
        let (relevance, dispersion) = (vec![share_of_each(points.axes.len()); points.axes.len()], Vec::new());
        let medians =
            Kernel { signal: 1.0, trend: 1.0, block: 1.0, interaction: 1.0, noise: 0.05, relevance, dispersion };
        let kernel = Prior { medians, width: 1.5 }.fit(&picked(MOST_FITTED));
        Some(Self { process: Process::new(kernel, picked(count))?, centre, scale })
    }

    /// The predicted means alone, in time linear in the number of fitted values.
    pub fn means(&self, points: &Points) -> Vec<f64> {
        let means = batches(points).flat_map(|sites| self.process.means(&sites));
        means.map(|mean| self.centre + self.scale * mean).collect()
    }

    pub fn predict(&self, points: &Points) -> Vec<Prediction> {
        let predict = |sites| self.process.means(&sites).into_iter().zip(self.process.variances(&sites));
        batches(points).flat_map(predict).map(|(mean, variance)| self.in_units(mean, variance)).collect()
    }

    /// Each fitted value as predicted from all the others, with the same kernel.
    pub fn leave_one_out(&self) -> Vec<Prediction> {
        let Process { sample, solved, .. } = &self.process;
        let inverse = solved.factor.inverse();
        let predict = |(row, value): (usize, &f64)| {
            let variance = 1.0 / inverse[(row, row)];
            self.in_units(value - solved.weights[row] * variance, (variance - solved.noise[row]).max(0.0))
        };
        sample.values.iter().enumerate().map(predict).collect()
    }

    fn in_units(&self, mean: f64, variance: f64) -> Prediction {
        Prediction { mean: self.centre + self.scale * mean, variance: variance * self.scale * self.scale }
    }
}

fn batches(points: &Points) -> impl Iterator<Item = Sites> {
    (0..points.len()).step_by(BATCH).map(|first| Sites::plain(points.select(first..points.len().min(first + BATCH))))
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use rand::RngExt;

    use super::*;
    use crate::numerics::random::stream;

    fn truth(point: &[f64]) -> f64 {
        1000.0 + 50.0 * (4.0 * point[0]).sin() + if point[2] == 1.0 { 30.0 } else { 0.0 }
    }

    fn drawn(count: usize, seed: u64) -> (Points, Vec<f64>) {
        let mut stream = stream(seed, "points");
        let mut points = Points::new(vec![Axis::Ordered, Axis::Ordered, Axis::Nominal]);
        let values = (0..count).map(|_| {
            let point = [stream.random(), stream.random(), f64::from(stream.random_range(0..3))];
            points.push(point);
            truth(&point)
        });
        let values = values.collect();
        (points, values)
    }

    #[test]
    fn learns_a_smooth_function_and_which_axes_matter() {
        let (points, values) = drawn(50, 1);
        let gp = Gp::fit(points, &values, &[1.0; 50]).unwrap();
        let relevance = &gp.process.kernel.relevance;
        assert!(relevance[1] < relevance[0] / 20.0, "{relevance:?}");
        let (fresh, expected) = drawn(40, 2);
        for (prediction, expected) in gp.predict(&fresh).iter().zip(expected) {
            let error = (prediction.mean - expected).abs();
            assert!(error < 5.0 && error < 4.0 * prediction.variance.sqrt(), "{prediction:?} for {expected}");
        }
    }

    #[test]
    fn leaving_one_out_is_predicting_from_the_rest() {
        let (points, values) = drawn(20, 3);
        let gp = Gp::fit(points.clone(), &values, &[1.0; 20]).unwrap();
        let shortcut = gp.leave_one_out()[0];
        let (sites, values) = (Sites::plain(points.select(1..20)), gp.process.sample.values[1..].to_vec());
        let sample = Sample { sites, values, shares: vec![1.0; 19], blocks: Vec::new() };
        let rest = Gp { process: Process::new(gp.process.kernel.clone(), sample).unwrap(), ..gp };
        let direct = rest.predict(&points.select([0]))[0];
        assert_relative_eq!(shortcut.mean, direct.mean, max_relative = 1e-8);
        assert_relative_eq!(shortcut.variance, direct.variance, max_relative = 1e-2);
    }

    #[test]
    fn constant_values_predict_themselves_and_none_give_no_model() {
        let (points, _) = drawn(5, 4);
        let gp = Gp::fit(points.clone(), &[2.0; 5], &[1.0; 5]).unwrap();
        assert_eq!(gp.means(&points), [2.0; 5]);
        assert!(Gp::fit(points.select([]), &[], &[]).is_none());
    }
}
