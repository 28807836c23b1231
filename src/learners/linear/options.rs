//! The settings of `linear`, `logistic` and `glm`, and the family and penalty that they amount to.

use super::family::{Family, Link};
use crate::error::{Error, Result};
use crate::learners::{ClassWeight, Encoding, Reader, Target, Task};

/// Per coefficient, the mean loss gains `l1` |β| + `l2` β² / 2.
#[derive(Clone, Copy, Default)]
pub struct Penalty {
    pub l1: f64,
    pub l2: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Norm {
    None,
    Ridge,
    Lasso,
    Elastic,
}

#[derive(Clone, Copy, PartialEq)]
enum Distribution {
    Auto,
    Binomial,
    /// With its default power.
    Tweedie(f64),
}

#[derive(Clone, Copy)]
enum Kind {
    /// scikit-learn's ridge penalises the sum of squares, and its lasso and elastic net their mean.
    Linear {
        penalty: Penalty,
        on_sum: bool,
    },
    Logistic(Penalty),
    Glm {
        distribution: Distribution,
        power: Option<f64>,
        link: Option<Link>,
        alpha: Option<f64>,
    },
}

pub struct Options {
    kind: Kind,
    pub(super) tolerance: f64,
    pub(super) max_iter: Option<usize>,
    pub(super) class_weight: ClassWeight,
    pub(super) encoding: Encoding,
}

impl Options {
    pub fn read_linear(reader: &mut Reader) -> Result<Self> {
        let alpha = read_alpha(reader)?;
        let (norm, penalty) = read_penalty(reader, alpha.unwrap_or(1.0), alpha.map_or(Norm::None, |_| Norm::Ridge))?;
        Self::read(reader, Kind::Linear { penalty, on_sum: norm == Norm::Ridge })
    }

    pub fn read_logistic(reader: &mut Reader) -> Result<Self> {
        let strength = reader.positive("C", 1.0)?.recip().min(f64::MAX);
        let (_, penalty) = read_penalty(reader, strength, Norm::Ridge)?;
        Self::read(reader, Kind::Logistic(penalty))
    }

    pub fn read_glm(reader: &mut Reader) -> Result<Self> {
        let distributions = [
            ("auto", Distribution::Auto),
            ("normal", Distribution::Tweedie(0.0)),
            ("poisson", Distribution::Tweedie(1.0)),
            ("gamma", Distribution::Tweedie(2.0)),
            ("inverse_gaussian", Distribution::Tweedie(3.0)),
            ("tweedie", Distribution::Tweedie(1.5)),
            ("binomial", Distribution::Binomial),
        ];
        let links = [
            ("auto", None),
            ("identity", Some(Link::Identity)),
            ("log", Some(Link::Log)),
            ("logit", Some(Link::Logit)),
            ("probit", Some(Link::Probit)),
            ("cloglog", Some(Link::Cloglog)),
        ];
        let is_power = |power: &f64| *power == 0.0 || *power >= 1.0;
        let kind = Kind::Glm {
            distribution: reader.choice("family", &distributions)?.unwrap_or(Distribution::Auto),
            power: reader.parsed("power", "0, or a number of at least 1", |value| value.as_f64().filter(is_power))?,
            link: reader.choice("link", &links)?.flatten(),
            alpha: read_alpha(reader)?,
        };
        Self::read(reader, kind)
    }

    fn read(reader: &mut Reader, kind: Kind) -> Result<Self> {
        Ok(Self {
            kind,
            tolerance: reader.non_negative("tol", 1e-4)?,
            max_iter: reader.limit("max_iter", None, 1)?,
            class_weight: ClassWeight::read(reader)?,
            encoding: Encoding::read(reader)?,
        })
    }

