//! Clusters on the loopback address, whose processes are threads that share nothing but sockets.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::{iter, process, thread};

use statewave::Cluster;

pub const SECRET: &str = "sixteen bytes, ok";

/// Free ports, below those that a system gives to outgoing connections.
pub fn addresses(count: usize) -> Vec<SocketAddr> {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    let next = || (process::id() % 1000 * 977 + TAKEN.fetch_add(1, Relaxed)) % 20_000 + 10_000;
    let all = iter::repeat_with(|| SocketAddr::from((Ipv4Addr::LOCALHOST, next() as u16)));
    all.filter(|address| TcpListener::bind(address).is_ok()).take(count).collect()
}

/// What `work` returns for each index below `count`, all at once.
pub fn at_once<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let work = &work;
        let threads = Vec::from_iter((0..count).map(|index| scope.spawn(move || work(index))));
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

/// What `work` returns in each process of a new cluster.
pub fn together<T: Send>(count: usize, work: impl Fn(Cluster, usize) -> T + Sync) -> Vec<T> {
    let addresses = addresses(count);
    at_once(count, |index| work(Cluster::new(&addresses, index, SECRET), index))
}
