//! Connects a process to every other. It calls those before it in the list, and the rest call it.
//!
//! A handshake is three messages of fixed sizes, and no read waits. So one thread serves them all,
//! and a stranger costs it a socket and a kilobyte until it is dropped.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::time::{Duration, Instant};
use std::{array, mem, thread};

use snow::{HandshakeState, StatelessTransportState};

use super::cipher::{Connection, PUBLIC_KEY_BYTES, TAG_BYTES, invalid};
use super::members::Members;
use crate::error::{ErrorKind, Stop};
use crate::limits::Meter;

/// Changes with anything that is sent after the handshake. The handshake itself stays as it is, so
/// that every version can tell another.
const PROTOCOL: u32 = 3;

/// The handshakes that may be open at once, beyond one for each process, and for how long.
const MAX_STRANGERS: usize = 64;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

const CALL_TIMEOUT: Duration = Duration::from_secs(1);
const SHORTEST_PAUSE: Duration = Duration::from_micros(50);
const LONGEST_PAUSE: Duration = Duration::from_millis(10);

/// After a limit or a mismatch, a process goes on joining for so long, so that the others learn of it.
const GRACE: Duration = Duration::from_secs(2);

/// A port that is in use is tried for so long, since another process's call may hold it for a moment.
const PORT_TIMEOUT: Duration = Duration::from_secs(1);

const GREETING_BYTES: usize = 16;
const CALL_BYTES: usize = PUBLIC_KEY_BYTES + TAG_BYTES;
const ANSWER_BYTES: usize = CALL_BYTES + GREETING_BYTES;
/// A recorded call can be played again, so only this message proves who is calling.
const PROOF_BYTES: usize = GREETING_BYTES + TAG_BYTES;

/// A connection to each process but this one, which listens on its `own` addresses.
pub(super) fn join(
    members: &Members,
    own: &[SocketAddr],
    timeout: Duration,
    meter: &Meter<'_>,
) -> Result<Vec<Option<Connection>>, Stop> {
    let (me, count, began) = (members.index, members.count(), Instant::now());
    let joined = Vec::from_iter((0..count).map(|_| None));
    let mut joining = Joining { members, listeners: listen(own)?, open: Vec::new(), joined };
    let (mut pause, mut called, mut stopped) = (SHORTEST_PAUSE, me, None);
    loop {
        let accepted = joining.accept();
        if joining.advance() {
            pause = SHORTEST_PAUSE;
        }
        let missing =
            Vec::from_iter((0..count).filter(|&it| it != me && joining.joined[it].is_none()));
        let mismatch = joining.joined.iter().flatten().find_map(|it| it.as_ref().err());
        let stop = mismatch.cloned().or_else(|| meter.poll().err());
        let is_over = stop.is_some() && stopped.get_or_insert_with(Instant::now).elapsed() >= GRACE;
        if missing.is_empty() {
            return joining.joined.into_iter().map(Option::transpose).collect();
        } else if is_over || began.elapsed() >= timeout {
            let absent = || absent(members, &missing, timeout);
            return Err(stop.or(accepted.err()).unwrap_or_else(absent));
        }
        // One call at a time, and to each in turn, since a call to a machine that is off takes a while.
        let uncalled = || missing.iter().filter(|&&it| it < me && !joining.is_calling(it));
        if let Some(&next) = uncalled().find(|&&it| it > called).or(uncalled().next()) {
            joining.open.extend(Handshake::call(next, members));
            called = next;
        }
        thread::sleep(pause);
        pause = LONGEST_PAUSE.min(pause + pause / 4);
    }
}

fn absent(members: &Members, missing: &[usize], timeout: Duration) -> Stop {
    let others =
        if missing.len() > 1 { format!(", nor did {:?}", &missing[1..]) } else { String::new() };
    let what = format!(
        "did not join within {timeout:?}{others}; make sure that it is running, with the same \
         addresses and the same secret"
    );
    members.blame(missing[0], ErrorKind::PeerLost, what)
}

struct Joining<'a> {
    members: &'a Members,
    listeners: Vec<TcpListener>,
    /// The oldest first.
    open: Vec<Handshake>,
    /// For each process that has finished a handshake, the connection or how it disagrees.
    joined: Vec<Option<Result<Connection, Stop>>>,
}

