//! The layers of a search in its folder: those that earlier queries committed, and then new ones.

use std::hash::Hasher;
use std::mem;
use std::sync::Arc;

use twox_hash::XxHash64;

use super::directory::Folder;
use super::errors::damaged;
use super::file::DataFile;
use super::journal::{Journal, read_layer};
use super::manifest::{Identity, Manifest, mismatch};
use super::name::{Name, Side, names_in};
use super::part::catch_up;
use super::reader::FileReader;
use super::writer::{FileWriter, LazyFile};
use crate::error::Stop;
use crate::limits::{List, Meter, Thresholds};
use crate::raw::lock;
use crate::store::sorted::blocks::{BlockReader, BlockWriter, Scratch, Volume};
use crate::store::sorted::pipeline::{Home, LayerVisitor, Order, Peers};
use crate::store::sorted::runs::{RecordFormat, Run, Segment};

/// A commit is due when the states since the last one reach an eighth of all, but the threshold at
/// least and this at most. So syncs grow with the logarithm of the states, and never with the layers.
const MAX_COMMIT: u64 = 1 << 26;

/// No folder holds more states, and sums of such counts cannot overflow.
const MAX_STATES: u64 = 1 << 60;

const VERIFY_BYTES: u64 = 128 << 10;

#[derive(Debug)]
pub(super) struct Archive<F: RecordFormat> {
    side: Option<Side>,
    folder: Arc<Folder>,
    identity: Identity,
    peers: Arc<dyn Peers<F>>,
    /// Why the other processes did not join a commit. Some may have made it, so nothing may change.
    in_doubt: Option<Stop>,
    thresholds: &'static Thresholds,
    /// As last committed. It is not in the folder while `is_new`.
    manifest: Manifest<F>,
    is_new: bool,
    starts: XxHash64,
    journal: Journal,
    /// The records of the committed layers that this query has yet to reach.
    unloaded: FileReader,
    /// The layers that this query has reached, and their states.
    layers: u64,
    states: u64,
    uncommitted_states: u64,
    is_complete: bool,
    /// The layer before the newest, and the newest.
    last: [Arc<Run<F>>; 2],
    /// Where workers write new layers.
    outputs: Vec<LazyFile>,
    /// Uncommitted files that will get no more layers.
    full: Vec<FileWriter>,
}

impl<F: RecordFormat> Archive<F> {
    /// Verifies all that is committed, and deletes what is not.
    pub(super) fn open(
        folder: Folder,
        identity: Identity,
        side: Option<Side>,
        peers: &Arc<dyn Peers<F>>,
        meter: &Meter<'_>,
    ) -> Result<Self, Stop> {
        let folder = Arc::new(folder);
        let found = Manifest::read(&folder, Name::Manifest, &identity)?;
        if found.as_ref().is_some_and(|it| it.run.is_some() == peers.is_alone()) {
            let how = "by another number of processes";
            return Err(mismatch(&folder.path_of(Name::Manifest), how));
        }
        let mut names = names_in(&folder.path)?;
        if let Some(&side) = names.iter().find(|name| matches!(name, Name::Side(_))) {
            return Err(mismatch(&folder.path_of(side), "that is bidirectional"));
        }
        if found.is_none()
            && names.iter().any(|name| matches!(name, Name::Journal | Name::States(_)))
        {
            return Err(damaged(&folder.path_of(Name::Manifest), "is missing"));
        }
        let (mut is_new, mut manifest) = (found.is_none(), found.unwrap_or_else(Manifest::empty));
        if !peers.is_alone() {
            (is_new, manifest) = catch_up(&folder, &identity, is_new, manifest, &**peers)?;
            names = names_in(&folder.path)?;
        }
        let (journal, has_journal) = (Journal::new(&folder), manifest.journal.bytes > 0);
        if has_journal {
            journal.file.verify(manifest.journal, VERIFY_BYTES, |_| meter.poll())?;
        }
        for (file, digest) in &manifest.files {
            file.verify(*digest, VERIFY_BYTES, |_| meter.poll())?;
        }
        *lock(&folder.last_number) = manifest.files.last().map_or(0, |(file, _)| file.number());
        names.retain(|name| match *name {
            Name::Lock | Name::Manifest | Name::Side(_) => false,
            Name::Journal => !has_journal,
            Name::States(number) => manifest.file(number).is_none(),
            Name::NewManifest | Name::Scratch(_) => true,
        });
        folder.delete_leftovers(&names)?;

        Ok(Self {
            unloaded: journal.records(manifest.journal),
            is_complete: manifest.is_complete,
            thresholds: meter.thresholds,
            peers: Arc::clone(peers),
            in_doubt: None,
            side,
            folder,
            identity,
            manifest,
            is_new,
            starts: XxHash64::default(),
            journal,
            layers: 0,
            states: 0,
            uncommitted_states: 0,
            last: [(); 2].map(|()| Arc::new(Run::of_size(0))),
            outputs: Vec::new(),
            full: Vec::new(),
        })
    }

