//! Everything that was read, for turning spans back into text, lines and columns.

use std::any::Any;
use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::encoding::to_text;
use super::lines::{LineIndex, starts_character};
use super::store::Store;
use super::{Encoding, FileId, Span};
use crate::system::{MemorySystem, Overlay, System};

/// What standard input is called in reports.
pub const STDIN_NAME: &str = "<stdin>";

/// Counted from one, with columns in characters. The end is exclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub line: u64,
    pub column: u64,
    pub end_line: u64,
    pub end_column: u64,
}

/// One file or pipe. Offsets count bytes of its text as UTF-8, without a byte order mark.
pub struct Source {
    name: String,
    path: Option<PathBuf>,
    /// Kept, since finding it takes a system call for each part of the path.
    real_path: OnceLock<PathBuf>,
    pub(super) encoding: Encoding,
    pub(super) store: Store,
    pub(super) lines: LineIndex,
    /// The stretches of text that can each be parsed again on their own, in order.
    pub windows: Vec<Span>,
    /// The stretches of text that a tool generated, in order, each with the file that it came from.
    pub origins: Vec<(Span, String)>,
    /// If the text stands for a paste: the line of that paste for each of its own.
    pub pasted_lines: Vec<u32>,
    /// Its type belongs to a later module.
    parsed: OnceLock<Box<dyn Any + Send + Sync>>,
}

impl Source {
    pub(super) fn new(
        name: &str,
        path: Option<PathBuf>,
        encoding: Encoding,
        store: Store,
        lines: LineIndex,
    ) -> Source {
        Source {
            name: name.to_owned(),
            path,
            real_path: OnceLock::new(),
            encoding,
            store,
            lines,
            windows: Vec::new(),
            origins: Vec::new(),
            pasted_lines: Vec::new(),
            parsed: OnceLock::new(),
        }
    }

    /// A file that could not be opened.
    pub fn unread(name: &str, path: Option<&Path>) -> Source {
        Source { path: path.map(Path::to_owned), ..Source::from_text(name, String::new()) }
    }

    pub fn from_text(name: &str, text: String) -> Source {
        let mut lines = LineIndex::default();
        lines.extend(text.as_bytes());
        Source::new(name, None, Encoding::Utf8, Store::Memory(text.into_bytes()), lines)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn len(&self) -> u64 {
        self.lines.len()
    }

    /// As much of `range` as lies within the text.
    pub fn bytes(&self, range: Range<u64>) -> Cow<'_, [u8]> {
        let end = range.end.min(self.len());
        self.store.read(range.start.min(end)..end)
    }

    pub fn locate(&self, span: Span) -> Location {
        let position = |offset: u64| {
            let (known, position) = self.lines.checkpoint(offset);
            position.after(&self.bytes(known..offset))
        };
        let start = position(span.start);
        if let Some(&line) = self.pasted_lines.get(start.line as usize) {
            return Location { line: line.into(), column: 1, end_line: line.into(), end_column: 1 };
        }
        let is_short = self.lines.checkpoint(span.end()).0 <= span.start;
        let end = if is_short {
            start.after(&self.bytes(span.start..span.end()))
        } else {
            position(span.end())
        };
        Location {
            line: start.line + 1,
            column: start.column + 1,
            end_line: end.line + 1,
            end_column: end.column + 1,
        }
    }
}

/// A span that nobody wrote has no name, no text and the first position.
pub struct Sources {
    system: Arc<dyn System>,
    files: Vec<Arc<Source>>,
    config: Option<Source>,
}

/// For texts that come from no file.
impl Default for Sources {
    fn default() -> Sources {
        Sources::new(Arc::new(MemorySystem::new("/")))
    }
}

impl Sources {
    pub fn new(system: Arc<dyn System>) -> Sources {
        Sources { system, files: Vec::new(), config: None }
    }

    /// The system that the files were read from, and in which their paths have meaning.
    pub fn system(&self) -> &Arc<dyn System> {
        &self.system
    }

    /// A pipe can be read only once, so a later run gets its text from `overlay`.
    pub fn keep_pipes(&self, overlay: &mut Overlay) {
        for file in self.files().filter(|&file| self.path(file).is_none()) {
            let name = self.name(file);
            // A program's output and an archive's member have no path either, but can be remade.
            if name == STDIN_NAME {
                overlay.set_stdin(self.whole_text(file));
            } else if self.system.exists(Path::new(name)) {
                overlay.set_text(Path::new(name), self.whole_text(file));
            }
        }
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        (0..self.files.len() as u32).map(FileId)
    }

    pub fn add(&mut self, source: impl Into<Arc<Source>>) -> FileId {
        self.files.push(source.into());
        FileId(self.files.len() as u32 - 1)
    }

    /// For a text that was added unread, and has now been read.
    pub fn replace(&mut self, file: FileId, source: Source) {
        self.files[file.0 as usize] = source.into();
    }

