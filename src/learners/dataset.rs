//! A table's features and target, made once and shared by all trials.

use std::sync::Arc;

use itertools::Itertools;

use super::Matrix;
use super::encoding::MOST_INDICATORS;
use super::features::{Column, Feature};
use crate::error::{Error, Result};

/// More classes than this are a quantity or an identifier by mistake.
const MOST_CLASSES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    Binary,
    Multiclass,
    Regression,
}

#[derive(Clone, Debug)]
pub enum Target {
    /// Each row's label is a position in `names`, which are sorted.
    Classes { names: Vec<String>, labels: Vec<u32> },
    /// A column of `values` for each of the outputs in `names`.
    Values { names: Vec<String>, values: Matrix<f64> },
}

impl Target {
    pub fn task(&self) -> Task {
        match self {
            Self::Classes { names, .. } if names.len() == 2 => Task::Binary,
            Self::Classes { .. } => Task::Multiclass,
            Self::Values { .. } => Task::Regression,
        }
    }

    /// The classes or the outputs: the columns of a prediction.
    pub fn names(&self) -> &[String] {
        let (Self::Classes { names, .. } | Self::Values { names, .. }) = self;
        names
    }

    /// The target of some rows.
    pub fn select(&self, rows: &[usize]) -> Self {
        let names = self.names().to_vec();
        match self {
            Self::Classes { labels, .. } => {
                Self::Classes { names, labels: rows.iter().map(|row| labels[*row]).collect() }
            }
            Self::Values { values, .. } => Self::Values { names, values: values.select(rows) },
        }
    }

    /// Whether these rows all have the same class, or the same outputs.
    pub(super) fn is_alike(&self, rows: &[usize]) -> bool {
        match self {
            Self::Classes { labels, .. } => rows.iter().map(|row| labels[*row]).all_equal(),
            Self::Values { values, .. } => rows.iter().map(|row| values.row(*row)).all_equal(),
        }
    }

    /// Adds a row's outputs, or the indicator of its class, times `weight`.
    #[inline]
    pub(super) fn add_row(&self, row: usize, weight: f64, sums: &mut [f64]) {
        match self {
            Self::Classes { labels, .. } => sums[labels[row] as usize] += weight,
            Self::Values { values, .. } => {
                sums.iter_mut().zip(values.row(row)).for_each(|(sum, value)| *sum += weight * value)
            }
        }
    }

    /// The share of each class or the mean of each output, under weights that average 1.
    pub(super) fn means(&self, weights: &[f64]) -> Vec<f64> {
        let mut means = vec![0.0; self.names().len()];
        weights
            .iter()
            .enumerate()
            .for_each(|(row, weight)| self.add_row(row, weight / weights.len() as f64, &mut means));
        means
    }

    /// The same without the classes that have no rows, and the former positions of those that remain.
    pub(super) fn seen(&self) -> (Self, Vec<usize>) {
        let Self::Classes { names, labels } = self else { return (self.clone(), Vec::new()) };
        let mut occurs = vec![false; names.len()];
        labels.iter().for_each(|label| occurs[*label as usize] = true);
        let seen = (0..names.len()).filter(|class| occurs[*class]).collect_vec();
        let labels = labels.iter().map(|label| seen.partition_point(|class| *class < *label as usize) as u32).collect();
        (Self::Classes { names: seen.iter().map(|class| names[*class].clone()).collect(), labels }, seen)
    }

    /// From columns without missing cells. Unless `classify` says, their cells decide between classes and quantities.
    pub fn new(columns: &[Column], classify: Option<bool>) -> Result<Self> {
        let height = columns.first().map_or(0, |column| column.cells.height());
        match columns {
            _ if height < 2 => Err(Error::input("fewer than two rows have a value of the target")),
            [column] if classify.unwrap_or_else(|| holds_classes(&column.cells)) => Self::classes(column),
            _ if classify == Some(true) => Err(Error::input("classification takes one target column")),
            _ => {
                let outputs: Vec<&[f64]> = columns.iter().map(quantities).try_collect()?;
                let values = Matrix::from_fn(height, outputs.len(), |row, output| outputs[output][row]);
                Ok(Self::Values { names: columns.iter().map(|column| column.name.clone()).collect(), values })
            }
        }
    }

    fn classes(Column { name, cells }: &Column) -> Result<Self> {
        let spelled = cells.as_levels();
        match spelled.levels().count() {
            2..=MOST_CLASSES => {}
            ..2 => {
                return Err(Error::input(format!("target `{name}` has only one class, so there is nothing to learn")));
            }
            count => {
                return Err(Error::input(format!(
                    "target `{name}` has {count} classes, and the limit is {MOST_CLASSES}"
                )));
            }
        }
        let size = |class: &str| class.parse::<f64>().ok().filter(|_| !cells.numbers().is_empty());
        let order = |a: &&str, b: &&str| size(a).zip(size(b)).map_or_else(|| a.cmp(b), |(a, b)| a.total_cmp(&b));
        let names = spelled.levels().sorted_by(order).collect_vec();
        let label = |class| names.partition_point(|name| order(name, &class).is_lt()) as u32;
        let of_level = spelled.levels().map(label).collect_vec();
        let labels = spelled.keys().map(|code| of_level[code as usize - 1]).collect();
        Ok(Self::Classes { names: names.into_iter().map(String::from).collect(), labels })
    }
}

fn quantities(column: &Column) -> Result<&[f64]> {
    match &column.cells {
        Feature::Numeric(numbers) => Ok(numbers),
        Feature::Categorical { .. } => {
            Err(Error::input(format!("target `{}` holds text, and regression needs numbers", column.name)))
        }
    }
}

/// Text, two values, or a few whole numbers that each recur.
fn holds_classes(cells: &Feature) -> bool {
    const MOST_CODES: usize = 10;
    const FEWEST_ROWS_EACH: usize = 5;
    let Feature::Numeric(numbers) = cells else { return true };
    let distinct = cells.keys().dedup().unique().take(MOST_CODES + 1).count();
    let few = distinct <= MOST_CODES.min(numbers.len() / FEWEST_ROWS_EACH);
    distinct <= 2 || (few && numbers.iter().all(|number| number.fract() == 0.0))
}

#[derive(Debug)]
pub struct Dataset {
    names: Vec<String>,
    pub(super) features: Arc<[Feature]>,
    target: Target,
}

impl Dataset {
    /// At least one column, each with a cell for each of the target's rows.
    pub fn new(columns: Vec<Column>, target: Target) -> Self {
        let (names, features): (_, Vec<_>) = columns.into_iter().map(|column| (column.name, column.cells)).unzip();
        Self { names, features: features.into(), target }
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.features[0].height()
    }

    /// About how many cells the features take once text is coded as numbers.
    pub fn coded_cells(&self) -> usize {
        let width = |feature: &Feature| feature.levels().take(MOST_INDICATORS).count().max(1);
        self.height() * self.features.iter().map(width).sum::<usize>()
    }

    pub fn feature_names(&self) -> &[String] {
        &self.names
    }

    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    pub fn task(&self) -> Task {
        self.target.task()
    }
}