    fn reach(&mut self, layer: Arc<Run<F>>) {
        self.layers += u64::from(layer.states > 0);
        self.states += layer.states;
        self.last.swap(0, 1);
        self.last[1] = layer;
    }

    /// Takes the files of at least `bytes` from the workers, and deletes those that are not needed.
    fn retire_files(&mut self, bytes: u64) -> Result<(), Stop> {
        self.full.try_reserve(self.outputs.iter().flat_map(|output| &output.writer).count())?;
        let mut full = mem::take(&mut self.full);
        for output in &mut self.outputs {
            if let Some(mut writer) = output.writer.take_if(|writer| writer.end() >= bytes) {
                // A limit may have stopped a layer halfway.
                full.extend(writer.truncate_to_mark()?.then_some(writer));
            }
        }
        full.retain(|writer| self.needs(&writer.file));
        self.full = full;
        Ok(())
    }

    /// Makes `bytes`, which encode a manifest of this `stamp`, the folder's manifest.
    fn replace_manifest(&mut self, bytes: &[u8], stamp: [u64; 2]) -> Result<(), Stop> {
        self.folder.write_new_manifest(bytes)?;
        self.peers.agree_on_commit(stamp).inspect_err(|stop| self.in_doubt = Some(stop.clone()))?;
        self.folder.adopt_new_manifest()
    }

    fn needs(&self, file: &DataFile) -> bool {
        let mut frontier = self.last.iter().flat_map(|layer| layer.iter());
        let is_in_file = |(_, segment): (_, &Segment<F>)| match segment {
            Segment::Inline(_) => false,
            Segment::Stored { volume, .. } => volume.number() == file.number(),
        };
        !self.identity.is_frontier_only || !self.is_complete && frontier.any(is_in_file)
    }
}

impl<F: RecordFormat> Home<F> for Archive<F> {
    fn scratch(&self) -> Arc<dyn Scratch> {
        Arc::clone(&self.folder) as _
    }

    fn note_starts(&mut self, bytes: &[u8]) {
        self.starts.write(bytes);
    }

    fn check_starts(&mut self, witness: &F::Witness) -> Result<(), Stop> {
        // Version 0.2.0 left the names out of the checksum, and its folders must still open.
        let without_names = self.starts.finish();
        F::names(witness).into_iter().for_each(|names| self.starts.write(&names.to_le_bytes()));
        if mem::take(&mut self.is_new) {
            // A manifest comes before any layer, so that layers without one are known as damage.
            self.manifest.starts = self.starts.finish();
            self.replace_manifest(&self.manifest.encode(&self.identity)?, self.manifest.stamp())
        } else if [self.starts.finish(), without_names].contains(&self.manifest.starts) {
            Ok(())
        } else {
            let is_goals = self.side == Some(Side::Goals);
            let how = if is_goals { "towards other goals" } else { "from other starts" };
            let or = if F::WORD_BYTES == 0 { ", or of another type of state" } else { "" };
            Err(mismatch(&self.folder.path_of(Name::Manifest), &format!("{how}{or}")))
        }
    }

    fn has_next_layer(&self) -> bool {
        self.layers < self.manifest.layers || self.is_complete
    }

