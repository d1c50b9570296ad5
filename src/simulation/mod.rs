//! Turns workloads into placements, rollouts and what-ifs, by asking the scheduler again and again.

mod account;
mod conclusion;
mod daemons;
mod diagnosis;
mod gather;
mod karpenter;
mod matrix;
mod outcome;
mod outlook;
mod ownership;
mod placer;
mod pools;
mod progress;
mod rivals;
mod rollout;
mod settle;
mod softening;
mod subject;
pub mod what_if;
mod world;

use std::sync::Arc;

pub use account::{Account, NodeAccount, Request};
pub use karpenter::could_offer;
pub use matrix::Matrix;
pub use outcome::{Obstacle, Outcome, Rollout, Softening, Verdict};
pub use outlook::contested_claim;
pub use pools::add_twin;
pub use rollout::Stuck;
pub use subject::{Origin, Subject};
pub use world::World;

use crate::admission::Admission;
use crate::model::{Node, Object};
use progress::Progress;
use settle::Plan;
use world::Snapshot;

/// The input's subjects, and the cluster before any of them is placed.
#[derive(Clone)]
pub struct Stage {
    pub admission: Admission,
    pub subjects: Vec<Subject>,
    world: World,
}

impl Stage {
    /// `invalid` holds the manifests that the API server would refuse. They are listed, never simulated.
    pub fn new(admission: Admission, invalid: &[Object]) -> Stage {
        let (world, subjects) = gather::gather(&admission, invalid);
        Stage { admission, subjects, world }
    }

    /// Places every subject and rolls it once.
    pub fn run(self) -> Simulation {
        let Stage { admission, subjects, mut world } = self;
        let start = world.snapshot();
        let progress = settle::settle(&mut world, &subjects, &Plan::default());
        let outcomes = conclusion::conclude_all(&mut world, &subjects, &progress);
        let mut simulation = Simulation { admission, subjects, outcomes, world, progress, start };
        softening::soften(&mut simulation);
        simulation
    }
}

pub struct Simulation {
    pub admission: Admission,
    pub subjects: Vec<Subject>,
    /// One for each subject.
    pub outcomes: Vec<Outcome>,
    /// The cluster once everything has settled.
    pub world: World,
    progress: Vec<Progress>,
    start: Snapshot,
}

impl Simulation {
    /// The nodes that exist, and one of each kind that a described pool could add.
    pub fn fleet(&self) -> Vec<Arc<Node>> {
        let cluster = &self.world.cluster;
        let existing = cluster.nodes().filter(|node| !karpenter::is_imagined(node, &cluster.inventory)).cloned();
        existing.chain(pools::unrepresented_kinds(cluster)).collect()
    }

    /// The pod-by-node judgements that one more run would take: a measure of cost that no clock affects.
    pub fn effort(&self) -> usize {
        let nodes = self.world.cluster.node_ids().count();
        let placements: usize =
            self.progress.iter().map(|progress| progress.log.placements + progress.waiting.len().min(1)).sum();
        placements * nodes + self.subjects.len()
    }

    /// A copy of the cluster as it was before anything was placed.
    fn rewound(&self) -> World {
        let mut world = self.world.clone();
        world.restore(self.start.clone());
        world
    }

    /// Judges `subject` in place of the one at `index`, in `world`, while everything else stays where it is.
    pub fn try_instead(&self, world: &mut World, index: usize, subject: &Subject) -> Outcome {
        world.trial(|world| {
            let progress = settle::place_instead(world, subject, &self.subjects, &self.progress, index);
            conclusion::conclude(world, subject, &progress, &self.subjects)
        })
    }

    /// Runs everything again with `subject` in place of the one at `index`, after `change` to the cluster.
    pub fn rerun_with(&self, index: usize, subject: &Subject, change: impl FnOnce(&mut World)) -> Vec<Outcome> {
        let (mut world, mut subjects) = (self.rewound(), self.subjects.clone());
        subjects[index] = subject.clone();
        change(&mut world);
        let progress = settle::settle(&mut world, &subjects, &Plan::default());
        conclusion::conclude_all(&mut world, &subjects, &progress)
    }
}
