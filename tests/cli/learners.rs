//! From a table to a confirmed model, through the binary.

use std::collections::HashMap;

use itertools::Itertools;

use crate::support::Sandbox;

type Row = HashMap<String, String>;

fn rows(text: &str) -> Vec<Row> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

fn trials(sandbox: &Sandbox) -> Vec<Row> {
    rows(&sandbox.succeeds("export study.toml").stdout)
}

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

/// 120 orders. `size` decides `late` and `cost`; the rest is the usual mess, and the last row has no targets.
fn orders() -> String {
    let line = |row: usize| {
        let (size, region) = (row * 37 % 101, ["north", "south", "", "east, far"][row % 4]);
        let weight = if row.is_multiple_of(7) { String::new() } else { (row * 13 % 17).to_string() };
        let (late, day, month) = (if size > 60 { "yes" } else { "no" }, row % 28 + 1, row / 28 + 1);
        format!("A{row:03},{day}/{month}/2025,{size},\"{region}\",{weight},EUR,{late},{}", 3 * size + row % 5)
    };
    format!(
        "order,date,size,region,weight,currency,late,cost\n{}\nA120,1/6/2025,5,north,1,EUR,,\n",
        (0..120).map(line).join("\n")
    )
}

fn study(factors: &str, trial: &str) -> Sandbox {
    let sandbox = Sandbox::with_study(&format!("[factors]\n{factors}\n[trial]\ndata = 'orders.csv'\n{trial}\n"));
    sandbox.write("orders.csv", orders());
    sandbox
}

const QUICK_NETWORK: &str = "learner = 'mlp'\nhidden = [0, 4]\nlearning_rate = 0.1\nepochs = 40";

#[test]
fn a_messy_table_becomes_a_confirmed_model_that_scores_new_rows() {
    for target in ["late", "cost"] {
        let sandbox = Sandbox::new();
        sandbox.write("orders.csv", orders());
        sandbox.succeeds(&format!("init --data orders.csv --target {target}"));
        let text = sandbox.read("study.toml");
        for part in ["Left out as constant: `currency`", "lack of a target: 1", "before scored rows in `date`"] {
            assert!(text.contains(part), "no {part} in\n{text}");
        }
        // Smaller models keep the test quick.
        sandbox.write(
            "study.toml",
            text.replace("min = 8, max = 128", "min = 2, max = 4").replace("max = 400", "max = 60"),
        );
        let analysis = sandbox.json("tune study.toml --budget 20 --confirm 2");
        assert_eq!(analysis["confirmation"]["n"], 2);
        assert!(trials(&sandbox).iter().all(|trial| trial["failure"].is_empty()));

        sandbox.write("new.csv", "cost,late,weight,Region,size,order\n285,yes,,abroad,95,B1\n15,no,3,,5,B2\n");
        let scored = rows(&sandbox.succeeds("predict study.toml new.csv").stdout);
        assert_eq!(scored.iter().map(|row| &row["order"]).collect_vec(), ["B1", "B2"]);
        if target == "late" {
            assert_eq!(scored.iter().map(|row| &row["prediction"]).collect_vec(), ["yes", "no"]);
        } else {
            assert!(number(&scored[0], "prediction") > 220.0 && number(&scored[1], "prediction") < 80.0);
        }
    }
}

#[test]
fn trials_record_every_metric_and_repeat_with_any_number_of_workers() {
    let results = |workers| {
        let sandbox = study(QUICK_NETWORK, "target = 'late'\n[outer]\nseed = 2\nfold = 2");
        let analysis = sandbox.json(&format!("run study.toml -j {workers}"));
        assert_eq!(analysis["goal"]["metric"], "error");
        let trials = trials(&sandbox);
        assert_eq!(trials.len(), 8);
        for name in ["error", "accuracy", "log_loss", "auc", "gini", "ks", "lift", "ks_decile"] {
            assert!(
                trials.iter().all(|trial| (number(trial, name) + number(trial, &format!("train_{name}"))).is_finite())
            );
        }
        assert!(sandbox.read("study.doe/journal.jsonl").contains("\"train_roc\""));
        trials.iter().map(|trial| trial["log_loss"].clone()).sorted().collect_vec()
    };
    assert_eq!(results(1), results(3));
}

