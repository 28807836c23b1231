//! The loop that `run`, `tune`, `confirm`, `ask` and `tell` share.

use std::collections::HashSet;

use approx::assert_relative_eq;

use crate::support::Sandbox;

/// A study whose trial logs `x seed` to `calls`, and then runs `script`.
fn logged(factors: &str, script: &str, rest: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("trial.sh", format!("echo \"$DOE_X $DOE_SEED\" >> calls\n{script}\n"));
    rewrite(&sandbox, factors, rest);
    sandbox
}

fn rewrite(sandbox: &Sandbox, factors: &str, rest: &str) {
    sandbox.write("study.toml", format!("[factors]\n{factors}\n[trial]\ncommand = ['sh', 'trial.sh']\n{rest}"));
}

fn calls(sandbox: &Sandbox) -> Vec<String> {
    sandbox.read("calls").lines().map(String::from).collect()
}

const NOISY: &str = "echo $((DOE_X * 10 + DOE_SEED % 7))";

#[test]
fn every_trial_runs_once_with_more_workers_than_cores() {
    let sandbox = logged(
        "x = [1, 2]\ny = [1, 2]\nz = [1, 2]",
        "echo $DOE_X$DOE_Y$DOE_Z$DOE_SEED >> all; echo 1",
        "[outer]\nseed = 3",
    );
    sandbox.succeeds("run study.toml -j 8");
    sandbox.succeeds("run study.toml -j 8");
    assert_eq!(calls(&sandbox).len(), 24);
    assert_eq!(sandbox.read("all").lines().collect::<HashSet<_>>().len(), 24);
}

#[test]
fn added_levels_and_seeds_reuse_finished_trials_and_removed_levels_cannot_win() {
    let sandbox = logged("x = [1, 2]", NOISY, "[outer]\nseed = 2");
    sandbox.succeeds("run study.toml");
    rewrite(&sandbox, "x = [2, 3]", "[outer]\nseed = 3");
    assert_eq!(sandbox.json("run study.toml")["recommended"]["factors"]["x"], 2);
    rewrite(&sandbox, "x = [1, 2, 3]", "[outer]\nseed = 3");
    assert_eq!(sandbox.json("run study.toml")["recommended"]["factors"]["x"], 1);
    assert_eq!(calls(&sandbox).len(), 9);
}

#[test]
fn results_do_not_depend_on_the_number_of_workers() {
    let [one, four] = [1, 4].map(|workers| {
        let mut analysis =
            logged("x = [1, 2, 3]\ny = ['a', 'b']", NOISY, "").json(&format!("run study.toml -j {workers}"));
        analysis["configurations"].as_array_mut().unwrap().iter_mut().for_each(|entry| entry["seconds"] = 0.into());
        ["configurations", "recommended", "importance"].map(|key| analysis[key].take())
    });
    assert_eq!(one, four);
}

#[test]
fn a_changed_script_is_never_mixed_in_silently() {
    let sandbox = logged("x = [1, 2]", "echo $DOE_X", "[outer]\nseed = 2");
    sandbox.succeeds("run study.toml");
    sandbox.write("trial.sh", "echo -$DOE_X");
    sandbox.fails("run study.toml", 2, "trial.sh changed");
    sandbox.fails("confirm study.toml --fresh", 2, "set aside");
    assert_eq!(sandbox.json("run study.toml --keep-results")["recommended"]["factors"]["x"], 1);
    assert_eq!(sandbox.json("run study.toml --fresh")["recommended"]["factors"]["x"], 2);
    assert_eq!(sandbox.json("analyze study.toml")["configurations"][0]["n"], 2);
}

#[test]
fn a_broken_trial_stops_the_study_early_and_runs_once_mended() {
    let sandbox =
        logged("x = [1, 2, 3, 4, 5, 6]", "test -e mended || { echo 'no module named torch' >&2; exit 3; }\necho 1", "");
    let stopped = sandbox.fails("run study.toml -j 1", 1, "no module named torch");
    assert!(stopped.stderr.contains("sh trial.sh"), "{}", stopped.stderr);
    assert!(calls(&sandbox).len() < 10);
    sandbox.write("mended", "");
    assert_eq!(sandbox.json("run study.toml")["counts"]["failed"], 0);
}

