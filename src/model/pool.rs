//! Descriptions of nodes that could exist.

use super::labels::Labels;
use super::meta::Meta;
use super::node::Node;
use super::resources::ResourceList;
use super::selector::Requirement;
use super::spanned::{Name, Spanned, Word, integer};
use super::taint::Taint;
use super::well_known::{KARPENTER_POOL, modern_label};
use crate::syntax::Value;

/// A pool of identical nodes, described in the configuration.
#[derive(Clone, Debug, Default)]
pub struct SizedPool {
    pub name: Word,
    pub labels: Labels,
    pub taints: Vec<Spanned<Taint>>,
    pub zones: Vec<Name>,
    pub allocatable: Spanned<ResourceList>,
    pub min: usize,
    pub max: usize,
}

impl SizedPool {
    /// A real node belongs to the pool by its pool label, or else by having all the pool's labels.
    pub fn includes(&self, node: &Node) -> bool {
        match node.pool_name {
            Some(own) => own == self.name.item,
            None => !self.labels.is_empty() && self.labels.is_subset_of(node.labels()),
        }
    }
}

/// A Karpenter NodePool: any node whose labels meet the requirements, of any size.
#[derive(Clone, Debug)]
pub struct KarpenterPool {
    pub meta: Meta,
    /// The template's labels are here too, as requirements with one value.
    pub requirements: Vec<Spanned<Requirement>>,
    /// Not `startupTaints`, which go away by themselves.
    pub taints: Vec<Spanned<Taint>>,
    pub weight: i64,
    /// A static pool never has more nodes than this.
    pub replicas: Option<usize>,
}

impl KarpenterPool {
    pub(super) fn read(root: Value<'_>, meta: Meta) -> KarpenterPool {
        let template = root.get("spec").get("template");
        let mut requirements = Requirement::read_map(template.get("metadata").get("labels"));
        requirements.extend(Requirement::read_list(template.get("spec").get("requirements")));
        requirements.push(Requirement::equals(KARPENTER_POOL.into(), meta.id.name));
        for requirement in &mut requirements {
            if let Some(modern) = modern_label(&requirement.key) {
                requirement.key.item = modern.into();
            }
        }
        KarpenterPool {
            meta,
            requirements,
            taints: Taint::read_list(template.get("spec").get("taints")),
            weight: integer(root.get("spec").get("weight")).map_or(0, |weight| weight.item),
            replicas: integer(root.get("spec").get("replicas")).map(|replicas| replicas.item.max(0) as usize),
        }
    }
}
