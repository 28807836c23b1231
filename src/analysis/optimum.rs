//! The best configuration on a dense grid of the models.

use itertools::Itertools;
use serde::Serialize;

use super::models::DualResponse;
use super::results::{Results, Source};
use super::surrogate::{Grid, Node, Point};
use super::{Estimate, Named, Status, Trust};
use crate::numerics::thinning::evenly_picked;

const STEPS: usize = 41;
const SIMULATED: usize = 1500;
/// How many of the best simulated configurations are improved further, besides the recommended one.
const STARTS: usize = 2;
const MOST_SWEEPS: usize = 8;
/// With more axes than this, there are no further starts and just two sweeps.
const MANY_AXES: usize = 24;
/// The share of its gain that the optimum may give up, to differ from the recommendation in fewer factors.
const PRICE_OF_NEARNESS: f64 = 0.1;
const MOST_LANDMARKS: usize = 1000;

/// The best configuration according to the models.
#[derive(Clone, Debug, Serialize)]
pub struct Optimum {
    pub factors: Named,
    #[serde(flatten)]
    pub predicted: Estimate,
    /// What the direct model of the criterion predicts there.
    pub direct_criterion: Option<f64>,
    /// The criterion that the same models give the recommendation, to compare with.
    pub recommended_criterion: Option<f64>,
    /// Whether the study has run this very configuration.
    pub run: bool,
    /// Whether the model of MEAN is good enough to act on, and that of STD too where the criterion divides by it.
    pub trusted: bool,
}

#[derive(Clone)]
struct Candidate {
    node: Node,
    point: Point,
    estimate: Estimate,
    loss: f64,
}

struct Search<'a> {
    results: &'a Results<'a>,
    models: &'a DualResponse,
    grid: Grid<'a>,
    /// Configurations that ran, and whether they failed or broke a limit; empty if none did.
    landmarks: Vec<(Point, bool)>,
}

/// The optimum, and the estimates all over the space from which its search began.
pub(super) fn find(results: &Results, models: &DualResponse) -> (Option<Optimum>, Vec<Estimate>) {
    let search = Search::new(results, models);
    let simulated = search.judged(search.grid.nodes(SIMULATED));
    let estimates = simulated.iter().map(|candidate| candidate.estimate).collect();
    let recommended = search.judged([search.grid.node_of(results.config(0))]).pop();
    let others = search.best_safe(simulated).take(if search.grid.values.len() > MANY_AXES { 0 } else { STARTS });
    let ends = recommended.clone().into_iter().chain(others).map(|start| search.descend(start));
    // Of equals the first is taken, so that rounding alone does not move the optimum off the recommendation.
    let mut best = ends.reduce(|best, other| if other.beats(&best) { other } else { best });
    if let Some(recommended) = &recommended {
        best = best.map(|best| search.nearest_to(recommended, best));
    }
    (best.and_then(|best| search.describe(best, recommended)), estimates)
}

impl Candidate {
    fn beats(&self, other: &Self) -> bool {
        self.loss < other.loss - 8.0 * f64::EPSILON * other.loss.abs()
    }
}

impl<'a> Search<'a> {
    fn new(results: &'a Results<'a>, models: &'a DualResponse) -> Self {
        let is_unsafe = |position: usize| matches!(results.places[position].status, Status::Failed | Status::OverLimit);
        let positions = evenly_picked(results.places.len(), MOST_LANDMARKS);
        let any_unsafe = !is_unsafe(0) && positions.clone().any(is_unsafe);
        let landmark = |position| (models.domain.point(results.config(position)), is_unsafe(position));
        let grid = Grid::dense(&models.domain, STEPS, results.source == Source::Table, results.config(0));
        Self { results, models, grid, landmarks: positions.filter(|_| any_unsafe).map(landmark).collect() }
    }

    /// The valid nodes, with what the models say of them.
    fn judged(&self, nodes: impl IntoIterator<Item = Node>) -> Vec<Candidate> {
        let placed = nodes.into_iter().filter_map(|node| Some((self.grid.point(&node)?, node)));
        let (points, nodes): (Vec<_>, Vec<_>) = placed.unzip();
        let goal = self.results.goal;
        let candidate = |(estimate, node, point): (Estimate, Node, Point)| {
            let has_spread = estimate.std.is_some_and(|std| std > 0.0 || !goal.divides_by_std());
            let loss = if has_spread { goal.turn(estimate.criterion) } else { goal.mean_loss(estimate.mean) };
            loss.is_finite().then_some(Candidate { node, point, estimate, loss })
        };
        itertools::izip!(self.models.estimates(goal, &points), nodes, points).filter_map(candidate).collect()
    }

    /// Best first, but for those whose nearest configuration that ran has failed or broken a limit.
    fn best_safe(&self, candidates: Vec<Candidate>) -> impl Iterator<Item = Candidate> {
        let is_safe = |candidate: &Candidate| {
            let distance =
                |(point, is_unsafe): &(Point, bool)| (self.models.domain.distance(point, &candidate.point), *is_unsafe);
            let nearest = self.landmarks.iter().map(distance).min_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
            nearest.is_none_or(|(_, is_unsafe)| !is_unsafe)
        };
        candidates.into_iter().sorted_by(|a, b| a.loss.total_cmp(&b.loss)).filter(is_safe)
    }

    /// Moves one factor at a time to its best value, until none gains.
    fn descend(&self, mut best: Candidate) -> Candidate {
        let axes = self.grid.values.len();
        let mut unmoved = 0;
        for axis in (0..axes).cycle().take(axes * if axes > MANY_AXES { 2 } else { MOST_SWEEPS }) {
            let mut better = self.judged(self.grid.line(&best.node, axis));
            better.retain(|candidate| candidate.beats(&best));
            (best, unmoved) = self.best_safe(better).next().map_or((best, unmoved + 1), |moved| (moved, 1));
            if unmoved == axes {
                break;
            }
        }
        best
    }

    /// Takes back the moves that gain least, which follow noise rather than the factor.
    fn nearest_to(&self, recommended: &Candidate, mut best: Candidate) -> Candidate {
        let affordable = best.loss + PRICE_OF_NEARNESS * (recommended.loss - best.loss);
        let undone = |from: &Candidate, axis: usize| {
            let mut node = from.node.clone();
            node[axis] = recommended.node[axis];
            self.best_safe(self.judged([node])).next().filter(|undone| undone.loss <= affordable)
        };
        let moved = (0..best.node.len()).filter(|axis| best.node[*axis] != recommended.node[*axis]);
        let costs =
            moved.filter_map(|axis| Some((undone(&best, axis)?.loss, axis))).sorted_by(|a, b| a.0.total_cmp(&b.0));
        for (_, axis) in costs {
            best = undone(&best, axis).unwrap_or(best);
        }
        best
    }

    fn describe(&self, best: Candidate, recommended: Option<Candidate>) -> Option<Optimum> {
        let std = self.models.std.iter().filter(|_| self.results.goal.divides_by_std());
        let config = self.grid.config(&best.node)?.into();
        let direct = self.models.criterion.as_ref().map(|model| model.figures(std::slice::from_ref(&best.point)));
        Some(Optimum {
            run: self.results.observations.configs.contains(&config),
            factors: Named::new(&self.results.space, config),
            predicted: best.estimate,
            direct_criterion: direct.and_then(|figures| figures.first().copied()),
            recommended_criterion: recommended.map(|recommended| recommended.estimate.criterion),
            trusted: std.chain([&self.models.mean]).all(|model| model.trust() > Trust::Poor),
        })
    }
}
