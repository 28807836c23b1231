//! Columns that tell the target on their own.

use itertools::Itertools;

use super::names::Name;
use crate::learners::{Column, Feature, Target};
use crate::numerics::thinning::evenly_picked;

/// On fewer rows, chance makes a column tell the target.
const FEWEST_ROWS: usize = 20;
/// Text with fewer rows a level tells any target.
const FEWEST_ROWS_A_LEVEL: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Giveaway {
    /// It is the target in other words, or tells it and is named after it.
    Restates,
    /// It tells the target without an exception, as the input of a simple rule also does.
    Tells,
}

/// `outputs` are the columns of the `target`.
pub fn giveaway(column: &Column, outputs: &[Column], target: &Target) -> Option<Giveaway> {
    let (cells, height) = (&column.cells, column.cells.height());
    if height < FEWEST_ROWS.max(FEWEST_ROWS_A_LEVEL * cells.levels().count()) {
        return None;
    }
    let is_told = |output: &&Column| {
        // A few rows are enough to clear most columns.
        let sizes = std::iter::successors(Some(64), |size| (*size < height).then_some(size * 16));
        sizes.map(|size| evenly_picked(height, size).collect_vec()).all(|rows| match target {
            Target::Classes { labels, .. } => parts_classes(cells, labels, &rows),
            Target::Values { .. } => orders_alike(cells, &output.cells, &rows),
        })
    };
    let output = outputs.iter().find(is_told)?;
    let is_recoded = match target {
        Target::Classes { names, .. } => cells.keys().unique().nth(names.len()).is_none(),
        Target::Values { .. } => cells.keys().eq(output.cells.keys()),
    };
    let name = Name::new(&column.name);
    let is_named_after = !name.is_key() && name.shares_a_stem(&Name::new(&output.name));
    Some(if is_recoded || is_named_after { Giveaway::Restates } else { Giveaway::Tells })
}

/// No value occurs in two classes, and each class has one stretch of the numbers.
fn parts_classes(cells: &Feature, labels: &[u32], rows: &[usize]) -> bool {
    let cell = |row: &usize| (cells.key(*row), labels[*row], cells.is_present(*row));
    let sorted = rows.iter().map(cell).sorted_unstable().dedup().collect_vec();
    let mut stretches = sorted.iter().filter(|(_, _, is_present)| *is_present).map(|(_, label, _)| label).dedup();
    sorted.iter().tuple_windows().all(|(a, b)| a.0 != b.0) && (cells.numbers().is_empty() || stretches.all_unique())
}

/// The numbers only rise, or only fall, with the output.
fn orders_alike(cells: &Feature, output: &Feature, rows: &[usize]) -> bool {
    let rises_with = |sign: i64| {
        let pairs = rows.iter().map(|row| (sign * cells.key(*row), output.key(*row)));
        pairs.sorted_unstable().map(|(_, output)| output).is_sorted()
    };
    !cells.numbers().is_empty() && rows.iter().all(|row| cells.is_present(*row)) && (rises_with(1) || rises_with(-1))
}
