//! The engines' promises, checked on every engine and store.

mod all_paths;
mod cases;
mod graph;
mod hostile;
mod limits;
mod properties;
#[path = "../support/random.rs"]
#[allow(dead_code, reason = "these tests need no boards")]
mod random;
mod ranked;
mod reuse;
mod solvers;
#[cfg(feature = "parallel")]
mod threads;
mod whole_space;
