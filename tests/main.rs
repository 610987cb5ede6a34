//! Every test but those of `memory`, which need an allocator of their own.
//!
//! They are one program because each program compiles the generic stores again.

mod api;
mod check;
#[cfg(all(feature = "cluster", feature = "disk"))]
mod cluster;
#[cfg(feature = "disk")]
mod disk;
#[cfg(all(feature = "cluster", feature = "disk", feature = "encoded", feature = "parallel"))]
mod encoded;
mod engines;
mod examples;
#[cfg(feature = "derive")]
mod finite;
mod optimised;
mod programs;
mod puzzles;
mod rank;
#[cfg(all(
    feature = "cluster",
    feature = "derive",
    feature = "disk",
    feature = "encoded",
    feature = "parallel",
    feature = "serde"
))]
mod refusals;
#[cfg(feature = "serde")]
mod serde;
mod support;
#[allow(dead_code, reason = "here it is only type-checked")]
mod wasm;
