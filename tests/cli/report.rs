//! `--html` and `--plots`. What needs a browser is in `tests/browser`.

use itertools::{Itertools, iproduct};

use crate::support::Sandbox;

const SHOW: &str = "--html report.html --plots charts";

/// A sandbox with the report of a table whose last columns are `seed` and `y`.
fn report_of(factors: &str, rows: impl IntoIterator<Item = String>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("results.csv", format!("{factors},seed,y\n{}\n", rows.into_iter().join("\n")));
    sandbox.succeeds(&format!("analyze results.csv --response y --outer seed {SHOW}"));
    sandbox
}

/// The names of the charts, after checking that each is in the page too and that none draws an undefined number.
fn charts(sandbox: &Sandbox) -> Vec<String> {
    let files = std::fs::read_dir(sandbox.path("charts")).into_iter().flatten();
    let names = files.map(|file| file.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned()).collect_vec();
    let page = sandbox.read("report.html");
    for name in &names {
        assert!(page.contains(&format!("id=\"chart-{name}\"")), "{name} is not in the page");
        let svg = sandbox.read(&format!("charts/{name}.svg"));
        assert!(svg.starts_with("<svg ") && svg.ends_with("</svg>\n"), "{name}");
        assert!(!svg.contains("NaN") && !svg.contains("inf\n"), "{name}");
    }
    assert_eq!(page.matches("<figure").count(), names.len());
    names
}

#[track_caller]
fn assert_charts(sandbox: &Sandbox, present: &str, absent: &str) {
    let charts = charts(sandbox);
    let has = |name: &str| charts.iter().any(|chart| chart == name);
    assert!(present.split_whitespace().all(has) && !absent.split_whitespace().any(has), "{charts:?}");
}

#[test]
fn a_study_has_its_charts_its_baseline_and_its_command() {
    let sandbox = Sandbox::with_study(
        r#"
        [factors]
        a = [1, 2, 3]
        b = [10, 20, 30]
        [trial]
        command = ["sh", "-c", "echo $(( {a} * {b} + {seed} % 7 * {a} ))"]
        [baseline]
        a = 3
        b = 25
        "#,
    );
    sandbox.succeeds("run study.toml");
    sandbox.succeeds(&format!("confirm study.toml {SHOW}"));
    let present = "mean-std confirmation importance main-effects-mean main-effects-std interaction-1 contours-1 \
                   parallel-coordinates sorted seeds time progress model-mean";
    assert_charts(&sandbox, present, "half-normal roc overfitting subsample rounds");
    assert!(sandbox.read("charts/mean-std.svg").contains("Baseline"));
    let page = sandbox.read("report.html");
    assert!(page.contains("Better, on fresh seeds") && page.contains("echo $(( 1 * 10 + "));
}

#[test]
fn a_winner_that_gives_up_mean_for_spread_is_not_called_worse() {
    let sandbox = Sandbox::with_study(
        r#"
        [factors]
        spread = [0, 9]
        [trial]
        command = ["sh", "-c", "echo $(( 200 - {spread} * 5 + {spread} * ({seed} % 41 - 20) + {seed} % 3 ))"]
        [outer]
        seed = 30
        [baseline]
        spread = 9
        "#,
    );
    sandbox.succeeds("run study.toml");
    let against = sandbox.json(&format!("confirm study.toml --seeds 100 {SHOW}"))["confirmation"]["baseline"].take();
    assert_eq!([&against["verdict"], &against["criterion_verdict"]], ["worse", "better"]);
    assert!(sandbox.read("report.html").contains("Better in UCL, on fresh seeds"));
}

