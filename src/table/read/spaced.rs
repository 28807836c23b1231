//! Tables whose cells are parted by runs of spaces.

use itertools::{Itertools, chain};

use super::layout::{Layout, Line, SAMPLED_ROWS, merit};
use crate::error::{Error, Result};

/// The table with tabs between its cells, if its names hold none of the `separators`, and spaces split it better than
/// the best of those does. Spaces cannot show which cell is empty, so each row must have them all.
pub(super) fn with_tabs(text: &str, separators: &[u8], best_merit: usize) -> Result<Option<String>> {
    let numbered = || (1..).zip(text.lines().map(cells));
    let lines = numbered().take(SAMPLED_ROWS).filter_map(|(number, cells)| Line::new(number, cells.iter()));
    let lines = lines.collect_vec();
    let Ok(Layout { header, .. }) = Layout::of(&lines) else { return Ok(None) };
    let is_parted =
        |line: &Line| line.cells.iter().flat_map(|cell| cell.bytes()).any(|byte| separators.contains(&byte));
    let mut names = lines.iter().filter(|line| line.numbers() == 0 && !line.is_remark());
    let (first, width) = (lines[header].number, lines[header].cells.len());
    if width < 2 || is_parted(&lines[header]) || names.any(is_parted) || merit(&lines[header..]) <= best_merit {
        return Ok(None);
    }
    let mut tabbed = String::with_capacity(text.len());
    for (number, cells) in numbered() {
        if number > first && cells.len() != width && cells.first().is_some_and(|cell| !cell.starts_with("# ")) {
            let found = cells.len();
            let message = format!("spaces part its cells, but line {number} has {found} where the header has {width}");
            return Err(Error::input(message).help("save it with commas or tabs between the cells"));
        }
        tabbed.extend([&cells.join("\t"), "\n"]);
    }
    Ok(Some(tabbed))
}

/// A line's words. The first of a comment keeps the `# ` before it.
fn cells(line: &str) -> Vec<&str> {
    let start = if line.starts_with("# ") { "# ".len() } else { 0 };
    let (first, rest) = line.split_at(line[start..].find(' ').map_or(line.len(), |length| start + length));
    chain([first], rest.split(' ')).filter(|word| !word.is_empty()).collect()
}
