//! What the training rows say of a numeric column, and how that scales it.

use itertools::Itertools;

use super::{Encoding, Form, Scaling};
use crate::learners::simd::{max_of, sum_of, vectorized};

pub struct Summary {
    pub mean: f64,
    pub deviation: f64,
    low: f64,
    high: f64,
    /// About the median and the interquartile range, which outliers do not move.
    typical: f64,
    typical_spread: f64,
    pub has_missing: bool,
}

impl Summary {
    pub fn of(cells: impl Iterator<Item = f64>) -> Self {
        let cells = cells.collect_vec();
        vectorized(
            #[inline(always)]
            || Self::of_all(cells),
        )
    }

    #[inline(always)]
    fn of_all(mut present: Vec<f64>) -> Self {
        const GLANCED_AT: usize = 16;
        let has_missing = present.iter().fold(false, |found, cell| found | cell.is_nan());
        if has_missing {
            present.retain(|cell| !cell.is_nan());
            present.resize(present.len().max(1), 0.0);
        }
        let (low, high) = (-max_of(&present, |cell| -cell), max_of(&present, |cell| cell));
        // Sums are taken in units of the largest size, where they cannot overflow.
        let unit = low.abs().max(high.abs()).max(f64::MIN_POSITIVE);
        let (per_unit, count) = (unit.recip(), present.len() as f64);
        let mean = sum_of(&present, &present, |cell, _| cell * per_unit) / count;
        let variance = sum_of(&present, &present, |cell, _| (cell * per_unit - mean).powi(2)) / count;
        let (mean, deviation) = (mean * unit, if high > low { variance.sqrt() * unit } else { 0.0 });

        let few =
            present.iter().step_by(present.len() / GLANCED_AT + 1).copied().sorted_by(f64::total_cmp).collect_vec();
        let [lower, typical, upper] = [1, 2, 3].map(|quarter| few[quarter * few.len() / 4]);
        let typical_spread = if upper > lower { upper - lower } else { deviation };
        Self { mean, deviation, low, high, typical, typical_spread, has_missing }
    }

    pub(super) fn coder(&self, form: Form) -> impl Fn(f64) -> f64 {
        let (origin, unit) = match form {
            // Single precision keeps more of a large number, such as a time, once its level is taken off.
            Form::Ordinal { .. } => (self.typical, self.typical_spread.log2().round().exp2()),
            Form::Filled(Encoding { scaling: Scaling::None, .. }) => (0.0, 1.0),
            Form::Filled(Encoding { scaling: Scaling::Range, .. }) => (self.low, self.high - self.low),
            Form::Filled(Encoding { scaling: Scaling::ZScore, .. }) => (self.mean, self.deviation),
        };
        let factor = if self.high > self.low && unit.is_normal() { unit.recip() } else { 1.0 };
        let fill = if matches!(form, Form::Ordinal { missing_as_level: true }) { f64::NAN } else { self.mean };
        move |number| (if number.is_nan() { fill } else { number } - origin) * factor
    }

    pub(super) fn has_indicator(&self, form: Form) -> bool {
        self.has_missing && matches!(form, Form::Filled(Encoding { missing_as_level: true, .. }))
    }
}
