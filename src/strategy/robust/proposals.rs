//! Valid configurations to consider: balanced ones, random ones, neighbours, and in the end all that are left.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_distr::StandardNormal;

use crate::design::Grid;
use crate::numerics::random::Stream;
use crate::space::{Config, Factor, Space, Value};
use crate::strategy::bench::at_full_size;

/// A neighbour's step along a numeric factor is about this long at most, as a share of its levels' range.
const LONGEST_STEP: f64 = 0.4;
/// The shortest is this many times shorter.
const STEP_RATIO: f64 = 20.0;
/// A range of whole numbers that is no longer than this is gone through in full before the search ends.
const MOST_WHOLE_NUMBERS: f64 = 10_000.0;

pub struct Proposals {
    /// The study's space at its largest subsample.
    space: Space,
    varying: Vec<usize>,
}

impl Proposals {
    pub fn new(space: &Space) -> Self {
        let space = at_full_size(space);
        Self { varying: space.varying().map(|(at, _)| at).collect(), space }
    }

    pub fn admits(&self, config: &Config) -> bool {
        self.space.admits(config)
    }

    /// One of the `count` rows of a Latin hypercube, which uses each factor's levels about equally often.
    pub fn balanced(&self, count: usize, row: usize, stream: &mut Stream) -> Option<Config> {
        let values = self.space.factors().iter().map(|factor| {
            let mut strata = (0..count).collect_vec();
            strata.shuffle(stream);
            factor.at_quantile((strata[row] as f64 + stream.random::<f64>()) / count as f64)
        });
        self.space.config(values.collect())
    }

    /// `None` if the draw is excluded.
    pub fn random(&self, stream: &mut Stream) -> Option<Config> {
        self.space.config(self.space.factors().iter().map(|factor| factor.sample(stream)).collect())
    }

    /// The configuration with a few factors changed, unless that is excluded.
    pub fn neighbour(&self, config: &Config, stream: &mut Stream) -> Option<Config> {
        let factors = self.space.factors();
        // A factor that was inactive needs a value, in case the change makes it active.
        let kept = |(factor, value): (&Factor, &Value)| match !value.is_absent() && factor.admits(value) {
            true => value.clone(),
            false => factor.sample(stream),
        };
        let mut values = factors.iter().zip(config.iter()).map(kept).collect_vec();
        let step = LONGEST_STEP / STEP_RATIO.powf(stream.random());
        loop {
            let at = *self.varying.choose(stream)?;
            values[at] = moved(&factors[at], &values[at], step, stream);
            if stream.random_bool(2.5 / self.varying.len().max(5) as f64) {
                return self.space.config(values);
            }
        }
    }

    /// Random configurations, and then every one there is, if they can be listed.
    pub fn all(&self, stream: &mut Stream) -> impl Iterator<Item = Config> {
        const DRAWS: usize = 200;
        let whole_grid = || {
            let space = self.space.with_levels(|_, factor| {
                if let Some(limits) = factor.limits.filter(|it| it.integer && it.high - it.low < MOST_WHOLE_NUMBERS) {
                    factor.levels = (limits.low as i64..=limits.high as i64).map(Value::Int).collect();
                }
            });
            Grid::new(&space).map(|grid| grid.configs().take(1_000_000).collect_vec()).unwrap_or_default()
        };
        (0..DRAWS).map_while(|_| self.space.sample(stream)).chain(std::iter::once_with(whole_grid).flatten())
    }
}

fn moved(factor: &Factor, value: &Value, step: f64, stream: &mut Stream) -> Value {
    /// How often a listed number jumps to any level, and not to the next.
    const JUMPS: f64 = 0.3;
    let shift = step * stream.sample::<f64, _>(StandardNormal);
    if let Some((limits, unit)) = factor.limits.zip(factor.to_unit(value)) {
        let next = factor.at_unit(unit + shift);
        let adjacent = value.as_i64().filter(|_| limits.integer && next == *value);
        let adjacent = adjacent.map(|whole| Value::Int(whole.saturating_add(shift.signum() as i64)));
        return adjacent.filter(|adjacent| factor.admits(adjacent)).map_or(next, |adjacent| factor.as_level(adjacent));
    }
    match factor.level_index(value).filter(|_| factor.is_numeric() && !stream.random_bool(JUMPS)) {
        Some(index) => {
            factor.levels[index.saturating_add_signed(shift.signum() as isize).min(factor.levels.len() - 1)].clone()
        }
        None => factor.sample(stream),
    }
}