#[test]
fn only_confirmation_is_scored_on_the_holdout() {
    // The latest fifth breaks the rule that holds for all other rows.
    let line = |row: i32| format!("{row},{},{}", row % 10, if row < 80 { row % 10 * 20 } else { row % 10 * 20 + 1000 });
    let sandbox = study("learner = 'linear'", "target = 'y'\ntime = 'day'\nholdout = 0.2\ntask = 'regression'");
    sandbox.write("orders.csv", format!("day,x,y\n{}\n", (0..100).map(line).join("\n")));
    assert!(sandbox.json("run study.toml")["configurations"][0]["mean"].as_f64().unwrap() < 1e-3);
    let confirmation = &sandbox.json("confirm study.toml --seeds 2")["confirmation"];
    assert!((confirmation["mean"].as_f64().unwrap() - 1000.0).abs() < 1e-3);
    assert_eq!(confirmation["measured"], "holdout");
}

#[test]
fn the_full_linear_model_has_a_cp_of_its_parameters() {
    let sandbox = study("learner = 'linear'", "target = 'cost'\nignore = ['region', 'late', 'weight']");
    sandbox.succeeds("run study.toml");
    assert!(trials(&sandbox).iter().all(|trial| (number(trial, "mallows_cp") - 2.0).abs() < 1e-6));
}

#[test]
fn several_targets_have_metrics_and_predictions_of_their_own() {
    let sandbox = study(QUICK_NETWORK, "target = ['cost', 'weight']\n[outer]\nseed = 2");
    assert_eq!(sandbox.json("run study.toml")["goal"]["metric"], "scaled_mse");
    assert!(trials(&sandbox).iter().all(|trial| number(trial, "r2.cost") > 0.8 && number(trial, "r2.weight") < 0.3));
    let scored = sandbox.succeeds("predict study.toml orders.csv");
    assert!(scored.stdout.lines().next().unwrap().ends_with("prediction_cost,prediction_weight"));
    assert!(scored.stderr.contains("Rows scored: 121. Models averaged: 2."), "{}", scored.stderr);
}

#[test]
fn mistakes_that_only_the_data_shows_stop_the_run() {
    for (factors, trial, cause) in [
        (QUICK_NETWORK, "target = 'lates'", "did you mean `late`?"),
        (QUICK_NETWORK, "target = 'order'", "121 classes in 121 rows"),
        (QUICK_NETWORK, "target = 'late'\nignore = 'wieght'", "did you mean `weight`?"),
        (QUICK_NETWORK, "target = 'late'\npositive = 'maybe'", "unknown class `maybe`"),
        (QUICK_NETWORK, "target = 'late'\ntime = 'order'", "cannot read `A000` as a date"),
        (QUICK_NETWORK, "target = 'late'\ngroup = 'region'\n[outer]\nfold = 5", "at least 5 groups"),
        (QUICK_NETWORK, "target = 'cost'\n[goal]\nmetric = 'auc'", "`auc` is not defined"),
        ("learner = ['mlp', 'logistic']", "target = 'cost'", "`logistic` cannot predict"),
    ] {
        let refusal = study(factors, trial).fails("run study.toml", 2, cause);
        assert!(refusal.stderr.contains("study.toml:"), "{}", refusal.stderr);
    }
}

#[test]
fn a_change_of_data_or_of_split_is_noticed() {
    let sandbox = study(QUICK_NETWORK, "target = 'late'");
    sandbox.fails("predict study.toml orders.csv", 2, "no trial");
    sandbox.succeeds("run study.toml");
    sandbox.write("new.csv", "size\n5\n");
    sandbox.fails("predict study.toml new.csv", 2, "lack the column `region`");
    sandbox.fails("predict study.toml new.csv -o orders.csv", 2, "overwrite");
    let text = sandbox.read("study.toml");
    sandbox.write("study.toml", format!("{text}holdout = 0.2"));
    sandbox.fails("run study.toml", 2, "holdout changed");
    sandbox.write("study.toml", text);
    sandbox.write("orders.csv", orders().replace("south", "north"));
    sandbox.fails("run study.toml", 2, "data changed");
    sandbox.fails("predict study.toml orders.csv", 2, "data changed");
}

