//! The file that says which search a folder holds, and what of it is committed.

use std::path::Path;
use std::sync::Arc;

use twox_hash::XxHash64;

use super::directory::Folder;
use super::errors::{Act, damaged, file_error};
use super::file::{DataFile, Digest, FRAME_BYTES, header, strip_header};
use super::name::Name;
use crate::error::{ErrorKind, Stop};
use crate::store::sorted::blocks::{
    SHARDS, Volume, put_number, take_byte, take_flag, take_number, take_u64,
};
use crate::store::sorted::runs::{RecordFormat, Run, Segment, name_of_format};

/// Far more than any search writes. It keeps a wrong file from filling the memory.
const MAX_BYTES: usize = 64 << 20;

/// What must stay the same from one query on a folder to the next, besides the starts.
#[derive(Debug)]
pub(super) struct Identity {
    pub(super) label: Box<str>,
    /// 0 for byte strings.
    pub(super) word_bytes: u8,
    pub(super) is_frontier_only: bool,
}

impl Identity {
    fn put(&self, out: &mut Vec<u8>) {
        out.extend([self.word_bytes, self.is_frontier_only.into()]);
        put_number(out, self.label.len() as u64);
        out.extend(self.label.bytes());
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        let (word_bytes, is_frontier_only) = (take_byte(bytes)?, take_flag(bytes)?);
        let length = usize::try_from(take_number::<u64>(bytes)?).ok()?;
        let label = str::from_utf8(bytes.split_off(..length)?).ok()?.into();
        Some(Self { label, word_bytes, is_frontier_only })
    }

    /// Describes this search by the first way in which it is not `ours`.
    fn differs_from(&self, ours: &Self) -> Option<String> {
        if self.label != ours.label {
            Some(format!("labelled {:?}, not {:?}", self.label, ours.label))
        } else if self.word_bytes != ours.word_bytes {
            Some(format!(
                "of {}, not {}",
                name_of_format(self.word_bytes),
                name_of_format(ours.word_bytes)
            ))
        } else if self.is_frontier_only != ours.is_frontier_only {
            let with = if self.is_frontier_only { "with" } else { "without" };
            Some(format!("{with} `frontier_only`"))
        } else {
            None
        }
    }
}

#[derive(Debug)]
pub(super) struct Manifest<F: RecordFormat> {
    /// The checksum of layer 0.
    pub(super) starts: u64,
    pub(super) layers: u64,
    /// Whether the layer after those is empty.
    pub(super) is_complete: bool,
    /// Of no bytes, if there is no journal yet.
    pub(super) journal: Digest,
    /// In order of number.
    pub(super) files: Vec<(Arc<DataFile>, Digest)>,
    /// Under `frontier_only`, the last two layers, of which the journal has only the sizes.
    pub(super) frontier: Option<[Arc<Run<F>>; 2]>,
    /// In a cluster, a random number that the folders of all its processes have.
    pub(super) run: Option<u64>,
}

impl<F: RecordFormat> Manifest<F> {
    pub(super) fn empty() -> Self {
        let (journal, files) = (Digest::default(), Vec::new());
        Self { starts: 0, layers: 0, is_complete: false, journal, files, frontier: None, run: None }
    }

    /// A number above 0 that grows with each commit, and the run.
    pub(super) fn stamp(&self) -> [u64; 2] {
        [1 + self.layers + u64::from(self.is_complete), self.run.unwrap_or(0)]
    }

    pub(super) fn file(&self, number: u64) -> Option<&(Arc<DataFile>, Digest)> {
        self.files.get(self.files.binary_search_by_key(&number, |(file, _)| file.number()).ok()?)
    }

    pub(super) fn encode(&self, identity: &Identity) -> Result<Vec<u8>, Stop> {
        let mut out: Vec<u8> = header().collect();
        // All but the frontier, which is a few kilobytes at most.
        out.try_reserve_exact(128 + identity.label.len() + 28 * self.files.len())?;
        identity.put(&mut out);
        out.extend(self.starts.to_le_bytes());
        put_number(&mut out, self.layers);
        out.push(self.is_complete.into());
        put_digest(&mut out, self.journal);
        put_number(&mut out, self.files.len() as u64);
        for (file, digest) in &self.files {
            put_number(&mut out, file.number());
            put_digest(&mut out, *digest);
        }
        out.push(self.frontier.is_some().into());
        self.frontier.iter().flatten().for_each(|layer| put_layer(layer, &mut out));
        out.extend(self.run.iter().flat_map(|run| run.to_le_bytes()));
        out.extend(XxHash64::oneshot(0, &out).to_le_bytes());
        Ok(out)
    }

