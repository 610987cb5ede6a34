//! Searches in a folder that fails. With low thresholds, a space of 64 states spills, merges and
//! commits several times.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind::{InvalidInput, PermissionDenied, ReadOnlyFilesystem, Unsupported};
use std::path::Path;

use statewave::__hook::Act;
use statewave::{Error, ErrorKind, Packed, Search, State, Undirected};

use crate::support::sabotage::{self, Harm};
use crate::support::temporary::temporary;

pub const SIZES: [u64; 7] = [1, 6, 15, 20, 15, 6, 1];

/// A corner of a cube of six dimensions. Each has a group to itself, and they fill two pages.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Corner(pub u32);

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
pub enum Question {
    Sizes,
    SizesOfFrontier,
    Path,
    BothWays,
    #[cfg(feature = "encoded")]
    Encoded,
}

const QUESTIONS: [Question; 4] =
    [Question::Sizes, Question::SizesOfFrontier, Question::Path, Question::BothWays];

/// Checks the answer, and returns the number of states that it took expanding.
fn ask(question: Question, _threads: usize, folder: &Path, max_depth: usize) -> Result<u64, Error> {
    let search = Search::new(&()).on_disk(folder, "cube").low_thresholds().max_depth(max_depth);
    #[cfg(feature = "parallel")]
    let search = search.threads(_threads);
    let (mut search, sizes) = (search, &SIZES[..=max_depth.min(6)]);
    match question {
        Question::Sizes => assert_eq!(search.layer_sizes([Corner(0)])?.sizes(), sizes),
        Question::Path => {
            let outcome = search.bfs([Corner(0)], |corner| corner.0 == 63)?;
            assert_eq!(outcome.distance(), (max_depth >= 6).then_some(6));
        }
        Question::BothWays => {
            let outcome = search.bidirectional([Corner(0)], [Corner(63)])?;
            assert_eq!(outcome.distance(), (max_depth >= 6).then_some(6));
        }
        #[cfg(feature = "encoded")]
        Question::Encoded => return ask_encoded(folder, max_depth),
        Question::SizesOfFrontier => {
            let mut search = search.frontier_only();
            assert_eq!(search.layer_sizes([Corner(0)])?.sizes(), sizes);
            return Ok(search.statistics().expanded);
        }
    }
    Ok(search.statistics().expanded)
}

/// A path through a smaller cube, of states that are too long to be inline.
#[cfg(feature = "encoded")]
fn ask_encoded(folder: &Path, max_depth: usize) -> Result<u64, Error> {
    let long = |corner: u32| (corner, crate::support::wordy::letters(corner as usize, 70));
    let next = |&(corner, _): &(u32, String)| (0..5).map(move |axis| long(corner ^ 1 << axis));
    let mut search = Search::from_fn(next)
        .encoded()
        .on_disk(folder, "cube")
        .low_thresholds()
        .max_depth(max_depth);
    let outcome = search.bfs([long(0)], |&(corner, _)| corner == 31)?;
    assert_eq!(outcome.distance(), (max_depth >= 5).then_some(5));
    Ok(search.statistics().expanded)
}

/// A search whose changes are harmed, one after another.
#[derive(Clone, Copy, Debug)]
struct Trial {
    question: Question,
    threads: usize,
    /// Whether an earlier query has stored the first layers.
    is_resumed: bool,
    /// Most changes are to scratch files, and every question treats those alike.
    harms_scratch: bool,
}

impl Trial {
    fn new(question: Question) -> Self {
        Self { question, threads: 1, is_resumed: false, harms_scratch: false }
    }

    fn resumed(question: Question) -> Self {
        Self { is_resumed: true, ..Self::new(question) }
    }

    /// Harms the change with this number, and checks that the search then resumes. Returns the kind of that
    /// change, if the search has come to it.
    fn harm(self, change: usize, harm: fn(usize) -> Harm) -> Option<Act> {
        let folder = temporary();
        let ask = |max_depth| ask(self.question, self.threads, folder.path(), max_depth);
        let spared = if self.is_resumed { ask(2).unwrap() } else { 0 };
        let (result, log) = match self.harms_scratch {
            true => sabotage::with(folder.path(), harm(change), || ask(9)),
            false => sabotage::sparing_scratch(folder.path(), harm(change), || ask(9)),
        };
        let case = format!("{self:?}, change {change}, {:?}", log.failed);
        match (&result, log.failed) {
            (Err(error), Some(_)) => {
                assert_eq!(error.kind(), ErrorKind::DiskFull, "{case}");
                assert!(error.file().unwrap().starts_with(folder.path()), "{case}");
            }
            // What cannot be deleted is left for the next query.
            (Ok(_), None | Some(Act::Delete)) => {}
            _ => panic!("{case}: {result:?}"),
        }
        let all = if QUESTIONS.contains(&self.question) { 64 } else { 32 };
        let left = if result.is_ok() { 0 } else { all - spared };
        let expanded = ask(9).unwrap_or_else(|error| panic!("{case}: {error}"));
        assert!(expanded <= left, "{case}: committed layers were lost");
        log.failed
    }
}

