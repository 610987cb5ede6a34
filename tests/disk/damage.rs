//! A folder that is wrong is an error that names the file, and is left as it was.

use std::fs;
use std::path::Path;
use std::sync::Mutex;

use statewave::{Error, ErrorKind, Layers};

use crate::support::cube::Cube;
use crate::support::files::{Contents, contents, fill};
use crate::support::model::{self, TwoWay};
use crate::support::temporary::temporary;

const CUBE: Cube = Cube::of(14);
const MANIFEST: &str = "statewave.manifest";

fn count(folder: &Path) -> Result<Layers, Error> {
    CUBE.search().on_disk(folder, "cube").layer_sizes([0])
}

/// A search that has stopped halfway.
fn half_done() -> Contents {
    let folder = temporary();
    CUBE.search().on_disk(&folder, "cube").max_depth(7).layer_sizes([0]).unwrap();
    contents(&folder)
}

#[track_caller]
fn assert_refused(
    before: &Contents,
    query: impl FnOnce(&Path) -> Result<Layers, Error>,
    (kind, file, cause): (ErrorKind, &str, &str),
) {
    let folder = temporary();
    fill(&folder, before);
    let error = query(folder.path()).unwrap_err();
    assert_eq!((error.kind(), error.file()), (kind, Some(&*folder.path().join(file))), "{error}");
    let message = error.to_string();
    assert!(message.contains(file) && message.contains(cause), "{message}");
    assert!(contents(&folder) == *before, "{message}");
}

#[test]
fn a_missing_truncated_or_altered_file_is_named() {
    let whole = half_done();
    assert!(whole.len() > 4);
    for (name, bytes) in whole.iter().filter(|(_, bytes)| !bytes.is_empty()) {
        let with = |bytes: Option<&[u8]>, cause| {
            let mut damaged = whole.clone();
            damaged.remove(name);
            damaged.extend(bytes.map(|bytes| (name.clone(), bytes.to_vec())));
            assert_refused(&damaged, count, (ErrorKind::FolderDamaged, name, cause));
        };
        with(None, "is missing");
        for length in [0, 7, 16, bytes.len() / 2, bytes.len() - 1] {
            with(Some(&bytes[..length]), "is truncated");
        }
        // A manifest's version has a test of its own.
        let places = (0..bytes.len()).step_by(1 + bytes.len() / 100).chain([bytes.len() - 1]);
        for at in places.filter(|at| name != MANIFEST || !(12..16).contains(at)) {
            let mut altered = bytes.clone();
            altered[at] ^= 1 << (at % 8);
            with(Some(&altered), "altered");
        }
        if name != "statewave.journal" {
            with(Some(&[bytes, &[0][..]].concat()), "altered");
        }
    }
}

#[test]
fn a_file_that_is_altered_during_a_query_is_not_misread() {
    let folder = temporary();
    let search = CUBE.search().on_disk(&folder, "cube");
    let mut search = search.progress(|so_far| {
        for (name, mut bytes) in contents(&folder) {
            if so_far.depth == 7 && name.ends_with(".states") {
                bytes[20..].iter_mut().step_by(50).for_each(|byte| *byte ^= 4);
                fs::write(folder.path().join(name), bytes).unwrap();
            }
        }
    });
    let error = search.layer_sizes([0]).unwrap_err();
    assert_eq!((error.kind(), error.complete_depth()), (ErrorKind::FolderDamaged, Some(7)));
}

#[test]
fn another_search_is_refused() {
    let (before, mismatch) = (half_done(), |how| (ErrorKind::FolderMismatch, MANIFEST, how));
    let search = |folder: &Path, label| CUBE.search().on_disk(folder, label);
    let by_label = |folder: &Path| search(folder, "sphere").layer_sizes([0]);
    assert_refused(&before, by_label, mismatch("labelled \"cube\", not \"sphere\""));
    for starts in [&[][..], &[1], &[0, 1]] {
        let by_starts = |folder: &Path| search(folder, "cube").layer_sizes(starts.to_vec());
        assert_refused(&before, by_starts, mismatch("from other starts"));
    }
    let by_mode = |folder: &Path| search(folder, "cube").frontier_only().layer_sizes([0]);
    assert_refused(&before, by_mode, mismatch("without `frontier_only`"));
    let by_word =
        |folder: &Path| model::search(&CUBE).on_disk(folder, "cube").layer_sizes([TwoWay(0)]);
    assert_refused(&before, by_word, mismatch("`u64` words, not `u32`"));

    let folder = temporary();
    search(folder.path(), "cube").frontier_only().max_depth(3).layer_sizes([0]).unwrap();
    assert_refused(&contents(&folder), count, mismatch("with `frontier_only`"));
}

#[test]
fn a_newer_format_is_refused_whatever_files_it_has() {
    let mut newer = half_done();
    newer.get_mut(MANIFEST).unwrap()[12] += 1;
    newer.insert("statewave.novelty".into(), vec![1]);
    assert_refused(&newer, count, (ErrorKind::FolderTooNew, MANIFEST, "has format 2"));
}

