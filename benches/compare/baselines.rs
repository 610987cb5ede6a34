//! What users would run instead. Each returns the number of states that it visited.

use rustc_hash::FxHashSet;
use statewave::State;

use crate::workloads::{Sweep, listed};

/// `bfs` has no depth bound, so the states of the last layer are given no neighbours.
pub fn pathfinding<S: State<Rules>, Rules, const N: usize>(sweep: &Sweep<S, Rules>) -> u64
where
    [S; N]: smallvec::Array<Item = S>,
{
    let mut visited = 0;
    let next = |state: &S| {
        visited += 1;
        if visited <= sweep.expanded { listed(state, &sweep.rules) } else { Default::default() }
    };
    assert!(pathfinding::directed::bfs::bfs(&sweep.start, next, |_| false).is_none());
    visited
}

/// Two lists and a set. It keeps no parents, so it could not give a path.
pub fn hand_loop<S: State<Rules>, Rules>(sweep: &Sweep<S, Rules>) -> FxHashSet<S> {
    let mut seen = FxHashSet::from_iter([sweep.start.clone()]);
    let (mut layer, mut next_layer) = (vec![sweep.start.clone()], Vec::new());
    let mut depth = 0;
    while !layer.is_empty() && sweep.max_depth != Some(depth) {
        for state in layer.drain(..) {
            state.neighbours(&sweep.rules, |next| {
                if seen.insert(next.clone()) {
                    next_layer.push(next);
                }
            });
        }
        std::mem::swap(&mut layer, &mut next_layer);
        depth += 1;
    }
    seen
}
