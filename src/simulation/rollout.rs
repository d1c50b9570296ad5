//! Steps through a rollout as the Deployment, StatefulSet and DaemonSet controllers do.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::Arc;

use itertools::Itertools;

use super::diagnosis;
use super::outcome::Obstacle;
use super::placer::Placer;
use super::progress::Replica;
use super::rivals::Race;
use super::subject::Subject;
use super::world::Ties;
use crate::admission::{Blueprint, Denial, Pod};
use crate::model::{Controller, Name, Strategy, Workload};
use crate::scheduler::Cluster;
use crate::scheduler::plugins::pod_topology_spread::HardConstraint;

/// Ranking old pods afresh at every step is quadratic, and makes no difference among this many.
const MOST_RANKED_PODS: usize = 2000;

/// A rollout that cannot take its next step.
#[derive(Clone, Debug)]
pub struct Stuck {
    pub old: usize,
    pub new: usize,
    pub budget: Budget,
    /// `None` when the input leaves open whether the new pod would fit.
    pub obstacle: Option<Obstacle>,
}

/// How many pods a rollout may add, and how many it may have missing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Budget {
    pub surge: usize,
    pub unavailable: usize,
}

impl Budget {
    pub fn of(workload: &Workload, wanted: usize) -> Budget {
        let Some(Strategy::Rolling { surge, unavailable }) = workload.strategy.map(|strategy| strategy.item) else {
            return Budget { surge: 0, unavailable: wanted };
        };
        let surge = surge.rounded_up(wanted);
        let unavailable =
            if workload.is_daemon_set() { unavailable.rounded_up(wanted) } else { unavailable.rounded_down(wanted) };
        Budget { surge, unavailable: if surge == 0 { unavailable.max(1) } else { unavailable } }
    }
}

/// A hard spread constraint that the finished rollout leaves violated.
#[derive(Clone, Debug)]
pub struct Lopsided {
    pub constraint: usize,
    pub domains: Vec<(Name, i64)>,
}

/// Whether old and new pods overlap in time, so that the order of steps matters.
pub fn is_stepwise(subject: &Subject) -> bool {
    subject.workload().is_some_and(|workload| {
        let is_rolling = matches!(workload.strategy.map(|strategy| strategy.item), Some(Strategy::Rolling { .. }));
        is_rolling && !workload.is_daemon_set()
    })
}

/// Replaces `old` by pods of `blueprint`, and returns those.
pub fn roll(
    placer: &mut Placer<'_>,
    blueprint: &Blueprint,
    old: &[Replica],
    wanted: usize,
    race: &mut Race,
) -> Result<Vec<Replica>, Box<Stuck>> {
    let budget = Budget::of(&blueprint.workload, wanted);
    let mut rollout = Rollout { placer, blueprint, old: old.to_vec(), new: Vec::new(), budget, race };
    let finished = match blueprint.workload.controller {
        Controller::StatefulSet { .. } => rollout.one_by_one(wanted),
        Controller::DaemonSet => rollout.beside_each_old_pod(),
        _ => rollout.by_surge(wanted),
    };
    let Rollout { placer, old, new, .. } = rollout;
    match finished {
        Ok(()) => Ok(new),
        Err(blocked) => {
            let obstacle = match blocked {
                Blocked::Quota(denial) => Some(Obstacle::Denied(denial)),
                Blocked::NoNode(pod) => {
                    diagnosis::diagnose(placer.world, &[pod], blueprint.workload.is_daemon_set(), placer.log)
                }
            };
            Err(Box::new(Stuck { old: old.len(), new: new.len(), budget, obstacle }))
        }
    }
}

enum Blocked {
    Quota(Denial),
    NoNode(Arc<Pod>),
}

struct Rollout<'a, 'b> {
    placer: &'a mut Placer<'b>,
    blueprint: &'a Blueprint,
    old: Vec<Replica>,
    new: Vec<Replica>,
    budget: Budget,
    race: &'a mut Race,
}

