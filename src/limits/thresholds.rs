//! The sizes at which stores change their ways. Tests lower them all, so that small spaces share
//! their layers among threads, spill, and commit.

#[derive(Debug)]
pub(crate) struct Thresholds {
    /// A layer of fewer states stays on the calling thread, since waking others would cost more.
    pub(crate) shared_layer: u64,
    /// The fewest states that are worth a turn of a thread that is awake already.
    pub(crate) shared_task: usize,
    /// The candidates that a chunk of a round aims at. With more they would leave the cache between
    /// two steps, and with fewer the workers would spend their time waiting for each other.
    pub(crate) chunk: usize,
    /// A folder commits no fewer new states than this, except when a query ends.
    pub(crate) commit: u64,
    /// A file of this size takes no more layers or spills, so that it can soon be deleted.
    pub(crate) full_file: u64,
    /// The most bytes of blocks that one message to a peer carries.
    pub(crate) message: usize,
    /// A resumed folder or a loaded table is tested whole against the moves up to this many states, which
    /// takes about a second. Beyond that a sample is tested.
    pub(crate) verified_states: u64,
    /// If set, the number of items in the sorted pipeline's lists and merges, whatever its memory.
    pub(crate) sorted_items: Option<usize>,
}

impl Thresholds {
    pub(crate) const USUAL: Self = Self {
        shared_layer: 1 << 12,
        shared_task: 1 << 9,
        chunk: 1 << 13,
        commit: 1 << 12,
        full_file: 256 << 10,
        message: 256 << 10,
        verified_states: 1 << 22,
        sorted_items: None,
    };

    pub(crate) const LOW: Self = Self {
        shared_layer: 2,
        shared_task: 1,
        chunk: 8,
        commit: 16,
        full_file: 1,
        message: 2112,
        verified_states: 1 << 8,
        sorted_items: Some(2),
    };
}
