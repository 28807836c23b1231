//! MEAN and log STD all over the grid, by the model that knows each best.

use itertools::Itertools;

use super::models::DualResponse;
use super::results::Results;
use super::surrogate::{Grid, Node, Surrogate, where_valid};
use crate::model::Explanation;
use crate::space::Config;

pub(super) struct Landscape<'a> {
    pub grid: Grid<'a>,
    pub models: &'a DualResponse,
    /// Takes the surrogates' place for MEAN where trials are clustered.
    explanation: Option<Explanation<'a>>,
    std: Spread<'a>,
}

/// Where STD comes from.
enum Spread<'a> {
    Unknown,
    Surrogate(&'a Surrogate),
    /// The default search repeats few configurations, and all near its winner, so their STDs say little.
    Explanation,
}

impl<'a> Landscape<'a> {
    pub fn new(results: &'a Results, models: &'a DualResponse, is_clustered: bool) -> Self {
        // The search's model knows no empty setting, which only a table has.
        let is_explained = is_clustered && !models.domain.axes.iter().any(|axis| axis.has_empty_setting());
        let explanation = is_explained.then(|| Explanation::learn(results.observations, results.goal)).flatten();
        // Without a spread between repeats, what that model takes for noise is only its own misfit.
        let has_spread = || results.tally.summaries.iter().flatten().any(|own| own.std.is_some_and(|std| std > 0.0));
        let std = match explanation.is_some() && results.observations.adaptive && has_spread() {
            true => Spread::Explanation,
            false => models.std.as_ref().map_or(Spread::Unknown, Spread::Surrogate),
        };
        Self { grid: Grid::of_levels(&models.domain), models, explanation, std }
    }

    pub fn has_std(&self) -> bool {
        !matches!(self.std, Spread::Unknown)
    }

    /// Whether the factors together move STD by more than noise would.
    pub fn is_std_clear(&self) -> bool {
        match self.std {
            Spread::Unknown => false,
            Spread::Surrogate(model) => model.is_clear,
            Spread::Explanation => self.explanation.as_ref().is_some_and(Explanation::is_std_uneven),
        }
    }

    /// MEAN, scaled to about unit size, and log STD. NaN at an excluded node, and for an unknown STD.
    pub fn at(&self, nodes: &[Node]) -> [Vec<f64>; 2] {
        let by_surrogate = |model: &Surrogate| {
            let values = where_valid(nodes.iter().map(|node| self.grid.point(node)), |points| model.effects(points));
            values.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect_vec()
        };
        let explained = self.explanation.as_ref().map(|explanation| {
            let configs = nodes.iter().map(|node| self.grid.config(node).map(Config::from));
            let moments = where_valid(configs, |configs| explanation.moments(configs)).into_iter();
            let scaled = |(mean, std): (f64, f64)| (self.models.means.transform.apply(mean), std.ln());
            moments.map(|moments| moments.map_or((f64::NAN, f64::NAN), scaled)).unzip()
        });
        let (means, stds) = explained.unwrap_or_else(|| (by_surrogate(&self.models.mean), vec![f64::NAN; nodes.len()]));
        match self.std {
            Spread::Unknown => [means, vec![f64::NAN; nodes.len()]],
            Spread::Surrogate(model) => [means, by_surrogate(model)],
            Spread::Explanation => [means, stds],
        }
    }
}
