//! Small pieces of English.

use std::fmt::Display;

use itertools::Itertools;

use crate::model::well_known::HOSTNAME;

/// `1 node`, `2 nodes`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `a, b, c and 4 more`.
pub fn list(items: impl IntoIterator<Item = impl Display>, shown: usize) -> String {
    let mut items = items.into_iter();
    let head = items.by_ref().take(shown).join(", ");
    match items.count() {
        0 => head,
        rest => format!("{head} and {rest} more"),
    }
}

/// What a domain of this topology key is called.
pub fn domain_noun(key: &str) -> &str {
    if key == HOSTNAME { "node" } else { key.rsplit('/').next().unwrap_or(key) }
}

/// Makes an empty label value visible.
pub fn value(text: &str) -> &str {
    if text.is_empty() { "\"\"" } else { text }
}

/// Quotes one argument for a POSIX shell, if it needs it.
pub fn shell_word(word: &str) -> String {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "-_./=:,".contains(character);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', "'\\''"))
    }
}
