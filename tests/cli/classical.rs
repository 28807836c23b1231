//! ANOVA, effects, response tables and surfaces.

mod published;

use serde_json::{Value, json};

use crate::support::Sandbox;

fn sandbox(table: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", table);
    sandbox
}

fn classical(table: &str, flags: &str) -> Value {
    sandbox(table).json(&format!("analyze t.csv -r y {flags}"))["classical"].take()
}

/// The item of a list whose `key` is `name`.
#[track_caller]
fn item<'a>(list: &'a Value, key: &str, name: &str) -> &'a Value {
    list.as_array()
        .into_iter()
        .flatten()
        .find(|item| item[key] == name)
        .unwrap_or_else(|| panic!("no {name} in {list}"))
}

#[track_caller]
fn assert_near(found: &Value, expected: f64) {
    assert!(found.as_f64().is_some_and(|found| (found - expected).abs() < 1e-7), "{found} is not {expected}");
}

/// The rows of a table with a column for each of `names`, and `y`.
fn table<const N: usize>(
    names: &str,
    points: impl IntoIterator<Item = [f64; N]>,
    y: impl Fn([f64; N]) -> f64,
) -> String {
    let rows = points.into_iter().map(|point| format!("{},{}\n", point.map(|x| x.to_string()).join(","), y(point)));
    format!("{names},y\n{}", rows.collect::<String>())
}

fn corners<const N: usize>() -> impl Iterator<Item = [f64; N]> + Clone {
    (0..1 << N).map(|run| std::array::from_fn(|at| if run >> at & 1 == 1 { 1.0 } else { -1.0 }))
}

#[test]
fn aliased_interactions_are_named_and_never_estimated() {
    let half = "A,B,C,y\n-,-,+,6\n+,-,-,8\n-,+,-,10\n+,+,+,16\n";
    let found = classical(half, "--interactions");
    let effects = found["effects"][0]["effects"].as_array().unwrap();
    assert_eq!(effects.len(), 3);
    for (effect, expected) in effects.iter().zip([4.0, 6.0, 2.0]) {
        assert_near(&effect["estimate"], expected);
        assert!(effect["p"].is_null());
    }
    assert_eq!(effects[2]["aliases"], json!(["A:B"]));
    assert_eq!(item(&found["anova"]["aliased"], "term", "A:B")["with"], json!(["C"]));
    assert!(found["anova"]["type2"].as_array().unwrap().iter().all(|row| row["p"].is_null()));
    let text = sandbox(half).succeeds("analyze t.csv -r y --interactions 2 --full").stdout;
    assert!(text.contains("A:B is aliased with C") && text.contains("No residual is left"), "{text}");
}

#[test]
fn unbalanced_blocks_agree_with_statsmodels() {
    let trials = "a,b,seed,y\nx,p,1,3.1\nx,p,2,4.0\nx,p,3,2.2\nx,q,1,5.9\nx,q,3,5.1\nw,p,1,4.4\nw,p,2,6.3\nw,q,1,9.0\n\
                  w,q,2,9.8\nw,q,3,7.7\nz,p,2,2.5\nz,p,3,1.9\nz,q,1,3.0\nz,q,2,4.9\n";
    let anova = classical(trials, "")["anova"].take();
    for (kind, term, ss, p) in [
        ("type1", "seed", 3.6816428571, 0.0254688411),
        ("type1", "a", 47.4781829268, 0.0000307037),
        ("type2", "seed", 6.4419047619, 0.0071229304),
        ("type2", "a", 39.8729552239, 0.0000509189),
        ("type3", "a", 36.1225, 0.0000676982),
        ("type3", "b", 24.4036, 0.0000662255),
        ("type3", "a:b", 2.6912828714, 0.0478983717),
    ] {
        assert_near(&item(&anova[kind], "term", term)["ss"], ss);
        assert_near(&item(&anova[kind], "term", term)["p"], p);
    }
    assert_near(&anova["model"]["coefficients"][0]["interval"][0], 4.4173300564);
    assert_near(&item(&anova["level_effects"], "level", "w")["interval"][1], 2.6166814859);
}