    /// Reads the manifest of this name, if there is one, and makes sure that it is for this search.
    pub(super) fn read(
        folder: &Arc<Folder>,
        name: Name,
        identity: &Identity,
    ) -> Result<Option<Self>, Stop> {
        if !folder.attempt(Act::Read, name, Path::try_exists)? {
            return Ok(None);
        }
        let (all, path) = (folder.read(name, MAX_BYTES)?, folder.path_of(name));
        let broken = || damaged(&path, "is truncated or altered");
        // The version comes first, since a later one may be checksummed in another way.
        let rest = strip_header(&all, &path)?.ok_or_else(broken)?;
        let (mut body, &checksum) = rest.split_last_chunk().ok_or_else(broken)?;
        if u64::from_le_bytes(checksum) != XxHash64::oneshot(0, &all[..all.len() - 8]) {
            return Err(broken());
        }
        if let Some(how) = Identity::take(&mut body).ok_or_else(broken)?.differs_from(identity) {
            return Err(mismatch(&path, &how));
        }
        let mut manifest = Self::empty();
        // An entry takes at least ten bytes.
        manifest.files.try_reserve_exact(body.len() / 10)?;
        manifest.take(&mut body, folder).ok_or_else(broken)?;
        Ok(Some(manifest))
    }

    /// Fills an empty manifest from the fields that follow the identity.
    fn take(&mut self, bytes: &mut &[u8], folder: &Arc<Folder>) -> Option<()> {
        (self.starts, self.layers) = (take_u64(bytes)?, take_number(bytes)?);
        (self.is_complete, self.journal) = (take_flag(bytes)?, take_digest(bytes)?);
        for _ in 0..take_number::<u64>(bytes)? {
            let file = DataFile::new(folder, Name::States(take_number(bytes)?), true);
            self.files.push((file, take_digest(bytes)?));
        }
        if take_flag(bytes)? {
            self.frontier =
                Some([take_layer(bytes, self)?, take_layer(bytes, self)?].map(Arc::new));
        }
        self.run = take_u64(bytes);
        (bytes.is_empty() && self.layers <= self.journal.bytes / FRAME_BYTES as u64).then_some(())
    }
}

/// The error for a folder that holds another search, which `how` describes.
pub(super) fn mismatch(file: &Path, how: &str) -> Stop {
    let problem = format!("the folder holds a search {how}; give this one a folder of its own");
    file_error(ErrorKind::FolderMismatch, file, problem)
}

fn put_digest(out: &mut Vec<u8>, digest: Digest) {
    put_number(out, digest.bytes);
    out.extend(digest.checksum.to_le_bytes());
}

fn take_digest(bytes: &mut &[u8]) -> Option<Digest> {
    Some(Digest { bytes: take_number(bytes)?, checksum: take_u64(bytes)? })
}

pub(super) fn put_layer<F: RecordFormat>(layer: &Run<F>, out: &mut Vec<u8>) {
    put_number(out, layer.states);
    out.push(layer.iter().count() as u8);
    for (shard, segment) in layer.iter() {
        out.push(shard as u8);
        match segment {
            Segment::Inline(items) => {
                out.push(0);
                F::put_inline(items, out);
            }
            Segment::Stored { volume, range, .. } => {
                for number in [volume.number(), range.start, range.end - range.start] {
                    put_number(out, number);
                }
            }
        }
    }
}

/// Undoes [`put_layer`], for a layer that lies in the files of `manifest`.
pub(super) fn take_layer<F: RecordFormat>(
    bytes: &mut &[u8],
    manifest: &Manifest<F>,
) -> Option<Run<F>> {
    let (mut layer, mut shards) = (Run::of_size(take_number(bytes)?), 0..SHARDS);
    for _ in 0..take_byte(bytes)? {
        let shard = take_byte(bytes).map(usize::from).filter(|shard| shards.contains(shard))?;
        shards.start = shard + 1;
        let segment = match take_number(bytes)? {
            0 => Segment::Inline(F::take_inline(bytes)?),
            number => {
                let start: u64 = take_number(bytes)?;
                let (file, digest) = manifest.file(number)?;
                let end =
                    start.checked_add(take_number(bytes)?).filter(|&it| it <= digest.bytes)?;
                Segment::Stored { volume: Arc::clone(file) as _, range: start..end, index: None }
            }
        };
        layer.push(shard, segment);
    }
    Some(layer)
}
