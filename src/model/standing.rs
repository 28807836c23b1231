//! What rules a configuration out as the winner, however good its criterion.

use crate::history::Observations;
use crate::space::SUBSAMPLE_SIZE;
use crate::stats::Goal;

/// The faults of a configuration, the gravest first. Only those of the least standing can win.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Standing {
    pub has_failed: bool,
    pub is_subsample: bool,
    pub breaks_limit: bool,
    pub is_off_levels: bool,
}

/// One for each of `observations.configs`. Only `is_strict` holds them to the space's levels.
pub fn standings(observations: &Observations, goal: &Goal, is_strict: bool) -> Vec<Standing> {
    let Observations { space, configs, rows, .. } = observations;
    let column = |metric: &str| observations.metrics.get(metric).map_or(&[][..], Vec::as_slice);
    let results = column(&goal.metric);
    let size_at = space.position(SUBSAMPLE_SIZE).filter(|at| space.factors()[*at].is_numeric());
    let size = |config: usize| size_at.and_then(|at| configs[config][at].as_f64()).unwrap_or(f64::INFINITY);
    let succeeded = rows.iter().zip(results).filter(|(_, result)| result.is_finite());
    let largest = succeeded.map(|(row, _)| size(row.config as usize)).fold(f64::NEG_INFINITY, f64::max);
    let standing = |config: usize| Standing {
        is_subsample: size(config) < largest,
        is_off_levels: is_strict && !space.admits(&configs[config]),
        ..Standing::default()
    };
    let mut standings: Vec<Standing> = (0..configs.len()).map(standing).collect();
    for (row, result) in rows.iter().zip(results) {
        standings[row.config as usize].has_failed |= !result.is_finite();
    }
    for limit in &goal.limits {
        for (standing, mean) in standings.iter_mut().zip(means_by_config(observations, column(&limit.metric))) {
            standing.breaks_limit |= !limit.holds(mean);
        }
    }
    standings
}

/// Each configuration's mean of a column that has a value for each row, where it has any.
pub fn means_by_config(observations: &Observations, column: &[f64]) -> Vec<Option<f64>> {
    let mut means = vec![(0.0, 0.0); observations.configs.len()];
    for (row, value) in observations.rows.iter().zip(column).filter(|(_, value)| value.is_finite()) {
        // A running mean stays exact for equal values, which may lie right on a limit.
        let (mean, count) = &mut means[row.config as usize];
        *count += 1.0;
        *mean += (value - *mean) / *count;
    }
    means.into_iter().map(|(mean, count)| (count > 0.0).then_some(mean)).collect()
}
