//! Fails each change to a folder in turn. In these tests the thresholds are tiny, so a space of 64
//! states spills, merges and commits several times.

#[path = "../../../tests/support/temporary.rs"]
mod temporary;

use std::collections::HashSet;
use std::path::Path;

use self::temporary::temporary;
use super::folder::sabotage::{self, Act, Harm};
use crate::{Error, ErrorKind, Packed, Search, State, Undirected};

const SIZES: [u64; 7] = [1, 6, 15, 20, 15, 6, 1];

/// A corner of a cube of six dimensions. Each has a group to itself, and they fill two pages.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Corner(u32);

impl State for Corner {
    fn neighbours(&self, _: &(), emit: impl FnMut(Self)) {
        (0..6).map(|axis| Self(self.0 ^ 1 << axis)).for_each(emit);
    }
}

impl Undirected for Corner {}

impl Packed for Corner {
    type Word = u32;

    fn pack(&self, _: &()) -> u32 {
        self.0 * 129
    }

    fn unpack(word: u32, _: &()) -> Self {
        Self(word / 129)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Question {
    Sizes,
    SizesOfFrontier,
    Path,
}

/// Checks the answer, and returns the number of states that it took expanding.
fn ask(question: Question, folder: &Path, max_depth: usize) -> Result<u64, Error> {
    let search = Search::new(&()).on_disk(folder, "cube").max_depth(max_depth);
    #[cfg(feature = "parallel")]
    let search = search.threads(if cfg!(statewave_low_thresholds) { 2 } else { 1 });
    let (mut search, sizes) = (search, &SIZES[..=max_depth.min(6)]);
    match question {
        Question::Sizes => assert_eq!(search.layer_sizes([Corner(0)])?.sizes(), sizes),
        Question::Path => {
            let outcome = search.bfs([Corner(0)], |corner| corner.0 == 63)?;
            assert_eq!(outcome.distance(), (max_depth >= 6).then_some(6));
        }
        Question::SizesOfFrontier => {
            let mut search = search.frontier_only();
            assert_eq!(search.layer_sizes([Corner(0)])?.sizes(), sizes);
            return Ok(search.statistics().expanded);
        }
    }
    Ok(search.statistics().expanded)
}

fn harm_each_change(harm: Harm) {
    let mut harmed = HashSet::new();
    for question in [Question::Sizes, Question::SizesOfFrontier, Question::Path] {
        for is_resumed in [false, true] {
            for patience in 0.. {
                let folder = temporary();
                let folder = folder.path();
                let spared = if is_resumed { ask(question, folder, 2).unwrap() } else { 0 };
                let (result, struck) =
                    sabotage::with(folder, harm, patience, || ask(question, folder, 9));
                let case = format!("{question:?}, change {patience}, {struck:?}");
                match (&result, struck) {
                    (Err(error), Some(_)) => {
                        assert_eq!(error.kind(), ErrorKind::DiskFull, "{case}");
                        assert!(error.file().unwrap().starts_with(folder), "{case}");
                    }
                    // What cannot be deleted is left for the next query.
                    (Ok(_), None | Some(Act::Delete)) => {}
                    _ => panic!("{case}: {result:?}"),
                }
                let left = if result.is_ok() { 0 } else { 64 - spared };
                let expanded = ask(question, folder, 9).unwrap_or_else(|it| panic!("{case}: {it}"));
                assert!(expanded <= left, "{case}: committed layers were lost");
                match struck {
                    Some(act) => harmed.insert(act),
                    None => break,
                };
            }
        }
    }
    assert_eq!(harmed, [Act::Create, Act::Write, Act::Sync, Act::Rename, Act::Delete].into());
}

#[test]
fn a_search_resumes_after_any_one_change_fails() {
    harm_each_change(Harm::FullDisk);
}

#[test]
fn a_search_resumes_after_a_kill_at_any_change() {
    harm_each_change(Harm::Kill);
}

#[test]
fn a_search_resumes_after_a_loss_of_power_at_any_change() {
    harm_each_change(Harm::PowerLoss);
}
