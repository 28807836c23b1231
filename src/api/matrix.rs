//! A design's trials, column by column.

use std::convert::Infallible;

use crate::error::{Error, Result};
use crate::space::{Factor, Value};
use crate::strategy::{Crossing, Inner};
use crate::study::{SEED, Study};

/// A gigabyte of codes.
const MOST_CELLS: u64 = 250_000_000;

/// One column of a design, with a code for each trial. Trials that share a level share its value.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Column {
    /// The name of a factor or a noise factor, `seed` or `block`.
    pub name: String,
    /// What the codes stand for. Some may be unused, and some equal.
    pub values: Vec<Value>,
    /// Each trial's position in `values`.
    pub codes: Vec<u32>,
}

impl Column {
    fn new(name: &str, values: impl IntoIterator<Item = Value>, trials: u64) -> Self {
        Self { name: name.into(), values: values.into_iter().collect(), codes: Vec::with_capacity(trials as usize) }
    }

    fn of_factor(factor: &Factor, trials: u64) -> Self {
        let inactive = factor.when.as_ref().map(|_| Value::Absent);
        Self::new(&factor.name, factor.levels.iter().cloned().chain(inactive), trials)
    }

    /// Any position past the factor's levels says that it is inactive.
    fn push_level(&mut self, level: u32) {
        self.codes.push(level.min(self.values.len() as u32 - 1));
    }

    fn push_value(&mut self, factor: &Factor, value: &Value) {
        if value.is_absent() {
            return self.codes.push(factor.levels.len() as u32);
        }
        // Once runs have left the levels, few will be on them.
        let is_on_levels = self.values.len() <= factor.levels.len() + 1;
        let level = if is_on_levels { factor.level_index(value) } else { None };
        let position = level.unwrap_or_else(|| {
            self.values.push(value.clone());
            self.values.len() - 1
        });
        self.codes.push(position as u32);
    }
}

pub fn columns(study: &Study, crossing: &Crossing<'_>) -> Result<Vec<Column>> {
    let (factors, noise_factors) = (study.space.factors(), study.outer.noise.factors());
    let (trials, width) = (crossing.trial_count(), factors.len() + noise_factors.len() + 1);
    if trials * width as u64 > MOST_CELLS {
        return Err(Error::input(format!("a design of {trials} trials and {width} columns is too large to hold"))
            .help("set a `budget`, or stream it with `doe design`"));
    }
    let of_factors = |factors: &[Factor]| Vec::from_iter(factors.iter().map(|one| Column::of_factor(one, trials)));
    let (mut inner, mut noise) = (of_factors(factors), of_factors(noise_factors));
    let mut seeds = Column::new(SEED, crossing.seeds.iter().map(|seed| Value::Int(*seed as i64)), trials);
    let numbers = (1..=study.design.blocks() as i64).map(Value::Int);
    let mut blocks = (study.design.blocks() > 1).then(|| Column::new("block", numbers, trials));
    if blocks.is_some() && study.space.position("block").or(study.outer.noise.position("block")).is_some() {
        return Err(Error::input("the matrix has its own column `block`; rename that factor"));
    }
    let push_all = |columns: &mut [Column], factors: &[Factor], values: &[Value]| {
        itertools::izip!(columns, factors, values).for_each(|(column, factor, value)| column.push_value(factor, value));
    };
    let Ok(()) = crossing.visit(|place| -> Result<(), Infallible> {
        match place.inner {
            Inner::Codes(levels) => inner.iter_mut().zip(levels).for_each(|(column, level)| column.push_level(*level)),
            Inner::Config(config) => push_all(&mut inner, factors, config),
        }
        push_all(&mut noise, noise_factors, &study.outer.noise_points[place.noise]);
        seeds.codes.push(place.seed as u32);
        blocks.iter_mut().for_each(|blocks| blocks.codes.push(place.block));
        Ok(())
    });
    Ok(blocks.into_iter().chain(inner).chain([seeds]).chain(noise).collect())
}
