//! What became of each subject: how many pods fit, what stops the rest, and how its next rollout goes.

use std::sync::Arc;

use super::placer::Preemption;
use super::rollout::{Lopsided, Stuck};
use crate::admission::{Denial, Doubt, Pod};
use crate::explanation::Refusal;
use crate::model::{Name, Spanned};

#[derive(Clone, Debug)]
pub enum Obstacle {
    Refused(Box<Refusal>),
    Denied(Denial),
    Gated(Arc<Pod>),
    /// The dump says that the scheduler refused the pod, and the input does not show why.
    Unexplained {
        pod: Arc<Pod>,
        fits_on: Vec<Name>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Fits,
    Pending,
    Unknown,
}

#[derive(Clone, Debug, Default)]
pub enum Rollout {
    Completes,
    /// `is_update` tells applying this manifest from the rollout after that.
    Stuck {
        stuck: Box<Stuck>,
        is_update: bool,
    },
    #[default]
    Unknown,
}

/// Why trouble that the simulation met may not come about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Softening {
    Order,
    Autoscaler(&'static str),
    /// This Pending pod races the new ones for the room that the old pods free.
    Rival(Name),
}

/// A HorizontalPodAutoscaler's maximum that does not fit.
#[derive(Clone, Debug)]
pub struct Ceiling {
    pub autoscaler: Name,
    pub max_replicas: Spanned<i64>,
    pub placed: usize,
    pub obstacle: Obstacle,
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub wanted: usize,
    pub placed: usize,
    /// Where its first pod runs, unless that node had to be added.
    pub first_node: Option<Name>,
    pub obstacle: Option<Obstacle>,
    pub doubts: Vec<Doubt>,
    pub preemptions: Vec<Preemption>,
    /// How many nodes each pool had to add.
    pub added_nodes: Vec<(Name, usize)>,
    pub rollout: Rollout,
    pub lopsided: Option<Lopsided>,
    pub softening: Option<Softening>,
    pub ceiling: Option<Box<Ceiling>>,
    /// Why a DaemonSet wants no pods at all.
    pub no_target: Option<Box<Refusal>>,
    /// A node on which a surge pod could land, away from the ReadWriteOnce volume that the old pod holds.
    pub surge_strays_to: Option<Name>,
}

impl Outcome {
    pub fn verdict(&self) -> Verdict {
        match &self.obstacle {
            Some(Obstacle::Refused(_) | Obstacle::Denied(_) | Obstacle::Gated(_)) => Verdict::Pending,
            None if self.doubts.is_empty() && self.placed >= self.wanted => Verdict::Fits,
            _ => Verdict::Unknown,
        }
    }

    pub fn refusal(&self) -> Option<&Refusal> {
        self.obstacle.as_ref().and_then(Obstacle::refusal)
    }

    /// The rollout's trouble, unless too few replicas fit to begin with.
    pub fn deadlock(&self) -> Option<(&Stuck, bool)> {
        match &self.rollout {
            Rollout::Stuck { stuck, is_update } if self.obstacle.is_none() => Some((stuck, *is_update)),
            _ => None,
        }
    }
}

impl Obstacle {
    pub fn refusal(&self) -> Option<&Refusal> {
        match self {
            Obstacle::Refused(refusal) => Some(refusal),
            _ => None,
        }
    }
}
