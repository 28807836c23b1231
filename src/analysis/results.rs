//! Observations in the order of merit: what every part of an analysis starts from.

use std::cmp::Ordering;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::losses::losses;
use super::tally::{Tally, summary_of};
use super::{Estimate, Named, Status};
use crate::error::{Error, Result};
use crate::history::Observations;
use crate::model::{self, Belief, Standing};
use crate::space::{Config, Space};
use crate::stats::{Criterion, Goal, Summary};

/// Where the observations come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// A study, whose space says which values may be chosen.
    Study,
    /// A table, whose space only lists the values that occur.
    Table,
}

/// One configuration's place in the order.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// A position in `Observations::configs`.
    pub config: usize,
    pub summary: Option<Summary>,
    pub status: Status,
    /// The observed criterion turned so that lower is better, with the rules for n = 1 and STD = 0 applied.
    pub loss: f64,
    pub belief: Option<Belief>,
}

pub struct Results<'a> {
    pub observations: &'a Observations,
    pub goal: &'a Goal,
    pub source: Source,
    pub space: Arc<Space>,
    pub tally: Tally,
    /// Indexed like `Observations::configs`.
    pub standings: Vec<Standing>,
    /// Best first. Every "position" of an analysis is one in this list.
    pub places: Vec<Place>,
}

impl<'a> Results<'a> {
    pub fn new(observations: &'a Observations, goal: &'a Goal, source: Source) -> Result<Self> {
        let values = observations.metrics.get(&goal.metric).map_or(&[][..], Vec::as_slice);
        if let Some(negative) = values.iter().find(|value| goal.needs_positive_results() && **value < 0.0) {
            let message = format!("criterion `sn` squares the results, so it cannot rank the negative {negative}");
            return Err(Error::input(message).help("use `ucl` or `mse`").at("criterion").at("goal"));
        }
        let (space, tally) = (Arc::new(observations.space.clone()), Tally::new(observations, values));
        let beliefs = observations.adaptive.then(|| model::beliefs(observations, goal)).flatten();
        let standings = model::standings(observations, goal, beliefs.is_some() && source == Source::Study);
        let mut results = Self { observations, goal, source, space, tally, standings, places: Vec::new() };
        let statuses = results.statuses(beliefs.is_some());
        let losses = losses(goal, &results.tally.summaries, |config| statuses[config] == Status::Complete);
        let place = |(config, (status, loss))| Place {
            config,
            summary: results.tally.summaries[config],
            status,
            loss,
            belief: beliefs.as_ref().and_then(|all| all.get(config).copied()),
        };
        let places = statuses.into_iter().zip(losses).enumerate().map(place).collect_vec();
        results.places = results.order(&places).into_par_iter().map(|index| places[index]).collect();
        if beliefs.is_none() {
            results.demote_those_on_easier_seeds();
        }
        Ok(results)
    }

    pub fn summary(&self, position: usize) -> Option<&Summary> {
        self.places.get(position)?.summary.as_ref()
    }

    pub fn config(&self, position: usize) -> &Config {
        &self.observations.configs[self.places[position].config]
    }

    pub fn named(&self, position: usize) -> Named {
        Named::new(&self.space, self.config(position).clone())
    }

    /// The positions of the configurations that have results and compete with the first on equal terms.
    pub fn candidates(&self) -> std::ops::Range<usize> {
        let competes = |place: &&Place| place.status.tier() == self.places[0].status.tier() && place.summary.is_some();
        0..self.places.iter().take_while(competes).count()
    }

    /// What the model of an adaptive study expects.
    pub fn expected(&self, position: usize) -> Option<Estimate> {
        let belief = self.places[position].belief.filter(|belief| belief.mean.is_finite())?;
        let criterion = self.goal.value(belief.mean, belief.std);
        Some(Estimate { mean: belief.mean, std: Some(belief.std), criterion })
    }

