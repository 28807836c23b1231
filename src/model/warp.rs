//! A monotone change of scale that keeps a few terrible results from drowning the differences among good ones.

use itertools::Itertools;

use crate::stats::{Criterion, Direction, Goal, quantile};

/// Which results are bad, and so compressed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tail {
    High,
    Low,
    /// Those far from this target.
    Both(f64),
    Neither,
}

impl Tail {
    pub fn of(goal: &Goal) -> Self {
        match (goal.criterion, goal.direction) {
            (Criterion::SnNominal | Criterion::SnVariance, _) | (Criterion::Sn, Direction::Target) => Self::Neither,
            (Criterion::Mse, _) | (_, Direction::Target) => goal.target.map_or(Self::Neither, Self::Both),
            (_, direction) => Self::against(direction),
        }
    }

    pub fn against(direction: Direction) -> Self {
        if direction == Direction::Maximize { Self::Low } else { Self::High }
    }

    /// Whether a lower warped value is always a better one.
    pub fn is_one_sided(self) -> bool {
        matches!(self, Self::High | Self::Low)
    }
}

/// Past this logarithm, results are compressed once more: a diverged loss can be 1e30.
const KNEE: f64 = 3.0;

/// Turns results into values of mean 0 and variance 1, and back.
#[derive(Clone, Debug)]
pub struct Warp {
    pub tail: Tail,
    origin: f64,
    /// The distance from the origin at which compression sets in; negative when low results are bad.
    width: f64,
    /// The least and the most that a prediction may be, in widths from the origin.
    bounds: (f64, f64),
    centre: f64,
    scale: f64,
}

impl Warp {
    /// For finite results, of which there is at least one.
    pub fn new(results: &[f64], tail: Tail) -> Self {
        let (least, most) = results.iter().copied().minmax().into_option().unwrap_or_default();
        let (origin, reach) = match tail {
            Tail::High => (least, 0.6),
            Tail::Low => (most, -0.6),
            Tail::Both(target) => (target.clamp(least, most), 2.0),
            Tail::Neither => (least, 1.0),
        };
        // Halves, so that the distance between any two finite numbers is finite.
        let mut distances = results.iter().map(|result| (result / 2.0 - origin / 2.0).abs()).collect_vec();
        let nearest = distances.iter().copied().filter(|distance| *distance > 0.0).min_by(f64::total_cmp);
        let share = if tail == Tail::Neither { 1.0 } else { 0.5 };
        let median = quantile(&mut distances, share).unwrap_or_default().max(nearest.unwrap_or(1.0));
        let width = reach * 2.0 * median.clamp(f64::MIN_POSITIVE, f64::MAX / 8.0);
        let mut warp = Self { tail, origin, width, bounds: (0.0, 0.0), centre: 0.0, scale: 1.0 };

        // Results better than any yet are plausible; the scale of worse ones is unknown.
        let (first, last) = (warp.in_widths(least), warp.in_widths(most));
        let (low, high, span) = (first.min(last), first.max(last), (last - first).abs());
        warp.bounds = (low - span, if tail.is_one_sided() { high } else { high + span });
        let values = results.iter().map(|result| warp.apply(*result)).collect_vec();
        warp.centre = values.iter().sum::<f64>() / values.len() as f64;
        let variance = values.iter().map(|value| (value - warp.centre).powi(2)).sum::<f64>() / values.len() as f64;
        warp.scale = if variance > 0.0 { variance.sqrt() } else { 1.0 };
        warp
    }

    pub fn apply(&self, result: f64) -> f64 {
        let compress = |distance: f64| {
            let logarithm = distance.max(-0.999).ln_1p();
            if logarithm > KNEE { KNEE + (logarithm - KNEE).ln_1p() } else { logarithm }
        };
        let distance = self.in_widths(result);
        let bent = match self.tail {
            Tail::High | Tail::Low => compress(distance),
            Tail::Both(_) => compress(distance.abs()).copysign(distance),
            Tail::Neither => distance,
        };
        (bent - self.centre) / self.scale
    }