impl Joining<'_> {
    /// Takes a few calls. An error may pass, as when strangers hold all the descriptors.
    fn accept(&mut self) -> Result<(), Stop> {
        for listener in
            self.listeners.iter().cycle().take(self.listeners.len().max(MAX_STRANGERS / 4))
        {
            let socket = match listener.accept() {
                Ok((socket, _)) => socket,
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => continue,
                Err(error) => {
                    let problem = format!("cannot take the other processes' calls: {error}");
                    return Err(Stop::failed(ErrorKind::Io, None, problem));
                }
            };
            if self.open.len() >= MAX_STRANGERS + self.members.count() {
                let silent = self.open.iter().position(|it| matches!(it.stage, Stage::Accepted));
                self.open.remove(silent.unwrap_or(0));
            }
            self.open.extend(Handshake::begin(socket, Stage::Accepted));
        }
        Ok(())
    }

    /// Answers each message that has come, and returns whether any was in order.
    fn advance(&mut self) -> bool {
        let mut has_advanced = false;
        for mut handshake in mem::take(&mut self.open) {
            if !handshake.has_message() {
                self.open
                    .extend(Some(handshake).filter(|it| it.began.elapsed() < HANDSHAKE_TIMEOUT));
                continue;
            }
            match handshake.advance(self.members) {
                Ok(Progress::Open(handshake)) => self.open.push(handshake),
                Ok(Progress::Joined(connection, theirs, ours)) => {
                    let (peer, agreed) = theirs.check(ours, self.members);
                    // A peer that is not even in the list takes this process's own place.
                    let place = if peer < self.joined.len() { peer } else { self.members.index };
                    self.joined[place] = Some(agreed.map(|()| connection));
                }
                Err(_) => continue,
            }
            has_advanced = true;
        }
        has_advanced
    }

    fn is_calling(&self, peer: usize) -> bool {
        self.open.iter().any(|it| matches!(it.stage, Stage::Called(called, _) if called == peer))
    }
}

/// A name may also stand for addresses that this machine lacks, such as IPv6 ones, so one is enough.
fn listen(own: &[SocketAddr]) -> Result<Vec<TcpListener>, Stop> {
    let mut listeners = Vec::new();
    for (at, address) in own.iter().enumerate() {
        if own[..at].contains(address) && !listeners.is_empty() {
            continue;
        }
        match bind(address).and_then(|it| it.set_nonblocking(true).map(|()| it)) {
            Ok(listener) => listeners.push(listener),
            Err(error)
                if error.kind() == io::ErrorKind::AddrInUse
                    || listeners.is_empty() && at + 1 == own.len() =>
            {
                let problem = format!(
                    "cannot listen on {address}: {error}; it must be this machine's, with a port that \
                     is free; behind NAT or in a container, give `listen_on` another"
                );
                return Err(Stop::failed(ErrorKind::BadCluster, None, problem));
            }
            Err(_) => {}
        }
    }
    Ok(listeners)
}

fn bind(address: &SocketAddr) -> io::Result<TcpListener> {
    let began = Instant::now();
    loop {
        match TcpListener::bind(address) {
            Err(error)
                if error.kind() == io::ErrorKind::AddrInUse && began.elapsed() < PORT_TIMEOUT =>
            {
                thread::sleep(LONGEST_PAUSE);
            }
            bound => return bound,
        }
    }
}

/// A call to a port of this machine on which nothing listens yet may be given that very port, and reach itself.
fn unless_to_itself(mut socket: TcpStream) -> Option<TcpStream> {
    if socket.local_addr().ok()? != socket.peer_addr().ok()? {
        return Some(socket);
    }
    // With a byte unread, closing resets the connection. It would otherwise hold the port for a minute.
    _ = socket.write_all(&[0]);
    None
}

/// What one end believes of the cluster, of itself, and of the other end.
#[derive(Clone, Copy)]
struct Greeting {
    protocol: u32,
    count: u32,
    from: u32,
    /// In an answer, which is written before the caller is known, it is `from` again.
    to: u32,
}

impl Greeting {
    fn new(members: &Members, to: usize) -> Self {
        let [count, from, to] = [members.count(), members.index, to].map(|it| it as u32);
        Self { protocol: PROTOCOL, count, from, to }
    }

    fn to_bytes(self) -> [u8; GREETING_BYTES] {
        let fields = [self.protocol, self.count, self.from, self.to].map(u32::to_be_bytes);
        array::from_fn(|at| fields[at / 4][at % 4])
    }

    fn from_bytes(bytes: [u8; GREETING_BYTES]) -> Self {
        let [protocol, count, from, to] =
            array::from_fn(|at| u32::from_be_bytes(bytes.as_chunks().0[at]));
        Self { protocol, count, from, to }
    }

    /// The index of its sender, and whether that agrees with `ours`.
    fn check(self, ours: Self, members: &Members) -> (usize, Result<(), Stop>) {
        let is_our_call = ours.to != ours.from;
        let peer = if is_our_call { ours.to } else { self.from } as usize;
        let what = if self.protocol != ours.protocol {
            format!(
                "speaks version {} of the protocol, and this one {PROTOCOL}; build both with one \
                 version of statewave",
                self.protocol
            )
        } else if self.count != ours.count {
            format!("has {} addresses, and this one {}; give both one list", self.count, ours.count)
        } else if self.to != ours.to || self.from == ours.from || peer >= members.count() {
            "has the addresses in another order than this one; give both one list".to_owned()
        } else {
            return (peer, Ok(()));
        };
        let stop = if peer < members.count() {
            members.blame(peer, ErrorKind::PeerMismatch, what)
        } else {
            Stop::of_peer(ErrorKind::PeerMismatch, peer, format!("process {peer} {what}"))
        };
        (peer, Err(stop))
    }
}

struct Handshake {
    socket: TcpStream,
    began: Instant,
    stage: Stage,
}

