//! The study file's text, and the way from a key in it to a typed value or to a line.

use std::ops::Range;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::advice;
use crate::error::{Error, Result};

#[derive(Clone, Debug)]
pub struct Source {
    pub file: String,
    pub text: String,
}

/// A value of the file, with where it stands.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    source: &'a Source,
    value: &'a Spanned<DeValue<'a>>,
}

impl Source {
    /// Hands the parsed file to `read`, and shows any error of it at its line.
    pub fn read<T>(&self, read: impl FnOnce(Node<'_>) -> Result<T>) -> Result<T> {
        let table = DeTable::parse(&self.text).map_err(|error| self.explain(&error))?;
        let value = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
        let root = Node { source: self, value: &value };
        read(root).map_err(|error| match root.span_of(error.keys()) {
            Some(span) => error.placed(&self.file, &self.text, span),
            None => error,
        })
    }

    fn explain(&self, error: &toml::de::Error) -> Error {
        let (message, span) = (error.message(), error.span().unwrap_or(0..0));
        let found = self.text.get(span.clone()).unwrap_or_default();
        let line_start = self.text.get(..span.start).and_then(|before| before.rfind('\n')).map_or(0, |at| at + 1);
        let line = self.text[line_start..].lines().next().unwrap_or_default();
        // serde reports a wrong name only as text, with that name and then the valid ones in backticks.
        let mut names = message.split('`').skip(1).step_by(2);
        let explained = match (message.split(" `").next(), names.next()) {
            (Some("unknown field"), Some(name)) => {
                Error::unknown("key", name, names).advised(advice::for_key(name, line))
            }
            (Some("unknown variant"), Some(name)) => Error::unknown("choice", name, names),
            (Some("missing field"), Some("factors")) => Error::input("a study needs a [factors] section"),
            _ => Error::input(message).advised(advice::for_syntax(message, found, line)),
        };
        explained.placed(&self.file, &self.text, span)
    }
}

impl<'a> Node<'a> {
    pub fn get(self, key: &str) -> Option<Self> {
        self.value.get_ref().get(key).map(|value| Self { value, ..self })
    }

    pub fn is_table(self) -> bool {
        self.value.get_ref().is_table()
    }

    pub fn is_list(self) -> bool {
        self.value.get_ref().is_array()
    }

    /// A table's keys and values, in the file's order.
    pub fn entries(self) -> impl Iterator<Item = (&'a str, Self)> {
        let entries = self.value.get_ref().as_table().into_iter().flatten();
        entries.map(move |(key, value)| (&**key.get_ref(), Self { value, ..self }))
    }

    pub fn typed<T: DeserializeOwned>(self) -> Result<T> {
        T::deserialize(ValueDeserializer::from(self.value.clone())).map_err(|error| self.source.explain(&error))
    }

    /// Every real number at or below this value, with the text that it was typed as.
    pub fn spellings(self) -> Vec<(f64, String)> {
        match self.value.get_ref() {
            DeValue::Float(real) => {
                real.as_str().parse().map(|number| (number, real.as_str().into())).into_iter().collect()
            }
            DeValue::Array(list) => list.iter().flat_map(|value| Self { value, ..self }.spellings()).collect(),
            _ => self.entries().flat_map(|(_, node)| node.spellings()).collect(),
        }
    }

    /// The span of the deepest of these keys that the file has.
    fn span_of(self, keys: &[String]) -> Option<Range<usize>> {
        let (key, deeper) = keys.split_first()?;
        let value = match self.value.get_ref() {
            DeValue::Array(list) => list.get(key.parse::<usize>().ok()?)?,
            other => other.get(key.as_str())?,
        };
        Self { value, ..self }.span_of(deeper).or_else(|| Some(value.span()))
    }
}
