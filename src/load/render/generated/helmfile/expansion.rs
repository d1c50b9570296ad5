//! Makes the releases of one helmfile and of those that it includes, in each environment.

use std::path::PathBuf;

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::state::State;
use super::{outline, release};
use crate::load::render::generated::files::{GeneratorFiles, items, text_of};
use crate::load::render::generated::generation::{Generation, ReleasePlace, Unfollowed};
use crate::system::Hindrance;

const DEFAULT_ENVIRONMENT: &str = "default";
const ADVICE: &str = "pipe in `helmfile template`";
const DOUBT: Hindrance = Hindrance::fixed(
    "it reads variables, commands or secrets, which are not known, so it gets only warnings",
    ADVICE,
);

#[derive(Debug)]
pub struct Helmfile {
    pub path: PathBuf,
    /// Nothing outside it is read.
    pub root: PathBuf,
    /// The configured environment that is being checked.
    pub environment: Option<String>,
}

impl Helmfile {
    pub fn expand(&self, files: &GeneratorFiles<'_>) -> Generation {
        let environments = self.environments(files);
        let mut generation = Generation::default();
        for environment in &environments {
            let start = generation.releases.len();
            let state = State::new(&self.root, &self.path, environment, json!({}));
            add_releases(state, &mut vec![self.path.clone()], files, &mut generation);
            if environments.len() > 1 {
                for release in &mut generation.releases[start..] {
                    release.environment = Some(environment.clone());
                }
            }
        }
        generation.unfollowed = generation.unfollowed.into_iter().unique().collect();
        generation
    }

    fn environments(&self, files: &GeneratorFiles<'_>) -> Vec<String> {
        let mut state = State::new(&self.root, &self.path, DEFAULT_ENVIRONMENT, json!({}));
        // They come first, so they are known even if the rest needs another one's values.
        _ = state.load(&self.path, files);
        let declared = state.fields["environments"].as_object().into_iter().flatten();
        let names = declared.map(|(name, _)| name.clone()).collect_vec();
        match &self.environment {
            Some(name) if names.contains(name) => vec![name.clone()],
            _ if names.is_empty() => vec![DEFAULT_ENVIRONMENT.into()],
            _ => names,
        }
    }
}

/// `chain` holds the helmfiles that include this one, and then itself.
fn add_releases(
    mut state: State,
    chain: &mut Vec<PathBuf>,
    files: &GeneratorFiles<'_>,
    generation: &mut Generation,
) {
    let Some(path) = chain.last().cloned() else { return };
    let loaded = state.load(&path, files);
    let whole = ReleasePlace { path, name: None, namespace: None, range: 0..0 };
    let mut written = written_releases(&state.layers, files);
    if let Some(namespace) = state.fields["namespace"].as_str() {
        for place in &mut written {
            place.namespace.get_or_insert_with(|| namespace.to_owned());
        }
    }
    let mut unfollowed = |place: &ReleasePlace, reason: Hindrance| {
        generation.unfollowed.push(Unfollowed { place: place.clone(), reason });
    };
    if let Err(why) = loaded {
        if written.is_empty() {
            written.push(whole);
        }
        let reason = Hindrance::new(why, ADVICE);
        return written.iter().for_each(|place| unfollowed(place, reason.clone()));
    }

    let mut unmet = written.clone();
    for entry in items(&state.fields["releases"]) {
        let spec = release::with_inherited(entry, &state);
        let name = text_of(&spec.as_ref().unwrap_or(entry)["name"]);
        let place = place_of(&name, &mut unmet, &written).unwrap_or(whole.clone());
        // The text beside its name does not show a namespace that it inherits.
        let inherited = spec.as_ref().and_then(|spec| spec["namespace"].as_str());
        let namespace = inherited.filter(|namespace| !namespace.contains("{{")).map(String::from);
        let namespace = namespace.or(place.namespace);
        let place = ReleasePlace { name: Some(name), namespace, ..place };
        let spec = spec.ok_or("it is no map, or its templates inherit from each other".to_owned());
        match spec.and_then(|spec| release::generate(spec, &state, files)) {
            Err(why) => unfollowed(&place, Hindrance::new(why, ADVICE)),
            Ok(None) if state.is_supposed && !is_written_off(&place, files) => {
                unfollowed(&place, DOUBT);
            }
            Ok(None) => {}
            Ok(Some(mut release)) => {
                if release.is_supposed {
                    unfollowed(&place, DOUBT);
                }
                release.templates.extend(state.layers.iter().cloned());
                release.place = Some(place);
                generation.releases.push(release);
            }
        }
    }
    // What is not known may have switched these off.
    if state.is_supposed {
        unmet.iter().for_each(|place| unfollowed(place, DOUBT));
    }
    add_included(&mut state, &whole, chain, files, generation);
}

fn add_included(
    state: &mut State,
    place: &ReleasePlace,
    chain: &mut Vec<PathBuf>,
    files: &GeneratorFiles<'_>,
    generation: &mut Generation,
) {
    for entry in items(&state.fields["helmfiles"].clone()) {
        let name = text_of(if entry.is_object() { &entry["path"] } else { entry });
        let mut paths = state.find(&name, files);
        paths.retain(|path| !chain.contains(path));
        let values: Json = match state.read_values(&entry["values"], files) {
            Ok(values) if !paths.is_empty() => values,
            failed => {
                let why = failed.err().unwrap_or("it includes a helmfile from elsewhere".into());
                let reason = Hindrance::new(why, ADVICE);
                generation.unfollowed.push(Unfollowed { place: place.clone(), reason });
                continue;
            }
        };
        for path in paths {
            let mut included = State::new(&state.root, &path, &state.environment, values.clone());
            included.is_supposed = state.is_supposed || !items(&entry["selectors"]).is_empty();
            chain.push(path);
            add_releases(included, chain, files, generation);
            chain.pop();
        }
    }
}

fn written_releases(layers: &[PathBuf], files: &GeneratorFiles<'_>) -> Vec<ReleasePlace> {
    let mut places = Vec::new();
    for path in layers.iter().map(PathBuf::as_path).unique() {
        let text = files.read(path).unwrap_or_default();
        places.extend(outline::release_names(&text).into_iter().map(|range| ReleasePlace {
            path: path.to_owned(),
            name: Some(text[range.clone()].to_owned()),
            namespace: outline::field_after(&text[range.end..], "namespace"),
            range,
        }));
    }
    places
}

/// Whether it is switched off whatever the variables are.
fn is_written_off(place: &ReleasePlace, files: &GeneratorFiles<'_>) -> bool {
    let text = files.read(&place.path).unwrap_or_default();
    let rest = text.get(place.range.end..).unwrap_or_default();
    outline::field_after(rest, "installed").is_some_and(|value| value == "false")
}

/// Where a release of this name is written, or else the first name that is a template.
fn place_of(
    name: &str,
    unmet: &mut Vec<ReleasePlace>,
    written: &[ReleasePlace],
) -> Option<ReleasePlace> {
    let is_templated = |place: &&ReleasePlace| place.name.iter().any(|name| name.contains("{{"));
    let named = unmet.iter().find(|place| place.name.as_deref() == Some(name));
    let place = named.or(written.iter().find(is_templated))?.clone();
    unmet.retain(|other| *other != place);
    Some(place)
}
