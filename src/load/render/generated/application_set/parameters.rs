//! One set of parameters, and the two kinds of template that it may fill in.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};
use serde_json::{Value as Json, json};

use crate::load::render::generated::files::{items, map_strings, text_of};
use crate::load::render::generated::go_template::{GoTemplates, Missing};
use crate::load::render::generated::sprig::string;
use crate::load::render::helm::parameters::UNSEEN_VALUE;
use crate::model::{LabelSelector, Name};
use crate::source::FileId;
use crate::system::Hindrance;
use crate::yaml::syntax::parse_text;

const LONGEST_NAME: usize = 253;

static TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)\{\{(.*?)\}\}").expect("the pattern is valid"));

#[derive(Clone)]
pub struct Parameters {
    /// Nested for Go templates, and otherwise strings under dotted keys.
    pub values: Json,
    /// Why it only stands for the sets that Argo CD would have.
    pub doubt: Option<Hindrance>,
}

impl Parameters {
    pub fn known(values: Json) -> Parameters {
        Parameters { values, doubt: None }
    }

    pub fn unknown(doubt: Hindrance) -> Parameters {
        Parameters { values: json!({}), doubt: Some(doubt) }
    }
}

pub enum Templating {
    /// `{{ key }}`, and nothing else.
    Plain,
    Go(GoTemplates, Missing),
}

impl Templating {
    pub fn of(spec: &Json) -> Templating {
        if spec["goTemplate"] != true {
            return Templating::Plain;
        }
        let mut templates = GoTemplates::with_sprig();
        templates.define("normalize", |args| Some(normalize(string(args, 0)?).into()));
        templates.define("slugify", slugify);
        let is_strict = items(&spec["goTemplateOptions"]).contains(&json!("missingkey=error"));
        Templating::Go(templates, if is_strict { Missing::Fails } else { Missing::NoValue })
    }

    pub fn is_go(&self) -> bool {
        matches!(self, Templating::Go(..))
    }

    /// Nested values in the form that this kind of template reads.
    pub fn shape(&self, values: Json) -> Json {
        if self.is_go() { values } else { flatten(&values).into_iter().collect() }
    }

    /// Each string by itself, so no action spans fields or makes a number.
    pub fn fill(&self, template: &Json, parameters: &Parameters) -> Result<Json, String> {
        map_strings(template, &mut |text| self.fill_text(text, parameters))
    }

    pub fn fill_text(&self, text: &str, parameters: &Parameters) -> Result<String, String> {
        let is_partial = parameters.doubt.is_some();
        match self {
            // A function may fail only because it was given nothing.
            Templating::Go(templates, _) if is_partial => Ok(templates
                .fill(text, &parameters.values, Missing::Unseen)
                .unwrap_or_else(|_| UNSEEN_VALUE.into())),
            Templating::Go(templates, missing) => {
                templates.fill(text, &parameters.values, *missing)
            }
            Templating::Plain => {
                let value_of = |tag: &Captures<'_>| match parameters.values.get(tag[1].trim()) {
                    Some(value) => text_of(value),
                    None if is_partial => UNSEEN_VALUE.into(),
                    None => tag[0].to_owned(),
                };
                Ok(TAG.replace_all(text, value_of).into_owned())
            }
        }
    }
}

/// Every scalar, under its dotted path.
fn flatten(value: &Json) -> BTreeMap<String, String> {
    let children = match value {
        Json::Object(map) => map.iter().map(|(key, child)| (key.clone(), child)).collect_vec(),
        other => items(other).iter().enumerate().map(|(at, item)| (at.to_string(), item)).collect(),
    };
    let mut flat = BTreeMap::new();
    for (key, child) in children {
        if child.is_object() || child.is_array() {
            let inner = flatten(child).into_iter();
            flat.extend(inner.map(|(path, text)| (format!("{key}.{path}"), text)));
        } else {
            flat.insert(key, text_of(child));
        }
    }
    flat
}

/// Whether a label selector takes these values. One that is not set takes all.
pub fn selects(selector: &Json, values: &Json) -> bool {
    let labels = flatten(values);
    let parsed = parse_text(FileId(0), &selector.to_string(), LabelSelector::read);
    parsed.into_iter().flatten().flatten().all(|selector| {
        selector.item.requirements.iter().all(|requirement| {
            let value = labels.get(requirement.key.item.as_str());
            requirement.accepts(value.map(|value| Name::from(value.as_str())))
        })
    })
}

pub fn normalize(name: &str) -> String {
    let valid = |sign: char| if sign.is_ascii_alphanumeric() || sign == '.' { sign } else { '-' };
    let name: String = name.to_lowercase().chars().map(valid).take(LONGEST_NAME).collect();
    name.trim_matches(['-', '.']).to_owned()
}

/// `slugify [LENGTH [WHOLE_WORDS]] TEXT`.
fn slugify(args: &[Json]) -> Option<Json> {
    const DEFAULT_LENGTH: u64 = 50;
    let (text, options) = args.split_last()?;
    let length = options.first().and_then(Json::as_u64).unwrap_or(DEFAULT_LENGTH) as usize;
    let keeps_words = options.get(1).and_then(Json::as_bool).unwrap_or(true);

    let name = normalize(text.as_str()?);
    let slug = name.split(['-', '.']).filter(|word| !word.is_empty()).join("-");
    if slug.len() <= length {
        return Some(slug.into());
    }
    let end = match slug[..=length].rfind('-') {
        Some(dash) if keeps_words => dash,
        _ => length,
    };
    Some(slug[..end].trim_end_matches('-').into())
}
