//! One argument of a command, with its placeholders.

use crate::error::{Error, Result};
use crate::space::Factor;
use crate::study::Study;

const LITERAL_BRACES: &str = "for a brace itself, write `{{` or `}}`";

/// What a placeholder stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Factor(usize),
    Noise(usize),
    Seed,
    /// The trial's number.
    Trial,
}

impl Slot {
    pub fn factor(self, study: &Study) -> Option<&Factor> {
        match self {
            Self::Factor(at) => study.space.factors().get(at),
            Self::Noise(at) => study.outer.noise.factors().get(at),
            Self::Seed | Self::Trial => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Template {
    source: String,
    /// The text before the first placeholder.
    head: String,
    /// Each placeholder with the text after it.
    rest: Vec<(Slot, String)>,
}

impl Template {
    pub(super) fn parse(source: &str, slots: &[(&str, Slot)]) -> Result<Self> {
        let mut template = Self { source: source.into(), head: String::new(), rest: Vec::new() };
        let mut characters = source.chars();
        while let Some(character) = characters.next() {
            let after = characters.as_str();
            match character {
                '{' | '}' if after.starts_with(character) => drop(characters.next()),
                '{' => {
                    let unclosed = || Error::input("a `{` is never closed").help(LITERAL_BRACES);
                    let (name, after) = after.split_once('}').ok_or_else(unclosed)?;
                    template.rest.push((find_slot(name, source, slots)?, String::new()));
                    characters = after.chars();
                    continue;
                }
                '}' => return Err(Error::input("a `}` closes no placeholder").help(LITERAL_BRACES)),
                '\0' => return Err(Error::input("an argument cannot hold a NUL character")),
                _ => {}
            }
            template.rest.last_mut().map_or(&mut template.head, |(_, text)| text).push(character);
        }
        Ok(template)
    }

    /// The argument as the study file has it.
    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn slots(&self) -> impl Iterator<Item = Slot> + Clone {
        self.rest.iter().map(|(slot, _)| *slot)
    }

    /// The argument, unless one of its placeholders has no value.
    pub fn fill(&self, value: impl Fn(Slot) -> Option<String>) -> Option<String> {
        self.rest.iter().try_fold(self.head.clone(), |filled, (slot, text)| Some(filled + &value(*slot)? + text))
    }

    pub(super) fn starts_as_flag(&self) -> bool {
        self.head.starts_with('-') && self.head.parse::<f64>().is_err()
    }

    /// As `--rate`, whose value can only be the next argument.
    pub(super) fn is_bare_flag(&self) -> bool {
        self.starts_as_flag() && self.rest.is_empty() && !self.head.contains('=')
    }

    /// As `rate={rate}`.
    pub(super) fn is_assignment(&self) -> bool {
        self.head.contains('=')
    }
}

fn find_slot(name: &str, source: &str, slots: &[(&str, Slot)]) -> Result<Slot> {
    slots.iter().find(|(known, _)| *known == name).map(|(_, slot)| *slot).ok_or_else(|| {
        let error = Error::unknown("placeholder", name, slots.iter().map(|(known, _)| known));
        let is_code =
            name.is_empty() || name.contains(['"', '\'', '$', '(', ':']) || source.contains(&format!("${{{name}"));
        if is_code { error.help(LITERAL_BRACES) } else { error }
    })
}
