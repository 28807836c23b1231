//! The answers in plain words, which the terminal and the report share.

mod evidence;

use std::collections::HashSet;

use indexmap::IndexMap;
use itertools::Itertools;

use crate::analysis::{Analysis, Basis, ModelCheck, Named, Ranking, Role, Trust};
use crate::stats::{Criterion, Precision, figure, listed, percent, plural};
use crate::study::SurrogateKind;

/// A sentence or two, and the word under which they stand.
pub struct Answer {
    pub heading: &'static str,
    pub text: String,
}

/// Every answer that the analysis supports, the most wanted first. `#3` is the third of the ranking.
pub fn of(analysis: &Analysis) -> Vec<Answer> {
    let Some(winner) = &analysis.recommended else { return Vec::new() };
    let digits = Precision::of([winner.mean]).resolving(winner.std.unwrap_or(0.0));
    let words = Words { analysis, winner: &winner.factors, digits };
    let others =
        analysis.other_confirmations.iter().map(|other| ("Also", Some(words.other(other.role, &other.confirmation))));
    let first = [("Expect", words.expect()), ("Confirmed", words.confirmed()), ("Baseline", words.baseline())];
    let rest = [
        ("Matters", words.matters()),
        ("Metrics", words.metrics()),
        ("Subsample", words.subsample()),
        ("Criteria", words.criteria()),
        ("Seeds", words.seeds()),
        ("Models", words.models()),
        ("Predicted", words.predicted()),
    ];
    first
        .into_iter()
        .chain(others)
        .chain(rest)
        .filter_map(|(heading, text)| Some(Answer { heading, text: text? }))
        .collect()
}

/// The values in which a configuration differs from another, as `name=value`.
pub fn differences<'a>(own: &'a Named, other: &'a Named) -> impl Iterator<Item = (&'a str, String)> {
    let others: HashSet<_> = other.spelled().collect();
    own.spelled().filter(move |setting| !others.contains(setting))
}

/// Places in the ranking, as in "#1, #4 and #9".
fn places(positions: &[usize]) -> String {
    listed(&positions.iter().map(|position| format!("#{}", position + 1)).collect_vec())
}

struct Words<'a> {
    analysis: &'a Analysis,
    winner: &'a Named,
    /// For figures in the units of the metric.
    digits: Precision,
}

