//! A study: its file, validated. Nothing else makes a `Study`, so later layers need not check it.

mod advice;
mod analysis;
mod baseline;
mod compose;
mod factors;
mod file;
mod learner;
mod outer;
mod program;
mod search;
mod slurm;
mod source;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub use analysis::*;
pub use compose::{compose, quoted, spell_key};
use file::StudyFile;
use itertools::Itertools;
pub use learner::*;
pub use outer::{FOLD, Outer, Point, SEED, Seeds};
pub use program::*;
pub use search::*;
pub use slurm::*;
use source::{Node, Source};

use crate::design::DesignSpec;
use crate::error::{Error, Result};
use crate::space::{Config, Space};
use crate::stats::GoalSpec;

/// What a trial is.
#[derive(Clone, Debug)]
pub enum Procedure {
    Program(Program),
    Learner(LearnerTrial),
}

/// A validated study: the factors, the seeds, the design, the trial and the goal.
#[derive(Clone, Debug)]
pub struct Study {
    pub(crate) space: Space,
    pub(crate) outer: Outer,
    pub(crate) design: DesignSpec,
    pub(crate) procedure: Option<Procedure>,
    pub(crate) goal: GoalSpec,
    pub(crate) baseline: Option<Config>,
    pub(crate) search: SearchSpec,
    pub(crate) analysis: AnalysisSpec,
    pub(crate) slurm: SlurmSpec,
    path: PathBuf,
    source: Source,
}

impl Study {
    /// A study from a JSON object with the sections and keys of the study file.
    pub fn from_json(json: &str) -> Result<Self> {
        compose(&serde_json::from_str(json).map_err(|cause| Error::input(format!("not a study: {cause}")))?).parse()
    }

    /// The JSON Schema of the study file.
    pub fn schema() -> String {
        format!("{:#}\n", file::schema())
    }

    /// Validates the text of the study file at `path`, which names it and anchors its paths.
    pub(crate) fn parse_at(text: &str, path: &Path) -> Result<Self> {
        let source = Source { file: path.display().to_string(), text: text.into() };
        source.read(|root| Self::validate(root, path, &source))
    }

    fn validate(root: Node<'_>, path: &Path, source: &Source) -> Result<Self> {
        let file: StudyFile = root.typed()?;
        let mut space = factors::read_space(root.get("factors").unwrap_or(root), &file.design.exclude)?;
        let outer = Outer::read(root.get("outer"), &file.design)?;
        check_names_differ(&space, &outer)?;
        file.design.check(&space).map_err(|error| error.at("design"))?;
        let procedure = root.get("trial").map(|trial| read_procedure(trial, &space, &outer, &file.goal)).transpose()?;
        let mut goal = file.goal;
        if let Some(Procedure::Learner(learner)) = &procedure {
            learner.fill_goal(&mut goal);
        }
        goal.check().map_err(|error| error.at("goal"))?;
        file.search.check().map_err(|error| error.at("search"))?;
        file.analysis.check(&space).map_err(|error| error.at("analysis"))?;
        file.slurm.check().map_err(|error| error.at("slurm"))?;
        let baseline = file.baseline.map(|given| baseline::read_baseline(given, &mut space, procedure.as_ref()));
        let baseline = baseline.transpose().map_err(|error| error.at("baseline"))?;
        if let Some(section) = root.get("baseline") {
            let spellings = |name: &str| section.get(name).map(Node::spellings).unwrap_or_default();
            space = space.with_levels(|_, factor| factor.spellings.extend(spellings(&factor.name)));
        }
        let StudyFile { design, search, analysis, slurm, .. } = file;
        Ok(Self {
            space,
            outer,
            design,
            procedure,
            goal,
            baseline,
            search,
            analysis,
            slurm,
            path: path.into(),
            source: source.clone(),
        })
    }

    /// Draws the fraction, the run order, counted seeds and a search's choices.
    pub(crate) fn seed(&self) -> u64 {
        self.design.seed
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The text of the study file.
    pub fn text(&self) -> &str {
        &self.source.text
    }

    pub(crate) fn name(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Where trials run, and what the study's paths are relative to.
    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    pub(crate) fn results_folder(&self) -> PathBuf {
        self.path.with_extension("doe")
    }

    /// Shows an error that points at a key of the study file at that key's line.
    pub(crate) fn locate(&self, error: Error) -> Error {
        let Err(located) = self.source.read::<std::convert::Infallible>(|_| Err(error));
        located
    }
}

impl std::str::FromStr for Study {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse_at(text, Path::new("study.toml"))
    }
}

fn read_procedure(trial: Node<'_>, space: &Space, outer: &Outer, goal: &GoalSpec) -> Result<Procedure> {
    let has = |key| trial.get(key).is_some();
    if !has("command") && !has("worker") && (has("learner") || has("data") || has("target")) {
        LearnerTrial::new(trial.typed()?, space, outer, goal).map(Procedure::Learner)
    } else {
        Program::new(trial.typed()?, space, outer).map(Procedure::Program).map_err(|error| error.at("trial"))
    }
}

/// Names become columns and environment variables, where letter case does not tell them apart.
fn check_names_differ(space: &Space, outer: &Outer) -> Result<()> {
    let inner = space.names().map(|name| ("factors", name));
    let mut names = [("outer", SEED)].into_iter().chain(inner).chain(outer.noise.names().map(|name| ("outer", name)));
    match names.by_ref().duplicates_by(|(_, name)| name.to_lowercase()).next() {
        Some((section, name)) if name.eq_ignore_ascii_case(SEED) => {
            Err(Error::input("`seed` is not yours to choose, so it belongs under [outer]").at(name).at(section))
        }
        Some((section, name)) => Err(Error::input(format!("two factors are named `{name}`")).at(name).at(section)),
        None => Ok(()),
    }
}
