//! Rows of delimited text with any quoting, and the lines that they are on.

use csv::{Position, Reader, ReaderBuilder, StringRecord};

use crate::error::{Error, Result};

/// Records with the line on which each starts.
pub(super) struct Records<'a> {
    text: &'a str,
    reader: Reader<&'a [u8]>,
    pub current: StringRecord,
    first_line: u64,
    line: u64,
    /// Where the latest record starts.
    start: usize,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, separator: u8, first_line: u64) -> Self {
        let mut builder = ReaderBuilder::new();
        let reader = builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
        Self { text, reader, current: StringRecord::new(), first_line, line: 0, start: 0 }
    }

    /// Moves to the next record. Reading valid text from memory cannot fail.
    pub fn advance(&mut self) -> Option<u64> {
        self.reader.read_record(&mut self.current).ok().filter(|found| *found)?;
        let position = self.current.position().cloned().unwrap_or_else(Position::new);
        self.start = position.byte() as usize;
        // The position lies before any blank lines, and the reader counts no lines that end in a bare CR.
        let breaks = self.text.as_bytes()[self.start..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n'));
        self.line = (self.first_line - 1 + position.line() + breaks.filter(|byte| **byte == b'\n').count() as u64)
            .max(self.line + 1);
        Some(self.line)
    }

    /// Where in the text the latest record ends.
    pub fn end(&self) -> usize {
        self.reader.position().byte() as usize
    }

    /// A quote that is never closed swallows all later rows.
    pub fn check_end(&self) -> Result<()> {
        let last = self.text.as_bytes()[self.start..].trim_ascii();
        if last.contains(&b'\n') && last.iter().filter(|byte| **byte == b'"').count() % 2 == 1 {
            return Err(Error::input(format!("a quote on line {} is never closed", self.line)));
        }
        Ok(())
    }
}
