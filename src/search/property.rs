//! The properties that `verify` checks.

use std::fmt;

use super::markers::{OneThread, Threads};
use crate::answer::Assertion;
use crate::engine::{Question, Test};

/// A named claim about the states that a search can reach, for [`Search::verify`](crate::Search::verify).
///
/// A test must give one answer on all states that [`canonical`](crate::State::canonical) merges. Give a closure's
/// parameter its type, as in `|state: &Protocol|`. `T` is the search's choice of threads, which is inferred. On
/// threads a test must be `Sync`.
pub struct Property<'a, S, T: BoxesTests = OneThread>(pub(super) Question<T::Test<'a, S>>);

impl<'a, S, T: BoxesTests> Property<'a, S, T> {
    /// Every state passes `test`. This is an invariant.
    pub fn always<F: Fn(&S) -> bool + 'a>(name: impl Into<String>, test: F) -> Self
    where
        T: TakesTest<F>,
    {
        Self(Question { name: name.into(), assertion: Assertion::Always, test: T::boxed(test) })
    }

    /// Some state passes `test`. This shows that a model can do what it is for.
    pub fn sometimes<F: Fn(&S) -> bool + 'a>(name: impl Into<String>, test: F) -> Self
    where
        T: TakesTest<F>,
    {
        Self(Question { name: name.into(), assertion: Assertion::Sometimes, test: T::boxed(test) })
    }

    /// Every state has a move, or passes `may_end`. A move that stays in place counts.
    ///
    /// This asks for each state's moves once more, also at `max_depth`.
    pub fn no_deadlock<F: Fn(&S) -> bool + 'a>(name: impl Into<String>, may_end: F) -> Self
    where
        T: TakesTest<F>,
    {
        Self(Question {
            name: name.into(),
            assertion: Assertion::NoDeadlock,
            test: T::boxed(may_end),
        })
    }
}

impl<S, T: BoxesTests> fmt::Debug for Property<'_, S, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Property").field(&self.0.assertion).field(&self.0.name).finish()
    }
}

/// A choice of threads, which chooses the box for a test.
pub trait BoxesTests {
    type Test<'a, S>: Test<S> + ?Sized;
}

/// A choice of threads that can call the test `F`.
pub trait TakesTest<F>: BoxesTests {
    fn boxed<'a, S>(test: F) -> Box<Self::Test<'a, S>>
    where
        F: Fn(&S) -> bool + 'a;
}

impl BoxesTests for OneThread {
    type Test<'a, S> = dyn Test<S> + 'a;
}

impl<F> TakesTest<F> for OneThread {
    fn boxed<'a, S>(test: F) -> Box<Self::Test<'a, S>>
    where
        F: Fn(&S) -> bool + 'a,
    {
        Box::new(test)
    }
}

impl BoxesTests for Threads {
    type Test<'a, S> = dyn Test<S> + Sync + 'a;
}

impl<F: Sync> TakesTest<F> for Threads {
    fn boxed<'a, S>(test: F) -> Box<Self::Test<'a, S>>
    where
        F: Fn(&S) -> bool + 'a,
    {
        Box::new(test)
    }
}
