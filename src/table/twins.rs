//! Levels that are one level, spelled in several ways.

use std::cmp::Reverse;

use itertools::Itertools;

use super::column::intern;
use super::plain_name;
use crate::space::Value;

/// A column with more levels holds identifiers or free text, which stay as they are.
const MOST_LEVELS: usize = 1000;

pub(super) struct Twins {
    /// Each set of twins, as positions among the levels, with the commonest spelling first.
    sets: Vec<Vec<usize>>,
    /// All levels are equally frequent as they stand, as those of a design would be.
    pub look_planned: bool,
}

impl Twins {
    /// The levels that differ only in letter case, in how they part words, or in a stop at the end.
    pub fn among(codes: &[u32], levels: &[Value]) -> Option<Self> {
        let mut sets = texts(levels).map(|(at, text)| (folded(text), at)).into_group_map().into_values().collect_vec();
        sets.retain(|set| set.len() > 1);
        if sets.is_empty() {
            return None;
        }
        sets.sort();
        let counts = counts(codes, levels);
        for set in &mut sets {
            // In a tie the shortest wins, and then the one with the fewest capitals, which sorts last among texts.
            set.sort_by_key(|at| (Reverse(counts[*at]), levels[*at].as_str().map(str::len), Reverse(&levels[*at])));
        }
        Some(Self { sets, look_planned: counts.iter().all_equal() })
    }

    /// A level that is one slip of a key from a commoner one, and has just the rows that this one has fewer than
    /// all others.
    pub fn mistyped(codes: &[u32], levels: &[Value]) -> Option<Self> {
        texts(levels).nth(2)?;
        let counts = counts(codes, levels);
        let by_count = texts(levels).sorted_by_key(|(at, _)| counts[*at]).collect_vec();
        let [(rare, slip), (common, meant), others @ ..] = &by_count[..] else { return None };
        let fills_gap = counts[*rare] < counts[*common]
            && others.iter().all(|(other, _)| counts[*other] == counts[*rare] + counts[*common]);
        (fills_gap && is_slip(slip, meant)).then(|| Self { sets: vec![vec![*common, *rare]], look_planned: false })
    }

    /// One set, as "`adam` and `Adam`".
    pub fn example(&self, levels: &[Value]) -> String {
        self.sets.iter().take(1).flatten().map(|at| format!("`{}`", levels[*at])).join(" and ")
    }

    /// Makes each set one level of the column.
    pub fn merge(&self, codes: &mut [u32], levels: &mut Vec<Value>) {
        for set in &self.sets {
            set.iter().for_each(|at| levels[*at] = levels[set[0]].clone());
        }
        let (recoded, merged) = intern(levels.drain(..));
        codes.iter_mut().for_each(|code| *code = recoded[*code as usize]);
        *levels = merged;
    }
}

/// The levels that are text, with their positions.
fn texts(levels: &[Value]) -> impl Iterator<Item = (usize, &str)> {
    let levels = if levels.len() <= MOST_LEVELS { levels } else { &[] };
    levels.iter().enumerate().filter_map(|(at, level)| Some((at, level.as_str()?)))
}

fn counts(codes: &[u32], levels: &[Value]) -> Vec<usize> {
    let mut counts = vec![0; levels.len()];
    codes.iter().for_each(|code| counts[*code as usize] += 1);
    counts
}

/// What the spellings of one level have in common. Levels of signs alone, such as `-` and `_`, have no twins.
pub fn folded(text: &str) -> String {
    const INVISIBLE: [char; 3] = ['\u{ad}', '\u{200b}', '\u{feff}'];
    if !text.contains(char::is_alphanumeric) {
        return text.into();
    }
    plain_name(text.replace(INVISIBLE, "").trim_end_matches(['.', ',', ';']))
}

/// Whether one key is missing, added, wrong or swapped. Names in a series, such as `layer1` and `layer2` or `model_a`
/// and `model_b`, differ that little on purpose, and so do very short ones.
fn is_slip(typed: &str, meant: &str) -> bool {
    const LENGTHS: std::ops::RangeInclusive<usize> = 3..=100;
    let digits = |text: &str| text.replace(|sign: char| !sign.is_ascii_digit(), "");
    let is_series = digits(typed) != digits(meant) || typed.chars().rev().skip(1).eq(meant.chars().rev().skip(1));
    LENGTHS.contains(&meant.len()) && !is_series && strsim::damerau_levenshtein(typed, meant) == 1
}
