use super::*;
use crate::study::{Procedure, Study};

fn study(factors: &str, rest: &str) -> Result<Study> {
    format!("[factors]\n{factors}\n[trial]\ndata = 'a.csv'\ntarget = 'y'\n{rest}").parse()
}

#[test]
fn mistakes_are_named_before_anything_runs() {
    let both = "learner = ['mlp', 'knn']";
    for (factors, rest, cause) in [
        ("hidden = 3", "", "needs a `learner`"),
        ("hidden = 3", "learner = 'mlpp'", "did you mean `mlp`?"),
        ("learner = ['mlp', 'forrest']", "", "did you mean `forest`?"),
        (both, "learner = 'mlp'", "also a factor"),
        ("hiden = [3, 9]", "learner = 'mlp'", "did you mean `hidden`?"),
        ("epochs = [10, 0]", "learner = 'mlp'", "not `0`"),
        ("epochs = { levels = [5, 10], limits = [0, 99] }", "learner = 'mlp'", "not `0`"),
        ("epochs = { min = 1.0, max = 5.0 }", "learner = 'mlp'", "whole number"),
        ("epochs = 5\nmax_iter = 5", "learner = 'mlp'", "one setting"),
        ("epochs = 5\nmlp_epochs = 5", "learner = 'mlp'", "two factors set `epochs`"),
        ("learner = ['mlp', 'knn']\nhidden = [3, 9]", "", "when = 'learner == \"mlp\"'"),
        ("subsample_size = [10, 100]", "learner = 'mlp'", "share of the training rows"),
        (both, "holdout = 20", "share of the rows"),
        (both, "timeout = 'soon'", "soon"),
        (both, "[outer]\nsplit = [0.5, 1.0]", "share of the rows"),
        (both, "split = 0.8\n[outer]\nfold = 5", "leave out `split`"),
        (both, "[outer]\nfold = [3, 5]", "number of folds"),
        (both, "[outer]\nsubsample_size = [0.5, 1.0]", "not noise"),
        (both, "[outer]\nsplits = [0.5, 0.6]", "did you mean `split`?"),
        (both, "[goal]\nmetric = 'logloss'", "did you mean `log_loss`?"),
        (both, "[baseline]", "`learner` is missing"),
        ("hidden = [3, 9]", "learner = 'mlp'\n[baseline]\nhidden = 'wide'", "not `wide`"),
    ] {
        let message = study(factors, rest).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains("study.toml:"), "{factors} {rest}\n{message}");
    }
}

#[test]
fn a_baseline_takes_defaults_and_may_leave_the_levels() {
    let factors = "learner = ['mlp', 'knn']\nsubsample_size = [0.2, 0.5]
        mlp_hidden = { levels = [3, 9], when = 'learner == \"mlp\"' }
        epochs = { levels = [5, 10], when = 'learner == \"mlp\"' }";
    let study = study(factors, "[baseline]\nlearner = 'mlp'\nmlp_hidden = '20/10'").unwrap();
    let (Some(Procedure::Learner(trial)), Some(baseline)) = (&study.procedure, &study.baseline) else { unreachable!() };
    let (learner, settings) = trial.model(&study.space, baseline).unwrap();
    assert_eq!((learner, settings.into_iter().collect()), (Learner::Mlp, vec![("hidden".into(), "20/10".into())]));
    assert_eq!(trial.plan(&study.space, baseline, &study.outer, &study.outer.points(0)[0]).subsample, 0.5);
}

#[test]
fn each_metric_knows_its_direction() {
    let goal = |text| study("hidden = 3", &format!("learner = 'mlp'\n[goal]\n{text}")).unwrap().goal;
    let direction = |text| goal(text).resolve(&[]).unwrap().direction;
    assert_eq!(direction("metric = 'ks_decile'"), Direction::Maximize);
    assert_eq!(direction("metric = 'train_r2'"), Direction::Maximize);
    assert_eq!(direction("metric = 'mallows_cp'"), Direction::Minimize);
    assert_eq!(direction("metric = 'relative_error_mean'"), Direction::Target);
    assert_eq!(goal("").resolve(&["rmse", "mse"]).unwrap().metric, "rmse");
}
