//! The encoded store, in memory, on disk and across processes. `disk::faults` harms its folders too.

mod answers;
mod folders;
mod laws;
