//! Main effects and interactions.

use itertools::Itertools;

use super::importance::weightiest;
use super::{GUIDE, MEAN_INK, STD_INK, join};
use crate::analysis::{Interaction, LevelEffect, MainEffect};
use crate::report::html::chart::{Axis, Figure, Glyph, Ink, Panel, Pen, Span, Tip, elide};
use crate::report::html::view::{Kept, LONGEST_TEXT, View, evenly, thinned};
use crate::stats::figure;

const MOST_FACTORS: usize = 16;
const MOST_LEVELS: usize = 40;
/// A study this small may well be one of Taguchi's arrays, whose users look for the plot of SN ratios.
const LARGEST_ARRAY: usize = 36;

/// A level's figure with its interval.
type Reading = Option<(f64, Option<[f64; 2]>)>;

pub fn main(view: &View<'_>) -> Vec<Figure> {
    let all = view.analysis.main_effects.iter().filter(|effect| effect.levels.len() > 1).collect_vec();
    let note = thinned(MOST_FACTORS, all.len(), "factor", Kept::Leading);
    let effects = weightiest(view, all, MOST_FACTORS, |effect| &effect.factor);
    let most_levels = effects.iter().map(|effect| effect.levels.len()).max().unwrap_or(0);
    let figure = |statistic: &str, ink: Ink, read: fn(&LevelEffect) -> Reading| {
        let effects = effects.iter().filter(|effect| effect.levels.iter().filter_map(read).count() > 1).collect_vec();
        let readings = effects.iter().flat_map(|effect| &effect.levels).filter_map(read).collect_vec();
        let ends = readings.iter().flat_map(|(_, interval)| interval.iter().flatten().copied());
        let values = readings.iter().map(|(value, _)| *value);
        let axis = Axis::bulk("", values.clone().chain(ends.clone())).including(values);
        let panels = effects.iter().map(|effect| main_panel(view, effect, axis.clone(), ink, read));
        let intervals = if ends.count() > 0 { ", with its 95% interval" } else { "" };
        let caption = format!("{statistic} at each level, adjusted for the other factors{intervals}.");
        let name = format!("main-effects-{}", statistic.to_lowercase());
        let figure = Figure::new(name, format!("Main effects on the {}", view.of_metric(statistic)), caption)
            .with(few_enlarged(panels.collect()));
        (!readings.is_empty())
            .then(|| figure.note(note.clone()).note(thinned(MOST_LEVELS, most_levels, "level", Kept::Evenly)))
    };
    let of_mean = figure("MEAN", MEAN_INK, |level| Some((level.mean, level.mean_interval)));
    let of_std = figure("STD", STD_INK, |level| Some((level.std?, level.std_interval)));
    of_mean.into_iter().chain(of_std).collect()
}

/// One or two panels get half the page each.
fn few_enlarged(panels: Vec<Panel>) -> Vec<Panel> {
    let are_few = panels.len() < 3;
    panels.into_iter().map(|panel| if are_few { panel.sized(Span::Half, 220.0) } else { panel }).collect()
}

fn main_panel(view: &View<'_>, effect: &MainEffect, axis: Axis, ink: Ink, read: fn(&LevelEffect) -> Reading) -> Panel {
    let levels = evenly(effect.levels.iter(), MOST_LEVELS).collect_vec();
    let (along, places) = level_axis(view, &effect.factor, &levels);
    let mut panel = Panel::small(along, axis);
    let pen = Pen::new(Glyph::Dot, ink, 3.25);
    let points = places.iter().zip(&levels).map(|(at, level)| Some((*at, read(level)?.0))).collect_vec();
    if effect.ordered || levels.len() == 2 {
        join(&mut panel, pen.line(1.5), &points);
    }
    for (at, level) in places.into_iter().zip(levels) {
        let Some((value, interval)) = read(level) else { continue };
        let mut tip = view.moments(level_tip(&effect.factor, &level.label), Some(level.mean), level.std);
        if let Some(interval) = interval {
            panel.add(pen.line(3.0).faded(0.35), interval.map(|end| (at, end)));
            tip = tip.fact("95% interval", view.range(interval));
        }
        panel.add_with_tip(pen, [(at, value)], tip.fact("Configurations", level.configurations.to_string()));
    }
    panel.titled(elide(&effect.factor, LONGEST_TEXT))
}

/// An axis and each level's place on it: bins lie at their middles on the factor's own scale.
fn level_axis(view: &View<'_>, factor: &str, levels: &[&LevelEffect]) -> (Axis, Vec<f64>) {
    let scale = view.analysis.space.factors().iter().find(|own| own.name == factor).map(|own| own.scale);
    match scale.zip(levels.iter().map(|level| level.middle).collect::<Option<Vec<f64>>>()) {
        Some((scale, middles)) => (Axis::around("", scale, middles.clone()).without_grid(), middles),
        None => {
            let axis = Axis::named("", levels.iter().map(|level| level.label.clone()));
            (axis, (0..levels.len()).map(|at| at as f64).collect())
        }
    }
}

fn level_tip(factor: &str, level: &str) -> Tip {
    Tip::new(format!("{} = {}", elide(factor, LONGEST_TEXT), elide(level, LONGEST_TEXT)))
}

