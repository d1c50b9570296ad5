//! Nodes that do not exist yet.

mod evidence;
pub mod karpenter;
mod new_node;
mod node_groups;
mod offers;

pub use evidence::autoscaler_at_work;
pub use new_node::add_twin;
pub use node_groups::{add_minimum_nodes, unrepresented_kinds};
pub use offers::{could_host_daemon, explain_pools, judge_new_nodes, new_node_titles, scale_up};
