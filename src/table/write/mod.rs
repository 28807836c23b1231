//! Writing a table row by row.

mod parquet;
mod xlsx;

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::format::{Format, needs_guard};
use crate::error::Result;
use crate::files;
use crate::space::Value;

#[derive(Clone, Copy, Debug)]
pub enum Cell<'a> {
    Empty,
    Bool(bool),
    Int(i64),
    /// One that is not finite is written as an empty cell.
    Float(f64),
    /// A real number, with the spelling that CSV and TSV keep.
    Spelled(f64, &'a str),
    Text(&'a str),
}

impl<'a> From<&'a Value> for Cell<'a> {
    fn from(value: &'a Value) -> Self {
        match value {
            Value::Absent => Self::Empty,
            Value::Bool(switch) => Self::Bool(*switch),
            Value::Int(whole) => Self::Int(*whole),
            Value::Float(real) => Self::Float(*real),
            Value::Text(text) => Self::Text(text),
        }
    }
}

/// How delimited text treats a cell such as `=1+1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Formulas {
    /// An apostrophe keeps it text in a spreadsheet, and `read` takes that away again.
    Guarded,
    /// For programs to read.
    AsTyped,
}

/// Takes the rows under a header. All formats but xlsx are written in flat memory.
pub struct Writer<'a>(Sink<'a>);

enum Sink<'a> {
    Delimited { out: &'a mut dyn Write, separator: u8, formulas: Formulas, line: Vec<u8> },
    Xlsx(&'a mut xlsx::Sheet),
    Parquet(&'a mut parquet::Spool),
}

impl Writer<'_> {
    /// Writes one cell for each column.
    pub fn row<'c>(&mut self, cells: impl IntoIterator<Item = Cell<'c>>) -> io::Result<()> {
        let cells = cells.into_iter().map(|cell| match cell {
            Cell::Float(real) if !real.is_finite() => Cell::Empty,
            _ => cell,
        });
        match &mut self.0 {
            Sink::Delimited { out, separator, formulas, line } => {
                line.clear();
                for cell in cells {
                    spell(cell, *separator, *formulas, line)?;
                    line.push(*separator);
                }
                line.pop();
                line.push(b'\n');
                out.write_all(line)
            }
            Sink::Xlsx(sheet) => sheet.row(cells),
            Sink::Parquet(spool) => spool.row(cells),
        }
    }
}

/// Writes CSV to a stream, which should be buffered. `fill` gives the rows.
pub fn write_csv(
    out: &mut dyn Write,
    header: &[impl AsRef<str>],
    formulas: Formulas,
    fill: impl FnOnce(&mut Writer<'_>) -> io::Result<()>,
) -> io::Result<()> {
    write_delimited(out, b',', header, formulas, fill)
}

/// Writes a file in the format that its name asks for, making its folder if need be. `fill` gives the rows.
pub fn write_file(
    path: &Path,
    header: &[impl AsRef<str>],
    fill: impl FnOnce(&mut Writer<'_>) -> io::Result<()>,
) -> Result<()> {
    let format = Format::of(path)?;
    files::write_with(path, |file| match format {
        Format::Csv | Format::Tsv => {
            let mut out = BufWriter::with_capacity(1 << 16, file);
            let separator = if format == Format::Tsv { b'\t' } else { b',' };
            write_delimited(&mut out, separator, header, Formulas::Guarded, fill)?;
            out.flush()
        }
        Format::Xlsx => {
            let mut sheet = xlsx::Sheet::new(header)?;
            fill(&mut Writer(Sink::Xlsx(&mut sheet)))?;
            sheet.save(file)
        }
        Format::Parquet => {
            let mut spool = parquet::Spool::new(header)?;
            fill(&mut Writer(Sink::Parquet(&mut spool)))?;
            spool.save(file)
        }
    })
}

/// Text as one field between these separators.
fn text_field(text: &str, separator: u8, formulas: Formulas) -> Cow<'_, str> {
    let guard = if formulas == Formulas::Guarded && needs_guard(text) { "'" } else { "" };
    // A spreadsheet may split at a semicolon or a tab, whatever the file's separator is.
    if text.bytes().any(|byte| byte == separator || matches!(byte, b'"' | b'\n' | b'\r' | b';' | b'\t')) {
        format!("\"{guard}{}\"", text.replace('"', "\"\"")).into()
    } else if guard.is_empty() {
        text.into()
    } else {
        format!("{guard}{text}").into()
    }
}

fn write_delimited(
    out: &mut dyn Write,
    separator: u8,
    header: &[impl AsRef<str>],
    formulas: Formulas,
    fill: impl FnOnce(&mut Writer<'_>) -> io::Result<()>,
) -> io::Result<()> {
    let mut writer = Writer(Sink::Delimited { out, separator, formulas, line: Vec::new() });
    writer.row(header.iter().map(|name| Cell::Text(name.as_ref())))?;
    fill(&mut writer)
}

fn spell(cell: Cell<'_>, separator: u8, formulas: Formulas, line: &mut Vec<u8>) -> io::Result<()> {
    match cell {
        Cell::Empty => Ok(()),
        Cell::Bool(switch) => write!(line, "{switch}"),
        Cell::Int(whole) => line.write_all(itoa::Buffer::new().format(whole).as_bytes()),
        // Without an exponent, the faster library spells a number as `Value` displays it.
        Cell::Float(real) if (1e-4..1e15).contains(&real.abs()) => {
            line.write_all(zmij::Buffer::new().format_finite(real).as_bytes())
        }
        Cell::Float(real) => write!(line, "{real:?}"),
        Cell::Spelled(_, spelling) => line.write_all(spelling.as_bytes()),
        Cell::Text(text) => line.write_all(text_field(text, separator, formulas).as_bytes()),
    }
}
