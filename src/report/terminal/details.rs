//! The tables that follow the summary in the full view.

use itertools::Itertools;

use super::layout::{BOLD, Column, WIDTH, harmless, styled, table, wrapped};
use super::ranking::{figures, in_full};
use crate::analysis::{Analysis, LevelEffect, ModelCheck, Size};
use crate::report::answers::{kind, r2};
use crate::stats::{Precision, percent, plural};

/// Longer lists belong in `--json` or an export.
const MOST_ROWS: usize = 1000;
const MOST_SEEDS: usize = 10;

pub fn of(analysis: &Analysis) -> String {
    let sections = [
        ("Ranking", ranking(analysis)),
        ("Efficient frontier, from the best MEAN to the least STD", listing(analysis, &analysis.frontier, &[])),
        ("Pareto set", pareto(analysis)),
        ("The leaders, seed by seed", seeds(analysis)),
        ("Importances", importances(analysis)),
        ("Level means, adjusted for the other factors, with 95% intervals", main_effects(analysis)),
        ("Models", models(analysis)),
        ("Subsample sizes", subsamples(analysis)),
        ("Failures", failures(analysis)),
    ];
    let section = |(title, lines): (&str, Vec<String>)| format!("\n{}\n{}\n", styled(BOLD, title), lines.join("\n"));
    sections.into_iter().filter(|(_, lines)| lines.len() > 1).map(section).collect()
}

fn listing(analysis: &Analysis, positions: &[usize], metrics: &[&str]) -> Vec<String> {
    let (shown, others) = positions.split_at(positions.len().min(MOST_ROWS));
    let mut lines = in_full(analysis, shown, metrics);
    lines.extend(
        (!others.is_empty()).then(|| format!("--json has the other {}.", plural(others.len(), "configuration"))),
    );
    lines
}

fn other_metrics(analysis: &Analysis) -> Vec<&str> {
    analysis.tradeoffs.iter().flat_map(|tradeoffs| tradeoffs.metrics.keys()).map(String::as_str).collect()
}

fn ranking(analysis: &Analysis) -> Vec<String> {
    listing(analysis, &(0..analysis.configurations.len()).collect_vec(), &other_metrics(analysis))
}

fn pareto(analysis: &Analysis) -> Vec<String> {
    analysis
        .tradeoffs
        .iter()
        .flat_map(|tradeoffs| listing(analysis, &tradeoffs.pareto, &other_metrics(analysis)))
        .collect()
}

fn seeds(analysis: &Analysis) -> Vec<String> {
    let Some(seeds) = analysis.seeds.as_ref().filter(|seeds| seeds.labels.len() > 1) else { return Vec::new() };
    let top = seeds.top.iter().map(|own| (format!("#{}", own.configuration + 1), &own.values));
    let series = top.chain((!seeds.baseline.is_empty()).then(|| ("baseline".into(), &seeds.baseline))).collect_vec();
    let digits = Precision::of(series.iter().flat_map(|(_, values)| values.iter().flatten().copied()));
    let mut columns = vec![Column::of_text("", seeds.labels.iter().take(MOST_SEEDS).cloned())];
    for (name, values) in series {
        columns.push(Column::of_numbers(&name, values.iter().take(MOST_SEEDS).map(|value| digits.show_any(*value))));
    }
    let mut lines = table(&columns);
    let others = analysis.counts.outer_points.saturating_sub(seeds.labels.len().min(MOST_SEEDS));
    lines.extend((others > 0).then(|| format!("{} not shown.", plural(others, "outer point"))));
    let shared = seeds.shared_variance.map(percent);
    lines
        .extend(shared.map(|share| format!("{share} of the variance within configurations is common to all of them.")));
    lines
}

fn importances(analysis: &Analysis) -> Vec<String> {
    let importance = &analysis.importance;
    let factors = importance.mean.iter().map(|(name, mean)| (name.clone(), *mean, importance.std.get(name).copied()));
    let pairs = importance.interactions.iter().filter(|pair| pair.mean.max(pair.std) >= 0.005);
    let pairs =
        pairs.map(|pair| (pair.factors.join(" × "), pair.mean, (!importance.std.is_empty()).then_some(pair.std)));
    let (names, means, stds): (Vec<_>, Vec<_>, Vec<_>) = factors.chain(pairs).multiunzip();
    let heading = |what: &str, is_clear: bool| if is_clear { what.into() } else { format!("{what} (chance)") };
    let columns = [
        Column::of_text("", names),
        Column::of_numbers(&heading("MEAN", importance.mean_is_clear), means.into_iter().map(percent)),
        Column::of_numbers(&heading("STD", importance.std_is_clear), stds.into_iter().flatten().map(percent)),
    ];
    table(&columns.into_iter().filter_map(Column::unless_blank).collect_vec())
}

