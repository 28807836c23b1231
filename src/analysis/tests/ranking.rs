use itertools::Itertools;
use proptest::prelude::*;

use super::{advice_on, analyse, levels, table};
use crate::analysis::advice::Topic;
use crate::analysis::{Analysis, Status};
use crate::history::Observations;
use crate::report::terminal;
use crate::space::{SUBSAMPLE_SIZE, Value};

const GOALS: [&str; 9] = [
    "",
    "direction = 'maximize'",
    "criterion = 'mean'",
    "criterion = 'cpu'\nusl = 0.35",
    "criterion = 'mse'\ntarget = 0.2",
    "direction = 'target'\ntarget = 0.2\ncriterion = 'ucl'",
    "direction = 'target'\ntarget = 0.2\ncriterion = 'sn'",
    "criterion = 'sn-variance'",
    "criterion = 'sn'",
];

/// The first factor's levels, best first.
fn order(analysis: &Analysis) -> String {
    analysis.configurations.iter().map(|ranked| &ranked.factors.config[0]).join(" ")
}

#[test]
fn a_model_that_always_answers_the_same_does_not_win_by_std_zero() {
    let results = levels(&[("majority", &[0.3; 3]), ("good", &[0.25, 0.23, 0.24]), ("poor", &[0.31, 0.34, 0.32])]);
    for goal in ["", GOALS[3], GOALS[4], GOALS[6], "criterion = 'sn'", "criterion = 'sn-variance'\ntarget = 0.2"] {
        assert_eq!(order(&analyse(&results, goal)), "good majority poor", "{goal}");
    }
    assert_eq!(analyse(&results, GOALS[3]).configurations[1].cpu, None);
}

#[test]
fn std_zero_wins_with_the_best_mean_and_is_last_past_the_limit() {
    let results = levels(&[
        ("tight", &[0.25, 0.251, 0.25]),
        ("perfect", &[0.2; 3]),
        ("out", &[0.4; 3]),
        ("wide", &[0.3, 0.9, 0.6]),
    ]);
    assert_eq!(order(&analyse(&results, GOALS[3])), "perfect tight wide out");
}

#[test]
fn without_any_spread_the_mean_decides() {
    for results in [levels(&[("b", &[0.3; 2]), ("a", &[0.2; 2])]), levels(&[("b", &[0.3]), ("a", &[0.2])])] {
        for goal in ["", GOALS[3], GOALS[4], GOALS[6], "criterion = 'sn'"] {
            assert_eq!(order(&analyse(&results, goal)), "a b", "{goal}");
        }
    }
}

#[test]
fn a_single_lucky_result_ranks_after_repeated_ones() {
    let results = levels(&[("lucky", &[0.1]), ("steady", &[0.2, 0.21, 0.22])]);
    let analysis = analyse(&results, "");
    assert_eq!(order(&analysis), "steady lucky");
    let lucky = &analysis.configurations[1];
    assert_eq!((lucky.status, lucky.std, lucky.ucl), (Status::RunOnce, None, None));
    assert_eq!(order(&analyse(&results, "criterion = 'mean'")), "lucky steady");
}

#[test]
fn a_replicated_centre_point_does_not_win_for_being_replicated() {
    let results = levels(&[("centre", &[5.0, 5.1, 4.9]), ("low", &[2.0]), ("high", &[8.0]), ("near", &[5.05])]);
    assert_eq!(order(&analyse(&results, "")), "low centre near high");
}

#[test]
fn failures_rank_last_by_their_share() {
    let nan = f64::NAN;
    let results = levels(&[
        ("none", &[nan; 3]),
        ("one", &[0.0, nan, nan]),
        ("two", &[0.1, 0.1, f64::INFINITY]),
        ("all", &[5.0, 6.0, 7.0]),
    ]);
    let analysis = analyse(&results, "");
    assert_eq!(order(&analysis), "all two one none");
    assert_eq!((analysis.counts.failed, analysis.failures[0].trials, analysis.failures[0].configurations), (6, 6, 3));
    assert_eq!(analysis.frontier, [0]);
}

