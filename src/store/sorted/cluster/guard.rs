//! Stands between timely and a connection, because timely panics at any fault of a socket.
//!
//! It passes on only whole frames, and at a fault it makes up the frame that ends a stream.

use std::io::{self, Cursor, Read, Write};
use std::mem;
use std::net::Shutdown;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use timely_communication::allocator::zero_copy::stream::Stream;

use super::cipher::{Connection, Opener, Sealer};
use super::members::Timeouts;
use crate::raw::lock;

/// A frame begins with six big-endian `u64`s: channel, source, first target, end of the targets,
/// length, and number. One of length 0 ends the stream.
const HEADER_BYTES: usize = 48;

/// The most bytes in a message.
pub(crate) const MESSAGE_BYTES: usize = 256 << 10;

/// A frame has at most one message, and what timely and `dataflow` wrap it in.
const MAX_FRAME_BYTES: u64 = MESSAGE_BYTES as u64 + (16 << 10);

/// Is told, once, what became of the peer.
pub(super) type OnFault = Box<dyn FnOnce(String) + Send>;

#[derive(Clone)]
pub(super) struct Guard(Arc<Ends>);

struct Ends {
    connection: Arc<Connection>,
    peer_timeout: Duration,
    /// Until a write has failed.
    sealer: Mutex<Option<Sealer>>,
    frames: Mutex<Frames>,
}

impl Guard {
    /// For the process `me`.
    pub(super) fn new(
        connection: Connection,
        me: usize,
        timeouts: Timeouts,
        on_fault: OnFault,
    ) -> io::Result<Self> {
        connection.socket.set_nonblocking(false)?;
        // The peer is silent until it has joined all the others too.
        let timeout = timeouts.connect.max(timeouts.peer);
        connection.set_timeout(timeout)?;
        let connection = Arc::new(connection);
        let (sealer, opener) = Arc::clone(&connection).split();
        let (me, frame, on_fault) = (me as u64, Cursor::default(), Some(on_fault));
        let frames = Mutex::new(Frames { opener, me, timeout, frame, on_fault });
        Ok(Self(Arc::new(Ends {
            connection,
            peer_timeout: timeouts.peer,
            sealer: Mutex::new(Some(sealer)),
            frames,
        })))
    }

    /// Sends a message of no bytes, so that the peer does not find this process silent.
    pub(super) fn beat(&self) {
        self.send(&[]);
    }

    /// Returns how much of `bytes` it is done with. A write that fails may have sent half a message, so
    /// nothing follows it, and the peer is told that nothing will.
    fn send(&self, bytes: &[u8]) -> usize {
        let mut sealer = lock(&self.0.sealer);
        sealer.as_mut().and_then(|it| it.send(bytes).ok()).unwrap_or_else(|| {
            if sealer.take().is_some() {
                _ = self.0.connection.socket.shutdown(Shutdown::Write);
            }
            bytes.len()
        })
    }
}

struct Frames {
    opener: Opener,
    me: u64,
    timeout: Duration,
    frame: Cursor<Vec<u8>>,
    /// Until the stream has ended.
    on_fault: Option<OnFault>,
}

impl Frames {
    /// Reads the next frame, and returns whether more will follow.
    fn advance(&mut self) -> io::Result<bool> {
        self.frame.set_position(0);
        let frame = self.frame.get_mut();
        frame.resize(HEADER_BYTES, 0);
        self.opener.read_exact(frame)?;
        let [first, end, length] = [2, 3, 4].map(|at| u64::from_be_bytes(frame.as_chunks().0[at]));
        if length > MAX_FRAME_BYTES || length > 0 && (first, end) != (self.me, self.me + 1) {
            return Err(io::ErrorKind::InvalidData.into());
        }
        frame.reserve_exact(length as usize);
        frame.resize(HEADER_BYTES + length as usize, 0);
        self.opener.read_exact(&mut frame[HEADER_BYTES..]).map(|()| length > 0)
    }

    fn describe(&self, error: &io::Error) -> String {
        match error.kind() {
            io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut => {
                format!("was silent for {:?}; it has stalled, or cannot be reached", self.timeout)
            }
            io::ErrorKind::InvalidData => "sent a message that was damaged on the way".to_owned(),
            _ => "broke off its connection; it was killed, or took this one for lost".to_owned(),
        }
    }
}

impl Read for Guard {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let frames = &mut *lock(&self.0.frames);
        if frames.frame.position() == frames.frame.get_ref().len() as u64
            && let Some(on_fault) = frames.on_fault.take()
        {
            let Ends { connection, peer_timeout, .. } = &*self.0;
            let advanced = frames.advance();
            if advanced.is_ok() && mem::replace(&mut frames.timeout, *peer_timeout) != *peer_timeout
            {
                _ = connection.set_timeout(*peer_timeout);
            }
            let has_failed = match advanced {
                Ok(true) => {
                    frames.on_fault = Some(on_fault);
                    false
                }
                // To close a socket with bytes unread would reset it, and lose what is still unsent.
                Ok(false) => io::copy(&mut frames.opener, &mut io::sink())
                    .is_err_and(|error| error.kind() != io::ErrorKind::UnexpectedEof),
                Err(error) => {
                    on_fault(frames.describe(&error));
                    frames.frame = Cursor::new(vec![0; HEADER_BYTES]);
                    true
                }
            };
            if has_failed {
                // This frees a writer that waits for the peer. On Windows only its timeout may.
                _ = connection.socket.shutdown(Shutdown::Both);
            }
        }
        frames.frame.read(buffer)
    }
}

/// A connection that cannot be written cannot be read either, and the reader reports it.
impl Write for Guard {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(self.send(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Guard {
    fn try_clone(&self) -> io::Result<Self> {
        Ok(self.clone())
    }

    /// Timely only ever asks for a stream that blocks.
    fn set_nonblocking(&self, _: bool) -> io::Result<()> {
        Ok(())
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        _ = self.0.connection.socket.shutdown(how);
        Ok(())
    }
}
