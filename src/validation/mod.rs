//! Finds what kubectl and the API server refuse, within scheduling fields, resources, labels,
//! selectors and rollout strategy.
//!
//! `api` describes those parts of Kubernetes in the terms of `schema`. `walk` follows an object
//! along them, has `mistakes` explain what does not fit, and gathers the result in a sink from
//! `defects`.

mod api;
mod cursor;
mod defects;
mod mistakes;
mod pod_fields;
mod schema;
mod target;
#[cfg(test)]
mod tests;
mod unknown_kind;
mod values;
mod walk;

pub use defects::{Defect, DefectKind, Repair};
pub use mistakes::unread_fields::unread_fields;
pub use pod_fields::{field_named_by, find_pod_fields, is_shaped_like};
pub use target::ValidationTarget;
pub use unknown_kind::validate_pod_fields;

use crate::yaml::syntax::{Duplicate, Value};
use walk::Walk;

/// The defects of a manifest, in the order of the text.
pub fn validate(
    root: Value<'_>,
    target: ValidationTarget<'_>,
    duplicates: &[Duplicate],
) -> Vec<Defect> {
    let mut walk = Walk::new(root, target);
    let schema = api::schema_of(target, root.get("apiVersion").text());
    match (schema, target) {
        (Some(schema), _) => walk.start(&[], schema),
        (None, ValidationTarget::Custom { parts }) => {
            for part in parts {
                walk.start_at(&part.path, |embedded| {
                    api::type_of_embedded(part.field.as_deref(), embedded)
                });
            }
        }
        (None, ValidationTarget::Workload { template, .. }) => {
            let embedded = template.iter().fold(root, |value, key| value.get(key));
            walk.start(template, api::schema_of_embedded(embedded));
        }
        (None, _) => walk.start(&["metadata".to_owned()], &api::METADATA),
    }
    let mut defects = walk.finish();

    // Any refused field may be the reason why the containers are missing.
    if let (Some(_), ValidationTarget::Workload { template, .. }) = (schema, target)
        && !defects.iter().any(|defect| defect.kind.is_refused())
    {
        defects.extend(mistakes::no_containers::defect(root, template));
    }
    defects.extend(mistakes::duplicates::defects(root, duplicates));
    defects.extend(mistakes::removed_api::defect(root));
    defects.sort_by_key(|defect| defect.span);
    defects
}

/// For output that is applied as it is. In a file, the same braces would mark a template.
pub fn leftover_braces(span: crate::source::Span) -> Defect {
    let message = "a label or selector still holds `{{`, so the API server refuses it";
    Defect::invalid(span, "never filled in", message)
        .help("fill it in where it is set; a chart must pass such a value through `tpl`")
}