/// Each kind of harm has every question, fresh or resumed, and one trial on two threads.
fn harm_each_change(harm: fn(usize) -> Harm, trials: &[Trial]) {
    let each_change = |&trial: &Trial| (0..).map_while(move |change| trial.harm(change, harm));
    let harmed = HashSet::from_iter(trials.iter().flat_map(each_change));
    assert_eq!(
        harmed,
        HashSet::from([Act::Create, Act::Write, Act::Sync, Act::Rename, Act::Delete])
    );
}

#[test]
fn a_search_resumes_after_any_one_change_fails() {
    let trials = [
        Trial { harms_scratch: true, ..Trial::resumed(Question::Sizes) },
        Trial { threads: 2, ..Trial::new(Question::SizesOfFrontier) },
        Trial::resumed(Question::Path),
        Trial::new(Question::BothWays),
        #[cfg(feature = "encoded")]
        Trial::resumed(Question::Encoded),
    ];
    harm_each_change(Harm::FullDisk, &trials);
}

#[test]
fn a_search_resumes_after_a_kill_at_any_change() {
    let trials = [
        Trial { harms_scratch: true, ..Trial::resumed(Question::Sizes) },
        Trial::resumed(Question::SizesOfFrontier),
        Trial { threads: 2, ..Trial::new(Question::Path) },
        Trial::new(Question::BothWays),
        #[cfg(feature = "encoded")]
        Trial::new(Question::Encoded),
    ];
    harm_each_change(Harm::Kill, &trials);
}

#[test]
fn a_search_resumes_after_a_loss_of_power_at_any_change() {
    let trials = [
        Trial { threads: 2, ..Trial::resumed(Question::Sizes) },
        Trial::new(Question::SizesOfFrontier),
        Trial::new(Question::Path),
        Trial::resumed(Question::BothWays),
        #[cfg(feature = "encoded")]
        Trial::resumed(Question::Encoded),
    ];
    harm_each_change(Harm::PowerLoss, &trials);
}

#[test]
fn a_folder_that_cannot_be_changed_answers_what_needs_no_new_layer() {
    let refusals = [
        Harm::Refuse(|act, _| (act != Act::Read).then_some(ReadOnlyFilesystem)),
        // Only the lock is protected, and without that nothing else may change either.
        Harm::Refuse(|act, path| {
            (act != Act::Read && path.ends_with("statewave.lock")).then_some(PermissionDenied)
        }),
        // Only the folder itself is protected, so its lock can still be opened for writing.
        Harm::Refuse(|act, path| {
            let is_new_name = act == Act::Create && !path.exists();
            (is_new_name || matches!(act, Act::Rename | Act::Delete)).then_some(PermissionDenied)
        }),
    ];
    for (question, refusal) in QUESTIONS.into_iter().flat_map(|it| refusals.map(|harm| (it, harm)))
    {
        for (depth, has_lock) in [(3, true), (9, true), (9, false)] {
            let folder = temporary();
            let folder = folder.path();
            ask(question, 1, folder, depth).unwrap();
            let side =
                folder.join(if question == Question::BothWays { "statewave.goals" } else { "" });
            fs::write(side.join("statewave.00000099.scratch"), b"").unwrap();
            if !has_lock {
                fs::remove_file(folder.join("statewave.lock")).unwrap();
            }
            let ask = |depth| sabotage::with(folder, refusal, || ask(question, 1, folder, depth)).0;
            assert_eq!(ask(depth), Ok(0));
            assert_eq!(ask(9).err().map(|it| it.kind()), (depth < 9).then_some(ErrorKind::Io));
        }
    }
}

#[test]
fn a_file_system_need_sync_only_its_files() {
    let ask = |refusal| {
        let folder = temporary();
        let work = || ask(Question::Sizes, 1, folder.path(), 9).map_err(|error| error.kind());
        sabotage::with(folder.path(), Harm::Refuse(refusal), work).0
    };
    assert_eq!(ask(|_, path| path.is_dir().then_some(InvalidInput)), Ok(64));
    assert_eq!(ask(|_, path| path.is_dir().then_some(Unsupported)), Ok(64));
    assert_eq!(ask(|act, _| (act == Act::Sync).then_some(Unsupported)), Err(ErrorKind::Io));
}
