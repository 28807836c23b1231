//! Dual response: polynomials of MEAN and of STD, optimised together within the range that ran.

use faer::linalg::solvers::Solve;
use faer::{Col, ColRef, Mat, Side};
use itertools::{Itertools, chain};

use super::experiment::Experiment;
use super::linear::Model;
use super::polynomial::{Quadratic, axes, held};
use super::variable::Variable;
use super::{DualOptimum, DualResponse, Statistic, Supported, anova};
use crate::space::{SUBSAMPLE_SIZE, Value};

/// The search starts from this many of the configurations that ran, those with the least squared error.
const STARTS: usize = 16;
const MOST_CONFIGS: usize = 20_000;
const MOST_STEPS: usize = 100;
/// The weight of a miss grows by this factor in each of at most this many rounds.
const WEIGHT_GROWTH: f64 = 4.0;
const MOST_ROUNDS: usize = 12;

pub(super) fn of(experiment: &Experiment<'_>, of_trials: &Model<'_>) -> Supported<DualResponse> {
    let target = experiment.goal.target.ok_or("the goal has no `target`")?;
    if experiment.configs.len() > MOST_CONFIGS {
        return Err(format!("there are more than {MOST_CONFIGS} configurations"));
    }
    let samples = [Statistic::Mean, Statistic::Std].map(|statistic| experiment.per_config(statistic));
    let [Some(means), Some(stds)] = &samples else { return Err("most configurations have a single trial".into()) };
    let fit = |sample| Model::fit(sample, &of_trials.variables, of_trials.terms.clone());
    let (mean, std) = (fit(means)?, fit(stds)?);
    if !(mean.aliases.is_empty() && std.aliases.is_empty()) {
        return Err("too few configurations have more than one trial, or share a block".into());
    }
    let scale = (means.total_ss / means.len() as f64).sqrt() + stds.mean;
    let (mut on_target, mut least_mse) = (Vec::new(), Vec::new());
    for (problem, start) in starts(experiment, &mean, &std, target) {
        let optimum = |point: Col<f64>| problem.optimum(experiment, &mean, point.as_ref());
        least_mse.extend(optimum(problem.descend(start.clone(), 1.0, target)));
        on_target.extend(problem.on_target(start, 1e-9 * scale).and_then(optimum));
    }
    let least = |optima: Vec<DualOptimum>| optima.into_iter().min_by(|a, b| a.mse.total_cmp(&b.mse));
    Ok(DualResponse {
        target,
        vining_myers: least(on_target),
        lin_tu: least(least_mse).ok_or("the optimum is a configuration that is excluded, failed or broke a limit")?,
        mean_model: anova::regression(&mean, experiment),
        std_model: anova::regression(&std, experiment),
    })
}

/// The two surfaces at one choice of the held variables' levels.
struct Problem {
    mean: Quadratic,
    std: Quadratic,
    target: f64,
    levels: Vec<usize>,
    ranges: Vec<[f64; 2]>,
}

fn starts(experiment: &Experiment<'_>, mean: &Model<'_>, std: &Model<'_>, target: f64) -> Vec<(Problem, Col<f64>)> {
    let level = |variable: &Variable, config: usize| variable.level_of[config].unwrap_or(0) as usize;
    let is_at_full_size = |config: &usize| {
        held(mean).iter().all(|held| held.name != SUBSAMPLE_SIZE || level(held, *config) == held.levels.len() - 1)
    };
    let mse = |config: &usize| {
        let summary = experiment.summary(*config);
        (summary.mean - target).powi(2) + summary.std.unwrap_or(0.0).powi(2)
    };
    let promising =
        (0..experiment.configs.len()).filter(is_at_full_size).k_smallest_by(STARTS, |a, b| mse(a).total_cmp(&mse(b)));
    let start = |config: usize| {
        let levels = held(mean).iter().map(|held| level(held, config)).collect_vec();
        let point = axes(mean).iter().map(|axis| axis.units[level(axis, config)]).collect();
        let ranges = axes(mean).iter().map(|axis| axis.range()).collect();
        (
            Problem { mean: Quadratic::of(mean, &levels), std: Quadratic::of(std, &levels), target, levels, ranges },
            point,
        )
    };
    promising.map(start).collect()
}