#[test]
fn when_nothing_succeeds_json_recommends_nothing() {
    let finished =
        logged("x = [1, 2]", "echo done", "[outer]\nseed = 1").fails("run study.toml --json", 1, "no number");
    assert!(serde_json::from_str::<serde_json::Value>(&finished.stdout).unwrap()["recommended"].is_null());
}

#[test]
fn failures_stay_until_they_are_retried() {
    let sandbox = logged("x = [1, 2]", "test $DOE_X = 2 -o -e mended && echo $DOE_X", "[outer]\nseed = 2");
    assert_eq!(sandbox.json("run study.toml")["recommended"]["factors"]["x"], 2);
    sandbox.write("mended", "");
    assert_eq!(sandbox.json("run study.toml")["counts"]["failed"], 2);
    assert_eq!(sandbox.json("run study.toml --retry-failed")["recommended"]["factors"]["x"], 1);
    assert_eq!(calls(&sandbox).len(), 6);
}

#[test]
fn an_unclear_or_mistyped_metric_loses_no_result() {
    let sandbox = logged("x = [1, 2]", "echo loss=$DOE_X; echo accuracy=0.$DOE_X", "[outer]\nseed = 2");
    sandbox.fails("run study.toml -j 1", 2, "loss, accuracy");
    rewrite(&sandbox, "x = [1, 2]", "[outer]\nseed = 2\n[goal]\nmetric = 'acuracy'");
    sandbox.fails("run study.toml -j 1", 2, "did you mean `accuracy`");
    rewrite(&sandbox, "x = [1, 2]", "[outer]\nseed = 2\n[goal]\nmetric = 'accuracy'");
    assert_eq!(sandbox.json("run study.toml")["recommended"]["factors"]["x"], 2);
    assert_eq!(calls(&sandbox).len(), 4);
}

#[test]
fn a_first_trial_without_the_metric_is_failed_and_not_zero() {
    let script = "echo epoch=1; test -e began && echo error=$DOE_X; touch began";
    let analysis =
        logged("x = [1, 2]", script, "[outer]\nseed = 2\n[goal]\nmetric = 'error'").json("run study.toml -j 1");
    let last = &analysis["configurations"][1];
    assert_eq!((last["n"].as_u64(), last["failed"].as_u64()), (Some(1), Some(1)));
    assert_eq!(last["mean"].as_f64(), last["factors"]["x"].as_f64());
}

#[test]
fn the_budget_holds_the_search_the_confirmation_and_the_baseline() {
    let sandbox = logged("x = { min = 1, max = 50 }", NOISY, "[baseline]\nx = 60");
    let confirmation = sandbox.json("tune study.toml --budget 40 --confirm 6 -j 3")["confirmation"].take();
    sandbox.succeeds("tune study.toml --budget 40 --confirm 6");
    let calls = calls(&sandbox);
    assert_eq!(calls.len(), 40);
    let seeds =
        |calls: &[String]| calls.iter().map(|call| call.split(' ').nth(1).unwrap().to_string()).collect::<HashSet<_>>();
    assert_eq!(seeds(&calls[28..]).len(), 6);
    assert!(seeds(&calls[28..]).is_disjoint(&seeds(&calls[..28])));
    assert_eq!(confirmation["n"], 6);
    assert_eq!(confirmation["baseline"]["verdict"], "better");
    assert!(sandbox.succeeds("tune study.toml --budget 40 --confirm 7").stderr.contains("too little of the budget"));
    sandbox.fails("tune study.toml --budget 10 --confirm 5", 2, "leaves none");
    sandbox.fails("tune study.toml", 2, "--budget");
}