#[test]
fn an_interaction_that_is_confounded_with_blocks_is_said_to_be() {
    let points = corners::<3>().map(|[a, b, c]| [a, b, c, a * b * c]);
    let found = classical(
        &table("a,b,c,day", points, |[a, b, _, day]| 2.0 * a + a * b + 50.0 * day),
        "--block day --interactions 3",
    );
    assert_eq!(found["anova"]["aliased"], json!([{"term": "a:b:c", "with": ["day"], "partly": false}]));
    assert_near(&item(&found["effects"][0]["effects"], "term", "a")["estimate"], 4.0);
}

#[test]
fn lenth_finds_the_large_effect_without_replicates() {
    let y = |[a, b, c]: [f64; 3]| {
        (20.0 * a + b + 2.0 * c + 3.0 * a * b + 0.5 * a * c + 1.5 * b * c + 2.5 * a * b * c) / 2.0
    };
    let lenth = classical(&table("a,b,c", corners(), y), "")["effects"][0]["lenth"].take();
    // The median of all seven is 2, and of the six below 7.5 it is 1.75.
    assert_near(&lenth["s0"], 3.0);
    assert_near(&lenth["pse"], 2.625);
    assert_eq!(lenth["active_me"], json!(["a"]));
}

#[test]
fn centre_points_give_the_error_and_keep_curvature_out_of_it() {
    let found = classical("a,b,y\n10,1,1\n20,1,5\n10,3,2\n20,3,6\n15,2,9\n15,2,10\n15,2,11\n", "");
    let effect = item(&found["effects"][0]["effects"], "term", "a");
    assert_near(&effect["estimate"], 4.0);
    assert_near(&effect["se"], 1.0);
    assert_near(&item(&found["surface"]["anova"], "term", "pure error")["ss"], 2.0);
    assert_near(&found["surface"]["path"][1]["coded"]["a"], -4.0 / 17f64.sqrt());
}

#[test]
fn a_composite_design_finds_a_known_minimum() {
    let star = [[1.5, 0.0], [-1.5, 0.0], [0.0, 1.5], [0.0, -1.5], [0.0, 0.0]];
    let points = corners().chain(star).map(|[a, b]| [50.0 + 10.0 * a, 3.0 + b]);
    let y = |[a, b]: [f64; 2]| 7.0 + ((a - 54.0) / 10.0).powi(2) + 3.0 * (b - 2.5).powi(2);
    let surface = classical(&table("a,b", points, y), "")["surface"].take();
    let (canonical, point) = (&surface["canonical"], &surface["canonical"]["stationary_point"]);
    assert_eq!(canonical["kind"], "minimum");
    let natural = item(&surface["natural_coefficients"], "term", "b");
    for (found, expected) in [
        (&point["natural"]["a"], 54.0),
        (&point["coded"]["b"], -0.5),
        (&point["predicted"], 7.0),
        (&canonical["eigenvalues"][0], 3.0),
        (&natural["estimate"], -15.0),
    ] {
        assert_near(found, expected);
    }
}

#[test]
fn two_steps_steady_the_result_and_then_move_it_to_the_target() {
    let y = |[steady, gain, _, seed]: [f64; 4]| (15.0 + 5.0 * gain) * (1.0 + seed * (0.06 - 0.05 * steady));
    let found = classical(&table("steady,gain,idle,seed", corners(), y), "--direction target --target 19");
    let steps = &found["taguchi"]["two_step"];
    assert_eq!([&steps["dispersion_factors"], &steps["adjustment_factors"]], [&json!(["steady"]), &json!(["gain"])]);
    assert_eq!([&steps["prediction"]["factors"]["steady"], &steps["prediction"]["factors"]["gain"]], [1, 1]);
    assert_near(&steps["prediction"]["sn_nominal"], -10.0 * 2e-4f64.log10());
    let on_target = &found["dual_response"]["vining_myers"]["factors"];
    assert_near(&on_target["gain"], 0.8);
    assert_near(&on_target["steady"], 1.0);
}

#[test]
fn response_tables_of_an_uneven_design_keep_the_factors_apart() {
    // Only b matters, but a = 2 meets the large b more often.
    let found = classical("a,b,y\n1,p,1\n1,q,2\n2,q,2\n2,r,9\n3,p,1\n3,r,9\n3,q,2\n", "");
    let factors = &item(&found["taguchi"]["tables"], "statistic", "mean")["factors"];
    assert_near(&factors[0]["delta"], 0.0);
    assert_near(&factors[1]["delta"], 8.0);
}

