//! Reads every file once, and puts what charts and kustomizations make in the place of their files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::kept::{ClusterKey, KeptCluster};
use super::settings::ProjectSettings;
use super::unjudged::{Read, lint_unknown_kind, without_pods};
use super::{skipped, unapplied};
use crate::load::input::{
    self, InputError, Inputs, Loaded, Unchecked, UncheckedId, UncheckedReason,
};
use crate::load::render::{
    self, Purpose, RenderError, RenderOutput, RenderRecipe, Rendering, STAND_IN_CHART,
    STAND_IN_GROUP,
};
use crate::model::{
    CustomKind, EvidenceLog, Features, Object, ObjectReader, SnapshotFormat, embedded_parts,
    placing_paths,
};
use crate::source::{FileId, Sources};
use crate::system::System;
use crate::validation::{self, Defect, ValidationTarget};
use crate::yaml::syntax::{Duplicate, Value};

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Render(#[from] RenderError),
    #[error(
        "{0} is a snapshot of format {1}, and this schedlint reads formats up to {current}. \
         Upgrade schedlint, or make the snapshot again",
        current = SnapshotFormat::CURRENT.0
    )]
    NewerSnapshot(String, u8),
}

pub(super) struct Reading {
    pub loaded: Loaded<Read>,
    pub evidence: EvidenceLog,
    pub render_output: RenderOutput,
    /// Knows the namespace of each release.
    pub reader: ObjectReader,
    pub has_own_cluster: bool,
}

pub(super) fn read(
    settings: &ProjectSettings,
    system: &Arc<dyn System>,
) -> Result<Reading, LoadError> {
    let read_by_others = read_by_others(settings, system)?;
    let (mut loaded, evidence) = read_files(settings, &read_by_others, system)?;
    refuse_newer_snapshots(&loaded)?;
    leave_out_manifests(&mut loaded, &settings.dumps_only);

    let has_own_cluster = (settings.is_cluster_configured || !settings.pools.is_empty())
        && loaded
            .objects
            .iter()
            .flatten()
            .any(|(object, _)| is_handed_node(object, &loaded.sources, &settings.request));
    if has_own_cluster && settings.is_cluster_configured {
        loaded
            .objects
            .retain(|read| !read.as_ref().is_ok_and(|(object, _)| object.meta().is_context));
    } else if let Some(error) = loaded.useless_cluster.take() {
        return Err(error.into());
    }

    if let Some(config) = &settings.config {
        loaded.sources.set_config(&config.name, config.text.clone());
    }
    let mut render_output = render_all(settings, read_by_others, &mut loaded)?;
    let reader = reader_for(&render_output, &settings.reader);
    replace_with_rendered(&mut render_output, &mut loaded, &reader, &settings.render)?;
    Ok(Reading { loaded, evidence, render_output, reader, has_own_cluster })
}

/// The real paths of the files that are left to other environments.
fn read_by_others(
    settings: &ProjectSettings,
    system: &Arc<dyn System>,
) -> Result<FxHashSet<PathBuf>, LoadError> {
    let mut paths = FxHashSet::default();
    for other in &settings.remainder_of {
        let theirs = match other.real_paths.get() {
            Some(theirs) => theirs,
            None => other.note(&read(&other.settings, system)?.loaded.sources),
        };
        paths.extend(theirs.iter().cloned());
    }
    Ok(paths)
}

fn read_files(
    settings: &ProjectSettings,
    read_by_others: &FxHashSet<PathBuf>,
    system: &Arc<dyn System>,
) -> Result<(Loaded<Read>, EvidenceLog), InputError> {
    let mut inputs = Inputs::find(&settings.request, &**system)?;
    if !read_by_others.is_empty() {
        inputs.leave_out(|path| read_by_others.contains(&system.real_path(path)));
    }
    let (cluster, evidence) = match kept_cluster(&inputs, settings, &**system)? {
        Some(KeptCluster { files, evidence }) => (Some(files), evidence),
        None => (None, EvidenceLog::new(settings.reader.default_namespace)),
    };
    let loaded = inputs
        .load(system, cluster, |found| note_and_convert(found, &evidence, &settings.reader))?;
    Ok((loaded, evidence))
}

/// Reads it first, unless it is kept already. `None` where none is kept.
fn kept_cluster(
    inputs: &Inputs<'_>,
    settings: &ProjectSettings,
    system: &dyn System,
) -> Result<Option<KeptCluster>, InputError> {
    let Some(clusters) = &settings.kept_clusters else { return Ok(None) };
    let key = ClusterKey {
        paths: settings.request.cluster.clone(),
        default_namespace: settings.reader.default_namespace,
        custom_kinds: settings.reader.custom_kinds.clone(),
    };
    if let Some(kept) = clusters.get(&key)
        && inputs.can_reuse(&kept.files, system)
    {
        return Ok(Some(kept));
    }
    let evidence = EvidenceLog::new(settings.reader.default_namespace);
    let files = inputs
        .read_cluster(system, |found| note_and_convert(found, &evidence, &settings.reader))?;
    let Some(files) = files else { return Ok(None) };
    let kept = KeptCluster { files, evidence };
    clusters.set(key, kept.clone());
    Ok(Some(kept))
}

