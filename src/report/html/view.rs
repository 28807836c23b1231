//! What all parts of the report share: which configurations are shown, and how their figures are written.

use itertools::Itertools;

use super::chart::{Tip, elide};
use crate::analysis::{Analysis, Configuration};
pub use crate::numerics::thinning::thinned as evenly;
use crate::space::{Config, Factor, Value};
use crate::stats::{Precision, figure, plural};

/// The longest name or level that a tip, a legend or the ranking spells out.
pub const LONGEST_TEXT: usize = 100;
const LONGEST_METRIC: usize = 32;
const MOST_CONFIGURATIONS: usize = 800;
/// What the settings of the configurations in one table or chart may take of the file.
const BYTES_OF_SETTINGS: usize = 400_000;

pub struct View<'a> {
    pub analysis: &'a Analysis,
    /// How many configurations a chart or a table has room for.
    pub room: usize,
    /// The positions of those that the charts show, best first: the leaders, and ever fewer of the rest.
    pub shown: Vec<usize>,
    /// The baseline's position, if it is among the configurations.
    pub baseline: Option<usize>,
    /// For the metric, and for its MEAN and STD.
    pub precision: Precision,
    /// The name of what `score` gives.
    pub score_name: String,
    has_criterion: bool,
}

impl<'a> View<'a> {
    pub fn of(analysis: &'a Analysis) -> Self {
        let all = &analysis.configurations;
        let widest = |factor: &Factor| factor.levels.iter().map(|level| level.to_string().len()).max().unwrap_or(0);
        let bytes: usize = analysis.space.varying().map(|(_, factor)| 20 + widest(factor).min(3 * LONGEST_TEXT)).sum();
        let room = (BYTES_OF_SETTINGS / bytes.max(1)).clamp(10, MOST_CONFIGURATIONS);
        let baseline = analysis.baseline.as_ref();
        let baseline =
            baseline.and_then(|baseline| all.iter().position(|one| one.factors.config == baseline.factors.config));
        let shown = ever_sparser(all.len(), room).chain(baseline);
        let shown = shown.chain(evenly(analysis.frontier.iter().copied(), room / 10)).sorted().dedup().collect_vec();
        let precision = Precision::of(shown.iter().filter_map(|at| all[*at].mean));
        let has_criterion = all.iter().any(|one| one.criterion.is_some());
        let name = if has_criterion { analysis.goal.label() } else { "MEAN" };
        let by_model = all.iter().any(|one| one.expected.is_some());
        Self {
            analysis,
            room,
            shown,
            baseline,
            precision: precision.resolving(all.first().and_then(|best| best.std).unwrap_or(0.0)),
            score_name: if by_model { format!("Expected {name}") } else { name.into() },
            has_criterion,
        }
    }

    /// The shown configurations with their positions, worst first, so that the best are drawn on top.
    pub fn back_to_front(&self) -> impl Iterator<Item = (usize, &'a Configuration)> + Clone {
        self.shown.iter().rev().map(|at| (*at, &self.analysis.configurations[*at]))
    }

    /// What ranks a configuration: the model's criterion in a search, else the observed one, else the MEAN.
    pub fn score(&self, configuration: &Configuration) -> Option<f64> {
        let observed = self.criterion_or_mean(configuration.criterion, configuration.mean);
        configuration.expected.map(|expected| expected.criterion).or(observed)
    }

    /// The baseline's MEAN, STD and criterion: on the study's own seeds if they show a spread, else on fresh ones.
    pub fn baseline_figures(&self) -> Option<(f64, Option<f64>, Option<f64>)> {
        let own = self.analysis.baseline.as_ref().and_then(|own| Some((own.mean?, own.std, own.criterion)));
        let fresh = self.analysis.confirmation.as_ref().and_then(|confirmation| confirmation.baseline.as_ref());
        let known = |figure: f64| figure.is_finite().then_some(figure);
        let fresh = fresh.and_then(|fresh| Some((known(fresh.mean)?, known(fresh.std), known(fresh.criterion))));
        own.filter(|(_, std, _)| std.is_some()).or(fresh).or(own)
    }

    pub fn baseline_score(&self) -> Option<f64> {
        self.baseline_figures().and_then(|(mean, _, criterion)| self.criterion_or_mean(criterion, Some(mean)))
    }

    /// The criterion with its formula.
    pub fn definition(&self) -> String {
        match self.criterion_name() {
            "MEAN" => "MEAN".into(),
            name => format!("{name} = {}", self.analysis.goal.definition()),
        }
    }

