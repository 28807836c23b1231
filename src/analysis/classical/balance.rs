//! Each configuration's figures as they would be had it met every block once.

use crate::analysis::blocks::Blocks;
use crate::analysis::tally::Reading;
use crate::stats::Summary;

use super::sample::Sample;

/// What the blocks add to the results, all together.
pub(super) struct Balance<'a> {
    blocks: &'a Blocks,
    of_all: Summary,
}

impl<'a> Balance<'a> {
    /// `None` where the configurations met the same blocks.
    pub fn of(trials: &Sample, blocks: &'a Blocks) -> Option<Self> {
        let of_all = Summary::of(trials.blocks.iter().map(|block| blocks.effect(block.id as u32)))?;
        (!trials.is_crossed).then_some(Self { blocks, of_all })
    }

    /// Moves the readings by what their blocks add more than the average one, and stretches them by how much more
    /// spread all blocks would give than those. The blocks' part of the spread stays in: a user meets it too.
    pub fn summary(&self, readings: &[Reading], observed: &Summary) -> Option<Summary> {
        let of_own = Summary::of(readings.iter().map(|reading| self.blocks.effect(reading.point)))?;
        let noise = self.blocks.noise.map_or(0.0, |noise| noise.size);
        let expected_std = |effects: &Summary| effects.std.unwrap_or(0.0).hypot(noise.sqrt());
        let stretch = Some(expected_std(&self.of_all) / expected_std(&of_own)).filter(|ratio| ratio.is_normal());
        let mean = observed.mean - (of_own.mean - self.of_all.mean);
        Summary::of(readings.iter().map(|reading| mean + (reading.value - observed.mean) * stretch.unwrap_or(1.0)))
    }
}
