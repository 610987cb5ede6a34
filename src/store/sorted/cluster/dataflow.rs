//! The thread that runs this process's timely worker.
//!
//! Each step of a query is a timestamp. Timely carries the step's messages, and tells when no more
//! can come. The worker has a thread to itself so that it hears of a peer's fault while the query is
//! busy, and because a panic in the user's code must not unwind through it.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, Builder};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use timely::WorkerConfig;
use timely::container::CapacityContainerBuilder;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::{Operator, Probe};
use timely::dataflow::{InputHandle, ProbeHandle};
use timely::worker::Worker;
use timely_communication::allocator::ProcessBuilder;
use timely_communication::allocator::zero_copy::bytes_slab::BytesRefill;
use timely_communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely_communication::{Allocator, Hooks};

use super::cipher::Connection;
use super::guard::Guard;
use super::members::{Members, Timeouts};
use super::report::Report;
use crate::error::{ErrorKind, Stop};
use crate::raw::{has_room_for, lock};

/// A quarter of the least timeout.
const HEARTBEAT: Duration = Duration::from_millis(250);

/// The size of timely's buffers.
const BUFFER_BYTES: usize = 1 << 20;

type Letters = CapacityContainerBuilder<Vec<Letter>>;

pub(super) enum Command {
    /// Sends a message to each process at this time, which is later than any before.
    Step(u64, Vec<Vec<u8>>),
    /// Tells the others why this process will skip steps.
    Tell(Stop),
    /// Ends the thread. With a reason, it ends those of the others too.
    Leave(Option<Stop>),
}

/// The time of a step that is over, and the messages that came in it, by their senders' order.
pub(super) type Delivery = (u64, Vec<Vec<u8>>);

#[derive(Clone, Serialize, Deserialize)]
struct Letter {
    from: usize,
    to: usize,
    body: Body,
}

#[derive(Clone, Serialize, Deserialize)]
enum Body {
    Message(u64, ByteBuf),
    Stopped(Report),
    Leaving(Report),
}

pub(super) struct Dataflow {
    pub(super) members: Arc<Members>,
    /// The first error that was heard of.
    pub(super) alarm: Arc<OnceLock<Stop>>,
    pub(super) commands: Receiver<Command>,
    pub(super) deliveries: Sender<Delivery>,
    pub(super) refill: BytesRefill,
}

/// Timely would abort if it could not allocate a buffer, so it is handed ones that are reserved already.
/// It needs two each way for each of the `peers`, since less than one's worth of messages is ever unread.
pub(super) fn reserve_buffers(peers: usize) -> Result<BytesRefill, Stop> {
    let mut buffers = vec![Vec::<u8>::new(); 4 * peers];
    buffers.iter_mut().try_for_each(|buffer| buffer.try_reserve_exact(BUFFER_BYTES))?;
    // The threads' stacks must leave room for the messages, whose allocations cannot fail either.
    if !has_room_for((8 * peers + 6).min(64) << 20) {
        return Err(Stop::OutOfMemory);
    }
    let (buffers, mut refill) = (Mutex::new(buffers), Hooks::default().refill);
    refill.logic = Arc::new(move |bytes| {
        let mut buffer = lock(&buffers).pop().unwrap_or_default();
        buffer.resize(bytes, 0);
        Box::new(buffer)
    });
    Ok(refill)
}

