//! The names of a folder's files.

use std::fmt;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Name {
    Lock,
    Manifest,
    NewManifest,
    Journal,
    States(u64),
    Scratch(u64),
}

impl Name {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let number = text.split('.').nth(1)?.parse().unwrap_or(1).max(1);
        let numbered = [Self::States(number), Self::Scratch(number)];
        let fixed = [Self::Lock, Self::Manifest, Self::NewManifest, Self::Journal];
        numbered.into_iter().chain(fixed).find(|name| name.to_string() == text)
    }

    pub(super) fn within(self, folder: &Path) -> PathBuf {
        folder.join(self.to_string())
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lock => f.write_str("statewave.lock"),
            Self::Manifest => f.write_str("statewave.manifest"),
            Self::NewManifest => f.write_str("statewave.manifest.new"),
            Self::Journal => f.write_str("statewave.journal"),
            Self::States(number) => write!(f, "statewave.{number:08}.states"),
            Self::Scratch(number) => write!(f, "statewave.{number:08}.scratch"),
        }
    }
}
