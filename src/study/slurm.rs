//! The `[slurm]` section.

use std::num::NonZero;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::program::{read_duration, spelled_duration};
use crate::error::{Error, Result};
use crate::space::Value;

const DEFAULT_PACK: Duration = Duration::from_secs(300);
/// Options of `sbatch` by which the tool finds and steers its jobs, in their long and short forms.
const RESERVED: [(&str, &str); 8] = [
    ("--array", "-a"),
    ("--job-name", "-J"),
    ("--output", "-o"),
    ("--error", "-e"),
    ("--clusters", "-M"),
    ("--wait", "-W"),
    ("--wrap", "--wrap"),
    ("--test-only", "--test-only"),
];

/// What `--on slurm` asks of the cluster.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SlurmSpec {
    pub partition: Option<String>,
    pub account: Option<String>,
    /// The time limit of a task: "2h", or as Slurm writes it, "02:00:00" or minutes.
    pub time: Option<Value>,
    /// The memory of a task, as "16G" or in megabytes.
    #[serde(alias = "mem")]
    pub memory: Option<Value>,
    /// The cores of a task.
    pub cpus: Option<NonZero<u32>>,
    /// The GPUs of a task: a count, or a type and a count as in "a100:2".
    pub gpus: Option<Value>,
    /// Further arguments of `sbatch`, as "--qos=long".
    #[serde(default)]
    pub options: Vec<String>,
    /// Lines of bash that each task runs first, as "module load cuda".
    #[serde(default)]
    pub setup: Vec<String>,
    /// How many tasks run at once, unless `-j` says; 16 by default.
    pub max_running: Option<NonZero<u32>>,
    /// For how long a task goes on taking further trials; "5m" by default.
    pub pack: Option<Value>,
}

impl SlurmSpec {
    pub(super) fn check(&self) -> Result<()> {
        if self.options.first().is_some_and(|first| !first.starts_with('-')) {
            return Err(Error::input("an option of sbatch starts with `-`, as in \"--qos=long\"").at(0).at("options"));
        }
        for (at, option) in self.options.iter().enumerate() {
            let name = option.split(['=', ' ']).next().unwrap_or_default();
            if let Some((long, _)) = RESERVED.iter().find(|(long, short)| name == *long || name.starts_with(short)) {
                return Err(Error::input(format!("`{long}` would keep doe from following its jobs"))
                    .at(at)
                    .at("options"));
            }
        }
        self.arguments().and(self.pack()).map(drop)
    }

    /// What `sbatch` is told of the resources.
    pub fn arguments(&self) -> Result<Vec<String>> {
        let named = [
            ("--partition=", self.partition.clone()),
            ("--account=", self.account.clone()),
            ("--time=", self.time_limit()?.map(|limit| (limit.as_secs() / 60).to_string())),
            ("--mem=", self.memory.as_ref().map(read_memory).transpose()?),
            ("--cpus-per-task=", self.cpus.map(|cpus| cpus.to_string())),
            ("--gres=gpu:", self.gpus.as_ref().filter(|gpus| gpus.as_i64() != Some(0)).map(read_gpus).transpose()?),
        ];
        let named = named.into_iter().filter_map(|(option, value)| Some(format!("{option}{}", value?)));
        Ok(named.chain(self.options.iter().cloned()).collect())
    }

    /// In whole minutes, as Slurm counts it.
    pub fn time_limit(&self) -> Result<Option<Duration>> {
        let Some(given) = &self.time else { return Ok(None) };
        let seconds = slurm_seconds(&given.to_string());
        let seconds = seconds.or_else(|| Some(spelled_duration(given.as_str()?)?.as_secs()));
        match seconds.and_then(|seconds| u32::try_from(seconds.div_ceil(60)).ok()) {
            Some(minutes @ 1..) => Ok(Some(Duration::from_mins(minutes.into()))),
            _ => Err(Error::input(format!("`{given}` is no time limit"))
                .help(r#"write it as "2h" or "02:00:00""#)
                .at("time")),
        }
    }

    pub fn pack(&self) -> Result<Duration> {
        Ok(read_duration("pack", self.pack.as_ref())?.unwrap_or(DEFAULT_PACK))
    }
}

/// The forms of `sbatch --time`: M, M:S, H:M:S, D-H, D-H:M and D-H:M:S.
fn slurm_seconds(text: &str) -> Option<u64> {
    let number = |text: &str| text.parse::<u32>().ok().map(u64::from);
    let (days, clock) = text.split_once('-').map_or((None, text), |(days, clock)| (Some(days), clock));
    let parts: Vec<u64> =
        clock.split(':').map(number).collect::<Option<_>>().filter(|parts: &Vec<_>| parts.len() <= 3)?;
    let units: &[u64] = if days.is_some() || parts.len() == 3 { &[3600, 60, 1] } else { &[60, 1] };
    Some(days.map_or(Some(0), number)? * 86_400 + parts.iter().zip(units).map(|(part, unit)| part * unit).sum::<u64>())
}

fn read_memory(given: &Value) -> Result<String> {
    let text = given.to_string().replace(' ', "").to_uppercase();
    let size = text.strip_suffix("IB").or(text.strip_suffix('B')).filter(|size| size.ends_with(char::is_alphabetic));
    let size = size.unwrap_or(&text);
    match size.strip_suffix(['K', 'M', 'G', 'T']).unwrap_or(size).parse::<u64>() {
        Ok(_) => Ok(size.into()),
        Err(_) => Err(Error::input(format!("`{given}` is no amount of memory"))
            .help(r#"write a whole number with its unit, as "16G" or "500M""#)
            .at("memory")),
    }
}

fn read_gpus(given: &Value) -> Result<String> {
    let text = given.to_string();
    match text.rsplit(':').next().map(str::parse::<u32>) {
        Some(Ok(_)) => Ok(text.trim_start_matches("gpu:").into()),
        _ => Err(Error::input(r#"`gpus` is a count, or a type and a count as in "a100:2""#).at("gpus")),
    }
}

#[cfg(test)]
mod tests {
    use crate::study::Study;

    fn arguments(section: &str) -> Result<String, String> {
        let study = format!("[factors]\nx = 1\n[slurm]\n{section}").parse::<Study>();
        study.map(|study| study.slurm.arguments().unwrap().join(" ")).map_err(|error| error.to_string())
    }

    #[test]
    fn resources_become_options_of_sbatch() {
        for (section, expected) in [
            ("time = '2h'", "--time=120"),
            ("time = '61s'", "--time=2"),
            ("time = '1H 30M'", "--time=90"),
            ("time = 30", "--time=30"),
            ("time = '10:30'", "--time=11"),
            ("time = '02:00:00'", "--time=120"),
            ("time = '1-12'", "--time=2160"),
            ("memory = '16 GiB'", "--mem=16G"),
            ("memory = 500", "--mem=500"),
            ("gpus = 0", ""),
            ("gpus = 'a100:2'\noptions = ['--exclude=n1']", "--gres=gpu:a100:2 --exclude=n1"),
        ] {
            assert_eq!(arguments(section).unwrap(), expected);
        }
    }

    #[test]
    fn mistakes_are_shown_at_their_line() {
        for section in ["time = 'long'", "time = 0", "memory = '1.5G'", "gpus = -1", "options = ['-Jx']", "cpus = 0"] {
            assert!(arguments(section).unwrap_err().contains("study.toml:4:"), "{section}");
        }
    }
}
