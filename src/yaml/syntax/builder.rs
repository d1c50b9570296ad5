//! Assembles a tree from the scalars and collections that a reader finds, settling merge keys and
//! duplicates.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::scalar::{self, NotFinite};
use super::tree::{TreeNode, key_bit};
use super::{Duplicate, MAX_DEPTH, MAX_VALUES, ParseError, Piece, Style, Tree, ValueKind};

const MERGE_KEY: &[u8] = b"<<";
/// Up to this many keys are compared in pairs rather than hashed.
const SMALL_MAP: usize = 32;

/// The storage behind a tree, kept between objects so that parsing allocates next to nothing.
#[derive(Default)]
pub(super) struct Arena {
    nodes: Vec<TreeNode>,
    /// The children of the collections that are still open.
    pending: Vec<TreeNode>,
    decoded: String,
    duplicates: Vec<Duplicate>,
}

impl Arena {
    /// The tree that a builder has just completed.
    pub fn tree<'a>(&'a self, piece: Piece<'a>) -> Tree<'a> {
        let root =
            self.pending.last().copied().unwrap_or(node(ValueKind::Null, Style::Plain, 0..0, 0..0));
        Tree {
            file: piece.file,
            offset: piece.offset,
            text: Cow::Borrowed(piece.text),
            root,
            nodes: Cow::Borrowed(&self.nodes),
            decoded: Cow::Borrowed(&self.decoded),
            duplicates: Cow::Borrowed(&self.duplicates),
        }
    }
}

/// A collection that has been opened: where its children begin.
#[derive(Clone, Copy)]
pub(super) struct Open(usize);

/// Children wait in `pending` until their collection closes, and then move to `nodes` side by side.
pub(super) struct Builder<'a> {
    pub piece: Piece<'a>,
    arena: &'a mut Arena,
    depth: usize,
}

/// An entry of a map, before duplicates are dropped.
struct PendingEntry {
    key: TreeNode,
    value: TreeNode,
    /// It was brought in by `<<`, so another entry may override it without being a duplicate.
    is_merged: bool,
}

#[inline]
fn node(kind: ValueKind, style: Style, at: Range<usize>, content: Range<usize>) -> TreeNode {
    // Pieces are at most `MAX_OBJECT_BYTES` long, so every offset fits.
    TreeNode {
        kind,
        style,
        is_shared: false,
        is_decoded: false,
        start: at.start as u32,
        end: at.end as u32,
        content_start: content.start as u32,
        content_end: content.end as u32,
        key_bits: 0,
    }
}

