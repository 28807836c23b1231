//! Which factors move MEAN, and which STD.
//!
//! A factor's importance is its total effect (Homma and Saltelli, 1996): the variance of the model as the factor
//! alone runs through its levels, averaged over the settings of the others.

use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::landscape::Landscape;
use super::models::DualResponse;
use super::surrogate::Node;
use crate::space::{SUBSAMPLE_SIZE, Space};
use crate::stats::Summary;

/// The settings of the other factors that a total effect and an interaction are averaged over.
const SETTINGS: usize = 128;
const SETTINGS_FOR_PAIRS: usize = 8;
/// With more axes than this, an eighth of those settings keep the time in bounds.
const MANY_AXES: usize = 40;
/// Interactions are measured among this many factors, on at most this many levels of each.
const MOST_PAIRED: usize = 5;
const MOST_LEVELS_PAIRED: usize = 8;

/// Each varying factor's share of what the factors explain, largest first, interactions included.
/// The shares sum to 1, or are all 0 where no factor has an effect.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Importance {
    pub mean: IndexMap<String, f64>,
    /// Empty where too few configurations were repeated.
    pub std: IndexMap<String, f64>,
    /// Whether the factors together move the figure by more than noise would. If not, its shares are chance.
    pub mean_is_clear: bool,
    pub std_is_clear: bool,
    /// Some levels were hardly tried, as after a search, so one factor may be credited with another's effect.
    pub is_rough: bool,
    /// The part of those shares that pairs of the five leading factors have together, largest first.
    pub interactions: Vec<PairImportance>,
}

/// The share that two factors have only together. It counts in the share of each.
#[derive(Clone, Debug, Serialize)]
pub struct PairImportance {
    pub factors: [String; 2],
    pub mean: f64,
    pub std: f64,
}

impl Importance {
    pub(super) fn of(landscape: &Landscape, is_rough: bool) -> Self {
        let Landscape { grid, models, .. } = landscape;
        let (effects, std_is_clear) = rayon::join(|| TotalEffects::of(landscape), || landscape.is_std_clear());
        let mut importance = Self {
            mean: effects.shares(MEAN),
            std: if landscape.has_std() { effects.shares(STD) } else { IndexMap::new() },
            mean_is_clear: models.mean.is_clear,
            std_is_clear,
            is_rough,
            interactions: Vec::new(),
        };
        let settings = grid.nodes(SETTINGS_FOR_PAIRS);
        let pair = |pair: [usize; 2]| {
            let [mean, std] = effects.pair_shares(&settings, pair);
            PairImportance { factors: pair.map(|axis| models.domain.factor(axis).name.clone()), mean, std }
        };
        let pairs = importance.axes_in_order(models).into_iter().take(MOST_PAIRED).array_combinations().map(pair);
        let weight = |pair: &PairImportance| importance.weight(pair.mean, pair.std);
        let pairs = pairs.filter(|pair| pair.mean.max(pair.std) > 1e-9);
        importance.interactions = pairs.sorted_by(|a, b| weight(b).total_cmp(&weight(a))).collect();
        importance
    }

    /// The larger of a factor's shares, where a share of STD counts only if it is more than chance.
    pub(crate) fn overall(&self, factor: &str) -> f64 {
        let share = |shares: &IndexMap<String, f64>| shares.get(factor).copied().unwrap_or(0.0);
        self.weight(share(&self.mean), share(&self.std))
    }

    /// The domain's axes, the most important first.
    pub(super) fn axes_in_order(&self, models: &DualResponse) -> Vec<usize> {
        let overall = |axis: &usize| self.overall(&models.domain.factor(*axis).name);
        (0..models.domain.axes.len()).sorted_by(|a, b| overall(b).total_cmp(&overall(a))).collect()
    }

    fn weight(&self, mean: f64, std: f64) -> f64 {
        match (self.mean_is_clear, self.std_is_clear) {
            (_, false) => mean,
            (false, true) => std,
            (true, true) => mean.max(std),
        }
    }
}

