//! From factors to a learner and its settings.

use itertools::Itertools;

use super::LearnerTrial;
use crate::error::{Error, Result};
use crate::learners::Learner;
use crate::numerics::random::stream;
use crate::space::{Config, Factor, SUBSAMPLE_SIZE, Settings, Space, Value};

/// The key of `[trial]`, or the factor, that names the learner.
pub const LEARNER: &str = "learner";

impl LearnerTrial {
    /// The learner of a configuration, and the settings that are not left to their defaults.
    pub fn model(&self, space: &Space, values: &[Value]) -> Result<(Learner, Settings)> {
        let learner = match (self.fixed, space.position(LEARNER).map(|at| &values[at])) {
            (Some(learner), _) => learner,
            (None, Some(Value::Absent) | None) => return Err(Error::input("a value for `learner` is missing")),
            (None, Some(name)) => Learner::named(&name.to_string()).map_err(|error| error.at(LEARNER))?,
        };
        let mut settings = Settings::new();
        for (name, value) in space.names().zip(values).filter(|(name, value)| is_setting(name) && !value.is_absent()) {
            let setting = setting_name(learner, name);
            if settings.insert(setting.into(), value.clone()).is_some() {
                return Err(Error::input(format!("two factors set `{setting}` of learner `{learner}`")).at(name));
            }
        }
        Ok((learner, settings))
    }

    /// The learners that the study's factors may choose.
    pub fn learners(&self, space: &Space) -> Result<Vec<Learner>> {
        let levels = space.position(LEARNER).into_iter().flat_map(|at| &space.factors()[at].levels);
        let named = levels.map(|level| Learner::named(&level.to_string()).map_err(|error| error.at(LEARNER)));
        self.fixed.map(Ok).into_iter().chain(named).collect()
    }

    /// Errors point at the factor that is at fault.
    pub(in crate::study) fn check_config(&self, space: &Space, values: &[Value]) -> Result<()> {
        let (learner, settings) = self.model(space, values)?;
        let refusal = learner.check_all(&settings).err();
        for (name, value) in space.names().zip(values).filter(|(_, value)| !value.is_absent()) {
            if name == SUBSAMPLE_SIZE && !value.as_f64().is_some_and(|share| share > 0.0 && share <= 1.0) {
                let message = format!("`{name}` is a share of the training rows, above 0 and up to 1, not `{value}`");
                return Err(Error::input(message).at(name));
            }
            if refusal.is_some() && is_setting(name) {
                let checked = learner.check(setting_name(learner, name), value);
                checked.map_err(|error| self.suggest_condition(error, space, learner, name).at(name))?;
            }
        }
        refusal.map_or(Ok(()), Err)
    }

    /// Checks every level and bound of every factor, with every learner under which it is active.
    pub(super) fn check_factors(&self, space: &Space) -> Result<()> {
        // Enough random surroundings to meet any likely `when`. What they miss is refused by the trial itself.
        const SURROUNDINGS: usize = 64;
        let mut draws = stream(0, "check");
        let mut draw = || space.factors().iter().map(|factor| factor.sample(&mut draws)).collect_vec();
        let mut surroundings = (0..SURROUNDINGS).map(|_| draw()).collect_vec();
        for learner in self.learners(space)? {
            if let Some(at) = space.position(LEARNER) {
                surroundings.iter_mut().for_each(|values| values[at] = learner.name().into());
            }
            let valid: Vec<Config> = surroundings.iter().filter_map(|values| space.config(values.clone())).collect();
            for (at, factor) in space.factors().iter().enumerate() {
                let Some(config) = valid.iter().find(|config| !config[at].is_absent()) else { continue };
                for value in telling_values(factor) {
                    let mut values = config.to_vec();
                    values[at] = value;
                    space.config(values).iter().try_for_each(|config| self.check_config(space, config))?;
                }
            }
        }
        Ok(())
    }

    /// A setting that only some of the study's learners have needs a `when`.
    fn suggest_condition(&self, error: Error, space: &Space, learner: Learner, name: &str) -> Error {
        let has_it = |learner: &Learner| learner.settings().contains(&setting_name(*learner, name));
        let owners = self.learners(space).unwrap_or_default().into_iter().filter(has_it).collect_vec();
        if owners.is_empty() || has_it(&learner) {
            return error;
        }
        let when = owners.iter().map(|owner| format!("learner == \"{owner}\"")).join(" or ");
        let known = learner.settings().join(", ");
        error.help(format!("give the factor `when = '{when}'`. The settings of `{learner}` are {known}"))
    }
}

pub(super) fn is_setting(factor: &str) -> bool {
    factor != LEARNER && factor != SUBSAMPLE_SIZE
}

/// A factor may put its learner's name first, as `svm_C`, so that two learners can have ranges of their own.
fn setting_name(learner: Learner, factor: &str) -> &str {
    factor.strip_prefix(learner.name()).and_then(|rest| rest.strip_prefix('_')).unwrap_or(factor)
}

/// The levels and, where a search may leave them, the bounds and a value that is unlikely to be whole by chance.
fn telling_values(factor: &Factor) -> impl Iterator<Item = Value> {
    let (low, high) = factor.unit_bounds();
    let units = factor.limits.iter().flat_map(move |_| [low, high, std::f64::consts::FRAC_1_PI]);
    factor.levels.iter().cloned().chain(units.map(|unit| factor.at_unit(unit)))
}
