//! Builds what unit tests need from a few lines of YAML.

use std::sync::Arc;

use crate::admission::OptionalPlugins;
use crate::load::input::InputRequest;
use crate::load::project::{Project, ProjectSettings};
use crate::model::ObjectReader;
use crate::system::{MemorySystem, Overlay};

pub fn settings() -> ProjectSettings {
    ProjectSettings {
        request: InputRequest { inputs: vec!["-".into()], ..InputRequest::default() },
        reader: ObjectReader { default_namespace: "default".into(), ..ObjectReader::default() },
        render: Default::default(),
        is_complete: false,
        has_all_pools: false,
        kube_version: None,
        plugins: OptionalPlugins::default(),
        injectors: Vec::new(),
        pools: Vec::new(),
        narrow_threshold: 2,
        config: None,
        dumps_only: Vec::new(),
        kept_clusters: None,
        remainder_of: Vec::new(),
        is_cluster_configured: false,
    }
}

/// Reads the documents as if they had been piped in.
pub fn project(documents: &[String]) -> Project {
    let mut files = Overlay::new(Arc::new(MemorySystem::new("/")));
    files.set_stdin(documents.join("\n---\n"));
    let project = Project::load(&settings(), &files.frozen()).unwrap().remove(0);
    assert!(
        project.faults.is_empty() && project.defects.is_empty(),
        "{:?} {:?}",
        project.faults,
        project.defects
    );
    project
}

/// A dumped node of 4 CPUs. `spec` holds flow-style fields.
pub fn node(name: &str, zone: &str, spec: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Node\nspec: {{{spec}}}\nstatus: {{allocatable: {{cpu: 4, memory: 8Gi, pods: 110}}}}\n\
         metadata: {{name: {name}, uid: u, labels: {{kubernetes.io/hostname: {name}, zone: {zone}}}}}"
    )
}

/// A dumped pod labelled `app: NAME`. `spec` holds further flow-style fields.
pub fn pod(name: &str, cpu: &str, spec: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: {name}, uid: u, labels: {{app: {name}}}}}\n\
         spec: {{containers: [{}], {spec}}}",
        container("app", cpu, "")
    )
}

pub fn container(name: &str, cpu: &str, fields: &str) -> String {
    format!("{{name: {name}, image: app, resources: {{requests: {{cpu: {cpu}}}}}, {fields}}}")
}

/// A manifest of one of the `apps/v1` kinds, named `web`. Both specs hold flow-style fields.
pub fn workload(kind: &str, spec: &str, pod_spec: &str) -> String {
    format!(
        "apiVersion: apps/v1\nkind: {kind}\nmetadata: {{name: web}}\nspec: {{selector: {{matchLabels: {{app: web}}}}, \
         template: {{metadata: {{labels: {{app: web}}}}, spec: {{{pod_spec}}}}}, {spec}}}"
    )
}
