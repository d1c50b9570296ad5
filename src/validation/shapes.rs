//! Explains a list where a map belongs, and the like.

use serde_json::{Map, Value as Json, json};

use super::checker::{Checker, below};
use super::defect::{Defect, DefectKind, code, listed, with_yaml};
use super::hints;
use super::scalars::written;
use super::schema::{Schema, Type, is_scalar};
use crate::edit::{Change, Step};
use crate::source::Span;
use crate::syntax::{Kind, Value};

/// A value in the shape that it should have had.
struct Reshaped {
    title: String,
    value: Json,
    change: Change,
    is_safe: bool,
}

pub fn describe(value: Value<'_>) -> &'static str {
    match value.kind() {
        Kind::Map => "a map",
        Kind::List => "a list",
        Kind::Bool => "a boolean",
        Kind::Int | Kind::Float => "a number",
        Kind::String => "a string",
        Kind::Absent | Kind::Null => "empty",
    }
}

fn expectation(expected: &Type) -> (&'static str, String) {
    let fields = |schema: &Schema| match schema.is_closed {
        true => format!("the fields {}", listed(schema.field_names(), "and")),
        false => "its fields".to_owned(),
    };
    match expected {
        Type::Object(schema) => ("a map", format!("write {} with {}", schema.name, fields(schema))),
        Type::Labels | Type::Quantities => {
            ("a map", "write `key: value` pairs, with a space after each colon".to_owned())
        }
        Type::List(Type::Object(schema)) => {
            ("a list", format!("write each item as {}, with a dash before {}", schema.name, fields(schema)))
        }
        Type::List(_) => ("a list", "write the items in brackets: `[a, b]`".to_owned()),
        Type::Integer { .. } | Type::CountOrPercent => ("a number", "write a single number".to_owned()),
        Type::Bool => ("a boolean", "write `true` or `false`".to_owned()),
        Type::Choice(words) => ("a string", format!("write one of {}", listed(*words, "and"))),
        Type::Text(_) | Type::Any => ("a string", "write a single value".to_owned()),
    }
}

impl<'a> Checker<'a> {
    pub fn wrong_shape(&mut self, value: Value<'a>, expected: &'static Type, heading: Span) {
        let (wanted, advice) = expectation(expected);
        let message = format!("{} must be {wanted}, not {}", self.subject(), describe(value));
        let span = if value.raw().contains('\n') { heading } else { value.span() };
        let mut defect =
            Defect::new(DefectKind::WrongType, span, format!("{}, not {wanted}", describe(value)), message);
        defect.help = advice;
        if let Some(Reshaped { title, value, change, is_safe }) = self.reshape(value, expected) {
            let shown = if self.is_list_item() { json!([value]) } else { json!({ self.field(): value }) };
            defect.help = if mentions_environment(&shown) { title.clone() } else { with_yaml(&title, &shown) };
            defect.repair = self.repair(title, is_safe, &[change]);
        }
        self.expect(self.field());
        self.report(defect);
    }

    fn reshape(&self, value: Value<'a>, expected: &Type) -> Option<Reshaped> {
        let path = self.path();
        let first_item = [&path[..], &[Step::Index(0)]].concat();
        let set = |title: &str, value: Json, is_safe| {
            let change = Change::Set { path: path.clone(), value: value.clone() };
            Some(Reshaped { title: title.to_owned(), value, change, is_safe })
        };
        let moved = |title: &str, value: Json, from: &[Step], to: &[Step]| {
            let change = Change::Move { from: from.to_vec(), to: to.to_vec() };
            Some(Reshaped { title: title.to_owned(), value, change, is_safe: true })
        };
        let is_empty = value.as_str() == Some("") || [json!({}), json!([])].contains(&value.to_json());
        let only_item = value.items().next().filter(|_| value.items().count() == 1);
        match expected {
            Type::List(_) if is_empty => set("write an empty list", json!([]), true),
            Type::Object(schema) if is_empty && !schema.required.is_empty() => None,
            // An empty selector matches everything, which an empty list or string need not have meant.
            Type::Object(_) if is_empty => {
                set("write an empty map", json!({}), !self.is_list_item() && !self.field().ends_with("elector"))
            }
            Type::Labels | Type::Quantities if is_empty => set("write an empty map", json!({}), true),
            Type::List(Type::Text(_)) if is_scalar(value) => {
                let words: Vec<&str> = written(value).split(',').map(str::trim).collect();
                set("make it a list", json!(words), words.len() == 1)
            }
            Type::List(item) if item.suits(value) => {
                moved("make it a list", json!([value.to_json()]), &path, &first_item)
            }
            _ if only_item.is_some_and(|item| item.is_set() && expected.suits(item)) => {
                moved("take it out of the list", only_item?.to_json(), &first_item, &path)
            }
            Type::Labels | Type::Quantities => set("write `key: value` pairs", pairs(value)?, false),
            Type::Object(schema) if value.kind() == Kind::String => match schema.fields.first()? {
                _ if schema.field("effect").is_some() => {
                    set("give each part its own field", hints::taint_parts(value.text())?, false)
                }
                (field, Type::Choice(words)) if words.contains(&value.text()) => {
                    set(&format!("put it under {}", code(field)), json!({ *field: value.text() }), true)
                }
                _ => None,
            },
            Type::Object(schema) if schema.is_closed && value.kind() == Kind::List => {
                let holds_it =
                    |(_, field): &&(&str, Type)| matches!(field, Type::List(Type::Object(_))) && field.suits(value);
                match schema.fields.iter().find(holds_it) {
                    Some((field, _)) => {
                        let title = format!("put the list under {}", code(field));
                        moved(&title, json!({ *field: value.to_json() }), &path, &below(&path, field))
                    }
                    None if value.items().all(|item| expected.suits(item)) => {
                        set("remove the dashes", pairs(value)?, false)
                    }
                    None => None,
                }
            }
            _ => None,
        }
    }
}

/// The map meant by `a=b,c=d`, by `a:b`, or by a list of such strings or of maps.
fn pairs(value: Value<'_>) -> Option<Json> {
    let parts: Vec<Value<'_>> = if value.kind() == Kind::List { value.items().collect() } else { vec![value] };
    let mut found = Vec::new();
    for part in parts {
        if part.kind() == Kind::Map {
            found.extend(part.entries().map(|entry| (entry.name(), entry.value.to_json())));
            continue;
        }
        for pair in part.as_str()?.split(',') {
            let (key, value) = pair.split_once(['=', ':'])?;
            found.push((key.trim(), value.trim().into()));
        }
    }
    let count = found.len();
    let map: Map<String, Json> = found.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
    (map.len() == count).then_some(Json::Object(map))
}

/// Whether a container's environment has strayed into the value, which must then not be shown.
fn mentions_environment(json: &Json) -> bool {
    match json {
        Json::Object(map) => map.iter().any(|(key, value)| {
            matches!(key.as_str(), "env" | "containers" | "initContainers") || mentions_environment(value)
        }),
        Json::Array(items) => items.iter().any(mentions_environment),
        _ => false,
    }
}
