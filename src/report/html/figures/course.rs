//! How the study went: the best result so far, and the rounds of an iterative design.

use itertools::Itertools;

use super::{BASELINE_LEVEL, RECOMMENDED, factor_axis};
use crate::analysis::course::{Course, Round, Standing};
use crate::report::html::chart::{Axis, Figure, Glyph, Ink, Panel, Pen, Point, Tip, rectangle};
use crate::report::html::view::{Kept, View, evenly, is_in_metric_units, thinned, time_unit};
use crate::space::{Config, Factor};

const TRIAL: Pen = Pen::new(Glyph::Dot, Ink::Faint, 1.75).faded(0.6);
const BEST: Pen = Pen::new(Glyph::Dot, Ink::Blue, 3.0);
const PATH: Pen = Pen::new(Glyph::Line, Ink::Text, 1.25);
const MOST_TRIALS: usize = 500;
const MOST_ROUNDS: usize = 12;
const MOST_POINTS_A_ROUND: usize = 100;

pub fn progress(view: &View<'_>) -> Option<Figure> {
    let course = view.analysis.course.as_ref()?;
    if course.best_so_far.is_empty() || view.analysis.counts.configurations < 2 {
        return None;
    }
    // Single results share the axis only with a criterion in their own units.
    let name = if course.best_so_far[0].best.std.is_some() { view.criterion_name() } else { "MEAN" };
    let room = if is_in_metric_units(name) { MOST_TRIALS.min(view.room) } else { 0 };
    let (unit, length) = time_unit(course.seconds);
    let by_trials = progress_panel(view, course, name, room, "Trials".into(), |trial, _| trial as f64);
    let by_time =
        progress_panel(view, course, name, room, format!("Running time ({unit})"), |_, seconds| seconds / length);
    let caption = "The best of the configurations tried so far, each as observed in all the trials that it ever got. A line \
                   that still moves at the end asks for more trials.";
    let figure = Figure::new("progress", "The best result so far", caption).note(by_trials.outliers());
    let figure = figure.with([by_trials]).with((course.seconds > 0.0).then_some(by_time));
    let figure =
        figure.key(BEST.line(2.0), format!("Best {name}")).key(TRIAL, "One trial").key(BASELINE_LEVEL, "Baseline");
    Some(figure.note(thinned(room, course.successes, "trial", Kept::Evenly).filter(|_| room > 0)))
}

fn progress_panel(
    view: &View<'_>,
    course: &Course,
    name: &str,
    room: usize,
    title: String,
    when: impl Fn(usize, f64) -> f64,
) -> Panel {
    let trials = evenly(course.results.iter(), room).collect_vec();
    let steps =
        course.best_so_far.iter().map(|step| (when(step.trial, step.seconds), step.best.criterion)).collect_vec();
    let (end, baseline) = (when(course.trials, course.seconds), view.baseline_score());
    let values = trials.iter().map(|trial| trial.value).chain(steps.iter().map(|step| step.1));
    let values = Axis::bulk(if room > 0 { view.metric() } else { view.of_metric(name) }, values);
    let times = Axis::linear(&title, [0.0, end]).non_negative();
    let times = if end == course.trials as f64 { times.whole() } else { times };
    let mut panel = Panel::new(times, values.including(baseline.into_iter().chain(steps.last().map(|step| step.1))));
    for trial in trials {
        let tip = Tip::new(format!("Trial {}", trial.trial)).fact(view.metric(), view.number(trial.value));
        panel.add_with_tip(TRIAL, [(when(trial.trial, trial.seconds), trial.value)], tip.of(&trial.config));
    }
    baseline.into_iter().for_each(|score| panel.horizontal(BASELINE_LEVEL, score));
    let until = steps.iter().skip(1).map(|step| step.0).chain([end]);
    panel.add(BEST.line(2.0), steps.iter().zip(until).flat_map(|(step, until)| [*step, (until, step.1)]));
    for (point, step) in evenly(steps.iter().zip(&course.best_so_far), view.room) {
        panel.add_with_tip(BEST, [*point], standing_tip(view, format!("Best from trial {}", step.trial), &step.best));
    }
    panel
}

fn standing_tip(view: &View<'_>, title: String, best: &Standing) -> Tip {
    view.moments(Tip::new(title), Some(best.mean), best.std).fact("Trials", best.n.to_string()).of(&best.config)
}

