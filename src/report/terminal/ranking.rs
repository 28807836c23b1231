//! The ranking and the importances, as tables.

use indexmap::IndexMap;
use itertools::Itertools;

use super::layout::{BODY, Column, DIM, elided, shortened, styled, table, wrapped};
use crate::analysis::{Analysis, Configuration};
use crate::report::answers::{differences, remark};
use crate::stats::{Criterion, Precision, percent, plural};

/// A column of figures that are read together.
pub fn figures(heading: &str, values: &[Option<f64>]) -> Column {
    in_digits(heading, values, Precision::of(values.iter().flatten().copied()))
}

fn in_digits(heading: &str, values: &[Option<f64>], digits: Precision) -> Column {
    Column::of_numbers(heading, values.iter().map(|value| digits.show_any(*value)))
}

/// The first `rows` configurations by the goal's criterion, with as much of their settings as fits.
pub fn leaders(analysis: &Analysis, rows: usize, name_width: usize) -> Vec<String> {
    let shown = analysis.configurations.iter().take(rows).collect_vec();
    let mut columns = figure_columns(analysis, &(0..shown.len()).collect_vec(), 1);
    let (room, factors) = (BODY.saturating_sub(Column::span(&columns)), factor_columns(analysis, &shown, name_width));
    if Column::span(&factors) <= room + 2 {
        columns.extend(factors);
    } else {
        let changes = |other: &&Configuration| {
            let changes = differences(&other.factors, &shown[0].factors);
            within(changes.map(|(name, value)| setting(name, &value, name_width.min(room / 2))).collect(), room)
        };
        columns.push(Column::of_text("differs from #1 in", shown.iter().map(changes)));
    }
    table(&columns)
}

/// The configurations at these positions, with every criterion and every factor.
pub fn in_full(analysis: &Analysis, positions: &[usize], metrics: &[&str]) -> Vec<String> {
    let shown = positions.iter().map(|position| &analysis.configurations[*position]).collect_vec();
    let mut columns = figure_columns(analysis, positions, usize::MAX);
    let means = |name: &str| shown.iter().map(|own| own.metrics.get(name).copied()).collect_vec();
    columns.extend(metrics.iter().map(|name| figures(name, &means(name))));
    columns.extend(factor_columns(analysis, &shown, usize::MAX));
    table(&columns)
}

/// `name=value`, each part within a width.
pub fn setting(name: &str, value: &str, width: usize) -> String {
    format!("{}={}", elided(name, width), elided(value, width))
}

fn figure_columns(analysis: &Analysis, positions: &[usize], criteria: usize) -> Vec<Column> {
    let shown = || positions.iter().map(|position| &analysis.configurations[*position]);
    let of = |figure: fn(&Configuration) -> Option<f64>| shown().map(figure).collect_vec();
    let (means, stds) = (of(|own| own.mean), of(|own| own.std));
    let digits =
        Precision::of(means.iter().flatten().copied()).resolving(stds.first().copied().flatten().unwrap_or(0.0));
    let of_criterion = |heading: &str, criterion: Criterion, values: &[Option<f64>]| match criterion {
        Criterion::Ucl | Criterion::Mean => in_digits(heading, values, digits),
        _ => figures(heading, values),
    };
    let expected = of(|own| own.expected.map(|expected| expected.criterion));
    let mut columns = vec![
        Column::of_numbers("#", positions.iter().map(|position| (position + 1).to_string())),
        of_criterion(&format!("model {}", analysis.goal.label()), analysis.goal.criterion, &expected),
    ];
    for ranking in analysis.rankings.iter().take(criteria).filter(|ranking| ranking.label != "MEAN") {
        let values = positions.iter().map(|position| ranking.values[*position]).collect_vec();
        columns.push(of_criterion(ranking.label, ranking.criterion, &values));
    }
    let remark = |own: &Configuration| match own.failed {
        0 => own.status.label().to_string(),
        failed => format!("{failed} failed"),
    };
    columns.extend([
        in_digits("MEAN", &means, digits),
        in_digits("STD", &stds, digits),
        Column::of_numbers("n", shown().map(|own| own.n.to_string())),
        Column::of_text("", shown().map(remark)),
    ]);
    columns.into_iter().filter_map(Column::unless_blank).collect()
}

fn factor_columns(analysis: &Analysis, shown: &[&Configuration], width: usize) -> Vec<Column> {
    let column = |(at, factor): (usize, &crate::space::Factor)| {
        let cells = shown.iter().map(|own| elided(&factor.spell(&own.factors.config[at]), width));
        let make = if factor.is_numeric() { Column::of_numbers } else { Column::of_text };
        make(&elided(&factor.name, width), cells).unless_blank()
    };
    analysis.space.varying().filter_map(column).collect()
}

/// As many of the items as fit, and the number of the others.
fn within(items: Vec<String>, room: usize) -> String {
    let first = |count: usize| match items.len() - count {
        0 => items.join(" "),
        others => format!("{} +{others}", items[..count].join(" ")),
    };
    let fitting = (1..=items.len()).rev().map(first).find(|text| textwrap::core::display_width(text) <= room);
    fitting.unwrap_or_else(|| elided(&first(items.len().min(1)), room))
}

/// Bars of the shares of up to `rows` factors, for MEAN and for STD; nothing where no factor clearly moves either.
pub fn importances(analysis: &Analysis, rows: usize, name_width: usize) -> Vec<String> {
    let importance = &analysis.importance;
    if importance.mean.len() < 2 || !(importance.mean_is_clear || importance.std_is_clear) {
        return Vec::new();
    }
    let mut names = importance.mean.keys().cloned().collect_vec();
    names.sort_by(|a, b| importance.overall(b).total_cmp(&importance.overall(a)));
    // A last line that names one factor might as well show it.
    let others = names.split_off(if names.len() > rows.saturating_add(1) { rows } else { names.len() });
    let bars = |what: &str, shares: &IndexMap<String, f64>, is_clear: bool| {
        let cells = names.iter().filter_map(|name| shares.get(name)).map(|share| bar(*share));
        match is_clear {
            true => Some(Column::of_text(&format!("{:22}", format!("for {what}")), cells)),
            false => (!shares.is_empty()).then(|| Column::of_text(&format!("for {what}"), ["no clear effect".into()])),
        }
    };
    let mut columns = vec![Column::of_text("", names.iter().map(|name| elided(name, name_width)))];
    columns.extend(bars("MEAN", &importance.mean, importance.mean_is_clear));
    columns.extend(bars("STD", &importance.std, importance.std_is_clear));
    let mut lines = table(&columns);
    let lesser = (!others.is_empty()).then(|| format!("{} matter less.", plural(others.len(), "other factor")));
    let notes = remark(analysis).into_iter().chain(lesser).join(" ");
    lines.extend(
        wrapped(&shortened(&notes, name_width), BODY, 2)
            .iter()
            .filter(|line| !line.is_empty())
            .map(|line| styled(DIM, line)),
    );
    lines
}

fn bar(share: f64) -> String {
    const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    const LONGEST: f64 = 16.0;
    let eighths = (share.clamp(0.0, 1.0) * LONGEST * 8.0).round() as usize;
    format!("{:>4} {}{}", percent(share), "█".repeat(eighths / 8), EIGHTHS[eighths % 8])
}
