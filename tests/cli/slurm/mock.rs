//! Slurm's commands are scripts that note their arguments, and the test plays the scheduler.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use itertools::Itertools;
use rustix::process::Signal;

use crate::processes::{Background, eventually, lines, outcomes, script_study};
use crate::support::Sandbox;

const COMMANDS: [(&str, &str); 4] = [
    (
        "sbatch",
        r#"for script; do :; done; echo "$script" >> scripts; echo "$*" >> sbatch.calls; echo "$(grep -c . scripts);cluster""#,
    ),
    ("squeue", r#"echo "$*" >> squeue.calls; cat listing"#),
    ("scancel", r#"echo "$*" >> scancel.calls"#),
    ("scontrol", "echo 'MaxArraySize            = 12'"),
];

/// Trials hang while the file `hang` exists.
const TRIAL: &str =
    r#"echo "$SLURM_ARRAY_TASK_ID $1" >> calls; [ -e die ] && kill -KILL $$; [ -e hang ] && sleep 900; echo $1"#;

struct Mock(Sandbox);

impl Mock {
    fn new(trials: usize, section: &str) -> Self {
        let mock =
            Self(script_study(&format!("{:?}", (1..=trials).collect_vec()), TRIAL, &format!("[slurm]\n{section}")));
        std::fs::create_dir(mock.0.path("bin")).unwrap();
        COMMANDS.iter().for_each(|(name, script)| mock.install(name, script));
        mock
    }

    fn install(&self, name: &str, script: &str) {
        let path = self.0.path("bin").join(name);
        std::fs::write(&path, format!("#!/bin/sh\n{script}")).unwrap();
        std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    }

    fn with_path(&self, mut command: Command) -> Command {
        command.env("PATH", format!("{}:{}", self.0.path("bin").display(), std::env::var("PATH").unwrap()));
        command
    }

    fn doe(&self) -> Command {
        self.with_path(self.0.command("run study.toml --on slurm"))
    }

    /// Starts the tool, and waits for its first array. Until there is a listing, `squeue` fails as in an outage.
    fn submit(&self) -> Background {
        let running = Background::start(&mut self.doe());
        eventually("an array is submitted", || !self.calls("sbatch").is_empty());
        running
    }

    fn calls(&self, command: &str) -> Vec<String> {
        lines(&self.0, &format!("{command}.calls"))
    }

    fn list(&self, listing: &str) {
        self.0.write("next", listing);
        std::fs::rename(self.0.path("next"), self.0.path("listing")).unwrap();
    }

    fn task(&self, array: usize, index: usize) -> Background {
        eventually("the array is submitted", || self.calls("sbatch").len() >= array);
        let mut command = self.with_path(Command::new("bash"));
        command.arg(&lines(&self.0, "scripts")[array - 1]).current_dir(self.0.folder());
        Background::start(command.env("SLURM_ARRAY_TASK_ID", index.to_string()))
    }

    /// Ends a task in the middle of a trial as Slurm does, and returns that trial's `x`.
    fn cut_short(&self, index: usize) -> String {
        self.0.write("hang", "");
        let (calls, task) = (lines(&self.0, "calls").len(), self.task(1, index));
        eventually("the trial starts", || lines(&self.0, "calls").len() > calls);
        task.signal(Signal::TERM);
        task.exit_code();
        std::fs::remove_file(self.0.path("hang")).unwrap();
        self.last_trial()
    }

    fn last_trial(&self) -> String {
        lines(&self.0, "calls").pop().unwrap().split_once(' ').unwrap().1.into()
    }

    fn batch_file(&self, name: &str) -> std::path::PathBuf {
        std::path::Path::new(&lines(&self.0, "scripts")[0]).with_file_name(name)
    }
}

#[test]
fn short_trials_share_a_task_and_a_killed_tool_submits_nothing_twice() {
    let mock = Mock::new(30, "partition = 'short'\ntime = '1h'\nmax_running = 3\nsetup = ['touch prepared']");
    drop(mock.submit());
    mock.0.fails("run study.toml", 2, "--on slurm");
    let running = Background::start(&mut mock.doe());
    assert_eq!(mock.task(1, 0).exit_code(), Some(0));
    assert_eq!(running.exit_code(), Some(0));
    let submitted = mock.calls("sbatch").into_iter().exactly_one().unwrap();
    assert!(submitted.contains("--partition=short --time=60") && submitted.contains("--array=0-11%3"), "{submitted}");
    assert_eq!((outcomes(&mock.0).len(), lines(&mock.0, "calls").len()), (30, 30));
    assert!(mock.0.path("prepared").exists());
}

#[test]
fn every_way_for_a_task_to_end_is_recorded() {
    let mock = Mock::new(10, "pack = 0");
    let running = mock.submit();
    let mut expected = vec![
        (mock.cut_short(0), "timeout", "TIMEOUT"),
        (mock.cut_short(1), "cancelled", "CANCELLED"),
        (mock.cut_short(2), "lost", "no longer knows"),
        (mock.cut_short(3), "timeout", "TIMEOUT"),
        (mock.cut_short(4), "error", "requeued held"),
        (mock.cut_short(5), "lost", "NODE_FAIL"),
    ];
    std::fs::write(mock.batch_file("output/3"), "*** JOB 4 ON a CANCELLED AT 12:00 DUE TO TIME LIMIT ***").unwrap();
    mock.0.write("die", "");
    for (index, kind, reason) in [(6, "out-of-memory", "OUT_OF_MEMORY"), (7, "error", "SIGKILL")] {
        mock.task(1, index).exit_code();
        expected.push((mock.last_trial(), kind, reason));
    }
    std::fs::remove_file(mock.0.path("die")).unwrap();
    let requeued = mock.cut_short(8);
    assert_eq!(mock.task(1, 8).exit_code(), Some(0));
    mock.list(
        "1|0|TIMEOUT|None\n1|1|CANCELLED|None\n1|4|PENDING|launch failed requeued held\n1|5|NODE_FAIL|None\n\
         1|6|OUT_OF_MEMORY|None\n1|7|COMPLETED|None\n1|8|COMPLETED|None\n1|N/A|CANCELLED|None\n",
    );
    assert_eq!(running.exit_code(), Some(0));

    let mut outcomes = outcomes(&mock.0);
    assert!(outcomes.remove(&requeued).unwrap()["failure"].is_null());
    for (x, kind, reason) in expected {
        let failure = &outcomes.remove(&x).unwrap()["failure"];
        assert!(failure["kind"] == kind && failure["reason"].as_str().unwrap().contains(reason), "{reason}: {failure}");
    }
    assert_eq!(outcomes.into_values().exactly_one().unwrap()["failure"]["kind"], "cancelled");
    assert!(mock.calls("scancel").iter().any(|call| call.contains(" 1_4")));
}

#[test]
fn a_trial_that_met_the_time_limit_of_a_shared_task_gets_another() {
    let mock = Mock::new(3, "");
    mock.0.write("trial.sh", "echo 0 $1 >> calls; [ $(grep -c . calls) = 2 ] && sleep 900; echo $1");
    let (running, task) = (mock.submit(), mock.task(1, 0));
    eventually("the second trial starts", || lines(&mock.0, "calls").len() == 2);
    drop(task);
    mock.list("1|0|TIMEOUT|None\n");
    assert_eq!(mock.task(2, 0).exit_code(), Some(0));
    assert_eq!(running.exit_code(), Some(0));
    assert_eq!(outcomes(&mock.0).values().filter(|outcome| outcome["failure"].is_null()).count(), 3);
}

#[test]
fn an_array_that_slurm_forgets_is_lost_and_not_repeated() {
    let mock = Mock::new(2, "");
    mock.list("");
    assert_eq!(mock.submit().exit_code(), Some(1));
    assert_eq!(outcomes(&mock.0).values().filter(|outcome| outcome["failure"]["kind"] == "lost").count(), 2);
    assert_eq!((mock.calls("sbatch").len(), mock.calls("squeue").len()), (1, 2));
}

#[test]
fn an_interrupt_cancels_by_the_name_of_the_study_and_records_no_failure() {
    let mock = Mock::new(2, "");
    let running = mock.submit();
    running.signal(Signal::INT);
    assert_eq!(running.exit_code(), Some(130));
    let name = mock.calls("sbatch")[0].split(' ').find_map(|word| word.strip_prefix("--job-name=")).unwrap().to_owned();
    assert!(mock.calls("scancel").into_iter().exactly_one().unwrap().starts_with(&format!("--name={name} --user=")));
    assert!(outcomes(&mock.0).is_empty());
    mock.0.succeeds("run study.toml");
}

#[test]
fn a_refusal_is_shown_and_leaves_nothing_behind() {
    let mock = Mock::new(2, "");
    mock.install("sbatch", "echo 'sbatch: error: invalid partition specified' >&2; exit 1");
    let output = mock.doe().output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("invalid partition"));
    mock.0.succeeds("run study.toml");
}

#[test]
fn an_array_shrinks_to_the_limit_on_submitted_jobs() {
    let mock = Mock::new(12, "");
    let refusal = "case $* in *--array=0-11%*|*--array=0-5%*) echo QOSMaxSubmitJobPerUserLimit >&2; exit 1;; esac";
    mock.install("sbatch", &format!("{refusal}\n{}", COMMANDS[0].1));
    drop(mock.submit());
    assert!(mock.calls("sbatch")[0].contains("--array=0-2%"));
}

#[test]
fn trials_that_read_data_that_was_edited_while_they_waited_do_not_count() {
    let mock = Mock::new(1, "");
    let trial = "[trial]\nlearner = 'tree'\ndata = 'data.csv'\ntarget = 'y'";
    mock.0.write("study.toml", format!("[factors]\nmax_depth = [1, 2]\n[outer]\nseed = 2\n{trial}"));
    let table = |rows: usize| format!("x,y\n{}", (0..rows).map(|x| format!("{x},{}\n", x % 2 == 0)).join(""));
    mock.0.write("data.csv", table(40));
    let running = mock.submit();
    mock.0.write("data.csv", table(50));
    assert_eq!(mock.task(1, 0).exit_code(), Some(0));
    assert_eq!(running.exit_code(), Some(2));
    let status = mock.0.succeeds("status study.toml --json");
    assert!(status.stdout.contains(r#""done":0"#) && status.stderr.contains("4 finished trials"), "{}", status.stderr);
}
