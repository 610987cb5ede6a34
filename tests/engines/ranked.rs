//! What only the ranked store can get wrong.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use statewave::{ByRank, ErrorKind, Search};

use super::solvers::{Question, on_any_threads};
use crate::support::cube::Cube;
use crate::support::graph::Graph;
use crate::support::model::{Model, Rules, search};

/// The corners of a cube of 14 dimensions, each its own rank, under any claim about their size.
struct Claimed {
    size: u64,
}

impl Claimed {
    fn ranked(&self) -> Search<u32, Rules<'_>, ByRank> {
        search(self).ranked()
    }
}

impl Model for Claimed {
    fn neighbours(&self, corner: usize, emit: &mut dyn FnMut(usize)) {
        Cube::of(14).neighbours(corner, emit);
    }

    fn size(&self) -> u64 {
        self.size
    }
}

#[test]
fn a_rank_at_or_past_the_size_is_an_error() {
    // The first rank out of range is a start, in a thin layer, in a wide one, or the very last.
    for size in [0, 1, 16_000, 16_383] {
        let cube = Claimed { size };
        on_any_threads!(cube.ranked(), |search| {
            let errors = [
                search.layer_sizes([0]).unwrap_err(),
                search.bfs([0], |_| false).unwrap_err(),
                search.bidirectional([0], [16_383]).unwrap_err(),
                search.explore([0]).unwrap_err(),
            ];
            for error in errors {
                assert_eq!(error.kind(), ErrorKind::RankOutOfRange);
                assert!(error.to_string().contains(&format!("below `size` ({size})")), "{error}");
            }
        });
    }
}

#[test]
fn a_table_does_not_hold_a_state_that_has_no_rank() {
    let cube = Claimed { size: 1 << 14 };
    let table = cube.ranked().explore([0]).unwrap();
    assert_eq!((table.distance(&7), table.distance(&u32::MAX)), (Some(3), None));
    assert_eq!(table.path(&(1 << 14)).unwrap(), None);
}

#[test]
fn a_size_that_cannot_be_allocated_is_an_error() {
    for size in [1 << 55, 1 << 60, u64::MAX] {
        let error = Claimed { size }.ranked().layer_sizes([0]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::OutOfMemory);
    }
    let cube = Claimed { size: 1 << 30 };
    let mut search = cube.ranked().max_memory(1 << 20);
    assert_eq!(search.bfs([0], |_| true).unwrap_err().kind(), ErrorKind::MemoryLimit);
}

#[test]
#[cfg(target_pointer_width = "64")]
fn ranks_may_pass_32_bits() {
    let edges: Vec<_> = (0..40).flat_map(|at| [(at, (at + 1) % 40), (at, at * 7 % 40)]).collect();
    let graph = &Graph::new(40, &edges).with_gap(1 << 27);
    let distance = graph.naive_path(&[1], &[39]).map(|path| path.len() - 1);
    Question { graph, starts: &[1], goals: &[39], max_depth: None }.ask_everyone(distance);
    let mut search = graph.search().ranked();
    assert_eq!(search.explore([1_usize]).unwrap().distance(&39), distance);
    assert_eq!(search.layer_sizes([1]).unwrap().total(), 40);
}

#[test]
fn many_thin_layers_are_counted_after_a_wide_one() {
    let (fan, tail) = (20_000, 100_000);
    let spokes = (1..=fan).map(|node| (0, node, 0));
    let edges = spokes.chain((fan..fan + tail).map(|node| (node, node + 1, 0)));
    let graph = Graph::twisted(fan + tail + 1, 1, edges).with_gap(64);
    let layers = graph.search().ranked().layer_sizes([0_usize]).unwrap();
    assert_eq!(layers.sizes()[..3], [1, fan as u64, 1]);
    assert_eq!((layers.sizes().len(), layers.total()), (tail + 2, (fan + tail + 1) as u64));
}

#[test]
fn no_bit_survives_a_query_that_is_cut_short() {
    let fuse = AtomicI32::new(0);
    let burn = |_| {
        if fuse.fetch_sub(1, Relaxed) == 1 {
            resume_unwind(Box::new("the user's code failed"));
        }
    };
    let cube = Cube { axes: 14, on_expand: &burn };
    let mut search = cube.search().ranked();
    for cut in [1, 2, 10, 20, 200, 5000, 16_384] {
        for sweep in [true, false] {
            let ask = |search: &mut Search<u32, _, _>| match sweep {
                true => search.layer_sizes([0]).map(drop),
                false => search.explore([0]).map(drop),
            };
            fuse.store(cut, Relaxed);
            assert!(catch_unwind(AssertUnwindSafe(|| ask(&mut search))).is_err());
            assert_eq!(search.layer_sizes([5]).unwrap().total(), 1 << 14);
            search.set_max_states(cut as u64 - 1);
            assert!(ask(&mut search).is_err());
            search.set_max_states(None);
            assert_eq!(search.explore([9]).unwrap().layers().total(), 1 << 14);
        }
    }
}
