//! Checks single values, and maps of labels and of quantities.

use serde_json::json;

use super::checker::{Checker, Hop};
use super::defect::{Defect, DefectKind, code, listed, with_yaml};
use super::names::Format;
use super::schema::{Type, is_scalar};
use super::{hints, spelling};
use crate::edit::Change;
use crate::model::Quantity;
use crate::syntax::{Entry, Kind, Value};

/// A whole number, however it is written: kubectl sends `1.0` and `1e3` as integers.
pub fn integer(value: Value<'_>) -> Option<i64> {
    let whole = || value.to_json().as_f64().filter(|number| number.fract() == 0.0 && number.abs() < i64::MAX as f64);
    match value.kind() {
        Kind::Int | Kind::Float => value.as_i64().or_else(|| whole().map(|number| number as i64)),
        _ => None,
    }
}

/// The number before the `%`.
pub fn percent(value: Value<'_>) -> Option<u64> {
    let digits = value.as_str()?.strip_suffix('%')?;
    digits.bytes().all(|digit| digit.is_ascii_digit()).then(|| digits.parse().ok())?
}

/// Null counts as zero, as it does for the API server.
pub fn quantity(value: Value<'_>) -> Option<Quantity> {
    match value.kind() {
        Kind::Null => Some(Quantity::ZERO),
        Kind::String | Kind::Int | Kind::Float => Quantity::parse(value.text()),
        _ => None,
    }
}

/// A scalar as its author saw it, without the quotes.
pub fn written<'a>(value: Value<'a>) -> &'a str {
    value.as_str().unwrap_or_else(|| value.raw().rsplit(' ').next().unwrap_or_default())
}

impl<'a> Checker<'a> {
    pub fn scalar(&mut self, value: Value<'a>, expected: &Type) {
        match (expected, value.kind()) {
            // An empty field is an unset one, but an empty item is still an item.
            (Type::Text(_), Kind::String) if value.text().is_empty() && !self.is_list_item() => {}
            (Type::Text(format), Kind::String | Kind::Null) => self.well_formed(value, *format, self.field()),
            (Type::Text(_), _) => self.unquoted(value, &self.subject()),
            (Type::Choice(words), _) => self.choice(value, words),
            (&Type::Integer { min, max }, _) => self.integer(value, min, max),
            (Type::CountOrPercent, Kind::String) => self.percent(value),
            (Type::CountOrPercent, _) => self.integer(value, 0, i32::MAX.into()),
            (Type::Bool, kind) if kind != Kind::Bool => self.not_a_bool(value),
            _ => {}
        }
    }

    /// Reports a string in `field` that is not in `format`.
    fn well_formed(&mut self, value: Value<'a>, format: Format, field: &str) {
        let text = value.as_str().unwrap_or_default();
        let Some(fault) = format.fault(text) else { return };
        let message = format!("{} in {} is not a valid {}: it {fault}", code(text), code(field), format.noun());
        let help = hints::for_malformed(text, format, self.frames.last().map(|frame| frame.schema));
        self.report_value(Defect::invalid(value.span(), fault, message).help(help));
    }

    fn unquoted(&mut self, value: Value<'a>, subject: &str) {
        let (text, kind) = (written(value), if value.kind() == Kind::Bool { "a boolean" } else { "a number" });
        let message = format!("{subject} must be a string, but unquoted {} is {kind}", code(text));
        let repair = self.repair("quote the value", true, &[Change::Set { path: self.path(), value: text.into() }]);
        let defect = Defect::new(DefectKind::WrongType, value.span(), format!("read as {kind}"), message);
        self.report(defect.help(format!("quote it: \"{text}\"")).repair(repair));
    }

