//! Makes the Applications of one ApplicationSet.

use std::path::PathBuf;

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::clusters::Clusters;
use super::generators::{Generators, kind_of};
use super::parameters::{Parameters, Templating};
use crate::load::remote::Remotes;
use crate::load::render::file_part::FilePart;
use crate::load::render::generated::files::{GeneratorFiles, items, parse_yaml, text_of};
use crate::load::render::generated::generation::{GeneratedRelease, Generation};
use crate::load::render::helm::parameters::UNSEEN_VALUE;
use crate::load::render::helm::values::merge;
use crate::load::render::releases::repository::Repository;
use crate::system::Hindrance;

const ADVICE: &str = "pipe in `argocd appset generate -o yaml`";

#[derive(Debug)]
pub struct ApplicationSet {
    pub spec: FilePart,
    pub namespace: Option<String>,
    /// The folder that it lies in, and that of the configuration.
    pub home: PathBuf,
    pub root: Option<PathBuf>,
    pub clusters: Clusters,
}

impl ApplicationSet {
    pub fn expand(&self, files: &GeneratorFiles<'_>) -> Generation {
        let parsed = files.texts.parse(self.spec.file);
        let spec = parsed.map(|parsed| parsed.at(&self.spec.path).to_json()).unwrap_or_default();
        // A git generator reads only the repository that holds it.
        let remotes = Remotes::default();
        let repository =
            Repository::around(files.texts.system(), &remotes, &self.home, self.root.as_deref());
        let templating = Templating::of(&spec);
        let mut generators = Generators {
            templating: &templating,
            repository: &repository,
            clusters: &self.clusters,
            files,
            has_listed_clusters: false,
        };

        let mut generation = Generation::default();
        for entry in items(&spec["generators"]) {
            let sets = generators.run(entry, 0).unwrap_or_else(|why| {
                generation.gaps.push(Hindrance::new(why, ADVICE));
                Vec::new()
            });
            for set in sets {
                match self.application(&spec, entry, &set, &templating) {
                    Err(why) => generation.gaps.push(Hindrance::new(why, ADVICE)),
                    Ok(object) => add(&mut generation, object, set, generators.has_listed_clusters),
                }
            }
        }
        if generation.releases.is_empty() && generation.gaps.is_empty() {
            generation
                .gaps
                .push(Hindrance::new("its generators make no Application", "check their paths"));
        }
        generation.gaps = generation.gaps.into_iter().unique().collect();
        generation
    }

    fn application(
        &self,
        spec: &Json,
        entry: &Json,
        set: &Parameters,
        templating: &Templating,
    ) -> Result<Json, String> {
        let mut template = spec["template"].clone();
        if let Some((_, settings)) = kind_of(entry) {
            merge_where_set(&mut template, &settings["template"]);
        }
        let mut filled = templating.fill(&template, set)?;
        let patch = templating.fill_text(&text_of(&spec["templatePatch"]), set)?;
        match parse_yaml(&patch) {
            Some(Json::Null) => {}
            Some(patch @ Json::Object(_)) => merge(&mut filled, patch),
            _ if set.doubt.is_some() => {}
            _ => return Err("its templatePatch does not give a map".into()),
        }
        if !filled["metadata"].is_object() || !filled["spec"].is_object() {
            return Err("its template lacks metadata or a spec".into());
        }

        filled["metadata"]["namespace"] = self.namespace.clone().into();
        // Such a cluster is the one that is being checked.
        if let Some(Json::Object(destination)) = filled["spec"].get_mut("destination") {
            let environment = self.clusters.environment.as_deref();
            destination.retain(|key, value| {
                let is_checked =
                    text_of(value).contains(UNSEEN_VALUE) || value.as_str() == environment;
                key == "namespace" || !is_checked
            });
        }
        Ok(json!({
            "apiVersion": "argoproj.io/v1alpha1",
            "kind": "Application",
            "metadata": filled["metadata"],
            "spec": filled["spec"],
        }))
    }
}

/// Argo CD may call its clusters otherwise, so a file that is named after one may be missing.
fn add(generation: &mut Generation, object: Json, set: Parameters, has_listed_clusters: bool) {
    let name = &object["metadata"]["name"];
    let is_supposed = set.doubt.is_some();
    generation.gaps.extend(set.doubt);
    if is_supposed && has_unseen_source(&object["spec"]) {
        return;
    }
    let mut earlier = generation.releases.iter().filter(|release| !release.is_supposed);
    if !is_supposed && earlier.any(|release| release.object["metadata"]["name"] == *name) {
        let name = text_of(name);
        let reason = Hindrance::without_advice(format!(
            "it makes two Applications named {name}, which Argo CD refuses"
        ));
        return generation.gaps.push(reason);
    }
    generation.releases.push(GeneratedRelease {
        object,
        is_supposed,
        may_fail: has_listed_clusters,
        ..GeneratedRelease::default()
    });
}

fn has_unseen_source(spec: &Json) -> bool {
    let sources = items(&spec["sources"]).iter().chain([&spec["source"]]);
    let mut places = sources.flat_map(|source| [&source["path"], &source["chart"]]);
    places.any(|place| text_of(place).contains(UNSEEN_VALUE))
}

/// A generator's own template must have every required field, so it leaves many empty.
fn merge_where_set(template: &mut Json, winner: &Json) {
    match (template, winner) {
        (Json::Object(template), Json::Object(winner)) => {
            for (key, value) in winner {
                merge_where_set(template.entry(key).or_insert(Json::Null), value);
            }
        }
        (_, Json::Null) => {}
        (_, empty) if *empty == "" || *empty == json!([]) => {}
        (template, winner) => *template = winner.clone(),
    }
}
