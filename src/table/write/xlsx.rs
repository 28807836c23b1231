//! A workbook of one sheet, whose header stays in view.

use std::fs::File;
use std::io;

use rust_xlsxwriter::{Format, Workbook, Worksheet};

use super::Cell;

const MOST_ROWS: u32 = 1 << 20;
/// A spreadsheet keeps 15 digits, so longer whole numbers are written as text.
const LEAST_INEXACT: u64 = 10u64.pow(15);

pub(super) struct Sheet {
    sheet: Box<Worksheet>,
    rows: u32,
}

impl Sheet {
    pub fn new(header: &[impl AsRef<str>]) -> io::Result<Self> {
        let mut sheet = Box::new(Worksheet::new());
        let names = header.iter().map(AsRef::as_ref);
        sheet.write_row_with_format(0, 0, names, &Format::new().set_bold()).map_err(io::Error::other)?;
        sheet.set_freeze_panes(1, 0).map_err(io::Error::other)?;
        Ok(Self { sheet, rows: 1 })
    }

    pub fn row<'c>(&mut self, cells: impl Iterator<Item = Cell<'c>>) -> io::Result<()> {
        if self.rows == MOST_ROWS {
            return Err(io::Error::other(format!("a sheet holds {MOST_ROWS} rows at most; write CSV or Parquet")));
        }
        let (sheet, row) = (&mut self.sheet, self.rows);
        for (column, cell) in (0..=u16::MAX).zip(cells) {
            let written = match cell {
                Cell::Empty => continue,
                Cell::Bool(switch) => sheet.write_boolean(row, column, switch),
                Cell::Int(whole) if whole.unsigned_abs() >= LEAST_INEXACT => {
                    sheet.write_string(row, column, whole.to_string())
                }
                Cell::Int(whole) => sheet.write_number(row, column, whole as f64),
                Cell::Float(real) | Cell::Spelled(real, _) => sheet.write_number(row, column, real),
                Cell::Text(text) => sheet.write_string(row, column, text),
            };
            written.map_err(io::Error::other)?;
        }
        self.rows += 1;
        Ok(())
    }

    pub fn save(mut self, file: &mut File) -> io::Result<()> {
        self.sheet.autofit();
        let mut workbook = Workbook::new();
        workbook.push_worksheet(*self.sheet);
        workbook.save_to_writer(file).map_err(io::Error::other)
    }
}