#[test]
fn files_that_are_not_ours_are_never_touched() {
    for name in [
        "notes.txt",
        "20240101.scratch",
        "statewave.7.states",
        "statewave.00000099.states",
        "statewave.00000099.scratch",
        "statewave.manifest.new",
    ] {
        let foreign = (ErrorKind::FolderMismatch, name, "no search wrote this file");
        let mut mixed = half_done();
        mixed.insert(name.into(), b"dear diary".to_vec());
        mixed.insert("statewave.00000050.scratch".into(), Vec::new());
        assert_refused(&mixed, count, foreign);
    }
    let alone = Contents::from([("notes.txt".into(), Vec::new())]);
    assert_refused(&alone, count, (ErrorKind::FolderMismatch, "notes.txt", "no search wrote"));

    let folder = temporary();
    fs::create_dir(folder.path().join("statewave.00000001.scratch")).unwrap();
    assert_eq!(count(folder.path()).unwrap_err().kind(), ErrorKind::FolderMismatch);
}

#[test]
fn what_a_crash_leaves_is_cleared_away() {
    let (mut crashed, folder) = (half_done(), temporary());
    let header = crashed[MANIFEST][..16].to_vec();
    let leftovers = [
        ("statewave.00000090.states", header.clone()),
        ("statewave.00000091.scratch", header[..5].to_vec()),
        ("statewave.manifest.new", vec![0; 100]),
    ];
    crashed.extend(leftovers.clone().map(|(name, bytes)| (name.into(), bytes)));
    crashed.get_mut("statewave.journal").unwrap().extend([7; 5000]);
    fill(&folder, &crashed);
    for _ in 0..2 {
        assert_eq!(count(folder.path()).unwrap().sizes(), CUBE.sizes());
    }
    assert!(leftovers.iter().all(|(name, _)| !folder.path().join(name).exists()));
}

#[test]
fn a_folder_serves_one_query_at_a_time() {
    let (folder, second) = (temporary(), Mutex::new(None));
    let intrude = |corner| {
        if corner == 0b111 {
            *second.lock().unwrap() = Some(count(folder.path()));
        }
    };
    let cube = Cube { on_expand: &intrude, ..CUBE };
    let mut first = cube.search().on_disk(&folder, "cube");
    assert_eq!(first.layer_sizes([0]).unwrap().sizes(), CUBE.sizes());
    let error = second.lock().unwrap().take().unwrap().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::FolderInUse);
    assert!(error.file().unwrap().ends_with("statewave.lock"));
    assert!(count(folder.path()).unwrap().is_complete(), "the idle search holds no lock");
}

#[test]
fn a_missing_folder_is_made_and_an_impossible_one_is_an_error() {
    let root = temporary();
    assert!(count(&root.path().join("a/b")).unwrap().is_complete());
    let file = root.path().join("a/b").join(MANIFEST);
    let error = count(&file).unwrap_err();
    assert_eq!((error.kind(), error.file()), (ErrorKind::Io, Some(&*file)));
    assert_eq!(count(Path::new("")).unwrap_err().kind(), ErrorKind::Io);
}

#[test]
#[cfg_attr(windows, ignore = "Windows may keep the name of a deleted file until it is closed")]
fn a_file_or_lock_that_is_deleted_during_a_query_is_never_committed() {
    let before = half_done();
    for (doomed, kind) in [(".states", ErrorKind::FolderDamaged), (".lock", ErrorKind::FolderInUse)]
    {
        let folder = temporary();
        fill(&folder, &before);
        let delete = |so_far: &statewave::Statistics| {
            for name in contents(&folder).into_keys().filter(|_| so_far.depth == 8) {
                if name.ends_with(doomed) && before.get(&name).is_none_or(Vec::is_empty) {
                    fs::remove_file(folder.path().join(name)).unwrap();
                }
            }
        };
        let mut search = CUBE.search().on_disk(&folder, "cube").max_depth(8).progress(delete);
        assert_eq!(search.layer_sizes([0]).unwrap_err().kind(), kind);
        assert_eq!(contents(&folder)[MANIFEST], before[MANIFEST]);
        assert_eq!(count(folder.path()).unwrap().sizes(), CUBE.sizes());
    }
}

#[test]
fn a_file_that_something_else_has_written_to_is_never_committed() {
    let (before, folder) = (half_done(), temporary());
    fill(&folder, &before);
    let lengthen = |so_far: &statewave::Statistics| {
        for name in contents(&folder).into_keys().filter(|_| so_far.depth == 8) {
            if name.ends_with(".states") && !before.contains_key(&name) {
                let file = fs::File::options().write(true).open(folder.path().join(name));
                file.unwrap().set_len(1 << 20).unwrap();
            }
        }
    };
    let mut search = CUBE.search().on_disk(&folder, "cube").max_depth(8).progress(lengthen);
    assert_eq!(search.layer_sizes([0]).unwrap_err().kind(), ErrorKind::FolderDamaged);
    assert_eq!(count(folder.path()).unwrap().sizes(), CUBE.sizes());
}