    /// The winner's criterion by what chose it.
    pub fn winning_criterion(&self) -> Option<f64> {
        let observed = self.goal.observed(self.summary(0)?);
        self.expected(0).map(|expected| expected.criterion).or(observed)
    }

    pub fn standing(&self, position: usize) -> Standing {
        self.standings[self.places[position].config]
    }

    fn statuses(&self, by_model: bool) -> Vec<Status> {
        let status = |(standing, summary): (&Standing, &Option<Summary>)| match standing {
            _ if standing.has_failed || summary.is_none() => Status::Failed,
            Standing { is_subsample: true, .. } => Status::Subsample,
            Standing { breaks_limit: true, .. } => Status::OverLimit,
            Standing { is_off_levels: true, .. } => Status::OffLevels,
            _ => Status::Complete,
        };
        let mut statuses = self.standings.iter().zip(&self.tally.summaries).map(status).collect_vec();

        let complete = statuses.iter().positions(|status| *status == Status::Complete);
        let (once, repeated): (Vec<_>, Vec<_>) = complete.partition(|config| self.tally.readings(*config).len() == 1);
        if !by_model && self.goal.criterion != Criterion::Mean && repeated.len() >= once.len() {
            once.into_iter().for_each(|config| statuses[config] = Status::RunOnce);
        }
        statuses
    }

    /// The indices of these places, best first: by status, then by the share of failed trials, the model, the
    /// observed criterion, MEAN and STD.
    pub fn order(&self, places: &[Place]) -> Vec<usize> {
        // `min` turns NaN into the worst figure, so that any two keys compare.
        let comparable = |figure: f64| figure.min(f64::INFINITY);
        let keyed = |(index, place): (usize, &Place)| {
            let failed = if place.status == Status::Failed { self.tally.failed[place.config] as f64 } else { 0.0 };
            let failed = place.summary.map_or(1.0, |summary| failed / (failed + summary.n as f64));
            let figures = [failed, place.belief.map_or(0.0, |belief| belief.loss), place.loss];
            ((place.status.tier(), figures.map(comparable)), index)
        };
        // Ties are rare, so what breaks them stays out of the keys that are moved about.
        let tiebreak = |index: &usize| {
            let Place { summary, config, .. } = &places[*index];
            let mean = summary.map_or(0.0, |summary| self.goal.mean_loss(summary.mean));
            let std = summary.and_then(|summary| summary.std).unwrap_or(f64::INFINITY);
            ([mean, std].map(comparable), &self.observations.configs[*config])
        };
        let mut keys: Vec<_> = places.par_iter().enumerate().map(keyed).collect();
        keys.par_sort_unstable_by(|(a, first), (b, second)| {
            let order = a.partial_cmp(b).filter(|order| order.is_ne());
            order.or_else(|| tiebreak(first).partial_cmp(&tiebreak(second))).unwrap_or(Ordering::Equal)
        });
        keys.into_iter().map(|(_, index)| index).collect()
    }

    /// The seed is a block: to stay ahead of the best configuration that met the most outer points, one that
    /// missed some must also lead on those that the two share.
    fn demote_those_on_easier_seeds(&mut self) {
        let met = |position: &usize| self.tally.by_point(self.places[*position].config).count();
        let met_all = self.candidates().find(|position| met(position) == self.observations.points.len());
        let Some(fullest) = met_all.or_else(|| self.candidates().rev().max_by_key(met)) else { return };
        if self.places[fullest].status != Status::Complete {
            return;
        }
        let rival = self.places[fullest].config;
        for place in &mut self.places[..fullest] {
            let pairs = self.tally.paired(place.config, rival);
            let shared = [0, 1].map(|side| summary_of(pairs.iter().map(|pair| pair[side])));
            let losses = losses(self.goal, &shared, |_| true);
            if losses[1] < losses[0] {
                place.status = Status::EasierSeeds;
            }
        }
        self.places[..=fullest].sort_by_key(|place| place.status);
    }
}
