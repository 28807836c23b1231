//! One factor: its levels, the values it may take, and their coding as unit coordinates.

use std::hint::black_box;

use itertools::Itertools;
use rand::RngExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Condition, Value};
use crate::numerics::distributions::{normal_cdf, normal_quantile};
use crate::numerics::random::Stream;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Constant,
    /// Two levels that are not both numbers.
    Binary,
    /// Three or more levels with no order.
    Nominal,
    /// A list of numbers.
    Ordered,
    /// Any whole number between two bounds.
    Integer,
    /// Any real number between two bounds.
    Interval,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Constant => "constant",
            Self::Binary => "binary",
            Self::Nominal => "nominal",
            Self::Ordered => "ordered",
            Self::Integer => "integer",
            Self::Interval => "interval",
        }
    }
}

/// The scale on which a factor's numbers are evenly spaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scale {
    Linear,
    Log,
}

// Without `black_box`, the compiler takes the logarithm on the linear scale too, and throws it away.
impl Scale {
    pub fn apply(self, number: f64) -> f64 {
        match self {
            Self::Linear => number,
            Self::Log => black_box(number).ln(),
        }
    }

    pub fn invert(self, scaled: f64) -> f64 {
        match self {
            Self::Linear => scaled,
            Self::Log => black_box(scaled).exp(),
        }
    }

    /// The scale that spaces these ascending numbers more evenly; linear in a tie.
    pub fn evening(numbers: &[f64]) -> Self {
        let unevenness = |scale: Self| {
            let gaps = numbers.windows(2).map(|pair| scale.apply(pair[1]) - scale.apply(pair[0])).collect_vec();
            gaps.iter().map(|gap| gap * gap).sum::<f64>() / gaps.iter().sum::<f64>().powi(2)
        };
        let positive = numbers.first().is_some_and(|least| *least > 0.0);
        if positive && unevenness(Self::Log) < unevenness(Self::Linear) - 1e-9 { Self::Log } else { Self::Linear }
    }
}

/// Bounds within which a factor may leave its levels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Limits {
    pub low: f64,
    pub high: f64,
    pub integer: bool,
}

/// A bell curve for random draws, on the factor's scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bell {
    pub mean: f64,
    pub std: f64,
}

#[derive(Clone, Debug)]
pub struct Factor {
    pub name: String,
    pub kind: Kind,
    /// The distinct values that a design uses, never empty; ascending for a numeric factor.
    pub levels: Vec<Value>,
    /// An interval's bounds, or the `limits` of a list. Without them a factor stays on its levels.
    pub limits: Option<Limits>,
    pub scale: Scale,
    pub bell: Option<Bell>,
    pub when: Option<Condition>,
    /// How the user typed real numbers, as `1e-3`.
    pub spellings: Vec<(f64, String)>,
}

impl Factor {
    /// A factor that stays on these levels, of which there is at least one. Repeats are dropped.
    pub fn listed(name: impl Into<String>, levels: impl IntoIterator<Item = Value>) -> Self {
        let mut levels = levels.into_iter().unique().collect_vec();
        let numeric = levels.iter().all(|level| level.as_f64().is_some());
        if numeric {
            levels.sort();
        }
        let kind = match levels.len() {
            0 | 1 => Kind::Constant,
            _ if numeric => Kind::Ordered,
            2 => Kind::Binary,
            _ => Kind::Nominal,
        };
        let scale = match kind {
            Kind::Ordered => Scale::evening(&levels.iter().filter_map(Value::as_f64).collect_vec()),
            _ => Scale::Linear,
        };
        Self { name: name.into(), kind, levels, limits: None, scale, bell: None, when: None, spellings: Vec::new() }
    }

