//! Every way to ask for a path.

use std::hash::{BuildHasher, Hash, Hasher, RandomState};

use statewave::{Outcome, Reversible, ReversibleSpace, Search, State, StoreFor};

use crate::graph::{Graph, Question};

/// Hashes everything to 7. It is not `Clone`, which a hasher need not be.
pub struct Constant;

impl Hasher for Constant {
    fn finish(&self) -> u64 {
        7
    }

    fn write(&mut self, _: &[u8]) {}
}

impl BuildHasher for Constant {
    type Hasher = Self;

    fn build_hasher(&self) -> Self {
        Self
    }
}

/// A state that stands for a node of a [`Graph`].
pub trait Node: Clone + Eq + Hash + std::fmt::Debug {
    fn of(node: usize) -> Self;
    fn node(&self) -> usize;
}

impl Node for usize {
    fn of(node: usize) -> Self {
        node
    }

    fn node(&self) -> usize {
        *self
    }
}

/// A state that owns memory goes through the store's batches however small the graph is.
impl Node for Box<usize> {
    fn of(node: usize) -> Self {
        Box::new(node)
    }

    fn node(&self) -> usize {
        **self
    }
}

impl State<Graph> for Box<usize> {
    fn neighbours(&self, graph: &Graph, mut emit: impl FnMut(Self)) {
        self.node().neighbours(graph, |node| emit(Box::new(node)));
    }

    fn canonical(self, graph: &Graph) -> Self {
        Box::new(graph.form(*self))
    }
}

impl Reversible<Graph> for Box<usize> {
    fn predecessors(&self, graph: &Graph, mut emit: impl FnMut(Self)) {
        self.node().predecessors(graph, |node| emit(Box::new(node)));
    }
}

impl Question<'_> {
    /// Puts the question to every engine on every store. `distance` is the real one, unbounded.
    #[track_caller]
    pub fn ask_everyone(&self, distance: Option<usize>) {
        let graph = self.graph;
        self.ask::<usize, _, _>("hashed", Search::new(graph), distance);
        self.ask::<Box<usize>, _, _>("boxed states", Search::new(graph), distance);
        self.ask::<usize, _, _>("SipHash", Search::new(graph).hasher(RandomState::new()), distance);
        if graph.nodes() <= 1000 {
            self.ask::<usize, _, _>("constant", Search::new(graph).hasher(Constant), distance);
            self.ask::<Box<usize>, _, _>("constant", Search::new(graph).hasher(Constant), distance);
        }
        if graph.copies == 1 {
            let closures = Search::from_fns(|&node| graph.next(node), |&node| graph.previous(node));
            self.ask("closures", closures, distance);
        }
    }

    #[track_caller]
    pub fn ask<S, Sp, St>(&self, name: &str, mut search: Search<S, Sp, St>, distance: Option<usize>)
    where
        S: Node,
        Sp: ReversibleSpace<S>,
        St: StoreFor<S, Sp::Forms>,
    {
        let states = |nodes: &[usize]| nodes.iter().map(|&node| S::of(node)).collect::<Vec<_>>();
        let is_goal = |state: &S| self.graph.is_goal(state.node(), self.goals);
        search.set_max_depth(self.max_depth);
        let plain = search.bfs(states(self.starts), is_goal).unwrap();
        self.verify(&format!("plain, {name}"), &plain, distance);
        let both = search.bidirectional(states(self.starts), states(self.goals)).unwrap();
        self.verify(&format!("bidirectional, {name}"), &both, distance);
    }

    /// Panics unless `outcome` is a true answer.
    #[track_caller]
    fn verify(&self, solver: &str, outcome: &Outcome<impl Node>, distance: Option<usize>) {
        let within = distance.filter(|&d| self.max_depth.is_none_or(|bound| d <= bound));
        assert_eq!(outcome.distance(), within, "{solver} on {self:?}");
        let holds = match outcome {
            Outcome::Found(path) => {
                let nodes: Vec<_> = path.iter().map(Node::node).collect();
                self.starts.contains(&nodes[0])
                    && self.graph.is_goal(path.end().node(), self.goals)
                    && self.graph.is_path(&nodes)
            }
            Outcome::Unreachable => distance.is_none(),
            Outcome::BeyondDepth => self.max_depth.is_some(),
        };
        assert!(holds, "{solver} gave {outcome:?} on {self:?}");
    }
}
