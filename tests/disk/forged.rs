//! Files whose numbers are absurd, and whose checksums are right all the same.

use std::fs;
use std::path::Path;

use statewave::{Distances, ErrorKind};
use twox_hash::XxHash64;

use crate::support::graph::Graph;
use crate::support::model::{TwoWay, search};
use crate::support::temporary::temporary;

const HEADER: usize = 16;

fn number(mut number: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    [bytes, vec![number as u8]].concat()
}

fn sealed(bytes: &[u8]) -> Vec<u8> {
    [bytes, &XxHash64::oneshot(0, bytes).to_le_bytes()].concat()
}

/// `bytes`, with a huge number in the place of each byte in turn.
fn forgeries(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let forge = move |at: usize, huge| [&bytes[..at], &number(huge), &bytes[at + 1..]].concat();
    (0..bytes.len()).flat_map(move |at| [u64::MAX, 1 << 62].map(|huge| forge(at, huge)))
}

/// Returns whether the folder was refused as damaged. Other errors and answers will do too, but no panic.
fn is_damaged(folder: &Path, is_frontier_only: bool, max_depth: usize) -> bool {
    let star = Graph::twisted(400, 1, (1..400).map(|node| (node / 200, node, 0))).both_ways();
    let mut search = search(&star).max_depth(max_depth).on_disk(folder, "forged");
    let layers = match is_frontier_only {
        true => search.frontier_only().layer_sizes([TwoWay(0)]),
        false => search.layer_sizes([TwoWay(0)]),
    };
    layers.is_err_and(|error| error.kind() == ErrorKind::FolderDamaged)
}

#[test]
fn no_number_in_a_manifest_or_a_journal_causes_a_panic() {
    for is_frontier_only in [false, true] {
        let original = temporary();
        assert!(!is_damaged(original.path(), is_frontier_only, 1));
        let read = |name| fs::read(original.path().join(name)).unwrap();
        let (manifest, journal) = (read("statewave.manifest"), read("statewave.journal"));
        let body = &manifest[..manifest.len() - 8];
        let forged = forgeries(&body[HEADER..]).map(|it| [&body[..HEADER], &it].concat());
        let mut cases = Vec::from_iter(forged.map(|body| (body, journal.clone())));

        // The journal's second and last block, and the manifest's digest of it.
        let second = HEADER + usize::from(journal[HEADER]) + 6;
        let digest = |it: &[u8]| [&number(it.len() as u64), &sealed(it)[it.len()..]].concat();
        let old = digest(&journal);
        let at = body.windows(old.len()).position(|it| it == old).unwrap();
        for payload in forgeries(&journal[second + 2..journal.len() - 4]) {
            let checksum = (XxHash64::oneshot(second as u64, &payload) as u32).to_le_bytes();
            let length = (payload.len() as u16).to_le_bytes();
            let journal = [&journal[..second], &length, &payload, &checksum].concat();
            cases.push((
                [&body[..at], &digest(&journal), &body[at + old.len()..]].concat(),
                journal,
            ));
        }

        let damaged = cases.iter().filter(|(body, journal)| {
            let copy = temporary();
            for entry in fs::read_dir(&original).unwrap().map(Result::unwrap) {
                fs::copy(entry.path(), copy.path().join(entry.file_name())).unwrap();
            }
            fs::write(copy.path().join("statewave.manifest"), sealed(body)).unwrap();
            fs::write(copy.path().join("statewave.journal"), journal).unwrap();
            is_damaged(copy.path(), is_frontier_only, 9)
        });
        assert!(damaged.count() > cases.len() / 2);
    }
}

#[test]
fn a_table_whose_layers_no_search_gives_is_damaged() {
    let (folder, chain) = (temporary(), Graph::chain(3));
    let file = folder.path().join("table");
    chain.search().ranked().distances([0]).unwrap().save(&file, "").unwrap();
    let (mut bytes, first_size) = (fs::read(&file).unwrap(), HEADER + 6 * 8);
    for size in [0, u64::MAX] {
        bytes[first_size..][..8].copy_from_slice(&size.to_le_bytes());
        fs::write(&file, sealed(&bytes[..bytes.len() - 8])).unwrap();
        let refused = Distances::<usize>::load(&file, "", chain.rules()).unwrap_err();
        assert_eq!(refused.kind(), ErrorKind::FolderDamaged);
    }
}
