//! D-optimal designs, by coordinate exchange from several random starts (Meyer and Nachtsheim, 1995).

use faer::linalg::solvers::DenseSolveCore;
use faer::{Col, ColRef, Mat, Side};
use itertools::Itertools;
use rand::RngExt;
use rayon::prelude::*;

use super::terms::{Model, Terms};
use super::{Brief, Draft, Grid};
use crate::error::{Error, Result};
use crate::numerics::random::{Stream, substream};
use crate::space::{Config, Value};

/// A faint prior on every term. It keeps the criterion finite where the runs or the conditions leave some terms
/// out of reach, so that the design estimates as many as it can (DuMouchel and Jones, 1994).
const RIDGE: f64 = 1e-4;
/// The runs beyond the model's terms that a design has by default, to estimate the error.
const SPARE_RUNS: usize = 4;

/// The multiplications that one pass over a design takes, roughly.
fn work(runs: usize, terms: usize, brief: Brief<'_>) -> f64 {
    let tries: usize = brief.space.varying().map(|(_, factor)| factor.levels.len().min(MOST_TRIED_LEVELS)).sum();
    let (terms, factors) = (terms as f64, brief.factor_count() as f64);
    runs as f64 * (terms * terms * (1.0 + factors / 8.0) + tries as f64 * (10.0 * terms + 500.0))
}

const MOST_TRIED_LEVELS: usize = 12;

/// Whether such a design is found within a second or so.
pub fn is_quick(runs: usize, terms: usize, brief: Brief<'_>) -> bool {
    work(runs, terms, brief) < 3e8
}

pub fn draft(brief: Brief<'_>, kept: &[Config]) -> Result<Draft> {
    let Brief { space, spec, .. } = brief;
    let (grid, named) = (Grid::new(space)?, spec.interactions(space)?);
    let asked = spec.added_runs()?.map(|added| kept.len() + added).or(brief.size());
    let mut notes = Vec::new();
    let model = spec.model.unwrap_or_else(|| {
        let affords_levels = asked.is_none_or(|runs| runs >= Terms::of_model(space, Model::MainEffects, &named).width);
        notes.push("The model is the default; set `model` to \"interactions\" or \"quadratic\" for more.".into());
        if affords_levels { Model::MainEffects } else { Model::Linear }
    });
    let terms = Terms::of_model(space, model, &named);
    let runs = asked.unwrap_or_else(|| {
        notes.push(format!("By default it has {SPARE_RUNS} runs more than the model has terms; set `runs`."));
        (terms.width + SPARE_RUNS).max(kept.len())
    });
    let work = work(runs, terms.width, brief);
    if work > 5e9 {
        return Err(Error::input(format!("a D-optimal design of {runs} runs for {} terms is too large", terms.width))
            .help("choose a smaller `model` or fewer `runs`, or a `random-fraction`")
            .at("kind"));
    }
    let kept = &kept[..kept.len().min(runs)];
    if !kept.is_empty() {
        notes.push(format!("It adds {} runs to {} that have already run.", runs - kept.len(), kept.len()));
    }

    let starts = if kept.len() == runs { 1 } else { (4e7 / work).clamp(2.0, 40.0) as usize };
    let search = |start: usize| {
        let mut exchange = Exchange::new(&grid, &terms, kept, runs, substream(spec.seed, "optimal", start as u64));
        (exchange.run(), exchange.rows)
    };
    let found: Vec<_> = (0..starts).into_par_iter().map(search).collect();
    // The first of the equally good, so that rounding does not decide between them.
    let best = found.into_iter().reduce(|best, next| if next.0 > best.0 + 1e-7 { next } else { best });
    let name = format!("D-optimal design for the {} model ({} terms)", model.name(), terms.width);
    Ok(Draft::new(name, best.map(|(_, rows)| rows).unwrap_or_default()).noting(notes))
}

struct Exchange<'a> {
    grid: &'a Grid,
    terms: &'a Terms<'a>,
    /// The first `kept` of them stay.
    rows: Vec<Vec<Value>>,
    kept: usize,
    /// The inverse of the information matrix.
    inverse: Mat<f64>,
    stream: Stream,
}

/// A run's model row `x`, with what the gain of any exchange for it needs: `image` is M⁻¹x, and `leverage` x'M⁻¹x.
struct Current {
    row: Vec<f64>,
    image: Col<f64>,
    leverage: f64,
}

impl<'a> Exchange<'a> {
    fn new(grid: &'a Grid, terms: &'a Terms<'a>, kept: &[Config], runs: usize, mut stream: Stream) -> Self {
        let drawn = grid.draws(&mut stream).take(runs - kept.len()).map(|codes| grid.values(&codes)).collect_vec();
        let rows = kept.iter().map(|config| config.to_vec()).chain(drawn.into_iter().cycle()).take(runs).collect();
        Self { grid, terms, rows, kept: kept.len(), inverse: Mat::new(), stream }
    }

