//! The engines' promises, checked on every engine and store.

mod all_paths;
mod audit;
mod audit_budget;
pub mod cases;
#[cfg(all(feature = "cluster", feature = "disk", feature = "parallel"))]
mod cluster;
mod frame;
mod hostile;
mod indexed;
mod limits;
mod one_expansion;
pub mod properties;
mod ranked;
mod reuse;
#[cfg(feature = "parallel")]
mod rounds;
pub mod solvers;
mod sorted;
#[cfg(feature = "parallel")]
mod threads;
mod whole_space;
