//! Finds where the values of one rendering come from, by rendering again with markers in place of
//! the candidates.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::candidates::{
    CandidateRank, SourceCandidate, SourceMatch, is_markable, shared_keys, shared_values,
};
use super::context::{KnownSources, TraceContext};
use super::template::TemplateText;
use crate::load::render::file_part::{FilePart, key_of};
use crate::load::render::program::Runner;
use crate::load::render::rendering::{RenderRecipe, Rendering};
use crate::load::render::texts::Texts;
use crate::load::render::yaml_file::{FileValue, YamlFile};
use crate::source::{FileId, Sources, Span, TextEdit};
use crate::yaml::edit::{Path, PathStep};

/// How many scalars of a map or list are traced in order to place it.
const SAMPLES: usize = 4;
/// When markers upset a chart, its candidates are tried one at a time, so many of them at most.
const MOST_RETRIES: usize = 12;

pub struct ValueTracer<'a> {
    pub rendering: &'a Rendering,
    pub sources: &'a Sources,
    pub runner: &'a Runner,
    pub output: Arc<YamlFile>,
    known: &'a KnownSources,
    parts: Vec<FilePart>,
    inputs: FxHashMap<FileId, Arc<YamlFile>>,
    retries: usize,
}

/// A rendered scalar, or an empty map or list, whose source is wanted.
struct Leaf {
    path: Path,
    candidates: Vec<(SourceMatch, SourceCandidate)>,
    source: Option<SourceCandidate>,
    /// No rendering has ruled out its candidates.
    is_untested: bool,
}

/// Where a rendered value was written.
#[derive(Clone, Debug)]
pub struct ValueOrigin {
    /// The source of one scalar in it.
    pub leaf: SourceCandidate,
    /// The part of a YAML source that holds the most of it.
    pub place: Option<FilePart>,
    /// Whether `place` is the whole value, rather than something within it.
    pub is_whole: bool,
}

