//! A linear model of a sample, with its blocks absorbed.
//!
//! It solves the normal equations, which sums over the configurations give however many trials there are. That is
//! accurate because all columns are coded to about ±1 and centred, and the residual comes from the readings themselves.

use std::ops::Range;

use faer::{Col, Mat};
use itertools::Itertools;

use super::matrix::Matrix;
use super::sample::Sample;
use super::sums::{Sums, Triangle};
use super::terms::{self, Term};
use super::variable::Variable;
use super::{Estimate, Supported};
use crate::numerics::distributions::{t_p_value, t_quantile};
use crate::numerics::least_squares::Alias;

pub(super) const MOST_COLUMNS: usize = 1000;
/// Of the model matrix, which has a row per configuration and block.
const MOST_ENTRIES: usize = 10_000_000;

pub(super) struct Model<'a> {
    pub sample: &'a Sample,
    pub variables: Vec<Variable>,
    pub terms: Vec<Term>,
    /// By term: its estimated columns, as positions in `coefficients`.
    pub spans: Vec<Range<usize>>,
    /// By estimated column: its term, and its place among the term's columns.
    pub columns: Vec<(usize, usize)>,
    /// The columns that are not estimated. `column` is the term, and `of` counts in `coefficients`.
    pub aliases: Vec<Alias>,
    /// The terms with a column that only changes from block to block.
    pub confounded: Vec<usize>,
    pub coefficients: Col<f64>,
    /// The coefficients' covariance, for a residual variance of 1.
    pub covariance: Mat<f64>,
    /// The square root of what each column explains after those before it.
    pub sequential: Col<f64>,
    /// What the blocks explain after the terms.
    pub adjusted_block_ss: f64,
    pub residual_ss: f64,
    pub residual_df: usize,
    /// The estimated columns' means in each block, a column per block; a single one for crossed blocks.
    block_means: Mat<f64>,
}

impl<'a> Model<'a> {
    pub fn fit(sample: &'a Sample, variables: &[Variable], terms: Vec<Term>) -> Supported<Self> {
        let width = terms::columns(&terms, variables);
        let height = sample.configs.len() + if sample.is_crossed { 0 } else { sample.blocks.len() };
        if width > MOST_COLUMNS {
            return Err(format!("the model has more than {MOST_COLUMNS} coefficients"));
        } else if width * height > MOST_ENTRIES {
            return Err(format!("{width} coefficients times {height} configurations and blocks pass {MOST_ENTRIES}"));
        }
        let matrix = Matrix::of(sample, variables, &terms);
        let sums = Sums::of(sample, &matrix);
        let most = (sample.configs.len() - 1).min(sample.len() - sample.blocks.len());
        let Triangle { lower, kept, mut aliases } = sums.triangle(most);

        let mut sequential = Col::from_fn(kept.len(), |at| sums.with_readings_within[kept[at]]);
        lower.solve_lower_triangular_in_place(sequential.as_mut());
        let mut inverse = Mat::<f64>::identity(kept.len(), kept.len());
        lower.solve_lower_triangular_in_place(inverse.as_mut());
        let (mut coefficients, covariance) = (inverse.transpose() * &sequential, inverse.transpose() * &inverse);
        let mut fitted = vec![0.0; sample.configs.len()];
        for (at, coefficient) in coefficients.iter_mut().enumerate() {
            let is_rounding = sample.significant(coefficient.powi(2) / covariance[(at, at)]) == 0.0;
            *coefficient = if is_rounding { 0.0 } else { *coefficient };
            let centred = matrix.column(kept[at]).into_iter().map(|entry| entry - sums.means[kept[at]]);
            fitted.iter_mut().zip(centred).for_each(|(fitted, entry)| *fitted += *coefficient * entry);
        }
        let (residual_ss, all) = (sample.residual_ss(&fitted), matrix.columns);

        let is_of_blocks = |alias: &&Alias| alias.of.is_empty() && sums.varies(alias.column);
        let confounded = aliases.iter().filter(is_of_blocks).map(|alias| all[alias.column].0).collect();
        aliases.iter_mut().for_each(|alias| alias.column = all[alias.column].0);
        let columns = kept.iter().map(|column| all[*column]).collect_vec();
        let start = |term: usize| columns.partition_point(|(own, _)| *own < term);
        Ok(Self {
            spans: (0..terms.len()).map(|term| start(term)..start(term + 1)).collect(),
            adjusted_block_ss: sums.adjusted_block_ss(sample, &kept, residual_ss),
            residual_df: sample.len() - sample.blocks.len() - kept.len(),
            block_means: Mat::from_fn(kept.len(), sums.block_means.ncols(), |at, block| {
                sums.block_means[(kept[at], block)]
            }),
            variables: variables.to_vec(),
            sample,
            terms,
            columns,
            aliases,
            confounded,
            coefficients,
            covariance,
            sequential,
            residual_ss,
        })
    }

