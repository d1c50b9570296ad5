//! The trees of all the documents in a file, read by paths that also lead into the YAML that a
//! block scalar holds.

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::file_part::{path_of, with_path};
use crate::source::{FileId, Span, TextEdit};
use crate::yaml::edit::{self, Path, PathStep, TreeEdit};
use crate::yaml::syntax::{
    Dialect, MapEntry, Parser, Piece, Style, SyntaxError, Tree, Value, ValueKind, parse_text,
};

/// A patch in a kustomization may hold values, which may hold a template.
const DEEPEST_EMBEDDING: usize = 3;

pub struct YamlFile {
    span: Span,
    documents: Vec<Document>,
}

struct Document {
    tree: Tree<'static>,
    /// The documents that its `|` scalars hold, by the spans of those scalars.
    embedded: FxHashMap<Span, Document>,
}

/// A cursor into a file. Lookups chain: a missing key gives an absent value with no span.
#[derive(Clone, Copy)]
pub struct FileValue<'a>(Position<'a>);

#[derive(Clone, Copy)]
enum Position<'a> {
    Absent,
    /// The list of the file's documents.
    File(&'a YamlFile),
    Root(&'a Document),
    Entry(&'a Document, MapEntry<'a>),
    Item(&'a Document, Value<'a>),
}

impl YamlFile {
    pub fn parse(file: FileId, text: &str) -> Result<YamlFile, SyntaxError> {
        let documents = parse_text(file, text, |root| Document::new(root, 0))?;
        Ok(YamlFile { span: Span::new(file, 0, text.len() as u64), documents })
    }

    /// A list of the documents, so that every path starts with a document's index.
    pub fn root(&self) -> FileValue<'_> {
        FileValue(Position::File(self))
    }

    pub fn documents(&self) -> impl Iterator<Item = FileValue<'_>> {
        self.root().children()
    }

    pub fn document_count(&self) -> usize {
        self.documents.len()
    }

    /// Absent if the file has no documents.
    pub fn first_document(&self) -> FileValue<'_> {
        self.document(&PathStep::Index(0))
    }

    pub fn document(&self, index: &PathStep) -> FileValue<'_> {
        self.root().child(index)
    }

    pub fn at(&self, path: &[PathStep]) -> FileValue<'_> {
        self.root().at(path)
    }

    /// The edits of `text`, this file's, that make the changes. Their paths must lie in one
    /// document.
    pub fn plan(&self, text: &str, changes: &[TreeEdit]) -> Option<Vec<TextEdit>> {
        let first = changes.first()?;
        let path = path_of(first);
        // A change to a `|` scalar itself is made in the document around it.
        let is_append = matches!(first, TreeEdit::Append { .. });
        let deepest = if is_append { path.len() } else { path.len() - 1 };
        let (depth, document) =
            (1..=deepest).rev().find_map(|depth| match self.at(&path[..depth]).content().0 {
                Position::Root(document) => Some((depth, document)),
                _ => None,
            })?;

        let mut inner_changes = Vec::new();
        for change in changes {
            let inner_path = path_of(change).strip_prefix(&path[..depth])?;
            inner_changes.push(with_path(change, inner_path.to_vec()));
        }

        let (parsed_text, offset) = document.tree.root().window();
        let start = offset as usize;
        let text = text.get(start..start + parsed_text.len())?;
        let piece = Piece { file: self.span.file, offset, text };
        let mut parser = Parser::default();
        [Dialect::Json, Dialect::Yaml].into_iter().find_map(|dialect| {
            let tree = parser.parse(piece, dialect).ok()?;
            edit::plan(tree.root(), &inner_changes)
        })
    }
}

impl Document {
    /// `depth` counts the scalars that the document lies in.
    fn new(root: Value<'_>, depth: usize) -> Document {
        let mut document = Document { tree: root.owned_tree(), embedded: FxHashMap::default() };
        if depth < DEEPEST_EMBEDDING {
            document.add_embedded(root, depth + 1);
        }
        document
    }

    fn add_embedded(&mut self, value: Value<'_>, depth: usize) {
        if let Some(embedded) = Document::embedded_in(value, depth) {
            self.embedded.insert(value.span(), embedded);
        }
        for entry in value.entries() {
            self.add_embedded(entry.value, depth);
        }
        for item in value.items() {
            self.add_embedded(item, depth);
        }
    }

    /// The lines of a literal scalar are indented alike, so they parse where they stand and keep
    /// their offsets.
    fn embedded_in(scalar: Value<'_>, depth: usize) -> Option<Document> {
        if !is_literal(scalar) {
            return None;
        }
        let (_, body) = scalar.raw().split_once('\n')?;
        let body = after_document_start(body);
        let span = scalar.span();
        let offset = span.start + (scalar.raw().len() - body.len()) as u64;
        let piece = Piece { file: span.file, offset, text: body };

        let mut parser = Parser::default();
        let tree = parser.parse(piece, Dialect::Yaml).ok()?;
        match tree.root().kind() {
            ValueKind::Map | ValueKind::List => Some(Document::new(tree.root(), depth)),
            _ => None,
        }
    }
}

/// An indented `---` is no marker to the parser, and a file that a generator takes in may begin so.
fn after_document_start(body: &str) -> &str {
    let mut rest = body;
    while let Some((line, next)) = rest.split_once('\n') {
        match line.split('#').next().unwrap_or_default().trim() {
            "---" => return next,
            "" => rest = next,
            _ => break,
        }
    }
    body
}

fn is_literal(value: Value<'_>) -> bool {
    value.kind() == ValueKind::String
        && value.style() == Style::Block
        && value.raw().starts_with('|')
}

impl<'a> FileValue<'a> {
    pub const ABSENT: FileValue<'static> = FileValue(Position::Absent);

