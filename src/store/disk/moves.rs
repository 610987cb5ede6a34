//! The two loops that call the user's code on stored words.

use super::reader::Reader;
use super::sort::Gatherer;
use crate::error::Stop;
use crate::meter::Meter;
use crate::space::Moves;
use crate::state::Packed;

/// Adds the neighbours of each state of `segment` to `gatherer`.
pub(super) fn gather<'r, Rules: ?Sized + 'r, S: Packed<Rules>>(
    moves: &mut impl Moves<S, Forms = &'r Rules>,
    mut segment: Reader<'_, S::Word>,
    gatherer: &mut Gatherer<S::Word>,
    meter: &mut Meter<'_>,
) -> Result<(), Stop> {
    let (rules, is_watched) = (moves.forms(), meter.is_watched());
    while let Some(first) = segment.peek()? {
        let (page, mut states) = (first.page(), 0);
        while let Some(mut group) = segment.next_if(|group| group.page() == page)? {
            while let Some(word) = group.pop() {
                if is_watched {
                    meter.poll_expansion()?;
                }
                moves.neighbours(
                    &S::unpack(word, rules),
                    #[inline(always)]
                    |next| gatherer.add(page, next.canonical(rules).pack(rules), meter),
                );
                states += 1;
            }
        }
        gatherer.end_page(page, meter)?;
        meter.count_expanded(states);
    }
    Ok(())
}

/// The first state of `segment` that has a move to `child`.
pub(super) fn find_parent<'r, Rules: ?Sized + 'r, S: Packed<Rules>>(
    moves: &mut impl Moves<S, Forms = &'r Rules>,
    mut segment: Reader<'_, S::Word>,
    child: S::Word,
    meter: &mut Meter<'_>,
) -> Result<Option<S::Word>, Stop> {
    let rules = moves.forms();
    while let Some(mut group) = segment.next()? {
        while let Some(word) = group.pop() {
            meter.poll_expansion()?;
            let mut is_parent = false;
            moves.neighbours(&S::unpack(word, rules), |next| {
                is_parent |= next.canonical(rules).pack(rules) == child;
            });
            if is_parent {
                return Ok(Some(word));
            }
        }
    }
    Ok(None)
}
