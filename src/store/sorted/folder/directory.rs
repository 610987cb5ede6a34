//! A locked folder. Every access to its files passes through here.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{self, Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use super::errors::{Act, file_error, is_write_refused, not_ours};
use super::lock::{Lock, has_other_names};
use super::name::{Name, names_in};
use crate::error::{ErrorKind, Stop};
use crate::raw::{is_unsupported, lock, sync_file};

/// Every file but the lock begins with these bytes, and then the format's version.
pub(super) const MAGIC: &[u8; 12] = b"\x89statewave\r\n";

/// Every file holds on to its folder, so the lock outlasts the deletion of the last of them.
#[derive(Debug, Default)]
pub(super) struct Folder {
    pub(super) path: PathBuf,
    lock: Option<Lock>,
    /// Why the folder is read-only, if it is. Every change then fails with this.
    pub(super) refusal: OnceLock<io::ErrorKind>,
    /// Not an atomic, since some systems have none of 64 bits.
    pub(super) last_number: Mutex<u64>,
    /// For the first side of a bidirectional search, the folder that holds both.
    pub(super) outer: Option<Box<Folder>>,
    #[cfg(feature = "__test-hooks")]
    hook: super::hook::Hook,
}

impl Folder {
    /// Creates the folder if it is missing, and locks it.
    pub(super) fn open(path: &Path) -> Result<Self, Stop> {
        // The program may change its directory while a query runs.
        let path = path::absolute(path).map_err(|error| Act::Create.failed(path, &error))?;
        let new_folders = path.ancestors().take_while(|folder| !folder.exists()).count();
        fs::create_dir_all(&path).map_err(|error| Act::Create.failed(&path, &error))?;
        // A parent that cannot be synced risks only starting again after a loss of power.
        path.ancestors().skip(1).take(new_folders).for_each(|parent| _ = sync_folder(parent));
        // Not even a lock is put into someone else's folder.
        if ![Name::Lock, Name::Manifest].iter().any(|name| name.within(&path).exists()) {
            names_in(&path)?;
        }
        let folder = Self { path, ..Self::default() };
        let (mut lock, path) = (folder.take_lock()?, folder.path_of(Name::Lock));
        // A copy of the folder that was made with links shares the file, and needs one of its own.
        // Whoever locks the new file first has the folder.
        if has_other_names(&path) && folder.access(Act::Delete, &path, fs::remove_file).is_ok() {
            lock = folder.take_lock()?;
        }
        Ok(Self { lock, ..folder })
    }

    /// If the lock cannot be written, the folder becomes read-only, and the lock is shared with other
    /// readers, or is `None` if its file is missing.
    fn take_lock(&self) -> Result<Option<Lock>, Stop> {
        let path = &self.path_of(Name::Lock);
        let open = |path| File::options().create(true).truncate(false).write(true).open(path);
        match self.access(Act::Create, path, open) {
            Ok(file) => Lock::take(file, path, File::try_lock).map(Some),
            Err(error) if is_write_refused(&error) => {
                self.refusal.get_or_init(|| error.kind());
                File::open(path)
                    .ok()
                    .map(|file| Lock::take(file, path, File::try_lock_shared))
                    .transpose()
            }
            Err(error) => Err(Act::Create.failed(path, &error)),
        }
    }

    pub(super) fn path_of(&self, name: Name) -> PathBuf {
        name.within(&self.path)
    }

    /// A number above that of every file so far.
    pub(super) fn new_number(&self) -> u64 {
        let mut last = lock(&self.last_number);
        *last = last.wrapping_add(1);
        *last
    }

