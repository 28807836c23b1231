//! One serialisable `Analysis`, of which the terminal, the JSON and the report are views.

mod advice;
mod blocks;
pub mod classical;
pub mod confirmation;
pub mod course;
mod effects;
mod failures;
mod importance;
mod landscape;
mod losses;
mod models;
mod named;
mod optimum;
mod partial;
mod ranking;
mod recommendation;
mod results;
mod seeds;
mod subsamples;
mod surfaces;
mod surrogate;
mod tally;
#[cfg(test)]
pub(crate) mod tests;
mod tradeoffs;

use std::sync::Arc;

pub use advice::Advice;
use blocks::Blocks;
pub use effects::{Interaction, LevelEffect, MainEffect};
pub use failures::FailureGroup;
pub use importance::Importance;
use landscape::Landscape;
pub(crate) use losses::losses;
use models::DualResponse;
pub use models::{CheckedPoint, ModelCheck, Models, Trust};
pub use named::Named;
pub use optimum::Optimum;
pub use partial::{Order, predicted_optimum, winner};
pub use ranking::{Configuration, Estimate, Ranking, Status};
pub use recommendation::{Baseline, Basis, OtherConfirmation, Recommended, Role};
use results::{Results, Source};
pub use seeds::Seeds;
use serde::Serialize;
pub use subsamples::{Size, Subsamples};
pub use surfaces::Surface;
pub use tradeoffs::Tradeoffs;

use crate::error::Result;
use crate::history::{History, Observations};
use crate::space::Space;
use crate::stats::{Goal, GoalSpec};
use crate::study::{AnalysisSpec, Study, SurrogateKind};

/// With more configurations than this, the surrogates learn from many that the search's model would leave out.
const MOST_CLUSTERED: usize = 400;

/// All that the results say.
#[derive(Clone, Debug, Serialize)]
pub struct Analysis {
    /// The study's name, or the table's.
    pub name: String,
    pub goal: Goal,
    pub counts: Counts,
    /// A search chose some trials, so a model ranks the configurations.
    pub adaptive: bool,
    /// `None` when no trial succeeded.
    pub recommended: Option<Recommended>,
    /// The command line that runs the recommended configuration.
    pub command: Option<String>,
    /// The recommended configuration on fresh seeds.
    pub confirmation: Option<confirmation::Confirmation>,
    pub other_confirmations: Vec<OtherConfirmation>,
    pub baseline: Option<Baseline>,
    pub importance: Importance,
    pub advice: Vec<Advice>,
    pub predicted_optimum: Option<Optimum>,
    pub models: Option<Models>,
    /// One for each criterion that the goal's numbers define, the goal's own first.
    pub rankings: Vec<Ranking>,
    /// Positions in `configurations` of the efficient frontier, from the best MEAN to the least STD.
    pub frontier: Vec<usize>,
    pub seeds: Option<Seeds>,
    /// In the order of the factors.
    pub main_effects: Vec<MainEffect>,
    /// Up to six pairs of factors, the strongest first.
    pub interactions: Vec<Interaction>,
    /// Up to six pairs of factors: the one that the user chose, then the most important.
    pub surfaces: Vec<Surface>,
    pub subsamples: Option<Subsamples>,
    pub tradeoffs: Option<Tradeoffs>,
    /// The commonest first.
    pub failures: Vec<FailureGroup>,
    pub classical: classical::Classical,
    /// `None` for a table.
    pub course: Option<course::Course>,
    /// Best first.
    pub configurations: Vec<Configuration>,
    #[serde(skip)]
    pub(crate) space: Arc<Space>,
    #[serde(skip)]
    pub(crate) outer: Space,
}

/// How much was analysed. Confirmation trials are not counted.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Counts {
    /// Finished trials, failed ones included.
    pub trials: usize,
    pub failed: usize,
    pub configurations: usize,
    /// Distinct combinations of seed and noise levels.
    pub outer_points: usize,
    /// Trials that started and have not finished.
    pub pending: usize,
    /// Finished trials that the study no longer describes.
    pub set_aside: usize,
}

impl Analysis {
    pub(crate) fn of_study(study: &Study, history: &History) -> Result<Self> {
        let goal = history.checked_goal(study)?;
        let observations = history.observations(study, &goal.metric);
        let results = ranked(study, &observations, &goal)?;
        let (mut analysis, models) = Self::of(&results, &study.goal, &study.analysis)?;
        analysis.name = study.name();
        analysis.counts.pending = history.pending().len();
        analysis.counts.set_aside = history.set_aside();
        analysis.course = Some(course::of(study, history, &results));
        analysis.baseline = Baseline::of(&results, study, history);
        if let Some(seeds) = &mut analysis.seeds {
            seeds.add_baseline(recommendation::baseline_records(study, history), &goal.metric);
        }
        analysis.add_confirmations(study, history);
        analysis.advice = advice::of(&analysis, models.as_ref(), Source::Study);
        Ok(analysis)
    }