/// The means at each level of the first factor.
fn level_means<'a>(found: &'a Value, statistic: &str) -> &'a Value {
    &item(&found["taguchi"]["tables"], "statistic", statistic)["factors"][0]["means"]
}

#[test]
fn response_tables_and_the_dual_response_allow_for_the_seeds_that_each_configuration_met() {
    // Seed 4 adds most, and the best level meets it where the others do not.
    let y = |[a, seed]: [f64; 2]| 10.0 + (a - 1.0).powi(2) + seed * seed;
    let all = itertools::iproduct!(1..=4, 1..=4).map(|(a, seed)| [a, seed].map(f64::from));
    let uneven = all.clone().filter(|point| ![[1.0, 1.0], [1.0, 2.0], [2.0, 4.0], [3.0, 4.0]].contains(point));
    let (crossed, uneven) = (table("a,seed", all, y), table("a,seed", uneven, y));
    let [crossed, uneven] = [crossed, uneven].map(|table| classical(&table, "--target 18"));
    assert_near(&level_means(&uneven, "mean")[0], 17.5);
    assert_eq!(uneven["taguchi"]["prediction"]["factors"], json!({"a": 1}));
    for (statistic, level) in itertools::iproduct!(["mean", "std", "sn_nominal"], 0..4) {
        assert_near(&level_means(&uneven, statistic)[level], level_means(&crossed, statistic)[level].as_f64().unwrap());
    }
    assert_near(&uneven["dual_response"]["vining_myers"]["factors"]["a"], 1.0 + 0.5f64.sqrt());
    assert_near(&uneven["taguchi"]["runs"][0]["mean"], 22.5);
}

#[test]
fn the_dual_response_names_no_configuration_that_failed() {
    let points = itertools::iproduct!(1..=4, 1..=4).map(|(a, seed)| [a, seed].map(f64::from));
    let whole = table("a,seed", points, |[a, seed]| 10.0 + a + 0.1 * seed);
    let optimum = |table: &str| classical(table, "--target 0")["dual_response"]["lin_tu"]["factors"]["a"].take();
    assert_eq!(optimum(&whole), 1);
    assert_ne!(optimum(&whole.replace(",11.4\n", ",\n")), 1);
}

#[test]
fn response_tables_allow_for_blocks_that_share_no_configuration() {
    // The better level of `a` ran mostly on the worse day.
    let days = [[2, 2, 2, 1], [1, 1, 1, 2]];
    let points = itertools::iproduct!(0..2, 0..4).map(|(a, b)| [a, b, days[a][b]].map(|at| at as f64));
    let points = points.chain([[0.0, 4.0, 1.0], [1.0, 4.0, 1.0]]);
    let found = classical(&table("a,b,day", points, |[a, b, day]| a + b + 10.0 * day), "--block day");
    let factor = &item(&found["taguchi"]["tables"], "statistic", "mean")["factors"][0];
    assert_eq!(factor["best_level"], 0);
    assert_near(&factor["delta"], 1.0);
}

#[test]
fn the_additive_prediction_is_never_a_configuration_that_failed() {
    let y = |[a, b, seed]: [f64; 3]| if a + b + seed == -3.0 { f64::NAN } else { 9.0 + 2.0 * a + b + seed / 8.0 };
    let found = classical(&table("a,b,seed", corners(), y), "");
    assert_eq!(found["taguchi"]["prediction"]["factors"], json!({"a": -1, "b": 1}));
}

#[test]
fn a_conditional_factor_is_nested_in_its_switch() {
    let rows = [("adam", "", 1.0), ("sgd", "0.5", 4.0), ("sgd", "0.9", 6.0)];
    let rows = rows.map(|(optimizer, momentum, y)| {
        format!("{optimizer},{momentum},{}\n{optimizer},{momentum},{}\n", y - 0.1, y + 0.1)
    });
    let found = classical(&format!("optimizer,momentum,y\n{}", rows.concat()), "--interactions 1");
    assert_near(&item(&found["anova"]["type2"], "term", "momentum")["ss"], 4.0);
    assert_eq!(found["taguchi"]["prediction"]["factors"], json!({"optimizer": "adam", "momentum": null}));
    assert_near(&found["taguchi"]["prediction"]["mean"], 1.0);
    assert_eq!(
        item(&found["skipped"], "method", "surface")["reason"],
        "`momentum` does not apply in every configuration"
    );
}
