//! One helmfile in one environment: its bases and documents, filled in and merged.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value as Json, json};

use super::outline;
use super::templates::HelmfileTemplates;
use crate::load::input::has_directives;
use crate::load::render::generated::files::{GeneratorFiles, items, parse_yaml, text_of};
use crate::load::render::helm::values::{Nulls, merge_with};
use crate::load::render::releases::repository::{matches_within, within};

/// Helmfiles that include each other could go on for ever.
const MOST_LAYERS: usize = 64;

static SEPARATOR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^---[ \t]*\r?$").expect("the pattern is valid"));

pub struct State {
    pub root: PathBuf,
    /// Paths start here, those in its bases too.
    pub folder: PathBuf,
    pub environment: String,
    pub fields: Json,
    /// The file and its bases.
    pub layers: Vec<PathBuf>,
    /// The defaults under `values`, the environment's, and those from the including helmfile.
    values: [Json; 3],
    /// The environment has secrets, or values that the repository lacks.
    pub has_unseen_values: bool,
    /// A template of the state itself read something that is not known.
    pub is_supposed: bool,
}

impl State {
    pub fn new(root: &Path, path: &Path, environment: &str, inherited: Json) -> State {
        State {
            root: root.into(),
            folder: path.parent().unwrap_or(root).into(),
            environment: environment.into(),
            fields: json!({}),
            layers: Vec::new(),
            values: [json!({}), json!({}), inherited],
            has_unseen_values: false,
            is_supposed: false,
        }
    }

    /// What its templates are given.
    pub fn context(&self) -> Json {
        let mut values = json!({});
        for layer in &self.values {
            merge_with(&mut values, layer.clone(), Nulls::Stay);
        }
        let kube_context = text_of(&self.fields["environments"][&self.environment]["kubeContext"]);
        json!({
            "Environment": {"Name": self.environment, "Values": values, "KubeContext": kube_context},
            "Values": values,
            "StateValues": values,
            "Namespace": text_of(&self.fields["namespace"]),
        })
    }

    pub fn templates(&self, folder: &Path, files: &GeneratorFiles<'_>) -> HelmfileTemplates {
        HelmfileTemplates::new(&files.reader, &self.root, folder)
    }

    /// The files of the repository that a path or a glob leads to.
    pub fn find(&self, name: &str, files: &GeneratorFiles<'_>) -> Vec<PathBuf> {
        let system = files.texts.system();
        if name.contains(['*', '?', '[']) {
            return matches_within(system, &self.root, &self.folder, name);
        }
        within(system, &self.root, &self.folder, name).into_iter().collect()
    }

    /// Each document sees the values of those before it.
    pub fn load(&mut self, path: &Path, files: &GeneratorFiles<'_>) -> Result<(), String> {
        if self.layers.len() >= MOST_LAYERS {
            return Err("its bases include each other".into());
        }
        self.layers.push(path.into());
        let text = files.read(path)?;
        for document in SEPARATOR.split(&text) {
            // Before version 1, helmfile took any file for a template. Only a release's own strings
            // can use `.Release`, and they are filled in later.
            let is_plain =
                !is_template(path) && (!has_directives(document) || uses_release(document));
            let fields = match parse_yaml(document) {
                Some(fields) if is_plain => fields,
                _ => self.fill_document(document, files)?,
            };
            for base in items(&fields["bases"]) {
                let name = text_of(base);
                // A URL may carry a token.
                let shown = if name.contains([':', '@']) { "" } else { &format!(" ({name})") };
                let found = self.find(&name, files).pop();
                let absent = || format!("one of its bases is not in this repository{shown}");
                self.load(&found.ok_or_else(absent)?, files)?;
            }
            self.add(fields, files)?;
        }
        Ok(())
    }

    fn fill_document(&mut self, text: &str, files: &GeneratorFiles<'_>) -> Result<Json, String> {
        let templates = self.templates(&self.folder, files);
        // Before version 1, a document could use the environments that it defines itself.
        if let Some(block) = outline::block(text, "environments")
            && let Ok(filled) = templates.fill(block, &self.context(), false)
            && let Some(fields) = parse_yaml(&filled)
        {
            self.add(fields, files)?;
        }
        let filled = templates.fill(text, &self.context(), self.has_unseen_values)?;
        self.is_supposed |= templates.has_unseen();
        parse_yaml(&filled).ok_or_else(|| "it does not give valid YAML".into())
    }

    fn add(&mut self, fields: Json, files: &GeneratorFiles<'_>) -> Result<(), String> {
        if !fields.is_object() {
            return Ok(());
        }
        let environment = fields["environments"][&self.environment].clone();
        let defaults = fields["values"].clone();
        extend(&mut self.fields, fields);
        self.has_unseen_values |= !items(&environment["secrets"]).is_empty();
        for (position, entries) in [&defaults, &environment["values"]].into_iter().enumerate() {
            let values = self.read_values(entries, files)?;
            merge_with(&mut self.values[position], values, Nulls::Stay);
        }
        Ok(())
    }

    /// Values for templates, from a list of maps and files.
    pub fn read_values(
        &mut self,
        entries: &Json,
        files: &GeneratorFiles<'_>,
    ) -> Result<Json, String> {
        let mut values = json!({});
        for entry in items(entries) {
            if entry.is_object() {
                merge_with(&mut values, entry.clone(), Nulls::Stay);
                continue;
            }
            let templates = self.templates(&self.folder, files);
            let paths = self.find(&templates.fill(&text_of(entry), &self.context(), true)?, files);
            self.has_unseen_values |= paths.is_empty();
            for path in paths {
                let (layer, has_unseen) = self.read_map(&path, &self.context(), files)?;
                self.is_supposed |= has_unseen;
                merge_with(&mut values, layer, Nulls::Stay);
            }
        }
        Ok(values)
    }

    /// A file of values, and whether it rests on something unknown.
    pub fn read_map(
        &self,
        path: &Path,
        context: &Json,
        files: &GeneratorFiles<'_>,
    ) -> Result<(Json, bool), String> {
        let name = files.name(path);
        let mut text = files.read(path)?;
        let templates = self.templates(path.parent().unwrap_or(&self.folder), files);
        if is_template(path) {
            let filled = templates.fill(&text, context, self.has_unseen_values);
            text = filled.map_err(|why| format!("in {name}, {why}"))?;
        }
        match parse_yaml(&text) {
            Some(Json::Null) => Ok((json!({}), templates.has_unseen())),
            Some(map @ Json::Object(_)) => Ok((map, templates.has_unseen())),
            _ => Err(format!("{name} does not give a map")),
        }
    }
}

/// Outside the backquotes with which a template puts it off.
fn uses_release(text: &str) -> bool {
    text.split('`').step_by(2).any(|code| code.contains(".Release."))
}

pub fn is_template(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "gotmpl")
}

/// Maps merge and lists are appended, as between a base and its user.
pub fn extend(fields: &mut Json, later: Json) {
    match (fields, later) {
        (Json::Object(fields), Json::Object(later)) => {
            for (key, value) in later {
                extend(fields.entry(key).or_insert(Json::Null), value);
            }
        }
        (Json::Array(list), Json::Array(later)) => list.extend(later),
        (_, Json::Null) => {}
        (fields, later) => *fields = later,
    }
}
