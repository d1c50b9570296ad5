//! Reads a file or pipe once, as UTF-8, keeping what is needed to come back to any place in it.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;
use std::sync::Mutex;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::compression::{GZIP_MARK, Gunzip};
use super::encoding::to_text;
use super::lines::LineIndex;
use super::store::{MEMORY_LIMIT, Store};
use super::{Encoding, Source};

/// Small enough to stay in the processor's cache between being read and being parsed.
const CHUNK: usize = 256 << 10;
/// One tar header, which is also more than any other mark takes.
const MARKED_BYTES: usize = 512;
const TAR_MARK: (usize, &[u8]) = (257, b"ustar");

/// What the bytes were wrapped in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Packing {
    None,
    Gzip,
    /// Compressed or not.
    Tar,
}

pub struct Intake {
    reader: Box<dyn Read + Send>,
    source: Source,
    packing: Packing,
}

impl Intake {
    pub fn open(name: &str, path: &Path) -> io::Result<Intake> {
        Intake::from_file(name, File::open(path)?, Some(path))
    }

    #[cfg(unix)]
    pub fn stdin(name: &str) -> io::Result<Intake> {
        Intake::from_file(name, std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned()?.into(), None)
    }

    #[cfg(not(unix))]
    pub fn stdin(name: &str) -> io::Result<Intake> {
        Intake::from_reader(name, None, Box::new(io::stdin()))
    }

    fn from_file(name: &str, mut file: File, path: Option<&Path>) -> io::Result<Intake> {
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            widen_pipe(&file);
            return Intake::from_reader(name, None, Box::new(file));
        }
        // A shell may hand over a file that is partly read.
        let is_long = metadata.len() > MEMORY_LIMIT as u64;
        let original = if is_long { Some((file.try_clone()?, file.stream_position()?)) } else { None };
        let mut intake = Intake::start(name, Box::new(file), path)?;
        if let Some((file, position)) =
            original.filter(|_| !intake.source.encoding.is_utf16() && intake.packing == Packing::None)
        {
            let skip = position + intake.source.encoding.mark().len() as u64;
            intake.source.store = Store::Original { file: Mutex::new(file), skip };
        }
        Ok(intake)
    }

    pub fn from_reader(name: &str, path: Option<&Path>, reader: Box<dyn Read + Send>) -> io::Result<Intake> {
        Intake::start(name, reader, path.filter(|path| path.is_file()))
    }

    fn start(name: &str, reader: Box<dyn Read + Send>, path: Option<&Path>) -> io::Result<Intake> {
        let (mut head, mut reader) = peek(reader)?;
        let mut packing = Packing::None;
        if head.starts_with(GZIP_MARK) {
            (head, reader) = peek(Box::new(Gunzip::new(reader)))?;
            packing = Packing::Gzip;
        }
        if head.get(TAR_MARK.0..).is_some_and(|rest| rest.starts_with(TAR_MARK.1) && head.contains(&0)) {
            packing = Packing::Tar;
        }
        // The mark is noted only so that an edited file can be saved as it was. A packed one cannot be, and has no path.
        let (encoding, store) = (Encoding::of_mark(&head), Store::Memory(Vec::new()));
        let path = path.filter(|_| packing == Packing::None).map(Path::to_owned);
        let source = Source::new(name, path, encoding, store, LineIndex::default());
        let reader = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader);
        Ok(Intake { reader: Box::new(reader), source, packing })
    }

    pub fn is_archive(&self) -> bool {
        self.packing == Packing::Tar
    }

    /// The bytes of an archive, of which no copy is kept.
    pub fn into_bytes(self) -> Box<dyn Read + Send> {
        self.reader
    }

    /// Appends the next stretch of text to `text`. False when there is none left.
    pub fn read_more(&mut self, text: &mut Vec<u8>) -> io::Result<bool> {
        let start = text.len();
        text.reserve(CHUNK);
        if self.reader.by_ref().take(CHUNK as u64).read_to_end(text)? < CHUNK {
            // A terminal would otherwise wait for a second end of input.
            self.reader = Box::new(io::empty());
        }
        self.source.lines.extend(&text[start..]);
        self.source.store.append(&text[start..])?;
        Ok(text.len() > start)
    }

    /// The source, holding the text that has been read so far.
    pub fn finish(self) -> Source {
        self.source
    }
}

/// The first bytes, and a reader that starts with them again.
fn peek(mut reader: Box<dyn Read + Send>) -> io::Result<(Vec<u8>, Box<dyn Read + Send>)> {
    let mut head = Vec::new();
    if reader.by_ref().take(MARKED_BYTES as u64).read_to_end(&mut head)? < MARKED_BYTES {
        reader = Box::new(io::empty());
    }
    Ok((head.clone(), Box::new(Cursor::new(head).chain(reader))))
}

/// The whole text of a small file, decoded as manifests are.
pub fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    Intake::open("", path)?.reader.read_to_end(&mut bytes)?;
    Ok(to_text(&bytes).into_owned())
}

/// A pipe holds 64 KiB unless asked, so its writer would stop and wait four times for every chunk.
#[cfg(target_os = "linux")]
fn widen_pipe(pipe: &File) {
    const CHUNKS_HELD: usize = 4;
    // It may be no pipe, or the system may refuse. Either way, reading still works.
    let _ = rustix::pipe::fcntl_setpipe_size(pipe, CHUNKS_HELD * CHUNK);
}

#[cfg(not(target_os = "linux"))]
fn widen_pipe(_: &File) {}
