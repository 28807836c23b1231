//! The ranking's table, with each row's rank under every criterion.

use itertools::Itertools;

use super::chart::elide;
use super::gallery::Gallery;
use super::tables::Cell;
use super::view::{Kept, LONGEST_TEXT, View, duration, is_in_metric_units, spell, thinned};
use crate::analysis::Configuration;
use crate::stats::Precision;

const MOST_OTHER_METRICS: usize = 4;

pub struct Ranking {
    /// Each criterion's name, and what it means.
    pub criteria: Vec<(String, String)>,
    pub headings: Vec<Heading>,
    pub rows: Vec<Row>,
    pub note: Option<String>,
}

pub struct Heading {
    pub cell: Cell,
    /// "mean", "criterion", "extra" or nothing. The page hides the last two where it lacks room.
    pub role: &'static str,
}

pub struct Row {
    pub config: usize,
    pub rank: usize,
    /// One for each of `criteria`.
    pub ranks: String,
    pub cells: Vec<Cell>,
    pub tags: Vec<&'static str>,
}

/// A heading, and a cell for each row.
type Column = (Heading, Vec<Cell>);

pub fn of(view: &View<'_>, gallery: &mut Gallery<'_>) -> Option<Ranking> {
    let all = &view.analysis.configurations;
    view.analysis.recommended.as_ref()?;
    let (criteria, orders): (Vec<_>, Vec<_>) = orders(view).into_iter().unzip();
    // Rank by rank through all orders, so that each criterion has its leaders.
    let leaders = (0..all.len()).flat_map(|rank| orders.iter().filter_map(move |order| order.get(rank).copied()));
    let listed = view.baseline.into_iter().chain(leaders).unique().take(view.room).sorted().collect_vec();
    let ranks = orders.iter().map(|order| ranks_in(order, all.len())).collect_vec();
    let (headings, columns): (Vec<_>, Vec<_>) = columns(view, &listed).into_iter().unzip();
    let mut columns = columns.into_iter().map(Vec::into_iter).collect_vec();
    let rows = listed.iter().map(|at| {
        let tags = [
            (view.is_recommended(*at), "recommended"),
            (Some(*at) == view.baseline, "baseline"),
            (all[*at].frontier, "frontier"),
            (!all[*at].status.label().is_empty(), all[*at].status.label()),
        ];
        Row {
            config: gallery.number(&all[*at].factors.config),
            rank: at + 1,
            ranks: ranks.iter().map(|ranks| ranks[*at]).join(" "),
            cells: columns.iter_mut().filter_map(Iterator::next).collect(),
            tags: tags.into_iter().filter_map(|(applies, tag)| applies.then_some(tag)).collect(),
        }
    });
    let note = thinned(listed.len(), all.len(), "configuration", Kept::Leading);
    Some(Ranking { criteria, headings, rows: rows.collect(), note })
}

/// Each way to rank, with its name and meaning. The first is the one that chose the recommendation.
fn orders(view: &View<'_>) -> Vec<((String, String), Vec<usize>)> {
    let analysis = view.analysis;
    let defined = analysis.rankings.iter().filter(|ranking| ranking.values.iter().any(Option::is_some));
    let mut orders = defined
        .map(|ranking| {
            let better = if ranking.higher_is_better { "higher" } else { "lower" };
            let meaning = format!("Observed {}; {better} is better.", ranking.definition);
            ((ranking.label.to_string(), meaning), ranking.order.clone())
        })
        .collect_vec();
    match orders.iter().position(|((name, _), _)| *name == view.score_name) {
        Some(own) => orders[..=own].rotate_right(1),
        None => {
            let meaning = match view.score_name.as_str() {
                "MEAN" => "By MEAN alone, as the results show no spread.",
                _ => "What the model of all trials expects, which luck on a few seeds does not sway.",
            };
            orders.insert(0, ((view.score_name.clone(), meaning.into()), (0..analysis.configurations.len()).collect()));
        }
    }
    orders
}

/// The rank, from 1, of each position.
fn ranks_in(order: &[usize], count: usize) -> Vec<usize> {
    let mut ranks = vec![count; count];
    order.iter().zip(1..).for_each(|(at, rank)| ranks[*at] = rank);
    ranks
}

fn columns(view: &View<'_>, listed: &[usize]) -> Vec<Column> {
    let analysis = view.analysis;
    let rows = || listed.iter().map(|at| &analysis.configurations[*at]);
    let read = |figure: &dyn Fn(&Configuration) -> Option<f64>| rows().map(figure).collect_vec();
    let (in_metric, count) = (|value| view.number(value), |count: f64| count.to_string());
    let role = |role| move |(heading, cells): Column| (Heading { role, ..heading }, cells);
    let mut columns = Vec::new();
    let expected = read(&|one| Some(one.expected?.criterion));
    columns.extend(figures(&view.score_name, expected, |value| view.criterion(value)).map(role("criterion")));
    columns.extend(figures("MEAN", read(&|one| one.mean), in_metric).map(role("mean")));
    columns.extend(figures("STD", read(&|one| one.std), in_metric));
    for ranking in analysis.rankings.iter().filter(|ranking| ranking.label != "MEAN") {
        let values = listed.iter().map(|at| *ranking.values.get(*at)?).collect_vec();
        let is_limit = is_in_metric_units(ranking.label);
        let column = if is_limit { figures(ranking.label, values, in_metric) } else { aligned(ranking.label, values) };
        columns.extend(column.map(role("criterion")));
    }
    columns.extend(figures("n", read(&|one| Some(one.n as f64)), count));
    columns.extend(figures("failed", read(&|one| (one.failed > 0).then_some(one.failed as f64)), count));
    for (at, factor) in analysis.space.varying() {
        let values = rows().map(|one| &one.factors.config[at]);
        let cells = values.map(|value| Cell::words(spell(factor, value)));
        columns.push((Heading { cell: Cell::words(elide(&factor.name, LONGEST_TEXT)), role: "" }, cells.collect()));
    }
    let traded = analysis.tradeoffs.iter().flat_map(|tradeoffs| tradeoffs.metrics.keys().map(String::as_str));
    let reported = rows().flat_map(|one| one.metrics.keys().map(|name| &**name));
    for metric in traded.chain(reported).unique().take(MOST_OTHER_METRICS) {
        columns.extend(aligned(metric, read(&|one| one.metrics.get(metric).copied())).map(role("extra")));
    }
    let seconds = read(&|one| one.seconds.filter(|seconds| *seconds > 0.0));
    columns.extend(figures("time", seconds, duration).map(role("extra")));
    columns
}

/// A column of numbers, unless none is known.
fn figures(name: &str, values: Vec<Option<f64>>, show: impl Fn(f64) -> String) -> Option<Column> {
    let cell = |value: &Option<f64>| match value.filter(|value| value.is_finite()) {
        Some(value) => Cell { value: Some(format!("{value:?}")), ..Cell::number(show(value)) },
        None => Cell::number(String::new()),
    };
    let heading = Heading { cell: Cell::number(elide(name, LONGEST_TEXT)), role: "" };
    values.iter().any(Option::is_some).then(|| (heading, values.iter().map(cell).collect()))
}

/// A column of numbers with digits of its own.
fn aligned(name: &str, values: Vec<Option<f64>>) -> Option<Column> {
    let precision = Precision::of(values.iter().flatten().copied());
    figures(name, values, |value| precision.show(value))
}
