//! A search on each store in memory, as a function that `scripts/other-systems` calls in WebAssembly.

#![allow(unsafe_code, reason = "the function is exported by name")]

use std::time::Duration;

use statewave::puzzles::ToyGrid;
use statewave::{ErrorKind, Search};

/// Panics, which WebAssembly makes a trap, if an answer is wrong.
#[cfg_attr(target_family = "wasm", unsafe(no_mangle))]
pub extern "C" fn search() {
    let [top, bottom] = [0x00ff, 0xff00].map(ToyGrid::from_bits);
    macro_rules! ask {
        ($($search:expr),*) => {$(
            assert_eq!($search.layer_sizes([top]).unwrap().total(), 12_870);
            assert_eq!($search.bfs([top], |&it| it == bottom).unwrap().distance(), Some(16));
            assert_eq!($search.bidirectional([top], [bottom]).unwrap().distance(), Some(16));
        )*};
    }
    ask!(Search::new(&()), Search::new(&()).ranked(), Search::new(&()).packed());

    let timed = Search::new(&()).timeout(Duration::MAX).layer_sizes([top]);
    assert_eq!(timed.unwrap_err().kind(), ErrorKind::NoClock);
}
