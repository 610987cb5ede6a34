//! The bytes of any state that serde can write, and the loop that gathers its neighbours.

use std::hash::Hash;
use std::ops::ControlFlow::{Break, Continue};

use postcard::ser_flavors::Size;
use serde::Serialize;
use serde::de::DeserializeOwned;
use smallvec::{SmallVec, smallvec};

use super::format::{Encoded, LONGEST, hash};
use super::gather::Waiting;
use super::witness::Witness;
use crate::check::encoding::{CANNOT_WRITE, LOSES_PART, decode, encode_whole, reads_back};
use crate::error::Stop;
use crate::limits::{Call, Meter};
use crate::space::{Moves, Symmetry};
use crate::store::sorted::runs::{
    Codec, Context, Gathering, Partitions, Polling, Records, Segment,
};
use crate::store::traits::RoundTrip;

/// The witness looks for equal states with different records. It examines every neighbour while a search
/// has visited no more than `SMALL` states, and then the neighbours of one state in `EXAMINED_ONE_IN`.
const SMALL: u64 = 10_000;
const EXAMINED_ONE_IN: u64 = 256;

/// Room for one record.
type Scratch = SmallVec<[u8; 256]>;

/// Writes `form` at the start of `scratch`, and returns its length.
#[inline]
fn encode(form: &impl Serialize, scratch: &mut Scratch) -> Result<usize, Stop> {
    loop {
        match postcard::to_slice(form, scratch) {
            Ok(record) => return Ok(record.len()),
            Err(_) => grow(scratch, form)?,
        }
    }
}

/// Makes room for `form`, or says why it cannot be written. Postcard's error does not tell, since within
/// `collect_str` it gives a full buffer another name.
#[cold]
fn grow(scratch: &mut Scratch, form: &impl Serialize) -> Result<(), Stop> {
    match postcard::serialize_with_flavor(form, Size::default()) {
        Ok(length) if length > LONGEST => Err(Stop::StateTooLong(LONGEST)),
        Ok(length) if length > scratch.len() => {
            scratch.resize((length + length / 2).min(LONGEST), 0);
            Ok(())
        }
        _ => Err((&CANNOT_WRITE).into()),
    }
}

/// With room for a neighbour of a state of this `length`, most likely.
#[inline]
fn scratch_for(length: usize) -> Scratch {
    smallvec![0; (length + length / 2).clamp(256, LONGEST)]
}

/// Gives `visit` the neighbours of `state` and their records, but not `state` itself, which has these `bytes`.
#[inline]
fn expand<S: Eq + Hash + Serialize + DeserializeOwned>(
    moves: &impl Moves<State = S>,
    state: &S,
    bytes: &[u8],
    witness: Option<&Witness>,
    meter: &Meter<'_>,
    mut visit: impl FnMut(S, &[u8]) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let (mut scratch, mut polling) = (scratch_for(bytes.len()), Polling::NEW);
    moves.each(state, |next| {
        polling.next(meter)?;
        let form = moves.rules().canonical(next);
        let visited = encode(&form, &mut scratch).and_then(|length| {
            let record = &scratch[..length];
            witness.map_or(Ok(()), |witness| witness.examine(&form, record))?;
            if record != bytes {
                visit(form, record)
            } else if form == *state {
                Ok(())
            } else {
                Err((&LOSES_PART).into())
            }
        });
        match visited {
            Ok(()) => Continue(()),
            Err(stop) => {
                polling.fail(stop);
                Break(())
            }
        }
    })?;
    polling.outcome()
}

impl<S: Eq + Hash + Serialize + DeserializeOwned, R> Codec<S, R> for Encoded {
    const ROUND_TRIP: Option<RoundTrip<S, R>> =
        Some(|form, _| Ok(reads_back(form, &encode_whole(form, 0)?)?));

    fn encode(form: &S, _: &R) -> Result<Vec<u8>, Stop> {
        let mut scratch = scratch_for(0);
        encode(form, &mut scratch).map(|length| scratch[..length].into())
    }

    #[inline]
    fn decode(record: &[u8], _: &R) -> Result<S, Stop> {
        Ok(decode(record)?)
    }

    fn witness_start(witness: &Witness, form: &S, record: &[u8]) -> Result<(), Stop> {
        witness.note_start(form);
        witness.examine(form, record)
    }

    fn expand(
        moves: &impl Moves<State = S, Rules = R>,
        record: &[u8],
        witness: Option<&Witness>,
        meter: &Meter<'_>,
        mut visit: impl FnMut(&[u8]),
    ) -> Result<(), Stop> {
        expand(moves, &decode(record)?, record, witness, meter, |_, next| {
            visit(next);
            Ok(())
        })
    }

    fn gather(
        moves: &impl Moves<State = S, Rules = R>,
        segment: &Segment<Self>,
        partitions: &mut Partitions<Self>,
        &Gathering { ref known, plan, witness, visited, .. }: &Gathering<'_, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let (is_watched, mut waiting) = (meter.is_watched(), Waiting::NONE);
        let expand_one = |record: &[u8]| {
            if is_watched {
                meter.poll_before(Call::Expansion)?;
            }
            let state: S = decode(record)?;
            witness.compare(&state, record)?;
            let is_examined = visited <= SMALL || hash(record).is_multiple_of(EXAMINED_ONE_IN);
            let add =
                |form, next: &[u8]| waiting.push(form, next, partitions, &Context { known, meter });
            expand(moves, &state, record, is_examined.then_some(witness), meter, add)?;
            meter.count_expanded(1);
            Ok(None::<()>)
        };
        Self::find(segment, plan, expand_one)?;
        waiting.flush(partitions, &Context { known, meter })
    }
}
