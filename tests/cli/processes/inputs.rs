use super::*;

fn study(command: &str, rest: &str) -> Sandbox {
    let factors = "[factors]\nset = ['a', 'b']\n[outer]\nseed = 2";
    let sandbox = Sandbox::with_study(&format!("{factors}\n[trial]\ncommand = {command}\n{rest}"));
    sandbox.write("train.sh", "echo 1");
    sandbox
}

#[test]
fn a_change_to_what_trials_read_is_noticed() {
    let command = "['sh', '-c', 'sh ./train.sh \"$@\" < piped.txt', '-', '--data=my data.csv', '{set}.csv']";
    let sandbox = study(command, "inputs = ['library']");
    std::fs::create_dir(sandbox.path("library")).unwrap();
    let files = ["train.sh", "piped.txt", "my data.csv", "b.csv", "library/model.py"];
    files.iter().for_each(|name| sandbox.write(name, "echo 1"));
    sandbox.succeeds("run study.toml");
    for name in files {
        sandbox.write(name, "echo 2");
        sandbox.fails("run study.toml", 2, &format!("{} changed", name.trim_end_matches("/model.py")));
        sandbox.write(name, "echo 1");
    }
    sandbox.succeeds("run study.toml");
    sandbox.write("study.toml", sandbox.read("study.toml").replace("--data", "--table"));
    sandbox.fails("run study.toml", 2, "the command changed");
}

#[test]
fn a_file_that_trials_write_is_no_input() {
    let script = "for file in new.log old.log metrics.yaml made.sh; do echo {trial} >> $file; done; echo 1";
    let sandbox = study(&format!("['sh', '-c', '{script}', 'study.toml']"), "");
    ["old.log", "metrics.yaml"].iter().for_each(|name| sandbox.write(name, "left by an earlier run\n"));
    for seeds in 3..6 {
        // Were all trials to run at once, nothing would tell their writing to `metrics.yaml` from an edit.
        sandbox.succeeds("run study.toml -j 2");
        sandbox.write(
            "study.toml",
            sandbox.read("study.toml").replace(&format!("= {}", seeds - 1), &format!("= {seeds}")),
        );
    }
    assert_eq!(lines(&sandbox, "new.log").len(), 8);
}

/// Six trials on one worker, each of which prints the number in `rows.txt`. Trial `held` waits for the file `go`.
fn held_at(held: u8, rest: &str) -> Sandbox {
    let sandbox = study("['sh', 'train.sh', 'rows.txt']", rest);
    sandbox.write("study.toml", sandbox.read("study.toml").replace("seed = 2", "seed = 3"));
    let wait = format!("[ $DOE_TRIAL != {held} ] || {{ touch ready; until [ -e go ]; do sleep 0.02; done; }}");
    sandbox.write("train.sh", format!("{{ echo >> calls; {wait}; cat $1; exit; }}\n"));
    sandbox.write("rows.txt", "1\n");
    sandbox
}

/// Runs the study, writes to a file while the held trial waits, and returns the exit status.
fn write_meanwhile(sandbox: &Sandbox, file: &str, contents: &str) -> Option<i32> {
    let running = Background::start(&mut sandbox.command("run study.toml -j 1"));
    eventually("the held trial starts", || sandbox.path("ready").exists());
    sandbox.write("edited", contents);
    std::fs::rename(sandbox.path("edited"), sandbox.path(file)).unwrap();
    sandbox.write("go", "");
    running.exit_code()
}

fn done(sandbox: &Sandbox) -> Value {
    sandbox.json("status study.toml")["done"].take()
}

#[test]
fn an_edit_while_trials_run_stops_them_and_undoing_it_gives_the_undisturbed_results() {
    for (file, held, rest) in [
        ("train.sh", 1, ""),
        ("train.sh", 3, ""),
        ("rows.txt", 1, ""),
        ("rows.txt", 3, ""),
        ("library/model.py", 6, "inputs = ['library']"),
    ] {
        let sandbox = held_at(held, rest);
        std::fs::create_dir(sandbox.path("library")).unwrap();
        sandbox.write("library/model.py", "1");
        let before = sandbox.read(file);
        assert_eq!(write_meanwhile(&sandbox, file, "2\n"), Some(2), "{file} in trial {held}");
        assert!(done(&sandbox).as_u64() < Some(held.into()), "{file} in trial {held}");
        assert!(sandbox.succeeds("status study.toml").stderr.contains("while an input changed"));
        sandbox.fails("run study.toml", 2, &format!("{} changed", file.trim_end_matches("/model.py")));
        sandbox.write(file, before);
        sandbox.succeeds("run study.toml");
        assert!(ranking(&sandbox).iter().all(|[_, n, _, mean, _]| n == 3 && mean == 1.0), "{file} in trial {held}");
    }
}

