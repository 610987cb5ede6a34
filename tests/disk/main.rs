//! What the disk store promises beyond its answers, which `engines` checks.

#![cfg(feature = "disk")]

#[path = "../support/allocator.rs"]
mod allocator;
mod both_ways;
mod costs;
#[path = "../support/cube.rs"]
mod cube;
mod damage;
mod files;
mod folders;
mod format;
mod limits;
#[path = "../support/maze.rs"]
mod maze;
mod other_rules;
mod resuming;
#[path = "../support/temporary.rs"]
mod temporary;
