//! Where a query's layers lie within the folder that a user has named.

use std::path::Path;
use std::sync::Arc;

use super::archive::Archive;
use super::directory::Folder;
use super::errors::damaged;
use super::manifest::{Identity, mismatch};
use super::name::{Name, Side, names_in};
use crate::error::Stop;
use crate::limits::Meter;
use crate::store::sorted::blocks::Plan;
use crate::store::sorted::pipeline::{Peers, Pipeline, Sorter};
use crate::store::sorted::runs::RecordFormat;

#[derive(Clone, Debug)]
pub struct Place {
    pub(crate) folder: Arc<Path>,
    pub(crate) label: Arc<str>,
}

impl Place {
    /// A pipeline whose layers lie in the folder, which stays locked until it is dropped. Each side of
    /// a bidirectional search has a folder within that, and the starts' is opened first. The connections
    /// to the peers have `reserved` some of `max_memory`.
    pub(crate) fn open<F: RecordFormat>(
        &self,
        side: Option<Side>,
        is_frontier_only: bool,
        peers: &Arc<dyn Peers<F>>,
        reserved: usize,
        meter: &Meter<'_>,
    ) -> Result<Pipeline<F>, Stop> {
        let plan =
            Plan::on_disk(Sorter::<F>::SIZES, 1 + usize::from(side.is_some()), reserved, meter)?;
        let outer = (side == Some(Side::Starts)).then(|| self.open_outer()).transpose()?;
        let path = side
            .map_or_else(|| self.folder.to_path_buf(), |it| Name::Side(it).within(&self.folder));
        let mut folder = Folder::open(&path)?;
        folder.outer = outer;
        // The goals' layers must never be taken for those of a search that goes forwards.
        let suffix = if side == Some(Side::Goals) { " (backwards)" } else { "" };
        let (index, count) = peers.place();
        let part =
            if peers.is_alone() { String::new() } else { format!(" (process {index} of {count})") };
        let label = format!("{}{suffix}{part}", self.label).into();
        let identity = Identity { label, word_bytes: F::WORD_BYTES, is_frontier_only };
        let archive = Archive::open(folder, identity, side, peers, meter)?;
        Ok(Pipeline::new(Box::new(archive), plan, is_frontier_only, peers, meter))
    }

    fn open_outer(&self) -> Result<Box<Folder>, Stop> {
        let outer = Folder::open(&self.folder)?;
        let names = names_in(&outer.path)?;
        if names.iter().any(|name| !matches!(name, Name::Lock | Name::Side(_))) {
            return Err(mismatch(&outer.path_of(Name::Manifest), "that is not bidirectional"));
        }
        match [Side::Starts, Side::Goals].map(|side| names.contains(&Name::Side(side))) {
            [false, true] => Err(damaged(&outer.path_of(Name::Side(Side::Starts)), "is missing")),
            _ => Ok(Box::new(outer)),
        }
    }
}
