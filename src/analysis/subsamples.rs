//! How the ranking changes with the size of the subsample.

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use super::results::Results;
use super::{Configuration, Status};
use crate::space::{SUBSAMPLE_SIZE, Value};
use crate::stats::Summary;

/// Two rankings agree if they have the same winner and at least this rank correlation.
const AGREEING: f64 = 0.8;
const MOST_SERIES: usize = 8;

/// The rankings within each size, compared with that at the largest.
#[derive(Clone, Debug, Serialize)]
pub struct Subsamples {
    /// Ascending.
    pub sizes: Vec<Size>,
    /// The least size from which on every ranking agrees with the last.
    pub holds_from: f64,
    /// The configurations that lead at the largest size, best first.
    pub top: Vec<SizeSeries>,
}

/// The ranking at one size.
#[derive(Clone, Debug, Serialize)]
pub struct Size {
    pub size: f64,
    /// The best at this size, as a position in `configurations`.
    pub winner: usize,
    pub same_winner: bool,
    /// Spearman's correlation with the ranking at the largest size.
    pub rank_correlation: Option<f64>,
    /// The mean time of a trial.
    pub seconds: Option<f64>,
}

/// One setting of the other factors.
#[derive(Clone, Debug, Serialize)]
pub struct SizeSeries {
    /// Its position in `configurations` at the largest size.
    pub configuration: usize,
    /// Its criterion at each of `Subsamples::sizes`; the MEAN where the criterion is undefined.
    pub criterion: Vec<Option<f64>>,
}

/// The positions of one size's configurations by their other factors' values, best first.
type Standings<'a> = IndexMap<Vec<&'a Value>, usize>;

impl Subsamples {
    /// `None` unless two or more sizes gave results.
    pub(super) fn of(results: &Results, configurations: &[Configuration]) -> Option<Self> {
        let by_size = standings_by_size(results)?;
        let (largest, last) = by_size.last().filter(|_| by_size.len() > 1)?;
        let loss = |position: usize| results.places[position].loss;
        let size = |(size, standings): &(f64, Standings)| {
            let both = last.iter().filter_map(|(setting, large)| Some((loss(*standings.get(setting)?), loss(*large))));
            let (small, large): (Vec<_>, Vec<_>) = both.unzip();
            let seconds = Summary::of(standings.values().filter_map(|position| configurations[*position].seconds));
            Size {
                size: *size,
                winner: standings[0],
                same_winner: standings.keys().next() == last.keys().next(),
                rank_correlation: spearman(&small, &large),
                seconds: seconds.map(|seconds| seconds.mean),
            }
        };
        let sizes = by_size.iter().map(size).collect_vec();
        let agrees = |size: &&Size| size.same_winner && size.rank_correlation.is_none_or(|rho| rho >= AGREEING);
        let figure = |position: &usize| configurations[*position].criterion.or(configurations[*position].mean);
        let series = |(setting, configuration): (&Vec<&Value>, &usize)| SizeSeries {
            configuration: *configuration,
            criterion: by_size.iter().map(|(_, standings)| figure(standings.get(setting)?)).collect(),
        };
        Some(Self {
            holds_from: sizes.iter().rev().take_while(agrees).last().map_or(*largest, |size| size.size),
            top: last.iter().take(MOST_SERIES).map(series).collect(),
            sizes,
        })
    }
}

/// The sizes, ascending, each with its configurations that never failed and keep the limits.
fn standings_by_size<'a>(results: &'a Results) -> Option<Vec<(f64, Standings<'a>)>> {
    let at = results.space.position(SUBSAMPLE_SIZE).filter(|at| results.space.factors()[*at].is_numeric())?;
    let size = |position: &usize| results.config(*position)[at].as_f64().unwrap_or(f64::INFINITY);
    let sound = results.places.iter().positions(|place| place.status != Status::Failed);
    let sound = sound.filter(|position| !results.standing(*position).breaks_limit);
    let setting = |position: &usize| {
        let config = results.config(*position);
        (config[..at].iter().chain(&config[at + 1..]).collect(), *position)
    };
    let sorted = sound.sorted_by(|a, b| size(a).total_cmp(&size(b))).collect_vec();
    Some(
        sorted
            .chunk_by(|a, b| size(a) == size(b))
            .map(|same| (size(&same[0]), same.iter().map(setting).collect()))
            .collect(),
    )
}

/// Spearman's rank correlation, where ties share their mean rank.
fn spearman(first: &[f64], second: &[f64]) -> Option<f64> {
    let centred_ranks = |values: &[f64]| {
        let sorted = values.iter().copied().sorted_by(f64::total_cmp).collect_vec();
        let rank = |value: &f64| sorted.partition_point(|y| y < value) + sorted.partition_point(|y| y <= value);
        values.iter().map(|value| rank(value) as f64 - values.len() as f64).collect_vec()
    };
    let (first, second) = (centred_ranks(first), centred_ranks(second));
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    Some(dot(&first, &second) / (dot(&first, &first) * dot(&second, &second)).sqrt()).filter(|rho| rho.is_finite())
}

#[cfg(test)]
mod tests {
    use super::spearman;

    #[test]
    fn rank_correlation_agrees_with_scipy() {
        let rho = spearman(&[1.0, 2.0, 3.0, 4.0, 5.0], &[5.0, 6.0, 7.0, 8.0, 7.0]).unwrap();
        approx::assert_relative_eq!(rho, 0.8207826816681233);
        assert_eq!(spearman(&[1.0, 1.0], &[1.0, 2.0]), None);
    }
}
