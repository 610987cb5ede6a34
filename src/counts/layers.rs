//! How many states lie at each depth.

/// The number of states at each depth, from the starts at depth 0.
///
/// ```
/// let mut search = statewave::Search::from_fn(|&n: &u8| [(n + 1) % 6, (n + 5) % 6]);
/// let layers = search.layer_sizes([0])?;
/// assert_eq!(layers.sizes(), [1, 2, 2, 1]);
/// assert!(layers.is_complete());
/// # Ok::<(), statewave::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Layers {
    pub(crate) sizes: Vec<u64>,
    pub(crate) is_complete: bool,
}

impl Layers {
    pub(crate) const fn new(sizes: Vec<u64>, is_complete: bool) -> Self {
        Self { sizes, is_complete }
    }

    /// For layers that were stored. It refuses what no search returns.
    pub(crate) fn checked(sizes: Vec<u64>, is_complete: bool) -> Result<Self, &'static str> {
        if sizes.contains(&0) {
            Err("a layer holds at least one state")
        } else if sizes.iter().try_fold(0, |total, size| size.checked_add(total)).is_none() {
            Err("the layers hold more states than a `u64` counts")
        } else if sizes.is_empty() && !is_complete {
            Err("a search with no layers is complete")
        } else {
            Ok(Self::new(sizes, is_complete))
        }
    }

    /// The size of each layer. No layer is empty, and with no starts there are no layers.
    #[must_use]
    pub fn sizes(&self) -> &[u64] {
        &self.sizes
    }

    /// The number of states in all layers.
    #[must_use]
    pub fn total(&self) -> u64 {
        self.sizes.iter().sum()
    }

    /// Whether an empty layer was seen, which proves that these are all the reachable states.
    ///
    /// It is false if the search stopped at [`max_depth`](crate::Search::max_depth), or at another
    /// limit, even where nothing lies beyond.
    #[must_use]
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }
}
