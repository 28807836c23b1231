//! The raw input columns: numbers, and text as level codes.

use std::hash::Hash;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub cells: Feature,
}

pub type Levels = IndexSet<String, FxBuildHasher>;

/// The code of a missing cell. Level `k` has code `k + 1`, and the code after the last is any unseen level.
pub const MISSING: u32 = 0;

#[derive(Clone, Debug)]
pub enum Feature {
    /// NaN is missing, and all other numbers are finite.
    Numeric(Vec<f64>),
    /// Levels are in the order in which they first appear.
    Categorical { codes: Vec<u32>, levels: Levels },
}

impl Feature {
    /// Text, of which `spell` gives the level for each of the `cells`, or none if it is missing. It is asked once
    /// for equal cells.
    pub fn of_levels<T: Copy + Eq + Hash>(cells: impl Iterator<Item = T>, spell: impl Fn(T) -> Option<String>) -> Self {
        let (mut levels, mut known) = (Levels::default(), FxHashMap::default());
        let mut new_code = |cell: T| spell(cell).map_or(MISSING, |level| levels.insert_full(level).0 as u32 + 1);
        let codes = cells.map(|cell| *known.entry(cell).or_insert_with(|| new_code(cell))).collect();
        Self::Categorical { codes, levels }
    }

    /// The given rows, and the levels that they hold.
    pub fn select(&self, rows: &[usize]) -> Self {
        match self {
            Self::Numeric(numbers) => Self::Numeric(rows.iter().map(|row| numbers[*row]).collect()),
            Self::Categorical { codes, levels } => {
                Self::of_levels(rows.iter().map(|row| codes[*row]), |code| level(levels, code).cloned())
            }
        }
    }

    /// The same with each number as a level.
    pub fn as_levels(&self) -> Self {
        let Self::Numeric(numbers) = self else { return self.clone() };
        let spell = |bits| Some(f64::from_bits(bits) + 0.0).filter(|number| !number.is_nan()).map(|n| n.to_string());
        Self::of_levels(numbers.iter().copied().map(f64::to_bits), spell)
    }

    /// The same with each level as the number at its position in `numbers`.
    pub fn as_numbers(&self, numbers: &[f64]) -> Self {
        let Self::Categorical { codes, .. } = self else { return self.clone() };
        let number = |code: u32| if code == MISSING { f64::NAN } else { numbers[code as usize - 1] };
        Self::Numeric(codes.iter().copied().map(number).collect())
    }

    /// The same without some levels, whose cells become missing.
    pub fn without_levels(&self, is_unwanted: impl Fn(&str) -> bool) -> Self {
        let Self::Categorical { codes, levels } = self else { return self.clone() };
        Self::of_levels(codes.iter().copied(), |code| level(levels, code).filter(|level| !is_unwanted(level)).cloned())
    }

    pub fn height(&self) -> usize {
        match self {
            Self::Numeric(numbers) => numbers.len(),
            Self::Categorical { codes, .. } => codes.len(),
        }
    }

    /// Empty for text.
    pub fn numbers(&self) -> &[f64] {
        if let Self::Numeric(numbers) = self { numbers } else { &[] }
    }

    /// Empty for numbers.
    pub fn levels(&self) -> impl Iterator<Item = &str> + Clone {
        let levels = if let Self::Categorical { levels, .. } = self { Some(levels) } else { None };
        levels.into_iter().flatten().map(String::as_str)
    }

    pub fn is_present(&self, row: usize) -> bool {
        match self {
            Self::Numeric(numbers) => !numbers[row].is_nan(),
            Self::Categorical { codes, .. } => codes[row] != MISSING,
        }
    }

    /// A whole number that equal cells share, missing ones too. Numbers keep their order.
    #[inline]
    pub fn key(&self, row: usize) -> i64 {
        match self {
            Self::Numeric(numbers) if numbers[row].is_nan() => i64::MAX,
            Self::Numeric(numbers) => {
                let size = numbers[row].abs().to_bits().cast_signed();
                if numbers[row] < 0.0 { -size } else { size }
            }
            Self::Categorical { codes, .. } => codes[row].into(),
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = i64> {
        (0..self.height()).map(|row| self.key(row))
    }

    pub fn is_constant(&self) -> bool {
        self.keys().all_equal()
    }
}

fn level(levels: &Levels, code: u32) -> Option<&String> {
    levels.get_index(code.checked_sub(1)? as usize)
}
