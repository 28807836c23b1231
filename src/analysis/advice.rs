//! What to do next, and what to beware of.

use itertools::Itertools;
use serde::Serialize;

use super::models::{DualResponse, MOST_COLUMNS};
use super::results::Source;
use super::{Analysis, Status, Trust};
use crate::learners::metrics::CONVERGED;
use crate::space::{Factor, Kind, SUBSAMPLE_SIZE, Value};
use crate::stats::{Criterion, figure, listed, percent, plural};

/// A factor with a smaller share than this can be dropped, and one with a larger than that is worth extending.
const NEGLIGIBLE: f64 = 0.02;
const NOTABLE: f64 = 0.05;
const FEWEST_SEEDS: usize = 3;

/// One plain sentence or two.
#[derive(Clone, Debug, Serialize)]
pub struct Advice {
    pub topic: Topic,
    /// The factors that it concerns, if any.
    pub factors: Vec<String>,
    pub text: String,
}

/// What a piece of advice is about, the most pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Topic {
    Failures,
    Limits,
    Unfinished,
    NotConverged,
    NoSpread,
    TooFewSeeds,
    Confounded,
    NoModels,
    Boundary,
    Droppable,
    Confirm,
}

/// The advice on an analysis that is complete but for it, the most pressing first.
pub(super) fn of(analysis: &Analysis, models: Option<&DualResponse>, source: Source) -> Vec<Advice> {
    let adviser = Adviser { analysis, models, source };
    let all = [
        adviser.failures(),
        adviser.limits(),
        adviser.unfinished(),
        adviser.not_converged(),
        adviser.no_spread(),
        adviser.too_few_seeds(),
        adviser.confounded(),
        adviser.no_models(),
        adviser.boundary(),
        adviser.droppable(),
        adviser.confirm(),
    ];
    all.into_iter().flatten().collect()
}

struct Adviser<'a> {
    analysis: &'a Analysis,
    models: Option<&'a DualResponse>,
    source: Source,
}

fn advice(topic: Topic, factors: Vec<String>, text: impl Into<String>) -> Option<Advice> {
    Some(Advice { topic, factors, text: text.into() })
}

