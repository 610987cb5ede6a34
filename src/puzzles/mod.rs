//! Two contest puzzles, with readers for their judges' input.
//!
//! - [`ToyGrid`]: HAOI2008 "moving toys" (Luogu P4289, BZOJ 1054).
//! - [`Solitaire`]: HDU 1401, POJ 1198, SPOJ SOLIT.
//!
//! Both treat their pieces as identical. Neither uses the symmetry of its board: a mirrored goal is
//! another goal.
//!
//! # Reading cases
//!
//! [`ToyGrid::read_cases`] and [`Solitaire::read_cases`] stream a file of cases, each a start and a
//! goal, in memory that does not grow with the file. They take files as people save them:
//!
//! - LF, CRLF or CR, with or without a last newline or a closing Ctrl-Z;
//! - UTF-8, with or without a byte-order mark;
//! - any spaces and tabs, and extra or missing blank lines.
//!
//! Anything else, an empty file, or a line over 1 MiB, is a [`ReadError`] that names the line. It
//! comes after the cases before it, and ends the iteration.
//!
//! A blank line inside a board may mean that part of the board is missing, which would shift every
//! case after it. So those cases are held back until a blank line, or the end of the file, falls
//! between two boards.
//!
//! For UTF-16, wrap the input in a decoder, such as `DecodeReaderBytes` of the crate `encoding_rs_io`.

mod cases;
mod cell;
mod error;
mod lines;
#[cfg(feature = "serde")]
mod serialize;
mod solitaire;
mod toy_grid;

pub use cell::{Cell, Direction, Move};
pub use error::{BoardError, ReadError};
pub use solitaire::Solitaire;
pub use toy_grid::ToyGrid;
