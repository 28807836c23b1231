//! Configurations as the points and features of a Gaussian process.

use faer::Mat;
use itertools::Itertools;

use crate::numerics::gp::{Axis, Points, Sites, share_of_each};
use crate::space::{Config, Factor, Space, Value};

/// Each feature is a parameter to fit, so a nominal factor with more levels has none,
/// and past this many factors a numeric one has only its linear term.
const MOST_DETAILED: usize = 24;

/// One axis for each varying factor, in their order.
pub fn points<'a>(space: &Space, configs: impl IntoIterator<Item = &'a Config>) -> Points {
    coded(space, configs, Factor::to_unit)
}

/// The points with their features: the main effects of each factor, and last the nearness to the space's edges.
pub fn sites<'a>(space: &Space, configs: impl IntoIterator<Item = &'a Config>) -> Sites {
    let points = coded(space, configs, by_rank);
    let axes = space.varying().count();
    let degree = if axes > MOST_DETAILED { 1 } else { 3 };
    let (mut columns, mut groups, mut edges) = (Vec::new(), Vec::new(), vec![0.0; points.len()]);
    for (axis, (_, factor)) in space.varying().enumerate() {
        let coordinates = points.along(axis);
        columns.extend(main_effects(factor, coordinates, degree));
        groups.resize(columns.len(), axis);
        if factor.is_numeric() && factor.levels.len() > 2 {
            edges.iter_mut().zip(coordinates).for_each(|(edge, at)| *edge += centred(*at).powi(2) - 0.4);
        }
    }
    columns.push(edges);
    groups.push(axes);
    let scale = share_of_each(axes).sqrt();
    Sites { features: Mat::from_fn(points.len(), columns.len(), |row, at| scale * columns[at][row]), points, groups }
}

/// How near each site lies to the ends of the numeric factors' ranges; about 0 for a typical one.
pub fn edge_nearness(sites: &Sites) -> &[f64] {
    sites.features.col_as_slice(sites.groups.len() - 1)
}

fn coded<'a>(
    space: &Space,
    configs: impl IntoIterator<Item = &'a Config>,
    place: impl Fn(&Factor, &Value) -> Option<f64>,
) -> Points {
    let axis = |factor: &Factor| if factor.is_numeric() { Axis::Ordered } else { Axis::Nominal };
    // An absent number lies in the middle, since the factors that its `when` reads already set it apart.
    let absent = |factor: &Factor| if factor.is_numeric() { 0.5 } else { -1.0 };
    let mut points = Points::new(space.varying().map(|(_, factor)| axis(factor)).collect());
    for config in configs {
        points.push(space.varying().map(|(at, factor)| place(factor, &config[at]).unwrap_or_else(|| absent(factor))));
    }
    points
}

/// Users list levels in steps that they think comparable, as in `[0, 0.001, 0.1]`, which no scale spaces evenly.
fn by_rank(factor: &Factor, value: &Value) -> Option<f64> {
    /// A longer list was not typed by hand: it is even on its scale, or holds the values that a search tried.
    const MOST_TYPED: usize = 50;
    let is_typed = factor.limits.is_none() && factor.levels.len() <= MOST_TYPED;
    let rank = is_typed.then(|| factor.level_index(value)).flatten();
    rank.map(|rank| rank as f64 / (factor.levels.len() - 1) as f64).or_else(|| factor.to_unit(value))
}

/// From -1 at the first level to 1 at the last, and constant past them.
fn centred(coordinate: f64) -> f64 {
    2.0 * coordinate.clamp(0.0, 1.0) - 1.0
}

fn main_effects(factor: &Factor, coordinates: &[f64], degree: usize) -> Vec<Vec<f64>> {
    let levels = factor.levels.len();
    let column = |effect: &dyn Fn(f64) -> f64| coordinates.iter().map(|at| effect(*at)).collect_vec();
    if levels == 2 && factor.limits.is_none() {
        return vec![column(&|at| if at < 0.0 { 0.0 } else { 0.7 * centred(at) })];
    }
    if !factor.is_numeric() {
        let level_at = |at: f64| (at * (levels - 1) as f64).round();
        let indicator = |level| column(&|at| f64::from(level_at(at) == level as f64) - 1.0 / levels as f64);
        return (0..levels).filter(|_| levels <= MOST_DETAILED).map(indicator).collect();
    }
    // Chebyshev polynomials, each divided by its degree, of a coordinate that levels off at both ends.
    let polynomials: [fn(f64) -> f64; 3] = [|x| x, |x| x * x - 0.5, |x| (4.0 / 3.0 * x * x - 1.0) * x];
    let levelled = |at: f64| centred(at) * (1.5 - 0.5 * centred(at).powi(2));
    let degree = if factor.limits.is_some() { degree } else { degree.min(levels - 1) };
    polynomials[..degree].iter().map(|polynomial| column(&|at| polynomial(levelled(at)))).collect()
}
