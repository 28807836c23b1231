//! What a sample says about other sites, under a given kernel.

use std::sync::OnceLock;

use faer::Mat;
use faer::linalg::solvers::DenseSolveCore;
use itertools::Itertools;

use super::kernel::{JITTER, Solved};
use super::{Kernel, Sample, Sites};

pub struct Process {
    pub kernel: Kernel,
    pub sample: Sample,
    pub(super) solved: Solved,
    surprise: OnceLock<Mat<f64>>,
}

impl Process {
    /// `None` if rounding has left the covariance singular.
    pub fn new(kernel: Kernel, sample: Sample) -> Option<Self> {
        kernel.solve(&sample).map(|solved| Self::solved(kernel, sample, solved))
    }

    pub(super) fn solved(kernel: Kernel, sample: Sample, solved: Solved) -> Self {
        Self { kernel, sample, solved, surprise: OnceLock::new() }
    }

    /// The function's expected values.
    pub fn means(&self, sites: &Sites) -> Vec<f64> {
        (self.covariances(sites).transpose() * &self.solved.weights).iter().copied().collect()
    }

    /// The variances of the function's values.
    pub fn variances(&self, sites: &Sites) -> Vec<f64> {
        let explained = self.whitened(self.covariances(sites));
        let left = |at| (self.kernel.variance(sites, at) - explained.col(at).squared_norm_l2()).max(0.0);
        (0..sites.len()).map(left).collect()
    }

    /// The variances of the function's differences from its value at the one site of `anchor`.
    pub fn difference_variances(&self, sites: &Sites, anchor: &Sites) -> Vec<f64> {
        let (explained, of_anchor) = (self.whitened(self.covariances(sites)), self.whitened(self.covariances(anchor)));
        let between = self.between(sites, anchor);
        let left = |at| {
            let before = self.kernel.variance(sites, at) + self.kernel.variance(anchor, 0) - 2.0 * between[(at, 0)];
            let gaps = explained.col_as_slice(at).iter().zip(of_anchor.col_as_slice(0));
            (before - gaps.map(|(own, other)| (own - other).powi(2)).sum::<f64>()).max(0.0)
        };
        (0..sites.len()).map(left).collect()
    }

    /// The variance of values about the function at each site, over all blocks.
    ///
    /// The blocks' part is the mean square of their inferred effects there, averaged with `unseen` more blocks that
    /// follow the kernel. So it shows where the blocks agree and where they differ, which the kernel alone does not.
    pub fn scatters(&self, sites: &Sites, unseen: f64) -> Vec<f64> {
        let (noise, swings) = self.kernel.noise_and_swings(sites);
        if self.sample.blocks.is_empty() {
            return noise;
        }
        let mut shared = self.correlations(sites);
        for (at, swing) in swings.iter().enumerate() {
            let cells = shared.col_as_slice_mut(at).iter_mut().zip(&self.solved.swings);
            cells.for_each(|(cell, own)| *cell = self.kernel.shared(*own, *swing, *cell));
        }
        let surprises = self.surprise() * &shared;
        let blocks = self.sample.blocks.iter().unique().count() as f64 + unseen;
        let of_blocks = |at: usize| {
            self.kernel.shared(swings[at], swings[at], 1.0) + shared.col(at).transpose() * surprises.col(at) / blocks
        };
        noise.iter().enumerate().map(|(at, noise)| noise + f64::max(of_blocks(at), 0.0)).collect()
    }

    /// For each option, which is a value at one of the two sites of `pair` in some block: how much it would lower
    /// the variance of the function's difference between them.
    pub fn gains(&self, pair: &Sites, options: &[(usize, u64)]) -> Vec<f64> {
        let (correlations, covariances) = (self.correlations(pair), self.covariances(pair));
        let (noise, swings) = self.kernel.noise_and_swings(pair);
        let mut with_options =
            Mat::from_fn(covariances.nrows(), options.len(), |row, at| covariances[(row, options[at].0)]);
        for (at, &(site, block)) in options.iter().enumerate() {
            for (row, scale) in self.sample.members(block) {
                with_options[(row, at)] +=
                    scale * self.kernel.shared(self.solved.swings[row], swings[site], correlations[(row, site)]);
            }
        }
        let (explained, of_options) = (self.whitened(covariances), self.whitened(with_options));
        let known = (explained.col(1) - explained.col(0)).transpose() * &of_options;
        let between = self.between(pair, pair);
        let gain = |(at, &(site, _)): (usize, &(usize, u64))| {
            let of_block =
                if self.sample.blocks.is_empty() { 0.0 } else { self.kernel.shared(swings[site], swings[site], 1.0) };
            let variance = between[(site, site)] + of_block + noise[site] - of_options.col(at).squared_norm_l2();
            (between[(1, site)] - between[(0, site)] - known[at]).powi(2) / (variance.max(0.0) + JITTER)
        };
        options.iter().enumerate().map(gain).collect()
    }

