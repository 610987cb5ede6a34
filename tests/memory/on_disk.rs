//! The disk store's memory, on one thread.

use statewave::ErrorKind;

use crate::allocator::{peak_of, refusing_after};
use crate::beside_others;
use crate::support::cube::Cube;
use crate::support::model::search;
use crate::support::strip::{EVENLY, LEAST, Strip};
use crate::support::temporary::temporary;

#[test]
fn each_side_needs_the_least_memory() {
    let _turn = beside_others();
    let (cube, folder) = (Cube::of(12), temporary());
    let ask = |bytes| {
        cube.search().on_disk(&folder, "cube").max_memory(bytes).bidirectional([0], [0xfff])
    };
    assert!(ask((512 << 10) - 1).unwrap_err().to_string().contains("needs 524288"));
    let (peak, outcome) = peak_of(|| ask(512 << 10));
    assert_eq!(outcome.unwrap().distance(), Some(12));
    assert!(peak <= 512 << 10, "{peak}");
}

#[test]
fn one_state_with_millions_of_neighbours_stays_within_max_memory() {
    let _turn = beside_others();
    for (fan, scatter) in [(200_000, EVENLY), (3_000_000, [|it| it, |it| it])] {
        let (strip, folder) = (Strip { scatter, ..Strip::new(1, fan) }, temporary());
        let search = search::<u32>(&strip).on_disk(&folder, "fan").max_memory(LEAST);
        let (peak, layers) = peak_of(|| search.max_depth(1).layer_sizes([0]));
        assert_eq!(layers.unwrap().sizes(), [1, fan as u64 + 1]);
        assert!(peak <= LEAST, "{peak}");
    }
}

#[test]
fn any_large_allocation_may_fail_and_the_search_resumes() {
    let _turn = beside_others();
    let strip = Strip::new(40, 30_000);
    let sizes = search::<u32>(&strip).layer_sizes([0]).unwrap().sizes().to_vec();
    let distance = search::<u32>(&strip).bfs([0], |&at| at == 399).unwrap().distance();
    // Every one of the first few, and then ever fewer.
    for allowed in std::iter::successors(Some(0), |&it| Some(it + 1 + it / 8)) {
        let folder = temporary();
        let mut search = search::<u32>(&strip).on_disk(&folder, "strip").max_memory(1 << 20);
        let (was_refused, (layers, outcome)) = refusing_after(allowed, || {
            search.set_max_depth(3);
            let layers = search.layer_sizes([0]);
            search.set_max_depth(None);
            (layers, search.bfs([0], |&at| at == 399))
        });
        // A query may succeed all the same: the audit does without a list that it cannot have.
        let errors = [
            layers.map(|layers| assert_eq!(layers.sizes(), &sizes[..=3])).err(),
            outcome.map(|outcome| assert_eq!(outcome.distance(), distance)).err(),
        ];
        for error in errors.into_iter().flatten() {
            assert!(was_refused && error.kind() == ErrorKind::OutOfMemory, "{error:?}");
        }
        assert_eq!(search.layer_sizes([0]).unwrap().sizes(), sizes);
        if !was_refused {
            assert!(allowed > 0, "no allocation was large enough to be refused");
            break;
        }
    }
}
