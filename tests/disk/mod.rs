//! What the disk store promises beyond its answers, which `engines` checks.

mod both_ways;
mod costs;
mod damage;
pub mod faults;
mod folders;
mod forged;
mod format;
mod limits;
mod other_rules;
mod resuming;
