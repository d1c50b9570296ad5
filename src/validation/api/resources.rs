//! Requests and limits, of containers and of whole pods.

use crate::model::{Quantity, is_placeholder};
use crate::validation::defects::{Certainty, Defect, DefectSink, code};
use crate::validation::schema::Type::{List, Object, Quantities};
use crate::validation::schema::{FieldRole, Schema, SchemaField, TEXT};
use crate::validation::values::names::NameFormat;
use crate::validation::values::read::{quantity, text, written};
use crate::validation::values::spelling;
use crate::yaml::edit::{PathStep, TreeEdit};
use crate::yaml::syntax::{MapEntry, Value};

const HUGE_PAGES: &str = "hugepages-";
const CONTAINER_RESOURCE_NAMES: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];

static FIELDS: [SchemaField; 3] =
    [("requests", Quantities), ("limits", Quantities), ("claims", List(&Object(&CLAIM)))];
static CLAIM: Schema = Schema::closed("a resource claim", &[("name", TEXT), ("request", TEXT)]);

pub static CONTAINER_RESOURCES: Schema =
    Schema::closed("`resources`", &FIELDS).checked(check_container);
pub static POD_RESOURCES: Schema = Schema::closed("a pod's `resources`", &FIELDS)
    .checked(check_pod_level)
    .in_role(FieldRole::PodResources);

fn amounts<'a>(resources: Value<'a>) -> impl Iterator<Item = MapEntry<'a>> {
    resources.get("limits").entries().chain(resources.get("requests").entries())
}

/// Provided by a device plugin or an administrator, rather than by Kubernetes.
pub fn is_extended(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/")
}

/// Such a resource cannot be overcommitted.
fn must_equal_limit(name: &str) -> bool {
    is_extended(name) || name.starts_with(HUGE_PAGES)
}

fn check_container<'a>(sink: &mut DefectSink<'a>, resources: Value<'a>) {
    if let Some(defect) =
        amounts(resources).find_map(|amount| bad_name(sink, amount).or_else(|| indivisible(amount)))
    {
        sink.report(defect);
        return;
    }
    check_amounts(sink, resources, Omissions::Count);
}

/// What becomes of a request or a limit that is left out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Omissions {
    Count,
    /// Defaulting supplies it before validation.
    AreFilledIn,
}

/// Compares requests with limits.
fn check_amounts<'a>(sink: &mut DefectSink<'a>, resources: Value<'a>, omissions: Omissions) {
    for request in resources.get("requests").entries() {
        match resources.get("limits").entry(request.name()) {
            Some(limit) => compare(sink, request, limit),
            None if omissions == Omissions::Count && must_equal_limit(request.name()) => {
                missing_limit(sink, request)
            }
            None => {}
        }
    }

    let has_cpu_or_memory =
        amounts(resources).any(|amount| matches!(amount.name(), "cpu" | "memory"));
    if omissions == Omissions::Count
        && !has_cpu_or_memory
        && let Some(pages) = amounts(resources).find(|amount| amount.name().starts_with(HUGE_PAGES))
    {
        let message = "huge pages need `cpu` or `memory` beside them";
        let defect = Defect::invalid(pages.key.span(), "on its own", message);
        sink.report(defect.help("add a `memory` or `cpu` request"));
    }
}

/// Mirrors `validateContainerResourceName`.
fn bad_name<'a>(sink: &DefectSink<'a>, amount: MapEntry<'a>) -> Option<Defect> {
    let name = amount.name();
    let invalid = |reason: &str| {
        let message =
            format!("{} is not a resource that a container can ask for: {reason}", code(name));
        Defect::invalid(amount.key.span(), "unknown resource", message)
    };
    if let Some(fault) = NameFormat::LabelKey.fault(name) {
        return Some(invalid(&format!("it {fault}")).help(NameFormat::LabelKey.rule()));
    }
    if is_extended(name)
        && let Some(real) = name.strip_prefix("requests.")
    {
        return Some(
            invalid("only quotas use the prefix `requests.`").help(format!("write {}", code(real))),
        );
    }
    if name.contains('/')
        || name.starts_with(HUGE_PAGES)
        || CONTAINER_RESOURCE_NAMES.contains(&name)
    {
        return None;
    }

    let same = spelling::same_letters(name, CONTAINER_RESOURCE_NAMES.into_iter());
    let meant = same.or_else(|| match name.to_ascii_lowercase().as_str() {
        "gpu" | "gpus" => Some("nvidia.com/gpu"),
        "mem" | "ram" => Some("memory"),
        "storage" | "disk" => Some("ephemeral-storage"),
        _ => spelling::resembling(name, CONTAINER_RESOURCE_NAMES.into_iter()),
    });
    let help = match meant {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "write `cpu`, `memory`, `ephemeral-storage`, `hugepages-SIZE` or a name like \
                 `example.com/device`"
            .to_owned(),
    };
    let repair =
        meant.and_then(|meant| sink.rename(amount, meant, Certainty::certain_if(same.is_some())));
    Some(invalid("it is not built in, and has no domain").help(help).repair(repair))
}

