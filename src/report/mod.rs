//! Views of an `Analysis`. They compute no statistics.

mod answers;
mod classical;
pub mod html;
pub mod terminal;
