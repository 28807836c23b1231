//! A model's matrix, with a row for each configuration. Its entries are made when needed: that is faster than
//! filling the memory that they would take.

use std::ops::Range;

use faer::Mat;
use itertools::Itertools;

use super::sample::Sample;
use super::terms::{self, Term};
use super::variable::Variable;

pub(super) struct Matrix<'a> {
    sample: &'a Sample,
    /// By column: its term, and its place among the term's columns.
    pub columns: Vec<(usize, usize)>,
    /// By column: the variables that it multiplies, each with its entry at each level.
    factors: Vec<Vec<(&'a Variable, Vec<f64>)>>,
}

impl<'a> Matrix<'a> {
    pub fn of(sample: &'a Sample, variables: &'a [Variable], terms: &'a [Term]) -> Self {
        let of_term = |(at, term): (usize, &Term)| (0..terms::width(term, variables)).map(move |own| (at, own));
        let columns = terms.iter().enumerate().flat_map(of_term).collect_vec();
        let entries = |(variable, own): (&'a Variable, usize)| {
            (variable, (0..variable.levels.len()).map(|level| variable.entry(level, own)).collect())
        };
        let factors = columns.iter().map(|(term, own)| parts(&terms[*term], variables, *own).map(entries).collect());
        Self { sample, factors: factors.collect(), columns }
    }

    pub fn column(&self, column: usize) -> Vec<f64> {
        let mut entries = vec![1.0; self.sample.configs.len()];
        self.multiply(&mut entries, column, 0);
        entries
    }

    pub fn rows(&self, rows: Range<usize>) -> Mat<f64> {
        let mut entries = Mat::ones(rows.len(), self.columns.len());
        (0..self.columns.len()).for_each(|column| self.multiply(entries.col_as_slice_mut(column), column, rows.start));
        entries
    }

    /// Multiplies numbers by a column's entries from a row on. An inactive factor's entry is 0.
    fn multiply(&self, numbers: &mut [f64], column: usize, first_row: usize) {
        for (variable, entries) in &self.factors[column] {
            for (number, config) in numbers.iter_mut().zip(&self.sample.configs[first_row..]) {
                *number *= variable.level_of[config.id].map_or(0.0, |level| entries[level as usize]);
            }
        }
    }
}

/// The position of one of a term's columns among those of each of its variables.
pub(super) fn parts<'a>(
    term: &'a [usize],
    variables: &'a [Variable],
    mut own: usize,
) -> impl Iterator<Item = (&'a Variable, usize)> {
    term.iter().map(move |at| {
        let variable = &variables[*at];
        let column = own % variable.width();
        own /= variable.width();
        (variable, column)
    })
}
