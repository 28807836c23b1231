//! The models over pairs of factors, for contour plots.

use itertools::Itertools;
use serde::Serialize;

use super::models::DualResponse;
use super::results::{Results, Source};
use super::surrogate::{Grid, Point, Surrogate, where_valid};
use crate::space::Value;

const STEPS: usize = 21;
const MOST_SURFACES: usize = 6;
/// A factor with more levels than this cannot be read on a chart.
const MOST_LEVELS: usize = 100;

/// Both models over two factors, with the others held as recommended.
#[derive(Clone, Debug, Serialize)]
pub struct Surface {
    pub axes: [SurfaceAxis; 2],
    /// Indexed by the first axis, then the second; `None` where the combination is excluded.
    pub mean: Vec<Vec<Option<f64>>>,
    /// Empty without a model of STD.
    pub std: Vec<Vec<Option<f64>>>,
}

/// The grid along one factor: evenly spaced on its scale, or its levels if it has no order.
#[derive(Clone, Debug, Serialize)]
pub struct SurfaceAxis {
    pub factor: String,
    pub values: Vec<Value>,
}

/// The `chosen` pair of factors first, then pairs of the axes that are first in `by_importance`.
pub(super) fn of(
    results: &Results,
    models: &DualResponse,
    chosen: Option<[usize; 2]>,
    by_importance: &[usize],
) -> Vec<Surface> {
    let (domain, recommended) = (&models.domain, results.config(0));
    let grid = Grid::dense(domain, STEPS, results.source == Source::Table, recommended);
    let held = grid.node_of(recommended);
    let axis_of = |at: usize| domain.axes.iter().position(|axis| axis.at == at);
    let chosen = chosen.and_then(|[first, second]| Some([axis_of(first)?, axis_of(second)?]));
    let is_active = |axis: &usize| !recommended[domain.axes[*axis].at].is_absent();
    let is_legible = |axis: &usize| (2..=MOST_LEVELS).contains(&grid.values[*axis].len());
    let axes = by_importance.iter().copied().filter(is_active).filter(is_legible).take(4).collect_vec();
    let pairs = (1..axes.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
    let pairs = chosen.into_iter().chain(pairs.map(|(first, second)| [axes[first], axes[second]]));
    let pairs = pairs.unique_by(|[first, second]| (*first.min(second), *first.max(second))).take(MOST_SURFACES);
    pairs.map(|pair| surface(&grid, models, &held, pair)).collect()
}

fn surface(grid: &Grid, models: &DualResponse, held: &[usize], pair: [usize; 2]) -> Surface {
    let is_drawn = |axis: usize, value: &Value| !(value.is_absent() && grid.domain.axes[axis].has_empty_setting());
    let axes = pair.map(|axis| SurfaceAxis {
        factor: grid.domain.factor(axis).name.clone(),
        values: grid.values[axis]
            .iter()
            .map(|(value, _)| value)
            .filter(|value| is_drawn(axis, value))
            .cloned()
            .collect(),
    });
    let row = |node| grid.line(&node, pair[1]).take(axes[1].values.len()).map(|node| grid.point(&node));
    let points: Vec<Option<Point>> =
        grid.line(&held.to_vec(), pair[0]).take(axes[0].values.len()).flat_map(row).collect();
    let table = |model: &Surrogate| {
        let figures = where_valid(points.iter().cloned(), |valid| model.figures(valid));
        let figures = figures.into_iter().map(|figure| figure.filter(|figure| figure.is_finite())).collect_vec();
        figures.chunks(axes[1].values.len()).map(<[_]>::to_vec).collect()
    };
    Surface { mean: table(&models.mean), std: models.std.as_ref().map(table).unwrap_or_default(), axes }
}
