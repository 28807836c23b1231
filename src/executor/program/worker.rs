//! A program that stays alive and answers one trial after another as JSON lines.

use std::process::Stdio;
use std::time::Duration;

use serde_json::{Map, Value};

use super::lines::Lines;
use super::log::Log;
use super::process::{Ending, Process, Stream};
use super::report::Reports;
use super::{Setback, Setting, describe_exit, printed, timed_out, values};
use crate::executor::masked;
use crate::history::{FailureKind, Job, Metrics};
use crate::text::harmless;

const NO_ID: &str = "the worker's answer lacks the trial's `id`, as in {\"id\": 7, \"error\": 0.25}";
const LONGEST_REASON: usize = 300;

pub struct Worker {
    process: Process,
    lines: Lines,
}

enum Answer {
    Metrics(Option<Metrics>),
    Failure(String),
    /// A result that may be any trial's. To take it could shift all later results by one.
    Unlabelled,
}

/// Asks the station's worker, after starting one if there is none.
pub fn attempt(kept: &mut Option<Worker>, setting: &Setting, job: &Job, log: &mut Log<'_>) -> Result<Metrics, Setback> {
    let Setting { program, interrupt, .. } = setting;
    let is_new = kept.is_none();
    let mut worker = kept.take().map_or_else(|| Worker::start(setting, job), Ok)?;
    let limit = program.timeout.map(|timeout| timeout + if is_new { program.startup } else { Duration::ZERO });
    let (ending, answer) = worker.ask(setting, job, limit, log)?;
    let result = match answer {
        Some(Answer::Metrics(Some(metrics))) => Ok(metrics),
        Some(Answer::Metrics(None)) => Err(Setback::Failed(FailureKind::NoResult, "the answer holds no number".into())),
        Some(Answer::Failure(reason)) => Err(Setback::Failed(FailureKind::Error, reason)),
        Some(Answer::Unlabelled) | None => {
            let status = worker.process.end(program.grace, interrupt, &mut |stream, bytes| log.write(stream, bytes))?;
            return match ending {
                _ if interrupt.is_raised() => Err(Setback::Interrupted),
                _ if answer.is_some() => Err(Setback::Failed(FailureKind::NoResult, NO_ID.into())),
                Ending::TimedOut => Err(timed_out(limit)),
                _ if is_new => {
                    Err(Setback::Failed(FailureKind::Error, format!("the worker died: {}", describe_exit(status))))
                }
                // It may have died of earlier trials, so only the death of a new worker counts against this one.
                _ => {
                    log.fail("the worker died, and a new one takes over");
                    attempt(kept, setting, job, log)
                }
            };
        }
    };
    *kept = Some(worker);
    result
}

impl Worker {
    fn start(setting: &Setting, job: &Job) -> Result<Self, Setback> {
        let mut command = setting.command(job)?;
        command.stdin(Stdio::piped());
        Ok(Self { process: setting.spawn(command)?, lines: Lines::default() })
    }

    fn ask(
        &mut self,
        setting: &Setting,
        job: &Job,
        limit: Option<Duration>,
        log: &mut Log<'_>,
    ) -> std::io::Result<(Ending, Option<Answer>)> {
        self.process.send((values::request(&setting.study, job) + "\n").as_bytes());
        let mut answer = None;
        let ending = self.process.follow(limit, &setting.interrupt, &mut |stream, bytes| {
            match stream {
                Stream::Errors => log.write(stream, bytes),
                Stream::Output => self.lines.feed(bytes, |line| {
                    let read = answer.is_none().then(|| read_answer(line, job.id, setting.metric())).flatten();
                    if !matches!(read, Some(Answer::Metrics(Some(_)))) {
                        log.write(stream, &[line, b"\n"].concat());
                    }
                    answer = answer.take().or(read);
                }),
            }
            answer.is_some()
        })?;
        Ok((ending, answer))
    }

    /// Closes its input, which asks it to end, and ends it if it does not.
    pub fn dismiss(mut self, Setting { program, interrupt, .. }: &Setting) {
        self.process.close_input();
        let _ = self.process.await_exit(program.grace, interrupt);
        let _ = self.process.end(Duration::ZERO, interrupt, &mut |_, _| {});
    }
}

/// What a line says of trial `id`; `None` if it is only something that the worker printed.
fn read_answer(line: &[u8], id: u64, metric: Option<&str>) -> Option<Answer> {
    let Some(mut object) = printed::object(line).or_else(|| answer_after_chatter(line)) else {
        return str::from_utf8(line).ok()?.trim().parse::<f64>().ok().map(|_| Answer::Unlabelled);
    };
    let label = object.shift_remove("id");
    let failure = object.shift_remove("failure").filter(|failure| !failure.is_null());
    let mut reports = Reports::new(metric);
    reports.read_object("", &object);
    let metrics = reports.metrics();
    match label {
        // Some languages give a number back as text, or with a decimal point.
        Some(label) if label.as_f64().or_else(|| label.as_str()?.parse().ok()) == Some(id as f64) => {
            Some(failure.map_or(Answer::Metrics(metrics), |failure| Answer::Failure(reason(&failure))))
        }
        Some(_) => None,
        None => {
            let has_result = metrics.is_some_and(|metrics| metric.is_none_or(|metric| metrics.contains_key(metric)));
            (has_result || failure.is_some()).then_some(Answer::Unlabelled)
        }
    }
}

/// A progress bar that does not end its line puts the answer behind itself, and the trial would wait for ever.
/// What holds `factors` is the request, which a worker may well print.
fn answer_after_chatter(line: &[u8]) -> Option<Map<String, Value>> {
    printed::object(&line[memchr::memchr(b'{', line)?..])
        .filter(|object| object.contains_key("id") && !object.contains_key("factors"))
}

/// The last line, which in a traceback names the error.
fn reason(failure: &Value) -> String {
    let text = failure.as_str().map_or_else(|| failure.to_string(), String::from);
    let last = text.trim().lines().last().unwrap_or("the worker reported a failure");
    harmless(&masked(last)).chars().take(LONGEST_REASON).collect()
}
