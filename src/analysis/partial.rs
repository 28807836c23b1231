//! Single answers, without the cost of a whole analysis.

use std::sync::Arc;

use super::blocks::Blocks;
use super::models::DualResponse;
use super::results::{Results, Source};
use super::{Configuration, goal_of_table, optimum, ranked, ranking};
use crate::error::Result;
use crate::history::{History, Observations};
use crate::space::{Config, Space};
use crate::stats::{Goal, GoalSpec};
use crate::study::Study;

/// The configurations, best first. The efficient frontier is not marked.
pub struct Order {
    pub goal: Goal,
    pub space: Arc<Space>,
    pub configurations: Vec<Configuration>,
}

impl Order {
    pub fn of_study(study: &Study, history: &History) -> Result<Self> {
        let goal = history.checked_goal(study)?;
        Ok(Self::of(&ranked(study, &history.observations(study, &goal.metric), &goal)?))
    }

    pub fn of_table(observations: &Observations, goal: &GoalSpec) -> Result<Self> {
        Ok(Self::of(&Results::new(observations, &goal_of_table(observations, goal)?, Source::Table)?))
    }

    fn of(results: &Results) -> Self {
        let configurations = ranking::configurations(results, &[]);
        Self { goal: results.goal.clone(), space: results.space.clone(), configurations }
    }
}

/// The recommended configuration and its criterion (its MEAN where that is undefined).
pub fn winner(study: &Study, history: &History) -> Result<Option<(Config, f64)>> {
    let goal = history.goal(study)?;
    let observations = history.observations(study, &goal.metric);
    let results = ranked(study, &observations, &goal)?;
    Ok(results
        .summary(0)
        .map(|summary| (results.config(0).clone(), results.winning_criterion().unwrap_or(summary.mean))))
}

/// The surrogates' optimum, which may not have been run.
pub fn predicted_optimum(study: &Study, history: &History) -> Result<Option<Config>> {
    let goal = history.goal(study)?;
    let observations = history.observations(study, &goal.metric);
    let results = ranked(study, &observations, &goal)?;
    let models = DualResponse::fit(&results, &Blocks::of(&results), study.analysis.surrogate);
    Ok(models.and_then(|models| optimum::find(&results, &models).0).map(|optimum| optimum.factors.config))
}
