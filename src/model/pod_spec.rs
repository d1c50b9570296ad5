//! The parts of a pod's spec that bear on scheduling.

use std::sync::Arc;

use super::affinity::{NodeAffinity, PodTerm, Polarity, Spread};
use super::resources::{ResourceList, Resources};
use super::selector::Requirement;
use super::spanned::{
    Name, Spanned, Word, first_placeholder, integer, is_placeholder, is_true, key_span, name, optional_word, word,
};
use super::storage::{Claim, migrated_driver};
use super::taint::{Taint, Toleration};
use crate::source::Span;
use crate::syntax::Value;

#[derive(Clone, Debug, Default)]
pub struct PodSpec {
    pub span: Span,
    pub node_name: Option<Word>,
    /// `None` for the default scheduler.
    pub other_scheduler: Option<Word>,
    pub node_selector: Vec<Spanned<Requirement>>,
    pub node_affinity: NodeAffinity,
    pub pod_terms: Vec<Spanned<PodTerm>>,
    pub spread: Vec<Spanned<Spread>>,
    pub tolerations: Vec<Spanned<Toleration>>,
    /// Init containers first, in order.
    pub containers: Vec<Container>,
    /// Pod-level resources.
    pub resources: Resources,
    pub overhead: ResourceList,
    /// Only those that scheduling reads.
    pub volumes: Vec<PodVolume>,
    pub host_network: bool,
    pub priority: Option<Spanned<i64>>,
    pub priority_class: Option<Word>,
    pub preemption_policy: Option<Word>,
    pub runtime_class: Option<Word>,
    pub os: Option<Word>,
    pub gates: Vec<Word>,
    pub resource_claims: Option<Span>,
    pub has_deadline: bool,
    /// The first variable in a field that decides placement.
    pub placeholder: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContainerRole {
    Init,
    Sidecar,
    App,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Container {
    pub name: Word,
    pub role: ContainerRole,
    pub image: Name,
    pub resources: Resources,
    pub host_ports: Vec<Spanned<HostPort>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct HostPort {
    pub port: i64,
    pub protocol: Name,
    pub ip: Name,
}

#[derive(Clone, Debug)]
pub enum PodVolume {
    Claim {
        volume: Name,
        claim: Word,
    },
    /// A generic ephemeral volume: each pod gets a claim of its own from the template.
    Ephemeral {
        volume: Word,
        template: Arc<Claim>,
    },
    Disk(Spanned<Disk>),
}

/// A disk named inline, which pods on one node may be unable to share.
#[derive(Clone, Debug, PartialEq)]
pub struct Disk {
    pub kind: &'static str,
    pub id: Name,
    pub monitors: Vec<Name>,
    pub is_shareable: bool,
    /// The CSI driver against whose attach limit it counts.
    pub driver: Option<Name>,
}

const ANY_ADDRESS: &str = "0.0.0.0";

impl PodSpec {
    pub(super) fn read(spec: Value<'_>, is_dumped: bool) -> PodSpec {
        let affinity = spec.get("affinity");
        let host_network = is_true(spec.get("hostNetwork"));
        let init = spec.get("initContainers").items().map(|item| {
            let is_sidecar = item.get("restartPolicy").text() == "Always";
            Container::read(item, if is_sidecar { ContainerRole::Sidecar } else { ContainerRole::Init }, host_network)
        });
        let apps = spec.get("containers").items().map(|item| Container::read(item, ContainerRole::App, host_network));
        let known_word = |field| optional_word(spec.get(field)).filter(|written| !is_placeholder(written));
        PodSpec {
            span: spec.span(),
            node_name: known_word("nodeName"),
            other_scheduler: optional_word(spec.get("schedulerName")).filter(|name| name.item != "default-scheduler"),
            node_selector: Requirement::read_map(spec.get("nodeSelector")),
            node_affinity: NodeAffinity::read(affinity.get("nodeAffinity")),
            pod_terms: PodTerm::read_all(affinity),
            spread: Spread::read_all(spec.get("topologySpreadConstraints")),
            tolerations: Toleration::read_list(spec.get("tolerations")),
            containers: init.chain(apps).collect(),
            resources: Resources::read(spec.get("resources")),
            overhead: ResourceList::read(spec.get("overhead")),
            volumes: spec.get("volumes").items().filter_map(PodVolume::read).collect(),
            host_network,
            priority: integer(spec.get("priority")),
            priority_class: known_word("priorityClassName"),
            preemption_policy: known_word("preemptionPolicy"),
            runtime_class: known_word("runtimeClassName"),
            os: optional_word(spec.get("os").get("name")),
            gates: spec.get("schedulingGates").items().map(|gate| word(gate.get("name"))).collect(),
            resource_claims: spec.get("resourceClaims").items().next().map(|_| key_span(spec, "resourceClaims")),
            has_deadline: spec.get("activeDeadlineSeconds").is_set(),
            placeholder: if is_dumped { None } else { placement_placeholder(spec) },
        }
    }

    pub fn tolerates(&self, taint: &Taint) -> bool {
        self.tolerations.iter().any(|toleration| toleration.tolerates(taint))
    }

    /// Ordinary init containers have finished by the time another pod could want their port.
    pub fn host_ports(&self) -> impl Iterator<Item = &Spanned<HostPort>> {
        let running = self.containers.iter().filter(|container| container.role != ContainerRole::Init);
        running.flat_map(|container| &container.host_ports)
    }

    pub fn required_pod_terms(&self, polarity: Polarity) -> impl Iterator<Item = &Spanned<PodTerm>> {
        self.pod_terms.iter().filter(move |term| term.requires(polarity))
    }

    /// Every requirement of `nodeSelector` and required node affinity.
    pub fn hard_requirements(&self) -> impl Iterator<Item = &Spanned<Requirement>> {
        self.node_selector.iter().chain(self.node_affinity.required_terms().iter().flat_map(|term| &term.requirements))
    }

    /// The hard requirements, then those of preferred node affinity.
    pub fn node_requirements(&self) -> impl Iterator<Item = &Spanned<Requirement>> {
        let preferred = self.node_affinity.preferred.iter().flat_map(|preference| &preference.term.requirements);
        self.hard_requirements().chain(preferred)
    }
}

fn placement_placeholder(spec: Value<'_>) -> Option<Span> {
    const FIELDS: [&str; 9] = [
        "nodeName",
        "nodeSelector",
        "affinity",
        "tolerations",
        "topologySpreadConstraints",
        "resources",
        "priorityClassName",
        "runtimeClassName",
        "hostNetwork",
    ];
    let containers = spec.get("initContainers").items().chain(spec.get("containers").items());
    let of_containers = containers.flat_map(|container| {
        container.get("ports").items().map(|port| port.get("hostPort")).chain([container.get("resources")])
    });
    FIELDS.into_iter().map(|field| spec.get(field)).chain(of_containers).find_map(first_placeholder)
}

impl Container {
    fn read(value: Value<'_>, role: ContainerRole, host_network: bool) -> Container {
        let host_ports = value.get("ports").items().filter_map(|item| {
            let written = integer(item.get("hostPort")).filter(|port| port.item > 0);
            let port = written.or_else(|| integer(item.get("containerPort")).filter(|_| host_network))?;
            let or_default =
                |field, default| optional_word(item.get(field)).map_or(Name::from(default), |word| word.item);
            let (protocol, ip) = (or_default("protocol", "TCP"), or_default("hostIP", ANY_ADDRESS));
            Some(Spanned::new(HostPort { port: port.item, protocol, ip }, port.span))
        });
        Container {
            name: word(value.get("name")),
            role,
            image: name(value.get("image")),
            resources: Resources::read(value.get("resources")),
            host_ports: host_ports.collect(),
        }
    }
}

impl HostPort {
    pub fn conflicts_with(&self, other: &HostPort) -> bool {
        (self.port, self.protocol) == (other.port, other.protocol)
            && (self.ip == other.ip || self.ip == ANY_ADDRESS || other.ip == ANY_ADDRESS)
    }
}

impl std::fmt::Display for HostPort {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.ip != ANY_ADDRESS {
            write!(formatter, "{}:", self.ip)?;
        }
        write!(formatter, "{}/{}", self.port, self.protocol)
    }
}

impl PodVolume {
    fn read(item: Value<'_>) -> Option<PodVolume> {
        let volume = item.get("name");
        item.entries().filter(|entry| entry.value.is_set()).find_map(|entry| {
            let source = entry.value;
            let disk = |kind, id: &str, is_shareable| {
                let monitors = source.get("monitors").items().map(name).collect();
                Some(PodVolume::Disk(Spanned::new(
                    Disk { kind, id: id.into(), monitors, is_shareable, driver: migrated_driver(entry.name()) },
                    entry.key.span(),
                )))
            };
            let read_only = || is_true(source.get("readOnly"));
            match entry.name() {
                "persistentVolumeClaim" => {
                    Some(PodVolume::Claim { volume: name(volume), claim: word(source.get("claimName")) })
                }
                "ephemeral" => {
                    let template = Claim::read_template(source.get("volumeClaimTemplate"), word(volume));
                    Some(PodVolume::Ephemeral { volume: word(volume), template: Arc::new(template) })
                }
                "awsElasticBlockStore" => disk("EBS volume", source.get("volumeID").text(), false),
                "gcePersistentDisk" => disk("GCE disk", source.get("pdName").text(), read_only()),
                "iscsi" => disk("iSCSI target", source.get("iqn").text(), read_only()),
                "rbd" => {
                    let pool = optional_word(source.get("pool")).map_or("rbd", |pool| pool.item.as_str());
                    disk("RBD image", &format!("{pool}/{}", source.get("image").text()), read_only())
                }
                _ => None,
            }
        })
    }
}

impl Disk {
    pub fn conflicts_with(&self, other: &Disk) -> bool {
        let same_cluster = self.monitors.is_empty() || self.monitors.iter().any(|own| other.monitors.contains(own));
        (self.kind, self.id) == (other.kind, other.id) && same_cluster && !(self.is_shareable && other.is_shareable)
    }
}
