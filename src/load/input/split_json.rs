//! Cuts a stream of JSON values into documents, and a List or bare array into its items, by
//! counting brackets.
//!
//! Nothing is validated here: text that is not JSON ends up in some piece, and the parser reports
//! it.

use std::ops::Range;

use memchr::memmem::Finder;

use super::feed::{Feed, FeedStop, FileLayout, ListLayout, PieceRole};
use super::logs;
use crate::source::{CHUNK, FileId, Span};
use crate::yaml::syntax::SyntaxError;

/// Text longer than this was printed by a tool, so its indentation is likely to show where an item
/// ends.
pub(super) const INDENTS_TRUSTED_AFTER: u64 = 1 << 20;
const ITEMS_KEY: &[u8] = b"\"items\"";

struct Splitter<'a, 'feed> {
    feed: &'a mut Feed<'feed>,
    trusts_indents: bool,
    /// Finds the line that closes an item at the indentation last seen.
    closing_line: Finder<'static>,
    runs: Vec<Range<u64>>,
}

/// Where a list or object ended.
enum End {
    Closed(u64),
    /// The text at this offset is not what JSON allows there.
    Broken(u64),
}

/// Stops early at a fault that leaves the rest of the text in doubt.
pub(super) fn split(
    feed: &mut Feed<'_>,
    file: FileId,
    mut at: u64,
    trusts_indents: bool,
    layout: &mut FileLayout,
) -> Result<(), FeedStop> {
    let mut splitter =
        Splitter { feed, trusts_indents, closing_line: Finder::new(b""), runs: Vec::new() };
    loop {
        let (start, first) = splitter.token(at)?;
        if let Some(end) = logs::skip(splitter.feed, start)? {
            at = end;
            continue;
        }
        let end = match first {
            None => return Ok(()),
            Some(b'[') => splitter.items(start)?,
            Some(b'{') => splitter.object(start)?,
            Some(_) => {
                let span = Span::new(file, start, start);
                let message =
                    "invalid JSON: expected an object, with no comment or other text around it"
                        .into();
                layout.faults.push(SyntaxError { span, message, help: None, quotable: false });
                return Ok(());
            }
        };
        let runs = std::mem::take(&mut splitter.runs);
        match end {
            End::Closed(end) if !runs.is_empty() => {
                layout.lists.push(ListLayout { range: start..end, runs });
                splitter.feed.release(end);
                at = end;
            }
            End::Broken(fault) if !runs.is_empty() => {
                let end = splitter
                    .feed
                    .find(fault, |text| text.iter().position(u8::is_ascii_whitespace))?;
                layout.lists.push(ListLayout { range: start..end, runs });
                return Ok(());
            }
            End::Closed(end) => at = splitter.cut(start..end, PieceRole::Document)?,
            End::Broken(_) => {
                let end = splitter.skip_value(start)?;
                at = splitter.cut(start..end, PieceRole::Document)?;
            }
        }
    }
}

impl Splitter<'_, '_> {
    /// The next byte that is not white space, and its offset.
    fn token(&mut self, at: u64) -> Result<(u64, Option<u8>), FeedStop> {
        let at =
            self.feed.find(at, |text| text.iter().position(|byte| !byte.is_ascii_whitespace()))?;
        Ok((at, self.feed.byte(at)?))
    }

    fn object(&mut self, start: u64) -> Result<End, FeedStop> {
        let mut at = start;
        loop {
            let (key, first) = self.token(at + 1)?;
            if first != Some(b'"') {
                return Ok(End::Broken(key));
            }
            let key_end = self.skip_value(key)?;
            let is_items = self.feed.at_hand(key).starts_with(ITEMS_KEY);
            let (colon, first) = self.token(key_end)?;
            if first != Some(b':') {
                return Ok(End::Broken(colon));
            }
            let end = match self.token(colon + 1)? {
                (value, Some(b'[')) if is_items => match self.items(value)? {
                    End::Closed(end) => end,
                    broken => return Ok(broken),
                },
                (value, _) => self.skip_value(value)?,
            };
            match self.token(end)? {
                (comma, Some(b',')) => at = comma,
                (brace, Some(b'}')) => return Ok(End::Closed(brace + 1)),
                (other, _) => return Ok(End::Broken(other)),
            }
        }
    }

