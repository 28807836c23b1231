//! The dual response: a model of MEAN, one of STD, and a direct one of the criterion.

use itertools::Itertools;
use serde::Serialize;

use super::Estimate;
use super::blocks::Blocks;
use super::results::Results;
use super::surrogate::{Domain, Point, Response, Sample, Surrogate, Terms, choose};
use crate::numerics::thinning::evenly_picked;
use crate::stats::{Goal, Summary};
use crate::study::SurrogateKind;

/// More configurations than this are thinned evenly along the ranking; they would add time and no insight.
const MOST_FITTED: usize = 4000;
/// There are no models past this many columns: one for each numeric factor and each level of the others.
pub(super) const MOST_COLUMNS: usize = 500;

/// The surrogates, and what they predict.
#[derive(Clone, Debug, Serialize)]
pub struct Models {
    pub mean: ModelCheck,
    /// `None` where too few configurations were repeated.
    pub std: Option<ModelCheck>,
    pub criterion: Option<ModelCheck>,
    /// Predicted `[mean, std]` of up to 1,500 configurations all over the space.
    #[serde(skip)]
    pub simulated: Vec<[f64; 2]>,
}

impl Models {
    /// Each model with the name of its figure.
    pub(crate) fn named(&self, criterion: &'static str) -> Vec<(&'static str, &ModelCheck)> {
        let all = [("MEAN", Some(&self.mean)), ("STD", self.std.as_ref()), (criterion, self.criterion.as_ref())];
        all.into_iter().filter_map(|(name, check)| Some((name, check?))).collect()
    }
}

/// How well a model predicts configurations that it has not seen.
#[derive(Clone, Debug, Serialize)]
pub struct ModelCheck {
    pub kind: SurrogateKind,
    /// The scale on which it was fitted: "identity", "log" or "asinh".
    pub transform: &'static str,
    /// How many configurations it was fitted to.
    pub configurations: usize,
    /// R² on that scale, of the fit itself and cross-validated.
    pub r2: Option<f64>,
    pub cv_r2: Option<f64>,
    pub trust: Trust,
    /// Up to 2,000 of the configurations.
    #[serde(skip)]
    pub points: Vec<CheckedPoint>,
}

/// A plain verdict on a cross-validated R².
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Trust {
    /// Too poor to trust, or too few configurations to tell.
    Poor,
    Fair,
    Good,
}

/// One configuration's observed figure and its cross-validated prediction, in the figure's own units.
#[derive(Clone, Copy, Debug)]
pub struct CheckedPoint {
    /// A position in `configurations`.
    pub configuration: usize,
    pub actual: f64,
    pub predicted: f64,
    /// Actual less predicted.
    pub residual: f64,
}

/// The fitted surrogates.
pub(super) struct DualResponse {
    pub domain: Domain,
    pub mean: Surrogate,
    pub std: Option<Surrogate>,
    pub criterion: Option<Surrogate>,
    /// The responses in full, of which a costly model may have seen a part.
    pub means: Response,
    pub stds: Option<Response>,
    /// The STD that stands for all, where no factor clearly moves it.
    common_std: Option<f64>,
}

impl DualResponse {
    /// `None` with fewer than two configurations that have results, or too many factors and levels.
    pub fn fit(results: &Results, blocks: &Blocks, kind: SurrogateKind) -> Option<Self> {
        let is_usable = |at: &usize| results.summary(*at).is_some() && !results.standing(*at).is_subsample;
        let usable = (0..results.places.len()).filter(is_usable).collect_vec();
        let positions = evenly_picked(usable.len(), MOST_FITTED).map(|index| usable[index]).collect_vec();
        let domain =
            Domain::new(&results.space, &positions.iter().map(|position| results.config(*position)).collect_vec());
        if Terms::linear(&domain).features.len() > MOST_COLUMNS {
            return None;
        }
        let sample = Sample { results, domain: &domain, positions: &positions };
        let (means, stds, criteria) = (sample.means(blocks)?, sample.stds(), sample.criteria());
        let fit = |response: &Option<Response>, costliest| choose(&domain, response.as_ref()?, kind, costliest);
        let (mean, std) =
            rayon::join(|| choose(&domain, &means, kind, SurrogateKind::Neural), || fit(&stds, SurrogateKind::Gp));
        let mean = mean?;
        // The criterion has no more shape than the two figures that make it.
        let is_flexible = |model: &Surrogate| matches!(model.kind, SurrogateKind::Gp | SurrogateKind::Neural);
        let has_shape = is_flexible(&mean) || std.as_ref().is_some_and(is_flexible);
        let criterion = fit(&criteria, if has_shape { SurrogateKind::Gp } else { SurrogateKind::Quadratic });
        let common_std = Summary::of(positions.iter().filter_map(|position| results.summary(*position)?.std));
        Some(Self { domain, mean, std, criterion, means, stds, common_std: common_std.map(|stds| stds.mean) })
    }

    /// Without any STD, the criterion is the MEAN.
    pub fn estimates(&self, goal: &Goal, points: &[Point]) -> Vec<Estimate> {
        let stds = self.std.as_ref().filter(|model| model.is_clear).map(|model| model.figures(points));
        let estimate = |(index, mean): (usize, f64)| {
            let std = stds.as_ref().map(|stds| stds[index]).or(self.common_std);
            Estimate { mean, std, criterion: std.map_or(mean, |std| goal.value(mean, std)) }
        };
        self.mean.figures(points).into_iter().enumerate().map(estimate).collect()
    }

    pub fn checks(&self, simulated: &[Estimate]) -> Models {
        let pairs = simulated.iter().filter_map(|estimate| Some([estimate.mean, estimate.std?]));
        Models {
            mean: self.mean.check(),
            std: self.std.as_ref().map(Surrogate::check),
            criterion: self.criterion.as_ref().map(Surrogate::check),
            simulated: pairs.filter(|pair| pair.iter().all(|figure| figure.is_finite())).collect(),
        }
    }
}
