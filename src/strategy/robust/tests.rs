//! Whole searches on problems whose answer is known.

use std::collections::VecDeque;

use rand::RngExt;
use rand_distr::StandardNormal;

use super::*;
use crate::analysis::Analysis;
use crate::history::{Event, FailureKind, Finished, Outcome, Trial};
use crate::model::{Belief, beliefs};
use crate::space::Value;

/// A search that runs in memory.
struct Replay {
    study: Study,
    history: History,
    strategy: Robust,
    workers: usize,
    stop: Option<String>,
}

/// What a made-up problem sees of a trial.
struct Inputs<'a>(&'a Trial);

impl Inputs<'_> {
    fn number(&self, at: usize) -> f64 {
        self.0.config[at].as_f64().unwrap()
    }

    /// Noise that all configurations share on a seed.
    fn shared(&self) -> f64 {
        substream(self.0.point.seed, "shared", 0).sample(StandardNormal)
    }

    fn own(&self) -> f64 {
        substream(self.0.point.seed, &format!("{:?}", self.0.config), 0).sample(StandardNormal)
    }
}

impl Replay {
    fn of(text: &str) -> Self {
        Self {
            study: text.parse().unwrap(),
            history: History::default(),
            strategy: Robust::default(),
            workers: 1,
            stop: None,
        }
    }

    fn start(&mut self, request: &Request) -> u64 {
        assert!(!self.history.contains(&request.trial), "{request:?} is repeated");
        assert!(self.study.space.admits(&request.trial.config), "{request:?} is not valid");
        let started = self.history.starting(&self.study, request);
        let id = started.id;
        self.history.apply(&self.study, Event::Started(started));
        id
    }

    /// A first metric that is NaN fails the trial.
    fn finish(&mut self, id: u64, metrics: &[(&str, f64)]) {
        let outcome = match metrics[0].1.is_nan() {
            true => Outcome::failed(FailureKind::Error, "it failed", ""),
            false => Outcome::reported(metrics.iter().map(|(name, value)| (name.to_string(), *value)).collect()),
        };
        self.history.apply(&self.study, Event::Finished(Finished { id, time: 0.0, outcome }));
    }

    fn reporting(mut self, budget: usize, problem: impl Fn(Inputs<'_>) -> Vec<(&'static str, f64)>) -> Self {
        let mut running = VecDeque::new();
        loop {
            while running.len() < self.workers && self.history.used() < budget && self.stop.is_none() {
                let room = Room { idle: self.workers - running.len(), left: budget - self.history.used() };
                match self.strategy.next(&self.study, &self.history, room).unwrap() {
                    Step::Run(requests) => running.extend(requests.into_iter().map(|it| (self.start(&it), it.trial))),
                    Step::Stop(reason) => self.stop = Some(reason),
                    _ => break,
                }
            }
            let Some((id, trial)) = running.pop_front() else { return self };
            self.finish(id, &problem(Inputs(&trial)));
        }
    }

