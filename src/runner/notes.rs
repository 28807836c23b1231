//! Notes to the user, on standard error.

use std::fmt::Display;
use std::io::Write;

use crate::text::harmless_lines;

pub fn note(text: impl Display) {
    let _ = writeln!(std::io::stderr(), "{}", harmless_lines(&text.to_string()));
}
