//! Values, scores and errors, between Python and the library.

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyMapping, PyString};
use robust_doe::{Error, ErrorKind, Score, Trial, Value};

pub fn raised(error: Error) -> PyErr {
    // The library's advice names the command's flags.
    let keywords =
        [("`--fresh`", "`fresh=True`"), ("`--keep-results`", "`keep_results=True`"), ("`--budget 60`", "`budget=60`")];
    let message = keywords.iter().fold(error.to_string(), |message, (flag, keyword)| message.replace(flag, keyword));
    match error.kind() {
        ErrorKind::Input => PyValueError::new_err(message),
        ErrorKind::Failed => PyRuntimeError::new_err(message),
        ErrorKind::Interrupted => PyKeyboardInterrupt::new_err(message),
    }
}

pub fn to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Absent => Ok(py.None().into_bound(py)),
        Value::Bool(switch) => switch.into_bound_py_any(py),
        Value::Int(whole) => whole.into_bound_py_any(py),
        Value::Float(real) => real.into_bound_py_any(py),
        Value::Text(text) => (&**text).into_bound_py_any(py),
    }
}

/// A cell of a data frame. What is no number or switch is a level, by its text.
pub fn from_python(cell: &Bound<'_, PyAny>) -> PyResult<Value> {
    Ok(if cell.is_none() {
        Value::Absent
    } else if let Ok(text) = cell.cast::<PyString>() {
        text.to_str()?.into()
    } else if cell.is_instance_of::<PyBool>() {
        Value::Bool(cell.extract()?)
    } else if let Some(whole) = cell.cast::<PyInt>().ok().and_then(|whole| whole.extract().ok()) {
        Value::Int(whole)
    } else if let Ok(real) = cell.cast::<PyFloat>() {
        Some(real.value()).filter(|real| real.is_finite()).map_or(Value::Absent, Value::Float)
    } else {
        cell.str()?.to_str()?.into()
    })
}

/// The factors that are active, by name.
pub fn active<'a, 'py>(
    py: Python<'py>,
    settings: impl Iterator<Item = (&'a str, &'a Value)>,
) -> PyResult<Bound<'py, PyDict>> {
    let config = PyDict::new(py);
    let mut active = settings.filter(|(_, value)| !value.is_absent());
    active.try_for_each(|(name, value)| config.set_item(name, to_python(py, value)?))?;
    Ok(config)
}

/// A list per factor, noise factor and the seed.
pub fn columns<'a, 'py>(
    py: Python<'py>,
    trials: impl ExactSizeIterator<Item = &'a Trial> + Clone,
) -> PyResult<Bound<'py, PyDict>> {
    let names = trials.clone().take(1).flat_map(Trial::values).map(|(name, _)| name);
    let mut columns: Vec<_> = names.map(|name| (name, Vec::with_capacity(trials.len()))).collect();
    for trial in trials.clone() {
        for ((_, cells), (_, value)) in columns.iter_mut().zip(trial.values()) {
            cells.push(to_python(py, value)?);
        }
    }
    let table = PyDict::new(py);
    columns.into_iter().try_for_each(|(name, cells)| table.set_item(name, PyList::new(py, cells)?))?;
    table.set_item("seed", PyList::new(py, trials.map(|trial| trial.seed))?)?;
    Ok(table)
}

/// A column's name, its values, and its codes as the bytes of unsigned 32-bit numbers.
pub type Coded<'py> = (String, Vec<Bound<'py, PyAny>>, Bound<'py, PyBytes>);

pub fn coded<'py>(py: Python<'py>, name: String, values: &[Value], codes: &[u32]) -> PyResult<Coded<'py>> {
    let bytes = PyBytes::new_with(py, size_of_val(codes), |bytes| {
        bytes.as_chunks_mut().0.iter_mut().zip(codes).for_each(|(bytes, code)| *bytes = code.to_ne_bytes());
        Ok(())
    })?;
    Ok((name, values.iter().map(|value| to_python(py, value)).collect::<PyResult<_>>()?, bytes))
}

/// What a trial returned: a number, or a mapping whose numbers are its metrics.
pub fn score(returned: &Bound<'_, PyAny>) -> PyResult<Score> {
    if let Ok(number) = returned.extract::<f64>() {
        return Ok(number.into());
    }
    let Ok(metrics) = returned.cast::<PyMapping>() else {
        let kind = returned.get_type().name()?;
        return Err(PyTypeError::new_err(format!("a trial's result is a number or a dict of numbers, not {kind}")));
    };
    Ok(metrics.items()?.iter().filter_map(|item| item.extract::<(String, f64)>().ok()).collect())
}

/// An exception as a failed trial, with its traceback.
pub fn failure(py: Python<'_>, error: PyErr) -> Score {
    let reason = error.to_string().lines().next().unwrap_or_default().to_string();
    let lines =
        py.import("traceback").and_then(|module| module.call_method1("format_exception", (error.into_value(py),)));
    Score::failed(reason, lines.and_then(|lines| lines.extract::<Vec<String>>()).unwrap_or_default().concat())
}