impl<'a> Builder<'a> {
    pub fn new(arena: &'a mut Arena, piece: Piece<'a>) -> Builder<'a> {
        arena.nodes.clear();
        arena.pending.clear();
        arena.decoded.clear();
        arena.duplicates.clear();
        Builder { piece, arena, depth: 0 }
    }

    /// A string whose text stands in the source at `content`.
    #[inline(always)]
    pub fn verbatim(&mut self, style: Style, at: Range<usize>, content: Range<usize>) {
        self.arena.pending.push(node(ValueKind::String, style, at, content));
    }

    /// A scalar whose text differs from what was written.
    pub fn decoded(&mut self, kind: ValueKind, style: Style, at: Range<usize>, text: &str) {
        let start = self.arena.decoded.len();
        self.arena.decoded.push_str(text);
        self.arena.pending.push(TreeNode {
            is_decoded: true,
            ..node(kind, style, at, start..start + text.len())
        });
    }

    /// An unquoted scalar on one line.
    #[inline(always)]
    pub fn plain(&mut self, at: Range<usize>) -> Result<(), ParseError> {
        if scalar::may_be_typed(&self.piece.text.as_bytes()[at.clone()]) {
            return self.resolved(Style::Plain, at.clone(), &self.piece.text[at]);
        }
        self.verbatim(Style::Plain, at.clone(), at);
        Ok(())
    }

    /// A scalar whose kind follows from its text.
    pub fn resolved(
        &mut self,
        style: Style,
        at: Range<usize>,
        text: &str,
    ) -> Result<(), ParseError> {
        match scalar::resolve(text) {
            Ok((kind, text)) if *text == self.piece.text[at.clone()] => {
                self.arena.pending.push(node(kind, style, at.clone(), at));
            }
            Ok((kind, text)) => self.decoded(kind, style, at, &text),
            Err(NotFinite) => {
                let error =
                    self.piece.malformed(at, "kubectl cannot send an infinite or undefined number");
                return Err(error.with_help("put it in quotes if it is meant as text"));
            }
        }
        Ok(())
    }

    /// The value that was added last.
    pub fn last(&mut self) -> Option<&mut TreeNode> {
        self.arena.pending.last_mut()
    }

    /// Adds an anchored value again.
    pub fn repeat(&mut self, node: TreeNode) {
        self.arena.pending.push(node);
    }

    #[inline]
    pub fn open(&mut self, at: usize) -> Result<Open, ParseError> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(self.piece.too_deep(at));
        }
        self.check_size(at)?;
        Ok(Open(self.arena.pending.len()))
    }

    #[inline(always)]
    pub fn check_size(&self, at: usize) -> Result<(), ParseError> {
        if self.arena.nodes.len() + self.arena.pending.len() > MAX_VALUES {
            return Err(self.piece.too_many_values(at));
        }
        Ok(())
    }

    #[inline]
    pub fn close_list(&mut self, open: Open, style: Style, at: Range<usize>) {
        self.close(open, node(ValueKind::List, style, at, 0..0));
    }

    #[inline]
    pub fn close_map(
        &mut self,
        open: Open,
        style: Style,
        at: Range<usize>,
    ) -> Result<(), ParseError> {
        let key_bits = self.bits_of_simple_keys(open);
        if key_bits.is_none() {
            self.settle_keys(open)?;
        }
        let map = node(ValueKind::Map, style, at, 0..0);
        self.close(open, TreeNode { key_bits: key_bits.unwrap_or(u32::MAX), ..map });
        Ok(())
    }

    #[inline]
    fn close(&mut self, Open(first): Open, collection: TreeNode) {
        let Arena { nodes, pending, .. } = &mut *self.arena;
        let content_start = nodes.len() as u32;
        nodes.extend_from_slice(&pending[first..]);
        pending.truncate(first);
        pending.push(TreeNode { content_start, content_end: nodes.len() as u32, ..collection });
        self.depth -= 1;
    }

    #[inline]
    fn bytes_of(&self, scalar: &TreeNode) -> &[u8] {
        let store = if scalar.is_decoded { &self.arena.decoded } else { self.piece.text };
        &store.as_bytes()[scalar.content()]
    }

    /// `None` unless the keys are distinct strings with no merge among them, as they mostly are.
    #[inline]
    fn bits_of_simple_keys(&self, Open(first): Open) -> Option<u32> {
        let children = &self.arena.pending[first..];
        if children.len() > 2 * SMALL_MAP {
            return None;
        }
        let mut taken = 0;
        for (index, pair) in children.chunks_exact(2).enumerate() {
            if pair[0].kind != ValueKind::String {
                return None;
            }
            let name = self.bytes_of(&pair[0]);
            let is_same =
                |key: &TreeNode| key.content().len() == name.len() && self.bytes_of(key) == name;
            // Only a key whose bit is taken needs comparing with the earlier ones.
            let bit = key_bit(name);
            let is_repeat =
                taken & bit != 0 && children[..2 * index].iter().step_by(2).any(is_same);
            if is_repeat || name == MERGE_KEY {
                return None;
            }
            taken |= bit;
        }
        Some(taken)
    }

    /// Expands merge keys in place, then keeps the last entry of each name.
    #[cold]
    fn settle_keys(&mut self, Open(first): Open) -> Result<(), ParseError> {
        let entries = self.expand_merges(&self.arena.pending[first..])?;

        // Going backwards, the first entry of each name is the one that wins.
        let mut last = FxHashMap::default();
        let mut last_written = FxHashMap::default();
        let mut duplicates = Vec::new();
        for (index, entry) in entries.iter().enumerate().rev() {
            let name = self.bytes_of(&entry.key);
            last.entry(name).or_insert(index);
            if entry.is_merged {
                continue;
            }
            let winner = *last_written.entry(name).or_insert(index);
            if winner != index {
                let span = |key: &TreeNode| self.piece.span(key.start as usize..key.end as usize);
                duplicates.push(Duplicate {
                    key: String::from_utf8_lossy(name).into(),
                    discarded: span(&entry.key),
                    kept: span(&entries[winner].key),
                });
            }
        }

        let mut kept: Vec<usize> = last.into_values().collect();
        kept.sort_unstable();
        self.arena.duplicates.extend(duplicates.into_iter().rev());
        self.arena.pending.truncate(first);
        for index in kept {
            self.arena.pending.extend([entries[index].key, entries[index].value]);
        }
        Ok(())
    }

    /// The entries of a map whose keys and values are `children`, with those of each `<<` in its
    /// place.
    fn expand_merges(&self, children: &[TreeNode]) -> Result<Vec<PendingEntry>, ParseError> {
        let mut entries = Vec::new();
        for pair in children.chunks_exact(2) {
            let key = pair[0];
            let value = pair[1];
            self.check_key(&key)?;
            if key.style == Style::Plain && self.bytes_of(&key) == MERGE_KEY {
                for [key, value] in self.merged(&key, value)? {
                    entries.push(PendingEntry { key, value, is_merged: true });
                }
            } else {
                entries.push(PendingEntry { key, value, is_merged: false });
            }
        }
        Ok(entries)
    }

    fn check_key(&self, key: &TreeNode) -> Result<(), ParseError> {
        let (message, help) = match key.kind {
            ValueKind::Null => ("a key is empty or null", "put the key in quotes"),
            ValueKind::Map | ValueKind::List => {
                ("a map or list is used as a key", "put text that starts with `{` or `[` in quotes")
            }
            _ => return Ok(()),
        };
        let at = key.start as usize..key.end as usize;
        Err(self.piece.malformed(at, message).with_help(help))
    }

    /// The entries that `<<: value` brings in, weakest first: in a list of maps the first one wins.
    fn merged(&self, key: &TreeNode, value: TreeNode) -> Result<Vec<[TreeNode; 2]>, ParseError> {
        let maps = if value.kind == ValueKind::List {
            &self.arena.nodes[value.content()]
        } else {
            &[value][..]
        };
        let mut entries = Vec::new();
        for map in maps.iter().rev() {
            if map.kind != ValueKind::Map {
                let at = key.start as usize..key.end as usize;
                return Err(self.piece.malformed(at, "`<<` must be given a map or a list of maps"));
            }
            let inherit = |node: TreeNode| TreeNode {
                is_shared: node.is_shared || map.is_shared || value.is_shared,
                ..node
            };
            let pairs = self.arena.nodes[map.content()].chunks_exact(2);
            entries.extend(pairs.map(|pair| [inherit(pair[0]), inherit(pair[1])]));
        }
        Ok(entries)
    }
}
