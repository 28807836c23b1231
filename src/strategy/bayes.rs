//! `bayes`: a Gaussian process of the observed criterion picks each next configuration (Jones, Schonlau and
//! Welch, 1998).

use itertools::Itertools;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::bench::{Bench, Scores, losses};
use super::sweep::{USED_UP, random_configs};
use super::{Room, Step, Strategy};
use crate::design::{self, DesignKind, DesignSpec};
use crate::error::Result;
use crate::history::History;
use crate::model;
use crate::numerics::distributions::expected_improvement;
use crate::numerics::gp::{Gp, Prediction};
use crate::numerics::random::{Stream, substream};
use crate::numerics::thinning::thinned;
use crate::space::{Config, Space};
use crate::study::{Acquisition, SearchSpec, Study};

const DEFAULT_KAPPA: f64 = 2.0;
/// The most configurations that the process is fitted to: the best half of them, and others evenly down the ranking.
const MOST_FITTED: usize = 400;
const RANDOM_CANDIDATES: usize = 500;
/// The candidates near the best so far, for each of several step sizes.
const LOCAL_CANDIDATES: usize = 150;

pub struct Bayes;

impl Strategy for Bayes {
    fn next(&mut self, study: &Study, history: &History, room: Room) -> Result<Step> {
        let bench = Bench::new(study, history, room)?;
        if !bench.is_in_round_of("bayes") {
            return Ok(bench.begin("bayes", &format!("Bayesian search {}", method(&study.search))));
        }
        if let Some(step) = bench.run(bench.begun()) {
            return Ok(step);
        }
        let initial = study.search.initial.unwrap_or((bench.space.varying().count() + 2).clamp(5, 20));
        if bench.scores().len() < initial {
            let spec = DesignSpec { runs: Some(initial), ..DesignSpec::of(DesignKind::LatinHypercube, study.seed()) };
            let start = design::build(&bench.space, &spec, 1, &[]).map_err(|error| error.at("design"))?;
            if let Some(step) = bench.run(start.configs()) {
                return Ok(step);
            }
        }
        Ok(step_within(&bench, &bench.space))
    }
}

/// The confidence bound's `kappa`, unless the search goes by expected improvement.
fn kappa(spec: &SearchSpec) -> Option<f64> {
    spec.kappa.or((spec.acquisition == Some(Acquisition::Lcb)).then_some(DEFAULT_KAPPA))
}

pub fn method(spec: &SearchSpec) -> String {
    kappa(spec).map_or("by expected improvement".into(), |kappa| format!("by the confidence bound with kappa {kappa}"))
}

/// Runs the most promising new configuration of `region`, which is the bench's space or a part of it.
pub fn step_within(bench: &Bench<'_>, region: &Space) -> Step {
    let scores = bench.scores();
    let chosen = Chooser::fit(bench, &scores).and_then(|chooser| chooser.choose(region, &scores));
    let step = bench.run(chosen).or_else(|| {
        let untried = random_configs(region, bench.study.seed()).find(|config| !bench.has_started(config));
        bench.run(untried)
    });
    step.unwrap_or(Step::Stop(USED_UP.into()))
}

struct Chooser<'a> {
    bench: &'a Bench<'a>,
    process: Gp,
    /// The least loss that the process expects of a configuration that has run.
    best: f64,
    stream: Stream,
}

impl<'a> Chooser<'a> {
    fn fit(bench: &'a Bench<'a>, scores: &Scores) -> Option<Self> {
        let mut ranked = scores.iter();
        let mut fitted = ranked.by_ref().take(MOST_FITTED / 2).collect_vec();
        fitted.extend(thinned(ranked, MOST_FITTED / 2));
        let mut values = warped(&losses(fitted.iter().map(|(_, score)| *score)))?;
        // Pending configurations are taken to be average, which steers other workers elsewhere (Ginsbourger's liar).
        let pending =
            bench.history.pending().map(|job| &job.trial.config).filter(|config| !scores.contains_key(*config));
        let configs = fitted.iter().map(|(config, _)| *config).chain(pending.unique().take(MOST_FITTED)).collect_vec();
        values.resize(configs.len(), values.iter().sum::<f64>() / values.len() as f64);

        let points = model::points(&bench.space, configs);
        let process = Gp::fit(points.clone(), &values, &vec![1.0; values.len()])?;
        let best = process.means(&points).into_iter().fold(f64::INFINITY, f64::min);
        Some(Self { bench, process, best, stream: substream(bench.study.seed(), "bayes", values.len() as u64) })
    }

    fn choose(mut self, region: &Space, scores: &Scores) -> Option<Config> {
        const STARTS: usize = 3;
        let random = (0..RANDOM_CANDIDATES).map_while(|_| region.sample(&mut self.stream)).collect();
        let mut ranked = self.rank(random, Vec::new());
        for step in [0.3, 0.1, 0.03, 0.01] {
            let known = scores.keys().filter(|config| region.admits(config)).take(STARTS);
            let starts = ranked.iter().map(|(_, config)| config).take(STARTS).chain(known).cloned().collect_vec();
            let near = starts.iter().cycle().take(LOCAL_CANDIDATES).filter_map(|start| self.near(region, start, step));
            let near = near.collect();
            ranked = self.rank(near, ranked);
        }
        ranked.into_iter().next().map(|(_, config)| config)
    }

    /// The new candidates merged into those already ranked, most promising first.
    fn rank(&self, candidates: Vec<Config>, mut ranked: Vec<(f64, Config)>) -> Vec<(f64, Config)> {
        let new = candidates.into_iter().unique().filter(|config| !self.bench.has_started(config)).collect_vec();
        let predictions = self.process.predict(&model::points(&self.bench.space, &new));
        ranked.extend(predictions.iter().map(|prediction| self.promise(prediction)).zip(new));
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked
    }

    fn promise(&self, prediction: &Prediction) -> f64 {
        let (gain, doubt) = (self.best - prediction.mean, prediction.variance.sqrt().max(1e-12));
        match kappa(&self.bench.study.search) {
            Some(kappa) => gain + kappa * doubt,
            None => expected_improvement(gain, doubt),
        }
    }

    /// A configuration a few factors away, where numbers move by about `step` of their range.
    fn near(&mut self, region: &Space, start: &Config, step: f64) -> Option<Config> {
        let chance = (2.0 / region.varying().count() as f64).clamp(0.1, 0.7);
        let values = region.factors().iter().zip(start.iter()).map(|(factor, value)| match factor.to_unit(value) {
            Some(_) if !self.stream.random_bool(chance) => value.clone(),
            Some(unit) if factor.limits.is_some() => {
                factor.at_unit(unit + step * self.stream.sample::<f64, _>(StandardNormal))
            }
            _ => factor.sample(&mut self.stream),
        });
        region.config(values.collect())
    }
}

/// Ascending losses on a log scale from just below the best, so that diverged trials do not flatten the rest.
/// `None` while they are all alike.
fn warped(losses: &[f64]) -> Option<Vec<f64>> {
    let best = losses.iter().copied().reduce(f64::min)?;
    let typical = losses[losses.len() / 2..].iter().map(|loss| loss - best).find(|gap| *gap > 0.0)?;
    Some(losses.iter().map(|loss| ((loss - best) / typical).min(1e12).ln_1p()).collect())
}
