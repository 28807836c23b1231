//! Decides whether levels that are spelled nearly alike are one.

use super::TableOptions;
use super::coded::{Coded, Groups};
use crate::error::{Error, Result};
use crate::table::twins::Twins;

pub(super) fn settle_outer(outer: &mut [Coded], options: &TableOptions, notes: &mut Vec<String>) {
    for Coded { name, codes, levels } in outer.iter_mut().filter(|_| !options.keep_case) {
        if let Some(twins) = Twins::among(codes, levels).filter(|twins| options.ignore_case || !twins.look_planned) {
            notes.push(are_one(name, &twins.example(levels)));
            twins.merge(codes, levels);
        }
    }
}

/// Twins that look planned are one only if no two trials then coincide. What looks mistyped is for the user to judge.
pub(super) fn settle_factors(
    factors: &mut [Coded],
    points: &Groups,
    options: &TableOptions,
    notes: &mut Vec<String>,
) -> Result<()> {
    for at in (0..factors.len()).filter(|_| !options.keep_case) {
        if let Some(twins) = Twins::among(&factors[at].codes, &factors[at].levels) {
            let merger = Merger::of(&twins, factors, at, points);
            let stays_a_factor = merger.column.levels.iter().filter(|level| !level.is_absent()).count() > 1;
            let is_plain = !twins.look_planned || stays_a_factor && merger.keeps_trials_apart;
            factors[at] = merger.accept(is_plain || options.ignore_case, notes)?;
        }
        if let Some(twins) = Twins::mistyped(&factors[at].codes, &factors[at].levels) {
            let merger = Merger::of(&twins, factors, at, points);
            if merger.keeps_trials_apart {
                factors[at] = merger.accept(options.ignore_case, notes)?;
            }
        }
    }
    Ok(())
}

/// A factor as it would be with its twins as one level.
struct Merger {
    column: Coded,
    example: String,
    keeps_trials_apart: bool,
}

impl Merger {
    fn of(twins: &Twins, factors: &[Coded], at: usize, points: &Groups) -> Self {
        let mut column = factors[at].clone();
        twins.merge(&mut column.codes, &mut column.levels);
        let others = points.refined(factors[..at].iter().chain(&factors[at + 1..]));
        let keeps_trials_apart = others.refined([&column]).len() == others.refined([&factors[at]]).len();
        Self { column, example: twins.example(&factors[at].levels), keeps_trials_apart }
    }

    fn accept(self, is_settled: bool, notes: &mut Vec<String>) -> Result<Coded> {
        let (name, example) = (&self.column.name, self.example);
        if !is_settled {
            return Err(Error::input(format!("in column `{name}`, {example} may be one level or different ones"))
                .help("say which: `--ignore-case` makes them one, and `--keep-case` keeps them apart"));
        }
        notes.push(are_one(name, &example));
        Ok(self.column)
    }
}

fn are_one(column: &str, example: &str) -> String {
    format!("In column `{column}`, {example} are one level.")
}
