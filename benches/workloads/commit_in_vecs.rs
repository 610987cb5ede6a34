//! Two-phase commit, after Lamport's specification TwoPhase.tla, in `Vec`s and a `BTreeSet`.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use statewave::State;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Manager {
    Working,
    Prepared,
    Committed,
    Aborted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Coordinator {
    Undecided,
    Committed,
    Aborted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
enum Message {
    Prepared { manager: usize },
    Commit,
    Abort,
}

/// Some resource managers, their coordinator, and every message that was ever sent.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Commit {
    managers: Vec<Manager>,
    coordinator: Coordinator,
    /// Which managers the coordinator knows to be prepared.
    prepared: Vec<bool>,
    messages: BTreeSet<Message>,
}

impl Commit {
    pub fn start(managers: usize) -> Self {
        Self {
            managers: vec![Manager::Working; managers],
            coordinator: Coordinator::Undecided,
            prepared: vec![false; managers],
            messages: BTreeSet::new(),
        }
    }

    /// The protocol's invariant: no manager commits while another aborts.
    pub fn is_consistent(&self) -> bool {
        !(self.managers.contains(&Manager::Committed) && self.managers.contains(&Manager::Aborted))
    }
}

/// A message can be received again and again, so many moves change nothing.
impl State for Commit {
    fn neighbours(&self, _: &(), mut emit: impl FnMut(Self)) {
        let mut step = |change: &dyn Fn(&mut Self), sent: Option<Message>| {
            let mut next = self.clone();
            change(&mut next);
            next.messages.extend(sent);
            emit(next);
        };
        let is_undecided = self.coordinator == Coordinator::Undecided;
        if is_undecided && self.prepared.iter().all(|&it| it) {
            step(&|next| next.coordinator = Coordinator::Committed, Some(Message::Commit));
        }
        if is_undecided {
            step(&|next| next.coordinator = Coordinator::Aborted, Some(Message::Abort));
        }
        for manager in 0..self.managers.len() {
            let is_prepared = Message::Prepared { manager };
            if is_undecided && self.messages.contains(&is_prepared) {
                step(&|next| next.prepared[manager] = true, None);
            }
            if self.managers[manager] == Manager::Working {
                step(&|next| next.managers[manager] = Manager::Prepared, Some(is_prepared));
                step(&|next| next.managers[manager] = Manager::Aborted, None);
            }
            if self.messages.contains(&Message::Commit) {
                step(&|next| next.managers[manager] = Manager::Committed, None);
            }
            if self.messages.contains(&Message::Abort) {
                step(&|next| next.managers[manager] = Manager::Aborted, None);
            }
        }
    }
}
