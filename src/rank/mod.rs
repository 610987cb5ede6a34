//! Numberings of common shapes, from which a [`Ranked`](crate::Ranked) impl is a few lines.
//!
//! Each numbers its values from 0 with no gaps, and gives `None` for anything that is not one of
//! them. [`MixedRadix`] joins several ranks into one.
//!
//! ```
//! use statewave::rank::Permutations;
//! use statewave::{Ranked, Search, State};
//!
//! const STACKS: Permutations = Permutations::new(6).unwrap();
//!
//! #[derive(Clone, PartialEq, Eq, Hash)]
//! struct Pancakes([u8; 6]);
//!
//! impl State for Pancakes {
//!     fn neighbours(&self, _: &(), mut emit: impl FnMut(Self)) {
//!         for count in 2..=6 {
//!             let mut next = self.clone();
//!             next.0[..count].reverse();
//!             emit(next);
//!         }
//!     }
//! }
//!
//! impl Ranked for Pancakes {
//!     fn size(_: &()) -> u64 {
//!         STACKS.count()
//!     }
//!
//!     fn rank(&self, _: &()) -> u64 {
//!         STACKS.rank(self.0).expect("a flip keeps a permutation")
//!     }
//!
//!     fn unrank(rank: u64, _: &()) -> Self {
//!         let mut items = STACKS.unrank(rank).expect("the rank is below the size");
//!         Self(std::array::from_fn(|_| items.next().unwrap()))
//!     }
//! }
//!
//! let layers = Search::new(&()).ranked().layer_sizes([Pancakes([0, 1, 2, 3, 4, 5])])?;
//! assert_eq!(layers.total(), 720);
//! # Ok::<(), statewave::Error>(())
//! ```

mod combinations;
mod mixed_radix;
mod partial_permutations;
mod permutations;

pub use combinations::Combinations;
pub use mixed_radix::MixedRadix;
pub use partial_permutations::PartialPermutations;
pub use permutations::Permutations;
