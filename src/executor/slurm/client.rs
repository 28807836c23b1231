//! Slurm's commands. Every job of a study has one name that no other study has, and each command is confined to it.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::batch::{Batch, Order};
use super::state::Listed;
use crate::error::{Error, Result};
use crate::executor::Interrupt;
use crate::executor::program::last_lines;
use crate::files;
use crate::study::{SlurmSpec, Study};

/// What `sbatch` printed, in a batch's folder.
const RECEIPT: &str = "job-id";
const DEFAULT_MAX_ARRAY_SIZE: u32 = 1001;
const TICK: Duration = Duration::from_millis(10);

pub struct Client {
    name: String,
    spec: SlurmSpec,
    /// Where tasks start.
    folder: PathBuf,
    launcher: Vec<OsString>,
    interrupt: Interrupt,
}

impl Client {
    pub fn new(study: &Study, launcher: &[OsString], interrupt: &Interrupt) -> Result<Self> {
        let folder = study.folder().canonicalize().map_err(|cause| Error::unreadable(study.folder(), cause))?;
        let path = folder.join(study.name());
        if path.to_str().is_none_or(|path| path.contains('\\')) {
            return Err(Error::input(format!("Slurm cannot write output under {}", path.display()))
                .help("move the study to a path that is UTF-8 and has no backslash"));
        }
        let digest = Sha256::digest(path.as_os_str().as_bytes());
        let name: String = study.name().chars().filter(char::is_ascii_alphanumeric).take(24).collect();
        let name = format!("doe-{name}-{:02x}", digest[..5].iter().format(""));
        let launcher = if launcher.is_empty() { vec!["doe".into()] } else { launcher.to_vec() };
        Ok(Self { name, spec: study.slurm.clone(), folder, launcher, interrupt: interrupt.clone() })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Submits the batch as an array, and returns its id.
    ///
    /// `sbatch` prints the id straight into a locked file and is out of reach of the terminal's signals. So whenever this
    /// process dies, the next one can wait for `sbatch` to end and read whether the batch went out.
    pub fn submit(&self, batch: &Batch, order: &Order) -> Result<String> {
        let (script, complaints) = (batch.folder.join("job.sh"), batch.folder.join("sbatch.log"));
        files::write(&script, self.job_script(batch)?)?;
        let create = |path| File::create(path).map_err(|cause| Error::unwritable(&batch.folder, cause));
        let receipt = create(batch.folder.join(RECEIPT))?;
        let _ = receipt.try_lock();
        let mut sbatch = Command::new("sbatch")
            .args(self.spec.arguments()?)
            .args(["--parsable", "--open-mode=append", &format!("--job-name={}", self.name)])
            .arg(format!("--array=0-{}%{}", order.tasks - 1, order.throttle))
            .arg(format!("--output={}/%a", batch.output_folder().to_string_lossy().replace('%', "%%")))
            .arg(&script)
            .current_dir(&self.folder)
            .process_group(0)
            .stdin(Stdio::null())
            .stdout(receipt)
            .stderr(create(complaints.clone())?)
            .spawn()
            .map_err(|cause| unavailable("sbatch", &cause))?;
        while sbatch.try_wait().map_err(|cause| unavailable("sbatch", &cause))?.is_none() {
            if self.interrupt.is_urgent() {
                let _ = sbatch.kill();
            }
            std::thread::sleep(TICK);
        }
        read_receipt(batch).ok_or_else(|| {
            let complaints = last_lines(&fs::read(complaints).unwrap_or_default());
            Error::failed(format!("Slurm refused the job array:\n{complaints}"))
                .help("check the study's [slurm] section")
        })
    }

    /// The id of a batch that an earlier command submitted, once its `sbatch` has ended.
    pub fn await_receipt(&self, batch: &Batch) -> Result<Option<String>> {
        let Ok(receipt) = File::open(batch.folder.join(RECEIPT)) else { return Ok(None) };
        while matches!(receipt.try_lock_shared(), Err(TryLockError::WouldBlock)) && read_receipt(batch).is_none() {
            if self.interrupt.is_raised() {
                return Err(Error::interrupted());
            }
            std::thread::sleep(TICK);
        }
        Ok(read_receipt(batch))
    }

    /// The study's tasks that Slurm still knows of. Asking by name is no error when it has forgotten them, as by id it is.
    pub fn list(&self) -> Result<Vec<Listed>> {
        let listing = run(confined("squeue", &self.name).args([
            "--noheader",
            "--array",
            "--all",
            "--states=all",
            "--format=%F|%K|%T|%r",
        ]))?;
        Ok(listing.lines().filter_map(Listed::parse).collect())
    }

    /// Cancels these jobs or tasks of the study, or all of them if none is named.
    pub fn cancel(&self, jobs: &[String]) -> Result<()> {
        // In its own group, so that a second Ctrl-C does not stop it halfway.
        run(confined("scancel", &self.name).args(jobs).process_group(0)).map(drop)
    }

    fn job_script(&self, batch: &Batch) -> Result<Vec<u8>> {
        let words =
            self.launcher.iter().map(|word| word.as_bytes()).chain([&b"task"[..], batch.folder.as_os_str().as_bytes()]);
        let task = shlex::bytes::try_join(words)
            .map_err(|cause| Error::failed(format!("cannot write a job script: {cause}")))?;
        let setup = self.spec.setup.iter().map(|line| format!("{line}\n")).join("");
        Ok([b"#!/bin/bash\nset -e\n", setup.as_bytes(), b"exec ", &task, b" \"$SLURM_ARRAY_TASK_ID\"\n"].concat())
    }
}

/// The most tasks that an array may have.
pub fn largest_array() -> u32 {
    let settings = run(Command::new("scontrol").args(["show", "config"])).unwrap_or_default();
    let setting = |name: &str| {
        let value = settings.split_once(name)?.1.trim_start_matches([' ', '=']);
        value.split(|character: char| !character.is_ascii_digit()).next()?.parse::<u32>().ok()
    };
    setting("MaxArraySize").unwrap_or(DEFAULT_MAX_ARRAY_SIZE).min(setting("max_array_tasks").unwrap_or(u32::MAX)).max(1)
}

/// `sbatch --parsable` prints `ID` or `ID;CLUSTER`, and a site's wrapper may print more.
fn read_receipt(batch: &Batch) -> Option<String> {
    let printed = fs::read_to_string(batch.folder.join(RECEIPT)).ok()?;
    let mut ids = printed.lines().filter_map(|line| line.split(';').next()?.trim().parse::<u64>().ok());
    ids.next_back().map(|id| id.to_string())
}

pub fn cancel_pending(name: &str, job: &str) -> Result<()> {
    run(confined("scancel", name).args(["--state=PENDING", job])).map(drop)
}

fn confined(program: &str, name: &str) -> Command {
    let mut command = Command::new(program);
    // Such variables hold the user's own filters and formats.
    let prefix = format!("{}_", program.to_uppercase());
    for (variable, _) in std::env::vars_os().filter(|(variable, _)| variable.as_bytes().starts_with(prefix.as_bytes()))
    {
        command.env_remove(variable);
    }
    command.args([format!("--name={name}"), format!("--user={}", rustix::process::getuid().as_raw())]);
    command
}

fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.output().map_err(|cause| unavailable(&program, &cause))?;
    if !output.status.success() {
        return Err(Error::failed(format!("{program} failed: {}", last_lines(&output.stderr))));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn unavailable(program: &str, cause: &std::io::Error) -> Error {
    Error::failed(format!("cannot run {program}: {cause}"))
        .help("`--on slurm` works on a machine that has Slurm's commands")
}
