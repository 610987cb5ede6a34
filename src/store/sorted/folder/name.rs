//! The names of a folder's files.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use super::errors::{Act, not_ours};
use crate::error::Stop;

/// What file browsers, git and file systems put into any folder: whole names, and their beginnings.
const IGNORED_PREFIXES: [&str; 2] = ["._", ".nfs"];
const IGNORED: [&str; 6] =
    [".DS_Store", "Thumbs.db", "desktop.ini", ".directory", ".gitkeep", "lost+found"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Starts,
    Goals,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Name {
    Lock,
    Manifest,
    NewManifest,
    Journal,
    States(u64),
    Scratch(u64),
    /// A folder of its own, for one side of a bidirectional search.
    Side(Side),
}

impl Name {
    fn parse(text: &str) -> Option<Self> {
        let number = text.split('.').nth(1)?.parse().unwrap_or(1).max(1);
        let numbered = [Self::States(number), Self::Scratch(number)];
        let fixed = [Self::Lock, Self::Manifest, Self::NewManifest, Self::Journal];
        let sides = [Side::Starts, Side::Goals].map(Self::Side);
        numbered.into_iter().chain(fixed).chain(sides).find(|name| name.to_string() == text)
    }

    /// The number in the name, or 0 for the journal.
    pub(super) fn number(self) -> u64 {
        match self {
            Self::States(number) | Self::Scratch(number) => number,
            _ => 0,
        }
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
            Self::Side(Side::Starts) => f.write_str("statewave.starts"),
            Self::Side(Side::Goals) => f.write_str("statewave.goals"),
        }
    }
}

/// The store's files in `folder`, which may be links to files. It is an error if there is any other
/// that is not ignored.
pub(super) fn names_in(folder: &Path) -> Result<Vec<Name>, Stop> {
    let (unreadable, mut names) = (|error| Act::Read.failed(folder, &error), Vec::new());
    for entry in fs::read_dir(folder).map_err(unreadable)? {
        let path = entry.map_err(unreadable)?.path();
        let text = path.file_name().unwrap_or_default().to_string_lossy();
        if IGNORED_PREFIXES.iter().any(|it| text.starts_with(it))
            || IGNORED.iter().any(|it| it.eq_ignore_ascii_case(&text))
        {
            continue;
        }
        // A link that leads nowhere is reported later, as a missing file.
        let fits = |name: &Name, it: fs::Metadata| match name {
            Name::Side(_) => it.is_dir(),
            _ => it.is_file(),
        };
        let name =
            Name::parse(&text).filter(|name| path.metadata().ok().is_none_or(|it| fits(name, it)));
        names.try_reserve(1)?;
        names.push(name.ok_or_else(|| not_ours(&path))?);
    }
    Ok(names)
}