    pub fn term_name(&self, term: usize) -> String {
        terms::name(&self.terms[term], &self.variables)
    }

    /// As in a regular fraction, no column is more than a copy of another.
    pub fn is_regular(&self) -> bool {
        self.aliases.iter().all(|alias| alias.of.len() <= 1)
    }

    /// No term's estimate depends on another term being in the model.
    pub fn is_orthogonal(&self) -> bool {
        let is_apart = |[a, b]: [usize; 2]| {
            let scale = (self.covariance[(a, a)] * self.covariance[(b, b)]).sqrt();
            self.columns[a].0 == self.columns[b].0 || self.covariance[(a, b)].abs() < 1e-9 * scale
        };
        (0..self.columns.len()).array_combinations().all(is_apart)
    }

    /// NaN if no residual is left, or none but rounding.
    pub fn variance(&self) -> f64 {
        if self.residual_df == 0 || self.residual_ss == 0.0 {
            f64::NAN
        } else {
            self.residual_ss / self.residual_df as f64
        }
    }

    /// How far a level lies from the average of its variable's levels, by the variable's main effect.
    pub fn level_effect(&self, term: usize, level: usize) -> Combination {
        let variable = &self.variables[self.terms[term][0]];
        Combination::of(self.spans[term].clone().map(|at| (at, variable.entry(level, self.columns[at].1))))
    }

    /// The fitted value where all columns are 0, as a weighted sum over blocks.
    pub fn intercept(&self, block_weights: impl IntoIterator<Item = (usize, f64)>) -> Combination {
        let (mut means, mut offset, mut block_variance) = (Col::<f64>::zeros(self.columns.len()), 0.0, 0.0);
        let mut total = 0.0;
        for (at, weight) in block_weights {
            let block = &self.sample.blocks[at];
            let own = self.block_means.col(at.min(self.block_means.ncols() - 1));
            means.iter_mut().zip(own.iter()).for_each(|(mean, own)| *mean -= weight * own);
            offset += weight * block.mean;
            block_variance += weight * weight / block.count;
            total += weight;
        }
        let weights = means.iter().copied().enumerate().collect();
        Combination { weights, offset: offset + total.round() * self.sample.mean, block_variance }
    }

    pub fn average_intercept(&self) -> Combination {
        let blocks = self.sample.blocks.len();
        self.intercept((0..blocks).map(|block| (block, 1.0 / blocks as f64)))
    }

    pub fn value(&self, combination: &Combination) -> f64 {
        combination.offset + combination.weights.iter().map(|(at, weight)| weight * self.coefficients[*at]).sum::<f64>()
    }

    /// Makes estimates with intervals that cover `1 - alpha`.
    pub fn estimator(&self, alpha: f64) -> impl Fn(&Combination) -> Estimate {
        let df = self.residual_df as f64;
        let quantile = t_quantile(1.0 - alpha / 2.0, df);
        move |combination| {
            let pairs = combination.weights.iter().cartesian_product(&combination.weights);
            let of_terms: f64 = pairs.map(|((a, first), (b, second))| first * second * self.covariance[(*a, *b)]).sum();
            let (estimate, se) =
                (self.value(combination), ((of_terms + combination.block_variance) * self.variance()).sqrt());
            let t = estimate / se;
            Estimate {
                estimate,
                se,
                t,
                p: t_p_value(t, df),
                interval: [estimate - quantile * se, estimate + quantile * se],
            }
        }
    }
}

/// A weighted sum of coefficients and of the blocks' means, which are independent of them.
#[derive(Clone)]
pub(super) struct Combination {
    pub weights: Vec<(usize, f64)>,
    offset: f64,
    block_variance: f64,
}

impl Combination {
    pub fn of(weights: impl IntoIterator<Item = (usize, f64)>) -> Self {
        Self { weights: weights.into_iter().collect(), offset: 0.0, block_variance: 0.0 }
    }
}
