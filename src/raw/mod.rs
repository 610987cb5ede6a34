//! What safe Rust cannot reach, behind safe functions. All `unsafe` code is here.

#![allow(unsafe_code)]

mod cpu;
mod fsync;
mod helper;
mod lock;
mod memory;
mod segmented;
mod spare;
mod tip;

pub(crate) use self::cpu::{equal_bytes, prefetch, prefetch_at, prefetch_to_write, seldom};
pub(crate) use self::fsync::{is_unsupported, sync_file};
pub(crate) use self::helper::Helper;
pub(crate) use self::lock::lock;
pub(crate) use self::memory::{
    Line, Lines, advise_huge_pages, atomic_words, has_room_for, push_if,
};
pub(crate) use self::segmented::Segmented;
pub(crate) use self::spare::Spare;
pub(crate) use self::tip::Tip;
