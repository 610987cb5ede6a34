//! Tests, as a query runs, that states and their bytes stand for each other.
//!
//! One state shows whether it comes back from its bytes. But it takes two to show that equal states have
//! different bytes. So some records are kept by the `Hash` of their states, on which equal states agree:
//! at first all, and then those of ever fewer hashes.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::names::names_of;
use super::shape::shape_of;
use crate::check::encoding::{TWO_ENCODINGS, comes_back, decode};
use crate::error::Stop;
use crate::raw::lock;
use crate::store::hasher::{DefaultHashing, Hashing};
use crate::store::sorted::blocks::{Loan, Plan};

/// The most bytes of the kept records, and what each takes besides its own.
const MOST_BYTES: usize = 1 << 20;
const ENTRY: usize = 100;

#[derive(Debug)]
pub struct Witness {
    /// A record is kept if its state's hash is no more than this.
    highest: AtomicU64,
    kept: Mutex<Kept>,
    /// The least shape of any start, so that their order does not matter.
    shape: AtomicU64,
    /// Set by the first start. Only a folder or a cluster has it called.
    names: OnceLock<fn() -> u64>,
}

#[derive(Debug)]
struct Kept {
    records: HashMap<u64, Box<[u8]>, DefaultHashing>,
    bytes: usize,
    most: usize,
    loan: Loan,
}

impl Witness {
    pub(super) fn new(plan: &Plan) -> Self {
        let (most, loan) = (MOST_BYTES.min(plan.allowance.bytes / 8), plan.allowance.empty());
        let kept = Mutex::new(Kept { records: HashMap::default(), bytes: 0, most, loan });
        Self { highest: u64::MAX.into(), kept, shape: u64::MAX.into(), names: OnceLock::new() }
    }

    pub(super) fn shape(&self) -> u64 {
        self.shape.load(Relaxed)
    }

    pub(super) fn names(&self) -> Option<u64> {
        self.names.get().map(|names_of| names_of())
    }

    pub(super) fn note_start<S: Serialize + DeserializeOwned>(&self, form: &S) {
        self.names.get_or_init(|| names_of::<S>);
        self.shape.fetch_min(shape_of(form), Relaxed);
    }

    /// Tests both laws, on a state as the space gave it.
    #[inline(never)]
    pub(super) fn examine<S: Eq + Hash + Serialize + DeserializeOwned>(
        &self,
        form: &S,
        record: &[u8],
    ) -> Result<(), Stop> {
        comes_back(form, record)?;
        self.compare(form, record)
    }

    /// Fails if an equal state is known to have had other bytes.
    #[inline]
    pub(super) fn compare<S: Eq + Hash + DeserializeOwned>(
        &self,
        form: &S,
        record: &[u8],
    ) -> Result<(), Stop> {
        let hash = DefaultHashing.hash(form);
        if hash <= self.highest.load(Relaxed)
            && let Some(other) = self.other_record(hash, record)?
            && decode::<S>(&other)? == *form
        {
            return Err((&TWO_ENCODINGS).into());
        }
        Ok(())
    }

    /// The record that is kept for `hash`, if it is not this one. If there is none, this one is kept.
    fn other_record(&self, hash: u64, record: &[u8]) -> Result<Option<Box<[u8]>>, Stop> {
        let Kept { records, bytes, most, loan } = &mut *lock(&self.kept);
        if let Some(kept) = records.get(&hash) {
            return Ok((**kept != *record).then(|| kept.clone()));
        }
        *bytes += ENTRY + record.len();
        // The table keeps its size when it is thinned, so the loan never shrinks.
        loan.set(loan.bytes.max(*bytes))?;
        records.try_reserve(1)?;
        records.insert(hash, record.into());
        while *bytes > *most && records.len() > 1 {
            let highest = self.highest.load(Relaxed) / 2;
            self.highest.store(highest, Relaxed);
            records.retain(|&hash, _| hash <= highest);
            *bytes = records.values().map(|record| ENTRY + record.len()).sum();
        }
        Ok(None)
    }
}
