//! Points with ordered and nominal coordinates, and the Matérn 5/2 correlation between them.

use std::f64::consts::{LN_2, LOG2_E};

use faer::Mat;

use crate::numerics::simd::vectorized;

/// How a coordinate measures distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// By difference; the usual values span 0 to 1.
    Ordered,
    /// Any two different values are equally far apart.
    Nominal,
}

impl Axis {
    #[inline(always)]
    pub(super) fn squared_gap(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Ordered => (a - b) * (a - b),
            Self::Nominal if a == b => 0.0,
            Self::Nominal => 0.5,
        }
    }
}

/// Points with one finite coordinate per axis.
#[derive(Clone, Debug, PartialEq)]
pub struct Points {
    pub(super) axes: Vec<Axis>,
    pub(super) columns: Vec<Vec<f64>>,
    len: usize,
}

impl Points {
    pub fn new(axes: Vec<Axis>) -> Self {
        Self { columns: vec![Vec::new(); axes.len()], axes, len: 0 }
    }

    pub fn push(&mut self, coordinates: impl IntoIterator<Item = f64>) {
        self.columns.iter_mut().zip(coordinates).for_each(|(column, coordinate)| column.push(coordinate));
        self.len += 1;
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Every point's coordinate on one axis.
    pub fn along(&self, axis: usize) -> &[f64] {
        &self.columns[axis]
    }

    fn point(&self, index: usize) -> impl Iterator<Item = f64> {
        self.columns.iter().map(move |column| column[index])
    }

    /// The points at these positions, which may repeat.
    pub fn select(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        let mut selected = Self::new(self.axes.clone());
        indices.into_iter().for_each(|index| selected.push(self.point(index)));
        selected
    }

    /// A column for each of `others`: `shape` of its squared distances to these points, each axis weighted by
    /// its `relevance`.
    #[inline(always)]
    fn by_distance(&self, others: &Self, relevance: &[f64], shape: impl Fn(f64) -> f64) -> Mat<f64> {
        let mut matrix = Mat::zeros(self.len, others.len);
        vectorized(
            #[inline(always)]
            || {
                for other in 0..others.len {
                    let cells = matrix.col_as_slice_mut(other);
                    for (at, (&axis, &weight)) in self.axes.iter().zip(relevance).enumerate() {
                        let to = others.columns[at][other];
                        for (cell, &from) in cells.iter_mut().zip(&self.columns[at]) {
                            *cell += weight * axis.squared_gap(from, to);
                        }
                    }
                    for cell in cells {
                        *cell = shape(*cell);
                    }
                }
            },
        );
        matrix
    }

    /// The correlation of each of these points (rows) with each of `others` (columns).
    pub fn correlations(&self, others: &Self, relevance: &[f64]) -> Mat<f64> {
        self.by_distance(
            others,
            relevance,
            #[inline(always)]
            |squared| {
                let reach = (5.0 * squared).sqrt();
                (1.0 + reach + reach * reach * (1.0 / 3.0)) * decay(reach)
            },
        )
    }

    /// The derivatives of these points' correlations by their squared distances.
    pub(super) fn correlation_slopes(&self, relevance: &[f64]) -> Mat<f64> {
        self.by_distance(
            self,
            relevance,
            #[inline(always)]
            |squared| {
                let reach = (5.0 * squared).sqrt();
                -5.0 / 6.0 * (1.0 + reach) * decay(reach)
            },
        )
    }
}

/// exp(-x) for x ≥ 0, to 13 digits. Unlike the library's, it vectorises, and the search spends most of its time here.
#[inline(always)]
fn decay(x: f64) -> f64 {
    // Adding this rounds to a whole number and leaves it in the lowest bits.
    const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
    const FACTORIALS: [f64; 11] = [1.0, 1.0, 2.0, 6.0, 24.0, 120.0, 720.0, 5040.0, 40320.0, 362880.0, 3628800.0];
    // Products of anything smaller would be subnormal, which is slow.
    let x = if x < 100.0 { x } else { 100.0 };
    let shifted = ROUNDER - x * LOG2_E;
    let rest = (ROUNDER - shifted) * LN_2 - x;
    let series = FACTORIALS.iter().rev().fold(0.0, |sum, factorial| sum * rest + 1.0 / factorial);
    series * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn decay_is_the_exponential() {
        for step in 0..1000 {
            let x = f64::from(step) * 0.0999;
            assert_relative_eq!(decay(x), (-x).exp(), max_relative = 1e-12, epsilon = 0.0);
        }
    }
}