impl Words<'_> {
    fn figures(&self, mean: f64, std: Option<f64>, criterion: Option<f64>) -> String {
        let goal = &self.analysis.goal;
        let std = std.filter(|std| std.is_finite());
        let criterion = criterion.filter(|value| value.is_finite() && std.is_some() && goal.label() != "MEAN");
        let mut parts = vec![format!("MEAN {}", self.digits.show(mean))];
        parts.extend(std.map(|std| format!("STD {}", self.digits.show(std))));
        parts.extend(criterion.map(|value| format!("{} {}", goal.label(), self.criterion(value))));
        parts.join(", ")
    }

    fn criterion(&self, value: f64) -> String {
        let has_the_metrics_units = matches!(self.analysis.goal.criterion, Criterion::Ucl | Criterion::Mean);
        if has_the_metrics_units { self.digits.show(value) } else { figure(value) }
    }

    fn range(&self, [low, high]: [f64; 2]) -> Option<String> {
        (low < high).then(|| format!("{} to {}", self.digits.show(low), self.digits.show(high)))
    }

    /// How a configuration differs from the winner, the most important factor first.
    fn changes(&self, factors: &Named) -> String {
        let importance = |(name, _): &(&str, String)| self.analysis.importance.overall(name);
        let changes = differences(factors, self.winner).sorted_by(|a, b| importance(b).total_cmp(&importance(a)));
        let changes = changes.map(|(name, value)| format!("{name}={value}")).join(" ");
        if changes.is_empty() { factors.text() } else { changes }
    }

    fn expect(&self) -> Option<String> {
        let winner = self.analysis.recommended.as_ref()?;
        let (figures, source) = match (&self.analysis.confirmation, winner.basis) {
            (Some(fresh), _) if fresh.n > 1 => {
                (self.figures(fresh.mean, Some(fresh.std), Some(fresh.criterion)), "on fresh seeds".into())
            }
            (_, basis) => {
                let source = if basis == Basis::Model {
                    "by the model".into()
                } else {
                    format!("in {}", plural(winner.n, "trial"))
                };
                (self.figures(winner.mean, winner.std, winner.criterion), source)
            }
        };
        let range = winner.new_seed.and_then(|range| self.range(range));
        let range = range.map(|range| format!(" 8 in 10 new results: {range}.")).unwrap_or_default();
        Some(format!("{figures} {source}.{range}"))
    }

    fn matters(&self) -> Option<String> {
        let importance = &self.analysis.importance;
        let sentence = |what: &str, shares: &IndexMap<String, f64>, is_clear: bool| {
            let leading = shares.iter().take(3).filter(|(_, share)| **share >= 0.05 && is_clear);
            let mut leading = leading.map(|(name, share)| format!("{name} ({})", percent(*share))).collect_vec();
            if leading.is_empty() && is_clear {
                leading.push("many factors, each a little".into());
            }
            (!shares.is_empty()).then(|| match leading.is_empty() {
                true => format!("No factor clearly moves {what}."),
                false => format!("{what} depends on {}.", listed(&leading)),
            })
        };
        let mean = sentence("MEAN", &importance.mean, importance.mean_is_clear)?;
        Some(
            [Some(mean), sentence("STD", &importance.std, importance.std_is_clear), remark(self.analysis)]
                .into_iter()
                .flatten()
                .join(" "),
        )
    }

    fn metrics(&self) -> Option<String> {
        let Analysis { tradeoffs, goal, configurations, .. } = self.analysis;
        let tradeoffs = tradeoffs.as_ref()?;
        let mut sentences = Vec::new();
        let own = tradeoffs
            .metrics
            .keys()
            .filter_map(|name| Some((name, configurations.first()?.metrics.get(name.as_str())?)));
        let own = own.map(|(name, mean)| format!("{name} {}", figure(*mean))).collect_vec();
        sentences.extend((!own.is_empty()).then(|| format!("The winner has {}.", listed(&own))));
        if !goal.limits.is_empty() {
            let (within, all) = (tradeoffs.within_limits, plural(configurations.len(), "configuration"));
            sentences.push(format!("{within} of {all} keep {}.", goal.limits.iter().join(" and ")));
        }
        let weights =
            tradeoffs.weights.iter().map(|(name, weight)| format!("{name} {}", percent(*weight))).collect_vec();
        sentences.extend((!weights.is_empty()).then(|| format!("Weights: {}.", listed(&weights))));
        sentences.extend((!tradeoffs.pareto.is_empty()).then(|| format!("Pareto set: {}.", places(&tradeoffs.pareto))));
        Some(sentences.join(" "))
    }

    fn subsample(&self) -> Option<String> {
        let subsamples = self.analysis.subsamples.as_ref()?;
        let (from, largest) = (subsamples.holds_from, subsamples.sizes.last()?.size);
        Some(match from < largest {
            true => format!("The ranking holds from size {from} on; the recommendation is at size {largest}."),
            false => {
                format!("No smaller subsample gives the ranking of size {largest}, at which the recommendation is.")
            }
        })
    }

    fn criteria(&self) -> Option<String> {
        let Analysis { rankings, frontier, configurations, .. } = self.analysis;
        if rankings.len() < 2 || configurations.len() < 2 {
            return None;
        }
        let mut by_winner = IndexMap::<_, Vec<_>>::new();
        rankings
            .iter()
            .for_each(|Ranking { winner, label, .. }| by_winner.entry(*winner).or_default().push(label.to_string()));
        let choices = by_winner.iter().map(|(winner, labels)| {
            let verb = if labels.len() == 1 {
                "picks"
            } else if by_winner.len() == 1 {
                "agree on"
            } else {
                "pick"
            };
            format!("{} {verb} #{}", listed(labels), winner + 1)
        });
        let frontier =
            if frontier.is_empty() { String::new() } else { format!(" Efficient frontier: {}.", places(frontier)) };
        Some(format!("{}.{frontier}", choices.format("; ")))
    }

    fn seeds(&self) -> Option<String> {
        // After a search, each seed has met other configurations.
        let seeds = self.analysis.seeds.as_ref().filter(|seeds| seeds.compared > 1 && !self.analysis.adaptive)?;
        let seed = seed(self.analysis);
        let all = plural(seeds.compared, seed);
        Some(match (seeds.winners, seeds.recommended_wins) {
            (1, 0) => format!("One other configuration is best on each of {all}, but #1 ranks higher."),
            (1, _) => format!("#1 is best on each of {all}."),
            (winners, wins) => format!("The best changes with the {seed}: {winners} winners on {all}; #1 wins {wins}."),
        })
    }

    fn models(&self) -> Option<String> {
        let all = self.analysis.models.as_ref()?.named(self.analysis.goal.label());
        let poor = all.iter().filter(|(_, check)| check.trust == Trust::Poor).map(|(name, _)| name.to_string());
        let poor = Some(listed(&poor.collect_vec())).filter(|names| !names.is_empty());
        let score = |(name, check): &(&str, &ModelCheck)| match check.cv_r2 {
            Some(_) => Some(format!("{name} {} ({})", r2(check.cv_r2), kind(check.kind))),
            None => (check.trust == Trust::Poor).then(|| format!("{name} untested")),
        };
        if all.iter().all(|(_, check)| check.cv_r2.is_none()) {
            return poor
                .map(|names| format!("Too few configurations to cross-validate, so too poor to trust: {names}."));
        }
        let verdict = poor.map(|names| format!(" Too poor to trust: {names}.")).unwrap_or_default();
        Some(format!("Cross-validated R²: {}.{verdict}", all.iter().filter_map(score).format(", ")))
    }

    fn predicted(&self) -> Option<String> {
        let optimum = self.analysis.predicted_optimum.as_ref()?;
        let figures = self.figures(optimum.predicted.mean, optimum.predicted.std, Some(optimum.predicted.criterion));
        let rank =
            self.analysis.configurations.iter().position(|ranked| ranked.factors.config == optimum.factors.config);
        let is_confirmed = self.analysis.other_confirmations.iter().any(|other| other.role == Role::PredictedOptimum);
        let who = if optimum.trusted { "The models' optimum" } else { "The models' optimum, a mere guess," };
        let against = optimum.recommended_criterion.map(|value| format!(" (#1: {})", self.criterion(value)));
        let forecast = format!("They give it {figures}{}.", against.unwrap_or_default());
        Some(match rank {
            Some(0) => format!("{who} is #1 too."),
            Some(rank) => format!("{who} is #{}. {forecast}", rank + 1),
            None => {
                let state = if is_confirmed { "run on fresh seeds only" } else { "not yet run" };
                format!("{who} is {state}: #1 with {}. {forecast}", self.changes(&optimum.factors))
            }
        })
    }
}

