//! Regular two-level fractions (Box and Hunter, 1961).

mod choice;
mod generators;

use indexmap::IndexMap;
use itertools::Itertools;

use super::{Brief, Draft, first_few, levels};
use crate::error::Result;

pub use choice::choose;

/// The most base factors, so that a fraction has at most 16,384 runs.
const MOST_BASE: u32 = 14;

/// A product of base factors, one per bit, with a sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word {
    pub bits: usize,
    pub negative: bool,
}

impl Word {
    fn positive(bits: usize) -> Self {
        Self { bits, negative: false }
    }

    fn times(self, other: Self) -> Self {
        Self { bits: self.bits ^ other.bits, negative: self.negative != other.negative }
    }

    /// Whether the product is positive in a run, whose bits are the base factors that are high.
    pub fn is_high(self, run: usize) -> bool {
        ((self.bits & !run).count_ones() % 2 == 1) == self.negative
    }
}

#[derive(Clone, Debug)]
pub struct Fraction {
    pub runs: usize,
    /// One per factor.
    pub columns: Vec<Word>,
}

pub fn roman(number: usize) -> String {
    const UNITS: [&str; 10] = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"];
    "X".repeat(number / 10) + UNITS[number % 10]
}

pub fn draft(brief: Brief<'_>) -> Result<Draft> {
    let note = levels::two_level_note(brief.space, "fractional factorial")?;
    let (mut fraction, notes) = choose(brief, brief.factor_count(), 4)?;
    let row =
        |run| levels::row(brief.space, |column, factor| levels::end(factor, fraction.columns[column].is_high(run)));
    let mut draft = Draft::new(fraction.name(), (0..fraction.runs).map(row).collect());
    let names = brief.space.varying_names();
    draft = draft.noting(note).noting(notes).noting(fraction.generators(&names)).fold(brief)?;
    if brief.spec.is_folded() {
        fraction.fold(&brief.spec.folded(brief.space)?);
        draft.name +=
            &fraction.resolution().map_or(" to a full factorial".into(), |found| format!(" to {}", roman(found)));
    }
    draft.aliases = fraction.aliases(&names);
    if draft.blocks.is_none() {
        fraction.block(brief, &mut draft);
    }
    Ok(draft)
}

impl Fraction {
    pub fn full(factors: usize) -> Self {
        Self::with_generators(factors as u32, [])
    }

    pub fn with_generators(base: u32, added: impl IntoIterator<Item = usize>) -> Self {
        Self { runs: 1 << base, columns: (0..base).map(|bit| 1 << bit).chain(added).map(Word::positive).collect() }
    }

    pub fn name(&self) -> String {
        let factors = self.columns.len();
        match self.resolution() {
            None => format!("full factorial 2^{factors}"),
            Some(resolution) => {
                let halvings = factors.saturating_sub(self.runs.ilog2() as usize);
                format!("fractional factorial 2^({factors}-{halvings}) of resolution {}", roman(resolution))
            }
        }
    }

    /// For each number of factors up to `longest`, how many sets of that many multiply to each column.
    /// Those that multiply to column 0 are the words of the defining relation.
    pub fn products(&self, longest: usize) -> Vec<Vec<u64>> {
        let mut counts = vec![vec![0u64; self.runs]; longest + 1];
        counts[0][0] = 1;
        for column in &self.columns {
            for length in (1..=longest).rev() {
                let (shorter, longer) = counts.split_at_mut(length);
                for (bits, count) in longer[0].iter_mut().enumerate() {
                    *count = count.saturating_add(shorter[length - 1][bits ^ column.bits]);
                }
            }
        }
        counts
    }

    /// The length of the shortest word; a full factorial has none.
    pub fn resolution(&self) -> Option<usize> {
        let mut nearest = Distances::new(self.runs);
        self.columns.iter().filter_map(|column| Some(nearest.add(column.bits)? + 1)).min()
    }

    /// The second half is the first with one more base factor low, which only the folded columns contain.
    fn fold(&mut self, folded: &[usize]) {
        for &column in folded {
            self.columns[column] = self.columns[column].times(Word { bits: self.runs, negative: true });
        }
        self.runs *= 2;
    }

    /// Each added factor as a product of the first independent ones.
    fn generators(&self, names: &[&str]) -> Option<String> {
        const MOST_SHOWN: usize = 12;
        let mut products = IndexMap::from([(0, (false, Vec::new()))]);
        let mut added = Vec::new();
        for (column, name) in self.columns.iter().zip(names) {
            if let Some((negative, base)) = products.get(&column.bits) {
                added.push(format!(
                    "{name} = {}{}",
                    if *negative != column.negative { "-" } else { "" },
                    base.join(":")
                ));
                continue;
            }
            for (bits, (negative, base)) in products.clone() {
                products.insert(bits ^ column.bits, (negative != column.negative, [base, vec![*name]].concat()));
            }
        }
        (!added.is_empty()).then(|| format!("Generators: {}.", first_few(added.into_iter(), MOST_SHOWN)))
    }

