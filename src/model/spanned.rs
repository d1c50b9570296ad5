//! Values that remember where they were written, and the small readers that make them.

use std::cell::Cell;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::{Deref, DerefMut};

use rustc_hash::FxBuildHasher;

use crate::source::Span;
use crate::yaml::syntax::Value;

/// An interned string: comparing two is comparing pointers, which the filters do millions of times.
pub type Name = ustr::Ustr;
/// A name, and where it was written.
pub type Word = Spanned<Name>;

/// A value and its place. Equality ignores the place, so that one template equals its copy in a
/// dump.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spanned<T> {
    pub item: T,
    pub span: Span,
}

impl<T> Spanned<T> {
    pub fn new(item: T, span: Span) -> Spanned<T> {
        Spanned { item, span }
    }

    /// A value that the input does not hold, such as a default.
    pub fn unwritten(item: T) -> Spanned<T> {
        Spanned { item, span: Span::NOWHERE }
    }
}

impl<T: PartialEq> PartialEq for Spanned<T> {
    fn eq(&self, other: &Spanned<T>) -> bool {
        self.item == other.item
    }
}

impl<T: Hash> Hash for Spanned<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.item.hash(state);
    }
}

impl<T> Deref for Spanned<T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.item
    }
}

impl<T> DerefMut for Spanned<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.item
    }
}

impl<T: fmt::Display> fmt::Display for Spanned<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.item.fmt(formatter)
    }
}

/// Whether some tool is going to substitute this text: `${VAR}`, `$(VAR)`, `$VAR`, `{{ var }}` or
/// `<VAR>`.
pub fn is_placeholder(text: &str) -> bool {
    let opens_name = |rest: &str| {
        rest.starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '{' | '(' | '_'))
    };
    let is_blank_to_fill = |rest: &str| {
        let is_name = |name: &str| {
            !name.starts_with(|first: char| first.is_ascii_digit())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
        };
        // `<nil>` is what a Go template prints for a value that is missing.
        rest.split_once('>').is_some_and(|(name, _)| !["", "nil"].contains(&name) && is_name(name))
    };
    // Nearly every text of a manifest comes through here, and has none of these.
    if !text.bytes().any(|byte| matches!(byte, b'$' | b'{' | b'<')) {
        return false;
    }
    text.split('$').skip(1).any(opens_name)
        || text.contains("{{")
        || text.split('<').skip(1).any(is_blank_to_fill)
}

/// The threads that read a dump would wait on the table of all names, mostly for the same few.
/// So each remembers those that it has met lately.
pub(super) fn name(value: Value<'_>) -> Name {
    const SLOTS: usize = 1024;
    thread_local! {
        static RECENT: [Cell<Option<Name>>; SLOTS] = const { [const { Cell::new(None) }; SLOTS] };
    }
    let text = value.text();
    RECENT.with(|recent| {
        let slot = &recent[FxBuildHasher.hash_one(text) as usize % SLOTS];
        let name = slot.get().filter(|name| *name == text).unwrap_or_else(|| Name::from(text));
        slot.set(Some(name));
        name
    })
}

pub(super) fn word(value: Value<'_>) -> Word {
    Spanned::new(name(value), value.span())
}

/// `None` when absent or empty, which Kubernetes treats alike in most fields.
pub(super) fn optional_word(value: Value<'_>) -> Option<Word> {
    if value.text().is_empty() { None } else { Some(word(value)) }
}

pub(super) fn words(list: Value<'_>) -> Vec<Word> {
    list.items().map(word).collect()
}

/// Clamped to the 32 bits that the API gives such fields, so that two can be multiplied safely.
pub(super) fn integer(value: Value<'_>) -> Option<Spanned<i64>> {
    let number = value.as_i64()?.clamp(i32::MIN.into(), i32::MAX.into());
    Some(Spanned::new(number, value.span()))
}

pub(super) fn is_true(value: Value<'_>) -> bool {
    value.as_bool() == Some(true)
}

/// The place of the key, which is what to point at when a whole block is meant.
pub(super) fn key_span(map: Value<'_>, key: &str) -> Span {
    map.entry(key).map_or(map.span(), |entry| entry.key.span())
}

/// The first key or scalar, at any depth, that holds a variable.
pub(super) fn first_placeholder(value: Value<'_>) -> Option<Span> {
    if is_placeholder(value.text()) {
        return Some(value.span());
    }
    let mut children =
        value.entries().flat_map(|entry| [entry.key, entry.value]).chain(value.items());
    children.find_map(first_placeholder)
}
