//! Every way to ask for a path.

use std::fmt::Debug;
use std::hash::{BuildHasher, Hasher, RandomState};

use crate::support::closures::from_fns;
use crate::support::graph::Graph;
use crate::support::solver::{Answer, SHARINGS, Solver, shared};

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

/// Runs `$body` with `$search` bound to `$make` on the hashed and the ranked store, and on each
/// number of threads. It is for the queries that a `Solver` lacks.
macro_rules! on_every_store {
    ($make:expr, $(threads: $threads:expr,)? |$search:ident| $body:expr) => {{
        super::solvers::on_any_threads!($make, $(threads: $threads,)? |$search| $body);
        super::solvers::on_any_threads!($make.ranked(), $(threads: $threads,)? |$search| $body);
    }};
}

macro_rules! on_any_threads {
    ($make:expr, |$search:ident| $body:expr) => {
        super::solvers::on_any_threads!(
            $make, threads: crate::support::solver::SHARINGS, |$search| $body
        )
    };
    ($make:expr, threads: $threads:expr, |$search:ident| $body:expr) => {{
        #[allow(unused_mut, reason = "some bodies consume the search")]
        let mut $search = $make;
        $body;
        #[cfg(feature = "parallel")]
        for (threads, is_low) in $threads {
            let search = $make.threads(threads);
            #[allow(unused_mut, reason = "some bodies consume the search")]
            let mut $search = if is_low { search.low_thresholds() } else { search };
            $body;
        }
    }};
}

pub(crate) use {on_any_threads, on_every_store};

/// The hashed, indexed and ranked stores, which choose the same paths, in every configuration.
pub fn ordered_solvers(graph: &Graph) -> Vec<Box<dyn Solver + '_>> {
    let mut solvers: Vec<Box<dyn Solver>> = vec![
        Box::new(graph.search()),
        Box::new(graph.search().ranked()),
        Box::new(graph.indexed()),
        Box::new(graph.search().hasher(RandomState::new())),
    ];
    for sharing in SHARINGS {
        solvers.push(Box::new(shared::<usize>(graph, sharing)));
        solvers.push(Box::new(shared::<usize>(graph, sharing).ranked()));
        solvers.push(Box::new(shared::<Box<usize>>(graph, sharing)));
        solvers.push(Box::new(shared::<Box<usize>>(graph, sharing).ranked()));
        if graph.nodes() <= 1000 {
            solvers.push(Box::new(shared::<Box<usize>>(graph, sharing).hasher(Constant)));
        }
    }
    if graph.copies == 1 {
        solvers.push(Box::new(from_fns(|node| graph.next(node), |node| graph.previous(node))));
    }
    solvers
}

#[derive(Clone, Copy, Debug)]
pub struct Question<'a> {
    pub graph: &'a Graph,
    pub starts: &'a [usize],
    pub goals: &'a [usize],
    pub max_depth: Option<usize>,
}

impl Question<'_> {
    /// Puts the question to every engine, store and number of threads. `distance` is the real one,
    /// unbounded.
    pub fn ask_everyone(&self, distance: Option<usize>) {
        let expected = self.ask(&mut self.graph.search(), distance);
        for mut solver in ordered_solvers(self.graph) {
            assert_eq!(self.ask(&mut *solver, distance), expected, "{solver:?}");
        }
        self.ask_sorted(distance);
        self.ask_sorted_on_the_heap(distance);
    }

    /// The verified answers of `bfs` and `bidirectional`.
    pub fn ask(&self, solver: &mut dyn Solver, distance: Option<usize>) -> [Answer; 2] {
        [self.find(solver, distance), self.meet(solver, distance)]
    }

    pub fn find(&self, solver: &mut dyn Solver, distance: Option<usize>) -> Answer {
        solver.limit_depth(self.max_depth);
        let answer = solver.find(self.starts, &|node| self.graph.is_goal(node, self.goals));
        self.verified(answer.unwrap(), distance, &("bfs", solver))
    }

    pub fn meet(&self, solver: &mut dyn Solver, distance: Option<usize>) -> Answer {
        solver.limit_depth(self.max_depth);
        let answer = solver.meet(self.starts, self.goals);
        self.verified(answer.unwrap(), distance, &("bidirectional", solver))
    }

    /// Panics unless `answer` is true.
    fn verified(&self, answer: Answer, distance: Option<usize>, solver: &dyn Debug) -> Answer {
        let within = distance.filter(|&d| self.max_depth.is_none_or(|bound| d <= bound));
        assert_eq!(answer.distance(), within, "{solver:?} on {self:?}");
        let holds = match &answer {
            Answer::Found(nodes) => {
                self.starts.contains(&nodes[0])
                    && self.graph.is_goal(nodes[nodes.len() - 1], self.goals)
                    && self.graph.is_path(nodes)
            }
            Answer::Unreachable => distance.is_none(),
            Answer::BeyondDepth => self.max_depth.is_some(),
        };
        assert!(holds, "{solver:?} gave {answer:?} on {self:?}");
        answer
    }
}
