//! Spreadsheets: xlsx, and the older and open formats that the same library reads.

use std::borrow::Cow;
use std::io::Cursor;

use calamine::{Data, DataType, Dimensions, Range, Reader, Sheets, open_workbook_auto_from_rs};
use itertools::Itertools;

use super::body::Body;
use super::layout::{Layout, Line, SAMPLED_ROWS};
use super::raw::Field;
use super::{ReadOptions, typing};
use crate::error::{Error, Result};
use crate::table::Table;
use crate::table::column::LARGEST_EXACT;
use crate::table::format::needs_guard;

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

pub(super) fn read(bytes: &[u8], options: &ReadOptions, notes: &mut Vec<String>) -> Result<Table> {
    let mut workbook = open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(damaged)?;
    let (name, mut sheet) = choose_sheet(&mut workbook, options.sheet.as_deref(), notes)?;
    let lines = numbered(&sheet).filter_map(|(number, row)| Line::new(number, row.iter().map(text)));
    let lines = lines.take(SAMPLED_ROWS).collect_vec();
    let layout = Layout::of(&lines)?;
    let above_data = lines[layout.last_above_data].number;
    for merged in merged_cells(&mut workbook, &name)?.iter().filter(|merged| u64::from(merged.start.0) >= above_data) {
        fill_down(&mut sheet, merged);
    }
    let mut body = Body::below(&lines, &layout);
    for (number, row) in numbered(&sheet).filter(|(number, _)| *number > above_data) {
        let texts = row.iter().map(text).collect_vec();
        body.push(number, &texts.iter().map(|text| Field::of(text)).collect_vec())?;
    }
    typing::table(body.finish(notes)?, None, options, notes)
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::input(format!("it is no workbook, or a damaged one: {cause}")).help("if it is a zip archive, unpack it")
}

/// The rows, with the numbers that a spreadsheet shows.
fn numbered(sheet: &Range<Data>) -> impl Iterator<Item = (u64, &[Data])> {
    (u64::from(sheet.start().map_or(0, |(row, _)| row)) + 1..).zip(sheet.rows())
}

/// The sheet that the user named, or else the first with the most cells.
fn choose_sheet(
    workbook: &mut Workbook<'_>,
    wanted: Option<&str>,
    notes: &mut Vec<String>,
) -> Result<(String, Range<Data>)> {
    let names = workbook.sheet_names();
    let mut read = |name: &String| Ok((name.clone(), workbook.worksheet_range(name).map_err(damaged)?));
    if let Some(wanted) = wanted {
        let name = names.iter().find(|name| name.to_lowercase() == wanted.to_lowercase());
        return read(name.ok_or_else(|| Error::unknown("sheet", wanted, &names))?);
    }
    let mut sheets: Vec<_> = names.iter().map(read).try_collect()?;
    sheets.retain(|(_, sheet)| !sheet.is_empty());
    let several = sheets.len() > 1;
    let largest = sheets.into_iter().rev().max_by_key(|(_, sheet)| sheet.used_cells().count());
    let (name, sheet) = largest.ok_or_else(|| Error::input("it is empty"))?;
    if several {
        notes.push(format!("Read the largest sheet, `{name}`, of {}; `--sheet` picks another.", names.join(", ")));
    }
    Ok((name, sheet))
}

fn merged_cells(workbook: &mut Workbook<'_>, sheet: &str) -> Result<Vec<Dimensions>> {
    match workbook {
        Sheets::Xlsx(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_err(damaged),
        Sheets::Xlsb(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_err(damaged),
        Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(sheet).map_err(damaged),
        // The library does not report them.
        Sheets::Ods(_) => Ok(Vec::new()),
    }
}

/// A cell that is merged over several rows is stored in the first, and stands for all.
fn fill_down(sheet: &mut Range<Data>, merged: &Dimensions) {
    let (Some(value), Some((last_row, _))) = (sheet.get_value(merged.start).cloned(), sheet.end()) else { return };
    for row in merged.start.0..=merged.end.0.min(last_row) {
        sheet.set_value((row, merged.start.1), value.clone());
    }
}

/// A cell as the text that reads back as its value.
fn text(cell: &Data) -> Cow<'_, str> {
    match cell {
        Data::String(text) if text.starts_with('\'') && needs_guard(text) => format!("'{text}").into(),
        Data::String(text) => text.into(),
        Data::Float(real) if real.fract() == 0.0 && real.abs() < LARGEST_EXACT => (*real as i64).to_string().into(),
        // With an exponent, the point cannot be taken for one between thousands.
        Data::Float(real) => format!("{real:e}").into(),
        Data::DateTime(time) if time.is_duration() => format!("{:e}", time.as_f64() * 86_400.0).into(),
        Data::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}").into(),
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}").into()
            }
        },
        _ if cell.is_error() => "#N/A".into(),
        _ => cell.to_string().into(),
    }
}
