//! Which rows a trial trains on, and which it is scored on.

mod dates;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::ops::Range;

pub use dates::DateStyle;
use itertools::Itertools;
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::error::{Error, Result};
use crate::numerics::random::{Stream, stream};

/// The share of the rows that train, unless the study says.
pub const DEFAULT_SHARE: f64 = 0.7;
/// Time leaves the seed no rows to choose, so it draws the share. Otherwise all seeds would score alike.
pub const DEFAULT_SHARES_IN_TIME: Range<f64> = 0.6..0.8;

/// What ties rows together, with a key for each row.
#[derive(Clone, Debug, Default)]
pub struct Ties {
    /// No group has rows on both sides of a split.
    pub groups: Option<Vec<i64>>,
    /// Training rows come before the rows that are scored.
    pub times: Option<Vec<i64>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cut {
    /// The study names no share.
    Default,
    /// This share of the rows trains.
    Share(f64),
    /// One fold of a cross-validation, counted from 0, is scored.
    Fold { index: usize, count: usize },
}

/// All that decides a trial's rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    pub seed: u64,
    pub cut: Cut,
    /// The share of the training rows that is used. A smaller subsample lies within a larger one.
    pub subsample: f64,
    /// Score the holdout in place of the validation rows.
    pub on_holdout: bool,
}

/// Two ascending lists of rows, neither of them empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    pub training: Vec<usize>,
    pub validation: Vec<usize>,
}

/// Rows that are never parted, as a range of `Splitter::rows`.
#[derive(Clone, Copy, Debug)]
struct Unit {
    start: u32,
    size: u32,
    stratum: u32,
}

pub struct Splitter {
    /// Each row's class, or 0 throughout.
    strata: Vec<u32>,
    ties: Ties,
    /// The rows outside the holdout, and their units: earliest first if there are times.
    rows: Vec<usize>,
    units: Vec<Unit>,
    holdout: Vec<usize>,
}

impl Splitter {
    /// The `holdout` share is set aside at once. It depends on no seed, so no trial of any search trains on it.
    pub fn new(strata: Vec<u32>, ties: Ties, holdout: Option<f64>) -> Result<Self> {
        let all = (0..strata.len()).collect();
        let mut splitter = Self { strata, ties, rows: Vec::new(), units: Vec::new(), holdout: Vec::new() };
        splitter.arrange(all);
        if let Some(share) = holdout {
            splitter.require(3, "a split with a holdout")?;
            let mut draws = stream(0, "holdout");
            let (open, held) = splitter.cut_share(1.0 - share, &mut draws);
            let Split { training, validation } = splitter.rows_of_sides(&open, &held, &mut draws)?;
            (splitter.units, splitter.holdout) = (open, validation);
            if splitter.is_in_time() {
                // The rows of the holdout's groups are gone from earlier times too.
                splitter.arrange(training);
            }
        }
        Ok(splitter)
    }

    /// Makes units of the rows that trials may use.
    fn arrange(&mut self, mut rows: Vec<usize>) {
        let keys = self.ties.times.as_ref().or(self.ties.groups.as_ref());
        let tie = |row: &usize| keys.map_or(*row as i64, |keys| keys[*row]);
        rows.sort_by_key(tie);
        let commonest_class = |tied: &[usize]| match tied {
            [row] => self.strata[*row],
            _ => tied.iter().map(|row| self.strata[*row]).sorted().dedup_with_count().max().map_or(0, |most| most.1),
        };
        let mut start = 0;
        let units = rows.chunk_by(|a, b| tie(a) == tie(b)).map(|tied| {
            let unit = Unit { start, size: tied.len() as u32, stratum: commonest_class(tied) };
            start += unit.size;
            unit
        });
        self.units = units.collect();
        self.rows = rows;
    }

    fn is_in_time(&self) -> bool {
        self.ties.times.is_some()
    }

    /// Whether there are enough rows to cut in this way.
    pub fn check(&self, cut: Cut) -> Result<()> {
        match cut {
            Cut::Default | Cut::Share(_) => self.require(2, "a split"),
            Cut::Fold { count, .. } => {
                self.require(count + usize::from(self.is_in_time()), &format!("`fold = {count}`"))
            }
        }
    }

    pub fn split(&self, plan: &Plan) -> Result<Split> {
        let Split { mut training, validation } = self.cut(plan.cut, &mut stream(plan.seed, "split"))?;
        if plan.subsample < 1.0 {
            let stratum = |row: &usize| self.strata[*row];
            training = stratified_order(training, stratum, &mut stream(plan.seed, "subsample"));
            training.truncate(((plan.subsample * training.len() as f64).round() as usize).max(2));
            training.sort_unstable();
        }
        Ok(Split { training, validation: if plan.on_holdout { self.holdout.clone() } else { validation } })
    }

    fn cut(&self, cut: Cut, draws: &mut Stream) -> Result<Split> {
        self.check(cut)?;
        let (training, validation) = match cut {
            Cut::Default if self.is_in_time() => self.cut_share(draws.random_range(DEFAULT_SHARES_IN_TIME), draws),
            Cut::Default => self.cut_share(DEFAULT_SHARE, draws),
            Cut::Share(share) => self.cut_share(share, draws),
            Cut::Fold { index, count } if self.is_in_time() => self.cut_period(index, count),
            Cut::Fold { index, count } => self.cut_fold(index, count, draws),
        };
        self.rows_of_sides(&training, &validation, draws)
    }

