//! The classical methods, laid out for the screen.

use itertools::{Itertools, chain};

use super::layout::{BODY, BOLD, Column, WIDTH, headed, shortened, styled, table, wrapped};
use crate::analysis::classical::Classical;
use crate::report::classical::{Section, headlines, sections};

/// A line or two for the summary.
pub(super) fn headline(classical: &Classical) -> String {
    const LONGEST_NAME: usize = 32;
    let lines = headlines(classical);
    headed("Classical", lines.flat_map(|line| wrapped(&shortened(&line, LONGEST_NAME), BODY, 2)))
}

/// Every table.
pub(super) fn tables(classical: &Classical) -> String {
    let text = |section: Section| {
        let column = |(at, heading): (usize, &String)| {
            let cells = section.rows.iter().map(|row| row[at].clone());
            if at < section.text_columns { Column::of_text(heading, cells) } else { Column::of_numbers(heading, cells) }
        };
        let lines = table(&section.header.iter().enumerate().map(column).collect_vec());
        let notes = section.notes.iter().flat_map(|note| wrapped(note, WIDTH, usize::MAX));
        format!("\n{}\n{}\n", styled(BOLD, &section.title), chain(lines, notes).join("\n"))
    };
    sections(classical).into_iter().map(text).collect()
}
