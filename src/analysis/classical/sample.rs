//! Readings by configuration and block, with the sums that every model of them needs.

use std::cell::OnceCell;

use faer::ColRef;
use itertools::{Itertools, izip};

/// A reading's configuration and block, as positions in `Sample::configs` and `Sample::blocks`.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub config: u32,
    pub block: u32,
}

/// The readings that share a configuration or a block.
#[derive(Clone, Copy, Default)]
pub(super) struct Group {
    /// The caller's number for it.
    pub id: usize,
    pub count: f64,
    /// Less the sample's mean.
    pub mean: f64,
}

pub(super) struct Sample {
    pub configs: Vec<Group>,
    /// A single one if the readings have no blocks.
    pub blocks: Vec<Group>,
    pub places: Vec<Place>,
    /// Each reading less the mean.
    deviations: Vec<f64>,
    pub mean: f64,
    pub total_ss: f64,
    /// By configuration: the sum of its readings' distances from their blocks' means.
    pub sums_within_blocks: Vec<f64>,
    /// Each block holds the same configurations, so that no factor's effect depends on the blocks.
    pub is_crossed: bool,
    pure_error: OnceCell<Option<(f64, usize)>>,
    linked_sets: OnceCell<Vec<u32>>,
}

impl Sample {
    /// Of at least one reading, as (configuration, block, value).
    pub fn of(readings: impl Iterator<Item = (usize, usize, f64)>) -> Self {
        let (mut configs, mut blocks) = (Numbering::default(), Numbering::default());
        let (mut places, mut deviations): (Vec<Place>, Vec<f64>) = readings
            .map(|(config, block, value)| (Place { config: configs.add(config), block: blocks.add(block) }, value))
            .unzip();
        let (mut configs, mut blocks) = (configs.groups, blocks.groups);
        // Where nearly every trial has a seed of its own, blocks would absorb all that there is to learn.
        if 2 * blocks.len() > places.len() {
            places.iter_mut().for_each(|place| place.block = 0);
            blocks = vec![Group { count: places.len() as f64, ..Group::default() }];
        }
        // Taking off the first reading is exact, and saves the digits that constant leading ones would cost.
        let origin = deviations.first().copied().unwrap_or(0.0);
        let offset = deviations.iter().map(|value| value - origin).sum::<f64>() / deviations.len() as f64;
        for (place, deviation) in places.iter().zip(&mut deviations) {
            *deviation = *deviation - origin - offset;
            configs[place.config as usize].mean += *deviation;
            blocks[place.block as usize].mean += *deviation;
        }
        configs.iter_mut().chain(&mut blocks).for_each(|group| group.mean /= group.count);
        let mut sums_within_blocks = vec![0.0; configs.len()];
        for (place, deviation) in places.iter().zip(&deviations) {
            sums_within_blocks[place.config as usize] += deviation - blocks[place.block as usize].mean;
        }
        Self {
            is_crossed: is_crossed(&places, &configs, blocks.len()),
            total_ss: deviations.iter().map(|deviation| deviation * deviation).sum(),
            mean: origin + offset,
            configs,
            blocks,
            places,
            deviations,
            sums_within_blocks,
            pure_error: OnceCell::new(),
            linked_sets: OnceCell::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn block_ss(&self) -> f64 {
        self.significant(self.blocks.iter().map(|block| block.count * block.mean * block.mean).sum())
    }

    /// A sum of squares, or 0 if it is no more than rounding.
    pub fn significant(&self, ss: f64) -> f64 {
        let of_input = self.len() as f64 * (f64::EPSILON * self.mean).powi(2);
        if ss <= of_input.max(1e-24 * self.total_ss) { 0.0 } else { ss }
    }

    /// The sum of squares that is left by the blocks and by one fitted value per configuration.
    pub fn residual_ss(&self, fitted: &[f64]) -> f64 {
        let shifts = self.block_means(fitted);
        let residual = |(place, deviation): (&Place, &f64)| {
            let block = place.block as usize;
            (deviation - self.blocks[block].mean) - (fitted[place.config as usize] - shifts[block])
        };
        self.significant(self.places.iter().zip(&self.deviations).map(|reading| residual(reading).powi(2)).sum())
    }

    /// The sum of squares and the degrees of freedom that no model of the configurations can explain.
    pub fn pure_error(&self) -> Option<(f64, usize)> {
        *self.pure_error.get_or_init(|| {
            let sets = self.linked_sets().iter().dedup().unique().count();
            let df = (self.len() + sets).checked_sub(self.configs.len() + self.blocks.len())?;
            Some((self.residual_ss(&(df > 0).then(|| self.config_effects())??), df))
        })
    }

    /// The mean in each block of one value per configuration.
    pub fn block_means(&self, by_config: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.blocks.len()];
        self.places.iter().for_each(|place| sums[place.block as usize] += by_config[place.config as usize]);
        sums.iter().zip(&self.blocks).map(|(sum, block)| sum / block.count).collect()
    }

    /// Each configuration's effect beside the blocks', by preconditioned conjugate gradients (Hestenes and Stiefel
    /// 1952). A step is one pass over the readings, and crossed blocks take one step.
    fn config_effects(&self) -> Option<Vec<f64>> {
        const MOST_READINGS_PASSED: usize = 100_000_000;
        let scaled =
            |sums: &[f64]| sums.iter().zip(&self.configs).map(|(sum, config)| sum / config.count).collect_vec();
        let (mut effects, mut left) = (vec![0.0; self.configs.len()], self.sums_within_blocks.clone());
        let mut direction = scaled(&left);
        let mut size = dot(&left, &direction);
        for _ in 0..(MOST_READINGS_PASSED / self.len()).min(2 * self.configs.len() + 10) {
            if size <= 1e-25 * self.total_ss {
                return Some(effects);
            }
            let shifts = self.block_means(&direction);
            let mut image =
                direction.iter().zip(&self.configs).map(|(value, config)| value * config.count).collect_vec();
            self.places.iter().for_each(|place| image[place.config as usize] -= shifts[place.block as usize]);
            let step = size / dot(&direction, &image);
            for (effect, left, direction, image) in izip!(&mut effects, &mut left, &direction, image) {
                *effect += step * direction;
                *left -= step * image;
            }
            let steepest = scaled(&left);
            let next = dot(&left, &steepest);
            direction.iter_mut().zip(steepest).for_each(|(old, new)| *old = new + next / size * *old);
            size = next;
        }
        None
    }

    /// By configuration: one block that stands for all those that shared configurations link to its own.
    pub fn linked_sets(&self) -> &[u32] {
        self.linked_sets.get_or_init(|| if self.is_crossed { vec![0; self.configs.len()] } else { self.link() })
    }

    /// By union-find.
    fn link(&self) -> Vec<u32> {
        fn root(parents: &mut [u32], mut block: u32) -> u32 {
            while parents[block as usize] != block {
                parents[block as usize] = parents[parents[block as usize] as usize];
                block = parents[block as usize];
            }
            block
        }
        let mut parents = (0..self.blocks.len() as u32).collect_vec();
        let mut first_blocks = vec![None; self.configs.len()];
        for place in &self.places {
            let first = root(&mut parents, *first_blocks[place.config as usize].get_or_insert(place.block));
            let own = root(&mut parents, place.block);
            parents[own as usize] = first;
        }
        first_blocks.into_iter().flatten().map(|block| root(&mut parents, block)).collect()
    }
}

pub(super) fn dot(first: &[f64], second: &[f64]) -> f64 {
    ColRef::from_slice(first).transpose() * ColRef::from_slice(second)
}

fn is_crossed(places: &[Place], configs: &[Group], blocks: usize) -> bool {
    if blocks.saturating_mul(configs.len()) > places.len() {
        return false;
    }
    let mut counts = vec![0u32; blocks * configs.len()];
    places.iter().for_each(|place| counts[place.config as usize * blocks + place.block as usize] += 1);
    counts.chunks(blocks).all(|of_config| of_config.iter().all_equal())
}

/// Numbers small ids as they first appear, and counts them.
#[derive(Default)]
struct Numbering {
    positions: Vec<Option<u32>>,
    groups: Vec<Group>,
}

impl Numbering {
    fn add(&mut self, id: usize) -> u32 {
        if id >= self.positions.len() {
            self.positions.resize(id + 1, None);
        }
        let position = *self.positions[id].get_or_insert_with(|| {
            self.groups.push(Group { id, ..Group::default() });
            self.groups.len() as u32 - 1
        });
        self.groups[position as usize].count += 1.0;
        position
    }
}
