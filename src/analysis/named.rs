//! A configuration together with its factors' names.

use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::space::{Config, Factor, Settings, Space, Value};
use crate::study::{quoted, spell_key};

/// A configuration that knows its factors. In JSON it is `{name: value}`, with `null` for an inactive factor.
#[derive(Clone)]
pub struct Named {
    space: Arc<Space>,
    pub(crate) config: Config,
}

impl Named {
    pub(crate) fn new(space: &Arc<Space>, config: Config) -> Self {
        Self { space: space.clone(), config }
    }

    /// Every factor's value by name, inactive ones included.
    pub fn settings(&self) -> Settings {
        self.space.settings(&self.config)
    }

    /// The active, varying factors with their values as the user typed them.
    pub fn spelled(&self) -> impl Iterator<Item = (&str, String)> {
        self.space.spelled(&self.config)
    }

    /// `name=value` for each active, varying factor.
    pub fn text(&self) -> String {
        self.space.describe(&self.config)
    }

    /// A line `name = value` for each active factor, constants included.
    pub fn toml(&self) -> String {
        let line = |(factor, value): (&Factor, &Value)| {
            format!("{} = {}\n", spell_key(&factor.name), value.as_str().map_or_else(|| factor.spell(value), quoted))
        };
        let settings = self.space.factors().iter().zip(self.config.iter());
        settings.filter(|(_, value)| !value.is_absent()).map(line).collect()
    }
}

impl Serialize for Named {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.space.names().zip(self.config.iter()))
    }
}

impl fmt::Debug for Named {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text())
    }
}
