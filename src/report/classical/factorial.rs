//! ANOVA, coefficients and effects.

use itertools::{Itertools, chain};

use super::{Section, level, or_blank, percentage};
use crate::analysis::classical::{Anova, AnovaRow, Classical, Effects, Estimate, Regression, Source, Statistic};
use crate::stats::{Precision, figure};

/// Longer lists belong in `--json`.
const MOST_NAMED: usize = 6;
const MOST_ALIASED: usize = 30;

/// The terms that move MEAN.
pub(super) fn headline(classical: &Classical) -> Option<String> {
    let level = percentage(classical.alpha);
    if let Some(effects) = classical.effects.first().filter(|effects| effects.statistic == Statistic::Mean) {
        let is_judged = effects.lenth.is_some() || effects.effects.iter().any(|effect| effect.value.p.is_finite());
        let shown = effects.effects.iter().filter(|effect| effect.active || !is_judged);
        let largest = shown.sorted_by(|a, b| b.value.estimate.abs().total_cmp(&a.value.estimate.abs()));
        let named = largest.map(|effect| {
            // Interactions of three or more are seldom what an effect is due to.
            let rival = effect
                .aliases
                .first()
                .filter(|alias| alias.matches(':').count() <= effect.term.matches(':').count().max(1));
            let rival = rival.map(|alias| format!(" (or {alias})")).unwrap_or_default();
            format!(
                "{}{rival} {}{}",
                effect.term,
                if effect.value.estimate > 0.0 { "+" } else { "" },
                figure(effect.value.estimate)
            )
        });
        let how = match &effects.lenth {
            Some(_) => format!(" by Lenth's method at {level}"),
            None if is_judged => format!(" significant at {level}"),
            None => ", which no residual is left to test".into(),
        };
        return Some(format!("Effects on MEAN{how}: {}.", some_of(named)));
    }
    let terms = classical
        .anova
        .as_ref()?
        .type2
        .iter()
        .filter(|row| row.source == Source::Term && row.p.is_finite())
        .collect_vec();
    let significant = terms.iter().filter(|row| row.p < classical.alpha).sorted_by(|a, b| b.ss.total_cmp(&a.ss));
    (!terms.is_empty())
        .then(|| format!("ANOVA, significant at {level}: {}.", some_of(significant.map(|row| row.term.clone()))))
}

fn some_of(names: impl ExactSizeIterator<Item = String>) -> String {
    let more = names.len().saturating_sub(MOST_NAMED);
    match (names.take(MOST_NAMED).join(", "), more) {
        (named, _) if named.is_empty() => "none".into(),
        (named, 0) => named,
        (named, more) => format!("{named} and {more} more"),
    }
}

pub(super) fn of_anova(anova: &Anova, alpha: f64) -> Vec<Section> {
    let mut table = anova_table(if anova.orthogonal { "ANOVA" } else { "ANOVA, type II" }, &anova.type2);
    if !anova.orthogonal {
        for (heading, rows) in [("SS I", &anova.type1), ("SS III", &anova.type3)] {
            let is_effect = |row: &AnovaRow| matches!(row.source, Source::Block | Source::Term);
            table = table.numbers(heading, rows.iter().map(|row| if is_effect(row) { row.ss } else { f64::NAN }));
        }
        table = table.cells(
            "p III",
            anova.type3.iter().map(|row| if row.source == Source::Term { p_value(row.p) } else { String::new() }),
        );
    }
    let aliased = anova.aliased.iter().take(MOST_ALIASED).map(|alias| {
        let (how, with) =
            (if alias.partly { "partly aliased" } else { "aliased" }, some_of(alias.with.iter().cloned()));
        format!("{} is {how} with {with}{}.", alias.term, if alias.partly { "" } else { ", and is not estimated" })
    });
    let more = anova
        .aliased
        .len()
        .checked_sub(MOST_ALIASED + 1)
        .map(|more| format!("--json names {} more aliased terms.", more + 1));
    let table = table.notes(chain!([fit(&anova.model)], aliased, more));
    // Two levels read better as effects, and slopes as coefficients.
    let effects = &anova.level_effects;
    let has_many_levels = effects.chunk_by(|a, b| a.factor == b.factor).any(|levels| levels.len() > 2);
    let levels = Section::new("Each level against the average of its factor's levels")
        .names("factor", effects.iter().map(|effect| &effect.factor))
        .names("level", effects.iter().map(|effect| level(&effect.level)));
    chain(
        [table],
        has_many_levels.then(|| estimates(levels, "effect", effects.iter().map(|effect| &effect.value), alpha)),
    )
    .collect()
}

