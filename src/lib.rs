//! Robust tuning: find the configuration that is good *and* repeatable.
//!
//! A [`Study`] is the text of a study file. A [`Tuner`] runs its trials through a closure, choosing
//! both configurations and seeds, and confirms the winner on seeds that the search never saw.
//!
//! ```
//! use robust_doe::{Trial, Tuner};
//!
//! let study = "[factors]\nrate = { min = 1e-4, max = 1.0, scale = 'log' }\ndepth = [2, 4, 8]".parse()?;
//! let findings = Tuner::new(study).tune(50, |trial: &Trial| {
//!     let luck = (trial.seed % 100) as f64 / 1000.0;
//!     (trial.number("rate").log10() + 2.0).powi(2) + (trial.number("depth") - 4.0).abs() + luck
//! })?;
//! println!("{findings}");
//! assert_eq!(findings.best("depth").as_i64(), Some(4));
//! # Ok::<(), robust_doe::Error>(())
//! ```

// Each layer uses only those above it.
mod error;
mod text;

mod numerics;

mod space;

mod design;
mod learners;
mod stats;

mod history;
mod study;

mod model;

mod analysis;
mod strategy;

mod files;
mod journal;
mod table;

mod executor;

mod report;
mod runner;

mod api;
#[doc(hidden)]
pub mod cli;

#[cfg(test)]
mod testing;

pub use api::{Column, Findings, Finished, Score, Table, Trial, Tuner};
pub use error::{Error, ErrorKind, Result};
pub use runner::OnChange;
pub use space::Value;
pub use study::Study;
