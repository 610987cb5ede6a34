//! Searches across processes, of which one has a folder that fails.

use std::collections::HashSet;
use std::path::Path;

use statewave::__hook::Act;
use statewave::{Cluster, Error, ErrorKind, Search};

use crate::disk::faults::{Corner, Question, SIZES};
use crate::support::sabotage::{self, Harm};
use crate::support::temporary::temporary;
use crate::support::together::together;

const ACTS: [Act; 5] = [Act::Create, Act::Write, Act::Sync, Act::Rename, Act::Delete];

/// Checks the answer, and returns the number of states that it took expanding.
fn ask(question: Question, folder: &Path, cluster: &Cluster, depth: usize) -> Result<u64, Error> {
    let search = Search::new(&()).on_disk(folder, "cube").low_thresholds().max_depth(depth);
    let mut search = search.across(cluster.clone());
    if question == Question::BothWays {
        let outcome = search.bidirectional([Corner(0)], [Corner(63)])?;
        assert_eq!(outcome.distance(), (depth >= 6).then_some(6));
        return Ok(search.statistics().expanded);
    }
    let mut search = search.frontier_only();
    assert_eq!(search.layer_sizes([Corner(0)])?.sizes(), &SIZES[..=depth.min(6)]);
    Ok(search.statistics().expanded)
}

/// Harms each change that the `victim` makes from the depth `resumed_at` on, and then one of the other process's
/// first changes. Returns the kinds of change that were harmed.
fn harm_each_change(
    harm: fn(usize) -> Harm,
    question: Question,
    resumed_at: Option<usize>,
    victim: usize,
) -> HashSet<Act> {
    let mut harmed = HashSet::new();
    for change in 0.. {
        let failed = together(2, |cluster, index| {
            let folder = temporary();
            let ask = |depth| ask(question, folder.path(), &cluster, depth);
            let ask_harmed = |victim, change| {
                let spared = if index == victim { change } else { usize::MAX - 1 };
                let (result, log) =
                    sabotage::sparing_scratch(folder.path(), harm(spared), || ask(9));
                let error = result.err().inspect(|error| {
                    assert_eq!(error.kind(), ErrorKind::DiskFull, "change {change}: {error}");
                    assert_eq!(error.peer(), Some(victim).filter(|&it| it != index), "{error}");
                });
                (error.is_some(), log.failed)
            };
            let spared = resumed_at.map_or(0, |depth| ask(depth).unwrap());
            let (has_failed, failed) = ask_harmed(victim, change);
            ask_harmed(1 - victim, change % 5);
            let expanded = ask(9).unwrap_or_else(|error| panic!("change {change}: {error}"));
            assert!(expanded <= if has_failed { 64 - spared } else { 0 }, "layers were lost");
            failed
        });
        match failed[victim] {
            Some(act) => _ = harmed.insert(act),
            None => break,
        }
    }
    harmed
}

#[test]
fn a_cluster_resumes_after_a_kill_at_any_change() {
    assert!(harm_each_change(Harm::Kill, Question::BothWays, Some(2), 0).contains(&Act::Rename));
}

#[test]
fn a_cluster_resumes_after_a_loss_of_power_at_any_change() {
    assert_eq!(harm_each_change(Harm::PowerLoss, Question::SizesOfFrontier, None, 1), ACTS.into());
}
