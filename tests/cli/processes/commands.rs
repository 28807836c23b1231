use itertools::Itertools;
use rustix::process::Signal;

use super::*;

#[test]
fn values_arrive_as_typed_in_arguments_and_variables() {
    let sandbox = Sandbox::with_study(
        r#"
        [factors]
        schedule = ["cosine decay", "it's $(flat)"]
        learning-rate = 1e-8
        batch = 16
        warmup = { levels = [0.10], when = 'schedule == "cosine decay"' }
        [outer]
        seed = [7]
        [trial]
        command = ["./trial.sh", "{schedule}", "--warmup", "{warmup}", "{{{batch}}}"]
        "#,
    );
    let script =
        r#"printf '%s|' "$@" "$DOE_LEARNING_RATE" "$DOE_SEED" "${DOE_WARMUP-unset}" >> calls; echo >> calls; echo 1"#;
    sandbox.write("trial.sh", format!("#!/bin/sh\n{script}"));
    Command::new("chmod").arg("+x").arg(sandbox.path("trial.sh")).status().unwrap();
    let mut from_elsewhere = sandbox.command("run -j 1");
    let output =
        from_elsewhere.arg(sandbox.path("study.toml")).current_dir("/").env("DOE_WARMUP", "stale").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("does not name learning-rate, seed"));
    assert_eq!(
        lines(&sandbox, "calls").into_iter().sorted().collect_vec(),
        ["cosine decay|--warmup|0.10|{16}|1e-8|7|0.10|", "it's $(flat)|{16}|1e-8|7|unset|"]
    );
}

#[test]
fn each_failure_is_recorded_with_its_reason_and_log() {
    let script =
        "case $1 in 1) echo 0.5;; 2) echo 0.1; echo broken >&2; exit 3;; 3) echo hello;; 4) kill -SEGV $$;; esac";
    let sandbox = script_study("[1, 2, 3, 4]", script, "[goal]\nmetric = 'error'");
    sandbox.succeeds("run study.toml");
    let outcomes = outcomes(&sandbox);
    assert_eq!(outcomes["1"]["metrics"]["error"], 0.5);
    for (x, reason, detail) in [("2", "exit status 3", "broken"), ("3", "no number", "hello"), ("4", "SIGSEGV", "")] {
        let failure = &outcomes[x]["failure"];
        assert!(failure["reason"].as_str().unwrap().contains(reason), "{failure}");
        assert_eq!(failure["detail"].as_str().unwrap_or_default(), detail);
        let log = log_of(&sandbox, &outcomes[x]);
        assert!(log.contains(&format!("sh trial.sh {x}")) && log.contains(detail), "{log}");
    }
}

#[test]
fn a_program_that_cannot_start_is_explained() {
    let sandbox = Sandbox::with_study("[factors]\nx = [1, 2]\n[trial]\ncommand = ['trial.sh', '{x}']");
    sandbox.write("trial.sh", "echo 1");
    sandbox.fails("run study.toml", 1, "write ./trial.sh");
}

#[test]
fn a_failed_trial_is_tried_as_often_as_retries_allows() {
    let script = "echo >> calls$1; [ $(wc -l < calls$1) -ge $1 ] && echo 1";
    let sandbox = script_study("[1, 3, 4]", script, "retries = 2");
    sandbox.succeeds("run study.toml");
    assert_eq!(["calls1", "calls3", "calls4"].map(|name| lines(&sandbox, name).len()), [1, 3, 3]);
    assert_eq!(
        outcomes(&sandbox).values().map(|outcome| outcome["failure"].is_null()).collect_vec(),
        [true, true, false]
    );
    sandbox.succeeds("run study.toml --retry-failed");
    assert!(outcomes(&sandbox)["4"]["failure"].is_null());
}

#[test]
fn a_flood_of_bytes_leaves_a_small_log_and_the_result() {
    let script =
        r"printf 'start \377\376\n'; head -c 5000000 /dev/zero | tr '\0' '\377' | tee /dev/stderr; printf '\n0.25'";
    let sandbox = script_study("1", script, "");
    sandbox.succeeds("run study.toml");
    let outcome = &outcomes(&sandbox)["1"];
    assert_eq!(outcome["metrics"]["value"], 0.25);
    let log = log_of(&sandbox, outcome);
    assert!(log.contains("start") && log.contains("0.25") && log.chars().count() < 530_000);
}

#[test]
fn a_timeout_ends_the_whole_tree_and_takes_no_late_result() {
    let script = "[ $1 = 1 ] && exec echo 1
        trap 'echo 0; echo saved >&2; exit 0' TERM
        (trap '' TERM; exec sleep 900) & echo $! >> pids
        wait";
    let sandbox = script_study("[1, 2]", script, "timeout = '1s'\ngrace = 0.5");
    sandbox.succeeds("run study.toml");
    let outcome = &outcomes(&sandbox)["2"];
    assert_eq!(outcome["failure"]["kind"], "timeout");
    assert!(log_of(&sandbox, outcome).contains("saved"));
    all_end(&sandbox);
}