    pub fn set_config(&mut self, name: &str, text: String) {
        self.config = Some(Source::from_text(name, text));
    }

    pub fn len(&self, file: FileId) -> u64 {
        self.get(file).map_or(0, Source::len)
    }

    /// As the user typed it, with forward slashes. `<stdin>` for a pipe.
    pub fn name(&self, file: FileId) -> &str {
        self.get(file).map_or("", Source::name)
    }

    /// Only a regular file has one.
    pub fn path(&self, file: FileId) -> Option<&Path> {
        self.get(file)?.path.as_deref()
    }

    /// The same for every path to one file.
    pub fn real_path(&self, file: FileId) -> Option<&Path> {
        let source = self.get(file)?;
        let path = source.path.as_deref()?;
        Some(source.real_path.get_or_init(|| self.system.real_path(path)))
    }

    /// The file on disk that this one is packed in. A member's name continues its archive's.
    pub fn archive_of(&self, file: FileId) -> Option<&Path> {
        if self.path(file).is_some() || file == FileId::CONFIG {
            return None;
        }
        Path::new(self.name(file)).ancestors().find(|path| self.system.is_file(path))
    }

    /// Whether its text is ours, made from a paste.
    pub fn is_paste(&self, file: FileId) -> bool {
        self.get(file).is_some_and(|source| !source.pasted_lines.is_empty())
    }

    pub fn encoding(&self, file: FileId) -> Encoding {
        self.get(file).map_or(Encoding::Utf8, |source| source.encoding)
    }

    pub fn text(&self, span: Span) -> String {
        to_text(&self.bytes(span.file, span.start..span.end())).into_owned()
    }

    pub fn whole(&self, file: FileId) -> Span {
        Span::new(file, 0, self.len(file))
    }

    pub fn whole_text(&self, file: FileId) -> String {
        to_text(&self.bytes(file, 0..u64::MAX)).into_owned()
    }

    /// Quicker than a search of `whole_text`, which copies it.
    pub fn contains(&self, file: FileId, word: &str) -> bool {
        memchr::memmem::find(&self.bytes(file, 0..u64::MAX), word.as_bytes()).is_some()
    }

    /// What `parse` makes of the whole text. It is kept, for the first type that is asked for.
    pub fn parsed<T: Any + Clone + Send + Sync>(
        &self,
        file: FileId,
        parse: impl Fn(&str) -> T,
    ) -> T {
        let parse = || parse(&to_text(&self.bytes(file, 0..u64::MAX)));
        let kept = self.get(file).map(|source| source.parsed.get_or_init(|| Box::new(parse())));
        kept.and_then(|kept| kept.downcast_ref().cloned()).unwrap_or_else(parse)
    }

    pub fn locate(&self, span: Span) -> Location {
        let nowhere = Location { line: 1, column: 1, end_line: 1, end_column: 1 };
        self.get(span.file).map_or(nowhere, |source| source.locate(span))
    }

    /// Up to `bytes` of text before and after the span, cut between characters.
    pub fn surroundings(&self, span: Span, bytes: u32) -> (String, String) {
        let before = self.bytes(span.file, span.start.saturating_sub(bytes.into())..span.start);
        let first = before.iter().position(|&byte| starts_character(byte)).unwrap_or(before.len());
        // One byte more shows whether the last character is whole.
        let after = self.bytes(span.file, span.end()..span.end() + u64::from(bytes) + 1);
        let is_cut = after.len() > bytes as usize;
        let end = if is_cut {
            after.iter().rposition(|&byte| starts_character(byte)).unwrap_or(0)
        } else {
            after.len()
        };
        (to_text(&before[first..]).into_owned(), to_text(&after[..end]).into_owned())
    }

    /// The file named by Helm's `# Source:` comment in the document that holds the span.
    pub fn rendered_from(&self, span: Span) -> Option<&str> {
        let origins = &self.get(span.file)?.origins;
        let (stretch, origin) =
            origins[..origins.partition_point(|(at, _)| at.start <= span.start)].last()?;
        if stretch.contains(span) { Some(origin) } else { None }
    }

    /// The stretch of text around the span that can be parsed on its own.
    pub fn window(&self, span: Span) -> Option<Span> {
        let windows = &self.get(span.file)?.windows;
        let window =
            windows[..windows.partition_point(|window| window.start <= span.start)].last()?;
        if window.contains(span) { Some(*window) } else { None }
    }

    fn get(&self, file: FileId) -> Option<&Source> {
        if file == FileId::CONFIG {
            return self.config.as_ref();
        }
        self.files.get(file.0 as usize).map(Arc::as_ref)
    }

    fn bytes(&self, file: FileId, range: Range<u64>) -> Cow<'_, [u8]> {
        self.get(file).map(|source| source.bytes(range)).unwrap_or_default()
    }
}