#[test]
fn skipping_the_hard_seed_wins_nothing() {
    let results =
        |partial: &[f64]| levels(&[("partial", partial), ("whole", &[1.0, 1.1, 5.0]), ("worse", &[2.0, 2.1, 6.0])]);
    let analysis = analyse(&results(&[1.5, 1.6]), "");
    assert_eq!(
        (order(&analysis).as_str(), analysis.configurations[1].status),
        ("whole partial worse", Status::EasierSeeds)
    );
    assert_eq!(order(&analyse(&results(&[0.5, 0.6]), "")), "partial whole worse");
}

#[test]
fn the_frontier_the_criteria_and_the_seeds_show_the_trade_off() {
    let results = levels(&[("steady", &[2.0, 2.1, 2.2]), ("bold", &[0.1, 1.0, 4.0]), ("beaten", &[2.5, 3.0, 3.5])]);
    let analysis = analyse(&results, "");
    assert_eq!((order(&analysis).as_str(), &analysis.frontier[..]), ("steady beaten bold", &[2, 0][..]));
    let winners = analysis.rankings.iter().map(|ranking| (ranking.label, ranking.winner)).collect_vec();
    assert_eq!(winners, [("UCL", 0), ("SN", 0), ("MEAN", 2)]);
    let seeds = analysis.seeds.as_ref().unwrap();
    assert_eq!((seeds.compared, seeds.winners, seeds.recommended_wins), (3, 2, 1));
    assert_eq!(seeds.top[2].values, [Some(0.1), Some(1.0), Some(4.0)]);
}

#[test]
fn a_lead_within_the_noise_asks_for_more_seeds() {
    let asks = |second: &[f64]| {
        advice_on(&analyse(&levels(&[("a", &[1.0, 2.0, 3.0, 4.0]), ("b", second)]), ""), Topic::TooFewSeeds).is_some()
    };
    assert!(asks(&[2.0, 1.1, 4.2, 3.0]));
    assert!(!asks(&[1.1, 2.1, 3.11, 4.1]));
}

#[test]
fn a_limit_on_another_metric_moves_the_winner_and_gives_a_pareto_set() {
    let mut results =
        levels(&[("big", &[0.1, 0.11]), ("mid", &[0.2, 0.21]), ("bad", &[0.3, 0.31]), ("small", &[0.4, 0.41])]);
    results.metrics.insert("latency".into(), vec![50.0, 52.0, 15.0, 17.0, 18.0, 19.0, 2.0, 3.0]);
    let analysis = analyse(&results, "limits = ['latency < 20']");
    assert_eq!(order(&analysis), "mid bad small big");
    let tradeoffs = analysis.tradeoffs.unwrap();
    assert_eq!((tradeoffs.within_limits, tradeoffs.pareto), (3, vec![3, 0, 2]));
    assert!(advice_on(&analyse(&results, "limits = ['latency < 1']"), Topic::Limits).is_some());
}

#[test]
fn subsamples_are_ranked_apart_and_the_largest_recommends() {
    let trials = itertools::iproduct!([0.1, 0.5, 1.0], 0..4, 0..3).map(|(size, depth, seed)| {
        // The smallest size reverses the order, and looks best of all.
        let y = if size < 0.2 { -1.0 } else { size } * f64::from(depth + 1) + 0.01 * seed as f64;
        (vec![Value::Int(depth.into()), Value::Float(size)], seed, y)
    });
    let analysis = analyse(&table(&["depth", SUBSAMPLE_SIZE], trials), "");
    assert_eq!(analysis.recommended.unwrap().text, "depth=0 subsample_size=1.0");
    assert_eq!(analysis.predicted_optimum.unwrap().factors.text(), "depth=0 subsample_size=1.0");
    assert_eq!(Vec::from_iter(analysis.importance.mean), [("depth".into(), 1.0)]);
    let subsamples = analysis.subsamples.unwrap();
    assert_eq!(subsamples.holds_from, 0.5);
    assert_eq!(
        subsamples.sizes.iter().map(|size| size.rank_correlation).collect_vec(),
        [Some(-1.0), Some(1.0), Some(1.0)]
    );
}

