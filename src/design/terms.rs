//! The columns of a linear model of the factors, by which designs are optimised and judged.

use std::ops::Range;

use faer::{Mat, MatRef};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::space::{Factor, Space, Value};

/// Past this many levels a numeric factor's curve is a parabola, and no longer an effect for each level.
const MOST_SEPARATE_LEVELS: usize = 10;

/// What a design is to estimate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Model {
    /// A slope for each numeric factor, and an effect for each level of the others.
    Linear,
    /// An effect for each level of every factor.
    #[serde(alias = "main", alias = "main_effects")]
    MainEffects,
    /// The linear model with all two-factor interactions.
    #[serde(alias = "interaction", alias = "2fi")]
    Interactions,
    /// The interactions model with the square of each numeric factor.
    Quadratic,
}

impl Model {
    pub fn name(self) -> &'static str {
        match self {
            Self::Linear => "linear",
            Self::MainEffects => "main-effects",
            Self::Interactions => "interactions",
            Self::Quadratic => "quadratic",
        }
    }

    /// How the response may bend along a factor.
    pub fn bend(self, factor: &Factor) -> Bend {
        match self {
            _ if !factor.is_numeric() || factor.levels.len() < 3 => Bend::Straight,
            Self::Linear | Self::Interactions => Bend::Straight,
            Self::MainEffects if factor.levels.len() <= MOST_SEPARATE_LEVELS => Bend::Levels,
            Self::MainEffects | Self::Quadratic => Bend::Parabola,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bend {
    Straight,
    Parabola,
    /// Freely at each inner level.
    Levels,
}

/// The intercept, each varying factor's slopes, each one's bends, and the products of some pairs' slopes.
pub struct Terms<'a> {
    factors: Vec<(usize, &'a Factor, Bend)>,
    /// The columns of each varying factor, and of each pair.
    pub slopes: Vec<Range<usize>>,
    pub bends: Vec<Range<usize>>,
    pub pairs: Vec<((usize, usize), Range<usize>)>,
    pub width: usize,
}

impl<'a> Terms<'a> {
    pub fn of_model(space: &'a Space, model: Model, named: &[(usize, usize)]) -> Self {
        match model {
            Model::Linear | Model::MainEffects => {
                Self::new(space, |_, factor| model.bend(factor), named.iter().copied())
            }
            _ => Self::new(space, |_, factor| model.bend(factor), all_pairs(space)),
        }
    }

    pub fn new(
        space: &'a Space,
        bend: impl Fn(usize, &Factor) -> Bend,
        pairs: impl IntoIterator<Item = (usize, usize)>,
    ) -> Self {
        let factors = space.varying().map(|(at, factor)| (at, factor, bend(at, factor))).collect_vec();
        let mut width = 1;
        let mut next = |count: usize| {
            width += count;
            width - count..width
        };
        let slope_count = |factor: &Factor| if factor.is_numeric() { 1 } else { factor.levels.len() - 1 };
        let slopes = factors.iter().map(|(_, factor, _)| next(slope_count(factor))).collect_vec();
        let bend_count = |factor: &Factor, bend| match bend {
            Bend::Straight => 0,
            Bend::Parabola => 1,
            Bend::Levels => factor.levels.len() - 2,
        };
        let bends = factors.iter().map(|(_, factor, bend)| next(bend_count(factor, *bend))).collect();
        let pairs = pairs.into_iter().map(|pair| (pair, next(slopes[pair.0].len() * slopes[pair.1].len()))).collect();
        Self { factors, slopes, bends, pairs, width }
    }

    /// The model's row for a configuration. An inactive factor has no effect, so its columns are 0.
    pub fn row(&self, config: &[Value]) -> Vec<f64> {
        let mut row = vec![0.0; self.width];
        self.write_row(config, &mut row);
        row
    }

    fn write_row(&self, config: &[Value], row: &mut [f64]) {
        row[0] = 1.0;
        for (column, (at, ..)) in self.factors.iter().enumerate() {
            self.write_factor(column, &config[*at], row);
        }
        self.write_pairs(|_| true, row);
    }

    /// Turns the row of one configuration into that of another.
    pub fn update(&self, old: &[Value], new: &[Value], row: &mut [f64]) {
        let is_changed = |column: usize| old[self.factors[column].0] != new[self.factors[column].0];
        let changed = (0..self.factors.len()).filter(|column| is_changed(*column)).collect_vec();
        changed.iter().for_each(|column| self.write_factor(*column, &new[self.factors[*column].0], row));
        self.write_pairs(|column| changed.contains(&column), row);
    }

    fn write_factor(&self, column: usize, value: &Value, row: &mut [f64]) {
        let ((_, factor, bend), slopes, bends) = (self.factors[column], &self.slopes[column], &self.bends[column]);
        row[slopes.clone()].fill(0.0);
        row[bends.clone()].fill(0.0);
        if !factor.is_numeric() {
            // Effect coding: the first level is minus the sum of the others.
            match factor.level_index(value) {
                Some(0) => row[slopes.clone()].fill(-1.0),
                Some(level) => row[slopes.start + level - 1] = 1.0,
                None => {}
            }
        } else if let Some(unit) = factor.to_unit(value) {
            let coded = 2.0 * unit - 1.0;
            row[slopes.start] = coded;
            if bend == Bend::Parabola {
                row[bends.start] = coded * coded - 0.5;
            } else if bend == Bend::Levels
                && let Some(level) = factor.level_index(value).filter(|level| (1..=bends.len()).contains(level))
            {
                row[bends.start + level - 1] = 1.0;
            }
        }
    }

    fn write_pairs(&self, matters: impl Fn(usize) -> bool, row: &mut [f64]) {
        for ((first, second), columns) in self.pairs.iter().filter(|((a, b), _)| matters(*a) || matters(*b)) {
            let parts = self.slopes[*first].clone().cartesian_product(self.slopes[*second].clone());
            columns.clone().zip(parts).for_each(|(column, (a, b))| row[column] = row[a] * row[b]);
        }
    }

    pub fn matrix<C: AsRef<[Value]>>(&self, configs: &[C]) -> Mat<f64> {
        let mut cells = vec![0.0; configs.len() * self.width];
        cells.chunks_mut(self.width).zip(configs).for_each(|(row, config)| self.write_row(config.as_ref(), row));
        MatRef::from_row_major_slice(&cells, configs.len(), self.width).to_owned()
    }

    /// The products of all pairs of the matrix's columns.
    pub fn gram<C: AsRef<[Value]>>(&self, configs: &[C]) -> Mat<f64> {
        /// So many rows stay in the processor's cache.
        const ROWS_AT_ONCE: usize = 1000;
        let parts = configs.chunks(ROWS_AT_ONCE).map(|configs| self.matrix(configs));
        parts.fold(Mat::zeros(self.width, self.width), |sum, part| sum + part.transpose() * &part)
    }
}

/// Every pair of varying factors.
pub fn all_pairs(space: &Space) -> impl Iterator<Item = (usize, usize)> + use<> {
    (0..space.varying().count()).array_combinations().map(|[first, second]| (first, second))
}
