//! Finds scheduling fields that a custom resource has misspelt, or where its operator does not
//! look. Its other keys are not known, so none of them is questioned.

use itertools::Itertools;

use super::hints;
use super::misplaced_fields::describe;
use crate::model::well_known::AFFINITIES;
use crate::model::{Embedded, descend};
use crate::validation::defects::{
    Certainty, Defect, DefectKind, MOST_DEFECTS, Repair, below, code,
};
use crate::validation::values::spelling;
use crate::yaml::edit::{Path, PathStep, TreeEdit};
use crate::yaml::syntax::{MapEntry, Value};

/// No known operator gives these names to anything but a pod's own rules.
const PLACEMENT_FIELDS: [&str; 7] = [
    "affinity",
    "nodeAffinity",
    "nodeSelector",
    "podAffinity",
    "podAntiAffinity",
    "tolerations",
    "topologySpreadConstraints",
];

/// A map on the way to something that the operator reads.
struct Holder<'a> {
    root: Value<'a>,
    path: &'a [PathStep],
    /// All that the operator reads, in this map or elsewhere.
    read: &'a [Embedded],
    /// Those of its keys that lead there, written or not.
    keys: Vec<&'a str>,
}

/// `read` is every path by which the operator places its pods.
pub fn unread_fields(root: Value<'_>, read: &[Embedded]) -> Vec<Defect> {
    let mut steps = Vec::new();
    for part in read {
        for (depth, step) in part.path.iter().enumerate().skip(1) {
            if let PathStep::Key(key) = step {
                steps.push((&part.path[..depth], key.as_str()));
            }
        }
    }

    let mut defects = Vec::new();
    for (path, keys) in steps.into_iter().unique().into_group_map() {
        let holder = Holder { root, path, read, keys };
        let entries = descend(root, path).entries();
        let others = entries.filter(|entry| !holder.keys.contains(&entry.name()));
        defects.extend(others.filter_map(|entry| holder.defect(entry)).take(MOST_DEFECTS));
    }
    // An anchored block is found once for each alias of it.
    defects.sort_by(|one, other| (one.span, &one.message).cmp(&(other.span, &other.message)));
    defects.dedup_by_key(|defect| defect.span);
    defects
}

impl Holder<'_> {
    fn defect(&self, entry: MapEntry<'_>) -> Option<Defect> {
        let name = entry.name();
        if entry.value.is_blank() {
            return None;
        }
        // `podAffinity` is no slip for `nodeAffinity`.
        if !hints::is_scheduling_field(name)
            && let Some(meant) = spelling::meant_by(name, self.keys.iter().copied())
        {
            return Some(self.misspelt(entry, meant));
        }
        Some(self.misplaced(entry, spelling::meant_by(name, PLACEMENT_FIELDS.into_iter())?))
    }

    fn misspelt(&self, entry: MapEntry<'_>, meant: &str) -> Defect {
        let defect = self.unread(entry).help(format!("did you mean {}?", code(meant)));
        if descend(self.root, self.path).entry(meant).is_some() {
            return defect;
        }
        let change = TreeEdit::Rename { path: below(self.path, entry.name()), key: meant.into() };
        let title = format!("rename it to {}", code(meant));
        defect.repair(Repair::plan(self.root, title, Certainty::Guess, &[change]))
    }

    fn misplaced(&self, entry: MapEntry<'_>, field: &str) -> Defect {
        let defect = self.unread(entry);
        let Some(home) = self.home_of(field) else {
            return defect.help(self.advice_without_home(field));
        };
        let Some((PathStep::Key(key), parent)) = home.split_last() else { return defect };
        let place = describe(parent, 0);
        let defect = defect.help(format!("the operator reads {} {place}", code(key)));
        if descend(self.root, &home).is_set() {
            return defect;
        }
        let change = TreeEdit::Move { from: below(self.path, entry.name()), to: home.clone() };
        let title = format!("make it {} {place}", code(key));
        defect.repair(Repair::plan(self.root, title, Certainty::Guess, &[change]))
    }

    fn advice_without_home(&self, field: &str) -> String {
        match self.home_of("nodeAffinity") {
            Some(affinity) if field == "nodeSelector" => {
                format!("the operator takes none; write a required rule {}", describe(&affinity, 0))
            }
            _ => "the operator takes none; remove it".into(),
        }
    }

    /// Where the operator reads a field of the pod. Of several places, the nearest.
    fn home_of(&self, field: &str) -> Option<Path> {
        let is_affinity = AFFINITIES.contains(&field);
        let homes = self.read.iter().filter_map(|part| match part.field.as_deref() {
            Some(own) if own == field => Some(part.path.clone()),
            Some("affinity") if is_affinity => Some(below(&part.path, field)),
            Some(_) => None,
            None if is_affinity => {
                Some(below(&below(&below(&part.path, "spec"), "affinity"), field))
            }
            None => Some(below(&below(&part.path, "spec"), field)),
        });
        let steps_apart = |home: &Path| {
            let shared = home.iter().zip(self.path).take_while(|(one, other)| one == other).count();
            (self.path.len() - shared, home.len())
        };
        homes.min_by_key(steps_apart)
    }

    fn unread(&self, entry: MapEntry<'_>) -> Defect {
        let place = describe(self.path, 0);
        let message = format!("the operator does not read {} {place}", code(entry.name()));
        Defect::new(DefectKind::UnreadField, entry.key.span(), "reaches no pod", message)
    }
}
