//! The places that a rendered scalar could have come from, and the markers that tell them apart.

use crate::load::render::file_part::{FilePart, key_of};
use crate::load::render::yaml_file::FileValue;
use crate::source::{Span, TextEdit};
use crate::yaml::edit::{Path, PathStep};
use crate::yaml::syntax::ValueKind;

/// Changing these would change which objects there are, or which patches apply.
const IDENTIFYING_KEYS: [&str; 4] = ["name", "namespace", "kind", "apiVersion"];
const SHORTEST_FRAGMENT: usize = 3;

#[derive(Clone, Debug)]
pub struct SourceCandidate {
    pub span: Span,
    pub text: String,
    pub kind: ValueKind,
    /// `None` for a template's own text.
    pub place: Option<FilePart>,
    pub rank: CandidateRank,
}

/// Higher is likelier. The fields are compared in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct CandidateRank {
    /// How many keys above it are those of the rendered scalar.
    pub shared_keys: usize,
    /// How much of the rendered object's name its document has.
    pub shared_name: usize,
    /// How many of the rendered object's values its document has. Counted only where no marker can
    /// tell: a kind or a name is also in references, in patches and in other namespaces.
    pub shared_values: usize,
    /// How late it is applied.
    pub layer: usize,
}

/// How closely a source has to resemble the rendered scalar. Each is tried only if those before it
/// found nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceMatch {
    SameEntry,
    SameValue,
    TemplateText,
    /// As `4` is of `4Gi`.
    Fragment,
}

impl SourceMatch {
    pub const ALL: [SourceMatch; 4] = [
        SourceMatch::SameEntry,
        SourceMatch::SameValue,
        SourceMatch::TemplateText,
        SourceMatch::Fragment,
    ];

    pub fn of(
        source: FileValue<'_>,
        source_path: &[PathStep],
        rendered: FileValue<'_>,
        rendered_path: &[PathStep],
    ) -> Option<SourceMatch> {
        let text = source.text();
        let is_same = text == rendered.text() && source.is_scalar() == rendered.is_scalar();
        let is_distinctive = !text.is_empty() && source.kind() != ValueKind::Bool;
        let may_be_fragment = text.len() >= SHORTEST_FRAGMENT || source.kind() == ValueKind::Int;
        if is_same && shared_keys(source_path, rendered_path) > 0 {
            Some(SourceMatch::SameEntry)
        } else if is_same && is_distinctive {
            Some(SourceMatch::SameValue)
        } else if is_distinctive && may_be_fragment && rendered.text().contains(text) {
            Some(SourceMatch::Fragment)
        } else {
            None
        }
    }
}

/// How many keys the two paths end in alike.
pub fn shared_keys(first: &[PathStep], second: &[PathStep]) -> usize {
    let pairs = first.iter().rev().filter_map(key_of).zip(second.iter().rev().filter_map(key_of));
    pairs.take_while(|(first, second)| first == second).count()
}

/// How many scalars the two have alike, at the same paths.
pub fn shared_values(source: FileValue<'_>, rendered: FileValue<'_>) -> usize {
    if !source.has_children() {
        return usize::from(rendered.is_set() && source.text() == rendered.text());
    }
    source.steps().map(|(step, child)| shared_values(child, rendered.child(&step))).sum()
}

pub fn is_markable(path: &Path, node: FileValue<'_>) -> bool {
    let is_identifying =
        path.last().and_then(key_of).is_some_and(|key| IDENTIFYING_KEYS.contains(&key));
    matches!(node.kind(), ValueKind::String | ValueKind::Int | ValueKind::Float)
        && node.is_scalar()
        && !is_identifying
        && !node.text().contains('\n')
}

impl SourceCandidate {
    /// Another value of the same sort, so that templates take it as they took the original.
    pub fn marker(&self, serial: usize) -> String {
        let digits = self.text.bytes().take_while(u8::is_ascii_digit).count();
        match self.text[..digits].parse::<u32>() {
            Ok(number) => format!("{}{}", number as usize + serial + 1, &self.text[digits..]),
            Err(_) => format!("{}zq{serial}", self.text),
        }
    }

    pub fn edit(&self, marker: &str) -> TextEdit {
        let is_quoted = self.place.is_some() && self.kind == ValueKind::String;
        let replacement =
            if is_quoted { serde_json::Value::from(marker).to_string() } else { marker.to_owned() };
        TextEdit { span: self.span, replacement }
    }

    pub fn has_arrived(&self, marker: &str, before: &str, after: &str) -> bool {
        let mut places = before.match_indices(&self.text);
        places.any(|(at, _)| {
            after == [&before[..at], marker, &before[at + self.text.len()..]].concat()
        })
    }
}
