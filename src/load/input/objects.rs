//! Parses one piece of text and finds the Kubernetes objects in it.

use super::feed::PieceRole;
use super::request::{Convert, InputObject};
use super::skip::SkipReason;
use super::unchecked::{Unchecked, UncheckedReason};
use super::{foreign, kinds, mistakes, patch, pod_signs, run_together, template};
use crate::source::{Span, to_text};
use crate::system::Hindrance;
use crate::yaml::syntax::{
    Dialect, Duplicate, ParseError, Parser, Piece, SyntaxCause, SyntaxError, Value, ValueKind,
};

pub(super) struct ParsedItem<T> {
    /// The piece that was parsed.
    pub piece: Span,
    pub result: ItemResult<T>,
}

impl<T> ParsedItem<T> {
    pub fn error(&self) -> Option<&ParseError> {
        if let ItemResult::Broken(error) = &self.result { Some(error) } else { None }
    }
}

pub(super) enum ItemResult<T> {
    Object(T),
    /// A Kubernetes object that was of no use to the caller.
    Declined(SkipReason),
    /// Something that is not a whole Kubernetes object.
    Ignored(SkipReason),
    /// Declined or ignored, although it may create pods.
    Unchecked(Box<Unchecked>, SkipReason),
    Broken(ParseError),
    /// An item to be read again once its list's kind is known, which may be written after the
    /// items.
    Untyped,
}

/// What is known about the surroundings of a value.
#[derive(Clone, Copy)]
pub(super) enum ExtractionContext<'a> {
    Document,
    /// An item of a list that has not been read to its end.
    Streamed,
    /// An item of a list of this type. Both are empty for a bare array.
    Listed {
        api_version: &'a str,
        kind: &'a str,
    },
}

impl From<PieceRole> for ExtractionContext<'_> {
    fn from(role: PieceRole) -> Self {
        if role == PieceRole::Item {
            ExtractionContext::Streamed
        } else {
            ExtractionContext::Document
        }
    }
}

/// What all the pieces of one source have in common.
pub(super) struct ObjectExtractor<'a, T> {
    pub dialect: Dialect,
    pub is_cluster_state: bool,
    /// Nobody pipes a patch in, so a pipe is taken to hold whole objects.
    pub is_pipe: bool,
    /// Nothing will fill in what a template left.
    pub is_final: bool,
    pub convert: Convert<'a, T>,
}

impl<T> ObjectExtractor<'_, T> {
    pub fn extract(
        &self,
        parser: &mut Parser,
        span: Span,
        bytes: &[u8],
        context: ExtractionContext<'_>,
    ) -> Vec<ParsedItem<T>> {
        let mut found = Vec::new();
        let text = to_text(bytes);
        match parser.parse(Piece { file: span.file, offset: span.start, text: &text }, self.dialect)
        {
            // A cut loses whatever came after it too.
            Err(error)
                if error.cause == SyntaxCause::Malformed
                    && foreign::is_unwanted_dump(&text, self.convert)
                    && !foreign::holds_list(&text) =>
            {
                found.push(ItemResult::Declined(SkipReason::BrokenOtherKind))
            }
            Err(error) => found.push(ItemResult::Broken(error)),
            // A YAML item comes with its dash, and so parses as a list of one.
            Ok(tree)
                if self.dialect == Dialect::Yaml
                    && !matches!(context, ExtractionContext::Document) =>
            {
                for item in tree.root().items() {
                    self.visit(item, tree.duplicates(), context, &mut found);
                }
            }
            Ok(tree) => {
                self.visit(tree.root(), tree.duplicates(), context, &mut found);
                found.extend(run_together::after_document_end(tree.root()).map(dropped));
            }
        }
        found.into_iter().map(|result| ParsedItem { piece: span, result }).collect()
    }

    fn visit(
        &self,
        value: Value<'_>,
        duplicates: &[Duplicate],
        context: ExtractionContext<'_>,
        found: &mut Vec<ItemResult<T>>,
    ) {
        let api_version = value.get("apiVersion").text();
        let kind = value.get("kind").text();
        let is_document = matches!(context, ExtractionContext::Document);
        let items =
            if value.kind() == ValueKind::List && is_document { value } else { value.get("items") };
        found.extend(run_together::within(value, duplicates).map(dropped));
        if !matches!(items.kind(), ValueKind::List | ValueKind::Null) || !is_list_kind(kind) {
            found.push(self.classify(value, duplicates, context));
        } else if self.dialect == Dialect::Yaml && is_document && lacks_its_end(api_version, kind) {
            found.push(ItemResult::Broken(cut_off(items.span())));
        } else {
            let mut duplicates = duplicates.to_vec();
            duplicates.sort_by_key(|duplicate| duplicate.kept);
            let before =
                |offset: u64| duplicates.partition_point(|duplicate| duplicate.kept.start < offset);
            for item in items.items() {
                let inside = &duplicates[before(item.span().start)..before(item.span().end())];
                self.visit(item, inside, ExtractionContext::Listed { api_version, kind }, found);
            }
        }
    }

    fn classify(
        &self,
        root: Value<'_>,
        duplicates: &[Duplicate],
        context: ExtractionContext<'_>,
    ) -> ItemResult<T> {
        if root.get("sops").get("mac").is_set() {
            return set_aside(root, SkipReason::Encrypted);
        }
        let (api_version, kind) = match type_of(root, context) {
            Ok(found) => found,
            Err(result) => return result,
        };

        let is_manifest = !root.get("metadata").get("uid").is_set();
        let mut leftover_braces = None;
        if is_manifest && self.is_final && pod_signs::is_workload_kind(kind) {
            leftover_braces = template::braces_in_labels(root);
        }
        if is_manifest && leftover_braces.is_none() && template::has_placeholders(root) {
            if self.is_final && pod_signs::in_object(root, api_version, kind) {
                return unchecked(root, UncheckedReason::Placeholder, SkipReason::OtherTemplate);
            }
            return set_aside(root, SkipReason::OtherTemplate);
        }
        if is_manifest && let Some(error) = mistakes::false_indent(root) {
            return ItemResult::Broken(error);
        }
        if is_manifest && patch::has_directive(root) {
            return ItemResult::Ignored(SkipReason::KustomizePatch);
        }
        if is_manifest && !self.is_pipe && patch::is_fragment(root, api_version, kind) {
            return unchecked(
                root,
                UncheckedReason::Skipped(SkipReason::KustomizePatch),
                SkipReason::KustomizePatch,
            );
        }

        let object = InputObject {
            root,
            api_version,
            kind,
            is_cluster_state: self.is_cluster_state,
            leftover_braces,
            duplicates,
        };
        if let Some(converted) = (self.convert)(&object) {
            return ItemResult::Object(converted);
        }
        self.classify_unread(&object, is_manifest)
    }

    /// For an object that the caller has no use for, which may be so only by mistake.
    fn classify_unread(&self, object: &InputObject<'_>, is_manifest: bool) -> ItemResult<T> {
        let InputObject { root, api_version, kind, .. } = *object;
        if let Some(error) = mistakes::misspelt_kind(root) {
            return ItemResult::Broken(error);
        }
        if is_manifest
            && !self.is_cluster_state
            && let Some(error) = mistakes::wrong_group(root)
        {
            return ItemResult::Broken(error);
        }
        match kind {
            "CustomResourceDefinition" => ItemResult::Declined(SkipReason::Crd),
            "Event" | "Lease" if !is_manifest || kind == "Event" => {
                ItemResult::Declined(SkipReason::Evidence)
            }
            "Status" => ItemResult::Declined(SkipReason::ApiStatus),
            _ if !self.is_cluster_state && pod_signs::in_object(root, api_version, kind) => {
                unchecked(root, UncheckedReason::UnknownKind, SkipReason::OtherKinds)
            }
            _ => ItemResult::Declined(SkipReason::OtherKinds),
        }
    }
}

