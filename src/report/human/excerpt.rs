//! Quotes the marked lines of the input, and nothing that might be a secret.
//!
//! Only a mark's own lines are shown, and the plain keys just above it. A long or flow-style line is cut to the mark.

use std::collections::BTreeMap;
use std::ops::Range;

use anstyle::Style;
use itertools::Itertools;

use crate::explanation::Mark;
use crate::report::page::{DIM, PLAIN, Page, width};
use crate::report::position;
use crate::source::Sources;

const CONTEXT_LINES: usize = 2;
const MOST_MARKED_LINES: usize = 6;
const LONGEST_LINE: usize = 160;
/// Enough to hold the context lines, unless they are too long to show anyway.
const READ_AROUND: u32 = 600;
const SENSITIVE_WORDS: [&str; 6] = ["env:", "\"env\"", "Secret", "annotations", "args", "command"];

#[derive(Default)]
struct Line {
    text: String,
    /// The bytes to underline, with their label.
    underlines: Vec<(Range<usize>, String)>,
}

pub fn excerpt(page: &mut Page, marks: &[&Mark], sources: &Sources, style: Style) {
    let files = marks.iter().map(|mark| mark.span.file).unique();
    let blocks = files.map(|file| {
        let own = marks.iter().copied().filter(|mark| mark.span.file == file).collect_vec();
        let mut lines: BTreeMap<(u64, u64), Line> = BTreeMap::new();
        own.iter().for_each(|mark| add_mark(&mut lines, mark, sources));
        (own[0].span, lines)
    });
    let blocks = blocks.collect_vec();
    let digits = blocks
        .iter()
        .flat_map(|(_, lines)| lines.keys())
        .map(|(number, _)| number.to_string().len())
        .max()
        .unwrap_or(1);
    let gutter = |number: &str, bar: &str| format!(" {number:>digits$} {bar}");
    for (index, (span, lines)) in blocks.iter().enumerate() {
        let template = sources.rendered_from(*span).map(|file| format!(", rendered from {file}")).unwrap_or_default();
        let corner = gutter("", if index == 0 { "╭─[" } else { "├─[" });
        page.line(&[(DIM, &corner), (PLAIN, &position(sources, *span)), (PLAIN, &template), (DIM, "]")]);
        let mut previous = None;
        for (&(number, _), line) in lines {
            if previous.replace(number).is_some_and(|previous| number > previous + 1) {
                page.line(&[(DIM, &gutter("", "┆"))]);
            }
            page.line(&[(DIM, &gutter(&number.to_string(), "│ ")), (PLAIN, &line.text)]);
            for (range, label) in &line.underlines {
                let carets = format!(
                    "{}{}",
                    " ".repeat(width(&line.text[..range.start])),
                    "^".repeat(width(&line.text[range.clone()]).max(1))
                );
                page.line(&[(DIM, &gutter("", "· ")), (style, &carets), (PLAIN, " "), (style, label)]);
            }
        }
    }
    if !blocks.is_empty() {
        page.line(&[(DIM, &gutter("", "╰─"))]);
    }
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t', '-']).len()
}

fn is_sensitive(text: &str) -> bool {
    SENSITIVE_WORDS.iter().any(|word| text.contains(word))
}

/// Lines are keyed by number, and by column when cut, since one long line may be cut in several places.
fn add_mark(lines: &mut BTreeMap<(u64, u64), Line>, mark: &Mark, sources: &Sources) {
    let location = sources.locate(mark.span);
    let shown = crate::source::Span { len: mark.span.len.min(READ_AROUND), ..mark.span };
    let ((before, after), marked) = (sources.surroundings(shown, READ_AROUND), sources.text(shown));
    let (above, head) = before.rsplit_once('\n').unwrap_or(("", &before));
    let tail = after.lines().next().unwrap_or_default();
    let mut own = marked.lines().collect_vec();
    let is_whole = shown == mark.span && own.len() <= MOST_MARKED_LINES && !is_sensitive(&marked);
    let first = own.first().copied().unwrap_or_default();
    let rest_of_first = if own.len() > 1 { "" } else { tail };
    let full = format!("{head}{first}{rest_of_first}");

    if full.len() > LONGEST_LINE || (full.contains(['{', '[']) && is_sensitive(&full)) {
        let kept: String = first.chars().take(if is_sensitive(first) { 1 } else { LONGEST_LINE / 2 }).collect();
        let key = head
            .trim_end()
            .strip_suffix(':')
            .and_then(|head| head.rsplit([',', '{', ' ']).next())
            .map(|key| format!("{key}: "));
        let lead = format!("… {}", key.filter(|key| key.len() < LONGEST_LINE / 2).unwrap_or_default());
        let underlines = vec![(lead.len()..lead.len() + kept.len(), mark.text.clone())];
        lines.insert((location.line, location.column), Line { text: format!("{lead}{kept} …"), underlines });
        return;
    }
    add_context(lines, above.trim_end_matches('\r'), &full, location.line);
    own.truncate(if is_whole { own.len() } else { 1 });
    let mut last = (location.line, full, head.len()..head.len() + first.len());
    for (number, text) in (location.line + 1..).zip(own.iter().skip(1)) {
        let finished = std::mem::replace(&mut last, (number, text.to_string(), indentation(text)..text.len()));
        lines.entry((finished.0, 0)).or_insert(Line { text: finished.1, underlines: Vec::new() });
    }
    let (number, text, range) = last;
    let line = lines.entry((number, 0)).or_default();
    if text.len() > line.text.len() {
        line.text = text;
    }
    line.underlines.push((range, mark.text.clone()));
}

/// Adds the scalar siblings and the parent key just above. Deeper lines belong to some other field, so they end it.
fn add_context(lines: &mut BTreeMap<(u64, u64), Line>, above: &str, marked: &str, number: u64) {
    let depth = indentation(marked);
    let starts_item = |line: &str| line.trim_start().starts_with("- ");
    let mut is_in_same_map = !starts_item(marked);
    // The first piece may be the tail of a line whose start was not read.
    for (line, number) in
        above.lines().skip(1).collect_vec().into_iter().rev().zip((1..number).rev()).take(CONTEXT_LINES)
    {
        let is_parent = indentation(line) < depth && line.trim_end().ends_with([':', '{', '[']);
        let is_sibling =
            is_in_same_map && indentation(line) == depth && depth > 0 && !line.contains(['{', '[', '}', ']']);
        if (!is_parent && !is_sibling) || line.len() > LONGEST_LINE {
            return;
        }
        lines.entry((number, 0)).or_insert(Line { text: line.into(), underlines: Vec::new() });
        if is_parent {
            return;
        }
        is_in_same_map = !starts_item(line);
    }
}