impl Dataflow {
    /// Returns once every peer has closed its connection, or is lost. A fault comes back to this
    /// thread through `faults`, as a command.
    pub(super) fn run(
        self,
        connections: Vec<Option<Connection>>,
        timeouts: Timeouts,
        faults: &Sender<Command>,
    ) -> io::Result<()> {
        let me = self.members.index;
        let guard = |peer, connection| {
            let (members, faults) = (Arc::clone(&self.members), faults.clone());
            let worker = thread::current();
            let on_fault = move |what| {
                let lost = members.blame(peer, ErrorKind::PeerLost, what);
                _ = faults.send(Command::Leave(Some(lost)));
                worker.unpark();
            };
            Guard::new(connection, me, timeouts, Box::new(on_fault))
        };
        let guards = connections.into_iter().enumerate();
        let guards = guards.map(|(peer, it)| it.map(|it| guard(peer, it)).transpose());
        let guards: Vec<_> = guards.collect::<Result<_, _>>()?;

        thread::scope(|scope| {
            // A write to one peer may wait, so each has a thread. It ends when its sender is dropped.
            let mut beating = Vec::new();
            for guard in guards.iter().flatten() {
                let (sender, ended) = mpsc::channel::<()>();
                beating.push(sender);
                Builder::new().spawn_scoped(scope, move || {
                    while ended.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
                        guard.beat();
                    }
                })?;
            }
            try_threads(2 * beating.len())?;
            let hooks = Hooks { refill: self.refill.clone(), ..Hooks::default() };
            let local = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
            let (mut builders, _joins_on_drop) =
                initialize_networking_from_sockets(local, guards.clone(), me, 1, hooks)?;
            let allocator = Allocator::Tcp(builders.remove(0).build());
            // Without a clock it would spin, and never park.
            self.serve(Worker::new(WorkerConfig::default(), allocator, Some(Instant::now())));
            Ok(())
        })
    }

    fn serve(self, mut worker: Worker) {
        let (mut input, probe) = (InputHandle::<u64, Letters>::new(), ProbeHandle::new());
        let arrived = Rc::new(RefCell::new(Vec::new()));
        worker.dataflow(|scope| {
            let arrived = Rc::clone(&arrived);
            let route = Exchange::new(|letter: &Letter| letter.to as u64);
            let received =
                input.to_stream(scope).unary::<Letters, _, _, _>(route, "Step", |_, _| {
                    move |input, _| {
                        input.for_each(|_, letters| arrived.borrow_mut().append(letters))
                    }
                });
            received.probe_with(&probe);
        });
        let (from, count) = (self.members.index, self.members.count());
        let tell = |input: &mut InputHandle<_, _>, stop: &Stop, body: fn(Report) -> Body| {
            let report = Report::new(stop, &self.members);
            for to in (0..count).filter(|&to| to != from) {
                input.send(Letter { from, to, body: body(report.clone()) });
            }
            input.flush();
        };

        let (mut awaited, mut inbox) = (None, Vec::new());
        let reason = 'serving: loop {
            for command in self.commands.try_iter() {
                match command {
                    Command::Step(time, messages) => {
                        input.advance_to(time);
                        for (to, bytes) in messages.into_iter().enumerate() {
                            let body = Body::Message(time, bytes.into());
                            input.send(Letter { from, to, body });
                        }
                        input.advance_to(time + 1);
                        awaited = Some(time);
                    }
                    Command::Tell(stop) => tell(&mut input, &stop, Body::Stopped),
                    Command::Leave(reason) => break 'serving reason,
                }
            }
            worker.step_or_park(None);
            for Letter { from, body, .. } in arrived.take() {
                match body {
                    Body::Message(time, bytes) => inbox.push((time, from, bytes.into_vec())),
                    Body::Stopped(report) => _ = self.alarm.set(report.into_stop()),
                    Body::Leaving(report) => break 'serving Some(report.into_stop()),
                }
            }
            if let Some(time) = awaited.take_if(|time| !probe.less_equal(time)) {
                inbox.sort_unstable_by_key(|&(time, from, _)| (time, from));
                let past = inbox.extract_if(.., |it| it.0 <= time);
                let messages = past.filter(|it| it.0 == time).map(|it| it.2).collect();
                _ = self.deliveries.send((time, messages));
            }
        };
        if let Some(reason) = reason {
            // So every peer hears of the first fault before it finds this process gone.
            tell(&mut input, &reason, Body::Leaving);
            worker.step();
            _ = self.alarm.set(reason);
        }
    }
}

/// Fails unless `count` more threads can run at once. Timely's own panic if only some of them start.
fn try_threads(count: usize) -> io::Result<()> {
    let done = OnceLock::new();
    thread::scope(|scope| {
        let start = |_| Builder::new().spawn_scoped(scope, || done.wait());
        let started: io::Result<Vec<_>> = (0..count).map(start).collect();
        done.get_or_init(|| ());
        started?.into_iter().for_each(|thread| _ = thread.join());
        Ok(())
    })
}
