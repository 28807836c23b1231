//! Predictions for new rows, by the mean of one configuration's models.

use rayon::prelude::*;

use super::partitions::Partition;
use super::{Builtin, NewRows, scoring};
use crate::error::Result;
use crate::learners::{Matrix, Stop};
use crate::space::Value;
use crate::study::Point;

impl Builtin {
    /// Fits the configuration again at each point, which gives the very models that its trials scored.
    pub fn predict(&self, config: &[Value], points: &[Point], new: &NewRows) -> Result<Matrix<f64>> {
        let (learner, settings) = self.trial.model(&self.study.space, config)?;
        let at_point = |point: &Point| {
            let stop = Stop::NEVER;
            let plan = self.trial.plan(&self.study.space, config, &self.study.outer, point);
            let sample = Partition::new(&self.data, &plan)?.sample;
            let rows = sample.new_rows(new.features.clone());
            scoring::predict(&*learner.fit(&sample, &settings, point.seed, stop)?, &rows, stop)
        };
        let mut mean = Matrix::zeros(new.features[0].height(), self.data.dataset.target().names().len());
        // A few models at a time bound the memory, and adding in order makes the sum repeat.
        for some in points.chunks(rayon::current_num_threads()) {
            for predicted in some.par_iter().map(at_point).collect::<Vec<_>>() {
                mean.cells_mut().iter_mut().zip(predicted?.cells()).for_each(|(sum, cell)| *sum += cell);
            }
        }
        mean.cells_mut().iter_mut().for_each(|sum| *sum /= points.len() as f64);
        Ok(mean)
    }
}
