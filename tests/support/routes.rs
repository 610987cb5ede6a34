//! Every query that takes starts and a goal test, behind one call.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use statewave::{Error, Outcome, Search, Statistics};

use super::model::{Rules, search};

pub type Goal<'a> = &'a (dyn Fn(&usize) -> bool + Sync);
pub type Bound<'a> = &'a (dyn Fn(&usize) -> usize + Sync);
pub type CostBound<'a> = &'a dyn Fn(&usize) -> u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    Bfs,
    AllShortestPaths,
    Guided,
    Astar,
    Cheapest,
    AllCheapestPaths,
    Idastar,
    #[cfg(feature = "parallel")]
    GuidedOnThreads,
    #[cfg(feature = "parallel")]
    IdastarOnThreads,
}

impl Query {
    pub const ALL: &[Self] = &[
        Self::Bfs,
        Self::AllShortestPaths,
        Self::Guided,
        Self::Astar,
        Self::Cheapest,
        Self::AllCheapestPaths,
        Self::Idastar,
        #[cfg(feature = "parallel")]
        Self::GuidedOnThreads,
        #[cfg(feature = "parallel")]
        Self::IdastarOnThreads,
    ];

    pub fn with_bounds() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|it| !matches!(it, Self::Bfs | Self::AllShortestPaths))
    }
}

/// A question about a model, and the limits under which it is asked.
#[derive(Clone)]
pub struct Route<'a> {
    pub model: Rules<'a>,
    pub is_goal: Goal<'a>,
    pub bound: Bound<'a>,
    pub max_states: Option<u64>,
    pub max_memory: Option<usize>,
    pub timeout: Option<Duration>,
    pub cancel_flag: Option<Arc<AtomicBool>>,
}

impl<'a> Route<'a> {
    pub fn new(model: Rules<'a>, is_goal: Goal<'a>) -> Self {
        Self {
            model,
            is_goal,
            bound: &|_| 0,
            max_states: None,
            max_memory: None,
            timeout: None,
            cancel_flag: None,
        }
    }

    fn search(&self) -> Search<usize, Rules<'a>> {
        let mut search = search(self.model);
        search.set_max_states(self.max_states);
        search.set_max_memory(self.max_memory);
        search.set_timeout(self.timeout);
        search.set_cancel_flag(self.cancel_flag.clone());
        search
    }

    pub fn ask(
        &self,
        query: Query,
        starts: impl IntoIterator<Item = usize>,
    ) -> Result<Outcome<usize>, Error> {
        self.ask_and_count(query, &mut starts.into_iter()).0
    }

    pub fn ask_and_count(
        &self,
        query: Query,
        starts: &mut dyn Iterator<Item = usize>,
    ) -> (Result<Outcome<usize>, Error>, Statistics) {
        let Self { is_goal, bound, .. } = *self;
        let cost_bound: CostBound = &|node| bound(node) as u64;
        let mut search = self.search();
        let answer = match query {
            Query::Bfs => search.bfs(starts, is_goal),
            Query::AllShortestPaths => {
                search.all_shortest_paths(starts, is_goal).and_then(|it| it.outcome())
            }
            Query::Guided => search.guided(starts, is_goal, bound),
            Query::Astar => search.astar(starts, is_goal, bound),
            Query::Cheapest => {
                search.cheapest(starts, is_goal, cost_bound).map(|it| it.into_outcome())
            }
            Query::AllCheapestPaths => {
                search.all_cheapest_paths(starts, is_goal, cost_bound).and_then(|it| it.outcome())
            }
            Query::Idastar => search.idastar(starts, is_goal, bound),
            #[cfg(feature = "parallel")]
            Query::GuidedOnThreads => {
                let mut search = search.threads(2).low_thresholds();
                return (search.guided(starts, is_goal, bound), search.statistics());
            }
            #[cfg(feature = "parallel")]
            Query::IdastarOnThreads => {
                let mut search = search.threads(2).low_thresholds();
                return (search.idastar(starts, is_goal, bound), search.statistics());
            }
        };
        (answer, search.statistics())
    }
}