    /// A factor that takes any value within `limits`, with three levels.
    pub fn interval(name: impl Into<String>, limits: Limits, scale: Scale) -> Self {
        let bound = |number: f64| if limits.integer { Value::Int(number as i64) } else { Value::Float(number) };
        let mut factor = Self::listed(name, [bound(limits.low), bound(limits.high)]);
        if factor.kind != Kind::Constant {
            factor.kind = if limits.integer { Kind::Integer } else { Kind::Interval };
            (factor.limits, factor.scale) = (Some(limits), scale);
            factor.levels = factor.spread(3);
        }
        factor
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self.kind, Kind::Ordered | Kind::Integer | Kind::Interval)
    }

    pub fn varies(&self) -> bool {
        self.kind != Kind::Constant
    }

    pub fn level_index(&self, value: &Value) -> Option<usize> {
        if self.is_numeric() {
            self.levels.binary_search(value).ok()
        } else {
            self.levels.iter().position(|level| level == value)
        }
    }

    /// Whether a search may choose this value.
    pub fn admits(&self, value: &Value) -> bool {
        let within = |(limits, number): (Limits, f64)| {
            (limits.low..=limits.high).contains(&number) && (!limits.integer || number.fract() == 0.0)
        };
        self.limits.zip(value.as_f64()).is_some_and(within) || self.level_index(value).is_some()
    }

    /// The value's coordinate: 0 at the first level, 1 at the last, and beyond for values past them.
    /// Levels that are not numbers are evenly spaced. `None` for an absent or a foreign value.
    pub fn to_unit(&self, value: &Value) -> Option<f64> {
        if self.is_numeric() {
            value.as_f64().map(|number| self.number_to_unit(number)).filter(|unit| unit.is_finite())
        } else {
            self.level_index(value).map(|index| index as f64 / (self.levels.len() - 1).max(1) as f64)
        }
    }

    /// The admitted value nearest to a coordinate.
    pub fn at_unit(&self, unit: f64) -> Value {
        let Some(limits) = self.limits else {
            let distance = |level: &&Value| self.to_unit(level).map_or(f64::INFINITY, |at| (at - unit).abs());
            let nearest = self.levels.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
            return nearest.cloned().unwrap_or(Value::Absent);
        };
        let number = self.number_at_unit(unit).clamp(limits.low, limits.high);
        self.as_level(if limits.integer { Value::Int(number.round() as i64) } else { Value::Float(number) })
    }

    /// The number at a coordinate of a numeric factor, whether or not the factor admits it.
    /// It keeps the digits that resolve a millionth of the range, so the middle of 0.1 and 0.2 is 0.15.
    pub fn number_at_unit(&self, unit: f64) -> f64 {
        let (first, last) = self.ends();
        if unit == 0.0 || unit == 1.0 {
            return if unit == 0.0 { first } else { last };
        }
        let (from, to) = (self.scale.apply(first), self.scale.apply(last));
        let number = self.scale.invert(from + unit * (to - from));
        let resolution = 1e-6 * (to - from) * if self.scale == Scale::Log { number } else { 1.0 };
        let decimals = -resolution.log10().ceil();
        if (0.0..=22.0).contains(&decimals) {
            let shift = 10f64.powi(decimals as i32);
            (number * shift).round() / shift + 0.0
        } else {
            number
        }
    }

    /// The coordinates between which a search may move.
    pub fn unit_bounds(&self) -> (f64, f64) {
        self.limits.map_or((0.0, 1.0), |limits| (self.number_to_unit(limits.low), self.number_to_unit(limits.high)))
    }

    /// Up to `count` admitted values, evenly spaced from the first level to the last.
    pub fn spread(&self, count: usize) -> Vec<Value> {
        (0..count).map(|step| self.at_unit(step as f64 / (count - 1).max(1) as f64)).dedup().collect()
    }

    /// The value at a quantile of the factor's random draws: lists give each level an equal share,
    /// and intervals are uniform on their scale or follow their bell curve.
    pub fn at_quantile(&self, quantile: f64) -> Value {
        let Some(limits) = self.limits.filter(|_| self.kind != Kind::Ordered) else {
            let index = (quantile * self.levels.len() as f64) as usize;
            return self.levels[index.min(self.levels.len() - 1)].clone();
        };
        // Whole numbers at the bounds get as wide a share as those between.
        let margin = if limits.integer { 0.499 } else { 0.0 };
        let (from, to) = (self.scale.apply(limits.low - margin), self.scale.apply(limits.high + margin));
        let scaled = match self.bell {
            None => from + quantile * (to - from),
            Some(Bell { mean, std }) => {
                let (low, high) = (normal_cdf((from - mean) / std), normal_cdf((to - mean) / std));
                (mean + std * normal_quantile(low + quantile * (high - low))).clamp(from, to)
            }
        };
        self.at_unit(self.number_to_unit(self.scale.invert(scaled)))
    }

    pub fn sample(&self, stream: &mut Stream) -> Value {
        self.at_quantile(stream.random())
    }

    /// The value as the user typed it, or would have.
    pub fn spell(&self, value: &Value) -> String {
        self.typed(value).map_or_else(|| value.to_string(), |(_, text)| text.clone())
    }

    /// The value's entry in `spellings`, if the user typed it.
    pub fn typed(&self, value: &Value) -> Option<&(f64, String)> {
        self.spellings.iter().find(|(number, _)| matches!(value, Value::Float(real) if real == number))
    }

    /// The level that equals `value`, in the level's own type; otherwise the value itself.
    pub fn as_level(&self, value: Value) -> Value {
        self.level_index(&value).map_or(value, |index| self.levels[index].clone())
    }

    fn ends(&self) -> (f64, f64) {
        let number = |level: Option<&Value>| level.and_then(Value::as_f64).unwrap_or(f64::NAN);
        (number(self.levels.first()), number(self.levels.last()))
    }

    fn number_to_unit(&self, number: f64) -> f64 {
        let (first, last) = self.ends();
        let from = self.scale.apply(first);
        (self.scale.apply(number) - from) / (self.scale.apply(last) - from)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn real(low: f64, high: f64, scale: Scale) -> Factor {
        Factor::interval("x", Limits { low, high, integer: false }, scale)
    }

    #[test]
    fn an_interval_has_three_tidy_levels_with_exact_bounds() {
        assert_eq!(real(0.1, 0.2, Scale::Linear).levels, [0.1, 0.15, 0.2].map(Value::from));
        assert_eq!(real(1e-8, 1e-2, Scale::Log).levels, [1e-8, 1e-5, 1e-2].map(Value::from));
    }

    #[test]
    fn a_list_takes_the_scale_that_spaces_it_evenly() {
        let scale = |levels: &[i64]| Factor::listed("x", levels.iter().map(|level| Value::Int(*level))).scale;
        assert_eq!(scale(&[27, 3, 9]), Scale::Log);
        assert_eq!(scale(&[10, 20, 30]), Scale::Linear);
        assert_eq!(scale(&[0, 1, 100]), Scale::Linear);
        assert_eq!(scale(&[2, 400]), Scale::Linear);
    }

    #[test]
    fn whole_numbers_are_drawn_equally_often() {
        let factor = Factor::interval("x", Limits { low: 1.0, high: 4.0, integer: true }, Scale::Linear);
        let counts = (0..400).map(|step| factor.at_quantile((f64::from(step) + 0.5) / 400.0)).counts();
        assert_eq!(counts.into_values().collect_vec(), [100; 4]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn coding_round_trips_within_the_limits(low in 1e-6..1e3, ratio in 1.001..1e6, unit in -1.0..2.0f64, log: bool) {
            let factor = real(low, low * ratio, if log { Scale::Log } else { Scale::Linear });
            let value = factor.at_unit(unit);
            prop_assert!(factor.admits(&value));
            prop_assert!((factor.to_unit(&value).unwrap() - unit.clamp(0.0, 1.0)).abs() < 1e-5);
        }
    }
}
