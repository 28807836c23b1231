//! Several metrics: limits on them, their Pareto set, and their weights.

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use super::results::Results;
use super::{Configuration, Status};
use crate::stats::{Direction, GoalSpec};

/// Finding the set takes time in proportion to its size, so it ends at this many, the best by the criterion.
const MOST_IN_PARETO_SET: usize = 2000;

/// The criterion against the MEANs of other metrics.
#[derive(Clone, Debug, Serialize)]
pub struct Tradeoffs {
    /// The other metrics, and which way each is better.
    pub metrics: IndexMap<String, Direction>,
    /// Positions in `configurations` of those that no other beats in the criterion and in all of `metrics`.
    pub pareto: Vec<usize>,
    /// How many configurations keep every limit.
    pub within_limits: usize,
    /// The QFD matrix's weight of each metric, largest first; empty without one.
    pub weights: IndexMap<String, f64>,
}

impl Tradeoffs {
    /// `None` unless the goal names other metrics.
    pub(super) fn of(results: &Results, configurations: &[Configuration], spec: &GoalSpec) -> Option<Self> {
        spec.other_metrics().next()?;
        let others = spec.other_metrics().filter(|(_, name)| *name != results.goal.metric);
        let metrics: IndexMap<_, _> =
            others.map(|(_, name)| (name.to_string(), spec.direction_of_other(name))).collect();
        let losses = |position: usize| {
            let others = metrics.iter().map(|(name, direction)| {
                let mean = *configurations[position].metrics.get(name.as_str())?;
                Some(if *direction == Direction::Maximize { -mean } else { mean })
            });
            let place = &results.places[position];
            let own = place.belief.map(|belief| belief.loss).filter(|loss| loss.is_finite()).unwrap_or(place.loss);
            Some((position, [Some(own)].into_iter().chain(others).collect::<Option<_>>()?))
        };
        let sound = results.places.iter().positions(|place| place.status <= Status::OverLimit);
        let weights = spec.qfd.iter().flat_map(|qfd| qfd.weights()).map(|(name, weight)| (name.to_string(), weight));
        Some(Self {
            pareto: pareto_set(sound.filter_map(losses).collect()),
            within_limits: results.standings.iter().filter(|standing| !standing.breaks_limit).count(),
            weights: weights.collect(),
            metrics,
        })
    }
}

/// The positions whose losses no other's match in all and beat in one, by their first loss.
fn pareto_set(mut entries: Vec<(usize, Vec<f64>)>) -> Vec<usize> {
    // In this order, an entry can be beaten only by an earlier one.
    entries.sort_by(|a, b| a.1.partial_cmp(&b.1).unwrap_or(std::cmp::Ordering::Equal));
    let mut set: Vec<(usize, Vec<f64>)> = Vec::new();
    for (position, losses) in entries {
        let beats = |(_, other): &(usize, Vec<f64>)| other.iter().zip(&losses).all(|(a, b)| a <= b) && *other != losses;
        if set.len() < MOST_IN_PARETO_SET && !set.iter().rev().any(beats) {
            set.push((position, losses));
        }
    }
    set.into_iter().map(|(position, _)| position).collect()
}
