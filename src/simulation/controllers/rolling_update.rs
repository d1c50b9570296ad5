//! The state of a rollout under way, whichever controller drives it.

use std::sync::Arc;

use crate::admission::{Blueprint, Charge, Denial, Pod};
use crate::simulation::outcome::{Obstacle, RollingUpdateLimits, StuckRollout};
use crate::simulation::scheduling::{Placer, diagnosis};
use crate::simulation::world::Replica;

/// Why a rollout cannot take its next step.
pub enum Blocked {
    Quota(Denial),
    NoNode(Arc<Pod>),
}

pub struct RollingUpdate<'a, 'b> {
    pub placer: &'a mut Placer<'b>,
    pub blueprint: &'a Blueprint,
    pub wanted: usize,
    pub limits: RollingUpdateLimits,
    pub old: Vec<Replica>,
    pub new: Vec<Replica>,
}

impl RollingUpdate<'_, '_> {
    /// Creates and places a pod that takes over from an old one.
    pub fn start(&mut self, index: usize, pod: Arc<Pod>) -> Result<(), Blocked> {
        self.placer.world.quota.create(&pod, Charge::PodOnly).map_err(Blocked::Quota)?;
        let resident = self.placer.place(&pod).ok_or(Blocked::NoNode(pod))?;
        self.new.push(Replica { index, resident });
        Ok(())
    }

    pub fn stuck(self, blocked: Blocked) -> StuckRollout {
        let obstacle = match blocked {
            Blocked::Quota(denial) => Some(Obstacle::Denied(denial)),
            Blocked::NoNode(pod) => {
                let (pods, mut targets) = ([pod], Vec::new());
                if self.blueprint.workload.is_daemon_set() {
                    targets = diagnosis::daemon_targets(&pods, self.placer.cluster());
                }
                diagnosis::why_pending(self.placer.world, &pods, &targets, self.placer.log)
            }
        };
        StuckRollout { old: self.old.len(), new: self.new.len(), limits: self.limits, obstacle }
    }
}
