//! The engines' promises, checked on every engine and store.

mod cases;
mod graph;
mod hostile;
mod properties;
#[path = "../support/random.rs"]
#[allow(dead_code, reason = "these tests need no boards")]
mod random;
mod reuse;
mod solvers;
