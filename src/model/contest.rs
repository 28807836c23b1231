//! Other configurations against the best so far: which promises most, and which trial best tells them apart.

use itertools::{Itertools, izip};

use super::risk::Limited;
use super::{Forecast, Memos, Model};
use crate::numerics::distributions::{expected_improvement, normal_quantile};
use crate::numerics::gp::{Process, Sample, Sites};
use crate::space::Config;

/// Doubt is widened by this factor, since the fitted kernel is itself in doubt.
const BOLDNESS: f64 = 1.3;
/// The promise of a configuration that fails with chance p falls by (1 - p) to this power: to win, it must not fail once.
const RUNS_TO_SURVIVE: i32 = 3;
/// So many of the latest failed trials count as places that need no second look.
const MOST_FAILED: usize = 100;
/// The same for trials that are under way.
const MOST_PENDING: usize = 300;

pub struct Contest<'a> {
    model: &'a Model<'a>,
    limited: Limited,
    /// The process as it will be once pending trials have ended, if that differs. Only its variances mean anything.
    ahead: Option<Process>,
    leader: &'a Config,
    leader_site: Sites,
    leader_forecast: Forecast,
    leader_loss: f64,
    leader_breaks_limit: bool,
}

impl<'a> Contest<'a> {
    /// `leader` is a position in the observations' configurations, and `pending` gives each trial's block.
    pub fn new(model: &'a Model<'a>, leader: usize, pending: &[(&Config, u64)], memos: &mut Memos) -> Self {
        let config = &model.observations.configs[leader];
        let leader_site = model.sites([config]);
        let leader_forecast = model.forecasts(&leader_site)[0];
        Self {
            model,
            limited: Limited::learn(model.observations, model.goal, &mut memos.limited),
            ahead: looking_ahead(model, pending),
            leader: config,
            leader_site,
            leader_forecast,
            leader_loss: model.loss(leader_forecast),
            leader_breaks_limit: model.standings[leader].breaks_limit,
        }
    }

    /// Each configuration's expected improvement on the leader, judged on their difference so that what both share
    /// cancels, and weighted by its chance of running and keeping the limits.
    pub fn promises(&self, configs: &[Config]) -> Vec<f64> {
        let sites = self.model.sites(configs);
        let variances = self.process().difference_variances(&sites, &self.leader_site);
        let doubts = variances.into_iter().map(|variance| BOLDNESS * (variance + 1e-12).sqrt());
        let prospects = self.model.forecasts(&sites).into_iter().zip(doubts);
        let improvements = match () {
            // Anything that keeps the limits would be better.
            () if self.leader_breaks_limit => prospects.map(|(_, doubt)| doubt).collect(),
            () if self.model.surface.warp.tail.is_one_sided() => self.improvements_downhill(prospects),
            () => self.improvements_anywhere(prospects),
        };
        let factors = izip!(improvements, self.model.failures.chances(&sites), self.limited.chances_kept(&sites));
        factors.map(|(improvement, fails, keeps)| improvement * (1.0 - fails).powi(RUNS_TO_SURVIVE) * keeps).collect()
    }

    /// How much each option would tell of the difference between the two: an option is a trial of the leader (0)
    /// or the rival (1) in a block.
    pub fn gains(&self, rival: &Config, options: &[(usize, u64)]) -> Vec<f64> {
        self.process().gains(&self.model.sites([self.leader, rival]), options)
    }

    fn process(&self) -> &Process {
        self.ahead.as_ref().unwrap_or(&self.model.surface.process)
    }

    /// In closed form on the warped scale, where more scatter counts as the rise in level that costs as much.
    fn improvements_downhill(&self, prospects: impl Iterator<Item = (Forecast, f64)>) -> Vec<f64> {
        const STEP: f64 = 0.1;
        let leader = self.leader_forecast;
        let slope = (self.leader_loss - self.model.loss(Forecast { level: leader.level - STEP, ..leader })) / STEP;
        let improvement = |(Forecast { level, scatter }, doubt): (Forecast, f64)| {
            // To win it must be at least about as good as the leader, so its scatter is costed at such a level.
            let winning = level.min(leader.level);
            let cost = self.model.loss(Forecast { level: winning, scatter }) - self.leader_loss;
            let lead = if slope > 0.0 { winning - level - cost / slope } else { leader.level - level };
            expected_improvement(lead, doubt)
        };
        prospects.map(improvement).collect()
    }

    /// By quadrature, for criteria whose best level lies in the middle or does not exist.
    fn improvements_anywhere(&self, prospects: impl Iterator<Item = (Forecast, f64)>) -> Vec<f64> {
        const NODES: usize = 13;
        /// The doubt about the logarithm of a configuration's scatter.
        const SCATTER_DOUBT: f64 = 0.3;
        let quantiles: [f64; NODES] = std::array::from_fn(|node| normal_quantile((node as f64 + 0.5) / NODES as f64));
        // Steps of 5 make a Fibonacci lattice, which covers the plane of level and scatter evenly.
        let nodes: [_; NODES] =
            std::array::from_fn(|node| (quantiles[node], (SCATTER_DOUBT * quantiles[(5 * node + 2) % NODES]).exp()));
        let improvement = |(Forecast { level, scatter }, doubt): (Forecast, f64)| {
            let outcomes =
                nodes.map(|(shift, factor)| Forecast { level: level + doubt * shift, scatter: scatter * factor });
            let gains = outcomes.map(|outcome| (self.leader_loss - self.model.loss(outcome)).max(0.0) / NODES as f64);
            // Where nothing promises a gain, the least known goes first.
            gains.iter().sum::<f64>() + f64::MIN_POSITIVE * doubt
        };
        prospects.map(improvement).collect()
    }
}

/// Failed trials join the pending ones, or the search would keep returning to places that it knows nothing of.
fn looking_ahead(model: &Model<'_>, pending: &[(&Config, u64)]) -> Option<Process> {
    let (observations, Process { kernel, sample, .. }) = (model.observations, &model.surface.process);
    let rows = observations.rows.iter().zip(observations.metrics.get(&model.goal.metric)?);
    let failed = rows.filter(|(_, result)| !result.is_finite()).rev().take(MOST_FAILED);
    let failed = failed.map(|(row, _)| (&observations.configs[row.config as usize], row.point.into()));
    let more = failed.chain(pending.iter().rev().take(MOST_PENDING).copied()).collect_vec();
    if more.is_empty() {
        return None;
    }
    let known = model.surface.configs.iter().map(|config| &observations.configs[*config]);
    let sites = model.sites(known.chain(more.iter().map(|(config, _)| *config)));
    let more_blocks = more.iter().map(|(_, block)| *block).filter(|_| !sample.blocks.is_empty());
    let sample = Sample {
        values: vec![0.0; sites.len()],
        shares: sample.shares.iter().copied().pad_using(sites.len(), |_| 1.0).collect(),
        blocks: sample.blocks.iter().copied().chain(more_blocks).collect(),
        sites,
    };
    Process::new(kernel.clone(), sample)
}
