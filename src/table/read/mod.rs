//! Reading a table as users save it.

mod body;
mod delimited;
mod layout;
mod parquet;
mod pieces;
mod raw;
mod records;
mod spaced;
mod typing;
mod workbook;

use std::io::Read;
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use super::twins::Twins;
use super::{Cells, Mark, Table};
use crate::error::{Error, Result};

const MOST_UNPACKED_GIB: u64 = 2;

/// Settles what a file leaves open.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReadOptions {
    pub decimal: Option<Mark>,
    /// A workbook's sheet.
    pub sheet: Option<String>,
}

/// Reads CSV, TSV, Parquet or a workbook. Spellings of one level are one, unless they look like levels of a design.
pub fn read(path: &Path) -> Result<Table> {
    let mut table = read_with(path, &ReadOptions::default(), &mut Vec::new())?;
    for column in &mut table.columns {
        if let Cells::Levels { codes, levels } = &mut column.cells
            && let Some(twins) = Twins::among(codes, levels).filter(|twins| !twins.look_planned)
        {
            twins.merge(codes, levels);
        }
    }
    Ok(table)
}

/// Reads a table with its levels as they are spelled, and adds a note on each liberty that it takes.
pub fn read_with(path: &Path, options: &ReadOptions, notes: &mut Vec<String>) -> Result<Table> {
    let bytes = std::fs::read(path).map_err(|cause| Error::unreadable(path, cause))?;
    unpacked(bytes)
        .and_then(|bytes| match bytes.as_slice() {
            [b'P', b'A', b'R', b'1', ..] if bytes.ends_with(b"PAR1") => parquet::read(bytes, notes),
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => workbook::read(&bytes, options, notes),
            _ => delimited::read(bytes, options, notes),
        })
        .map_err(|error| error.context(format_args!("cannot read {}", path.display())))
}

/// What gzip has packed, or else the bytes themselves.
fn unpacked(bytes: Vec<u8>) -> Result<Vec<u8>> {
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(bytes);
    }
    let (mut reader, mut unpacked) = (MultiGzDecoder::new(&bytes[..]).take(MOST_UNPACKED_GIB << 30), Vec::new());
    reader.read_to_end(&mut unpacked).map_err(|cause| Error::input(format!("it is a damaged gzip file: {cause}")))?;
    if reader.limit() == 0 {
        return Err(Error::input(format!("it unpacks to more than {MOST_UNPACKED_GIB} GiB")).help("unpack it first"));
    }
    Ok(unpacked)
}
