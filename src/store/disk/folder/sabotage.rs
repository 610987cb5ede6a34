//! Fails one chosen change to a folder, for tests.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fs, io};

use super::Name;
pub(crate) use super::fault::Act;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Harm {
    /// The change fails, as on a full disk, and later ones succeed.
    FullDisk,
    /// It fails, and so does every later one, the deletions too.
    Kill,
    /// The same, and then all that was not synced is undone.
    PowerLoss,
}

#[derive(Debug)]
pub(super) struct Saboteur(Mutex<Plot>);

#[derive(Debug)]
struct Plot {
    harm: Harm,
    /// The changes to let through first.
    patience: usize,
    struck: Option<Act>,
    /// The length of each file when it was last synced.
    synced: HashMap<PathBuf, u64>,
    /// Since the folder was last synced: the files created, and the manifest that was replaced.
    created: Vec<PathBuf>,
    replaced: Option<Option<Vec<u8>>>,
}

thread_local! {
    static CURRENT: RefCell<Option<Arc<Saboteur>>> = const { RefCell::new(None) };
}

pub(super) fn current() -> Option<Arc<Saboteur>> {
    CURRENT.with_borrow(Clone::clone)
}

/// Runs `work`, harming the change to `folder` after the first `patience`. Returns what that was,
/// if `work` made so many.
pub(crate) fn with<T>(
    folder: &Path,
    harm: Harm,
    patience: usize,
    work: impl FnOnce() -> T,
) -> (T, Option<Act>) {
    let files = || fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let synced = files().map(|file| (file.clone(), length(&file))).collect();
    let plot = Plot { harm, patience, struck: None, synced, created: Vec::new(), replaced: None };
    CURRENT.set(Some(Arc::new(Saboteur(Mutex::new(plot)))));
    let result = work();
    let saboteur = CURRENT.take().unwrap();
    let plot = saboteur.0.lock().unwrap();
    if harm == Harm::PowerLoss {
        for file in files() {
            cut(&file, plot.synced.get(&file).copied().unwrap_or(0));
        }
        plot.created.iter().for_each(|file| _ = fs::remove_file(file));
        match &plot.replaced {
            Some(Some(old)) => fs::write(Name::Manifest.within(folder), old).unwrap(),
            Some(None) => fs::remove_file(Name::Manifest.within(folder)).unwrap(),
            None => {}
        }
    }
    (result, plot.struck)
}

pub(super) fn intercept<'a, T>(
    saboteur: Option<&Saboteur>,
    act: Act,
    path: &'a Path,
    work: impl FnOnce(&'a Path) -> io::Result<T>,
) -> io::Result<T> {
    let Some(saboteur) = saboteur.filter(|_| act != Act::Read) else { return work(path) };
    let plot = &mut *saboteur.0.lock().unwrap();
    if plot.struck.is_some() && plot.harm != Harm::FullDisk {
        return Err(io::ErrorKind::StorageFull.into());
    } else if plot.struck.is_none() && plot.patience == 0 {
        plot.struck = Some(act);
        if act == Act::Write {
            // Half of it gets through.
            let before = length(path);
            work(path)?;
            cut(path, before.midpoint(length(path)));
        }
        return Err(io::ErrorKind::StorageFull.into());
    }
    plot.patience = plot.patience.saturating_sub(1);
    match act {
        Act::Create => plot.created.push(path.into()),
        Act::Sync if path.is_dir() => (plot.created, plot.replaced) = (Vec::new(), None),
        Act::Sync => _ = plot.synced.insert(path.into(), length(path)),
        Act::Rename => {
            let manifest = Name::Manifest.within(path.parent().unwrap());
            plot.replaced = Some(fs::read(&manifest).ok());
            let synced = plot.synced.remove(path).unwrap_or(0);
            plot.synced.insert(manifest, synced);
        }
        _ => {}
    }
    work(path)
}

fn length(file: &Path) -> u64 {
    file.metadata().unwrap().len()
}

fn cut(file: &Path, length: u64) {
    fs::File::options().write(true).open(file).unwrap().set_len(length).unwrap();
}
