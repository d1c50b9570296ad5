//! Brings one subject's pods back after a change, as far as they fit.

use std::sync::Arc;

use itertools::Itertools;

use super::{Impact, Play, Touched};
use crate::admission::Pod;
use crate::model::Taint;
use crate::simulation::placer::{Log, Placer};
use crate::simulation::progress::{Progress, Replica};
use crate::simulation::world::World;
use crate::simulation::{Obstacle, Origin, Subject, diagnosis};

/// One subject's displaced and Pending pods, looking for nodes.
pub(super) struct Return<'a> {
    subject: &'a Subject,
    progress: Progress,
    homeless: Vec<Arc<Pod>>,
    pub(super) impact: Impact,
    log: Log,
}

impl<'a> Return<'a> {
    pub(super) fn new(play: &Play<'a>, world: &World, index: usize, touched: &Touched) -> Return<'a> {
        let (subject, mut progress) = (&play.subjects[index], play.progress[index].clone());
        let is_static = subject.sample.status().is_some_and(|status| status.is_static);
        // Pods that belong to their node go with it, and are no loss.
        let gone = if subject.is_daemon_set() || is_static { touched.evicted.len() } else { 0 };
        let displaced = touched.evicted.len() - gone;
        let (wanted, before) = (progress.wanted.saturating_sub(gone), progress.placed() - gone);
        let recreated = touched.evicted.iter().filter(|_| gone == 0 && !subject.is_bare_pod());
        if !play.refused.contains(&index) {
            progress.waiting.clear();
            progress.wanted = progress.placed();
        }
        Return {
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
            progress,
            log: Log::default(),
        }
    }

    pub(super) fn waits_for_others(&self) -> bool {
        let pods = self.homeless.iter().chain(self.progress.waiting.iter().map(|waiting| &waiting.pod));
        pods.take(1).any(|pod| !pod.spec.pod_terms.is_empty() || !pod.spec.spread.is_empty())
    }

    pub(super) fn attempt(&mut self, world: &mut World) -> bool {
        let before = self.impact.placed;
        let mut placer = Placer::new(world, &mut self.log, true);
        let (homeless, waiting) = (self.homeless.len(), self.progress.waiting.len());
        self.homeless.retain(|pod| placer.place(pod).is_none());
        self.progress.waiting.retain(|waiting| placer.place(&waiting.pod).is_none());
        let mut let_in = waiting - self.progress.waiting.len();
        self.progress.assumed += let_in;
        if let_in > 0 && !self.subject.is_daemon_set() {
            // The replicas that were queued behind the waiting one.
            let placed = self.progress.placed();
            self.progress.fill(self.subject, &mut placer);
            let_in += self.progress.placed() - placed;
        }
        self.impact.let_in += let_in;
        self.impact.placed += homeless - self.homeless.len() + let_in;
        self.impact.placed != before
    }

    pub(super) fn finish(mut self, world: &mut World, staying: &[Replica]) -> Impact {
        let obstacle = diagnosis::diagnose(world, &self.homeless, false, &mut self.log);
        let can_strand = obstacle.is_none() && !self.subject.is_daemon_set() && !self.subject.is_bare_pod();
        let stranded = can_strand.then(|| world.trial(|world| stranded(world, self.subject, staying))).flatten();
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
    staying.iter().for_each(|replica| world.cluster.evict(replica.resident));
    let mut log = Log::default();
    let mut placer = Placer::new(world, &mut log, true);
    pods.retain(|pod| placer.place(pod).is_none());
    diagnosis::diagnose(world, &pods, false, &mut log)
}
