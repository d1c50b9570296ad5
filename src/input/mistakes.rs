//! Manifests that parse, but have a mistake that would make them pass for something else and go unchecked.

use super::kinds;
use crate::source::Span;
use crate::syntax::{Cause, Fault, NON_BREAKING_SPACE, ParseError, Style, Value};

/// A manifest that has only one of `apiVersion` and `kind`.
pub(super) fn half_typed(root: Value<'_>) -> Option<ParseError> {
    let (api_version, kind) = (root.get("apiVersion"), root.get("kind"));
    let (present, missing, example) = match kinds::api_version_of(kind.text()) {
        Some(api_version) => (kind, "apiVersion", api_version),
        None if kinds::of_version(api_version.text()).next().is_some() && root.get("spec").is_set() => {
            (api_version, "kind", kinds::infer(root).map_or("...", |(_, kind)| kind))
        }
        None => return None,
    };
    let message = format!("this object has no `{missing}`, so kubectl refuses it");
    Some(error(present.span(), message, format!("add `{missing}: {example}`"), root.style() == Style::Block))
}

/// A kind that is one slip away from a built-in kind of the same API version.
pub(super) fn misspelt_kind(root: Value<'_>) -> Option<ParseError> {
    let (api_version, kind) = (root.get("apiVersion").text(), root.get("kind"));
    let is_near = |known: &&str| strsim::osa_distance(&known.to_lowercase(), &kind.text().to_lowercase()) <= 1;
    let meant = kinds::of_version(api_version).find(is_near).filter(|&meant| meant != kind.text())?;
    let message = format!("{api_version} has no such kind");
    Some(error(kind.span(), message, format!("write `kind: {meant}`"), root.style() == Style::Block))
}

/// A line indented with non-breaking spaces, which makes its key a top-level one.
pub(super) fn false_indent(root: Value<'_>) -> Option<ParseError> {
    let key = root.entries().find(|entry| entry.name().starts_with(NON_BREAKING_SPACE))?.key;
    let message = "this line is indented with non-breaking spaces".to_owned();
    Some(error(Span { len: 0, ..key.span() }, message, "replace them with plain spaces".to_owned(), false))
}

fn error(span: Span, message: String, help: String, quotable: bool) -> ParseError {
    ParseError { fault: Box::new(Fault { span, message, help: Some(help), quotable }), cause: Cause::Malformed }
}
