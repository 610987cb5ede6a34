//! The processes of a cluster, as a user lists them.

use std::fmt;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use super::cipher::Key;
use crate::error::{ErrorKind, Stop};

const MIN_SECRET_BYTES: usize = 16;
const MAX_PROCESSES: usize = 1024;
const MIN_PEER_TIMEOUT: Duration = Duration::from_secs(1);

/// The processes that make one search together, and which of them this one is. Pass it to
/// [`Search::across`](crate::Search::across).
///
/// ```
/// use std::time::Duration;
///
/// # let secret = [7; 32];
/// let cluster = statewave::Cluster::new(["10.0.0.1:7000", "10.0.0.2:7000"], 0, secret)
///     .connect_timeout(Duration::from_secs(300));
/// ```
#[derive(Clone, Debug)]
#[must_use = "a cluster does nothing until it is given to `Search::across`"]
pub struct Cluster {
    /// Or what is wrong with the arguments.
    pub(super) members: Result<Arc<Members>, String>,
    /// Or why no peer could reach it there.
    pub(super) listens_on: Result<Vec<SocketAddr>, String>,
    pub(super) timeouts: Timeouts,
    pub(super) label: Arc<str>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Timeouts {
    pub(super) connect: Duration,
    pub(super) peer: Duration,
}

impl Cluster {
    /// Every process gives the same `addresses`, in the same order, and the same `secret`. Each gives
    /// its own `index` in the list, and listens on each address that its entry stands for.
    ///
    /// There are at most 1,024 entries, and their names are looked up now. The secret should be 32 random
    /// bytes, since whoever records a connection can try guesses at leisure. Fewer than 16 are refused.
    ///
    /// This cannot fail. A query gives [`ErrorKind::BadCluster`] if an argument is wrong.
    pub fn new(
        addresses: impl IntoIterator<Item: ToSocketAddrs>,
        index: usize,
        secret: impl AsRef<[u8]>,
    ) -> Self {
        let members =
            resolve_all(addresses).and_then(|it| Members::new(it, index, secret.as_ref()));
        let timeouts = Timeouts { connect: Duration::from_secs(60), peer: Duration::from_secs(10) };
        let listens_on = members.as_ref().map_or(Ok(Vec::new()), Members::own_addresses);
        Self { members: members.map(Arc::new), listens_on, timeouts, label: Arc::default() }
    }

    /// Listens on `address`, and not on this process's entry in the list.
    ///
    /// Behind NAT or in a container, the address by which peers know a process is not one of its own. Give
    /// that one in the list, and here one such as `0.0.0.0:7000`.
    pub fn listen_on(mut self, address: impl ToSocketAddrs) -> Self {
        self.listens_on = resolve(&address, "the address to listen on");
        self
    }

    /// Names the rules of the search. Processes with different labels refuse to work together, with
    /// [`PeerMismatch`](ErrorKind::PeerMismatch), before they expand any state.
    ///
    /// They also compare their moves as they go, but past the first states only on a sample. So put the
    /// model's version and its parameters here.
    pub fn label(mut self, label: impl AsRef<str>) -> Self {
        self.label = label.as_ref().into();
        self
    }

    /// How long each query waits for the other processes to begin it. The default is 60 seconds.
    pub fn connect_timeout(mut self, timeout: Duration) -> Self {
        self.timeouts.connect = timeout;
        self
    }

    /// How long a peer may be silent before it counts as lost. The default is 10 seconds, and less
    /// than 1 is taken as 1. A peer that is only busy is never silent.
    pub fn peer_timeout(mut self, timeout: Duration) -> Self {
        self.timeouts.peer = timeout.max(MIN_PEER_TIMEOUT);
        self
    }
}

fn resolve(address: &impl ToSocketAddrs, name: &str) -> Result<Vec<SocketAddr>, String> {
    let problem = match address.to_socket_addrs().map(Vec::from_iter) {
        Ok(found) if !found.is_empty() => return Ok(found),
        Ok(_) => "it names no host".to_owned(),
        Err(error) => error.to_string(),
    };
    Err(format!("{name} must be a `host:port`: {problem}"))
}

fn resolve_all(
    addresses: impl IntoIterator<Item: ToSocketAddrs>,
) -> Result<Vec<Vec<SocketAddr>>, String> {
    let addresses = Vec::from_iter(addresses.into_iter().take(MAX_PROCESSES + 1));
    if addresses.len() > MAX_PROCESSES {
        return Err(format!("a cluster has at most {MAX_PROCESSES} addresses"));
    }
    let name = |index: usize| format!("the address of process {index}");
    addresses.iter().enumerate().map(|(index, it)| resolve(it, &name(index))).collect()
}

pub(super) struct Members {
    /// For each process, all that its name stands for, which is one address at least.
    pub(super) addresses: Vec<Vec<SocketAddr>>,
    pub(super) index: usize,
    pub(super) key: Key,
}

impl Members {
    pub(super) fn new(
        addresses: Vec<Vec<SocketAddr>>,
        index: usize,
        secret: &[u8],
    ) -> Result<Self, String> {
        let count = addresses.len();
        if index >= count {
            return Err(format!("the index is {index}, but must be below the {count} addresses"));
        }
        if secret.len() < MIN_SECRET_BYTES {
            return Err(format!(
                "the secret is too short: it needs {MIN_SECRET_BYTES} bytes, and should be 32 random ones"
            ));
        }
        for (at, own) in addresses.iter().enumerate().filter(|_| count > 1) {
            if own.iter().any(|it| it.port() == 0 || it.ip().is_unspecified()) {
                return Err(format!(
                    "no peer can reach process {at} at {}; list the address by which they know it, and give this one to `listen_on`",
                    own[0]
                ));
            }
            if let Some(earlier) = addresses[..at].iter().position(|it| it.contains(&own[0])) {
                return Err(format!("processes {earlier} and {at} both have {}", own[0]));
            }
        }
        Ok(Self { addresses, index, key: Key::of(secret) })
    }

    fn own_addresses(&self) -> Result<Vec<SocketAddr>, String> {
        let (own, callers) = (&self.addresses[self.index], &self.addresses[self.index..]);
        // Debian and its kin give a machine's own name a loopback address.
        let is_local = |all: &Vec<SocketAddr>| all.iter().all(|it| it.ip().is_loopback());
        if is_local(own) && !callers.iter().all(is_local) {
            return Err(format!(
                "this process's address is {}, which other machines cannot reach; list the one by \
                 which they know it, or give `listen_on` another",
                own[0]
            ));
        }
        Ok(own.clone())
    }

    pub(super) fn count(&self) -> usize {
        self.addresses.len()
    }

    /// An error that begins with the name of a process, and goes on with `what`.
    pub(super) fn blame(&self, process: usize, kind: ErrorKind, what: impl fmt::Display) -> Stop {
        let address = self.addresses[process][0];
        Stop::of_peer(kind, process, format!("process {process} ({address}) {what}"))
    }
}

impl fmt::Debug for Members {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Members")
            .field("addresses", &self.addresses)
            .field("index", &self.index)
            .finish_non_exhaustive()
    }
}
