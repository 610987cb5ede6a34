//! One query's use of a cluster: steps in which every process sends a message to every other.
//!
//! No process begins a step before the last is over. So it holds at most two messages from any
//! peer, however slow either of them is.
//!
//! A process that stops early tells the others why, and skips to the next [`Link::conclude`]. Those
//! that wait for it find its message missing, and those that are busy see the alarm in their meters.
//! So they all meet there, whichever steps they had reached.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{Builder, JoinHandle};
use std::time::{Duration, Instant};

use super::dataflow::{Command, Dataflow, Delivery, reserve_buffers};
use super::guard::MESSAGE_BYTES;
use super::join::join;
use super::members::{Cluster, Members};
use crate::error::{ErrorKind, Stop};
use crate::limits::{Meter, WorkerMeter};
use crate::raw::lock;

/// The most that is held for each peer: timely's buffers of 1 MiB, two each way, the messages, and
/// the buffers of the guard and the cipher.
const PEER_BYTES: usize = 6 << 20;

/// The times of conclusions are multiples of this. No query has as many steps.
const EPOCH: u64 = 1 << 56;

const POLL_EVERY: Duration = Duration::from_millis(10);

#[derive(Debug)]
pub(crate) struct Link {
    members: Arc<Members>,
    peer_timeout: Duration,
    /// The query's timeout and cancel flag, without the alarm: which step a peer's error ends must not
    /// depend on timing.
    limits: WorkerMeter,
    alarm: Arc<OnceLock<Stop>>,
    commands: Sender<Command>,
    /// With the time of the last step.
    deliveries: Mutex<(u64, Receiver<Delivery>)>,
    worker: Option<JoinHandle<()>>,
}

impl Link {
    /// Waits for the other processes, if there are any. From then on, polling `meter` fails once one
    /// of them has stopped.
    pub(crate) fn open(cluster: &Cluster, meter: &mut Meter<'_>) -> Result<Option<Self>, Stop> {
        let refused = |problem: &String| Stop::failed(ErrorKind::BadCluster, None, &**problem);
        let members = Arc::clone(cluster.members.as_ref().map_err(refused)?);
        if members.count() == 1 {
            return Ok(None);
        }
        let own = cluster.listens_on.as_ref().map_err(refused)?;
        let connections = join(&members, own, cluster.timeouts.connect, meter)?;
        let ((commands, commanded), (delivered, deliveries)) = (mpsc::channel(), mpsc::channel());
        let (alarm, faults, timeouts) =
            (Arc::<OnceLock<_>>::default(), commands.clone(), cluster.timeouts);
        let dataflow = Dataflow {
            members: Arc::clone(&members),
            alarm: Arc::clone(&alarm),
            commands: commanded,
            deliveries: delivered,
            refill: reserve_buffers(members.count() - 1)?,
        };
        // If it cannot start its own threads, it ends without a reason, and `cause` gives that one.
        let run = move || _ = dataflow.run(connections, timeouts, &faults);
        let worker = Some(Builder::new().spawn(run).map_err(|_| Stop::NoThreads)?);
        let (limits, deliveries) = (meter.fork(), Mutex::new((0, deliveries)));
        meter.listen_for(Arc::clone(&alarm));
        let peer_timeout = timeouts.peer;
        Ok(Some(Self { members, peer_timeout, limits, alarm, commands, deliveries, worker }))
    }

    pub(crate) fn index(&self) -> usize {
        self.members.index
    }

    pub(crate) fn count(&self) -> usize {
        self.members.count()
    }

    /// The most memory that it holds.
    pub(crate) fn bytes(&self) -> usize {
        (self.count() - 1).saturating_mul(PEER_BYTES)
    }

    /// The error for a peer that is not making the same search. `what` follows its name.
    pub(crate) fn mismatch(&self, peer: usize, what: &str) -> Stop {
        self.members.blame(peer, ErrorKind::PeerMismatch, what)
    }

    /// The error for a message that cannot be understood.
    pub(crate) fn out_of_step(&self, peer: usize) -> Stop {
        self.mismatch(peer, "is out of step with this one; run the same program in both")
    }

    /// Sends a message to each process, this one too, and returns the one from each.
    pub(crate) fn all_to_all(&self, messages: Vec<Vec<u8>>) -> Result<Vec<Vec<u8>>, Stop> {
        self.step(|time| time + 1, messages, &|| self.limits.poll())
    }

    /// Sends `bytes` to every process, in as many steps as it takes, and returns those of each.
    pub(crate) fn broadcast(&self, bytes: &[u8]) -> Result<Vec<Vec<u8>>, Stop> {
        let (mut all, mut parts) = (vec![Vec::new(); self.count()], bytes.chunks(MESSAGE_BYTES));
        loop {
            let replies =
                self.all_to_all(vec![parts.next().unwrap_or(&[]).to_vec(); self.count()])?;
            all.iter_mut().zip(&replies).for_each(|(so_far, reply)| so_far.extend(reply));
            if replies.iter().all(|reply| reply.len() < MESSAGE_BYTES) {
                return Ok(all);
            }
        }
    }