pub fn rounds(view: &View<'_>) -> Option<Figure> {
    let all = view.analysis.course.as_ref()?.rounds.iter().filter(|round| !round.configs.is_empty()).collect_vec();
    let rounds = evenly(all.iter().copied(), MOST_ROUNDS).collect_vec();
    let moved = moved_factors(view, &rounds);
    let (&across, up) = (moved.first().filter(|_| rounds.len() > 1)?, moved.get(1).copied());
    let axis = |(at, factor): (usize, &Factor)| {
        factor_axis::holding(factor, rounds.iter().flat_map(|round| &round.configs).map(move |config| &config[at]))
    };
    let numbers = || Axis::linear("Round", rounds.iter().map(|round| round.number as f64)).whole();
    let mut panel = Panel::new(axis(across), up.map_or_else(numbers, axis));
    let place = |round: &Round, config: &Config| -> Option<Point> {
        Some((config[across.0].as_f64()?, up.map_or(Some(round.number as f64), |(at, _)| config[at].as_f64())?))
    };
    for (series, round) in rounds.iter().enumerate() {
        let points = round.configs.iter().filter_map(|config| Some((place(round, config)?, config)));
        let points = points.unique_by(|((x, y), _)| (x.to_bits(), y.to_bits())).collect_vec();
        draw_round(&mut panel, round_pen(series), round.number, &points);
    }
    let path =
        rounds.iter().filter_map(|round| Some((place(round, &round.best.as_ref()?.config)?, round))).collect_vec();
    panel.add(PATH, path.iter().map(|(point, _)| *point));
    for (point, round) in &path {
        let tip = round.best.iter().map(|best| standing_tip(view, format!("Best after round {}", round.number), best));
        tip.for_each(|tip| panel.add_with_tip(Pen::new(Glyph::Ring, Ink::Text, 6.0), [*point], tip));
    }
    if let Some((best, last)) = view.analysis.recommended.as_ref().zip(rounds.last()) {
        place(last, &best.factors.config)
            .into_iter()
            .for_each(|point| panel.add_with_tip(RECOMMENDED, [point], view.tip(0)));
    }
    let caption = "Where each round ran, over the factors that moved most. A round goes past an edge at which the best lay, \
                   or closes in around it.";
    let figure = with_round_keys(Figure::new("rounds", "The rounds", caption).with([panel]), &rounds);
    let figure = figure.key(RECOMMENDED, "Recommended");
    let figure =
        figure.key(PATH, "The best, from round to round").note(thinned(rounds.len(), all.len(), "round", Kept::Evenly));
    Some(figure)
}

/// The numeric factors, those whose range changed in the most rounds first.
fn moved_factors<'a>(view: &View<'a>, rounds: &[&Round]) -> Vec<(usize, &'a Factor)> {
    let moves = |at: usize| {
        let ranges = rounds.iter().map(|round| {
            round.configs.iter().map(|config| &config[at]).filter(|value| !value.is_absent()).minmax().into_option()
        });
        ranges.flatten().unique().count()
    };
    let numeric = view.analysis.space.varying().filter(|(at, factor)| factor.is_numeric() && moves(*at) > 0);
    numeric.sorted_by_cached_key(|(at, _)| std::cmp::Reverse(moves(*at))).collect()
}

fn draw_round(panel: &mut Panel, pen: Pen, number: usize, points: &[(Point, &Config)]) {
    let range = |pick: fn(&Point) -> f64| points.iter().map(|(point, _)| pick(point)).minmax().into_option();
    let Some((across, up)) = range(|point| point.0).zip(range(|point| point.1)) else { return };
    panel.add(Pen::fill(pen.ink, 0.08), rectangle(across, up));
    panel.add(pen.line(1.0).faded(0.7), rectangle(across, up));
    for (point, config) in evenly(points.iter(), MOST_POINTS_A_ROUND) {
        panel.add_with_tip(pen, [*point], Tip::new(format!("Round {number}")).of(config));
    }
}

/// The late rounds, which lie close together, share the last symbol.
fn round_pen(position: usize) -> Pen {
    Pen::series(position.min(Pen::SERIES - 1)).resized(3.0)
}

fn with_round_keys(figure: Figure, rounds: &[&Round]) -> Figure {
    rounds.iter().take(Pen::SERIES).enumerate().fold(figure, |figure, (position, round)| {
        let later = if position + 1 == Pen::SERIES && rounds.len() > Pen::SERIES { " and later" } else { "" };
        figure.key(round_pen(position), format!("Round {}{later}", round.number))
    })
}
