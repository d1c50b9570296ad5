//! Reads a file or pipe once, as UTF-8, keeping what is needed to come back to any place in it.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::Mutex;

use super::lines::LineIndex;
use super::store::{MEMORY_LIMIT, Store};
use super::{Encoding, Source};

/// Small enough to stay in the processor's cache between being read and being parsed.
const CHUNK: usize = 256 << 10;

pub struct Intake {
    reader: Box<dyn Read + Send>,
    /// Bytes read but not yet handed out: the first chunk, or part of a UTF-16 character.
    raw: Vec<u8>,
    has_ended: bool,
    source: Source,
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
        let mut intake = Intake::start(name, Box::new(file), path, metadata.len().min(CHUNK as u64) as usize)?;
        if let Some((file, position)) = original.filter(|_| !intake.source.encoding.is_utf16()) {
            let skip = position + intake.source.encoding.mark().len() as u64;
            intake.source.store = Store::Original { file: Mutex::new(file), skip };
        }
        Ok(intake)
    }

    pub fn from_reader(name: &str, path: Option<&Path>, reader: Box<dyn Read + Send>) -> io::Result<Intake> {
        Intake::start(name, reader, path.filter(|path| path.is_file()), CHUNK)
    }

    fn start(name: &str, mut reader: Box<dyn Read + Send>, path: Option<&Path>, expected: usize) -> io::Result<Intake> {
        let mut raw = Vec::with_capacity(expected);
        let has_ended = reader.by_ref().take(CHUNK as u64).read_to_end(&mut raw)? < CHUNK;
        let encoding = Encoding::detect(&raw);
        raw.drain(..encoding.mark().len());
        let source =
            Source::new(name, path.map(Path::to_owned), encoding, Store::Memory(Vec::new()), LineIndex::default());
        Ok(Intake { reader, raw, has_ended, source })
    }

    /// Appends the next stretch of text to `text`. False when there is none left.
    pub fn read_more(&mut self, text: &mut Vec<u8>) -> io::Result<bool> {
        let start = text.len();
        if self.source.encoding.is_utf16() {
            self.has_ended = self.has_ended || read_chunk(&mut self.reader, &mut self.raw)?;
            self.source.encoding.decode_utf16(&mut self.raw, self.has_ended, text);
        } else if self.raw.is_empty() {
            self.has_ended = self.has_ended || read_chunk(&mut self.reader, text)?;
        } else {
            text.extend(std::mem::take(&mut self.raw));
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

/// Says whether the reader has ended.
fn read_chunk(reader: &mut dyn Read, bytes: &mut Vec<u8>) -> io::Result<bool> {
    bytes.reserve(CHUNK);
    Ok(reader.take(CHUNK as u64).read_to_end(bytes)? < CHUNK)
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