#[test]
fn an_iterative_design_shows_its_rounds_and_its_limits() {
    let sandbox = Sandbox::with_study(
        r#"
        [factors]
        a = { levels = [1, 2, 3], limits = [1, 20] }
        [outer]
        seed = [1, 2]
        [trial]
        command = ["sh", "-c", "echo y=$(( ({a} - 7) * ({a} - 7) + {seed} )); echo cost={a}"]
        [goal]
        metric = "y"
        limits = ["cost < 6"]
        "#,
    );
    let analysis = sandbox.json(&format!("tune study.toml --strategy extend --budget 60 --confirm 0 {SHOW}"));
    assert_charts(&sandbox, "rounds progress tradeoffs", "confirmation");
    assert!(sandbox.read("charts/rounds.svg").contains("Round 2"));
    let best = analysis["course"]["best_so_far"].as_array().unwrap().last().unwrap();
    assert_eq!(best["factors"], analysis["recommended"]["factors"]);
}

#[test]
fn a_built_in_learner_shows_overfitting_and_what_a_subsample_costs() {
    let sandbox = Sandbox::with_study(
        r#"
        [factors]
        hidden = [0, 4]
        epochs = 10
        subsample_size = [0.5, 1.0]
        [trial]
        learner = "mlp"
        data = "rows.csv"
        target = "late"
        "#,
    );
    let rows = (0..80).map(|row| format!("{},{},{}", row % 23, row % 7, row % 23 + row % 5 > 13)).join("\n");
    sandbox.write("rows.csv", format!("size,weight,late\n{rows}\n"));
    sandbox.succeeds(&format!("run study.toml {SHOW}"));
    assert_charts(&sandbox, "roc overfitting subsample", "");
}

#[test]
fn one_seed_has_no_charts_of_spread_but_a_half_normal_plot() {
    let rows = iproduct!(0..2, 0..2, 0..2, 0..2)
        .map(|(a, b, c, d)| format!("{a},{b},{c},{d},1,{}", 9 * a + b * c + (7 * d + 3 * b + a) % 4));
    assert_charts(&report_of("a,b,c,d", rows), "half-normal sorted importance", "mean-std main-effects-std seeds");
}

#[test]
fn one_factor_has_no_charts_of_pairs() {
    let rows = iproduct!(1..5, 1..4).map(|(a, seed)| format!("{a},{seed},{}", a * a + seed * a));
    assert_charts(&report_of("a", rows), "mean-std main-effects-mean", "interaction-1 contours-1 parallel-coordinates");
}

#[test]
fn equal_tiny_huge_and_diverged_results_can_be_drawn() {
    let results: [fn(f64) -> f64; 5] =
        [|_| 0.0, |y| y * 1e-200, |y| y * 1e140, |y| 1e12 + y / 8.0, |y| if y > 35.0 { 1e30 } else { y }];
    for result in results {
        let rows = iproduct!(1..5, 1..5, 1..3)
            .map(|(a, b, seed)| format!("{a},{b},{seed},{:e}", result(f64::from(a * b * seed + a))));
        assert_charts(&report_of("a,b", rows), "mean-std sorted", "");
    }
}

#[test]
fn when_all_trials_fail_the_report_gives_the_reason() {
    let sandbox = Sandbox::with_study(
        r#"
        [factors]
        a = [1, 2]
        [trial]
        command = ["sh", "-c", "echo 'no <gpu> found' >&2; exit 3"]
        "#,
    );
    assert_eq!(sandbox.doe(&format!("run study.toml {SHOW}")).code, 1);
    let page = sandbox.read("report.html");
    assert!(page.contains("Nothing to recommend") && page.contains("no &#60;gpu&#62; found"));
    assert!(charts(&sandbox).is_empty());
}

#[test]
fn markup_and_control_characters_stay_text() {
    let rows = iproduct!(["</script><b>x", "<!--\u{7}"], 1..4, 1..4)
        .map(|(a, b, seed)| format!("{a},{b},{seed},{}", a.len() * seed + b));
    let sandbox = report_of("<i>a,b", rows);
    let files = charts(&sandbox).into_iter().map(|name| sandbox.read(&format!("charts/{name}.svg"))).join("");
    assert!(files.contains("&lt;/script&gt;&lt;b&gt;x") && !files.contains('\u{7}'));
    let all = files + &sandbox.read("report.html");
    assert!(["<b>", "<i>", "<!--"].iter().all(|markup| !all.contains(markup)));
    assert_eq!(all.matches("</script>").count(), 2);
}