#[test]
fn confirmation_never_picks_the_winner_and_counts_seeds_not_folds() {
    let script = "test -e later && echo $((100 + DOE_SEED % 10 + DOE_FOLD)) || echo $DOE_X";
    let sandbox = logged("x = [1, 2]", script, "[outer]\nseed = 2\nfold = 3");
    sandbox.fails("confirm study.toml", 2, "nothing to confirm");
    sandbox.succeeds("run study.toml");
    sandbox.write("later", "");
    sandbox.succeeds("confirm study.toml --seeds 2");
    let analysis = sandbox.json("confirm study.toml --seeds 4");
    assert_eq!(analysis["recommended"]["factors"]["x"], 1);
    let seeds: HashSet<u64> = calls(&sandbox)[12..].iter().map(|call| call[2..].parse().unwrap()).collect();
    assert_eq!((seeds.len(), calls(&sandbox).len()), (4, 24));
    let means: Vec<f64> = seeds.iter().map(|seed| (102 + seed % 10) as f64).collect();
    let mean = means.iter().sum::<f64>() / 4.0;
    let error = (means.iter().map(|each| (each - mean).powi(2)).sum::<f64>() / 3.0 / 4.0).sqrt();
    // 3.182446 is the 97.5% point of t with 3 degrees of freedom.
    assert_relative_eq!(
        analysis["confirmation"]["mean_interval"][1].as_f64().unwrap(),
        mean + 3.182446 * error,
        epsilon = 1e-4
    );
}

#[test]
fn a_search_stops_by_time_value_or_stagnation() {
    for (rule, script, reason) in [
        ("--time 0.3s", "sleep 0.1; echo 1", "time"),
        ("--stop-at 25", "echo $DOE_X", "reached 25"),
        ("--patience 15", "echo $((DOE_X > 50))", "stagnation"),
    ] {
        let sandbox = logged("x = { min = 1, max = 100 }", script, "");
        sandbox.succeeds(&format!("tune study.toml --budget 200 --confirm 0 {rule}"));
        let status = sandbox.json("status study.toml");
        assert!(status["stop_reason"].as_str().unwrap().contains(reason), "{status}");
        assert!(status["done"].as_u64() < Some(100) && status["state"] == "finished", "{status}");
    }
}

#[test]
fn ask_and_tell_drive_a_search_by_hand() {
    let sandbox = Sandbox::with_study("[factors]\nx = [1, 2, 3]\n[search]\nbudget = 14\nconfirm = 2");
    let mut told = 0;
    while let Ok(asked) = serde_json::from_str::<serde_json::Value>(&sandbox.succeeds("ask study.toml --json").stdout) {
        let result = -asked["factors"]["x"].as_f64().unwrap() + (asked["seed"].as_u64().unwrap() % 10) as f64 / 100.0;
        sandbox.succeeds(&format!("tell study.toml {} {result}", asked["trial"]));
        told += 1;
    }
    assert_eq!(told, 14);
    let analysis = sandbox.json("analyze study.toml");
    assert_eq!((&analysis["recommended"]["factors"]["x"], &analysis["confirmation"]["n"]), (&3.into(), &2.into()));
    sandbox.fails("tell study.toml 3 0.5", 2, "already has its result");
    sandbox.fails("tell study.toml 99 0.5", 2, "no trial 99");
}

#[test]
fn a_sheet_can_be_told_as_it_fills_up() {
    let sandbox = Sandbox::with_study("[factors]\nglue = ['a', 'b', 'c']\n[goal]\nmetric = 'force'");
    sandbox.succeeds("ask study.toml -n 3 -o sheet.csv");
    sandbox.fails("ask study.toml -o sheet.csv", 2, "already exists");
    sandbox.fails("tell study.toml 1 forse=3", 2, "did you mean");
    let blank = sandbox.read("sheet.csv");
    for filled in [1, 3] {
        let fill =
            |(row, line): (usize, &str)| format!("{line}{}\n", if (1..=filled).contains(&row) { "4.5" } else { "" });
        sandbox.write("sheet.csv", blank.lines().enumerate().map(fill).collect::<String>());
        sandbox.succeeds("tell study.toml --from sheet.csv");
        let status = sandbox.json("status study.toml");
        assert_eq!((&status["done"], &status["waiting"]), (&filled.into(), &(3 - filled).into()));
    }
}

