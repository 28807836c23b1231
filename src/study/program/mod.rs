//! A `[trial]` that is the user's own program.

mod template;
#[cfg(test)]
mod tests;

use std::time::Duration;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
pub use template::{Slot, Template};

use super::{Outer, SEED};
use crate::error::{Error, Result};
use crate::space::{Space, Value};

/// The placeholder for a trial's number, unless a factor has this name.
const TRIAL: &str = "trial";
const DEFAULT_GRACE: Duration = Duration::from_secs(5);
const LONGEST: Duration = Duration::from_secs(100 * 365 * 86_400);

/// A program that runs one trial, or a worker that answers many.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProgramSpec {
    /// The program and its arguments, run once per trial. `{name}` stands for a factor's value, or the `seed`.
    #[schemars(with = "Option<Vec<String>>")]
    pub command: Option<toml::Value>,
    /// A program that stays alive and answers trials as JSON lines.
    #[schemars(with = "Option<Vec<String>>")]
    pub worker: Option<toml::Value>,
    /// How long a trial may take, as "10m" or in seconds.
    pub timeout: Option<Value>,
    /// How long a trial has between SIGTERM and SIGKILL; "5s" by default.
    pub grace: Option<Value>,
    /// The time that a new worker gets on top of `timeout`, to load its data.
    pub startup: Option<Value>,
    /// How many more times a failed trial is tried.
    #[serde(default)]
    pub retries: u16,
    /// Files and folders that results depend on, besides those that the command names.
    #[serde(default)]
    pub inputs: Vec<String>,
    /// Files and folders that trials write, and whose changes are therefore no edit.
    #[serde(default)]
    pub outputs: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Program {
    /// The program, then its arguments.
    pub arguments: Vec<Template>,
    pub is_worker: bool,
    /// The environment variable of each value.
    pub variables: Vec<(String, Slot)>,
    pub timeout: Option<Duration>,
    pub grace: Duration,
    pub startup: Duration,
    pub retries: u16,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
}

impl Program {
    pub(super) fn new(spec: ProgramSpec, space: &Space, outer: &Outer) -> Result<Self> {
        let slots = slots(space, outer);
        let (key, listed) = match (&spec.command, &spec.worker) {
            (Some(command), None) => ("command", command),
            (None, Some(worker)) => ("worker", worker),
            (Some(_), Some(_)) => return Err(Error::input("give a `command` or a `worker`, not both").at("worker")),
            (None, None) => return Err(Error::input("[trial] needs a `command`, a `worker` or a `learner`")),
        };
        let is_worker = spec.worker.is_some();
        let arguments = read_arguments(listed, &slots).map_err(|error| error.at(key))?;
        check_placeholders(&arguments, is_worker, space).map_err(|error| error.at(key))?;
        if spec.startup.is_some() && !is_worker {
            return Err(Error::input("only a `worker` has a `startup` time").at("startup"));
        }
        Ok(Self {
            arguments,
            is_worker,
            variables: variables(&slots)?,
            timeout: read_timeout(spec.timeout.as_ref())?,
            grace: read_duration("grace", spec.grace.as_ref())?.unwrap_or(DEFAULT_GRACE),
            startup: read_duration("startup", spec.startup.as_ref())?.unwrap_or_default(),
            retries: spec.retries,
            inputs: spec.inputs,
            outputs: spec.outputs,
        })
    }

    /// The arguments with `value` filled in. One that names an inactive factor is left out, and with it its flag.
    pub fn fill(&self, value: impl Fn(Slot) -> Option<String>) -> Vec<String> {
        let mut filled = self.arguments.iter().map(|argument| argument.fill(&value)).collect_vec();
        for (at, flag) in self.arguments.iter().enumerate().skip(1).filter(|(_, argument)| argument.is_bare_flag()) {
            let after = self.arguments.iter().zip(&filled).skip(at + 1);
            let mut values = after.take_while(|(argument, _)| !argument.starts_as_flag());
            let Some((first, None)) = values.next() else { continue };
            // As in `--set a={a} b={b}`, where the flag goes on to serve the next assignment.
            let mut assignments = values.take_while(|(argument, _)| argument.is_assignment());
            if !(first.is_assignment() && assignments.any(|(_, value)| value.is_some())) && flag.source() != "--" {
                filled[at] = None;
            }
        }
        filled.into_iter().flatten().collect()
    }

