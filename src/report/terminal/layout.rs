//! Paragraphs and tables within the width of a screen. All text passes through `harmless` on its way in.

use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use textwrap::core::display_width;

pub use crate::text::harmless;

pub const WIDTH: usize = 100;
/// Headings stand in a margin this wide, to the left of what they head.
const MARGIN: usize = 11;
pub const BODY: usize = WIDTH - MARGIN;
const GAP: &str = "  ";

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const CHOSEN: Style = AnsiColor::Green.on_default().bold();

/// The text within `width` columns. It loses its middle, as long names often differ only at one end.
pub fn elided(text: &str, width: usize) -> String {
    let text = harmless(text);
    if display_width(&text) <= width {
        return text;
    }
    let within = |letters: &mut dyn Iterator<Item = char>, mut room: usize| {
        let fits = |letter: &char| {
            room.checked_sub(display_width(letter.encode_utf8(&mut [0; 4]))).map(|left| room = left).is_some()
        };
        letters.take_while(fits).collect_vec()
    };
    let (start, end) =
        (within(&mut text.chars(), width / 2), within(&mut text.chars().rev(), width.saturating_sub(1) / 2));
    start.into_iter().chain(['…']).chain(end.into_iter().rev()).collect()
}

/// The text with each word, and each side of a `name=value`, within `width` columns.
pub fn shortened(text: &str, width: usize) -> String {
    text.split(' ').map(|word| word.split('=').map(|part| elided(part, width)).join("=")).join(" ")
}

pub fn styled(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", harmless(text))
}

/// The text in lines of `width`, of which the last ends in an ellipsis if there would be more than `most`.
pub fn wrapped(text: &str, width: usize, most: usize) -> Vec<String> {
    let options = textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation);
    let mut lines = textwrap::wrap(&harmless(text), options).into_iter().map(String::from).collect_vec();
    if lines.len() > most {
        lines.truncate(most);
        if let Some(last) = lines.last_mut() {
            while display_width(last) >= width {
                last.pop();
            }
            last.push('…');
        }
    }
    lines
}

/// As many of the pieces on each line as fit, none of them broken.
pub fn packed(pieces: impl IntoIterator<Item = String>, gap: &str, width: usize) -> Vec<String> {
    let join = |line: String, piece: String| match display_width(&line) + gap.len() + display_width(&piece) <= width {
        true => Ok(line + gap + &piece),
        false => Err((line, piece)),
    };
    pieces.into_iter().coalesce(join).collect()
}

/// Lines beside a heading; nothing without lines.
pub fn headed(heading: &str, lines: impl IntoIterator<Item = String>) -> String {
    let headings = [heading].into_iter().chain(std::iter::repeat(""));
    let line = |(heading, line): (&str, String)| match heading {
        "" if line.is_empty() => "\n".into(),
        "" => format!("{:MARGIN$}{line}\n", ""),
        _ => format!("{BOLD}{heading:MARGIN$}{BOLD:#}{line}\n"),
    };
    headings.zip(lines).map(line).collect()
}

/// A column of a table: its heading, then a cell for each row.
pub struct Column {
    cells: Vec<String>,
    width: usize,
    is_numeric: bool,
}

impl Column {
    pub fn of_text(heading: &str, cells: impl IntoIterator<Item = String>) -> Self {
        let cells = [harmless(heading)].into_iter().chain(cells.into_iter().map(|cell| harmless(&cell))).collect_vec();
        Self { width: cells.iter().map(|cell| display_width(cell)).max().unwrap_or(0), cells, is_numeric: false }
    }

    pub fn of_numbers(heading: &str, cells: impl IntoIterator<Item = String>) -> Self {
        Self { is_numeric: true, ..Self::of_text(heading, cells) }
    }

    /// The same, unless no cell says anything.
    pub fn unless_blank(self) -> Option<Self> {
        self.cells[1..].iter().any(|cell| !cell.is_empty() && cell != "-").then_some(self)
    }

    /// The width of these columns with a gap after each.
    pub fn span(columns: &[Self]) -> usize {
        columns.iter().map(|column| column.width + GAP.len()).sum()
    }
}

/// The lines of a table, the headings first.
pub fn table(columns: &[Column]) -> Vec<String> {
    let line = |row: usize| {
        let cell = |column: &Column| {
            let text = column.cells.get(row).map_or("", String::as_str);
            let padding = " ".repeat(column.width - display_width(text));
            if column.is_numeric { padding + text } else { text.to_string() + &padding }
        };
        styled(if row == 0 { DIM } else { PLAIN }, columns.iter().map(cell).join(GAP).trim_end())
    };
    (0..columns.iter().map(|column| column.cells.len()).max().unwrap_or(0)).map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_text_keeps_both_ends_within_its_width() {
        assert_eq!(elided("encoder_layer_dropout", 12), "encode…opout");
        assert_eq!(elided("学習率の初期値と減衰", 10), "学習…減衰");
        assert_eq!(wrapped("one two three four", 9, 1), ["one two…"]);
    }
}
