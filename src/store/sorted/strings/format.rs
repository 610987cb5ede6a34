//! The type that stands for this form of record, and the hash of a record.

use twox_hash::XxHash64;

use crate::store::sorted::runs::Stored;

/// The most bytes of a record.
pub(super) const LONGEST: usize = 1 << 20;

/// The store of [`Search::encoded`](crate::Search::encoded): each state as the bytes that serde gives.
#[derive(Debug)]
#[non_exhaustive]
pub struct Encoded;

/// A batch is one record, and an inline segment is several, front-coded.
impl Stored for Encoded {
    type Item = u8;
    type Key = Vec<u8>;
}

/// Part of the format. Its top bits give the shard, and its low half the owner.
#[inline]
pub(super) fn hash(record: &[u8]) -> u64 {
    XxHash64::oneshot(0, record)
}

#[inline]
pub(super) fn shard_of(hash: u64) -> usize {
    (hash >> 58) as usize
}
