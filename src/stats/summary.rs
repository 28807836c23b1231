//! MEAN and STD of a sample.

use serde::Serialize;

use crate::numerics::distributions::t_quantile;

/// A sample that grows a value at a time (Welford, 1962).
///
/// Values are taken relative to the first, so that constant leading digits cost no accuracy.
#[derive(Clone, Copy, Debug, Default)]
struct Moments {
    n: usize,
    origin: f64,
    offset: f64,
    squares: f64,
    inverse_squares: f64,
}

impl Moments {
    fn push(&mut self, value: f64) {
        if self.n == 0 {
            self.origin = value;
        }
        self.n += 1;
        let shifted = value - self.origin;
        let step = shifted - self.offset;
        self.offset += step / self.n as f64;
        self.squares += step * (shifted - self.offset);
        self.inverse_squares += 1.0 / (value * value);
    }

    /// `None` for an empty sample.
    fn summary(&self) -> Option<Summary> {
        let (n, mean) = (self.n, self.origin + self.offset);
        // 0.1 + 0.2 and 0.3 are one result, and a ratio must not divide by their difference.
        let without_rounding = |std: f64| if std <= 2.0 * f64::EPSILON * mean.abs() { 0.0 } else { std };
        let std = (n > 1).then(|| without_rounding((self.squares / (n - 1) as f64).sqrt()));
        (n > 0).then(|| Summary { n, mean, std, mean_inverse_square: self.inverse_squares / n as f64 })
    }
}

/// What the criteria need to know of a sample of at least one value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Summary {
    pub n: usize,
    pub mean: f64,
    /// The sample STD, with divisor n - 1; a single value has none.
    pub std: Option<f64>,
    /// The mean of 1/y².
    #[serde(skip)]
    pub mean_inverse_square: f64,
}

impl Summary {
    /// Of the finite values, if there are any.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut moments = Moments::default();
        values.into_iter().filter(|value| value.is_finite()).for_each(|value| moments.push(value));
        moments.summary()
    }

    /// The mean of y².
    pub fn mean_square(&self) -> f64 {
        self.mean.powi(2) + self.std.map_or(0.0, |std| std * std * (self.n - 1) as f64 / self.n as f64)
    }

    /// The standard error of the MEAN.
    pub fn standard_error(&self) -> Option<f64> {
        self.std.map(|std| std / (self.n as f64).sqrt())
    }

    /// The 95% interval of the MEAN.
    pub fn mean_interval(&self) -> Option<[f64; 2]> {
        let margin = self.standard_error()? * t_quantile(0.975, (self.n - 1) as f64);
        Some([self.mean - margin, self.mean + margin])
    }
}

/// The 95% interval of an estimate by Tukey's jackknife, given its value without each unit in turn.
pub fn jackknife_interval(estimate: f64, without: impl IntoIterator<Item = f64>) -> Option<[f64; 2]> {
    let without = Summary::of(without)?;
    let margin = (without.mean_interval()?[1] - without.mean) * (without.n - 1) as f64;
    Some([estimate - margin, estimate + margin])
}

/// The value nearest to a share of the way through `values`, which it reorders.
pub fn quantile(values: &mut [f64], share: f64) -> Option<f64> {
    let position = (values.len().checked_sub(1)? as f64 * share.clamp(0.0, 1.0)).round() as usize;
    Some(*values.select_nth_unstable_by(position, f64::total_cmp).1)
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn one_value_has_no_std_and_equal_values_have_exactly_none() {
        assert_eq!(Summary::of([f64::NAN]), None);
        assert_eq!(Summary::of([0.7, f64::INFINITY]).map(|one| (one.n, one.mean, one.std)), Some((1, 0.7, None)));
        assert_eq!(Summary::of([0.3, 0.1 + 0.2, 0.3]).unwrap().std, Some(0.0));
    }

    #[test]
    fn the_interval_agrees_with_scipy() {
        let [low, high] = Summary::of([1.0, 2.0, 6.0]).unwrap().mean_interval().unwrap();
        assert_relative_eq!(low, -3.572411, epsilon = 1e-5);
        assert_relative_eq!(high, 9.572411, epsilon = 1e-5);
    }

    #[test]
    fn the_jackknife_of_a_mean_is_its_t_interval() {
        assert_relative_eq!(jackknife_interval(3.0, [4.0, 3.5, 1.5]).unwrap()[1], 9.572411, epsilon = 1e-5);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn constant_leading_digits_cost_no_accuracy(eighths in prop::collection::vec(0..800u16, 2..50)) {
            let values = eighths.iter().map(|eighths| f64::from(*eighths) / 8.0);
            let (plain, shifted) = (Summary::of(values.clone()).unwrap(), Summary::of(values.map(|y| y + 1e12)).unwrap());
            prop_assert_eq!(plain.std, shifted.std);
        }
    }
}
