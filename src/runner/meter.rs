//! Progress on standard error: a bar on a terminal, and an occasional line in a log.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::{Progress, Session, note};
use crate::text::harmless;

const BAR_PERIOD: Duration = Duration::from_millis(250);
const LOG_PERIOD: Duration = Duration::from_secs(60);
/// Finding the best so far may fit a model, which gets at most one part in this many of the time.
const RESTS_PER_UPDATE: u32 = 30;

pub struct Meter {
    bar: ProgressBar,
    began: Instant,
    next_update: Instant,
    done_before: usize,
    /// The trials done and the executor's status, as last shown.
    shown: (usize, Option<String>),
}

impl Meter {
    pub fn new(session: &Session) -> Self {
        let history = session.history();
        let planned = history.opened().map_or(0, |opened| opened.planned);
        let (bar, template) = match planned {
            0 => (ProgressBar::no_length(), "{spinner} {pos} trials  {wide_msg}"),
            _ => (ProgressBar::new(planned as u64), "{bar:20} {pos}/{len}  {wide_msg}"),
        };
        let bar =
            bar.with_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()));
        let (began, done) = (Instant::now(), history.records().len());
        if done > 0 {
            note(format_args!("{done} trials are already done."));
        }
        Self { next_update: began + period(&bar), bar, began, done_before: done, shown: (done, None) }
    }

    pub fn update(&mut self, session: &mut Session) {
        for text in session.take_notes() {
            self.bar.suspend(|| note(text));
        }
        let (now, done) = (Instant::now(), session.history().records().len());
        self.bar.set_position(done as u64);
        if now < self.next_update || (done, &session.waiting_for) == (self.shown.0, &self.shown.1) {
            return;
        }
        if let Ok(progress) = Progress::of(&session.study, session.history(), true) {
            let message = message(&progress, session.waiting_for.clone());
            if self.bar.is_hidden() {
                note(format_args!("{done} trials done; {message}"));
            }
            self.bar.set_message(message);
        }
        self.shown = (done, session.waiting_for.clone());
        self.next_update = now + period(&self.bar).max(now.elapsed() * RESTS_PER_UPDATE);
    }

    pub fn finish(self, session: &Session) {
        self.bar.finish_and_clear();
        let ran = session.history().records().len().saturating_sub(self.done_before);
        if ran > 0 {
            note(format_args!("Ran {ran} trials in {:.1} s.", self.began.elapsed().as_secs_f64()));
        }
    }
}

fn period(bar: &ProgressBar) -> Duration {
    if bar.is_hidden() { LOG_PERIOD } else { BAR_PERIOD }
}

fn message(progress: &Progress, waiting_for: Option<String>) -> String {
    let parts = [
        waiting_for,
        progress.time_left().map(|left| format!("{left} left")),
        (progress.failed > 0).then(|| format!("{} failed", progress.failed)),
        progress.best.as_ref().map(|best| format!("best {}", harmless(&best.text))),
    ];
    itertools::join(parts.into_iter().flatten(), "; ")
}