impl Problem {
    /// The least STD with MEAN on target, by the method of multipliers: the aim moves until the miss is gone.
    fn on_target(&self, mut point: Col<f64>, tolerance: f64) -> Option<Col<f64>> {
        let (mut aim, mut weight) = (self.target, 10.0);
        for _ in 0..MOST_ROUNDS {
            point = self.descend(point, weight, aim);
            let miss = self.target - self.mean.at(point.as_ref());
            if miss.abs() <= tolerance.max(4.0 * f64::EPSILON * self.target.abs()) {
                return Some(point);
            }
            // The multiplier is the weight times the aim's distance from the target.
            (aim, weight) = (self.target + (aim + miss - self.target) / WEIGHT_GROWTH, WEIGHT_GROWTH * weight);
        }
        None
    }

    /// Minimises weight (MEAN - aim)² + STD² within the ranges, by damped, projected Newton steps (Bertsekas 1982).
    fn descend(&self, mut point: Col<f64>, weight: f64, aim: f64) -> Col<f64> {
        let parts = |point: ColRef<'_, f64>| (self.mean.at(point) - aim, self.std.at(point).max(0.0));
        let value = |(bias, std): (f64, f64)| weight * bias * bias + std * std;
        let (count, mut damping) = (self.ranges.len(), 1e-4);
        for _ in 0..MOST_STEPS {
            let (bias, std) = parts(point.as_ref());
            let of_mean = self.mean.gradient(point.as_ref());
            let of_std = self.std.gradient(point.as_ref()) * f64::from(std > 0.0);
            let gradient = weight * bias * &of_mean + std * &of_std;
            let is_free = |at: usize| point[at] != self.ranges[at][usize::from(gradient[at] < 0.0)];
            let size = weight * of_mean.squared_norm_l2() + of_std.squared_norm_l2() + value((bias, std));
            let curvature = Mat::from_fn(count, count, |a, b| {
                let of_mean = weight * (of_mean[a] * of_mean[b] + 2.0 * bias * self.mean.curvature[(a, b)]);
                let of_std = of_std[a] * of_std[b] + 2.0 * std * self.std.curvature[(a, b)];
                f64::from(is_free(a) && is_free(b)) * (of_mean + of_std) + f64::from(a == b) * damping * size
            });
            let downhill = Col::from_fn(count, |at| if is_free(at) { -gradient[at] } else { 0.0 });
            let Ok(factor) = curvature.llt(Side::Lower) else {
                damping *= 10.0;
                continue;
            };
            let step = factor.solve(downhill);
            let next = Col::from_fn(count, |at| (point[at] + step[at]).max(self.ranges[at][0]).min(self.ranges[at][1]));
            if value(parts(next.as_ref())) < value((bias, std)) {
                (point, damping) = (next, damping / 10.0);
            } else if step.norm_max() < 1e-7 {
                break;
            } else {
                damping *= 10.0;
            }
        }
        point
    }

    /// The point as a configuration, unless that is excluded or has proved unfit.
    fn optimum(&self, experiment: &Experiment<'_>, model: &Model<'_>, point: ColRef<'_, f64>) -> Option<DualOptimum> {
        let on_axes = axes(model).iter().zip(point.iter()).filter_map(|(axis, unit)| {
            let level = axis.units.iter().position(|known| known == unit).map(|at| axis.levels[at].clone());
            Some((axis.at, level.unwrap_or(Value::Float(axis.coding?.natural(*unit)))))
        });
        let on_levels =
            held(model).iter().zip(&self.levels).map(|(held, level)| (held.at, held.levels[*level].clone()));
        let mut values = experiment.configs.first()?.to_vec();
        chain(on_axes, on_levels).for_each(|(at, value)| values[at] = value);
        let (mean, std) = (self.mean.at(point), self.std.at(point).max(0.0));
        let config = experiment.space().config(values).filter(|config| !experiment.unfit.contains(config))?;
        let factors = experiment.space().settings(&config);
        Some(DualOptimum { factors, mean, std, mse: (mean - self.target).powi(2) + std * std })
    }
}
