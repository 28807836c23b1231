use std::collections::HashSet;

use proptest::prelude::*;

use super::*;

fn plan(seed: u64, cut: Cut) -> Plan {
    Plan { seed, cut, subsample: 1.0, on_holdout: false }
}

fn in_groups(groups: &[i64]) -> Ties {
    Ties { groups: Some(groups.into()), times: None }
}

fn in_time(times: &[i64]) -> Ties {
    Ties { groups: None, times: Some(times.into()) }
}

/// 700 rows of class 0 and 300 of class 1.
fn credit(holdout: Option<f64>) -> Splitter {
    Splitter::new((0..1000).map(|row| u32::from(row % 10 < 3)).collect(), Ties::default(), holdout).unwrap()
}

fn sizes(rows: &[usize]) -> (usize, usize) {
    (rows.len(), rows.iter().filter(|row| *row % 10 < 3).count())
}

#[test]
fn a_seed_draws_a_stratified_split() {
    let split = |seed| credit(None).split(&plan(seed, Cut::Default)).unwrap();
    assert_eq!((sizes(&split(1).training), sizes(&split(1).validation)), ((700, 210), (300, 90)));
    assert_eq!(split(1), split(1));
    assert_ne!(split(1), split(2));
}

#[test]
fn folds_are_stratified_and_score_each_row_once() {
    let folds = (0..5).map(|index| credit(None).split(&plan(3, Cut::Fold { index, count: 5 })).unwrap()).collect_vec();
    assert!(folds.iter().all(|fold| sizes(&fold.validation) == (200, 60) && fold.training.len() == 800));
    assert!(folds.into_iter().flat_map(|fold| fold.validation).sorted().eq(0..1000));
}

#[test]
fn subsamples_are_nested_and_leave_the_validation_rows_alone() {
    let split = |subsample| credit(None).split(&Plan { subsample, ..plan(4, Cut::Share(0.7)) }).unwrap();
    let (small, large) = (split(0.1), split(0.5));
    assert_eq!((sizes(&small.training), sizes(&large.training)), ((70, 21), (350, 105)));
    assert!(small.training.iter().all(|row| large.training.contains(row)));
    assert_eq!(small.validation, split(1.0).validation);
}

#[test]
fn only_holdout_trials_meet_the_holdout() {
    let splitter = credit(Some(0.2));
    let on_holdout = |seed| splitter.split(&Plan { on_holdout: true, ..plan(seed, Cut::Share(0.7)) }).unwrap();
    let holdout = on_holdout(0).validation;
    assert_eq!(sizes(&holdout), (200, 60));
    for seed in 1..5 {
        let split = splitter.split(&plan(seed, Cut::Share(0.7))).unwrap();
        assert!(split.training.iter().chain(&split.validation).all(|row| !holdout.contains(row)));
        assert_eq!(on_holdout(seed), Split { training: split.training, validation: holdout.clone() });
    }
}

#[test]
fn a_class_of_one_row_is_trained_on() {
    let splitter =
        Splitter::new((0..50).map(|row| u32::from(row == 17)).collect(), Ties::default(), Some(0.5)).unwrap();
    for seed in 0..10 {
        let split = splitter.split(&Plan { subsample: 0.1, ..plan(seed, Cut::Share(0.3)) }).unwrap();
        assert!(split.training.contains(&17));
    }
}

#[test]
fn too_few_groups_are_refused() {
    let splitter = Splitter::new(vec![0; 6], in_groups(&[0, 0, 1, 1, 2, 2]), None).unwrap();
    let refusal = splitter.check(Cut::Fold { index: 0, count: 5 }).unwrap_err().to_string();
    assert_eq!(refusal, "`fold = 5` needs at least 5 groups, and the data has 3");
}

#[test]
fn a_seed_draws_the_cut_in_time_unless_the_share_is_given() {
    let splitter = Splitter::new(vec![0; 1000], in_time(&(0..1000).collect_vec()), None).unwrap();
    let sizes =
        |cut| (0..20).map(|seed| splitter.split(&plan(seed, cut)).unwrap().training.len()).unique().collect_vec();
    assert_eq!(sizes(Cut::Share(0.7)), [700]);
    assert!(sizes(Cut::Default).len() > 15 && sizes(Cut::Default).iter().all(|size| (600..=800).contains(size)));
}

#[test]
fn a_split_by_group_and_time_loses_only_rows_of_groups_that_span_it() {
    let sizes = |group: fn(i64) -> i64| {
        let ties = Ties { groups: Some((0..100).map(group).collect()), times: Some((0..100).collect()) };
        let split = Splitter::new(vec![0; 100], ties, None).unwrap().split(&plan(0, Cut::Share(0.7)));
        split.map(|split| (split.training.len(), split.validation.len())).ok()
    };
    assert_eq!([sizes(|row| row / 10), sizes(|row| row % 10), sizes(|_| 0)], [Some((70, 30)), Some((49, 9)), None]);
}

fn cuts() -> impl Strategy<Value = Cut> {
    let folds = (2..6usize, 0..6usize).prop_map(|(count, index)| Cut::Fold { index: index % count, count });
    prop_oneof![Just(Cut::Default), (0.01..0.99).prop_map(Cut::Share), folds]
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn groups_stay_whole(rows in prop::collection::vec((0..3u32, 0..12i64), 0..60), cut in cuts(), seed: u64) {
        let (strata, groups): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        let splitter = Splitter::new(strata, in_groups(&groups), None).unwrap();
        if let Ok(Split { training, validation }) = splitter.split(&plan(seed, cut)) {
            let groups_of = |rows: &[usize]| rows.iter().map(|row| groups[*row]).collect::<HashSet<_>>();
            prop_assert!(groups_of(&training).is_disjoint(&groups_of(&validation)));
            prop_assert!(!training.is_empty() && !validation.is_empty());
            prop_assert_eq!(training.len() + validation.len(), groups.len());
        }
    }

    #[test]
    fn groups_and_times_hold_together(rows in prop::collection::vec((0..8i64, 0..15i64), 0..60), cut in cuts(), seed: u64, on_holdout: bool) {
        let (groups, times): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        let splitter = Splitter::new(vec![0; times.len()], Ties { groups: Some(groups.clone()), ..in_time(&times) }, Some(0.2));
        if let Ok(Split { training, validation }) = splitter.and_then(|splitter| splitter.split(&Plan { on_holdout, ..plan(seed, cut) })) {
            prop_assert!(!training.is_empty() && !validation.is_empty());
            let mut pairs = training.into_iter().cartesian_product(validation);
            prop_assert!(pairs.all(|(trained, scored)| times[trained] < times[scored] && groups[trained] != groups[scored]));
        }
    }

    #[test]
    fn training_comes_before_scoring(times in prop::collection::vec(0..15i64, 0..60), cut in cuts(), on_holdout: bool) {
        let splitter = Splitter::new(vec![0; times.len()], in_time(&times), Some(0.2));
        if let Ok(split) = splitter.and_then(|splitter| splitter.split(&Plan { on_holdout, ..plan(0, cut) })) {
            let time = |row: &usize| times[*row];
            prop_assert!(split.training.iter().map(time).max().unwrap() < split.validation.iter().map(time).min().unwrap());
        }
    }
}
