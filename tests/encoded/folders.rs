//! Folders of byte strings. Never rewrite the fixtures: they must open in every later version.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};
use statewave::{Error, ErrorKind, Layers, Search};
use twox_hash::XxHash64;

use crate::support::cube::Cube;
use crate::support::files::{contents, fill};
use crate::support::model::search;
use crate::support::solver::states;
use crate::support::temporary::temporary;
use crate::support::wordy::{Wordy, letters};

/// Some of twelve items, and a note that is longer than a block for one set, and than a chunk for another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Basket {
    items: BTreeSet<u16>,
    note: String,
}

/// The sizes are binomial coefficients. Returns the states that it took expanding.
fn count_baskets(folder: &Path, max_depth: usize) -> Result<u64, Error> {
    let add_one = |basket: &Basket| {
        Vec::from_iter((0..12).map(|item| {
            let items = &basket.items | &[item * 1000].into();
            let count = [(1000, 500), (2000, 5000)]
                .iter()
                .find(|it| items == [it.0].into())
                .map_or(2, |it| it.1);
            Basket { items, note: (0..count).map(|it| format!("{},", it % 700)).collect() }
        }))
    };
    let mut search =
        Search::from_fn(add_one).encoded().on_disk(folder, "baskets").max_depth(max_depth);
    let sizes = [1, 12, 66, 220, 495, 792, 924, 792, 495, 220, 66, 12, 1];
    assert_eq!(search.layer_sizes([Basket::default()])?.sizes(), &sizes[..=max_depth.min(12)]);
    Ok(search.statistics().expanded)
}

fn fixture() -> crate::support::files::Contents {
    contents(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/encoded/format-1/baskets"))
}

#[test]
fn a_folder_of_format_1_resumes() {
    let folder = temporary();
    fill(&folder, &fixture());
    assert_eq!(count_baskets(folder.path(), 5), Ok(0));
    assert_eq!(count_baskets(folder.path(), 6), Ok(792));
}

#[track_caller]
fn assert_refused(folder: &Path, query: impl FnOnce() -> Result<Layers, Error>, cause: &str) {
    let before = contents(folder);
    let error = query().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::FolderMismatch, "{error}");
    assert!(error.to_string().contains(cause) && contents(folder) == before, "{error}");
}

#[test]
fn another_type_under_the_same_label_is_refused() {
    let folder = temporary();
    let narrow = || Search::from_fn(|&n: &u32| [(n + 1) % 9]).encoded().on_disk(&folder, "ring");
    assert_eq!(narrow().max_depth(4).layer_sizes([0]).unwrap().total(), 5);
    // Its bytes are the same.
    let mut wide = Search::from_fn(|&n: &u64| [(n + 1) % 9]).encoded().on_disk(&folder, "ring");
    assert_refused(folder.path(), || wide.layer_sizes([0]), "another type of state");
    let cube = Cube::of(3);
    let words = || search::<usize>(&cube).on_disk(&folder, "ring").layer_sizes([0]);
    assert_refused(folder.path(), words, "of `encoded` states, not `u64` words");
    assert_eq!(narrow().layer_sizes([0]).unwrap().total(), 9);
}

/// The starts show nothing of the type within.
#[test]
fn another_type_within_a_list_is_refused() {
    let folder = temporary();
    let longer = |list: &Vec<u8>| [[&list[..], &[1]].concat()];
    Search::from_fn(longer)
        .encoded()
        .on_disk(&folder, "")
        .max_depth(3)
        .layer_sizes([vec![]])
        .unwrap();
    let longer = |list: &Vec<i8>| [[&list[..], &[-1]].concat()];
    let mut search = Search::from_fn(longer).encoded().on_disk(&folder, "").max_depth(5);
    assert_refused(folder.path(), || search.layer_sizes([vec![]]), "rules have changed");
}

/// Counts a chain whose last state holds `$ore::Gold`, of which its start shows nothing.
macro_rules! count_ore {
    ($folder:expr, $($ore:ident),*) => {{
        #[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
        enum Ore { $($ore),* }

        let next = |&(at, _): &(u8, Ore)| (at < 9).then(|| (at + 1, if at == 8 { Ore::Gold } else { Ore::No }));
        Search::from_fn(next).encoded().on_disk($folder, "mine").layer_sizes([(0, Ore::No)])
    }};
}

#[test]
fn variants_in_another_order_are_refused() {
    let count = |folder: &Path| count_ore!(folder, No, Gold, Tin);
    let (new, stored) = (temporary(), temporary());
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/encoded/format-1/ore");
    fill(&stored, &contents(fixture));
    for folder in [new.path(), stored.path()] {
        assert_eq!(count(folder).unwrap().total(), 10);
        assert_refused(folder, || count_ore!(folder, No, Tin, Gold), "another type of state");
    }
}

/// With low thresholds it has more states than are made again, so those of its last layers are looked up.
#[test]
fn a_large_folder_is_tested_against_the_moves() {
    let folder = temporary();
    let count = |twist: u32| {
        let next = move |&(_, node): &(String, u32)| {
            let (first, moves) =
                if node > 16 { (node * 16 + 1 + twist, 2) } else { (node * 16 + 1, 16) };
            Vec::from_iter((first..first + moves).map(|it| (letters(it as usize * 997, 60), it)))
        };
        let search = Search::from_fn(next).encoded().on_disk(&folder, "").low_thresholds();
        search.max_depth(3).layer_sizes([(String::new(), 0)])
    };
    for _ in 0..2 {
        assert_eq!(count(0).unwrap().sizes(), [1, 16, 256, 512]);
    }
    assert_refused(folder.path(), || count(7), "rules have changed");
}

/// Part of a chunk's header is changed, and its block gets a checksum that passes.
#[test]
fn a_chunk_with_a_false_length_is_damage() {
    let chain = crate::support::graph::Graph::chain(6);
    for (at, bytes) in [
        (0, &[0][..]),
        (1, &[0xff, 0xff, 0xff, 0x7f]),
        (1, &[0xff, 0x7f]),
        (3, &[0xff, 0x7f]),
        (3, &[0]),
    ] {
        let folder = temporary();
        let damage = |so_far: &statewave::Statistics| {
            // Layer 0 is node 1, and is read after it is reported.
            let path = folder.path().join("statewave.00000001.states");
            let Some(mut file) = fs::read(&path).ok().filter(|_| so_far.depth == 0) else { return };
            let end = 18 + usize::from(u16::from_le_bytes([file[16], file[17]]));
            file[18 + at..][..bytes.len()].copy_from_slice(bytes);
            let checksum = XxHash64::oneshot(1 << 40 ^ 16, &file[18..end]) as u32;
            file[end..end + 4].copy_from_slice(&checksum.to_le_bytes());
            fs::write(path, file).unwrap();
        };
        let mut search = search::<Wordy>(&chain).encoded().on_disk(&folder, "").progress(damage);
        let error = search.layer_sizes(states(&[1])).unwrap_err();
        assert!(
            error.kind() == ErrorKind::FolderDamaged && error.to_string().contains("malformed"),
            "{error}"
        );
    }
}