    pub(crate) fn of_table(observations: &Observations, goal: &GoalSpec, spec: &AnalysisSpec) -> Result<Self> {
        let resolved = goal_of_table(observations, goal)?;
        spec.check(&observations.space)?;
        let (mut analysis, models) = Self::of(&Results::new(observations, &resolved, Source::Table)?, goal, spec)?;
        analysis.advice = advice::of(&analysis, models.as_ref(), Source::Table);
        Ok(analysis)
    }

    /// What studies and tables have in common.
    fn of(results: &Results, goal: &GoalSpec, spec: &AnalysisSpec) -> Result<(Self, Option<DualResponse>)> {
        let (blocks, contour) = (Blocks::of(results), spec.contour_in(&results.space)?);
        let modelled = || {
            let (mut analysis, models) = rayon::join(
                || Self::observed(results, &blocks, goal),
                || DualResponse::fit(results, &blocks, spec.surrogate),
            );
            models.iter().for_each(|models| analysis.add_models(results, models, spec.surrogate, contour));
            (analysis, models)
        };
        let (classical, (analysis, models)) = rayon::join(|| classical::of(results, &blocks, spec), modelled);
        Ok((Self { classical, ..analysis }, models))
    }

    /// The parts that need no model.
    fn observed(results: &Results, blocks: &Blocks, goal: &GoalSpec) -> Self {
        let observations = results.observations;
        let frontier = ranking::frontier(results);
        let configurations = ranking::configurations(results, &frontier);
        Self {
            name: String::new(),
            goal: results.goal.clone(),
            counts: Counts {
                trials: observations.rows.len(),
                failed: results.tally.failed.iter().sum(),
                configurations: configurations.len(),
                outer_points: observations.points.len(),
                ..Counts::default()
            },
            adaptive: observations.adaptive,
            recommended: Recommended::of(results),
            command: None,
            confirmation: None,
            other_confirmations: Vec::new(),
            baseline: None,
            importance: Importance::default(),
            advice: Vec::new(),
            predicted_optimum: None,
            models: None,
            rankings: ranking::rankings(results),
            frontier,
            seeds: Seeds::of(results, blocks),
            main_effects: Vec::new(),
            interactions: Vec::new(),
            surfaces: Vec::new(),
            subsamples: Subsamples::of(results, &configurations),
            tradeoffs: Tradeoffs::of(results, &configurations, goal),
            failures: failures::of(results),
            classical: classical::Classical::default(),
            course: None,
            configurations,
            space: results.space.clone(),
            outer: observations.outer.clone(),
        }
    }

    fn add_models(
        &mut self,
        results: &Results,
        models: &DualResponse,
        kind: SurrogateKind,
        contour: Option<[usize; 2]>,
    ) {
        self.main_effects = effects::main_effects(models);
        let is_rough = self.main_effects.iter().any(MainEffect::is_thin);
        let is_clustered = results.observations.adaptive || (is_rough && results.places.len() <= MOST_CLUSTERED);
        let landscape = || Landscape::new(results, models, is_clustered && kind == SurrogateKind::Auto);
        let (importance, (optimum, simulated)) =
            rayon::join(|| Importance::of(&landscape(), is_rough), || optimum::find(results, models));
        self.recommended.iter_mut().for_each(|recommended| recommended.allow_for_luck(models));
        self.interactions = effects::interactions(models, &importance);
        self.surfaces = surfaces::of(results, models, contour, &importance.axes_in_order(models));
        (self.importance, self.predicted_optimum, self.models) = (importance, optimum, Some(models.checks(&simulated)));
    }

    fn add_confirmations(&mut self, study: &Study, history: &History) {
        for config in confirmation::confirmed(history) {
            let confirm = |estimate| confirmation::of(study, history, &self.goal, &config, estimate);
            if let Some(recommended) = self.recommended.as_mut().filter(|winner| winner.factors.config == config) {
                self.confirmation = confirm(recommended.criterion);
                self.confirmation.iter().for_each(|confirmation| recommended.expect_as(confirmation));
                continue;
            }
            let optimum = self.predicted_optimum.as_ref().filter(|optimum| optimum.factors.config == config);
            let ranked = self.configurations.iter().find(|ranked| ranked.factors.config == config);
            let (role, estimate) = match optimum {
                Some(optimum) => (Role::PredictedOptimum, Some(optimum.predicted.criterion)),
                None => (Role::EarlierChoice, ranked.and_then(|ranked| ranked.criterion)),
            };
            self.other_confirmations
                .extend(confirm(estimate).map(|confirmation| OtherConfirmation { role, confirmation }));
        }
    }
}

/// Without a `metric`, the goal's is the table's first.
fn goal_of_table(observations: &Observations, spec: &GoalSpec) -> Result<Goal> {
    spec.check()?;
    let reported: Vec<&str> = observations.metrics.keys().map(String::as_str).collect();
    GoalSpec { first_reported: true, ..spec.clone() }.resolve(&reported)
}

fn ranked<'a>(study: &Study, observations: &'a Observations, goal: &'a Goal) -> Result<Results<'a>> {
    Results::new(observations, goal, Source::Study).map_err(|error| study.locate(error))
}
