//! A state for the encoded store, whose length follows from its node.

use std::fmt;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use statewave::{State, Undirected};

use super::model::{Model, Node};

/// Letters at random, which do not compress.
static LETTERS: LazyLock<String> = LazyLock::new(|| {
    let mut random = fastrand::Rng::with_seed(8);
    (0..1 << 17).map(|_| random.alphanumeric()).collect()
});

pub fn letters(first: usize, count: usize) -> String {
    LETTERS[first % (1 << 16)..][..count].to_owned()
}

/// Node 1 fills more than a block, and node 4 more than two chunks. Most others are short, and many begin
/// alike.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Wordy<const IS_UNDIRECTED: bool = false>(String, usize);

impl<const IS_UNDIRECTED: bool> Node for Wordy<IS_UNDIRECTED> {
    fn of(node: usize) -> Self {
        let length = match node {
            1 => 1500,
            4 => 40_000,
            _ => [0, 3, 14, 15, 31, 130, 20][node % 7],
        };
        Self(letters(node % 5 * (node % 101), length), node)
    }

    fn node(&self) -> usize {
        self.1
    }
}

impl<const IS_UNDIRECTED: bool> fmt::Debug for Wordy<IS_UNDIRECTED> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.1.fmt(f)
    }
}

impl<const IS_UNDIRECTED: bool> State<dyn Model + '_> for Wordy<IS_UNDIRECTED> {
    fn neighbours(&self, model: &dyn Model, mut emit: impl FnMut(Self)) {
        model.neighbours(self.1, &mut |node| emit(Self::of(node)));
    }

    fn canonical(self, model: &dyn Model) -> Self {
        Self::of(model.canonical(self.1))
    }
}

impl statewave::Reversible<dyn Model + '_> for Wordy<false> {
    fn predecessors(&self, model: &dyn Model, mut emit: impl FnMut(Self)) {
        model.predecessors(self.1, &mut |node| emit(Self::of(node)));
    }
}

impl Undirected<dyn Model + '_> for Wordy<true> {}
