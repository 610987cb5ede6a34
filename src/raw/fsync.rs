//! Syncs a file, with the one system call on files that the standard library lacks.

use std::fs::File;
use std::io;

/// `EINVAL` or `ENOTSUP`. Apple's number for the second has no kind of its own, nor has its `ENOTTY`.
pub(crate) fn is_unsupported(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported)
        || cfg!(target_vendor = "apple") && matches!(error.raw_os_error(), Some(25 | 45))
}

/// Calls `sync`, which is [`File::sync_data`] or [`File::sync_all`]. On Apple's systems those ask for `F_FULLFSYNC`,
/// which a network share may refuse. A plain `fsync` then takes its place.
pub(crate) fn sync_file(file: &File, sync: fn(&File) -> io::Result<()>) -> io::Result<()> {
    match sync(file) {
        #[cfg(unix)]
        Err(error) if is_unsupported(&error) => plain_fsync(file),
        synced => synced,
    }
}

#[cfg(unix)]
fn plain_fsync(file: &File) -> io::Result<()> {
    use std::ffi::c_int;
    use std::os::fd::AsRawFd;

    // SAFETY: this is its signature in POSIX. It reads no memory, and fails on a number that is no descriptor.
    unsafe extern "C" {
        safe fn fsync(descriptor: c_int) -> c_int;
    }

    if fsync(file.as_raw_fd()) == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_an_unsupported_sync_gives_way_to_a_plain_one() {
        let file = &tempfile::tempfile().unwrap();
        sync_file(file, |_| Err(io::ErrorKind::Unsupported.into())).unwrap();
        let error = sync_file(file, |_| Err(io::ErrorKind::StorageFull.into())).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::StorageFull);
    }
}
