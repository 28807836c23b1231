//! `robust_doe::Findings`, and the analysis of tables.

use std::path::PathBuf;

use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use robust_doe::{Table, Value};

use crate::convert::{self, raised};

type Columns<'py> = Bound<'py, PyDict>;
type Metrics = Vec<(String, f64)>;

#[pyclass(frozen)]
pub struct Findings(pub robust_doe::Findings);

#[pymethods]
impl Findings {
    fn json(&self) -> PyResult<String> {
        self.0.to_json().map_err(raised)
    }

    fn best<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyDict>>> {
        let active =
            |settings: Vec<(String, Value)>| convert::active(py, settings.iter().map(|(name, value)| (&**name, value)));
        self.0.recommended().map(active).transpose()
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes().into()
    }

    fn html(&self) -> PyResult<String> {
        self.0.to_html().map_err(raised)
    }

    fn text(&self, full: bool) -> String {
        if full { format!("{:#}", self.0) } else { self.0.to_string() }
    }

    /// The columns of what was run, those of how it ended, and each trial's metrics.
    fn trials<'py>(&self, py: Python<'py>) -> PyResult<(Columns<'py>, Columns<'py>, Vec<Metrics>)> {
        let trials = self.0.trials().iter();
        let (settings, outcomes) =
            (convert::columns(py, trials.clone().map(|finished| &finished.trial))?, PyDict::new(py));
        outcomes.set_item("confirms", trials.clone().map(|finished| finished.confirms).collect::<Vec<_>>())?;
        outcomes.set_item("seconds", trials.clone().map(|finished| finished.seconds).collect::<Vec<_>>())?;
        outcomes.set_item("failure", trials.clone().map(|finished| finished.failure.as_deref()).collect::<Vec<_>>())?;
        Ok((settings, outcomes, trials.map(|finished| finished.metrics.clone()).collect()))
    }
}

/// A column as Python hands it over.
#[derive(FromPyObject)]
pub enum Cells<'py> {
    Reals(PyBuffer<f64>),
    Singles(PyBuffer<f32>),
    Wholes(PyBuffer<i64>),
    /// Its distinct values, and each cell's position among them, which is negative for an empty one.
    Coded(Vec<Bound<'py, PyAny>>, PyBuffer<i64>),
    Listed(Vec<Bound<'py, PyAny>>),
}

#[pyfunction]
pub fn analyze_columns(py: Python<'_>, columns: Vec<(String, Cells<'_>)>, options: &str) -> PyResult<Findings> {
    let values = |cells: Vec<Bound<'_, PyAny>>| cells.iter().map(convert::from_python).collect::<PyResult<Vec<_>>>();
    // Through text, so that a 32-bit 0.1 is 0.1.
    let widened = |single: f32| single.to_string().parse().unwrap_or(f64::NAN);
    let mut table = Table::default();
    for (name, cells) in columns {
        match cells {
            Cells::Reals(cells) => table.add_numbers(&name, cells.to_vec(py)?),
            Cells::Singles(cells) => table.add_numbers(&name, cells.to_vec(py)?.into_iter().map(widened).collect()),
            Cells::Wholes(cells) => table.add_values(&name, cells.to_vec(py)?.into_iter().map(Value::Int)),
            Cells::Coded(levels, codes) => {
                table.add_levels(&name, &values(levels)?, codes.to_vec(py)?.into_iter().map(|code| code as usize));
            }
            Cells::Listed(cells) => table.add_values(&name, values(cells)?),
        }
    }
    py.detach(|| table.analyze(options)).map(Findings).map_err(raised)
}

#[pyfunction]
pub fn analyze_file(py: Python<'_>, path: PathBuf, reading: &str, options: &str) -> PyResult<Findings> {
    py.detach(|| Table::open_with(&path, reading)?.analyze(options)).map(Findings).map_err(raised)
}

#[pyfunction]
pub fn analyze_study(py: Python<'_>, path: PathBuf) -> PyResult<Findings> {
    py.detach(|| robust_doe::Findings::open(&path)).map(Findings).map_err(raised)
}