impl Adviser<'_> {
    fn failures(&self) -> Option<Advice> {
        let Analysis { failures, counts, configurations, .. } = self.analysis;
        let commonest = failures.first()?;
        let place = match (commonest.configurations, commonest.common.join(" ")) {
            (1, _) if counts.configurations > 1 && commonest.example.spelled().count() <= 4 => {
                format!(" at {}", commonest.example.text())
            }
            (_, common) if !common.is_empty() => format!(" at {common}"),
            _ => String::new(),
        };
        let share = if failures.len() > 1 { format!(", {} of them", commonest.trials) } else { String::new() };
        let winner = configurations.first().filter(|winner| winner.failed > 0 && winner.n > 0);
        let beware = if winner.is_some() { " Every configuration failed at least once." } else { "" };
        let (failed, reason) = (plural(counts.failed, "trial"), commonest.reason.trim_end_matches('.'));
        advice(Topic::Failures, Vec::new(), format!("{failed} failed{share}{place}: {reason}.{beware}"))
    }

    fn limits(&self) -> Option<Advice> {
        self.analysis.configurations.first().filter(|winner| winner.status == Status::OverLimit)?;
        let limits = self.analysis.goal.limits.iter().join(" and ");
        advice(
            Topic::Limits,
            Vec::new(),
            format!("No complete configuration keeps {limits}, not even the recommended one."),
        )
    }

    fn unfinished(&self) -> Option<Advice> {
        let pending = Some(self.analysis.counts.pending).filter(|pending| *pending > 0)?;
        advice(
            Topic::Unfinished,
            Vec::new(),
            format!("The ranking may change: {} did not finish yet.", plural(pending, "trial")),
        )
    }

    fn not_converged(&self) -> Option<Advice> {
        let winner = self.analysis.configurations.first()?;
        let has_cap = self.analysis.space.position("max_iter").is_some();
        let converged = winner.metrics.get(CONVERGED).filter(|share| has_cap && (0.0..1.0).contains(*share))?;
        let capped = percent(1.0 - converged);
        let text =
            format!("{capped} of the winner's fits reached `max_iter` before they converged: raise or remove it.");
        advice(Topic::NotConverged, vec!["max_iter".into()], text)
    }

    fn no_spread(&self) -> Option<Advice> {
        let Analysis { configurations, goal, .. } = self.analysis;
        let winner = configurations.first().filter(|winner| winner.std == Some(0.0))?;
        let mut others = configurations.iter().filter(|other| other.status == winner.status);
        let text = if others.clone().all(|other| other.std.is_none_or(|std| std == 0.0)) {
            "STD is 0 everywhere, so MEAN alone decides. If trials should vary, check that they use the seed."
        } else {
            let mean_loss = |mean: Option<f64>| mean.map(|mean| goal.mean_loss(mean));
            others.find(|other| mean_loss(other.mean) < mean_loss(winner.mean))?;
            "The winner has STD 0 and not the best MEAN: check that it does more than give one answer always."
        };
        advice(Topic::NoSpread, Vec::new(), text)
    }

    fn too_few_seeds(&self) -> Option<Advice> {
        let Analysis { recommended, goal, seeds, adaptive, configurations, .. } = self.analysis;
        let winner = recommended.as_ref().filter(|_| !adaptive)?;
        let has_spread = configurations.iter().any(|configuration| configuration.std.is_some_and(|std| std > 0.0));
        let lead = seeds.as_ref().and_then(|seeds| seeds.lead).filter(|lead| lead.interval[0] <= 0.0 && has_spread);
        let text = match winner.n {
            1 if goal.criterion == Criterion::Mean || !has_spread => {
                "Too few seeds: one result each shows no STD, so MEAN alone decides. Use five or more.".into()
            }
            1 => "Too few seeds: the winner ran once, and borrows the largest STD seen. Repeat it.".into(),
            n if n < FEWEST_SEEDS => format!("Too few seeds: {n} results say little about STD. Use five or more."),
            _ if lead?.size == 0.0 => format!("#1 and #2 tie in {}: more seeds may tell them apart.", goal.label()),
            _ => format!(
                "Too few seeds to tell #1 from #2: a lead of {} in {} is within noise.",
                figure(lead?.size),
                goal.label()
            ),
        };
        advice(Topic::TooFewSeeds, Vec::new(), text)
    }

    fn confounded(&self) -> Option<Advice> {
        let models = self.models.filter(|models| !models.mean.confounded.is_empty())?;
        let factors = models.mean.confounded.iter().map(|axis| models.domain.factor(*axis).name.clone()).collect_vec();
        let text =
            format!("These trials cannot tell the effects of {} apart. Run more configurations.", listed(&factors));
        advice(Topic::Confounded, factors, text)
    }

    fn no_models(&self) -> Option<Advice> {
        let columns = |factor: &Factor| if factor.is_numeric() { 1 } else { factor.levels.len() - 1 };
        let factors = self.analysis.space.varying().map(|(_, factor)| factor);
        let widest = factors.clone().max_by_key(|factor| columns(factor))?;
        if self.models.is_some() || factors.map(columns).sum::<usize>() <= MOST_COLUMNS {
            return None;
        }
        let (name, levels) = (&widest.name, widest.levels.len());
        let text = format!(
            "No models or importances: they take {MOST_COLUMNS} factors and levels in all; {name} has {levels}."
        );
        advice(Topic::NoModels, vec![name.clone()], text)
    }

    /// The best level is that of the models' optimum where they are trusted, since a winner's may be luck.
    fn boundary(&self) -> Option<Advice> {
        let Analysis { predicted_optimum, recommended, importance, .. } = self.analysis;
        let optimum = predicted_optimum.as_ref().filter(|optimum| optimum.trusted).map(|optimum| &optimum.factors);
        let (domain, best) = (&self.models?.domain, &optimum.unwrap_or(&recommended.as_ref()?.factors).config);
        let beyond = |index: usize| {
            let (axis, factor) = (&domain.axes[index], domain.factor(index));
            let coordinate = axis.span.map(|_| domain.coordinate(index, &best[axis.at]))?;
            let (is_low, is_at_an_end) = (coordinate < 0.5, (coordinate - 0.5).abs() > 0.5 - 1e-5);
            let value = if is_low { axis.tried.first()? } else { axis.tried.last()? };
            let number = value.as_f64()?;
            // Most settings end at 0 and counts at 1, and 0 against 1 is a switch.
            let is_switch = axis.tried.iter().eq(&[Value::Int(0), Value::Int(1)]);
            let limit = factor.limits.filter(|_| factor.kind == Kind::Ordered);
            let is_at_its_limit = limit.is_some_and(|limits| number == limits.low || number == limits.high);
            // A level is not the best if an exclusion allows no other.
            let mut stepped_back = best.to_vec();
            stepped_back[axis.at] = axis.tried.get_index(if is_low { 1 } else { axis.tried.len() - 2 })?.clone();
            let is_forced = !domain.space.settle(&mut stepped_back);
            let can_go_on = !(is_forced
                || is_switch
                || is_at_its_limit
                || (is_low && (number == 0.0 || matches!(value, Value::Int(1)))));
            let side = if is_low { "below" } else { "above" };
            (is_at_an_end && can_go_on && importance.overall(&factor.name) >= NOTABLE)
                .then(|| (factor.name.clone(), format!("{} {side} {}", factor.name, factor.spell(value))))
        };
        let axes = importance.axes_in_order(self.models?).into_iter();
        let (factors, ways): (Vec<_>, Vec<_>) = axes.filter_map(beyond).unzip();
        if factors.is_empty() || !(importance.mean_is_clear || importance.std_is_clear) {
            return None;
        }
        advice(Topic::Boundary, factors, format!("The best level lies on the boundary: try {}.", listed(&ways)))
    }

    fn droppable(&self) -> Option<Advice> {
        let (models, importance) = (self.models?, &self.analysis.importance);
        let has_fit = models.mean.trust() > Trust::Poor && models.mean.confounded.is_empty() && !importance.is_rough;
        let varied = (0..models.domain.axes.len()).filter(|axis| models.domain.axes[*axis].tried.len() > 1);
        let names = varied.map(|axis| &models.domain.factor(axis).name).filter(|name| *name != SUBSAMPLE_SIZE);
        let factors = names.filter(|name| importance.overall(name) < NEGLIGIBLE).cloned().collect_vec();
        let (verb, pronoun) = match factors.len() {
            1 if has_fit => ("moves", "it"),
            2.. if has_fit => ("move", "them"),
            _ => return None,
        };
        let is_std_known = importance.std_is_clear || models.stds.as_ref().is_some_and(|stds| stds.is_constant());
        let what = if is_std_known { "MEAN or STD" } else { "MEAN" };
        let text = format!("{} hardly {verb} {what}: drop {pronoun} from the next design.", listed(&factors));
        advice(Topic::Droppable, factors, text)
    }

    fn confirm(&self) -> Option<Advice> {
        let Analysis { recommended, confirmation, counts, configurations, .. } = self.analysis;
        let winner = recommended.as_ref().filter(|_| confirmation.is_none() && counts.configurations > 1)?;
        let is_noisy = configurations.iter().any(|configuration| configuration.std.is_some_and(|std| std > 0.0));
        let how = match self.source {
            _ if !is_noisy && winner.n > 1 => return None,
            Source::Study => "`doe confirm` measures it on fresh seeds",
            Source::Table => "run it again before you quote them",
        };
        advice(Topic::Confirm, Vec::new(), format!("A winner's own figures flatter it: {how}."))
    }
}
