//! Builds terminal text. Everything passes through `printable`, so input can never drive the terminal.

use std::borrow::Cow;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::rules::Severity;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const ACCENT: Style = AnsiColor::Cyan.on_default().bold();

/// Narrower than this, wrapping hurts more than it helps.
const NARROWEST_COLUMN: usize = 30;

pub fn severity_style(severity: Severity) -> Style {
    match severity {
        Severity::Error => AnsiColor::Red.on_default().bold(),
        Severity::Warning => AnsiColor::Yellow.on_default().bold(),
        Severity::Note => AnsiColor::Blue.on_default().bold(),
    }
}

/// Control characters, and those that reorder text, which a terminal would act on rather than show.
pub fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text on one line, with unprintable characters spelt out.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let spelt = text.chars().map(|character| match character {
        '\t' => " ".into(),
        unprintable if is_unprintable(unprintable) => unprintable.escape_default().to_string(),
        plain => plain.into(),
    });
    spelt.collect::<String>().into()
}

pub fn width(text: &str) -> usize {
    printable(text).width()
}

pub fn padded(text: &str, columns: usize) -> String {
    format!("{text}{}", " ".repeat(columns.saturating_sub(width(text))))
}

pub struct Page {
    text: String,
    has_color: bool,
    /// The terminal's width. Output to a pipe is not wrapped, so that it can be searched.
    columns: Option<usize>,
}

impl Page {
    pub fn new(has_color: bool, columns: Option<usize>) -> Page {
        Page { text: String::new(), has_color, columns }
    }

    pub fn line(&mut self, pieces: &[(Style, &str)]) {
        for &(style, piece) in pieces.iter().filter(|(_, piece)| !piece.is_empty()) {
            let style = if self.has_color { style } else { PLAIN };
            _ = write!(self.text, "{style}{}{style:#}", printable(piece));
        }
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
    }

    /// Ends a paragraph. Does nothing at the top, or after another blank line.
    pub fn blank(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// Writes `lead`, then `body` wrapped so that it hangs beside it.
    pub fn hanging(&mut self, lead: (Style, &str), body: (Style, &str)) {
        let (indent, text) = (" ".repeat(width(lead.1)), printable(body.1));
        let room = self.columns.map(|columns| columns.saturating_sub(indent.len()).max(NARROWEST_COLUMN));
        let options =
            |room| textwrap::Options::new(room).break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
        let lines = room.map_or_else(|| vec![Cow::from(&*text)], |room| textwrap::wrap(&text, options(room)));
        for (index, line) in lines.iter().enumerate() {
            self.line(&[if index == 0 { lead } else { (PLAIN, &indent) }, (body.0, line)]);
        }
    }

    /// `  label: text`, where the text may hold several lines of our own making.
    pub fn labelled(&mut self, style: Style, label: &str, text: &str) {
        let lead = format!("  {label}: ");
        let indent = " ".repeat(lead.len());
        for (index, line) in text.lines().enumerate() {
            self.hanging((style, if index == 0 { &lead } else { &indent }), (PLAIN, line));
        }
    }

    /// Rows of cells in aligned columns, under a heading.
    pub fn grid(&mut self, heading: &[String], rows: &[Vec<(Style, String)>]) {
        let column_width = |column: usize| {
            rows.iter().map(|row| width(&row[column].1)).chain([width(&heading[column])]).max().unwrap_or(0)
        };
        let widths: Vec<usize> = (0..heading.len()).map(column_width).collect();
        let heading: Vec<(Style, String)> = heading.iter().map(|title| (DIM, title.clone())).collect();
        for row in [&heading].into_iter().chain(rows) {
            let cells: Vec<String> =
                row.iter().zip(&widths).map(|((_, cell), &width)| format!("  {}", padded(cell, width))).collect();
            self.line(&row.iter().zip(&cells).map(|((style, _), cell)| (*style, cell.as_str())).collect::<Vec<_>>());
        }
    }

    pub fn into_text(self) -> String {
        self.text
    }
}