#[test]
fn stray_text_among_numbers_is_missing() {
    let sandbox = study("learner = 'linear'", "target = 'cost'");
    sandbox.write("orders.csv", orders().replace("2025,37,", "2025,see note,").replace(",yes,224", ",yes,pending"));
    let run = sandbox.succeeds("run study.toml");
    for note in ["Regression of `cost`", "counts as missing in `cost`, `size`", "lack of a target: 2"] {
        assert!(run.stderr.contains(note), "{}", run.stderr);
    }
    sandbox.write("new.csv", "date,size,region,weight,late\n1/1/2025,lost,north,1,no\n");
    assert_eq!(rows(&sandbox.succeeds("predict study.toml new.csv").stdout).len(), 1);
}

/// A number from 0 to 1 that follows no rule.
fn luck(row: usize, column: usize) -> f64 {
    (((row * row + 7919 * column) as f64).sin() * 1000.0).rem_euclid(1.0)
}

fn coin(row: usize) -> &'static str {
    if luck(row, 0) < 0.5 { "heads" } else { "tails" }
}

fn study_of(header: &str, line: impl Fn(usize) -> String, factors: &str, trial: &str) -> Sandbox {
    let sandbox = study(factors, &format!("target = 'y'\n{trial}"));
    sandbox.write("orders.csv", format!("{header}\n{}\n", (0..300).map(line).join("\n")));
    sandbox
}

fn best_mean(sandbox: &Sandbox) -> f64 {
    sandbox.json("run study.toml")["configurations"][0]["mean"].as_f64().unwrap()
}

/// In each table the target is a toss of a coin, so an error far below a half can only come from a leak.
#[test]
fn no_leak_flatters_a_score_unless_its_column_is_kept() {
    type Line = fn(usize) -> String;
    let leaks: [(&str, Line, &str); 5] = [
        ("row", |row| format!("{row},{},{},{}", luck(row / 5, 1), luck(row / 5, 2), coin(row / 5)), "copy another"),
        (
            "patient",
            |row| format!("{},{},{},{}", row / 6, luck(row / 6, 1), luck(row, 2), coin(row / 6)),
            "of one `patient`",
        ),
        (
            "date",
            |row| format!("{}-03-14,{},{},{}", 1960 + row / 6, luck(row / 6, 1), luck(row, 2), coin(row / 6)),
            "before scored rows in `date`",
        ),
        (
            "paid",
            |row| format!("{},{},{},{}", coin(row) == "heads", luck(row, 1), luck(row, 2), coin(row)),
            "giving the target away: `paid`",
        ),
        (
            "LoanNumber",
            |row| {
                format!(
                    "{},{},{},{}",
                    row * 3 + 1000 * coin(row).as_bytes()[0] as usize,
                    luck(row, 1),
                    luck(row, 2),
                    coin(row)
                )
            },
            "identifier: `LoanNumber`",
        ),
    ];
    for (name, line, note) in leaks {
        let study = |trial: &str| study_of(&format!("{name},a,b,y"), line, "learner = 'tree'", trial);
        let (guarded, kept) = (study(""), study(&format!("keep = '{name}'")));
        let run = guarded.succeeds("run study.toml");
        assert!(run.stderr.contains(note), "{}", run.stderr);
        let errors = (best_mean(&guarded), best_mean(&kept));
        assert!(errors.0 > 0.35 && errors.1 < 0.15, "{name}: {errors:?}");
    }
}

#[test]
fn a_split_follows_group_and_time_together() {
    let line = |row: usize| format!("{},{},{},{}", row % 50, row / 50, luck(row % 50, 1), coin(row % 50));
    let error = |trial| best_mean(&study_of("site,wave,a,y", line, "learner = 'tree'", trial));
    assert!(error("time = 'wave'") < 0.05 && error("time = 'wave'\ngroup = 'site'") > 0.3);
}

#[test]
fn an_unknown_class_is_a_missing_target() {
    let line = |row: usize| format!("{},{}", luck(row, 1), ["+", "-", "?", "+", "-", "NA"][row % 6]);
    let run = study_of("a,y", line, "learner = 'bayes'", "").succeeds("run study.toml");
    for note in ["into `+`, `-` (`+` is positive), from 200 rows", "lack of a target: 100"] {
        assert!(run.stderr.contains(note), "{}", run.stderr);
    }
}

