//! Requests and limits, of containers and of whole pods.

use crate::edit::{Change, Step};
use crate::model::Quantity;
use crate::syntax::{Entry, Value};
use crate::validation::checker::Checker;
use crate::validation::defect::{Defect, code};
use crate::validation::names::Format;
use crate::validation::scalars::{quantity, written};
use crate::validation::schema::Type::{List, Object, Quantities};
use crate::validation::schema::{Field, Schema, TEXT, is_placeholder, text};
use crate::validation::spelling;

const HUGE_PAGES: &str = "hugepages-";
const CONTAINER_RESOURCE_NAMES: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];

static FIELDS: [Field; 3] = [("requests", Quantities), ("limits", Quantities), ("claims", List(&Object(&CLAIM)))];
static CLAIM: Schema = Schema::closed("a resource claim", &[("name", TEXT), ("request", TEXT)]);

pub static CONTAINER_RESOURCES: Schema = Schema::closed("`resources`", &FIELDS).checked(check_container);
pub static POD_RESOURCES: Schema = Schema::closed("a pod's `resources`", &FIELDS).checked(check_pod_level);

fn amounts<'a>(resources: Value<'a>) -> impl Iterator<Item = Entry<'a>> {
    resources.get("limits").entries().chain(resources.get("requests").entries())
}

/// Provided by a device plugin or an administrator, rather than by Kubernetes.
pub fn is_extended(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/")
}

fn check_container<'a>(checker: &mut Checker<'a>, resources: Value<'a>) {
    if let Some(defect) =
        amounts(resources).find_map(|amount| bad_name(checker, amount).or_else(|| indivisible(amount)))
    {
        return checker.report(defect);
    }
    check_amounts(checker, resources, false);
}

/// Compares requests with limits. What is missing is no defect if it `is_filled_in` before validation.
fn check_amounts<'a>(checker: &mut Checker<'a>, resources: Value<'a>, is_filled_in: bool) {
    for request in resources.get("requests").entries() {
        let is_exact = is_extended(request.name()) || request.name().starts_with(HUGE_PAGES);
        match resources.get("limits").entry(request.name()) {
            Some(limit) => compare(checker, request, limit, is_exact),
            None if is_exact && !is_filled_in => missing_limit(checker, request),
            None => {}
        }
    }
    let pages = amounts(resources).find(|amount| !is_filled_in && amount.name().starts_with(HUGE_PAGES));
    if let Some(pages) = pages.filter(|_| !amounts(resources).any(|amount| matches!(amount.name(), "cpu" | "memory"))) {
        let defect = Defect::invalid(pages.key.span(), "on its own", "huge pages need `cpu` or `memory` beside them");
        checker.report(defect.help("add a `memory` or `cpu` request"));
    }
}

fn bad_name<'a>(checker: &Checker<'a>, amount: Entry<'a>) -> Option<Defect> {
    let name = amount.name();
    let invalid = |reason: &str| {
        let message = format!("{} is not a resource that a container can ask for: {reason}", code(name));
        Defect::invalid(amount.key.span(), "unknown resource", message)
    };
    if let Some(fault) = Format::LabelKey.fault(name) {
        return Some(invalid(&format!("it {fault}")).help(Format::LabelKey.rule()));
    }
    if let Some(real) = name.strip_prefix("requests.").filter(|_| is_extended(name)) {
        return Some(invalid("only quotas use the prefix `requests.`").help(format!("write {}", code(real))));
    }
    if name.contains('/') || name.starts_with(HUGE_PAGES) || CONTAINER_RESOURCE_NAMES.contains(&name) {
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
        None => "write `cpu`, `memory`, `ephemeral-storage`, `hugepages-SIZE` or a name like `example.com/device`"
            .to_owned(),
    };
    let repair = meant.and_then(|meant| checker.rename(amount, meant, same.is_some()));
    Some(invalid("it is not built in, and has no domain").help(help).repair(repair))
}

/// Devices and huge pages come in whole units.
pub fn indivisible(amount: Entry<'_>) -> Option<Defect> {
    let (name, value) = (amount.name(), quantity(amount.value)?);
    let shown = || (code(name), code(written(amount.value)));
    if let Some(size) = name.strip_prefix(HUGE_PAGES) {
        let Some(page) = Quantity::parse(size).filter(|page| page.is_whole() && page.units() > 0) else {
            let defect =
                Defect::invalid(amount.key.span(), "no page size", format!("{} names no page size", code(name)));
            return Some(defect.help("write `hugepages-2Mi` or `hugepages-1Gi`"));
        };
        return (value.units() % page.units() != 0).then(|| {
            let message = format!("{} must be a whole number of pages, not {}", shown().0, shown().1);
            Defect::invalid(amount.value.span(), "part of a page", message).help(format!("write a multiple of {size}"))
        });
    }
    (!value.is_whole() && (is_extended(name) || name == "pods")).then(|| {
        let message = format!("{} must be a whole number, not {}", shown().0, shown().1);
        let help = format!("write `{}`: this resource cannot be split", value.units());
        Defect::invalid(amount.value.span(), "a fraction", message).help(help)
    })
}

fn compare<'a>(checker: &mut Checker<'a>, request: Entry<'a>, limit: Entry<'a>, is_exact: bool) {
    let (requested, limited) = (quantity(request.value), quantity(limit.value));
    let (label, relation, help) = if is_exact && requested != limited {
        ("differs from the limit", "must equal", "make them equal, or leave the request out: it then copies the limit")
    } else if requested > limited {
        ("more than the limit", "is above", "lower the request or raise the limit")
    } else {
        return;
    };
    let (name, asked, allowed) = (code(request.name()), code(written(request.value)), code(written(limit.value)));
    let message = format!("the {name} request {asked} {relation} its limit {allowed}");
    checker.report(
        Defect::invalid(request.value.span(), label, message).related(limit.value.span(), "the limit").help(help),
    );
}

