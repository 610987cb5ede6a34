//! Merges a shard's streams of records into one.

use std::cmp::Ordering::{Equal, Greater, Less};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::mem;

use super::cursor::{Cursor, Key};
use crate::error::Stop;

/// The records of several cursors, in order, each once.
pub(super) struct Union<'a> {
    /// It is at the record that was given last, and all the others are past that.
    least: Option<Box<Cursor<'a>>>,
    others: BinaryHeap<Reverse<Box<Cursor<'a>>>>,
}

impl<'a> Union<'a> {
    pub(super) fn of(cursors: impl Iterator<Item = Cursor<'a>>) -> Result<Self, Stop> {
        let mut others = BinaryHeap::new();
        for mut cursor in cursors {
            if cursor.advance()? {
                others.push(Reverse(Box::new(cursor)));
            }
        }
        Ok(Self { least: None, others })
    }

    #[inline]
    pub(super) fn next(&mut self) -> Result<Option<Key<'_>>, Stop> {
        if !self.least.as_mut().map_or(Ok(false), |least| least.advance())? {
            self.least = self.others.pop().map(|it| it.0);
        }
        let Some(least) = &mut self.least else { return Ok(None) };
        while let Some(mut top) = self.others.peek_mut() {
            match top.0.cmp(least) {
                Less => mem::swap(&mut top.0, least),
                Equal if !top.0.advance()? => _ = PeekMut::pop(top),
                Equal => {}
                Greater => break,
            }
        }
        Ok(Some(least.key()))
    }
}
