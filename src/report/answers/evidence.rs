//! What fresh seeds and the baseline say, in words.

use super::Words;
use crate::analysis::confirmation::{Comparison, Confirmation, Verdict};
use crate::analysis::{Named, Role};
use crate::stats::{Criterion, Direction, figure, plural};

impl Words<'_> {
    pub(super) fn confirmed(&self) -> Option<String> {
        let fresh = self.analysis.confirmation.as_ref()?;
        let failed =
            if fresh.failed > 0 { format!(" {} failed.", plural(fresh.failed, "trial")) } else { String::new() };
        if fresh.n == 0 {
            return Some(format!("No fresh seed gave a result.{failed}"));
        }
        let mean = match self.range(fresh.mean_interval) {
            Some(range) => format!("MEAN lies within {range} (95%)"),
            None => format!("MEAN is {}", self.digits.show(fresh.mean)),
        };
        let label = if self.analysis.recommended.as_ref()?.std.is_some() { self.analysis.goal.label() } else { "MEAN" };
        let hoped =
            fresh.search_estimate.map(|value| format!("; the search had seen {label} {}", self.criterion(value)));
        let seeds = plural(fresh.seeds, "fresh seed");
        Some(format!("On {seeds}, {mean}{}.{failed} {}", hoped.unwrap_or_default(), fresh.measured.words()))
    }

    pub(super) fn other(&self, role: Role, fresh: &Confirmation) -> String {
        let who = if role == Role::PredictedOptimum { "the predicted optimum" } else { "an earlier choice" };
        let factors = self.changes(&Named::new(&self.analysis.space, fresh.config.clone()));
        let figures = if fresh.n == 0 {
            "no result".into()
        } else {
            self.figures(fresh.mean, Some(fresh.std), Some(fresh.criterion))
        };
        format!("On {}, {who} gave {figures}: {factors}", plural(fresh.seeds, "fresh seed"))
    }

    pub(super) fn baseline(&self) -> Option<String> {
        let baseline = self.analysis.baseline.as_ref()?;
        if baseline.factors.config == self.winner.config {
            return Some("The baseline is the recommendation: nothing that ran beats it.".into());
        }
        let fresh = self.analysis.confirmation.as_ref().and_then(|fresh| fresh.baseline.as_ref());
        Some(match (fresh, &baseline.comparison) {
            (Some(fresh), _) => self.comparison(fresh, &plural(fresh.seeds, "fresh seed")),
            (None, Some(own)) => {
                self.comparison(own, &format!("the {} that chose the winner", plural(own.seeds, "seed")))
            }
            (None, None) => "The baseline has not run yet.".into(),
        })
    }

    fn comparison(&self, against: &Comparison, seeds: &str) -> String {
        let goal = &self.analysis.goal;
        if against.seeds == 0 {
            return match against.failed {
                0 => "The baseline and the winner have no seed in common yet.".into(),
                failed => format!("The baseline failed in {}, and has no result to compare.", plural(failed, "trial")),
            };
        }
        let is_aiming = goal.direction == Direction::Target && goal.target.is_some();
        let (what, show): (_, &dyn Fn(f64) -> String) = match is_aiming {
            true => ("mean squared miss", &figure),
            false => ("MEAN", &|value| self.digits.show(value)),
        };
        let [low, high] = against.difference_interval;
        let interval = if low < high { format!(" ({} to {})", show(low), show(high)) } else { String::new() };
        let by_criterion = match against.criterion_verdict {
            _ if goal.criterion == Criterion::Mean || !against.criterion_difference.is_finite() => String::new(),
            Verdict::Better => format!(" Its {} is better.", goal.label()),
            Verdict::Worse => format!(" Its {} is worse.", goal.label()),
            Verdict::NotDistinguishable => format!(" The gap in {} is within noise.", goal.label()),
        };
        let failed =
            if against.failed > 0 { format!(" and {}", plural(against.failed, "failure")) } else { String::new() };
        format!(
            "The winner is {} the baseline on {seeds}: its {what} differs by {}{interval}.{by_criterion} The baseline has {}{failed}.",
            against.verdict.words(),
            show(against.difference),
            self.figures(against.mean, Some(against.std), Some(against.criterion)),
        )
    }
}
