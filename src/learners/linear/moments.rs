//! The means and covariances of the training rows, which all linear models on a split share.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::solvers::Llt;
use faer::{Accum, Mat, Par, Side};
use itertools::Itertools;

use super::family::Family;
use crate::error::Result;
use crate::learners::simd::{dot, sum_of, vectorized};
use crate::learners::{Matrix, Stop, Target};

/// With more columns than this, their covariances cost more than they save.
const MOST_COVARIED_COLUMNS: usize = 1500;
/// Added to the correlations' diagonal, it makes collinear columns share their coefficient.
const JITTER: f64 = 1e-10;

/// Weighted, and divided by the number of rows.
pub struct Moments {
    pub goals: Matrix<f64>,
    pub goal_means: Vec<f64>,
    /// The sum of the goals' variances.
    pub goal_variance: f64,
    pub means: Vec<f64>,
    pub variances: Vec<f64>,
    pub covariances: Option<Covariances>,
}

pub struct Covariances {
    pub of_columns: Mat<f64>,
    /// A row for each goal.
    pub with_goals: Matrix<f64>,
    /// The number of columns that are not combinations of others.
    pub rank: usize,
}

impl Moments {
    /// In one pass over `blocks` of the rows, each of which has a row for each column.
    pub fn new(
        blocks: impl Iterator<Item = Matrix<f64>>,
        target: &Target,
        weights: &[f64],
        stop: Stop,
    ) -> Result<Self> {
        let (goals, share) = (Family::goals(target), (weights.len() as f64).recip());
        let (mut of_columns, mut of_goals, mut products) = (Sums::default(), Sums::default(), None);
        let mut first = 0;
        for mut columns in blocks {
            stop.check()?;
            let roots = weights[first..][..columns.width()].iter().map(|weight| (weight * share).sqrt()).collect_vec();
            let mut own_goals = Matrix::from_fn(goals.width(), roots.len(), |at, row| goals.row(first + row)[at]);
            first += roots.len();
            of_columns.centre(&mut columns, &roots);
            of_goals.centre(&mut own_goals, &roots);
            if columns.height() <= MOST_COVARIED_COLUMNS {
                products
                    .get_or_insert_with(|| Products::new(columns.height(), goals.width()))
                    .add(&columns, &own_goals);
            }
        }
        Ok(Self {
            goal_means: of_goals.means(),
            goal_variance: of_goals.variances().iter().sum(),
            means: of_columns.means(),
            variances: of_columns.variances(),
            covariances: products.map(|products| products.covariances(&of_columns, &of_goals, weights.len())),
            goals,
        })
    }
}

/// For each column, the weighted mean of its distances from an origin near its mean, and of their squares.
#[derive(Default)]
struct Sums {
    origins: Vec<f64>,
    distances: Vec<f64>,
    squares: Vec<f64>,
}

impl Sums {
    /// Adds a block, and leaves in it the distances times the `roots` of their rows' shares.
    fn centre(&mut self, block: &mut Matrix<f64>, roots: &[f64]) {
        if self.origins.is_empty() {
            // Working from the first cell gives a constant column a variance of exactly 0.
            let mean = |cells: &[f64]| cells[0] + sum_of(cells, cells, |cell, _| cell - cells[0]) / cells.len() as f64;
            self.origins = block.rows().map(mean).collect();
            (self.distances, self.squares) = (vec![0.0; block.height()], vec![0.0; block.height()]);
        }
        vectorized(
            #[inline(always)]
            || {
                for (at, cells) in block.rows_mut().enumerate() {
                    let origin = self.origins[at];
                    cells.iter_mut().zip(roots).for_each(|(cell, root)| *cell = (*cell - origin) * root);
                    self.distances[at] += dot(cells, roots);
                    self.squares[at] += dot(cells, cells);
                }
            },
        );
    }

    fn means(&self) -> Vec<f64> {
        self.origins.iter().zip(&self.distances).map(|(origin, distance)| origin + distance).collect()
    }

    fn variances(&self) -> Vec<f64> {
        self.squares.iter().zip(&self.distances).map(|(square, distance)| square - distance * distance).collect()
    }
}

/// The weighted means of the products of those distances.
struct Products {
    /// The lower triangle.
    of_columns: Mat<f64>,
    with_goals: Mat<f64>,
}

impl Products {
    fn new(columns: usize, goals: usize) -> Self {
        Self { of_columns: Mat::zeros(columns, columns), with_goals: Mat::zeros(columns, goals) }
    }

    fn add(&mut self, columns: &Matrix<f64>, goals: &Matrix<f64>) {
        let (columns, half, full) = (columns.view(), BlockStructure::TriangularLower, BlockStructure::Rectangular);
        let lower = &mut self.of_columns;
        triangular::matmul(lower, half, Accum::Add, columns, full, columns.transpose(), full, 1.0, Par::Seq);
        matmul(&mut self.with_goals, Accum::Add, columns, goals.view().transpose(), 1.0, Par::Seq);
    }

    fn covariances(self, columns: &Sums, goals: &Sums, height: usize) -> Covariances {
        let (offsets, width) = (&columns.distances, columns.distances.len());
        let of_columns =
            Mat::from_fn(width, width, |a, b| self.of_columns[(a.max(b), a.min(b))] - offsets[a] * offsets[b]);
        let with_goals = Matrix::from_fn(goals.distances.len(), width, |goal, column| {
            self.with_goals[(column, goal)] - goals.distances[goal] * offsets[column]
        });
        // What a column adds to those before it is its pivot, and an aliased one has only the jitter.
        let adds = |factor: &Llt<f64>, at: usize| {
            of_columns[(at, at)] > 0.0 && factor.L()[(at, at)].powi(2) > 1000.0 * JITTER * of_columns[(at, at)]
        };
        let rank = factor(&of_columns, 0.0).map_or(width, |factor| (0..width).filter(|at| adds(&factor, *at)).count());
        Covariances { of_columns, with_goals, rank: rank.min(height - 1) }
    }
}

/// The Cholesky factor of covariances with `ridge` added to their diagonal, unless they overflow.
pub fn factor(covariances: &Mat<f64>, ridge: f64) -> Option<Llt<f64>> {
    let mut lifted = covariances.clone();
    for variance in lifted.diagonal_mut().column_vector_mut().iter_mut() {
        *variance = if *variance > 0.0 { *variance * (1.0 + JITTER) } else { 1.0 } + ridge;
    }
    lifted.llt(Side::Lower).ok()
}
