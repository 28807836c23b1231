//! What a model is fitted to: one figure of each configuration, on a scale that suits it.

use itertools::Itertools;

use super::domain::{Domain, Point};
use super::polynomial::{Feature, Polynomial, Terms};
use crate::analysis::blocks::{Blocks, Variance};
use crate::analysis::results::Results;
use crate::stats::{Criterion, Summary, quantile};

/// A figure this many interquartile ranges from the median has diverged, and by how much is of no interest.
const FAR_OUT: f64 = 50.0;
/// The same for a STD, in medians.
const FAR_OUT_SPREAD: f64 = 1000.0;

/// From a figure to the scale of its model, where it is centred and about 1 in size.
#[derive(Clone, Copy, Debug)]
pub struct Transform {
    shape: Shape,
    centre: f64,
    width: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Identity,
    /// Straight in the middle and logarithmic far out, so that a few diverged results do not decide the fit.
    Asinh,
    /// Never leads back to a negative figure.
    Log,
}

impl Transform {
    pub fn name(&self) -> &'static str {
        match self.shape {
            Shape::Identity => "identity",
            Shape::Asinh => "asinh",
            Shape::Log => "log",
        }
    }

    pub fn invert(&self, value: f64) -> f64 {
        match self.shape {
            Shape::Identity => self.centre + self.width * value,
            Shape::Asinh => self.centre + self.width * value.sinh(),
            Shape::Log => self.centre * value.exp(),
        }
    }

    /// Makes predictions of a logarithm stand for the figure's mean, not its lower geometric mean (Duan, 1983).
    pub fn smeared(self, residuals: impl Iterator<Item = f64>) -> Self {
        const MOST: f64 = 1.5;
        let factor = Summary::of(residuals.map(f64::exp)).filter(|_| self.shape == Shape::Log);
        Self { centre: self.centre * factor.map_or(1.0, |factor| factor.mean.clamp(1.0, MOST)), ..self }
    }

    pub fn apply(&self, figure: f64) -> f64 {
        match self.shape {
            Shape::Identity => (figure - self.centre) / self.width,
            Shape::Asinh => ((figure - self.centre) / self.width).clamp(-FAR_OUT, FAR_OUT).asinh(),
            Shape::Log => (figure.max(self.width) / self.centre).min(FAR_OUT_SPREAD).ln(),
        }
    }

    fn for_levels(figures: &[f64]) -> Self {
        let mut figures = figures.to_vec();
        let [least, lower, centre, upper, most] =
            [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| quantile(&mut figures, share).unwrap_or(0.0));
        let (middle, whole) = (upper - lower, most / 2.0 - least / 2.0);
        if middle.is_normal() && 2.0 * whole > FAR_OUT * middle {
            Self { shape: Shape::Asinh, centre, width: middle }
        } else {
            Self { shape: Shape::Identity, centre, width: whole.max(f64::MIN_POSITIVE) }
        }
    }

    /// STDs of 0, and those near it by luck, count as half of the tenth percentile: `width` is that floor.
    fn for_spreads(stds: &[f64]) -> Self {
        let mut positive = stds.iter().copied().filter(|std| *std > 0.0).collect_vec();
        match quantile(&mut positive, 0.5).zip(quantile(&mut positive, 0.1)) {
            Some((centre, low)) => Self { shape: Shape::Log, centre, width: low / 2.0 },
            None => Self::for_levels(stds),
        }
    }
}

#[derive(Clone)]
pub struct Response {
    /// Positions in the ranking, best first.
    pub positions: Vec<usize>,
    pub points: Vec<Point>,
    /// The figures in their own units, and transformed.
    pub figures: Vec<f64>,
    pub values: Vec<f64>,
    /// Each value's noise variance, up to a common factor.
    pub relative_noise: Vec<f64>,
    /// The average noise variance of the values, where repeated trials show it.
    pub noise: Option<Variance>,
    pub transform: Transform,
}

/// The configurations that the models are fitted to.
pub struct Sample<'a> {
    pub results: &'a Results<'a>,
    pub domain: &'a Domain,
    pub positions: &'a [usize],
}

