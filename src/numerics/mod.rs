//! Numerical building blocks that know nothing of studies.

pub mod distributions;
pub mod gp;
pub mod least_squares;
pub mod optimize;
pub mod random;
pub mod simd;
pub mod thinning;
