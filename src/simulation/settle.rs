//! Places all subjects in order, and retries those that wait until nothing more changes.

use std::cmp::Reverse;
use std::collections::VecDeque;

use itertools::Itertools;

use super::progress::Progress;
use super::rivals;
use super::subject::{Origin, Subject};
use super::world::{Ties, World};
use crate::model::{Controller, Polarity};
use crate::scheduler::plugins::inter_pod_affinity::own_term_selects;

/// Each step prepares the scheduler afresh, so a huge StatefulSet places its remaining pods at once.
const MOST_GRADUAL_STEPS: usize = 100;

/// One way in which things might happen to be applied.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// Subjects that go before others of their priority.
    pub favoured: Vec<usize>,
    pub largest_first: bool,
    pub ties: Ties,
}

/// Subjects that are judged on top of the rest get an empty entry.
pub fn settle(world: &mut World, subjects: &[Subject], plan: &Plan) -> Vec<Progress> {
    world.ties = plan.ties;
    let takes_part = |subject: &Subject| !subject.is_on_top() && subject.origin != Origin::Invalid;
    let mut progress: Vec<Progress> = subjects
        .iter()
        .map(|subject| if subject.is_on_top() { Progress::default() } else { Progress::start(subject, world) })
        .collect();
    if !world.cluster.inventory.can_place() {
        return progress;
    }
    let may_have_work = |index: usize| subjects[index].origin != Origin::Inferred || !progress[index].is_done();
    let queue = (0..subjects.len()).filter(|&index| takes_part(&subjects[index]) && may_have_work(index));
    let queue = queue.sorted_by_key(|&index| {
        let (subject, pod) = (&subjects[index], &subjects[index].sample);
        let is_running_already = !subject.is_reported() || subject.unseen > 0;
        let goes_first = [pod.spec.node_name.is_some(), subject.is_daemon_set(), is_running_already];
        let size = if plan.largest_first { [pod.requests.cpu, pod.requests.memory] } else { [0, 0] };
        Reverse((goes_first, pod.priority, plan.favoured.contains(&index), size))
    });
    run(world, subjects, &mut progress, &queue.collect_vec());
    world.rivals = rivals::find(&world.cluster, &progress);
    progress
}

fn run(world: &mut World, subjects: &[Subject], progress: &mut [Progress], queue: &[usize]) {
    let mut is_first_pass = true;
    let mut pass = |world: &mut World, progress: &mut [Progress], is_lenient: bool| {
        let mut changed = false;
        let mut attracted = Vec::new();
        for &index in queue {
            if is_first_pass {
                changed |= start_gradually(world, subjects, progress, index, &attracted);
            }
            let (subject, own) = (&subjects[index], &mut progress[index]);
            let is_worth_trying =
                !is_lenient || !own.old.is_empty() || subject.sample.may_gain_from_doubt(&world.cluster.inventory);
            if is_first_pass || (!own.is_done() && is_worth_trying) {
                changed |= own.advance(subject, world, is_lenient);
            }
            if is_first_pass {
                wake_followers(world, subjects, progress, index, &attracted);
                let seeks_pods = subject.sample.spec.required_pod_terms(Polarity::Attract).next().is_some();
                if seeks_pods && !progress[index].waiting.is_empty() {
                    attracted.push(index);
                }
            }
        }
        is_first_pass = false;
        changed | forget_victims(world, subjects, progress, queue)
    };
    // Doubts are granted last, so that a pod waits for a workload in the input before its target is assumed.
    for _ in 0..2 * queue.len() + 4 {
        if pass(world, progress, false) || pass(world, progress, true) {
            continue;
        }
        let stuck = queue.iter().filter(|&&index| !progress[index].old.is_empty()).collect_vec();
        if stuck.is_empty() {
            return;
        }
        stuck.into_iter().for_each(|&index| progress[index].abandon_old(world));
    }
}

