//! Finds what kubectl and the API server refuse, within scheduling fields, resources, labels, selectors and
//! rollout strategy.
//!
//! `api` describes those parts of Kubernetes as tables with a few checks each; `checker` walks an object along them.

mod annotations;
mod api;
mod checker;
mod defect;
mod duplicates;
mod hints;
mod homes;
mod names;
mod negation;
mod node_anti_affinity;
mod scalars;
mod schema;
mod shapes;
mod spelling;
mod strays;
#[cfg(test)]
mod tests;

pub use defect::{Defect, DefectKind, Repair};

use crate::syntax::{Duplicate, Value};
use checker::Checker;

/// What an object is, as far as validation cares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target<'a> {
    Pod,
    Node,
    /// A built-in kind, and the path of its pod template from the root.
    Workload {
        kind: &'a str,
        template: &'a [String],
    },
    /// A custom resource, of which only the embedded pod template is checked.
    Custom {
        template: &'a [String],
    },
    /// Any other built-in kind.
    Other {
        kind: &'a str,
    },
}

/// The defects of a manifest, in the order of the text.
pub fn validate(root: Value<'_>, target: Target<'_>, duplicates: &[Duplicate]) -> Vec<Defect> {
    let mut checker = Checker::new(root, target);
    match (api::schema_of(target), target) {
        (Some(schema), _) => checker.start(&[], schema),
        (None, Target::Workload { template, .. } | Target::Custom { template }) => {
            let embedded = template.iter().fold(root, |value, key| value.get(key));
            checker.start(template, api::schema_of_embedded(embedded));
        }
        (None, _) => checker.start(&["metadata".to_owned()], &api::METADATA),
    }
    let mut defects = checker.finish();
    defects.extend(duplicates::defects(root, duplicates));
    defects.sort_by_key(|defect| defect.span);
    defects
}
