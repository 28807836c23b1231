//! Writes a file so that a reader, or a failure half way, finds either all of it or what was there before.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::error::{Error, Result};

pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |file| file.write_all(contents.as_ref()))
}

/// Makes the folder if need be. A link stays one, and a file that is replaced keeps its permissions.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let write = || {
        let existing = path.metadata().ok();
        // A pipe or a device, such as /dev/stdout, has nothing to lose.
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return fill(&mut File::create(path)?);
        }
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        let mut partial = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
        if let Some(existing) = existing {
            // Opening it refuses a file that is protected from writing.
            File::options().write(true).open(&target)?;
            partial.as_file().set_permissions(existing.permissions())?;
        }
        fill(partial.as_file_mut())?;
        partial.persist(&target).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|cause| Error::unwritable(path, cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("results.csv");
        write(&path, "old").unwrap();
        let half = |file: &mut File| file.write_all(b"new").and(Err(io::Error::other("the disk is full")));
        assert!(write_with(&path, half).unwrap_err().to_string().contains("the disk is full"));
        assert_eq!((fs::read(&path).unwrap(), fs::read_dir(&folder).unwrap().count()), (b"old".into(), 1));
    }

    #[test]
    fn a_link_and_permissions_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let (path, link) = (folder.path().join("deep/private.csv"), folder.path().join("link.csv"));
        write(&path, "old").unwrap();
        fs::set_permissions(&path, Permissions::from_mode(0o600)).unwrap();
        std::os::unix::fs::symlink(&path, &link).unwrap();
        write(&link, "new").unwrap();
        assert_eq!(
            (fs::read(&path).unwrap(), path.metadata().unwrap().permissions().mode() & 0o777),
            (b"new".into(), 0o600)
        );
    }
}
