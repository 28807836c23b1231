//! The normal equations of a model, and their solution column by column.

use faer::{Col, ColRef, Mat, MatRef, Side};
use itertools::Itertools;

use super::matrix::Matrix;
use super::sample::{Sample, dot};
use crate::numerics::least_squares::Alias;

/// A column is aliased when no more than this share of its sum of squares is new.
const ALIASED: f64 = 1e-10;
/// So many rows of the matrix stay in the processor's cache.
const ROWS_AT_A_TIME: usize = 512;

pub(super) struct Sums {
    /// Of the model's columns.
    pub means: Col<f64>,
    /// Each model column's plain sum of squares.
    sizes: Col<f64>,
    /// The columns' sums of squares and products, about their means and about their means in each block.
    total: Mat<f64>,
    within: Mat<f64>,
    /// The same for each column's products with the readings.
    with_readings: Col<f64>,
    pub with_readings_within: Col<f64>,
    /// A column per block, or one for all if they are crossed.
    pub block_means: Mat<f64>,
}

/// The Cholesky factor of the columns that earlier ones do not explain.
pub(super) struct Triangle {
    pub lower: Mat<f64>,
    pub kept: Vec<usize>,
    /// `of` counts among the kept columns.
    pub aliases: Vec<Alias>,
}

impl Sums {
    pub fn of(sample: &Sample, matrix: &Matrix<'_>) -> Self {
        let (width, readings) = (matrix.columns.len(), sample.len() as f64);
        let counts = sample.configs.iter().map(|config| config.count).collect_vec();
        let config_sums = sample.configs.iter().map(|config| config.count * config.mean).collect_vec();
        let [mut means, mut with_readings, mut with_readings_within] = [(); 3].map(|()| Col::<f64>::zeros(width));
        let mut shifts = Mat::<f64>::zeros(width, if sample.is_crossed { 1 } else { sample.blocks.len() });
        for at in 0..width {
            let mut column = matrix.column(at);
            let mean = dot(&column, &counts) / readings;
            column.iter_mut().for_each(|entry| *entry -= mean);
            means[at] = mean;
            with_readings[at] = dot(&column, &config_sums);
            with_readings_within[at] = dot(&column, &sample.sums_within_blocks);
            if !sample.is_crossed {
                shifts.row_mut(at).copy_from(ColRef::from_slice(&sample.block_means(&column)).transpose());
            }
        }
        let mut total = Mat::<f64>::zeros(width, width);
        for (counts, first) in counts.chunks(ROWS_AT_A_TIME).zip((0..).step_by(ROWS_AT_A_TIME)) {
            let mut rows = matrix.rows(first..first + counts.len());
            (0..width).for_each(|at| rows.col_as_slice_mut(at).iter_mut().for_each(|entry| *entry -= means[at]));
            total += rows.transpose() * (ColRef::from_slice(counts).as_diagonal() * &rows);
        }
        let block_counts = Col::from_fn(shifts.ncols(), |at| sample.blocks[at].count);
        Self {
            sizes: Col::from_fn(width, |at| total[(at, at)] + readings * means[at] * means[at]),
            within: &total - (&shifts * block_counts.as_diagonal()) * shifts.transpose(),
            block_means: Mat::from_fn(width, shifts.ncols(), |at, block| means[at] + shifts[(at, block)]),
            means,
            total,
            with_readings,
            with_readings_within,
        }
    }

    /// Keeps no more than `most` columns, which is all that the sample can estimate.
    pub fn triangle(&self, most: usize) -> Triangle {
        let most = most.min(self.within.ncols());
        let (mut upper, mut kept, mut aliases) = (Mat::<f64>::zeros(most, most), Vec::<usize>::new(), Vec::new());
        for column in 0..self.within.ncols() {
            let (rank, least) = (kept.len(), ALIASED * self.sizes[column]);
            let mut known = Col::from_fn(rank, |at| self.within[(kept[at], column)]);
            upper.submatrix(0, 0, rank, rank).transpose().solve_lower_triangular_in_place(known.as_mut());
            let new = self.within[(column, column)] - known.squared_norm_l2();
            if new > least && rank < most {
                upper.col_mut(rank).subrows_mut(0, rank).copy_from(known);
                upper[(rank, rank)] = new.sqrt();
                kept.push(column);
            } else {
                upper.submatrix(0, 0, rank, rank).solve_upper_triangular_in_place(known.as_mut());
                let matters = |(at, weight): &(usize, f64)| weight * weight * self.sizes[kept[*at]] > least;
                aliases.push(Alias { column, of: known.iter().copied().enumerate().filter(matters).collect() });
            }
        }
        Triangle { lower: upper.submatrix(0, 0, kept.len(), kept.len()).transpose().to_owned(), kept, aliases }
    }

    pub fn varies(&self, column: usize) -> bool {
        self.total[(column, column)] > ALIASED * self.sizes[column]
    }

    /// What the blocks explain after the kept columns, given what both leave.
    pub fn adjusted_block_ss(&self, sample: &Sample, kept: &[usize], residual_ss: f64) -> f64 {
        if sample.is_crossed {
            return sample.block_ss();
        }
        let explained = whitened(self.total.as_ref(), kept, self.with_readings.as_ref()).squared_norm_l2();
        (sample.total_ss - explained - residual_ss).max(0.0)
    }
}

/// The chosen entries of a vector, each less what those before it predict and in units of its remaining spread, when
/// `covariance` is that of the vector. NaN if rounding leaves the matrix singular.
pub(super) fn whitened(covariance: MatRef<'_, f64>, chosen: &[usize], vector: ColRef<'_, f64>) -> Col<f64> {
    let mut entries = Col::from_fn(chosen.len(), |at| vector[chosen[at]]);
    match Mat::from_fn(chosen.len(), chosen.len(), |a, b| covariance[(chosen[a], chosen[b])]).llt(Side::Lower) {
        Ok(factor) => factor.L().solve_lower_triangular_in_place(entries.as_mut()),
        Err(_) => entries.fill(f64::NAN),
    }
    entries
}
