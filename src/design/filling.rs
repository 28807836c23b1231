//! Designs that fill the space: maximin Latin hypercubes and Sobol points.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::{Brief, Draft, levels};
use crate::error::{Error, Result};
use crate::numerics::random::{Stream, stream};
use crate::space::Value;

/// The usual rule for computer experiments (Loeppky, Sacks and Welch, 2009).
const RUNS_PER_FACTOR: usize = 10;

fn size(brief: Brief<'_>, default: usize) -> Result<(usize, Option<String>)> {
    let runs = brief.size().unwrap_or(default);
    brief.check_size(runs)?;
    Ok((runs, brief.size().is_none().then(|| format!("By default it has `runs = {default}`."))))
}

fn nothing_valid() -> Error {
    Error::input("`exclude` rules out nearly every point, so that too few were found").at("exclude")
}

/// Owen-scrambled Sobol points (Burley, 2020). The sequence goes on past excluded points, and more runs extend it.
pub fn sobol(brief: Brief<'_>) -> Result<Draft> {
    const MOST_POINTS: usize = 1 << 16;
    let (runs, note) = size(brief, (RUNS_PER_FACTOR * brief.factor_count()).next_power_of_two())?;
    if runs > MOST_POINTS || brief.factor_count() > sobol_burley::NUM_DIMENSIONS as usize {
        let most = sobol_burley::NUM_DIMENSIONS;
        return Err(Error::input(format!("a Sobol design has at most {MOST_POINTS} runs and {most} factors"))
            .help("`latin-hypercube` takes more")
            .at("kind"));
    }
    let seed = stream(brief.spec.seed, "sobol").random();
    let point = |index: usize| {
        // Four coordinates cost as much as one.
        let mut four = [0.0; 4];
        let mut row = levels::row(brief.space, |column, factor| {
            if column % 4 == 0 {
                four = sobol_burley::sample_4d(index as u32, column as u32 / 4, seed);
            }
            factor.at_quantile(four[column % 4].into())
        });
        brief.space.settle(&mut row).then_some(row)
    };
    let mut rows: Vec<_> = (0..runs).into_par_iter().with_min_len(4096).filter_map(point).collect();
    rows.extend((runs..MOST_POINTS).filter_map(point).take(runs - rows.len()));
    if rows.len() < runs {
        return Err(nothing_valid());
    }
    Ok(Draft::new("Sobol design", rows).noting(note))
}

/// Each factor's range is cut into as many strata as there are runs, and each stratum's middle is used once.
pub fn latin_hypercube(brief: Brief<'_>) -> Result<Draft> {
    /// Spreading the points takes time in proportion to runs² × factors.
    const MOST_WORK: f64 = 4e9;
    let (runs, note) = size(brief, RUNS_PER_FACTOR * brief.factor_count())?;
    let mut stream = stream(brief.spec.seed, "hypercube");
    let mut columns = vec![(0..runs).map(|rank| rank as f32).collect_vec(); brief.factor_count()];
    columns.iter_mut().for_each(|column| column.shuffle(&mut stream));
    let is_spread = (runs as f64).powi(2) * columns.len() as f64 <= MOST_WORK;
    if is_spread && runs > 2 && columns.len() > 1 {
        Spread::new(&mut columns).run(&mut stream);
    }
    let quantile = |column: usize, run: usize| (f64::from(columns[column][run]) + 0.5) / runs as f64;
    let row = |run| levels::row(brief.space, |column, factor| factor.at_quantile(quantile(column, run)));
    let mut rows: Vec<Vec<Value>> = (0..runs).into_par_iter().with_min_len(4096).map(row).collect();

    let mut redrawn = 0;
    for row in &mut rows {
        if !brief.space.settle(row) {
            *row = brief.space.sample(&mut stream).ok_or_else(nothing_valid)?.to_vec();
            redrawn += 1;
        }
    }
    let redrawn = (redrawn > 0).then(|| format!("Random valid points replace the {redrawn} that `exclude` rules out."));
    let name = if is_spread { "maximin Latin hypercube" } else { "Latin hypercube (too large to spread further)" };
    Ok(Draft::new(name, rows).noting(note).noting(redrawn))
}

