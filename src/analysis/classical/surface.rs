//! A response surface: its stationary point, its canonical form and its path of steepest ascent.

use faer::{Col, ColRef, Mat, Side};
use itertools::Itertools;

use super::experiment::Experiment;
use super::linear::{Combination, Model};
use super::polynomial::{Quadratic, axes, height, held};
use super::{AnovaRow, Canonical, Coding, Coefficient, Shape, Supported, Surface, SurfacePoint, anova};
use crate::space::SUBSAMPLE_SIZE;
use crate::stats::Direction;

const PATH_DISTANCES: [f64; 6] = [0.5, 1.0, 1.5, 2.0, 2.5, 3.0];
/// An axis is straight if its curvature is below this share of the surface's largest coefficient.
const STRAIGHT: f64 = 1e-8;
/// Enough for all the digits of a real number.
const BISECTIONS: usize = 60;

pub(super) fn of(experiment: &Experiment<'_>, model: &Model<'_>) -> Supported<Surface> {
    let levels = best_levels(experiment, model);
    let surface = Quadratic::of(model, &levels);
    let principal = Principal::of(&surface).ok_or("the surface has no canonical form")?;
    let point = |coded: Col<f64>| point(model, &surface, coded.as_ref());
    let goal = experiment.goal;
    let ascent = match goal.target.filter(|_| goal.direction == Direction::Target) {
        Some(target) => surface.constant < target,
        None => goal.direction != Direction::Minimize,
    };
    let order = model.terms.iter().map(Vec::len).max().unwrap_or(1);
    let canonical = (order == 2).then(|| Canonical {
        kind: principal.shape(),
        stationary_point: principal.stationary().map(point),
        eigenvalues: principal.values.clone(),
        eigenvectors: principal.vectors.col_iter().map(|vector| vector.iter().copied().collect()).collect(),
    });
    let distances = PATH_DISTANCES.into_iter().filter(|_| principal.size > 0.0);
    Ok(Surface {
        order,
        coding: axes(model).iter().filter_map(|axis| Some((axis.name.clone(), axis.coding?))).collect(),
        held: held(model)
            .iter()
            .zip(&levels)
            .map(|(held, level)| (held.name.clone(), held.levels[*level].clone()))
            .collect(),
        model: anova::regression(model, experiment),
        natural_coefficients: natural_coefficients(model, &levels, experiment.alpha),
        anova: grouped_anova(model, &experiment.block_name()),
        canonical,
        ascent,
        path: distances.map(|distance| point(principal.steepest(distance, if ascent { 1.0 } else { -1.0 }))).collect(),
    })
}

/// The level of each held variable that alone brings the centre nearest to the goal.
fn best_levels(experiment: &Experiment<'_>, model: &Model<'_>) -> Vec<usize> {
    let centre = model.value(&model.average_intercept());
    let best = held(model).iter().enumerate().map(|(term, variable)| {
        let loss = |level: usize| experiment.goal.mean_loss(centre + model.value(&model.level_effect(term, level)));
        let first = if variable.name == SUBSAMPLE_SIZE { variable.levels.len() - 1 } else { 0 };
        (first..variable.levels.len()).min_by(|a, b| loss(*a).total_cmp(&loss(*b))).unwrap_or(0)
    });
    best.collect()
}

fn point(model: &Model<'_>, surface: &Quadratic, coded: ColRef<'_, f64>) -> SurfacePoint {
    let along = || axes(model).iter().zip(coded.iter().copied());
    SurfacePoint {
        distance: coded.norm_l2(),
        coded: along().map(|(axis, unit)| (axis.name.clone(), unit)).collect(),
        natural: along().filter_map(|(axis, unit)| Some((axis.name.clone(), axis.coding?.natural(unit)))).collect(),
        predicted: surface.at(coded),
        inside: along().all(|(axis, unit)| (axis.range()[0] - 1e-9..=axis.range()[1] + 1e-9).contains(&unit)),
    }
}

fn grouped_anova(model: &Model<'_>, block: &str) -> Vec<AnovaRow> {
    let group = |term: &usize| match model.terms[*term][..] {
        _ if *term < held(model).len() => model.term_name(*term),
        [_] => "first order".into(),
        [first, second] if first == second => "pure quadratic".into(),
        _ => "interaction".to_string(),
    };
    let groups = (0..model.terms.len()).chunk_by(group);
    let rows = groups.into_iter().map(|(name, terms)| {
        let add = |(df, ss), term: usize| (df + model.spans[term].len(), ss + anova::sequential_ss(model, term));
        let (df, ss) = terms.fold((0, 0.0), add);
        (name, df, ss)
    });
    anova::table(model, (block, model.sample.block_ss()), rows)
}

