//! Walks an object along its schema, and keeps one mistake from being reported twice.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use super::Target;
use super::defect::{Defect, Repair, code, listed};
use super::schema::{Schema, Type, is_placeholder};
use crate::edit::{self, Change, Path, Step};
use crate::source::Span;
use crate::syntax::{Entry, Kind, Value};

pub const MOST_DEFECTS: usize = 100;
/// Each repair reads the object again, so a huge object gets only a few.
const BYTES_READ_FOR_REPAIRS: usize = 16 << 20;

/// Whether to work out a repair for an object that has this many defects already.
pub fn is_repair_affordable(root: Value<'_>, defects: usize) -> bool {
    defects < MOST_DEFECTS && defects * (root.span().len as usize) < BYTES_READ_FOR_REPAIRS
}

/// A step from the root that borrows its key.
#[derive(Clone, Copy)]
pub enum Hop<'a> {
    Key(&'a str),
    Index(usize),
}

/// An object on the way from the root to the value being checked.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub value: Value<'a>,
    pub schema: &'static Schema,
    /// How many hops lead to it.
    pub depth: usize,
}

/// An object whose fields are still to be compared, once every misplaced field is known.
struct Visited<'a> {
    frame: Frame<'a>,
    /// Where to point when a field is missing.
    heading: Span,
    has_strays: bool,
}

pub struct Checker<'a> {
    pub root: Value<'a>,
    /// Pods are defaulted before they are validated. Templates are not.
    pub is_pod: bool,
    pub is_custom: bool,
    pub frames: Vec<Frame<'a>>,
    hops: Vec<Hop<'a>>,
    visited: Vec<Visited<'a>>,
    defects: Vec<Defect>,
    /// Refused values and placeholders: nothing is concluded from them.
    doubts: BTreeSet<Span>,
    /// Fields that a misspelt or misplaced key was meant to be: they are not reported as missing.
    awaited: BTreeSet<String>,
}