    fn load_layer(&mut self) -> Result<(), Stop> {
        let layer = if self.layers < self.manifest.layers {
            let recorded = Arc::new(read_layer(&mut self.unloaded, &self.manifest)?);
            match (&self.manifest.frontier, self.manifest.layers - self.layers) {
                (Some([_, last]), 1) => Arc::clone(last),
                (Some([previous, _]), 2) => Arc::clone(previous),
                _ => recorded,
            }
        } else {
            Arc::new(Run::of_size(0))
        };
        if layer.states > MAX_STATES.saturating_sub(self.states) {
            return Err(self.unloaded.malformed());
        }
        self.reach(layer);
        Ok(())
    }

    fn made_by_other_rules(&self) -> Stop {
        let how = "whose layers do not agree with the moves, so the rules have changed since";
        mismatch(&self.folder.path_of(Name::Manifest), how)
    }

    fn writers(&mut self, count: usize, buffer_bytes: usize) -> Vec<&mut dyn BlockWriter> {
        while self.outputs.len() < count {
            self.outputs.push(LazyFile::new(Arc::clone(&self.folder), Name::States, buffer_bytes));
        }
        self.outputs[..count].iter_mut().map(|output| output as _).collect()
    }

    fn add_layer(&mut self, layer: Run<F>) -> Result<(), Stop> {
        match (layer.states, self.identity.is_frontier_only) {
            (0, _) => self.is_complete = true,
            (_, false) => self.journal.add(&layer, self.manifest.journal)?,
            (states, true) => {
                self.journal.add(&Run::<F>::of_size(states), self.manifest.journal)?
            }
        }
        self.outputs.iter_mut().flat_map(|output| &mut output.writer).for_each(FileWriter::mark);
        self.uncommitted_states += layer.states;
        self.reach(Arc::new(layer));
        if self.identity.is_frontier_only {
            self.retire_files(self.thresholds.full_file)?;
        }
        let is_due =
            self.uncommitted_states >= (self.states / 8).clamp(self.thresholds.commit, MAX_COMMIT);
        if is_due { self.commit() } else { Ok(()) }
    }

    fn last_layers(&self) -> &[Arc<Run<F>>; 2] {
        &self.last
    }

    fn earlier_layers(
        &mut self,
        order: Order,
        meter: &mut Meter<'_>,
        visit: &mut LayerVisitor<'_, F>,
    ) -> Result<(), Stop> {
        // Only committed records can be read.
        if self.layers > self.manifest.layers + 1 {
            self.commit()?;
        }
        let (mut records, mut offsets) =
            (self.journal.records(self.manifest.journal), List::default());
        for _ in 1..self.layers {
            meter.poll()?;
            if order == Order::OldestFirst {
                visit(&read_layer(&mut records, &self.manifest)?, meter)?;
            } else {
                offsets.add(records.offset(), meter)?;
                records.advance()?;
            }
        }
        offsets.iter().rev().try_for_each(|&offset| {
            records.seek(offset);
            visit(&read_layer(&mut records, &self.manifest)?, meter)
        })
    }

    /// The layers then survive a loss of power too.
    fn commit(&mut self) -> Result<(), Stop> {
        self.in_doubt.clone().map_or(Ok(()), Err)?;
        if self.uncommitted_states == 0 && self.is_complete == self.manifest.is_complete {
            return Ok(());
        }
        self.retire_files(0)?;
        let mut files = Vec::new();
        files.try_reserve_exact(self.manifest.files.len() + self.full.len())?;
        files.extend(self.manifest.files.iter().filter(|(file, _)| self.needs(file)).cloned());
        for writer in &mut self.full {
            files.push((Arc::clone(&writer.file), writer.sync()?));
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
            run: self.manifest.run,
        };
        // Running out of memory up to here leaves a state that can still be committed.
        let bytes = manifest.encode(&self.identity)?;
        self.full.clear();
        // If the commit fails, either manifest may be the one that counts, so both keep their files.
        manifest.files.iter().for_each(|(file, _)| file.set_kept(true));
        self.replace_manifest(&bytes, manifest.stamp())?;
        // Those that are no longer kept delete themselves, as `old` is dropped.
        let old = mem::replace(&mut self.manifest, manifest);
        old.files.iter().for_each(|(file, _)| file.set_kept(self.needs(file)));
        self.uncommitted_states = 0;
        Ok(())
    }
}
