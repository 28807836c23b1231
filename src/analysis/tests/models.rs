use std::f64::consts::PI;

use approx::assert_abs_diff_eq;
use itertools::Itertools;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::{advice_on, analyse, factorial, scattered, simulated, table};
use crate::analysis::advice::Topic;
use crate::analysis::{Analysis, Trust};
use crate::numerics::distributions::normal_cdf;
use crate::numerics::random::stream;
use crate::space::Value;
use crate::stats::GoalSpec;
use crate::study::{AnalysisSpec, SurrogateKind};

const ABC: [&str; 3] = ["a", "b", "c"];

fn optimum(analysis: &Analysis) -> Vec<f64> {
    analysis.predicted_optimum.as_ref().unwrap().factors.config.iter().filter_map(Value::as_f64).collect()
}

#[test]
fn importances_find_the_factor_of_mean_that_of_std_and_the_idle_one() {
    let results = simulated(&ABC, factorial(&[1.0, 2.0, 3.0], 3), 8, |x, noise| {
        10.0 + 2.0 * x[0] + 0.05 * 3f64.powf(x[1]) * noise
    });
    let analysis = analyse(&results, "");
    let importance = &analysis.importance;
    assert!(importance.mean["a"] > 0.95 && importance.std["b"] > 0.9, "{importance:?}");
    assert!(importance.mean_is_clear && importance.std_is_clear);
    assert_eq!(advice_on(&analysis, Topic::Droppable).unwrap(), ["c"]);
    assert_eq!(advice_on(&analysis, Topic::Boundary).unwrap().into_iter().sorted().collect_vec(), ["a", "b"]);
    assert_eq!(optimum(&analysis)[..2], [1.0, 1.0]);
}

#[test]
fn importances_are_the_shares_of_the_sums_of_squares_with_interactions() {
    let results = simulated(&ABC, factorial(&[-1.0, 1.0], 3), 2, |x, _| 3.0 * x[0] + 2.0 * x[1] * x[2]);
    let importance = analyse(&results, "").importance;
    for (name, share) in [("a", 9.0 / 17.0), ("b", 4.0 / 17.0), ("c", 4.0 / 17.0)] {
        assert_abs_diff_eq!(importance.mean[name], share, epsilon = 1e-9);
    }
    assert_eq!(importance.interactions[0].factors.iter().sorted().join(""), "bc");
    assert_abs_diff_eq!(importance.interactions[0].mean, 4.0 / 17.0, epsilon = 1e-9);
    assert!(!importance.std_is_clear && importance.std.values().all(|share| *share == 0.0));
}

#[test]
fn the_smallest_design_shows_a_pure_interaction() {
    let results = simulated(&["a", "b"], factorial(&[-1.0, 1.0], 2), 3, |x, noise| x[0] * x[1] + 0.01 * noise);
    let analysis = analyse(&results, "");
    assert_abs_diff_eq!(analysis.importance.mean["a"], 0.5, epsilon = 0.01);
    assert!(analysis.importance.interactions[0].mean > 0.49);
    assert_abs_diff_eq!(analysis.interactions[0].mean[0][1].unwrap(), -1.0, epsilon = 0.05);
}

/// Ishigami and Homma (1990), whose total effects are 0.558, 0.442 and 0.244.
#[test]
fn a_process_finds_the_total_effects_of_the_ishigami_function() {
    let results = simulated(&ABC, scattered(200, 3, &mut stream(1, "settings")), 1, |x, _| {
        let [a, b, c] = [x[0], x[1], x[2]].map(|unit| PI * (2.0 * unit - 1.0));
        a.sin() + 7.0 * b.sin().powi(2) + 0.1 * c.powi(4) * a.sin()
    });
    let analysis = analyse(&results, "");
    assert_eq!(analysis.models.unwrap().mean.kind, SurrogateKind::Gp);
    for (name, total) in [("a", 0.558), ("b", 0.442), ("c", 0.244)] {
        assert_abs_diff_eq!(analysis.importance.mean[name], total / 1.244, epsilon = 0.05);
    }
    assert!(analysis.importance.std.is_empty());
}

#[test]
fn the_predicted_optimum_lies_between_the_levels_and_is_marked_as_not_run() {
    let bowl = |x: &[f64], noise: f64| 1.0 + (x[0] - 0.3).powi(2) + (x[1] - 0.8).powi(2) + 0.001 * noise;
    let analysis = analyse(&simulated(&["a", "b"], factorial(&[0.0, 0.5, 1.0], 2), 4, bowl), "");
    let (best, models) = (analysis.predicted_optimum.as_ref().unwrap(), analysis.models.as_ref().unwrap());
    assert_eq!((optimum(&analysis), best.run, best.trusted), (vec![0.3, 0.8], false, true));
    assert_eq!((models.mean.kind, models.mean.trust), (SurrogateKind::Quadratic, Trust::Good));
    let surface = &analysis.surfaces[0];
    let corner = if surface.axes[0].factor == "a" { surface.mean[20][0] } else { surface.mean[0][20] };
    assert_abs_diff_eq!(corner.unwrap(), bowl(&[1.0, 0.0], 0.0), epsilon = 0.01);
}

