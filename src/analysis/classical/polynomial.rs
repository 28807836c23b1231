//! A plane or a full quadratic in the numeric factors, which the other factors shift.

use faer::{Col, ColRef, Mat};
use itertools::{Itertools, chain};

use super::Supported;
use super::experiment::Experiment;
use super::linear::{Combination, Model};
use super::terms::{self, factorial};
use super::variable::{Activity, Variable};
use crate::space::SUBSAMPLE_SIZE;

const MOST_QUADRATIC_AXES: usize = 20;
const MOST_QUADRATIC_WORK: usize = 1_000_000_000;

/// Fits the trials. The model's slopes are the surface's axes, and come first among its variables.
pub(super) fn fit<'a>(experiment: &'a Experiment<'_>) -> Supported<Model<'a>> {
    if let Some(variable) = experiment.variables.iter().find(|variable| variable.activity != Activity::Always) {
        return Err(format!("`{}` does not apply in every configuration", variable.name));
    }
    of_order(experiment, 2).or_else(|_| of_order(experiment, 1))
}

/// A factor needs more levels than the order to be an axis.
fn of_order<'a>(experiment: &'a Experiment<'_>, order: usize) -> Supported<Model<'a>> {
    let is_axis = |variable: &&Variable| variable.units.len() > order && variable.name != SUBSAMPLE_SIZE;
    let (axes, held): (Vec<&Variable>, Vec<&Variable>) = experiment.variables.iter().partition(is_axis);
    if axes.is_empty() {
        return Err("no factor is numeric".into());
    }
    let by_level = |variable: &&Variable| Variable { is_slope: false, ..Variable::clone(variable) };
    let variables = chain(axes.iter().map(|axis| axis.sloped()), held.iter().map(by_level)).collect_vec();
    let shifts = (axes.len()..variables.len()).map(|at| vec![at]);
    let squares = (0..axes.len()).filter(|_| order == 2).map(|at| vec![at, at]);
    let terms = chain!(shifts, factorial(axes.len(), order), squares).collect_vec();
    let (columns, configs) = (terms::columns(&terms, &variables), experiment.configs.len());
    if columns >= configs {
        return Err(format!("a plane needs more than {configs} configurations here"));
    } else if order == 2 && (axes.len() > MOST_QUADRATIC_AXES || configs * columns * columns > MOST_QUADRATIC_WORK) {
        return Err("a quadratic is too large".into());
    }
    let model = Model::fit(&experiment.trials, &variables, terms)?;
    match model.aliases.first() {
        Some(alias) => Err(format!("`{}` cannot be told from other terms", model.term_name(alias.column))),
        None => Ok(model),
    }
}

pub(super) fn axes<'a>(model: &'a Model<'_>) -> &'a [Variable] {
    &model.variables[..model.variables.partition_point(|variable| variable.is_slope)]
}

/// The variables that shift the surface. Each is also the model's term of the same position.
pub(super) fn held<'a>(model: &'a Model<'_>) -> &'a [Variable] {
    &model.variables[axes(model).len()..]
}

/// The surface's height at its centre, with the held variables at these levels.
pub(super) fn height(model: &Model<'_>, levels: &[usize]) -> Combination {
    let mut height = model.average_intercept();
    height.weights.extend(levels.iter().enumerate().flat_map(|(term, level)| model.level_effect(term, *level).weights));
    height
}

/// constant + slope·x + x'(curvature)x, in coded units.
pub(super) struct Quadratic {
    pub constant: f64,
    pub slope: Col<f64>,
    pub curvature: Mat<f64>,
}

impl Quadratic {
    /// Of a model without aliases, with the held variables at these levels.
    pub fn of(model: &Model<'_>, levels: &[usize]) -> Self {
        let count = axes(model).len();
        let (mut slope, mut curvature) = (Col::zeros(count), Mat::zeros(count, count));
        for (term, span) in model.terms.iter().zip(&model.spans).skip(levels.len()) {
            let coefficient = model.coefficients[span.start];
            if let [first, second] = term[..] {
                curvature[(first, second)] += coefficient / 2.0;
                curvature[(second, first)] += coefficient / 2.0;
            } else {
                slope[term[0]] = coefficient;
            }
        }
        Self { constant: model.value(&height(model, levels)), slope, curvature }
    }

    pub fn at(&self, point: ColRef<'_, f64>) -> f64 {
        self.constant + point.transpose() * (&self.slope + &self.curvature * point)
    }

    pub fn gradient(&self, point: ColRef<'_, f64>) -> Col<f64> {
        &self.slope + 2.0 * (&self.curvature * point)
    }
}
