//! The examples, run as programs.

mod encodings;
#[cfg(feature = "disk")]
mod fifteen;
mod judges;
mod models;
mod sweep;
#[cfg(all(feature = "cluster", feature = "disk"))]
mod sweep_across;
#[cfg(feature = "disk")]
mod sweep_on_disk;
