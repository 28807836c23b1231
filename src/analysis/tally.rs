//! The results of each configuration, gathered from the rows.

use itertools::Itertools;
use rayon::prelude::*;

use crate::history::Observations;
use crate::stats::Summary;

/// One successful trial.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reading {
    /// A position in `Observations::points`.
    pub point: u32,
    pub value: f64,
}

/// Everything is indexed like `Observations::configs`.
pub struct Tally {
    pub summaries: Vec<Option<Summary>>,
    pub failed: Vec<usize>,
    /// Sorted by configuration and then by outer point; each configuration's begin at its `starts`.
    readings: Vec<Reading>,
    starts: Vec<usize>,
}

impl Tally {
    /// `values` has one for each row, and NaN for a failed trial.
    pub fn new(observations: &Observations, values: &[f64]) -> Self {
        let count = observations.configs.len();
        let (mut failed, mut starts) = (vec![0; count], vec![0; count + 1]);
        for (row, value) in observations.rows.iter().zip(values) {
            let config = row.config as usize;
            *if value.is_finite() { &mut starts[config + 1] } else { &mut failed[config] } += 1;
        }
        (0..count).for_each(|config| starts[config + 1] += starts[config]);

        let (mut readings, mut next) = (vec![Reading::default(); starts[count]], starts.clone());
        for (row, &value) in observations.rows.iter().zip(values).filter(|(_, value)| value.is_finite()) {
            readings[next[row.config as usize]] = Reading { point: row.point, value };
            next[row.config as usize] += 1;
        }
        let mut rest = &mut readings[..];
        let groups = starts.iter().tuple_windows().filter_map(|(start, end)| rest.split_off_mut(..end - start));
        let summarise = |own: &mut [Reading]| {
            // In order of value, so that rounding cannot part configurations with the same results.
            own.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
            let summary = Summary::of(own.iter().map(|reading| reading.value));
            own.sort_by_key(|reading| reading.point);
            summary
        };
        let summaries = groups.collect_vec().into_par_iter().map(summarise).collect();
        Self { summaries, failed, readings, starts }
    }

    pub fn readings(&self, config: usize) -> &[Reading] {
        &self.readings[self.starts[config]..self.starts[config + 1]]
    }

    /// The configuration's readings, a slice for each outer point that it met.
    pub fn by_point(&self, config: usize) -> impl Iterator<Item = &[Reading]> {
        self.readings(config).chunk_by(|a, b| a.point == b.point)
    }

    /// Both configurations' readings at each outer point that they share.
    pub fn paired<'a>(&'a self, first: usize, second: usize) -> Vec<[&'a [Reading]; 2]> {
        let others = self.readings(second);
        let pair = |own: &'a [Reading]| {
            let from = others.partition_point(|other| other.point < own[0].point);
            let to = others.partition_point(|other| other.point <= own[0].point);
            (from < to).then(|| [own, &others[from..to]])
        };
        self.by_point(first).filter_map(pair).collect()
    }
}

/// The summary of all these readings together.
pub fn summary_of<'a>(groups: impl IntoIterator<Item = &'a [Reading]>) -> Option<Summary> {
    Summary::of(groups.into_iter().flatten().map(|reading| reading.value))
}