    fn until(self, budget: usize, problem: impl Fn(Inputs<'_>) -> f64) -> Self {
        self.reporting(budget, |inputs| vec![("y", problem(inputs))])
    }

    fn trials(&self) -> Vec<&Trial> {
        self.history.records().map(|record| &record.job.trial).collect()
    }

    fn best(&self) -> (Config, Belief) {
        let goal = self.history.goal(&self.study).unwrap();
        let observations = self.history.observations(&self.study, &goal.metric);
        let beliefs = beliefs(&observations, &goal).unwrap();
        observations.configs.into_iter().zip(beliefs).min_by(|a, b| a.1.loss.total_cmp(&b.1.loss)).unwrap()
    }

    fn analysis(&self) -> Analysis {
        Analysis::of_study(&self.study, &self.history).unwrap()
    }

    #[track_caller]
    fn assert_winner_near(&self, expected: &[f64], tolerance: f64) {
        let (winner, _) = self.best();
        let is_near = |(value, expected): (&Value, &f64)| (value.as_f64().unwrap() - expected).abs() <= tolerance;
        assert!(winner.iter().zip(expected).all(is_near), "{winner:?} is far from {expected:?}");
    }
}

const SQUARE: &str = "[factors]\na = { min = 0.0, max = 1.0 }\nb = { min = 0.0, max = 1.0 }\n";

fn square(rest: &str) -> Replay {
    Replay::of(&format!("{SQUARE}{rest}"))
}

fn bowl(inputs: &Inputs<'_>) -> f64 {
    (inputs.number(0) - 0.7).powi(2) + (inputs.number(1) - 0.2).powi(2)
}

fn noisy_bowl(inputs: Inputs<'_>) -> f64 {
    bowl(&inputs) + 0.05 * inputs.shared() + 0.005 * inputs.own()
}

#[test]
fn finds_the_best_in_either_direction_and_at_any_scale() {
    square("").until(30, noisy_bowl).assert_winner_near(&[0.7, 0.2], 0.1);
    square("").until(30, |it| 1e-200 * noisy_bowl(it)).assert_winner_near(&[0.7, 0.2], 0.1);
    square("[goal]\ndirection = 'maximize'").until(30, |it| 1e12 - noisy_bowl(it)).assert_winner_near(&[0.7, 0.2], 0.1);
}

#[test]
fn every_criterion_leads_to_its_best() {
    for goal in
        ["criterion = 'mean'", "criterion = 'sn'", "criterion = 'cpu'\nusl = 2", "criterion = 'mse'\ntarget = 0"]
    {
        square(&format!("[goal]\n{goal}")).until(30, |it| 1.0 + noisy_bowl(it)).assert_winner_near(&[0.7, 0.2], 0.2);
    }
}

#[test]
fn the_nominal_is_best_ratios_lead_to_the_least_spread() {
    let problem = |it: Inputs<'_>| 5.0 + 20.0 * it.number(1) + 0.02 * (4.0 * it.number(0)).exp() * it.own();
    for criterion in ["sn-variance", "sn-nominal"] {
        let winner = |seed| {
            let search = square(&format!("[goal]\ncriterion = '{criterion}'\n[design]\nseed = {seed}"));
            search.until(50, problem).best().0[0].as_f64().unwrap()
        };
        let winners = (0..5).map(winner).collect_vec();
        assert!(winners.iter().sum::<f64>() / 5.0 < 0.2, "{criterion}: {winners:?}");
    }
}

/// `a` and `b` of the square, and five factors that do nothing.
fn among_idle_factors(seed: u64) -> Replay {
    let idle =
        "c = ['x', 'y', 'z']\nd = [true, false]\ne = { min = 0.0, max = 1.0 }\nf = [1, 2, 3]\ng = ['p', 'q', 'r']";
    square(&format!("{idle}\n[design]\nseed = {seed}"))
}

#[test]
fn idle_factors_get_no_credit_for_the_bad_trials_that_met_them() {
    for seed in 0..3 {
        let Analysis { importance, classical, .. } = among_idle_factors(seed).until(50, noisy_bowl).analysis();
        assert!(classical.anova.is_none());
        assert!(importance.mean["a"] + importance.mean["b"] > 0.9, "{importance:?}");
        assert!(importance.mean_is_clear && !importance.std_is_clear, "{importance:?}");
    }
}

#[test]
fn a_search_shows_which_factor_moves_std() {
    let problem = |it: Inputs<'_>| it.number(1) - it.number(0) + 0.005 * (6.0 * it.number(0)).exp() * it.own();
    let importance = among_idle_factors(0).until(80, problem).analysis().importance;
    assert!(importance.std_is_clear && importance.std["a"] > 0.7, "{importance:?}");
}

#[test]
fn diverged_results_do_not_hide_the_best() {
    let diverging = |it: Inputs<'_>| if it.number(1) > 0.7 { 1e30 * it.own().abs() } else { noisy_bowl(it) };
    square("").until(40, diverging).assert_winner_near(&[0.7, 0.2], 0.2);
}

#[test]
fn hits_a_target_where_the_spread_is_small() {
    let problem = |it: Inputs<'_>| 10.0 * it.number(0) + (0.05 + 2.0 * it.number(1)) * it.own();
    square("[goal]\ndirection = 'target'\ntarget = 4").until(50, problem).assert_winner_near(&[0.4, 0.05], 0.1);
}

#[test]
fn prefers_a_steady_result_to_a_better_average() {
    // MEAN falls by 1 along `a`, and past its middle STD rises to 2.
    let problem =
        |it: Inputs<'_>| it.number(1) - it.number(0) + (0.02 + 4.0 * (it.number(0) - 0.5).max(0.0)) * it.own();
    square("").until(60, problem).assert_winner_near(&[0.45, 0.0], 0.15);
}

#[test]
fn finds_the_setting_at_which_a_noise_factor_has_no_effect() {
    let problem = |it: Inputs<'_>| {
        let humidity = it.0.point.noise[0].as_f64().unwrap();
        0.3 * bowl(&it) + humidity * (it.number(0) - 0.3)
    };
    square("[outer]\nhumidity = [-1, 0, 1]\nseed = [1]").until(50, problem).assert_winner_near(&[0.3], 0.1);
}

