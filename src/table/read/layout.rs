//! Where a table starts: its header, below any titles and above any row of units.

use itertools::Itertools;

use crate::error::{Error, Result};
use crate::table::number::{is_failure, is_missing, parse};

/// The layout is judged by this many rows.
pub(super) const SAMPLED_ROWS: usize = 200;

/// One of a file's first rows that are not blank, with its cells trimmed.
pub(super) struct Line {
    /// Counts from 1.
    pub number: u64,
    pub cells: Vec<String>,
}

impl Line {
    pub fn new<S: AsRef<str>>(number: u64, cells: impl Iterator<Item = S>) -> Option<Self> {
        let line = Self { number, cells: cells.map(|cell| trimmed(cell.as_ref()).to_string()).collect() };
        (line.filled() > 0).then_some(line)
    }

    pub fn numbers(&self) -> usize {
        self.cells.iter().filter(|cell| parse(cell).is_some()).count()
    }

    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    pub fn cell(&self, at: usize) -> &str {
        self.cells.get(at).map_or("", String::as_str)
    }

    /// Whether one of its cells is found again below it, as a level is.
    fn recurs_in(&self, below: &[Self]) -> bool {
        let mut cells = self.cells.iter().enumerate().filter(|(_, cell)| !is_missing(cell));
        cells.any(|(at, cell)| below.iter().any(|other| other.cell(at) == cell && other.cells != self.cells))
    }

    /// Nothing in it suggests units, or a trial that failed.
    fn is_surely_names(&self) -> bool {
        const UNITS: &str = "s ms sec min h mm cm m nm g kg mg l ml k n kn pa kpa mpa bar psi v w kw hz rpm ppm";
        let is_unit = |cell: &String| UNITS.split(' ').any(|unit| cell.eq_ignore_ascii_case(unit));
        let is_no_name = |cell: &String| {
            is_missing(cell)
                || cell.starts_with(['(', '[', '°', '%', 'µ'])
                || is_failure(cell) && !cell.eq_ignore_ascii_case("error")
        };
        !self.cells.iter().any(is_no_name)
            && 2 * self.cells.iter().filter(|cell| is_unit(cell)).count() <= self.cells.len()
    }

    /// As in `# exported on Monday` or `Operator:,Kim`.
    pub fn is_remark(&self) -> bool {
        self.cell(0).starts_with("# ") || self.cell(0).ends_with(':')
    }
}

/// Positions among the sampled rows.
pub(super) struct Layout {
    pub header: usize,
    /// The header, or the row of units below it.
    pub last_above_data: usize,
}

impl Layout {
    pub fn of(lines: &[Line]) -> Result<Self> {
        let data = Data::of(lines).ok_or_else(|| Error::input("it is empty"))?;
        let first_data = lines.iter().position(|line| data.resembles(line));
        // A header that holds numbers, such as seeds, resembles data.
        let mut header = data.header_among(lines, first_data).or(first_data).unwrap_or(0);
        if lines[header].numbers() == lines[header].filled() {
            // numpy writes its header as a comment.
            let commented =
                header.checked_sub(1).filter(|at| lines[*at].is_remark() && lines[*at].filled() == data.filled);
            header = commented.ok_or_else(|| {
                Error::input(format!("it has no header: line {} holds only numbers", lines[header].number))
                    .help("name the columns in a first row")
            })?;
        }
        let has_units = first_data == Some(header + 2) && data.are_units(&lines[header + 1], &lines[header + 2..]);
        Ok(Self { header, last_above_data: header + usize::from(has_units) })
    }
}

/// How well a header and the lines below it are split. The right separator sets numbers free, and gives the rows the
/// header's width.
pub(super) fn merit(table: &[Line]) -> usize {
    let width = table.first().map_or(0, |header| header.cells.len());
    let merit = |line: &Line| line.numbers().min(width) + usize::from(width > 1 && line.cells.len() == width);
    table.iter().map(merit).sum()
}

/// What the rows of data look like, judged by the later half of the sample.
struct Data {
    filled: usize,
    numeric: Vec<bool>,
}

impl Data {
    fn of(lines: &[Line]) -> Option<Self> {
        let later = &lines[lines.len() / 2..];
        let filled = later.iter().map(Line::filled).sorted().nth(later.len() / 2)?;
        let is_numeric = |at: usize| {
            let present = later.iter().map(|line| line.cell(at)).filter(|cell| !is_missing(cell));
            let numbers = present.clone().filter(|cell| parse(cell).is_some()).count();
            numbers > 0 && 2 * numbers >= present.count()
        };
        let width = later.iter().map(|line| line.cells.len()).max()?;
        Some(Self { filled, numeric: (0..width).map(is_numeric).collect() })
    }

    fn resembles(&self, line: &Line) -> bool {
        let has_number = line.cells.iter().zip(&self.numeric).any(|(cell, numeric)| *numeric && parse(cell).is_some());
        has_number && line.filled() >= self.filled && !line.is_remark()
    }

    /// The fullest row of names above the data. In a tie, a later one that is surely names beats a title above it.
    fn header_among(&self, lines: &[Line], first_data: Option<usize>) -> Option<usize> {
        let (above, below) = lines.split_at(first_data.unwrap_or(lines.len()));
        let may_be_header = |(at, line): &(usize, &Line)| {
            let is_short_header = at + 1 == above.len() && line.filled() == line.cells.len();
            let is_full_enough =
                line.filled() >= self.filled.min(2) && (line.filled() + 1 >= self.filled || is_short_header);
            is_full_enough && !line.is_remark()
        };
        let merit = |(at, line): &(usize, &Line)| {
            // An index column has no name.
            let names = line.filled() + usize::from(line.cell(0).is_empty());
            let is_sure = !below.is_empty() && line.is_surely_names() && !line.recurs_in(below);
            (line.numbers() == 0, names, is_sure.then_some(*at), std::cmp::Reverse(*at))
        };
        above.iter().enumerate().filter(may_be_header).max_by_key(merit).map(|(at, _)| at)
    }

    /// Tells a row of units from a first trial that failed.
    fn are_units(&self, line: &Line, below: &[Line]) -> bool {
        let cells = || line.cells.iter().zip(&self.numeric).filter(|(cell, _)| !is_missing(cell));
        let names_unit = cells().any(|(_, numeric)| *numeric) && !cells().any(|(cell, _)| is_failure(cell));
        line.numbers() == 0 && !line.recurs_in(below) && (names_unit || cells().next().is_none())
    }
}

#[inline]
pub(super) fn trimmed(cell: &str) -> &str {
    match cell.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] => cell,
        _ => {
            // After a space, a quote is not yet taken off.
            let bare = cell.trim_matches(|sign: char| sign.is_whitespace() || sign == '\0');
            bare.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(bare)
        }
    }
}
