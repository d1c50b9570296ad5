//! Turns a pod and a cluster into typed rejections and scores, as kube-scheduler 1.34's default profile does.

mod claims;
mod cluster;
mod judge;
pub mod kubelet;
mod message;
pub mod plugins;
mod pod_index;
pub mod preemption;
mod ranker;
mod rejection;
mod topology;

pub use claims::{ClaimProblem, ClaimState, claim_state, class_of};
pub use cluster::{Checkpoint, Cluster, NodeId, Resident, ResidentId};
pub use judge::Judge;
pub use message::{GATED_MESSAGE, scheduler_message};
pub use plugins::Change;
pub use ranker::{NodeScore, Ranker};
pub use rejection::Rejection;
