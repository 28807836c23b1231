use approx::assert_abs_diff_eq;

use super::*;
use crate::analysis::Analysis;
use crate::history::{self, Event, Finished, Metrics, Opened, Outcome, Phase, Request};
use crate::space::Value;
use crate::study::Point;

/// A study of one factor `x`, whose trials take ten seconds each.
struct Log {
    study: Study,
    history: History,
}

impl Log {
    fn new(goal: &str) -> Self {
        let study: Study = format!("[factors]\nx = {{ min = 1, max = 9999 }}\n[goal]\n{goal}").parse().unwrap();
        let mut history = History::default();
        history.apply(&study, Event::Opened(Opened::default()));
        Self { study, history }
    }

    fn round(&mut self, note: &str) {
        self.history.apply(&self.study, Event::Round(history::Round { strategy: "extend".into(), note: note.into() }));
    }

    fn run(&mut self, x: i64, phase: Phase, results: &[f64]) {
        for result in results {
            let point = Point { seed: self.history.used() as u64, noise: [].into() };
            let started = self.history.starting(&self.study, &Request::new([Value::Int(x)].into(), point, phase));
            let mut outcome = Outcome::reported(Metrics::from([("y".into(), *result)]));
            outcome.curves.insert("roc".into(), vec![[0.0, x as f32]]);
            let finished = Finished { id: started.id, time: 10.0 * started.id as f64, outcome };
            self.history.apply(&self.study, Event::Started(started));
            self.history.apply(&self.study, Event::Finished(finished));
        }
    }

    fn course(&self) -> Course {
        Analysis::of_study(&self.study, &self.history).unwrap().course.unwrap()
    }
}

fn leaders(course: &Course) -> Vec<(usize, Value)> {
    course.best_so_far.iter().map(|step| (step.trial, step.best.config[0].clone())).collect()
}

#[test]
fn luck_failure_and_confirmation_never_lead() {
    let mut log = Log::new("");
    log.run(1, Phase::Search, &[5.0, 6.0, 7.0]);
    log.run(2, Phase::Search, &[0.0]);
    log.run(3, Phase::Search, &[0.0, 0.0, 0.0, f64::NAN]);
    log.run(4, Phase::Search, &[2.0, 3.0, 4.0]);
    log.run(5, Phase::Confirm, &[0.0, 0.0, 0.0]);
    let course = log.course();
    assert_eq!(leaders(&course), [(1, 1.into()), (9, 4.into())]);
    assert_abs_diff_eq!(course.best_so_far[1].best.criterion, 4.28, epsilon = 1e-12);
    assert_eq!((course.trials, course.successes, course.seconds, course.best_so_far[1].seconds), (11, 10, 110.0, 90.0));
    assert_eq!(course.roc.iter().map(|roc| roc.validation[0][1]).collect_vec(), [4.0, 1.0]);
}

#[test]
fn a_round_that_finds_nothing_better_keeps_the_best() {
    let mut log = Log::new("direction = \"maximize\"");
    for (x, result) in [(1, 0.5), (2, 0.8), (3, 0.6)] {
        log.round("further");
        log.run(x, Phase::Design, &[result]);
    }
    let rounds = log.course().rounds;
    assert_eq!(rounds.iter().map(|round| round.best.as_ref().unwrap().criterion).collect_vec(), [0.5, 0.8, 0.8]);
    assert_eq!((rounds[2].trials, &rounds[2].configs[0][0]), (1, &Value::Int(3)));
}

#[test]
fn a_long_study_is_thinned_but_ends_at_its_best() {
    let mut log = Log::new("");
    (1..=3001).for_each(|x| log.run(x, Phase::Design, &[-x as f64]));
    let course = log.course();
    assert!(course.best_so_far.len() <= MOST_ADVANCES && course.results.len() <= MOST_TRIALS_KEPT);
    assert_eq!(leaders(&course).last(), Some(&(3001, 3001.into())));
}