    /// Exchanges until a pass gains next to nothing, and returns the logarithm of the determinant.
    fn run(&mut self) -> f64 {
        const MOST_PASSES: usize = 30;
        let mut score = self.refresh();
        for _ in 0..MOST_PASSES {
            (self.kept..self.rows.len()).for_each(|run| self.improve(run));
            let before = std::mem::replace(&mut score, self.refresh());
            if score - before < 1e-4 * self.terms.width as f64 || !score.is_finite() {
                break;
            }
        }
        score
    }

    /// Inverts the information matrix anew, which clears the rounding of the updates.
    fn refresh(&mut self) -> f64 {
        let (matrix, width) = (self.terms.matrix(&self.rows), self.terms.width);
        let information = matrix.transpose() * &matrix + faer::Scale(RIDGE) * Mat::<f64>::identity(width, width);
        let Ok(factor) = information.llt(Side::Lower) else {
            self.inverse = Mat::zeros(width, width);
            return f64::NEG_INFINITY;
        };
        self.inverse = factor.inverse();
        (0..width).map(|at| 2.0 * factor.L()[(at, at)].ln()).sum()
    }

    fn current(&self, row: Vec<f64>) -> Current {
        let image = &self.inverse * ColRef::from_slice(&row);
        Current { leverage: ColRef::from_slice(&row).transpose() * &image, image, row }
    }

    fn improve(&mut self, run: usize) {
        /// Conditions can shut a run in, so that it gets out only by changing several factors at once.
        const JUMPS: usize = 8;
        let (grid, mut current) = (self.grid, self.current(self.terms.row(&self.rows[run])));
        for (at, factor) in grid.space().varying() {
            if self.rows[run][at].is_absent() {
                continue;
            }
            let count = factor.levels.len();
            let levels = match count {
                ..=MOST_TRIED_LEVELS => (0..count).collect_vec(),
                _ => (2..MOST_TRIED_LEVELS).map(|_| self.stream.random_range(0..count)).chain([0, count - 1]).collect(),
            };
            let candidates =
                levels.into_iter().filter_map(|level| self.changed(run, at, &factor.levels[level])).collect();
            current = self.take_best(run, current, candidates);
        }
        if grid.space().has_conditions() {
            let candidates = (0..JUMPS).filter_map(|_| self.changed_wholly()).collect();
            self.take_best(run, current, candidates);
        }
    }

    /// The run with another level of one factor, if that is valid.
    fn changed(&mut self, run: usize, at: usize, level: &Value) -> Option<Vec<Value>> {
        let mut values = Some(&self.rows[run]).filter(|values| values[at] != *level)?.clone();
        values[at] = level.clone();
        self.settled(values)
    }

    fn changed_wholly(&mut self) -> Option<Vec<Value>> {
        self.settled(vec![Value::Absent; self.grid.space().factors().len()])
    }

    /// Gives the absent factors random levels, then applies the conditions.
    fn settled(&mut self, mut values: Vec<Value>) -> Option<Vec<Value>> {
        let space = self.grid.space();
        for (value, factor) in values.iter_mut().zip(space.factors()).filter(|(value, _)| value.is_absent()) {
            *value = factor.levels[self.stream.random_range(0..factor.levels.len())].clone();
        }
        space.settle(&mut values).then_some(values)
    }

    fn take_best(&mut self, run: usize, current: Current, candidates: Vec<Vec<Value>>) -> Current {
        let mut best = (1.0, None);
        for values in candidates {
            let mut row = current.row.clone();
            self.terms.update(&self.rows[run], &values, &mut row);
            let gain = self.gain(&current, &row);
            if gain > best.0 * (1.0 + 1e-6) {
                best = (gain, Some((values, row)));
            }
        }
        let Some((values, row)) = best.1 else { return current };
        self.rows[run] = values;
        // Adding comes first, so that the matrix never passes through a singular one.
        self.add(&row, 1.0);
        self.add(&current.row, -1.0);
        self.current(row)
    }

    /// The ratio of the determinants after and before an exchange (Fedorov, 1972), from the few terms that differ.
    fn gain(&self, current: &Current, row: &[f64]) -> f64 {
        let changes = row.iter().zip(&current.row).map(|(new, old)| new - old).enumerate();
        let changes = changes.filter(|(_, change)| *change != 0.0).collect_vec();
        let along: f64 = changes.iter().map(|(at, change)| change * current.image[*at]).sum();
        let weighted = |column: &[f64]| changes.iter().map(|(at, change)| change * column[*at]).sum::<f64>();
        let square: f64 = changes.iter().map(|(at, change)| change * weighted(self.inverse.col_as_slice(*at))).sum();
        let (old, shared) = (current.leverage, current.leverage + along);
        (1.0 + old + 2.0 * along + square) * (1.0 - old) + shared * shared
    }

    /// Adds a row to the information, or removes it, by the Sherman-Morrison formula.
    fn add(&mut self, row: &[f64], sign: f64) {
        let image = &self.inverse * ColRef::from_slice(row);
        let weight = -sign / (1.0 + sign * (ColRef::from_slice(row).transpose() * &image));
        let (column, across) = (image.as_mat(), image.as_mat().transpose());
        faer::linalg::matmul::matmul(&mut self.inverse, faer::Accum::Add, column, across, weight, faer::Par::Seq);
    }
}
