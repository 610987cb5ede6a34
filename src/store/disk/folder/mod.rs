//! A locked folder of checksummed files. Nothing here knows what the files say.

mod blocks;
mod fault;
mod file;
mod name;
#[cfg(test)]
pub(super) mod sabotage;
mod sink;

use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, Read, Write};
use std::path::{self, Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(super) use self::blocks::Blocks;
use self::fault::Act;
pub(super) use self::fault::{damaged, fault};
pub(super) use self::file::{DataFile, Seal};
pub(super) use self::name::Name;
pub(super) use self::sink::Sink;
use crate::error::{ErrorKind, Stop};

/// Every file but the lock begins with these bytes, and then the format's version.
pub(super) const MAGIC: &[u8; 12] = b"\x89statewave\r\n";
pub(super) const VERSION: u32 = 1;
pub(super) const HEADER_BYTES: u64 = 16;

pub(super) fn header() -> impl Iterator<Item = u8> {
    MAGIC.iter().copied().chain(VERSION.to_le_bytes())
}

/// Every file holds on to its folder, so the lock outlasts the deletion of the last of them.
#[derive(Debug)]
pub(super) struct Folder {
    path: PathBuf,
    lock: File,
    last_number: AtomicU64,
    #[cfg(test)]
    saboteur: Option<std::sync::Arc<sabotage::Saboteur>>,
}

impl Folder {
    /// Creates the folder if it is missing, and locks it.
    pub(super) fn open(path: &Path) -> Result<Self, Stop> {
        // The program may change its directory while a query runs.
        let path = &path::absolute(path).map_err(|error| Act::Create.failed(path, &error))?;
        let new_folders = path.ancestors().take_while(|folder| !folder.exists()).count();
        fs::create_dir_all(path).map_err(|error| Act::Create.failed(path, &error))?;
        // A parent that cannot be synced risks only starting again after a loss of power.
        path.ancestors().skip(1).take(new_folders).for_each(|parent| _ = sync_folder(parent));
        // Not even a lock is put into someone else's folder.
        if ![Name::Lock, Name::Manifest].iter().any(|name| name.within(path).exists()) {
            names_in(path)?;
        }
        let file = Name::Lock.within(path);
        let lock = File::options().create(true).truncate(false).write(true).open(&file);
        let lock = lock.map_err(|error| Act::Create.failed(&file, &error))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::Error(error) => Act::Lock.failed(&file, &error),
            TryLockError::WouldBlock => fault(
                ErrorKind::FolderInUse,
                &file,
                "another search is using this folder; wait for it, since a lock is never stale",
            ),
        })?;
        Ok(Self {
            path: path.into(),
            lock,
            last_number: AtomicU64::new(0),
            #[cfg(test)]
            saboteur: sabotage::current(),
        })
    }

    pub(super) fn path_of(&self, name: Name) -> PathBuf {
        name.within(&self.path)
    }

    pub(super) fn has(&self, name: Name) -> Result<bool, Stop> {
        self.attempt(Act::Read, name, Path::try_exists)
    }

    /// The files in the folder. It is an error if any is not ours.
    pub(super) fn names(&self) -> Result<Vec<Name>, Stop> {
        names_in(&self.path)
    }

    /// Gives later files greater numbers than this.
    pub(super) fn reserve_number(&self, number: u64) {
        self.last_number.fetch_max(number, Relaxed);
    }

    pub(super) fn new_number(&self) -> u64 {
        self.last_number.fetch_add(1, Relaxed).wrapping_add(1)
    }

    /// Deletes files that a stopped search left uncommitted, once all of them prove to be ours.
    pub(super) fn delete_leftovers(&self, names: &[Name]) -> Result<(), Stop> {
        for &name in names {
            let start = self.read(name, MAGIC.len())?;
            // A crash may cut a file short, or leave zeros in place of what was never synced.
            if !MAGIC.starts_with(&start) && start.iter().any(|&byte| byte != 0) {
                return Err(not_ours(&self.path_of(name)));
            }
        }
        if !names.is_empty() {
            // The manifest that does without these files must reach the disk before they go.
            self.sync()?;
        }
        names.iter().try_for_each(|&name| self.delete(name))
    }

    /// The start of a file: at most `limit` bytes.
    pub(super) fn read(&self, name: Name, limit: usize) -> Result<Vec<u8>, Stop> {
        let mut bytes = Vec::new();
        self.attempt(Act::Read, name, |path| {
            File::open(path)?.take(limit as u64).read_to_end(&mut bytes)
        })?;
        Ok(bytes)
    }

    /// Replaces the manifest in one step, which survives a loss of power once this returns.
    pub(super) fn commit(&self, manifest: &[u8]) -> Result<(), Stop> {
        self.check_lock()?;
        let mut file =
            self.attempt(Act::Create, Name::NewManifest, |path| File::create_new(path))?;
        self.attempt(Act::Write, Name::NewManifest, |_| file.write_all(manifest))?;
        self.attempt(Act::Sync, Name::NewManifest, |_| file.sync_data())?;
        drop(file);
        // First the names of the files that the manifest lists, then its own.
        self.sync()?;
        let target = self.path_of(Name::Manifest);
        self.attempt(Act::Rename, Name::NewManifest, |path| fs::rename(path, target))?;
        self.sync()
    }

    fn sync(&self) -> Result<(), Stop> {
        self.attempt_at(Act::Sync, &self.path, sync_folder)
    }

    fn delete(&self, name: Name) -> Result<(), Stop> {
        self.check_lock()?;
        self.attempt(Act::Delete, name, |path| fs::remove_file(path))
    }

    /// Once the lock's file is deleted, another search can take the folder, and its names.
    fn check_lock(&self) -> Result<(), Stop> {
        let file = self.path_of(Name::Lock);
        if file.metadata().is_ok_and(|named| is_same_file(&named, &self.lock)) {
            return Ok(());
        }
        let problem = "the lock was deleted during the search, so another may be using the folder";
        Err(fault(ErrorKind::FolderInUse, &file, problem))
    }

    fn attempt<T>(
        &self,
        act: Act,
        name: Name,
        work: impl FnOnce(&Path) -> io::Result<T>,
    ) -> Result<T, Stop> {
        self.attempt_at(act, &self.path_of(name), work)
    }

    /// Every access to a locked folder's files passes through here, where tests can fail it.
    fn attempt_at<T>(
        &self,
        act: Act,
        path: &Path,
        work: impl FnOnce(&Path) -> io::Result<T>,
    ) -> Result<T, Stop> {
        #[cfg(test)]
        let work = |path| sabotage::intercept(self.saboteur.as_deref(), act, path, work);
        work(path).map_err(|error| act.failed(path, &error))
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        // Closing is not enough: a child that another thread is starting holds a copy of the file.
        let _ = self.lock.unlock();
    }
}