/// Devices and huge pages come in whole units.
pub fn indivisible(amount: MapEntry<'_>) -> Option<Defect> {
    let name = amount.name();
    let value = quantity(amount.value)?;
    if let Some(size) = name.strip_prefix(HUGE_PAGES) {
        return partial_page(amount, value, size);
    }
    let is_counted = is_extended(name) || name == "pods";
    if value.is_whole() || !is_counted {
        return None;
    }
    let message =
        format!("{} must be a whole number, not {}", code(name), code(written(amount.value)));
    let help = format!("write `{}`: this resource cannot be split", value.units());
    Some(Defect::invalid(amount.value.span(), "a fraction", message).help(help))
}

/// `size` is what follows `hugepages-` in the resource's name.
fn partial_page(amount: MapEntry<'_>, value: Quantity, size: &str) -> Option<Defect> {
    let name = amount.name();
    let Some(page) = Quantity::parse(size).filter(|page| page.is_whole() && page.units() > 0)
    else {
        let message = format!("{} names no page size", code(name));
        let defect = Defect::invalid(amount.key.span(), "no page size", message);
        return Some(defect.help("write `hugepages-2Mi` or `hugepages-1Gi`"));
    };
    if value.units() % page.units() == 0 {
        return None;
    }
    let message = format!(
        "{} must be a whole number of pages, not {}",
        code(name),
        code(written(amount.value))
    );
    let defect = Defect::invalid(amount.value.span(), "part of a page", message);
    Some(defect.help(format!("write a multiple of {size}")))
}

fn compare<'a>(sink: &mut DefectSink<'a>, request: MapEntry<'a>, limit: MapEntry<'a>) {
    let requested = quantity(request.value);
    let limited = quantity(limit.value);
    let defect = |label: &str, relation: &str| {
        let name = code(request.name());
        let asked = code(written(request.value));
        let allowed = code(written(limit.value));
        let message = format!("the {name} request {asked} {relation} its limit {allowed}");
        Defect::invalid(request.value.span(), label, message)
            .related(limit.value.span(), "the limit")
    };

    if must_equal_limit(request.name()) && requested != limited {
        let help = "make them equal, or leave the request out: it then copies the limit";
        sink.report(defect("differs from the limit", "must equal").help(help));
    } else if requested > limited {
        let defect = defect("more than the limit", "is above");
        match in_smaller_unit(request, limit.value) {
            Some(meant) => sink.report(defect.help(format!("did you mean {}?", code(&meant)))),
            None => sink.report(defect.help("lower the request or raise the limit")),
        }
    }
}

/// A request that is many times its limit has the wrong unit, as `100` has for `100m`.
fn in_smaller_unit(request: MapEntry<'_>, limit: Value<'_>) -> Option<String> {
    const LEAST_EXCESS: i64 = 32;
    let text = written(request.value);
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = match &text[number.len()..] {
        "" if request.name() == "cpu" => "m",
        "G" => "M",
        "Gi" => "Mi",
        _ => return None,
    };
    let meant = format!("{number}{unit}");
    let amount = |text: &str| Quantity::parse(text);
    let allowed = amount(written(limit))?;
    let is_far_above = amount(text)?.millis() / LEAST_EXCESS > allowed.millis();
    (is_far_above && amount(&meant)? <= allowed).then_some(meant)
}

fn missing_limit<'a>(sink: &mut DefectSink<'a>, request: MapEntry<'a>) {
    let name = request.name();
    let repair = sink.locate(request.key.span()).and_then(|mut path| {
        // The path ends in `requests` and the resource's name.
        let requests = path.len() - 2;
        path[requests] = PathStep::Key("limits".to_owned());
        let change = TreeEdit::Set { path, value: request.value.to_json() };
        sink.repair("add a limit equal to the request", Certainty::Guess, &[change])
    });
    let message = format!("a request for {} needs an equal limit", code(name));
    let help =
        format!("add {} under `limits`", code(&format!("{name}: {}", written(request.value))));
    sink.report(Defect::invalid(request.span(), "no limit", message).help(help).repair(repair));
}

