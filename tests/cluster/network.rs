//! Faults of the network, made by a relay between two processes.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

use statewave::ErrorKind::PeerLost;
use statewave::{Cluster, Error, Layers};

use super::assert_error;
use super::joining::connect;
use crate::support::cube::Cube;
use crate::support::together::{SECRET, addresses, at_once};

const CUBE: Cube = Cube::of(14);
const LABEL: &str = "a label that no one may overhear";
const PEER_TIMEOUT: Duration = Duration::from_millis(1500);

/// What befalls the bytes from process 1 to process 0, from this many on.
#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    Cut(usize),
    Silence(usize),
    Flip(usize),
    /// Nothing passes at first, for longer than a peer may be silent.
    Late,
}

/// Copies until either side ends, and returns what came.
fn relay(mut from: &TcpStream, mut to: &TcpStream, fault: Fault) -> Vec<u8> {
    let (mut all, mut buffer) = (Vec::new(), [0; 4096]);
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        let (before, mut passed) = (all.len(), count);
        all.extend(&buffer[..count]);
        match fault {
            Fault::Cut(at) | Fault::Silence(at) => passed = count.min(at.saturating_sub(before)),
            Fault::Flip(at) if (before..all.len()).contains(&at) => buffer[at - before] ^= 1,
            _ => {}
        }
        if to.write_all(&buffer[..passed]).is_err()
            || matches!(fault, Fault::Cut(_)) && passed < count
        {
            break;
        }
    }
    _ = to.shutdown(Shutdown::Write);
    all
}

/// The results of three processes, and what process 1 sent to process 0.
fn through_a_relay(fault: Fault) -> (Vec<Result<Layers, Error>>, Vec<u8>) {
    let real = addresses(4);
    let listener = TcpListener::bind(real[3]).unwrap();
    thread::scope(|scope| {
        let overheard = scope.spawn(|| {
            let (one, zero) = (listener.accept().unwrap().0, connect(real[0]));
            one.set_nodelay(true).and(zero.set_nodelay(true)).unwrap();
            if fault == Fault::Late {
                thread::sleep(PEER_TIMEOUT * 5 / 4);
            }
            let ways = [(&one, &zero, fault), (&zero, &one, Fault::None)];
            at_once(2, |way| relay(ways[way].0, ways[way].1, ways[way].2)).swap_remove(0)
        });
        let results = at_once(3, |index| {
            let list = [real[if index == 1 { 3 } else { 0 }], real[1], real[2]];
            let cluster = Cluster::new(list, index, SECRET).peer_timeout(PEER_TIMEOUT);
            let folder = crate::support::temporary::temporary();
            CUBE.search().on_disk(&folder, LABEL).across(cluster).layer_sizes([0])
        });
        (results, overheard.join().unwrap())
    })
}

#[test]
fn nothing_can_be_overheard() {
    let (results, overheard) = through_a_relay(Fault::None);
    results.iter().for_each(|layers| assert_eq!(layers.as_ref().unwrap().sizes(), CUBE.sizes()));
    assert!(overheard.len() > 20_000);
    for text in [SECRET.as_bytes(), LABEL.as_bytes(), &[0; 8]] {
        assert!(!overheard.windows(text.len()).any(|bytes| bytes == text));
    }
}

#[test]
fn a_peer_that_is_still_joining_is_not_lost() {
    for layers in through_a_relay(Fault::Late).0 {
        assert_eq!(layers.unwrap().sizes(), CUBE.sizes());
    }
}

#[test]
fn a_fault_anywhere_in_a_stream_is_an_error_in_every_process() {
    let cuts = (100..20_000).step_by(1999).map(|at| (Fault::Cut(at), "broke off"));
    // The first two bytes after the handshake are a length, and the next are sealed.
    let others = [(Fault::Flip(90), "damaged"), (Fault::Silence(9000), "was silent for 1.5s")];
    for (fault, text) in cuts.chain(others) {
        let (results, _) = through_a_relay(fault);
        assert_error(&results[0], PeerLost, Some(1), text);
        for error in results.into_iter().map(Result::unwrap_err) {
            assert!(error.kind() == PeerLost && error.peer() < Some(2), "{error}");
        }
    }
}
