//! The laws of `encoded`: a state comes back from its bytes, and equal states have the same bytes.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::laws::{copy_moves_alike, neighbours};
use super::violation::{Finding, Law, Verdict};
use crate::state::State;

pub(crate) const CANNOT_WRITE: Finding = Finding {
    law: Law::Encoding,
    what: "postcard cannot write A",
    cause: "it has `#[serde(flatten)]`, a skipped variant or a sequence of unknown length, or its `Serialize` fails",
};
const CANNOT_READ: Finding = Finding {
    law: Law::Encoding,
    what: "postcard cannot read A back from its bytes",
    cause: "it has an enum that is `untagged` or has a `tag`, or a field with `skip_serializing_if` or \
            one that is skipped in only one direction; postcard stores no names, so use serde's defaults",
};
pub(crate) const LOSES_PART: Finding = Finding {
    law: Law::Encoding,
    what: "A comes back from its bytes as B",
    cause: "serde skips a field that `Eq` compares; remove its `#[serde(skip)]`",
};
pub(crate) const TWO_ENCODINGS: Finding = Finding {
    law: Law::Encoding,
    what: "A and B are equal, but encode differently, so they would be counted twice",
    cause: "they hold a `HashSet` or a `HashMap`, which should be a `BTreeSet` or a `BTreeMap`; or a \
            field that `Eq` ignores, which `canonical` should reset",
};

#[inline]
pub(crate) fn decode<S: DeserializeOwned>(bytes: &[u8]) -> Result<S, &'static Finding> {
    match postcard::take_from_bytes(bytes) {
        Ok((state, [])) => Ok(state),
        _ => Err(&CANNOT_READ),
    }
}

/// `length` is a guess at the number of bytes.
pub(crate) fn encode_whole(
    form: &impl Serialize,
    length: usize,
) -> Result<Vec<u8>, &'static Finding> {
    postcard::to_extend(form, Vec::with_capacity(length)).map_err(|_| &CANNOT_WRITE)
}

/// The state that the `bytes` of `form` give, which must be equal to it.
#[inline]
pub(crate) fn reads_back<S: Eq + DeserializeOwned>(
    form: &S,
    bytes: &[u8],
) -> Result<S, &'static Finding> {
    let copy = decode::<S>(bytes)?;
    if copy == *form { Ok(copy) } else { Err(&LOSES_PART) }
}

/// Fails unless the `bytes` of `form` give an equal state, which gives the same bytes.
pub(crate) fn comes_back<S: Eq + Serialize + DeserializeOwned>(
    form: &S,
    bytes: &[u8],
) -> Result<(), &'static Finding> {
    let copy = reads_back(form, bytes)?;
    if encode_whole(&copy, bytes.len())? == bytes { Ok(()) } else { Err(&TWO_ENCODINGS) }
}

/// Tests a state and its neighbours. Those are tested as they come, since a sample keeps only the first
/// of equal states.
pub(super) fn law<Rules: ?Sized, S: State<Rules> + Serialize + DeserializeOwned>()
-> impl FnMut(&S, &Rules) -> Verdict<S> {
    let mut seen = HashMap::<S, Vec<u8>>::new();
    move |state, rules| {
        for form in [state.clone()]
            .into_iter()
            .chain(neighbours(state, rules))
            .map(|it| it.canonical(rules))
        {
            let bytes = encode_whole(&form, 0).map_err(|finding| finding.shown_by([&form]))?;
            comes_back(&form, &bytes).map_err(|finding| match decode(&bytes) {
                Ok(back) => finding.shown_by([&form, &back]),
                Err(_) => finding.shown_by([&form]),
            })?;
            if let Ok(copy) = decode(&bytes) {
                copy_moves_alike(&form, &copy, rules, Law::Encoding)?;
            }
            match seen.entry(form.clone()) {
                Entry::Occupied(first) if *first.get() != bytes => {
                    return Err(TWO_ENCODINGS.shown_by([first.key(), &form]));
                }
                entry => _ = entry.or_insert(bytes),
            }
        }
        Ok(())
    }
}
