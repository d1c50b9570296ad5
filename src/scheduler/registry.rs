//! Makes the code behind each plugin of a profile.

use std::sync::Arc;

use super::claims::{ClaimState, claim_state};
use super::cluster::Cluster;
use super::framework::{Filter, Scorer, Setup, boxed};
use super::ids::NodeId;
use super::plugins::{
    balanced_allocation, image_locality, inter_pod_affinity, node_affinity, node_ports, node_resources_fit,
    node_unschedulable, node_volume_limits, pod_topology_spread, taint_toleration, volume_binding, volume_restrictions,
    volume_zone,
};
use super::profile::Plugin;
use crate::admission::Pod;

/// The filters that have something to check for this pod, in its profile's order. Mirrors `RunPreFilterPlugins`.
pub fn filters(setup: &mut Setup<'_>) -> Vec<Box<dyn Filter>> {
    let (pod, cluster) = (setup.pod, setup.cluster);
    let claims: Vec<ClaimState> = pod.claims.iter().map(|used| claim_state(pod, used, cluster)).collect();
    cluster.profile(pod).filters.iter().filter_map(|&plugin| filter(plugin, setup, &claims)).collect()
}

fn filter(plugin: Plugin, setup: &mut Setup<'_>, claims: &[ClaimState]) -> Option<Box<dyn Filter>> {
    match plugin {
        Plugin::NodeUnschedulable => boxed(node_unschedulable::NodeUnschedulable::prepare(setup)),
        Plugin::TaintToleration => boxed(taint_toleration::TaintToleration::prepare(setup)),
        Plugin::NodeAffinity => boxed(node_affinity::NodeAffinity::prepare(setup)),
        Plugin::NodePorts => boxed(node_ports::NodePorts::prepare(setup)),
        Plugin::NodeResourcesFit => boxed(Some(node_resources_fit::NodeResourcesFit::prepare(setup))),
        Plugin::VolumeRestrictions => boxed(volume_restrictions::VolumeRestrictions::prepare(setup)),
        Plugin::NodeVolumeLimits => boxed(node_volume_limits::NodeVolumeLimits::prepare(setup)),
        Plugin::VolumeBinding => boxed(volume_binding::VolumeBinding::prepare(setup, claims)),
        Plugin::VolumeZone => boxed(volume_zone::VolumeZone::prepare(claims)),
        Plugin::PodTopologySpread => boxed(pod_topology_spread::PodTopologySpread::prepare(setup)),
        Plugin::InterPodAffinity => boxed(inter_pod_affinity::InterPodAffinity::prepare(setup)),
        // A pod that names its node never reaches the scheduler; `kubelet` judges it.
        Plugin::NodeName => None,
        Plugin::NodeResourcesBalancedAllocation | Plugin::ImageLocality => None,
    }
}

/// `None` for a plugin that only filters.
pub fn scorer(plugin: Plugin, pod: &Arc<Pod>, cluster: &Cluster) -> Option<Box<dyn Scorer>> {
    Some(match plugin {
        Plugin::TaintToleration => Box::new(taint_toleration::PreferNoSchedule::prepare(pod, cluster)),
        Plugin::NodeAffinity => Box::new(node_affinity::PreferredNodes::prepare(pod, cluster)),
        Plugin::PodTopologySpread => Box::new(pod_topology_spread::SoftSpread::prepare(pod, cluster)),
        Plugin::InterPodAffinity => Box::new(inter_pod_affinity::PreferredPods::prepare(pod, cluster)),
        Plugin::NodeResourcesFit => Box::new(node_resources_fit::LeastAllocated::prepare(pod, cluster)),
        Plugin::NodeResourcesBalancedAllocation => {
            Box::new(balanced_allocation::BalancedAllocation::prepare(pod, cluster))
        }
        Plugin::ImageLocality => Box::new(image_locality::ImageLocality::prepare(pod, cluster)),
        Plugin::NodeUnschedulable
        | Plugin::NodeName
        | Plugin::NodePorts
        | Plugin::VolumeRestrictions
        | Plugin::NodeVolumeLimits
        | Plugin::VolumeBinding
        | Plugin::VolumeZone => return None,
    })
}

/// Sets aside what the pod needs besides room, and says whether it needed anything. Mirrors `RunReservePluginsReserve`.
pub fn reserve(pod: &Arc<Pod>, node: NodeId, cluster: &mut Cluster) -> bool {
    let has_claims = !pod.claims.is_empty();
    if has_claims {
        volume_binding::reserve(pod, node, cluster);
    }
    has_claims
}