#[test]
fn a_sheet_gives_results_only_to_the_trials_that_it_describes() {
    let sandbox = Sandbox::with_study("[factors]\nglue = 'a'\nheat = 187.34\n[goal]\nmetric = 'force'");
    sandbox.succeeds("ask study.toml -n 2");
    for (row, cause) in [("1,b,187.34,4.5,7", "`glue` is b"), ("1,a,160,4.5,7", "`heat` is 160")] {
        sandbox.write("sheet.csv", format!("trial,glue,heat,force,oven\n{row}\n"));
        sandbox.fails("tell study.toml --from sheet.csv", 2, cause);
    }
    sandbox.write("sheet.csv", "trial,glue,heat,force,oven\n1,A,187,4.5,7\n2,a,187,,7\n");
    assert!(sandbox.succeeds("tell study.toml --from sheet.csv").stderr.contains("recorded: 1. Still waiting: 1"));
    sandbox.succeeds("tell study.toml 2 -2.5e-05");
    assert!(sandbox.read("study.doe/journal.jsonl").contains(r#""force":-0.000025"#));
}

#[test]
fn a_file_that_is_no_study_is_refused_at_once() {
    let sandbox = logged("x = 1", "echo 1", "");
    sandbox.succeeds("run study.toml");
    sandbox.fails("status study.doe", 2, "did you mean study.toml");
    sandbox.write("rows.csv", "1,2\n".repeat(3 << 20));
    sandbox.fails("run rows.csv", 2, "at most 8 MiB");
}

#[test]
fn status_reads_a_study_while_it_runs() {
    let sandbox = logged(
        "x = [1, 2]",
        "test $(wc -l < calls) -lt 3 || until test -e go; do sleep 0.02; done; echo $DOE_X",
        "[outer]\nseed = 2",
    );
    assert_eq!(sandbox.json("status study.toml")["state"], "not started");
    let mut running = sandbox
        .command("run study.toml -j 1")
        .stdout(std::process::Stdio::null())
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let is_held = |status: &serde_json::Value| status["done"] == 2 && status["running"] == 1;
    let status = std::iter::repeat_with(|| sandbox.json("status study.toml")).take(2000).find(is_held);
    sandbox.write("go", "");
    assert!(running.wait().unwrap().success());
    let status = status.unwrap();
    assert_eq!((&status["state"], &status["planned"]), (&"running".into(), &4.into()));
    assert!(status["seconds_left"].is_number() && status["best"]["factors"]["x"].is_number(), "{status}");
    assert!(sandbox.succeeds("status study.toml").stdout.contains("finished"));
}

#[test]
fn init_writes_examples_that_are_valid_and_overwrites_nothing() {
    for line in Sandbox::new().succeeds("init --list").stdout.lines() {
        let (sandbox, name) = (Sandbox::new(), line.split(' ').next().unwrap());
        sandbox.succeeds(&format!("init {name}"));
        assert_eq!(sandbox.json(&format!("status {name}.toml"))["done"], 0);
    }
    let sandbox = Sandbox::with_study("mine");
    sandbox.fails("init", 2, "already exists");
    assert_eq!(sandbox.read("study.toml"), "mine");
    sandbox.fails("init credt", 2, "did you mean `credit`");
}

#[test]
fn editors_and_shells_get_their_files() {
    let sandbox = Sandbox::new();
    let schema: serde_json::Value = serde_json::from_str(&sandbox.succeeds("schema").stdout).unwrap();
    assert_eq!(schema["required"], serde_json::json!(["factors"]));
    assert!(sandbox.succeeds("completions bash").stdout.contains("--retry-failed"));
}