enum Stage {
    /// It has called this process, and waits for the answer.
    Called(usize, Box<HandshakeState>),
    /// It waits for the call.
    Accepted,
    /// It waits for the proof.
    Answered(StatelessTransportState),
}

enum Progress {
    Open(Handshake),
    /// With the other end's greeting, and this end's.
    Joined(Connection, Greeting, Greeting),
}

impl Handshake {
    fn begin(socket: TcpStream, stage: Stage) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        socket.set_nodelay(true)?;
        Ok(Self { socket, began: Instant::now(), stage })
    }

    fn call(peer: usize, members: &Members) -> Option<Self> {
        let connect =
            |address| unless_to_itself(TcpStream::connect_timeout(address, CALL_TIMEOUT).ok()?);
        let mut socket = members.addresses[peer].iter().find_map(connect)?;
        let (mut noise, mut call) = (members.key.initiator().ok()?, [0; CALL_BYTES]);
        noise.write_message(&[], &mut call).ok()?;
        socket.write_all(&call).ok()?;
        Self::begin(socket, Stage::Called(peer, Box::new(noise))).ok()
    }

    fn awaited_bytes(&self) -> usize {
        match self.stage {
            Stage::Called(..) => ANSWER_BYTES,
            Stage::Accepted => CALL_BYTES,
            Stage::Answered(_) => PROOF_BYTES,
        }
    }

    /// Whether the next message has come whole, or the connection has ended.
    fn has_message(&mut self) -> bool {
        match self.socket.peek(&mut [0; ANSWER_BYTES]) {
            Ok(bytes) => bytes == 0 || bytes >= self.awaited_bytes(),
            Err(error) => error.kind() != io::ErrorKind::WouldBlock,
        }
    }

    fn advance(mut self, members: &Members) -> io::Result<Progress> {
        let (message, mut theirs) = (&mut [0; ANSWER_BYTES][..self.awaited_bytes()], [0; _]);
        self.socket.read_exact(message)?;
        let (keys, to) = match self.stage {
            Stage::Accepted => {
                let (mut noise, mut answer) =
                    (members.key.responder().map_err(invalid)?, [0; ANSWER_BYTES]);
                noise.read_message(message, &mut []).map_err(invalid)?;
                let ours = Greeting::new(members, members.index).to_bytes();
                noise.write_message(&ours, &mut answer).map_err(invalid)?;
                self.socket.write_all(&answer)?;
                let keys = noise.into_stateless_transport_mode().map_err(invalid)?;
                return Ok(Progress::Open(Self { stage: Stage::Answered(keys), ..self }));
            }
            Stage::Called(peer, mut noise) => {
                noise.read_message(message, &mut theirs).map_err(invalid)?;
                let keys = noise.into_stateless_transport_mode().map_err(invalid)?;
                let (ours, mut proof) = (Greeting::new(members, peer), [0; PROOF_BYTES]);
                keys.write_message(0, &ours.to_bytes(), &mut proof).map_err(invalid)?;
                self.socket.write_all(&proof)?;
                (keys, peer)
            }
            Stage::Answered(keys) => {
                keys.read_message(0, message, &mut theirs).map_err(invalid)?;
                (keys, members.index)
            }
        };
        let connection = Connection { socket: self.socket, keys };
        Ok(Progress::Joined(connection, Greeting::from_bytes(theirs), Greeting::new(members, to)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;

    #[test]
    #[cfg(target_os = "linux")]
    fn a_call_that_reaches_itself_is_dropped_and_frees_its_port() {
        // Linux gives calls the even ports of its range, in turn, and listeners the odd ones.
        let free_port = || {
            let mut address = TcpListener::bind("127.0.0.1:0").ok()?.local_addr().ok()?;
            address.set_port(address.port() & !1);
            TcpListener::bind(address).is_ok().then_some(address)
        };
        let address = (0..100).find_map(|_| free_port()).unwrap();
        let socket = (0..1_000_000).find_map(|_| TcpStream::connect(address).ok()).unwrap();
        assert!(unless_to_itself(socket).is_none());
        bind(&address).unwrap();
    }

    #[test]
    fn a_port_that_is_held_for_a_moment_is_waited_for() {
        let holder = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = holder.local_addr().unwrap();
        thread::spawn(move || {
            thread::sleep(5 * LONGEST_PAUSE);
            drop(holder);
        });
        bind(&address).unwrap();
    }

    #[test]
    fn another_version_of_the_protocol_is_refused_by_name() {
        let addresses = ["127.0.0.1:1", "127.0.0.1:2"].map(|it| vec![it.parse().unwrap()]);
        let members = Members::new(addresses.into(), 0, &[1; 16]).unwrap();
        let ours = Greeting::new(&members, 0);
        let check =
            |theirs: Greeting| Greeting::from_bytes(theirs.to_bytes()).check(ours, &members);
        assert_eq!(check(Greeting { from: 1, ..ours }), (1, Ok(())));
        let error =
            Error::new(check(Greeting { from: 1, protocol: 9, ..ours }).1.unwrap_err(), None);
        assert_eq!((error.kind(), error.peer()), (ErrorKind::PeerMismatch, Some(1)));
        assert!(error.to_string().contains("version 9"), "{error}");
    }
}