    fn rows_of_sides(&self, training: &[Unit], validation: &[Unit], draws: &mut Stream) -> Result<Split> {
        let split = Split { training: self.rows_of(training), validation: self.rows_of(validation) };
        match &self.ties {
            Ties { groups: Some(groups), times: Some(_) } => part_groups(split, groups, draws),
            _ => Ok(split),
        }
    }

    fn require(&self, least: usize, purpose: &str) -> Result<()> {
        if self.units.len() >= least {
            return Ok(());
        }
        let noun = match &self.ties {
            Ties { times: Some(_), .. } => "distinct times",
            Ties { groups: Some(_), .. } => "groups",
            _ => "rows",
        };
        let (count, place) = (self.units.len(), if self.holdout.is_empty() { "" } else { " outside the holdout" });
        Err(Error::input(format!("{purpose} needs at least {least} {noun}, and the data has {count}{place}")))
    }

    fn rows_of(&self, units: &[Unit]) -> Vec<usize> {
        let mut is_taken = vec![false; self.strata.len()];
        let rows = units.iter().flat_map(|unit| &self.rows[unit.start as usize..][..unit.size as usize]);
        rows.for_each(|row| is_taken[*row] = true);
        is_taken.into_iter().positions(|is_taken| is_taken).collect()
    }

    fn cut_share(&self, share: f64, draws: &mut Stream) -> (Vec<Unit>, Vec<Unit>) {
        let units = self.units.clone();
        let mut first = if self.is_in_time() { units } else { stratified_order(units, |unit| unit.stratum, draws) };
        let rest = first.split_off(units_in_share(&first, share).clamp(1, first.len() - 1));
        (first, rest)
    }

    /// Deals the units class by class, each to the fold that has the fewest rows so far.
    fn cut_fold(&self, index: usize, count: usize, draws: &mut Stream) -> (Vec<Unit>, Vec<Unit>) {
        let mut units = self.units.clone();
        units.shuffle(draws);
        units.sort_by_key(|unit| unit.stratum);
        let mut folds: BTreeSet<_> = (0..count).map(|fold| (0, fold)).collect();
        units.into_iter().partition(|unit| {
            let (size, fold) = folds.pop_first().unwrap_or_default();
            folds.insert((size + unit.size, fold));
            fold != index
        })
    }

    /// Cuts time into `count + 1` periods. Each but the first is scored once, after training on all before it.
    fn cut_period(&self, index: usize, count: usize) -> (Vec<Unit>, Vec<Unit>) {
        let end_of = |period: usize, previous_end: usize| {
            let even = units_in_share(&self.units, (period + 1) as f64 / (count + 1) as f64);
            even.clamp(previous_end + 1, self.units.len() - (count - period))
        };
        let start = (0..=index).fold(0, |end, period| end_of(period, end));
        (self.units[..start].to_vec(), self.units[start..end_of(index + 1, start)].to_vec())
    }
}

/// Gives each group that spans a cut in time to one side, at random, and leaves out its rows on the other.
fn part_groups(Split { mut training, mut validation }: Split, groups: &[i64], draws: &mut Stream) -> Result<Split> {
    let [early, late] = [&training, &validation].map(|rows| BTreeSet::from_iter(rows.iter().map(|row| groups[*row])));
    let mut spanning = early.intersection(&late).collect_vec();
    let count = spanning.len();
    // A side that has no group of its own needs one of these.
    let (fewest, most) = (usize::from(early.len() == count), count - usize::from(late.len() == count));
    if fewest > most {
        return Err(Error::input("a split by both `group` and `time` needs at least two groups"));
    }
    spanning.shuffle(draws);
    let (trained, scored) =
        spanning.split_at_mut(((DEFAULT_SHARE * count as f64).round() as usize).clamp(fewest, most));
    for (rows, others) in [(&mut training, scored), (&mut validation, trained)] {
        others.sort_unstable();
        rows.retain(|row| others.binary_search(&&groups[*row]).is_err());
    }
    Ok(Split { training, validation })
}

/// How many of the first units come nearest to holding this share of the rows.
fn units_in_share(units: &[Unit], share: f64) -> usize {
    let mut room = share * units.iter().map(|unit| f64::from(unit.size)).sum::<f64>();
    let fits = |unit: &&Unit| {
        room -= f64::from(unit.size);
        room >= -0.5 * f64::from(unit.size)
    };
    units.iter().take_while(fits).count()
}

/// A random order, every beginning of which holds the strata in proportion. One item of each stratum
/// comes first, so that even the rarest class is trained on.
pub fn stratified_order<T: Copy>(mut items: Vec<T>, stratum: impl Fn(&T) -> u32, draws: &mut Stream) -> Vec<T> {
    items.shuffle(draws);
    items.sort_by_key(&stratum);
    let placed = items.chunk_by(|a, b| stratum(a) == stratum(b)).flat_map(|members| {
        let place = move |rank: usize| if rank == 0 { 0.0 } else { (rank as f64 + 0.5) / members.len() as f64 };
        members.iter().enumerate().map(move |(rank, item)| (place(rank), *item))
    });
    placed.sorted_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item).collect()
}
