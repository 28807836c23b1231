//! From the columns of an array to the values of the factors.

use super::listing;
use crate::error::{Error, Result};
use crate::space::{Factor, Kind, Space, Value};

/// A value for every factor: constants have their own, and `value` gets each other factor with its column.
pub fn row(space: &Space, mut value: impl FnMut(usize, &Factor) -> Value) -> Vec<Value> {
    let mut columns = 0;
    let next = |factor: &Factor| {
        if !factor.varies() {
            return factor.levels[0].clone();
        }
        columns += 1;
        value(columns - 1, factor)
    };
    space.factors().iter().map(next).collect()
}

/// The first level and the last.
pub fn ends(factor: &Factor) -> [Value; 2] {
    [factor.levels[0].clone(), factor.levels[factor.levels.len() - 1].clone()]
}

pub fn end(factor: &Factor, is_high: bool) -> Value {
    factor.levels[if is_high { factor.levels.len() - 1 } else { 0 }].clone()
}

/// Checks that a design of two levels can hold the factors, and says which lose their inner levels.
pub fn two_level_note(space: &Space, design: &str) -> Result<Option<String>> {
    refuse_nominal(space, design)?;
    let cut: Vec<_> = space.varying().filter(|(_, factor)| factor.levels.len() > 2).collect();
    let names = listing(cut.iter().map(|(_, factor)| factor.name.as_str()));
    Ok((!cut.is_empty()).then(|| format!("Only the lowest and the highest level of {names} are used.")))
}

pub fn refuse_nominal(space: &Space, design: &str) -> Result<()> {
    match space.varying().find(|(_, factor)| factor.kind == Kind::Nominal) {
        Some((_, factor)) => Err(Error::input(format!(
            "a {design} design cannot hold the {} unordered levels of `{}`",
            factor.levels.len(),
            factor.name
        ))
        .help("`taguchi` and `d-optimal` take any number of levels")
        .at("kind")),
        None => Ok(()),
    }
}

/// The number at a coordinate that is -1 at the first level and 1 at the last, on or off the levels.
/// A factor of whole numbers stays whole, as a program that is given `16` may not take `22.6`.
pub fn at_coded(factor: &Factor, coded: f64) -> Value {
    let number = factor.number_at_unit((coded + 1.0) / 2.0);
    factor.as_level(if is_whole(factor) { Value::Int(number.round() as i64) } else { Value::Float(number) })
}

pub fn is_whole(factor: &Factor) -> bool {
    match factor.limits {
        Some(limits) => limits.integer,
        None => factor.levels.iter().all(|level| matches!(level, Value::Int(_))),
    }
}

/// The value half way between a numeric factor's ends: of a longer list, the nearest inner level.
pub fn middle(factor: &Factor) -> Option<Value> {
    if !factor.is_numeric() {
        return None;
    }
    if factor.kind == Kind::Ordered && factor.levels.len() > 2 {
        let distance = |level: &&Value| factor.to_unit(level).map_or(f64::INFINITY, |unit| (unit - 0.5).abs());
        let inner = &factor.levels[1..factor.levels.len() - 1];
        return inner.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).cloned();
    }
    Some(at_coded(factor, 0.0)).filter(|value| !ends(factor).contains(value))
}

/// Rows with every factor at its middle. Factors that have none go through their levels in turn.
pub fn center_rows(space: &Space, count: usize) -> Result<Vec<Vec<Value>>> {
    if count > 0 && space.varying().all(|(_, factor)| middle(factor).is_none()) {
        return Err(Error::input("centre points need a factor with a number between its levels").at("center_points"));
    }
    let center = |mut turn: usize| row(space, |_, factor| middle(factor).unwrap_or_else(|| in_turn(factor, &mut turn)));
    Ok((0..count).map(center).collect())
}

/// Takes a factor's level off a number that counts through the combinations of several factors.
pub fn in_turn(factor: &Factor, turn: &mut usize) -> Value {
    let level = *turn % factor.levels.len();
    *turn /= factor.levels.len();
    factor.levels[level].clone()
}
