//! The trials that have a result, in the forms that the methods read.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::balance::Balance;
use super::sample::Sample;
use super::variable::Variable;
use super::{Statistic, Supported};
use crate::analysis::Status;
use crate::analysis::blocks::Blocks;
use crate::analysis::results::Results;
use crate::history::Observations;
use crate::space::{Config, Space};
use crate::stats::{Criterion, Direction, Goal, Summary};

/// Past this, squares of results overflow.
const LARGEST_RESULT: f64 = 1e140;

pub(super) struct Experiment<'a> {
    pub goal: &'a Goal,
    pub alpha: f64,
    pub observations: &'a Observations,
    /// The configurations that have a result, and their summaries.
    pub configs: Vec<&'a Config>,
    pub observed: Vec<&'a Summary>,
    /// The summaries with allowance for the blocks that each configuration met, if those differ.
    balanced: Option<Vec<Summary>>,
    /// The configurations that the ranking puts after the others, for a failed trial or a broken limit.
    pub unfit: FxHashSet<&'a Config>,
    /// The factors that vary among them.
    pub variables: Vec<Variable>,
    pub trials: Sample,
    least_result: f64,
    /// What a STD of 0 counts as where its logarithm is needed: half of the least STD above 0.
    least_std: Option<f64>,
}

impl<'a> Experiment<'a> {
    pub fn of(results: &'a Results<'_>, blocks: &Blocks, alpha: f64) -> Supported<Self> {
        let Results { observations, goal, tally, .. } = results;
        let ran = tally.summaries.iter().positions(Option::is_some).collect_vec();
        let values = ran.iter().flat_map(|config| tally.readings(*config)).map(|reading| reading.value);
        let (least_result, most) = values.minmax().into_option().ok_or("no trial has a result")?;
        if least_result == most {
            return Err("all results are equal".into());
        }
        if most.max(-least_result) > LARGEST_RESULT || most - least_result < 1.0 / LARGEST_RESULT {
            return Err("the results are too large or too small to square".into());
        }
        let configs = ran.iter().map(|config| &observations.configs[*config]).collect_vec();
        let trials = Sample::of(ran.iter().enumerate().flat_map(|(at, config)| {
            tally.readings(*config).iter().map(move |reading| (at, reading.point as usize, reading.value))
        }));
        let variables = Variable::all(&observations.space, &configs, trials.len());
        if variables.is_empty() {
            return Err("no factor varies among the trials that have a result".into());
        }
        let observed = tally.summaries.iter().flatten().collect_vec();
        let balanced = Balance::of(&trials, blocks).and_then(|balance| {
            ran.iter().zip(&observed).map(|(config, own)| balance.summary(tally.readings(*config), own)).collect()
        });
        let unfit = results.places[results.candidates().end..]
            .iter()
            .filter(|place| matches!(place.status, Status::Failed | Status::OverLimit))
            .map(|place| &observations.configs[place.config])
            .collect();
        let stds = observed.iter().filter_map(|summary| summary.std);
        let least_std = stds.filter(|std| *std > 0.0).min_by(f64::total_cmp).map(|least| least / 2.0);
        Ok(Self {
            goal,
            alpha,
            observations,
            configs,
            observed,
            balanced,
            unfit,
            variables,
            trials,
            least_result,
            least_std,
        })
    }

    /// The figures by which a configuration compares with the others.
    pub fn summary(&self, config: usize) -> &Summary {
        self.balanced.as_ref().map_or(self.observed[config], |balanced| &balanced[config])
    }

    pub fn space(&self) -> &Space {
        &self.observations.space
    }

    pub fn block_name(&self) -> String {
        self.observations.outer.varying().map(|(_, factor)| &factor.name).join(" × ")
    }