    pub fn invert(&self, value: f64) -> f64 {
        self.origin + self.width * self.unbent(value)
    }

    /// How far a warped value lies from the best that there is.
    pub fn badness(&self, value: f64) -> f64 {
        (value * self.scale + self.centre).abs()
    }

    /// How far a small change of a result moves it at this warped value, as a share of how far at the origin.
    pub fn compression(&self, value: f64) -> f64 {
        const STEP: f64 = 1e-3;
        let stretch = (self.unbent(value) - self.unbent(value - STEP)) / (STEP * self.scale);
        if stretch > 0.0 { stretch.recip() } else { 1.0 }
    }

    /// MEAN and STD of results whose warped values are normal, by five-point Gauss-Hermite quadrature.
    pub fn moments(&self, level: f64, scatter: f64) -> (f64, f64) {
        const NODES: [f64; 5] = [-2.856_970, -1.355_626, 0.0, 1.355_626, 2.856_970];
        const WEIGHTS: [f64; 5] = [0.011_257_4, 0.222_075_9, 0.533_333_4, 0.222_075_9, 0.011_257_4];
        let distances = NODES.map(|node| self.unbent(level + scatter * node));
        let weighted = || distances.iter().zip(WEIGHTS);
        let mean: f64 = weighted().map(|(distance, weight)| weight * distance).sum();
        let variance: f64 = weighted().map(|(distance, weight)| weight * (distance - mean).powi(2)).sum();
        (self.origin + self.width * mean, self.width.abs() * variance.sqrt())
    }

    fn in_widths(&self, result: f64) -> f64 {
        // Squares of this are still finite.
        const FARTHEST: f64 = 1e150;
        ((result / 2.0 - self.origin / 2.0) / (self.width / 2.0)).clamp(-FARTHEST, FARTHEST)
    }

    fn unbent(&self, value: f64) -> f64 {
        let expand = |bent: f64| if bent > KNEE { KNEE + (bent - KNEE).exp_m1() } else { bent }.exp() - 1.0;
        let bent = value * self.scale + self.centre;
        let distance = match self.tail {
            Tail::High | Tail::Low => expand(bent),
            Tail::Both(_) => expand(bent.abs()).copysign(bent),
            Tail::Neither => bent,
        };
        distance.clamp(self.bounds.0, self.bounds.1)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use proptest::prelude::*;

    use super::*;

    const TAILS: [Tail; 4] = [Tail::High, Tail::Low, Tail::Both(2.0), Tail::Neither];

    #[test]
    fn warping_round_trips() {
        let results = [1.0, 1.0, 1.5, 2.5, 4.0, 900.0, -300.0];
        for warp in TAILS.map(|tail| Warp::new(&results, tail)) {
            results
                .iter()
                .for_each(|result| assert_relative_eq!(warp.invert(warp.apply(*result)), *result, epsilon = 1e-8));
        }
    }

    #[test]
    fn moments_are_those_of_the_log_normal_distribution() {
        // The origin is 0 and the width 0.6, so a result is 0.6 (exp(bent) - 1).
        let warp = Warp::new(&[0.0, 1.0, 10.0], Tail::High);
        let (mean, std) = warp.moments(warp.apply(1.0), 0.25 / warp.scale);
        let expected = 1.6 * (0.0625f64 / 2.0).exp();
        assert_relative_eq!(mean, expected - 0.6, epsilon = 1e-5);
        assert_relative_eq!(std, expected * 0.0625f64.exp_m1().sqrt(), epsilon = 1e-5);
    }

    #[test]
    fn constant_results_are_predicted_exactly() {
        assert!(TAILS.iter().all(|tail| Warp::new(&[7.0; 3], *tail).moments(-0.3, 1.0) == (7.0, 0.0)));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn any_finite_results_become_standard_values(results in prop::collection::vec(prop::num::f64::NORMAL, 1..9)) {
            for warp in TAILS.map(|tail| Warp::new(&results, tail)) {
                prop_assert!(results.iter().all(|result| warp.apply(*result).abs() < 3.0), "{warp:?}");
            }
        }
    }
}
