//! Factors, their values, and the configurations that are valid.

mod condition;
mod factor;
mod grammar;
mod value;

use std::sync::Arc;

pub use condition::Condition;
pub use factor::{Bell, Factor, Kind, Limits, Scale};
use indexmap::IndexMap;
pub use value::Value;

use crate::error::{Error, Result};
use crate::numerics::random::Stream;

/// One value per factor of a `Space`, in its order.
pub type Config = Arc<[Value]>;

/// Values by factor name, as users and files see a configuration.
pub type Settings = IndexMap<String, Value>;

/// A factor of this name is the share of the data that a trial uses. It is no setting to choose:
/// results are compared within each size, and the recommendation is at the largest.
pub const SUBSAMPLE_SIZE: &str = "subsample_size";

#[derive(Clone, Debug, Default)]
pub struct Space {
    factors: Vec<Factor>,
    exclude: Vec<Condition>,
    /// The conditional factors, each after those that its `when` reads.
    conditional: Vec<usize>,
}

impl Space {
    /// Factors that have no `when`, all of whose combinations are valid.
    pub fn plain(factors: Vec<Factor>) -> Self {
        Self { factors, ..Self::default() }
    }

    pub fn new(factors: Vec<Factor>, exclude: Vec<Condition>) -> Result<Self> {
        let mut waiting: Vec<usize> = (0..factors.len()).filter(|at| factors[*at].when.is_some()).collect();
        let mut conditional = Vec::new();
        while let Some(&first) = waiting.first() {
            let blocked =
                |at: &usize| factors[*at].when.iter().flat_map(Condition::reads).any(|read| waiting.contains(read));
            let (later, ready): (Vec<usize>, Vec<usize>) = waiting.iter().partition(|at| blocked(at));
            if ready.is_empty() {
                let name = &factors[first].name;
                return Err(Error::input(format!("the `when` of factor `{name}` depends on a circle of conditions"))
                    .at("when")
                    .at(name));
            }
            conditional.extend(ready);
            waiting = later;
        }
        Ok(Self { factors, exclude, conditional })
    }

    /// The same conditions over other levels: `change` gets each factor with its position.
    pub fn with_levels(&self, mut change: impl FnMut(usize, &mut Factor)) -> Self {
        let mut space = self.clone();
        space.factors.iter_mut().enumerate().for_each(|(at, factor)| change(at, factor));
        space
    }

    pub fn factors(&self) -> &[Factor] {
        &self.factors
    }

    /// The factors that are not constants, with their positions.
    pub fn varying(&self) -> impl Iterator<Item = (usize, &Factor)> + Clone {
        self.factors.iter().enumerate().filter(|(_, factor)| factor.varies())
    }

    pub fn varying_names(&self) -> Vec<&str> {
        self.varying().map(|(_, factor)| factor.name.as_str()).collect()
    }

    pub fn exclusions(&self) -> &[Condition] {
        &self.exclude
    }

    /// Whether any `when` or `exclude` cuts down the combinations.
    pub fn has_conditions(&self) -> bool {
        !self.exclude.is_empty() || !self.conditional.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.factors.iter().map(|factor| factor.name.as_str())
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.names().position(|known| known == name)
    }

    /// The position of a factor that the user named.
    pub fn find(&self, name: &str) -> Result<usize> {
        self.position(name).ok_or_else(|| Error::unknown("factor", name, self.names()))
    }

    /// Blanks the factors whose `when` is false, and says whether the result escapes every `exclude`.
    pub fn settle(&self, values: &mut [Value]) -> bool {
        for &at in &self.conditional {
            if !self.is_active(at, values) {
                values[at] = Value::Absent;
            }
        }
        !self.exclude.iter().any(|condition| condition.holds(values))
    }

    /// The configuration that a value for every factor amounts to, unless it is excluded.
    pub fn config(&self, mut values: Vec<Value>) -> Option<Config> {
        self.settle(&mut values).then(|| values.into())
    }

    pub fn is_active(&self, at: usize, values: &[Value]) -> bool {
        self.factors[at].when.as_ref().is_none_or(|when| when.holds(values))
    }

    /// Whether a search may choose this configuration.
    pub fn admits(&self, values: &[Value]) -> bool {
        let fits = |(at, (factor, value)): (usize, (&Factor, &Value))| {
            if self.is_active(at, values) { factor.admits(value) } else { value.is_absent() }
        };
        self.factors.iter().zip(values).enumerate().all(fits)
            && !self.exclude.iter().any(|condition| condition.holds(values))
    }

    /// A random valid configuration, unless nearly all are excluded.
    pub fn sample(&self, stream: &mut Stream) -> Option<Config> {
        const MOST_DRAWS: usize = 100_000;
        (0..MOST_DRAWS).find_map(|_| self.config(self.factors.iter().map(|factor| factor.sample(stream)).collect()))
    }

    /// Every factor's value by name, absent ones included.
    pub fn settings(&self, values: &[Value]) -> Settings {
        self.names().map(String::from).zip(values.iter().cloned()).collect()
    }

    /// The values of `settings` in this space's order, unless one that is set names no factor.
    pub fn arrange(&self, settings: &Settings) -> Option<Config> {
        let value =
            |factor: &Factor| settings.get(&factor.name).map_or(Value::Absent, |value| factor.as_level(value.clone()));
        let config: Config = self.factors.iter().map(value).collect();
        let count = |values: &mut dyn Iterator<Item = &Value>| values.filter(|value| !value.is_absent()).count();
        (count(&mut config.iter()) == count(&mut settings.values())).then_some(config)
    }

    /// The values that set a configuration apart, as the user typed them: those of the active, varying factors, and
    /// any that only a baseline has.
    pub fn spelled<'a>(&'a self, values: &'a [Value]) -> impl Iterator<Item = (&'a str, String)> {
        let tells = |(factor, value): &(&Factor, &Value)| {
            !value.is_absent() && (factor.varies() || factor.levels.first() != Some(value))
        };
        self.factors.iter().zip(values).filter(tells).map(|(factor, value)| (&*factor.name, factor.spell(value)))
    }

    /// Those values as `name=value`, for messages.
    pub fn describe(&self, values: &[Value]) -> String {
        self.spelled(values).map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" ")
    }
}
