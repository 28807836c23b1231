//! The valid combinations of the factors' levels, numbered without being listed.

use itertools::{Either, Itertools};
use rand::RngExt;

use super::shuffled;
use crate::error::{Error, Result};
use crate::numerics::random::{Stream, stream};
use crate::space::{Condition, Config, Space, Value};

/// How many combinations of factors that conditions tie together are looked at, to list the valid ones.
const MOST_VISITS: usize = 1 << 18;
/// The most combinations that are gone through one by one.
const MOST_SLOTS: u64 = 2_000_000_000;
/// How many random draws may be invalid in a row before nothing is taken to be valid.
const MOST_DRAWS: usize = 100_000;

/// A product of groups of factors, where no condition spans two groups.
///
/// A combination is held as codes: for each factor the position of its level, or [`Grid::ABSENT`].
#[derive(Clone, Debug)]
pub struct Grid {
    space: Space,
    groups: Vec<Group>,
    /// Some conditions tie too many factors to list, so each combination is checked when it is read.
    unchecked: bool,
}

#[derive(Clone, Debug)]
struct Group {
    factors: Vec<usize>,
    /// The codes of these factors, one combination after another.
    codes: Vec<u32>,
    count: u64,
}

impl Group {
    fn write(&self, combination: u64, codes: &mut [u32]) {
        let own = &self.codes[combination as usize * self.factors.len()..];
        self.factors.iter().zip(own).for_each(|(at, code)| codes[*at] = *code);
    }
}

impl Grid {
    /// The code of an inactive factor.
    pub const ABSENT: u32 = u32::MAX;

    pub fn new(space: &Space) -> Result<Self> {
        let mut grid = Self { space: space.clone(), groups: Vec::new(), unchecked: false };
        for factors in tied_factors(space) {
            if let Some(codes) = Lister::list(space, &factors) {
                grid.groups.push(Group { count: (codes.len() / factors.len()) as u64, factors, codes });
                continue;
            }
            grid.unchecked = true;
            grid.groups.extend(factors.into_iter().map(|at| {
                let count = space.factors()[at].levels.len();
                Group { factors: vec![at], codes: (0..count as u32).collect(), count: count as u64 }
            }));
        }
        if grid.slots() == Some(0) || grid.draws(&mut stream(0, "grid")).next().is_none() {
            return Err(Error::input("`exclude` rules out every combination, or nearly so").at("exclude"));
        }
        Ok(grid)
    }

    pub fn space(&self) -> &Space {
        &self.space
    }

    /// How many numbers `decode` takes, unless they are too many to hold.
    pub fn slots(&self) -> Option<u64> {
        self.groups.iter().try_fold(1u64, |slots, group| slots.checked_mul(group.count))
    }

    /// Writes the combination that has this number, and says whether it is a valid one.
    pub fn decode(&self, mut slot: u64, codes: &mut [u32]) -> bool {
        for group in &self.groups {
            group.write(slot % group.count, codes);
            slot /= group.count;
        }
        if !self.unchecked {
            return true;
        }
        // Of the slots that differ only in inactive factors, the one with their first levels counts.
        let before = codes.to_vec();
        self.settle(codes) && before.iter().zip(codes).all(|(before, after)| before == after || *before == 0)
    }

    /// The exact number of valid combinations.
    pub fn count(&self) -> Result<u64> {
        match self.slots() {
            Some(slots @ ..=MOST_SLOTS) if !self.unchecked => Ok(slots),
            Some(slots) if slots <= MOST_SLOTS / 20 => Ok(self.valid(0..slots).count() as u64),
            _ => Err(Error::input(format!("a full factorial of about {:.1e} combinations is too large", self.size()))
                .help("set `runs` or `budget` under [design], without `kind = \"full-factorial\"`")
                .at("kind")),
        }
    }

    /// The number of valid combinations, estimated from a sample where counting would be slow.
    pub fn size(&self) -> f64 {
        const SAMPLE: usize = 20_000;
        let slots: f64 = self.groups.iter().map(|group| group.count as f64).product();
        if !self.unchecked {
            return slots;
        }
        if slots <= 2e6 {
            return self.valid(0..slots as u64).count() as f64;
        }
        let mut stream = stream(0, "grid");
        let weight = |_| {
            let mut codes = self.draw(&mut stream);
            let before = codes.clone();
            let is_valid = self.settle(&mut codes);
            let blanked = self.space.factors().iter().zip(before.iter().zip(&codes)).filter(|(_, (a, b))| a != b);
            f64::from(is_valid) / blanked.map(|(factor, _)| factor.levels.len() as f64).product::<f64>()
        };
        ((0..SAMPLE).map(weight).sum::<f64>().max(0.5) / SAMPLE as f64 * slots).round()
    }

    /// The valid configurations in standard order, where the first factor changes fastest.
    pub fn configs(&self) -> impl Iterator<Item = Config> {
        self.valid(0..self.slots().unwrap_or(u64::MAX)).map(|codes| self.values(&codes).into())
    }

    fn valid(&self, slots: impl Iterator<Item = u64>) -> impl Iterator<Item = Vec<u32>> {
        let mut codes = vec![0; self.space.factors().len()];
        slots.filter_map(move |slot| if self.decode(slot, &mut codes) { Some(codes.clone()) } else { None })
    }

