//! The native half of `robust_doe`: it converts values, and leaves all else to the library.

mod convert;
mod findings;
mod tuner;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;
    use robust_doe::Study;

    #[pymodule_export]
    use crate::findings::{Findings, analyze_columns, analyze_file, analyze_study};
    #[pymodule_export]
    use crate::tuner::Tuner;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `doe` command, which `launcher` can start again.
    #[pyfunction]
    fn main(py: Python<'_>, launcher: Vec<OsString>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| robust_doe::cli::main(launcher, arguments))
    }

    #[pyfunction]
    fn schema() -> String {
        Study::schema()
    }

    /// The text of the study file for these sections, once they are found valid.
    #[pyfunction]
    fn compose(json: &str) -> PyResult<String> {
        Ok(Study::from_json(json).map_err(crate::convert::raised)?.text().into())
    }
}
