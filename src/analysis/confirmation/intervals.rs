//! The figures of a sample and their intervals, which are NaN where it is too small to define them.

use itertools::Itertools;
use rand::RngExt;
use rand_distr::{ChiSquared, StandardNormal};

use crate::numerics::random::stream;
use crate::stats::{Goal, Summary, quantile};

/// A 95% interval; NaN, which JSON shows as `null`, with fewer than two seeds.
pub type Interval = [f64; 2];

pub const UNKNOWN: Interval = [f64::NAN; 2];

/// Draws of the true (MEAN, STD) given the results: Weerahandi's generalised pivots. With one normal
/// trial per seed, their quantiles are the exact intervals of STD and of MEAN + z STD.
pub fn plausible_moments(seeds: &[&[f64]]) -> Vec<(f64, f64)> {
    const DRAWS: usize = 20_000;
    let count = seeds.len() as f64;
    let Ok(chi_squared) = ChiSquared::new(count - 1.0) else { return Vec::new() };
    let trials = seeds.iter().map(|seed| seed.len() as f64).sum::<f64>();
    let means = seeds.iter().map(|seed| mean(seed)).collect_vec();
    let squares_within =
        seeds.iter().zip(&means).map(|(seed, centre)| seed.iter().map(|y| (y - centre).powi(2)).sum()).collect_vec();
    let (centre, between) = (mean(&means), std(&means));
    let (within, within_error) = (mean(&squares_within), std(&squares_within) / count.sqrt());
    let mut stream = stream(0, "intervals");
    let draw = |_| {
        let widening = ((count - 1.0) / stream.sample(chi_squared)).sqrt();
        let [for_mean, for_within]: [f64; 2] = std::array::from_fn(|_| stream.sample(StandardNormal));
        let squares_between = trials / count * (count - 1.0) * (between * widening).powi(2);
        let squares_within = count * (within + for_within * widening * within_error).max(0.0);
        (
            centre + for_mean * between * widening / count.sqrt(),
            ((squares_between + squares_within) / (trials - 1.0)).sqrt(),
        )
    };
    (0..DRAWS).map(draw).collect()
}

pub fn middle_95(draws: impl Iterator<Item = f64>) -> Interval {
    let mut draws = draws.collect_vec();
    [0.025, 0.975].map(|share| quantile(&mut draws, share).unwrap_or(f64::NAN))
}

pub fn t_interval(values: &[f64]) -> Interval {
    Summary::of(values.iter().copied()).and_then(|sample| sample.mean_interval()).unwrap_or(UNKNOWN)
}

pub fn mean(values: &[f64]) -> f64 {
    Summary::of(values.iter().copied()).map_or(f64::NAN, |sample| sample.mean)
}

pub fn std(values: &[f64]) -> f64 {
    Summary::of(values.iter().copied()).and_then(|sample| sample.std).unwrap_or(f64::NAN)
}

pub fn observed(goal: &Goal, values: &[f64]) -> f64 {
    Summary::of(values.iter().copied()).and_then(|sample| goal.observed(&sample)).unwrap_or(f64::NAN)
}
