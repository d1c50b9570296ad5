//! One subject in full, for `explain`: every node, every reason, the ranking and the victims.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;

use super::placer::Log;
use super::progress::Progress;
use super::world::World;
use super::{Origin, Simulation, Stage, Subject, Verdict, daemons, diagnosis, pools, settle};
use crate::admission::{Denial, Doubt, Pod};
use crate::explanation::{Reason, Refusal, Wording};
use crate::model::{Name, Node, ObjectId};
use crate::scheduler::{GATED_MESSAGE, Judge, NodeScore, Ranker, preemption};

#[derive(Debug)]
pub struct NodeAccount {
    pub node: Arc<Node>,
    /// Empty when the pod fits.
    pub reasons: Vec<Reason>,
    pub victims: Vec<ObjectId>,
    pub score: Option<NodeScore>,
}

#[derive(Debug)]
pub struct Account {
    pub id: ObjectId,
    /// The subject that it is, or that it is a pod of.
    pub subject: usize,
    pub pod: Arc<Pod>,
    pub verdict: Verdict,
    pub nodes: Vec<NodeAccount>,
    pub refusal: Option<Refusal>,
    pub denial: Option<Denial>,
    pub doubts: Vec<Doubt>,
    /// How many replicas fit and how many are wanted, when `pod` is the first that does not.
    pub shortfall: Option<(usize, usize)>,
    /// The node that the scheduler would preempt on.
    pub preempts_on: Option<Name>,
    /// For a pod that is running, and judged as if it had to be placed again.
    pub runs_on: Option<Name>,
}

/// A subject, or one of its pods.
pub type Request = (usize, Option<Arc<Pod>>);

impl Account {
    /// What the scheduler would write on the pod.
    pub fn scheduler_message(&self) -> Option<&str> {
        let gated = (!self.pod.spec.gates.is_empty()).then_some(GATED_MESSAGE);
        let refused = self.refusal.as_ref().and_then(|refusal| refusal.scheduler_message.as_deref());
        gated.or(refused).filter(|_| self.verdict == Verdict::Pending && self.denial.is_none())
    }

    fn new(world: &mut World, subjects: &[Subject], (index, own_pod): &Request, pod: Arc<Pod>) -> Account {
        let subject = &subjects[*index];
        let mut account = Account {
            id: own_pod.as_ref().map_or(subject.id, |pod| pod.id()),
            subject: *index,
            pod,
            verdict: Verdict::Unknown,
            nodes: Vec::new(),
            refusal: None,
            denial: subject.denial().filter(|_| own_pod.is_none()).cloned(),
            doubts: Vec::new(),
            shortfall: None,
            preempts_on: None,
            runs_on: None,
        };
        let inventory = &world.cluster.inventory;
        if subject.origin == Origin::Invalid {
            account.doubts.push(Doubt::Invalid);
        } else if inventory.can_place() {
            account.judge(world, subject);
        } else {
            account.doubts.push(if inventory.is_cut_off { Doubt::CutOffDump } else { Doubt::NoNodes });
        }
        if subject.origin != Origin::Invalid && (account.denial.is_some() || !account.pod.spec.gates.is_empty()) {
            account.verdict = Verdict::Pending;
        }
        account
    }

    fn judge(&mut self, world: &mut World, subject: &Subject) {
        let pod = self.pod.clone();
        if Judge::fair(&pod, &world.cluster).feasible(&world.cluster).is_empty() {
            pools::grow(world, &pod, true);
        }
        let cluster = &world.cluster;
        let mut judge = Judge::fair(&pod, cluster);
        let (feasible, wording) = (judge.feasible(cluster), Wording::new(&pod, cluster));
        let scores = Ranker::new(&pod, cluster).table(&feasible);
        let mut scores = scores.into_iter().map(|score| (score.node, score)).collect::<rustc_hash::FxHashMap<_, _>>();
        let may_preempt = feasible.is_empty() && !preemption::is_waiting_for_victims(&mut judge, cluster);
        let candidates = if may_preempt { preemption::candidates(&mut judge, cluster) } else { Vec::new() };
        let accounts = cluster.node_ids().map(|id| {
            let victims =
                candidates.iter().filter(|candidate| candidate.node == id).flat_map(|candidate| &candidate.victims);
            NodeAccount {
                node: cluster.node(id).clone(),
                reasons: judge
                    .rejections(cluster, id)
                    .into_iter()
                    .map(|rejection| wording.reason(rejection, &[id]))
                    .collect(),
                victims: victims.map(|&victim| cluster.resident(victim).pod.id()).collect(),
                score: scores.remove(&id),
            }
        });
        self.nodes = accounts.collect();
        self.preempts_on = preemption::choose(candidates, cluster).map(|chosen| cluster.node(chosen.node).name());

        let mut log = Log::default();
        log.note(&judge.doubts);
        if !feasible.is_empty() {
            log.note(
                feasible.iter().all(|&node| judge.is_unsized(cluster, node)).then_some(Doubt::NodeSize).as_slice(),
            );
            let was_refused =
                pod.spec.gates.is_empty() && pod.status().is_some_and(|status| status.scheduler_message.is_some());
            log.note(was_refused.then_some(Doubt::StatusDisagrees).as_slice());
            self.verdict = if log.doubts.is_empty() { Verdict::Fits } else { Verdict::Unknown };
        } else {
            let excuse = diagnosis::reason_not_to_judge(&mut judge, world);
            log.note(excuse.as_slice());
            self.verdict = if excuse.is_some() { Verdict::Unknown } else { Verdict::Pending };
            let target =
                daemons::target_of(&pod).filter(|_| subject.is_daemon_set()).and_then(|name| cluster.find_node(name));
            self.refusal = Some(diagnosis::refusal(world, &mut judge, target.map(|node| vec![node])));
        }
        self.doubts = log.doubts;
    }

