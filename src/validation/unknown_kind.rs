//! Validates the scheduling fields of a custom resource whose schema is unknown.

use super::defects::{Certainty, Defect, DefectKind, Repair, code};
use super::pod_fields::find_pod_fields;
use super::walk::Walk;
use super::{ValidationTarget, api};
use crate::model::{Embedded, descend};
use crate::yaml::edit::{PathStep, TreeEdit};
use crate::yaml::syntax::Value;

pub fn validate_pod_fields(root: Value<'_>) -> Vec<Defect> {
    let mut defects = Vec::new();
    for part in find_pod_fields(&root.to_json()) {
        defects.extend(misspelt_field(root, &part));
        defects.extend(defects_within(root, &part));
    }
    // An anchored block is found once for each alias of it.
    defects.sort_by_key(|defect| defect.span);
    defects.dedup_by_key(|defect| defect.span);
    defects
}

fn misspelt_field(root: Value<'_>, part: &Embedded) -> Option<Defect> {
    let field = part.field.as_deref()?;
    let (PathStep::Key(key), holder) = part.path.split_last()? else { return None };
    let holder = descend(root, holder);
    if key == field || holder.entry(field).is_some() {
        return None;
    }
    let message = format!("{} holds a pod's {}, under another name", code(key), code(field));
    let span = holder.entry(key)?.key.span();
    let change = TreeEdit::Rename { path: part.path.clone(), key: field.into() };
    let title = format!("rename it to {}", code(field));
    Some(
        Defect::new(DefectKind::UnreadField, span, "likely reaches no pod", message)
            .help(format!("did you mean {}?", code(field)))
            .repair(Repair::plan(root, title, Certainty::Guess, &[change])),
    )
}

fn defects_within(root: Value<'_>, part: &Embedded) -> Vec<Defect> {
    let mut walk = Walk::new(root, ValidationTarget::Custom { parts: &[] });
    walk.start_at(&part.path, |field| api::type_of_embedded(part.field.as_deref(), field));
    let mut found = walk.finish();

    // A key that is no misspelling of one of Kubernetes' own shows a type that differs from it.
    let is_foreign_key =
        |defect: &Defect| defect.kind == DefectKind::UnknownField && defect.repair.is_none();
    if found.iter().any(is_foreign_key) {
        return Vec::new();
    }
    if part.field.as_deref() == Some("resources") {
        // Operators share GPUs, fill in amounts and have units of their own.
        found.retain(|defect| defect.repair.is_some());
        for defect in &mut found {
            defect.kind = DefectKind::UnreadField;
        }
    }
    found
}
