//! A configuration's lead over the baseline.

use itertools::Itertools;
use serde::Serialize;

use super::Runs;
use super::intervals::{Interval, UNKNOWN, mean, observed, std, t_interval};
use crate::history::History;
use crate::space::Settings;
use crate::stats::{Direction, Goal, jackknife_interval};
use crate::study::Study;

/// A configuration against the baseline, seed by seed. Differences are the configuration's less the baseline's.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub factors: Settings,
    /// The seeds on which both succeeded.
    pub seeds: usize,
    /// The baseline's own figures on those seeds.
    pub failed: usize,
    pub mean: f64,
    pub std: f64,
    pub criterion: f64,
    pub values: Vec<f64>,
    /// Of the metric; of its squared distance from the target when aiming at one.
    pub difference: f64,
    pub difference_interval: Interval,
    pub verdict: Verdict,
    pub criterion_difference: f64,
    pub criterion_difference_interval: Interval,
    pub criterion_verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Verdict {
    #[serde(rename = "better")]
    Better,
    #[serde(rename = "worse")]
    Worse,
    #[serde(rename = "not distinguishable")]
    NotDistinguishable,
}

impl Verdict {
    /// Completes "It is ... the baseline".
    pub fn words(self) -> &'static str {
        match self {
            Self::Better => "better than",
            Self::Worse => "worse than",
            Self::NotDistinguishable => "not distinguishable from",
        }
    }

    fn of([low, high]: Interval, higher_is_better: bool) -> Self {
        match (low > 0.0, high < 0.0) {
            (false, false) => Self::NotDistinguishable,
            (is_higher, _) if is_higher == higher_is_better => Self::Better,
            _ => Self::Worse,
        }
    }
}

pub(super) fn compare(study: &Study, history: &History, goal: &Goal, ours: &Runs, fresh: bool) -> Option<Comparison> {
    let baseline = study.baseline.as_ref()?;
    let theirs = Runs::of(study, history, goal, baseline, fresh)?;
    let paired =
        ours.by_seed.iter().filter_map(|(seed, own)| Some((own.as_slice(), theirs.by_seed.get(seed)?.as_slice())));
    let (own, other): (Vec<_>, Vec<_>) = paired.unzip();

    let target = goal.target.filter(|_| goal.direction == Direction::Target);
    let level =
        |seed: &[f64]| mean(&seed.iter().map(|y| target.map_or(*y, |target| (y - target).powi(2))).collect_vec());
    let differences = own.iter().zip(&other).map(|(own, other)| level(own) - level(other)).collect_vec();
    let difference_interval = t_interval(&differences);

    let values = other.concat();
    let (criterion, criterion_without) = criterion_by_jackknife(goal, &other);
    let (own_criterion, own_without) = criterion_by_jackknife(goal, &own);
    let criterion_difference = own_criterion - criterion;
    // Leaving out whole seeds keeps the pairing.
    let without = own_without.iter().zip(&criterion_without).map(|(own, other)| own - other);
    let criterion_difference_interval = jackknife_interval(criterion_difference, without).unwrap_or(UNKNOWN);

    // As in the ranking, one that failed comes after one that did not.
    let verdict = |interval, higher_is_better| match (ours.failed > 0, theirs.failed > 0) {
        (true, false) => Verdict::Worse,
        (false, true) => Verdict::Better,
        _ => Verdict::of(interval, higher_is_better),
    };
    Some(Comparison {
        factors: study.space.settings(baseline),
        seeds: differences.len(),
        failed: theirs.failed,
        mean: mean(&values),
        std: std(&values),
        criterion,
        values,
        difference: mean(&differences),
        difference_interval,
        verdict: verdict(difference_interval, goal.direction == Direction::Maximize),
        criterion_difference,
        criterion_difference_interval,
        criterion_verdict: verdict(criterion_difference_interval, goal.higher_is_better()),
    })
}

/// The criterion of all seeds, and of all but each one in turn.
fn criterion_by_jackknife(goal: &Goal, seeds: &[&[f64]]) -> (f64, Vec<f64>) {
    let all = seeds.concat();
    let centre = mean(&all);
    let squares = |values: &[f64]| values.iter().map(|y| (y - centre).powi(2)).sum::<f64>();
    let total = squares(&all);
    let without = |seed: &&[f64]| {
        let rest = (all.len() - seed.len()) as f64;
        let shift = -seed.iter().map(|y| y - centre).sum::<f64>() / rest;
        let variance = (total - squares(seed) - rest * shift * shift).max(0.0) / (rest - 1.0);
        goal.value(centre + shift, variance.sqrt())
    };
    (observed(goal, &all), seeds.iter().map(without).collect())
}
