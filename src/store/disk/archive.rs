//! The layers of a search in its folder: those that earlier queries committed, and then new ones.

use std::mem;
use std::path::Path;
use std::sync::Arc;

use super::IS_TINY;
use super::folder::{DataFile, Folder, Name, Sink, damaged};
use super::journal::{Journal, Records};
use super::manifest::{Identity, Manifest, mismatch};
use super::run::Run;
use super::writer::Outlet;
use crate::error::Stop;
use crate::meter::Meter;
use crate::state::Word;

/// A commit is due when the states since the last one reach an eighth of all, within these
/// bounds. So syncs grow with the logarithm of the states, and never with the number of layers.
const MIN_COMMIT: u64 = if IS_TINY { 16 } else { 1 << 12 };
const MAX_COMMIT: u64 = 1 << 26;

/// Under `frontier_only`, a file of this size gets no more layers, so that it can go with its last.
const FULL_FILE_BYTES: u64 = if IS_TINY { 1 } else { 256 << 10 };

#[derive(Debug)]
pub(super) struct Archive<W> {
    pub(super) folder: Arc<Folder>,
    pub(super) identity: Identity,
    /// As last committed. It is not in the folder while `is_new`.
    pub(super) manifest: Manifest<W>,
    is_new: bool,
    pub(super) journal: Journal,
    unreplayed: Records,
    /// The layers that this query has reached, and their states.
    pub(super) layers: u64,
    states: u64,
    uncommitted_states: u64,
    is_complete: bool,
    /// The layer before the newest, and the newest.
    pub(super) last: [Arc<Run<W>>; 2],
    /// Where workers write new layers.
    pub(super) outlets: Vec<Outlet>,
    /// Uncommitted files that will get no more layers.
    full: Vec<Sink>,
}

impl<W: Word> Archive<W> {
    /// Locks the folder, verifies all that is committed, and deletes what is not.
    pub(super) fn open(path: &Path, identity: Identity, meter: &Meter<'_>) -> Result<Self, Stop> {
        let folder = Arc::new(Folder::open(path)?);
        let found = Manifest::read(&folder, &identity)?;
        let mut names = folder.names()?;
        let is_new = found.is_none();
        if is_new && names.iter().any(|name| matches!(name, Name::Journal | Name::States(_))) {
            return Err(damaged(&folder.path_of(Name::Manifest), "is missing"));
        }
        let manifest = found.unwrap_or_else(Manifest::empty);

        let mut buffer = Vec::new();
        buffer.try_reserve_exact(128 << 10)?;
        buffer.resize(buffer.capacity(), 0);
        let journal = Journal::open(&folder, manifest.journal, &mut buffer, meter)?;
        for (file, seal) in &manifest.files {
            file.verify(*seal, &mut buffer, meter)?;
            folder.reserve_number(file.number());
        }
        names.retain(|name| match *name {
            Name::Lock | Name::Manifest => false,
            Name::Journal => manifest.journal.bytes == 0,
            Name::States(number) => manifest.file(number).is_none(),
            Name::NewManifest | Name::Scratch(_) => true,
        });
        folder.delete_leftovers(&names)?;

        Ok(Self {
            unreplayed: journal.records(&manifest),
            is_complete: manifest.is_complete,
            folder,
            identity,
            manifest,
            is_new,
            journal,
            layers: 0,
            states: 0,
            uncommitted_states: 0,
            last: [(); 2].map(|()| Arc::new(Run::of_size(0))),
            outlets: Vec::new(),
            full: Vec::new(),
        })
    }

    /// Makes sure that the folder is for the starts with this digest, or makes it so.
    pub(super) fn claim(&mut self, starts: u64) -> Result<(), Stop> {
        if mem::take(&mut self.is_new) {
            // A manifest comes before any layer, so that layers without one are known as damage.
            self.manifest.starts = starts;
            self.manifest.write(&self.folder, &self.identity)
        } else if starts == self.manifest.starts {
            Ok(())
        } else {
            Err(mismatch(&self.folder, "from other starts"))
        }
    }

