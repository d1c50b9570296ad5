//! The parsed form of one object: a flat arena of nodes, read through a cursor.

use std::borrow::Cow;
use std::fmt;

use crate::source::{FileId, Span};

/// The JSON type that kubectl gives a value. `Absent` is that of a key which is not there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueKind {
    Absent,
    Null,
    Bool,
    Int,
    Float,
    String,
    Map,
    List,
}

/// How a value is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    /// `|` and `>` scalars, and collections laid out by indentation.
    Block,
    Flow,
}

/// A key written twice in one map. The spans are those of the keys.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Duplicate {
    pub key: String,
    pub discarded: Span,
    pub kept: Span,
}

/// One value in the arena.
#[derive(Clone, Copy, Debug)]
pub(super) struct TreeNode {
    pub kind: ValueKind,
    pub style: Style,
    /// Carries an anchor, or was reached through an alias.
    pub is_shared: bool,
    /// A scalar whose content lies among the decoded strings, because it differs from what was
    /// written.
    pub is_decoded: bool,
    /// Where it was written, relative to the piece.
    pub start: u32,
    pub end: u32,
    /// A scalar's text, or a collection's children. A map's children are its keys and values in
    /// turn.
    pub content_start: u32,
    pub content_end: u32,
    /// Of a map: the `key_bit` of each of its keys, and perhaps others.
    pub key_bits: u32,
}

/// A hash of one bit. Most keys that are asked for are absent, and this tells without a scan.
#[inline]
pub(super) fn key_bit(key: &[u8]) -> u32 {
    let hash = key.len() * 7 + usize::from(key.last().copied().unwrap_or(0));
    1 << (hash % 32)
}

impl TreeNode {
    pub fn content(&self) -> std::ops::Range<usize> {
        self.content_start as usize..self.content_end as usize
    }
}

/// One parsed object. It borrows its text, and the memory of the `Parser` that read it,
/// unless it comes from `Value::owned_tree`.
pub struct Tree<'a> {
    pub(super) file: FileId,
    /// Where `text` starts in the file.
    pub(super) offset: u64,
    pub(super) text: Cow<'a, str>,
    pub(super) root: TreeNode,
    pub(super) nodes: Cow<'a, [TreeNode]>,
    pub(super) decoded: Cow<'a, str>,
    pub(super) duplicates: Cow<'a, [Duplicate]>,
}

impl Tree<'_> {
    pub fn root(&self) -> Value<'_> {
        Value { tree: self, node: &self.root, kind: self.root.kind, is_shared: self.root.is_shared }
    }

    pub fn duplicates(&self) -> &[Duplicate] {
        &self.duplicates
    }

    fn bytes_of(&self, scalar: &TreeNode) -> &[u8] {
        let store = if scalar.is_decoded { &self.decoded } else { &self.text };
        &store.as_bytes()[scalar.content()]
    }
}

/// A cursor into a tree. Lookups chain: a missing key gives an absent value with its parent's span.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    tree: &'a Tree<'a>,
    node: &'a TreeNode,
    kind: ValueKind,
    is_shared: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct MapEntry<'a> {
    pub key: Value<'a>,
    pub value: Value<'a>,
}

impl<'a> Value<'a> {
    pub fn kind(self) -> ValueKind {
        self.kind
    }

    pub fn style(self) -> Style {
        self.node.style
    }

    /// Neither absent nor null.
    pub fn is_set(self) -> bool {
        !matches!(self.kind, ValueKind::Absent | ValueKind::Null)
    }

    #[inline]
    /// It has no text, no entries and no items.
    pub fn is_blank(self) -> bool {
        self.items().next().is_none() && self.entries().next().is_none() && self.text().is_empty()
    }

