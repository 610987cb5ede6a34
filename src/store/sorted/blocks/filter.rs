//! A Bloom filter in which each key has one word, as in Putze, Sanders and Singler, "Cache-, hash- and
//! space-efficient Bloom filters" (2007). It can prove that a key is absent.

use crate::error::Stop;
use crate::limits::{List, Meter};
use crate::raw;

/// The bits for each key in a new filter. With half as many, about one absent key in 100 passes.
const BITS_PER_KEY: u64 = 24;

#[derive(Debug)]
pub struct Filter {
    words: List<u64>,
    keys: u64,
    /// Whether it has all the memory that it may have.
    is_largest: bool,
}

impl Filter {
    /// An empty filter for about this number of `keys`, of 8 to `most` bytes.
    pub(crate) fn new(keys: u64, most: usize, meter: &Meter<'_>) -> Result<Self, Stop> {
        let wanted = usize::try_from(keys * BITS_PER_KEY / 64).unwrap_or(usize::MAX);
        let mut words = List::with_capacity(wanted.min(most / 8).max(1), meter)?;
        raw::advise_huge_pages(&words);
        words.resize(wanted.min(most / 8).max(1), 0);
        Ok(Self { words, keys: 0, is_largest: wanted >= most / 8 })
    }

    /// The word of a hash, and its five bits there.
    #[inline(always)]
    fn place(&self, hash: u64) -> (usize, u64) {
        // A shard or an owner fixes some bits of a hash, so those are mixed with the rest.
        let product = u128::from(hash ^ hash >> 32) * 0xd6e8_feb8_6659_fd93;
        let hash = product as u64 ^ (product >> 64) as u64;
        let bits = (0..5).fold(0, |bits, at| bits | 1 << (hash >> (6 * at) & 63));
        (((u128::from(hash) * self.words.len() as u128) >> 64) as usize, bits)
    }

    #[inline]
    pub(crate) fn insert(&mut self, hash: u64) {
        let (word, bits) = self.place(hash);
        self.words[word] |= bits;
        self.keys += 1;
    }

    #[inline]
    pub(crate) fn may_have(&self, hash: u64) -> bool {
        let (word, bits) = self.place(hash);
        self.words[word] & bits == bits
    }

    /// Whether a new and larger one should take its place.
    pub(crate) fn is_crowded(&self) -> bool {
        !self.is_largest && self.keys * BITS_PER_KEY > 2 * 64 * self.words.len() as u64
    }
}
