//! A table of distances as a file, which `docs/disk-format.md` describes.

use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::Hasher;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::iter;
use std::path::{self, Path, PathBuf};

use twox_hash::XxHash64;

use super::Distances;
use super::verify::Firsts;
use crate::answer::starts::Origin;
use crate::counts::Layers;
use crate::error::{Error, ErrorKind, Stop};
use crate::limits::{List, Meter, unlimited};
use crate::raw::sync_file;
use crate::state::Ranked;
use crate::store::Cells;

const MAGIC: &[u8; 12] = b"\x89distances\r\n";
const VERSION: u32 = 1;

/// The fields of the header, each a `u64`.
const FIELDS: usize = 5;

/// The bytes that are read or written at a time, and checksummed while they are still in cache.
const CHUNK_BYTES: usize = 256 << 10;

impl<S> Distances<S> {
    /// Writes the table to `file`. That is replaced in one step, once the new one is on the disk. On
    /// Unix it keeps its permissions. A symbolic link is followed.
    ///
    /// The label stands for the rules and the starts, which the file does not hold, so change it
    /// whenever those, `canonical` or `rank` change. The file is the same on every machine.
    /// [`load`](Self::load) has an example.
    ///
    /// # Errors
    ///
    /// [`DiskFull`](ErrorKind::DiskFull) or [`Io`](ErrorKind::Io). An earlier file stays as it was, and no
    /// other is left behind.
    pub fn save(&self, file: impl AsRef<Path>, label: impl AsRef<str>) -> Result<(), Error> {
        let file = file.as_ref();
        replace(file, |out| self.write(out, label.as_ref())).map_err(|error| {
            let is_full =
                matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded);
            let kind = if is_full { ErrorKind::DiskFull } else { ErrorKind::Io };
            Error::new(Stop::failed(kind, Some(file), format!("cannot save it: {error}")), None)
        })
    }

    /// Reads what [`save`](Self::save) has written, and tests it against the moves under `rules`: all
    /// of a table of up to 2^22 states, which takes longer than building it, and a sample from every layer of
    /// a larger one.
    ///
    /// ```
    /// use statewave::puzzles::ToyGrid;
    /// use statewave::{Distances, Search};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let file = folder.path().join("toys.distances");
    /// if !file.try_exists()? {
    ///     let built = Search::new(&()).ranked().distances([ToyGrid::from_bits(0x00ff)])?;
    ///     built.save(&file, "eight toys, v1")?;
    /// }
    /// let table = Distances::<ToyGrid>::load(&file, "eight toys, v1", &())?;
    /// assert_eq!(table.layers().total(), 12_870);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Each names [the file](Error::file).
    ///
    /// - [`FolderMismatch`](ErrorKind::FolderMismatch): it is no table, or has another label, or
    ///   another size than the space under `rules`, or does not agree with the moves.
    /// - [`FolderDamaged`](ErrorKind::FolderDamaged): it is truncated or altered.
    /// - [`FolderTooNew`](ErrorKind::FolderTooNew): it is in a later format.
    /// - [`Io`](ErrorKind::Io): it is missing, or cannot be read.
    pub fn load<Rules: ?Sized>(
        file: impl AsRef<Path>,
        label: impl AsRef<str>,
        rules: &Rules,
    ) -> Result<Self, Error>
    where
        S: Ranked<Rules>,
    {
        let (file, size) = (file.as_ref(), S::size(rules));
        unlimited(|meter| {
            let (table, firsts) = read(file, label.as_ref(), size, meter)?;
            let problem = "the table does not agree with the moves, so the rules have changed since \
                           it was saved; build it again";
            match table.agrees_with(rules, &firsts, meter)? {
                true => Ok(table),
                false => Err(Stop::failed(ErrorKind::FolderMismatch, Some(file), problem)),
            }
        })
    }

    fn write(&self, out: &mut dyn Write, label: &str) -> io::Result<()> {
        let mut out = Summed { inner: out, sum: XxHash64::default() };
        let Layers { sizes, is_complete } = &self.layers;
        let is_backwards = matches!(self.origin, Origin::Goals);
        let fields: [u64; FIELDS] = [
            self.size,
            sizes.len() as u64,
            label.len() as u64,
            (*is_complete).into(),
            is_backwards.into(),
        ];
        out.put(MAGIC)?;
        out.put(&VERSION.to_le_bytes())?;
        fields.iter().try_for_each(|field| out.put(&field.to_le_bytes()))?;
        out.put(label.as_bytes())?;
        out.put(&out.sum.finish().to_le_bytes())?;
        sizes.iter().try_for_each(|size| out.put(&size.to_le_bytes()))?;
        let bytes = Cells::bytes_for(self.size, self.cells.bits()).expect("they are in memory");
        self.cells.bytes()[..bytes].chunks(CHUNK_BYTES).try_for_each(|chunk| out.put(chunk))?;
        out.put(&out.sum.finish().to_le_bytes())
    }
}

