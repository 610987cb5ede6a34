//! The words of `Packed` states, and the loop that gathers their neighbours.

use std::ops::ControlFlow::Continue;
use std::ops::Deref;

use super::gather::{Gatherer, are_dense};
use super::reader::Reader;
use crate::check::laws;
use crate::error::Stop;
use crate::limits::{Call, Meter};
use crate::space::Moves;
use crate::state::{Packed, Word};
use crate::store::sorted::blocks::MAX_BATCH;
use crate::store::sorted::runs::{Codec, Context, Gathering, Polling, Segment};
use crate::store::traits::RoundTrip;

impl<W: Word, S: Packed<R::Target, Word = W>, R: Deref> Codec<S, R> for W {
    const ROUND_TRIP: Option<RoundTrip<S, R>> =
        Some(|form, rules| Ok(laws::word_round_trips(form, &**rules)?));

    fn encode(form: &S, rules: &R) -> Result<W, Stop> {
        Ok(form.pack(rules))
    }

    #[inline(always)]
    fn decode(&word: &W, rules: &R) -> Result<S, Stop> {
        Ok(S::unpack(word, rules))
    }

    #[inline(always)]
    fn expand(
        moves: &impl Moves<State = S, Rules = R>,
        &word: &W,
        _: Option<&()>,
        meter: &Meter<'_>,
        mut visit: impl FnMut(&W),
    ) -> Result<(), Stop> {
        let (rules, mut polling) = (&**moves.rules(), Polling::NEW);
        moves.each(
            &S::unpack(word, rules),
            #[inline(always)]
            |next| {
                polling.next(meter)?;
                visit(&next.canonical(rules).pack(rules));
                Continue(())
            },
        )?;
        polling.outcome()
    }

    fn gather(
        moves: &impl Moves<State = S, Rules = R>,
        segment: &Segment<W>,
        gatherer: &mut Gatherer<W>,
        Gathering { known, plan, frontier, .. }: &Gathering<'_, W>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let mut segment = Reader::new(segment, plan);
        gatherer.open(*frontier);
        let is_watched = meter.is_watched();
        while let groups @ [_, ..] = segment.take(MAX_BATCH)? {
            let mut states = 0;
            // Expands the states of some groups. As a macro it is certain to be compiled for each use.
            macro_rules! expand_each {
                ($groups:expr, |$next:ident, $context:ident| $add:expr) => {
                    for &group in $groups {
                        for word in group {
                            if is_watched {
                                meter.poll_before(Call::Expansion)?;
                            }
                            let $context = &Context { known, meter };
                            Self::expand(
                                moves,
                                &word,
                                None,
                                meter,
                                #[inline(always)]
                                |&$next| $add,
                            )?;
                            states += 1;
                        }
                    }
                };
            }
            if are_dense(groups) {
                for groups in groups.chunk_by(|one, other| one.page() == other.page()) {
                    let page = groups[0].page();
                    gatherer.move_to(page, &Context { known, meter })?;
                    expand_each!(groups, |next, context| gatherer.add_dense(page, next, context));
                }
            } else {
                expand_each!(groups, |next, context| gatherer.add_sparse(next, context));
            }
            gatherer.check()?;
            meter.count_expanded(states);
        }
        Ok(())
    }
}
