//! Data sets, their encoding, and settings.

use itertools::Itertools;

use super::*;

#[test]
fn the_target_decides_the_task() {
    let task = |cell: fn(f64) -> f64| {
        Target::new(&[numbers("y", (0..100).map(f64::from).map(cell))], None).map(|target| target.task()).ok()
    };
    assert_eq!(task(|row| row % 2.0 + 0.5), Some(Task::Binary));
    assert_eq!(task(|row| row % 10.0), Some(Task::Multiclass));
    assert_eq!(task(|row| row % 11.0), Some(Task::Regression));
    assert_eq!(task(|row| row % 3.0 / 2.0), Some(Task::Regression));
    assert_eq!(task(|_| 1.0), None);
}

#[test]
fn classes_that_are_numbers_are_sorted_by_size() {
    let target = Target::new(&[numbers("y", [10.0, -0.0, 2.0, 0.0, 10.0])], Some(true)).unwrap();
    let Target::Classes { names, labels } = target else { unreachable!() };
    assert_eq!((names.join(" "), labels), ("0 2 10".into(), vec![2, 0, 1, 0, 2]));
}

#[test]
fn other_rows_are_encoded_by_the_training_rows() {
    let columns = [
        numbers("x", [1.0, 5.0, f64::NAN, 3.0, 9.0, f64::NAN, 1.0]),
        texts("colour", ["red", "7", "7", "", "blue", "", "pink"]),
    ];
    let sample = sample(&columns, &[numbers("y", [0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0])], true, 4);
    let encoded = |missing_as_level| {
        sample.rows(vec![4, 5, 6]).matrix(Encoding { scaling: Scaling::Range, missing_as_level }).cells().to_vec()
    };
    assert_eq!(encoded(true), [[2.0, 0.0, 0.0, 0.0, 0.0], [0.5, 1.0, 0.0, 0.0, 1.0], [0.0; 5]].concat());
    assert_eq!(encoded(false), [[2.0, 0.0, 0.0], [0.5, 0.0, 1.0], [0.0; 3]].concat());
}

/// Each level has two rows and the target is noise, so a training row's own target would make up half its level's mean.
#[test]
fn level_means_do_not_leak_the_target() {
    let noise = (0..2000).map(|row| (f64::from(row).powi(2)).sin()).collect_vec();
    let sample = sample(&[texts("pair", (0..2000).map(|row| row / 2))], &[numbers("y", noise.clone())], false, 2000);
    let coded = sample.training().matrix(Encoding { scaling: Scaling::ZScore, missing_as_level: true });
    let covariance = coded.column(0).zip(noise).map(|(code, target)| f64::from(code) * target).sum::<f64>() / 2000.0;
    assert!(covariance.abs() < 0.06, "{covariance}");
}

#[test]
fn wrong_settings_are_named_without_data() {
    let refusal = |text| {
        let (learner, settings) = recipe(text);
        learner.check_all(&settings).unwrap_err().to_string()
    };
    let unknown = refusal("forest max_dept=3");
    assert!(unknown.contains("did you mean `max_depth`") && unknown.contains("`n_estimators`"), "{unknown}");
    assert_eq!(refusal("svm C=0"), "setting `C` must be a number above 0, not `0`");
    assert!(refusal("svm kernel=radial").contains("\"rbf\", \"linear\""));
    assert!(refusal("tree min_samples_split=1").contains("at least 2"));
    assert!(refusal("knn n_neighbors=2.5").contains("whole number"));
    assert!(Learner::Tree.check("max_depth", &"None".into()).is_ok());
    assert!(Learner::Tree.check("C", &Value::Absent).is_ok());
}

#[test]
fn settings_that_do_not_suit_the_target_are_refused() {
    let columns = [numbers("x", [0.5, 1.5, 3.0, 4.0])];
    let [quantities, classes] =
        [false, true].map(|classify| sample(&columns, &[numbers("y", [0.0, 1.0, 0.0, 1.0])], classify, 4));
    for (recipe, sample, cause) in [
        ("logistic", &quantities, "predicts classes"),
        ("tree criterion=gini", &quantities, "squared_error"),
        ("glm family=gamma", &quantities, "values above 0"),
        ("glm link=probit", &quantities, "is for classes"),
        ("glm family=poisson", &classes, "binomial"),
    ] {
        let refusal = fit(recipe, sample).err().unwrap().to_string();
        assert!(refusal.contains(cause), "{recipe}: {refusal}");
    }
}

#[test]
fn the_manual_names_every_setting() {
    let manual = include_str!("../../../docs/learners.md");
    for learner in Learner::ALL.into_iter().filter(|learner| *learner != Learner::Mlp) {
        for name in learner.settings() {
            assert!(manual.contains(&format!("`{name}`")), "{learner}: {name}");
        }
    }
}
