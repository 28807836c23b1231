//! How a linear score becomes a prediction, and what a wrong one costs.
//! McCullagh and Nelder (1989), "Generalized Linear Models".

use itertools::izip;

use crate::learners::probability::{self, sigmoid, softmax};
use crate::learners::simd::{dot, ln_1p, precise_exp, vectorized};
use crate::learners::{Matrix, Target};
use crate::numerics::distributions::{normal_cdf, normal_density, normal_quantile};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Link {
    Identity,
    Log,
    Logit,
    Probit,
    /// The complementary log-log.
    Cloglog,
}

/// Keeps probabilities off 0 and 1, where their logarithms fail.
const LEAST_SHARE: f64 = 1e-300;

impl Link {
    pub fn is_for_classes(self) -> bool {
        !matches!(self, Self::Identity | Self::Log)
    }

    fn score(self, mean: f64) -> f64 {
        match self {
            Self::Identity => mean,
            Self::Log => mean.ln(),
            Self::Logit => (mean / (1.0 - mean)).ln(),
            Self::Probit => normal_quantile(mean),
            Self::Cloglog => (-(-mean).ln_1p()).ln(),
        }
    }

    fn mean(self, score: f64) -> f64 {
        match self {
            Self::Identity => score,
            Self::Log => score.exp(),
            Self::Logit => sigmoid(score),
            Self::Probit => normal_cdf(score),
            Self::Cloglog => -(-score.exp()).exp_m1(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// Quantities whose variance grows as this power of their mean: 0 is normal, 1 Poisson, 2 gamma.
    Tweedie {
        power: f64,
        link: Link,
    },
    /// Each class against the rest.
    Binomial(Link),
    Multinomial,
}

impl Family {
    pub const NORMAL: Self = Self::Tweedie { power: 0.0, link: Link::Identity };

    /// What each score aims at: the outputs, or the indicators of classes. Two classes need only the second's.
    pub fn goals(target: &Target) -> Matrix<f64> {
        match target {
            Target::Values { values, .. } => values.clone(),
            Target::Classes { names, labels } => {
                let first = usize::from(names.len() == 2);
                Matrix::from_fn(labels.len(), names.len() - first, |row, at| {
                    f64::from(labels[row] as usize == first + at)
                })
            }
        }
    }

    /// The constant score that predicts this mean, and the curvature of the loss there.
    pub fn start(self, mean: f64) -> (f64, f64) {
        match self {
            Self::Tweedie { power, link: Link::Identity } => (mean, mean.powf(-power)),
            Self::Tweedie { power, link } => (link.score(mean), mean.powf(2.0 - power)),
            Self::Binomial(link) => {
                let score = link.score(mean);
                (score, -binomial(link, score, 1.0).1 * binomial(link, score, 0.0).1)
            }
            Self::Multinomial => (mean.ln(), mean * (1.0 - mean)),
        }
    }

    /// The weighted loss of some rows, up to a constant. Their `scores` are replaced by its slopes.
    pub fn loss(self, scores: &mut [f64], goals: &[f64], weights: &[f64]) -> f64 {
        let width = scores.len() / weights.len();
        match (self, width) {
            (Self::Binomial(Link::Logit), 1) => return side_by_side(scores, goals, weights, logistic),
            (Self::Tweedie { power: 1.0, link: Link::Log }, 1) => return side_by_side(scores, goals, weights, poisson),
            _ => {}
        }
        let rows = scores.chunks_exact_mut(width).zip(goals.chunks_exact(width)).zip(weights);
        match self {
            Self::Tweedie { power, link } => separately(rows, |score, goal| tweedie(power, link, score, goal)),
            Self::Binomial(link) => separately(rows, |score, goal| binomial(link, score, goal)),
            Self::Multinomial => rows.map(|((scores, goals), weight)| multinomial(scores, goals, *weight)).sum(),
        }
    }

    pub fn predictions(self, mut scores: Matrix<f64>) -> Matrix<f64> {
        match self {
            Self::Tweedie { link, .. } => scores.cells_mut().iter_mut().for_each(|score| *score = link.mean(*score)),
            Self::Binomial(link) if scores.width() == 1 => {
                return probability::of_two_classes(scores.cells().iter().map(|score| link.mean(*score)));
            }
            Self::Binomial(link) => {
                scores.cells_mut().iter_mut().for_each(|score| *score = link.mean(*score).max(LEAST_SHARE));
                scores.rows_mut().for_each(|shares| _ = probability::normalize(shares));
            }
            Self::Multinomial => return probability::from_logits(scores),
        }
        scores
    }
}

/// As `separately`, with SIMD, for the commonest families with one score a row.
fn side_by_side(
    scores: &mut [f64],
    goals: &[f64],
    weights: &[f64],
    loss_and_slope: impl Fn(f64, f64) -> (f64, f64),
) -> f64 {
    let mut losses = vec![0.0; weights.len()];
    vectorized(
        #[inline(always)]
        || {
            for (loss, score, goal, weight) in izip!(&mut losses, scores, goals, weights) {
                let (own, slope) = loss_and_slope(*score, *goal);
                (*loss, *score) = (own, weight * slope);
            }
            dot(&losses, weights)
        },
    )
}

fn separately<'a>(
    rows: impl Iterator<Item = ((&'a mut [f64], &'a [f64]), &'a f64)>,
    loss_and_slope: impl Fn(f64, f64) -> (f64, f64),
) -> f64 {
    let mut total = 0.0;
    for ((scores, goals), weight) in rows {
        for (score, goal) in scores.iter_mut().zip(goals) {
            let (loss, slope) = loss_and_slope(*score, *goal);
            total += weight * loss;
            *score = weight * slope;
        }
    }
    total
}

fn multinomial(scores: &mut [f64], goals: &[f64], weight: f64) -> f64 {
    let of_label: f64 = scores.iter().zip(goals).map(|(score, goal)| score * goal).sum();
    let loss = softmax(scores) - of_label;
    scores.iter_mut().zip(goals).for_each(|(share, goal)| *share = weight * (*share - goal));
    weight * loss
}

#[inline]
fn binomial(link: Link, score: f64, goal: f64) -> (f64, f64) {
    let sign = 2.0 * goal - 1.0;
    match link {
        Link::Probit => {
            let share = normal_cdf(sign * score);
            (-share.ln(), -sign * normal_density(score) / share.max(LEAST_SHARE))
        }
        Link::Cloglog if goal == 0.0 => (score.exp(), score.exp()),
        Link::Cloglog => {
            let (rate, share) = (score.exp().min(f64::MAX), link.mean(score));
            (-share.ln(), -rate * (1.0 - share) / share.max(LEAST_SHARE))
        }
        _ => logistic(score, goal),
    }
}

#[inline(always)]
fn logistic(score: f64, goal: f64) -> (f64, f64) {
    let sign = 2.0 * goal - 1.0;
    let (margin, odds) = (sign * score, precise_exp(-score.abs()));
    let miss = if margin > 0.0 { odds } else { 1.0 } / (1.0 + odds);
    (ln_1p(odds) - margin.min(0.0), -sign * miss)
}

#[inline(always)]
fn poisson(score: f64, goal: f64) -> (f64, f64) {
    let mean = precise_exp(score);
    (mean - goal * score, mean - goal)
}

#[inline]
fn tweedie(power: f64, link: Link, score: f64, goal: f64) -> (f64, f64) {
    let mean = link.mean(score);
    let log_mean = || if link == Link::Log { score } else { mean.ln() };
    let (loss, slope) = match power {
        0.0 => ((mean - goal).powi(2) / 2.0, mean - goal),
        _ if mean <= 0.0 => (f64::INFINITY, 0.0),
        1.0 => (mean - goal * log_mean(), 1.0 - goal / mean),
        2.0 => (log_mean() + goal / mean, (1.0 - goal / mean) / mean),
        _ => {
            let powered = ((1.0 - power) * log_mean()).exp();
            (powered * (mean / (2.0 - power) - goal / (1.0 - power)), powered * (1.0 - goal / mean))
        }
    };
    (loss, if link == Link::Log { slope * mean } else { slope })
}
