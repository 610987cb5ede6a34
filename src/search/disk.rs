//! `on_disk`.

use std::path::Path;

use super::builder::Search;
use crate::state::Packed;
use crate::store::{Hashed, OnDisk};

/// # On disk
impl<S, Rules: ?Sized, Sp: std::ops::Deref<Target = Rules>, T, K, P>
    Search<S, Sp, Hashed, T, K, P>
{
    /// Keeps the layers in `folder`, so that a search can outgrow memory and survive being killed.
    /// It answers `bfs`, `verify`, [`bidirectional`](Self::bidirectional) and [`layer_sizes`](Self::layer_sizes).
    ///
    /// The folder is created if it is missing, and holds one search: one `label`, one set of starts,
    /// and [`frontier_only`](Self::frontier_only) or not. A bidirectional search has a folder to
    /// itself, with one set of goals. The label names the rules, so change it whenever the moves,
    /// `canonical` or `pack` change.
    ///
    /// ```
    /// use statewave::Search;
    /// use statewave::puzzles::ToyGrid;
    ///
    /// # let temporary = tempfile::tempdir()?;
    /// # let folder = temporary.path();
    /// let start = ToyGrid::from_bits(0x00ff);
    /// let mut search = Search::new(&()).on_disk(folder, "eight toys").max_depth(10);
    /// assert_eq!(search.layer_sizes([start])?.sizes().len(), 11);
    ///
    /// // This goes on from depth 10, as it would in another process.
    /// search.set_max_depth(None);
    /// assert_eq!(search.bfs([start], |board| board.bits() == 0xff00)?.distance(), Some(16));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Resuming
    ///
    /// A query verifies the whole folder, reads the layers that are committed, and goes on from the
    /// last. It may have another goal, other limits and other threads than the query before.
    ///
    /// It tests those layers against the moves. It makes them again up to 2^22 states, which takes as long as
    /// it did at first, and samples each later one. If they disagree, it fails with [`FolderMismatch`](crate::ErrorKind::FolderMismatch).
    ///
    /// Whole layers are committed when a query ends, also at a limit. They are committed on the way
    /// once they add an eighth to the states so far, but at least 4,096 and at most 2^26. A kill,
    /// a panic or a disk error loses only what came after that. A timeout that is shorter than a
    /// layer saves nothing, and its error says so.
    ///
    /// # Limits
    ///
    /// - [`max_memory`](Self::max_memory) is the working memory, however large a layer grows. It is
    ///   256 MiB unless set below `usize::MAX`, and must be at least 256 KiB. Each thread needs
    ///   1 MiB, or fewer are used, and at most 64 are. Each side of a bidirectional search gets half.
    ///   The answer is not counted, nor are the starts of a path query that are not canonical.
    /// - Each thread holds at most 8 files open.
    /// - `max_states`, the goal test and paths are as for [`packed`](Self::packed).
    ///
    /// # Errors of its queries
    ///
    /// A full disk, and a folder that is damaged, in use, too new, or not this search's, each have
    /// an [`ErrorKind`](crate::ErrorKind) and name [the file](crate::Error::file). Committed layers
    /// stay as they were, and the store deletes only files that it wrote.
    pub fn on_disk(
        self,
        folder: impl AsRef<Path>,
        label: impl AsRef<str>,
    ) -> Search<S, Sp, OnDisk<S::Word>, T, K, P>
    where
        S: Packed<Rules>,
    {
        let store = OnDisk::new(folder.as_ref(), label.as_ref());
        Search::assemble(self.space, store, self.threads, self.sizer, self.meter)
    }
}
