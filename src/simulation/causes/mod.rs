//! Why no node takes a pod, as data. `explanation` puts it into words.

mod facts;
mod gang;
mod pools;
mod unschedulable;

pub use facts::{DeviceFacts, FactFinder, Facts, NodeCause, PodOnNode, Room, SpreadCounts};
pub use gang::{GangHold, GangObstacle};
pub use pools::{PoolId, PoolRejection, RejectedPool};
pub use unschedulable::{ClusterView, MoreNodes, RejectedNodes, Unschedulable, is_echo};
