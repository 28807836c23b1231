//! What a design can and cannot estimate, measured on its runs.

use std::ops::Range;

use faer::Mat;
use itertools::Itertools;

use super::terms::{Bend, Model, Terms, all_pairs};
use super::{Design, Runs, first_few, listing};
use crate::numerics::least_squares::LeastSquares;
use crate::space::{Config, Factor, Space};

/// The multiplications that measuring may take: runs × terms².
const MOST_WORK: f64 = 2e8;
const MOST_MEASURED_COMBINATIONS: u64 = 100_000;

#[derive(Clone, Debug, Default)]
pub struct Properties {
    /// The distinct configurations.
    pub configs: u64,
    /// The factors whose levels are not used equally often, with the least and the greatest count.
    /// `None` where runs lie between the levels; and, here and below, where the design is too large to measure.
    pub unbalanced: Option<Vec<(String, usize, usize)>>,
    /// The largest correlation between two factors' coded columns, and their names unless it is 0.
    pub correlation: Option<(f64, Option<[String; 2]>)>,
    pub freedom: Option<Freedom>,
}

/// Degrees of freedom: those that the design estimates, of those that the effects have.
#[derive(Clone, Debug, Default)]
pub struct Freedom {
    pub main: (usize, usize),
    /// Of the two-factor interactions; the first is `None` where they are too many to measure.
    pub pairs: (Option<usize>, usize),
    /// The main effects and curvatures that are aliased with others.
    pub lost: Vec<String>,
}

impl Properties {
    pub fn of(design: &Design, space: &Space) -> Self {
        match &design.runs {
            Runs::Grid { configs, .. } if !space.has_conditions() => Self::of_full_factorial(space, *configs),
            Runs::Grid { configs, .. } if *configs > MOST_MEASURED_COMBINATIONS => {
                Self { configs: *configs, ..Self::default() }
            }
            Runs::Grid { configs, .. } => Self::measure(space, &design.configs(), *configs),
            Runs::Listed(runs) => {
                let configs = runs.iter().filter(|run| run.replicate == 0).count();
                Self::measure(space, &runs.iter().map(|run| run.config.clone()).collect_vec(), configs as u64)
            }
        }
    }

    fn of_full_factorial(space: &Space, configs: u64) -> Self {
        let terms = Terms::new(space, |_, factor| Model::MainEffects.bend(factor), all_pairs(space));
        let pairs = terms.pairs.iter().map(|(_, columns)| columns.len()).sum();
        let main = terms.width - 1 - pairs;
        let freedom = Freedom { main: (main, main), pairs: (Some(pairs), pairs), lost: Vec::new() };
        Self { configs, unbalanced: Some(Vec::new()), correlation: Some((0.0, None)), freedom: Some(freedom) }
    }

    fn measure(space: &Space, runs: &[Config], configs: u64) -> Self {
        let usages = space.factors().iter().enumerate().map(|(at, factor)| Usage::of(factor, at, runs)).collect_vec();
        let unbalanced = space.varying().filter_map(|(at, factor)| {
            let (least, most) = usages[at].range(factor)?;
            (least < most).then(|| (factor.name.clone(), least, most))
        });
        let is_on_levels = usages.iter().all(|usage| !usage.is_off_levels);
        let mut properties =
            Self { configs, unbalanced: is_on_levels.then(|| unbalanced.collect()), ..Self::default() };

        // A numeric factor is judged on the levels that the design gives it.
        let judged = space.with_levels(|at, factor| usages[at].drop_unused_levels(factor));
        let bend = |at: usize, factor: &Factor| {
            if usages[at].is_off_levels { Bend::Parabola } else { Model::MainEffects.bend(factor) }
        };
        let main = Terms::new(&judged, bend, []);
        let affords = |width: usize| runs.len() as f64 * width as f64 * (width + 40) as f64 <= MOST_WORK;
        if !affords(main.width) {
            return properties;
        }
        let slopes = main.slopes.iter().map(Range::len).collect_vec();
        let pairs = (slopes.iter().sum::<usize>().pow(2) - slopes.iter().map(|count| count * count).sum::<usize>()) / 2;
        let is_saturated = configs as usize <= main.width;
        let has_pairs = !is_saturated && affords(4 * (main.width + pairs));
        let terms = if has_pairs { Terms::new(&judged, bend, all_pairs(space)) } else { Terms::new(&judged, bend, []) };
        let (gram, names) = (terms.gram(runs), space.varying_names());
        properties.correlation = Some(largest_correlation(&gram, &terms.slopes, &names));

        // The Gram matrix has the same aliases as the model matrix, and is far smaller.
        let is_tall = runs.len() > 2 * terms.width;
        let kept = LeastSquares::new(if is_tall { gram } else { terms.matrix(runs) }.as_ref()).kept;
        let is_lost = |columns: &Range<usize>| columns.clone().any(|column| kept.binary_search(&column).is_err());
        let lost_slopes = terms.slopes.iter().zip(&names).filter(|(columns, _)| is_lost(columns));
        let lost_bends = terms.bends.iter().zip(&names).filter(|(columns, _)| is_lost(columns));
        let lost = lost_slopes.map(|(_, name)| name.to_string()).chain(lost_bends.map(|(_, name)| format!("{name}²")));
        let main_kept = kept.partition_point(|column| *column < main.width);
        let pairs_kept = (has_pairs || main_kept == configs as usize).then_some(kept.len() - main_kept);
        properties.freedom =
            Some(Freedom { main: (main_kept - 1, main.width - 1), pairs: (pairs_kept, pairs), lost: lost.collect() });
        properties
    }

