//! From a table and the keys of `[trial]` to a data set, and to the way in which its rows are split.

use std::sync::Arc;

use itertools::Itertools;

use super::columns::Reading;
use super::roles::{Findings, Omission, Roles};
use crate::error::{Error, Result};
use crate::learners::metrics::Yardstick;
use crate::learners::split::Splitter;
use crate::learners::{Dataset, Target, Task};
use crate::space::Value;
use crate::stats::plural;
use crate::study::LearnerSpec;
use crate::table::Table;
use crate::text::harmless;

pub struct Data {
    pub dataset: Arc<Dataset>,
    pub(super) splitter: Splitter,
    pub(super) yardstick: Yardstick,
    pub(super) findings: Findings,
}

impl Data {
    /// Errors point at a key of `[trial]`.
    pub fn new(table: Table, spec: &LearnerSpec) -> Result<Self> {
        let Roles { features, target, ties, findings } = Roles::new(table, spec)?;
        let dataset = Dataset::new(features, target);
        let strata = match dataset.target() {
            Target::Classes { labels, .. } => labels.clone(),
            Target::Values { .. } => vec![0; dataset.height()],
        };
        let mut yardstick = Yardstick::of(dataset.target());
        if let Some(class) = &spec.positive {
            yardstick.positive = find_class(&dataset, class).map_err(|error| error.at("positive"))?;
        }
        let splitter = Splitter::new(strata, ties, spec.holdout).map_err(|error| error.at("holdout"))?;
        Ok(Self { dataset: Arc::new(dataset), splitter, yardstick, findings })
    }

    /// The columns that say which row is which.
    pub fn identifiers(&self) -> impl Iterator<Item = &String> {
        let Findings { omitted, group, time, .. } = &self.findings;
        let identifiers = omitted.iter().filter(|(_, omission)| **omission == Omission::Identifier);
        identifiers.map(|(name, _)| name).chain(group).chain(time).unique()
    }

    /// What is learned from what, what was left out, and how the rows are split, a sentence each.
    pub fn summary(&self) -> Vec<String> {
        let Findings { omitted, telling, group, time, copies, unlabelled, .. } = &self.findings;
        let mut lines = vec![self.aim()];
        for (omission, names) in
            omitted.iter().map(|(name, omission)| (omission, name)).into_group_map().into_iter().sorted()
        {
            let reason = match omission {
                Omission::Constant => "constant",
                Omission::Identifier => "identifier",
                Omission::Giveaway => "giving the target away",
            };
            lines.push(format!("Left out as {reason}: {}.", list(names)));
        }
        lines.extend(self.readings());
        if *unlabelled > 0 {
            lines.push(format!("Rows left out for lack of a target: {unlabelled}."));
        }
        if *copies > 0 {
            lines.push(format!("Rows that copy another, and stay on its side of each split: {copies}."));
        }
        lines.extend(group.iter().map(|name| format!("Rows of one {} stay on one side of each split.", list([name]))));
        lines.extend(time.iter().map(|name| format!("Training rows come before scored rows in {}.", list([name]))));
        if !telling.is_empty() {
            let advice = "Name under `ignore` what is not known when a prediction is needed";
            lines.push(format!("One column is enough to tell the target: {}. {advice}.", list(telling)));
        }
        lines
    }

    fn aim(&self) -> String {
        let names = self.dataset.target().names();
        let aim = match self.dataset.task() {
            Task::Regression => format!("Regression of {}", list(names)),
            Task::Multiclass => format!("Classification into {}", list(names)),
            Task::Binary => {
                format!("Classification into {} ({} is positive)", list(names), list([&names[self.yardstick.positive]]))
            }
        };
        let (rows, columns) = (plural(self.dataset.height(), "row"), plural(self.dataset.features().len(), "column"));
        format!("{aim}, from {rows} and {columns}.")
    }

    fn readings(&self) -> impl Iterator<Item = String> {
        let is_used =
            |name: &String| self.dataset.feature_names().iter().chain(self.dataset.target().names()).contains(name);
        let (mut dates, mut mended, mut example) = (Vec::new(), Vec::new(), None);
        for (name, reading) in self.findings.readings.iter().filter(|(name, _)| is_used(name)) {
            match reading {
                Reading::Dates(_) => dates.push(name),
                Reading::StrayText(text) => {
                    mended.push(name);
                    example.get_or_insert(text);
                }
            }
        }
        let dates = (!dates.is_empty()).then(|| format!("Dates count as numbers in {}.", list(dates)));
        let mended = example.map(|text| {
            format!("Text among numbers, such as {}, counts as missing in {}.", list([text]), list(mended))
        });
        dates.into_iter().chain(mended)
    }
}

fn list<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    const MOST_LISTED: usize = 12;
    let mut names = names.into_iter();
    let listed = names.by_ref().take(MOST_LISTED).map(|name| format!("`{}`", harmless(name))).join(", ");
    match names.count() {
        0 => listed,
        more => format!("{listed}, and {more} more"),
    }
}

fn find_class(dataset: &Dataset, class: &Value) -> Result<usize> {
    if dataset.task() != Task::Binary {
        return Err(Error::input("`positive` is for a target of two classes"));
    }
    let (names, class) =
        (dataset.target().names(), class.as_f64().map_or_else(|| class.to_string(), |number| number.to_string()));
    names.iter().position(|name| *name == class).ok_or_else(|| Error::unknown("class", &class, names))
}