    /// The value in its document's tree. The list of documents has none.
    fn in_document(self) -> Option<(&'a Document, Value<'a>)> {
        match self.0 {
            Position::Absent | Position::File(_) => None,
            Position::Root(document) => Some((document, document.tree.root())),
            Position::Entry(document, entry) => Some((document, entry.value)),
            Position::Item(document, item) => Some((document, item)),
        }
    }

    fn value(self) -> Option<Value<'a>> {
        self.in_document().map(|(_, value)| value)
    }

    fn entry(self) -> Option<MapEntry<'a>> {
        match self.0 {
            Position::Entry(_, entry) => Some(entry),
            _ => None,
        }
    }

    fn documents(self) -> &'a [Document] {
        match self.0 {
            Position::File(file) => &file.documents,
            _ => &[],
        }
    }

    pub fn kind(self) -> ValueKind {
        match self.0 {
            Position::File(_) => ValueKind::List,
            _ => self.value().map_or(ValueKind::Absent, Value::kind),
        }
    }

    pub fn span(self) -> Span {
        match self.0 {
            Position::File(file) => file.span,
            _ => self.value().map_or(Span::NOWHERE, Value::span),
        }
    }

    /// Empty for anything but a scalar.
    pub fn text(self) -> &'a str {
        self.value().map_or("", Value::text)
    }

    /// As it is written.
    pub fn raw(self) -> &'a str {
        self.value().map_or("", Value::raw)
    }

    /// The text of a scalar that is not empty.
    pub fn word(self) -> Option<&'a str> {
        match self.text() {
            "" => None,
            text => Some(text),
        }
    }

    /// Its key. Empty unless it lies in a map.
    pub fn name(self) -> &'a str {
        self.entry().map_or("", MapEntry::name)
    }

    pub fn key_span(self) -> Option<Span> {
        self.entry().map(|entry| entry.key.span())
    }

    /// From the key through the value.
    pub fn entry_span(self) -> Span {
        self.entry().map_or(self.span(), MapEntry::span)
    }

    pub fn is_set(self) -> bool {
        !matches!(self.kind(), ValueKind::Absent | ValueKind::Null)
    }

    /// Whether Go would read it as a field that is not set.
    pub fn is_zero(self) -> bool {
        let is_off = matches!(self.text(), "" | "false") || !self.is_set();
        is_off && self.children().all(FileValue::is_zero)
    }

    pub fn is_scalar(self) -> bool {
        !matches!(self.content().kind(), ValueKind::Map | ValueKind::List | ValueKind::Absent)
    }

    /// The embedded document if there is one, else this. Paths lead into that document as if it
    /// were written in the scalar's place.
    pub fn content(self) -> FileValue<'a> {
        if let Some((document, value)) = self.in_document()
            && is_literal(value)
            && let Some(embedded) = document.embedded.get(&value.span())
        {
            return FileValue(Position::Root(embedded));
        }
        self
    }

    /// The values of a map, or the items of a list.
    pub fn children(self) -> impl Iterator<Item = FileValue<'a>> {
        let roots = self.documents().iter().map(Position::Root);
        let nested = self.content().in_document().into_iter().flat_map(|(document, value)| {
            let entries = value.entries().map(move |entry| Position::Entry(document, entry));
            let items = value.items().map(move |item| Position::Item(document, item));
            entries.chain(items)
        });
        roots.chain(nested).map(FileValue)
    }

    pub fn has_children(self) -> bool {
        self.children().next().is_some()
    }

    pub fn get(self, key: &str) -> FileValue<'a> {
        if let Some((document, map)) = self.content().in_document()
            && let Some(entry) = map.entry(key)
        {
            return FileValue(Position::Entry(document, entry));
        }
        FileValue::ABSENT
    }

    fn item(self, index: usize) -> FileValue<'a> {
        if let Some(document) = self.documents().get(index) {
            return FileValue(Position::Root(document));
        }
        if let Some((document, list)) = self.content().in_document()
            && let Some(item) = list.item(index)
        {
            return FileValue(Position::Item(document, item));
        }
        FileValue::ABSENT
    }

    pub fn child(self, step: &PathStep) -> FileValue<'a> {
        match step {
            PathStep::Key(key) => self.get(key),
            PathStep::Index(index) => self.item(*index),
        }
    }

    pub fn at(self, path: &[PathStep]) -> FileValue<'a> {
        path.iter().fold(self, FileValue::child)
    }

    /// Each child, with the step that leads to it.
    pub fn steps(self) -> impl Iterator<Item = (PathStep, FileValue<'a>)> {
        self.children().enumerate().map(|(index, child)| match child.entry() {
            Some(entry) => (PathStep::Key(entry.name().to_owned()), child),
            None => (PathStep::Index(index), child),
        })
    }

    /// Calls `visit` on everything below, parents first. `path` is that of this value.
    pub fn walk(self, path: &mut Path, visit: &mut impl FnMut(&Path, FileValue<'a>)) {
        visit(path, self);
        for (step, child) in self.steps() {
            path.push(step);
            child.walk(path, visit);
            path.pop();
        }
    }

    /// As a program would be given it: embedded documents stay text.
    pub fn to_json(self) -> Json {
        match self.0 {
            Position::File(_) => self.children().map(FileValue::to_json).collect(),
            _ => self.value().map_or(Json::Null, Value::to_json),
        }
    }

    /// With embedded documents in place of their text, so that their layout does not count.
    pub fn meaning(self) -> Json {
        match self.content().kind() {
            ValueKind::Map => {
                self.children().map(|child| (child.name(), child.meaning())).collect()
            }
            ValueKind::List => self.children().map(FileValue::meaning).collect(),
            _ => self.to_json(),
        }
    }
}
