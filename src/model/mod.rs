//! The model of MEAN and STD over all trials, which steers the search and names its winner.

mod coding;
mod contest;
mod explanation;
mod pooling;
mod risk;
mod standing;
mod surface;
mod warp;

pub use coding::points;
pub use contest::Contest;
pub use explanation::Explanation;
use itertools::Itertools;
use risk::Failures;
pub use standing::{Standing, means_by_config, standings};
use surface::{Column, Forecast, Memo, Surface, WIDE_PRIOR};
use warp::Tail;

use crate::history::Observations;
use crate::numerics::distributions::t_quantile;
use crate::numerics::gp::{BATCH, Sites};
use crate::space::Config;
use crate::stats::{Goal, quantile};

/// What the model expects of one configuration on a new seed.
#[derive(Clone, Copy, Debug)]
pub struct Belief {
    pub mean: f64,
    pub std: f64,
    /// The criterion turned so that lower is better, and raised by the risk of failing; the winner has the least.
    /// It is infinite for a configuration that cannot win.
    pub loss: f64,
    /// Where 8 in 10 new results fall, the model's own doubt included. Only the winner has it.
    pub range: Option<[f64; 2]>,
}

/// A belief for each of `observations.configs`, or `None` when no trial succeeded.
/// It depends on nothing but its arguments, so that every command names the same winner.
pub fn beliefs(observations: &Observations, goal: &Goal) -> Option<Vec<Belief>> {
    let model = Model::learn(observations, goal, &mut Memos::default())?;
    let forecasts = observations.configs.chunks(BATCH).flat_map(|configs| model.forecasts(&model.sites(configs)));
    let moments = forecasts.map(|forecast| model.surface.warp.moments(forecast.level, forecast.scatter));
    let mut beliefs = moments.map(|(mean, std)| Belief { mean, std, loss: f64::INFINITY, range: None }).collect_vec();
    let contenders = model.contenders();
    for &(config, loss) in &contenders {
        beliefs[config].loss = loss;
        beliefs[config].range = (loss == contenders[0].1).then(|| model.range(&observations.configs[config]));
    }
    Some(beliefs)
}

/// Earlier fits, which make the next model of the same study quicker to learn.
#[derive(Default)]
pub struct Memos {
    metric: Memo,
    failures: Memo,
    limited: Vec<Memo>,
}

pub struct Model<'a> {
    observations: &'a Observations,
    goal: &'a Goal,
    surface: Surface,
    failures: Failures,
    standings: Vec<Standing>,
}

impl<'a> Model<'a> {
    /// `None` when no trial succeeded.
    pub fn learn(observations: &'a Observations, goal: &'a Goal, memos: &mut Memos) -> Option<Self> {
        let results = observations.metrics.get(&goal.metric)?;
        let mut column = Column { uneven: true, ..Column::new(observations, results, Tail::of(goal)) };
        if column.tail == Tail::Neither {
            // The criterion is about the spread alone, which may be tiny beside the differences in MEAN.
            column.prior_width = WIDE_PRIOR;
        }
        Some(Self {
            observations,
            goal,
            surface: Surface::learn(&column, &mut memos.metric)?,
            failures: Failures::learn(observations, results, &mut memos.failures),
            standings: standings(observations, goal, true),
        })
    }

    /// The configurations that can win, with their losses, best first. There is at least one.
    pub fn contenders(&self) -> Vec<(usize, f64)> {
        /// A failure counts as the median of so many first configurations, which were chosen blind.
        const BLIND: usize = 12;
        let tried = self.surface.configs.iter().copied().sorted_unstable().dedup().collect_vec();
        let sites = self.sites(tried.iter().map(|config| &self.observations.configs[*config]));
        let losses = self.forecasts(&sites).into_iter().map(|forecast| self.loss(forecast)).collect_vec();
        let of_failure = quantile(&mut losses[..losses.len().min(BLIND)].to_vec(), 0.5).unwrap_or_default();
        let with_risk = |(loss, chance): (f64, f64)| loss + chance * (of_failure - loss).max(0.0);
        let losses = losses.into_iter().zip(self.failures.chances(&sites)).map(with_risk);
        let mut contenders = tried.into_iter().zip(losses).min_set_by_key(|(config, _)| self.standings[*config]);
        contenders.sort_by(|a, b| a.1.total_cmp(&b.1));
        contenders
    }

    fn range(&self, config: &Config) -> [f64; 2] {
        let site = self.sites([config]);
        let Forecast { level, scatter } = self.forecasts(&site)[0];
        let doubt = self.surface.process.variances(&site)[0];
        // What the seeds do is known only from the few that were met, and from the prior.
        let df = self.observations.points.len() as f64 + 1.0;
        let margin = t_quantile(0.9, df) * (scatter.powi(2) + doubt).sqrt();
        let [first, second] = [level - margin, level + margin].map(|end| self.surface.warp.invert(end));
        [first.min(second), first.max(second)]
    }

    fn sites<'c>(&self, configs: impl IntoIterator<Item = &'c Config>) -> Sites {
        coding::sites(&self.observations.space, configs)
    }

    fn forecasts(&self, sites: &Sites) -> Vec<Forecast> {
        self.surface.forecasts(sites, &self.observations.outer)
    }

    /// Always finite, so that losses can be compared and subtracted.
    fn loss(&self, Forecast { level, scatter }: Forecast) -> f64 {
        const WORST: f64 = f64::MAX / 4.0;
        let (mean, std) = self.surface.warp.moments(level, scatter);
        let loss = self.goal.loss(mean, std);
        if loss.is_nan() { WORST } else { loss.clamp(-WORST, WORST) }
    }
}