/// Only Unix can open a folder to sync it.
fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(path)?.sync_all() } else { Ok(()) }
}

#[cfg(unix)]
fn is_same_file(named: &Metadata, open: &File) -> bool {
    use std::os::unix::fs::MetadataExt;
    open.metadata().is_ok_and(|open| (open.dev(), open.ino()) == (named.dev(), named.ino()))
}

/// Stable Rust cannot tell here.
#[cfg(not(unix))]
fn is_same_file(_: &Metadata, _: &File) -> bool {
    true
}

fn names_in(folder: &Path) -> Result<Vec<Name>, Stop> {
    let unreadable = |error| Act::Read.failed(folder, &error);
    let name_of = |entry: io::Result<fs::DirEntry>| {
        let entry = entry.map_err(unreadable)?;
        let is_file = entry.file_type().map_err(unreadable)?.is_file();
        let name = entry.file_name().to_str().and_then(Name::parse);
        name.filter(|_| is_file).ok_or_else(|| not_ours(&entry.path()))
    };
    fs::read_dir(folder).map_err(unreadable)?.map(name_of).collect()
}

fn not_ours(file: &Path) -> Stop {
    let problem = "no search wrote this file; move it, or give the search an empty folder";
    fault(ErrorKind::FolderMismatch, file, problem)
}
