//! One quantity, such as the goal's metric, as a function of configuration and outer point.

use itertools::Itertools;

use super::coding::{edge_nearness, sites};
use super::pooling::{Entry, pooled};
use super::warp::{Tail, Warp};
use crate::history::Observations;
use crate::numerics::gp::{Kernel, Prior, Process, Sample, Sites, share_of_each};
use crate::space::Space;

/// With fewer results, the noise is taken to be the same everywhere.
const UNEVEN_FROM: usize = 16;
/// With more results, the few since the last full fit change the kernel too little to be worth the time.
const MOST_REFINED: usize = 160;
const EDGE_PENALTY: f64 = 0.07;
/// Standard deviations of the logarithms of a kernel's parameters. The wide one lets a factor matter, or noise be,
/// a thousandth as much as expected.
const NARROW_PRIOR: f64 = 1.1;
pub const WIDE_PRIOR: f64 = 2.5;

/// The last full fit of a surface. It only saves time: the same sample would give the same kernel again.
#[derive(Default)]
pub struct Memo(Option<(Prior, Sample, Kernel)>);

impl Memo {
    fn fit(&mut self, prior: &Prior, sample: Sample) -> &Kernel {
        self.0.take_if(|(known_prior, known_sample, _)| known_prior != prior || *known_sample != sample);
        let fit = || {
            let kernel = prior.fit(&sample);
            (prior.clone(), sample, kernel)
        };
        &self.0.get_or_insert_with(fit).2
    }
}

/// What a surface is learnt from.
pub struct Column<'a> {
    pub observations: &'a Observations,
    /// One for each row; those that are not finite are left out.
    pub results: &'a [f64],
    pub tail: Tail,
    /// By how much results are first expected to be worse at the edges of the space.
    pub edge_penalty: f64,
    /// Whether to learn where the noise is larger.
    pub uneven: bool,
    pub prior_width: f64,
}

pub struct Surface {
    pub warp: Warp,
    pub process: Process,
    /// The configuration of each of the process's values.
    pub configs: Vec<usize>,
    edge_penalty: f64,
}

/// The mean and the standard deviation of a configuration's warped results.
#[derive(Clone, Copy, Debug)]
pub struct Forecast {
    pub level: f64,
    pub scatter: f64,
}

impl Surface {
    /// The kernel is fitted from scratch to the results up to the last checkpoint, and then adjusted to all.
    /// That is quick with a `memo`, and yet depends on nothing but the results. `None` if there are none.
    pub fn learn(column: &Column<'_>, memo: &mut Memo) -> Option<Self> {
        let rows = column.finite_rows();
        let settled = checkpoint(rows.len())?;
        let (sample, warp, configs) = column.sample(&rows);
        let prior = prior(&sample.sites, column.uneven && settled >= UNEVEN_FROM, column.prior_width);
        let kernel = memo.fit(&prior, column.sample(&rows[..settled]).0);
        let steps = if settled == rows.len() || rows.len() > MOST_REFINED { 0 } else { 2 };
        let process = prior.refine(kernel, sample.clone(), steps).or_else(|| Process::new(prior.medians, sample))?;
        Some(Self { warp, process, configs, edge_penalty: column.edge_penalty })
    }

    /// A surface whose kernel is fitted in full, with the evidence for it.
    /// `noise_at` scales the noise of the value at each position of the sample.
    pub fn weigh(column: &Column<'_>, noise_at: impl Fn(usize) -> f64) -> Option<(Self, f64)> {
        let (mut sample, warp, configs) = column.sample(&column.finite_rows());
        sample.shares.iter_mut().enumerate().for_each(|(at, share)| *share *= noise_at(at));
        let (process, evidence) = prior(&sample.sites, column.uneven, column.prior_width).weigh(sample)?;
        Some((Self { warp, process, configs, edge_penalty: column.edge_penalty }, evidence))
    }

    pub fn forecasts(&self, sites: &Sites, outer: &Space) -> Vec<Forecast> {
        // A few seeds are a small sample of all, while the levels of noise factors are nearly all that there is.
        let unseen = if outer.factors().len() > 1 { 0.5 } else { 3.0 };
        let both = self.levels(sites).into_iter().zip(self.process.scatters(sites, unseen));
        both.map(|(level, variance)| Forecast { level, scatter: variance.sqrt() }).collect()
    }

    /// The expected warped results.
    pub fn levels(&self, sites: &Sites) -> Vec<f64> {
        let means = self.process.means(sites).into_iter();
        means.zip(edge_nearness(sites)).map(|(mean, nearness)| mean + self.edge_penalty * nearness).collect()
    }
}

impl<'a> Column<'a> {
    /// With even noise, and the priors that serve a search.
    pub fn new(observations: &'a Observations, results: &'a [f64], tail: Tail) -> Self {
        // Users put their ranges around what they expect to work.
        let edge_penalty = if tail.is_one_sided() { EDGE_PENALTY } else { 0.0 };
        Self { observations, results, tail, edge_penalty, uneven: false, prior_width: NARROW_PRIOR }
    }

    fn finite_rows(&self) -> Vec<usize> {
        self.results.iter().positions(|result| result.is_finite()).collect()
    }

    fn sample(&self, rows: &[usize]) -> (Sample, Warp, Vec<usize>) {
        let Observations { space, configs, points, rows: trials, .. } = self.observations;
        let warp = Warp::new(&rows.iter().map(|row| self.results[*row]).collect_vec(), self.tail);
        let entry = |&row: &usize| Entry {
            config: trials[row].config as usize,
            block: trials[row].point.into(),
            value: warp.apply(self.results[row]),
            share: 1.0,
        };
        let entries = pooled(rows.iter().map(entry).collect(), |value| warp.badness(value));
        let sites = sites(space, entries.iter().map(|entry| &configs[entry.config]));
        let value = |(entry, nearness): (&Entry, &f64)| entry.value - self.edge_penalty * nearness;
        let sample = Sample {
            values: entries.iter().zip(edge_nearness(&sites)).map(value).collect(),
            shares: entries.iter().map(|entry| entry.share).collect(),
            // The effect of the only outer point is part of the function.
            blocks: entries.iter().map(|entry| entry.block).filter(|_| points.len() > 1).collect(),
            sites,
        };
        (sample, warp, entries.iter().map(|entry| entry.config).collect())
    }
}

/// The largest count up to `results` at which the kernel is fitted in full.
fn checkpoint(results: usize) -> Option<usize> {
    let counts = std::iter::successors(Some(1), |count| Some(count + (count / 6).clamp(1, 100)));
    counts.take_while(|count| *count <= results).last()
}

fn prior(sites: &Sites, uneven: bool, width: f64) -> Prior {
    let axes = sites.groups.last().copied().unwrap_or_default();
    let medians = Kernel {
        signal: 1.0,
        trend: 0.017,
        block: 0.05,
        interaction: 0.1,
        noise: 0.06,
        relevance: vec![1.4 * share_of_each(axes); axes],
        dispersion: vec![0.0; if uneven { sites.groups.len() } else { 0 }],
    };
    Prior { medians, width }
}
