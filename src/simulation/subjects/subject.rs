//! The things that get a verdict: workloads and bare pods, each with the pods that it already has.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::operated::with_inherited_placement;
use crate::admission::{Admission, Blueprint, Denial, Pod, with_seen_containers};
use crate::model::well_known::{CONTROLLER_REVISION_HASH, POD_TEMPLATE_HASH};
use crate::model::{Controller, Meta, Name, Object, ObjectId, PodObject, Workload};
use crate::scheduler::ResidentId;
use crate::simulation::daemon_pod;
use crate::simulation::world::World;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// About to be applied.
    Manifest,
    /// A manifest that the API server would refuse.
    Invalid,
    /// A workload that exists.
    Live,
    /// Known only through its pods.
    Inferred,
}

/// Where a subject's new pods come from.
#[derive(Clone, Debug)]
pub enum Makes {
    Replicas(Box<Blueprint>),
    OnePod(Arc<Pod>, Option<Denial>),
    Nothing,
}

/// A pod that the input holds. Terminating pods take room but belong to no subject.
#[derive(Clone, Debug)]
pub struct Existing {
    pub pod: Arc<Pod>,
    /// `None` for a pod with no node, or on a node that the input lacks.
    pub resident: Option<ResidentId>,
}

#[derive(Clone, Debug)]
pub struct Subject {
    pub id: ObjectId,
    pub origin: Origin,
    pub makes: Makes,
    /// Stands for all its pods. A Pending one, if the subject is known only through its pods.
    pub sample: Arc<Pod>,
    /// For a DaemonSet the nodes decide, and this is not used.
    pub wanted: usize,
    pub existing: Vec<Existing>,
    /// The existing pods were made from another template, so applying the manifest replaces them.
    pub is_outdated: bool,
    /// Pods that its status says are running, when the input holds none of them.
    pub unseen: usize,
    /// The subject that has the same id and is placed instead of this one.
    pub alternative_to: Option<usize>,
}

impl Subject {
    pub fn meta(&self) -> &Meta {
        match (self.blueprint(), &self.sample.object) {
            (Some(blueprint), _) => &blueprint.workload.meta,
            (None, Some(object)) => &object.meta,
            (None, None) => unreachable!("a subject is made from a workload or from a Pod"),
        }
    }

    pub fn blueprint(&self) -> Option<&Blueprint> {
        match &self.makes {
            Makes::Replicas(blueprint) => Some(blueprint),
            _ => None,
        }
    }

    /// Why the API server would refuse every one of its pods.
    pub fn denial(&self) -> Option<&Denial> {
        match &self.makes {
            Makes::Replicas(blueprint) => blueprint.denial.as_ref(),
            Makes::OnePod(_, denial) => denial.as_ref(),
            Makes::Nothing => None,
        }
    }

    pub fn workload(&self) -> Option<&Workload> {
        self.blueprint().map(|blueprint| &*blueprint.workload)
    }

    pub fn controller(&self) -> Option<&Controller> {
        self.workload().map(|workload| &workload.controller)
    }

    pub fn is_reported(&self) -> bool {
        !self.meta().is_context
    }

    pub fn is_daemon_set(&self) -> bool {
        self.id.kind == "DaemonSet"
    }

    /// A dump that is only judged against keeps the pods that it has, however few.
    pub fn is_frozen(&self) -> bool {
        !self.is_reported() && !self.existing.is_empty()
    }

    /// Nothing recreates such a pod once it is gone.
    pub fn is_bare_pod(&self) -> bool {
        self.id.kind == "Pod"
    }

    /// A CronJob, or a second definition, is judged on top of everything else.
    pub fn holds_no_room(&self) -> bool {
        self.alternative_to.is_some() || matches!(self.controller(), Some(Controller::Job { is_scheduled: true, .. }))
    }

    pub fn unbound_pods(&self) -> impl Iterator<Item = &Arc<Pod>> {
        self.existing.iter().map(|existing| &existing.pod).filter(|pod| pod.spec.node_name.is_none())
    }

    /// Takes the pods that the input holds off their nodes.
    pub fn delete_existing(&self, world: &mut World) {
        for resident in self.existing.iter().filter_map(|each| each.resident) {
            world.delete(resident);
        }
    }

