//! The options that choose how, and for how long, states are kept in memory.

use std::hash::BuildHasher;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use super::builder::Search;
use super::markers::{AllLayers, FrontierOnly};
use crate::state::{Packed, Ranked, Undirected};
use crate::store::{ByRank, ByWord, Hashed, HashedBy, Indexed, Store};

/// # Stores
impl<S, Sp, T, K, P> Search<S, Sp, Hashed, T, K, P> {
    /// Hashes states with `hasher`. Whole states are compared, so a poor hasher costs time and
    /// never changes an answer.
    ///
    /// ```
    /// use std::hash::RandomState;
    ///
    /// let mut search = statewave::Search::from_fn(|&n: &u32| [n + 1]).hasher(RandomState::new());
    /// assert_eq!(search.bfs([0], |&n| n == 5)?.distance(), Some(5));
    /// # Ok::<(), statewave::Error>(())
    /// ```
    pub fn hasher<H: BuildHasher>(self, hasher: H) -> Search<S, Sp, HashedBy<H>, T, K, P> {
        Search::assemble(
            self.space,
            HashedBy(Arc::new(hasher)),
            self.threads,
            self.sizer,
            self.meter,
        )
    }

    /// Finds states through an array in place of the hash table, which on a grid or a road map is up to twice
    /// as fast. It serves closures and [`State`](crate::State) impls, and answers every query as the hashed
    /// store does, with the same path. [`Indexed`] gives the sizes.
    ///
    /// `number_of` gives each state, in canonical form, a number of its own below `size`. Gaps are allowed.
    ///
    /// ```
    /// let steps = |&(x, y): &(usize, usize)| [((x + 1) % 30, y), (x, (y + 1) % 20)];
    /// let mut search = statewave::Search::from_fn(steps).indexed(30 * 20, |&(x, y)| 30 * y + x);
    /// assert_eq!(search.bfs([(0, 0)], |&at| at == (7, 5))?.distance(), Some(12));
    /// # Ok::<(), statewave::Error>(())
    /// ```
    ///
    /// A query fails with [`RankOutOfRange`](crate::ErrorKind::RankOutOfRange) if it meets a number that is not
    /// below `size`, and with [`Inconsistent`](crate::ErrorKind::Inconsistent) if it would keep two unequal
    /// states that have one number. [`idastar`](Self::idastar) keeps only its path, and asks for no numbers.
    pub fn indexed<F: Fn(&S) -> usize>(
        self,
        size: usize,
        number_of: F,
    ) -> Search<S, Sp, Indexed<F>, T, K, P> {
        let store = Indexed { size, number_of: Arc::new(number_of) };
        Search::assemble(self.space, store, self.threads, self.sizer, self.meter)
    }
}

impl<S, Rules: ?Sized, Sp: Deref<Target = Rules>, T, K, P> Search<S, Sp, Hashed, T, K, P> {
    /// Keeps a bit for each rank, and no states. Every answer is the hashed store's, sooner and in
    /// less memory. [`ByRank`] gives the sizes.
    ///
    /// ```
    /// use statewave::Search;
    /// use statewave::puzzles::Solitaire;
    ///
    /// let start: Solitaire = "1 1 1 2 2 1 2 2".parse()?;
    /// assert_eq!(Search::new(&()).ranked().layer_sizes([start])?.total(), 635_376);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn ranked(self) -> Search<S, Sp, ByRank, T, K, P>
    where
        S: Ranked<Rules>,
    {
        Search::assemble(self.space, ByRank, self.threads, self.sizer, self.meter)
    }

    /// Keeps each layer as sorted, compressed words: a few bytes a state, or less where words lie
    /// close together, and no ceiling on their number. It answers `bfs`, `verify`,
    /// [`bidirectional`](Self::bidirectional), `guided` and [`layer_sizes`](Self::layer_sizes).
    ///
    /// ```
    /// use statewave::Search;
    /// use statewave::puzzles::ToyGrid;
    ///
    /// let [top, bottom] = [0x00ff, 0xff00].map(ToyGrid::from_bits);
    /// let mut search = Search::new(&()).packed();
    /// assert_eq!(search.layer_sizes([top])?.total(), 12_870);
    /// assert_eq!(search.bidirectional([top], [bottom])?.distance(), Some(16));
    /// # Ok::<(), statewave::Error>(())
    /// ```
    ///
    /// - [`max_states`](Self::max_states) is checked, and the goal test is run, once a layer is whole.
    /// - The timeout and the cancel flag are also checked after every 4,096 neighbours of one state.
    /// - While a layer is made, its neighbours take up to about as much again as the layers so far.
    /// - No parents are stored. A path is found by expanding the earlier layers again, and it may be
    ///   another of the shortest paths than the hashed store finds.
    pub fn packed(self) -> Search<S, Sp, ByWord<S::Word>, T, K, P>
    where
        S: Packed<Rules>,
    {
        Search::assemble(self.space, ByWord(PhantomData), self.threads, self.sizer, self.meter)
    }
}

impl<S, Rules: ?Sized, Sp: Deref<Target = Rules>, St: Store, T, P>
    Search<S, Sp, St, T, AllLayers, P>
{
    /// Holds three layers at most. In an undirected space a move never reaches farther back.
    ///
    /// Only [`layer_sizes`](Self::layer_sizes) can be asked then.
    ///
    /// ```
    /// use statewave::Search;
    /// use statewave::puzzles::ToyGrid;
    ///
    /// let layers = Search::new(&()).frontier_only().layer_sizes([ToyGrid::from_bits(0xff)])?;
    /// assert_eq!(layers.total(), 12_870);
    /// # Ok::<(), statewave::Error>(())
    /// ```
    pub fn frontier_only(self) -> Search<S, Sp, St, T, FrontierOnly, P>
    where
        S: Undirected<Rules>,
    {
        Search::assemble(self.space, self.store, self.threads, self.sizer, self.meter)
    }
}
