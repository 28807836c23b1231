//! Reads `[baseline]`.

use super::Procedure;
use super::learner::make_room_for_baseline;
use crate::error::{Error, Result};
use crate::space::{Config, Factor, Settings, Space, Value};

/// A baseline may lie off the levels, as it is what the user runs today. That of a learner may also name
/// settings that are no factors, which are then added to the `space`.
pub fn read_baseline(mut given: Settings, space: &mut Space, procedure: Option<&Procedure>) -> Result<Config> {
    let Some(Procedure::Learner(learner)) = procedure else { return arrange(&given, space, false) };
    *space = make_room_for_baseline(space, &mut given)?;
    let config = arrange(&given, space, true)?;
    learner.check_config(space, &config).map(|()| config)
}

/// Where the trial `has_defaults`, a factor that is left out stays absent, and the trial fills it in.
fn arrange(given: &Settings, space: &Space, has_defaults: bool) -> Result<Config> {
    let constant = |factor: &Factor| if factor.varies() { Value::Absent } else { factor.levels[0].clone() };
    let mut values: Vec<Value> = space.factors().iter().map(constant).collect();
    for (name, value) in given {
        let at = space.find(name).map_err(|error| error.at(name))?;
        let factor = &space.factors()[at];
        if factor.is_numeric() && value.as_f64().is_none() && !has_defaults {
            return Err(Error::input(format!("factor `{name}` takes a number")).at(name));
        }
        let is_misspelt = |level: &&Value| {
            level.as_str().zip(value.as_str()).is_some_and(|(level, given)| level.eq_ignore_ascii_case(given.trim()))
        };
        if let Some(level) = factor.levels.iter().find(is_misspelt).filter(|_| !factor.levels.contains(value)) {
            return Err(Error::input(format!("`{value}` is no level of `{name}`, but `{level}` is")).at(name));
        }
        values[at] = factor.as_level(value.clone());
    }
    space.settle(&mut values);
    let missing = space.names().enumerate().find(|(at, _)| values[*at].is_absent() && space.is_active(*at, &values));
    match missing {
        Some((_, name)) if !has_defaults => Err(Error::input(format!("the baseline needs a value for `{name}`"))),
        _ => Ok(values.into()),
    }
}