fn main_effects(analysis: &Analysis) -> Vec<String> {
    let levels = analysis.main_effects.iter().flat_map(|effect| &effect.levels).collect_vec();
    let names = analysis
        .main_effects
        .iter()
        .flat_map(|effect| [effect.factor.clone()].into_iter().pad_using(effect.levels.len(), |_| String::new()));
    let pair = |what: &str, value: fn(&LevelEffect) -> Option<f64>, interval: fn(&LevelEffect) -> Option<[f64; 2]>| {
        let (values, intervals): (Vec<_>, Vec<_>) = levels.iter().map(|level| (value(level), interval(level))).unzip();
        let digits = Precision::of(values.iter().flatten().copied());
        let interval = |interval: Option<[f64; 2]>| interval.iter().flatten().map(|end| digits.show(*end)).join(" to ");
        [figures(what, &values), Column::of_text("", intervals.into_iter().map(interval))]
    };
    let mut columns = vec![
        Column::of_text("factor", names),
        Column::of_text("level", levels.iter().map(|level| level.label.clone())),
        Column::of_numbers("configurations", levels.iter().map(|level| level.configurations.to_string())),
    ];
    columns.extend(pair("MEAN", |level| Some(level.mean), |level| level.mean_interval));
    columns.extend(pair("STD", |level| level.std, |level| level.std_interval));
    table(&columns.into_iter().filter_map(Column::unless_blank).collect_vec())
}

fn models(analysis: &Analysis) -> Vec<String> {
    let Some(models) = &analysis.models else { return Vec::new() };
    let checks = models.named(analysis.goal.label());
    let cells = |cell: fn(&ModelCheck) -> String| checks.iter().map(move |(_, check)| cell(check));
    let mut lines = table(&[
        Column::of_text("", checks.iter().map(|(name, _)| name.to_string())),
        Column::of_text("kind", cells(|check| kind(check.kind))),
        Column::of_text("scale", cells(|check| check.transform.into())),
        Column::of_numbers("configurations", cells(|check| check.configurations.to_string())),
        Column::of_numbers("R²", cells(|check| r2(check.r2))),
        Column::of_numbers("cross-validated", cells(|check| r2(check.cv_r2))),
        Column::of_text("", cells(|check| format!("{:?}", check.trust).to_lowercase())),
    ]);
    let optimum = analysis.predicted_optimum.iter().map(|optimum| format!("Their optimum: {}", optimum.factors.text()));
    lines.extend(optimum.flat_map(|text| wrapped(&text, WIDTH, usize::MAX)));
    lines
}

fn subsamples(analysis: &Analysis) -> Vec<String> {
    let sizes = analysis.subsamples.iter().flat_map(|subsamples| &subsamples.sizes);
    let cells = |cell: fn(&Size) -> String| sizes.clone().map(cell);
    let columns = [
        Column::of_numbers("size", cells(|size| size.size.to_string())),
        Column::of_text("same winner", cells(|size| if size.same_winner { "yes" } else { "no" }.into())),
        Column::of_numbers(
            "rank correlation",
            cells(|size| size.rank_correlation.iter().map(|rho| format!("{rho:.2}")).collect()),
        ),
        figures("seconds a trial", &sizes.clone().map(|size| size.seconds).collect_vec()),
        Column::of_text("best", sizes.clone().map(|size| analysis.configurations[size.winner].factors.text())),
    ];
    table(&columns.into_iter().filter_map(Column::unless_blank).collect_vec())
}

fn failures(analysis: &Analysis) -> Vec<String> {
    const LAST_LINES: usize = 5;
    let mut lines = Vec::new();
    for group in &analysis.failures {
        let (trials, configurations) = (plural(group.trials, "trial"), plural(group.configurations, "configuration"));
        lines.extend(wrapped(&format!("{trials} of {configurations}: {}", group.reason), WIDTH, usize::MAX));
        lines.push(harmless(&format!("  such as {}", group.example.text())));
        lines.extend(group.detail.lines().tail(LAST_LINES).map(|line| harmless(&format!("  | {line}"))));
    }
    lines
}