impl<'a> ValueTracer<'a> {
    pub fn new(rendering: &'a Rendering, context: TraceContext<'a>) -> Option<ValueTracer<'a>> {
        let TraceContext { sources, runner, known, .. } = context;
        let texts = Texts::of(sources);
        let parts = rendering.recipe.parts();
        let files = parts.iter().map(|part| part.file).unique();
        let inputs = files.filter_map(|file| Some((file, texts.parse(file).ok()?))).collect();
        let output = texts.parse(rendering.output).ok()?;
        Some(ValueTracer {
            rendering,
            sources,
            runner,
            output,
            known,
            parts,
            inputs,
            retries: MOST_RETRIES,
        })
    }

    /// Each of the fixes that are traced together gets as many retries as it would alone.
    pub fn allow_for(&mut self, fixes: usize) {
        self.retries = fixes * MOST_RETRIES;
    }

    pub fn input(&self, file: FileId) -> Option<&YamlFile> {
        self.inputs.get(&file).map(Arc::as_ref)
    }

    pub fn node(&self, place: &FilePart) -> Option<FileValue<'_>> {
        Some(self.input(place.file)?.at(&place.path))
    }

    pub fn render(&self, edits: &[TextEdit]) -> Option<YamlFile> {
        let texts = Texts { sources: self.sources, edits };
        let text = self.rendering.recipe.render(texts, self.runner).ok()?;
        YamlFile::parse(self.rendering.output, &text).ok()
    }

    /// For each path, where it was written: likeliest first, and empty if nowhere that we can find.
    pub fn origins(&mut self, paths: &[Path]) -> Vec<Vec<ValueOrigin>> {
        let samples = paths.iter().map(|path| self.samples(path)).collect_vec();
        let sources = self.sources_of(samples.iter().flatten().unique().collect());
        let origins_of = |(path, samples): (&Path, &Vec<Path>)| {
            let sampled = sources.iter().filter(|(leaf, _)| samples.contains(leaf));
            let origins =
                sampled.map(|(leaf, source)| self.climb(source.clone(), leaf, path.len()));
            origins
                .sorted_by_key(|origin| Reverse((origin.is_whole, origin.leaf.rank.layer)))
                .collect()
        };
        paths.iter().zip(&samples).map(origins_of).collect()
    }

    /// Those of the scalars that have a source, each with it.
    fn sources_of(&mut self, paths: Vec<&Path>) -> Vec<(Path, SourceCandidate)> {
        let output = self.rendering.output;
        let known = self.known;
        let known_source = |path: &Path| known.by_place().get(&(output, path.clone())).cloned();
        let mut leaves = Vec::new();
        for &path in paths.iter().filter(|path| known_source(path).is_none()) {
            let candidates = self.candidates(path);
            leaves.push(Leaf { path: path.clone(), candidates, source: None, is_untested: true });
        }
        self.identify(&mut leaves);
        // Once the retries are spent, another question may yet get a better answer.
        if self.retries > 0 {
            let found =
                leaves.iter().map(|leaf| ((output, leaf.path.clone()), leaf.source.clone()));
            known.by_place().extend(found);
        }
        let with_source = |path: &Path| {
            let source = match leaves.iter().find(|leaf| leaf.path == *path) {
                Some(leaf) => leaf.source.clone(),
                None => known_source(path)?,
            };
            Some((path.clone(), source?))
        };
        paths.into_iter().filter_map(with_source).collect()
    }

    fn samples(&self, path: &Path) -> Vec<Path> {
        let mut leaves = Vec::new();
        self.output.at(path).walk(&mut path.clone(), &mut |path, node| {
            if !node.has_children() {
                leaves.push((path.clone(), is_markable(path, node)));
            }
        });
        leaves.sort_by_key(|(_, is_markable)| !is_markable);
        leaves.into_iter().take(SAMPLES).map(|(path, _)| path).collect()
    }

    fn candidates(&self, path: &Path) -> Vec<(SourceMatch, SourceCandidate)> {
        let rendered = self.output.at(path);
        let object = self.output.document(&path[0]);
        let can_be_marked = is_markable(path, rendered);
        let mut found = Vec::new();
        for (layer, part) in self.parts.iter().enumerate() {
            let Some(input) = self.input(part.file) else { continue };
            input.at(&part.path).walk(&mut part.path.clone(), &mut |source_path, source| {
                let Some(likeness) = SourceMatch::of(source, source_path, rendered, path) else {
                    return;
                };
                let Some(document) = source_path.first() else { return };
                if source.has_children() {
                    return;
                }
                let document = input.document(document);
                let is_counted = !can_be_marked && source_path[1..] == path[1..];
                let rank = CandidateRank {
                    shared_keys: shared_keys(source_path, path),
                    shared_name: shared_name(document, object),
                    shared_values: if is_counted { shared_values(document, object) } else { 0 },
                    layer,
                };
                let candidate = SourceCandidate {
                    span: source.span(),
                    text: source.text().to_owned(),
                    kind: source.kind(),
                    place: Some(FilePart { file: part.file, path: source_path.clone() }),
                    rank,
                };
                found.push((likeness, candidate));
            });
        }

        for template in self.templates(&path[0]) {
            for span in template.occurrences(rendered.text()) {
                let candidate = SourceCandidate {
                    span,
                    text: rendered.text().to_owned(),
                    kind: rendered.kind(),
                    place: None,
                    rank: CandidateRank::default(),
                };
                found.push((SourceMatch::TemplateText, candidate));
            }
        }
        found.sort_by_key(|(_, candidate)| Reverse(candidate.rank));
        found
    }

    /// The template that made an object, then the helpers and values that it may call.
    pub fn templates(&self, document: &PathStep) -> Vec<TemplateText> {
        let read = |file| TemplateText { file, text: self.sources.whole_text(file) };
        let release = match &self.rendering.recipe {
            RenderRecipe::Helm(release) => release,
            RenderRecipe::Generated(generated) => {
                return generated.templates.iter().copied().map(read).collect();
            }
            _ => return Vec::new(),
        };
        let chart = &release.chart;
        let start = self.output.document(document).span().start;
        let before = self.sources.text(Span::new(self.rendering.output, 0, start));
        let name = before.lines().rev().find_map(|line| line.strip_prefix("# Source: "));

        let mut files = Vec::new();
        if let Some((file, _)) = name.and_then(|name| chart.template(name.trim())) {
            files.push(file);
        }
        for member in chart.members.iter().rev() {
            let helpers = chart.templates_of(member).filter(|(name, _)| name.starts_with('_'));
            files.extend(helpers.map(|(_, file)| file));
        }
        let mut templates = files.into_iter().unique().map(read).collect_vec();

        // Charts pass blocks of text from their values through `tpl`.
        let values_files = self.parts.iter().rev().map(|part| part.file).unique();
        templates.extend(values_files.map(read).filter(|values| values.text.contains("{{")));
        templates
    }

    fn identify(&mut self, leaves: &mut [Leaf]) {
        let is_helm = matches!(self.rendering.recipe, RenderRecipe::Helm(_));
        if !is_helm {
            // kustomize makes up no values, so a lone candidate is the source.
            for leaf in leaves.iter_mut() {
                let equal = leaf
                    .candidates
                    .iter()
                    .filter(|(likeness, _)| *likeness != SourceMatch::Fragment);
                leaf.source = equal.exactly_one().ok().map(|(_, only)| only.clone());
            }
        }

        for likeness in SourceMatch::ALL {
            self.identify_by_markers(leaves, likeness);
        }

        for leaf in leaves.iter_mut().filter(|leaf| leaf.source.is_none()) {
            let is_name = leaf.path.last().and_then(key_of) == Some("name") && leaf.path.len() == 3;
            let may_guess = !is_helm || (leaf.is_untested && !is_name);
            if may_guess {
                let likeliest = leaf.like(SourceMatch::SameEntry).next().cloned();
                leaf.source = likeliest;
            }
        }
    }

    /// Marks all the candidates of this likeness at once, and one at a time where that told
    /// nothing.
    fn identify_by_markers(&mut self, leaves: &mut [Leaf], likeness: SourceMatch) {
        let is_open = |leaf: &&mut Leaf| {
            leaf.source.is_none() && is_markable(&leaf.path, self.output.at(&leaf.path))
        };
        let mut open = leaves.iter_mut().filter(is_open).collect_vec();
        let candidates = open.iter().flat_map(|leaf| leaf.like(likeness));
        let candidates = candidates.unique_by(|candidate| candidate.span).cloned().collect_vec();

        for position in self.try_markers(&candidates, &mut open) {
            let leaf = &mut *open[position];
            for candidate in leaf.like(likeness).take(SAMPLES).cloned().collect_vec() {
                if leaf.source.is_none() && self.retries > 0 {
                    self.retries -= 1;
                    self.try_markers(&[candidate], &mut [&mut *leaf]);
                }
            }
        }
    }

    /// Notes each marker that arrives. Returns the positions of the leaves about which it learnt
    /// nothing.
    fn try_markers(&self, candidates: &[SourceCandidate], leaves: &mut [&mut Leaf]) -> Vec<usize> {
        if candidates.is_empty() {
            return Vec::new();
        }
        let mut markers = Vec::new();
        let mut edits = Vec::new();
        for (serial, candidate) in candidates.iter().enumerate() {
            let marker = candidate.marker(serial);
            edits.push(candidate.edit(&marker));
            markers.push((candidate, marker));
        }
        let Some(marked) = self.render(&edits) else { return (0..leaves.len()).collect() };

        let mut inconclusive = Vec::new();
        for (position, leaf) in leaves.iter_mut().enumerate() {
            let object = counterpart(&self.output, &leaf.path[0], &marked);
            let after = match object.map(|object| object.at(&leaf.path[1..])) {
                Some(value) if value.is_set() => value.text(),
                _ => {
                    inconclusive.push(position);
                    continue;
                }
            };
            let before = self.output.at(&leaf.path).text();
            let arrived = markers
                .iter()
                .find(|(candidate, marker)| candidate.has_arrived(marker, before, after));
            leaf.source =
                arrived.and_then(|(candidate, _)| leaf.candidate_at(candidate.span).cloned());

            let was_marked = |span: Span| candidates.iter().any(|marked| marked.span == span);
            if leaf.like(SourceMatch::SameEntry).any(|candidate| was_marked(candidate.span)) {
                leaf.is_untested = false;
            }
        }
        inconclusive
    }

    /// Goes up from a scalar's source for as long as it is nested as the rendered scalar is.
    fn climb(&self, leaf: SourceCandidate, rendered: &Path, depth: usize) -> ValueOrigin {
        let Some(mut place) = leaf.place.clone() else {
            return ValueOrigin { leaf, place: None, is_whole: false };
        };
        let mut level = rendered.len();
        while level > depth
            && place.path.len() > 1
            && place.path.last().map(key_of) == Some(key_of(&rendered[level - 1]))
        {
            place.path.pop();
            level -= 1;
        }
        ValueOrigin { leaf, place: Some(place), is_whole: level == depth }
    }

    /// The documents that hold this object or patch it by name, the last applied first.
    pub fn documents_of(&self, document: &PathStep) -> Vec<FilePart> {
        let object = self.output.document(document);
        let mut found = Vec::new();
        for part in self.parts.iter().filter(|part| part.path.is_empty()) {
            let Some(input) = self.input(part.file) else { continue };
            for (step, root) in input.root().steps() {
                let root_part = part.join(&[step]);
                for (index, patch) in root.get("patches").steps() {
                    let patch_part = root_part.below(&["patches"]).join(&[index]).below(&["patch"]);
                    found.push((patch_part, shared_name(patch.get("patch"), object)));
                }
                found.push((root_part, shared_name(root, object)));
            }
        }

        let longest = found.iter().map(|(_, shared)| *shared).max().unwrap_or(0);
        if longest == 0 {
            return Vec::new();
        }
        found.retain(|(_, shared)| *shared == longest);
        found.into_iter().rev().map(|(part, _)| part).collect()
    }
}

