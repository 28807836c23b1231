//! The library's public face: studies whose trial is a closure, or is run by the caller.

mod findings;
mod function;
mod matrix;
mod table;
mod trial;
mod tuner;

pub use findings::{Findings, Finished};
pub use matrix::Column;
pub use table::Table;
pub use trial::{Score, Trial};
pub use tuner::Tuner;
