//! Turns one entry of `releases` into an object that needs nothing else of its helmfile.

use std::path::PathBuf;

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::state::{State, extend, is_template};
use super::templates::lookup;
use crate::load::render::generated::files::{GeneratorFiles, items, map_strings, text_of};
use crate::load::render::generated::generation::GeneratedRelease;
use crate::load::render::releases::helmfile::RELEASE;

/// Each may use those before it.
const TEMPLATED_FIELDS: [&str; 8] = [
    "name",
    "namespace",
    "chart",
    "version",
    "kubeContext",
    "installedTemplate",
    "valuesTemplate",
    "setTemplate",
];
const MOST_INHERITED: usize = 64;

/// The entry, over the templates that it inherits. `None` if they inherit from each other.
pub fn with_inherited(entry: &Json, state: &State) -> Option<Json> {
    let defaults = match &state.fields["defaultInherit"] {
        Json::String(name) => vec![json!({"template": name})],
        names => items(names).iter().map(|name| json!({"template": name})).collect(),
    };
    inherit(entry, defaults, &state.fields["templates"], &mut 0)
}

fn inherit(entry: &Json, defaults: Vec<Json>, templates: &Json, count: &mut usize) -> Option<Json> {
    let listed = items(&entry["inherit"]);
    let is_implied =
        |parent: &&Json| listed.iter().all(|other| other["template"] != parent["template"]);
    let mut release = json!({});
    for parent in defaults.iter().filter(is_implied).chain(listed) {
        *count += 1;
        if *count > MOST_INHERITED {
            return None;
        }
        let template = &templates[text_of(&parent["template"])];
        let mut fields = inherit(template, Vec::new(), templates, count)?;
        fields.as_object_mut()?.retain(|key, _| !items(&parent["except"]).contains(&json!(key)));
        extend(&mut release, fields);
    }
    extend(&mut release, entry.clone());
    if release.is_object() { Some(release) } else { None }
}

/// `None` if it is switched off in this environment.
pub fn generate(
    mut spec: Json,
    state: &State,
    files: &GeneratorFiles<'_>,
) -> Result<Option<GeneratedRelease>, String> {
    let templates = state.templates(&state.folder, files);
    let mut context = state.context();
    if !is_enabled(&spec, &context, state) {
        return Ok(None);
    }
    add_defaults(&mut spec, state);
    context["Release"] = release_context(&spec);
    for field in TEMPLATED_FIELDS {
        let mut fill = |text: &str| templates.fill(text, &context, state.has_unseen_values);
        spec[field] = map_strings(&spec[field], &mut fill)?;
        context["Release"] = release_context(&spec);
    }
    if text_of(&spec["installedTemplate"]).trim() == "false" {
        return Ok(None);
    }

    let mut used = Vec::new();
    let mut values = Vec::new();
    for entry in items(&spec["valuesTemplate"]).iter().chain(items(&spec["values"])) {
        let Some(name) = entry.as_str() else {
            values.push(json!({"inline": entry}));
            // Before version 1, helmfile filled these in.
            if entry.to_string().contains("{{")
                && !state.layers.iter().any(|path| is_template(path))
            {
                values.push(json!({"unseen": "the templates in its inline values"}));
            }
            continue;
        };
        let name = templates.fill(name, &context, state.has_unseen_values)?;
        values.extend(layers_of(&name, &spec, &context, state, files, &mut used));
    }
    if !items(&spec["secrets"]).is_empty() {
        values.push(json!({"unseen": "`secrets`"}));
    }
    spec["values"] = values.into();
    spec["set"] = items(&spec["setTemplate"]).iter().chain(items(&spec["set"])).cloned().collect();
    spec["patches"] = patches(&spec, &context, state, files)?;
    locate_chart(&mut spec, state, files);

    let metadata = json!({"name": spec["name"], "namespace": spec["namespace"]});
    let api_version = format!("{}/v1", RELEASE.0);
    Ok(Some(GeneratedRelease {
        is_supposed: state.is_supposed
            || templates.has_unseen()
            || spec.to_string().contains("ref+"),
        // A hook may make what is missing, and patches are applied here by other means.
        may_fail: true,
        templates: used,
        object: json!({"apiVersion": api_version, "kind": RELEASE.1, "metadata": metadata, "spec": spec}),
        ..GeneratedRelease::default()
    }))
}

fn is_enabled(spec: &Json, context: &Json, state: &State) -> bool {
    if spec["installed"] == false {
        return false;
    }
    if text_of(&spec["condition"]).is_empty() {
        return true;
    }
    match lookup(&spec["condition"], &context["Values"]) {
        Some(switch) => switch == true || (state.is_supposed && switch != false),
        None => state.has_unseen_values,
    }
}

