//! `doe design`.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::Sandbox;

fn rows(csv: &str) -> Vec<&str> {
    csv.lines().skip(1).collect()
}

fn column(csv: &str, at: usize) -> BTreeSet<&str> {
    rows(csv).iter().map(|row| row.split(',').nth(at).unwrap()).collect()
}

#[test]
fn the_matrix_holds_the_values_as_typed_once_each() {
    for kind in ["full-factorial", "plackett-burman", "fractional-factorial", "taguchi", "d-optimal"] {
        let sandbox = Sandbox::with_study(&format!(
            "[factors]\nshare = [0.20, 1e-8]\nsolver = ['adam', 'sgd']\nbatch = [16, 64]\nfixed = \"it's flat\"
             [outer]\nseed = [7, 9]\nsplit = [0.6, 0.70]\n[design]\nkind = '{kind}'"
        ));
        let csv = sandbox.succeeds("design study.toml").stdout;
        assert_eq!(csv.lines().next(), Some("share,solver,batch,fixed,seed,split"));
        let expected: [&[&str]; 6] =
            [&["0.20", "1e-8"], &["adam", "sgd"], &["16", "64"], &["it's flat"], &["7", "9"], &["0.6", "0.70"]];
        for (at, levels) in expected.iter().enumerate() {
            assert!(column(&csv, at).iter().eq(levels.iter()), "{kind}\n{csv}");
        }
        assert_eq!(rows(&csv).len(), BTreeSet::from_iter(rows(&csv)).len(), "{kind}");
    }
}

#[test]
fn the_notes_give_types_defaults_properties_and_cost() {
    let sandbox =
        Sandbox::with_study("[factors]\nnet = ['a', 'b', 'c']\nrate = { min = 0.0, max = 1.0, when = 'net != \"a\"' }");
    let done = sandbox.succeeds("design study.toml");
    assert!(column(&done.stdout, 1).iter().eq(&["", "0.0", "0.5", "1.0"]));
    for part in ["nominal", "interval", "full factorial (by default)", "Balance", "correlation", "freedom", "35 trials"]
    {
        assert!(done.stderr.contains(part), "{part}\n{}", done.stderr);
    }
}

#[test]
fn run_order_is_random_and_repeatable() {
    let matrix = |keys: &str| {
        let study = format!("[factors]\na = [1, 2, 3]\nb = [1, 2, 3]\n[outer]\nseed = [1, 2]\n[design]\n{keys}");
        Sandbox::with_study(&study).succeeds("design study.toml").stdout
    };
    let (first, second, standard) = (matrix("seed = 1"), matrix("seed = 2"), matrix("randomize = false"));
    assert_eq!(first, matrix("seed = 1"));
    assert!(first != second && first != standard);
    assert_eq!(BTreeSet::from_iter(rows(&first)), BTreeSet::from_iter(rows(&standard)));
    assert_eq!(rows(&standard)[..3], ["1,1,1", "1,1,2", "2,1,1"]);
}

#[test]
fn an_orthogonal_array_can_be_the_outer_array() {
    let noise: String = (0..7).map(|at| format!("n{at} = [0, 1]\n")).collect();
    let study = format!("[factors]\na = [1, 2, 3]\n[outer]\n{noise}[design]\nouter = 'orthogonal'");
    let csv = Sandbox::with_study(&study).succeeds("design study.toml").stdout;
    let mut counts = BTreeMap::new();
    for row in rows(&csv) {
        let cells: Vec<_> = row.split(',').collect();
        *counts.entry((cells[0], cells[2], cells[8])).or_insert(0) += 1;
    }
    assert_eq!(counts.into_values().collect::<Vec<_>>(), [2; 12]);
}

#[test]
fn a_run_sheet_has_order_blocks_and_room_for_results() {
    let sandbox = Sandbox::with_study(
        "[factors]\nheat = [170, 180]\nmix = ['=1+1', 'b']\ntime = [5, 9]\n[outer]\nseed = [1]
         [design]\nblocks = 2\n[goal]\nmetric = 'yield'",
    );
    sandbox.succeeds("design study.toml --sheet -o sheet.csv");
    let sheet = sandbox.read("sheet.csv");
    assert_eq!(sheet.lines().next(), Some("run,block,heat,mix,time,seed,yield"));
    assert!(column(&sheet, 3).contains("'=1+1"));
    for (at, row) in rows(&sheet).iter().enumerate() {
        assert!(row.starts_with(&format!("{},{},", at + 1, at / 4 + 1)) && row.ends_with(','), "{sheet}");
    }
    sandbox.succeeds("design study.toml --sheet -o sheet.csv");
    sandbox.write("sheet.csv", sheet.replacen(",\n", ",3.5\n", 1));
    sandbox.fails("design study.toml --sheet -o sheet.csv", 2, "holds results");
    for filled in [sheet.replace("yield", "strength").replace(",\n", ",3.5\n"), sheet.replace('\n', ",note\n")] {
        sandbox.write("sheet.csv", &filled);
        sandbox.fails("design study.toml -o sheet.csv", 2, "holds results");
        assert_eq!(sandbox.read("sheet.csv"), filled);
    }
    sandbox.succeeds("design study.toml --sheet -o sheet.csv --force");
    sandbox.succeeds("design study.toml -o sheet.csv");
    sandbox.succeeds("design study.toml --sheet -o sheet.xlsx");
    assert!(std::fs::read(sandbox.path("sheet.xlsx")).unwrap().starts_with(b"PK"));
}

