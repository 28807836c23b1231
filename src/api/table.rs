//! Results that were made elsewhere.

use std::path::Path;

use super::Findings;
use crate::analysis::Analysis;
use crate::error::{Error, Result};
use crate::space::Value;
use crate::table::{self, Column, Results, TableOptions};

/// A table of results, with a row per trial.
///
/// ```
/// let mut table = robust_doe::Table::default();
/// table.add_values("glue", ["old", "old", "new", "new"].map(Into::into));
/// table.add_numbers("batch", vec![1.0, 2.0, 1.0, 2.0]);
/// table.add_numbers("force", vec![9.9, 5.0, 8.0, 8.1]);
/// let options = r#"{ "response": "force", "outer": ["batch"], "goal": { "direction": "maximize" } }"#;
/// assert_eq!(table.analyze(options)?.best("glue").as_str(), Some("new"));
/// # Ok::<(), robust_doe::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Table {
    columns: Vec<Column>,
    notes: Vec<String>,
}

impl Table {
    /// Reads CSV, TSV, Parquet or xlsx.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, "{}")
    }

    /// As [`open`](Self::open). `options` is a JSON object that may name the `sheet`, and the `decimal` mark as
    /// `"point"` or `"comma"`.
    pub fn open_with(path: impl AsRef<Path>, options: &str) -> Result<Self> {
        let mut notes = Vec::new();
        Ok(Self { columns: table::read_with(path.as_ref(), &parsed(options)?, &mut notes)?.columns, notes })
    }

    /// Adds a column of numbers, where NaN is an empty cell.
    pub fn add_numbers(&mut self, name: &str, numbers: Vec<f64>) {
        self.columns.push(Column::of_numbers(name, numbers));
    }

    /// Adds a column of any values.
    pub fn add_values(&mut self, name: &str, values: impl IntoIterator<Item = Value>) {
        self.columns.push(Column::of_values(name, values));
    }

    /// Adds a column whose cells are positions in `levels`. A position past them is an empty cell.
    pub fn add_levels(&mut self, name: &str, levels: &[Value], codes: impl IntoIterator<Item = usize>) {
        self.columns.push(Column::of_levels(name, levels, codes));
    }

    /// Analyses the table. `options` is a JSON object with the flags of `doe analyze`: `response`, the
    /// lists `outer`, `block`, `factors` and `ignore`, and the study file's sections `goal` and `analysis`.
    pub fn analyze(self, options: &str) -> Result<Findings> {
        let options: TableOptions = parsed(options)?;
        let Results { observations, goal, notes } = Results::of(table::Table::new(self.columns)?, &options)?;
        let analysis = Analysis::of_table(&observations, &goal, &options.analysis)?;
        Ok(Findings::of_table(analysis, [self.notes, notes].concat()))
    }
}

fn parsed<T: serde::de::DeserializeOwned>(options: &str) -> Result<T> {
    serde_json::from_str(options).map_err(|cause| Error::input(format!("bad options: {cause}")))
}
