//! The examples, run as programs.

mod judges;
mod models;
mod program;
mod sweep;
