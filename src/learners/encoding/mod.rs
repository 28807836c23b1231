//! Raw features as a matrix of numbers, by rules fitted on the training rows.

mod level_means;
mod summary;

use std::ops::Range;

use itertools::Itertools;
use level_means::LevelMeans;
pub(super) use summary::Summary;

use super::features::{Feature, MISSING};
use super::{Matrix, Reader, Rows, Target, simd};
use crate::error::{Error, Result};

/// Text with more levels than this is coded by the target's mean in each level.
pub(super) const MOST_INDICATORS: usize = 64;
const MOST_CELLS: usize = 1_000_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scaling {
    None,
    /// From 0 to 1.
    Range,
    ZScore,
}

impl Scaling {
    pub fn read(reader: &mut Reader, name: &'static str) -> Result<Self> {
        let choices = [("none", Self::None), ("range", Self::Range), ("z-score", Self::ZScore)];
        Ok(reader.choice(name, &choices)?.unwrap_or(Self::ZScore))
    }
}

/// The settings `scaling` and `missing_as_level`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Encoding {
    pub scaling: Scaling,
    /// Whether being missing has an indicator of its own. Otherwise the mean or the commonest level stands in.
    pub missing_as_level: bool,
}

impl Encoding {
    pub fn read(reader: &mut Reader) -> Result<Self> {
        Ok(Self { scaling: Scaling::read(reader, "scaling")?, missing_as_level: read_missing_as_level(reader)? })
    }
}

pub(super) fn read_missing_as_level(reader: &mut Reader) -> Result<bool> {
    reader.switch("missing_as_level", true)
}

#[derive(Clone, Copy, Hash)]
pub(super) enum Form {
    Filled(Encoding),
    Ordinal { missing_as_level: bool },
}

impl Form {
    fn missing_as_level(self) -> bool {
        let (Self::Filled(Encoding { missing_as_level, .. }) | Self::Ordinal { missing_as_level }) = self;
        missing_as_level
    }
}

/// One column for each level that the training rows hold.
struct Indicators {
    /// By code. The column of missing cells, if there are any, is the last.
    columns: Vec<Option<usize>>,
    levels: usize,
    commonest: Option<usize>,
}

impl Indicators {
    fn new(sizes: &[usize]) -> Self {
        let mut columns = vec![None; sizes.len()];
        let seen = (1..sizes.len()).filter(|code| sizes[*code] > 0).collect_vec();
        seen.iter().enumerate().for_each(|(column, code)| columns[*code] = Some(column));
        columns[MISSING as usize] = (sizes[MISSING as usize] > 0).then_some(seen.len());
        Self { columns, levels: seen.len(), commonest: seen.iter().position_max_by_key(|code| sizes[*code]) }
    }

    fn width(&self, form: Form) -> usize {
        (self.levels + usize::from(form.missing_as_level() && self.columns[MISSING as usize].is_some())).max(1)
    }

    fn column(&self, code: u32, form: Form) -> Option<usize> {
        match self.columns[code as usize] {
            own if code != MISSING => own,
            own => own.filter(|_| form.missing_as_level()).or(self.commonest),
        }
    }
}

enum Rule {
    Number(Summary),
    Indicators(Indicators),
    Means(LevelMeans),
}

impl Rule {
    fn fit(feature: &Feature, rows: &[usize], target: &Target) -> Self {
        match feature {
            Feature::Numeric(numbers) => Self::Number(Summary::of(rows.iter().map(|row| numbers[*row]))),
            Feature::Categorical { codes, levels } => {
                let codes = rows.iter().map(|row| codes[*row]).collect_vec();
                let mut sizes = vec![0; levels.len() + 2];
                codes.iter().for_each(|code| sizes[*code as usize] += 1);
                match Indicators::new(&sizes) {
                    few if few.levels <= MOST_INDICATORS => Self::Indicators(few),
                    _ => Self::Means(LevelMeans::fit(&codes, sizes.len(), target)),
                }
            }
        }
    }

