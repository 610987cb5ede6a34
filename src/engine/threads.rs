//! The crew that shares wide layers among a pool of threads.

use super::Crew;
use crate::error::Cause;
use crate::meter::Meter;
use crate::space::{Along, Only, Way};
use crate::state::State;
use crate::store::Indexed;
use crate::store::parallel::{Pool, Shared};

/// Marks a [`Search`](crate::Search) under [`threads`](crate::Search::threads).
#[derive(Debug)]
pub struct Threads(pub(crate) Pool);

impl<'r, Rules, S, V> Crew<S, &'r Rules, V> for Threads
where
    Rules: ?Sized + Sync,
    S: State<Rules> + Send + Sync,
    V: Shared<S, &'r Rules>,
{
    fn expand<W: Way<S, &'r Rules>>(
        &self,
        store: &mut V,
        &mut rules: &mut &'r Rules,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Cause> {
        store.expand_shared(|| Along::<W, &Rules, _>::new(rules), &self.0, meter)
    }

    fn expand_into<W: Way<S, &'r Rules>>(
        &self,
        far: &V,
        store: &mut V,
        &mut rules: &mut &'r Rules,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Cause>
    where
        V: Indexed<S, &'r Rules>,
    {
        let keep = |form: &S| far.may_contain(form, rules);
        let moves = || Only { moves: Along::<W, &Rules, _>::new(rules), keep };
        store.expand_shared(moves, &self.0, meter)
    }

    fn first_in(&self, far: &V, states: &[S], rules: &'r Rules) -> Option<usize>
    where
        V: Indexed<S, &'r Rules>,
    {
        self.0.position(states, |form| far.may_contain(form, rules))
    }

    fn trace(
        &self,
        store: &mut V,
        form: &S,
        rules: &'r Rules,
        chain: &mut Vec<S>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Cause> {
        store.trace_shared(form, rules, chain, &self.0, meter)
    }
}