impl Rollout<'_, '_> {
    fn by_surge(&mut self, wanted: usize) -> Result<(), Blocked> {
        let mut pending: VecDeque<(usize, Arc<Pod>)> = VecDeque::new();
        while self.new.len() < wanted || !self.old.is_empty() {
            let before = (self.old.len(), self.new.len(), pending.len());
            let mut denial = None;
            loop {
                while let Some(resident) = pending.front().and_then(|(_, pod)| self.placer.place(pod)) {
                    self.new.extend(pending.pop_front().map(|(index, _)| Replica { index, resident }));
                }
                let index = self.new.len() + pending.len();
                // One waiting pod stands for all that the controller would create behind it.
                if !pending.is_empty() || index >= wanted || self.old.len() + index >= wanted + self.budget.surge {
                    break;
                }
                let pod = self.blueprint.pod(index);
                match self.placer.world.quota.create(&pod, true) {
                    Ok(()) => pending.push_back((index, pod)),
                    Err(refused) => break denial = Some(refused),
                }
            }
            let cluster = &self.placer.world.cluster;
            self.old.retain(|replica| !cluster.is_evicted(replica.resident));
            let must_stay = wanted.saturating_sub(self.budget.unavailable);
            self.scale_down((self.old.len() + self.new.len()).saturating_sub(must_stay));
            if before == (self.old.len(), self.new.len(), pending.len()) {
                let waiting = pending.pop_front().map_or_else(|| self.blueprint.sample.clone(), |(_, pod)| pod);
                return Err(denial.map_or(Blocked::NoNode(waiting), Blocked::Quota));
            }
        }
        Ok(())
    }

    /// The ReplicaSet deletes first from the nodes that hold most of the Deployment's pods, then the newest.
    fn scale_down(&mut self, count: usize) {
        if count > 0 && self.old.len() <= MOST_RANKED_PODS {
            let (cluster, ties) = (&self.placer.world.cluster, self.placer.world.ties);
            let node_of = |replica: &Replica| cluster.resident(replica.resident).node;
            let crowding = self.old.iter().chain(&self.new).counts_by(node_of);
            let age = |replica: &Replica| {
                if ties == Ties::Last { -(replica.resident as i64) } else { replica.resident as i64 }
            };
            self.old.sort_by_key(|replica| (crowding[&node_of(replica)], age(replica)));
        }
        let stopped = self.old.split_off(self.old.len().saturating_sub(count));
        stopped.iter().for_each(|replica| self.placer.delete(replica.resident));
        for replica in stopped {
            self.race.offer(self.placer.world.cluster.resident(replica.resident).node, self.placer);
        }
    }

    /// A StatefulSet replaces its pods from the highest ordinal down, each only after it is gone.
    fn one_by_one(&mut self, wanted: usize) -> Result<(), Blocked> {
        self.old.sort_by_key(|replica| replica.index);
        while let Some(Replica { index, resident }) = self.old.pop() {
            self.placer.delete(resident);
            if index < wanted {
                self.start(index, self.blueprint.pod(index))?;
            }
        }
        Ok(())
    }

    /// A DaemonSet with `maxSurge` starts each new pod before it stops the old one on that node.
    fn beside_each_old_pod(&mut self) -> Result<(), Blocked> {
        while let Some(&Replica { index, resident }) = self.old.last() {
            let node = self.placer.world.cluster.resident(resident).node;
            match self.placer.place_on(&self.blueprint.sample, node) {
                Some(resident) => self.new.push(Replica { index, resident }),
                None => {
                    self.start(index, self.blueprint.pod_for_node(index, self.placer.world.cluster.node(node).name()))?
                }
            }
            self.placer.delete(resident);
            self.old.pop();
        }
        Ok(())
    }

    fn start(&mut self, index: usize, pod: Arc<Pod>) -> Result<(), Blocked> {
        self.placer.world.quota.create(&pod, false).map_err(Blocked::Quota)?;
        let resident = self.placer.place(&pod).ok_or(Blocked::NoNode(pod))?;
        self.new.push(Replica { index, resident });
        Ok(())
    }
}

/// To be asked once a rollout has finished.
pub fn lopsided(blueprint: &Blueprint, cluster: &Cluster) -> Option<Lopsided> {
    let pod = &blueprint.sample;
    let is_deployment = matches!(blueprint.workload.controller, Controller::Deployment);
    let counting_old = pod.spec.spread.iter().enumerate().filter(|(_, spread)| {
        is_deployment
            && spread.is_hard
            && !spread.match_label_keys.iter().any(|key| key.item == crate::model::well_known::POD_TEMPLATE_HASH)
    });
    counting_old.into_iter().find_map(|(constraint, spread)| {
        let state = HardConstraint::new(pod, constraint, cluster);
        let (fewest, most) = state.domains().map(|(_, pods)| pods).minmax().into_option()?;
        let domains = || state.domains().sorted_by_key(|&(value, pods)| (Reverse(pods), value)).collect();
        (state.own == 1 && most - fewest > spread.max_skew.item).then(|| Lopsided { constraint, domains: domains() })
    })
}
