//! The one system call on files that the standard library lacks.

use std::ffi::c_int;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;

// SAFETY: this is its signature in POSIX. It reads no memory, and fails on a number that is no descriptor.
unsafe extern "C" {
    safe fn fsync(descriptor: c_int) -> c_int;
}

pub(crate) fn plain_fsync(file: &File) -> io::Result<()> {
    if fsync(file.as_raw_fd()) == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