    pub fn get(self, key: &str) -> Value<'a> {
        match self.pair(key) {
            Some(pair) => self.child(&pair[1]),
            None => Value { kind: ValueKind::Absent, ..self },
        }
    }

    pub fn entry(self, key: &str) -> Option<MapEntry<'a>> {
        self.pair(key).map(|pair| self.entry_of(pair))
    }

    /// Merge keys are applied and the last duplicate wins. Empty unless this is a map.
    pub fn entries(self) -> impl Iterator<Item = MapEntry<'a>> {
        self.children(ValueKind::Map).chunks_exact(2).map(move |pair| self.entry_of(pair))
    }

    /// Empty unless this is a list.
    pub fn items(self) -> impl Iterator<Item = Value<'a>> {
        self.children(ValueKind::List).iter().map(move |node| self.child(node))
    }

    pub fn item(self, index: usize) -> Option<Value<'a>> {
        self.children(ValueKind::List).get(index).map(|node| self.child(node))
    }

    /// A scalar as kubectl resolves it: "true" for `yes`, "8" for `010`. Empty for anything else.
    #[inline]
    pub fn text(self) -> &'a str {
        match self.kind {
            ValueKind::Absent | ValueKind::Null | ValueKind::Map | ValueKind::List => "",
            _ if self.node.is_decoded => &self.tree.decoded[self.node.content()],
            _ => &self.tree.text[self.node.content()],
        }
    }

    pub fn as_str(self) -> Option<&'a str> {
        (self.kind == ValueKind::String).then(|| self.text())
    }

    pub fn as_i64(self) -> Option<i64> {
        if self.kind == ValueKind::Int { self.text().parse().ok() } else { None }
    }

    pub fn as_bool(self) -> Option<bool> {
        (self.kind == ValueKind::Bool).then(|| self.text() == "true")
    }

    /// Quotes are included, a block collection ends at its last scalar, and an empty null is an
    /// empty span just after its colon or dash. An alias has the span of the anchored original.
    pub fn span(self) -> Span {
        let start = self.tree.offset + u64::from(self.node.start);
        let end = self.tree.offset + u64::from(self.node.end);
        Span::new(self.tree.file, start, end)
    }

    /// The source text at `span`.
    pub fn raw(self) -> &'a str {
        &self.tree.text[self.node.start as usize..self.node.end as usize]
    }

    /// Whether this is, or lies inside, an anchored node or an alias, so that editing it could
    /// change other values.
    pub fn is_shared(self) -> bool {
        self.is_shared
    }

    /// Whether any map of its tree has a key twice.
    pub fn has_duplicates(self) -> bool {
        !self.tree.duplicates.is_empty()
    }

    /// The text that the object was parsed from, and the offset of its first byte.
    pub fn window(self) -> (&'a str, u64) {
        (&self.tree.text, self.tree.offset)
    }

    /// A copy of the whole tree that this value lies in, which outlives the text and the parser.
    pub fn owned_tree(self) -> Tree<'static> {
        let tree = self.tree;
        Tree {
            file: tree.file,
            offset: tree.offset,
            text: Cow::Owned(tree.text.to_string()),
            root: tree.root,
            nodes: Cow::Owned(tree.nodes.to_vec()),
            decoded: Cow::Owned(tree.decoded.to_string()),
            duplicates: Cow::Owned(tree.duplicates.to_vec()),
        }
    }

    pub fn to_json(self) -> serde_json::Value {
        use serde_json::Value as Json;
        match self.kind {
            ValueKind::Absent | ValueKind::Null => Json::Null,
            ValueKind::Bool => Json::Bool(self.text() == "true"),
            ValueKind::Int | ValueKind::Float => {
                self.text().parse().map_or(Json::Null, Json::Number)
            }
            ValueKind::String => Json::from(self.text()),
            ValueKind::Map => {
                self.entries().map(|entry| (entry.name(), entry.value.to_json())).collect()
            }
            ValueKind::List => self.items().map(Value::to_json).collect(),
        }
    }

    fn children(self, kind: ValueKind) -> &'a [TreeNode] {
        if self.kind == kind { &self.tree.nodes[self.node.content()] } else { &[] }
    }

    fn child(self, node: &'a TreeNode) -> Value<'a> {
        Value {
            tree: self.tree,
            node,
            kind: node.kind,
            is_shared: self.is_shared || node.is_shared,
        }
    }

    fn entry_of(self, pair: &'a [TreeNode]) -> MapEntry<'a> {
        MapEntry { key: self.child(&pair[0]), value: self.child(&pair[1]) }
    }

    /// The key and the value of an entry. Inlined, so that a literal key is hashed when compiled.
    #[inline(always)]
    fn pair(self, key: &str) -> Option<&'a [TreeNode]> {
        let key = key.as_bytes();
        if self.node.key_bits & key_bit(key) == 0 { None } else { self.scan_for(key) }
    }

    /// Maps are short, so a scan beats an index.
    fn scan_for(self, key: &[u8]) -> Option<&'a [TreeNode]> {
        let is_wanted =
            |node: &TreeNode| node.content().len() == key.len() && self.tree.bytes_of(node) == key;
        self.children(ValueKind::Map).chunks_exact(2).find(|pair| is_wanted(&pair[0]))
    }
}

impl fmt::Debug for Value<'_> {
    /// Shows everything that a caller can observe, so that two trees can be compared by their debug
    /// output.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let span = self.span();
        let shared = if self.is_shared { " shared" } else { "" };
        write!(f, "{:?} {:?} {}..{}{shared} ", self.kind, self.style(), span.start, span.end())?;
        match self.kind {
            ValueKind::Map => {
                f.debug_map().entries(self.entries().map(|entry| (entry.key, entry.value))).finish()
            }
            ValueKind::List => f.debug_list().entries(self.items()).finish(),
            _ => self.text().fmt(f),
        }
    }
}

impl<'a> MapEntry<'a> {
    pub fn name(self) -> &'a str {
        self.key.text()
    }

    /// From the key through the value. Just the key when the value is an alias, which was written
    /// elsewhere.
    pub fn span(self) -> Span {
        let key = self.key.span();
        let value = self.value.span();
        Span::new(key.file, key.start, key.end().max(value.end()))
    }
}
