//! Rows that were copied, as by a faulty join or by oversampling. A model that trains on one knows the others.

use std::hash::BuildHasher;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::learners::{Column, Feature, Target};

/// Rows are copies if chance would make fewer than this many others equal to one of them.
const MOST_BY_CHANCE: f64 = 0.05;

/// Each set of rows that are equal in all `features` and in the `target`, whose columns are `outputs`. Rows that a few
/// levels make equal by chance are no copies, as new rows will be equal to them too.
pub fn copies(features: &[Column], outputs: &[Column], target: &Target) -> Vec<Vec<usize>> {
    let height = outputs[0].cells.height();
    let is_equal =
        |rows: &[usize]| features.iter().all(|column| rows.iter().map(|row| column.cells.key(*row)).all_equal());
    let mut sets = with_equal_hashes(features, height);
    sets.retain(|rows| target.is_alike(rows) && is_equal(rows));
    let mut by_chance = vec![height as f64; sets.len()];
    for column in features.iter().chain(outputs) {
        if by_chance.iter().all(|expected| *expected < MOST_BY_CHANCE) {
            break;
        }
        let sizes = sizes(&column.cells);
        for (expected, rows) in by_chance.iter_mut().zip(&sets) {
            *expected *= sizes[&column.cells.key(rows[0])] / height as f64;
        }
    }
    sets.into_iter().zip(by_chance).filter(|(_, expected)| *expected < MOST_BY_CHANCE).map(|(rows, _)| rows).collect()
}

fn with_equal_hashes(features: &[Column], height: usize) -> Vec<Vec<usize>> {
    // The first few columns set most rows apart, and those need no further look.
    const AT_ONCE: usize = 4;
    let mut hashed = (0..height).map(|row| (0, row)).collect_vec();
    for some in features.chunks(AT_ONCE) {
        for column in some {
            hashed.iter_mut().for_each(|(hash, row)| *hash = FxBuildHasher.hash_one((*hash, column.cells.key(*row))));
        }
        let mut seen = FxHashSet::with_capacity_and_hasher(hashed.len(), FxBuildHasher);
        let repeated: FxHashSet<u64> =
            hashed.iter().map(|(hash, _)| *hash).filter(|hash| !seen.insert(*hash)).collect();
        hashed.retain(|(hash, _)| repeated.contains(hash));
    }
    hashed.sort_unstable();
    hashed.chunk_by(|a, b| a.0 == b.0).map(|equal| equal.iter().map(|(_, row)| *row).collect()).collect()
}

/// How many rows hold each value.
fn sizes(cells: &Feature) -> FxHashMap<i64, f64> {
    let mut sizes = FxHashMap::default();
    cells.keys().for_each(|key| *sizes.entry(key).or_default() += 1.0);
    sizes
}