    /// The criterion's name, or "MEAN" where the results do not define it.
    pub fn criterion_name(&self) -> &'static str {
        if self.has_criterion { self.analysis.goal.label() } else { "MEAN" }
    }

    fn criterion_or_mean(&self, criterion: Option<f64>, mean: Option<f64>) -> Option<f64> {
        if self.has_criterion { criterion } else { mean }
    }

    /// As in "MEAN of error".
    pub fn of_metric(&self, statistic: &str) -> String {
        format!("{statistic} of {}", self.metric())
    }

    pub fn metric(&self) -> String {
        elide(&self.analysis.goal.metric, LONGEST_METRIC)
    }

    pub fn number(&self, number: f64) -> String {
        self.precision.show(number)
    }

    pub fn range(&self, [low, high]: [f64; 2]) -> String {
        format!("{} to {}", self.number(low), self.number(high))
    }

    /// A value of the criterion, which needs the metric's digits if it is in the metric's units.
    pub fn criterion(&self, number: f64) -> String {
        if is_in_metric_units(self.criterion_name()) { self.number(number) } else { figure(number) }
    }

    /// What hovering a configuration shows.
    pub fn tip(&self, at: usize) -> Tip {
        let one = &self.analysis.configurations[at];
        let roles = [(self.is_recommended(at), "recommended"), (Some(at) == self.baseline, "baseline")];
        let roles = roles.iter().filter(|role| role.0).map(|role| format!(", {}", role.1)).join("");
        let failed = if one.failed > 0 { format!(", and {} failed", one.failed) } else { String::new() };
        let mut tip = self.moments(Tip::new(format!("Rank {}{roles}", at + 1)), one.mean, one.std);
        if let Some(score) = self.score(one).filter(|_| self.score_name != "MEAN") {
            tip = tip.fact(&self.score_name, self.criterion(score));
        }
        tip.fact("Trials", format!("{}{failed}", one.n)).of(&one.factors.config)
    }

    /// Adds MEAN and STD to a tip, where they are known.
    pub fn moments(&self, tip: Tip, mean: Option<f64>, std: Option<f64>) -> Tip {
        let known = [("MEAN", mean), ("STD", std)].into_iter().filter_map(|(name, value)| Some((name, value?)));
        known.fold(tip, |tip, (name, value)| tip.fact(name, self.number(value)))
    }

    pub fn is_recommended(&self, at: usize) -> bool {
        at == 0 && self.analysis.recommended.is_some()
    }

    /// A configuration in a line of a legend or a table.
    pub fn describe(&self, config: &Config) -> String {
        elide(&self.analysis.space.describe(config), LONGEST_TEXT)
    }

    /// The varying factors' values as text; `None` for an inactive one.
    pub fn spelled(&self, config: &Config) -> Vec<Option<String>> {
        let varying = self.analysis.space.varying();
        varying.map(|(at, factor)| (!config[at].is_absent()).then(|| spell(factor, &config[at]))).collect()
    }

    /// Says so if the charts leave configurations out.
    pub fn thinning(&self) -> Option<String> {
        thinned(self.shown.len(), self.analysis.configurations.len(), "configuration", Kept::LeadingAndSome)
    }
}

/// Whether the criterion of this name can share an axis and its digits with single results.
pub fn is_in_metric_units(criterion: &str) -> bool {
    matches!(criterion, "MEAN" | "UCL" | "LCL")
}

pub fn spell(factor: &Factor, value: &Value) -> String {
    elide(&factor.spell(value), LONGEST_TEXT)
}

/// Which of too many things are shown.
#[derive(Clone, Copy)]
pub enum Kept {
    Evenly,
    Leading,
    LeadingAndSome,
}

/// A note that only some things are shown, if that is so.
pub fn thinned(shown: usize, all: usize, noun: &str, kept: Kept) -> Option<String> {
    let which = match kept {
        Kept::Evenly => "an even selection",
        Kept::Leading => "the leading ones",
        Kept::LeadingAndSome => "the leading ones, and a selection of the rest",
    };
    (shown < all).then(|| format!("Thinned to {shown} of {}: {which}.", plural(all, noun)))
}

/// At most so many of the positions below `count`: all of the first, then ever fewer, so that no edge shows in a chart.
fn ever_sparser(count: usize, most: usize) -> impl Iterator<Item = usize> {
    let last = count.min(most).saturating_sub(1).max(1) as f64;
    (0..count.min(most)).map(move |at| at.max(((count - 1) as f64 * (at as f64 / last).powi(3)) as usize))
}

/// A time in the unit that suits it.
pub fn duration(seconds: f64) -> String {
    let (unit, length) = time_unit(seconds);
    let count = seconds / length;
    format!("{count:.*} {unit}", usize::from(count < 10.0))
}

/// The name and the seconds of the unit that suits a time.
pub fn time_unit(seconds: f64) -> (&'static str, f64) {
    let units = [("h", 3600.0), ("min", 60.0), ("s", 1.0)];
    units.into_iter().find(|(_, length)| seconds >= 2.0 * length).unwrap_or(("ms", 1e-3))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_the_leaders_and_the_last() {
        let kept = ever_sparser(25_000, 1000).collect_vec();
        assert!(kept.is_sorted_by(|a, b| a < b) && kept[199] == 199 && kept[999] == 24_999);
        assert!([0, 1, 2, 1000].into_iter().all(|count| ever_sparser(count, 1000).eq(0..count)));
    }

    #[test]
    fn a_time_takes_the_unit_that_suits_it() {
        assert_eq!([0.0042, 61.0, 9000.0].map(duration), ["4.2 ms", "61 s", "2.5 h"]);
    }
}