#[test]
fn every_kind_of_model_learns_a_plane_and_auto_takes_the_cheapest() {
    use SurrogateKind::{Auto, Gp, Linear, Neural, Quadratic};
    let results = simulated(&ABC, scattered(40, 3, &mut stream(2, "settings")), 1, |x, _| 2.0 * x[0] - x[1]);
    for (asked, used) in [(Auto, Linear), (Linear, Linear), (Quadratic, Quadratic), (Gp, Gp), (Neural, Neural)] {
        let spec = AnalysisSpec { surrogate: asked, ..AnalysisSpec::default() };
        let analysis = Analysis::of_table(&results, &GoalSpec::default(), &spec).unwrap();
        let model = analysis.models.unwrap().mean;
        assert!(model.kind == used && model.cv_r2.unwrap() > 0.97, "{asked:?}: {:?}", model.cv_r2);
        assert_abs_diff_eq!(analysis.importance.mean["a"], 0.8, epsilon = 0.05);
    }
}

#[test]
fn models_of_pure_noise_are_called_poor() {
    for (count, seeds) in [(20, 1), (40, 3), (120, 1)] {
        let analysis =
            analyse(&simulated(&ABC, scattered(count, 3, &mut stream(3, "settings")), seeds, |_, noise| noise), "");
        assert_eq!(analysis.models.as_ref().unwrap().mean.trust, Trust::Poor);
        assert!(!analysis.importance.mean_is_clear && !analysis.predicted_optimum.as_ref().unwrap().trusted);
        assert_eq!((advice_on(&analysis, Topic::Droppable), advice_on(&analysis, Topic::Boundary)), (None, None));
    }
}

#[test]
fn the_effect_of_a_seed_is_credited_to_no_factor() {
    // `b` does nothing, but its second level met later seeds, which give far higher results.
    let trials = itertools::iproduct!(0..4, 0..2, 0..3).map(|(a, b, draw)| {
        let seed = draw + b;
        (vec![Value::Int(a), Value::Int(b)], seed, (a + 100 * seed) as f64)
    });
    let analysis = analyse(&table(&["a", "b"], trials), "");
    assert_abs_diff_eq!(analysis.importance.mean["a"], 1.0, epsilon = 1e-6);
    assert_abs_diff_eq!(analysis.seeds.unwrap().shared_variance.unwrap(), 1.0, epsilon = 1e-6);
}

#[test]
fn one_diverged_trial_does_not_hide_what_matters() {
    let diverging = |x: &[f64], noise: f64| if x == [1.0, 2.0, 3.0] { 1e12 * noise.abs() } else { x[0] + 0.01 * noise };
    let analysis = analyse(&simulated(&ABC, factorial(&[0.0, 1.0, 2.0, 3.0], 3), 3, diverging), "");
    assert_eq!(analysis.models.unwrap().mean.transform, "asinh");
    assert_eq!(analysis.importance.mean.keys().next().unwrap(), "a");
}

#[test]
fn confounded_factors_are_named_and_neither_is_dropped() {
    let settings = factorial(&[0.0, 1.0, 2.0], 2).into_iter().map(|x| vec![x[0], x[0], x[1]]).collect();
    let analysis = analyse(&simulated(&ABC, settings, 3, |x, noise| x[1] + 0.01 * noise), "");
    assert_eq!(advice_on(&analysis, Topic::Confounded).unwrap(), ["a", "b"]);
    assert_abs_diff_eq!(analysis.importance.mean["a"], analysis.importance.mean["b"], epsilon = 0.01);
    assert_eq!(advice_on(&analysis, Topic::Droppable), None);
}

#[test]
fn the_optimum_keeps_a_conditional_factor_of_a_table_empty() {
    let sgd = [0.0, 0.5, 0.9].map(|momentum| (Value::from("sgd"), Value::Float(momentum), 2.0 - momentum));
    let optimisers = sgd.into_iter().chain([(Value::from("adam"), Value::Absent, 0.5)]);
    let trials = itertools::iproduct!(optimisers, 1..4, 0..2)
        .map(|((name, momentum, y), depth, seed)| (vec![name, momentum, Value::Int(depth)], seed, y + depth as f64));
    let analysis = analyse(&table(&["optimiser", "momentum", "depth"], trials), "");
    assert_eq!(analysis.predicted_optimum.unwrap().factors.text(), "optimiser=adam depth=1");
}

#[test]
fn the_optimum_stays_clear_of_where_trials_fail() {
    let failing = |x: &[f64], noise: f64| if x[0] + x[1] > 1.7 { f64::NAN } else { 0.001 * noise - x[0] - x[1] };
    let analysis = analyse(&simulated(&["a", "b"], factorial(&[0.0, 0.5, 1.0], 2), 3, failing), "");
    assert!(optimum(&analysis).iter().any(|value| *value < 0.75));
}