    pub(super) fn penalty(&self, task: Task, height: usize) -> Penalty {
        match self.kind {
            Kind::Linear { penalty, on_sum: false } => penalty,
            Kind::Linear { penalty, on_sum: true } | Kind::Logistic(penalty) => {
                Penalty { l1: penalty.l1 / height as f64, l2: penalty.l2 / height as f64 }
            }
            Kind::Glm { alpha, .. } => Penalty { l1: 0.0, l2: alpha.unwrap_or(f64::from(task == Task::Regression)) },
        }
    }

    pub(super) fn family(&self, target: &Target) -> Result<Family> {
        match (self.kind, target) {
            (Kind::Linear { .. }, _) => Ok(Family::NORMAL),
            (Kind::Logistic(_), _) => Ok(for_classes(Link::Logit, target.task())),
            (Kind::Glm { distribution, power, link, .. }, Target::Classes { .. }) => {
                let link = link.unwrap_or(Link::Logit);
                if matches!(distribution, Distribution::Tweedie(_)) || power.is_some() || !link.is_for_classes() {
                    return Err(Error::input("the target holds classes, so `glm` is binomial").help(
                        "leave out `family` and `power`, and take the link \"logit\", \"probit\" or \"cloglog\"",
                    ));
                }
                Ok(for_classes(link, target.task()))
            }
            (Kind::Glm { distribution, power, link, .. }, Target::Values { names, values }) => {
                if distribution == Distribution::Binomial || link.is_some_and(Link::is_for_classes) {
                    return Err(Error::input(
                        "the target holds quantities, and this `family` or `link` is for classes",
                    ));
                }
                let power = power.unwrap_or(if let Distribution::Tweedie(power) = distribution { power } else { 0.0 });
                let link = link.unwrap_or(if power == 0.0 { Link::Identity } else { Link::Log });
                names.iter().zip(0..).try_for_each(|(name, at)| check_range(name, values.column(at), power, link))?;
                Ok(Family::Tweedie { power, link })
            }
        }
    }
}

fn for_classes(link: Link, task: Task) -> Family {
    if link == Link::Logit && task == Task::Multiclass { Family::Multinomial } else { Family::Binomial(link) }
}

fn check_range(name: &str, values: impl Iterator<Item = f64> + Clone, power: f64, link: Link) -> Result<()> {
    let need = match values.clone().fold(f64::MAX, f64::min) {
        ..=0.0 if power >= 2.0 => "values above 0",
        ..0.0 if power > 0.0 => "values of at least 0",
        _ if (power > 0.0 || link == Link::Log) && values.sum::<f64>() <= 0.0 => "a mean above 0",
        _ => return Ok(()),
    };
    Err(Error::input(format!("this `family` and `link` of `glm` need {need} in the target `{name}`")))
}

fn read_alpha(reader: &mut Reader) -> Result<Option<f64>> {
    reader.parsed("alpha", "a number of at least 0", |value| value.as_f64().filter(|alpha| *alpha >= 0.0))
}

/// Giving `l1_ratio` alone asks for the elastic net.
fn read_penalty(reader: &mut Reader, strength: f64, default: Norm) -> Result<(Norm, Penalty)> {
    let norms = [
        ("none", Norm::None),
        ("ridge", Norm::Ridge),
        ("l2", Norm::Ridge),
        ("lasso", Norm::Lasso),
        ("l1", Norm::Lasso),
        ("elasticnet", Norm::Elastic),
    ];
    let norm = reader.choice("penalty", &norms)?;
    let is_share = |ratio: &f64| (0.0..=1.0).contains(ratio);
    let l1_ratio = reader.parsed("l1_ratio", "a number from 0 to 1", |value| value.as_f64().filter(is_share))?;
    let norm = norm.unwrap_or(l1_ratio.map_or(default, |_| Norm::Elastic));
    let ratio = match norm {
        Norm::None => return Ok((norm, Penalty::default())),
        Norm::Ridge => 0.0,
        Norm::Lasso => 1.0,
        Norm::Elastic => l1_ratio.unwrap_or(0.5),
    };
    Ok((norm, Penalty { l1: strength * ratio, l2: strength * (1.0 - ratio) }))
}
