//! Folders as people keep them: copied, linked and browsed.

use std::fs;
use std::path::Path;

use crate::support::cube::Cube;
use crate::support::files::{Contents, contents, fill};
use crate::support::temporary::temporary;

const CUBE: Cube = Cube::of(14);

/// Counts to `depth`, and returns the number of states that it took expanding.
fn count(cube: &Cube, folder: &Path, is_frontier_only: bool, depth: usize) -> u64 {
    let mut search = cube.search().on_disk(folder, "cube").max_depth(depth);
    let (layers, statistics) = if is_frontier_only {
        let mut search = search.frontier_only();
        (search.layer_sizes([0]), search.statistics())
    } else {
        (search.layer_sizes([0]), search.statistics())
    };
    assert_eq!(layers.unwrap().sizes(), &CUBE.sizes()[..=depth]);
    statistics.expanded
}

#[cfg(unix)]
fn assert_linked_copies_go_their_own_ways(link: fn(&Path, &Path) -> std::io::Result<()>) {
    for is_frontier_only in [false, true] {
        let folders = [temporary(), temporary(), temporary()];
        let [original, first, second] = folders.each_ref().map(|folder| folder.path());
        count(&CUBE, original, is_frontier_only, 6);
        // As after a kill: the journal is longer than the manifest says.
        let mut before = contents(original);
        before.get_mut("statewave.journal").unwrap().extend([7; 100]);
        fill(original, &before);
        for (name, copy) in before.keys().flat_map(|name| [(name, first), (name, second)]) {
            link(&original.join(name), &copy.join(name)).unwrap();
        }

        // The second copy is resumed while the first is in use.
        let resume_second = |corner| {
            if corner == 0xff {
                assert_eq!(count(&CUBE, second, is_frontier_only, 7), CUBE.sizes()[6]);
            }
        };
        count(&Cube { on_expand: &resume_second, ..CUBE }, first, is_frontier_only, 12);
        assert!(contents(original) == before);
        for (folder, depth) in [(first, 12), (second, 7), (original, 6)] {
            let expanded = count(&CUBE, folder, is_frontier_only, 14);
            assert_eq!(expanded, CUBE.sizes()[depth..14].iter().sum::<u64>());
        }
    }
}

#[test]
#[cfg(unix)]
fn resuming_a_copy_made_of_hard_links_leaves_the_original_alone() {
    assert_linked_copies_go_their_own_ways(|from, to| fs::hard_link(from, to));
}

#[test]
#[cfg(unix)]
fn files_may_be_symbolic_links() {
    assert_linked_copies_go_their_own_ways(|from, to| std::os::unix::fs::symlink(from, to));
}

#[test]
#[cfg(unix)]
fn a_link_that_leads_nowhere_is_a_missing_file() {
    let folder = temporary();
    count(&CUBE, folder.path(), false, 6);
    let name = contents(&folder).into_keys().find(|name| name.ends_with(".states")).unwrap();
    let file = folder.path().join(name);
    fs::remove_file(&file).unwrap();
    std::os::unix::fs::symlink("nowhere", &file).unwrap();
    let error = CUBE.search().on_disk(&folder, "cube").layer_sizes([0]).unwrap_err();
    assert_eq!((error.kind(), error.file()), (statewave::ErrorKind::FolderDamaged, Some(&*file)));
}

#[test]
fn files_that_any_folder_may_have_are_left_alone() {
    let names = [
        ".DS_Store",
        "._statewave.journal",
        "Thumbs.db",
        "desktop.ini",
        ".directory",
        ".gitkeep",
        ".nfs0000000000a1b2c300000001",
    ];
    let (others, folder) = (Contents::from(names.map(|it| (it.into(), vec![1]))), temporary());
    fill(&folder, &others);
    fs::create_dir(folder.path().join("lost+found")).unwrap();
    for depth in [6, 14] {
        count(&CUBE, folder.path(), true, depth);
    }
    fs::remove_dir(folder.path().join("lost+found")).unwrap();
    assert!(others.iter().all(|(name, bytes)| contents(&folder)[name] == *bytes));
}
