//! `robust_doe::Tuner` for Python functions.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use pyo3::exceptions::{PyBaseException, PyException, PyRuntimeError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use robust_doe::{OnChange, Score, Study, Trial};

use crate::convert::{self, raised};
use crate::findings::Findings;

type Asked<'py> = (u64, Bound<'py, PyDict>, u64);

/// The exception that stopped the study: a `KeyboardInterrupt`, or another that is no `Exception`.
type Stop = Arc<OnceLock<PyErr>>;

#[pyclass(frozen)]
pub struct Tuner {
    /// `None` once it is closed.
    tuner: Mutex<Option<robust_doe::Tuner>>,
    /// Trials are running, and one that waited for the tuner would wait for ever.
    is_running: AtomicBool,
}

impl Tuner {
    fn of(tuner: robust_doe::Tuner) -> Self {
        Self { tuner: Mutex::new(Some(tuner)), is_running: AtomicBool::new(false) }
    }

    /// Call it without the interpreter's lock, so that other threads can run while it waits.
    fn lock(&self) -> PyResult<MutexGuard<'_, Option<robust_doe::Tuner>>> {
        if self.is_running.load(Ordering::SeqCst) {
            return Err(PyRuntimeError::new_err("the study is running its trials, and cannot be used until they end"));
        }
        Ok(self.tuner.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut robust_doe::Tuner) -> robust_doe::Result<T> + Send,
    ) -> PyResult<T> {
        py.detach(|| {
            work(self.lock()?.as_mut().ok_or_else(|| PyRuntimeError::new_err("the study is closed"))?).map_err(raised)
        })
    }
}

#[pymethods]
impl Tuner {
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        Ok(Self::of(robust_doe::Tuner::new(Study::from_json(json).map_err(raised)?)))
    }

    #[staticmethod]
    fn create(path: PathBuf, text: &str) -> PyResult<Self> {
        robust_doe::Tuner::create(path, text).map(Self::of).map_err(raised)
    }

    fn close(&self, py: Python<'_>) -> PyResult<()> {
        py.detach(|| self.lock().map(|mut tuner| *tuner = None))
    }

    fn measuring(&self, py: Python<'_>, parts: BTreeMap<String, String>, fresh: bool, keep: bool) -> PyResult<()> {
        self.with(py, |tuner| tuner.measuring_parts(parts, OnChange::of_flags(fresh, keep)))
    }

    /// `work` is "tune", "run" or "confirm"; `count` is the budget or the number of seeds.
    fn execute(
        &self,
        py: Python<'_>,
        work: &str,
        count: Option<usize>,
        function: Py<PyAny>,
        workers: usize,
        progress: bool,
    ) -> PyResult<Findings> {
        let stop = Stop::default();
        let trial = |trial: &Trial| Python::attach(|py| call(function.bind(py), trial, &stop));
        let signalled = stop.clone();
        let should_stop =
            move || Python::attach(|py| py.check_signals()).map_err(|error| signalled.set(error)).is_err();
        let findings = self.with(py, |tuner| {
            tuner.workers(workers).progress(progress).stop_when(should_stop);
            self.is_running.store(true, Ordering::SeqCst);
            let findings = match (work, count) {
                ("run", _) => tuner.run(trial),
                ("confirm", Some(seeds)) => tuner.confirm(seeds, trial),
                (_, Some(budget)) => tuner.tune(budget, trial),
                (_, None) => tuner.search(trial),
            };
            self.is_running.store(false, Ordering::SeqCst);
            findings
        });
        stop.get().map_or(findings.map(Findings), |error| Err(error.clone_ref(py)))
    }

    fn ask<'py>(&self, py: Python<'py>) -> PyResult<Option<Asked<'py>>> {
        self.with(py, robust_doe::Tuner::ask)?.map(|trial| asked(py, &trial)).transpose()
    }

    fn pending<'py>(&self, py: Python<'py>) -> PyResult<Vec<Asked<'py>>> {
        self.with(py, |tuner| Ok(tuner.pending()))?.iter().map(|trial| asked(py, trial)).collect()
    }

    fn tell(&self, py: Python<'_>, id: u64, result: Bound<'_, PyAny>) -> PyResult<()> {
        let is_failure = result.is_instance_of::<PyBaseException>();
        let score = if is_failure { convert::failure(py, PyErr::from_value(result)) } else { convert::score(&result)? };
        self.with(py, |tuner| tuner.tell(id, score))
    }

    fn design<'py>(&self, py: Python<'py>) -> PyResult<Vec<convert::Coded<'py>>> {
        let columns = self.with(py, |tuner| tuner.design_columns())?;
        columns.into_iter().map(|column| convert::coded(py, column.name, &column.values, &column.codes)).collect()
    }

    fn findings(&self, py: Python<'_>) -> PyResult<Findings> {
        self.with(py, |tuner| tuner.findings()).map(Findings)
    }
}

fn asked<'py>(py: Python<'py>, trial: &Trial) -> PyResult<Asked<'py>> {
    Ok((trial.id, convert::active(py, trial.values())?, trial.seed))
}

fn call(function: &Bound<'_, PyAny>, trial: &Trial, stop: &Stop) -> Score {
    let py = function.py();
    let returned = convert::active(py, trial.values()).and_then(|config| function.call1((config, trial.seed)));
    match returned.and_then(|returned| convert::score(&returned)) {
        Ok(score) => score,
        Err(error) if error.is_instance_of::<PyException>(py) => convert::failure(py, error),
        Err(error) => {
            stop.get_or_init(|| error);
            Score::interrupted()
        }
    }
}
