//! The seed as a block: its effect is taken out before anything is credited to a factor.

use itertools::Itertools;

use super::results::Results;
use super::tally::Tally;
use crate::stats::quantile;

/// A variance and its degrees of freedom.
#[derive(Clone, Copy, Debug)]
pub struct Variance {
    pub size: f64,
    pub df: f64,
}

/// The additive fit of result = configuration + outer point.
pub struct Blocks {
    /// What each outer point adds to a result; 0 for one that fewer than two results link to other points.
    effects: Vec<f64>,
    /// Of a result around that fit; `None` where nothing was repeated.
    pub noise: Option<Variance>,
    /// The share of the variance within configurations that the outer points explain.
    pub shared_variance: Option<f64>,
}

impl Blocks {
    pub fn of(results: &Results) -> Self {
        let (tally, configs) = (&results.tally, informative(&results.tally));
        let mut met = vec![0usize; results.observations.points.len()];
        let linking = configs.iter().filter(|config| tally.by_point(**config).nth(1).is_some());
        linking.flat_map(|config| tally.readings(*config)).for_each(|reading| met[reading.point as usize] += 1);
        let mut blocks = Self { effects: vec![0.0; met.len()], noise: None, shared_variance: None };
        let within = blocks.residuals(tally, &configs).map(|(_, residual)| residual * residual).sum::<f64>();
        let trials: usize = configs.iter().map(|config| tally.readings(*config).len()).sum();
        let within_df = (trials - configs.len()) as f64;
        let df = within_df - met.iter().filter(|met| **met > 1).count().saturating_sub(1) as f64;
        if df < 1.0 || df == within_df {
            blocks.noise = (within_df > 0.0).then(|| Variance { size: within / within_df, df: within_df });
            return blocks;
        }

        // Alternating means, which are exact after one step where the design is balanced.
        const MOST_WORK: usize = 20_000_000;
        let mut left = within;
        for _ in 0..(MOST_WORK / trials).clamp(5, 200) {
            let before = std::mem::replace(&mut left, blocks.improve(tally, &configs, &met));
            if (before - left).abs() <= 1e-9 * left {
                break;
            }
        }
        blocks.noise = Some(Variance { size: left / df, df });
        blocks.shared_variance = (within > 0.0).then(|| (1.0 - left / df * within_df / within).max(0.0));
        blocks
    }

    /// What an outer point adds to a result.
    pub fn effect(&self, point: u32) -> f64 {
        self.effects[point as usize]
    }

    /// How much the outer points that a configuration met add to its MEAN.
    pub fn bias(&self, tally: &Tally, config: usize) -> f64 {
        let readings = tally.readings(config);
        readings.iter().map(|reading| self.effect(reading.point)).sum::<f64>() / readings.len() as f64
    }

    /// Moves each effect to the mean of its residuals, and returns the sum of squares that is left.
    fn improve(&mut self, tally: &Tally, configs: &[usize], met: &[usize]) -> f64 {
        let (mut sums, mut squares) = (vec![(0.0, 0.0); met.len()], 0.0);
        for (point, residual) in self.residuals(tally, configs) {
            sums[point] = (sums[point].0 + residual, sums[point].1 + 1.0);
            squares += residual * residual;
        }
        for (point, (sum, count)) in sums.into_iter().enumerate().filter(|(point, _)| met[*point] > 1) {
            self.effects[point] += sum / count;
            squares -= sum * sum / count;
        }
        squares.max(0.0)
    }

    fn residuals(&self, tally: &Tally, configs: &[usize]) -> impl Iterator<Item = (usize, f64)> {
        configs.iter().flat_map(move |&config| {
            let (mean, bias) = (tally.summaries[config].map_or(0.0, |summary| summary.mean), self.bias(tally, config));
            tally.readings(config).iter().map(move |reading| {
                let point = reading.point as usize;
                (point, reading.value - mean + bias - self.effects[point])
            })
        })
    }
}

/// The repeated configurations, but for those whose results diverged and would swamp every effect.
fn informative(tally: &Tally) -> Vec<usize> {
    const WILD: f64 = 30.0;
    let stds = tally.summaries.iter().map(|summary| summary.and_then(|summary| summary.std));
    let usual = quantile(&mut stds.clone().flatten().filter(|std| *std > 0.0).collect_vec(), 0.7).unwrap_or(0.0);
    stds.positions(|std| std.is_some_and(|std| std <= WILD * usual && (std * std).is_finite())).collect()
}