    /// The SN ratio that suits the goal.
    pub fn sn(&self) -> Statistic {
        match (self.goal.criterion, self.goal.direction) {
            (Criterion::SnVariance | Criterion::SnNominal, _) | (_, Direction::Target) => self.nominal_sn(),
            (_, Direction::Minimize) => Statistic::SnSmaller,
            (_, Direction::Maximize) => Statistic::SnLarger,
        }
    }

    /// MEAN over STD only makes sense for results that cannot be negative.
    pub fn nominal_sn(&self) -> Statistic {
        let is_of_variance = self.goal.criterion == Criterion::SnVariance || self.least_result < 0.0;
        if is_of_variance { Statistic::SnVariance } else { Statistic::SnNominal }
    }

    /// A configuration's statistic by its formula; NaN where that gives no finite number, or means nothing.
    pub fn statistic(&self, statistic: Statistic, summary: &Summary) -> f64 {
        let sn = |direction, criterion| {
            Goal { metric: String::new(), direction, criterion, limits: Vec::new(), defaults: Vec::new(), ..*self.goal }
                .observed(summary)
        };
        let value = match statistic {
            Statistic::Mean => Some(summary.mean),
            Statistic::Std => summary.std,
            Statistic::LnVariance => summary.std.map(|std| 2.0 * std.ln()),
            Statistic::SnVariance => sn(Direction::Target, Criterion::SnVariance),
            _ if self.least_result < 0.0 => None,
            Statistic::SnSmaller => sn(Direction::Minimize, Criterion::Sn),
            Statistic::SnLarger => sn(Direction::Maximize, Criterion::Sn),
            Statistic::SnNominal => sn(Direction::Target, Criterion::SnNominal),
            Statistic::SnNominalUnbiased => {
                summary.std.map(|std| 10.0 * ((summary.mean / std).powi(2) - 1.0 / summary.n as f64).log10())
            }
        };
        value.filter(|value| value.is_finite()).unwrap_or(f64::NAN)
    }

    /// One value per configuration, unless the statistic is undefined for some. A statistic of the spread
    /// leaves out those with a single trial, if they are the fewer. Sets of blocks that no configuration links cannot
    /// be balanced, and stay blocks.
    pub fn per_config(&self, statistic: Statistic) -> Option<Sample> {
        let needs_spread = !matches!(statistic, Statistic::Mean | Statistic::SnSmaller | Statistic::SnLarger);
        let takes_logarithm = needs_spread && statistic != Statistic::Std;
        let mut readings = Vec::new();
        for (config, set) in self.trials.linked_sets().iter().enumerate() {
            let summary = self.summary(config);
            if summary.n == 1 && needs_spread {
                continue;
            }
            let std = if summary.std == Some(0.0) && takes_logarithm { self.least_std } else { summary.std };
            let value =
                Some(self.statistic(statistic, &Summary { std, ..*summary })).filter(|value| !value.is_nan())?;
            readings.push((config, self.trials.blocks[*set as usize].id, value));
        }
        (2 * readings.len() > self.configs.len()).then(|| Sample::of(readings.into_iter()))
    }

    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        let failed = self.observations.rows.len() - self.trials.len();
        if failed > 0 {
            let all = self.observations.rows.len();
            notes.push(format!("These tables leave out the trials that have no result: {failed} of {all}."));
        }
        let steady = self.observed.iter().filter(|summary| summary.std == Some(0.0)).count();
        if steady > 0 && self.least_std.is_some() {
            let all = self.observed.len();
            notes.push(format!(
                "STD is 0 in {steady} of {all} configurations. In logarithms it counts as half of the least other STD."
            ));
        }
        if !self.trials.is_crossed && !self.observations.adaptive {
            notes.push(format!(
                "Configurations did not all meet each `{}`. These tables allow for that, so their means may differ \
                 from plain ones.",
                self.block_name()
            ));
        }
        if self.observations.adaptive {
            notes.push("A search chose the trials by their results, so p-values and intervals are approximate.".into());
        }
        notes
    }
}
