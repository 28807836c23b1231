//! Expected values come from scikit-learn, SciPy and statsmodels, on the same formulas for the data.

use super::*;

const ROWS: usize = 40;

fn score(target: &Target, predicted: &Matrix<f64>) -> Scores {
    let scores = Scores::new(target, predicted, &Yardstick::of(target));
    assert!(scores.values.keys().all(|name| Metric::named(name).unwrap().applies_to(target.task())));
    scores
}

fn classes(count: usize, label: impl Fn(usize) -> usize) -> Target {
    let names = (0..count).map(|class| class.to_string()).collect();
    Target::Classes { names, labels: (0..ROWS).map(|row| label(row) as u32).collect() }
}

fn quantities(values: Matrix<f64>) -> Target {
    Target::Values { names: (0..values.width()).map(|at| at.to_string()).collect(), values }
}

fn two_columns(chance: impl Fn(usize) -> f64) -> Matrix<f64> {
    Matrix::from_fn(ROWS, 2, |row, class| if class == 1 { chance(row) } else { 1.0 - chance(row) })
}

fn event(row: usize) -> usize {
    usize::from(row * 7 % 10 < 3)
}

fn chance(row: usize) -> f64 {
    (row * 13 % 17 + 6 * event(row)) as f64 / 22.0
}

fn actual(row: usize, output: usize) -> f64 {
    [row as f64 - 7.5, (100 + row * row % 23) as f64][output]
}

fn guess(row: usize, output: usize) -> f64 {
    actual(row, output) + [(row * 5 % 7) as f64 - 2.5, ((row * 3 % 11) as f64 - 5.0) / 4.0][output]
}

#[track_caller]
fn assert_values(found: &IndexMap<&str, f64>, expected: &[(&str, f64)]) {
    for (name, value) in expected {
        assert!((found[name] - value).abs() < 1e-9, "{name} is {}, not {value}", found[name]);
    }
}

#[test]
fn two_classes_with_tied_scores() {
    let scores = score(&classes(2, event), &two_columns(chance));
    let expected = [
        ("error", 0.35),
        ("accuracy", 0.65),
        ("balanced_accuracy", 0.6309523809523809),
        ("log_loss", 0.4739614086082552),
        ("auc", 0.8318452380952381),
        ("gini", 0.6636904761904762),
        ("ks", 0.5595238095238095),
        // The four highest scores are four of the twelve events.
        ("lift", 10.0 / 3.0),
        ("ks_decile", 1.0 / 3.0),
    ];
    assert_values(&scores.values, &expected);
    assert_eq!((scores.roc[0], scores.roc[scores.roc.len() - 1]), ([0.0, 0.0], [1.0, 1.0]));
}

#[test]
fn a_constant_score_has_no_skill() {
    let scores = score(&classes(2, event), &two_columns(|_| 0.3));
    assert_values(&scores.values, &[("auc", 0.5), ("ks", 0.0), ("lift", 1.0), ("ks_decile", 0.0)]);
}

#[test]
fn a_single_class_leaves_ranking_metrics_undefined() {
    let scores = score(&classes(2, |_| 0), &two_columns(|_| 0.3));
    assert!(["auc", "ks", "lift"].iter().all(|name| scores.values[name].is_nan()) && scores.roc.is_empty());
    assert_eq!(scores.values["error"], 0.0);
}

#[test]
fn the_positive_class_is_named_so_or_is_the_rarer() {
    let positive = |names: [&'static str; 2], rarer: u32| {
        let labels = vec![rarer, 1 - rarer, 1 - rarer];
        names[Yardstick::of(&Target::Classes { names: names.map(String::from).into(), labels }).positive]
    };
    assert_eq!([["0", "1"], ["No", "Yes"], ["false", "true"]].map(|names| positive(names, 0)), ["1", "Yes", "true"]);
    assert_eq!([positive(["bad", "good"], 0), positive(["1", "2"], 1)], ["bad", "2"]);
}

#[test]
fn three_classes() {
    let label = |row: usize| (row * row + row / 4) % 3;
    let odds = |row: usize, class: usize| (1 + row * (class + 2) % 5 + 2 * usize::from(label(row) == class)) as f64;
    let predicted = Matrix::from_fn(ROWS, 3, |row, class| odds(row, class) / (0..3).map(|c| odds(row, c)).sum::<f64>());
    let expected = [
        ("error", 0.275),
        ("balanced_accuracy", 0.713903743315508),
        ("log_loss", 0.761601445270154),
        ("auc", 0.9511875078503529),
    ];
    assert_values(&score(&classes(3, label), &predicted).values, &expected);
}

#[test]
fn one_output_and_two() {
    let scores = |width| score(&quantities(Matrix::from_fn(ROWS, width, actual)), &Matrix::from_fn(ROWS, width, guess));
    let expected = [
        ("rmse", 2.0976176963403033, 1.4426084482207358),
        ("mse", 4.4, 2.51015625),
        ("mae", 1.825, 1.253125),
        ("r2", 0.9669793621013133, 0.9738031631220587),
        ("max_error", 3.5, 3.5),
        ("relative_error_mean", 0.06799844303955582, 0.033866229530938985),
        ("relative_error_std", 1.1753992253978995, 0.5914175989207971),
        ("relative_error_abs", 0.463993086247274, 0.2351655600174433),
    ];
    let (one, two) = (scores(1), scores(2));
    assert_values(&one.values, &expected.map(|(name, value, _)| (name, value)));
    assert_values(&two.of_outputs[0], &expected.map(|(name, value, _)| (name, value)));
    assert_values(&two.values, &expected.map(|(name, _, value)| (name, value)));
    assert_values(&two.values, &[("scaled_mse", 0.0024036892075754253)]);
    assert_eq!((one.values.keys()[0], two.values.keys()[0]), ("rmse", "scaled_mse"));
}

#[test]
fn criteria_of_a_straight_line_and_of_a_logistic_curve() {
    let line = Matrix::from_fn(ROWS, 1, |row, _| -7.157317073170721 + 1.0080675422138834 * row as f64);
    let scores = score(&quantities(Matrix::from_fn(ROWS, 1, guess)), &line);
    let expected = [("aic", 174.35573715891837), ("adjusted_r2", 0.9695427467437283)];
    assert_values(&scores.penalised(2).into_iter().collect(), &expected);
    assert!((scores.residual_variance(2).unwrap() - 4.359291991705343).abs() < 1e-9);
    assert!((scores.mallows_cp(2, 4.159438234045562).unwrap() - 3.825833769788943).abs() < 1e-9);

    let curve = two_columns(|row| 1.0 / (1.0 + (4.14183826258391 - 6.467538856114971 * chance(row)).exp()));
    assert_values(
        &score(&classes(2, event), &curve).penalised(2).into_iter().collect(),
        &[("aic", 38.321706578266884)],
    );
}