fn note_and_convert(
    found: &input::InputObject<'_>,
    evidence: &EvidenceLog,
    reader: &ObjectReader,
) -> Option<Read> {
    evidence.note(found.root, found.api_version, found.kind, found.is_cluster_state);
    convert(found, reader)
}

fn leave_out_manifests(loaded: &mut Loaded<Read>, names: &[String]) {
    if names.is_empty() {
        return;
    }
    let sources = &loaded.sources;
    let is_whole = |file: FileId| !names.iter().any(|name| name == sources.name(file));
    let is_dumped = |read: &Read| read.as_ref().is_ok_and(|(object, _)| object.meta().is_dumped);
    loaded.objects.retain(|read| is_dumped(read) || is_whole(file_of(read)));
    loaded.unchecked.retain(|unchecked| is_whole(unchecked.span.file));
    loaded.faults.retain(|fault| is_whole(fault.span.file));
}

fn convert(found: &input::InputObject<'_>, reader: &ObjectReader) -> Option<Read> {
    let Some(object) =
        reader.read(found.root, found.api_version, found.kind, found.is_cluster_state)
    else {
        let unknown = lint_unknown_kind(found, reader)?;
        return Some(Err(unknown.into()));
    };
    if let Object::Custom(resource) = &object
        && resource.workloads.is_empty()
    {
        if found.is_cluster_state {
            return None;
        }
        return Some(Err(without_pods(resource, found.root).into()));
    }
    let mut defects = defects_of(&object, found.root, found.api_version, found.duplicates, reader);
    defects.extend(found.leftover_braces.map(validation::leftover_braces));
    Some(Ok((object, defects)))
}

pub(super) fn file_of(read: &Read) -> FileId {
    match read {
        Ok((object, _)) => object.meta().span.file,
        Err(unjudged) => unjudged.unchecked.span.file,
    }
}

fn render_all(
    settings: &ProjectSettings,
    read_by_others: FxHashSet<PathBuf>,
    loaded: &mut Loaded<Read>,
) -> Result<RenderOutput, RenderError> {
    let objects = || loaded.objects.iter().flatten().map(|(object, _)| object);
    let dumps: FxHashSet<FileId> = objects()
        .map(Object::meta)
        .filter(|meta| meta.is_dumped)
        .map(|meta| meta.span.file)
        .dedup()
        .collect();
    let manifests =
        loaded.inputs.iter().copied().filter(|file| !dumps.contains(file)).collect_vec();
    let kubelets = objects().filter_map(|object| {
        if let Object::Node(node) = object { node.kubelet_version } else { None }
    });
    let features = Features::new(settings.kube_version, kubelets);
    let request = render::RenderRequest {
        kube_version: features.full_version(),
        is_kube_version_known: features.minor().is_some(),
        shows_progress: settings.request.progress,
        read_by_others,
        ..settings.render.clone()
    };
    render::render_all(&request, &mut loaded.sources, &manifests)
}

fn reader_for(render_output: &RenderOutput, configured: &ObjectReader) -> ObjectReader {
    let mut reader = configured.clone();
    for rendering in &render_output.renderings {
        if let Some(namespace) = rendering.namespace.as_deref() {
            reader.release_namespaces.extend([(rendering.output, namespace.into())]);
        }
        if rendering.delivery.is_forced {
            reader.forced_files.push(rendering.output);
        }
    }
    reader.custom_kinds.extend(
        ["HelmRelease", "Application", "HelmfileRelease", STAND_IN_CHART]
            .map(|kind| CustomKind::like_deployment(STAND_IN_GROUP, kind)),
    );
    reader
}