    pub fn sentences(&self) -> Vec<String> {
        const MOST_NAMED: usize = 6;
        let balance = self.unbalanced.as_ref().map(|unbalanced| {
            let worst = unbalanced.iter().sorted_by_key(|(_, least, most)| std::cmp::Reverse(most - least));
            let named = first_few(worst.map(|(name, least, most)| format!("{name} {least} to {most}")), MOST_NAMED);
            match unbalanced.len() {
                0 => "Balance: each factor's levels are used equally often.".into(),
                _ => format!("Balance: uneven in runs per level for {named}."),
            }
        });
        let correlation = self.correlation.as_ref().map(|correlation| match correlation {
            (largest, Some([first, second])) => {
                format!("Largest correlation between factors: {largest:.3} ({first} and {second}).")
            }
            _ => "Largest correlation between factors: 0 (orthogonal).".into(),
        });
        let total = self.configs - 1;
        let freedom = self.freedom.as_ref().map_or_else(
            || vec![format!("Degrees of freedom: {total}. The design is too large to measure further.")],
            |freedom| freedom.sentences(total),
        );
        balance.into_iter().chain(correlation).chain(freedom).collect()
    }
}

impl Freedom {
    fn sentences(&self, total: u64) -> Vec<String> {
        let left = total - self.main.0 as u64;
        let main = if self.lost.is_empty() {
            "Estimates every main effect".into()
        } else {
            format!("Cannot separate {} from the other main effects", listing(self.lost.iter().map(String::as_str)))
        };
        let pairs = match self.pairs {
            (_, 0) => String::new(),
            (Some(kept), all) if kept == all => "; estimates every two-factor interaction".into(),
            (Some(0), _) => "; cannot estimate interactions".into(),
            (Some(kept), all) => format!("; of the two-factor interactions it separates {kept} of {all} terms"),
            (None, all) if all as u64 > left => "; has too few runs for all two-factor interactions".into(),
            (None, _) => String::new(),
        };
        vec![
            format!(
                "Degrees of freedom: {total} between configurations; main effects take {}, leaving {left}.",
                self.main.0
            ),
            format!("{main}{pairs}."),
        ]
    }
}

/// How a design uses one factor.
struct Usage {
    /// The runs at each level.
    counts: Vec<usize>,
    is_off_levels: bool,
}

impl Usage {
    fn of(factor: &Factor, at: usize, runs: &[Config]) -> Self {
        let mut counts = vec![0; factor.levels.len()];
        let mut values = runs.iter().map(|config| &config[at]).filter(|value| !value.is_absent());
        let is_off_levels = values.any(|value| factor.level_index(value).map(|level| counts[level] += 1).is_none());
        Self { counts, is_off_levels }
    }

    /// The least and the greatest count. A design of two levels skips the inner numbers on purpose.
    fn range(&self, factor: &Factor) -> Option<(usize, usize)> {
        match self.counts[..] {
            [low, ref inner @ .., high] if factor.is_numeric() && inner.iter().all(|count| *count == 0) => {
                Some((low.min(high), low.max(high)))
            }
            _ => self.counts.iter().copied().minmax().into_option(),
        }
    }

    fn drop_unused_levels(&self, factor: &mut Factor) {
        if factor.is_numeric() && !self.is_off_levels && self.counts.iter().filter(|count| **count > 0).count() > 1 {
            let mut counts = self.counts.iter();
            factor.levels.retain(|_| counts.next() > Some(&0));
        }
    }
}

fn largest_correlation(gram: &Mat<f64>, slopes: &[Range<usize>], names: &[&str]) -> (f64, Option<[String; 2]>) {
    let covariance = |a: usize, b: usize| gram[(a, b)] - gram[(0, a)] * gram[(0, b)] / gram[(0, 0)];
    let deviations = (0..gram.ncols()).map(|column| covariance(column, column).max(0.0).sqrt()).collect_vec();
    let correlations = slopes.iter().zip(names).array_combinations().flat_map(|[first, second]| {
        let pairs = first.0.clone().cartesian_product(second.0.clone());
        let varying = pairs.filter(|(a, b)| deviations[*a] * deviations[*b] > 1e-6);
        varying
            .map(|(a, b)| covariance(a, b).abs() / (deviations[a] * deviations[b]))
            .map(move |size| (size, [first.1, second.1]))
    });
    match correlations.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((largest, names)) if largest > 1e-6 => (largest, Some(names.map(|name| name.to_string()))),
        _ => (0.0, None),
    }
}
