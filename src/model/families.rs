//! The pods of a dump, by the workload that made them.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::meta::ObjectId;
use super::pod::PodObject;
use super::spanned::Name;
use super::well_known::POD_TEMPLATE_HASH;

/// The pods of all its revisions, finished ones too, by each workload's id.
pub(super) type Families = BTreeMap<ObjectId, Vec<Arc<PodObject>>>;

pub(super) fn families(pods: &[Arc<PodObject>]) -> Families {
    // Ids are quick to hash and slow to compare, so they are sorted once at the end.
    let mut families: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for pod in pods.iter().filter(|pod| pod.exists()) {
        families.entry(pod.workload_id()).or_default().push(pod.clone());
    }
    families.into_iter().collect()
}

impl PodObject {
    pub fn is_on(&self, node: Name) -> bool {
        self.spec.node_name.is_some_and(|home| home.item == node)
    }

    /// Its controller, a Deployment rather than its ReplicaSet, or else itself.
    pub fn workload_id(&self) -> ObjectId {
        let namespace = self.meta.id.namespace;
        let Some(owner) = self.meta.owner else { return self.meta.id };
        if self.status.is_static || owner.kind == "Pod" {
            return self.meta.id;
        }
        if owner.kind == "ReplicaSet"
            && let Some(hash) = self.meta.labels.lookup(POD_TEMPLATE_HASH)
            && let Some(stem) = owner.name.as_str().strip_suffix(hash.as_str())
            && let Some(name) = stem.strip_suffix('-')
        {
            return ObjectId::new("Deployment".into(), namespace, name.into());
        }
        ObjectId::new(owner.kind, namespace, owner.name)
    }
}
