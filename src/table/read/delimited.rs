//! CSV and its relatives.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use super::body::Body;
use super::layout::{Layout, Line, SAMPLED_ROWS, merit};
use super::records::Records;
use super::{ReadOptions, pieces, spaced, typing};
use crate::error::{Error, Result};
use crate::table::Table;

/// In a tie the later one wins, as a comma may also be a decimal mark.
const SEPARATORS: [u8; 4] = *b"|,;\t";

pub(super) fn read(bytes: Vec<u8>, options: &ReadOptions, notes: &mut Vec<String>) -> Result<Table> {
    let (body, separator) = rows(&decode(&bytes))?;
    drop(bytes);
    typing::table(body.finish(notes)?, Some(separator), options, notes)
}

fn decode(bytes: &[u8]) -> Cow<'_, str> {
    // The guess is slow, and sure long before a large file ends.
    const ENOUGH: usize = 1 << 18;
    let sample = &bytes[..bytes.len().min(Encoding::ascii_valid_up_to(bytes) + ENOUGH)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() == bytes.len());
    detector.guess(None, Utf8Detection::Allow).decode(bytes).0
}

fn rows(text: &str) -> Result<(Body, u8)> {
    let samples = SEPARATORS.map(|separator| Sample::of(text, separator));
    let best = samples.into_iter().max_by_key(Sample::merit).ok_or_else(|| Error::input("it is empty"))?;
    match spaced::with_tabs(text, &SEPARATORS, best.merit())? {
        Some(tabbed) => Sample::of(&tabbed, b'\t').rows(&tabbed),
        None => best.rows(text),
    }
}

/// The file's first rows, split at one of the separators.
struct Sample {
    separator: u8,
    lines: Vec<Line>,
    /// Where in the text each of the lines ends.
    ends: Vec<usize>,
    layout: Result<Layout>,
}

impl Sample {
    fn of(text: &str, separator: u8) -> Self {
        let (mut records, mut lines, mut ends) = (Records::new(text, separator, 1), Vec::new(), Vec::new());
        while lines.len() < SAMPLED_ROWS
            && let Some(number) = records.advance()
        {
            lines.extend(Line::new(number, records.current.iter()));
            ends.resize(lines.len(), records.end());
        }
        Self { separator, layout: Layout::of(&lines), lines, ends }
    }

    fn merit(&self) -> usize {
        merit(&self.lines[self.layout.as_ref().map_or(0, |layout| layout.header)..])
    }

    /// All rows of the text that was sampled, and the separator.
    fn rows(self, text: &str) -> Result<(Body, u8)> {
        let Self { separator, lines, ends, layout } = self;
        let layout = layout?;
        if lines[layout.header].cells.iter().any(|name| name.contains(|sign: char| sign < '\t')) {
            return Err(Error::input("it is not text, Parquet or a workbook")
                .help("unpack it if it is compressed, or save it as CSV in UTF-8"));
        }
        let mut body = Body::below(&lines, &layout);
        pieces::read(text, ends[layout.last_above_data], separator, &mut body)?;
        Ok((body, separator))
    }
}
