//! Statistics of results: what is aimed at, and how configurations compare.

mod criterion;
mod figure;
mod goal;
mod limit;
mod names;
mod qfd;
mod summary;

pub use criterion::Criterion;
pub use figure::{Precision, figure, listed, percent, plural};
pub use goal::{Direction, Goal, GoalSpec, UNNAMED_METRIC};
pub use limit::Limit;
pub use names::direction_of;
pub use qfd::{Qfd, WEIGHTED_METRIC};
pub use summary::{Summary, jackknife_interval, quantile};
