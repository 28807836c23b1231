//! A model of one figure over the factors, and its cross-validated quality.

mod choice;
mod domain;
mod flexible;
mod grid;
mod polynomial;
mod response;

pub use choice::choose;
pub use domain::{Domain, Point};
use flexible::{Network, Process};
pub use grid::{Grid, Node, rounded};
use itertools::Itertools;
use polynomial::Polynomial;
pub use polynomial::{Feature, Terms};
use response::Transform;
pub use response::{Response, Sample};
use rustc_hash::FxHashMap;

use super::{CheckedPoint, ModelCheck, Trust};
use crate::numerics::thinning::evenly_picked;
use crate::study::SurrogateKind;

/// A process takes cubic time in the number of configurations.
const MOST_FOR_PROCESS: usize = 256;
/// Up to here a process is fitted anew for each fold, since a kernel tuned on few points flatters itself.
const MOST_REFITTED: usize = 80;
const FOLDS: usize = 4;
const MOST_POINTS_SHOWN: usize = 2000;

enum Model {
    Polynomial(Polynomial),
    Process(Box<Process>),
    Network(Box<Network>),
}

impl Model {
    fn predict(&self, points: &[Point]) -> Vec<f64> {
        match self {
            Self::Polynomial(model) => model.predict(points),
            Self::Process(model) => model.predict(points),
            Self::Network(model) => model.predict(points),
        }
    }
}

pub struct Surrogate {
    pub kind: SurrogateKind,
    pub r2: Option<f64>,
    pub cv_r2: Option<f64>,
    /// The factors explain more than noise would.
    pub is_clear: bool,
    /// The axes whose effects the configurations cannot tell apart.
    pub confounded: Vec<usize>,
    pub response: Response,
    model: Model,
    /// Each value as predicted without it.
    left_out: Vec<Option<f64>>,
    back: Transform,
    /// The observed values by point, where a complete factorial shows the effects better than the model does.
    cells: FxHashMap<Vec<u64>, f64>,
}

impl Surrogate {
    fn new(kind: SurrogateKind, model: Model, response: Response, left_out: Vec<Option<f64>>) -> Self {
        let residuals =
            response.values.iter().zip(model.predict(&response.points)).map(|(y, fit)| y - fit).collect_vec();
        let total = response.total_squares();
        let explained = |squares: f64| Some(1.0 - squares / total).filter(|share| share.is_finite());
        // Where a model cannot do without a value, as for a rare level, it knows no more than the average.
        let average = response.average();
        let errors =
            response.values.iter().zip(&left_out).map(|(y, predicted)| (y - predicted.unwrap_or(average)).powi(2));
        let can_validate = 2 * left_out.iter().flatten().count() > left_out.len();
        Self {
            kind,
            r2: explained(residuals.iter().map(|residual| residual * residual).sum()),
            cv_r2: explained(errors.sum()).filter(|_| can_validate),
            is_clear: false,
            cells: FxHashMap::default(),
            confounded: Vec::new(),
            back: response.transform.smeared(residuals.into_iter()),
            response,
            model,
            left_out,
        }
    }

    fn polynomial(kind: SurrogateKind, model: &Polynomial, response: &Response) -> Self {
        Self::new(kind, Model::Polynomial(model.clone()), response.clone(), model.left_out.clone())
    }

    fn process(domain: &Domain, response: &Response) -> Option<Self> {
        let response = response.select(&evenly_picked(response.len(), MOST_FOR_PROCESS).collect_vec());
        let process = Process::fit(domain, &response)?;
        let left_out = match response.len() <= MOST_REFITTED {
            true => by_folds(&response, |rest, points| Some(Process::fit(domain, rest)?.predict(points))),
            false => process.left_out(),
        };
        Some(Self::new(SurrogateKind::Gp, Model::Process(process.into()), response, left_out))
    }