#[test]
fn nothing_waits_on_an_orphan_that_holds_the_pipe() {
    let sandbox = script_study("1", "sleep 900 & echo $! >> pids; echo 0.5", "");
    assert_eq!(Background::start(&mut sandbox.command("run study.toml")).exit_code(), Some(0));
    assert_eq!(outcomes(&sandbox)["1"]["metrics"]["value"], 0.5);
    all_end(&sandbox);
}

#[test]
fn a_second_interrupt_skips_the_grace_period() {
    let script = "trap 'touch asked' TERM; (trap '' TERM; echo >> ready; exec sleep 900) & echo $! >> pids; wait; wait";
    let sandbox = script_study("1", script, "grace = '1h'");
    let running = Background::start(&mut sandbox.command("run study.toml"));
    eventually("the trial starts", || sandbox.path("ready").exists() && !lines(&sandbox, "pids").is_empty());
    running.signal(Signal::INT);
    eventually("the trial is asked to end", || sandbox.path("asked").exists());
    running.signal(Signal::INT);
    assert_eq!(running.exit_code(), Some(130));
    assert!(outcomes(&sandbox).is_empty());
    all_end(&sandbox);
}

#[test]
fn threads_are_shared_out_unless_the_user_has_set_them() {
    let threads = |variable: &str| {
        let sandbox = script_study("1", "echo $OMP_NUM_THREADS $MKL_NUM_THREADS > threads; echo 1", "");
        let mut command = sandbox.command("run study.toml -j 300");
        command.env_remove("OMP_NUM_THREADS").env_remove("MKL_NUM_THREADS").env(variable, "7").output().unwrap();
        sandbox.read("threads")
    };
    assert_eq!(["UNRELATED", "MKL_NUM_THREADS", "OMP_NUM_THREADS"].map(threads), ["1 1\n", "1 7\n", "7 7\n"]);
}

#[test]
fn no_two_running_trials_share_a_gpu() {
    let script = "mkdir gpu$CUDA_VISIBLE_DEVICES || exit; sleep 0.05; rmdir gpu$CUDA_VISIBLE_DEVICES; echo $CUDA_VISIBLE_DEVICES";
    let sandbox = script_study("[1, 2, 3, 4, 5, 6, 7, 8]", script, "");
    sandbox.succeeds("run study.toml --gpus 3,5 -j 4");
    let used = outcomes(&sandbox).into_values().map(|outcome| outcome["metrics"]["value"].to_string());
    assert_eq!(used.sorted().dedup().collect_vec(), ["3.0", "5.0"]);
}

#[test]
fn secrets_that_a_trial_prints_reach_neither_its_log_nor_the_journal() {
    let sandbox = script_study("1", "set -x; false $HUB_TOKEN", "");
    let output = sandbox.command("run study.toml --json").env("HUB_TOKEN", "made-up-0123456789").output().unwrap();
    let kept =
        [sandbox.read(JOURNAL), log_of(&sandbox, &outcomes(&sandbox)["1"]), String::from_utf8(output.stderr).unwrap()];
    assert!(kept.iter().all(|text| text.contains("false ***") && !text.contains("made-up")), "{kept:?}");
}

#[test]
fn quick_failures_do_not_end_a_slow_trial_that_succeeds() {
    let script = "[ $DOE_TRIAL = 1 ] || exit 1; until [ -e go ]; do sleep 0.02; done; echo 1";
    let sandbox = script_study(&format!("{:?}", (1..=20).collect_vec()), script, "");
    let running = Background::start(&mut sandbox.command("run study.toml -j 2"));
    eventually("eight trials fail", || outcomes(&sandbox).len() == 8);
    sandbox.write("go", "");
    assert_eq!((running.exit_code(), outcomes(&sandbox).len()), (Some(0), 20));
}

#[test]
fn an_unclear_metric_lets_the_trials_under_way_finish() {
    let script = "[ $DOE_TRIAL = 1 ] || until [ -e go ]; do sleep 0.02; done; echo a=1 b=2";
    let sandbox = script_study("[1, 2, 3, 4]", script, "");
    let running = Background::start(&mut sandbox.command("run study.toml -j 2"));
    eventually("a trial finishes", || outcomes(&sandbox).len() == 1);
    sandbox.write("go", "");
    assert_eq!((running.exit_code(), outcomes(&sandbox).len()), (Some(2), 2));
}

#[test]
fn an_interrupt_ends_a_command_that_has_not_begun_its_trials() {
    let sandbox =
        Sandbox::with_study("[factors]\nmax_depth = 1\n[trial]\nlearner = 'tree'\ndata = 'x.csv'\ntarget = 'y'");
    // Nothing writes to the pipe, so reading the data takes for ever.
    Command::new("mkfifo").arg(sandbox.path("x.csv")).status().unwrap();
    let running = Background::start(&mut sandbox.command("run study.toml"));
    eventually("the study is opened", || sandbox.path(JOURNAL).exists());
    running.signal(Signal::INT);
    assert_eq!(running.exit_code(), Some(130));
}
