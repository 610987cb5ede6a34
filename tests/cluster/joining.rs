//! Wrong arguments, missing processes, strangers, and processes that disagree.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::time::Duration;
use std::{iter, thread};

use fastrand::Rng;
use statewave::Cluster;
use statewave::ErrorKind::{BadCluster, Cancelled, PeerLost, PeerMismatch};

use super::{assert_error, count};
use crate::support::cube::Cube;
use crate::support::model::{TwoWay, search};
use crate::support::temporary::temporary;
use crate::support::together::{SECRET, addresses, at_once, together};

const CUBE: Cube = Cube::of(6);
const SHORT: Duration = Duration::from_millis(300);

#[test]
fn wrong_arguments_are_reported_by_the_query() {
    let taken = TcpListener::bind(addresses(1)[0]).unwrap();
    let free = Vec::from_iter(addresses(2).iter().map(ToString::to_string));
    let [a, b] = [&*free[0], &*free[1]];
    for (cluster, text) in [
        (Cluster::new([a, b], 2, SECRET), "the index is 2"),
        (Cluster::new([a; 0], 0, SECRET), "the 0 addresses"),
        (Cluster::new([a], 0, ""), "the secret is too short"),
        (Cluster::new([a, b], 0, [1; 15]), "16 bytes"),
        (Cluster::new([a, "127.0.0.1"], 0, SECRET), "process 1 must be a `host:port`"),
        (Cluster::new([a, b, a], 1, SECRET), "processes 0 and 2 both have"),
        (Cluster::new([a, "127.0.0.1:0"], 0, SECRET), "no peer can reach process 1"),
        (Cluster::new([a, b], 0, SECRET).listen_on("7000"), "the address to listen on must be"),
        (Cluster::new(iter::repeat(a), 0, SECRET), "at most 1024"),
        (Cluster::new([taken.local_addr().unwrap(), addresses(1)[0]], 0, SECRET), "cannot listen"),
    ] {
        assert_error(&count(&CUBE, cluster), BadCluster, None, text);
    }
}

/// No query is made, so that even a broken check opens no socket beyond the loopback address.
#[test]
fn an_address_that_peers_cannot_reach_is_refused() {
    for (list, text) in [
        (["0.0.0.0:1", "127.0.0.1:2"], "no peer can reach process 0"),
        (["127.0.0.1:1", "192.0.2.1:1"], "other machines cannot reach"),
    ] {
        let shown = format!("{:?}", Cluster::new(list, 0, SECRET));
        assert!(shown.contains(text), "{shown}");
    }
}

#[test]
fn a_process_is_reached_at_any_address_of_its_name_or_at_the_one_that_it_gives() {
    for gives_one in [false, true] {
        let [first, second, other] = addresses(3).try_into().unwrap();
        // The caller knows only the second address of the first process.
        let names = [if gives_one { &[first][..] } else { &[first, first, second] }, &[second]];
        let counts = at_once(2, |index| {
            let cluster = Cluster::new([names[index], &[other]], index, SECRET);
            count(&CUBE, if gives_one && index == 0 { cluster.listen_on(second) } else { cluster })
        });
        assert!(counts.iter().all(|it| it.as_ref().unwrap().sizes() == CUBE.sizes()));
    }
}

#[test]
fn a_cluster_of_one_needs_no_port() {
    let taken = TcpListener::bind(addresses(1)[0]).unwrap();
    let alone = Cluster::new(taken.local_addr(), 0, SECRET);
    assert_eq!(count(&CUBE, alone).unwrap().sizes(), CUBE.sizes());
}

#[test]
fn debug_shows_nothing_that_depends_on_the_secret() {
    let shown = [SECRET, "another secret of some length"].map(|secret| {
        let cluster = Cluster::new(["127.0.0.1:1", "127.0.0.1:2"], 0, secret);
        format!("{cluster:?} {:?}", CUBE.search().packed().across(cluster.clone()))
    });
    assert!(shown[0] == shown[1] && shown[0].contains("127.0.0.1:2"), "{shown:?}");
}

#[test]
fn a_process_that_never_comes_is_named() {
    at_once(3, |absent| {
        let addresses = addresses(3);
        let results = at_once(2, |at| {
            let cluster = Cluster::new(&addresses, (absent + 1 + at) % 3, SECRET);
            count(&CUBE, cluster.connect_timeout(4 * SHORT))
        });
        results.iter().for_each(|it| assert_error(it, PeerLost, Some(absent), "did not join"));
    });
}

#[test]
fn the_wait_for_a_process_can_be_cancelled() {
    let cluster = Cluster::new(addresses(2), 0, SECRET).connect_timeout(Duration::MAX);
    let mut search = CUBE.search().packed().across(cluster).cancel_flag(Arc::new(true.into()));
    assert_error(&search.layer_sizes([0]), Cancelled, None, "cancelled");
}