    /// Valid combinations at random: each once where they can be numbered, else as independent draws.
    pub fn draws<'a>(&'a self, stream: &'a mut Stream) -> impl Iterator<Item = Vec<u32>> + 'a {
        match self.slots() {
            Some(slots) if !self.unchecked || slots <= 1 << 22 => Either::Left(self.valid(shuffled(slots, stream))),
            _ => Either::Right(std::iter::from_fn(move || {
                (0..MOST_DRAWS).find_map(|_| {
                    let mut codes = self.draw(stream);
                    self.settle(&mut codes).then_some(codes)
                })
            })),
        }
    }

    fn draw(&self, stream: &mut Stream) -> Vec<u32> {
        let mut codes = vec![0; self.space.factors().len()];
        self.groups.iter().for_each(|group| group.write(stream.random_range(0..group.count), &mut codes));
        codes
    }

    /// Blanks the inactive factors, and says whether the combination escapes every `exclude`.
    pub fn settle(&self, codes: &mut [u32]) -> bool {
        if !self.space.has_conditions() {
            return true;
        }
        let mut values = self.values(codes);
        let is_valid = self.space.settle(&mut values);
        codes.iter_mut().zip(&values).filter(|(_, value)| value.is_absent()).for_each(|(code, _)| *code = Self::ABSENT);
        is_valid
    }

    /// Gives each inactive factor a level at random, for a change that may make it active.
    pub fn fill_absent(&self, codes: &mut [u32], stream: &mut Stream) {
        for (code, factor) in codes.iter_mut().zip(self.space.factors()).filter(|(code, _)| **code == Self::ABSENT) {
            *code = stream.random_range(0..factor.levels.len() as u32);
        }
    }

    pub fn values(&self, codes: &[u32]) -> Vec<Value> {
        let levels = self.space.factors().iter().zip(codes).map(|(factor, code)| factor.levels.get(*code as usize));
        levels.map(|level| level.cloned().unwrap_or(Value::Absent)).collect()
    }

    /// The codes of a configuration, unless it is off the levels.
    pub fn codes(&self, config: &[Value]) -> Option<Vec<u32>> {
        let codes = self.space.factors().iter().zip(config).map(|(factor, value)| match value {
            Value::Absent => Some(Self::ABSENT),
            _ => factor.level_index(value).map(|level| level as u32),
        });
        codes.collect()
    }
}

/// The factors in sets that conditions tie together, each factor after those that its `when` reads.
fn tied_factors(space: &Space) -> Vec<Vec<usize>> {
    let count = space.factors().len();
    let reads = |at: usize| space.factors()[at].when.as_ref().map_or(&[][..], Condition::reads);
    let whens = (0..count).map(|at| [&[at], reads(at)].concat());
    let mut set_of = (0..count).collect_vec();
    for tied in whens.chain(space.exclusions().iter().map(|condition| condition.reads().to_vec())) {
        let sets = tied.iter().map(|at| set_of[*at]).sorted().dedup().collect_vec();
        if sets.len() > 1 {
            set_of.iter_mut().filter(|set| sets.contains(set)).for_each(|set| *set = sets[0]);
        }
    }
    let (mut order, mut is_placed) = (Vec::new(), vec![false; count]);
    while order.len() < count {
        for at in 0..count {
            if !is_placed[at] && reads(at).iter().all(|read| is_placed[*read]) {
                is_placed[at] = true;
                order.push(at);
            }
        }
    }
    order.sort_by_key(|at| set_of[*at]);
    order.chunk_by(|a, b| set_of[*a] == set_of[*b]).map(<[usize]>::to_vec).collect()
}

/// Goes through the combinations of some tied factors, without branching on the inactive ones.
struct Lister<'a> {
    space: &'a Space,
    factors: &'a [usize],
    exclusions: Vec<&'a Condition>,
    values: Vec<Value>,
    codes: Vec<u32>,
    listed: Vec<u32>,
    visits: usize,
}

impl<'a> Lister<'a> {
    fn list(space: &'a Space, factors: &'a [usize]) -> Option<Vec<u32>> {
        let always_active = factors.iter().map(|at| &space.factors()[*at]).filter(|factor| factor.when.is_none());
        if always_active.map(|factor| factor.levels.len() as f64).product::<f64>() > MOST_VISITS as f64 {
            return None;
        }
        let is_own = |condition: &&Condition| condition.reads().iter().all(|read| factors.contains(read));
        let exclusions = space.exclusions().iter().filter(is_own).collect();
        let values = vec![Value::Absent; space.factors().len()];
        let mut lister = Self { space, factors, exclusions, values, codes: Vec::new(), listed: Vec::new(), visits: 0 };
        lister.descend().map(|()| lister.listed)
    }

    fn descend(&mut self) -> Option<()> {
        let Some(&at) = self.factors.get(self.codes.len()) else {
            if !self.exclusions.iter().any(|condition| condition.holds(&self.values)) {
                self.listed.extend(&self.codes);
            }
            self.visits += 1;
            return (self.visits <= MOST_VISITS && self.listed.len() <= 32 * MOST_VISITS).then_some(());
        };
        if !self.space.is_active(at, &self.values) {
            return self.descend_with(at, Grid::ABSENT, Value::Absent);
        }
        let levels = &self.space.factors()[at].levels;
        (0..).zip(levels).try_for_each(|(code, level)| self.descend_with(at, code, level.clone()))
    }

    fn descend_with(&mut self, at: usize, code: u32, value: Value) -> Option<()> {
        self.values[at] = value;
        self.codes.push(code);
        self.descend()?;
        self.codes.pop().map(drop)
    }
}
