//! The one error type: what went wrong, whose fault it was, and where in the study file.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// The result of everything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Who can put an error right. It decides the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The study, a table or an argument is wrong.
    Input,
    /// The input was fine, but the work could not be done.
    Failed,
    /// The user stopped the work.
    Interrupted,
}

/// An error whose message names its cause.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    help: Option<String>,
    keys: Vec<String>,
    place: Option<Place>,
}

#[derive(Clone, Debug)]
struct Place {
    file: String,
    text: String,
    span: Range<usize>,
}

impl Error {
    fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details { kind, message, help: None, keys: Vec::new(), place: None }))
    }

    /// A mistake in what the user gave.
    pub fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message.into())
    }

    /// Work that could not be done.
    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Failed, message.into())
    }

    /// Work that the user stopped.
    pub fn interrupted() -> Self {
        Self::new(ErrorKind::Interrupted, "interrupted; finished trials are kept".into())
    }

    /// Who can put this error right.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause alone, with no place and no help.
    pub(crate) fn message(&self) -> &str {
        &self.0.message
    }

    /// A file that the user named and that cannot be read.
    pub(crate) fn unreadable(path: &Path, cause: impl fmt::Display) -> Self {
        Self::input(format!("cannot read {}: {cause}", path.display()))
    }

    pub(crate) fn unwritable(path: &Path, cause: impl fmt::Display) -> Self {
        Self::failed(format!("cannot write {}: {cause}", path.display()))
    }

    /// A name that is not among the `known` ones; `what` is a noun such as "factor".
    pub(crate) fn unknown<S: AsRef<str>>(what: &str, name: &str, known: impl IntoIterator<Item = S>) -> Self {
        const MOST_LISTED: usize = 40;
        let known: Vec<S> = known.into_iter().collect();
        let mut listed: Vec<_> = known.iter().take(MOST_LISTED).map(|k| format!("`{}`", k.as_ref())).collect();
        if known.len() > MOST_LISTED {
            listed.push(format!("and {} more", known.len() - MOST_LISTED));
        }
        let error = Self::input(format!("unknown {what} `{name}`"));
        let listed = listed.join(", ");
        match nearest(name, known.iter().map(AsRef::as_ref)) {
            Some(near) if known.len() == 1 => error.help(format!("did you mean `{near}`?")),
            Some(near) => error.help(format!("did you mean `{near}`? Known: {listed}")),
            None if known.is_empty() => error,
            None => error.help(format!("known: {listed}")),
        }
    }

    /// Adds what the user can do about it.
    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Adds what the user can do about it, if there is such advice.
    pub(crate) fn advised(self, advice: Option<impl Into<String>>) -> Self {
        advice.into_iter().fold(self, Self::help)
    }

    /// Says what was being done, as in "factor `rate`: ...".
    pub(crate) fn context(mut self, context: impl fmt::Display) -> Self {
        self.0.message = format!("{context}: {}", self.0.message);
        self
    }

    /// Points at a key of the study file, or at an index in a list. Calls nest outwards, so
    /// `.at("keep").at("design")` is `design.keep`; the study turns the path into a line.
    pub(crate) fn at(mut self, key: impl ToString) -> Self {
        self.0.keys.insert(0, key.to_string());
        self
    }

    pub(crate) fn keys(&self) -> &[String] {
        &self.0.keys
    }

    /// Shows the error at a span of a file's text.
    pub(crate) fn placed(mut self, file: &str, text: &str, span: Range<usize>) -> Self {
        self.0.place.get_or_insert_with(|| Place { file: file.into(), text: text.into(), span });
        self
    }
}

/// The known name that `name` most likely misspells.
fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    // The first measure knows abbreviations, and the second swapped letters in short names.
    let likeness = |candidate: &str| {
        let edits = strsim::damerau_levenshtein(&name, candidate);
        strsim::jaro_winkler(&name, candidate).max(if edits == 1 && name.len() > 2 { 0.9 } else { 0.0 })
    };
    known
        .map(|candidate| (likeness(&candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, help, place, .. } = &*self.0;
        if let Some(Place { file, text, span }) = place {
            let snippet = Snippet::source(text).path(file).annotation(AnnotationKind::Primary.span(span.clone()));
            let report = Level::ERROR.no_name().primary_title(message).element(snippet);
            f.write_str(&Renderer::plain().render(&[report]))?;
        } else {
            f.write_str(message)?;
        }
        help.iter().try_for_each(|help| write!(f, "\nhelp: {help}"))
    }
}

impl std::error::Error for Error {}
