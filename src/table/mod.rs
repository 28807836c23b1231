//! Tables in files: reading them as users save them, and writing them.

mod column;
mod format;
mod number;
mod read;
mod results;
#[cfg(test)]
mod tests;
mod twins;
mod write;

pub use column::{Cells, Column};
pub use format::Format;
use itertools::Itertools;
pub use number::{Mark, is_missing};
pub use read::{ReadOptions, read, read_with};
pub use results::{Results, TableOptions, export_columns};
pub use twins::folded;
use unicode_normalization::UnicodeNormalization;
pub use write::{Cell, Formulas, Writer, write_csv, write_file};

use crate::error::{Error, Result};

#[derive(Clone, Debug, Default)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: usize,
}

impl Table {
    /// A table of columns that are equally long and differently named.
    pub fn new(columns: Vec<Column>) -> Result<Self> {
        if let Some(name) = columns.iter().map(|column| &column.name).duplicates().next() {
            return Err(Error::input(format!("two columns are named `{name}`")).help("rename or remove one"));
        }
        let rows = columns.first().map_or(0, Column::len);
        match columns.iter().find(|column| column.len() != rows) {
            Some(odd) => {
                let (name, length) = (&odd.name, odd.len());
                Err(Error::input(format!("column `{name}` has {length} rows, but the first column has {rows}")))
            }
            None => Ok(Self { columns, rows }),
        }
    }

    /// The column that the user named, in any letter case.
    pub fn column(&self, name: &str) -> Result<&Column> {
        Ok(&self.columns[self.find(name)?])
    }

    fn find(&self, name: &str) -> Result<usize> {
        self.position(name).ok_or_else(|| Error::unknown("column", name, self.names()))
    }

    fn position(&self, name: &str) -> Option<usize> {
        let wanted = plain_name(name);
        self.names()
            .position(|known| known == name)
            .or_else(|| self.names().position(|known| plain_name(known) == wanted))
    }

    fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.columns.iter().map(|column| column.name.as_str())
    }
}

/// A name without its letter case, the forms of its letters and its way of parting words.
fn plain_name(name: &str) -> String {
    let folded =
        if name.is_ascii() { name.to_ascii_lowercase() } else { name.nfkc().collect::<String>().to_lowercase() };
    folded.split_whitespace().join("_").replace('-', "_")
}
