//! Trials that run the user's program: a command per trial, or a worker that answers many.

mod command;
mod lines;
mod log;
mod printed;
mod process;
mod report;
mod values;
mod watcher;
mod worker;

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::time::Duration;

use log::Log;
pub use log::{last_lines, name as log_name};
use process::Process;
use rustix::io::Errno;
use signal_hook::low_level::signal_name;
pub use values::{command_line, notes};
use watcher::Watch;
pub use watcher::Watcher;

use super::Interrupt;
use super::station::Environment;
use crate::error::{Error, Result};
use crate::history::{FailureKind, Job, Outcome};
use crate::study::{Program, Study};

const KILLED: [&str; 2] = ["killed by SIGKILL, as happens when memory runs out", "killed by SIGTERM"];
/// A shutdown or a scheduler may signal a trial just before this process, and that is no failure of the trial.
const SIGNAL_LAG: Duration = Duration::from_millis(300);

/// Runs one trial after another.
pub struct Runner {
    worker: Option<worker::Worker>,
    setting: Setting,
}

/// What a station's trials have in common.
struct Setting {
    study: Arc<Study>,
    program: Program,
    environment: Environment,
    watch: Watch,
    interrupt: Interrupt,
}

/// Why an attempt at a trial gave no metrics.
enum Setback {
    Failed(FailureKind, String),
    Interrupted,
    /// The fault lies with this machine and not with the trial, so it is not recorded against it.
    Fatal(io::Error),
}

impl From<io::Error> for Setback {
    fn from(cause: io::Error) -> Self {
        Self::Fatal(cause)
    }
}

impl Runner {
    pub fn new(
        study: Arc<Study>,
        program: Program,
        environment: Environment,
        watch: Watch,
        interrupt: Interrupt,
    ) -> Self {
        Self { worker: None, setting: Setting { study, program, environment, watch, interrupt } }
    }

    /// The job's outcome, unless an interrupt cut it short.
    pub fn run(&mut self, job: &Job) -> Result<Option<Outcome>> {
        let setting = &self.setting;
        let heading = || command_line(&setting.study, &setting.program, job);
        let mut log = Log::new(setting.study.results_folder(), job.id, &heading);
        let mut retries = setting.program.retries;
        let outcome = loop {
            let attempt = match setting.program.is_worker {
                true => worker::attempt(&mut self.worker, setting, job, &mut log),
                false => command::attempt(setting, job, &mut log),
            };
            if matches!(&attempt, Err(Setback::Failed(_, reason)) if is_killed(reason)) {
                std::thread::sleep(SIGNAL_LAG);
            }
            match attempt {
                Ok(metrics) => break Some(Outcome::reported(metrics)),
                Err(Setback::Fatal(cause)) => {
                    return Err(Error::failed(format!("cannot run trial {}: {cause}", job.id))
                        .help("finished trials are kept; if this machine is at a limit, run fewer at once with `-j`"));
                }
                Err(Setback::Failed(kind, reason)) if !setting.interrupt.is_raised() => {
                    let detail = log.fail(&reason);
                    if retries == 0 {
                        break Some(Outcome::failed(kind, reason, detail));
                    }
                    retries -= 1;
                }
                Err(_) => break None,
            }
        };
        let log = log.close();
        Ok(outcome.map(|outcome| Outcome { log, ..outcome }))
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        if let Some(worker) = self.worker.take() {
            worker.dismiss(&self.setting);
        }
    }
}

impl Setting {
    /// The job's command, to be run in the study's folder.
    fn command(&self, job: &Job) -> io::Result<Command> {
        let mut arguments = self.program.fill(|slot| values::spell(&self.study, job, slot)).into_iter();
        let (program, folder) = (arguments.next().unwrap_or_default(), self.study.folder());
        // Platforms differ on whether a relative program is found before or after the change of folder.
        let mut command = match program.contains('/') {
            true => Command::new(std::path::absolute(folder.join(program))?),
            false => Command::new(program),
        };
        command.args(arguments).current_dir(folder).envs(self.environment.iter().cloned());
        Ok(command)
    }

    fn spawn(&self, command: Command) -> Result<Process, Setback> {
        let program = command.get_program().to_string_lossy().into_owned();
        Process::spawn(command, &self.watch).map_err(|cause| {
            let is_bare_script = !program.contains('/') && self.study.folder().join(&program).is_file();
            let hint = match Errno::from_io_error(&cause) {
                Some(Errno::AGAIN | Errno::MFILE | Errno::NFILE | Errno::NOMEM) => return Setback::Fatal(cause),
                Some(Errno::NOENT) if is_bare_script => format!("; for the file beside the study, write ./{program}"),
                Some(Errno::NOENT) if Path::new(&program).is_file() => "; check its #! line".into(),
                Some(Errno::NOENT) if program.contains(' ') => "; each argument is its own item of the list".into(),
                Some(Errno::ACCESS | Errno::NOEXEC) => "; a script needs a #! line and `chmod +x`".into(),
                _ => String::new(),
            };
            Setback::Failed(FailureKind::Error, format!("cannot start `{program}`: {cause}{hint}"))
        })
    }

    fn metric(&self) -> Option<&str> {
        self.study.goal.metric.as_deref()
    }
}

fn timed_out(limit: Option<Duration>) -> Setback {
    let limit = humantime::format_duration(limit.unwrap_or_default());
    Setback::Failed(FailureKind::Timeout, format!("it timed out after {limit}"))
}

fn describe_exit(status: ExitStatus) -> String {
    // A shell passes on the death of its child as 128 plus the signal.
    let signal = status.signal().or(status.code().map(|code| code - 128));
    let cause = match signal.and_then(signal_name) {
        Some("SIGKILL") => KILLED[0].into(),
        Some("SIGTERM") => KILLED[1].into(),
        name if status.code().is_none() => format!("killed by {}", name.unwrap_or("a signal")),
        _ => String::new(),
    };
    match status.code() {
        None => format!("it was {cause}"),
        Some(code) if cause.is_empty() => format!("it ended with exit status {code}"),
        Some(code) => format!("it ended with exit status {code}: a process was {cause}"),
    }
}

/// Whether a failure's reason is that something other than this tool killed the trial.
pub fn is_killed(reason: &str) -> bool {
    KILLED.iter().any(|cause| reason.ends_with(cause))
}
