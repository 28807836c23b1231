//! The rows of delimited text, read in pieces on all cores.

use itertools::Itertools;
use rayon::prelude::*;

use super::body::Body;
use super::raw::Field;
use super::records::Records;
use crate::error::Result;
use crate::table::number::parse_start;

/// About this many bytes, so that a piece and its cells stay in the processor's cache.
const PIECE: usize = 1 << 18;
const PIECES_AT_A_TIME: usize = 16;

/// Adds the rows from byte `start` on.
pub(super) fn read(text: &str, start: usize, separator: u8, body: &mut Body) -> Result<()> {
    let (pieces, lines) = cut(text, start);
    body.reserve(lines)?;
    let mut parts = (0..pieces.len().min(PIECES_AT_A_TIME)).map(|_| body.further()).collect_vec();
    for pieces in pieces.chunks(PIECES_AT_A_TIME) {
        let read: Vec<_> = pieces.par_iter().zip(&mut parts).map(|(piece, part)| piece.read(separator, part)).collect();
        read.into_iter().zip(&mut parts).try_for_each(|(read, part)| read.and_then(|()| body.extend(part)))?;
    }
    Ok(())
}

/// Whole rows of a file.
#[derive(Clone, Copy)]
struct Piece<'a> {
    text: &'a str,
    first_line: u64,
}

/// Cuts text from `start` on at line ends that are not within quotes. Also counts all of its lines.
fn cut(text: &str, start: usize) -> (Vec<Piece<'_>>, usize) {
    let count = |text: &str, wanted: u8| memchr::memchr_iter(wanted, text.as_bytes()).count();
    let (mut pieces, mut rest, mut lines) = (Vec::new(), &text[start..], 1 + count(&text[..start], b'\n'));
    while !rest.is_empty() {
        let mut end = rest.floor_char_boundary(PIECE);
        let mut quotes = count(&rest[..end], b'"');
        for line in rest[end..].split_inclusive('\n') {
            (end, quotes) = (end + line.len(), quotes + count(line, b'"'));
            if quotes.is_multiple_of(2) {
                break;
            }
        }
        pieces.push(Piece { text: &rest[..end], first_line: lines as u64 });
        (lines, rest) = (lines + count(&rest[..end], b'\n'), &rest[end..]);
    }
    (pieces, lines)
}

impl Piece<'_> {
    fn read(self, separator: u8, body: &mut Body) -> Result<()> {
        let Some(rest) = self.read_simple_rows(separator, body)? else { return Ok(()) };
        let mut records = Records::new(rest.text, separator, rest.first_line);
        while let Some(number) = records.advance() {
            body.push(number, &records.current.iter().map(Field::of).collect_vec())?;
        }
        records.check_end()
    }

    /// Reads rows for as long as splitting is all that they need, which is several times faster than a full parser.
    /// Returns the rest from the first row in which quotes hold a separator, a line end or a quote.
    fn read_simple_rows(mut self, separator: u8, body: &mut Body) -> Result<Option<Self>> {
        let ends_cell = |byte: &u8| *byte == separator || matches!(byte, b'\n' | b'\r');
        let (mut cells, mut rest) = (Vec::new(), self.text);
        loop {
            let (mut end, number) = parse_start(rest, separator != b',');
            if rest.as_bytes().get(end).is_none_or(ends_cell) {
                cells.push(Field { text: &rest[..end], number });
            } else {
                end += rest.as_bytes()[end..].iter().take_while(|byte| !ends_cell(byte)).count();
                let Some(cell) = unquoted(&rest[..end]) else { return Ok(Some(self)) };
                cells.push(Field::of(cell));
            }
            let Some(&ending) = rest.as_bytes().get(end) else {
                return body.push(self.first_line, &cells).map(|()| None);
            };
            rest = &rest[end + 1..];
            if ending != separator {
                body.push(self.first_line, &cells)?;
                cells.clear();
                self = Self { text: rest, first_line: self.first_line + u64::from(ending == b'\n') };
            }
        }
    }
}

/// A cell without its quotes, unless it has others than one at each end.
fn unquoted(cell: &str) -> Option<&str> {
    let Some(opened) = cell.strip_prefix('"') else { return Some(cell) };
    opened.strip_suffix('"').filter(|inner| !inner.bytes().any(|byte| byte == b'"'))
}
