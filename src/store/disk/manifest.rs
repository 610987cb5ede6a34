//! The file that says which search a folder holds, and what of it is committed.

use std::sync::Arc;

use twox_hash::XxHash64;

use super::bytes::{put_number, take_byte, take_flag, take_number, take_u64};
use super::folder::{DataFile, Folder, MAGIC, Name, Seal, VERSION, damaged, fault, header};
use super::run::Run;
use crate::error::{ErrorKind, Stop};
use crate::state::Word;

/// Far more than any search writes. It keeps a wrong file from filling the memory.
const MAX_BYTES: usize = 64 << 20;

/// What a query says of itself before it has given its starts.
#[derive(Clone, Debug)]
pub(super) struct Identity {
    pub(super) label: Arc<str>,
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

    /// Says how, if it does.
    fn differs_from(&self, ours: &Self) -> Option<String> {
        let bits = |it: &Self| 8 * u32::from(it.word_bytes);
        if self.label != ours.label {
            Some(format!("labelled {:?}, not {:?}", self.label, ours.label))
        } else if self.word_bytes != ours.word_bytes {
            Some(format!("of `u{}` words, not `u{}`", bits(self), bits(ours)))
        } else if self.is_frontier_only != ours.is_frontier_only {
            Some(format!(
                "{} `frontier_only`",
                if self.is_frontier_only { "with" } else { "without" }
            ))
        } else {
            None
        }
    }
}

#[derive(Debug)]
pub(super) struct Manifest<W> {
    /// A digest of layer 0.
    pub(super) starts: u64,
    pub(super) layers: u64,
    /// Whether the layer after those is empty.
    pub(super) is_complete: bool,
    /// Of no bytes, if there is no journal yet.
    pub(super) journal: Seal,
    /// In order of number.
    pub(super) files: Vec<(Arc<DataFile>, Seal)>,
    /// Under `frontier_only`, the last two layers, of which the journal has only the sizes.
    pub(super) frontier: Option<[Arc<Run<W>>; 2]>,
}

impl<W: Word> Manifest<W> {
    pub(super) fn empty() -> Self {
        let (journal, files) = (Seal::default(), Vec::new());
        Self { starts: 0, layers: 0, is_complete: false, journal, files, frontier: None }
    }

    pub(super) fn file(&self, number: u64) -> Option<Arc<DataFile>> {
        let at = self.files.binary_search_by_key(&number, |(file, _)| file.number()).ok()?;
        Some(Arc::clone(&self.files[at].0))
    }

    pub(super) fn write(&self, folder: &Folder, identity: &Identity) -> Result<(), Stop> {
        let mut out: Vec<u8> = header().collect();
        identity.put(&mut out);
        out.extend(self.starts.to_le_bytes());
        put_number(&mut out, self.layers);
        out.push(self.is_complete.into());
        put_seal(&mut out, self.journal);
        put_number(&mut out, self.files.len() as u64);
        for (file, seal) in &self.files {
            put_number(&mut out, file.number());
            put_seal(&mut out, *seal);
        }
        out.push(self.frontier.is_some().into());
        self.frontier.iter().flatten().for_each(|run| run.put(&mut out));
        out.extend(XxHash64::oneshot(0, &out).to_le_bytes());
        folder.commit(&out)
    }

    /// Reads the folder's manifest, if it has one, and makes sure that it is for this search.
    pub(super) fn read(folder: &Arc<Folder>, identity: &Identity) -> Result<Option<Self>, Stop> {
        if !folder.has(Name::Manifest)? {
            return Ok(None);
        }
        let (all, path) = (folder.read(Name::Manifest, MAX_BYTES)?, folder.path_of(Name::Manifest));
        let broken = || damaged(&path, "is truncated or altered");
        // The version comes first, since a later one may be checksummed in another way.
        let after_magic = all.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk);
        let (&version, rest) = after_magic.ok_or_else(broken)?;
        let version = u32::from_le_bytes(version);
        if version > VERSION {
            let problem = format!(
                "the folder has format {version}, and this statewave reads up to {VERSION}; upgrade it"
            );
            return Err(fault(ErrorKind::FolderTooNew, &path, problem));
        }
        let (mut body, &checksum) = rest.split_last_chunk().ok_or_else(broken)?;
        if u64::from_le_bytes(checksum) != XxHash64::oneshot(0, &all[..all.len() - 8]) {
            return Err(broken());
        }
        match Identity::take(&mut body).ok_or_else(broken)?.differs_from(identity) {
            Some(how) => Err(mismatch(folder, &how)),
            None => Self::take(&mut body, folder).map(Some).ok_or_else(broken),
        }
    }

    fn take(bytes: &mut &[u8], folder: &Arc<Folder>) -> Option<Self> {
        let mut manifest = Self {
            starts: take_u64(bytes)?,
            layers: take_number(bytes)?,
            is_complete: take_flag(bytes)?,
            journal: take_seal(bytes)?,
            ..Self::empty()
        };
        for _ in 0..take_number::<u64>(bytes)? {
            let file = DataFile::new(folder, Name::States(take_number(bytes)?), true);
            manifest.files.push((file, take_seal(bytes)?));
        }
        if take_flag(bytes)? {
            let mut take = || Run::take(bytes, |number| manifest.file(number)).map(Arc::new);
            manifest.frontier = Some([take()?, take()?]);
        }
        bytes.is_empty().then_some(manifest)
    }
}

/// The error for a folder that holds a search `how`.
pub(super) fn mismatch(folder: &Folder, how: &str) -> Stop {
    let problem = format!("the folder holds a search {how}; give this one a folder of its own");
    fault(ErrorKind::FolderMismatch, &folder.path_of(Name::Manifest), problem)
}

fn put_seal(out: &mut Vec<u8>, seal: Seal) {
    put_number(out, seal.bytes);
    out.extend(seal.checksum.to_le_bytes());
}

fn take_seal(bytes: &mut &[u8]) -> Option<Seal> {
    Some(Seal { bytes: take_number(bytes)?, checksum: take_u64(bytes)? })
}
