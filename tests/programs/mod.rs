//! What real programs need: owned rules, moves that fail, partial answers, graphs, pictures and
//! solvers.

mod any_cost;
mod bottom_up;
mod cheapest;
mod distances;
mod failing;
mod guided;
mod idastar;
mod owned;
mod partial;
mod pictures;
mod tables;
#[cfg(feature = "parallel")]
mod threads;
mod verify;

use fastrand::Rng;

use crate::support::graph::Graph;
use crate::support::routes::{Bound, Goal};

/// A graph with loops, repeated edges and dead ends, and two starts.
fn random_graph(seed: u64, classes: usize, copies: usize) -> (Graph, [usize; 2]) {
    let mut random = Rng::with_seed(seed);
    let count = classes + random.usize(..2 * classes);
    let edges =
        (0..count).map(|_| (random.usize(..classes), random.usize(..classes), random.usize(..3)));
    let graph = Graph::twisted(classes, copies, edges);
    let starts = [(); 2].map(|()| random.usize(..graph.nodes()));
    (graph, starts)
}
