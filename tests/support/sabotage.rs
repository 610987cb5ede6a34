//! Fails chosen changes to a folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fs, io};

use statewave::__hook::{Act, INTERCEPT};

#[derive(Clone, Copy, Debug)]
pub enum Harm {
    /// This number of changes succeed. The next fails, as on a full disk, and later ones succeed.
    FullDisk(usize),
    /// It fails, and so does every later one, the deletions too.
    Kill(usize),
    /// The same, and then all that was not synced is undone.
    PowerLoss(usize),
    /// Every access for which this gives an error fails with it.
    Refuse(fn(Act, &Path) -> Option<io::ErrorKind>),
}

#[derive(Debug, Default)]
pub struct Log {
    /// The change that failed first, unless it was refused.
    pub failed: Option<Act>,
    changes: usize,
    /// Whether changes to scratch files go uncounted.
    skips_scratch: bool,
    /// The length of each file when it was last synced.
    synced: HashMap<PathBuf, u64>,
    /// Since the folder was last synced: the names that changed, and what each held before.
    unsynced: Vec<(PathBuf, Option<Vec<u8>>)>,
}

/// Runs `work`, and does `harm` to its use of `folder`.
pub fn with<T>(folder: &Path, harm: Harm, work: impl FnOnce() -> T) -> (T, Log) {
    with_log(folder, harm, Log::default(), work)
}

/// The same, but scratch files are harmed only once another has been.
pub fn sparing_scratch<T>(folder: &Path, harm: Harm, work: impl FnOnce() -> T) -> (T, Log) {
    with_log(folder, harm, Log { skips_scratch: true, ..Log::default() }, work)
}

fn with_log<T>(folder: &Path, harm: Harm, log: Log, work: impl FnOnce() -> T) -> (T, Log) {
    let files = || files_in(folder).into_iter();
    let synced = files().map(|file| (file.clone(), length(&file))).collect();
    let log = Arc::new(Mutex::new(Log { synced, ..log }));
    let shared = Arc::clone(&log);
    INTERCEPT.set(Some(Arc::new(move |act, path, access| {
        harm.intercept(&mut shared.lock().unwrap(), act, path, access)
    })));
    let result = work();
    INTERCEPT.set(None);
    let log = std::mem::take(&mut *log.lock().unwrap());
    if let Harm::PowerLoss(_) = harm {
        files().for_each(|file| cut(&file, log.synced.get(&file).copied().unwrap_or(0)));
        for (file, before) in log.unsynced.iter().rev() {
            let _ = fs::remove_file(file);
            before.iter().for_each(|bytes| fs::write(file, bytes).unwrap());
        }
    }
    (result, log)
}

impl Harm {
    fn intercept(
        self,
        log: &mut Log,
        act: Act,
        path: &Path,
        work: &mut dyn FnMut() -> io::Result<()>,
    ) -> io::Result<()> {
        let (spared, is_lasting) = match self {
            Harm::Refuse(refusal) => {
                return refusal(act, path).map_or_else(work, |kind| Err(kind.into()));
            }
            _ if act == Act::Read => return work(),
            Harm::FullDisk(spared) => (spared, false),
            Harm::Kill(spared) | Harm::PowerLoss(spared) => (spared, true),
        };
        let is_scratch = path.extension().is_some_and(|it| it == "scratch");
        if log.skips_scratch
            && is_scratch
            && log.failed.is_none()
            && act != Act::Rename
            && act != Act::Sync
        {
            return work();
        }
        log.changes += 1;
        if log.changes == spared + 1 && act == Act::Write {
            // Half of it gets through.
            let before = length(path);
            log.failed = Some(act);
            work()?;
            cut(path, before.midpoint(length(path)));
            return Err(io::ErrorKind::StorageFull.into());
        } else if log.changes == spared + 1 || log.changes > spared && is_lasting {
            log.failed.get_or_insert(act);
            return Err(io::ErrorKind::StorageFull.into());
        }
        match act {
            Act::Create => log.unsynced.push((path.into(), None)),
            Act::Sync if path.is_dir() => {
                log.unsynced.retain(|(file, _)| file.parent() != Some(path))
            }
            Act::Sync => _ = log.synced.insert(path.into(), length(path)),
            Act::Rename => {
                let is_manifest = path.ends_with("statewave.manifest.new");
                let target = path.with_file_name(if is_manifest {
                    "statewave.manifest"
                } else {
                    "statewave.journal"
                });
                log.unsynced.extend([&target, path].map(|it| (it.into(), fs::read(it).ok())));
                let synced = log.synced.remove(path).unwrap_or(0);
                log.synced.insert(target, synced);
            }
            _ => {}
        }
        work()
    }
}

fn files_in(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else { return vec![path.into()] };
    entries.flat_map(|entry| files_in(&entry.unwrap().path())).collect()
}

fn length(file: &Path) -> u64 {
    file.metadata().unwrap().len()
}

fn cut(file: &Path, length: u64) {
    fs::File::options().write(true).open(file).unwrap().set_len(length).unwrap();
}
