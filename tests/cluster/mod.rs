//! What a search across processes does when something is wrong. `engines` checks its answers.

mod faults;
mod folders;
mod joining;
mod network;
mod other_rules;
mod stopping;

use std::fmt::Debug;

use statewave::{Cluster, Error, ErrorKind, Layers};

use crate::support::cube::Cube;

fn count(cube: &Cube<'_>, cluster: Cluster) -> Result<Layers, Error> {
    cube.search().packed().across(cluster).layer_sizes([0])
}

/// Checks that `result` is an error of this kind, about `peer`, whose message holds `text`.
#[track_caller]
fn assert_error<T: Debug>(
    result: &Result<T, Error>,
    kind: ErrorKind,
    peer: Option<usize>,
    text: &str,
) {
    let error = result.as_ref().unwrap_err();
    assert_eq!((error.kind(), error.peer()), (kind, peer), "{error}");
    let name = peer.map_or(String::new(), |peer| format!("process {peer} "));
    assert!([text, &name].iter().all(|it| error.to_string().contains(it)), "{error}");
}
