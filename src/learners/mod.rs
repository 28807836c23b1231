//! Built-in learners, and the encoding, splits and metrics that they share.
//!
//! A `Dataset` is made once from a table's columns. A `Sample` is its training rows, and keeps what
//! all trials on that split share. `Learner::fit` gives a `Model`, which predicts any `Rows` of the sample.

mod bayes;
mod dataset;
mod encoding;
mod features;
mod knn;
mod linear;
mod matrix;
pub mod metrics;
pub mod mlp;
mod panels;
mod probability;
mod sample;
pub mod screening;
mod settings;
mod simd;
pub mod split;
mod svm;
#[cfg(test)]
mod tests;
mod trees;

use std::fmt;

pub use dataset::{Dataset, Target, Task};
pub use encoding::{Encoding, Scaling};
pub use features::{Column, Feature, Levels, MISSING};
pub use matrix::Matrix;
pub use sample::{ClassWeight, Rows, Sample};
pub use settings::Reader;

use crate::error::{Error, Result};
use crate::space::{Settings, Value};

/// Asks, often and cheaply, whether a timeout or the user has ended the work.
#[derive(Clone, Copy)]
pub struct Stop<'a>(pub &'a dyn Fn() -> bool);

impl Stop<'_> {
    pub const NEVER: Stop<'static> = Stop(&|| false);

    /// Fails with `Error::interrupted` once the work should end.
    pub fn check(self) -> Result<()> {
        if (self.0)() { Err(Error::interrupted()) } else { Ok(()) }
    }
}

/// A fitted model.
pub trait Model: Send + Sync {
    /// For each row, the probability of every class of the data set or the value of every output.
    /// The rows come from the sample that the model was fitted on.
    fn predict(&self, rows: &Rows, stop: Stop) -> Result<Matrix<f64>>;

    /// The number of free coefficients, intercepts included, where AIC, adjusted R² and Cp are defined.
    fn parameters(&self) -> Option<usize> {
        None
    }

    /// Whether the fit reached its optimum before `max_iter`, if it seeks one step by step.
    fn has_converged(&self) -> Option<bool> {
        None
    }
}

/// A fit that the user has not capped must converge, or its score would be that of a model that nobody asked for.
fn check_convergence(has_converged: bool, max_iter: Option<usize>) -> Result<()> {
    if has_converged || max_iter.is_some() {
        return Ok(());
    }
    Err(Error::failed("the fit did not converge")
        .help("scale the features, strengthen the penalty, or set `max_iter` to accept a fit that stops early"))
}

/// A learner with valid settings.
trait Trainer {
    fn fit(&self, sample: &Sample, seed: u64, stop: Stop) -> Result<Box<dyn Model>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Learner {
    Linear,
    Glm,
    Logistic,
    Bayes,
    Svm,
    Knn,
    Tree,
    Forest,
    Boosting,
    Mlp,
}

impl Learner {
    pub const ALL: [Self; 10] = [
        Self::Linear,
        Self::Glm,
        Self::Logistic,
        Self::Bayes,
        Self::Svm,
        Self::Knn,
        Self::Tree,
        Self::Forest,
        Self::Boosting,
        Self::Mlp,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Linear => "linear",
            Self::Glm => "glm",
            Self::Logistic => "logistic",
            Self::Bayes => "bayes",
            Self::Svm => "svm",
            Self::Knn => "knn",
            Self::Tree => "tree",
            Self::Forest => "forest",
            Self::Boosting => "boosting",
            Self::Mlp => "mlp",
        }
    }

    pub fn named(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|learner| learner.name() == name);
        found.ok_or_else(|| Error::unknown("learner", name, Self::ALL.map(Self::name)))
    }

    /// Whether the method has a form for this kind of target.
    pub fn supports(self, task: Task) -> bool {
        task != Task::Regression || !matches!(self, Self::Logistic | Self::Bayes)
    }

    /// The names of all its settings.
    pub fn settings(self) -> Vec<&'static str> {
        let none = Settings::new();
        let mut reader = Reader::new(&none);
        // Defaults are always valid, and reading them asks for every name.
        drop(self.read(&mut reader));
        reader.into_names()
    }

    /// Checks one setting's name and value, without data.
    pub fn check(self, name: &str, value: &Value) -> Result<()> {
        self.check_all(&Settings::from([(name.to_string(), value.clone())]))
    }

    /// Checks settings that are given together, without data.
    pub fn check_all(self, settings: &Settings) -> Result<()> {
        self.trainer(settings).map(drop)
    }

    /// Fits on the sample's training rows, on one thread. Absent settings take their defaults.
    pub fn fit(self, sample: &Sample, settings: &Settings, seed: u64, stop: Stop) -> Result<Box<dyn Model>> {
        if !self.supports(sample.task()) {
            return Err(Error::input(format!("learner `{self}` predicts classes, and the target holds quantities")));
        }
        let trainer = self.trainer(settings)?;
        let (seen, classes) = (sample.seen_classes().to_vec(), sample.target().names().len());
        if seen.len() == classes || sample.task() == Task::Regression {
            return trainer.fit(sample, seed, stop);
        }
        let model = (seen.len() > 1).then(|| trainer.fit(sample, seed, stop)).transpose()?;
        Ok(Box::new(probability::OfSeenClasses { model, seen, classes }))
    }

    fn trainer(self, settings: &Settings) -> Result<Box<dyn Trainer>> {
        let mut reader = Reader::new(settings);
        let trainer = self.read(&mut reader)?;
        let known = reader.into_names();
        match settings.iter().find(|(name, value)| !value.is_absent() && !known.contains(&name.as_str())) {
            Some((name, _)) => Err(Error::unknown(&format!("`{self}` setting"), name, known)),
            None => Ok(trainer),
        }
    }

    fn read(self, reader: &mut Reader) -> Result<Box<dyn Trainer>> {
        Ok(match self {
            Self::Linear => Box::new(linear::Options::read_linear(reader)?),
            Self::Glm => Box::new(linear::Options::read_glm(reader)?),
            Self::Logistic => Box::new(linear::Options::read_logistic(reader)?),
            Self::Bayes => Box::new(bayes::Options::read(reader)?),
            Self::Svm => Box::new(svm::Options::read(reader)?),
            Self::Knn => Box::new(knn::Options::read(reader)?),
            Self::Tree => Box::new(trees::forest::Options::read_tree(reader)?),
            Self::Forest => Box::new(trees::forest::Options::read_forest(reader)?),
            Self::Boosting => Box::new(trees::boosting::Options::read(reader)?),
            Self::Mlp => Box::new(mlp::Options::read(reader)?),
        })
    }
}

impl fmt::Display for Learner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
