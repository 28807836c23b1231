//! The training rows of one split, and the work that all trials on it share.

use std::any::{Any, TypeId};
use std::convert::Infallible;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::encoding::{Encoder, Form, Summary};
use super::features::Feature;
use super::{Dataset, Encoding, Matrix, Reader, Stop, Target, Task};
use crate::error::{Error, Result};

/// The setting `class_weight`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClassWeight {
    None,
    /// Each row weighs inversely to the size of its class.
    Balanced,
}

impl ClassWeight {
    pub fn read(reader: &mut Reader) -> Result<Self> {
        let choices = [("none", Self::None), ("balanced", Self::Balanced), ("inverse", Self::Balanced)];
        Ok(reader.choice("class_weight", &choices)?.unwrap_or(Self::None))
    }
}

/// The training rows of a data set. Nothing in it depends on any other row.
pub struct Sample {
    dataset: Arc<Dataset>,
    training: Rows,
    target: Target,
    seen_target: Target,
    seen_classes: Vec<usize>,
}

impl Sample {
    pub fn new(dataset: Arc<Dataset>, training_rows: Vec<usize>) -> Result<Self> {
        if training_rows.is_empty() {
            return Err(Error::input("the split leaves no rows to train on"));
        }
        let target = dataset.target().select(&training_rows);
        let encoder = Arc::new(Encoder::fit(&dataset.features, &training_rows, &target)?);
        let positions = Some((0..training_rows.len()).collect());
        let features = dataset.features.clone();
        let training = Rows { features, indices: training_rows, positions, encoder, shared: Mutex::default() };
        let (seen_target, seen_classes) = target.seen();
        Ok(Self { dataset, training, target, seen_target, seen_classes })
    }

    pub fn task(&self) -> Task {
        self.target.task()
    }

    /// The target of the training rows. A rare class may have none of them.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The same without such classes. `Learner::fit` gives them back their columns in predictions.
    pub(super) fn seen_target(&self) -> &Target {
        &self.seen_target
    }

    pub(super) fn seen_classes(&self) -> &[usize] {
        &self.seen_classes
    }

    pub fn training(&self) -> &Rows {
        &self.training
    }

    /// Some of the training rows, by their position among them.
    pub fn training_part(&self, positions: Vec<usize>) -> Rows {
        let indices = positions.iter().map(|at| self.training.indices[*at]).collect();
        Rows { positions: Some(positions), ..self.rows(indices) }
    }

    /// Other rows of the data set. Keep them for the next trial, as they keep their encoded forms.
    pub fn rows(&self, indices: Vec<usize>) -> Rows {
        let (features, encoder) = (self.dataset.features.clone(), self.training.encoder.clone());
        Rows { features, indices, positions: None, encoder, shared: Mutex::default() }
    }

    /// All rows of a new table, whose features have the order, the types and the codes of the data set's.
    pub fn new_rows(&self, features: Arc<[Feature]>) -> Rows {
        let all = (0..features[0].height()).collect();
        Rows { features, ..self.rows(all) }
    }

    /// What the training rows say of a feature, if it is numeric.
    pub(super) fn summary(&self, feature: usize) -> Option<&Summary> {
        self.training.encoder.summary(feature)
    }

    /// The weight of each training row. They average 1, and are all 1 in regression.
    pub fn weights(&self, class_weight: ClassWeight) -> Vec<f64> {
        let (Target::Classes { names, labels }, ClassWeight::Balanced) = (&self.target, class_weight) else {
            return vec![1.0; self.training.height()];
        };
        let mut sizes = vec![0.0; names.len()];
        labels.iter().for_each(|label| sizes[*label as usize] += 1.0);
        let even_size = labels.len() as f64 / sizes.iter().filter(|size| **size > 0.0).count() as f64;
        labels.iter().map(|label| even_size / sizes[*label as usize]).collect()
    }
}

type Slots = FxHashMap<(TypeId, u64), Arc<Mutex<Option<Arc<dyn Any + Send + Sync>>>>>;

/// Rows to fit on or to predict, in the forms that learners need. Each form is made once, on first use.
pub struct Rows {
    pub(super) features: Arc<[Feature]>,
    pub(super) indices: Vec<usize>,
    /// Where they are among the training rows, if they are training rows.
    pub(super) positions: Option<Vec<usize>>,
    encoder: Arc<Encoder>,
    shared: Mutex<Slots>,
}

impl Rows {
    pub fn height(&self) -> usize {
        self.indices.len()
    }

    /// The rows' positions in their data set.
    pub fn indices(&self) -> &[usize] {
        &self.indices
    }

    /// The features as finite numbers, in single precision.
    pub fn matrix(&self, encoding: Encoding) -> Arc<Matrix<f32>> {
        self.shared(Form::Filled(encoding), || self.encoder.matrix(self, Form::Filled(encoding)))
    }

    /// The same in double precision, a block of rows at a time, and made anew on each call. A block holds a row
    /// for each column.
    pub(super) fn precise_blocks(&self, encoding: Encoding) -> impl Iterator<Item = Matrix<f64>> {
        self.encoder.blocks(self, Form::Filled(encoding))
    }

    /// The features for trees: in their order but not their units, and NaN where a number is missing.
    pub(super) fn ordinal_matrix(&self, missing_as_level: bool) -> Arc<Matrix<f32>> {
        let form = Form::Ordinal { missing_as_level };
        self.shared(form, || self.encoder.matrix(self, form))
    }

    /// What `make` gives, made once for each type and key. Other threads that want it wait.
    pub(super) fn shared<T: Send + Sync + 'static>(&self, key: impl Hash, make: impl FnOnce() -> T) -> Arc<T> {
        let Ok(made) = self.try_shared(key, || Ok::<T, Infallible>(make()));
        made
    }

    /// The same for work that may be stopped. The next thread that wants it then starts afresh.
    pub(super) fn try_shared<T: Send + Sync + 'static, E>(
        &self,
        key: impl Hash,
        make: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        let key = (TypeId::of::<T>(), BuildHasherDefault::<DefaultHasher>::new().hash_one(key));
        let slot = self.shared.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(made) = slot.clone().and_then(|made| made.downcast().ok()) {
            return Ok(made);
        }
        let made = Arc::new(make()?);
        *slot = Some(made.clone());
        Ok(made)
    }

    /// The same for long work in `count` pieces. Threads that want it divide the pieces among them, and one that
    /// is stopped leaves its finished pieces to the others.
    pub(super) fn shared_pieces<T: Send + Sync + 'static>(
        &self,
        key: impl Hash,
        count: usize,
        stop: Stop,
        make: impl Fn(usize) -> T,
    ) -> Result<Vec<Arc<T>>> {
        let work = self.shared(key, || (AtomicUsize::new(0), vec![OnceLock::<Arc<T>>::new(); count]));
        let (claimed, pieces) = &*work;
        let piece = |at: usize| stop.check().map(|()| pieces[at].get_or_init(|| Arc::new(make(at))).clone());
        let claims = std::iter::repeat_with(|| claimed.fetch_add(1, Ordering::Relaxed));
        claims.take_while(|at| *at < count).try_for_each(|at| piece(at).map(drop))?;
        (0..count).map(piece).collect()
    }
}
