//! What Karpenter would launch, after its scheduler in release 1.13.

mod catalogue;
mod causes;
mod cloud;
mod domains;
mod limits;
mod node_pool;
mod plan;
mod unlisted;
mod wishes;

pub use catalogue::{Catalogue, Shape};
pub use cloud::Cloud;
pub use domains::Domains;
pub use limits::usage;
pub use node_pool::{NodePool, is_imagined, is_unbounded};
pub use plan::{Plan, Planner};
pub use unlisted::AMPLE;
pub use wishes::{Wish, alternatives, ignored_for, relaxations};
