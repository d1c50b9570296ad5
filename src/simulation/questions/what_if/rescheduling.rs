//! Brings one subject's pods back after a change, as far as they fit.

use std::sync::Arc;

use itertools::Itertools;

use super::impact::Impact;
use crate::admission::Pod;
use crate::model::Taint;
use crate::scheduler::Assume;
use crate::simulation::controllers::{WorkloadStatus, create_missing};
use crate::simulation::outcome::Obstacle;
use crate::simulation::scheduling::{Log, Placer, diagnosis};
use crate::simulation::subjects::{Origin, Subject};
use crate::simulation::world::{Replica, World};

/// A subject's replicas on the changed nodes.
#[derive(Default)]
pub struct Touched {
    pub evicted: Vec<Replica>,
    pub staying: Vec<Replica>,
    pub delay_seconds: Option<i64>,
    /// Taints that it tolerates only for a while. A pod that went back there would be evicted again.
    pub outlasting: Vec<Taint>,
}

/// One subject's displaced and Pending pods, looking for nodes.
pub(super) struct Rescheduling<'a> {
    subject: &'a Subject,
    status: WorkloadStatus,
    homeless: Vec<Arc<Pod>>,
    pub(super) impact: Impact,
    log: Log,
}

impl<'a> Rescheduling<'a> {
    pub(super) fn new(
        index: usize,
        subject: &'a Subject,
        status: &WorkloadStatus,
        world: &World,
        touched: &Touched,
    ) -> Rescheduling<'a> {
        let is_static = subject.sample.status().is_some_and(|status| status.is_static);
        // Pods that belong to their node go with it, and are no loss.
        let gone = if subject.is_daemon_set() || is_static { touched.evicted.len() } else { 0 };
        let displaced = touched.evicted.len() - gone;
        let (wanted, before) = (status.wanted.saturating_sub(gone), status.placed() - gone);
        let recreated = touched.evicted.iter().filter(|_| gone == 0 && !subject.is_bare_pod());
        Rescheduling {
            subject,
            homeless: recreated
                .map(|replica| avoiding(&touched.outlasting, replacement(subject, replica, world)))
                .collect(),
            impact: Impact {
                subject: index,
                wanted,
                before,
                displaced,
                placed: before - displaced,
                delay_seconds: touched.delay_seconds,
                ..Impact::default()
            },
            status: status.clone(),
            log: Log::default(),
        }
    }

    pub(super) fn leave_pending_pods_out(&mut self) {
        self.status.pending.clear();
        self.status.wanted = self.status.placed();
    }

    pub(super) fn waits_for_others(&self) -> bool {
        let pods = self.homeless.iter().chain(self.status.pending.iter().map(|waiting| &waiting.pod));
        pods.take(1).any(|pod| !pod.spec.pod_terms.is_empty() || !pod.spec.spread.is_empty())
    }

    pub(super) fn attempt(&mut self, world: &mut World) -> bool {
        let before = self.impact.placed;
        let mut placer = Placer::new(world, &mut self.log, Assume::DoubtsIfRefused);
        let (homeless, waiting) = (self.homeless.len(), self.status.pending.len());
        self.homeless.retain(|pod| placer.place(pod).is_none());
        self.status.pending.retain(|waiting| placer.place(&waiting.pod).is_none());
        let mut let_in = waiting - self.status.pending.len();
        self.status.assumed += let_in;
        if let_in > 0 && !self.subject.is_daemon_set() {
            // The replicas that were queued behind the waiting one.
            let placed = self.status.placed();
            create_missing(&mut self.status, self.subject, &mut placer);
            let_in += self.status.placed() - placed;
        }
        self.impact.let_in += let_in;
        self.impact.placed += homeless - self.homeless.len() + let_in;
        self.impact.placed != before
    }

    pub(super) fn finish(mut self, world: &mut World, staying: &[Replica]) -> Impact {
        let obstacle = diagnosis::why_pending(world, &self.homeless, &[], &mut self.log);
        let can_strand = obstacle.is_none() && !self.subject.is_daemon_set() && !self.subject.is_bare_pod();
        let stranded = if can_strand { world.trial(|world| stranded(world, self.subject, staying)) } else { None };
        Impact {
            obstacle,
            stranded,
            placed: self.impact.placed.min(self.impact.wanted),
            victims: self.log.preemptions.into_iter().flat_map(|preemption| preemption.victims).collect(),
            added_nodes: self.log.added_nodes.len(),
            doubts: self.log.doubts,
            ..self.impact
        }
    }
}

/// The pod that the controller makes when this one goes.
fn replacement(subject: &Subject, replica: &Replica, world: &World) -> Arc<Pod> {
    match subject.blueprint().filter(|_| subject.origin != Origin::Invalid) {
        Some(blueprint) => blueprint.pod(replica.index),
        None => Arc::new(world.cluster.resident(replica.resident).pod.unbound()),
    }
}

fn avoiding(taints: &[Taint], mut pod: Arc<Pod>) -> Arc<Pod> {
    if !taints.is_empty() {
        let spec = Arc::make_mut(&mut Arc::make_mut(&mut pod).spec);
        spec.tolerations.retain(|own| !taints.iter().any(|taint| own.tolerates(taint)));
    }
    pod
}

fn stranded(world: &mut World, subject: &Subject, staying: &[Replica]) -> Option<Obstacle> {
    let staying = staying
        .iter()
        .filter(|replica| !world.cluster.is_evicted(replica.resident))
        .unique_by(|replica| replica.resident)
        .collect_vec();
    let mut pods = staying.iter().map(|replica| replacement(subject, replica, world)).collect_vec();
    for replica in staying {
        world.cluster.evict(replica.resident);
    }
    let mut log = Log::default();
    let mut placer = Placer::new(world, &mut log, Assume::DoubtsIfRefused);
    pods.retain(|pod| placer.place(pod).is_none());
    diagnosis::why_pending(world, &pods, &[], &mut log)
}
