//! The Noise protocol with a pre-shared key, as `snow` implements it, and its hash.

use std::io::{self, BufReader, Read, Write};
use std::net::TcpStream;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use snow::params::HashChoice;
use snow::resolvers::{CryptoResolver, DefaultResolver};
use snow::{Builder, HandshakeState, StatelessTransportState};

const PATTERN: &str = "Noise_NNpsk0_25519_ChaChaPoly_BLAKE2s";

/// What sealing adds to a message, and what a handshake adds besides.
pub(super) const TAG_BYTES: usize = 16;
pub(super) const PUBLIC_KEY_BYTES: usize = 32;

/// The most that Noise seals at once.
const MAX_PLAIN_BYTES: usize = u16::MAX as usize - TAG_BYTES;

/// The last message of the handshake is sealed with the nonce before this.
const FIRST_NONCE: u64 = 1;

/// BLAKE2s, which is the same on every machine.
pub(crate) struct Digest(Box<dyn snow::types::Hash>);

impl Digest {
    pub(crate) fn new() -> Self {
        Self(DefaultResolver.resolve_hash(&HashChoice::Blake2s).expect("its feature is on"))
    }

    pub(crate) fn add(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.input(bytes);
        self
    }

    /// Sixteen digits, which are enough to tell a mistake.
    pub(crate) fn fingerprint(&mut self) -> String {
        self.finish()[..8].iter().map(|byte| format!("{byte:02x}")).collect()
    }

    fn finish(&mut self) -> [u8; 32] {
        let mut digest = [0; _];
        self.0.result(&mut digest);
        digest
    }
}

/// What is kept of the secret.
pub(super) struct Key([u8; 32]);

impl Key {
    pub(super) fn of(secret: &[u8]) -> Self {
        Self(Digest::new().add(b"statewave cluster").add(secret).finish())
    }

    pub(super) fn initiator(&self) -> Result<HandshakeState, snow::Error> {
        self.builder()?.build_initiator()
    }

    pub(super) fn responder(&self) -> Result<HandshakeState, snow::Error> {
        self.builder()?.build_responder()
    }

    fn builder(&self) -> Result<Builder<'_>, snow::Error> {
        Builder::new(PATTERN.parse()?).psk(0, &self.0)
    }
}

/// A socket whose other end has proved that it knows the secret.
pub(super) struct Connection {
    pub(super) socket: TcpStream,
    pub(super) keys: StatelessTransportState,
}

impl Connection {
    /// For each read and each write.
    pub(super) fn set_timeout(&self, timeout: Duration) -> io::Result<()> {
        self.socket.set_read_timeout(Some(timeout))?;
        self.socket.set_write_timeout(Some(timeout))
    }

    pub(super) fn split(self: Arc<Self>) -> (Sealer, Opener) {
        let (nonce, sealed) = (FIRST_NONCE, vec![0; 2 + usize::from(u16::MAX)]);
        let opener = Opener {
            input: BufReader::new(Incoming(Arc::clone(&self))),
            nonce,
            sealed: sealed.clone(),
            plain: vec![0; MAX_PLAIN_BYTES],
            unread: 0..0,
        };
        (Sealer { connection: self, nonce, sealed }, opener)
    }
}

/// Writes messages, each after two bytes of length.
pub(super) struct Sealer {
    connection: Arc<Connection>,
    nonce: u64,
    sealed: Vec<u8>,
}

impl Sealer {
    /// Sends the start of `plain`, even if it is empty, and returns how much.
    pub(super) fn send(&mut self, plain: &[u8]) -> io::Result<usize> {
        let Connection { socket, keys } = &*self.connection;
        let plain = &plain[..plain.len().min(MAX_PLAIN_BYTES)];
        let length =
            keys.write_message(self.nonce, plain, &mut self.sealed[2..]).map_err(invalid)?;
        self.nonce += 1;
        self.sealed[..2].copy_from_slice(&(length as u16).to_be_bytes());
        { socket }.write_all(&self.sealed[..2 + length]).map(|()| plain.len())
    }
}

/// Reads what a [`Sealer`] wrote. It never ends but by an error.
pub(super) struct Opener {
    input: BufReader<Incoming>,
    nonce: u64,
    sealed: Vec<u8>,
    plain: Vec<u8>,
    unread: Range<usize>,
}

impl Read for Opener {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() {
            let mut length = [0; 2];
            self.input.read_exact(&mut length)?;
            let sealed = &mut self.sealed[..u16::from_be_bytes(length).into()];
            self.input.read_exact(sealed)?;
            let keys = &self.input.get_ref().0.keys;
            self.unread =
                0..keys.read_message(self.nonce, sealed, &mut self.plain).map_err(invalid)?;
            self.nonce += 1;
        }
        let count = (&self.plain[self.unread.clone()]).read(buffer)?;
        self.unread.start += count;
        Ok(count)
    }
}

struct Incoming(Arc<Connection>);

impl Read for Incoming {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&self.0.socket).read(buffer)
    }
}

pub(super) fn invalid(error: snow::Error) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, error)
}
