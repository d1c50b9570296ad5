//! Nodes.

use super::labels::Labels;
use super::meta::Meta;
use super::quantity::Quantity;
use super::resources::{Amount, ResourceList};
use super::spanned::{Name, Spanned, is_true, key_span, name};
use super::taint::Taint;
use super::well_known::{self, ARCH, HOSTNAME, OS};
use crate::source::Span;
use crate::syntax::Value;

/// The kubelet's default `maxPods`.
const DEFAULT_POD_SLOTS: i64 = 110;

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub meta: Meta,
    pub taints: Vec<Spanned<Taint>>,
    /// Where `unschedulable: true` is written.
    pub cordon: Option<Span>,
    pub allocatable: Spanned<ResourceList>,
    pub capacity: ResourceList,
    pub images: Vec<(Name, i64)>,
    /// Resources that the input does not show are unknown rather than zero.
    pub is_size_partial: bool,
    /// Label keys whose values are guesses, so a mismatch proves nothing.
    pub guessed_labels: Vec<Name>,
    /// The described pool that this node was made from.
    pub pool: Option<Name>,
    /// That pool, or the one that its labels name.
    pub pool_name: Option<Name>,
    /// Added in the course of a simulation.
    pub is_added: bool,
    pub has_autoscaler_annotation: bool,
}

impl Node {
    pub(super) fn read(root: Value<'_>, meta: Meta) -> Node {
        let (spec, status) = (root.get("spec"), root.get("status"));
        let capacity = ResourceList::read(status.get("capacity"));
        let allocatable = match ResourceList::read(status.get("allocatable")) {
            absent if absent.is_empty() => Spanned::new(capacity.clone(), key_span(status, "capacity")),
            written => Spanned::new(written, key_span(status, "allocatable")),
        };
        let images = status.get("images").items().flat_map(|image| {
            let size = image.get("sizeBytes").as_i64().unwrap_or(0);
            image.get("names").items().map(move |alias| (name(alias), size))
        });
        let mut annotations = root.get("metadata").get("annotations").entries();
        Node {
            pool_name: well_known::POOL_KEYS.iter().find_map(|key| meta.labels.lookup(key)),
            meta,
            taints: Taint::read_list(spec.get("taints")),
            cordon: spec.entry("unschedulable").filter(|entry| is_true(entry.value)).map(|entry| entry.span()),
            allocatable,
            capacity,
            images: images.collect(),
            has_autoscaler_annotation: annotations
                .any(|entry| entry.name().starts_with("cluster-autoscaler.kubernetes.io/")),
            ..Node::default()
        }
    }

    pub fn name(&self) -> Name {
        self.meta.id.name
    }

    pub fn labels(&self) -> &Labels {
        &self.meta.labels
    }

    /// Gives a hand-written node what every kubelet would add.
    pub fn assume_kubelet_defaults(&mut self) {
        let own_name = self.name();
        self.meta.labels.set_if_absent(HOSTNAME, own_name);
        for (key, beta_key, usual) in
            [(OS, "beta.kubernetes.io/os", "linux"), (ARCH, "beta.kubernetes.io/arch", "amd64")]
        {
            let written = self.labels().lookup(key).or(self.labels().lookup(beta_key));
            for key in [key, beta_key] {
                self.meta.labels.set_if_absent(key, written.unwrap_or(usual.into()));
                self.guessed_labels.extend(written.is_none().then(|| Name::from(key)));
            }
        }
        self.is_size_partial = true;
        if !self.allocatable.is_empty() {
            self.allocatable
                .set_if_absent(Amount::unwritten(*well_known::PODS, Quantity::from_units(DEFAULT_POD_SLOTS)));
        }
    }

    /// Whether the input leaves open how much of the resource the node has.
    pub fn hides(&self, resource: Name) -> bool {
        let every_node_has_it = || matches!(resource.as_str(), "cpu" | "memory" | "ephemeral-storage");
        self.is_size_partial
            && (self.allocatable.is_empty() || (self.allocatable.find(resource).is_none() && every_node_has_it()))
    }

    pub fn is_control_plane(&self) -> bool {
        let keys = self.labels().iter().map(|label| label.key).chain(self.taints.iter().map(|taint| taint.key));
        keys.into_iter().any(|key| well_known::is_control_plane_key(&key))
    }

    /// This node after `manifest` is applied to it.
    pub(super) fn updated_by(&self, manifest: &Node) -> Node {
        let mut updated = self.clone();
        updated.meta.labels = manifest.meta.labels.clone();
        updated.meta.labels.fill_from(self.labels());
        updated.cordon = manifest.cordon.or(self.cordon);
        if !manifest.taints.is_empty() {
            updated.taints.clone_from(&manifest.taints);
        }
        if !manifest.allocatable.is_empty() {
            updated.allocatable = manifest.allocatable.clone();
        }
        updated
    }
}
