//! A batch: the trials of one job array, and the folder through which the tool and the tasks share them.
//!
//! Trials are not dealt out in advance, since nobody knows how long they take. A task claims one after another by
//! creating a file, which is atomic on NFS too, and appends what it does to a record that it alone writes.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::executor::program::last_lines;
use crate::files;
use crate::history::{Job, Outcome, Phase, Trial};
use crate::space::Config;
use crate::study::{Point, Study};

const ORDER: &str = "order.json";
const CLAIMS: &str = "claims";
const RECORDS: &str = "records";
const OUTPUT: &str = "output";
const CLOSED: &str = "closed";

/// What the tasks are to do.
#[derive(Default, Serialize, Deserialize)]
pub struct Order {
    /// The study as it was at submission, so that it can be edited while tasks wait.
    pub study_text: String,
    pub study_path: PathBuf,
    pub tasks: u32,
    /// How many of the tasks may run at once.
    pub throttle: usize,
    pub trials: Vec<Ordered>,
}

/// A job, with its values in the order of the study's factors.
#[derive(Serialize, Deserialize)]
pub struct Ordered {
    pub id: u64,
    config: Config,
    seed: u64,
    noise: Config,
    replicate: u32,
    phase: Phase,
    round: u32,
}

impl From<&Job> for Ordered {
    fn from(job: &Job) -> Self {
        let Job { id, trial: Trial { config, point: Point { seed, noise }, replicate }, phase, round } = job.clone();
        Self { id, config, seed, noise, replicate, phase, round }
    }
}

impl From<Ordered> for Job {
    fn from(Ordered { id, config, seed, noise, replicate, phase, round }: Ordered) -> Self {
        Self { id, trial: Trial { config, point: Point { seed, noise }, replicate }, phase, round }
    }
}

/// A line of a task's record.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Entry {
    Began {
        id: u64,
        /// It has all of the task's time limit to itself.
        is_first: bool,
    },
    Ended {
        id: u64,
        outcome: Outcome,
    },
    /// The trial was killed from outside. Slurm tells why only once the task has ended.
    Killed {
        outcome: Outcome,
    },
    Left,
}

pub struct Batch {
    pub folder: PathBuf,
}

impl Batch {
    pub fn create(study: &Study, order: &Order) -> Result<Self> {
        let name = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros().to_string();
        let folder = root(study).join(name);
        let unwritable = |cause| Error::unwritable(&folder, cause);
        [CLAIMS, RECORDS, OUTPUT]
            .iter()
            .try_for_each(|part| fs::create_dir_all(folder.join(part)))
            .map_err(unwritable)?;
        files::write(&folder.join(ORDER), serde_json::to_vec(order).map_err(|cause| unwritable(cause.into()))?)?;
        Ok(Self { folder: folder.canonicalize().map_err(unwritable)? })
    }

    /// The study's batches, newest first.
    pub fn all(study: &Study) -> Vec<Self> {
        let mut names: Vec<u128> = numbered(&root(study)).collect();
        names.sort_unstable();
        names.iter().rev().map(|name| Self { folder: root(study).join(name.to_string()) }).collect()
    }

    pub fn order(&self) -> Result<Order> {
        let path = self.folder.join(ORDER);
        let json = fs::read(&path).map_err(|cause| Error::unreadable(&path, cause))?;
        serde_json::from_slice(&json).map_err(|cause| Error::unreadable(&path, cause))
    }

    /// Whether this call was the first to claim the name.
    pub fn claim(&self, name: impl ToString) -> Result<bool> {
        let path = self.folder.join(CLAIMS).join(name.to_string());
        match File::create_new(&path) {
            Ok(_) => Ok(true),
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            Err(cause) => Err(Error::unwritable(&path, cause)),
        }
    }

    pub fn claimed(&self) -> HashSet<u64> {
        numbered(&self.folder.join(CLAIMS)).collect()
    }

    /// The tasks that have started.
    pub fn started(&self) -> impl Iterator<Item = u32> + use<> {
        numbered(&self.folder.join(RECORDS))
    }

    /// Makes NFS drop its cached list of the records, which it does when a client changes a folder itself.
    pub fn refresh(&self) {
        let _ = tempfile::NamedTempFile::new_in(self.folder.join(RECORDS));
    }

    pub fn record_path(&self, task: u32) -> PathBuf {
        self.folder.join(RECORDS).join(task.to_string())
    }

    /// The whole entries of a task's record after `offset`, which moves past them.
    pub fn entries(&self, task: u32, offset: &mut u64) -> Vec<Entry> {
        let mut bytes = read_from(&self.record_path(task), *offset);
        // NFS shows zeros where data has yet to arrive.
        bytes.truncate(bytes.iter().position(|byte| *byte == 0).unwrap_or(bytes.len()));
        bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1));
        *offset += bytes.len() as u64;
        bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect()
    }

    /// Where Slurm puts what a task prints, and its own last words.
    pub fn output_folder(&self) -> PathBuf {
        self.folder.join(OUTPUT)
    }

    pub fn last_output(&self, task: u32) -> String {
        let path = self.output_folder().join(task.to_string());
        last_lines(&read_from(&path, path.metadata().map_or(0, |file| file.len().saturating_sub(1 << 12))))
    }

    /// Notes that nothing more is to come of this batch.
    pub fn close(&self) {
        let _ = File::create(self.folder.join(CLOSED));
    }

    pub fn is_closed(&self) -> bool {
        self.folder.join(CLOSED).exists()
    }

    pub fn remove(self) {
        let _ = fs::remove_dir_all(self.folder);
    }
}

pub fn root(study: &Study) -> PathBuf {
    study.results_folder().join("slurm")
}

fn numbered<T: std::str::FromStr>(folder: &Path) -> impl Iterator<Item = T> + use<T> {
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

/// What cannot be read now counts as not yet written.
fn read_from(path: &Path, offset: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = File::open(path)
        .and_then(|mut file| file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_to_end(&mut bytes)));
    bytes
}