fn missing_limit<'a>(checker: &mut Checker<'a>, request: Entry<'a>) {
    let name = request.name();
    let repair = checker.locate(request.key.span()).and_then(|mut path| {
        let requests = path.len() - 2;
        path[requests] = Step::Key("limits".to_owned());
        checker.repair(
            "add a limit equal to the request",
            false,
            &[Change::Set { path, value: request.value.to_json() }],
        )
    });
    let message = format!("a request for {} needs an equal limit", code(name));
    let help = format!("add {} under `limits`", code(&format!("{name}: {}", written(request.value))));
    checker.report(Defect::invalid(request.span(), "no limit", message).help(help).repair(repair));
}

fn check_pod_level<'a>(checker: &mut Checker<'a>, resources: Value<'a>) {
    if let Some(claims) = resources.entry("claims").filter(|claims| claims.value.is_set()) {
        let defect =
            Defect::invalid(claims.key.span(), "not for a whole pod", "a pod's `resources` cannot hold `claims`");
        checker.report(defect.help("move them to the `resources` of a container"));
    }
    let is_allowed = |name: &str| matches!(name, "cpu" | "memory") || name.starts_with(HUGE_PAGES);
    if let Some(amount) = amounts(resources).find(|amount| !is_allowed(amount.name())) {
        let message = format!("a pod's `resources` take only cpu, memory and huge pages, not {}", code(amount.name()));
        let defect = Defect::invalid(amount.key.span(), "not for a whole pod", message);
        return checker.report(defect.help("move it to the `resources` of a container"));
    }
    if let Some(defect) = amounts(resources).find_map(indivisible) {
        return checker.report(defect);
    }
    // A Pod's own requests and limits are first filled in from its containers.
    let containers = checker.root.get("spec").get("containers").items();
    let is_filled_in =
        checker.is_pod && containers.flat_map(|container| amounts(container.get("resources"))).next().is_some();
    check_amounts(checker, resources, is_filled_in);
}

/// A container may only use a claim that its pod declares.
pub fn check_claims_are_declared<'a>(checker: &mut Checker<'a>, spec: Value<'a>) {
    let declared = spec.get("resourceClaims");
    let containers = spec.get("containers").items().chain(spec.get("initContainers").items());
    for used in containers.flat_map(|container| container.get("resources").get("claims").items()) {
        let name = text(used, "name");
        let may_be_declared = declared.as_str().is_some()
            || declared.items().any(|claim| text(claim, "name") == name || is_placeholder(text(claim, "name")));
        if !may_be_declared && checker.is_sound(used) {
            let message = format!("the claim {} is not among the pod's `resourceClaims`", code(name));
            let help = "declare it under `resourceClaims` in the pod's spec, with a `resourceClaimTemplateName`";
            checker.report(Defect::invalid(used.get("name").span(), "not declared", message).help(help));
        }
    }
}

/// Pod-level resources must cover what the containers ask for.
pub fn check_pod_covers_containers<'a>(checker: &mut Checker<'a>, spec: Value<'a>) {
    let pod = spec.get("resources");
    let mut containers = spec.get("containers").items().chain(spec.get("initContainers").items());
    if !pod.is_set()
        || !checker.is_sound(pod)
        || !containers.all(|container| checker.is_sound(container.get("resources")))
    {
        return;
    }
    // A Pod's missing request is filled in from its containers, and then has to fit the limit.
    let unrequested = pod.get("limits").entries().filter(|limit| pod.get("requests").entry(limit.name()).is_none());
    let is_pod = checker.is_pod;
    for amount in pod.get("requests").entries().chain(unrequested.filter(|_| is_pod)) {
        if quantity(amount.value).is_some_and(|covered| covered < aggregate_request(spec, amount.name(), is_pod)) {
            let (name, shown) = (code(amount.name()), code(written(amount.value)));
            let message = format!("the pod's {name} of {shown} is less than its containers request together");
            let defect = Defect::invalid(amount.value.span(), "too little", message);
            return checker.report(defect.help("raise it, or lower the requests of the containers"));
        }
    }
    for limit in spec.get("containers").items().flat_map(|container| container.get("resources").get("limits").entries())
    {
        let whole = pod.get("limits").get(limit.name());
        if quantity(whole).is_some_and(|whole| Some(whole) < quantity(limit.value)) {
            let message = format!("a container's {} limit is above the pod's", code(limit.name()));
            let defect = Defect::invalid(limit.value.span(), "more than the pod may use", message);
            checker.report(defect.related(whole.span(), "the pod's limit").help("lower it, or raise the pod's limit"));
        }
    }
}

fn aggregate_request(spec: Value<'_>, name: &str, limits_stand_in: bool) -> Quantity {
    let request = |container: Value<'_>| {
        let amount = |field| quantity(container.get("resources").get(field).get(name));
        amount("requests").or(amount("limits").filter(|_| limits_stand_in)).unwrap_or_default()
    };
    let (mut sidecars, mut peak) = (Quantity::ZERO, Quantity::ZERO);
    for container in spec.get("initContainers").items() {
        peak = peak.max(sidecars + request(container));
        if text(container, "restartPolicy") == "Always" {
            sidecars = sidecars + request(container);
        }
    }
    peak.max(sidecars + spec.get("containers").items().map(request).sum())
}
