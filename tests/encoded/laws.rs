//! An encoding that loses states, or that would count one twice, is an error that says so.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Debug;
use std::hash::{Hash, Hasher};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use statewave::{ErrorKind, Law, Search, State, check};

use crate::support::together::together;

/// A cell of a square grid, with something more that each move makes anew.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Cell<More>(u16, u16, More);

trait More: Clone + Debug + Eq + Hash + Serialize + DeserializeOwned {
    fn after(is_down: bool) -> Self;
}

/// Moves go right or down. The mistake shows only from this depth on.
struct Grid {
    faulty_from: u16,
}

impl<M: More> State<Grid> for Cell<Option<M>> {
    fn neighbours(&self, grid: &Grid, mut emit: impl FnMut(Self)) {
        let more = |is_down| (self.0 + self.1 >= grid.faulty_from).then(|| M::after(is_down));
        emit(Self(self.0 + 1, self.1, more(false)));
        emit(Self(self.0, self.1 + 1, more(true)));
    }
}

/// A small search meets the mistake in its last layer, and a large one after 20,000 states.
fn assert_refused<M: More>(cause: &str) {
    let start = || [Cell::<Option<M>>(0, 0, None)];
    for (faulty_from, max_depth) in [(2, 3), (200, 230)] {
        let grid = Grid { faulty_from };
        let error =
            Search::new(&grid).encoded().max_depth(max_depth).layer_sizes(start()).unwrap_err();
        assert_eq!((error.kind(), error.layers()), (ErrorKind::Inconsistent, None));
        assert!(error.to_string().contains(cause), "{error}");
    }
    let violation = check(&Grid { faulty_from: 2 }, start()).encoded().run().unwrap_err();
    assert_eq!(violation.law(), Law::Encoding);
    assert!(violation.to_string().contains(cause), "{violation}");
}

#[test]
fn a_skipped_field_is_refused() {
    #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    struct Skipped {
        #[serde(skip)]
        is_down: bool,
    }
    impl More for Skipped {
        fn after(is_down: bool) -> Self {
            Self { is_down }
        }
    }
    assert_refused::<Skipped>("serde(skip)");
}

#[test]
fn a_form_that_postcard_cannot_read_or_write_is_refused() {
    #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Untagged {
        Right(u8),
        Down(bool),
    }
    impl More for Untagged {
        fn after(is_down: bool) -> Self {
            if is_down { Self::Down(true) } else { Self::Right(1) }
        }
    }
    assert_refused::<Untagged>("untagged");

    #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    struct Flat {
        #[serde(flatten)]
        fields: BTreeMap<String, u8>,
    }
    impl More for Flat {
        fn after(_: bool) -> Self {
            Self { fields: BTreeMap::new() }
        }
    }
    assert_refused::<Flat>("flatten");
}

/// `Eq` and `Hash` ignore what it holds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Ignored<T>(T);

impl<T> PartialEq for Ignored<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Eq for Ignored<T> {}

impl<T> Hash for Ignored<T> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl More for Ignored<bool> {
    fn after(is_down: bool) -> Self {
        Self(is_down)
    }
}

impl More for Ignored<HashSet<u8>> {
    fn after(_: bool) -> Self {
        Self((0..20).collect())
    }
}

#[test]
fn equal_states_with_other_bytes_are_refused() {
    assert_refused::<Ignored<bool>>("`Eq` ignores");
    assert_refused::<Ignored<HashSet<u8>>>("HashSet");
}

/// The two have one parent each, and those may have different owners.
#[test]
fn equal_states_with_other_bytes_are_refused_across_processes() {
    for column in 0..6 {
        together(3, |cluster, _| {
            let grid = Grid { faulty_from: 0 };
            let mut search = Search::new(&grid).encoded().across(cluster).max_depth(2);
            let error = search.layer_sizes([Cell(column, 0, Some(Ignored(false)))]).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Inconsistent, "{error}");
        });
    }
}

#[test]
fn states_that_only_hash_alike_are_counted() {
    #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
    struct Unhashed(bool);
    impl Hash for Unhashed {
        fn hash<H: Hasher>(&self, _: &mut H) {}
    }
    impl More for Unhashed {
        fn after(is_down: bool) -> Self {
            Self(is_down)
        }
    }
    let (grid, start) = (Grid { faulty_from: 0 }, || [Cell(0, 0, None::<Unhashed>)]);
    let layers = Search::new(&grid).encoded().max_depth(4).layer_sizes(start()).unwrap();
    assert_eq!(layers.sizes(), [1, 2, 4, 6, 8]);
    assert_eq!(check(&grid, start()).encoded().sample_size(100).run().unwrap().states, 100);
}

#[test]
fn a_skipped_field_that_only_one_state_sets_is_refused() {
    #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    struct Flagged(u32, #[serde(skip)] bool);

    // The flagged state comes alone, or after an equal one without the flag.
    for is_repeat in [false, true] {
        let next = |&Flagged(at, _): &Flagged| {
            let moves = [Flagged(at + 1, false), Flagged(at + 1, at + 1 == 12_345)];
            moves.into_iter().skip(usize::from(!is_repeat)).filter(|it| it.0 < 15_000)
        };
        let starts = (0..15_000).step_by(100).map(|at| Flagged(at, false));
        let error = Search::from_fn(next).encoded().bfs(starts, |it| it.1).unwrap_err();
        assert!(error.to_string().contains("serde(skip)"), "{error}");
    }
}

#[test]
fn a_skipped_field_that_eq_ignores_and_the_moves_use_is_refused() {
    #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    struct Cached(u8, #[serde(skip)] Ignored<u8>);

    impl State for Cached {
        fn neighbours(&self, _: &(), mut emit: impl FnMut(Self)) {
            let next = (self.1.0 + 1) % 9;
            emit(Self(next, Ignored(next)));
        }
    }

    let start = || [Cached(0, Ignored(0))];
    let error = Search::new(&()).encoded().layer_sizes(start()).unwrap_err();
    assert!(error.to_string().contains("a field that `Eq` ignores"), "{error}");
    assert_eq!(check(&(), start()).encoded().run().unwrap_err().law(), Law::Encoding);
}

#[test]
fn a_state_may_be_written_as_text_of_any_length() {
    #[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
    struct Shown(String);

    impl Serialize for Shown {
        fn serialize<Out: serde::Serializer>(
            &self,
            serializer: Out,
        ) -> Result<Out::Ok, Out::Error> {
            serializer.collect_str(&self.0)
        }
    }

    let mut search = Search::from_fn(|text: &Shown| [Shown(text.0.repeat(2))]).encoded();
    let outcome = search.bfs([Shown("a".into())], |text| text.0.len() == 1 << 16);
    assert_eq!(outcome.unwrap().distance(), Some(16));
}
