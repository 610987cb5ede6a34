//! The traits through which a user describes a state space.

use std::any::type_name;
use std::cell::Cell;
use std::fmt::Debug;
use std::hash::Hash;
use std::{mem, ptr};

/// A state of a space, and the moves that lead out of it.
///
/// `Rules` is whatever the moves depend on besides the state: a maze, a dictionary, a move table.
/// It is passed by reference and never stored in a state, so it may borrow, and one state type may
/// have several rule sets. A space that needs none uses `()`. If the state is a type of another
/// crate, such as a tuple or an integer, Rust wants the rules to be a type of yours, even an empty one.
///
/// ```
/// use statewave::{State, bfs};
///
/// struct Corridor {
///     length: u32,
/// }
///
/// impl State<Corridor> for u32 {
///     fn neighbours(&self, corridor: &Corridor, mut emit: impl FnMut(Self)) {
///         for stride in [1, 3] {
///             if self + stride < corridor.length {
///                 emit(self + stride);
///             }
///         }
///     }
/// }
///
/// let outcome = bfs(&Corridor { length: 10 }, 0, |&place| place == 7)?;
/// assert_eq!(outcome.distance(), Some(3));
/// # Ok::<(), statewave::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a state under the rules `{Rules}`",
    note = "implement `statewave::State<{Rules}>` for `{Self}`, or use `bfs_fn` with a closure",
    note = "states are passed by value, and rules by reference; for rules in an `Arc`, use `Search::from_arc`"
)]
pub trait State<Rules: ?Sized = ()>: Clone + Eq + Hash {
    /// Calls `emit` with each state one move away, in the same order every time.
    ///
    /// A state may be emitted twice, and a move may lead back to `self`.
    fn neighbours(&self, rules: &Rules, emit: impl FnMut(Self));

    /// The one form shared by all equivalent states. Engines hash and compare this form.
    ///
    /// Override it to search a space up to symmetry. Three laws must hold, and a query that sees one
    /// broken fails with [`Inconsistent`](crate::ErrorKind::Inconsistent).
    ///
    /// - The canonical form of a canonical form is itself.
    /// - Equivalent states have equivalent neighbours, and equivalent predecessors.
    /// - The goal test gives the same answer on equivalent states. So compare canonical forms in
    ///   it: `*state == goal` breaks this law.
    ///
    /// Distances and counts are then between classes of states. A path still starts at a start as
    /// it was given and takes only real moves, and it ends at a state equivalent to the goal.
    #[inline]
    #[must_use]
    fn canonical(self, _rules: &Rules) -> Self {
        if cfg!(debug_assertions) {
            LAST_DEFAULT.set(type_name::<(Self, &Rules)>());
        }
        self
    }

    /// Heap bytes that this state owns, for [`max_memory`](crate::Search::max_memory).
    ///
    /// The default is right for a state that needs no dropping. For any other, the hashed store refuses
    /// that limit until this is overridden, if only to return 0.
    /// [`Check::heap_size`](crate::Check::heap_size) looks for sizes that are too small.
    ///
    /// Count what the allocator hands out: a `Vec`'s capacity, not its length, and about 16 bytes
    /// of overhead for each allocation.
    fn heap_size(&self, _rules: &Rules) -> usize {
        if mem::needs_drop::<Self>() {
            HAS_DEFAULT_HEAP_RUN.set(true);
        }
        0
    }
}

thread_local! {
    /// In a debug build, the impl whose default `canonical` ran last.
    static LAST_DEFAULT: Cell<&'static str> = const { Cell::new("") };

    /// Set by the default `heap_size` of a state that needs dropping.
    static HAS_DEFAULT_HEAP_RUN: Cell<bool> = const { Cell::new(false) };
}

/// False if a state that needs dropping has the default `heap_size`. The size alone cannot tell, since the
/// first state is often an empty one.
pub(crate) fn reports_heap<Rules: ?Sized, S: State<Rules>>(any: &S, rules: &Rules) -> bool {
    HAS_DEFAULT_HEAP_RUN.set(false);
    any.heap_size(rules) > 0 || !HAS_DEFAULT_HEAP_RUN.get()
}

