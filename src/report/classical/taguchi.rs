//! Response tables and what they predict.

use itertools::{Itertools, chain};

use super::factorial::anova_table;
use super::{Section, level, settings};
use crate::analysis::classical::{Prediction, ResponseTable, Statistic, Taguchi, TwoStep};
use crate::stats::{Precision, figure};

pub(super) fn sections(taguchi: &Taguchi) -> Vec<Section> {
    let shown = [taguchi.sn, Statistic::Mean, Statistic::Std]
        .into_iter()
        .chain(taguchi.two_step.as_ref().map(|steps| steps.sn));
    let shown = shown
        .unique()
        .filter_map(|statistic| taguchi.tables.iter().find(|table| table.statistic == statistic))
        .collect_vec();
    let of_sn = shown.first().filter(|table| table.statistic != Statistic::Mean && shown.len() > 2);
    let anova = of_sn.map(|table| anova_table(&format!("ANOVA of {}", table.statistic.label()), &table.anova));
    let at_best = taguchi
        .prediction
        .iter()
        .map(|at| format!("Best levels for {}: {}", taguchi.sn.label(), prediction(at, taguchi.sn)));
    let notes = chain(at_best, taguchi.two_step.iter().flat_map(two_step)).collect_vec();
    let predictions = (!notes.is_empty()).then(|| Section::new("Additive prediction").notes(notes));
    chain!(shown.iter().map(|table| response_table(table)), anova, predictions).collect()
}

fn response_table(table: &ResponseTable) -> Section {
    let rows = table.factors.iter().flat_map(|factor| (0..factor.levels.len()).map(move |at| (factor, at)));
    let once = |at: usize, text: String| if at == 0 { text } else { String::new() };
    let precision = Precision::of(rows.clone().map(|(factor, at)| factor.means[at]));
    Section::new(format!("Response table of {}", table.statistic.label()))
        .names("factor", rows.clone().map(|(factor, at)| once(at, factor.factor.clone())))
        .names("level", rows.clone().map(|(factor, at)| level(&factor.levels[at])))
        .cells("mean", rows.clone().map(|(factor, at)| precision.show(factor.means[at])))
        .cells(
            "best",
            rows.clone().map(|(factor, at)| if factor.levels[at] == factor.best_level { "*" } else { "" }.into()),
        )
        .cells("delta", rows.clone().map(|(factor, at)| once(at, precision.show(factor.delta))))
        .cells("rank", rows.map(|(factor, at)| once(at, factor.rank.to_string())))
}

fn prediction(prediction: &Prediction, sn: Statistic) -> String {
    let shown = [Statistic::Mean, Statistic::Std, sn].into_iter().unique().filter_map(|statistic| {
        let name = statistic.label().split(',').next()?;
        Some(format!("{name} {}", figure(*prediction.statistics.get(&statistic)?)))
    });
    let unrun = if prediction.was_run { "" } else { " (not yet run)" };
    format!("{}{unrun}. Predicted: {}.", settings(&prediction.factors), shown.format(", "))
}

fn two_step(steps: &TwoStep) -> [String; 2] {
    let names = |names: &[String]| if names.is_empty() { "no factor".into() } else { names.join(", ") };
    let (dispersion, adjustment) = (names(&steps.dispersion_factors), names(&steps.adjustment_factors));
    [
        format!("Two steps: raise {} with {dispersion}, then move MEAN with {adjustment}.", steps.sn.label()),
        format!("That gives {}", prediction(&steps.prediction, steps.sn)),
    ]
}
