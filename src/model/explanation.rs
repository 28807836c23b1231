//! The model, fitted again to say which factors matter.
//!
//! A search leaves a cluster of trials around its winner and a few bad ones elsewhere. A regression on those credits
//! whichever factor sets the bad ones apart. The search's model also knows which factors made no difference within the
//! cluster. Here it goes without the priors that serve a search: that every factor matters a little, and that edges
//! are worse.

use itertools::Itertools;

use super::coding::sites;
use super::surface::{Column, Surface, WIDE_PRIOR};
use super::warp::Tail;
use crate::history::Observations;
use crate::numerics::gp::BATCH;
use crate::space::Config;
use crate::stats::Goal;

/// The log Bayes factor from which evidence counts as strong (Kass and Raftery, 1995).
const STRONG: f64 = 3.0;

pub struct Explanation<'a> {
    column: Column<'a>,
    surface: Surface,
    evidence: f64,
}

impl<'a> Explanation<'a> {
    /// At least one trial has succeeded.
    pub fn learn(observations: &'a Observations, goal: &Goal) -> Option<Self> {
        let searched = Column::new(observations, observations.metrics.get(&goal.metric)?, Tail::of(goal));
        let column = Column { edge_penalty: 0.0, uneven: true, prior_width: WIDE_PRIOR, ..searched };
        let (surface, evidence) = Surface::weigh(&column, |_| 1.0)?;
        Some(Self { column, surface, evidence })
    }

    /// Each configuration's MEAN and STD.
    pub fn moments(&self, configs: &[Config]) -> Vec<(f64, f64)> {
        let Observations { space, outer, .. } = self.column.observations;
        let of_batch = |configs| self.surface.forecasts(&sites(space, configs), outer);
        let forecasts = configs.chunks(BATCH).flat_map(of_batch);
        forecasts.map(|forecast| self.surface.warp.moments(forecast.level, forecast.scatter)).collect()
    }

    /// Whether the trials speak strongly against one STD for all configurations.
    pub fn is_std_uneven(&self) -> bool {
        let Surface { warp, process, .. } = &self.surface;
        // The warp compresses bad results, and an even STD with them.
        let levels = self.surface.levels(&process.sample.sites);
        let noise = levels.into_iter().map(|level| warp.compression(level).powi(2)).collect_vec();
        let even = Surface::weigh(&Column { uneven: false, ..self.column }, |at| noise[at]);
        even.is_some_and(|(_, evidence)| self.evidence - evidence > STRONG)
    }
}
