//! What a program's results depend on: its command, and the files that it reads.

mod contents;
mod mentions;
mod named;
mod observed;
mod outputs;
mod watched;

use contents::Contents;
pub use contents::digest;
use itertools::Itertools;
use named::named_files;
pub use observed::{Change, observe};
use outputs::Outputs;

use crate::error::{Error, Result};
use crate::history::Measure;
use crate::study::{Program, Study, Template};

const COMMAND: &str = "the command";
const MOST_OUTPUTS_SHOWN: usize = 5;

pub fn measure(study: &Study, program: &Program, earlier: Option<&Measure>) -> Result<Measure> {
    let command = command_text(program);
    // A part stays as it was unless it is measured again, so a file that proves to be an output is no change.
    let mut measure = earlier.filter(|earlier| earlier.get(COMMAND) == Some(&command)).cloned().unwrap_or_default();
    for (name, named) in named_files(study, program, &Outputs::load(study, program)) {
        let path = study.folder().join(&name);
        match named.is_readable(&path).then(|| digest(&path).ok()).flatten() {
            Some(digest) => _ = measure.insert(name, digest),
            None => _ = measure.entry(name).and_modify(|digest| *digest = "missing".into()),
        }
    }
    for (at, name) in program.inputs.iter().enumerate() {
        let contents = Contents::named(name, study);
        let unreadable = |cause| study.locate(Error::unreadable(&contents.path, cause).at(at).at("inputs").at("trial"));
        measure.insert(name.clone(), contents.digest().map_err(unreadable)?);
    }
    measure.insert(COMMAND.into(), command);
    Ok(measure)
}

/// Names the files that are not compared, as they were found to be outputs.
pub fn note(study: &Study, program: &Program) -> Option<String> {
    let outputs = Outputs::load(study, program).files;
    let names = outputs.iter().filter(|name| !program.inputs.contains(name)).take(MOST_OUTPUTS_SHOWN).join(", ");
    (!names.is_empty()).then(|| format!("Not compared between runs, as trials write them: {names}."))
}

fn command_text(program: &Program) -> String {
    serde_json::Value::from_iter(program.arguments.iter().map(Template::source)).to_string()
}
