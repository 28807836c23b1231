//! One column, typed from all of its cells.

use std::hash::Hash;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::space::Value;

/// Whole numbers up to this size are exact as real numbers.
pub(super) const LARGEST_EXACT: f64 = (1u64 << 53) as f64;

/// A column's cells, typed from the whole column.
#[derive(Clone, Debug)]
pub enum Cells {
    /// NaN stands for an empty cell. `whole` if every number is written as a whole number.
    Numbers { values: Vec<f64>, whole: bool },
    /// Each cell is a position in `levels`, where an empty cell's level is `Value::Absent`.
    Levels { codes: Vec<u32>, levels: Vec<Value> },
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub cells: Cells,
}

impl Column {
    /// A column of real numbers, of which those that are not finite count as empty.
    pub fn of_numbers(name: impl Into<String>, mut values: Vec<f64>) -> Self {
        values.iter_mut().filter(|value| value.is_infinite()).for_each(|value| *value = f64::NAN);
        Self { name: name.into(), cells: Cells::Numbers { values, whole: false } }
    }

    /// A column of any values. It holds `Numbers` if all that are present are numbers.
    pub fn of_values(name: impl Into<String>, values: impl IntoIterator<Item = Value>) -> Self {
        let mut cells = Gathered::default();
        values.into_iter().for_each(|value| cells.push(value));
        Self { name: name.into(), cells: cells.finish() }
    }

    /// As `of_values`, for cells that are positions in `levels`. A position past them is an empty cell.
    pub fn of_levels(name: impl Into<String>, levels: &[Value], codes: impl IntoIterator<Item = usize>) -> Self {
        let (codes, used) = intern(codes.into_iter().map(|code| code.min(levels.len())));
        let used = Self::of_values(name, used.iter().map(|at| levels.get(*at).cloned().unwrap_or(Value::Absent)));
        used.rows(codes.iter().map(|code| *code as usize))
    }

    /// A column of these rows, which must not leave out all cells of a level.
    pub(super) fn rows(&self, rows: impl Iterator<Item = usize>) -> Self {
        let cells = match &self.cells {
            Cells::Numbers { values, whole } => {
                Cells::Numbers { values: rows.map(|row| values[row]).collect(), whole: *whole }
            }
            Cells::Levels { codes, levels } => {
                Cells::Levels { codes: rows.map(|row| codes[row]).collect(), levels: levels.clone() }
            }
        };
        Self { name: self.name.clone(), cells }
    }

    pub fn len(&self) -> usize {
        match &self.cells {
            Cells::Numbers { values, .. } => values.len(),
            Cells::Levels { codes, .. } => codes.len(),
        }
    }

    /// The cell in one of the column's rows.
    pub fn value(&self, row: usize) -> Value {
        match &self.cells {
            Cells::Numbers { values, whole } => number_value(values[row], *whole),
            Cells::Levels { codes, levels } => levels[codes[row] as usize].clone(),
        }
    }

    pub(super) fn is_blank(&self) -> bool {
        (0..self.len()).all(|row| self.value(row).is_absent())
    }
}

/// Values as they come: numbers while all are, and from then on levels.
#[derive(Default)]
pub(super) struct Gathered {
    numbers: Vec<f64>,
    has_reals: bool,
    codes: Vec<u32>,
    levels: IndexSet<Value, FxBuildHasher>,
}

impl Gathered {
    #[inline]
    pub fn push(&mut self, value: Value) {
        let number = match value {
            Value::Absent => f64::NAN,
            Value::Float(real) if !real.is_finite() => f64::NAN,
            _ if !self.levels.is_empty() => return self.push_level(value),
            Value::Int(whole) if whole.unsigned_abs() < LARGEST_EXACT as u64 => whole as f64,
            Value::Float(real) => {
                self.has_reals = true;
                real
            }
            _ => return self.push_level(value),
        };
        if self.levels.is_empty() { self.numbers.push(number) } else { self.push_level(Value::Absent) }
    }

    /// The first level also turns the numbers so far into levels.
    fn push_level(&mut self, level: Value) {
        for number in std::mem::take(&mut self.numbers) {
            self.push_level(number_value(number, !self.has_reals));
        }
        self.codes.push(self.levels.insert_full(level).0 as u32);
    }

    pub fn finish(self) -> Cells {
        if self.levels.is_empty() {
            Cells::Numbers { values: self.numbers, whole: !self.has_reals }
        } else {
            Cells::Levels { codes: self.codes, levels: self.levels.into_iter().collect() }
        }
    }
}

pub(super) fn number_value(number: f64, whole: bool) -> Value {
    match number {
        _ if number.is_nan() => Value::Absent,
        _ if whole => Value::Int(number as i64),
        _ => Value::Float(number),
    }
}

/// Each item as a position among the distinct ones, which keep the order in which they first appear.
pub(super) fn intern<T: Hash + Eq + Clone>(items: impl Iterator<Item = T>) -> (Vec<u32>, Vec<T>) {
    let (mut positions, mut distinct) = (FxHashMap::default(), Vec::new());
    let position = |item: T| {
        *positions.entry(item).or_insert_with_key(|item| {
            distinct.push(item.clone());
            distinct.len() as u32 - 1
        })
    };
    (items.map(position).collect(), distinct)
}
