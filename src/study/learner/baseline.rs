//! Settings that only `[baseline]` names.

use super::settings::{LEARNER, is_setting};
use crate::error::Result;
use crate::learners::Learner;
use crate::space::{Factor, Settings, Space, Value};

/// The space with a factor for each setting of the baseline that has none. The design leaves such a factor to
/// its default, so the baseline's value tells its trials from all others.
pub fn make_room_for_baseline(space: &Space, given: &mut Settings) -> Result<Space> {
    prefix_inactive_settings(space, given);
    let unknown = given.keys().filter(|name| is_setting(name) && space.position(name).is_none());
    let added = unknown.map(|name| Factor::listed(name, [Value::Absent]));
    Space::new(space.factors().iter().cloned().chain(added).collect(), space.exclusions().to_vec())
}

/// A setting whose factor is for other learners gets the name of the baseline's learner in front.
fn prefix_inactive_settings(space: &Space, given: &mut Settings) {
    let Some(learner) = given.get(LEARNER).and_then(|name| Learner::named(name.as_str()?).ok()) else { return };
    let value = |factor: &Factor| given.get(&factor.name).unwrap_or(&factor.levels[0]).clone();
    let values: Vec<Value> = space.factors().iter().map(value).collect();
    for name in learner.settings() {
        if space.position(name).is_some_and(|at| !space.is_active(at, &values))
            && let Some(value) = given.shift_remove(name)
        {
            given.insert(format!("{learner}_{name}"), value);
        }
    }
}
