//! What holds for every learner, on any data.

use std::cell::Cell;

use itertools::Itertools;
use proptest::prelude::*;
use rand::RngExt;

use super::*;
use crate::error::ErrorKind;
use crate::numerics::random::stream;

const RECIPES: [&str; 16] = [
    "linear",
    "linear penalty=lasso alpha=0.01 scaling=range",
    "glm",
    "logistic class_weight=balanced missing_as_level=false",
    "bayes",
    "bayes structure=tan missing_as_level=false",
    "svm",
    "svm kernel=linear class_weight=balanced scaling=range",
    "knn weights=distance",
    "tree min_samples_leaf=3",
    "tree max_features=1 missing_as_level=false",
    "forest n_estimators=5 class_weight=balanced",
    "boosting n_estimators=10 learning_rate=0.3",
    "boosting n_estimators=10 learning_rate=0.3 subsample=0.6 max_features=sqrt max_depth=none class_weight=balanced",
    "mlp hidden=4 epochs=15 batch_size=32 learning_rate=0.05",
    "knn metric=manhattan n_neighbors=40",
];

fn recipes_for(task: Task) -> impl Iterator<Item = &'static str> {
    RECIPES.into_iter().filter(move |text| recipe(text).0.supports(task))
}

/// Missing cells, a time, an outlier, a nearly constant column and text. A target of 0 classes is two quantities.
fn messy(seed: u64, height: usize, classes: usize) -> (Vec<Column>, Vec<Column>) {
    let mut stream = stream(seed, "messy");
    let mut draws = |most: usize| (0..height).map(|_| stream.random_range(0..most)).collect_vec();
    let columns = vec![
        numbers("holes", draws(5).into_iter().map(|draw| if draw == 0 { f64::NAN } else { draw as f64 })),
        numbers("time", draws(1000).into_iter().map(|draw| 1.7e9 + draw as f64 + 0.5)),
        numbers("outlier", draws(30).into_iter().map(|draw| if draw == 0 { 1e300 } else { draw as f64 / 7.0 })),
        numbers("last", (0..height).map(|row| f64::from(row + 1 == height))),
        texts("text", draws(4).into_iter().map(|draw| ["", "a", "b", "c"][draw])),
    ];
    let mut target = |name, most| {
        numbers(name, draws(most).into_iter().zip(0..).map(|(draw, row)| if row == 0 { -1.0 } else { draw as f64 }))
    };
    (columns, if classes == 0 { vec![target("y", 50), target("z", 3)] } else { vec![target("y", classes)] })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..crate::testing::seeded() })]

    #[test]
    fn predictions_are_finite_and_repeat_on_messy_data(seed: u64, training in 1..40usize, classes in 0..5usize) {
        let (columns, targets) = messy(seed, training + 5, classes);
        let [shared, fresh] = [(); 2].map(|()| sample(&columns, &targets, classes > 0, training));
        // One sample has met the learners in the opposite order, so shared work must not change a result.
        let earlier = recipes_for(fresh.task()).collect_vec().into_iter().rev().map(|recipe| predict(recipe, &fresh, 0..training));
        for (recipe, earlier) in recipes_for(shared.task()).zip(earlier.collect_vec().into_iter().rev()) {
            let predicted = predict(recipe, &shared, 0..training);
            prop_assert_eq!(predicted.width(), shared.target().names().len());
            prop_assert!(predicted.cells().iter().all(|cell| cell.is_finite()), "{recipe}: {predicted:?}");
            let are_shares = |row: &[f64]| (row.iter().sum::<f64>() - 1.0).abs() < 1e-5 && row.iter().all(|share| *share >= 0.0);
            prop_assert!(classes == 0 || predicted.rows().all(are_shares), "{recipe}: {predicted:?}");
            prop_assert_eq!(predicted, earlier, "{}", recipe);
        }
    }

    #[test]
    fn a_full_tree_recalls_its_training_rows(seed: u64, height in 2..300usize) {
        let (mut columns, targets) = messy(seed, height, 0);
        columns.push(numbers("distinct", (0..height).map(|row| (row as f64).sin())));
        let sample = sample(&columns, &targets, false, height);
        let Target::Values { values, .. } = sample.target() else { unreachable!() };
        assert_near(predict("tree", &sample, 0..height).cells().to_vec(), values.cells(), 1e-9, "tree");
    }

    /// Training rows get the scores of the fit, and other rows descend the trees.
    #[test]
    fn boosted_trees_send_rows_where_their_bins_went(seed: u64, height in 2..600usize) {
        let (columns, targets) = messy(seed, height, 0);
        let sample = sample(&columns, &targets, false, height);
        let model = fit("boosting n_estimators=2 max_depth=5", &sample).unwrap();
        let [fitted, descended] = [sample.training(), &sample.rows((0..height).collect())].map(|rows| model.predict(rows, Stop::NEVER).unwrap());
        prop_assert_eq!(fitted, descended);
    }
}

#[test]
fn validation_rows_change_no_model() {
    let (columns, targets) = messy(1, 60, 3);
    let spoil = |column: &Column| match &column.cells {
        Feature::Numeric(cells) => numbers(&column.name, cells[..50].iter().copied().chain([2.0; 10])),
        Feature::Categorical { codes, levels } => {
            let spelled = [""].into_iter().chain(levels.iter().map(String::as_str)).collect_vec();
            texts(&column.name, codes[..50].iter().map(|code| spelled[*code as usize]).chain(["other"; 10]))
        }
    };
    let spoiled = sample(&columns.iter().map(spoil).collect_vec(), &[spoil(&targets[0])], true, 40);
    let original = sample(&columns, &targets, true, 40);
    for recipe in RECIPES {
        assert_eq!(predict(recipe, &original, 0..40), predict(recipe, &spoiled, 0..40), "{recipe}");
    }
}