impl<'a> Checker<'a> {
    pub fn new(root: Value<'a>, target: Target<'_>) -> Checker<'a> {
        Checker {
            root,
            is_pod: target == Target::Pod,
            is_custom: matches!(target, Target::Custom { .. }),
            frames: Vec::new(),
            hops: Vec::new(),
            visited: Vec::new(),
            defects: Vec::new(),
            doubts: BTreeSet::new(),
            awaited: BTreeSet::new(),
        }
    }

    /// Checks the map at `keys`, if there is one.
    pub fn start(&mut self, keys: &[String], schema: &'static Schema) {
        let mut value = self.root;
        for key in keys {
            let Some(entry) = value.entry(key) else { return };
            self.hops.push(Hop::Key(entry.name()));
            value = entry.value;
        }
        if value.kind() == Kind::Map {
            self.object(value, schema, value.span());
        }
    }

    pub fn finish(mut self) -> Vec<Defect> {
        for Visited { frame: Frame { value, schema, .. }, heading, has_strays } in std::mem::take(&mut self.visited) {
            let is_awaiting = !self.awaited.is_empty()
                && schema.field_names().any(|field| self.awaits(field) && !value.get(field).is_set());
            let is_complete = has_strays || self.require(value, schema, heading);
            let is_comparable = !schema.is_closed || (is_complete && !is_awaiting && self.is_sound(value));
            if let Some(check) = schema.check.filter(|_| is_comparable) {
                check(&mut self, value);
            }
        }
        self.defects
    }

    /// Reports the required fields that are missing, and says whether there were none.
    fn require(&mut self, object: Value<'a>, schema: &Schema, heading: Span) -> bool {
        let is_missing = |value: Value<'_>| !value.is_set() || (value.as_str() == Some("") && self.is_sound(value));
        let missing = schema.required.iter().filter(|(field, _)| is_missing(object.get(field)) && !self.awaits(field));
        let (fields, lines): (Vec<&str>, Vec<String>) =
            missing.map(|(field, example)| (*field, format!("{field}: {example}"))).unzip();
        let Some(first) = fields.first() else { return true };
        let span = object.entry(first).map_or(heading, |entry| entry.span());
        let message = format!("{} needs {}", schema.name, listed(&fields, "and"));
        let help = format!("for example, set {}", listed(lines, "and"));
        self.report(Defect::invalid(span, format!("no {}", code(first)), message).help(help));
        false
    }

    fn object(&mut self, value: Value<'a>, schema: &'static Schema, heading: Span) {
        let frame = Frame { value, schema, depth: self.hops.len() };
        self.frames.push(frame);
        let mut strays = Vec::new();
        for entry in value.entries() {
            match schema.field(entry.name()) {
                Some((_, kind)) if entry.value.is_set() => {
                    self.at(Hop::Key(entry.name()), |this| this.value(entry.value, kind, entry.key.span()));
                }
                None if self.is_stray(entry, schema) => strays.push(entry),
                _ => {}
            }
        }
        self.strays(&strays);

        if (schema.check.is_some() || !schema.required.is_empty()) && self.are_values_checked() {
            self.visited.push(Visited { frame, heading, has_strays: schema.is_closed && !strays.is_empty() });
        }
        self.frames.pop();
    }

    fn is_stray(&mut self, entry: Entry<'a>, schema: &Schema) -> bool {
        !self.is_unknown(entry.key) && (schema.is_closed || super::hints::looks_like_scheduling(entry.name()))
    }

    fn value(&mut self, value: Value<'a>, expected: &'static Type, heading: Span) {
        if self.defects.len() >= MOST_DEFECTS || self.is_unknown(value) {
            return;
        }
        match (expected, value.kind()) {
            (Type::Any, _) => {}
            (Type::Object(schema), Kind::Map | Kind::Null) => self.object(value, schema, heading),
            (Type::Labels, Kind::Map) => self.labels(value),
            (Type::Quantities, Kind::Map) => self.quantities(value),
            (Type::List(item_type), Kind::List) => {
                for (index, item) in value.items().enumerate() {
                    self.at(Hop::Index(index), |this| this.value(item, item_type, item.span()));
                }
            }
            (Type::Object(_) | Type::Labels | Type::Quantities | Type::List(_), _) | (_, Kind::Map | Kind::List) => {
                self.wrong_shape(value, expected, heading);
            }
            _ => self.scalar(value, expected),
        }
    }

    /// Runs `check` one hop further from the root.
    pub fn at(&mut self, hop: Hop<'a>, check: impl FnOnce(&mut Checker<'a>)) {
        self.hops.push(hop);
        check(self);
        self.hops.pop();
    }

    /// The path of the value being checked.
    pub fn path(&self) -> Path {
        let step = |hop: &Hop<'_>| match *hop {
            Hop::Key(key) => Step::Key(key.to_owned()),
            Hop::Index(index) => Step::Index(index),
        };
        self.hops.iter().map(step).collect()
    }

    /// The nearest key above the value being checked.
    pub fn field(&self) -> &'a str {
        let key = |hop: &Hop<'a>| if let Hop::Key(key) = *hop { Some(key) } else { None };
        self.hops.iter().rev().find_map(key).unwrap_or_default()
    }

    pub fn is_list_item(&self) -> bool {
        matches!(self.hops.last(), Some(Hop::Index(_)))
    }

    /// How a message calls the value being checked.
    pub fn subject(&self) -> String {
        if self.is_list_item() { format!("each item of {}", code(self.field())) } else { code(self.field()) }
    }

    pub fn report(&mut self, defect: Defect) {
        if defect.kind.is_refused() {
            self.doubts.insert(defect.span);
        }
        // An anchored value is walked once for each alias of it.
        if self.defects.len() < MOST_DEFECTS && self.defects.iter().all(|known| known.span != defect.span) {
            self.defects.push(defect);
        }
    }

    pub fn are_values_checked(&self) -> bool {
        !self.frames.iter().any(|frame| (frame.schema.is_only_decoded)(frame.value))
    }

    /// Reports a value that decodes, but breaks a rule.
    pub fn report_value(&mut self, defect: Defect) {
        if self.are_values_checked() {
            self.report(defect);
        }
    }

    /// Whether `value` is a placeholder. If so, nothing will be concluded from it.
    pub fn is_unknown(&mut self, value: Value<'a>) -> bool {
        let is_unknown = value.as_str().is_some_and(is_placeholder);
        if is_unknown {
            self.doubts.insert(value.span());
        }
        is_unknown
    }

    /// Whether `value` holds no refused value and no placeholder.
    pub fn is_sound(&self, value: Value<'_>) -> bool {
        let span = value.span();
        let mut inside = self.doubts.range(Span { len: 0, ..span }..).take_while(|doubt| doubt.start <= span.end());
        // Aliases lead outside a value's own span, so its members are asked too.
        self.doubts.is_empty()
            || value.kind() == Kind::Absent
            || (!inside.any(|&doubt| span.contains(doubt))
                && value.entries().all(|entry| self.is_sound(entry.key) && self.is_sound(entry.value))
                && value.items().all(|item| self.is_sound(item)))
    }

    pub fn expect(&mut self, field: &str) {
        self.awaited.insert(field.to_owned());
    }

    pub fn awaits(&self, field: &str) -> bool {
        self.awaited.contains(field)
    }

    pub fn repair(&self, title: impl Into<String>, is_safe: bool, changes: &[Change]) -> Option<Repair> {
        if !is_repair_affordable(self.root, self.defects.len()) {
            return None;
        }
        Some(Repair { title: title.into(), edits: edit::plan(self.root, changes)?, is_safe })
    }

    /// The path of a key or scalar that is to be repaired.
    pub fn locate(&self, span: Span) -> Option<Path> {
        is_repair_affordable(self.root, self.defects.len()).then(|| edit::path_to(self.root, span))?
    }

    /// A repair that gives the scalar `old` a new value.
    pub fn replace(&self, old: Value<'a>, new: impl Into<Json>, is_safe: bool) -> Option<Repair> {
        let (path, value) = (self.locate(old.span())?, new.into());
        self.repair(format!("write {}", code(&edit::to_yaml(&value))), is_safe, &[Change::Set { path, value }])
    }

    /// A guess that the entry is not wanted.
    pub fn remove(&self, entry: Entry<'a>) -> Option<Repair> {
        let path = self.locate(entry.key.span())?;
        self.repair(format!("remove {}", code(entry.name())), false, &[Change::Remove { path }])
    }

    pub fn rename(&self, entry: Entry<'a>, key: &str, is_safe: bool) -> Option<Repair> {
        let path = self.locate(entry.key.span())?;
        self.repair(format!("rename it to {}", code(key)), is_safe, &[Change::Rename { path, key: key.to_owned() }])
    }
}

/// `path`, and below it `key`.
pub fn below(path: &[Step], key: &str) -> Path {
    [path, &[Step::Key(key.to_owned())]].concat()
}
