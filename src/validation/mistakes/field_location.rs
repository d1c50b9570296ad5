//! Searches the schema for the place where a field belongs.

use super::hints;
use crate::validation::cursor::{Cursor, Frame};
use crate::validation::defects::below;
use crate::validation::schema::{FieldRole, Schema, Type};
use crate::validation::values::read::is_scalar;
use crate::yaml::edit::{Path, PathStep};
use crate::yaml::syntax::{MapEntry, Value, ValueKind};

/// Fields with a more usual twin, which is what a stray key is taken to mean.
const UNLIKELY_PARENTS: [&str; 4] =
    ["initContainers", "volumeClaimTemplates", "namespaceSelector", "matchFields"];

/// A place that has a field of the wanted name.
#[derive(Clone)]
pub struct Home<'a> {
    pub parent: Path,
    /// What is written at `parent` now.
    pub siblings: Value<'a>,
    pub field: &'a str,
    /// Levels up and down from where the key is written.
    distance: usize,
    /// The value has the shape that the field takes here.
    pub suits: bool,
    /// It lies in a list of several items, any of which could be meant.
    pub is_one_of_many: bool,
    /// Nothing else could be meant.
    pub is_certain: bool,
}

impl<'a> Home<'a> {
    pub fn path(&self) -> Path {
        below(&self.parent, self.field)
    }

    /// What the field holds here already, unless that is empty.
    pub fn occupant(&self) -> Option<MapEntry<'a>> {
        let is_filled = |value: Value<'_>| {
            if is_scalar(value) {
                value.is_set()
            } else {
                value.entries().next().is_some() || value.items().next().is_some()
            }
        };
        self.siblings.entry(self.field).filter(|entry| is_filled(entry.value))
    }

    /// Whether the value could simply be moved here.
    pub fn is_ready(&self) -> bool {
        self.suits && self.occupant().is_none()
    }
}

/// How far a search goes from the object that it starts at.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FieldReach {
    OwnFields,
    AllBelow,
}

struct FieldSearch<'a, 'n> {
    name: &'n str,
    value: Value<'a>,
    found: Vec<Home<'a>>,
}

impl<'a> FieldSearch<'a, '_> {
    /// Looks among the fields of `schema`. `at` says where that is.
    fn visit(&mut self, schema: &'static Schema, at: &Home<'a>, reach: FieldReach) {
        let descends = reach == FieldReach::AllBelow;
        for (field, kind) in schema.fields {
            let is_pod_level =
                matches!(kind, Type::Object(inner) if inner.role == FieldRole::PodResources);
            if *field == self.name && !(is_pod_level && descends) {
                self.found.push(Home { field, suits: kind.suits(self.value), ..at.clone() });
            }
            if !descends || is_pod_level || UNLIKELY_PARENTS.contains(field) {
                continue;
            }

            let siblings = at.siblings.get(field);
            let mut inner = Home {
                parent: below(&at.parent, field),
                siblings,
                distance: at.distance + 1,
                ..*at
            };
            match kind {
                Type::Object(schema) => self.visit(schema, &inner, reach),
                Type::List(Type::Object(schema)) => {
                    inner.parent.push(PathStep::Index(0));
                    inner.is_one_of_many |= siblings.items().count() > 1;
                    inner.siblings = siblings.items().next().unwrap_or(siblings);
                    self.visit(schema, &inner, reach);
                }
                _ => {}
            }
        }
    }
}

/// The likeliest places for `value` under the field `name`.
/// There are several if they are equally likely.
pub fn homes<'a>(at: &Cursor<'a>, name: &str, value: Value<'a>) -> Vec<Home<'a>> {
    let Some(here) = at.frames.last() else { return Vec::new() };
    let path = at.path();
    let mut search = FieldSearch { name, value, found: Vec::new() };
    for (distance, frame) in at.frames.iter().rev().enumerate() {
        // Common words such as `key` mean something only close to where they are written.
        if distance > 0 && !frame.schema.is_closed && !hints::is_scheduling_field(name) {
            break;
        }
        let descends = !at.is_in_pairs() && (distance == 0 || !here.schema.is_closed);
        let reach = if descends { FieldReach::AllBelow } else { FieldReach::OwnFields };
        search.visit(frame.schema, &start(frame, &path, distance), reach);
    }

    let mut homes = search.found;
    homes.sort_by_key(|home| (!home.suits, home.distance));
    let Some(best) = homes.first().map(|home| (home.suits, home.distance)) else { return homes };
    // A second place that suits makes the first a guess, even if it is further away.
    let has_rivals = here.schema.is_closed && homes.get(1).is_some_and(|second| second.suits);
    homes.retain(|home| (home.suits, home.distance) == best);
    homes[0].is_certain =
        homes.len() == 1 && !has_rivals && homes[0].suits && !homes[0].is_one_of_many;
    homes
}

/// The place of a label or a quantity that is written one level too high.
pub fn home_of_pair<'a>(at: &Cursor<'a>, entry: MapEntry<'a>) -> Option<Home<'a>> {
    let here = at.frames.last()?;
    if !is_scalar(entry.value) || entry.value.kind() == ValueKind::Null {
        return None;
    }
    // A label can only be meant for `matchLabels`, but a quantity may be a request or a limit.
    let (field, is_certain) = if here.schema.field("matchLabels").is_some() {
        ("matchLabels", true)
    } else if here.schema.field("requests").is_some() {
        ("requests", false)
    } else if is_outdented_label(here, entry) {
        ("nodeSelector", true)
    } else {
        return None;
    };

    let home = start(here, &at.path(), 0);
    let parent = below(&home.parent, field);
    let siblings = here.value.get(field);
    Some(Home { parent, siblings, field: entry.name(), is_certain, ..home })
}

/// Whether the entry is no field of a pod, and stands beside a `nodeSelector` that has nothing.
pub fn is_outdented_label(here: &Frame<'_>, entry: MapEntry<'_>) -> bool {
    // A pod's other fields that hold text have a capital letter.
    const IN_LOWER_CASE: [&str; 2] = ["hostname", "subdomain"];
    let name = entry.name();
    let has_capital = name.bytes().any(|byte| byte.is_ascii_uppercase());
    entry.value.kind() == ValueKind::String
        && here.value.get("nodeSelector").kind() == ValueKind::Null
        && here.schema.field("nodeSelector").is_some()
        && (name.contains('/') || !(has_capital || IN_LOWER_CASE.contains(&name)))
}

/// Whether an entry among labels or quantities is really a field of something around them.
pub fn has_home_above<'a>(at: &Cursor<'a>, entry: MapEntry<'a>) -> bool {
    entry.name() != at.field() && homes(at, entry.name(), entry.value).iter().any(|home| home.suits)
}

/// Where a search of `frame` begins. It names no field yet.
fn start<'a>(frame: &Frame<'a>, path: &[PathStep], distance: usize) -> Home<'a> {
    let parent = path[..frame.depth].to_vec();
    let siblings = frame.value;
    Home {
        parent,
        siblings,
        field: "",
        distance,
        suits: true,
        is_one_of_many: false,
        is_certain: false,
    }
}