/// Positions in the pairs of figures.
const MEAN: usize = 0;
const STD: usize = 1;

/// Each axis's total effect on both figures.
struct TotalEffects<'a> {
    landscape: &'a Landscape<'a>,
    effects: Vec<[f64; 2]>,
}

impl<'a> TotalEffects<'a> {
    fn of(landscape: &'a Landscape<'a>) -> Self {
        /// The figures are about 1 in size, so this little is rounding.
        const ROUNDING: f64 = 1e-24;
        let grid = &landscape.grid;
        let settings = grid.nodes(if grid.values.len() > MANY_AXES { SETTINGS / 8 } else { SETTINGS });
        let effect = |axis: usize| {
            let lines = landscape.at(&settings.iter().flat_map(|node| grid.line(node, axis)).collect_vec());
            lines.map(|values| {
                let variances = values.chunks(grid.values[axis].len()).filter_map(variance);
                Summary::of(variances).map(|all| all.mean).filter(|effect| *effect > ROUNDING).unwrap_or(0.0)
            })
        };
        Self { landscape, effects: (0..grid.values.len()).into_par_iter().map(effect).collect() }
    }

    fn share(&self, figure: usize, variance: f64) -> f64 {
        if variance > 0.0 { variance / self.effects.iter().map(|effects| effects[figure]).sum::<f64>() } else { 0.0 }
    }

    fn shares(&self, figure: usize) -> IndexMap<String, f64> {
        let domain = self.landscape.grid.domain;
        let mut shares = no_shares(&domain.space);
        for (axis, effects) in self.effects.iter().enumerate() {
            shares.insert(domain.factor(axis).name.clone(), self.share(figure, effects[figure]));
        }
        shares.sort_by(|_, a, _, b| b.total_cmp(a));
        shares
    }

    /// The shares of what two factors do only together.
    fn pair_shares(&self, settings: &[Node], [first, second]: [usize; 2]) -> [f64; 2] {
        let grid = &self.landscape.grid;
        let line = |node: &Node, axis| grid.line(node, axis).take(MOST_LEVELS_PAIRED);
        let width = grid.values[second].len().min(MOST_LEVELS_PAIRED);
        let table = |setting| line(setting, first).flat_map(|node| line(&node, second)).collect_vec();
        let tables = settings.iter().map(|setting| self.landscape.at(&table(setting))).collect_vec();
        [MEAN, STD].map(|figure| {
            let left = Summary::of(tables.iter().filter_map(|table| interaction(&table[figure], width)));
            let most = self.effects[first][figure].min(self.effects[second][figure]);
            self.share(figure, left.map_or(0.0, |all| all.mean.min(most)))
        })
    }
}

/// Of the finite values, with divisor n.
fn variance(values: &[f64]) -> Option<f64> {
    Summary::of(values.iter().copied()).map(|all| Summary { mean: 0.0, ..all }.mean_square())
}

/// The variance that is left of a table's whole rows, once the means of its rows and columns are taken out.
fn interaction(table: &[f64], width: usize) -> Option<f64> {
    let rows = table.chunks(width).filter(|row| row.iter().all(|value| value.is_finite()));
    let rows = rows.map(|row| (row, row.iter().sum::<f64>() / width as f64)).collect_vec();
    let column = |at: usize| variance(&rows.iter().map(|(row, mean)| row[at] - mean).collect_vec());
    Summary::of((0..width).filter_map(column)).map(|all| all.mean)
}

/// A share of 0 for each factor that is a setting.
fn no_shares(space: &Space) -> IndexMap<String, f64> {
    let settings = space.varying().filter(|(_, factor)| factor.name != SUBSAMPLE_SIZE || !factor.is_numeric());
    settings.map(|(_, factor)| (factor.name.clone(), 0.0)).collect()
}