#[test]
fn list_compares_the_candidates() {
    let factors: String = (0..7).map(|at| format!("x{at} = [true, false]\n")).collect();
    let list = Sandbox::with_study(&format!("[factors]\n{factors}")).succeeds("design study.toml --list").stdout;
    let words = |start: &str| {
        let line = list.lines().find(|line| line.trim_start().starts_with(start)).unwrap();
        line.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert!(words("full-factorial").contains("128 640 yes 0.00 7 of 7 21 of 21"), "{list}");
    assert!(words("plackett-burman").contains("8 40 yes 0.00 7 of 7 0 of 21"), "{list}");
    assert!(words("No box-behnken").contains("3 or more factors"), "{list}");
}

#[cfg(unix)]
#[test]
fn a_redrawn_fraction_reuses_finished_trials() {
    let study = |levels: &str, runs: usize| {
        format!(
            "[factors]\na = [{levels}]\nb = [1, 2, 3, 4]\nc = [1, 2, 3]\n[outer]\nseed = [1]\n[design]\nruns = {runs}
             [trial]\ncommand = ['sh', '-c', 'echo {{a}},{{b}},{{c}},{{seed}} >> calls; echo {{a}}']"
        )
    };
    let sandbox = Sandbox::with_study(&study("1, 2", 8));
    sandbox.succeeds("run study.toml");
    sandbox.write("study.toml", study("1, 2, 3", 12));
    let planned = sandbox.succeeds("design study.toml").stdout;
    sandbox.succeeds("run study.toml");
    sandbox.succeeds("run study.toml");
    let calls = sandbox.read("calls");
    assert_eq!(calls.lines().count(), 12);
    assert_eq!(BTreeSet::from_iter(calls.lines()), BTreeSet::from_iter(rows(&planned)));
    assert_eq!(sandbox.succeeds("design study.toml").stdout, planned);
}

#[test]
fn mistakes_are_named_at_their_line() {
    for (keys, cause) in [
        ("kind = 'placket-burman'", "did you mean `plackett-burman`"),
        ("keep = 25", "a share"),
        ("keep = 0.5\ndropout = 0.5", "both set the size"),
        ("kind = 'taguchi'\nkeep = 0.5", "does not go with"),
        ("runs = 0", "at least 1"),
        ("kind = 'pb'\nruns = 10", "the next has 12"),
        ("kind = 'fraction'\nruns = 6", "it can have 8, 16"),
        ("resolution = 'II'", "from 3 to 12"),
        ("generators = ['D = A']", "same column"),
        ("generators = ['D = AQ']", "unknown factor"),
        ("interactions = ['a:bb']", "unknown factor `bb`"),
        ("array = 'L4'", "the smallest that does is L8"),
        ("kind = 'box-behnken'", "3 or more factors"),
        ("kind = 'full-factorial'\nbudget = 20", "needs 80 trials"),
        ("budget = 3", "no room"),
        ("exclude = ['a > 0']", "every combination"),
        ("center_points = 2", "a number between"),
        ("blocks = 12", "too few"),
    ] {
        let study = format!("[factors]\na = [1, 2]\nb = [1, 2]\nc = [1, 2]\nd = [1, 2]\n[design]\n{keys}");
        let failed = Sandbox::with_study(&study).fails("design study.toml", 2, cause);
        assert!(failed.stderr.contains(&format!("study.toml:{}:", study.lines().count())), "{}", failed.stderr);
    }
    let vast: String = (0..15).map(|at| format!("x{at} = {{ min = 1, max = 10, points = 10 }}\n")).collect();
    Sandbox::with_study(&format!("[factors]\n{vast}[design]\nkind = 'full'")).fails(
        "design study.toml",
        2,
        "too large",
    );
}
