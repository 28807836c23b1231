//! Tests of whole learners, and what they share.

mod data;
mod invariants;
mod references;

use std::sync::Arc;

use super::*;

pub(super) fn numbers(name: &str, cells: impl IntoIterator<Item = f64>) -> Column {
    Column { name: name.into(), cells: Feature::Numeric(cells.into_iter().collect()) }
}

/// Empty text is missing.
pub(super) fn texts<S: ToString>(name: &str, cells: impl IntoIterator<Item = S>) -> Column {
    let cells: Vec<String> = cells.into_iter().map(|cell| cell.to_string()).collect();
    let spell = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
    Column { name: name.into(), cells: Feature::of_levels(cells.iter(), spell) }
}

/// Reads "svm C=2 kernel=linear".
fn recipe(text: &str) -> (Learner, Settings) {
    let (learner, pairs) = text.split_once(' ').unwrap_or((text, ""));
    let setting = |(name, value): (&str, &str)| (name.into(), serde_json::from_str(value).unwrap_or(value.into()));
    (Learner::named(learner).unwrap(), pairs.split(' ').filter_map(|pair| pair.split_once('=')).map(setting).collect())
}

/// The first `training` rows train.
fn sample(columns: &[Column], targets: &[Column], classify: bool, training: usize) -> Sample {
    let dataset = Dataset::new(columns.to_vec(), Target::new(targets, Some(classify)).unwrap());
    Sample::new(Arc::new(dataset), (0..training).collect()).unwrap()
}

fn fit(text: &str, sample: &Sample) -> Result<Box<dyn Model>> {
    let (learner, settings) = recipe(text);
    learner.fit(sample, &settings, 0, Stop::NEVER)
}

fn predict(text: &str, sample: &Sample, rows: impl IntoIterator<Item = usize>) -> Matrix<f64> {
    fit(text, sample).unwrap().predict(&sample.rows(rows.into_iter().collect()), Stop::NEVER).unwrap()
}

#[track_caller]
fn assert_near(found: impl IntoIterator<Item = f64>, expected: &[f64], tolerance: f64, what: &str) {
    let found: Vec<f64> = found.into_iter().collect();
    let is_near = itertools::zip_eq(&found, expected).all(|(found, expected)| (found - expected).abs() <= tolerance);
    assert!(is_near, "{what}: {found:?} is not {expected:?}");
}

/// The largest column of each row.
fn classes(shares: &Matrix<f64>) -> Vec<usize> {
    shares.rows().map(|row| simd::largest(row).0).collect()
}