impl Leaf {
    fn candidate_at(&self, span: Span) -> Option<&SourceCandidate> {
        self.candidates
            .iter()
            .map(|(_, candidate)| candidate)
            .find(|candidate| candidate.span == span)
    }
    fn like(&self, likeness: SourceMatch) -> impl Iterator<Item = &SourceCandidate> {
        self.candidates
            .iter()
            .filter(move |(found, _)| *found == likeness)
            .map(|(_, candidate)| candidate)
    }
}

/// The length of the source's name, if the object may be that source with a prefix or suffix.
fn shared_name(source: FileValue<'_>, object: FileValue<'_>) -> usize {
    let name = source.get("metadata").get("name").text();
    let is_alike = source.get("kind").text() == object.get("kind").text()
        && object.get("metadata").get("name").text().contains(name);
    if is_alike { name.len() } else { 0 }
}

/// The same object in another rendering: by its name, or else by its position.
pub fn counterpart<'a>(
    before: &YamlFile,
    document: &PathStep,
    after: &'a YamlFile,
) -> Option<FileValue<'a>> {
    let wanted = ObjectIdentity::of(before.document(document));
    let in_place = after.document(document);
    let mut objects = [in_place].into_iter().chain(after.documents());
    if let Some(named) = objects.find(|&object| ObjectIdentity::of(object) == wanted) {
        return Some(named);
    }

    let has_same_count = before.document_count() == after.document_count();
    if has_same_count && ObjectIdentity::of(in_place).kind == wanted.kind {
        return Some(in_place);
    }
    None
}

#[derive(PartialEq)]
struct ObjectIdentity<'a> {
    kind: &'a str,
    namespace: &'a str,
    name: &'a str,
}

impl<'a> ObjectIdentity<'a> {
    fn of(object: FileValue<'a>) -> ObjectIdentity<'a> {
        let metadata = object.get("metadata");
        ObjectIdentity {
            kind: object.get("kind").text(),
            namespace: metadata.get("namespace").text(),
            name: metadata.get("name").text(),
        }
    }
}
