//! One parameter of a sweep, as a factor.

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value as Yaml;
use toml::{Value as Toml, toml};

use crate::error::{Error, Result};

/// A normal distribution has no bounds, but a factor needs them.
const SIGMAS: f64 = 4.0;
/// A quantised range with more steps than this keeps so many, evenly spaced on its scale.
const MOST_STEPS: usize = 100;

#[derive(Deserialize)]
pub struct Parameter {
    value: Option<Yaml>,
    values: Option<Vec<Yaml>>,
    distribution: Option<String>,
    min: Option<Yaml>,
    max: Option<Yaml>,
    mu: Option<f64>,
    sigma: Option<f64>,
    q: Option<f64>,
    pub parameters: Option<IndexMap<String, Parameter>>,
    #[serde(flatten)]
    others: IndexMap<String, Yaml>,
}

pub enum Values {
    Listed(Vec<Yaml>),
    /// A factor's table, or a list of numbers.
    Numeric(Toml),
}

/// A distribution over an interval.
struct Range {
    low: f64,
    high: f64,
    is_log: bool,
    bell: Option<(f64, f64)>,
}

impl Parameter {
    /// The parameter's values; `lose` is told what does not carry over.
    pub fn values(&self, lose: &mut dyn FnMut(String)) -> Result<Values> {
        self.others.keys().for_each(|key| lose(format!("`{key}`")));
        if let Some(values) = &self.values {
            return Ok(Values::Listed(values.iter().unique().cloned().collect()));
        }
        let is_whole = |bound: &Option<Yaml>| bound.as_ref().is_some_and(Yaml::is_i64);
        let name = match (self.distribution.as_deref(), &self.min) {
            (None, None) if self.value.is_none() && (self.max.is_some() || !self.others.is_empty()) => {
                return Err(Error::input("it needs `value`, `values`, a `distribution`, or both `min` and `max`"));
            }
            (None | Some("constant"), None) => return Ok(Values::Listed(vec![self.value.clone().unwrap_or_default()])),
            (Some(name), _) => name,
            (None, _) if is_whole(&self.min) && is_whole(&self.max) => "int_uniform",
            (None, _) => "uniform",
        };
        let (name, step) = match name.strip_prefix("q_") {
            Some(name) => (name, Some(self.q.unwrap_or(1.0))),
            None => (name, (name == "int_uniform").then_some(1.0)),
        };
        let range = self.range(name, lose)?;
        Ok(Values::Numeric(match step {
            None => range.interval(Toml::Float),
            Some(1.0) if range.high.round() - range.low.round() > 1.0 && (!range.is_log || range.low >= 0.5) => {
                range.interval(|bound| Toml::Integer(bound.round() as i64))
            }
            Some(step) if step > 0.0 => range.steps(step, lose),
            Some(_) => return Err(Error::input("`q` must be above 0")),
        }))
    }

    fn range(&self, distribution: &str, lose: &mut dyn FnMut(String)) -> Result<Range> {
        let bounds = || {
            let number = |bound: &Option<Yaml>| bound.as_ref().and_then(Yaml::as_f64);
            number(&self.min)
                .zip(number(&self.max))
                .ok_or_else(|| Error::input(format!("`{distribution}` needs numbers as `min` and `max`")))
        };
        let flat = |(low, high), is_log| Range { low, high, is_log, bell: None };
        let exp = |exponent: f64| tidy(exponent.exp());
        let (mu, sigma) = (self.mu.unwrap_or(0.0), self.sigma.unwrap_or(1.0));
        let (low, high) = (mu - SIGMAS * sigma, mu + SIGMAS * sigma);
        let range = match distribution {
            "uniform" | "int_uniform" => flat(bounds()?, false),
            "log_uniform_values" | "inv_log_uniform_values" => flat(bounds()?, true),
            "log_uniform" => flat(bounds().map(|(min, max)| (exp(min), exp(max)))?, true),
            "inv_log_uniform" => flat(bounds().map(|(min, max)| (exp(-max), exp(-min)))?, true),
            "normal" => Range { low: tidy(low), high: tidy(high), is_log: false, bell: Some((mu, sigma)) },
            "log_normal" => Range { low: exp(low), high: exp(high), is_log: true, bell: Some((exp(mu), sigma)) },
            "beta" => {
                lose("the shape of the beta distribution (it is uniform on 0 to 1)".into());
                flat((0.0, 1.0), false)
            }
            _ => {
                let known = [
                    "uniform",
                    "int_uniform",
                    "log_uniform",
                    "log_uniform_values",
                    "inv_log_uniform",
                    "inv_log_uniform_values",
                    "normal",
                    "log_normal",
                    "beta",
                ];
                return Err(Error::unknown("distribution", distribution, known));
            }
        };
        if range.bell.is_some() {
            lose(format!("the tails beyond {SIGMAS} sigma"));
        }
        Ok(range)
    }
}

impl Range {
    fn interval(&self, bound: impl Fn(f64) -> Toml) -> Toml {
        let (min, max) = (bound(self.low), bound(self.high));
        let mut table = toml! { min = min max = max };
        table.extend(self.is_log.then(|| ("scale".into(), "log".into())));
        table.extend(
            self.bell.into_iter().flat_map(|(mean, std)| [("mean".into(), mean.into()), ("std".into(), std.into())]),
        );
        table.into()
    }

    /// The multiples of `step` to which the range's values round.
    fn steps(&self, step: f64, lose: &mut dyn FnMut(String)) -> Toml {
        let (first, last) = ((self.low / step).round(), (self.high / step).round());
        let multiples = if last - first < MOST_STEPS as f64 {
            (first as i64..=last as i64).map(|multiple| multiple as f64).collect_vec()
        } else {
            lose(format!("all but {MOST_STEPS} of its steps"));
            let at = |share: f64| {
                if self.is_log {
                    self.low * (self.high / self.low).powf(share)
                } else {
                    self.low + share * (self.high - self.low)
                }
            };
            (0..MOST_STEPS).map(|index| (at(index as f64 / (MOST_STEPS - 1) as f64) / step).round()).dedup().collect()
        };
        if self.bell.is_some() {
            lose("the bell shape of its draws".into());
        }
        let level = |multiple: f64| {
            if step.fract() == 0.0 {
                Toml::Integer((multiple * step) as i64)
            } else {
                Toml::Float(tidy(multiple * step))
            }
        };
        Toml::Array(multiples.into_iter().map(level).collect())
    }
}

/// Drops the last digits of a calculation, so that 3 times 0.1 is 0.3.
fn tidy(number: f64) -> f64 {
    format!("{number:.11e}").parse().unwrap_or(number)
}