fn unchecked<T>(root: Value<'_>, reason: UncheckedReason, skip: SkipReason) -> ItemResult<T> {
    ItemResult::Unchecked(Box::new(pod_signs::unchecked(root, reason)), skip)
}

fn dropped<T>(unchecked: Unchecked) -> ItemResult<T> {
    ItemResult::Unchecked(Box::new(unchecked), SkipReason::OtherKinds)
}

/// Ignores a value in silence only if nothing in it could create pods.
fn set_aside<T>(root: Value<'_>, why: SkipReason) -> ItemResult<T> {
    if let Some(tool) = pod_signs::deployer_of(root) {
        let hindrance = Hindrance::new(
            format!("{tool}'s releases are not followed"),
            "pipe in what it renders",
        );
        unchecked(root, UncheckedReason::not_rendered(hindrance), why)
    } else if pod_signs::in_untyped(root) {
        unchecked(root, UncheckedReason::Skipped(why), why)
    } else {
        ItemResult::Ignored(why)
    }
}

/// The API version and kind of an object, or else what to make of a value that has none.
fn type_of<'a, T>(
    root: Value<'a>,
    context: ExtractionContext<'a>,
) -> Result<(&'a str, &'a str), ItemResult<T>> {
    let api_version = root.get("apiVersion").text();
    let kind = root.get("kind").text();
    if !api_version.is_empty() && !kind.is_empty() {
        return Ok((api_version, kind));
    }
    // What `aws ec2 describe-instance-types` prints.
    if root.get("InstanceTypes").kind() == ValueKind::List {
        return Ok(("ec2.amazonaws.com/v1", "InstanceTypes"));
    }
    let metadata = root.get("metadata");
    if metadata.kind() != ValueKind::Map {
        return Err(set_aside(
            root,
            if root.is_set() { SkipReason::NotKubernetes } else { SkipReason::Empty },
        ));
    }
    let guess = match context {
        ExtractionContext::Streamed => return Err(ItemResult::Untyped),
        ExtractionContext::Listed { api_version, kind: list }
            if kind.is_empty() && !matches!(list, "" | "List") =>
        {
            let kind = list.trim_end_matches("List");
            Some((
                if api_version.is_empty() {
                    kinds::api_version_of(kind).unwrap_or("")
                } else {
                    api_version
                },
                kind,
            ))
        }
        ExtractionContext::Document if !metadata.get("uid").is_set() => None,
        _ if kind.is_empty() => kinds::infer(root),
        _ => kinds::api_version_of(kind).map(|api_version| (api_version, kind)),
    };
    guess.ok_or_else(|| {
        mistakes::half_typed(root)
            .map_or_else(|| set_aside(root, SkipReason::NotKubernetes), ItemResult::Broken)
    })
}

/// Whether an object of this kind that has `items` is a list. The kind may be absent, or cut short.
pub(super) fn is_list_kind(kind: &str) -> bool {
    kind.ends_with("List") || "List".starts_with(kind)
}

/// kubectl sorts keys, so its YAML List starts with `apiVersion` and ends with `kind: List`.
pub(super) fn lacks_its_end(api_version: &str, kind: &str) -> bool {
    !api_version.is_empty() && !kind.ends_with("List")
}

pub(super) fn cut_off(place: Span) -> ParseError {
    let fault = SyntaxError {
        span: Span { len: 0, ..place },
        message: "this List is cut off: it does not end with `kind: List`".to_owned(),
        help: Some("take the dump again, and check that the command finishes".to_owned()),
        quotable: false,
    };
    ParseError { fault: Box::new(fault), cause: SyntaxCause::CutOff }
}