#[test]
fn the_toml_of_a_recommendation_reads_back() {
    let config = vec![Value::from("it's \"x\"\n\u{7f}"), Value::Float(1e-8), Value::Absent, Value::Bool(true)];
    let trials = [(config, 0, 1.0), (vec![Value::Int(1); 4], 0, 2.0)];
    let winner = analyse(&table(&["a b", "rate", "off", "on"], trials), "").recommended.unwrap();
    let mut expected = winner.factors.settings();
    expected.shift_remove("off");
    assert_eq!(toml::from_str::<crate::space::Settings>(&winner.toml).unwrap(), expected);
}

fn awkward_trials() -> impl Strategy<Value = Vec<(Vec<Value>, i64, f64)>> {
    let number = prop_oneof![Just(Value::Absent), (0..4i64).prop_map(Value::Int)];
    let name = prop_oneof![Just(Value::Absent), "[ab]".prop_map(|name| Value::from(&*name))];
    let y = prop_oneof![6 => 0.0..1.0, 3 => Just(0.25), 1 => prop::sample::select(vec![0.0, f64::NAN, 1e-300, 1e30, 1e308])];
    let first = (vec![Value::Int(0), Value::from("a")], 0, 0.5);
    prop::collection::vec(((number, name).prop_map(|(a, b)| vec![a, b]), 0..3i64, y), 0..30)
        .prop_map(move |trials| trials.into_iter().chain([first.clone()]).collect())
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn any_results_give_a_sound_analysis_in_any_row_order(trials in awkward_trials(), goal in prop::sample::select(&GOALS[..])) {
        let of = |trials: Vec<_>| -> Observations { table(&["a", "b"], trials) };
        let (analysis, reversed) = (analyse(&of(trials.clone()), goal), analyse(&of(trials.into_iter().rev().collect()), goal));
        let configs = |analysis: &Analysis| analysis.configurations.iter().map(|ranked| ranked.factors.config.clone()).collect_vec();
        prop_assert_eq!(configs(&analysis), configs(&reversed));
        prop_assert!(analysis.configurations.is_sorted_by_key(|ranked| ranked.failed > 0));
        for shares in [&analysis.importance.mean, &analysis.importance.std] {
            let total: f64 = shares.values().sum();
            prop_assert!(total == 0.0 || (total - 1.0).abs() < 1e-9, "{shares:?}");
        }
        prop_assert!(analysis.models.iter().flat_map(|models| &models.simulated).all(|[_, std]| *std >= 0.0));
        let text = terminal::summary(&analysis);
        prop_assert!(!text.contains("NaN") && !text.contains("inf"), "{text}");
        prop_assert!(terminal::full(&analysis).len() >= text.len());
    }
}

#[test]
fn a_value_is_blamed_for_failures_only_on_evidence() {
    let blamed = |fails: fn(i64, i64) -> bool| {
        let result = |(a, b)| (vec![Value::Int(a), Value::Int(b)], 0, if fails(a, b) { f64::NAN } else { 1.0 });
        analyse(&table(&["a", "b"], itertools::iproduct!(0..2, 0..6).map(result)), "").failures[0].common.clone()
    };
    assert_eq!(blamed(|a, _| a == 1), ["a=1"]);
    assert!(blamed(|a, b| a == 1 && b < 2).is_empty());
}

#[test]
fn a_winner_that_was_cut_short_is_named() {
    let advised = |converged: [f64; 4]| {
        let trials = itertools::iproduct!([5, 50], 0..2).map(|(cap, seed)| (vec![Value::Int(cap)], seed, cap as f64));
        let mut results = table(&["max_iter"], trials);
        results.metrics.insert("converged".into(), converged.into());
        advice_on(&analyse(&results, ""), Topic::NotConverged).is_some()
    };
    assert!(advised([1.0, 0.0, 1.0, 1.0]) && !advised([1.0, 1.0, 0.0, 0.0]));
}
