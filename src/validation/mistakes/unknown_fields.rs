//! Explains keys that do not exist where they are written, and tells a misspelt or made-up one from
//! one that is only misplaced.

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::field_location::{self, Home};
use super::misplaced_fields::{self, Misplaced, REFUSAL};
use super::{hints, node_anti_affinity};
use crate::validation::cursor::Cursor;
use crate::validation::defects::{
    Certainty, Defect, DefectKind, DefectSink, MOST_DEFECTS, below, code, listed,
};
use crate::validation::schema::{Schema, Type};
use crate::validation::values::spelling;
use crate::yaml::edit::TreeEdit;
use crate::yaml::syntax::{MapEntry, Value};

/// What operators add to Kubernetes' types: Prometheus's to a spread constraint.
const OPERATORS_OWN_FIELDS: [&str; 1] = ["additionalLabelSelectors"];

/// Reports the unexpected keys of the map being checked.
/// Those that belong in one place make one defect.
pub fn report_strays<'a>(sink: &mut DefectSink<'a>, at: &Cursor<'a>, strays: &[MapEntry<'a>]) {
    let Some(schema) = at.schema() else { return };
    let mut groups: Vec<Vec<Misplaced<'a>>> = Vec::new();
    // One misunderstanding often brings several keys, such as `weight` with `podAffinityTerm`.
    let advice = |entry: &&MapEntry<'a>| {
        hints::for_foreign_field(entry.name(), schema).map_or(entry.name(), |(_, help)| help)
    };
    for &entry in strays.iter().unique_by(advice).take(MOST_DEFECTS) {
        let homes = diagnose(sink, at, entry, schema);
        if homes.is_empty() {
            continue;
        }
        let misplaced = Misplaced { entry, homes };
        match groups.iter_mut().find(|group| group[0].home().parent == misplaced.home().parent) {
            Some(group) => group.push(misplaced),
            None => groups.push(vec![misplaced]),
        }
    }

    for group in groups {
        misplaced_fields::report(sink, at, &group);
    }
}

/// Reports `entry`, unless it is a real field in the wrong place. Then returns its homes.
fn diagnose<'a>(
    sink: &mut DefectSink<'a>,
    at: &Cursor<'a>,
    entry: MapEntry<'a>,
    schema: &'static Schema,
) -> Vec<Home<'a>> {
    let name = entry.name();
    if sink.is_custom && OPERATORS_OWN_FIELDS.contains(&name) {
        return Vec::new();
    }
    // A name that starts with `p` is more likely a slip in `podAntiAffinity`.
    if spelling::near(name, ["nodeAntiAffinity"].into_iter()).is_some() && !name.starts_with('p') {
        node_anti_affinity::report(sink, at, entry);
        return Vec::new();
    }
    if name.ends_with("RequiredDuringExecution") {
        required_during_execution(sink, entry, schema);
        return Vec::new();
    }

    let homes = field_location::homes(at, name, entry.value);
    if at.is_in_pairs() || homes.iter().any(Home::is_ready) {
        return homes;
    }
    if let Some(field) = spelling::same_letters(name, schema.field_names()) {
        misspelt(sink, at, entry, schema, field, Certainty::Certain);
    } else if let Some((kind, help)) = hints::for_foreign_field(name, schema) {
        sink.report(no_such_field(kind, entry, schema).help(help));
    } else if let Some(field) = hints::synonym(name, schema) {
        misspelt(sink, at, entry, schema, field, Certainty::Guess);
    } else if !homes.is_empty() && !is_more_likely_misspelt(entry, schema, &homes) {
        return homes;
    } else {
        return guess(sink, at, entry, schema);
    }
    Vec::new()
}

/// `request` is a field of a claim, but with a map under it, it was meant for `requests`.
fn is_more_likely_misspelt(entry: MapEntry<'_>, schema: &Schema, homes: &[Home<'_>]) -> bool {
    let suited = schema.fields.iter().filter(|(_, kind)| kind.suits(entry.value));
    let has_near_field = spelling::near(entry.name(), suited.map(|(field, _)| *field)).is_some();
    has_near_field && !homes.iter().any(|home| home.suits)
}