    pub(super) fn of_workload(workload: &Arc<Workload>, existing: Vec<Existing>, admission: &Admission) -> Subject {
        let id = workload.meta.id;
        let live = admission.inventory.live_workloads.get(&id);
        let newest = existing.iter().min_by_key(|existing| existing.pod.spec.node_name.is_some());
        let mut workload = with_inherited_placement(workload, &admission.inventory);
        if let Some(running) = newest {
            workload = with_seen_containers(&workload, &running.pod, &admission.inventory);
        }
        let workload = &workload;
        let as_it_runs = newest.map(|existing| Blueprint::new(workload, revision_of(&existing.pod), admission));
        let is_outdated = !workload.meta.is_live()
            && !matches!(workload.controller, Controller::ReplicaSet)
            && as_it_runs
                .as_ref()
                .is_some_and(|blueprint| !existing.iter().all(|each| is_made_from(&each.pod, blueprint)));
        let blueprint = as_it_runs
            .filter(|_| !is_outdated)
            .unwrap_or_else(|| Blueprint::new(workload, fresh_revision(id), admission));

        let live_count = live.and_then(|live| live.replicas).map(|count| count.item);
        let written = workload.replicas.map(|count| count.item);
        let running_count = || {
            let of_one_revision = |each: &Existing| {
                existing.iter().filter(|other| revision_of(&other.pod) == revision_of(&each.pod)).count()
            };
            existing.first().into_iter().chain(newest).map(of_one_revision).max().map(|count| count as i64)
        };
        Subject {
            id,
            origin: if workload.meta.is_live() { Origin::Live } else { Origin::Manifest },
            sample: blueprint.sample.clone(),
            makes: Makes::Replicas(Box::new(blueprint)),
            wanted: written.or(live_count).or_else(running_count).unwrap_or(1).max(0) as usize,
            is_outdated,
            unseen: live.filter(|_| existing.is_empty()).map_or(0, |live| live.ready.max(0) as usize),
            existing,
            alternative_to: None,
        }
    }

    fn of_pod_manifest(object: &Arc<PodObject>, existing: Vec<Existing>, admission: &Admission) -> Subject {
        let (pod, denial) = admission.pod_object(object);
        let sample = Arc::new(pod);
        let is_outdated = existing.iter().any(|each| !each.pod.is_scheduled_like(&sample));
        let makes = Makes::OnePod(sample.clone(), denial);
        Subject {
            origin: Origin::Manifest,
            makes,
            wanted: 1,
            is_outdated,
            ..Subject::inferred(object.meta.id, sample, existing)
        }
    }

    pub(super) fn inferred(id: ObjectId, sample: Arc<Pod>, existing: Vec<Existing>) -> Subject {
        let (makes, wanted) = (Makes::Nothing, existing.len());
        Subject {
            id,
            origin: Origin::Inferred,
            makes,
            sample,
            wanted,
            existing,
            is_outdated: false,
            unseen: 0,
            alternative_to: None,
        }
    }

    pub(super) fn of_manifest(object: &Object, existing: Vec<Existing>, admission: &Admission) -> Option<Subject> {
        match object {
            Object::Workload(workload) => Some(Subject::of_workload(workload, existing, admission)),
            Object::Pod(pod) => Some(Subject::of_pod_manifest(pod, existing, admission)),
            _ => None,
        }
    }

    /// This subject after an edit. For a dump, `object` is the edited workload or Pending pod.
    pub fn revised(&self, object: &Object, admission: &Admission) -> Option<Subject> {
        let object = &object
            .clone()
            .into_parts()
            .find(|part| part.meta().id.part == self.id.part || matches!(part, Object::Pod(_)))?;
        let bound = self.existing.iter().filter(|each| each.pod.spec.node_name.is_some()).cloned();
        let revised = match object {
            Object::Pod(edited) if edited.exists() => {
                let mut edited = PodObject::clone(edited);
                edited.status.scheduler_message = None;
                let pod = Arc::new(admission.existing(&Arc::new(edited)));
                let pending = self.unbound_pods().map(|_| Existing { pod: pod.clone(), resident: None });
                Subject::inferred(self.id, pod.clone(), bound.chain(pending).collect())
            }
            Object::Workload(edited) if self.origin == Origin::Live => {
                let mut manifest = Workload::clone(edited);
                manifest.meta.is_dumped = false;
                Subject::of_workload(&Arc::new(manifest), self.existing.clone(), admission)
            }
            _ => Subject::of_manifest(object, self.existing.clone(), admission)?,
        };
        Some(Subject { alternative_to: self.alternative_to, ..revised })
    }
}

fn revision_of(pod: &Pod) -> Name {
    pod.labels.lookup(POD_TEMPLATE_HASH).or_else(|| pod.labels.lookup(CONTROLLER_REVISION_HASH)).unwrap_or_default()
}

/// Differs between workloads, as real hashes do.
fn fresh_revision(id: ObjectId) -> Name {
    format!("{:08x}", FxBuildHasher.hash_one(id.to_string()) as u32).as_str().into()
}

fn is_made_from(pod: &Pod, blueprint: &Blueprint) -> bool {
    let made = match daemon_pod::target_node(pod).filter(|_| blueprint.workload.is_daemon_set()) {
        Some(node) => blueprint.pod_for_node(0, node),
        None => blueprint.pod(blueprint.index_of(&pod.name).unwrap_or(0)),
    };
    let images = |pod: &Pod| pod.spec.containers.iter().map(|container| container.image).collect::<Vec<_>>();
    pod.is_scheduled_like(&made)
        && blueprint.workload.template.labels.is_subset_of(&pod.labels)
        && images(pod) == images(&made)
}