/// Has `write` fill a new file, which then takes the place of `file`.
fn replace(file: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    // Renaming would replace a link itself, and `canonicalize` fails on one whose target is
    // yet to be made. Linux gives up after 40 links too.
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let target = iter::successors(Some(file.to_owned()), follow).take(41).last();
    let target = path::absolute(
        target.filter(|it| !it.is_symlink()).ok_or(io::Error::other("too many links"))?,
    )?;
    let (folder, name) =
        target.parent().zip(target.file_name()).ok_or(io::ErrorKind::IsADirectory)?;

    // The new file is deleted when it is dropped. It is made as any other is, and not for its owner alone.
    let prefix = OsString::from_iter([".".as_ref(), name, ".".as_ref()]);
    let new =
        tempfile::Builder::new().prefix(&prefix).make_in(folder, |path| File::create_new(path))?;
    #[cfg(unix)]
    if let Ok(old) = target.metadata() {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away.
        _ = fchown(&new, Some(old.uid()), Some(old.gid()));
        new.as_file().set_permissions(old.permissions())?;
    }
    let mut out = BufWriter::new(new.as_file());
    write(&mut out)?;
    sync_file(out.into_inner()?, File::sync_all)?;
    new.persist(&target)?;
    // The file has been replaced, so nothing from here on is an error. Some systems refuse to sync a folder.
    _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// A stream, and the checksum of what has passed.
struct Summed<T> {
    inner: T,
    sum: XxHash64,
}

impl Summed<&mut dyn Write> {
    fn put(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.sum.write(bytes);
        self.inner.write_all(bytes)
    }
}

impl Summed<BufReader<File>> {
    fn fill(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        self.inner.read_exact(bytes).map(|()| self.sum.write(bytes))
    }

    fn take<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.fill(&mut bytes).map(|()| bytes)
    }

    /// Whether the checksum of all so far comes next.
    fn is_intact(&mut self) -> io::Result<bool> {
        Ok(self.sum.finish().to_le_bytes() == self.take()?)
    }
}

/// The most bytes of another label that a message shows.
const SHOWN_BYTES: usize = 200;

