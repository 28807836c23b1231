//! What in a table would flatter a model's score: columns to leave out, and rows that no split should part.

mod copies;
mod giveaways;
mod names;
#[cfg(test)]
mod tests;

pub use copies::copies;
pub use giveaways::{Giveaway, giveaway};
use itertools::Itertools;
use names::Name;
use rustc_hash::FxHashSet;

use super::{Column, Feature, Target};

/// Fewer rows, subjects or times than this show no pattern.
const FEWEST: usize = 10;

/// Text that hardly ever repeats, such whole numbers under a name like `id`, or the row's number.
pub fn is_identifier(Column { name, cells }: &Column) -> bool {
    match cells {
        Feature::Categorical { .. } => hardly_repeats(cells),
        Feature::Numeric(numbers) => {
            is_whole(numbers) && (counts_rows(numbers) || Name::new(name).may_be_key() && hardly_repeats(cells))
        }
    }
}

/// Whole numbers that name things, as in `store_id`, so that their order means nothing.
pub fn holds_codes(Column { name, cells }: &Column) -> bool {
    matches!(cells, Feature::Numeric(numbers) if Name::new(name).is_key() && is_whole(numbers))
}

fn is_whole(numbers: &[f64]) -> bool {
    numbers.iter().all(|number| number.is_nan() || number.fract() == 0.0)
}

fn hardly_repeats(cells: &Feature) -> bool {
    const DISTINCT_SHARE: f64 = 0.95;
    let present = (0..cells.height()).filter(|row| cells.is_present(*row)).map(|row| cells.key(row)).collect_vec();
    let distinct = FxHashSet::from_iter(&present).len();
    present.len() >= FEWEST && distinct as f64 > DISTINCT_SHARE * present.len() as f64
}

/// They rise or fall throughout, mostly by one: rows that were filtered out leave gaps.
fn counts_rows(numbers: &[f64]) -> bool {
    // A short run that starts elsewhere than at 0 or 1 is more likely a measure, such as the year.
    const LONGEST_SERIES: usize = 200;
    let steps = || numbers.iter().tuple_windows().map(|(before, after)| after - before);
    numbers.len() >= FEWEST
        && (steps().all(|step| step > 0.0) || steps().all(|step| step < 0.0))
        && 2 * steps().filter(|step| step.abs() == 1.0).count() >= numbers.len()
        && (numbers.len() > LONGEST_SERIES || numbers[0].min(numbers[numbers.len() - 1]) <= 1.0)
}

/// The column that tells whose rows they are, where a subject has several. It is named like `patient`, or it is a key
/// within whose values the target never differs. Of several, that with the fewest values ties the most rows.
pub fn subjects<'a>(columns: impl Iterator<Item = &'a Column>, target: &Target) -> Option<&'a Column> {
    let rank = |column: &Column| {
        let (name, cells) = (Name::new(&column.name), &column.cells);
        if !(name.is_subject() || name.is_key()) || !is_whole(cells.numbers()) || hardly_repeats(cells) {
            return None;
        }
        let groups = cells.keys().zip(0..).into_group_map().into_values().collect_vec();
        let can_be_split = groups.len() >= FEWEST && groups.iter().all(|rows| 2 * rows.len() <= cells.height());
        let owns_target = || groups.len() > target.names().len() && groups.iter().all(|rows| target.is_alike(rows));
        let recurs = groups.len() < cells.height();
        (recurs && can_be_split && (name.is_subject() || owns_target())).then(|| (!name.is_subject(), groups.len()))
    };
    columns.filter_map(|column| Some((rank(column)?, column))).min_by_key(|(rank, _)| *rank).map(|(_, column)| column)
}

/// Whether the column tells when each row came about: it holds dates that the rows are sorted by, or is named like
/// `order_date`. A split in its order must leave classes to tell apart on both sides.
pub fn dates_the_rows(Column { name, cells }: &Column, holds_dates: bool, target: &Target) -> bool {
    const MOST_UNDATED: f64 = 0.05;
    let (name, times) = (Name::new(name), || cells.numbers().iter().filter(|time| !time.is_nan()));
    let is_in_order = || times().is_sorted() || times().rev().is_sorted();
    let is_of_rows = if holds_dates { name.is_event() || is_in_order() } else { name.is_calendar() };
    if !is_of_rows || (times().count() as f64) < (1.0 - MOST_UNDATED) * cells.height() as f64 {
        return false;
    }
    let keys = undated_first(cells);
    let rows = (0..keys.len()).sorted_by_key(|row| keys[*row]).collect_vec();
    let (early, late) = (&rows[..rows.len() / 2], &rows[rows.len() * 4 / 5..]);
    cells.keys().unique().nth(FEWEST - 1).is_some() && !target.is_alike(early) && !target.is_alike(late)
}

/// Keys in the order of time, by which the few rows without a date train and are never scored.
pub fn undated_first(cells: &Feature) -> Vec<i64> {
    (0..cells.height()).map(|row| if cells.is_present(row) { cells.key(row) } else { i64::MIN }).collect()
}
