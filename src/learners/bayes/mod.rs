//! The learner `bayes`: naive, or with each feature also depending on one other (tree-augmented).

mod discrete;

use std::hint::select_unpredictable;
use std::sync::Arc;

use discrete::{States, UNKNOWN};
use itertools::{Either, Itertools, izip};

use super::encoding::{Summary, read_missing_as_level};
use super::features::Feature;
use super::simd::{gather, sum_of, vectorized};
use super::{ClassWeight, Matrix, Model, Reader, Rows, Sample, Stop, Target, Trainer, probability};
use crate::error::{Error, Result};

const DEFAULT_BINS: usize = 5;

pub struct Options {
    tree_augmented: bool,
    alpha: f64,
    var_smoothing: f64,
    n_bins: Option<usize>,
    class_weight: ClassWeight,
    missing_as_level: bool,
}

impl Options {
    pub fn read(reader: &mut Reader) -> Result<Self> {
        let structures = [("naive", false), ("tree-augmented", true), ("tan", true)];
        Ok(Self {
            tree_augmented: reader.choice("structure", &structures)?.unwrap_or(false),
            // A count or a variance of zero would rule a class out for good.
            alpha: reader.non_negative("alpha", 1.0)?.clamp(1e-10, 1e100),
            var_smoothing: reader.non_negative("var_smoothing", 1e-9)?.clamp(1e-30, 1e100),
            n_bins: reader.limit("n_bins", None, 2)?,
            class_weight: ClassWeight::read(reader)?,
            missing_as_level: read_missing_as_level(reader)?,
        })
    }
}

impl Trainer for Options {
    fn fit(&self, sample: &Sample, _seed: u64, stop: Stop) -> Result<Box<dyn Model>> {
        let (training, target) = (sample.training(), sample.seen_target());
        let Target::Classes { names, labels } = target else { return Err(Error::input("`bayes` needs classes")) };
        let (features, rows, classes) = (&training.features, training.indices(), names.len());
        let bins = self.n_bins.or(self.tree_augmented.then_some(DEFAULT_BINS));
        let as_normal = |at: usize| match sample.summary(at).filter(|_| bins.is_none()) {
            Some(summary) => Either::Left((at, summary)),
            None => Either::Right(at),
        };
        let (normal, mut discrete): (Vec<_>, Vec<_>) = (0..features.len()).partition_map(as_normal);

        let members = training.shared("rows of each class", || {
            let mut members = vec![Vec::new(); classes];
            rows.iter().zip(labels).for_each(|(row, label)| members[*label as usize].push(*row));
            members
        });
        let spreads = training.shared_pieces(bins, normal.len(), stop, |at| {
            let (feature, overall) = normal[at];
            Spreads::new(features[feature].numbers(), overall, &members)
        })?;
        // Whether a normal feature is missing is a feature of its own: the same numbers in a single bin.
        discrete.extend(
            normal.iter().filter(|(_, overall)| self.missing_as_level && overall.has_missing).map(|(at, _)| at),
        );
        let normals =
            normal.iter().zip(spreads).filter_map(|((at, _), spreads)| spreads.normal(*at, self.var_smoothing));

        let key = (bins, self.missing_as_level);
        let states = training.shared_pieces(key, discrete.len(), stop, |at| {
            States::fit(&features[discrete[at]], rows, bins.unwrap_or(1), self.missing_as_level)
        })?;
        let parents = match self.tree_augmented {
            true => discrete::parents(training, key, &states, labels, classes, stop)?,
            false => vec![None; states.len()],
        };
        let table = |own, parent| log_likelihoods(own, parent, labels, classes, self.alpha);
        let tables = izip!(discrete, &states, parents).map(|(feature, own, parent)| Table {
            feature,
            states: own.clone(),
            alone: table(own, None),
            given_parent: parent.map(|parent| (parent, table(own, Some(&*states[parent])))),
        });

        let log_priors = target.means(&sample.weights(self.class_weight)).into_iter().map(f64::ln).collect();
        Ok(Box::new(Network { log_priors, normals: normals.collect(), tables: tables.collect() }))
    }
}

/// A numeric feature's mean and variance in each class, in units of its overall deviation.
struct Spreads {
    deviation: f64,
    means: Vec<f64>,
    variances: Vec<f64>,
}

impl Spreads {
    fn new(numbers: &[f64], overall: &Summary, members: &[Vec<usize>]) -> Self {
        let (centre, per_unit) = (overall.mean, overall.deviation.recip());
        let moments = |rows: &Vec<usize>| {
            let mut scores = rows.iter().map(|row| (numbers[*row] - centre) * per_unit).collect_vec();
            if overall.has_missing {
                scores.retain(|score| !score.is_nan());
            }
            // A class without values takes the overall distribution.
            if scores.is_empty() {
                return (centre, 1.0);
            }
            let mean = sum_of(&scores, &scores, |score, _| score) / scores.len() as f64;
            let variance = sum_of(&scores, &scores, |score, _| (score - mean).powi(2)) / scores.len() as f64;
            (centre + mean * overall.deviation, variance)
        };
        let (means, variances) = members.iter().map(moments).unzip();
        Self { deviation: overall.deviation, means, variances }
    }

