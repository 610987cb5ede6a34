//! Folders and tables that were stored under other rules, with the same label.

use std::fmt::Debug;
use std::io::ErrorKind::ReadOnlyFilesystem;
use std::path::Path;

use statewave::__hook::Act;
use statewave::{Distances, Error, ErrorKind};

use crate::support::files::contents;
use crate::support::maze::Maze;
use crate::support::model::{Model, Rules, search};
use crate::support::sabotage::{self, Harm};
use crate::support::temporary::temporary;

/// Mazes before and after a change. A small one differs in one place, and a large one in many.
const CHANGES: [[Maze; 2]; 4] = [
    [Maze { side: 20, is_open: |from, to| from % 20 != 9 || to != from + 1 }, Maze::open(20)],
    [
        Maze { side: 20, is_open: |from, to| from % 20 != 9 || to != from + 1 || from == 389 },
        Maze::open(20),
    ],
    [Maze::open(20), Maze { side: 20, is_open: |from, to| (from, to) != (5, 6) }],
    // A wall runs below each of the last rows, with a door at either end by turns.
    [
        Maze {
            side: 40,
            is_open: |from, to| from < 30 * 40 || to == from + 1 || [0, 79].contains(&(from % 80)),
        },
        Maze::open(40),
    ],
];

fn load(file: &Path, label: &str, maze: Rules<'_>) -> Result<Distances<u32>, Error> {
    Distances::load(file, label, maze)
}

#[track_caller]
fn assert_refused(answer: Result<impl Debug, Error>) {
    let error = answer.unwrap_err();
    assert_eq!((error.kind(), error.complete_depth()), (ErrorKind::FolderMismatch, None));
    assert!(error.to_string().contains("the rules have changed") && error.file().is_some());
}

#[test]
fn a_folder_is_refused_and_left_as_it_was() {
    for [before, after] in &CHANGES {
        let folder = temporary();
        let search = |maze| Maze::search(maze).on_disk(&folder, "maze");
        let layers = search(before).layer_sizes([0]).unwrap();
        let files = contents(&folder);
        assert_refused(search(after).layer_sizes([0]));
        assert_refused(search(after).bfs([0], |_| false));
        assert!(contents(&folder) == files);

        let mut resumed = search(before);
        assert_eq!((resumed.layer_sizes([0]), resumed.statistics().expanded), (Ok(layers), 0));
    }
}

#[test]
fn a_stored_path_that_is_no_longer_the_shortest_is_refused() {
    let ([before, after], folders) = (&CHANGES[1], [temporary(), temporary()]);
    let search = |maze, at: usize| Maze::search(maze).on_disk(&folders[at], "maze");
    assert_eq!(search(before, 0).bfs([0], |&at| at == 10).unwrap().distance(), Some(48));
    assert_refused(search(after, 0).bfs([0], |&at| at == 10));
    assert_eq!(search(before, 1).bidirectional([0], [10]).unwrap().distance(), Some(48));
    assert_refused(search(after, 1).bidirectional([0], [10]));
}

#[test]
fn sizes_that_frontier_only_has_kept_under_other_rules_are_refused() {
    for ([before, after], depth) in CHANGES[..3].iter().flat_map(|it| [(it, 25), (it, 99)]) {
        let folder = temporary();
        let search = |maze| Maze::search(maze).on_disk(&folder, "maze").frontier_only();
        search(before).max_depth(depth).layer_sizes([0]).unwrap();
        assert_refused(search(after).layer_sizes([0]));
        assert!(search(before).layer_sizes([0]).unwrap().is_complete());
    }
}

/// A binary tree of 140,000 nodes, from which one leaf may be banned.
struct Tree {
    banned: usize,
}

impl Model for Tree {
    fn neighbours(&self, node: usize, emit: &mut dyn FnMut(usize)) {
        let children = [2 * node + 1, 2 * node + 2].into_iter();
        children.filter(|&child| child < 140_000 && child != self.banned).for_each(emit);
    }

    fn size(&self) -> u64 {
        140_000
    }
}

#[test]
fn one_banned_state_of_a_large_space_shows_in_a_folder_and_in_a_table() {
    let [before, after] = [0, 135_791].map(|banned| Tree { banned });
    let (folder, tables) = (temporary(), temporary());
    let count = |tree| search::<u32>(tree).on_disk(&folder, "tree").layer_sizes([0]);
    assert_eq!(count(&before).unwrap().total(), 140_000);
    assert_refused(count(&after));

    let file = tables.path().join("table");
    search::<u32>(&before).ranked().distances([0]).unwrap().save(&file, "tree").unwrap();
    assert_refused(load(&file, "tree", &after));
}

#[test]
fn a_read_only_folder_is_tested_against_the_moves_too() {
    let ([before, after], folder) = (&CHANGES[2], temporary());
    let count = |maze| Maze::search(maze).on_disk(&folder, "maze").layer_sizes([0]);
    let layers = count(before).unwrap();
    let read_only = Harm::Refuse(|act, _| (act != Act::Read).then_some(ReadOnlyFilesystem));
    assert_refused(sabotage::with(folder.path(), read_only, || count(after)).0);
    assert_eq!(sabotage::with(folder.path(), read_only, || count(before)).0, Ok(layers));
}

#[test]
fn layers_past_those_that_are_made_again_are_sampled() {
    let [before, after] = &CHANGES[3];
    let folder = temporary();
    let count =
        |maze| Maze::search(maze).on_disk(&folder, "maze").low_thresholds().layer_sizes([0]);
    let layers = count(before).unwrap();
    assert_refused(count(after));
    assert_eq!(count(before), Ok(layers));
}

#[test]
fn a_table_is_refused() {
    for [before, after] in &CHANGES {
        let (folder, mut search) = (temporary(), before.search().ranked());
        let file = folder.path().join("table");
        for table in [search.distances([0]), search.distances_backwards([0])] {
            table.unwrap().save(&file, "maze").unwrap();
            assert_refused(load(&file, "maze", after));
            assert!(load(&file, "maze", before).is_ok());
        }
    }
}

#[test]
#[cfg(unix)]
fn saving_a_table_follows_a_link_and_keeps_permissions() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let (folder, maze) = (temporary(), Maze::open(3));
    let [link, target] = ["link", "target"].map(|name| folder.path().join(name));
    symlink("target", &link).unwrap();
    for start in [0, 8] {
        maze.search().ranked().distances([start]).unwrap().save(&link, "").unwrap();
        assert_eq!(load(&target, "", &maze).unwrap().get(&start, &maze as Rules), Some(0));
        assert!(link.is_symlink());
        if start == 0 {
            fs::set_permissions(&target, fs::Permissions::from_mode(0o604)).unwrap();
        }
    }
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o604);
}

#[test]
fn a_table_of_zeros_is_damaged() {
    let folder = temporary();
    let file: &Path = &folder.path().join("table");
    std::fs::write(file, [0; 4096]).unwrap();
    let error = load(file, "", &Maze::open(3)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::FolderDamaged);
}