    pub fn names(&self, slot: Slot) -> bool {
        self.arguments.iter().flat_map(Template::slots).contains(&slot)
    }
}

pub(super) fn read_timeout(given: Option<&Value>) -> Result<Option<Duration>> {
    match read_duration("timeout", given)? {
        Some(Duration::ZERO) => {
            Err(Error::input("a timeout must be above 0").help("leave it out for no limit").at("timeout"))
        }
        timeout => Ok(timeout),
    }
}

/// A length of time, given as text such as "1h 30m" or as seconds.
pub(super) fn read_duration(key: &str, given: Option<&Value>) -> Result<Option<Duration>> {
    let Some(given) = given else { return Ok(None) };
    let text = given.to_string();
    let duration = match text.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => spelled_duration(&text),
    };
    let wrong =
        || Error::input(format!("`{text}` is no length of time")).help(r#"write it as "90s", "10m" or "1h 30m""#);
    duration.map(|duration| Some(duration.min(LONGEST))).ok_or_else(|| wrong().at(key))
}

/// As "1h 30m", in either case: to the library, "30M" is thirty months.
pub(super) fn spelled_duration(text: &str) -> Option<Duration> {
    humantime::parse_duration(&text.to_lowercase()).ok()
}

fn slots<'a>(space: &'a Space, outer: &'a Outer) -> Vec<(&'a str, Slot)> {
    let factors = space.names().enumerate().map(|(at, name)| (name, Slot::Factor(at)));
    let noise = outer.noise.names().enumerate().map(|(at, name)| (name, Slot::Noise(at)));
    let mut slots = factors.chain(noise).chain([(SEED, Slot::Seed)]).collect_vec();
    if !slots.iter().any(|(name, _)| name.eq_ignore_ascii_case(TRIAL)) {
        slots.push((TRIAL, Slot::Trial));
    }
    slots
}

fn variables(slots: &[(&str, Slot)]) -> Result<Vec<(String, Slot)>> {
    let variable = |name: &str| format!("DOE_{}", name.to_uppercase().replace(|c: char| !c.is_alphanumeric(), "_"));
    if let Some((name, _)) = slots.iter().duplicates_by(|(name, _)| variable(name)).next() {
        let shared = variable(name);
        return Err(Error::input(format!("`{name}` and another factor would share the variable {shared}"))
            .help("rename one of them"));
    }
    Ok(slots.iter().map(|(name, slot)| (variable(name), *slot)).collect())
}

fn read_arguments(listed: &toml::Value, slots: &[(&str, Slot)]) -> Result<Vec<Template>> {
    let Some(list) = listed.as_array() else {
        let words = listed.as_str().and_then(shlex::split).unwrap_or_else(|| vec!["python".into(), "train.py".into()]);
        return Err(Error::input("a command is a list of arguments, as it runs without a shell")
            .help(format!("write {}, or [\"sh\", \"-c\", \"...\"] for a shell", toml::Value::from(words))));
    };
    let read = |argument: &toml::Value| match argument.as_str() {
        Some(text) => Template::parse(text, slots),
        None => Err(Error::input("an argument is text in quotes")),
    };
    let arguments: Vec<Template> =
        list.iter().enumerate().map(|(at, argument)| read(argument).map_err(|error| error.at(at))).try_collect()?;
    match arguments.first() {
        Some(program) if !program.source().trim().is_empty() => Ok(arguments),
        _ => Err(Error::input("the command is empty: it must start with a program")),
    }
}

fn check_placeholders(arguments: &[Template], is_worker: bool, space: &Space) -> Result<()> {
    for (at, argument) in arguments.iter().enumerate() {
        for slot in argument.slots() {
            let factor = if let Slot::Factor(position) = slot { space.factors().get(position) } else { None };
            if is_worker && factor.is_none_or(|factor| factor.varies() || factor.when.is_some()) {
                return Err(Error::input("a worker answers many trials, so its arguments can name only constants")
                    .help("it gets each trial's values as a JSON line")
                    .at(at));
            }
            if at == 0 && factor.is_some_and(|factor| factor.when.is_some()) {
                return Err(Error::input("the program itself cannot depend on a conditional factor").at(at));
            }
        }
    }
    Ok(())
}
