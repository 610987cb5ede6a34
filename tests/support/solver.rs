//! Any configured `Search` behind one trait, so that a test can keep a list of them.

use std::fmt::Debug;

use statewave::{
    Error, Hashed, Layers, OneThread, Outcome, ReversibleSpace, Search, Statistics, StoreFor,
    ThreadsFor,
};

use super::model::{Node, Rules, search};

#[cfg(feature = "parallel")]
pub type Shared = statewave::Threads;
#[cfg(not(feature = "parallel"))]
pub type Shared = OneThread;

/// Numbers of threads, each with whether its thresholds are low. Then even a layer of two states is
/// shared.
pub const SHARINGS: [(usize, bool); 4] = [(1, false), (2, false), (2, true), (5, true)];

/// A search on this number of threads, or on one without the feature `parallel`.
pub fn shared<S: Node>(
    model: Rules<'_>,
    (_threads, is_low): (usize, bool),
) -> Search<S, Rules<'_>, Hashed, Shared> {
    let search = search(model);
    #[cfg(feature = "parallel")]
    let search = search.threads(_threads);
    if is_low { search.low_thresholds() } else { search }
}

/// An `Outcome` with nodes for states.
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Found(Vec<usize>),
    Unreachable,
    BeyondDepth,
}

impl Answer {
    pub fn of(outcome: Outcome<impl Node>) -> Self {
        match outcome {
            Outcome::Found(path) => Self::Found(path.iter().map(Node::node).collect()),
            Outcome::Unreachable => Self::Unreachable,
            Outcome::BeyondDepth => Self::BeyondDepth,
        }
    }

    pub fn distance(&self) -> Option<usize> {
        if let Self::Found(nodes) = self { Some(nodes.len() - 1) } else { None }
    }
}

pub type Goal<'a> = &'a (dyn Fn(usize) -> bool + Sync);

/// The queries that every store answers.
pub trait Solver: Debug {
    fn find(&mut self, starts: &[usize], is_goal: Goal<'_>) -> Result<Answer, Error>;
    fn meet(&mut self, starts: &[usize], goals: &[usize]) -> Result<Answer, Error>;
    fn count(&mut self, starts: &[usize]) -> Result<Layers, Error>;
    fn limit_depth(&mut self, max_depth: Option<usize>);
    fn cost(&self) -> Statistics;
}

pub fn states<S: Node>(nodes: &[usize]) -> impl Iterator<Item = S> {
    nodes.iter().map(|&node| S::of(node))
}

/// `bfs` is a different method for each kind of threads, so no generic impl can call it.
macro_rules! solver_on {
    ($threads:ty) => {
        impl<S: Node, Sp: ReversibleSpace<S>, St> Solver for Search<S, Sp, St, $threads>
        where
            St: StoreFor<S, Sp::Rules> + Debug,
            $threads: ThreadsFor<S, Sp, St>,
        {
            fn find(&mut self, starts: &[usize], is_goal: Goal<'_>) -> Result<Answer, Error> {
                self.bfs(states(starts), |state| is_goal(state.node())).map(Answer::of)
            }

            fn meet(&mut self, starts: &[usize], goals: &[usize]) -> Result<Answer, Error> {
                self.bidirectional(states(starts), states(goals)).map(Answer::of)
            }

            fn count(&mut self, starts: &[usize]) -> Result<Layers, Error> {
                self.layer_sizes(states(starts))
            }

            fn limit_depth(&mut self, max_depth: Option<usize>) {
                self.set_max_depth(max_depth);
            }

            fn cost(&self) -> Statistics {
                self.statistics()
            }
        }
    };
}

solver_on!(OneThread);
#[cfg(feature = "parallel")]
solver_on!(statewave::Threads);
