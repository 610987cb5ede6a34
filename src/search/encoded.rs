//! `encoded`.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::builder::Search;
use crate::store::{Encoded, Hashed};

/// # Any state in few bytes
impl<S, Sp, T, K, P> Search<S, Sp, Hashed, T, K, P> {
    /// Keeps each layer as the sorted, compressed bytes that serde gives. A state with `Vec`s and sets
    /// then takes a small part of its size in the hashed store. It is slower, and most so where
    /// states are cheap to make.
    ///
    /// It serves [`State`](crate::State) impls and closures. It answers what [`packed`](Self::packed)
    /// does, under the same limits, and `on_disk` and `across` may follow it.
    ///
    /// ```
    /// use std::collections::BTreeSet;
    ///
    /// let add_one = |set: &BTreeSet<u8>| Vec::from_iter((0..10).map(|it| set | &[it].into()));
    /// let mut search = statewave::Search::from_fn(add_one).encoded();
    /// assert_eq!(search.layer_sizes([BTreeSet::new()])?.total(), 1024);
    /// # Ok::<(), statewave::Error>(())
    /// ```
    ///
    /// # What the state needs
    ///
    /// States are written with [postcard](https://docs.rs/postcard), and compared by all their bytes. So
    /// a canonical state must come back from its bytes, and equal states must have the same bytes.
    /// Deriving serde's traits gives both, unless the state has one of these:
    ///
    /// | it has | do this |
    /// | --- | --- |
    /// | a `HashSet` or a `HashMap` | use a `BTreeSet` or a `BTreeMap` |
    /// | a field that `Eq` ignores | reset it in [`canonical`](crate::State::canonical) |
    /// | `skip`, `skip_serializing_if`, `flatten`, `untagged` or `tag` | remove the attribute |
    ///
    /// Serde derives nothing for an array of more than 32. Nest it, as in `[[u8; 8]; 8]`, or use the crate
    /// `serde-big-array`.
    ///
    /// A query that sees a row of the table fails as [`Inconsistent`](crate::ErrorKind::Inconsistent). It reads
    /// back every state. It compares the bytes of equal states, and the moves of a state and its copy, for the first
    /// 10,000 states and then for a sample.
    /// [`Check::encoded`](crate::Check::encoded) shows the states at fault.
    ///
    /// A state of more than 1 MiB is refused, as [`StoreFull`](crate::ErrorKind::StoreFull). A closure is
    /// called more than once for a state, and must give the same neighbours each time.
    /// [`max_memory`](Self::max_memory) counts the bytes, so it needs no `heap_size`.
    pub fn encoded(self) -> Search<S, Sp, Encoded, T, K, P>
    where
        S: Serialize + DeserializeOwned,
    {
        Search::assemble(self.space, Encoded, self.threads, self.sizer, self.meter)
    }
}

#[cfg(feature = "disk")]
impl<S, Sp, T, K, P> Search<S, Sp, Encoded, T, K, P> {
    /// Keeps the [`encoded`](Search::encoded) layers in `folder`. All is as for
    /// [packed states on disk](Search::on_disk), except for these:
    ///
    /// - `max_memory` must be at least 1 MiB. Each thread needs 4 MiB, or fewer are used.
    /// - A quarter of it holds the states that are being read and written. A state of more than about a
    ///   500th of a thread's memory may be too long for that, which is a
    ///   [`MemoryLimit`](crate::ErrorKind::MemoryLimit).
    /// - A folder of another type of state is refused: one with other fields or variants, or with those in
    ///   another order, one whose starts show serde other types, or one whose layers do not agree with the moves.
    ///
    /// ```
    /// # let temporary = tempfile::tempdir()?;
    /// # let folder = temporary.path();
    /// let longer = |word: &String| ["a", "b"].map(|letter| word.clone() + letter);
    /// let mut search = statewave::Search::from_fn(longer).encoded().on_disk(folder, "words");
    /// assert_eq!(search.bfs([String::new()], |word| word == "abba")?.distance(), Some(4));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn on_disk(
        self,
        folder: impl AsRef<std::path::Path>,
        label: impl AsRef<str>,
    ) -> Search<S, Sp, crate::store::OnDisk<Encoded>, T, K, P> {
        let store = crate::store::OnDisk::new(folder.as_ref(), label.as_ref());
        Search::assemble(self.space, store, self.threads, self.sizer, self.meter)
    }
}
