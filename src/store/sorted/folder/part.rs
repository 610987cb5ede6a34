//! Keeps the folders of a cluster's processes at one commit, by two phases.
//!
//! Each process writes its new manifest beside the old, and renames it only once all have written
//! theirs. So if any folder has a commit, every other has it too, in one of its two manifests.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use super::directory::Folder;
use super::errors::file_error;
use super::manifest::{Identity, Manifest, mismatch};
use super::name::Name;
use crate::error::{ErrorKind, Stop};
use crate::store::sorted::pipeline::Peers;
use crate::store::sorted::runs::RecordFormat;

/// Takes the folder's manifest and whether that is new, and returns the same for the latest commit
/// that any process has made. No folder changes unless they all fit.
pub(super) fn catch_up<F: RecordFormat>(
    folder: &Arc<Folder>,
    identity: &Identity,
    is_new: bool,
    found: Manifest<F>,
    peers: &dyn Peers<F>,
) -> Result<(bool, Manifest<F>), Stop> {
    // A new folder proposes a run, in case all are new.
    let own = if is_new { [0, RandomState::new().hash_one(())] } else { found.stamp() };
    let stamps = peers.all_gather(own.map(u128::from))?;
    let stamps = Vec::from_iter(stamps.iter().map(|stamp| stamp.map(|it| it as u64)));
    let latest = stamps.iter().copied().fold(own, Ord::max);
    if latest[0] == 0 {
        return Ok((true, Manifest { run: Some(latest[1]), ..found }));
    }
    let run = if is_new { latest[1] } else { own[1] };
    if let Some(peer) = stamps.iter().position(|it| it[0] > 0 && it[1] != run) {
        let how = format!("from another run than that of process {peer}");
        return Err(mismatch(&folder.path_of(Name::Manifest), &how));
    }

    // A new manifest that cannot be read was cut short, so no process can have adopted its own.
    let new = || Manifest::read(folder, Name::NewManifest, identity).ok().flatten();
    let manifest =
        if own == latest { Some(found) } else { new().filter(|it| it.stamp() == latest) };
    let have_it = peers.all_gather([manifest.is_some().into(), 0])?;
    let behind = have_it.iter().position(|&it| it == [0, 0]);
    let (Some(manifest), None) = (manifest, behind) else {
        let problem = format!(
            "the folder of process {} is empty, or an older copy than the others; give each \
             process the folder that it had",
            behind.unwrap_or(peers.place().0)
        );
        return Err(file_error(ErrorKind::FolderMismatch, &folder.path, problem));
    };
    if own != latest {
        folder.adopt_new_manifest()?;
    }
    Ok((false, manifest))
}