/// The figures are those of statsmodels' `ols("y ~ C(a) + C(b)")`, at the average of the other factor.
#[test]
fn level_means_are_adjusted_for_an_unbalanced_design() {
    let cells = [
        (0, 0, 1.0),
        (0, 1, 2.5),
        (0, 2, 2.9),
        (1, 1, 4.0),
        (1, 2, 5.2),
        (1, 3, 6.1),
        (0, 3, 4.4),
        (2, 3, 7.0),
        (2, 2, 6.6),
    ];
    let trials = cells.map(|(a, b, y)| (vec![Value::Int(a), Value::Int(b)], 0, y));
    let analysis = analyse(&table(&["a", "b"], trials), "");
    let level = &analysis.main_effects[0].levels[2];
    assert_abs_diff_eq!(level.mean, 6.185185, epsilon = 1e-5);
    assert_abs_diff_eq!(level.mean_interval.unwrap()[0], 5.324961, epsilon = 1e-5);
}

#[test]
fn a_complete_factorial_shows_effects_that_no_model_follows() {
    let results = simulated(&ABC, factorial(&[-1.0, 1.0], 3), 3, |x, noise| x[0] * x[1] * x[2] + 0.01 * noise);
    let importance = analyse(&results, "").importance;
    assert!(importance.mean_is_clear && importance.mean.values().all(|share| (share - 1.0 / 3.0).abs() < 0.01));
}

#[test]
fn the_range_of_new_results_holds_about_eight_in_ten() {
    type Truth = fn(&[f64]) -> (f64, f64);
    let all_alike: Truth = |_| (0.0, 1.0);
    let narrow_dip: Truth = |x| (1.0 - (-30.0 * (x[0] - 0.5).powi(2)).exp(), 0.02 + x[1].powi(4));
    for truth in [all_alike, narrow_dip] {
        let covered = (0..40).map(|study| {
            let mut draws = stream(study, "study");
            let trials = itertools::iproduct!(scattered(9, 2, &mut draws), 0..5).map(|(x, seed)| {
                let (mean, std) = truth(&x);
                (x.into_iter().map(Value::Float).collect(), seed, mean + std * draws.sample::<f64, _>(StandardNormal))
            });
            let winner = analyse(&table(&["a", "b"], trials), "").recommended.unwrap();
            let (mean, std) = truth(&winner.factors.config.iter().filter_map(Value::as_f64).collect_vec());
            let [low, high] = winner.new_seed.unwrap().map(|end| normal_cdf((end - mean) / std));
            high - low
        });
        assert_abs_diff_eq!(covered.sum::<f64>() / 40.0, 0.8, epsilon = 0.1);
    }
}

#[test]
fn the_optimum_leaves_idle_factors_as_recommended() {
    let bowl = |x: &[f64], noise: f64| (x[0] - 0.25).powi(2) + 0.0005 * noise;
    let analysis = analyse(&simulated(&ABC, factorial(&[0.0, 0.5, 1.0], 3), 3, bowl), "");
    let winner = analysis.configurations[0].factors.config.iter().filter_map(Value::as_f64).collect_vec();
    assert_eq!(optimum(&analysis), [0.25, winner[1], winner[2]]);
}

#[test]
fn blocks_are_taken_out_where_nothing_was_repeated() {
    // `b` does nothing, but most runs at its second level lie in the second block.
    let trials = itertools::iproduct!(0..6, 0..2).map(|(a, b)| {
        let block = if a % 3 == 0 { 1 - b } else { b };
        (vec![Value::Int(a), Value::Int(b)], block, (a + 20 * block) as f64)
    });
    assert_abs_diff_eq!(analyse(&table(&["a", "b"], trials), "").importance.mean["a"], 1.0, epsilon = 1e-9);
}

#[test]
fn importances_of_clustered_configurations_are_called_rough() {
    let mut settings = scattered(60, 3, &mut stream(4, "settings"));
    let truth = |x: &[f64], noise: f64| x[0] + 0.001 * noise;
    assert!(!analyse(&simulated(&ABC, settings.clone(), 1, truth), "").importance.is_rough);
    settings[6..].iter_mut().flatten().for_each(|value| *value *= 0.1);
    let analysis = analyse(&simulated(&ABC, settings, 1, truth), "");
    assert!(analysis.importance.is_rough && advice_on(&analysis, Topic::Droppable).is_none());
}

#[test]
fn a_count_of_one_is_no_boundary_to_go_below() {
    let trials = itertools::iproduct!(1..4, 2..5).map(|(a, b)| (vec![Value::Int(a), Value::Int(b)], 0, (a + b) as f64));
    assert_eq!(advice_on(&analyse(&table(&["a", "b"], trials), ""), Topic::Boundary).unwrap(), ["b"]);
}
