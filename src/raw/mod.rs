//! What safe Rust cannot reach, behind safe functions. All `unsafe` code is here.

#![allow(unsafe_code)]

mod cpu;
#[cfg(feature = "parallel")]
mod helper;
mod lock;
#[cfg(feature = "parallel")]
mod mailbox;
mod memory;
mod segmented;
#[cfg(feature = "parallel")]
mod spare;

pub(crate) use self::cpu::{equal_bytes, prefetch, prefetch_at};
#[cfg(feature = "parallel")]
pub(crate) use self::helper::Helper;
pub(crate) use self::lock::lock;
pub(crate) use self::memory::{
    Line, Lines, advise_huge_pages, atomic_words, push_if, return_free_memory,
};
pub(crate) use self::segmented::Segmented;
#[cfg(feature = "parallel")]
pub(crate) use self::spare::Spare;
