//! A sorted store whose states are divided among the processes of a cluster.

use std::sync::Arc;

use super::by_word::WordStore;
use super::sorted::Peers;
use super::{ByWord, Open};
use crate::cluster::{Cluster, Digest, Link};
use crate::error::{ErrorKind, Stop};
use crate::meter::Meter;
use crate::state::Word;

/// The store of [`Search::across`](crate::Search::across): this process's part of a `St`, which is
/// [`ByWord`] or `OnDisk`.
#[derive(Debug)]
pub struct Across<St> {
    pub(crate) store: St,
    pub(crate) cluster: Cluster,
}

/// A choice of store that can be divided.
#[diagnostic::on_unimplemented(
    message = "a search across processes needs the packed store or the disk store",
    note = "call `packed` or `on_disk` before `across`"
)]
pub trait Sorted {
    type Word: Word;

    fn open(&self, wants_paths: bool, is_frontier_only: bool) -> WordStore<Self::Word>;

    /// The label of a search on disk.
    fn label(&self) -> Option<&str>;
}

impl<W: Word> Sorted for ByWord<W> {
    type Word = W;

    fn open(&self, wants_paths: bool, is_frontier_only: bool) -> WordStore<W> {
        if wants_paths { self.for_paths::<()>() } else { self.for_counts::<()>(is_frontier_only) }
    }

    fn label(&self) -> Option<&str> {
        None
    }
}

#[cfg(feature = "disk")]
impl<W: Word> Sorted for super::OnDisk<W> {
    type Word = W;

    fn open(&self, _: bool, is_frontier_only: bool) -> WordStore<W> {
        self.for_counts::<()>(is_frontier_only)
    }

    fn label(&self) -> Option<&str> {
        Some(&self.place.label)
    }
}

impl<St: Sorted> Across<St> {
    fn open(&self, wants_paths: bool, is_frontier_only: bool) -> WordStore<St::Word> {
        let quoted = |label: &str| {
            let fingerprint = Digest::new().add(label.as_bytes()).fingerprint();
            format!("{:?} ({fingerprint})", format!("{label:.80}"))
        };
        let label = self.store.label().map(|it| format!("`on_disk` with the label {}", quoted(it)));
        let terms = vec![
            format!("the cluster's label {}", quoted(&self.cluster.label)),
            label.unwrap_or_else(|| "`packed`".to_owned()),
            format!("words of type `u{}`", 8 * size_of::<St::Word>()),
            if is_frontier_only { "`frontier_only`" } else { "no `frontier_only`" }.to_owned(),
        ];
        let membership = Membership { cluster: self.cluster.clone(), wants_paths, terms };
        self.store.open(wants_paths, is_frontier_only).within(membership)
    }
}

impl<St: Sorted> Open for Across<St> {
    type Paths<S> = WordStore<St::Word>;
    type Counts<S> = WordStore<St::Word>;

    fn for_paths<S>(&self) -> Self::Paths<S> {
        self.open(true, false)
    }

    fn for_counts<S>(&self, is_frontier_only: bool) -> Self::Counts<S> {
        self.open(false, is_frontier_only)
    }
}

/// How a store joins its cluster for each query.
#[derive(Debug)]
pub(super) struct Membership {
    cluster: Cluster,
    wants_paths: bool,
    /// What every process must have in common, as far as the store decides it.
    terms: Vec<String>,
}

impl Membership {
    pub(super) fn join(&self, meter: &mut Meter<'_>) -> Result<Peers, Stop> {
        Ok(Peers(Link::open(&self.cluster, meter)?.map(Arc::new)))
    }

    /// Makes sure that the processes have the same query, of so many `sides`, and room for the link.
    pub(super) fn agree(
        &self,
        link: &Link,
        sides: usize,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let query = match (self.wants_paths, sides) {
            (false, _) => "layer_sizes",
            (true, 1) => "bfs",
            (true, _) => "bidirectional",
        };
        let depth = match meter.limits.max_depth {
            usize::MAX => "no `max_depth`".to_owned(),
            depth => format!("a `max_depth` of {depth}"),
        };
        let thresholds = format!("{} thresholds", meter.threshold("usual", "low"));
        let asked = [format!("the query `{query}`"), depth, thresholds];
        link.agree_on(&[&asked, &self.terms[..]].concat())?;

        meter.claim(link.bytes()).map_err(|_| {
            let (limit, needed) = (meter.limits.max_memory, link.bytes());
            let problem =
                format!("max_memory is {limit} bytes, and the connections alone need {needed}");
            Stop::failed(ErrorKind::MemoryLimit, None, problem)
        })
    }
}
