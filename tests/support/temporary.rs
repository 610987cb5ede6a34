//! Folders that delete themselves.

use tempfile::TempDir;

/// In memory where the system offers that, since the tests sync tens of thousands of times.
pub fn temporary() -> TempDir {
    tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap()
}
