//! Reasons about storage. Each walks from the pod to its claim, and on to the volume or class.

use std::sync::Arc;

use itertools::Itertools;

use super::claims::operator_of_claim;
use super::{Draft, NodeLabels, Wording, distance, is_made_with_pod, meant_claim, spelling, text};
use crate::model::well_known::{HOSTNAME, modern_label};
use crate::model::{
    AccessMode, Claim, Name, Node, NodeTerm, PodVolume, Requirement, Spanned, StorageClass, Volume,
    format_amount,
};
use crate::scheduler::{ClaimProblem, class_of};
use crate::simulation::causes::PodOnNode;

const CREATE_VOLUME: &str =
    "create a matching PersistentVolume, or name a StorageClass that provisions";
const RECREATE_LATE: &str =
    "(snapshot it first) with a class whose volumeBindingMode is WaitForFirstConsumer";

/// The volume behind each of the pod's claims.
type Volumes = [Option<Arc<Volume>>];

fn volume_of(claim: usize, volumes: &Volumes) -> Arc<Volume> {
    volumes[claim].clone().unwrap_or_default()
}

/// What every node that reaches the volume must have. Of several ORed terms, none is sure.
fn location(volume: &Volume) -> impl Iterator<Item = &Spanned<Requirement>> {
    let sole_term = volume.node_affinity.iter().filter(|terms| terms.len() == 1);
    let requirements = sole_term.flat_map(|terms| &terms[0].requirements);
    requirements.filter(|requirement| !requirement.is_exclusion() && !requirement.values.is_empty())
}

/// Whether no node could reach both volumes.
fn are_apart(first: &Volume, second: &Volume) -> bool {
    location(first).any(|ours| {
        location(second).any(|theirs| {
            ours.key == theirs.key && !theirs.values.iter().any(|value| ours.values.contains(value))
        })
    })
}

fn is_classless(claim: &Claim) -> bool {
    claim.volume_name.is_none() && claim.traits.class.is_none_or(|class| class.is_empty())
}