    fn width(&self, form: Form) -> usize {
        match self {
            Self::Number(summary) => 1 + usize::from(summary.has_indicator(form)),
            Self::Indicators(indicators) => indicators.width(form),
            Self::Means(means) => means.summaries.len(),
        }
    }

    /// Codes a part of `rows` into `cells`, which hold zeros, one column after another.
    fn apply(&self, feature: &Feature, rows: &Rows, part: Range<usize>, form: Form, cells: &mut [f64]) {
        let (indices, height) = (&rows.indices[part.clone()], part.len());
        match (self, feature) {
            (Self::Number(summary), Feature::Numeric(numbers)) => {
                let (values, indicator) = cells.split_at_mut(height);
                simd::gather(numbers, indices, values);
                indicator.iter_mut().zip(&*values).for_each(|(cell, value)| *cell = f64::from(value.is_nan()));
                simd::map(values, summary.coder(form));
            }
            (Self::Indicators(indicators), Feature::Categorical { codes, .. }) => {
                for (at, row) in indices.iter().enumerate() {
                    if let Some(column) = indicators.column(codes[*row], form) {
                        cells[column * height + at] = 1.0;
                    }
                }
            }
            (Self::Means(means), Feature::Categorical { codes, .. }) => {
                let positions = rows.positions.as_ref().map(|positions| &positions[part]);
                for (at, row) in indices.iter().enumerate() {
                    let found = means.of(codes[*row], positions.map(|positions| positions[at]));
                    found.iter().enumerate().for_each(|(column, mean)| cells[column * height + at] = *mean);
                }
                for (values, summary) in cells.chunks_exact_mut(height).zip(&means.summaries) {
                    simd::map(values, summary.coder(form));
                }
            }
            _ => unreachable!("new rows keep each column's type"),
        }
    }
}

pub(super) struct Encoder(Vec<Rule>);

impl Encoder {
    pub fn fit(features: &[Feature], rows: &[usize], target: &Target) -> Result<Self> {
        let encoder = Self(features.iter().map(|feature| Rule::fit(feature, rows, target)).collect());
        let (height, width) = (rows.len(), encoder.width(Form::Ordinal { missing_as_level: true }));
        if height * width > MOST_CELLS {
            let size = format!("{height} training rows of {width} encoded columns exceed the limit of 10⁹ cells");
            return Err(Error::input(size).help("tune on a subsample, or on fewer columns"));
        }
        Ok(encoder)
    }

    fn width(&self, form: Form) -> usize {
        self.0.iter().map(|rule| rule.width(form)).sum()
    }

    pub fn summary(&self, feature: usize) -> Option<&Summary> {
        if let Rule::Number(summary) = &self.0[feature] { Some(summary) } else { None }
    }

    /// The rows in blocks that stay in the cache. Each block has a row for each column, as the features do.
    pub fn blocks(&self, rows: &Rows, form: Form) -> impl Iterator<Item = Matrix<f64>> {
        const CACHED_CELLS: usize = 60_000;
        let width = self.width(form);
        let length = (CACHED_CELLS / width).clamp(120, 2000);
        (0..rows.height()).step_by(length).map(move |start| {
            let part = start..rows.height().min(start + length);
            let mut block = Matrix::zeros(width, part.len());
            let mut rest = block.cells_mut();
            for (rule, feature) in self.0.iter().zip(&*rows.features) {
                let own;
                (own, rest) = rest.split_at_mut(rule.width(form) * part.len());
                rule.apply(feature, rows, part.clone(), form, own);
            }
            block
        })
    }

    /// All the rows, one after another, in single precision.
    pub fn matrix(&self, rows: &Rows, form: Form) -> Matrix<f32> {
        let mut cells = Vec::with_capacity(rows.height() * self.width(form));
        for block in self.blocks(rows, form) {
            let singles = block.cells().iter().map(|cell| (*cell as f32).clamp(f32::MIN, f32::MAX)).collect_vec();
            for row in 0..block.width() {
                cells.extend((0..block.height()).map(|column| singles[column * block.width() + row]));
            }
        }
        Matrix::from_cells(cells, self.width(form))
    }
}