impl Sample<'_> {
    /// MEAN, less what the outer points that a configuration happened to meet add to it.
    pub fn means(&self, blocks: &Blocks) -> Option<Response> {
        let Results { tally, places, .. } = self.results;
        let adjusted =
            |position: usize, summary: &Summary| Some(summary.mean - blocks.bias(tally, places[position].config));
        let mut response = self.response(adjusted, Transform::for_levels, |n| 1.0 / n)?;
        self.take_out_separate_blocks(&mut response);
        let slope = |value: &f64| if response.transform.shape == Shape::Asinh { value.cosh().recip() } else { 1.0 };
        let each =
            response.values.iter().zip(&response.relative_noise).map(|(value, noise)| noise * slope(value).powi(2));
        let factor = Summary::of(each)?.mean / response.transform.width.powi(2);
        response.noise = blocks.noise.map(|noise| Variance { size: noise.size * factor, ..noise });
        Some(response)
    }

    /// Where each configuration met one outer point only, as in a blocked factorial, no repeats show the points'
    /// effects. They are then fitted beside the factors' own.
    fn take_out_separate_blocks(&self, response: &mut Response) {
        const MOST_BLOCKS: usize = 50;
        const SMALLEST_BLOCK: usize = 3;
        let Results { tally, places, .. } = self.results;
        let point_of = |position: &usize| Some(tally.by_point(places[*position].config).exactly_one().ok()?[0].point);
        let blocks: Vec<u32> = response.positions.iter().map(point_of).collect::<Option<_>>().unwrap_or_default();
        let distinct = blocks.iter().copied().sorted().dedup().collect_vec();
        if !(2..=MOST_BLOCKS.min(blocks.len() / SMALLEST_BLOCK)).contains(&distinct.len()) {
            return;
        }

        let (mut terms, mut blocked) = (Terms::linear(self.domain), response.clone());
        terms.features.extend(Feature::levels(distinct.len()).map(|level| (self.domain.axes.len(), level)));
        for (point, block) in blocked.points.iter_mut().zip(&blocks) {
            point.push(distinct.partition_point(|other| other < block) as f64);
        }
        let model = Polynomial::fit(terms, &blocked);
        let within_blocks = model.predict(&blocked.points);
        blocked.points.iter_mut().for_each(|point| point[self.domain.axes.len()] = f64::NAN);
        for (row, without) in model.predict(&blocked.points).into_iter().enumerate() {
            response.values[row] -= within_blocks[row] - without;
            response.figures[row] = response.transform.invert(response.values[row]);
        }
    }

    pub fn stds(&self) -> Option<Response> {
        // The variance of log STD for normal results: a series for a quarter of trigamma(df / 2).
        let variance =
            |n: f64| [(1i32, 2.0), (2, 2.0), (3, 3.0)].iter().map(|(power, by)| (n - 1.0).powi(-power) / by).sum();
        let mut response = self.response(|_, summary| summary.std, Transform::for_spreads, variance)?;
        let df = response.positions.iter().filter_map(|position| self.results.summary(*position)).map(|own| own.n - 1);
        let size = Summary::of(response.relative_noise.iter().copied())?.mean;
        response.noise = Some(Variance { size, df: df.sum::<usize>() as f64 });
        Some(response)
    }

    /// `None` where the criterion is MEAN itself.
    pub fn criteria(&self) -> Option<Response> {
        let Results { goal, places, .. } = self.results;
        let is_defined = |summary: &Summary| summary.n > 1 && goal.criterion != Criterion::Mean;
        let criterion =
            |position: usize, summary: &Summary| is_defined(summary).then(|| goal.turn(places[position].loss));
        self.response(criterion, Transform::for_levels, |n| 1.0 / n)
    }

    /// `None` unless two or more configurations have the figure.
    fn response(
        &self,
        figure: impl Fn(usize, &Summary) -> Option<f64>,
        transform: fn(&[f64]) -> Transform,
        noise_after: impl Fn(f64) -> f64,
    ) -> Option<Response> {
        let row = |&position: &usize| {
            let summary = self.results.summary(position)?;
            Some((position, figure(position, summary).filter(|figure| figure.is_finite())?, summary))
        };
        let (positions, figures, summaries): (Vec<_>, Vec<_>, Vec<_>) =
            self.positions.iter().filter_map(row).multiunzip();
        let (least, most) = figures.iter().copied().minmax().into_option().filter(|_| figures.len() > 1)?;
        // Figures that differ by rounding alone are equal, or the transform would blow that up into effects.
        let sizes = summaries.iter().map(|summary: &&Summary| summary.mean.abs() + summary.std.unwrap_or(0.0));
        let usual_size = quantile(&mut sizes.collect_vec(), 0.9)?;
        let is_constant = most - least <= 32.0 * f64::EPSILON * usual_size.max(least.abs());
        let transform = transform(&figures);
        Some(Response {
            points: positions.iter().map(|position| self.domain.point(self.results.config(*position))).collect(),
            values: figures.iter().map(|figure| if is_constant { 0.0 } else { transform.apply(*figure) }).collect(),
            relative_noise: summaries.iter().map(|summary| noise_after(summary.n as f64)).collect(),
            noise: None,
            positions,
            figures,
            transform,
        })
    }
}

impl Response {
    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn is_constant(&self) -> bool {
        self.values.iter().all_equal()
    }

    /// The share of the values' variance that is noise, where that is known.
    pub fn noise_share(&self) -> Option<f64> {
        self.noise.map(|noise| noise.size * (self.len() - 1) as f64 / self.total_squares())
    }

    pub fn average(&self) -> f64 {
        self.values.iter().sum::<f64>() / self.len() as f64
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        fn pick<T: Clone>(all: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|row| all[*row].clone()).collect()
        }
        Self {
            positions: pick(&self.positions, rows),
            points: pick(&self.points, rows),
            figures: pick(&self.figures, rows),
            values: pick(&self.values, rows),
            relative_noise: pick(&self.relative_noise, rows),
            ..*self
        }
    }

    /// The sum of squares around the mean.
    pub fn total_squares(&self) -> f64 {
        let std = Summary::of(self.values.iter().copied()).and_then(|summary| summary.std);
        std.map_or(0.0, |std| std * std * (self.len() - 1) as f64)
    }
}
