//! One side of a search, spreading out from its starts a layer at a time.

use super::audit::{Audit, Laws};
use super::concretise::Starts;
use super::{Dispatch, Ends, Query};
use crate::error::Stop;
use crate::meter::Meter;
use crate::space::{Canonicaliser, Moves};
use crate::store::{Layer, Layered, Tally, Test, Visitor};

type Add<'a, S> = dyn FnMut(S, &mut Visitor<S>) -> Result<bool, Stop> + 'a;

/// How a layer ended.
pub(super) enum Step<S> {
    /// A new state passed the test. It is not counted as visited.
    Met(S),
    /// The layer is empty.
    Exhausted,
    /// The layer is whole.
    Advanced,
}

/// It borrows nothing, so a walk can keep it beside its store.
pub(super) struct Wave<S> {
    pub(super) tally: Tally,
    pub(super) audit: Audit<S>,
}

impl<S> Wave<S> {
    #[inline]
    pub(super) fn new(is_backwards: bool) -> Self {
        Self { tally: Tally::default(), audit: Audit::new(is_backwards) }
    }

    /// The depth of the last whole layer.
    #[inline]
    pub(super) fn depth(&self) -> usize {
        self.tally.layers - 1
    }

    /// Fills layer 0, up to the first state that `test` picks. Notes the starts as they were given
    /// in `record`.
    pub(super) fn begin<Sp: Moves<S>, V: Layered<S, Sp::Canonicaliser>>(
        &mut self,
        store: &mut V,
        query: &mut Query<'_, '_, S, Sp, impl Dispatch<S, Sp, V>>,
        starts: (Ends<'_, S>, Option<&mut Starts<S>>),
        mut test: Option<&mut Test<'_, S>>,
    ) -> Result<Step<S>, Stop>
    where
        S: Clone + Eq,
    {
        let Query { space, rules, threads, meter, undoing, .. } = query;
        let add = &mut |form, visitor: &mut Visitor<S>| store.add_start(form, rules, visitor);
        let laws = (&*rules, &*undoing, V::ROUND_TRIP);
        match self.add_starts(starts, laws, reborrow(&mut test), meter, add)? {
            Some(met) => Ok(met),
            None => {
                self.advance(test, meter, |visitor| threads.expand(store, space, rules, visitor))
            }
        }
    }

    /// The first half of [`begin`](Self::begin), with `add` in the store's place.
    pub(super) fn add_starts<R: Canonicaliser<S>>(
        &mut self,
        (starts, mut record): (Ends<'_, S>, Option<&mut Starts<S>>),
        laws @ (rules, ..): Laws<'_, S, R>,
        test: Option<&mut Test<'_, S>>,
        meter: &mut Meter<'_>,
        add: &mut Add<'_, S>,
    ) -> Result<Option<Step<S>>, Stop>
    where
        S: Clone + Eq,
    {
        step(&mut self.tally, test, meter, |visitor| {
            for start in starts {
                visitor.meter.poll()?;
                let (form, position) = (rules.canonical(start.clone()), visitor.tally.visited);
                self.audit.start([&start, &form], laws, visitor.meter)?;
                let is_alias = record.is_some() && start != form;
                let is_new = add(form, visitor);
                if let Some(record) = record.as_mut().filter(|_| is_alias && is_new != Ok(false)) {
                    // A walk must not give a start whose path it could not begin.
                    let added = record.add_alias(position, start, rules, visitor.meter);
                    added.inspect_err(|_| visitor.tally.visited = position)?;
                }
                is_new?;
            }
            Ok(Layer::Partial)
        })
    }

    /// Fills a layer by calls of `expand`, up to the first state that `test` picks.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        test: Option<&mut Test<'_, S>>,
        meter: &mut Meter<'_>,
        mut expand: impl FnMut(&mut Visitor<S>) -> Result<Layer, Stop>,
    ) -> Result<Step<S>, Stop> {
        let whole_layer = |visitor: &mut Visitor<S>| {
            while expand(visitor)? == Layer::Partial {}
            Ok(Layer::Whole)
        };
        Ok(step(&mut self.tally, test, meter, whole_layer)?.expect("the layer has ended"))
    }
}

/// Has `work` add states to the layer. Returns how the layer ended, if it has.
#[inline(always)]
pub(super) fn step<S>(
    tally: &mut Tally,
    mut test: Option<&mut Test<'_, S>>,
    meter: &mut Meter<'_>,
    work: impl FnOnce(&mut Visitor<S>) -> Result<Layer, Stop>,
) -> Result<Option<Step<S>>, Stop> {
    let mut visitor = Visitor { meter, test: reborrow(&mut test), met: None, tally };
    match (work(&mut visitor), visitor.met) {
        (Err(Stop::Interrupted), Some(state)) => Ok(Some(Step::Met(state))),
        (Err(stop), _) => Err(stop),
        (Ok(Layer::Partial), _) => Ok(None),
        (Ok(Layer::Whole), _) if tally.visited == tally.settled => Ok(Some(Step::Exhausted)),
        (Ok(Layer::Whole), _) => {
            tally.end_layer();
            Ok(Some(Step::Advanced))
        }
    }
}

#[inline(always)]
pub(super) fn reborrow<'a, S>(
    test: &'a mut Option<&mut Test<'_, S>>,
) -> Option<&'a mut Test<'a, S>> {
    test.as_mut().map(|test| &mut **test as &mut Test<'a, S>)
}