    fn items(&mut self, bracket: u64) -> Result<End, FeedStop> {
        let (mut start, first) = self.token(bracket + 1)?;
        if first == Some(b']') {
            return Ok(End::Closed(start + 1));
        }
        let run = self.runs.len();
        let run_start = start;
        loop {
            let end = match self.end_by_indentation(start)? {
                Some(end) => end,
                None => self.skip_value(start)?,
            };
            let (next, after) = self.token(end)?;
            if end == start || after.is_none() {
                return Ok(End::Broken(next));
            }
            let resume = self.cut(start..end, PieceRole::Item)?;
            self.runs.truncate(run);
            self.runs.push(run_start..end);
            match after {
                Some(b',') => start = self.token(resume.max(next + 1))?.0,
                Some(b']') => return Ok(End::Closed(next + 1)),
                _ => return Ok(End::Broken(next)),
            }
        }
    }

    /// Cuts out a value together with the rest of its first and last lines, where it has those to
    /// itself.
    fn cut(&mut self, value: Range<u64>, role: PieceRole) -> Result<u64, FeedStop> {
        let start = value.start - self.indentation(value.start).unwrap_or(0) as u64;
        let mut line_end = value.end;
        let may_follow: &[u8] = if role == PieceRole::Item { b",\r" } else { b"\r" };
        for &byte in may_follow {
            if self.feed.byte(line_end)? == Some(byte) {
                line_end += 1;
            }
        }
        let end = if self.feed.byte(line_end)? == Some(b'\n') { line_end + 1 } else { value.end };
        self.feed.cut(start..end, role);
        Ok(end)
    }

    /// How far the value at `start` is indented, if it is the first thing on its line.
    fn indentation(&self, start: u64) -> Option<usize> {
        let released = self.feed.released();
        let before = &self.feed.at_hand(released)[..(start - released) as usize];
        match before.iter().rposition(|byte| !matches!(byte, b' ' | b'\t')) {
            Some(last) if before[last] == b'\n' => Some(before.len() - last - 1),
            Some(_) => None,
            None => Some(before.len()),
        }
    }

    /// A guess, much faster than counting brackets: the next `}` that is indented like the item's
    /// `{`.
    fn end_by_indentation(&mut self, start: u64) -> Result<Option<u64>, FeedStop> {
        let is_laid_out = matches!(self.feed.at_hand(start), [b'{', b'\n' | b'\r', ..]);
        if !self.trusts_indents || start < INDENTS_TRUSTED_AFTER || !is_laid_out {
            return Ok(None);
        }
        let Some(indent) = self.indentation(start) else { return Ok(None) };
        if self.closing_line.needle().len() != indent + "\n}".len() {
            self.closing_line = Finder::new(&format!("\n{:indent$}}}", "")).into_owned();
        }
        let mut line = self.closing_line.find(self.feed.at_hand(start));
        // The last item of each read runs on into the next. To read on for every item that has no
        // such line would hold a whole dump in memory.
        let is_near_the_end = self.feed.at_hand(start).len() < CHUNK;
        if line.is_none() && is_near_the_end && self.feed.read_more()? {
            line = self.closing_line.find(self.feed.at_hand(start));
        }
        Ok(line.map(|line| start + (line + self.closing_line.needle().len()) as u64))
    }

    /// The offset just after the value at `start`.
    fn skip_value(&mut self, start: u64) -> Result<u64, FeedStop> {
        let mut brackets = Brackets::default();
        self.feed.find(start, |text| brackets.find_end(text))
    }
}

/// The state of a search for the end of a value, which may span several reads.
#[derive(Default)]
struct Brackets {
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
}

impl Brackets {
    fn find_end(&mut self, text: &[u8]) -> Option<usize> {
        let mut at = 0;
        while at < text.len() {
            if std::mem::take(&mut self.is_escaped) {
                at += 1;
            } else if self.is_in_string {
                // No string spans lines, so a missing quote spoils one line only.
                at += text[at..].iter().position(|byte| matches!(byte, b'"' | b'\\' | b'\n'))? + 1;
                self.is_escaped = text[at - 1] == b'\\';
                self.is_in_string = self.is_escaped;
                if !self.is_in_string && self.depth == 0 {
                    return Some(at);
                }
            } else {
                match text[at] {
                    b'"' => self.is_in_string = true,
                    b'{' | b'[' => self.depth += 1,
                    b'}' | b']' | b',' | b' ' | b'\t' | b'\r' | b'\n' if self.depth == 0 => {
                        return Some(at);
                    }
                    b'}' | b']' if self.depth == 1 => return Some(at + 1),
                    b'}' | b']' => self.depth -= 1,
                    _ => {}
                }
                at += 1;
            }
        }
        None
    }
}
