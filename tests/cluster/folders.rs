//! Each process must have the folder that it had.

use std::fs;

use statewave::ErrorKind::FolderMismatch;
use statewave::{Error, Layers};
use tempfile::TempDir;

use crate::support::cube::Cube;
use crate::support::files::{contents, fill};
use crate::support::temporary::temporary;
use crate::support::together::together;

const CUBE: Cube = Cube::of(10);

fn count_in(folders: &[&TempDir], depth: usize) -> Vec<Result<Layers, Error>> {
    together(folders.len(), |cluster, index| {
        let search = CUBE.search().on_disk(folders[index], "cube").max_depth(depth);
        search.across(cluster).layer_sizes([0])
    })
}

#[test]
fn the_wrong_folders_are_refused_by_name_and_left_untouched() {
    let [a0, a1, b0, b1, old1, empty, whole] = &[(); 7].map(|()| temporary());
    count_in(&[a0, a1], 2);
    fill(old1, &contents(a1));
    for folders in [&[a0, a1][..], &[b0, b1], &[whole]] {
        assert!(count_in(folders, 4).iter().all(Result::is_ok));
    }
    let used = [a0, a1, b0, b1, old1, whole];
    for folder in used {
        fs::write(folder.path().join("statewave.00000099.scratch"), b"").unwrap();
    }
    let before = used.map(contents);
    for (folders, text) in [
        (&[a0, b1][..], "from another run"),
        (&[a1, a0], "of 2)\", not \"cube (process"),
        (&[a0, a1, empty], "of 2)\", not \"cube (process"),
        (&[a0], "(process 0 of 2)\", not \"cube\""),
        (&[whole, a1], "\"cube\", not \"cube (process 0 of 2)\""),
        (&[a0, empty], "the folder of process 1 is empty, or an older copy"),
        (&[a0, old1], "the folder of process 1 is empty, or an older copy"),
    ] {
        for error in count_in(folders, 9).into_iter().map(Result::unwrap_err) {
            assert!(error.kind() == FolderMismatch && error.to_string().contains(text), "{error}");
            assert!(error.file().is_some() || error.peer().is_some(), "{error}");
        }
        assert!(used.map(contents) == before, "{text}: a folder was changed");
    }
    let in_disguise = CUBE.search().on_disk(a0, "cube (process 0 of 2)").layer_sizes([0]);
    assert_eq!(in_disguise.unwrap_err().kind(), FolderMismatch);
    for layers in count_in(&[a0, a1], 10) {
        assert_eq!(layers.unwrap().sizes(), CUBE.sizes());
    }
}

/// These folders fix the format, and above all which process owns which word.
#[test]
fn stored_folders_resume() {
    let folders = [0, 1, 2].map(|index| {
        let folder = temporary();
        fill(&folder, &contents(format!("tests/cluster/format-1/process-{index}")));
        folder
    });
    together(3, |cluster, index| {
        let mut search = CUBE.search().on_disk(&folders[index], "cube").across(cluster);
        assert_eq!(search.layer_sizes([0]).unwrap().sizes(), CUBE.sizes());
        assert_eq!(search.statistics().expanded, 1024 - 176);
    });
}