/// Like `diagnose`, for a name that is not a field anywhere near.
fn guess<'a>(
    sink: &mut DefectSink<'a>,
    at: &Cursor<'a>,
    entry: MapEntry<'a>,
    schema: &'static Schema,
) -> Vec<Home<'a>> {
    let name = entry.name();
    let suited =
        schema.fields.iter().filter(|(_, kind)| kind.suits(entry.value)).map(|(field, _)| *field);
    let pair = field_location::home_of_pair(at, entry);
    // Only a key that is certain to be wrong is matched loosely.
    let field = if schema.is_closed && pair.is_none() {
        spelling::near(name, schema.field_names())
            .or_else(|| spelling::resembling(name, suited))
            .or_else(|| spelling::resembling(name, schema.field_names()))
    } else {
        spelling::near(name, schema.field_names())
    };
    if let Some(field) = field {
        misspelt(sink, at, entry, schema, field, Certainty::Guess);
        return Vec::new();
    }

    let mut homes = Vec::from_iter(pair);
    if homes.is_empty()
        && let Some(meant) = hints::scheduling_field_like(name)
    {
        homes = field_location::homes(at, meant, entry.value);
        for home in &mut homes {
            home.is_certain = false;
        }
    }
    if !homes.is_empty() {
        return homes;
    }

    if schema.is_closed {
        let help = format!("its fields are {}", listed(schema.field_names(), "and"));
        sink.report(no_such_field(DefectKind::UnknownField, entry, schema).help(help));
    } else if hints::is_scheduling_field(name) && !sink.is_custom {
        let help = format!("remove it. {REFUSAL}");
        sink.report(no_such_field(DefectKind::MisplacedField, entry, schema).help(help));
    }
    Vec::new()
}

fn misspelt<'a>(
    sink: &mut DefectSink<'a>,
    at: &Cursor<'a>,
    entry: MapEntry<'a>,
    schema: &Schema,
    field: &str,
    certainty: Certainty,
) {
    let mut defect = no_such_field(DefectKind::UnknownField, entry, schema);
    defect.help = match certainty {
        Certainty::Certain => format!("write it exactly as {}", code(field)),
        Certainty::Guess => format!("did you mean {}?", code(field)),
    };

    let path = below(&at.path(), entry.name());
    let mut changes = vec![TreeEdit::Rename { path: path.clone(), key: field.to_owned() }];
    if certainty == Certainty::Guess
        && let Some((_, kind)) = schema.field(field)
        && let Some(value) = in_number_of(kind, entry.value)
    {
        if sink.may_quote(entry.value) {
            defect.help += &format!(" Then write {}", code(&format!("{field}: {value}")));
        }
        changes.push(TreeEdit::Set { path, value });
    }
    defect.repair = sink.repair(format!("rename it to {}", code(field)), certainty, &changes);
    sink.expect(field);
    sink.report(defect);
}

fn required_during_execution<'a>(sink: &mut DefectSink<'a>, entry: MapEntry<'a>, schema: &Schema) {
    let real = entry.name().replace("RequiredDuringExecution", "IgnoredDuringExecution");
    let message = format!(
        "{} does not exist: affinity is checked only when a pod is placed",
        code(entry.name())
    );
    let help = format!(
        "write {}. A running pod then stays where it is when labels change; \
         to move it, use a NoExecute taint or the descheduler",
        code(&real)
    );
    let repair = if schema.field(&real).is_some() {
        sink.rename(entry, &real, Certainty::Guess)
    } else {
        None
    };
    let defect = Defect::new(
        DefectKind::RequiredDuringExecution,
        entry.key.span(),
        "no such field",
        message,
    );
    sink.report(defect.help(help).repair(repair));
}

/// A name that is wrongly singular or plural comes with a value that is, too: `value: a` for
/// `values: [a]`.
fn in_number_of(expected: &Type, value: Value<'_>) -> Option<Json> {
    match expected {
        Type::List(Type::Text(_)) => value.as_str().map(|word| json!([word])),
        Type::Text(_) => value.items().exactly_one().ok()?.as_str().map(Json::from),
        _ => None,
    }
}

fn no_such_field(kind: DefectKind, entry: MapEntry<'_>, schema: &Schema) -> Defect {
    let message = format!("{} has no field {}", schema.name, code(entry.name()));
    Defect::new(kind, entry.key.span(), "no such field", message)
}