fn read<S>(
    file: &Path,
    label: &str,
    size: u64,
    meter: &mut Meter<'_>,
) -> Result<(Distances<S>, Firsts), Stop> {
    let refuse = |kind, problem: String| Stop::failed(kind, Some(file), problem);
    let damaged = || {
        refuse(ErrorKind::FolderDamaged, "the table is truncated or altered; build it again".into())
    };
    let failed = |error: io::Error| match error.kind() {
        io::ErrorKind::UnexpectedEof => damaged(),
        _ => refuse(ErrorKind::Io, format!("cannot read it: {error}")),
    };
    let opened = File::open(file).map_err(failed)?;
    let length = opened.metadata().map_err(failed)?.len();
    let mut input = Summed { inner: BufReader::new(opened), sum: XxHash64::default() };
    let magic = input.take().map_err(failed)?;
    if magic == [0; _] {
        // A loss of power can leave zeros in place of a file's contents.
        return Err(damaged());
    } else if magic != *MAGIC {
        return Err(refuse(ErrorKind::FolderMismatch, "this is not a table of distances".into()));
    }
    // The version comes first, since a later one may be checksummed in another way.
    if let version @ 2.. = u32::from_le_bytes(input.take().map_err(failed)?) {
        let problem = format!(
            "the table is in format {version}, and this program reads {VERSION}; upgrade statewave"
        );
        return Err(refuse(ErrorKind::FolderTooNew, problem));
    }
    let mut fields = [[0; 8]; FIELDS];
    input.fill(fields.as_flattened_mut()).map_err(failed)?;
    let [its_size, layers, label_bytes, is_complete, is_backwards] = fields.map(u64::from_le_bytes);

    // Nothing is allocated for more than the file holds.
    let bits = Cells::bits_for(layers);
    let cell_bytes = (u128::from(its_size) * u128::from(bits)).div_ceil(8);
    let fixed = (MAGIC.len() + 4 + 8 * FIELDS + 2 * 8) as u128;
    if fixed + u128::from(label_bytes) + 8 * u128::from(layers) + cell_bytes != length.into() {
        return Err(damaged());
    }
    let mut its_label = vec![0; label_bytes.min(label.len().max(SHOWN_BYTES) as u64) as usize];
    input.fill(&mut its_label).map_err(failed)?;
    let is_whole = its_label.len() as u64 == label_bytes;
    if is_whole && !input.is_intact().map_err(failed)? {
        return Err(damaged());
    } else if !is_whole || its_label != label.as_bytes() {
        let problem = format!(
            "the table is labelled {:?}, not {label:?}",
            String::from_utf8_lossy(&its_label)
        );
        return Err(refuse(ErrorKind::FolderMismatch, problem));
    } else if its_size != size {
        let problem = format!("the table is for {its_size} ranks, and these rules have {size}");
        return Err(refuse(ErrorKind::FolderMismatch, problem));
    }

    let mut sizes = List::default();
    for _ in 0..layers {
        sizes.add(u64::from_le_bytes(input.take().map_err(failed)?), meter)?;
    }
    let mut cells = Cells::new(size, bits, meter)?;
    let mut firsts = Firsts::of(sizes.len());
    for start in (0..cell_bytes as usize).step_by(CHUNK_BYTES) {
        let chunk = start..(start + CHUNK_BYTES).min(cell_bytes as usize);
        input.fill(&mut cells.bytes_mut()[chunk.clone()]).map_err(failed)?;
        firsts.look_in(&cells, chunk);
    }
    if !input.is_intact().map_err(failed)? {
        return Err(damaged());
    }
    let origin = if is_backwards == 0 { Origin::Starts } else { Origin::Goals };
    let layers = Layers::checked(sizes.into_vec(), is_complete != 0).map_err(|_| damaged())?;
    Ok((Distances::new(cells, size, layers, origin), firsts))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_leaves_the_old_file_and_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let file = &folder.path().join("table");
        let names =
            || Vec::from_iter(fs::read_dir(&folder).unwrap().map(|it| it.unwrap().file_name()));
        replace(file, |out| out.write_all(b"old")).unwrap();
        replace(file, |out| out.write_all(b"new").and(Err(io::ErrorKind::StorageFull.into())))
            .unwrap_err();
        assert_eq!((fs::read(file).unwrap(), names()), (b"old".to_vec(), vec!["table".into()]));

        // Here the very last step fails.
        replace(file, |_| fs::remove_file(file).and_then(|()| fs::create_dir(file))).unwrap_err();
        assert_eq!(names(), ["table"]);
    }
}
