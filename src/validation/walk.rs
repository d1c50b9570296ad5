//! Follows an object along its schema, and hands whatever does not fit to `mistakes`.

use super::cursor::{Cursor, Frame, Hop};
use super::defects::{Defect, DefectSink, code, listed};
use super::mistakes::{field_location, hints, invalid_value, unknown_fields, wrong_type};
use super::schema::{Schema, Type};
use super::target::ValidationTarget;
use super::values::read::is_scalar;
use crate::source::Span;
use crate::yaml::edit::PathStep;
use crate::yaml::syntax::{MapEntry, Value, ValueKind};

/// An object whose fields are still to be compared, once every misplaced field is known.
struct Visited<'a> {
    frame: Frame<'a>,
    /// Where to point when a field is missing.
    heading: Span,
    has_strays: bool,
}

/// One pass over an object, which checks each value and then compares the fields of each map.
pub struct Walk<'a> {
    sink: DefectSink<'a>,
    at: Cursor<'a>,
    visited: Vec<Visited<'a>>,
}

impl<'a> Walk<'a> {
    pub fn new(root: Value<'a>, target: ValidationTarget<'_>) -> Walk<'a> {
        Walk { sink: DefectSink::new(root, target), at: Cursor::default(), visited: Vec::new() }
    }

    /// Checks the map at `keys`, if there is one.
    pub fn start(&mut self, keys: &[String], schema: &'static Schema) {
        let mut value = self.sink.root;
        for key in keys {
            let Some(entry) = value.entry(key) else { return };
            self.at.hops.push(Hop::Key(entry.name()));
            value = entry.value;
        }
        if value.kind() == ValueKind::Map {
            self.object(value, schema, value.span());
        }
    }

    /// Checks the value at `path` as whatever `expected` makes of it.
    pub fn start_at(
        &mut self,
        path: &[PathStep],
        expected: impl FnOnce(Value<'a>) -> Option<&'static Type>,
    ) {
        let mut value = self.sink.root;
        let mut heading = self.sink.root.span();
        self.at.hops.clear();
        for step in path {
            match step {
                PathStep::Key(key) => {
                    let Some(entry) = value.entry(key) else { return };
                    self.at.hops.push(Hop::Key(entry.name()));
                    value = entry.value;
                    heading = entry.key.span();
                }
                PathStep::Index(index) => {
                    let Some(item) = value.items().nth(*index) else { return };
                    self.at.hops.push(Hop::Index(*index));
                    value = item;
                    heading = item.span();
                }
            }
        }

        if let Some(expected) = expected(value) {
            self.value(value, expected, heading);
        }
    }

    /// Runs the checks that look at several fields, and returns all the defects.
    pub fn finish(mut self) -> Vec<Defect> {
        for Visited { frame, heading, has_strays } in std::mem::take(&mut self.visited) {
            let Frame { value, schema, .. } = frame;
            let is_awaiting = schema
                .field_names()
                .any(|field| self.sink.awaits(field) && !value.get(field).is_set());
            // An unknown key may be the missing field itself.
            let is_complete = has_strays || self.require(value, schema, heading);
            let is_comparable =
                !schema.is_closed || (is_complete && !is_awaiting && self.sink.is_sound(value));
            if is_comparable && let Some(check) = schema.check {
                check(&mut self.sink, value);
            }
        }
        self.sink.into_defects()
    }

    /// Reports the required fields that are missing, and says whether there were none.
    fn require(&mut self, object: Value<'a>, schema: &Schema, heading: Span) -> bool {
        let is_missing = |value: Value<'_>| {
            !value.is_set() || (value.as_str() == Some("") && self.sink.is_sound(value))
        };
        let missing = schema
            .required
            .iter()
            .filter(|(field, _)| is_missing(object.get(field)) && !self.sink.awaits(field));
        let (fields, lines): (Vec<&str>, Vec<String>) =
            missing.map(|(field, example)| (*field, format!("{field}: {example}"))).unzip();
        let Some(first) = fields.first() else { return true };

        let span = object.entry(first).map_or(heading, |entry| entry.span());
        let message = format!("{} needs {}", schema.name, listed(&fields, "and"));
        let help = format!("for example, set {}", listed(lines, "and"));
        self.sink.report(Defect::invalid(span, format!("no {}", code(first)), message).help(help));
        false
    }

    fn object(&mut self, value: Value<'a>, schema: &'static Schema, heading: Span) {
        let frame = Frame { value, schema, depth: self.at.hops.len() };
        self.at.frames.push(frame);
        let mut strays = Vec::new();
        for entry in value.entries() {
            match schema.field(entry.name()) {
                Some((_, kind)) if entry.value.is_set() => {
                    self.member(Hop::Key(entry.name()), entry.value, kind, entry.key.span());
                }
                None if self.is_stray(entry, &frame) => strays.push(entry),
                _ => {}
            }
        }
        unknown_fields::report_strays(&mut self.sink, &self.at, &strays);

        if (schema.check.is_some() || !schema.required.is_empty()) && self.at.are_values_checked() {
            self.visited.push(Visited {
                frame,
                heading,
                has_strays: schema.is_closed && !strays.is_empty(),
            });
        }
        self.at.frames.pop();
    }

    /// Whether to question a key that the schema does not list.
    fn is_stray(&mut self, entry: MapEntry<'a>, frame: &Frame<'a>) -> bool {
        !self.sink.is_unknown(entry.key)
            && (frame.schema.is_closed
                || hints::looks_like_scheduling(entry.name())
                || field_location::is_outdented_label(frame, entry))
    }

    fn value(&mut self, value: Value<'a>, expected: &'static Type, heading: Span) {
        if self.sink.is_full() || self.sink.is_unknown(value) {
            return;
        }
        match (expected, value.kind()) {
            (Type::Any, _) => {}
            (Type::Object(schema), ValueKind::Map | ValueKind::Null) => {
                self.object(value, schema, heading)
            }
            (Type::Labels | Type::Quantities, ValueKind::Map) => self.pairs(value, expected),
            (Type::List(item_type), ValueKind::List) => {
                for (index, item) in value.items().enumerate() {
                    self.member(Hop::Index(index), item, item_type, item.span());
                }
            }
            (Type::Object(_) | Type::Labels | Type::Quantities | Type::List(_), _)
            | (_, ValueKind::Map | ValueKind::List) => {
                wrong_type::report_shape(&mut self.sink, &self.at, value, expected, heading);
            }
            _ => invalid_value::check_scalar(&mut self.sink, &self.at, value, expected),
        }
    }

    /// Checks the entries of a free-form map, apart from placeholders and fields that are indented
    /// too far.
    fn pairs(&mut self, map: Value<'a>, expected: &Type) {
        let field = self.at.field();
        let mut strays = Vec::new();
        for entry in map.entries() {
            if !is_scalar(entry.value) && field_location::has_home_above(&self.at, entry) {
                strays.push(entry);
            } else if !self.sink.is_unknown(entry.key) && !self.sink.is_unknown(entry.value) {
                self.at.hops.push(Hop::Key(entry.name()));
                match expected {
                    Type::Labels => {
                        invalid_value::check_label(&mut self.sink, &self.at, map, field, entry)
                    }
                    _ => invalid_value::check_quantity(&mut self.sink, &self.at, entry),
                }
                self.at.hops.pop();
            }
        }
        unknown_fields::report_strays(&mut self.sink, &self.at, &strays);
    }

    fn member(&mut self, hop: Hop<'a>, value: Value<'a>, expected: &'static Type, heading: Span) {
        self.at.hops.push(hop);
        self.value(value, expected, heading);
        self.at.hops.pop();
    }
}
