//! Two-phase commit, after Lamport's specification TwoPhase.tla.

use statewave::finite::{Finite, Id, Map, Set, Symmetric};
use statewave::{Packed, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Finite, Symmetric)]
pub enum Stage {
    Working,
    Prepared,
    Committed,
    Aborted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Finite, Symmetric)]
pub enum Decision {
    Commit,
    Abort,
}

#[derive(Clone, Copy, Debug, Finite, Symmetric)]
pub enum Message<const N: usize> {
    Prepared(Id<N>),
    Decided(Decision),
}

/// Up to `N` resource managers, their coordinator, and every message that was ever sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Packed, Symmetric)]
pub struct Commit<const N: usize> {
    /// The managers that the coordinator knows to be prepared.
    pub heard: Set<Id<N>>,
    /// `None` for a manager that takes no part.
    pub stages: Map<Id<N>, Option<Stage>>,
    pub messages: Set<Message<N>>,
    pub decision: Option<Decision>,
}

impl<const N: usize> Commit<N> {
    pub fn start(managers: usize) -> Self {
        let mut stages = Map::filled(None);
        Id::all().take(managers).for_each(|manager| stages.set(manager, Some(Stage::Working)));
        // The coordinator waits for none of the others.
        Self {
            heard: Id::all().skip(managers).collect(),
            stages,
            messages: Set::new(),
            decision: None,
        }
    }

    fn has(&self, stage: Stage) -> bool {
        self.stages.iter().any(|(_, it)| it == Some(stage))
    }

    /// No manager commits while another aborts.
    pub fn is_consistent(&self) -> bool {
        !(self.has(Stage::Committed) && self.has(Stage::Aborted))
    }

    pub fn have_all_committed(&self) -> bool {
        self.stages.iter().all(|(_, stage)| matches!(stage, None | Some(Stage::Committed)))
    }

    fn with_stage(mut self, manager: Id<N>, stage: Stage) -> Self {
        self.stages.set(manager, Some(stage));
        self
    }

    fn sending(mut self, message: Message<N>) -> Self {
        self.messages.insert(message);
        self
    }

    fn deciding(self, decision: Decision) -> Self {
        Self { decision: Some(decision), ..self.sending(Message::Decided(decision)) }
    }
}

/// A message can be received again and again, so many moves change nothing.
impl<const N: usize> State for Commit<N> {
    #[inline]
    fn neighbours(&self, _: &(), mut emit: impl FnMut(Self)) {
        if self.decision.is_none() {
            if self.heard.len() == N {
                emit(self.deciding(Decision::Commit));
            }
            emit(self.deciding(Decision::Abort));
        }
        for (manager, stage) in self.stages.iter().filter(|(_, stage)| stage.is_some()) {
            if self.decision.is_none() && self.messages.contains(Message::Prepared(manager)) {
                let mut next = *self;
                next.heard.insert(manager);
                emit(next);
            }
            if stage == Some(Stage::Working) {
                emit(self.with_stage(manager, Stage::Prepared).sending(Message::Prepared(manager)));
                emit(self.with_stage(manager, Stage::Aborted));
            }
            if self.messages.contains(Message::Decided(Decision::Commit)) {
                emit(self.with_stage(manager, Stage::Committed));
            }
            if self.messages.contains(Message::Decided(Decision::Abort)) {
                emit(self.with_stage(manager, Stage::Aborted));
            }
        }
    }
}

/// Whether states that differ only in the managers' names count as one.
pub struct Naming {
    pub is_symmetric: bool,
}

impl<const N: usize> State<Naming> for Commit<N> {
    #[inline]
    fn neighbours(&self, _: &Naming, emit: impl FnMut(Self)) {
        self.neighbours(&(), emit);
    }

    #[inline]
    fn canonical(self, naming: &Naming) -> Self {
        if naming.is_symmetric { self.least_renaming() } else { self }
    }
}
