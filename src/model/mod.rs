//! Turns trees into typed Kubernetes objects that remember where each value was written.

mod affinity;
mod inventory;
mod kinds;
mod labels;
mod meta;
mod node;
mod pod;
mod pod_spec;
mod policy;
mod pool;
mod quantity;
mod resources;
mod selector;
mod spanned;
mod storage;
mod taint;
pub mod well_known;
mod workload;

pub use affinity::{PodTerm, Polarity, Spread};
pub use inventory::{Inventory, Key};
pub use kinds::{CustomKind, Object, Reader};
pub use labels::{Label, Labels};
pub use meta::{Meta, ObjectId, Owner};
pub use node::Node;
pub use pod::{Phase, PodObject, PodStatus, Waiting};
pub use pod_spec::{Container, ContainerRole, Disk, HostPort, PodSpec, PodVolume};
pub use policy::{Budget, Limits, Quota};
pub use pool::{KarpenterPool, SizedPool};
pub use quantity::Quantity;
pub use resources::{Amount, AmountSource, ResourceList, Resources, format_amount};
pub use selector::{LabelSelector, NodeTerm, Operator, Requirement};
pub use spanned::{Name, Spanned, Word, is_placeholder};
pub use storage::{AccessMode, Claim, StorageClass, Volume};
pub use taint::{Effect, Taint, Toleration};
pub use workload::{Controller, Portion, Strategy, Workload};