/// False only if `canonical` changes no state, which spares a plain search its audit.
///
/// Rust cannot ask whether a method is overridden. But an optimised build gives functions with the
/// same code one address, and in a debug build the default can afford to say that it ran.
#[inline]
pub(crate) fn may_have_symmetry<Rules: ?Sized, S: State<Rules>>(any: &S, rules: &Rules) -> bool {
    #[inline]
    fn identity<S, Rules: ?Sized>(state: S, _: &Rules) -> S {
        state
    }
    if cfg!(debug_assertions) {
        LAST_DEFAULT.set("");
        _ = any.clone().canonical(rules);
        return LAST_DEFAULT.get() != type_name::<(S, &Rules)>();
    }
    !ptr::fn_addr_eq(S::canonical as fn(S, &Rules) -> S, identity as fn(S, &Rules) -> S)
}

/// Moves can be followed backwards. Bidirectional search needs this.
///
/// If every move can be undone, implement [`Undirected`] instead.
///
/// ```
/// use statewave::{Reversible, State, bidirectional_bfs};
///
/// #[derive(Clone, PartialEq, Eq, Hash)]
/// struct Number(u64);
///
/// impl State for Number {
///     fn neighbours(&self, _: &(), mut emit: impl FnMut(Self)) {
///         emit(Number(self.0 + 1));
///         emit(Number(self.0 * 2));
///     }
/// }
///
/// impl Reversible for Number {
///     fn predecessors(&self, _: &(), mut emit: impl FnMut(Self)) {
///         if self.0 > 0 {
///             emit(Number(self.0 - 1));
///         }
///         if self.0 % 2 == 0 {
///             emit(Number(self.0 / 2));
///         }
///     }
/// }
///
/// assert_eq!(bidirectional_bfs(&(), Number(1), Number(100))?.distance(), Some(8));
/// # Ok::<(), statewave::Error>(())
/// ```
///
/// # Generic rules
///
/// Rust rejects `impl<R: Grid> Reversible<R> for Place`, because another crate could make it
/// overlap with the impl that `Undirected` gives. Wrap the rules in a type of your own:
/// `impl<R: Grid> Reversible<OnGrid<R>> for Place`.
#[diagnostic::on_unimplemented(
    message = "the moves of `{Self}` cannot be followed backwards",
    note = "implement `Undirected<{Rules}>` if every move can be undone, else `Reversible<{Rules}>`"
)]
pub trait Reversible<Rules: ?Sized = ()>: State<Rules> {
    /// Calls `emit` with each state that has `self` among its neighbours, and with no other.
    fn predecessors(&self, rules: &Rules, emit: impl FnMut(Self));
}

/// Every move can be undone by another move. This gives [`Reversible`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not known to be undirected",
    note = "if every move can be undone, add `impl Undirected<{Rules}> for {Self} {{}}`"
)]
pub trait Undirected<Rules: ?Sized = ()>: State<Rules> {}

#[diagnostic::do_not_recommend]
impl<Rules: ?Sized, S: Undirected<Rules>> Reversible<Rules> for S {
    #[inline]
    fn predecessors(&self, rules: &Rules, emit: impl FnMut(Self)) {
        self.neighbours(rules, emit);
    }
}

/// Moves have names.
///
/// Only [`Path::moves`](crate::Path::moves) and drawings ask for them, so a search pays nothing
/// for this.
pub trait Labelled<Rules: ?Sized = ()>: State<Rules> {
    /// The name of a move.
    type Move;

    /// Calls `emit` with each state that [`neighbours`](State::neighbours) emits, and its move.
    ///
    /// If the state is also [`Weighted`], and two moves make one step at different costs, this must emit
    /// its moves in the order of [`moves_with_costs`](Weighted::moves_with_costs).
    fn moves(&self, rules: &Rules, emit: impl FnMut(Self::Move, Self));
}

