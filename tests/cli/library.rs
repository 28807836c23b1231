//! The library, as a program uses it.

use approx::assert_relative_eq;
use rand::{RngExt, SeedableRng};
use robust_doe::{ErrorKind, Findings, OnChange, Score, Trial, Tuner};
use serde_json::Value;

use crate::support::Sandbox;

fn normal(keys: [u64; 3]) -> f64 {
    let mix = |state: u64, key: u64| rand_pcg::Pcg64Mcg::seed_from_u64(state ^ key).random::<u64>();
    rand_pcg::Pcg64Mcg::seed_from_u64(keys.into_iter().fold(0, mix)).sample(rand_distr::StandardNormal)
}

fn json(findings: &Findings) -> Value {
    serde_json::from_str(&findings.to_json().unwrap()).unwrap()
}

#[test]
fn over_a_thousand_studies_of_pure_noise_the_intervals_keep_their_promise() {
    use rayon::prelude::*;
    let confirm = |study: u64| {
        let text = format!("[factors]\nx = [1, 2, 3, 4, 5, 6]\n[design]\nseed = {study}\n[baseline]\nx = 7");
        let noise = |trial: &Trial| normal([study, trial.seed, trial.number("x") as u64]);
        json(&Tuner::new(text.parse().unwrap()).tune(32, noise).unwrap())["confirmation"].take()
    };
    let confirmations: Vec<Value> = (0..1000).into_par_iter().map(confirm).collect();
    let count = |holds: &dyn Fn(&Value) -> bool| confirmations.iter().filter(|each| holds(each)).count();
    for (interval, truth) in [("mean_interval", 0.0), ("std_interval", 1.0), ("criterion_interval", 1.28)] {
        let covered = count(&|each| (each[interval][0].as_f64()..=each[interval][1].as_f64()).contains(&Some(truth)));
        assert!((930..=970).contains(&covered), "{interval} covered {covered}");
    }
    for verdict in ["verdict", "criterion_verdict"] {
        let fooled = count(&|each| each["baseline"][verdict] != "not distinguishable");
        assert!((25..=75).contains(&fooled), "{verdict} was fooled {fooled} times");
    }
    assert!(count(&|each| each["optimism"].as_f64() > Some(0.0)) > 600);
}

#[test]
fn confirmation_agrees_with_the_exact_intervals() {
    let mut tuner = Tuner::new("[factors]\nx = 1\n[outer]\nseed = 2\n[baseline]\nx = 2".parse().unwrap());
    tuner.run(|trial| trial.number("x")).unwrap();
    // Student's sleep data, which R's t.test and SciPy's nct put in these intervals.
    let first = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0];
    let second = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4];
    let sleep = |trial: &Trial| if trial.number("x") == 1.0 { first } else { second }[(trial.id as usize - 5) / 2];
    let confirmation = json(&tuner.confirm(10, sleep).unwrap())["confirmation"].take();
    for (found, expected, tolerance) in [
        (&confirmation["mean_interval"], [-0.5297804, 2.0297804], 1e-6),
        (&confirmation["baseline"]["difference_interval"], [-2.4598858, -0.7001142], 1e-6),
        (&confirmation["std_interval"], [1.230543, 3.266034], 0.03),
        (&confirmation["criterion_interval"], [1.848484, 5.480775], 0.06),
    ] {
        (0..2).for_each(|end| assert_relative_eq!(found[end].as_f64().unwrap(), expected[end], epsilon = tolerance));
    }
    assert_eq!(confirmation["baseline"]["verdict"], "better");
}

#[test]
fn the_columns_of_a_design_hold_its_trials() {
    for keys in ["", "kind = 'sobol'", "runs = 5\nreplicates = 2\nblocks = 2"] {
        let study = format!(
            "[factors]\nnet = ['a', 'b']\nrate = {{ min = 0.1, max = 0.9, when = 'net == \"b\"' }}\ndepth = [1, 2]
             [outer]\nseed = 2\nsplit = [0.6, 0.7]\n[design]\n{keys}"
        );
        let tuner = Tuner::new(study.parse().unwrap());
        let (trials, columns) = (tuner.design().unwrap(), tuner.design_columns().unwrap());
        assert_eq!(columns.len(), 5 + usize::from(keys.contains("blocks")));
        for column in columns {
            let expected = trials.iter().enumerate().map(|(at, trial)| match column.name.as_str() {
                "seed" => (trial.seed as i64).into(),
                "block" => (1 + (2 * at / trials.len()) as i64).into(),
                name => trial[name].clone(),
            });
            assert!(column.codes.iter().map(|code| column.values[*code as usize].clone()).eq(expected), "{keys}");
        }
    }
}

#[test]
fn an_interrupted_study_resumes_and_an_error_is_a_failed_trial() {
    let sandbox = Sandbox::with_study("[factors]\nx = [1, 2, 3]\n[outer]\nseed = 2");
    let open = |version| {
        let mut tuner = Tuner::open(sandbox.path("study.toml"))?;
        tuner.measuring(version, OnChange::Refuse).map(|()| tuner)
    };
    let trial =
        |trial: &Trial| if trial.number("x") == 1.0 { Err("diverged") } else { Ok([("loss", trial.number("x"))]) };
    let stopping = |asked: &Trial| if asked.id == 5 { Score::interrupted() } else { trial(asked).into() };
    assert_eq!(open("v1").unwrap().run(stopping).unwrap_err().kind(), ErrorKind::Interrupted);
    assert!(open("v2").is_err_and(|error| error.to_string().contains("the function changed")));
    let findings =
        open("v1").unwrap().workers(2).run(|asked| if asked.id < 5 { Err("repeated") } else { trial(asked) }).unwrap();
    assert_eq!(findings.best("x").as_i64(), Some(2));
    let failures: Vec<_> = findings.trials().iter().filter_map(|finished| finished.failure.as_deref()).collect();
    assert_eq!((findings.trials().len(), failures), (6, vec!["diverged"; 2]));
}
