//! Looking into a folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// The bytes of each file, by name.
pub type Contents = BTreeMap<String, Vec<u8>>;

pub fn contents(folder: impl AsRef<Path>) -> Contents {
    let files = fs::read_dir(folder).unwrap().map(Result::unwrap);
    files.map(|it| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap())).collect()
}

pub fn fill(folder: impl AsRef<Path>, contents: &Contents) {
    contents.iter().for_each(|(name, bytes)| fs::write(folder.as_ref().join(name), bytes).unwrap());
}

pub fn bytes_in(folder: impl AsRef<Path>) -> u64 {
    fs::read_dir(folder).unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum()
}
