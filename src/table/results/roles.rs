//! Which columns are metrics, outer factors and factors.

use itertools::Itertools;

use super::TableOptions;
use super::sources::Source;
use crate::error::{Error, Result};
use crate::table::plain_name;

const OUTER_NAMES: [&str; 4] = ["seed", "random_seed", "random_state", "fold"];
const SUMMARY_NAMES: [&str; 9] = ["mean", "average", "avg", "median", "std", "sd", "stdev", "variance", "sn"];
/// Columns that keep the books of a run sheet, as this and other programs name them.
const BOOKKEEPING_NAMES: [&str; 18] = [
    "run",
    "run_order",
    "runorder",
    "run_no",
    "std_order",
    "stdorder",
    "centerpt",
    "pttype",
    "replicate",
    "replication",
    "rep",
    "note",
    "notes",
    "remark",
    "remarks",
    "comment",
    "comments",
    "__index_level_0__",
];

/// Positions among the table's columns.
pub(super) struct Roles {
    /// The response comes first, if there is one.
    pub metrics: Vec<usize>,
    /// Blocks included.
    pub outer: Vec<usize>,
    pub factors: Vec<usize>,
    /// Configurations should repeat across the outer columns.
    pub is_crossed: bool,
}

impl Roles {
    pub fn of(source: &Source, options: &TableOptions, notes: &mut Vec<String>) -> Result<Self> {
        let mut free = Free { source, taken: vec![None; source.table.columns.len()] };
        let other_metrics = options.goal.other_metrics().map(|(_, name)| name);
        let metrics = free.take("a result", source.response.as_deref().into_iter().chain(other_metrics))?;
        let mut outer = free.take("outer", &options.outer)?;
        let mut blocks = free.take("a block", &options.block)?;
        let mut factors = free.take("a factor", &options.factors)?;
        free.take("ignored", &options.ignore)?;

        outer.extend(free.take_if(|name| source.outer.iter().any(|outer| outer == name)));
        let mut guessed = Vec::new();
        if outer.is_empty() {
            outer = free.take_if(|name| OUTER_NAMES.contains(&plain_name(name).as_str()));
            guessed.extend(&outer);
        }
        // Beside seeds, `block` may well be a setting of a network, unless the table is a run sheet.
        if blocks.is_empty() && (outer.is_empty() || source.table.position("run").is_some()) {
            blocks = free.take_if(|name| plain_name(name) == "block");
            guessed.extend(&blocks);
        }
        if !guessed.is_empty() {
            notes.push(format!("Taken as outer, not as a factor: {}.", free.listed(&guessed)));
        }
        if factors.is_empty() {
            factors = free.take_factors(notes);
        }
        if factors.is_empty() {
            return Err(Error::input("no column is left to be a factor").help("name the factors with `--factors`"));
        }
        Ok(Self { metrics, is_crossed: !outer.is_empty(), outer: [outer, blocks].concat(), factors })
    }
}

/// The columns, with the part that each has been given.
struct Free<'a> {
    source: &'a Source,
    taken: Vec<Option<&'static str>>,
}

impl Free<'_> {
    fn take(&mut self, part: &'static str, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Vec<usize>> {
        let mut positions = Vec::new();
        for name in names {
            let at = self.source.find(name.as_ref())?;
            match self.taken[at].replace(part) {
                None => positions.push(at),
                Some(earlier) if earlier == part => {}
                Some(earlier) => {
                    return Err(Error::input(format!(
                        "column {} cannot be both {earlier} and {part}",
                        self.listed(&[at])
                    )));
                }
            }
        }
        Ok(positions)
    }

    fn take_if(&mut self, wanted: impl Fn(&str) -> bool) -> Vec<usize> {
        let names = self.source.table.names().zip(&self.taken);
        let positions = names.positions(|(name, part)| part.is_none() && wanted(name)).collect_vec();
        positions.iter().for_each(|at| self.taken[*at] = Some("taken"));
        positions
    }

    fn take_factors(&mut self, notes: &mut Vec<String>) -> Vec<usize> {
        let Source { table, factors, response, was_wide, .. } = self.source;
        if let Some(factors) = factors {
            return self.take_if(|name| factors.iter().any(|factor| factor == name));
        }
        let is_no_factor = |at: &usize| {
            let column = &table.columns[*at];
            let is_index =
                column.name == "Unnamed: 0" && (0..table.rows).all(|row| column.value(row).as_i64().is_some());
            // Beside a column per seed, people keep each row's mean and spread.
            let (name, metric) = (plain_name(&column.name), response.as_deref().map(plain_name).unwrap_or_default());
            let figure = name.strip_prefix(&metric).or(name.strip_suffix(&metric)).unwrap_or(&name).trim_matches('_');
            let sums_up = *was_wide && SUMMARY_NAMES.contains(&figure);
            is_index || sums_up || BOOKKEEPING_NAMES.contains(&name.as_str()) || column.is_blank()
        };
        let (left_out, factors): (Vec<usize>, Vec<usize>) = self.take_if(|_| true).into_iter().partition(is_no_factor);
        if !left_out.is_empty() {
            notes.push(format!("Not taken as a factor: {}.", self.listed(&left_out)));
        }
        factors
    }

    fn listed(&self, positions: &[usize]) -> String {
        positions.iter().map(|at| format!("`{}`", self.source.table.columns[*at].name)).join(", ")
    }
}
