//! A trial's values as the program gets them, and as the user is shown them.

use std::borrow::Cow;

use itertools::Itertools;

use crate::history::Job;
use crate::space::{Factor, Space, Value};
use crate::study::{Program, SEED, Slot, Study};

/// The value as the user typed it, unless its factor is inactive.
pub fn spell(study: &Study, job: &Job, slot: Slot) -> Option<String> {
    let spell_in = |space: &Space, values: &[Value], at: usize| {
        let value = values.get(at).filter(|value| !value.is_absent())?;
        Some(space.factors().get(at)?.spell(value))
    };
    match slot {
        Slot::Factor(at) => spell_in(&study.space, &job.trial.config, at),
        Slot::Noise(at) => spell_in(&study.outer.noise, &job.trial.point.noise, at),
        Slot::Seed => Some(job.trial.point.seed.to_string()),
        Slot::Trial => Some(job.id.to_string()),
    }
}

/// The JSON line that asks a worker for this trial.
pub fn request(study: &Study, job: &Job) -> String {
    let (factors, noise) =
        (study.space.settings(&job.trial.config), study.outer.noise.settings(&job.trial.point.noise));
    serde_json::json!({ "id": job.id, "seed": job.trial.point.seed, "factors": factors, "noise": noise }).to_string()
}

/// What to type in a shell to run this trial again.
pub fn command_line(study: &Study, program: &Program, job: &Job) -> String {
    let command = program.fill(|slot| spell(study, job, slot)).iter().map(|argument| quote(argument)).join(" ");
    if program.is_worker {
        return format!("echo {} | {command}", quote(&request(study, job)));
    }
    let unnamed = program.variables.iter().filter(|(_, slot)| *slot != Slot::Trial && !program.names(*slot));
    let assignments = unnamed.filter_map(|(name, slot)| Some(format!("{name}={}", quote(&spell(study, job, *slot)?))));
    assignments.chain([command]).join(" ")
}

pub fn notes(study: &Study, program: &Program) -> Vec<String> {
    let name = |slot: Slot| match slot {
        Slot::Factor(_) | Slot::Noise(_) => slot.factor(study).map(|factor| factor.name.as_str()),
        Slot::Seed => Some(SEED),
        Slot::Trial => None,
    };
    let unnamed = program.variables.iter().filter(|(_, slot)| !program.is_worker && !program.names(*slot));
    let (names, variables): (Vec<_>, Vec<_>) =
        unnamed.filter_map(|(variable, slot)| Some((name(*slot)?, variable.as_str()))).unzip();
    let mut notes = Vec::new();
    if !names.is_empty() {
        let (names, variables) = (names.join(", "), variables.join(", "));
        notes.push(format!(
            "The command does not name {names}; the program must read {variables} from its environment."
        ));
    }
    for argument in program.arguments.iter().filter(|argument| !argument.slots().all_equal()) {
        let conditional = argument.slots().filter_map(|slot| slot.factor(study)).find(|factor| factor.when.is_some());
        notes.extend(conditional.map(|Factor { name, .. }| {
            format!("Where {name} is inactive, all of `{}` is left out, its other values too.", argument.source())
        }));
    }
    notes
}

fn quote(word: &str) -> Cow<'_, str> {
    // `shlex` would quote `--rate=0.1` too, which is harder to read.
    let is_plain =
        !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_=./:,+@".contains(&byte));
    if is_plain { word.into() } else { shlex::try_quote(word).unwrap_or(word.into()) }
}