fn add_defaults(spec: &mut Json, state: &State) {
    let fields = &state.fields;
    let defaults = [
        ("namespace", &fields["namespace"]),
        ("kubeContext", &fields["environments"][&state.environment]["kubeContext"]),
        ("kubeContext", &fields["helmDefaults"]["kubeContext"]),
        ("postRenderer", &fields["helmDefaults"]["postRenderer"]),
        ("kubeVersion", &fields["kubeVersion"]),
        ("apiVersions", &fields["apiVersions"]),
        ("missingFileHandler", &fields["missingFileHandler"]),
    ];
    for (key, value) in defaults {
        if spec[key].is_null() {
            spec[key] = value.clone();
        }
    }
    let mut labels = json!({});
    extend(&mut labels, fields["commonLabels"].clone());
    extend(&mut labels, spec["labels"].take());
    spec["labels"] = labels;

    let mut arguments = items(&fields["helmDefaults"]["args"]).iter().map(text_of);
    if arguments.any(|word| ["--set", "--values", "-f"].iter().any(|flag| word.starts_with(flag))) {
        spec["helmDefaults.args"] = true.into();
    }
}

fn release_context(spec: &Json) -> Json {
    json!({
        "Name": text_of(&spec["name"]),
        "Namespace": text_of(&spec["namespace"]),
        "Chart": text_of(&spec["chart"]),
        "Version": text_of(&spec["version"]),
        "KubeContext": text_of(&spec["kubeContext"]),
        "Labels": spec["labels"],
    })
}

/// The values that a path or a glob gives. The templates among them are added to `used`.
fn layers_of(
    name: &str,
    spec: &Json,
    context: &Json,
    state: &State,
    files: &GeneratorFiles<'_>,
    used: &mut Vec<PathBuf>,
) -> Vec<Json> {
    let paths = state.find(name, files);
    let may_be_missing =
        ["Warn", "Info", "Debug"].contains(&&*text_of(&spec["missingFileHandler"]));
    // A URL may carry a token.
    if name.contains("://") {
        return vec![json!({"unseen": "a URL"})];
    }
    if paths.is_empty() && (!may_be_missing || name.contains('$')) {
        return vec![json!({"unseen": name})];
    }

    let mut layers = Vec::new();
    for path in paths {
        let name = files.name(&path);
        if !is_template(&path) {
            layers.push(json!({"file": name}));
            if files.texts.system().read_to_string(&path).is_ok_and(|text| text.contains("ref+")) {
                layers.push(json!({"unseen": format!("the references in {name}")}));
            }
            continue;
        }
        match state.read_map(&path, context, files) {
            Ok((values, has_unseen)) => {
                layers.push(json!({"inline": values}));
                if has_unseen {
                    layers.push(json!({"unseen": format!("what {name} reads from outside")}));
                }
            }
            Err(why) => layers.push(json!({"unseen": format!("a template ({why})")})),
        }
        used.push(path);
    }
    layers
}

/// In the form of a HelmRelease's post-renderer.
fn patches(
    spec: &Json,
    context: &Json,
    state: &State,
    files: &GeneratorFiles<'_>,
) -> Result<Json, String> {
    let mut patches = Json::Null;
    for (field, key) in
        [("strategicMergePatches", "patchesStrategicMerge"), ("jsonPatches", "patchesJson6902")]
    {
        for entry in items(&spec[field]) {
            let patch = match entry.as_str() {
                Some(name) => {
                    let path = state.find(name, files).pop();
                    state.read_map(&path.ok_or("one of its patches is missing")?, context, files)?.0
                }
                None => entry.clone(),
            };
            extend(&mut patches, json!({key: [patch]}));
        }
    }
    Ok(patches)
}

/// Sets `path` for a local chart, and `repository` for one in a listed repository.
fn locate_chart(spec: &mut Json, state: &State, files: &GeneratorFiles<'_>) {
    let chart = text_of(&spec["chart"]);
    let parts = chart.split('/').collect_vec();
    let mut repositories = items(&state.fields["repositories"]).iter();
    if let Some(repository) = repositories.find(|repository| repository["name"] == parts[0])
        && parts.len() > 1
    {
        let scheme = if repository["oci"] == true { "oci://" } else { "" };
        let url = text_of(&repository["url"]);
        spec["repository"] = format!("{scheme}{}", url.trim_start_matches("oci://")).into();
        spec["chart"] = parts[1..].join("/").into();
    } else if !chart.is_empty()
        && let Some(path) = state.find(&chart, files).pop()
    {
        spec["path"] = files.name(&path).into();
    }
}
