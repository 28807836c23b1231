//! The mean loss of a linear model with its L2 penalty.
//!
//! A point holds each score's coefficients, and then each score's level at the mean row. Levels, unlike
//! intercepts, hardly depend on the coefficients.

use faer::linalg::matmul::matmul;
use faer::linalg::solvers::{Llt, Solve};
use faer::{Accum, MatMut, MatRef, Par};

use super::family::Family;
use super::moments::{Covariances, Moments, factor};
use super::quasi_newton::{Smooth, add_multiple};
use crate::learners::Matrix;
use crate::learners::simd::dot;

pub struct Objective<'a> {
    /// The rows in blocks, each with a row for each column. Least squares needs none if it has the covariances.
    blocks: &'a [Matrix<f64>],
    weights: &'a [f64],
    moments: &'a Moments,
    family: Family,
    l2: f64,
    /// The loss's curvature in a score, for the best constant model.
    curvature: f64,
    /// The Hessian of one score's coefficients there, over `curvature`. Without it the diagonal serves.
    hessian: Option<Llt<f64>>,
}

impl<'a> Objective<'a> {
    pub fn new(blocks: &'a [Matrix<f64>], weights: &'a [f64], moments: &'a Moments, family: Family, l2: f64) -> Self {
        let curvatures = moments.goal_means.iter().map(|mean| family.start(*mean).1);
        let curvature = curvatures.sum::<f64>() / moments.goal_means.len() as f64;
        Self { blocks, weights, moments, family, l2, curvature, hessian: None }
    }

    /// Makes the preconditioner undo the columns' correlations, if they are known.
    pub fn use_covariances(&mut self) {
        let covariances = self.moments.covariances.as_ref();
        self.hessian = covariances.and_then(|covariances| factor(&covariances.of_columns, self.l2 / self.curvature));
    }

    /// Whether the loss is so small that every row must be in its class.
    pub fn separates(&self, point: &[f64]) -> bool {
        let loss = || self.loss_of_rows(point, &mut vec![0.0; point.len()]) * self.weights.len() as f64;
        !matches!(self.family, Family::Tweedie { .. }) && loss() < std::f64::consts::LN_2
    }

    fn scores(&self) -> usize {
        self.moments.goal_means.len()
    }

    fn width(&self) -> usize {
        self.moments.means.len()
    }

    pub fn coefficient_count(&self) -> usize {
        self.scores() * self.width()
    }

    /// The best constant model.
    pub fn start(&self) -> Vec<f64> {
        let levels = self.moments.goal_means.iter().map(|mean| self.family.start(*mean).0);
        std::iter::repeat_n(0.0, self.coefficient_count()).chain(levels).collect()
    }

    /// About the deviance of the constant model, as a yardstick for convergence in any unit.
    pub fn size(&self) -> f64 {
        match self.family {
            Family::Tweedie { power, .. } => self.moments.goal_variance * self.moments.goal_means[0].powf(-power),
            _ => 1.0,
        }
    }

    pub fn intercepts(&self, point: &[f64]) -> Vec<f64> {
        let (coefficients, levels) = point.split_at(self.coefficient_count());
        let rows = coefficients.chunks_exact(self.width());
        rows.zip(levels).map(|(row, level)| level - dot(row, &self.moments.means)).collect()
    }

    fn coefficients<'p>(&self, point: &'p [f64]) -> MatRef<'p, f64> {
        MatRef::from_row_major_slice(&point[..self.coefficient_count()], self.scores(), self.width())
    }

    fn coefficients_mut<'p>(&self, point: &'p mut [f64]) -> MatMut<'p, f64> {
        MatMut::from_row_major_slice_mut(&mut point[..self.coefficient_count()], self.scores(), self.width())
    }

    /// Least squares needs no pass over the rows.
    fn squared_error(&self, covariances: &Covariances, point: &[f64], gradient: &mut [f64]) -> f64 {
        matmul(
            self.coefficients_mut(gradient),
            Accum::Replace,
            self.coefficients(point),
            &covariances.of_columns,
            1.0,
            Par::Seq,
        );
        let (count, with_goals) = (self.coefficient_count(), covariances.with_goals.cells());
        add_multiple(gradient, -1.0, with_goals);
        (dot(&point[..count], &gradient[..count]) - dot(&point[..count], with_goals)) / 2.0
    }

    /// Each block of rows is read from memory once, for both its scores and its part of the gradient.
    fn loss_of_rows(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let (height, width, scores) = (self.weights.len(), self.width(), self.scores());
        let (mut loss, mut level_slopes, intercepts) = (0.0, vec![0.0; scores], self.intercepts(point));
        let mut first = 0;
        for rows in self.blocks.iter().map(|block| block.view().transpose()) {
            let weights = &self.weights[first..][..rows.nrows()];
            let goals = &self.moments.goals.cells()[first * scores..][..rows.nrows() * scores];
            first += rows.nrows();
            let mut slopes = linear_scores(rows, self.coefficients(point), &intercepts);
            loss += self.family.loss(slopes.cells_mut(), goals, weights);
            matmul(self.coefficients_mut(gradient), Accum::Add, slopes.view().transpose(), rows, 1.0, Par::Seq);
            level_slopes.iter_mut().zip(0..).for_each(|(sum, score)| *sum += slopes.column(score).sum::<f64>());
        }
        for (row, slope) in gradient.chunks_exact_mut(width).zip(&level_slopes) {
            add_multiple(row, -slope, &self.moments.means);
        }
        gradient[self.coefficient_count()..].copy_from_slice(&level_slopes);
        gradient.iter_mut().for_each(|slope| *slope /= height as f64);
        loss / height as f64
    }
}

pub fn linear_scores(rows: MatRef<f64>, coefficients: MatRef<f64>, intercepts: &[f64]) -> Matrix<f64> {
    let mut scores = Matrix::from_cells(intercepts.repeat(rows.nrows()), intercepts.len());
    matmul(scores.view_mut(), Accum::Add, rows, coefficients.transpose(), 1.0, Par::Seq);
    scores
}

impl Smooth for Objective<'_> {
    fn evaluate(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let loss = match &self.moments.covariances {
            Some(covariances) if self.family == Family::NORMAL => self.squared_error(covariances, point, gradient),
            _ => self.loss_of_rows(point, gradient),
        };
        let coefficients = &point[..self.coefficient_count()];
        add_multiple(gradient, self.l2, coefficients);
        loss + self.l2 * dot(coefficients, coefficients) / 2.0
    }

    fn precondition(&self, vector: &mut [f64]) {
        vector.iter_mut().for_each(|entry| *entry /= self.curvature);
        if let Some(hessian) = &self.hessian {
            return hessian.solve_in_place(self.coefficients_mut(vector).transpose_mut());
        }
        for (entry, variance) in
            vector[..self.coefficient_count()].iter_mut().zip(self.moments.variances.iter().cycle())
        {
            *entry = if *variance > 0.0 { *entry / (variance + self.l2 / self.curvature) } else { 0.0 };
        }
    }
}
