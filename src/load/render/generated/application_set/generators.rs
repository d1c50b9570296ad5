//! Runs one entry of `spec.generators`.

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::clusters::Clusters;
use super::git;
use super::parameters::{Parameters, Templating, selects};
use crate::load::render::generated::files::{GeneratorFiles, items, parse_yaml, text_of};
use crate::load::render::helm::parameters::UNSEEN_VALUE;
use crate::load::render::helm::values::merge;
use crate::load::render::releases::repository::Repository;
use crate::system::Hindrance;

/// A matrix or a merge may hold another, and that one may not.
const DEEPEST_NESTING: usize = 2;
const MOST_SETS: usize = 2000;

type Sets = Result<Vec<Parameters>, String>;

pub struct Generators<'a, 'f> {
    pub templating: &'a Templating,
    pub repository: &'a Repository<'a>,
    pub clusters: &'a Clusters,
    pub files: &'a GeneratorFiles<'f>,
    pub has_listed_clusters: bool,
}

/// The kind of generator that an entry holds, and its settings.
pub fn kind_of(entry: &Json) -> Option<(&str, &Json)> {
    let mut fields = entry.as_object()?.iter();
    let (kind, settings) = fields.find(|(key, _)| *key != "selector")?;
    Some((kind, settings))
}

impl Generators<'_, '_> {
    pub fn run(&mut self, entry: &Json, depth: usize) -> Sets {
        let (kind, settings) = kind_of(entry).ok_or("one of its generators is empty")?;
        let mut sets = match kind {
            "list" => self.list(settings)?,
            "git" => self.git(settings)?,
            "clusters" => self.clusters(settings)?,
            "matrix" | "merge" if depth >= DEEPEST_NESTING => {
                return Err("its generators are nested more deeply than Argo CD allows".into());
            }
            "matrix" => self.matrix(settings, depth)?,
            "merge" => self.merge(settings, depth)?,
            _ => vec![Parameters::unknown(Hindrance::new(
                format!("its {kind} generator is never run, so it gets only warnings"),
                "pipe in `argocd appset generate -o yaml`",
            ))],
        };
        if !entry["selector"].is_null() {
            sets.retain(|set| set.doubt.is_some() || selects(&entry["selector"], &set.values));
        }
        within_limit(sets)
    }

    fn list(&self, list: &Json) -> Sets {
        let text = text_of(&list["elementsYaml"]);
        if text.contains(UNSEEN_VALUE) {
            return Ok(vec![Parameters::known(json!({}))]);
        }
        let more = parse_yaml(&text).ok_or("its elementsYaml is not valid YAML")?;
        let to_set = |element: &Json| match element {
            Json::Object(_) => Ok(Parameters::known(self.templating.shape(element.clone()))),
            _ => Err("an element of its list is no map".to_owned()),
        };
        items(&list["elements"]).iter().chain(items(&more)).map(to_set).collect()
    }

    fn git(&mut self, git: &Json) -> Sets {
        let Some(sets) = git::generate(git, self.repository, self.templating, self.files)? else {
            let doubt = Hindrance::new(
                "the paths of its git generator are not in this repository, so it gets only \
                 warnings",
                "check that repository too",
            );
            return Ok(vec![Parameters::unknown(doubt)]);
        };
        sets.into_iter().map(|values| self.with_values(Parameters::known(values), git)).collect()
    }

    fn clusters(&mut self, settings: &Json) -> Sets {
        self.has_listed_clusters = true;
        let mut sets = Vec::new();
        for set in self.clusters.matching(&settings["selector"]) {
            let set = Parameters { values: self.templating.shape(set.values), ..set };
            sets.push(self.with_values(set, settings)?);
        }
        if settings["flatList"] != true {
            return Ok(sets);
        }
        let doubt = sets.iter().find_map(|set| set.doubt.clone());
        let clusters = sets.into_iter().map(|set| set.values).collect_vec();
        Ok(vec![Parameters { values: json!({"clusters": clusters}), doubt }])
    }

    fn with_values(&self, mut set: Parameters, settings: &Json) -> Result<Parameters, String> {
        if settings["values"].is_object() {
            let values = self.templating.fill(&settings["values"], &set)?;
            merge(&mut set.values, self.templating.shape(json!({"values": values})));
        }
        Ok(set)
    }

    fn matrix(&mut self, matrix: &Json, depth: usize) -> Sets {
        let [first, second] = items(&matrix["generators"]) else {
            return Err("its matrix does not have two generators, as Argo CD requires".into());
        };
        let mut sets = Vec::new();
        for outer in self.run(first, depth + 1)? {
            for inner in self.run(&self.filled_child(second, &outer)?, depth + 1)? {
                let differs = |(key, value): (&String, &Json)| {
                    outer.values.get(key).is_some_and(|other| other != value)
                };
                let has_clash = inner.values.as_object().into_iter().flatten().any(differs);
                if has_clash && !self.templating.is_go() {
                    return Err("its matrix gives one parameter two values".into());
                }
                sets.push(overridden(inner, &outer));
            }
            sets = within_limit(sets)?;
        }
        Ok(sets)
    }

    /// Its `values` may use its own parameters, which it has yet to make.
    fn filled_child(&self, entry: &Json, outer: &Parameters) -> Result<Json, String> {
        let mut entry = entry.clone();
        let Some((kind, _)) = kind_of(&entry) else { return Ok(entry) };
        let kind = kind.to_owned();
        let values = entry[&kind].as_object_mut().and_then(|settings| settings.remove("values"));
        let mut filled = self.templating.fill(&entry, outer)?;
        if let (Some(values), Some(settings)) = (values, filled[&kind].as_object_mut()) {
            let early = self.templating.fill(&values, outer).ok();
            let is_whole = |early: &Json| !early.to_string().contains("<no value>");
            settings.insert("values".into(), early.filter(is_whole).unwrap_or(values));
        }
        Ok(filled)
    }

    fn merge(&mut self, settings: &Json, depth: usize) -> Sets {
        let keys = items(&settings["mergeKeys"]).iter().map(text_of).collect_vec();
        let children = items(&settings["generators"]);
        if keys.is_empty() || children.len() < 2 {
            return Err("its merge lacks mergeKeys or a second generator".into());
        }
        let key_of =
            |set: &Parameters| keys.iter().map(|key| set.values[key].clone()).collect_vec();

        let mut sets = self.run(&children[0], depth + 1)?;
        for child in &children[1..] {
            let overrides = self.run(child, depth + 1)?;
            for group in [&sets, &overrides] {
                if !group.iter().filter(|set| set.doubt.is_none()).map(key_of).all_unique() {
                    return Err("its merge has two sets with the same mergeKeys".into());
                }
            }
            for (set, later) in (0..sets.len()).cartesian_product(&overrides) {
                let set = &mut sets[set];
                if key_of(set) == key_of(later) {
                    *set = overridden(set.clone(), later);
                } else if set.doubt.is_none() {
                    // A set that is not known may be the one that matches.
                    set.doubt.clone_from(&later.doubt);
                }
            }
        }
        Ok(sets)
    }
}

fn overridden(mut set: Parameters, winner: &Parameters) -> Parameters {
    merge(&mut set.values, winner.values.clone());
    Parameters { doubt: set.doubt.or(winner.doubt.clone()), ..set }
}

fn within_limit(sets: Vec<Parameters>) -> Sets {
    if sets.len() > MOST_SETS {
        return Err(format!("it makes more than {MOST_SETS} Applications"));
    }
    Ok(sets)
}