/// A warning where the importances are rough, or else the strongest interaction if it is worth a word.
pub fn remark(analysis: &Analysis) -> Option<String> {
    let importance = &analysis.importance;
    if importance.is_rough && (importance.mean_is_clear || importance.std_is_clear) {
        return Some("Rough: some levels were hardly tried, so an effect may belong to another factor.".into());
    }
    let pair = importance.interactions.first()?;
    let shares = [("MEAN", pair.mean, importance.mean_is_clear), ("STD", pair.std, importance.std_is_clear)];
    let (what, share, _) = shares.into_iter().find(|(_, share, is_clear)| *is_clear && *share >= 0.05)?;
    Some(format!("{} and {} interact ({} for {what}).", pair.factors[0], pair.factors[1], percent(share)))
}

/// Below 0 a model is worse than a constant, and by how much is of no interest.
pub fn r2(r2: Option<f64>) -> String {
    r2.map_or("-".into(), |r2| if r2 < 0.0 { "below 0".into() } else { format!("{r2:.2}") })
}

pub fn kind(kind: SurrogateKind) -> String {
    format!("{kind:?}").to_lowercase()
}

/// What the outer points are to the user.
pub fn seed(analysis: &Analysis) -> &'static str {
    let mut varying = analysis.outer.varying();
    if varying.all(|(_, factor)| factor.name.to_lowercase().contains("seed")) { "seed" } else { "outer point" }
}