#[test]
fn a_process_with_another_secret_cannot_join() {
    let addresses = addresses(2);
    let results = at_once(2, |index| {
        count(&CUBE, Cluster::new(&addresses, index, [index as u8; 16]).connect_timeout(SHORT))
    });
    assert_error(&results[0], PeerLost, Some(1), "the same secret");
    assert_error(&results[1], PeerLost, Some(0), "the same secret");
}

pub fn connect(address: SocketAddr) -> TcpStream {
    let attempt = || TcpStream::connect(address).inspect_err(|_| thread::sleep(SHORT / 100));
    iter::repeat_with(attempt).take(10_000).find_map(Result::ok).unwrap()
}

#[test]
fn strangers_are_dropped_and_keep_no_peer_out() {
    let (addresses, mut random) = (addresses(2), Rng::with_seed(6));
    let noise = Vec::from_iter((0..10_000).map(|_| random.u8(..)));
    let results = at_once(2, |index| {
        let mut strangers = Vec::new();
        if index == 1 {
            // Silent, cut short, and noisy, and more than may wait at once.
            for bytes in [0, 47, 48, 10_000].repeat(40) {
                strangers.push(connect(addresses[0]));
                _ = strangers.last().unwrap().write_all(&noise[..bytes]);
            }
            for stranger in &mut strangers[..4] {
                assert_eq!(stranger.read(&mut [0; 64]).unwrap_or(0), 0, "a stranger was answered");
            }
        }
        count(&CUBE, Cluster::new(&addresses, index, SECRET))
    });
    results.iter().for_each(|layers| assert_eq!(layers.as_ref().unwrap().sizes(), CUBE.sizes()));
}

#[test]
fn lists_that_differ_are_refused() {
    // A process that refuses a list waits a while for the others, so the three cases run at once.
    at_once(3, |case| {
        [one_list_is_longer, one_of_three_is_longer, one_is_in_another_order][case]()
    });
}

fn one_list_is_longer() {
    let all = addresses(3);
    let results = at_once(2, |index| count(&CUBE, Cluster::new(&all[..2 + index], index, SECRET)));
    assert_error(&results[0], PeerMismatch, Some(1), "has 3 addresses, and this one 2");
    assert_error(&results[1], PeerMismatch, Some(0), "has 2 addresses, and this one 3");
}

fn one_of_three_is_longer() {
    // Each of the others hears it from the odd one out.
    let longer = addresses(4);
    let results = at_once(3, |at| count(&CUBE, Cluster::new(&longer[..3 + at / 2], at, SECRET)));
    results[..2].iter().for_each(|it| assert_error(it, PeerMismatch, Some(2), "has 4 addresses"));
}

fn one_is_in_another_order() {
    let all = addresses(3);
    // Process 2 takes process 1 for process 0.
    let lists = [[all[0], all[1], all[2]], [all[1], all[0], all[2]]];
    let results = at_once(2, |at| count(&CUBE, Cluster::new(lists[at], 1 + at, SECRET)));
    assert_error(&results[0], PeerMismatch, Some(2), "another order");
    assert_error(&results[1], PeerMismatch, Some(0), "another order");
}

#[test]
fn processes_that_disagree_are_refused_before_any_work() {
    let cube = &Cube { axes: 6, on_expand: &|_| panic!("a state was expanded") };
    for text in [
        "query `bfs`",
        "starts",
        "u32",
        "label \"b\"",
        "`packed`",
        "`max_depth` of 3",
        "`frontier_only`",
        "goals",
    ] {
        let results = together(3, |cluster, index| {
            let (folder, start) = (temporary(), [0]);
            let on_disk = |label| cube.search().on_disk(&folder, label).across(cluster.clone());
            let narrow = || search(cube).on_disk(&folder, "a").across(cluster.clone());
            match (text, index) {
                ("goals", _) => {
                    on_disk("a").bidirectional(start, [61 + index as u32 / 2]).map(drop)
                }
                (_, 0 | 1) => on_disk("a").layer_sizes(start).map(drop),
                ("query `bfs`", _) => on_disk("a").bfs(start, |_| false).map(drop),
                ("starts", _) => on_disk("a").layer_sizes([1]).map(drop),
                ("u32", _) => narrow().layer_sizes([TwoWay(0)]).map(drop),
                ("label \"b\"", _) => on_disk("b").layer_sizes(start).map(drop),
                ("`packed`", _) => count(cube, cluster).map(drop),
                ("`max_depth` of 3", _) => on_disk("a").max_depth(3).layer_sizes(start).map(drop),
                _ => on_disk("a").frontier_only().layer_sizes(start).map(drop),
            }
        });
        for (result, peer) in results.iter().zip([2, 2, 0]) {
            assert_error(result, PeerMismatch, Some(peer), text);
        }
    }
}