    /// Moves on to the next layer and returns true, if an earlier query has found it.
    pub(super) fn replay(&mut self) -> Result<bool, Stop> {
        let layer = if self.layers < self.manifest.layers {
            let recorded = Arc::new(self.unreplayed.next(&self.manifest)?);
            match (&self.manifest.frontier, self.manifest.layers - self.layers) {
                (Some([_, last]), 1) => Arc::clone(last),
                (Some([previous, _]), 2) => Arc::clone(previous),
                _ => recorded,
            }
        } else if self.is_complete {
            Arc::new(Run::of_size(0))
        } else {
            return Ok(false);
        };
        self.reach(layer);
        Ok(true)
    }

    /// Moves on to a new layer, which lies in the files of `outlets`. An empty one is the end.
    pub(super) fn append(&mut self, layer: Arc<Run<W>>) -> Result<(), Stop> {
        match (layer.states, self.identity.is_frontier_only) {
            (0, _) => self.is_complete = true,
            (_, false) => self.journal.add(&layer)?,
            (states, true) => self.journal.add(&Run::<W>::of_size(states))?,
        }
        self.outlets.iter_mut().flat_map(|outlet| &mut outlet.sink).for_each(Sink::mark);
        self.uncommitted_states += layer.states;
        self.reach(layer);
        if self.identity.is_frontier_only {
            self.retire_files(FULL_FILE_BYTES)?;
        }
        let is_due = self.uncommitted_states >= (self.states / 8).clamp(MIN_COMMIT, MAX_COMMIT);
        if is_due { self.commit() } else { Ok(()) }
    }

    pub(super) fn is_all_committed(&self) -> bool {
        self.uncommitted_states == 0 && self.is_complete == self.manifest.is_complete
    }

    /// Makes every whole layer outlast this query, and a loss of power.
    pub(super) fn commit(&mut self) -> Result<(), Stop> {
        if self.is_all_committed() {
            return Ok(());
        }
        self.retire_files(0)?;
        let mut files = self.manifest.files.clone();
        files.retain(|(file, _)| self.needs(file));
        for mut sink in mem::take(&mut self.full) {
            files.push((Arc::clone(sink.file()), sink.sync()?));
        }
        files.sort_unstable_by_key(|(file, _)| file.number());
        let has_frontier = self.identity.is_frontier_only && !self.is_complete;
        let manifest = Manifest {
            starts: self.manifest.starts,
            layers: self.layers,
            is_complete: self.is_complete,
            journal: self.journal.sync()?.unwrap_or(self.manifest.journal),
            files,
            frontier: has_frontier.then(|| self.last.clone()),
        };
        // If the commit fails, either manifest may be the one that counts, so both keep their files.
        manifest.files.iter().for_each(|(file, _)| file.set_kept(true));
        manifest.write(&self.folder, &self.identity)?;
        // Those that are no longer kept delete themselves, as `old` is dropped.
        let old = mem::replace(&mut self.manifest, manifest);
        old.files.iter().for_each(|(file, _)| file.set_kept(self.needs(file)));
        self.uncommitted_states = 0;
        Ok(())
    }

    fn reach(&mut self, layer: Arc<Run<W>>) {
        self.layers += u64::from(layer.states > 0);
        self.states += layer.states;
        self.last.swap(0, 1);
        self.last[1] = layer;
    }

    /// Takes the files of at least `bytes` from the workers, and deletes those that are not needed.
    fn retire_files(&mut self, bytes: u64) -> Result<(), Stop> {
        let mut full = mem::take(&mut self.full);
        for outlet in &mut self.outlets {
            if let Some(mut sink) = outlet.sink.take_if(|sink| sink.end() >= bytes) {
                // A limit may have stopped a layer halfway.
                full.extend(sink.retire()?.then_some(sink));
            }
        }
        full.retain(|sink| self.needs(sink.file()));
        self.full = full;
        Ok(())
    }

    fn needs(&self, file: &DataFile) -> bool {
        let is_in_frontier = || self.last.iter().any(|run| run.lies_in(file.number()));
        !self.identity.is_frontier_only || !self.is_complete && is_in_frontier()
    }
}