/// Pushes the nearest points apart by swaps within a column, lowering Morris and Mitchell's (1995) sum of
/// distances to the power -16.
struct Spread<'a> {
    columns: &'a mut [Vec<f32>],
    /// A typical squared distance between neighbours, which keeps the powers within range.
    scale: f32,
}

impl<'a> Spread<'a> {
    fn new(columns: &'a mut [Vec<f32>]) -> Self {
        let (runs, factors) = (columns[0].len() as f32, columns.len() as f32);
        Self { columns, scale: factors / 6.0 * runs.powf(2.0 - 2.0 / factors) }
    }

    /// Writes the squared distances from one point to all; its own is infinite.
    fn distances(&self, point: usize, squares: &mut [f32]) {
        squares.fill(0.0);
        for column in self.columns.iter() {
            let own = column[point];
            squares.iter_mut().zip(column).for_each(|(square, other)| *square += (own - other) * (own - other));
        }
        squares[point] = f32::INFINITY;
    }

    fn crowding(&self, squares: &[f32]) -> f32 {
        let power = |square: &f32| (0..3).fold(self.scale / square, |power, _| power * power);
        // Separate sums let the compiler use vector instructions, with the same result everywhere.
        let (chunks, rest) = squares.as_chunks::<8>();
        let sums =
            chunks.iter().fold([0.0; 8], |sums, chunk| std::array::from_fn(|lane| sums[lane] + power(&chunk[lane])));
        sums.iter().sum::<f32>() + rest.iter().map(power).sum::<f32>()
    }

    fn run(&mut self, stream: &mut Stream) {
        const WORK: usize = 12_000_000;
        const PARTNERS: usize = 4;
        let (runs, factors) = (self.columns[0].len(), self.columns.len());
        let (mut own, mut theirs) = (vec![0.0; runs], vec![0.0; runs]);
        let mut measure = |spread: &Self, point| {
            spread.distances(point, &mut own);
            spread.crowding(&own)
        };
        let mut crowding = (0..runs).map(|point| measure(self, point)).collect_vec();
        let steps = (WORK / (PARTNERS * runs * (factors + 8))).clamp(runs / 8, 20 * runs);
        for step in 0..steps {
            // The figures of points that were not moved go stale, so every other step renews one at random.
            let worst = crowding.iter().position_max_by(|a, b| a.total_cmp(b)).unwrap_or(0);
            let point = if step % 2 == 0 { worst } else { stream.random_range(0..runs) };
            self.distances(point, &mut own);
            crowding[point] = self.crowding(&own);
            for _ in 0..PARTNERS {
                let partner = (point + stream.random_range(1..runs)) % runs;
                let column = stream.random_range(0..factors);
                self.distances(partner, &mut theirs);
                crowding[partner] = self.crowding(&theirs);
                self.swap(column, [point, partner], &mut own, &mut theirs);
                let after = [self.crowding(&own), self.crowding(&theirs)];
                if after[0] + after[1] < crowding[point] + crowding[partner] {
                    [crowding[point], crowding[partner]] = after;
                } else {
                    self.swap(column, [point, partner], &mut own, &mut theirs);
                }
            }
        }
    }

    /// Swaps two points' ranks in a column, and updates their squared distances to the others.
    fn swap(&mut self, column: usize, [first, second]: [usize; 2], own: &mut [f32], theirs: &mut [f32]) {
        let column = &mut self.columns[column];
        let (from, to, between) = (column[first], column[second], own[second]);
        for ((own, theirs), other) in own.iter_mut().zip(theirs.iter_mut()).zip(column.iter()) {
            let change = (to - from) * (to + from - 2.0 * other);
            *own += change;
            *theirs -= change;
        }
        (own[second], theirs[first]) = (between, between);
        column.swap(first, second);
    }
}