fn check_pod_level<'a>(sink: &mut DefectSink<'a>, resources: Value<'a>) {
    if let Some(claims) = resources.entry("claims").filter(|claims| claims.value.is_set()) {
        let message = "a pod's `resources` cannot hold `claims`";
        let defect = Defect::invalid(claims.key.span(), "not for a whole pod", message);
        sink.report(defect.help("move them to the `resources` of a container"));
    }

    let is_allowed = |name: &str| matches!(name, "cpu" | "memory") || name.starts_with(HUGE_PAGES);
    if let Some(amount) = amounts(resources).find(|amount| !is_allowed(amount.name())) {
        let message = format!(
            "a pod's `resources` take only cpu, memory and huge pages, not {}",
            code(amount.name())
        );
        let defect = Defect::invalid(amount.key.span(), "not for a whole pod", message);
        sink.report(defect.help("move it to the `resources` of a container"));
        return;
    }
    if let Some(defect) = amounts(resources).find_map(indivisible) {
        sink.report(defect);
        return;
    }

    // A Pod's own requests and limits are first filled in from its containers.
    let containers = sink.root.get("spec").get("containers").items();
    let is_filled_in = sink.is_pod
        && containers.flat_map(|container| amounts(container.get("resources"))).next().is_some();
    let omissions = if is_filled_in { Omissions::AreFilledIn } else { Omissions::Count };
    check_amounts(sink, resources, omissions);
}

/// A container may only use a claim that its pod declares.
pub fn check_claims_are_declared<'a>(sink: &mut DefectSink<'a>, spec: Value<'a>) {
    let declared = spec.get("resourceClaims");
    let containers = spec.get("containers").items().chain(spec.get("initContainers").items());
    for used in containers.flat_map(|container| container.get("resources").get("claims").items()) {
        let name = text(used, "name");
        // A string in place of the list, or a placeholder for a name, may stand for any claim.
        let may_be_declared = declared.as_str().is_some()
            || declared
                .items()
                .any(|claim| text(claim, "name") == name || is_placeholder(text(claim, "name")));
        if may_be_declared || !sink.is_sound(used) {
            continue;
        }

        let message = format!("the claim {} is not among the pod's `resourceClaims`", code(name));
        let help = match spelling::near(name, declared.items().map(|claim| text(claim, "name"))) {
            Some(meant) => format!("did you mean {}?", code(meant)),
            None => "declare it under `resourceClaims` in the pod's spec, with a \
                     `resourceClaimTemplateName`"
                .into(),
        };
        let defect = Defect::invalid(used.get("name").span(), "not declared", message);
        sink.report(defect.help(help));
    }
}

/// Pod-level resources must cover what the containers ask for.
pub fn check_pod_covers_containers<'a>(sink: &mut DefectSink<'a>, spec: Value<'a>) {
    let pod = spec.get("resources");
    let mut containers = spec.get("containers").items().chain(spec.get("initContainers").items());
    if !pod.is_set()
        || !sink.is_sound(pod)
        || !containers.all(|container| sink.is_sound(container.get("resources")))
    {
        return;
    }

    let omissions = if sink.is_pod { Omissions::AreFilledIn } else { Omissions::Count };
    let mut covering: Vec<MapEntry<'a>> = pod.get("requests").entries().collect();
    if omissions == Omissions::AreFilledIn {
        // A Pod's missing request is filled in from its containers, and then has to fit the limit.
        let unrequested = pod
            .get("limits")
            .entries()
            .filter(|limit| pod.get("requests").entry(limit.name()).is_none());
        covering.extend(unrequested);
    }
    for amount in covering {
        let Some(covered) = quantity(amount.value) else { continue };
        if covered < aggregate_request(spec, amount.name(), omissions) {
            let name = code(amount.name());
            let shown = code(written(amount.value));
            let message =
                format!("the pod's {name} of {shown} is less than its containers request together");
            let defect = Defect::invalid(amount.value.span(), "too little", message);
            sink.report(defect.help("raise it, or lower the requests of the containers"));
            return;
        }
    }

    let containers = spec.get("containers").items();
    for limit in containers.flat_map(|container| container.get("resources").get("limits").entries())
    {
        let whole = pod.get("limits").get(limit.name());
        if quantity(whole).is_some_and(|whole| Some(whole) < quantity(limit.value)) {
            let message = format!("a container's {} limit is above the pod's", code(limit.name()));
            let defect = Defect::invalid(limit.value.span(), "more than the pod may use", message);
            let help = "lower it, or raise the pod's limit";
            sink.report(defect.related(whole.span(), "the pod's limit").help(help));
        }
    }
}

/// The most that the containers request at once: an init container runs beside earlier sidecars.
fn aggregate_request(spec: Value<'_>, name: &str, omissions: Omissions) -> Quantity {
    let request = |container: Value<'_>| {
        let amount = |field| quantity(container.get("resources").get(field).get(name));
        match omissions {
            Omissions::Count => amount("requests").unwrap_or_default(),
            Omissions::AreFilledIn => amount("requests").or(amount("limits")).unwrap_or_default(),
        }
    };
    let mut sidecars = Quantity::ZERO;
    let mut peak = Quantity::ZERO;
    for container in spec.get("initContainers").items() {
        peak = peak.max(sidecars + request(container));
        if text(container, "restartPolicy") == "Always" {
            sidecars = sidecars + request(container);
        }
    }
    peak.max(sidecars + spec.get("containers").items().map(request).sum())
}