pub(super) fn anova_table(title: &str, rows: &[AnovaRow]) -> Section {
    let name = |row: &AnovaRow| match row.source {
        Source::Block => format!("{} (block)", row.term),
        Source::LackOfFit | Source::PureError => format!("  {}", row.term),
        _ => row.term.clone(),
    };
    Section::new(title)
        .names("source", rows.iter().map(name))
        .cells("df", rows.iter().map(|row| row.df.to_string()))
        .numbers("SS", rows.iter().map(|row| row.ss))
        .numbers("MS", rows.iter().map(|row| row.ms))
        .cells(
            "F",
            rows.iter().map(|row| or_blank(row.f, |f| if f < 1e6 { format!("{f:.2}") } else { format!("{f:.2e}") })),
        )
        .cells("p", rows.iter().map(|row| p_value(row.p)))
}

pub(super) fn fit(model: &Regression) -> String {
    if model.residual_df == 0 {
        return "No residual is left, so nothing can be tested.".into();
    }
    let untested = if model.residual_sd == 0.0 { " The fit is exact, so nothing is tested." } else { "" };
    format!("R² {:.3}, adjusted {:.3}; residual STD {}.{untested}", model.r2, model.adj_r2, figure(model.residual_sd))
}

/// Adds the columns of estimates with their intervals and tests.
pub(super) fn estimates<'a>(
    section: Section,
    heading: &str,
    values: impl Iterator<Item = &'a Estimate> + Clone,
    alpha: f64,
) -> Section {
    let precision = Precision::of(values.clone().map(|value| value.estimate));
    let interval =
        |value: &Estimate| or_blank(value.se, |_| value.interval.map(|end| precision.show(end)).join(" to "));
    section
        .cells(heading, values.clone().map(|value| precision.show(value.estimate)))
        .cells("SE", values.clone().map(|value| or_blank(value.se, |se| precision.show(se))))
        .cells(&format!("{} interval", percentage(1.0 - alpha)), values.clone().map(interval))
        .cells("p", values.map(|value| p_value(value.p)))
}

pub(super) fn of_effects(effects: &Effects, alpha: f64) -> Section {
    const MOST_LISTED: usize = 40;
    let by_size = effects.effects.iter().sorted_by(|a, b| b.half_normal.total_cmp(&a.half_normal));
    let shown = by_size.take(MOST_LISTED).collect_vec();
    let mut section = Section::new(format!("Effects on {}, from low to high", effects.statistic.label()))
        .names("term", shown.iter().map(|effect| &effect.term));
    if shown.iter().any(|effect| !effect.aliases.is_empty()) {
        let aliases = |aliases: &[String]| {
            chain(aliases.iter().take(3).map(String::as_str), aliases.get(3).map(|_| "…")).join(", ")
        };
        section = section.names("aliased with", shown.iter().map(|effect| aliases(&effect.aliases)));
    }
    let section = estimates(section, "effect", shown.iter().map(|effect| &effect.value), alpha)
        .cells("active", shown.iter().map(|effect| if effect.active { "yes".into() } else { String::new() }));
    let levels = effects.levels.iter().map(|(name, [low, high])| format!("{name} {} to {}", level(low), level(high)));
    let levels = (effects.statistic == Statistic::Mean).then(|| format!("Low to high: {}.", levels.format(", ")));
    let lenth = effects.lenth.as_ref().map(|lenth| {
        let [pse, me, sme] = [lenth.pse, lenth.me, lenth.sme].map(figure);
        format!("Lenth's method at {}: PSE {pse}, margin of error {me}, simultaneous {sme}.", percentage(alpha))
    });
    let more =
        (effects.effects.len() > shown.len()).then(|| format!("--json has all {} effects.", effects.effects.len()));
    section.notes(chain!(levels, lenth, more))
}

fn p_value(p: f64) -> String {
    or_blank(p, |p| if p < 1e-4 { "<0.0001".into() } else { format!("{p:.4}") })
}