pub fn signal_to_noise(view: &View<'_>) -> Option<Figure> {
    let analysis = view.analysis;
    let is_wanted = analysis.goal.criterion.is_sn()
        || (analysis.counts.configurations <= LARGEST_ARRAY
            && analysis.counts.outer_points > 1
            && analysis.main_effects.len() > 1);
    let taguchi = analysis.classical.taguchi.as_ref().filter(|_| is_wanted)?;
    let table = taguchi.tables.iter().find(|table| table.statistic == taguchi.sn)?;
    let factors = table.factors.iter().filter(|factor| factor.levels.len() <= MOST_LEVELS).collect_vec();
    let factors = weightiest(view, factors, MOST_FACTORS, |factor| &factor.factor);
    let axis = Axis::linear("", factors.iter().flat_map(|factor| factor.means.iter().copied()));
    let pen = Pen::new(Glyph::Dot, Ink::Purple, 3.25);
    let panels = factors.iter().map(|factor| {
        let own = analysis.space.factors().iter().find(|own| own.name == factor.factor);
        let levels = factor
            .levels
            .iter()
            .map(|level| own.map_or_else(|| level.to_string(), |own| own.spell(level)))
            .collect_vec();
        let mut panel = Panel::small(Axis::named("", levels.clone()), axis.clone());
        let points = factor.means.iter().enumerate().map(|(at, mean)| (at as f64, *mean));
        panel.horizontal(GUIDE, table.grand_mean);
        panel.add(pen.line(1.5), points.clone());
        for (point, level) in points.zip(&levels) {
            let tip = level_tip(&factor.factor, level).fact("SN", figure(point.1));
            panel.add_with_tip(
                pen,
                [point],
                tip.fact("Delta", figure(factor.delta)).fact("Rank", factor.rank.to_string()),
            );
        }
        panel.titled(elide(&factor.factor, LONGEST_TEXT))
    });
    let caption =
        format!("Taguchi's ratio ({}) at each level, in decibels. Higher is better.", table.statistic.label());
    let figure =
        Figure::new("main-effects-sn", "Main effects on the SN ratio", caption).with(few_enlarged(panels.collect()));
    let note = thinned(factors.len(), table.factors.len(), "factor", Kept::Leading);
    (!factors.is_empty()).then(|| figure.key(GUIDE, "Average").note(note))
}

pub fn interactions(view: &View<'_>) -> Vec<Figure> {
    let figures = view.analysis.interactions.iter().zip(1..).map(|(pair, number)| interaction(view, pair, number));
    figures.filter(|figure| !figure.panels.is_empty()).collect()
}

fn interaction(view: &View<'_>, pair: &Interaction, number: usize) -> Figure {
    // The factor with fewer levels gives the lines.
    let (along, across) = if pair.levels[0].len() >= pair.levels[1].len() { (0, 1) } else { (1, 0) };
    let names = pair.factors.each_ref().map(|name| elide(name, LONGEST_TEXT));
    let steps = evenly(pair.levels[along].iter().enumerate(), MOST_LEVELS).collect_vec();
    let lines = evenly(pair.levels[across].iter().enumerate(), Pen::SERIES).collect_vec();
    let meaning = |level: &str| format!("{} = {}", names[across], elide(level, LONGEST_TEXT));
    let panel = |statistic: &str, cells: &[Vec<Option<f64>>]| {
        let cell = |step: usize, line: usize| {
            let (first, second) = if along == 0 { (step, line) } else { (line, step) };
            *cells.get(first)?.get(second)?
        };
        let values =
            steps.iter().cartesian_product(&lines).filter_map(|(step, line)| cell(step.0, line.0)).collect_vec();
        let levels = Axis::named(&names[along], steps.iter().map(|step| step.1.clone()));
        let mut panel =
            Panel::new(levels, Axis::linear(view.of_metric(statistic), values.clone())).sized(Span::Half, 240.0);
        for (series, (line, level)) in lines.iter().enumerate() {
            let points =
                steps.iter().enumerate().map(|(at, step)| Some((at as f64, cell(step.0, *line)?))).collect_vec();
            join(&mut panel, Pen::series(series).line(1.5), &points);
            for (point, step) in points.into_iter().zip(&steps).filter_map(|(point, step)| Some((point?, step.1))) {
                let tip = level_tip(&names[along], step).fact(&names[across], elide(level, LONGEST_TEXT));
                panel.add_with_tip(Pen::series(series), [point], tip.fact(statistic, view.number(point.1)));
            }
        }
        (!values.is_empty()).then_some(panel)
    };
    let caption =
        "Where the lines are not parallel, the effect of one factor depends on the other. The strongest pair is first.";
    let figure = Figure::new(format!("interaction-{number}"), "Interactions", caption).variant(names.join(" × "));
    let figure = figure.with(panel("MEAN", &pair.mean)).with(panel("STD", &pair.std));
    let figure = figure.note(thinned(
        lines.len() * steps.len(),
        pair.levels[0].len() * pair.levels[1].len(),
        "combination",
        Kept::Evenly,
    ));
    lines.iter().enumerate().fold(figure, |figure, (series, line)| figure.key(Pen::series(series), meaning(line.1)))
}
