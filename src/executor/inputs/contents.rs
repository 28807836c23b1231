//! Identifies what a file or a folder holds: surely by its digest, and quickly by its stamp.

use std::fs::{self, File, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use sha2::{Digest, Sha256};

use crate::study::{Procedure, Study};

/// A larger file is judged by its length and by blocks spread over it, so that resuming stays quick.
const LARGEST_READ_WHOLE: u64 = 1 << 30;
const SAMPLED_BLOCKS: u64 = 1024;
const BLOCK: usize = 64 << 10;

/// A file, or a folder but for its hidden files, caches and results.
pub struct Contents {
    pub path: PathBuf,
    /// What trials write within a folder.
    outputs: Vec<PathBuf>,
}

pub fn digest(path: &Path) -> io::Result<String> {
    Contents { path: path.into(), outputs: Vec::new() }.digest()
}

impl Contents {
    pub fn named(name: &str, study: &Study) -> Self {
        let listed = match &study.procedure {
            Some(Procedure::Program(program)) => &program.outputs[..],
            _ => &[],
        };
        Self { path: study.folder().join(name), outputs: listed.iter().map(|name| study.folder().join(name)).collect() }
    }

    pub fn digest(&self) -> io::Result<String> {
        let mut hasher = Sha256::new();
        if self.path.is_dir() {
            self.walk(&self.path, &mut |entry| {
                hasher.update(entry.file_name().unwrap_or_default().as_encoded_bytes());
                if entry.is_file() { hash_file(entry, &mut hasher) } else { Ok(()) }
            })?;
        } else {
            hash_file(&self.path, &mut hasher)?;
        }
        Ok(format!("{:02x}", hasher.finalize().iter().format("")))
    }

    /// A number that changes with every write, even one that leaves the contents as they were.
    pub fn stamp(&self) -> io::Result<u64> {
        let mut hasher = DefaultHasher::new();
        let mut add = |file: Metadata| (file.ino(), file.len(), file.ctime(), file.ctime_nsec()).hash(&mut hasher);
        // Opening it makes NFS drop what it has cached of the file.
        match File::open(&self.path)?.metadata()? {
            file if file.is_file() => add(file),
            _ => self.walk(&self.path, &mut |entry| {
                entry.metadata().into_iter().filter(Metadata::is_file).for_each(&mut add);
                Ok(())
            })?,
        }
        Ok(hasher.finish())
    }

    /// Visits what a folder holds, in the order of names.
    fn walk(&self, folder: &Path, visit: &mut dyn FnMut(&Path) -> io::Result<()>) -> io::Result<()> {
        let entries: Vec<fs::DirEntry> = fs::read_dir(folder)?.try_collect()?;
        for entry in entries.iter().sorted_by_cached_key(|entry| entry.file_name()) {
            let (name, path) = (entry.file_name(), entry.path());
            let name = name.as_encoded_bytes();
            if name.starts_with(b".")
                || name == b"__pycache__"
                || name.ends_with(b".doe")
                || self.outputs.contains(&path)
            {
                continue;
            }
            visit(&path)?;
            // A link to a folder is not followed, as it may lead in a circle.
            if entry.file_type()?.is_dir() {
                self.walk(&path, visit)?;
            }
        }
        Ok(())
    }
}

fn hash_file(path: &Path, hasher: &mut Sha256) -> io::Result<()> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is no ordinary file"));
    }
    let (mut file, length, mut block) = (File::open(path)?, metadata.len(), vec![0; BLOCK]);
    if length > LARGEST_READ_WHOLE {
        hasher.update(length.to_le_bytes());
        for step in 0..=SAMPLED_BLOCKS {
            let offset = u128::from(length - BLOCK as u64) * u128::from(step) / u128::from(SAMPLED_BLOCKS);
            file.read_exact_at(&mut block, offset as u64)?;
            hasher.update(&block);
        }
        return Ok(());
    }
    loop {
        match file.read(&mut block)? {
            0 => return Ok(()),
            count => hasher.update(&block[..count]),
        }
    }
}