    /// None for a feature that is constant in the training rows.
    fn normal(&self, feature: usize, var_smoothing: f64) -> Option<Normal> {
        let bell = |(mean, variance): (&f64, &f64)| {
            let variance = variance + var_smoothing;
            Bell { mean: *mean, steepness: (0.5 / variance).sqrt() / self.deviation, log_peak: -variance.ln() / 2.0 }
        };
        self.deviation
            .is_normal()
            .then(|| Normal { feature, bells: self.means.iter().zip(&self.variances).map(bell).collect() })
    }
}

struct Bell {
    mean: f64,
    steepness: f64,
    log_peak: f64,
}

/// A numeric feature's density in each class.
struct Normal {
    feature: usize,
    bells: Vec<Bell>,
}

/// A discrete feature's log likelihoods, with a column for each class.
struct Table {
    feature: usize,
    states: Arc<States>,
    /// A row for each state. It also serves where the parent's state is unknown.
    alone: Matrix<f64>,
    /// The parent's table, and a row for each of its states with each own state.
    given_parent: Option<(usize, Matrix<f64>)>,
}

fn log_likelihoods(own: &States, parent: Option<&States>, labels: &[u32], classes: usize, alpha: f64) -> Matrix<f64> {
    let contexts = parent.map_or(1, |parent| parent.count);
    let (mut counts, mut totals) = (Matrix::zeros(contexts * own.count, classes), Matrix::zeros(contexts, classes));
    for (row, (state, label)) in own.of_training.iter().zip(labels).enumerate() {
        let context = parent.map_or(0, |parent| parent.of_training[row]);
        if *state != UNKNOWN && context != UNKNOWN {
            counts.row_mut(context as usize * own.count + *state as usize)[*label as usize] += 1u32;
            totals.row_mut(context as usize)[*label as usize] += 1u32;
        }
    }
    Matrix::from_fn(counts.height(), classes, |row, class| {
        let (count, total): (u32, u32) = (counts.row(row)[class], totals.row(row / own.count)[class]);
        ((f64::from(count) + alpha) / (f64::from(total) + alpha * own.count as f64)).ln()
    })
}

struct Network {
    log_priors: Vec<f64>,
    normals: Vec<Normal>,
    tables: Vec<Table>,
}

impl Network {
    /// The log priors and the normal features' log densities, with a row for each class.
    fn normal_logits(&self, features: &[Feature], rows: &[usize]) -> Matrix<f64> {
        // Beyond this a value is as far from all classes.
        const FARTHEST: f64 = 1e200;
        let mut logits = Matrix::from_fn(self.log_priors.len(), rows.len(), |class, _| self.log_priors[class]);
        let mut numbers = vec![0.0; rows.len()];
        for Normal { feature, bells } in &self.normals {
            gather(features[*feature].numbers(), rows, &mut numbers);
            vectorized(
                #[inline(always)]
                || {
                    for (logits, &Bell { mean, steepness, log_peak }) in logits.rows_mut().zip(bells) {
                        for (logit, number) in logits.iter_mut().zip(&numbers) {
                            let fall = ((number - mean) * steepness).powi(2);
                            let term = log_peak - if fall < FARTHEST { fall } else { FARTHEST };
                            *logit += select_unpredictable(number.is_nan(), 0.0, term);
                        }
                    }
                },
            );
        }
        logits
    }

    fn add_tables(&self, features: &[Feature], row: usize, states: &mut Vec<u32>, logits: &mut [f64]) {
        states.clear();
        states.extend(self.tables.iter().map(|table| table.states.of(&features[table.feature], row)));
        for (table, state) in self.tables.iter().zip(states.iter()).filter(|(_, state)| **state != UNKNOWN) {
            let terms = match &table.given_parent {
                Some((parent, terms)) if states[*parent] != UNKNOWN => {
                    terms.row(states[*parent] as usize * table.states.count + *state as usize)
                }
                _ => table.alone.row(*state as usize),
            };
            logits.iter_mut().zip(terms).for_each(|(logit, term)| *logit += term);
        }
    }
}

impl Model for Network {
    fn predict(&self, rows: &Rows, stop: Stop) -> Result<Matrix<f64>> {
        const BLOCK: usize = 4000;
        let (mut logits, mut states) = (Vec::new(), Vec::new());
        for block in rows.indices().chunks(BLOCK) {
            stop.check()?;
            let by_class = self.normal_logits(&rows.features, block);
            for (at, row) in block.iter().enumerate() {
                let start = logits.len();
                logits.extend(by_class.column(at));
                self.add_tables(&rows.features, *row, &mut states, &mut logits[start..]);
            }
        }
        Ok(probability::from_logits(Matrix::from_cells(logits, self.log_priors.len())))
    }
}