/// Multiplies out each coded term, a product of (value - centre) / half_range.
fn natural_coefficients(model: &Model<'_>, levels: &[usize], alpha: f64) -> Vec<Coefficient> {
    let polynomial = || model.terms.iter().enumerate().skip(levels.len());
    let mut natural = indexmap::IndexMap::from([(Vec::new(), ("intercept".to_string(), height(model, levels)))]);
    natural.extend(polynomial().map(|(at, term)| (term.clone(), (model.term_name(at), Combination::of([])))));
    for (at, term) in polynomial() {
        let codings: Vec<Coding> = term.iter().filter_map(|axis| model.variables[*axis].coding).collect();
        for kept in (0..term.len()).powerset() {
            let share =
                |(part, by): (usize, &Coding)| if kept.contains(&part) { 1.0 } else { -by.centre } / by.half_range;
            if let Some((_, sum)) = natural.get_mut(&kept.iter().map(|part| term[*part]).collect_vec()) {
                sum.weights.push((model.spans[at].start, codings.iter().enumerate().map(share).product()));
            }
        }
    }
    let estimate = model.estimator(alpha);
    natural.into_values().map(|(term, sum)| Coefficient { term, value: estimate(&sum) }).collect()
}

/// A surface along its principal axes (Box and Draper 2007, chapter 10).
struct Principal {
    /// Descending.
    values: Vec<f64>,
    vectors: Mat<f64>,
    /// The slope at the centre along each of `vectors`.
    slopes: Col<f64>,
    /// Of the largest coefficient.
    size: f64,
}

impl Principal {
    fn of(surface: &Quadratic) -> Option<Self> {
        let eigen = surface.curvature.self_adjoint_eigen(Side::Lower).ok()?;
        let mut vectors = eigen.U().reverse_cols().to_owned();
        for mut vector in vectors.col_iter_mut() {
            let largest = vector.as_ref().iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs()))?;
            vector *= largest.signum();
        }
        Some(Self {
            values: eigen.S().column_vector().iter().rev().copied().collect(),
            slopes: vectors.transpose() * &surface.slope,
            size: surface.slope.norm_max().max(surface.curvature.norm_max()),
            vectors,
        })
    }

    fn shape(&self) -> Shape {
        if self.values.iter().any(|value| value.abs() <= STRAIGHT * self.size) {
            Shape::Ridge
        } else if self.values.iter().all(|value| *value < 0.0) {
            Shape::Maximum
        } else if self.values.iter().all(|value| *value > 0.0) {
            Shape::Minimum
        } else {
            Shape::Saddle
        }
    }

    fn stationary(&self) -> Option<Col<f64>> {
        let along = Col::from_fn(self.values.len(), |at| -self.slopes[at] / (2.0 * self.values[at]));
        (self.shape() != Shape::Ridge).then(|| &self.vectors * along)
    }

    /// The point at this distance from the centre where `sign` times the surface is highest: ridge analysis
    /// (Draper 1963), which on a plane follows the gradient.
    fn steepest(&self, distance: f64, sign: f64) -> Col<f64> {
        let top = if sign > 0.0 { 0 } else { self.values.len() - 1 };
        let along = |excess: f64| {
            let gap = |at: usize| excess + sign * (self.values[top] - self.values[at]);
            Col::from_fn(self.values.len(), |at| sign * self.slopes[at] / (2.0 * gap(at)))
        };
        // The point nears the centre as the Lagrange multiplier's excess over the top eigenvalue grows.
        let (mut low, mut high) = (0.0, self.slopes.norm_l2() / distance + self.size);
        for _ in 0..BISECTIONS {
            let middle = f64::midpoint(low, high);
            (low, high) = if along(middle).norm_l2() > distance { (middle, high) } else { (low, middle) };
        }
        let mut along = along(high);
        // With no slope along the top axis, the rest of the distance is gone along it.
        let rest = distance.powi(2) - along.squared_norm_l2();
        if rest > 1e-9 {
            along[top] = (along[top].powi(2) + rest).sqrt().copysign(along[top]);
        }
        &self.vectors * along
    }
}