impl Wording<'_> {
    fn claim(&self, index: usize) -> Arc<Claim> {
        self.pod.claims[index].claim.clone().unwrap_or_default()
    }

    fn class(&self, index: usize) -> Option<&Arc<StorageClass>> {
        self.inventory.storage_classes.get(&class_of(&self.claim(index), self.inventory))
    }

    fn size(&self, index: usize) -> String {
        format_amount("storage", self.claim(index).traits.size.item)
    }

    /// Starts a reason whose text continues "claim NAME ...".
    fn about_claim(&self, index: usize, predicate: &str) -> Draft {
        let name = self.pod.claims[index].name;
        Draft::new(format!("claim {name} {predicate}"), distance::INTENDED)
            .mark(name.span, format!("claim {name} {predicate}"))
    }

    /// Names the class, and says so if the claim itself does not.
    fn class_phrase(&self, index: usize) -> String {
        let claim = self.claim(index);
        let name = class_of(&claim, self.inventory);
        if claim.traits.class.is_some() {
            format!("StorageClass {name}")
        } else {
            format!("the default StorageClass, {name}")
        }
    }

    fn with_class_marks(&self, draft: Draft, index: usize) -> Draft {
        let claim = self.claim(index);
        draft.mark(
            claim.traits.class.map_or(claim.meta.name_span, |class| class.span),
            format!("uses {}", self.class_phrase(index)),
        )
    }

    pub(super) fn unusable_claim(&self, index: usize, problem: ClaimProblem) -> Draft {
        let draft = self.claim_problem(index, problem);
        if problem == ClaimProblem::MissingClass {
            return self.with_nearest_volume(draft, &self.claim(index));
        }
        let is_unbound =
            matches!(problem, ClaimProblem::StillPending | ClaimProblem::NoMatchingVolume);
        if is_unbound { self.behind_unbound_claim(draft, &self.claim(index)) } else { draft }
    }

    fn claim_problem(&self, index: usize, problem: ClaimProblem) -> Draft {
        let claim = self.claim(index);
        let name = self.pod.claims[index].name;
        let volume = claim.volume_name.unwrap_or_default();
        let phase = claim.phase.unwrap_or_default();
        match problem {
            ClaimProblem::Missing => self.missing_claim(index),
            ClaimProblem::Lost | ClaimProblem::MissingVolume => self
                .about_claim(index, &format!("is bound to volume {volume}, which does not exist"))
                .evidence(volume.span, "no such PersistentVolume")
                .advise("restore the PersistentVolume, or delete the claim and create it again"),
            ClaimProblem::Deleting => self
                .about_claim(index, "is being deleted")
                .evidence(claim.meta.name_span, "has a deletionTimestamp")
                .advise("stop the pods that still use it, then create the claim again"),
            ClaimProblem::NotOwned => self
                .about_claim(index, "exists already, and belongs to something other than this pod")
                .evidence(claim.meta.name_span, "not owned by the pod")
                .advise("rename the ephemeral volume, or delete that claim"),
            ClaimProblem::StillPending if is_classless(&claim) => self.without_class(index),
            ClaimProblem::StillPending
                if self.class(index).is_some_and(|class| !class.can_provision()) =>
            {
                let class = self.class_phrase(index);
                self.about_claim(index, &format!("has no volume, and {class} makes none"))
                    .evidence(phase.span, "no volume has been bound")
                    .advise(CREATE_VOLUME)
            }
            ClaimProblem::StillPending => self
                .about_claim(index, "is still Pending: it has no volume")
                .evidence(phase.span, "no volume has been bound or provisioned")
                .advise(format!(
                    "ask why: kubectl describe pvc {}",
                    text::namespaced(&self.pod.namespace, &name)
                )),
            ClaimProblem::MissingClass => self.missing_class(index),
            ClaimProblem::NoMatchingVolume if claim.volume_name.is_some() => self
                .about_claim(index, &format!("asks for volume {volume}, which does not exist"))
                .evidence(volume.span, "no such PersistentVolume")
                .advise("create the PersistentVolume, or correct volumeName"),
            ClaimProblem::NoMatchingVolume => {
                let size = self.size(index);
                let predicate =
                    format!("matches no free volume of {size}, and nothing provisions one");
                let place = claim.traits.class.map_or(claim.meta.name_span, |class| class.span);
                self.about_claim(index, &predicate)
                    .evidence(place, "no provisioner serves this")
                    .advise(CREATE_VOLUME)
            }
        }
    }

    /// For a dumped claim that admission gave no class.
    fn without_class(&self, index: usize) -> Draft {
        let claim = self.claim(index);
        let provisioning =
            self.inventory.storage_classes.values().filter(|class| class.can_provision());
        let classes = text::list(provisioning.map(|class| class.meta.id.name), 3);
        let default = self.inventory.default_storage_class().map(|class| class.meta.id.name);
        let (why, advice) = match (claim.traits.class, default) {
            (Some(_), _) => (
                "storageClassName: \"\" turns provisioning off",
                "create a PersistentVolume for it, or recreate the claim with a StorageClass"
                    .into(),
            ),
            (None, Some(default)) => (
                "it was made when there was no default StorageClass",
                format!("recreate the claim, so that it gets the default class {default}"),
            ),
            (None, None) if classes.is_empty() => (
                "it names no StorageClass, and the dump shows none that provisions volumes",
                "create a PersistentVolume with no class for it, or install a provisioner and make \
                 its StorageClass the default"
                    .into(),
            ),
            (None, None) => (
                "it names no StorageClass, and none is the default",
                format!(
                    "recreate the claim with a StorageClass ({classes}), or make one the default"
                ),
            ),
        };
        self.about_claim(index, &format!("has no volume: {why}"))
            .evidence(claim.meta.name_span, "has no class")
            .advise(advice)
    }

    fn missing_claim(&self, index: usize) -> Draft {
        let pod = self.pod;
        let name = pod.claims[index].name.item;
        let namesakes = self.inventory.claims.keys().filter(|(_, other)| *other == name);

        let advice = if is_made_with_pod(pod, name) {
            format!(
                "have the StatefulSet make the pod and an empty claim again: kubectl delete pod \
                 {}",
                text::namespaced(&pod.namespace, &pod.name)
            )
        } else if let Some(owner) = operator_of_claim(pod, name) {
            format!(
                "the claim is named after the pod, so {} {} makes both. To have them made \
                 again: kubectl delete pod {}",
                owner.kind,
                owner.name,
                text::namespaced(&pod.namespace, &pod.name)
            )
        } else if let Some(near) = meant_claim(pod, name, self.inventory) {
            format!("did you mean {near}? Otherwise create the claim")
        } else if let Some(other) = namesakes.map(|&(namespace, _)| namespace).min() {
            format!("there is one in {other}, but a pod can use only its own namespace's claims")
        } else {
            "create the claim, or correct claimName".into()
        };
        self.about_claim(index, &format!("does not exist in namespace {}", pod.namespace))
            .advise(advice)
    }

    fn missing_class(&self, index: usize) -> Draft {
        let claim = self.claim(index);
        let inventory = self.inventory;
        let known = text::list(inventory.storage_classes.keys(), 5);
        let Some(class) = claim.traits.class else {
            let choice = if known.is_empty() {
                "create a StorageClass".into()
            } else {
                format!("name one of {known}")
            };
            return self
                .about_claim(index, "names no StorageClass, and there is no default")
                .evidence(claim.meta.name_span, "no storageClassName")
                .advise(format!("{choice}, or mark a class as the default"));
        };
        let meant = super::spelling::nearest(&class, inventory.storage_classes.keys().copied());
        let default = inventory.default_storage_class().map(|default| default.meta.id.name);
        let advice = match (meant, default) {
            // A claim that exists cannot be edited, so it needs more than the right word.
            (Some(meant), _) if claim.phase.is_none() => format!("did you mean {meant}?"),
            (_, Some(default)) => format!(
                "the default class is called {default}: recreate the claim with storageClassName: \
                 {default} or without the field, or create {class}"
            ),
            _ if known.is_empty() => format!("create StorageClass {class}"),
            _ if inventory.storage_classes.len() == 1 => format!(
                "the only StorageClass is {known}: recreate the claim with that, or create {class}"
            ),
            _ => format!(
                "the StorageClasses are {known}: recreate the claim with one of them, or create \
                 {class}"
            ),
        };
        self.about_claim(index, &format!("asks for StorageClass \"{class}\", which does not exist"))
            .evidence(class.span, "no such StorageClass")
            .advise(advice)
    }

    /// Marks the first requirement of `terms` that the nodes fail, and says what they have instead.
    fn against_terms(
        &self,
        draft: Draft,
        terms: &[Spanned<NodeTerm>],
        nodes: &[Arc<Node>],
    ) -> Draft {
        let node = &nodes[0];
        let mut requirements = terms.iter().flat_map(|term| &term.requirements);
        let Some(failed) =
            requirements.find(|requirement| !requirement.accepts_node(node.name(), node.labels()))
        else {
            return draft;
        };
        let label =
            node.labels().find(failed.key.item).map_or(node.meta.labels_span, |label| label.span);
        let text = format!("{}; here {}", draft.text, self.what_nodes_have(failed.key.item, nodes));
        Draft { text, ..draft }
            .evidence(failed.span, format!("only {failed}"))
            .mark(label, format!("on {}", node.name()))
    }

    pub(super) fn volume_affinity(
        &self,
        index: usize,
        nodes: &[Arc<Node>],
        volumes: &Volumes,
    ) -> Draft {
        let claim = self.claim(index);
        let volume = volume_of(index, volumes);
        let terms = volume.node_affinity.as_ref().map_or([].as_slice(), |terms| terms);
        let home = terms.iter().join(" or ");
        let predicate = if volume.meta.name_span.is_written() {
            format!("is bound to volume {}, in {home}", volume.meta.id.name)
        } else {
            format!("gets its volume where its first pod runs, in {home}")
        };
        let draft = self
            .about_claim(index, &predicate)
            .mark(claim.volume_name.map_or(claim.meta.name_span, |name| name.span), "the claim");
        let advice = self
            .misnamed_label(terms)
            .or_else(|| self.lost_home(terms, &volume))
            .unwrap_or_else(|| self.advice_on_location(index, &home, volumes));
        // A volume cannot move, so the nodes that reach it are the nearer miss, whatever rule keeps
        // the pod off them.
        Draft {
            distance: distance::UNRELATED,
            ..self.against_terms(draft, terms, nodes).advise(advice)
        }
    }

    /// For a volume that no node reaches, because it names a node wrongly or its node has gone.
    fn lost_home(&self, terms: &[Spanned<NodeTerm>], volume: &Volume) -> Option<String> {
        let reaches =
            |node: &Node| terms.iter().any(|term| term.matches(node.name(), node.labels()));
        if self.all_nodes.iter().any(|node| reaches(node)) {
            return None;
        }
        let requirement = location(volume).find(|requirement| requirement.key.item == HOSTNAME)?;
        let wanted = requirement.values.first()?.item;
        if let Some(node) = self.all_nodes.iter().find(|node| node.name() == wanted) {
            let label = node.labels().lookup(HOSTNAME)?;
            return Some(format!(
                "the volume gives the node's name, and its {HOSTNAME} label is {label}: recreate \
                 the volume with that"
            ));
        }
        let hostnames = self.all_nodes.iter().filter_map(|node| node.labels().lookup(HOSTNAME));
        let near = spelling::nearest(&wanted, hostnames);
        // A manifest may simply be wrong, so nothing that loses data is advised for it.
        if !volume.meta.is_live() {
            let guess = near.map(|near| format!(" Did you mean {near}?")).unwrap_or_default();
            return Some(format!(
                "no node is called {wanted}: correct the volume's nodeAffinity, or add that node.{guess}"
            ));
        }
        let near = near.map(|near| format!(" (the nearest name is {near})")).unwrap_or_default();
        Some(format!(
            "no node is called {wanted}{near}: bring that node back; if it is gone for good, so is \
             the data, and deleting the claim and the pod gets an empty volume"
        ))
    }

    /// For a volume that asks for a label which no node has, though some have its value under a
    /// like key.
    fn misnamed_label(&self, terms: &[Spanned<NodeTerm>]) -> Option<String> {
        let mut requirements = terms
            .iter()
            .flat_map(|term| &term.requirements)
            .filter(|requirement| !requirement.is_field && !requirement.is_exclusion());
        let absent = requirements.find(|requirement| {
            !self.all_nodes.iter().any(|node| node.labels().has(requirement.key.item))
        })?;
        let meant = spelling::suggest_label(absent, &NodeLabels::new(self.all_nodes.iter()))
            .filter(|suggestion| suggestion.value.is_some())?;
        let age = if modern_label(&absent.key).is_some() { "deprecated " } else { "" };
        Some(format!(
            "no node has the {age}label {}, but some have {meant}: give them the volume's label \
             too, or recreate the volume with theirs",
            absent.key
        ))
    }

    pub(super) fn volume_zone(
        &self,
        index: usize,
        key: Name,
        nodes: &[Arc<Node>],
        volumes: &Volumes,
    ) -> Draft {
        let claim = self.claim(index);
        let volume = volume_of(index, volumes);
        let label = volume.meta.labels.find(key);
        let home = label.map(ToString::to_string).unwrap_or_default();
        let mut draft = self.about_claim(
            index,
            &format!("is bound to volume {}, labelled {home}", volume.meta.id.name),
        );
        draft.text += &format!("; here {}", self.what_nodes_have(key, nodes));
        draft
            .mark(claim.volume_name.unwrap_or_default().span, "the claim")
            .evidence(label.map(|label| label.span).unwrap_or_default(), "where the volume is")
            .advise(self.advice_on_location(index, &home, volumes))
    }

    fn advice_on_location(&self, index: usize, home: &str, volumes: &Volumes) -> String {
        let volume = volume_of(index, volumes);
        let is_apart = |&other: &usize| are_apart(&volume, &volume_of(other, volumes));
        match (0..self.pod.claims.len()).find(is_apart) {
            Some(other) => {
                let first = self.pod.claims[index.min(other)].name;
                let second = self.pod.claims[index.max(other)].name;
                format!(
                    "no node, present or future, can mount both {first} and {second}: recreate one \
                     {RECREATE_LATE}"
                )
            }
            None if self.class(index).is_some_and(|class| class.waits_for_pod) => {
                format!(
                    "a volume cannot move: it takes a node with room in {home}, or a new claim \
                     restored from a snapshot"
                )
            }
            None => format!(
                "a volume cannot move: make room in {home}, or recreate the claim {RECREATE_LATE}"
            ),
        }
    }

    pub(super) fn selected_other_node(&self, index: usize) -> Draft {
        let selected = self.claim(index).selected_node.unwrap_or_default();
        let advice = "if that node is gone or unfit, remove the claim's \
                      volume.kubernetes.io/selected-node annotation";
        self.about_claim(index, &format!("is being provisioned for node {selected}"))
            .evidence(selected.span, "the node already chosen")
            .advise(advice)
    }

    pub(super) fn no_volume(&self, index: usize) -> Draft {
        let class = self.class_phrase(index);
        let size = self.size(index);
        let draft = self.about_claim(
            index,
            &format!("finds no free volume of {size} here, and {class} provisions none"),
        );
        let provisioner = self.class(index).map(|class| class.provisioner.span).unwrap_or_default();
        let advice = format!(
            "create a PersistentVolume of that class and at least {size}, on a node that can take \
             the pod"
        );
        let draft = self
            .with_class_marks(draft, index)
            .evidence(provisioner, "volumes are made by hand")
            .advise(advice);
        self.behind_unbound_claim(draft, &self.claim(index))
    }

    pub(super) fn outside_class_topology(&self, index: usize, nodes: &[Arc<Node>]) -> Draft {
        let terms = self.class(index).map_or([].as_slice(), |class| &class.allowed_topologies);
        let class = self.class_phrase(index);
        let allowed = terms.iter().join(" or ");
        let draft = self.with_class_marks(
            self.about_claim(index, &format!("uses {class}, which allows only {allowed}")),
            index,
        );
        self.against_terms(draft, terms, nodes)
            .advise(format!("make room in {allowed}, or use a class with wider allowedTopologies"))
    }

    pub(super) fn no_storage(&self, index: usize) -> Draft {
        let class = class_of(&self.claim(index), self.inventory);
        let reports =
            self.inventory.storage_capacities.iter().filter(|capacity| capacity.class == class);
        let largest = reports
            .filter_map(|capacity| capacity.largest_volume)
            .max_by_key(|size| size.item)
            .unwrap_or_default();
        let [size, class] = [self.size(index), self.class_phrase(index)];
        let (predicate, advice) = if largest.millis() > 0 {
            let most = format_amount("storage", largest.item);
            let predicate = format!(
                "needs {size}, more than the driver of {class} reports free here; the most that \
                 it reports anywhere is {most}"
            );
            (predicate, "ask for less storage, or add some to the driver's pool")
        } else {
            let predicate =
                format!("needs {size}, and the driver of {class} reports no free space anywhere");
            let advice = "compare that with the real space. If there is some, the class may name \
                          the wrong pool or the driver may report wrongly, and storageCapacity: \
                          false in its CSIDriver turns the check off: kubectl get \
                          csistoragecapacities -A";
            (predicate, advice)
        };
        self.about_claim(index, &predicate)
            .mark(self.claim(index).traits.size.span, "the size asked for")
            .evidence(largest.span, "the most that it reports anywhere")
            .advise(advice)
    }

    pub(super) fn claim_in_use(&self, index: usize, users: &[PodOnNode]) -> Draft {
        let users = text::list(users.iter().map(|user| self.mention(&user.pod)).unique(), 2);
        self.about_claim(index, &format!("is ReadWriteOncePod, and {users} uses it"))
            .evidence(
                self.claim(index).traits.mode(AccessMode::ReadWriteOncePod).unwrap_or_default(),
                "one pod at a time",
            )
            .advise("stop the other pod first, or give each pod a claim of its own")
    }

    pub(super) fn disk_in_use(&self, index: usize, holders: &[PodOnNode]) -> Draft {
        let PodVolume::Disk(disk) = &self.pod.spec.volumes[index] else {
            unreachable!("only inline disks clash")
        };
        let holders = holders.iter().map(|holder| &holder.pod).collect_vec();
        let who = text::list(holders.iter().map(|other| self.mention(other)).unique(), 2);
        Draft::new(format!("{} {} is in use here by {who}", disk.kind, disk.id), distance::CROWDED)
            .mark(disk.span, "pods on one node cannot share this disk")
            .evidence(
                holders.first().map(|other| other.name_span).unwrap_or_default(),
                "the pod that holds it",
            )
            .advise("give each pod a disk of its own")
    }

    pub(super) fn attach_limit(&self, driver: Name, nodes: &[Arc<Node>]) -> Draft {
        let name = nodes[0].name();
        let mut limits =
            self.inventory.csi_nodes.get(&name).into_iter().flat_map(|csi_node| &csi_node.limits);
        let limit =
            limits.find(|(other, _)| *other == driver).map(|&(_, limit)| limit).unwrap_or_default();

        let words = format!(
            "its volumes would exceed the {limit} that driver {driver} can attach to {name}"
        );
        let first_claim = self.pod.claims.first().map(|used| used.name.span).unwrap_or_default();
        let advice = if self.may_use_new_node {
            "add a node, or use an instance type that attaches more volumes"
        } else {
            "give the pod fewer volumes, or use an instance type that attaches more"
        };
        Draft::new(words, distance::CROWDED)
            .mark(first_claim, "needs attaching")
            .evidence(limit.span, format!("the limit on {name}"))
            .advise(advice)
    }
}