    /// Within each block, by how much products of the values' weights exceed what the kernel expects of them.
    fn surprise(&self) -> &Mat<f64> {
        self.surprise.get_or_init(|| {
            let (inverse, weights) = (self.solved.factor.inverse(), &self.solved.weights);
            let mut surprise = Mat::zeros(inverse.nrows(), inverse.ncols());
            for column in 0..inverse.ncols() {
                for (row, scale) in self.sample.mates(column) {
                    surprise[(row, column)] = scale * (weights[row] * weights[column] - inverse[(row, column)]);
                }
            }
            surprise
        })
    }

    fn correlations(&self, sites: &Sites) -> Mat<f64> {
        self.sample.sites.points.correlations(&sites.points, &self.kernel.relevance)
    }

    /// Between the sample (rows) and the function at each site (columns).
    fn covariances(&self, sites: &Sites) -> Mat<f64> {
        self.between(&self.sample.sites, sites)
    }

    fn between(&self, rows: &Sites, columns: &Sites) -> Mat<f64> {
        self.kernel.covariances(rows, columns, &rows.points.correlations(&columns.points, &self.kernel.relevance))
    }

    /// Columns whose inner products are the covariances that the sample explains.
    fn whitened(&self, mut covariances: Mat<f64>) -> Mat<f64> {
        self.solved.factor.L().solve_lower_triangular_in_place(&mut covariances);
        covariances
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::numerics::gp::{Axis, Points};

    fn sites(places: &[f64]) -> Sites {
        let mut points = Points::new(vec![Axis::Ordered]);
        places.iter().for_each(|place| points.push([*place]));
        Sites { points, features: Mat::from_fn(places.len(), 1, |row, _| 2.0 * places[row] - 1.0), groups: vec![0] }
    }

    fn process(rows: &[(f64, u64, f64)]) -> Process {
        let (places, blocks, values): (Vec<_>, Vec<_>, Vec<_>) = rows.iter().copied().multiunzip();
        let (relevance, dispersion) = (vec![3.0], vec![0.8]);
        let kernel =
            Kernel { signal: 1.0, trend: 0.1, block: 0.3, interaction: 0.2, noise: 0.01, relevance, dispersion };
        Process::new(kernel, Sample { sites: sites(&places), values, shares: vec![1.0; rows.len()], blocks }).unwrap()
    }

    #[test]
    fn a_gain_is_the_fall_in_variance_once_the_value_is_known() {
        let (rows, pair) = ([(0.1, 0, 0.5), (0.4, 0, -1.0), (0.8, 1, 0.3), (0.4, 1, 0.0)], [0.4, 0.7]);
        let doubt = |process: Process| process.difference_variances(&sites(&pair[1..]), &sites(&pair[..1]))[0];
        let options = [(0, 2), (1, 0), (1, 1), (1, 2)];
        for ((site, block), gain) in options.into_iter().zip(process(&rows).gains(&sites(&pair), &options)) {
            let after = doubt(process(&[&rows[..], &[(pair[site], block, 0.0)]].concat()));
            assert_relative_eq!(gain, doubt(process(&rows)) - after, max_relative = 1e-6);
        }
    }

    #[test]
    fn the_scatter_is_large_where_blocks_differ() {
        // Two blocks agree at 0 and lie 1 to either side at 1.
        let places = (0..=10).map(|step| f64::from(step) / 10.0);
        let rows = places.flat_map(|place| [(place, 0, place), (place, 1, -place)]).collect_vec();
        let scatters = process(&rows).scatters(&sites(&[0.0, 1.0]), 0.0);
        assert!(scatters[0] < 0.3 && scatters[1] > scatters[0] + 0.7, "{scatters:?}");
    }
}