#[test]
fn trials_that_met_a_harmless_edit_can_be_kept() {
    let sandbox = held_at(3, "");
    assert_eq!(write_meanwhile(&sandbox, "rows.txt", "1.0\n"), Some(2));
    assert_eq!(done(&sandbox), 2);
    sandbox.succeeds("run study.toml --keep-results");
    assert_eq!((done(&sandbox), lines(&sandbox, "calls").len()), (6.into(), 6));
}

#[test]
fn saving_a_file_unchanged_or_one_that_is_listed_as_output_stops_nothing() {
    for (held, contents, rest) in [(1, "1\n", ""), (3, "1\n", ""), (3, "2\n", "outputs = ['rows.txt']")] {
        let sandbox = held_at(held, rest);
        assert_eq!(write_meanwhile(&sandbox, "rows.txt", contents), Some(0));
        sandbox.succeeds("run study.toml");
    }
}

#[test]
fn a_change_during_the_last_trials_is_not_taken_for_their_output() {
    let sandbox = held_at(1, "");
    sandbox.write("study.toml", sandbox.read("study.toml").replace("seed = 3", "seed = 1").replace(", 'b'", ""));
    assert_eq!(write_meanwhile(&sandbox, "rows.txt", "2\n"), Some(0));
    sandbox.fails("confirm study.toml", 2, "rows.txt changed");
}

#[test]
fn old_checkpoints_and_files_per_level_are_outputs_although_few_trials_write_them() {
    let sandbox = study("['sh', 'train.sh', '{set}.csv', '--save', 'net.pt']", "");
    sandbox.write("train.sh", "echo $DOE_TRIAL > $1; [ $DOE_TRIAL = 3 ] && echo 3 > $3; echo 1");
    ["a.csv", "b.csv", "net.pt"].iter().for_each(|name| sandbox.write(name, "left by an earlier run\n"));
    sandbox.succeeds("run study.toml -j 1");
    assert!(sandbox.succeeds("confirm study.toml").stderr.contains("trials write them: a.csv, b.csv, net.pt"));
}

#[test]
fn what_a_script_names_or_imports_is_compared_too() {
    let sandbox = study("['sh', 'train.sh']", "");
    std::fs::create_dir_all(sandbox.path("lab/nets")).unwrap();
    let files = [
        ("train.sh", ": python -m lab.train\n# python plot.py\necho 1\n"),
        ("lab/train.py", "import os, helpers as h\nfrom .nets import wide\n"),
        ("lab/helpers.py", "rows = read('rows.csv')\n"),
        ("lab/nets/wide.py", "import lab.train\n"),
        ("rows.csv", "x\n"),
    ];
    files.iter().chain(&[("plot.py", "1")]).for_each(|(name, text)| sandbox.write(name, text));
    sandbox.succeeds("run study.toml");
    for (name, text) in files {
        sandbox.write(name, format!("{text}\n"));
        sandbox.fails("run study.toml", 2, &format!("error: {name} changed"));
        sandbox.write(name, text);
    }
    sandbox.write("plot.py", "2");
    sandbox.succeeds("run study.toml");
}

#[test]
fn a_folder_of_inputs_may_hold_outputs() {
    let sandbox = study("['sh', 'train.sh']", "inputs = ['./lab']\noutputs = ['lab/runs']");
    sandbox.write("train.sh", "mkdir -p lab/runs; echo 1 | tee lab/runs/$DOE_TRIAL");
    std::fs::create_dir(sandbox.path("lab")).unwrap();
    sandbox.succeeds("run study.toml");
    sandbox.succeeds("confirm study.toml");
    sandbox.write("lab/model.py", "1");
    sandbox.fails("run study.toml", 2, "lab changed");
}
