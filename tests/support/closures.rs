//! The one type of closure for `from_fn` and `from_fns`, and the one for `try_from_fn`.

use statewave::{FromFn, FromFns, FromWeightedFn, Search};

/// It is not `Clone`, which a closure need not be.
pub type Moves<'a> = Box<dyn Fn(&usize) -> Box<dyn Iterator<Item = usize> + 'a> + Sync + 'a>;

pub type Fallible<'a> = &'a (dyn Fn(&usize) -> Result<Vec<usize>, String> + Sync);

fn boxed<'a, I>(next: impl Fn(usize) -> I + Sync + 'a) -> Moves<'a>
where
    I: IntoIterator<Item = usize, IntoIter: 'a>,
{
    Box::new(move |&node| Box::new(next(node).into_iter()))
}

pub fn from_fn<'a, I>(next: impl Fn(usize) -> I + Sync + 'a) -> Search<usize, FromFn<Moves<'a>>>
where
    I: IntoIterator<Item = usize, IntoIter: 'a>,
{
    Search::from_fn(boxed(next))
}

pub fn from_fns<'a, I, J>(
    next: impl Fn(usize) -> I + Sync + 'a,
    previous: impl Fn(usize) -> J + Sync + 'a,
) -> Search<usize, FromFns<Moves<'a>, Moves<'a>>>
where
    I: IntoIterator<Item = usize, IntoIter: 'a>,
    J: IntoIterator<Item = usize, IntoIter: 'a>,
{
    Search::from_fns(boxed(next), boxed(previous))
}

pub type Costs<'a> = Box<dyn Fn(&usize) -> Box<dyn Iterator<Item = (usize, u64)> + 'a> + 'a>;

pub fn from_weighted_fn<'a, I>(
    next: impl Fn(usize) -> I + 'a,
) -> Search<usize, FromWeightedFn<Costs<'a>>>
where
    I: IntoIterator<Item = (usize, u64), IntoIter: 'a>,
{
    Search::from_weighted_fn(Box::new(move |&node| Box::new(next(node).into_iter())))
}
