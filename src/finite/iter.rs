//! Lets `for` go through the containers. It goes through a copy, as their `iter` does.

use std::marker::PhantomData;
use std::{array, iter};

use super::list::List;
use super::map::Map;
use super::numbers::{All, Finite};
use super::set::Set;
use super::words::Ones;

/// The iterator of a [`Set`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Members<T, const WORDS: usize = 1> {
    numbers: Ones<WORDS>,
    members: PhantomData<fn() -> T>,
}

impl<T: Finite, const WORDS: usize> Iterator for Members<T, WORDS> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        self.numbers.next().map(|number| T::from_number(number as u128))
    }
}

impl<T: Finite, const WORDS: usize> IntoIterator for Set<T, WORDS> {
    type Item = T;
    type IntoIter = Members<T, WORDS>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        Members { numbers: self.words.ones(), members: PhantomData }
    }
}

/// The iterator of a [`Map`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Entries<K: Finite, V: Finite, const WORDS: usize = 1> {
    keys: All<K>,
    map: Map<K, V, WORDS>,
}

impl<K: Finite, V: Finite, const WORDS: usize> Iterator for Entries<K, V, WORDS> {
    type Item = (K, V);

    #[inline]
    fn next(&mut self) -> Option<(K, V)> {
        self.keys.next().map(|key| (key, self.map.get(key)))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.keys.size_hint()
    }
}

impl<K: Finite, V: Finite, const WORDS: usize> DoubleEndedIterator for Entries<K, V, WORDS> {
    #[inline]
    fn next_back(&mut self) -> Option<(K, V)> {
        self.keys.next_back().map(|key| (key, self.map.get(key)))
    }
}

impl<K: Finite, V: Finite, const WORDS: usize> ExactSizeIterator for Entries<K, V, WORDS> {}

impl<K: Finite, V: Finite, const WORDS: usize> IntoIterator for Map<K, V, WORDS> {
    type Item = (K, V);
    type IntoIter = Entries<K, V, WORDS>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        Entries { keys: K::all(), map: self }
    }
}

impl<T: Finite, const MOST: usize> IntoIterator for List<T, MOST> {
    type Item = T;
    type IntoIter = iter::Flatten<array::IntoIter<Option<T>, MOST>>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.slots.into_iter().flatten()
    }
}

/// A reference gives the same values as its container.
macro_rules! by_reference {
    ([$($generics:tt)*] $container:ty) => {
        impl<$($generics)*> IntoIterator for &$container {
            type Item = <$container as IntoIterator>::Item;
            type IntoIter = <$container as IntoIterator>::IntoIter;

            #[inline]
            fn into_iter(self) -> Self::IntoIter {
                (*self).into_iter()
            }
        }
    };
}

by_reference!([T: Finite, const WORDS: usize] Set<T, WORDS>);
by_reference!([K: Finite, V: Finite, const WORDS: usize] Map<K, V, WORDS>);
by_reference!([T: Finite, const MOST: usize] List<T, MOST>);
