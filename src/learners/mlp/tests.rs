use std::sync::Arc;

use itertools::Itertools;
use rand::RngExt;

use super::*;
use crate::learners::{Column, Dataset, Feature, Learner};
use crate::numerics::random::stream;
use crate::space::Settings;

fn settings(pairs: &str) -> Settings {
    toml::from_str(&pairs.replace(", ", "\n")).unwrap()
}

/// 120 training rows of two inputs within ±1, whose outputs are these functions of them.
fn sample(outputs: &[fn(f64, f64) -> f64]) -> Sample {
    let mut draws = stream(0, "test");
    let points = (0..120).map(|_| (draws.random_range(-1.0..1.0), draws.random_range(-1.0..1.0))).collect_vec();
    let column = |(at, function): (usize, &fn(f64, f64) -> f64)| Column {
        name: format!("column {at}"),
        cells: Feature::Numeric(points.iter().map(|(a, b)| function(*a, *b)).collect()),
    };
    let inputs: [fn(f64, f64) -> f64; 2] = [|a, _| a, |_, b| b];
    let columns = inputs.iter().chain(outputs).enumerate().map(column).collect_vec();
    let dataset = Dataset::new(columns[..2].to_vec(), Target::new(&columns[2..], None).unwrap());
    Sample::new(Arc::new(dataset), (0..120).collect()).unwrap()
}

fn fitted(sample: &Sample, pairs: &str) -> Result<Matrix<f64>> {
    Learner::Mlp.fit(sample, &settings(pairs), 1, Stop::NEVER)?.predict(sample.training(), Stop::NEVER)
}

fn training_error(sample: &Sample, pairs: &str) -> f64 {
    let Target::Classes { labels, .. } = sample.target() else { unreachable!() };
    let predicted = fitted(sample, pairs).unwrap();
    predicted.rows().zip(labels).filter(|(chances, label)| chances[**label as usize] < 0.5).count() as f64 / 120.0
}

#[test]
fn settings_give_the_layers() {
    let shape = |pairs| Recipe::read(&mut Reader::new(&settings(pairs))).map(|recipe| (recipe.hidden, recipe.skip));
    assert_eq!(shape("").unwrap(), (vec![100], false));
    assert_eq!(shape("hidden = '510/250'").unwrap(), (vec![510, 250], false));
    assert_eq!(shape("hidden = 'none'").unwrap(), (vec![], false));
    assert_eq!(shape("layers = 3, hidden = 8, hidden_2 = 4, hidden_4 = 2").unwrap(), (vec![8, 4, 8], false));
    assert_eq!(shape("hidden_1 = 7, hidden_2 = 5, skip = true").unwrap(), (vec![7, 5], true));
    assert_eq!(shape("architecture = 'layer2skip', hidden = 9").unwrap(), (vec![9, 9], true));
    assert_eq!(shape("architecture = 'logistic', hidden = 3").unwrap(), (vec![], false));
    for wrong in ["hidden = '5//3'", "hidden = -1", "architecture = 'layer1', layers = 2", "epochs = 1, max_iter = 2"] {
        assert!(shape(wrong).is_err(), "{wrong}");
    }
}

#[test]
fn only_a_hidden_layer_learns_exclusive_or() {
    let sample = sample(&[|a, b| f64::from(a * b > 0.0)]);
    assert!(training_error(&sample, "hidden = 'none', learning_rate = 0.05, epochs = 50") > 0.3);
    for solver in ["learning_rate = 0.05", "solver = 'sgd', learning_rate = 0.3, activation = 'tanh'"] {
        assert!(training_error(&sample, &format!("hidden = 8, epochs = 100, {solver}")) < 0.08, "{solver}");
    }
}

#[test]
fn it_learns_several_classes() {
    let sample = sample(&[|a, _| (1.5 * a).round()]);
    assert!(training_error(&sample, "hidden = 6, epochs = 80, learning_rate = 0.05") < 0.05);
}

#[test]
fn every_loss_fits_several_outputs_in_their_own_units() {
    let sample = sample(&[|a, b| 5000.0 + 1000.0 * a * b, |a, _| 0.002 + 0.001 * a]);
    let Target::Values { values, .. } = sample.target() else { unreachable!() };
    for loss in ["mse", "msle", "huber", "cross-entropy"] {
        let predicted =
            fitted(&sample, &format!("hidden = 12, epochs = 120, learning_rate = 0.05, loss = '{loss}'")).unwrap();
        let errors = predicted.cells().iter().zip(values.cells()).map(|(guess, value)| (guess / value - 1.0).abs());
        assert!(errors.sum::<f64>() / 240.0 < 0.025, "{loss}");
    }
}

#[test]
fn inverse_weights_even_out_the_classes() {
    // The inputs say nothing of the class, which one row in five has.
    let sample = sample(&[|a, _| f64::from((a * 1e6).rem_euclid(1.0) < 0.2)]);
    let mean_chance = |weight| {
        let pairs = format!("hidden = 0, learning_rate = 0.1, n_iter_no_change = 200, class_weight = '{weight}'");
        fitted(&sample, &pairs).unwrap().column(1).sum::<f64>() / 120.0
    };
    assert!(mean_chance("none") < 0.3 && (mean_chance("balanced") - 0.5).abs() < 0.05);
}

#[test]
fn early_stopping_keeps_a_network_from_learning_noise() {
    let sample = sample(&[|a, _| f64::from((a * 1e6).rem_euclid(1.0) < 0.5)]);
    let pairs = "hidden = '24/24', learning_rate = 0.03, epochs = 300, n_iter_no_change = 300";
    let stopped = training_error(&sample, &format!("{pairs}, early_stopping = true, validation_fraction = 0.3"));
    assert!(training_error(&sample, pairs) < 0.2 && stopped > 0.3);
}

#[test]
fn more_restarts_never_fit_worse_and_a_fit_repeats() {
    let inputs = (0..20).map(|step| vec![f64::from(step) / 10.0 - 1.0]).collect_vec();
    let targets = inputs.iter().map(|input| 100.0 * input[0] * input[0]).collect_vec();
    let residual = |restarts| {
        let recipe = Recipe { hidden: vec![2], rate: 0.05, epochs: 60, restarts, ..Recipe::default() };
        let predicted = regress(&inputs, &targets, &recipe, 3).unwrap().predict(&inputs);
        predicted.iter().zip(&targets).map(|(guess, target)| (guess - target).powi(2)).sum::<f64>()
    };
    let residuals = [1, 2, 4, 12].map(residual);
    assert!(residuals.is_sorted_by(|a, b| a >= b) && residuals[3] < residuals[0], "{residuals:?}");
    assert_eq!(residual(2), residuals[1]);
}

#[test]
fn divergence_and_huge_networks_are_errors() {
    let sample = sample(&[|a, b| a + b]);
    let refusal = |pairs| fitted(&sample, pairs).unwrap_err().to_string();
    assert!(refusal("hidden = 4, activation = 'linear', solver = 'sgd', learning_rate = 1e3").contains("diverged"));
    assert!(refusal("hidden = '100000/100000'").contains("limit"));
}
