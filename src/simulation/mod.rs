//! Turns workloads into placements, rollouts and what-ifs, by running the scheduling cycle again and again.

mod autoscaling;
mod controllers;
mod daemon_pod;
mod memo;
mod outcome;
mod questions;
mod scheduling;
mod stage;
mod subjects;
#[cfg(test)]
mod tests;
mod world;

pub use autoscaling::{Pools, add_twin, autoscaler_at_work, drift, is_made_to_order, relief};
pub use controllers::disruption;
pub use outcome::Update;
pub use outcome::{Downgrade, Obstacle, Outcome, Rollout, StuckRollout, Verdict};
pub use questions::explain::{Explanation, NodeExplanation, Request, explain, explain_alone};
pub use questions::matrix::{Matrix, matrix};
pub use questions::next_rollout::contested_claim;
pub use questions::outcomes::{rerun_with, simulate, try_instead};
pub use questions::relief::{Means, Relief, Step, relieve};
pub use questions::{capacity, what_if};
pub use stage::{Simulation, Stage};
pub use subjects::{Hold, Origin, Subject};
pub use world::World;
