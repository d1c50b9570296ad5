//! Turns trees into typed Kubernetes objects that remember where each value was written.

mod affinity;
mod api_versions;
mod applied;
mod applied_fields;
mod autoscaler_status;
pub mod cel;
mod cloud;
mod collection;
mod condition;
mod conflicts;
mod container;
mod custom;
mod declared_features;
pub mod devices;
mod dump_coverage;
pub mod ec2;
mod event;
mod evidence;
mod families;
mod features;
mod field_fate;
mod hook;
mod immutable;
mod injector;
mod inventory;
mod kinds;
pub mod knowledge;
mod labels;
mod last_applied;
mod managed_fields;
mod managed_group;
mod merge_defect;
mod meta;
mod new_node_doubt;
mod node;
mod node_health;
mod node_overlay;
mod node_state;
mod operated;
pub mod platform;
mod pod;
mod pod_spec;
mod pod_volume;
mod policy;
mod pool;
pub mod profile;
mod provenance;
mod provisioning;
mod quantity;
pub mod queues;
mod resources;
mod selector;
mod selector_index;
mod snapshot_format;
mod spanned;
pub mod spelling;
mod storage;
mod storage_index;
mod suspension;
mod taint;
mod template_contents;
mod version;
pub mod well_known;
mod workload;

pub use affinity::{PodTerm, Polarity, Spread};
pub use api_versions::ApiRemoval;
pub use applied::Leftovers;
pub use autoscaler_status::status_of_empty_groups;
pub use cloud::{CloudProvider, Machine};
pub use collection::Collection;
pub use condition::Timestamp;
pub use conflicts::Conflict;
pub use container::{Container, ContainerRole, HostPort, Injection};
pub use custom::{
    CustomKind, CustomResource, Embedded, FieldPath, ROW_KEYS, descend, embedded_parts,
    placing_paths, read_paths,
};
pub use declared_features::NodeFeature;
pub use dump_coverage::{CoverageGap, DumpCoverage};
pub use event::{
    Autoscaler, Statement, Topic, is_event_of_one_incarnation, is_kubelets_refusal,
    is_telling_event, refusal_of_pod,
};
pub use evidence::{EvidenceLog, OwnerRule, Report};
pub use features::{Feature, Features};
pub use hook::Hook;
pub use immutable::ImmutableChange;
pub use injector::Injector;
pub use inventory::{Inventory, Key};
pub use kinds::{Object, ObjectReader};
pub use labels::{Label, Labels};
pub use last_applied::Applier;
pub use merge_defect::{MergeDefect, MergeDefectKind};
pub use meta::{Meta, ObjectId, Owner};
pub use new_node_doubt::{EXPENDABLE_CUTOFF, NewNodeDoubt, UnreadPool};
pub use node::Node;
pub use node_health::{NodeHealth, Readiness};
pub use node_overlay::NodeOverlay;
pub use node_state::NodeState;
pub use pod::{ContainerWaiting, KubeletFailure, Phase, PodObject, PodStatus};
pub use pod_spec::PodSpec;
pub use pod_volume::{Disk, PodVolume};
pub use policy::{Limits, PodDisruptionBudget, Quota};
pub use pool::{KarpenterPool, MOST_NODES, SizedPool};
pub use provenance::Provenance;
pub use quantity::Quantity;
pub use resources::{Amount, AmountSource, ResourceList, Resources, format_amount};
pub use selector::{LabelSelector, NodeTerm, Operator, Requirement};
pub use snapshot_format::SnapshotFormat;
pub use spanned::{Name, Spanned, Word, is_placeholder};
pub use storage::{
    AccessMode, Attachment, Claim, StorageClass, Volume, is_block_storage, is_file_storage,
    is_node_storage, makes_cloud_disks,
};
pub use suspension::JobEdits;
pub use taint::{Effect, Taint, Toleration};
pub use version::Version;
pub use workload::{Controller, Portion, Strategy, Workload};
