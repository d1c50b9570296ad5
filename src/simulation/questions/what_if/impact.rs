//! What a scenario does to one subject.

use std::sync::Arc;

use crate::admission::{Doubt, Pod};
use crate::simulation::outcome::Obstacle;

#[derive(Debug, Default)]
pub struct Impact {
    pub subject: usize,
    pub wanted: usize,
    pub before: usize,
    pub displaced: usize,
    pub placed: usize,
    /// Pending pods that the change lets in.
    pub let_in: usize,
    /// Why displaced pods cannot come back. A bare pod never does, and has no obstacle.
    pub obstacle: Option<Obstacle>,
    /// Why pods that keep running could not return if they stopped.
    pub stranded: Option<Obstacle>,
    /// The longest that its `tolerationSeconds` delay the eviction.
    pub delay_seconds: Option<i64>,
    pub victims: Vec<Arc<Pod>>,
    pub added_nodes: usize,
    pub doubts: Vec<Doubt>,
}

impl Impact {
    /// Whether the subject is sure to end with fewer replicas than it had.
    pub fn is_loss(&self) -> bool {
        self.placed < self.before.min(self.wanted) && (self.obstacle.is_some() || self.doubts.is_empty())
    }
}
