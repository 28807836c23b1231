//! Quantiles and tail probabilities of the normal, t and F distributions.
//!
//! Each gives NaN for degrees of freedom that are not positive, which JSON shows as `null`.

use std::f64::consts::{PI, SQRT_2};

use statrs::distribution::{ContinuousCDF, FisherSnedecor, StudentsT};
use statrs::function::erf::erfc_inv;

pub fn normal_density(x: f64) -> f64 {
    (-x * x / 2.0).exp() / (2.0 * PI).sqrt()
}

pub fn normal_cdf(x: f64) -> f64 {
    libm::erfc(-x / SQRT_2) / 2.0
}

pub fn normal_quantile(p: f64) -> f64 {
    -SQRT_2 * erfc_inv(2.0 * p)
}

/// The mean of a normal gain, where losses count as 0 (Jones, Schonlau and Welch, 1998).
pub fn expected_improvement(gain: f64, doubt: f64) -> f64 {
    (gain * normal_cdf(gain / doubt) + doubt * normal_density(gain / doubt)).max(0.0)
}

pub fn t_quantile(p: f64, df: f64) -> f64 {
    // Past this the library's search loses digits, and t is normal to five of them.
    const AS_NORMAL: f64 = 1e6;
    if df > AS_NORMAL {
        return normal_quantile(p);
    }
    StudentsT::new(0.0, 1.0, df).map_or(f64::NAN, |t| t.inverse_cdf(p))
}

/// The two-sided p-value of a t statistic.
pub fn t_p_value(t: f64, df: f64) -> f64 {
    f_p_value(t * t, 1.0, df)
}

/// The chance of an F statistic at least this large.
pub fn f_p_value(f: f64, df_effect: f64, df_error: f64) -> f64 {
    match FisherSnedecor::new(df_effect, df_error) {
        Ok(distribution) if !f.is_nan() => distribution.sf(f),
        _ => f64::NAN,
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn agree_with_printed_tables() {
        assert_relative_eq!(normal_quantile(0.975), 1.959964, epsilon = 1e-6);
        assert_relative_eq!(normal_cdf(1.28), 0.899727, epsilon = 1e-6);
        assert_relative_eq!(t_quantile(0.975, 9.0), 2.262157, epsilon = 1e-6);
        assert_relative_eq!(t_p_value(-2.262157, 9.0), 0.05, epsilon = 1e-6);
        assert_relative_eq!(f_p_value(3.708265, 3.0, 10.0), 0.05, epsilon = 1e-6);
        assert_relative_eq!(expected_improvement(-2.0, 2.0), 2.0 * 0.0833155, epsilon = 1e-6);
        assert!(t_quantile(0.975, 0.0).is_nan());
    }
}