    fn choice(&mut self, value: Value<'a>, words: &'static [&'static str]) {
        let word = written(value);
        if word.is_empty() || words.contains(&word) {
            return;
        }
        let same = spelling::same_letters(word, words.iter().copied());
        let (meant, advice) = hints::for_choice(word, words);
        let meant = same.or(meant);
        let help = match (meant, advice) {
            (Some(meant), _) if same.is_some() => format!("write it exactly as {}", code(meant)),
            (_, Some(advice)) => advice.to_owned(),
            (Some(meant), None) => format!("did you mean {}?", code(meant)),
            (None, None) => format!("write {}", listed(words, "or")),
        };
        let message = format!("{} must be {}, not {}", self.subject(), listed(words, "or"), code(word));
        let repair = meant.and_then(|meant| self.replace(value, meant, same.is_some()));
        let defect = Defect::invalid(value.span(), format!("not a known {}", self.field()), message);
        self.report(defect.help(help).repair(repair));
    }

    fn integer(&mut self, value: Value<'a>, min: i64, max: i64) {
        let text = written(value);
        let Some(number) = integer(value) else {
            let quoted = value.as_str().and_then(|text| text.trim().parse::<i64>().ok());
            let (label, found) =
                if quoted.is_some() { ("a string", "the string ") } else { ("not a whole number", "") };
            let message = format!("{} must be a whole number, not {found}{}", self.subject(), code(text));
            let help = quoted.map_or("write digits only".to_owned(), |number| format!("remove the quotes: {number}"));
            let repair = quoted.and_then(|number| self.replace(value, number, true));
            return self
                .report(Defect::new(DefectKind::WrongType, value.span(), label, message).help(help).repair(repair));
        };
        if !(min..=max).contains(&number) {
            let is_unbounded = number < min && max >= i32::MAX.into();
            let range = if is_unbounded { format!("at least {min}") } else { format!("from {min} to {max}") };
            let message = format!("{} must be {range}, not {number}", self.subject());
            let help = format!("the nearest allowed value is {}", number.clamp(min, max));
            self.report_value(Defect::invalid(value.span(), "out of range", message).help(help));
        }
    }

    fn percent(&mut self, value: Value<'a>) {
        let text = written(value);
        if text.parse::<i64>().is_ok() && self.are_values_checked() {
            self.integer(value, 0, i32::MAX.into());
        } else if percent(value).is_none() {
            let message = format!("{} must be a count or a whole percentage, not {}", self.subject(), code(text));
            self.report_value(
                Defect::invalid(value.span(), "not a percentage", message).help("write it like `1` or `25%`"),
            );
        }
    }

    fn not_a_bool(&mut self, value: Value<'a>) {
        let meant = written(value).to_ascii_lowercase().parse::<bool>().ok();
        let message = format!("{} must be a boolean, not {}", self.subject(), code(value.raw()));
        let defect = Defect::new(DefectKind::WrongType, value.span(), "not a boolean", message);
        let repair = meant.and_then(|meant| self.replace(value, meant, true));
        self.report(defect.help("write `true` or `false` without quotes").repair(repair));
    }

    pub fn labels(&mut self, labels: Value<'a>) {
        let field = self.field();
        self.each_pair(labels, |this, entry| {
            if entry.key.kind() == Kind::String {
                this.well_formed(entry.key, Format::LabelKey, field);
            }
            let subject = || format!("the value of {} in {}", code(entry.name()), code(field));
            match entry.value.kind() {
                Kind::String | Kind::Null => this.well_formed(entry.value, Format::LabelValue, field),
                Kind::Map | Kind::List => this.collection_as_label(labels, field, entry),
                _ => this.unquoted(entry.value, &subject()),
            }
        });
    }

    pub fn quantities(&mut self, quantities: Value<'a>) {
        self.each_pair(quantities, |this, entry| {
            let (name, value) = (code(entry.name()), entry.value);
            match (quantity(value), value.as_str()) {
                (Some(amount), _) if amount >= Quantity::ZERO => {}
                (Some(_), _) => {
                    let message = format!("{name} cannot be negative, but is {}", code(written(value)));
                    this.report_value(Defect::invalid(value.span(), "negative", message).help("write zero or more"));
                }
                (None, Some(text)) => {
                    let (meant, help) = hints::for_quantity(entry.name(), text);
                    let message = format!("{} is not a valid quantity of {name}", code(text));
                    let repair = meant.and_then(|meant| this.replace(value, meant, false));
                    this.report(Defect::invalid(value.span(), "not a quantity", message).help(help).repair(repair));
                }
                (None, None) => {
                    let message = format!("{name} must be a quantity, not {}", super::shapes::describe(value));
                    let defect = Defect::new(DefectKind::WrongType, value.span(), "not a quantity", message);
                    this.report(defect.help(hints::QUANTITY_SYNTAX));
                }
            }
        });
    }

    /// Checks the entries of a free-form map, apart from placeholders and fields that are indented too far.
    fn each_pair(&mut self, map: Value<'a>, check: impl Fn(&mut Checker<'a>, Entry<'a>)) {
        let mut strays = Vec::new();
        for entry in map.entries() {
            if !is_scalar(entry.value) && self.has_home_above(entry) {
                strays.push(entry);
            } else if !self.is_unknown(entry.key) && !self.is_unknown(entry.value) {
                self.at(Hop::Key(entry.name()), |this| check(this, entry));
            }
        }
        self.strays(&strays);
    }

    fn collection_as_label(&mut self, labels: Value<'a>, field: &str, entry: Entry<'a>) {
        let (name, value) = (entry.name(), entry.value);
        let mut parent = self.path();
        parent.pop();
        let found = super::shapes::describe(value);
        let message = format!("{} holds plain `key: value` pairs, but {} is {found}", code(field), code(name));
        let defect = Defect::new(DefectKind::WrongType, entry.span(), format!("{found}, not a string"), message);
        let words: Vec<&str> = value.items().filter(|item| item.is_set() && is_scalar(*item)).map(written).collect();
        let defect =
            if value.kind() == Kind::Map && Type::Labels.suits(value) && (name == "matchLabels" || name == field) {
                let is_alone = labels.entries().count() == 1;
                let unwrap = [Change::Move { from: self.path(), to: parent }];
                let repair = is_alone.then(|| self.repair(format!("remove the {} level", code(name)), true, &unwrap));
                let help = with_yaml(&format!("leave out {}", code(name)), &json!({ field: value.to_json() }));
                defect.help(help).repair(repair.flatten())
            } else if let ([word], 1) = (&words[..], value.items().count()) {
                let repair = self.repair(
                    "take the value out of the list",
                    true,
                    &[Change::Set { path: self.path(), value: json!(word) }],
                );
                defect.help(with_yaml("write the one value without a list", &json!({ name: word }))).repair(repair)
            } else {
                defect.help(hints::for_label_collection(field, entry, &words))
            };
        self.report(defect);
    }
}