/// Moves have costs of type `C`, which is any [`Cost`](crate::Cost). This allows
/// [`Search::cheapest`](crate::Search::cheapest), which has an example, and the other queries with costs.
///
/// The rest count moves, whatever those cost.
#[diagnostic::on_unimplemented(
    message = "the moves of `{Self}` have no costs of type `{C}` under the rules `{Rules}`",
    note = "implement `statewave::Weighted<{Rules}, {C}>` for `{Self}`, or use `astar` if every move costs 1"
)]
pub trait Weighted<Rules: ?Sized = (), C = u64>: State<Rules> {
    /// Calls `emit` with each state that [`neighbours`](State::neighbours) emits, and the cost of its move.
    ///
    /// A cost may be 0. Equivalent states must have equivalent moves at the same costs.
    fn moves_with_costs(&self, rules: &Rules, emit: impl FnMut(Self, C));
}

/// Canonical states have distinct ranks below a known size. This allows
/// [`Search::ranked`](crate::Search::ranked), which keeps a bit for each rank.
///
/// Gaps are allowed, and a cheap rank with some gaps is often quicker than a dense one. The
/// [`rank`](crate::rank) module has the common numberings, and an example.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no ranks under the rules `{Rules}`",
    note = "implement `statewave::Ranked<{Rules}>` for `{Self}`, or leave out `.ranked()`"
)]
pub trait Ranked<Rules: ?Sized = ()>: State<Rules> {
    /// One more than the greatest rank.
    fn size(rules: &Rules) -> u64;

    /// The rank of a state in canonical form. No two may share one.
    fn rank(&self, rules: &Rules) -> u64;

    /// The state that has this rank. It is called only with what [`rank`](Self::rank) has returned,
    /// except under [`bottom_up`](crate::Search::bottom_up).
    fn unrank(rank: u64, rules: &Rules) -> Self;
}

/// Canonical states fit one word. This allows [`Search::packed`](crate::Search::packed), and
/// `Search::on_disk` with the feature `disk`.
///
/// Words that differ only in their lowest 6 bits are stored and handled as one, and nearby words
/// compress well. So put what most moves change in the lowest bits.
///
/// ```
/// use statewave::{Packed, State, check};
///
/// #[derive(Clone, Debug, PartialEq, Eq, Hash)]
/// struct Clock {
///     hours: u8,
///     minutes: u8,
/// }
///
/// impl State for Clock {
///     fn neighbours(&self, _: &(), mut emit: impl FnMut(Self)) {
///         emit(Clock { hours: (self.hours + 1) % 24, ..*self });
///         emit(Clock { minutes: (self.minutes + 1) % 60, ..*self });
///     }
/// }
///
/// impl Packed for Clock {
///     type Word = u32;
///
///     fn pack(&self, _: &()) -> u32 {
///         u32::from(self.hours) << 6 | u32::from(self.minutes)
///     }
///
///     fn unpack(word: u32, _: &()) -> Self {
///         Clock { hours: (word >> 6) as u8, minutes: word as u8 & 63 }
///     }
/// }
///
/// check(&(), [Clock { hours: 0, minutes: 0 }]).packed().run().unwrap();
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be packed into a word under the rules `{Rules}`",
    note = "implement `statewave::Packed<{Rules}>` for `{Self}`; `packed` and `on_disk` need it"
)]
pub trait Packed<Rules: ?Sized = ()>: State<Rules> {
    /// `u32`, `u64` or `u128`.
    type Word: Word;

    /// The word of a state in canonical form. No two may share one.
    ///
    /// Words outlive the program in a search's folder, so they must not depend on the run.
    fn pack(&self, rules: &Rules) -> Self::Word;

    /// The state that has this word. It is called only with what [`pack`](Self::pack) has returned.
    fn unpack(word: Self::Word, rules: &Rules) -> Self;
}

/// What a [`Packed`] state fits in: `u32`, `u64` or `u128`.
///
/// This trait is sealed.
#[diagnostic::on_unimplemented(message = "a state packs into `u32`, `u64` or `u128`, not `{Self}`")]
pub trait Word: Copy + Ord + Hash + Debug + Send + Sync + 'static + Into<u128> + Narrow {}

pub trait Narrow {
    /// The low bits of `wide`.
    fn narrow(wide: u128) -> Self;
}

macro_rules! words {
    ($($word:ty),*) => {$(
        impl Word for $word {}

        impl Narrow for $word {
            #[inline]
            fn narrow(wide: u128) -> Self {
                wide as Self
            }
        }
    )*};
}

words!(u32, u64, u128);
