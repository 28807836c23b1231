//! The chances that a configuration fails, or breaks a limit on another metric.

use super::surface::{Column, Memo, Surface};
use super::warp::Tail;
use crate::history::Observations;
use crate::numerics::distributions::normal_cdf;
use crate::numerics::gp::Sites;
use crate::stats::Goal;

/// Where trials fail: a regression on 1 for each that did, and 0 for the others.
pub struct Failures(Option<Surface>);

impl Failures {
    pub fn learn(observations: &Observations, results: &[f64], memo: &mut Memo) -> Self {
        let failed: Vec<f64> = results.iter().map(|result| f64::from(!result.is_finite())).collect();
        let column = Column::new(observations, &failed, Tail::Neither);
        Self(failed.contains(&1.0).then(|| Surface::learn(&column, memo)).flatten())
    }

    pub fn chances(&self, sites: &Sites) -> Vec<f64> {
        let Some(surface) = &self.0 else { return vec![0.0; sites.len()] };
        surface.levels(sites).into_iter().map(|level| surface.warp.invert(level).clamp(0.0, 1.0)).collect()
    }
}

/// Each limited metric, with its bound as a warped value that must not be exceeded.
pub struct Limited(Vec<(Surface, f64)>);

impl Limited {
    pub fn learn(observations: &Observations, goal: &Goal, memos: &mut Vec<Memo>) -> Self {
        memos.resize_with(goal.limits.len(), Memo::default);
        let surfaces = goal.limits.iter().zip(memos).filter_map(|(limit, memo)| {
            let results = observations.metrics.get(&limit.metric)?;
            let column = Column::new(observations, results, Tail::against(limit.direction()));
            let surface = Surface::learn(&column, memo)?;
            let bound = surface.warp.apply(limit.bound);
            Some((surface, bound))
        });
        Self(surfaces.collect())
    }

    /// The chance that each site keeps every limit.
    pub fn chances_kept(&self, sites: &Sites) -> Vec<f64> {
        let mut chances = vec![1.0; sites.len()];
        for (surface, bound) in &self.0 {
            let predictions = surface.levels(sites).into_iter().zip(surface.process.variances(sites));
            for (chance, (level, variance)) in chances.iter_mut().zip(predictions) {
                *chance *= normal_cdf((bound - level) / (variance + 1e-12).sqrt());
            }
        }
        chances
    }
}
