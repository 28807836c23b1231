//! A table's columns as features, and the text in them that stands for numbers.

use itertools::Itertools;

use crate::error::Result;
use crate::learners::split::DateStyle;
use crate::learners::{Column, Feature};
use crate::table::{self, is_missing};

pub fn learner_column(table::Column { name, cells }: table::Column) -> Column {
    let cells = match cells {
        table::Cells::Numbers { values, .. } => Feature::Numeric(values),
        table::Cells::Levels { codes, levels } => Feature::of_levels(codes.into_iter(), |code| {
            Some(&levels[code as usize]).filter(|level| !level.is_absent()).map(ToString::to_string)
        }),
    };
    Column { name, cells }
}

/// How a column of text is read as numbers.
#[derive(Clone, Debug)]
pub enum Reading {
    /// Among many different numbers are a few texts, such as this one, which count as missing.
    StrayText(String),
    Dates(DateStyle),
}

impl Reading {
    /// A level's number, which is NaN if it is missing, unless it cannot be read.
    pub fn number(&self, level: &str) -> Option<f64> {
        match self {
            Self::StrayText(_) => Some(number(level).unwrap_or(f64::NAN)),
            Self::Dates(_) if is_missing(level) => Some(f64::NAN),
            Self::Dates(style) => style.read(level).map(|time| time as f64),
        }
    }
}

pub fn number(level: &str) -> Option<f64> {
    level.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Makes numbers of a column of many numbers and a few texts.
pub fn mend(cells: &mut Feature) -> Option<Reading> {
    const NUMBERS_PER_STRAY: usize = 20;
    let numbers = cells.levels().map(|level| number(level).unwrap_or(f64::NAN)).collect_vec();
    let strays = cells.levels().zip(&numbers).filter(|(_, number)| number.is_nan()).collect_vec();
    let (example, _) = strays.first().filter(|_| numbers.len() - strays.len() >= NUMBERS_PER_STRAY * strays.len())?;
    let reading = Reading::StrayText(example.to_string());
    *cells = cells.as_numbers(&numbers);
    Some(reading)
}

/// Makes numbers of a column of dates.
pub fn read_dates(cells: &mut Feature) -> Result<Reading> {
    let dates = cells.without_levels(is_missing);
    let (style, times) = DateStyle::of(&dates.levels().collect_vec())?;
    *cells = dates.as_numbers(&times.into_iter().map(|time| time as f64).collect_vec());
    Ok(Reading::Dates(style))
}

/// Makes numbers of text that stands for them. A few dates are better off as levels.
pub fn read_numbers(cells: &mut Feature) -> Option<Reading> {
    const FEWEST_DATES: usize = 10;
    let may_be_dates = cells.levels().count() >= FEWEST_DATES;
    mend(cells).or_else(|| may_be_dates.then(|| read_dates(cells).ok())?)
}

/// Makes a class such as `NA` or `?` missing. Beside `+`, a `-` is a class.
pub fn drop_unknown_classes(cells: &mut Feature) {
    let has_plus = cells.levels().contains("+");
    if cells.levels().any(is_missing) {
        *cells = cells.without_levels(|level| is_missing(level) && !(has_plus && level == "-"));
    }
}
