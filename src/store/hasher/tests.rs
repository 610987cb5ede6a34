//! Keys of every common shape must spread evenly.

use std::collections::HashSet;
use std::hash::{BuildHasherDefault, Hash, Hasher};
use std::sync::Arc;

use super::{DefaultHashing, Hashing};

/// Random keys give a chi-squared of 1 for each degree of freedom, over the bits that a hash table
/// takes for buckets and over those that it takes for tags.
fn assert_even<K: Hash>(name: &str, hashing: &impl Hashing, keys: impl Iterator<Item = K>) {
    let keys: Vec<_> = keys.map(|key| hashing.hash(&key)).collect();
    let buckets = keys.len() / 10;
    let (mut loads, mut tags) = (vec![0.0; buckets], vec![0.0; 256]);
    for &key in &keys {
        loads[(((key >> 32) * buckets as u64) >> 32) as usize] += 1.0;
        tags[usize::from((key >> 24) as u8)] += 1.0;
    }
    let spread = |counts: &[f64]| {
        let mean = counts.iter().sum::<f64>() / counts.len() as f64;
        counts.iter().map(|n| (n - mean).powi(2) / mean).sum::<f64>() / counts.len() as f64
    };
    assert!(spread(&loads) < 1.1, "{name}: buckets at {}", spread(&loads));
    assert!(spread(&tags) < 1.5, "{name}: tags at {}", spread(&tags));
}

fn bitboards() -> impl Iterator<Item = u64> {
    let add = |board: u64| (0..board.trailing_zeros()).map(move |cell| board | 1 << cell);
    add(0).flat_map(add).flat_map(add).flat_map(add)
}

#[test]
fn structured_keys_spread_evenly() {
    let hashing = &DefaultHashing;
    assert_even("bitboards", hashing, bitboards());
    for shift in 0..=48 {
        assert_even("shifted", hashing, (0..1_u64 << 16).map(|n| n << shift));
    }
    let by_turns = |n: u64| [(n % 32) << 59, n / 32 % 32, (n / 1024 % 32) << 59, n >> 15];
    assert_even("four words", hashing, (0..1 << 20).map(by_turns));
    assert_even("a tuple", hashing, (0..1 << 20).map(by_turns).map(<(_, _, _, _)>::from));
    assert_even("two halves", hashing, (0..1_u128 << 18).map(|n| (n % 512) << 55 | n >> 9 << 64));
    assert_even("a grid", hashing, (0..1 << 18).map(|n: i32| (n % 512 - 256, n / 512 - 256)));
    let narrow =
        |n: u32| (n as u8 % 8, (n / 8 % 8) as u16, n / 64 % 64, (n >> 12) as u8, n & 1 == 0);
    assert_even("narrow fields", hashing, (0..1 << 18).map(narrow));
    assert_even("signed", hashing, (0..1 << 18).map(|n: isize| (n % 512 - 256, n / 512 - 256)));
    assert_even("one signed", hashing, 0..1_isize << 18);
    let variants = |n: u32| [0, 1, 2, 3, 4, 5, 6, 7, 8, 9].map(|at| (n >> (2 * at) & 3).cmp(&1));
    assert_even(
        "variants",
        hashing,
        (0..1 << 18).map(|n| (variants(n), n as u16 & 0x5555)).collect::<HashSet<_>>().into_iter(),
    );
    assert_even("short text", hashing, (0..1 << 18).map(|n| format!("{n}")));
    assert_even("long text", hashing, (0..1 << 18).map(|n| format!("{n:0>19b}")));
    assert_even("runs", hashing, (0..1 << 14).map(|n| vec![(n / 128) as u8; n % 128 + 1]));
}

#[test]
fn a_hasher_that_does_not_mix_is_mixed() {
    #[derive(Default)]
    struct Identity(u64);

    impl Hasher for Identity {
        fn finish(&self) -> u64 {
            self.0
        }

        fn write(&mut self, bytes: &[u8]) {
            self.0 = u64::from_ne_bytes(bytes.try_into().unwrap());
        }
    }

    let hashing = &Arc::new(BuildHasherDefault::<Identity>::default());
    assert_even("small integers", hashing, 0..1_u64 << 16);
    assert_even("bitboards", hashing, bitboards());
}