    fn aliases(&self, names: &[&str]) -> Vec<String> {
        let mains = self.columns.iter().zip(names).map(|(column, name)| (*column, *name, None));
        let pairs = mains.clone().array_combinations().map(|[a, b]| (a.0.times(b.0), a.1, Some(b.1)));
        let mut sets = IndexMap::<usize, (bool, usize, String)>::new();
        for (word, first, second) in mains.chain(pairs) {
            let (negative, size, text) = sets.entry(word.bits).or_insert((word.negative, 0, String::new()));
            if *size > 0 {
                text.push_str(if *negative == word.negative { " = " } else { " = -" });
            }
            *size += 1;
            text.extend([first].into_iter().chain(second.into_iter().flat_map(|second| [":", second])));
        }
        sets.into_values().filter(|(_, size, _)| *size > 1).map(|(_, _, text)| text).collect()
    }

    /// Forms the draft's blocks from interactions, if that can be done without confounding a main effect.
    pub fn block(&self, brief: Brief<'_>, draft: &mut Draft) {
        let Ok(named) = brief.spec.interactions(brief.space) else { return };
        if let Some((blocks, confounded)) = self.blocks(brief.spec.inner_blocks(), &named) {
            draft.blocks = Some(blocks);
            let names = brief.space.varying_names();
            let lost = self.columns.iter().zip(names).array_combinations();
            let lost = lost.filter(|[a, b]| confounded.contains(&(a.0.bits ^ b.0.bits)));
            let lost = lost.map(|[a, b]| format!("{}:{}", a.1, b.1)).collect_vec();
            draft.notes.push(match super::listing(lost.iter().map(String::as_str)) {
                _ if lost.is_empty() => "Blocks are clear of main effects and two-factor interactions.".into(),
                listed => format!("Blocks are clear of main effects, and confounded with {listed}."),
            });
        }
    }

    /// Each run's block, and the columns that the blocks take. From several first choices it adds, one by one, the
    /// column that confounds the fewest effects of low order.
    pub fn blocks(&self, count: usize, named: &[(usize, usize)]) -> Option<(Vec<u32>, Vec<usize>)> {
        const MOST_STARTS: usize = 128;
        if count < 2 || !count.is_power_of_two() || count >= self.runs || self.runs > 2 << MOST_BASE {
            return None;
        }
        let mut products = self.products(4);
        named.iter().for_each(|(a, b)| products[1][self.columns[*a].bits ^ self.columns[*b].bits] += 1);
        let cost = |columns: &mut dyn Iterator<Item = usize>| {
            columns.fold([0; 4], |sum, bits| std::array::from_fn(|order| sum[order] + products[order + 1][bits]))
        };
        let grow = |first: usize| {
            let mut span = vec![0, first];
            while span.len() < count {
                let outside = (1..self.runs).filter(|bits| !span.contains(bits));
                let next = outside.min_by_key(|bits| cost(&mut span.iter().map(|known| known ^ bits)))?;
                span.extend(span.clone().iter().map(|known| known ^ next));
            }
            Some(span)
        };
        let starts = (1..self.runs).sorted_by_cached_key(|bits| cost(&mut [*bits].into_iter()));
        let starts = starts.take((1_000_000 / (self.runs * count)).clamp(1, MOST_STARTS));
        let span = starts.filter_map(grow).min_by_key(|span| cost(&mut span[1..].iter().copied()))?;
        let block =
            |run| (0..count.ilog2()).map(|bit| u32::from(Word::positive(span[1 << bit]).is_high(run)) << bit).sum();
        (cost(&mut span[1..].iter().copied())[0] == 0)
            .then(|| ((0..self.runs).map(block).collect(), span[1..].to_vec()))
    }
}

/// For every column, the fewest of the columns added so far that multiply to it.
struct Distances(Vec<Option<usize>>);

impl Distances {
    fn new(runs: usize) -> Self {
        Self((0..runs).map(|bits| (bits == 0).then_some(0)).collect())
    }

    /// Returns the column's distance before it was added.
    fn add(&mut self, column: usize) -> Option<usize> {
        let before = self.0.clone();
        for (bits, distance) in self.0.iter_mut().enumerate() {
            *distance = before[bits].into_iter().chain(before[bits ^ column].map(|rest| rest + 1)).min();
        }
        before[column]
    }
}
