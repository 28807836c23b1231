//! What happens in a study. Events name factors instead of numbering them, so that they keep their
//! meaning when the study file is edited. They are the journal's stored format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Outcome, Phase};
use crate::space::Settings;

/// What trials measure, part by part: the command, a digest of each script, the learner, the data.
pub type Measure = BTreeMap<String, String>;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    /// A command began to run trials.
    Opened(Opened),
    /// A strategy began a round, to which the trials started from now on belong.
    Round(Round),
    Started(Started),
    Finished(Finished),
    /// A search or a design ended, or was halted because an input changed.
    Stopped {
        reason: String,
        /// The trials that may have read either version of that input. They do not count, unless the next command
        /// `keeps` them.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        withheld: Vec<u64>,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Opened {
    /// Seconds since 1970.
    pub time: f64,
    pub measure: Measure,
    /// The trials before this measured something else, and no longer count.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub afresh: bool,
    /// The trials that were withheld count after all.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keeps: bool,
    /// How many trials the study is to hold when the command ends, at most.
    pub planned: usize,
    pub workers: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Round {
    pub strategy: String,
    /// What the round does and why, in words.
    pub note: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Started {
    pub id: u64,
    /// The active factors.
    pub factors: Settings,
    pub seed: u64,
    #[serde(default, skip_serializing_if = "Settings::is_empty")]
    pub noise: Settings,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub replicate: u32,
    pub phase: Phase,
    /// The design itself went off the levels, as an axial point does. This tells such a trial from one
    /// whose level the user has since removed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub off_levels: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finished {
    pub id: u64,
    /// Seconds since 1970.
    pub time: f64,
    pub outcome: Outcome,
}

fn is_zero(count: &u32) -> bool {
    *count == 0
}
