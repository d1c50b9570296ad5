//! Cuts YAML into documents, and a List into its items, by looking only at how lines begin.
//!
//! The cuts within a List are a guess that holds for what tools print. `lists` checks it
//! afterwards.

use std::ops::Range;

use super::feed::{Feed, FeedStop, FileLayout, ListLayout, MAX_FAULTS, PieceRole};
use super::logs;
use crate::source::{FileId, Span};
use crate::yaml::syntax::{Separator, separator};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const HELM_SOURCE: &[u8] = b"# Source: ";
/// What may follow the items of a List.
const ENVELOPE_LINES: [&[u8]; 5] = [b"kind:", b"apiVersion:", b"metadata:", b"items:", b"..."];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    /// Nothing but comments so far.
    #[default]
    Start,
    Body,
    AfterItemsKey,
    /// A bare list has no keys around its items.
    Items {
        indent: usize,
        item_start: u64,
        is_bare: bool,
    },
    /// After `...`.
    Ended,
}

#[derive(Default)]
struct DocumentState {
    start: u64,
    state: State,
    runs: Vec<Range<u64>>,
    origin: Option<String>,
}

pub(super) fn split(
    feed: &mut Feed<'_>,
    file: FileId,
    mut at: u64,
    layout: &mut FileLayout,
) -> Result<(), FeedStop> {
    let mut document = DocumentState { start: at, ..DocumentState::default() };
    loop {
        if let State::Items { indent, .. } = document.state {
            at += deeper_lines(feed.at_hand(at), indent) as u64;
        }
        let end = (feed.find(at, |text| memchr::memchr(b'\n', text))? + 1).min(feed.end());
        if end == at {
            document.finish(feed, at, layout);
            return Ok(());
        }
        let line = &feed.at_hand(at)[..(end - at) as usize];
        if at == document.start && line.starts_with(BYTE_ORDER_MARK) {
            // Files that were joined each bring their own.
            at += BYTE_ORDER_MARK.len() as u64;
            document.start = at;
            continue;
        }
        if logs::starts_at(line) {
            std::mem::take(&mut document).finish(feed, at, layout);
            at = logs::skip(feed, at)?.unwrap_or(end);
            document.start = at;
            continue;
        }
        if let Some(separator) = separator(line) {
            if separator == Separator::Invalid {
                layout.faults.push(Separator::fault(Span::new(file, at, end)));
            }
            if layout.faults.len() > MAX_FAULTS {
                return Err(FeedStop::TooManyFaults);
            }
            document.finish(feed, at, layout);
            document = DocumentState { start: end, ..DocumentState::default() };
            feed.release(end);
        } else if let Some(item) = document.take_line(line, at) {
            feed.cut(item, PieceRole::Item);
        }
        at = end;
    }
}

/// The length of the whole lines at the start of `text` that are indented by more than `indent`.
fn deeper_lines(text: &[u8], indent: usize) -> usize {
    let skipped = if indent == 0 { most_indented_lines(text) } else { 0 };
    let mut start = skipped;
    for end in memchr::memchr_iter(b'\n', &text[skipped..]).map(|end| skipped + end) {
        if end - start <= indent || text[start..=start + indent].iter().any(|&byte| byte != b' ') {
            break;
        }
        start = end + 1;
    }
    start
}

/// The length of nearly all the whole lines at the start of `text` that begin with a space.
/// Lines are too short for a search of each to be quick, so this passes over blocks of them.
fn most_indented_lines(text: &[u8]) -> usize {
    const BLOCK: usize = 64;
    if text.first() != Some(&b' ') {
        return 0;
    }
    let mut at = 0;
    while let Some(block) = text.get(at..=at + BLOCK) {
        // Without an early exit, this compiles to vector instructions.
        let pairs = block.iter().zip(&block[1..]);
        if pairs.fold(false, |any, (&byte, &next)| any | ((byte == b'\n') & (next != b' '))) {
            break;
        }
        at += BLOCK;
    }
    memchr::memrchr(b'\n', &text[..at]).map_or(0, |end| end + 1)
}

impl DocumentState {
    /// Returns the item that ends before this line, if one does.
    fn take_line(&mut self, line: &[u8], at: u64) -> Option<Range<u64>> {
        if self.state == State::Start
            && let Some(origin) = line.strip_prefix(HELM_SOURCE)
        {
            self.origin = Some(String::from_utf8_lossy(origin.trim_ascii()).into_owned());
        }
        if self.state == State::Ended || is_blank(line) {
            return None;
        }
        let dash = dash_column(line);
        match (self.state, dash) {
            (State::Start | State::AfterItemsKey, Some(indent)) => {
                self.state =
                    State::Items { indent, item_start: at, is_bare: self.state == State::Start };
                self.runs.push(at..at);
                None
            }
            (State::Items { indent, item_start, is_bare }, _) => {
                if dash == Some(indent) {
                    self.state = State::Items { indent, item_start: at, is_bare };
                } else if !is_bare && ENVELOPE_LINES.iter().any(|start| line.starts_with(start)) {
                    self.state = body_state(line);
                } else {
                    return None;
                }
                self.extend_run(at);
                Some(item_start..at)
            }
            _ => {
                self.state = body_state(line);
                None
            }
        }
    }

    fn extend_run(&mut self, end: u64) {
        if let Some(run) = self.runs.last_mut() {
            run.end = end;
        }
    }

    fn finish(mut self, feed: &mut Feed<'_>, end: u64, layout: &mut FileLayout) {
        if let State::Items { item_start, .. } = self.state {
            self.extend_run(end);
            feed.cut(item_start..end, PieceRole::Item);
        }
        layout.origins.extend(self.origin.map(|origin| (self.start..end, origin)));
        if !self.runs.is_empty() {
            layout.lists.push(ListLayout { range: self.start..end, runs: self.runs });
        } else if self.state != State::Start {
            feed.cut(self.start..end, PieceRole::Document);
        }
    }
}

fn body_state(line: &[u8]) -> State {
    let is_only = |word: &[u8]| {
        line.strip_prefix(word).is_some_and(|rest| !rest.starts_with(b"#") && is_blank(rest))
    };
    if is_only(b"items:") {
        State::AfterItemsKey
    } else if is_only(b"...") {
        State::Ended
    } else {
        State::Body
    }
}

/// Whether there is nothing but spaces and a comment.
fn is_blank(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start().first(), None | Some(b'#'))
}

fn dash_column(line: &[u8]) -> Option<usize> {
    let indent = line.iter().position(|&byte| byte != b' ')?;
    match line[indent..] {
        [b'-'] | [b'-', b' ' | b'\r' | b'\n', ..] => Some(indent),
        _ => None,
    }
}