fn replace_with_rendered(
    render_output: &mut RenderOutput,
    loaded: &mut Loaded<Read>,
    reader: &ObjectReader,
    request: &render::RenderRequest,
) -> Result<(), InputError> {
    let is_raw = |file: FileId| !render_output.claimed.contains(&file);
    // A manifest that was named is judged as it stands if nothing that uses it could be rendered.
    let mut standing_in: FxHashSet<FileId> = FxHashSet::default();
    if !request.reached.is_empty() {
        let rendered: FxHashSet<FileId> = render_output
            .renderings
            .iter()
            .flat_map(|rendering| rendering.recipe.files())
            .collect();
        let is_named = |file: &&FileId| {
            request.named.iter().any(|name| loaded.sources.path(**file) == Some(Path::new(name)))
        };
        standing_in
            .extend(loaded.inputs.iter().filter(is_named).filter(|file| !rendered.contains(file)));
    }

    loaded.objects.retain(|read| is_raw(file_of(read)) || standing_in.contains(&file_of(read)));
    // Nothing shows that these are applied, and they would get other workloads refused.
    loaded.objects.retain(|read| {
        !(is_namespace_policy(read) && render_output.unlisted.contains(&file_of(read)))
    });
    loaded.faults.retain(|fault| is_raw(fault.span.file));
    loaded.skipped.retain(|skipped| is_raw(skipped.file));
    // A release is no unknown kind, whatever its values hold.
    let is_release = |unchecked: &Unchecked| {
        unchecked.subject.as_ref().is_some_and(|id| render::is_release_kind(&id.kind))
    };
    loaded.unchecked.retain(|unchecked| is_raw(unchecked.span.file));

    let read =
        render_output.renderings.iter().filter(|rendering| rendering.purpose != Purpose::PassedOn);
    input::load_rendered(loaded, &read.map(output_of).collect_vec(), |found| {
        convert(found, reader)
    })?;
    unapplied::drop_from(
        &mut loaded.objects,
        |read| Some(read.as_ref().ok()?.0.meta()),
        render_output,
    );
    loaded.unchecked.retain(|unchecked| {
        unchecked.reason != UncheckedReason::UnknownKind || !is_release(unchecked)
    });
    loaded.faults.extend(
        std::mem::take(&mut render_output.problems.faults)
            .into_iter()
            .unique_by(|fault| fault.span),
    );
    add_gaps(render_output, &mut loaded.unchecked);
    skipped::account_for_renderings(render_output, loaded);
    Ok(())
}

/// What was not rendered counts as unchecked.
fn add_gaps(render_output: &RenderOutput, unchecked: &mut Vec<Unchecked>) {
    for gap in render_output.problems.gaps.iter().cloned() {
        let subject = gap.subject.map(|release| UncheckedId {
            kind: release.kind,
            namespace: release.namespace.unwrap_or_default(),
            name: release.name,
            is_dumped: false,
        });
        unchecked.push(Unchecked {
            span: gap.place,
            subject,
            reason: UncheckedReason::NotRendered { hindrance: gap.reason, missing: gap.missing },
            extent: gap.inputs,
        });
    }
}

/// A sound manifest of a LimitRange or a ResourceQuota.
fn is_namespace_policy(read: &Read) -> bool {
    let Ok((object, defects)) = read else { return false };
    matches!(object, Object::LimitRange(_) | Object::Quota(_))
        && !object.meta().is_live()
        && defects.is_empty()
}

fn output_of(rendering: &Rendering) -> input::RenderedFile {
    // A kustomization that was only met in a folder may itself be a template, with its braces in
    // quotes.
    let is_deployed = rendering.origin.is_requested || rendering.origin.is_release;
    input::RenderedFile {
        file: rendering.output,
        is_final: is_deployed || matches!(rendering.recipe, RenderRecipe::Helm(_)),
    }
}

/// Whether this is a dumped Node from a pipe or a named file, rather than one met in a folder.
fn is_handed_node(object: &Object, sources: &Sources, request: &input::InputRequest) -> bool {
    let meta = object.meta();
    let is_named = |path: &Path| request.inputs.iter().any(|input| Path::new(input) == path);
    matches!(object, Object::Node(_))
        && meta.is_dumped
        && !meta.is_context
        && sources.path(meta.span.file).is_none_or(is_named)
}

/// What is in a cluster already has passed validation, and `--cluster` objects are not reported on.
pub fn defects_of(
    object: &Object,
    root: Value<'_>,
    api_version: &str,
    duplicates: &[Duplicate],
    reader: &ObjectReader,
) -> Vec<Defect> {
    if object.meta().is_live() {
        return Vec::new();
    }
    let kind = object.meta().id.kind.as_str();
    let rows = reader.rows(api_version, kind);
    let parts = embedded_parts(root, &rows);
    let target = match (object, reader.template_path(api_version, kind)) {
        (Object::Pod(_), _) => ValidationTarget::Pod,
        (Object::Node(_), _) => ValidationTarget::Node,
        (Object::Custom(_), _) => ValidationTarget::Custom { parts: &parts },
        (_, Some(template)) => ValidationTarget::Workload { kind, template },
        (_, None) => ValidationTarget::Other { kind },
    };
    let mut defects = validation::validate(root, target, duplicates);
    defects.extend(validation::unread_fields(root, &placing_paths(root, &rows)));
    defects
}

/// A later format may mean something else by the same fields.
fn refuse_newer_snapshots(loaded: &Loaded<Read>) -> Result<(), LoadError> {
    for (object, _) in loaded.objects.iter().flatten() {
        let meta = object.meta();
        if let Some(format) = meta.snapshot
            && format > SnapshotFormat::CURRENT
        {
            let file = loaded.sources.name(meta.span.file);
            return Err(LoadError::NewerSnapshot(file.into(), format.0));
        }
    }
    Ok(())
}