#[test]
fn new_rows_are_read_as_the_study_read_its_own() {
    let line = |row: usize| {
        let (day, store, region) = (row * 11 % 28 + 1, row % 3, ["north", "south"][row % 2]);
        format!("3/{day}/1990,{store},{region},{}", day + [0, 500, 100][store] + 1000 * (row % 2))
    };
    let sandbox = study_of("born,store_id,region,y", line, "learner = 'linear'", "");
    sandbox.succeeds("run study.toml");
    sandbox.write("new.csv", "REGION,Store ID,born\nSOUTH,1,4/2/1990\nnorth,2,1990-03-05\nwest,2,\n");
    let scored = sandbox.succeeds("predict study.toml new.csv");
    let predictions = rows(&scored.stdout).iter().map(|row| number(row, "prediction").round()).collect_vec();
    assert_eq!(predictions[..2], [1533.0, 105.0]);
    assert!(scored.stderr.contains("In 1 row, `region` has a level that the study's data lacks, such as `west`"));
    for (new, cause) in [
        ("region,store_id,born\nnorth,1,soon\n", "must hold dates"),
        ("region,store_id,born\nnorth,1,32000\n", "must hold dates"),
        ("area,store_id,born\nnorth,1,3/1/1990\n", "is it among `area`?"),
    ] {
        sandbox.write("new.csv", new);
        sandbox.fails("predict study.toml new.csv", 2, cause);
    }
}

#[test]
fn a_trial_records_whether_its_fit_converged() {
    let sandbox = study("learner = 'logistic'\nmax_iter = [1, 500]", "target = 'late'");
    sandbox.succeeds("run study.toml");
    assert!(trials(&sandbox).iter().all(|trial| (number(trial, "converged") == 1.0) == (trial["max_iter"] == "500")));
}

#[test]
fn a_baseline_may_set_what_the_study_does_not_vary() {
    let factors = "learner = ['tree', 'boosting']\nmax_depth = { levels = [2, 3], when = 'learner == \"boosting\"' }";
    let baseline_mean = |setting: &str| {
        let sandbox = study(factors, &format!("target = 'cost'\n[baseline]\nlearner = 'tree'\n{setting}"));
        let analysis = sandbox.json("run study.toml");
        assert_eq!(sandbox.json("analyze study.toml")["baseline"], analysis["baseline"]);
        analysis["baseline"]["mean"].as_f64().unwrap()
    };
    let at_defaults = baseline_mean("");
    assert!(
        ["min_samples_leaf = 30", "max_depth = 1"].into_iter().all(|stump| baseline_mean(stump) > 2.0 * at_defaults)
    );
    let mistyped = study(factors, "target = 'cost'\n[baseline]\nlearner = 'tree'\nmin_sample_leaf = 3");
    mistyped.fails("run study.toml", 2, "did you mean `min_samples_leaf`?");
}

/// A journal holds seeds and no rows, so its trials, and `doe predict`, rely on this score staying as it is.
#[test]
fn a_seed_always_draws_the_same_rows() {
    let sandbox = study("learner = 'bayes'", "target = 'class'\nholdout = 0.2\n[goal]\nmetric = 'log_loss'");
    sandbox.write("orders.csv", include_str!("../../datasets/credit.csv"));
    assert!((best_mean(&sandbox) - 0.630_520_687).abs() < 1e-8);
}

#[test]
fn a_timeout_ends_an_endless_fit() {
    let factors = "learner = 'mlp'\nepochs = 1_000_000_000\nn_iter_no_change = 1_000_000_000";
    study(factors, "target = 'late'\ntimeout = '50ms'\n[outer]\nseed = 1").fails("run study.toml", 1, "timed out");
}

#[test]
fn the_credit_example_has_the_design_of_the_paper() {
    let sandbox = Sandbox::with_study(include_str!("../../examples/credit.toml"));
    let trials = rows(&sandbox.succeeds("design study.toml").stdout);
    assert_eq!(trials.len(), 468);
    assert!(trials.iter().all(|trial| trial["architecture"] != "logistic" || trial["hidden"] == "3"));
    assert_eq!(trials.iter().map(|trial| &trial["seed"]).unique().sorted().collect_vec(), ["11223", "12345", "54321"]);
}