    /// Judges a pod as things stand, after taking it off its node if it has one.
    fn of_existing(world: &mut World, subjects: &[Subject], request: &Request, pod: &Arc<Pod>) -> Account {
        let subject = &subjects[request.0];
        let Some(home) = pod.spec.node_name.filter(|_| pod.object.as_ref().is_some_and(|object| object.exists()))
        else {
            return Account::new(world, subjects, request, pod.clone());
        };
        let own = subject.existing.iter().filter(|each| Arc::ptr_eq(&each.pod, pod)).filter_map(|each| each.resident);
        own.for_each(|resident| world.delete(resident));
        let template = subject
            .blueprint()
            .filter(|_| request.1.is_none())
            .map(|each| each.pod(each.index_of(&pod.name).unwrap_or(0)));
        let account = Account::new(world, subjects, request, template.unwrap_or_else(|| Arc::new(pod.unbound())));
        Account { verdict: Verdict::Fits, runs_on: Some(home.item), doubts: Vec::new(), ..account }
    }
}

impl Stage {
    /// Judges each request against the pods already bound, as if no other subject existed.
    pub fn accounts_alone(mut self, requests: &[Request]) -> Vec<Account> {
        let (world, subjects) = (&mut self.world, &self.subjects);
        let pinned = subjects
            .iter()
            .enumerate()
            .filter(|(_, subject)| subject.is_bare_pod() && subject.origin == Origin::Manifest);
        let pinned = pinned.filter(|(_, subject)| subject.existing.is_empty() && !subject.is_on_top()).filter_map(
            |(index, subject)| {
                let node = world.cluster.find_node(subject.sample.spec.node_name?.item)?;
                Some((index, world.cluster.bind(subject.sample.clone(), node)))
            },
        );
        let pinned = pinned.collect_vec();
        world.trials(requests, |world, request| {
            let subject = &subjects[request.0];
            pinned
                .iter()
                .filter(|(index, _)| *index == request.0)
                .for_each(|&(_, resident)| world.cluster.evict(resident));
            let existing =
                request.1.as_ref().or(subject.unbound_pods().next()).or(subject.existing.first().map(|each| &each.pod));
            match existing.filter(|_| request.1.is_some() || subject.origin != Origin::Manifest) {
                Some(pod) => Account::of_existing(world, subjects, request, pod),
                None => {
                    subject
                        .existing
                        .iter()
                        .filter_map(|each| each.resident)
                        .for_each(|resident| world.delete(resident));
                    Account::new(world, subjects, request, subject.sample.clone())
                }
            }
        })
    }
}

impl Simulation {
    /// Explains each request at its telling moment: when a pod was refused, preempted, or first placed.
    pub fn accounts(&self, requests: &[Request]) -> Vec<Account> {
        let moment = |(index, pod): &Request| {
            let progress = &self.progress[*index];
            let was_placed = |pod: &Arc<Pod>| {
                pod.spec.node_name.is_none() && !progress.waiting.iter().any(|each| Arc::ptr_eq(&each.pod, pod))
            };
            let looks_back = pod.as_ref().map_or(progress.waiting.is_empty(), was_placed);
            progress.log.witness.as_ref().filter(|_| looks_back).map(|&(checkpoint, _)| checkpoint)
        };
        // Latest first, so that one copy of the world can be wound back through all of them.
        let order = (0..requests.len()).sorted_by_key(|&position| moment(&requests[position]).map(Reverse));
        let mut world = self.world.clone();
        let accounts = order.map(|position| {
            let request = &requests[position];
            moment(request).into_iter().for_each(|checkpoint| world.cluster.roll_back(checkpoint));
            (position, world.trial(|world| self.account(world, request)))
        });
        accounts.sorted_by_key(|&(position, _)| position).map(|(_, account)| account).collect()
    }

    fn account(&self, world: &mut World, request: &Request) -> Account {
        let (index, subjects) = (request.0, &self.subjects);
        let subject = &subjects[index];
        if let Some(pod) = &request.1 {
            return Account::of_existing(world, subjects, request, pod);
        }
        let on_top;
        let mut progress: &Progress = &self.progress[index];
        if subject.is_on_top() && subject.origin != Origin::Invalid {
            on_top = settle::place_instead(world, subject, subjects, &self.progress, index);
            progress = &on_top;
            let moment = progress.log.witness.as_ref().filter(|_| progress.waiting.is_empty());
            moment.into_iter().for_each(|&(checkpoint, _)| world.cluster.roll_back(checkpoint));
        }
        let simulated =
            progress.waiting.first().map(|waiting| &waiting.pod).or(progress.log.witness.as_ref().map(|(_, pod)| pod));
        let mut account = match (simulated, subject.existing.first()) {
            (None, Some(existing)) => Account::of_existing(world, subjects, request, &existing.pod),
            (pod, _) => Account::new(world, subjects, request, pod.unwrap_or(&subject.sample).clone()),
        };
        let outcome = &self.outcomes[index];
        let is_short = outcome.obstacle.is_some() && (1..outcome.wanted).contains(&outcome.placed);
        account.shortfall = is_short.then_some((outcome.placed, outcome.wanted));
        if let Some(super::Obstacle::Denied(denial)) = &outcome.obstacle {
            (account.verdict, account.denial) = (Verdict::Pending, Some(denial.clone()));
        } else if outcome.verdict() == Verdict::Unknown && outcome.preemptions.is_empty() {
            account.verdict = Verdict::Unknown;
            account.doubts = account.doubts.iter().chain(&outcome.doubts).copied().sorted().dedup().collect();
        } else if outcome.wanted == 0 && !subject.is_daemon_set() {
            account.verdict = Verdict::Fits;
        }
        account
    }
}
