//! The splits that trials have lately used, each with the work that its trials share.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::data::Data;
use crate::error::Result;
use crate::learners::split::Plan;
use crate::learners::{Learner, Rows, Sample, Target};
use crate::numerics::thinning::evenly_picked;

/// The data, split by one plan.
pub struct Partition {
    pub sample: Sample,
    pub validation: (Rows, Target),
    /// Evenly spaced training rows, if there are too many to score them all with a slow predictor.
    few_training: Option<(Rows, Target)>,
    /// The residual variance of the full linear model, for Mallows' Cp.
    pub full_variance: OnceLock<Option<f64>>,
}

impl Partition {
    pub fn new(data: &Data, plan: &Plan) -> Result<Self> {
        const FEW: usize = 2000;
        let split = data.splitter.split(plan)?;
        let count = split.training.len();
        let sample = Sample::new(data.dataset.clone(), split.training)?;
        let few_training = (count > FEW).then(|| {
            let positions: Vec<usize> = evenly_picked(count, FEW).collect();
            let target = sample.target().select(&positions);
            (sample.training_part(positions), target)
        });
        let target = data.dataset.target().select(&split.validation);
        let validation = (sample.rows(split.validation), target);
        Ok(Self { sample, validation, few_training, full_variance: OnceLock::new() })
    }

    /// The training rows that are scored. A neighbour or kernel model compares each with all the others.
    pub fn scored_training(&self, learner: Learner) -> (&Rows, &Target) {
        match &self.few_training {
            Some((rows, target)) if matches!(learner, Learner::Knn | Learner::Svm) => (rows, target),
            _ => (self.sample.training(), self.sample.target()),
        }
    }
}

type Slot = Arc<OnceLock<Result<Arc<Partition>>>>;

pub struct Partitions {
    /// The most recently used is the last.
    recent: Mutex<VecDeque<(Plan, Slot)>>,
    capacity: usize,
}

impl Partitions {
    pub fn new(data: &Data) -> Self {
        const BUDGET: usize = 1 << 30;
        // A few coded forms of each cell, and some lists of rows.
        let bytes_each = 16 * data.dataset.coded_cells() + 64 * data.dataset.height();
        Self { recent: Mutex::default(), capacity: (BUDGET / bytes_each).clamp(1, 256) }
    }

    /// Threads that want the same partition wait for the one that makes it.
    pub fn get(&self, data: &Data, plan: &Plan) -> Result<Arc<Partition>> {
        self.slot(plan).get_or_init(|| Partition::new(data, plan).map(Arc::new)).clone()
    }

    fn slot(&self, plan: &Plan) -> Slot {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let known = recent.iter().position(|(known, _)| known == plan).and_then(|at| recent.remove(at));
        let slot = known.map(|(_, slot)| slot).unwrap_or_default();
        if recent.len() == self.capacity {
            recent.pop_front();
        }
        recent.push_back((*plan, slot.clone()));
        slot
    }
}