/// Those of `attracted` that still wait, and whose pod affinity selects the pods of `target`.
fn followers_of(
    target: &Subject,
    attracted: &[usize],
    subjects: &[Subject],
    progress: &[Progress],
    world: &World,
) -> Vec<usize> {
    let follows = |&other: &usize| {
        let pod = &subjects[other].sample;
        let mut attracting = pod.spec.required_pod_terms(Polarity::Attract);
        !progress[other].waiting.is_empty()
            && attracting.any(|term| own_term_selects(term, pod, &target.sample, &world.cluster.inventory))
    };
    attracted.iter().copied().filter(follows).collect()
}

/// Waiting pods get in as soon as their affinity's target runs, ahead of whatever is applied next.
fn wake_followers(
    world: &mut World,
    subjects: &[Subject],
    progress: &mut [Progress],
    index: usize,
    attracted: &[usize],
) {
    let mut arrivals = VecDeque::from_iter((progress[index].placed() > 0).then_some(index));
    while let Some(target) = arrivals.pop_front() {
        for follower in followers_of(&subjects[target], attracted, subjects, progress, world) {
            if progress[follower].advance(&subjects[follower], world, false) {
                arrivals.push_back(follower);
            }
        }
    }
}

/// An ordered StatefulSet waits for each pod to be ready, so pods whose affinity it meets get in ahead of its next.
fn start_gradually(
    world: &mut World,
    subjects: &[Subject],
    progress: &mut [Progress],
    index: usize,
    attracted: &[usize],
) -> bool {
    let (target, wanted) = (&subjects[index], progress[index].wanted);
    let is_ordered = matches!(target.controller(), Some(Controller::StatefulSet { is_ordered: true, .. }));
    if !is_ordered || !progress[index].old.is_empty() {
        return false;
    }
    let mut followers = followers_of(target, attracted, subjects, progress, world);
    let mut changed = false;
    for replicas in (progress[index].placed() + 1..wanted).take(MOST_GRADUAL_STEPS) {
        followers.retain(|&follower| !progress[follower].is_done());
        if followers.is_empty() {
            break;
        }
        progress[index].wanted = replicas;
        let grew = progress[index].advance(target, world, false);
        progress[index].wanted = wanted;
        if !grew {
            break;
        }
        changed = true;
        for &follower in &followers {
            progress[follower].advance(&subjects[follower], world, false);
        }
    }
    changed
}

/// A manifest's controller replaces the pods that preemption took. A dump's pods count as the dump shows them.
fn forget_victims(world: &World, subjects: &[Subject], progress: &mut [Progress], queue: &[usize]) -> bool {
    let mut changed = false;
    for &index in queue.iter().filter(|&&index| subjects[index].origin == Origin::Manifest) {
        let before = progress[index].running.len();
        progress[index].running.retain(|replica| !world.cluster.is_evicted(replica.resident));
        changed |= progress[index].running.len() < before;
    }
    changed
}

/// Places `subject` on a settled world, where it takes the place of the subject at `index`.
pub fn place_instead(
    world: &mut World,
    subject: &Subject,
    subjects: &[Subject],
    all: &[Progress],
    index: usize,
) -> Progress {
    let replaced = subjects[index].alternative_to.unwrap_or(index);
    let mut subject = subject.clone();
    if !subjects[replaced].is_on_top() {
        all[replaced].vacate(world);
        // The pods that the input holds come back, for an update to start from.
        for existing in &mut subject.existing {
            _ = world.quota.create(&existing.pod, false);
            existing.resident =
                existing.resident.map(|id| world.cluster.bind(existing.pod.clone(), world.cluster.resident(id).node));
        }
        subject.unseen = 0;
    }
    let mut progress = [Progress::start(&subject, world)];
    if world.cluster.inventory.can_place() {
        run(world, &[subject], &mut progress, &[0]);
    }
    let [progress] = progress;
    progress
}