    /// Sends `numbers` to every process, and returns those of each.
    pub(crate) fn all_gather<const N: usize>(
        &self,
        numbers: [u128; N],
    ) -> Result<Vec<[u128; N]>, Stop> {
        let replies =
            self.all_to_all(vec![numbers.map(u128::to_le_bytes).concat(); self.count()])?;
        let decode = |(peer, reply): (usize, &Vec<u8>)| match reply.as_chunks().0.try_into() {
            Ok(numbers) => Ok(<[_; N]>::map(numbers, u128::from_le_bytes)),
            Err(_) => Err(self.out_of_step(peer)),
        };
        replies.iter().enumerate().map(decode).collect()
    }

    /// Waits until every process has made this call with the same `token`, also past a limit.
    pub(crate) fn barrier(&self, token: &[u8]) -> Result<(), Stop> {
        let replies = self.patient_step(|time| time + 1, token, None)?;
        replies.iter().position(|it| it != token).map_or(Ok(()), |peer| Err(self.out_of_step(peer)))
    }

    /// Fails unless every process has the same `terms`, each a short line that can follow "has".
    pub(crate) fn agree_on(&self, terms: &[String]) -> Result<(), Stop> {
        let replies = self.all_to_all(vec![terms.join("\n").into(); self.count()])?;
        for (peer, reply) in replies.iter().enumerate() {
            let theirs = String::from_utf8_lossy(reply);
            if let Some((ours, theirs)) = terms.iter().zip(theirs.split('\n')).find(|(a, b)| a != b)
            {
                return Err(self.mismatch(peer, &format!("has {theirs}, but this one has {ours}")));
            }
        }
        Ok(())
    }

    /// Waits until every process has made this call as often. One that has a `stop` tells the others,
    /// and the call fails with it in those that have none.
    pub(crate) fn conclude(&self, stop: Option<&Stop>) -> Result<(), Stop> {
        stop.into_iter().for_each(|stop| self.command(Command::Tell(stop.clone())));
        let met = self.patient_step(|time| (time / EPOCH + 1) * EPOCH, &[], stop);
        match stop {
            Some(_) => Ok(()),
            None => met.and_then(|_| self.alarm.get().cloned().map_or(Ok(()), Err)),
        }
    }

    /// A step that all should finish even at a limit. But a peer that is stuck in the user's code must
    /// not keep this process from its `stop` or its limits for ever, so then it leaves.
    fn patient_step(
        &self,
        after: impl Fn(u64) -> u64,
        message: &[u8],
        stop: Option<&Stop>,
    ) -> Result<Vec<Vec<u8>>, Stop> {
        let began = Instant::now();
        self.step(after, vec![message.to_vec(); self.count()], &|| {
            if began.elapsed() < self.peer_timeout {
                return Ok(());
            }
            let outcome = stop.cloned().map_or_else(|| self.limits.poll(), Err);
            outcome.inspect_err(|stop| self.command(Command::Leave(Some(stop.clone()))))
        })
    }

    fn step(
        &self,
        after: impl Fn(u64) -> u64,
        messages: Vec<Vec<u8>>,
        poll: &dyn Fn() -> Result<(), Stop>,
    ) -> Result<Vec<Vec<u8>>, Stop> {
        let (now, deliveries) = &mut *lock(&self.deliveries);
        *now = after(*now);
        self.command(Command::Step(*now, messages));
        loop {
            match deliveries.recv_timeout(POLL_EVERY) {
                // A step that this process gave up.
                Ok((time, _)) if time < *now => {}
                Ok((_, replies)) if replies.len() == self.count() => return Ok(replies),
                Ok(_) => return Err(self.cause(|| self.out_of_step(self.index()))),
                Err(RecvTimeoutError::Disconnected) => return Err(self.cause(|| Stop::NoThreads)),
                Err(RecvTimeoutError::Timeout) => poll()?,
            }
        }
    }

    fn cause(&self, otherwise: impl FnOnce() -> Stop) -> Stop {
        self.alarm.get().cloned().unwrap_or_else(otherwise)
    }

    fn command(&self, command: Command) {
        _ = self.commands.send(command);
        self.worker.iter().for_each(|worker| worker.thread().unpark());
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        let blame = || self.members.blame(self.index(), ErrorKind::PeerLost, "has panicked");
        // A query that ends by itself has concluded twice: before it saves its layers, and after.
        let has_concluded = lock(&self.deliveries).0 >= 2 * EPOCH;
        self.command(Command::Leave((!has_concluded).then(blame)));
        _ = self.worker.take().map(JoinHandle::join);
    }
}
