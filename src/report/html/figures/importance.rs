//! Which factors matter: their shares, and the half-normal plot of their effects.

use indexmap::IndexMap;
use itertools::Itertools;

use super::{GUIDE, MEAN_INK, STD_INK};
use crate::analysis::classical::Effects;
use crate::report::answers;
use crate::report::html::chart::{Axis, Figure, Glyph, Ink, Panel, Pen, Place, Tip, elide, rectangle};
use crate::report::html::view::{Kept, LONGEST_TEXT, View, evenly, thinned};
use crate::space::Scale;
use crate::stats::{figure, percent};

const MOST_FACTORS: usize = 20;
const MOST_EFFECTS: usize = 300;
const MOST_LABELS: usize = 10;
const ACTIVE: Pen = Pen::new(Glyph::Square, Ink::Red, 3.25);
const INACTIVE: Pen = Pen::new(Glyph::Dot, Ink::Blue, 3.0).faded(0.75);
const NOISE: Pen = Pen::new(Glyph::Line, Ink::Faint, 1.0);

/// A factor's larger share, of MEAN or of STD.
pub fn weight(view: &View<'_>, factor: &str) -> f64 {
    let importance = &view.analysis.importance;
    [&importance.mean, &importance.std].iter().filter_map(|shares| shares.get(factor)).copied().fold(0.0, f64::max)
}

/// The items whose factors matter most, in their own order.
pub fn weightiest<T>(view: &View<'_>, items: Vec<T>, most: usize, factor: impl Fn(&T) -> &str) -> Vec<T> {
    let weights = items.iter().map(|item| weight(view, factor(item))).collect_vec();
    let kept = (0..items.len()).sorted_by(|a, b| weights[*b].total_cmp(&weights[*a])).take(most).collect_vec();
    items.into_iter().enumerate().filter(|(at, _)| kept.contains(at)).map(|(_, item)| item).collect()
}

pub fn shares(view: &View<'_>) -> Option<Figure> {
    let importance = &view.analysis.importance;
    let names = weightiest(view, importance.mean.keys().collect(), MOST_FACTORS, |name| name);
    let largest = names.iter().map(|name| weight(view, name)).fold(0.0, f64::max);
    if names.len() < 2 || largest == 0.0 {
        return None;
    }
    let bars = |title: &str, shares: &IndexMap<String, f64>, ink: Ink, is_clear: bool| {
        let axis = Axis::tight("Share of what the factors explain", Scale::Linear, [0.0, 1.17 * largest]).percent();
        let mut panel = Panel::new(axis, Axis::rows(names.iter().copied().cloned())).in_rows();
        for (row, name) in names.iter().enumerate() {
            let (row, share) = (row as f64, shares.get(*name).copied().unwrap_or(0.0));
            panel.add(
                Pen::fill(ink, if is_clear && !importance.is_rough { 0.9 } else { 0.35 }),
                rectangle((0.0, share), (row - 0.3, row + 0.3)),
            );
            let tip = Tip::new(elide(name, LONGEST_TEXT)).fact(format!("Share of {title}"), percent(share));
            panel.add_with_tip(Pen::UNSEEN, [(0.0, row), (share, row)], tip);
            panel.label((share, row), percent(share), Ink::Text, Place::Right);
        }
        panel.titled(view.of_metric(title) + if is_clear { "" } else { ": no effect stands out from the noise" })
    };
    let spread = (!importance.std.is_empty()).then(|| bars("STD", &importance.std, STD_INK, importance.std_is_clear));
    let caption =
        "How much of the variation between configurations each factor accounts for, its interactions included.";
    let figure = Figure::new("importance", "Importance", caption).with([bars(
        "MEAN",
        &importance.mean,
        MEAN_INK,
        importance.mean_is_clear,
    )]);
    let figure = figure.note(answers::remark(view.analysis));
    Some(figure.with(spread).note(thinned(names.len(), importance.mean.len(), "factor", Kept::Leading)))
}

pub fn half_normal(view: &View<'_>) -> Option<Figure> {
    let all = view.analysis.classical.effects.iter().filter(|effects| effects.effects.len() > 2).take(2).collect_vec();
    let count = all.first()?.effects.len();
    let caption = "Effects that are only noise fall on a line through the origin. Real ones stand above it.";
    let figure = Figure::new("half-normal", "Half-normal plot of the effects", caption);
    let figure = figure.with(all.into_iter().map(|effects| half_normal_panel(view, effects)));
    let figure = figure.key(ACTIVE, "Significant").key(INACTIVE, "Not significant").key(NOISE, "Noise");
    let note = thinned(MOST_EFFECTS, count, "effect", Kept::LeadingAndSome);
    Some(figure.key(GUIDE, "Lenth's margin of error").note(note))
}

fn half_normal_panel(view: &View<'_>, Effects { statistic, effects, lenth, .. }: &Effects) -> Panel {
    let largest_first = effects.iter().sorted_by(|a, b| b.half_normal.total_cmp(&a.half_normal)).collect_vec();
    let (large, small) = largest_first.split_at(largest_first.len().min(MOST_EFFECTS / 2));
    let quantiles = Axis::linear("Half-normal quantile", effects.iter().map(|effect| effect.half_normal).chain([0.0]));
    let sizes =
        Axis::linear("Size of the effect", effects.iter().map(|effect| effect.value.estimate.abs()).chain([0.0]));
    let mut panel = Panel::new(quantiles.non_negative(), sizes.non_negative());
    let slope = lenth.as_ref().map(|lenth| lenth.pse).or(effects.first().map(|effect| effect.value.se));
    panel.add(
        NOISE,
        slope.filter(|slope| slope.is_finite()).into_iter().flat_map(|slope| [(0.0, 0.0), (5.0, 5.0 * slope)]),
    );
    if let Some(lenth) = lenth.as_ref().filter(|lenth| panel.y.contains(lenth.me)) {
        panel.horizontal(GUIDE, lenth.me);
    }
    for (place, effect) in large.iter().chain(evenly(small.iter(), MOST_EFFECTS / 2)).enumerate() {
        let at = (effect.half_normal, effect.value.estimate.abs());
        let mut tip = Tip::new(elide(&effect.term, LONGEST_TEXT)).fact("Effect", figure(effect.value.estimate));
        if !effect.aliases.is_empty() {
            tip = tip.fact("Aliased with", elide(&effect.aliases.join(", "), LONGEST_TEXT));
        }
        panel.add_with_tip(if effect.active { ACTIVE } else { INACTIVE }, [at], tip);
        if place < 3 || (effect.active && place < MOST_LABELS) {
            panel.label(at, &effect.term, Ink::Text, Place::Beside);
        }
    }
    panel.titled(view.of_metric(statistic.label()))
}
