//! The files that a command names, itself or through its scripts.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use itertools::Itertools;

use super::mentions::{self, Mention, Role};
use super::outputs::Outputs;
use crate::study::{Program, Slot, Study, Template};

/// Stands for a value that is not filled in. No path holds it.
const UNKNOWN: &str = "\0";
const MOST_LEVELS: usize = 100;
const MOST_SCRIPTS: usize = 1000;
/// Anything larger is a compiled program or generated code.
const LARGEST_SCRIPT: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub struct Named {
    pub role: Role,
    /// Only trials at some level name it, as with `data/{set}.csv`.
    pub is_by_level: bool,
}

impl Named {
    /// An empty file is more likely made for trials to write to, and devices and pipes have no length.
    pub fn is_readable(&self, path: &Path) -> bool {
        path.metadata().is_ok_and(|file| file.is_file() && (file.len() > 0 || self.role == Role::Script))
    }
}

/// Every name that may be of a file that trials read, whether or not there is such a file.
pub fn named_files(study: &Study, program: &Program, outputs: &Outputs) -> BTreeMap<String, Named> {
    let mut unseen = in_command(study, program);
    let (mut files, mut scripts) = (BTreeMap::<String, Named>::new(), 0);
    while let Some(((name, role), is_by_level)) = unseen.pop() {
        let name = name.trim_start_matches("./");
        if name.is_empty() || name.contains(UNKNOWN) || outputs.holds(name) || is_of_the_tool(study, name) {
            continue;
        }
        let known = files.entry(name.into()).or_insert(Named { role: Role::Product, is_by_level });
        if role == Role::Script && known.role != Role::Script && scripts < MOST_SCRIPTS {
            scripts += 1;
            unseen.extend(in_script(study.folder(), name).into_iter().map(|mention| (mention, false)));
        }
        *known = Named { role: known.role.max(role), is_by_level: known.is_by_level && is_by_level };
    }
    files
}

fn in_command(study: &Study, program: &Program) -> Vec<(Mention, bool)> {
    let mut found = Vec::new();
    let programs = program.arguments.iter().take(1).flat_map(|argument| spellings(study, argument));
    found.extend(programs.filter(|text| text.contains('/')).map(|text| ((text, Role::Script), false)));
    for (previous, argument) in program.arguments.iter().tuple_windows() {
        let is_by_level = argument.slots().next().is_some();
        for text in spellings(study, argument) {
            found.extend(mentions::in_argument(previous.source(), &text).into_iter().map(|name| (name, is_by_level)));
        }
    }
    found
}

/// A script may name a file from where trials run, or from any folder on the way to itself.
fn in_script(folder: &Path, script: &str) -> Vec<Mention> {
    let path = folder.join(script);
    let is_text = path.metadata().is_ok_and(|file| file.is_file() && file.len() <= LARGEST_SCRIPT);
    let text = is_text.then(|| fs::read_to_string(path).ok()).flatten().unwrap_or_default();
    let named = mentions::in_script(script, &text);
    let imported = mentions::imports(script, &text).into_iter().map(|name| (name, Role::Script));
    let candidates = named.iter().cloned().chain(imported).unique();
    let nearby =
        candidates.cartesian_product(Path::new(script).ancestors().skip(1)).filter_map(|((name, role), base)| {
            let name = base.join(name.trim_start_matches("./"));
            folder.join(&name).is_file().then(|| (name.to_string_lossy().into_owned(), role))
        });
    nearby.chain(named.iter().cloned()).collect()
}

/// The argument at each level of each factor in it that is listed by name, as in `data/{set}.csv`.
fn spellings(study: &Study, argument: &Template) -> Vec<String> {
    let names = |slot: Slot| {
        let levels = slot.factor(study).into_iter().flat_map(|factor| &factor.levels);
        levels.filter_map(|level| level.as_str()).take(MOST_LEVELS)
    };
    let with = |chosen: Option<(Slot, &str)>| {
        argument.fill(|slot| {
            let only = names(slot).exactly_one().ok();
            Some(chosen.filter(|(which, _)| *which == slot).map(|(_, name)| name).or(only).unwrap_or(UNKNOWN).into())
        })
    };
    let choices = argument.slots().unique().flat_map(|slot| names(slot).map(move |name| Some((slot, name))));
    choices.chain([None]).filter_map(with).collect()
}

/// The study file is edited to add levels, and `/dev/stderr` leads to wherever this tool's own output goes.
fn is_of_the_tool(study: &Study, name: &str) -> bool {
    let path = study.folder().join(name);
    let is_same = |other: &Path| {
        path.canonicalize().is_ok_and(|path| other.canonicalize().is_ok_and(|other| path.starts_with(other)))
    };
    ["/dev/std", "/dev/fd/", "/proc/", "/sys/"].iter().any(|start| name.starts_with(start))
        || is_same(study.path())
        || is_same(&study.results_folder())
}
