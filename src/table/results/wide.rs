//! The wide form, which has a column of results for each seed.

use itertools::Itertools;

use super::response;
use crate::error::{Error, Result};
use crate::space::Value;
use crate::table::{Column, Table, plain_name};

/// Words that number the repeats of a measurement, as in `seed_3`.
const REPEAT_WORDS: [&str; 7] = ["seed", "fold", "split", "run", "rep", "replicate", "trial"];

/// One metric that is spread over columns.
pub(super) struct Spread {
    pub metric: String,
    pub columns: Vec<usize>,
}

impl Spread {
    /// The columns that a response means, unless it is the name of a single one.
    pub fn find(table: &Table, response: Option<&str>) -> Result<Option<Self>> {
        let matching =
            |wanted: &dyn Fn(&str) -> bool| table.names().positions(|name| wanted(&plain_name(name))).collect_vec();
        let seeds = || matching(&|name| is_numbered(name, "") || name.parse::<u64>().is_ok());
        let if_several = |found: Vec<usize>| if found.len() > 1 { found } else { Vec::new() };
        let (metric, columns) = match response {
            Some(name) if table.position(name).is_some() => return Ok(None),
            Some(list) if list.contains(',') => (None, list.split(',').map(|name| table.find(name)).try_collect()?),
            Some(pattern) if let Some((head, tail)) = plain_name(pattern).split_once('*') => {
                let columns = matching(&|name| name.strip_prefix(head).is_some_and(|rest| rest.ends_with(tail)));
                if columns.is_empty() {
                    return Err(Error::unknown("column", pattern, table.names()));
                }
                (None, columns)
            }
            Some(name) => {
                let own = matching(&|column| is_numbered(column, &plain_name(name)));
                (Some(name), if_several(if own.is_empty() { seeds() } else { own }))
            }
            None => (None, if_several(seeds())),
        };
        let columns: Vec<usize> = columns.into_iter().unique().collect();
        let metric = metric.map_or_else(|| shared_name(table, &columns), String::from);
        Ok((!columns.is_empty()).then_some(Self { metric, columns }))
    }

    /// What tells the columns apart: their numbers if those do, or else their names.
    pub fn points(&self, table: &Table) -> Vec<Value> {
        let names = self.columns.iter().map(|at| table.columns[*at].name.as_str());
        let number =
            |name: &str| name.rsplit(|sign: char| !sign.is_ascii_digit()).find(|run| !run.is_empty())?.parse().ok();
        let numbers: Option<Vec<i64>> = names.clone().map(number).collect();
        match numbers.filter(|numbers| numbers.iter().all_unique()) {
            Some(numbers) => numbers.into_iter().map(Value::Int).collect(),
            None => names.map(Value::from).collect(),
        }
    }
}

/// Whether a plain name is `stem` and a number, as `y1` and `y_seed_1` are for `y`. Without a stem it needs a word.
fn is_numbered(name: &str, stem: &str) -> bool {
    let signs = ['_', '=', '.', ':', '#'];
    let unnumbered = name.trim_end_matches(|sign: char| sign.is_ascii_digit());
    let Some(word) = unnumbered.strip_prefix(stem).map(|word| word.trim_matches(signs)) else { return false };
    unnumbered.len() < name.len() && (REPEAT_WORDS.contains(&word) || word.is_empty() && !stem.is_empty())
}

/// The name that columns such as `auc_seed1` and `auc_seed2` share.
fn shared_name(table: &Table, columns: &[usize]) -> String {
    let stem = |at: &usize| {
        let words = table.columns[*at].name.split(['_', ' ', '-', '=', '.']);
        let words = words.map(|word| word.trim_end_matches(|sign: char| sign.is_ascii_digit()));
        words.filter(|word| !word.is_empty() && !REPEAT_WORDS.contains(&word.to_lowercase().as_str())).join("_")
    };
    let shared = columns.iter().map(stem).all_equal_value().ok();
    shared.filter(|name| !name.is_empty() && table.position(name).is_none()).unwrap_or_else(|| "response".into())
}

/// The long form: a row for each row and point, and an outer column that names the point.
/// Each spread has one column per point.
pub(super) fn lengthen(table: &Table, spreads: &[Spread], outer: &str, points: &[Value]) -> Result<Table> {
    let is_spread = |at: &usize| spreads.iter().any(|spread| spread.columns.contains(at));
    let is_replaced = |column: &&Column| spreads.iter().any(|spread| spread.metric == column.name);
    let kept = (0..table.columns.len()).filter(|at| !is_spread(at)).map(|at| &table.columns[at]);
    let repeated = || (0..table.rows).flat_map(|row| std::iter::repeat_n(row, points.len()));
    let mut columns = kept.filter(|column| !is_replaced(column)).map(|column| column.rows(repeated())).collect_vec();
    columns.push(Column::of_values(outer, (0..table.rows).flat_map(|_| points.iter().cloned())));
    for spread in spreads {
        let parts: Vec<Vec<f64>> =
            spread.columns.iter().map(|at| response::numbers(&table.columns[*at])).try_collect()?;
        let values = (0..table.rows).flat_map(|row| parts.iter().map(move |part| part[row]));
        columns.push(Column::of_numbers(&spread.metric, values.collect()));
    }
    Table::new(columns)
}
