//! Taguchi's response tables: each statistic's mean at each level of each factor.

use itertools::Itertools;

use super::experiment::Experiment;
use super::linear::Model;
use super::terms::factorial;
use super::{FactorResponse, ResponseTable, Run, Statistic, Supported, Taguchi, anova, prediction};

const MOST_CONFIGS: usize = 20_000;
const MOST_LEVELS: usize = 260;
const MOST_RUNS_LISTED: usize = 256;

const STATISTICS: [Statistic; 8] = [
    Statistic::Mean,
    Statistic::Std,
    Statistic::LnVariance,
    Statistic::SnSmaller,
    Statistic::SnLarger,
    Statistic::SnNominal,
    Statistic::SnVariance,
    Statistic::SnNominalUnbiased,
];

/// A response table, with what an additive prediction needs of it.
pub(super) struct Additive {
    pub table: ResponseTable,
    /// By variable and level: what the level adds to the grand mean.
    pub gains: Vec<Vec<f64>>,
}

pub(super) fn of(experiment: &Experiment<'_>) -> Supported<Taguchi> {
    if experiment.observations.adaptive {
        return Err("response tables need a crossed design, and a search chose these trials".into());
    } else if let Some(variable) = experiment.variables.iter().find(|variable| variable.is_slope) {
        return Err(format!("`{}` has too many levels for a response table", variable.name));
    } else if experiment.variables.iter().map(|variable| variable.levels.len()).sum::<usize>() > MOST_LEVELS {
        return Err(format!("the factors have more than {MOST_LEVELS} levels in all"));
    } else if experiment.configs.len() > MOST_CONFIGS {
        return Err(format!("there are more than {MOST_CONFIGS} configurations"));
    }
    let mut tables = vec![additive(experiment, Statistic::Mean)?];
    tables.extend(STATISTICS[1..].iter().filter_map(|statistic| additive(experiment, *statistic).ok()));
    let by = tables.iter().find(|additive| additive.table.statistic == experiment.sn()).unwrap_or(&tables[0]);
    let listed =
        experiment.configs.iter().zip(&experiment.observed).filter(|_| experiment.configs.len() <= MOST_RUNS_LISTED);
    let runs = listed.map(|(config, summary)| Run {
        factors: experiment.space().settings(config),
        n: summary.n,
        statistics: STATISTICS
            .into_iter()
            .map(|statistic| (statistic, experiment.statistic(statistic, summary)))
            .collect(),
    });
    Ok(Taguchi {
        sn: by.table.statistic,
        runs: runs.collect(),
        prediction: prediction::at_best(experiment, &tables, by),
        two_step: prediction::two_step(experiment, &tables),
        tables: tables.into_iter().map(|additive| additive.table).collect(),
    })
}

/// The means come from a fit of main effects. In an orthogonal array they equal the plain means at each level, and in
/// any other design the plain means would mix one factor's effect into another's.
fn additive(experiment: &Experiment<'_>, statistic: Statistic) -> Supported<Additive> {
    let sample = experiment.per_config(statistic).ok_or("the statistic is undefined")?;
    let model = Model::fit(&sample, &experiment.variables, factorial(experiment.variables.len(), 1))?;
    if let Some(alias) = model.aliases.first() {
        let is_of_blocks = model.confounded.contains(&alias.column);
        let others = if is_of_blocks { format!("`{}`", experiment.block_name()) } else { "other factors".into() };
        return Err(format!("the levels of `{}` cannot be told from those of {others}", model.term_name(alias.column)));
    }
    let (mut factors, mut gains) = (Vec::new(), Vec::new());
    for (at, variable) in experiment.variables.iter().enumerate() {
        let effects = (0..variable.levels.len()).map(|level| model.value(&model.level_effect(at, level))).collect_vec();
        let active = sample
            .configs
            .iter()
            .filter_map(|config| Some((effects[variable.level_of[config.id]? as usize], config.mean)));
        let (count, effect_sum, sum) =
            active.fold((0.0, 0.0, 0.0), |sums, own| (sums.0 + 1.0, sums.1 + own.0, sums.2 + own.1));
        let gain = effects.iter().map(|effect| effect - effect_sum / count).collect_vec();
        let means = gain.iter().map(|gain| sample.mean + (sum / count + gain)).collect_vec();
        let (least, most) = gain.iter().copied().minmax().into_option().unwrap_or_default();
        let best = means.iter().map(|mean| loss(experiment, statistic, *mean)).position_min_by(f64::total_cmp);
        factors.push(FactorResponse {
            factor: variable.name.clone(),
            levels: variable.levels.to_vec(),
            best_level: variable.levels[best.unwrap_or(0)].clone(),
            means,
            delta: most - least,
            rank: 0,
        });
        gains.push(gain);
    }
    factors
        .iter_mut()
        .sorted_by(|a, b| b.delta.total_cmp(&a.delta))
        .zip(1..)
        .for_each(|(factor, rank)| factor.rank = rank);
    Ok(Additive {
        table: ResponseTable {
            statistic,
            grand_mean: sample.mean,
            factors,
            anova: anova::type2(&model, &experiment.block_name()),
        },
        gains,
    })
}

/// A statistic turned so that lower is better.
pub(super) fn loss(experiment: &Experiment<'_>, statistic: Statistic, value: f64) -> f64 {
    match statistic {
        Statistic::Mean => experiment.goal.mean_loss(value),
        Statistic::Std | Statistic::LnVariance => value,
        _ => -value,
    }
}
