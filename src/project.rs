//! Reads the input into typed objects, validating each manifest on the way.

use std::path::Path;
use std::sync::Arc;

use crate::admission::{Admission, OptionalPlugins};
use crate::input::{self, Identity, InputError, Skipped, Unchecked, UncheckedReason, pod_signs};
use crate::model::{CustomResource, Injector, Inventory, Meta, Object, Reader, SizedPool, embedded_parts};
use crate::simulation::Stage;
use crate::source::{Files, Sources};
use crate::syntax::{Duplicate, Fault, Value};
use crate::validation::{self, Defect, Target};

/// What decides how the input is read and judged.
#[derive(Clone, Debug)]
pub struct Settings {
    pub request: input::Request,
    pub reader: Reader,
    pub is_complete: bool,
    pub plugins: OptionalPlugins,
    pub pools: Vec<SizedPool>,
    pub injectors: Vec<Injector>,
    /// Hard rules that leave this many nodes or fewer are called narrow.
    pub narrow_threshold: usize,
    pub config: Option<ConfigText>,
    /// The cluster files come from the configuration rather than from `--cluster`.
    pub is_cluster_configured: bool,
}

/// The configuration file, which the spans of pools point into.
#[derive(Clone, Debug)]
pub struct ConfigText {
    pub name: String,
    pub text: String,
}

/// Everything that was read.
pub struct Project {
    pub sources: Sources,
    pub faults: Vec<Fault>,
    pub skipped: Vec<Skipped>,
    /// What may create pods, and is neither judged nor invalid.
    pub unchecked: Vec<Unchecked>,
    /// The manifests that have defects.
    pub defects: Vec<(Meta, Vec<Defect>)>,
    pub admission: Admission,
    pub custom_resources: Vec<Arc<CustomResource>>,
    /// The configured cluster files and pools were left out, since the input is a cluster of its own.
    pub has_own_cluster: bool,
    /// The workloads and Pods that the API server would refuse.
    invalid: Vec<Object>,
}

impl Project {
    pub fn load(settings: &Settings, files: &Files) -> Result<Project, InputError> {
        let mut loaded = input::load(&settings.request, files, |found| {
            let object = settings.reader.read(found.root, found.api_version, found.kind, found.is_cluster_state)?;
            if let Object::Custom(resource) = &object
                && resource.workloads.is_empty()
            {
                let reason = UncheckedReason::NoTemplateAt(resource.sought.clone());
                return (!found.is_cluster_state).then(|| Err(Box::new(pod_signs::unchecked(found.root, reason))));
            }
            let defects = defects_of(&object, found.root, found.api_version, found.duplicates, &settings.reader);
            Some(Ok((object, defects)))
        })?;
        let has_own_cluster = (settings.is_cluster_configured || !settings.pools.is_empty())
            && loaded
                .objects
                .iter()
                .flatten()
                .any(|(object, _)| is_handed_node(object, &loaded.sources, &settings.request));
        if has_own_cluster && settings.is_cluster_configured {
            loaded.objects.retain(|read| !read.as_ref().is_ok_and(|(object, _)| object.meta().is_context));
        } else if let Some(error) = loaded.useless_cluster {
            return Err(error);
        }
        if let Some(config) = &settings.config {
            loaded.sources.set_config(&config.name, config.text.clone());
        }
        let (mut defects, mut invalid, mut objects) =
            (Vec::new(), Vec::new(), Vec::with_capacity(loaded.objects.len()));
        let (mut unchecked, mut custom_resources) = (loaded.unchecked, Vec::new());
        for read in loaded.objects {
            let (object, own) = match read {
                Ok(read) => read,
                Err(left) => {
                    unchecked.push(*left);
                    continue;
                }
            };
            if let Object::Custom(resource) = &object {
                custom_resources.push(resource.clone());
            }
            let is_refused = own.iter().any(|defect| defect.kind.is_refused());
            if !own.is_empty() {
                defects.push((object.meta().clone(), own));
            }
            // A faulty Node or claim still says what the cluster is meant to be, and leaving it out would blame pods.
            let makes_pods = matches!(&object, Object::Workload(_) | Object::Custom(_))
                || matches!(&object, Object::Pod(pod) if !pod.exists());
            if is_refused && makes_pods { &mut invalid } else { &mut objects }.extend(object.into_parts());
        }
        let mut inventory = Inventory::new(objects, settings.is_complete);
        inventory.injectors.clone_from(&settings.injectors);
        inventory.is_cut_off = loaded.incomplete_dump;
        if !has_own_cluster {
            inventory.sized_pools.clone_from(&settings.pools);
        }
        // What a live object has made is judged through its pods.
        unchecked.retain(|each| !each.subject.as_ref().is_some_and(|id| id.is_dumped && inventory.shows_all("Pod")));
        unchecked.sort_by_key(|each| each.span);
        for id in unchecked.iter_mut().filter_map(|each| each.subject.as_mut()).filter(|id| id.namespace.is_empty()) {
            id.namespace = settings.reader.default_namespace.to_string();
        }
        let admission = Admission { inventory: Arc::new(inventory), plugins: settings.plugins };
        Ok(Project {
            sources: loaded.sources,
            faults: loaded.faults,
            skipped: loaded.skipped,
            unchecked,
            defects,
            admission,
            custom_resources,
            has_own_cluster,
            invalid,
        })
    }

    /// All that a command without findings leaves out: the unchecked, the invalid and the malformed.
    pub fn unjudged(&self) -> Vec<Unchecked> {
        let invalid = self.invalid.iter().map(Object::meta).map(|meta| {
            let [kind, namespace, name] = [meta.id.kind, meta.id.namespace, meta.id.name].map(|part| part.to_string());
            let subject = Some(Identity { kind, namespace, name, is_dumped: false });
            Unchecked { span: meta.name_span, subject, reason: UncheckedReason::Invalid }
        });
        let malformed = self.faults.iter().map(|fault| Unchecked {
            span: fault.span,
            subject: None,
            reason: UncheckedReason::Malformed,
        });
        self.unchecked.iter().cloned().chain(invalid).chain(malformed).collect()
    }

    pub fn stage(&self) -> Stage {
        Stage::new(self.admission.clone(), &self.invalid)
    }
}

/// Whether this is a dumped Node from a pipe or a named file, rather than one met in a folder.
fn is_handed_node(object: &Object, sources: &Sources, request: &input::Request) -> bool {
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
    reader: &Reader,
) -> Vec<Defect> {
    if object.meta().is_live() {
        return Vec::new();
    }
    let kind = object.meta().id.kind.as_str();
    let parts = embedded_parts(root, &reader.rows(api_version, kind));
    let target = match (object, reader.template_path(api_version, kind)) {
        (Object::Pod(_), _) => Target::Pod,
        (Object::Node(_), _) => Target::Node,
        (Object::Custom(_), _) => Target::Custom { parts: &parts },
        (_, Some(template)) => Target::Workload { kind, template },
        (_, None) => Target::Other { kind },
    };
    validation::validate(root, target, duplicates)
}