    fn network(domain: &Domain, response: &Response) -> Option<Self> {
        let network = Network::fit(domain, response)?;
        let left_out = by_folds(response, |rest, points| Some(Network::fit(domain, rest)?.predict(points)));
        Some(Self::new(SurrogateKind::Neural, Model::Network(network.into()), response.clone(), left_out))
    }

    /// On the model's own scale.
    pub fn values(&self, points: &[Point]) -> Vec<f64> {
        self.model.predict(points)
    }

    /// As `values`, but the observed ones where those show the effects better.
    pub fn effects(&self, points: &[Point]) -> Vec<f64> {
        let observed = points.iter().map(|point| self.cells.get(&cell_of(point)).copied());
        observed.collect::<Option<_>>().unwrap_or_else(|| self.values(points))
    }

    /// The first configuration's figure, drawn towards what the others predict for it by as much as noise explains
    /// their misses (Efron and Morris, 1975).
    pub fn first_without_luck(&self) -> Option<f64> {
        let own = self.response.values.first().filter(|_| self.response.positions[0] == 0)?;
        let (predicted, unexplained) = match self.left_out[0].zip(self.cv_r2) {
            Some((predicted, r2)) if r2 > 0.0 => (predicted, 1.0 - r2),
            _ => (self.response.average(), 1.0),
        };
        let weight = (1.0 - self.response.noise_share()? / unexplained).max(0.0);
        Some(self.back.invert(predicted + weight * (own - predicted)))
    }

    /// In the figure's own units.
    pub fn figures(&self, points: &[Point]) -> Vec<f64> {
        self.values(points).into_iter().map(|value| self.back.invert(value)).collect()
    }

    pub fn trust(&self) -> Trust {
        match self.cv_r2 {
            _ if self.response.is_constant() => Trust::Good,
            Some(0.7..) => Trust::Good,
            Some(0.4..) => Trust::Fair,
            _ => Trust::Poor,
        }
    }

    pub fn check(&self) -> ModelCheck {
        let point = |row: usize| {
            let (actual, predicted) = (self.response.figures[row], self.back.invert(self.left_out[row]?));
            let point = CheckedPoint {
                configuration: self.response.positions[row],
                actual,
                predicted,
                residual: actual - predicted,
            };
            point.residual.is_finite().then_some(point)
        };
        ModelCheck {
            kind: self.kind,
            transform: self.back.name(),
            configurations: self.response.len(),
            r2: self.r2,
            cv_r2: self.cv_r2,
            trust: self.trust(),
            points: evenly_picked(self.response.len(), MOST_POINTS_SHOWN).filter_map(point).collect(),
        }
    }
}

fn cell_of(point: &Point) -> Vec<u64> {
    point.iter().map(|coordinate| coordinate.to_bits()).collect()
}

/// Each value as predicted by a model of the other folds. The rows are in order of merit, so every fold spans it.
fn by_folds(response: &Response, predict: impl Fn(&Response, &[Point]) -> Option<Vec<f64>>) -> Vec<Option<f64>> {
    let mut left_out = vec![None; response.len()];
    for fold in 0..FOLDS.min(response.len()) {
        let (held, rest): (Vec<_>, Vec<_>) = (0..response.len()).partition(|row| row % FOLDS == fold);
        let predicted = predict(&response.select(&rest), &response.select(&held).points);
        held.into_iter().zip(predicted.into_iter().flatten()).for_each(|(row, value)| left_out[row] = Some(value));
    }
    left_out
}

/// The predictions at the places that are not excluded, in their order.
pub fn where_valid<P, T>(places: impl Iterator<Item = Option<P>>, predict: impl Fn(&[P]) -> Vec<T>) -> Vec<Option<T>> {
    let mut valid = Vec::new();
    let are_valid = places.map(|place| place.map(|place| valid.push(place))).collect_vec();
    let mut predicted = predict(&valid).into_iter();
    are_valid.into_iter().map(|valid| valid.and_then(|()| predicted.next())).collect()
}
