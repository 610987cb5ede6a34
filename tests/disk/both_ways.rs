//! Bidirectional searches in a folder.

use std::fs;
use std::path::Path;

use statewave::{Error, ErrorKind, Outcome};

use crate::support::cube::Cube;
use crate::support::temporary::temporary;

const CUBE: Cube = Cube::of(12);
const FAR: u32 = (1 << 12) - 1;

/// The outcome, and the number of states that it took expanding.
fn meet(folder: &Path, ends: [u32; 2], max_depth: usize) -> Result<(Outcome<u32>, u64), Error> {
    let mut search = CUBE.search().on_disk(folder, "cube").max_depth(max_depth);
    Ok((search.bidirectional([ends[0]], [ends[1]])?, search.statistics().expanded))
}

#[test]
fn a_bidirectional_search_resumes_from_any_depth_and_repeats_no_expansion() {
    let (whole, expanded) = meet(temporary().path(), [0, FAR], 12).unwrap();
    assert_eq!(whole.distance(), Some(12));
    for depth in 0..12 {
        let folder = temporary();
        let (outcome, before) = meet(folder.path(), [0, FAR], depth).unwrap();
        assert_eq!(outcome, Outcome::BeyondDepth);
        assert_eq!(meet(folder.path(), [0, FAR], 12), Ok((whole.clone(), expanded - before)));
        assert_eq!(meet(folder.path(), [0, FAR], depth), Ok((Outcome::BeyondDepth, 0)));
    }
}

#[test]
fn a_folder_says_which_query_it_belongs_to() {
    let (both, plain) = (temporary(), temporary());
    let count = |folder: &Path| CUBE.search().on_disk(folder, "cube").max_depth(3).layer_sizes([0]);
    let first = meet(both.path(), [0, FAR], 12).unwrap().0;
    count(plain.path()).unwrap();
    let refusals = [
        (meet(both.path(), [0, 7], 12).err(), "towards other goals"),
        (meet(both.path(), [1, FAR], 12).err(), "from other starts"),
        (count(both.path()).err(), "that is bidirectional"),
        (count(&both.path().join("statewave.goals")).err(), "(backwards)"),
        (meet(plain.path(), [0, FAR], 12).err(), "that is not bidirectional"),
    ];
    for (error, cause) in refusals {
        let error = error.unwrap();
        assert_eq!(error.kind(), ErrorKind::FolderMismatch);
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert_eq!(meet(both.path(), [0, FAR], 12), Ok((first, 0)));
    assert!(count(plain.path()).is_ok());

    fs::remove_dir_all(both.path().join("statewave.starts")).unwrap();
    assert_eq!(meet(both.path(), [0, FAR], 12).unwrap_err().kind(), ErrorKind::FolderDamaged);
}
