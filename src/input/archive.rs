//! Reads the YAML and JSON files of a tar archive, one at a time. No name in it is ever used as a path.

use std::io::{self, Read};
use std::path::{Component, Path};

use tempfile::SpooledTempFile;

use super::discover::{Input, has_manifest_extension, is_foreign_folder};
use super::error::InputError;
use crate::source::{Intake, MOST_EXPANDED_BYTES, Source, past_limit};

const MOST_FILES: usize = 200_000;
/// A larger file waits in a temporary one that has no name.
const HELD_IN_MEMORY: usize = 4 << 20;

/// Hands each file to `read`, which gives back how long its text turned out to be.
pub(super) fn for_each_file(
    archive: &Input,
    bytes: Box<dyn Read + Send>,
    mut read: impl FnMut(&Input, Intake) -> Result<u64, InputError>,
) -> Result<(), InputError> {
    let unreadable = |cause| InputError::Unreadable { name: archive.name.clone(), cause };
    let (mut tar, mut files, mut total) = (tar::Archive::new(bytes), 0, 0);
    for entry in tar.entries().map_err(unreadable)? {
        let mut entry = entry.map_err(unreadable)?;
        let path = entry.path().map_err(unreadable)?.into_owned();
        if !entry.header().entry_type().is_file() || !is_wanted(&path) {
            continue;
        }
        files += 1;
        if files > MOST_FILES {
            return Err(unreadable(past_limit(&format!("it holds more than {MOST_FILES} YAML and JSON files"))));
        }
        if total + entry.size() > MOST_EXPANDED_BYTES {
            return Err(unreadable(past_limit(&format!(
                "its files come to more than {} GiB",
                MOST_EXPANDED_BYTES >> 30
            ))));
        }
        let name = format!("{}/{}", archive.name, path.to_string_lossy().trim_start_matches("./"));
        let member = Input { name, path: None, size: Some(entry.size()), is_named: false, is_patch: false, ..*archive };
        let copy = spooled(&mut entry, member.size).map_err(unreadable)?;
        let intake = Intake::from_reader(&member.name, None, Box::new(copy));
        total += read(&member, intake.map_err(|cause| InputError::from_io(&member.name, cause))?)?;
    }
    // The checksum of a gzip stream comes after the last file.
    io::copy(&mut tar.into_inner(), &mut io::sink()).map_err(unreadable)?;
    Ok(())
}

/// Stands for the archive itself, which has no text.
pub(super) fn placeholder(archive: &Input) -> Source {
    Source::unread(&archive.name, archive.path.as_deref())
}

/// As in a folder.
fn is_wanted(path: &Path) -> bool {
    // What `kubectl cluster-info dump` prints is often saved as text.
    let is_text_dump = path.extension().is_some_and(|own| own == "txt") && !path.ends_with("logs.txt");
    let is_foreign = |part| matches!(part, Component::Normal(name) if is_foreign_folder(&name.to_string_lossy()));
    (has_manifest_extension(path) || is_text_dump) && !path.components().any(is_foreign)
}

fn spooled(entry: &mut impl Read, size: Option<u64>) -> io::Result<SpooledTempFile> {
    let mut copy = SpooledTempFile::new(HELD_IN_MEMORY);
    if Some(io::copy(entry, &mut copy)?) != size {
        return Err(io::Error::other("the archive is cut off. Copy it again"));
    }
    io::Seek::rewind(&mut copy)?;
    Ok(copy)
}
