//! Processes whose rules, goal tests or labels differ.

use statewave::ErrorKind::{FolderMismatch, PeerMismatch};

use super::assert_error;
use crate::support::maze::Maze;
use crate::support::temporary::temporary;
use crate::support::together::together;

#[test]
fn other_moves_are_refused_in_the_first_states_and_far_out() {
    for (odd, depth) in [
        (Maze { side: 100, is_open: |from, to| (from, to) != (505, 506) }, 99),
        (
            Maze { side: 400, is_open: |from, to| from / 400 + from % 400 < 300 || to == from + 1 },
            999,
        ),
    ] {
        let results = together(2, |cluster, index| {
            let maze = [Maze::open(odd.side), odd][index];
            maze.search().packed().across(cluster).max_depth(depth).layer_sizes([0])
        });
        for (result, peer) in results.iter().zip([1, 0]) {
            assert_error(result, PeerMismatch, Some(peer), "has other moves");
            assert_eq!(result.as_ref().unwrap_err().layers(), None);
        }
    }
}

#[test]
fn a_goal_that_only_one_process_accepts_is_refused() {
    for believer in 0..2 {
        let results = together(2, |cluster, index| {
            let maze = Maze::open(10);
            maze.search().packed().across(cluster).bfs([0], |&at| index == believer && at == 55)
        });
        for error in results.into_iter().map(Result::unwrap_err) {
            assert!(error.kind() == PeerMismatch && error.to_string().contains("goal"), "{error}");
        }
    }
}

#[test]
fn other_labels_are_refused() {
    let results = together(2, |cluster, index| {
        let cluster = cluster.label(["maze, v1", "maze, v2"][index]);
        Maze::open(3).search().packed().across(cluster).layer_sizes([0])
    });
    assert_error(&results[0], PeerMismatch, Some(1), "maze, v2");
}

#[test]
fn folders_of_other_rules_are_refused() {
    let walled = Maze { side: 80, is_open: |from, to| from % 80 != 9 || to != from + 1 };
    together(2, |cluster, _| {
        let (folder, open) = (temporary(), Maze::open(80));
        let search = |maze| Maze::search(maze).on_disk(&folder, "maze").across(cluster.clone());
        assert_eq!(search(&walled).layer_sizes([0]).unwrap().total(), 800);
        assert_eq!(search(&open).layer_sizes([0]).unwrap_err().kind(), FolderMismatch);
    });
}
