//! Tables of distances by rank, against the naive search.

use statewave::{Distances, ErrorKind};

use super::random_graph;
use crate::support::graph::Graph;
use crate::support::model::Model;

/// Both directions, on one thread and on several.
fn tables(graph: &Graph, ends: &[usize], max_depth: usize) -> Vec<[Distances<usize>; 2]> {
    let search = || graph.search().ranked().max_depth(max_depth);
    macro_rules! both {
        ($search:expr) => {
            [$search.distances(ends.to_vec()), $search.distances_backwards(ends.to_vec())]
                .map(Result::unwrap)
        };
    }
    vec![
        both!(search()),
        #[cfg(feature = "parallel")]
        both!(search().threads(3).low_thresholds()),
    ]
}

fn assert_naive(graph: &Graph, ends: &[usize], max_depth: usize) {
    let expected = [graph.naive_distances(ends), graph.reversed().naive_distances(ends)];
    for pair in tables(graph, ends, max_depth) {
        for (is_backwards, (table, expected)) in
            [false, true].into_iter().zip(pair.iter().zip(&expected))
        {
            let within =
                |node| expected.get(&graph.form(node)).copied().filter(|&it| it <= max_depth);
            assert_eq!(
                table.layers().total(),
                expected.values().filter(|&&it| it <= max_depth).count() as u64
            );
            for node in 0..graph.nodes() {
                assert_eq!(table.get(&node, graph.rules()), within(node));
            }
            for node in (0..graph.nodes()).step_by(graph.nodes() / 50 + 1) {
                let path = table.path(&node, graph.rules()).unwrap().map(|path| path.into_states());
                assert_eq!(path.as_ref().map(|path| path.len() - 1), within(node));
                if let Some(mut path) = path {
                    assert!(graph.is_path(&path));
                    if is_backwards {
                        path.reverse();
                    }
                    assert!(graph.is_goal(path[0], ends) && path.last() == Some(&node));
                }
            }
        }
    }
}

#[test]
fn distances_and_paths_are_the_naive_ones() {
    for seed in 0..36 {
        let (graph, ends) = random_graph(seed, 1 + 17 * seed as usize, 1 + seed as usize % 3);
        let graph = graph.with_gap([1, 100, 3000][seed as usize / 3 % 3]);
        [0, 3, usize::MAX].into_iter().for_each(|depth| assert_naive(&graph, &ends, depth));
    }
    // Wide layers whose moves are scattered over many windows.
    let (graph, ends) = random_graph(1, 30_000, 1);
    assert_naive(&graph.with_gap(20), &ends, usize::MAX);
}

#[test]
fn cells_widen_and_never_wrap() {
    for (moves, bits) in [(14, 4), (15, 8), (254, 8), (255, 16), (65_534, 16), (65_535, 32)] {
        // With a gap, layers are lists, and without one a short chain's are bitmaps.
        for graph in [Graph::chain(moves), Graph::chain(moves).with_gap(90)] {
            let table = graph.search().ranked().distances([0_usize]).unwrap();
            assert!((0..=moves).all(|node| table.get(&node, graph.rules()) == Some(node)));
            assert!(format!("{table:?}").contains(&format!("bits: {bits},")), "{table:?}");
            let size = graph.size();
            assert_eq!(
                [size, size + 1, size + 64, 1 << 63, u64::MAX].map(|it| table.at(it)),
                [None; 5]
            );
        }
    }
}

#[test]
fn limits_hold_and_keep_the_whole_layers() {
    let graph = Graph::chain(1000);
    let search = || graph.search().ranked();
    let error = search().max_states(20).distances([0]).unwrap_err();
    assert_eq!((error.kind(), error.layers().unwrap().total()), (ErrorKind::StateLimit, 20));
    let mut unlimited = search();
    unlimited.distances([0]).unwrap();
    let bytes = unlimited.statistics().bytes;
    assert!(search().max_memory(bytes).distances([0]).is_ok());
    assert_eq!(
        search().max_memory(bytes - 1).distances([0]).unwrap_err().kind(),
        ErrorKind::MemoryLimit
    );
}

#[test]
fn a_path_under_other_rules_is_an_error() {
    let table = Graph::chain(3).search().ranked().distances([0_usize]).unwrap();
    assert_eq!(
        table.path(&3, Graph::new(4, &[]).rules()).unwrap_err().kind(),
        ErrorKind::Inconsistent
    );
}

#[cfg(feature = "disk")]
mod files {
    use std::fs;

    use super::*;

    const FIXTURE: &str = "tests/programs/chain-1.distances";

    fn load(
        file: impl AsRef<std::path::Path>,
        label: &str,
        moves: usize,
    ) -> Result<Distances<usize>, statewave::Error> {
        Distances::load(file, label, Graph::chain(moves).rules())
    }

    #[test]
    fn version_1_is_written_and_read_as_it_always_was() {
        let (folder, graph) = (tempfile::tempdir().unwrap(), Graph::chain(8));
        let table = graph.search().ranked().max_depth(6).distances_backwards([8_usize]).unwrap();
        table.save(folder.path().join("new"), "chain").unwrap();
        assert_eq!(fs::read(folder.path().join("new")).unwrap(), fs::read(FIXTURE).unwrap());
        let stored = load(FIXTURE, "chain", 8).unwrap();
        assert_eq!((stored.at(1), stored.at(2), stored.layers()), (None, Some(6), table.layers()));
        assert_eq!(stored.path(&6, graph.rules()).unwrap().unwrap().states(), [6, 7, 8]);
    }

    #[test]
    fn every_width_comes_back_and_replaces_the_last() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("table");
        for moves in [70_000, 300, 20, 0] {
            let table = Graph::chain(moves).search().ranked().distances([0_usize]).unwrap();
            table.save(&file, "").unwrap();
            let loaded = load(&file, "", moves).unwrap();
            assert!((0..moves as u64 + 99).all(|rank| loaded.at(rank) == table.at(rank)));
            assert_eq!(loaded.layers(), table.layers());
            // A save that fails leaves nothing behind.
            fs::create_dir_all(folder.path().join("folder")).unwrap();
            assert_eq!(
                table.save(folder.path().join("folder"), "").unwrap_err().kind(),
                ErrorKind::Io
            );
            assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
        }
    }

    #[test]
    fn any_other_file_is_refused_by_name() {
        let folder = tempfile::tempdir().unwrap();
        let (file, good) = (folder.path().join("table"), fs::read(FIXTURE).unwrap());
        let refusal = |bytes: &[u8], label: &str, moves| {
            fs::write(&file, bytes).unwrap();
            let error = load(&file, label, moves).unwrap_err();
            assert_eq!(error.file(), Some(&*file));
            error.kind()
        };
        for (label, moves) in [("chai", 8), ("chains", 8), ("chain", 9)] {
            assert_eq!(refusal(&good, label, moves), ErrorKind::FolderMismatch);
        }
        for at in 0..good.len() {
            assert_eq!(refusal(&good[..at], "chain", 8), ErrorKind::FolderDamaged);
            let mut altered = good.clone();
            altered[at] ^= 0x40;
            let expected = match at {
                ..12 => ErrorKind::FolderMismatch,
                12..16 => ErrorKind::FolderTooNew,
                _ => ErrorKind::FolderDamaged,
            };
            assert_eq!(refusal(&altered, "chain", 8), expected, "byte {at}");
        }
        assert_eq!(refusal(&[&good[..], &[0]].concat(), "chain", 8), ErrorKind::FolderDamaged);
        assert_eq!(load(folder.path().join("missing"), "", 1).unwrap_err().kind(), ErrorKind::Io);
    }
}