#[test]
fn text_with_many_levels_and_missingness_are_learned() {
    let (height, training) = (700, 600);
    let town = |row: usize| row * 37 % 100;
    let label = |row: usize| town(row) % 3 == 0;
    let target = [texts("y", (0..height).map(label))];
    let towns = texts("town", (0..height).map(town));
    let holes = numbers("holes", (0..height).map(|row| if label(row) { f64::NAN } else { (row as f64).sin() }));
    for column in [towns, holes] {
        let sample = sample(std::slice::from_ref(&column), &target, true, training);
        let is_blind = |recipe: &str| column.name == "holes" && recipe.contains("missing_as_level=false");
        for recipe in RECIPES.into_iter().filter(|recipe| !is_blind(recipe)) {
            let found = classes(&predict(recipe, &sample, training..height));
            let right = found.iter().zip(training..).filter(|(class, row)| (**class == 1) == label(*row)).count();
            assert!(right >= 95, "{recipe} on {}: {right}", column.name);
        }
    }
}

#[test]
fn a_fit_or_its_prediction_ends_when_asked_and_spoils_no_shared_work() {
    let (columns, targets) = messy(2, 80, 2);
    for text in RECIPES {
        let [stopped, fresh] = [(); 2].map(|()| sample(&columns, &targets, true, 70));
        let ((learner, settings), asked) = (recipe(text), Cell::new(0));
        let stop = Stop(&|| asked.replace(asked.get() + 1) > 0);
        let outcome =
            learner.fit(&stopped, &settings, 0, stop).and_then(|model| model.predict(stopped.training(), stop));
        assert_eq!(outcome.err().map(|error| error.kind()), Some(ErrorKind::Interrupted), "{text}");
        assert_eq!(predict(text, &stopped, 0..70), predict(text, &fresh, 0..70), "{text}");
    }
}

/// At the optimum of ε-regression with a large C, no residual lies outside the tube. The size makes the solver shrink.
#[test]
fn a_support_vector_fit_stays_within_its_tube() {
    let inputs = (0..600).map(|row| f64::from(row) / 100.0 + 0.001).collect_vec();
    let outputs = inputs.iter().map(|input| (2.0 * input).sin()).collect_vec();
    let sample = sample(&[numbers("x", inputs)], &[numbers("y", outputs.clone())], false, 600);
    assert_near(predict("svm C=1000 epsilon=0.02 gamma=2", &sample, 0..600).column(0), &outputs, 0.0211, "svm");
}

/// The rows fill several blocks, and the level of `late` differs from that in the first.
#[test]
fn least_squares_on_many_rows_finds_the_plane() {
    let (wave, late) = (|row: usize| (row as f64).sin(), |row: usize| 1e6 + f64::from(row > 4000));
    let outputs = (0..5000).map(|row| 3.0 * wave(row) - 7.0 * (late(row) - 1e6)).collect_vec();
    let columns = [numbers("wave", (0..5000).map(wave)), numbers("late", (0..5000).map(late))];
    let sample = sample(&columns, &[numbers("y", outputs.clone())], false, 4500);
    for recipe in ["linear", "linear scaling=none"] {
        assert_near(predict(recipe, &sample, 0..5000).column(0), &outputs, 1e-6, recipe);
    }
}

#[test]
fn a_fit_says_whether_max_iter_cut_it_short() {
    let (columns, targets) = messy(3, 200, 2);
    let sample = sample(&columns, &targets, true, 200);
    for learner in ["logistic", "glm", "svm", "linear penalty=lasso alpha=0.001"] {
        let has_converged = |cap| fit(&format!("{learner} {cap}"), &sample).unwrap().has_converged();
        assert_eq!(["max_iter=1", "max_iter=9999", ""].map(has_converged), [false, true, true].map(Some), "{learner}");
    }
    assert_eq!(check_convergence(false, None).unwrap_err().kind(), ErrorKind::Failed);
}

#[test]
fn a_class_without_training_rows_has_no_chance() {
    let labels = texts("y", (0..21).map(|row| if row == 20 { "b" } else { ["a", "c"][row % 2] }));
    let sample = sample(&[numbers("x", (0..21).map(|row| f64::from(row).sin()))], &[labels], true, 20);
    for recipe in RECIPES {
        assert!(predict(recipe, &sample, 0..21).column(1).all(|chance| chance == 0.0), "{recipe}");
    }
}

#[test]
fn separable_classes_get_the_faint_ridge() {
    let (columns, labels) = ([numbers("x", [0.5, 1.0, 2.5, 4.0, 9.0])], [texts("y", ["a", "a", "b", "b", "b"])]);
    let sample = sample(&columns, &labels, true, 5);
    assert_near(
        predict("glm", &sample, 0..5).column(1),
        &predict("logistic C=10000", &sample, 0..5).column(1).collect_vec(),
        1e-9,
        "glm",
    );
}

#[test]
fn more_columns_than_rows_are_fitted_exactly() {
    let mut stream = stream(0, "wide");
    let columns = (0..1600).map(|at| numbers(&format!("x{at}"), (0..8).map(|_| stream.random()))).collect_vec();
    let outputs = [3.0, 1.0, 4.0, 1.5, 9.0, 2.0, 6.0, 5.0];
    for width in [20, 1600] {
        let sample = sample(&columns[..width], &[numbers("y", outputs)], false, 8);
        assert_near(predict("linear", &sample, 0..8).column(0), &outputs, 1e-3, "linear");
    }
}
