//! The examples, run as programs.

mod judges;
mod program;
