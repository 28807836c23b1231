//! The files that trials write, as the results folder remembers them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::command_text;
use crate::error::{Error, Result};
use crate::files;
use crate::study::{Program, Study};

const FILE_NAME: &str = "outputs.json";

#[derive(Default, Serialize, Deserialize)]
pub struct Outputs {
    command: String,
    /// Those that trials were seen to write.
    pub files: BTreeSet<String>,
    /// The named files that were missing or empty when trials began. They are stored so that a run
    /// that is killed, or leaves its trials to a cluster, does not take what those wrote for input.
    #[serde(default)]
    pub awaited: BTreeSet<String>,
    /// The files and folders that the study lists as `outputs`.
    #[serde(skip)]
    listed: Vec<String>,
    #[serde(skip)]
    store: PathBuf,
}

impl Outputs {
    pub fn load(study: &Study, program: &Program) -> Self {
        let (command, store) = (command_text(program), study.results_folder().join(FILE_NAME));
        let stored = serde_json::from_slice::<Self>(&fs::read(&store).unwrap_or_default());
        let stored = stored.ok().filter(|stored| stored.command == command).unwrap_or_default();
        let mut outputs = Self { command, store, listed: program.outputs.clone(), ..stored };
        outputs.settle(study.folder());
        outputs
    }

    pub fn holds(&self, name: &str) -> bool {
        self.files.contains(name)
            || self.listed.iter().any(|listed| Path::new(name).starts_with(listed.trim_start_matches("./")))
    }

    /// Takes the awaited files that have come into being for outputs, and awaits no others.
    pub fn settle(&mut self, folder: &Path) {
        let is_written =
            |name: &String| folder.join(name).metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
        self.files.extend(std::mem::take(&mut self.awaited).into_iter().filter(is_written));
    }

    pub fn save(&self) -> Result<()> {
        files::write(&self.store, serde_json::to_vec(self).map_err(|cause| Error::unwritable(&self.store, cause))?)
    }
}