    /// Deletes files that a stopped search left uncommitted, once all of them prove to be ours. If
    /// that is not allowed, they stay, and the folder becomes read-only.
    pub(super) fn delete_leftovers(&self, names: &[Name]) -> Result<(), Stop> {
        for &name in names {
            let start = self.read(name, MAGIC.len())?;
            // A crash may cut a file short, or leave zeros in place of what was never synced.
            if !MAGIC.starts_with(&start) && start.iter().any(|&byte| byte != 0) {
                return Err(not_ours(&self.path_of(name)));
            }
        }
        if names.is_empty() || self.refusal.get().is_some() {
            return Ok(());
        }
        // The manifest that does without these files must reach the disk before they go.
        self.sync()?;
        self.check_lock()?;
        for path in names.iter().map(|&name| self.path_of(name)) {
            match self.access(Act::Delete, &path, fs::remove_file) {
                Err(error) if is_write_refused(&error) => _ = self.refusal.set(error.kind()),
                deleted => deleted.map_err(|error| Act::Delete.failed(&path, &error))?,
            }
        }
        Ok(())
    }

    /// The start of a file: at most `limit` bytes.
    pub(super) fn read(&self, name: Name, limit: usize) -> Result<Vec<u8>, Stop> {
        let mut bytes = Vec::new();
        self.attempt(Act::Read, name, |path| {
            File::open(path)?.take(limit as u64).read_to_end(&mut bytes)
        })?;
        Ok(bytes)
    }

    /// The first half of a commit: a new manifest, and all that it lists, will survive a loss of power.
    pub(super) fn write_new_manifest(&self, manifest: &[u8]) -> Result<(), Stop> {
        self.check_lock()?;
        let mut file =
            self.attempt(Act::Create, Name::NewManifest, |path| File::create_new(path))?;
        self.attempt(Act::Write, Name::NewManifest, |_| file.write_all(manifest))?;
        self.attempt(Act::Sync, Name::NewManifest, |_| sync_file(&file, File::sync_data))?;
        drop(file);
        self.sync()
    }

    /// The second half, which replaces the manifest in one step.
    pub(super) fn adopt_new_manifest(&self) -> Result<(), Stop> {
        self.rename(Name::NewManifest, Name::Manifest)?;
        self.sync()
    }

    /// Some file systems cannot sync a folder. They order its changes as they see fit.
    fn sync(&self) -> Result<(), Stop> {
        match self.access(Act::Sync, &self.path, sync_folder) {
            Err(error) if !is_unsupported(&error) => Err(Act::Sync.failed(&self.path, &error)),
            _ => Ok(()),
        }
    }

    pub(super) fn rename(&self, from: Name, to: Name) -> Result<(), Stop> {
        self.check_lock()?;
        self.attempt(Act::Rename, from, |path| fs::rename(path, self.path_of(to)))
    }

    pub(super) fn delete(&self, name: Name) -> Result<(), Stop> {
        self.check_lock()?;
        self.attempt(Act::Delete, name, |path| fs::remove_file(path))
    }

    fn check_lock(&self) -> Result<(), Stop> {
        if self.lock.as_ref().is_none_or(|lock| lock.is_held(&self.path_of(Name::Lock))) {
            return Ok(());
        }
        let problem = "the lock was deleted during the search, so another may be using the folder";
        Err(file_error(ErrorKind::FolderInUse, &self.path_of(Name::Lock), problem))
    }

    /// As [`access`](Self::access), with an error that names the file.
    pub(super) fn attempt<T>(
        &self,
        act: Act,
        name: Name,
        work: impl FnOnce(&Path) -> io::Result<T>,
    ) -> Result<T, Stop> {
        let path = self.path_of(name);
        self.access(act, &path, work).map_err(|error| act.failed(&path, &error))
    }

    /// Every change and every read of a block passes through here, where tests can fail it.
    fn access<'a, T>(
        &self,
        act: Act,
        path: &'a Path,
        work: impl FnOnce(&'a Path) -> io::Result<T>,
    ) -> io::Result<T> {
        #[cfg(feature = "__test-hooks")]
        let work = |path| self.hook.around(act, path, || work(path));
        match self.refusal.get() {
            Some(&refusal) if act != Act::Read => Err(refusal.into()),
            _ => work(path),
        }
    }
}

/// Only Unix can open a folder to sync it.
fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(path)?.sync_all() } else { Ok(()) }
}