#[test]
fn learns_to_avoid_failures_and_recommends_none() {
    let search = square("").until(50, |it| if it.number(1) > 0.45 { f64::NAN } else { noisy_bowl(it) });
    let late_failures = search.history.records().skip(20).filter(|record| record.outcome.failure.is_some()).count();
    assert!(late_failures <= 5, "{late_failures} of 30, where chance would give 16");
    search.assert_winner_near(&[0.7, 0.2], 0.1);

    let flaky = square("").until(40, |it| if it.own() > 0.8 { f64::NAN } else { noisy_bowl(it) });
    let (winner, _) = flaky.best();
    assert!(
        flaky.history.records().all(|record| record.job.trial.config != winner || record.outcome.failure.is_none())
    );
}

#[test]
fn keeps_limits_on_other_metrics() {
    let search = square("[goal]\nmetric = 'y'\nlimits = ['cost < 50']");
    let search = search.reporting(35, |it| vec![("y", bowl(&it)), ("cost", 100.0 * it.number(0))]);
    search.assert_winner_near(&[0.45, 0.2], 0.05);
}

#[test]
fn respects_conditions_and_exclusions() {
    let text = "[factors]\nkind = ['flat', 'deep', 'wide']\nlayers = { min = 1, max = 9, when = 'kind == \"deep\"' }\n\
                rate = { min = 1e-4, max = 1.0, scale = 'log' }\n[design]\nexclude = ['layers > 6']";
    let problem = |it: Inputs<'_>| {
        it.0.config[1].as_f64().map_or(1.0, |layers| 1.0 / layers) + (it.number(2).log10() + 2.0).powi(2) / 4.0
    };
    let (winner, _) = Replay::of(text).until(40, problem).best();
    assert_eq!(winner[..2], [Value::from("deep"), Value::Int(6)]);
}

#[test]
fn moves_past_the_levels_within_the_limits() {
    let search = Replay::of("[factors]\nwidth = { levels = [2, 4, 8], limits = [1, 512] }");
    search.until(30, |it| (it.number(0).log2() - 6.0).powi(2) + 0.01 * it.own()).assert_winner_near(&[64.0], 12.0);
}

#[test]
fn runs_and_recommends_at_the_largest_subsample() {
    let search = Replay::of("[factors]\na = [1, 2, 3]\nsubsample_size = [0.25, 0.5, 1.0]").until(15, |it| it.number(1));
    assert!(search.trials().iter().all(|trial| trial.config[1] == Value::Float(1.0)));
}

#[test]
fn ends_when_a_small_space_is_used_up() {
    for workers in [1, 5] {
        let search = Replay::of("[factors]\na = { min = 1, max = 7 }\nb = [true, false]\n[outer]\nseed = [3, 5]");
        let search = Replay { workers, ..search }.until(100, |it| it.number(0) + it.own());
        assert_eq!(search.trials().len(), 28);
        assert!(search.trials().iter().all(|trial| [3, 5].contains(&trial.point.seed)));
        assert!(search.stop.unwrap().contains("used up"));
    }
}

#[test]
fn copes_with_constant_results_constant_factors_and_nothing_but_failures() {
    let (_, belief) = square("").until(25, |_| 3.0).best();
    assert_eq!((belief.mean, belief.std, belief.loss), (3.0, 0.0, 3.0));
    assert_eq!(Replay::of("[factors]\na = 1").until(20, |it| it.own()).trials().len(), 20);
    assert_eq!(Replay::of("[factors]\na = [1, 2]").until(20, |_| f64::NAN).trials().len(), 6);
}

#[test]
fn a_resumed_search_equals_an_undisturbed_one_and_ignores_confirmation() {
    let mut resumed = square("").until(23, noisy_bowl);
    let point = Point { seed: 1 << 40, noise: Config::default() };
    let id = resumed.start(&Request::new(resumed.best().0, point, Phase::Confirm));
    resumed.finish(id, &[("y", 99.0)]);
    let resumed = Replay { strategy: Robust::default(), ..resumed }.until(31, noisy_bowl);
    let mut trials = resumed.trials();
    trials.remove(23);
    assert_eq!(trials, square("").until(30, noisy_bowl).trials());
}

#[test]
fn several_workers_still_find_the_best() {
    Replay { workers: 4, ..square("") }.until(36, noisy_bowl).assert_winner_near(&[0.7, 0.2], 0.1);
}

#[test]
fn builds_on_a_large_crossed_design() {
    let levels = (0..=10).map(|step| f64::from(step) / 10.0).collect_vec();
    let mut search = Replay::of(&format!("[factors]\na = {levels:?}\nb = {levels:?}"));
    for request in crate::strategy::Crossing::new(&search.study, &search.history).unwrap().requests().unwrap() {
        let id = search.start(&request);
        search.finish(id, &[("y", noisy_bowl(Inputs(&request.trial)))]);
    }
    assert_eq!(search.history.used(), 605);
    let search = search.until(606, noisy_bowl);
    search.assert_winner_near(&[0.7, 0.2], 0.01);
    assert!((0.015..0.1).contains(&search.best().1.std), "{:?}", search.best());
}
