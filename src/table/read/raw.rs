//! A column's cells, kept small until the whole column can be typed.

use rustc_hash::FxHashMap;

use super::layout::trimmed;
use crate::table::number::{Mark, Spelling, parse_start};

/// A column with more distinct texts is no factor, and looking for repeats costs more than it saves.
const MOST_REMEMBERED: usize = 4096;

/// A column with no more levels may be a factor, where `inf` and `64,32` are levels.
pub(super) const FEW_LEVELS: usize = 32;

/// One cell of a row.
#[derive(Clone, Copy, Default)]
pub(super) struct Field<'a> {
    /// Without the space and the quotes around it.
    pub text: &'a str,
    /// If it is spelled plainly.
    pub number: Option<(f64, Spelling)>,
}

impl<'a> Field<'a> {
    pub fn of(cell: &'a str) -> Self {
        let text = trimmed(cell);
        let (length, number) = parse_start(text, true);
        Self { text, number: number.filter(|_| length == text.len()) }
    }
}

/// What a column's numbers show.
#[derive(Clone, Copy, Default)]
pub(super) struct Evidence {
    pub has_numbers: bool,
    pub has_fractions: bool,
    /// Some number has three digits and no mark, as those just below `1.024` would have.
    pub has_hundreds: bool,
    /// By mark: whether some number makes sense only with it.
    pub shows: [bool; 2],
}

impl Evidence {
    #[inline]
    pub fn add(&mut self, number: f64, spelling: Spelling) {
        self.has_numbers = true;
        match spelling {
            Spelling::Whole => self.has_hundreds |= (100.0..1000.0).contains(&number.abs()),
            Spelling::Scientific => self.has_fractions = true,
            Spelling::Sure { mark, whole } => {
                self.shows[mark as usize] = true;
                self.has_fractions |= !whole;
            }
            Spelling::Doubtful(_) => {}
        }
    }
}

/// A number that can be read in only one way is kept as such. Any other cell is an entry of text.
#[derive(Default)]
pub(super) struct RawColumn {
    /// An entry is a NaN whose spare bits hold its position, so that a column of numbers is ready as it stands.
    pub cells: Vec<f64>,
    /// Of the cells that are numbers.
    pub evidence: Evidence,
    text: String,
    ends: Vec<usize>,
    remembered: FxHashMap<Box<str>, u32>,
}

impl RawColumn {
    #[inline]
    pub fn push(&mut self, field: &Field<'_>) {
        let cell = match field.number {
            Some((number, spelling)) if self.is_settled(spelling) => {
                self.evidence.add(number, spelling);
                number
            }
            _ => self.enter(field.text),
        };
        self.cells.push(cell);
    }

    #[inline]
    fn is_settled(&self, spelling: Spelling) -> bool {
        match spelling {
            Spelling::Doubtful(mark) => self.evidence.shows[mark as usize],
            // Few cells with commas may be levels such as `64,32`, so those stay text until they are many.
            Spelling::Sure { mark: Mark::Comma, .. } => self.ends.len() > FEW_LEVELS,
            _ => true,
        }
    }

    /// Moves over the cells of the rows that follow, and leaves `later` its memory for the next ones.
    pub fn append(&mut self, later: &mut Self) {
        let entered: Vec<f64> = later.entries().map(|entry| self.enter(entry)).collect();
        if entered.is_empty() {
            self.cells.append(&mut later.cells);
        } else {
            self.cells.extend(later.cells.drain(..).map(|cell| Self::entry_of(cell).map_or(cell, |at| entered[at])));
        }
        let (own, other) = (&mut self.evidence, later.evidence);
        own.has_numbers |= other.has_numbers;
        own.has_fractions |= other.has_fractions;
        own.has_hundreds |= other.has_hundreds;
        own.shows = [0, 1].map(|mark| own.shows[mark] || other.shows[mark]);
        *later = Self { cells: std::mem::take(&mut later.cells), evidence: other, ..Self::default() };
    }

    fn enter(&mut self, cell: &str) -> f64 {
        let remembers = self.ends.len() < MOST_REMEMBERED;
        let known = if remembers { self.remembered.get(cell).copied() } else { None };
        let at = known.unwrap_or_else(|| {
            let at = self.ends.len() as u32;
            if remembers {
                self.remembered.insert(cell.into(), at);
            }
            self.text.push_str(cell);
            self.ends.push(self.text.len());
            at
        });
        f64::from_bits(f64::NAN.to_bits() | u64::from(at))
    }

    /// The position of the entry that a cell is, unless it is a number.
    pub fn entry_of(cell: f64) -> Option<usize> {
        cell.is_nan().then_some(cell.to_bits() as u32 as usize)
    }

    /// Whether one of the first entries is this text.
    pub fn has(&self, cell: &str) -> bool {
        self.remembered.contains_key(cell)
    }

    pub fn entry(&self, at: usize) -> &str {
        &self.text[at.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[at]]
    }

    /// They are distinct while they are few.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.ends.len()).map(|at| self.entry(at))
    }
}
