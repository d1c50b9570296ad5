//! The variables that a Flux Kustomization fills in after the build.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::config_maps::SEPARATOR;
use super::envsubst::{self, Variable};
use crate::load::render::file_part::FilePart;
use crate::load::render::texts::Texts;
use crate::load::render::yaml_file::YamlFile;
use crate::source::FileId;
use crate::yaml::syntax::SyntaxError;

const OPT_OUT: &str = "kustomize.toolkit.fluxcd.io/substitute";

#[derive(Clone, Debug)]
pub struct PostBuild {
    /// A later one wins.
    pub sources: Vec<VariableSource>,
}

#[derive(Clone, Debug)]
pub enum VariableSource {
    Written(FilePart),
    /// A Secret, of which only the names are read.
    Hidden(Vec<String>),
    /// It may set any variable.
    Unseen,
}

impl PostBuild {
    pub fn parts(&self) -> impl Iterator<Item = FilePart> {
        self.sources.iter().filter_map(|source| match source {
            VariableSource::Written(part) => Some(part.clone()),
            _ => None,
        })
    }

    pub fn apply(&self, output: &str, texts: Texts<'_>) -> Result<String, SyntaxError> {
        let mut values: FxHashMap<String, Option<String>> = FxHashMap::default();
        let mut is_complete = true;
        for source in &self.sources {
            match source {
                VariableSource::Written(part) => {
                    for entry in texts.parse(part.file)?.at(&part.path).children() {
                        values.insert(entry.name().into(), Some(entry.text().replace('\n', "")));
                    }
                }
                VariableSource::Hidden(names) => {
                    values.extend(names.iter().map(|name| (name.clone(), None)));
                }
                VariableSource::Unseen => {
                    values.clear();
                    is_complete = false;
                }
            }
        }

        let look_up = |name: &str| match values.get(name) {
            Some(Some(value)) => Variable::Set(value.clone()),
            None if is_complete => Variable::Unset,
            _ => Variable::Unknown,
        };
        let fill_in = |object: &str| {
            if opts_out(object) { object.into() } else { envsubst::substitute(object, &look_up) }
        };
        Ok(output.split(SEPARATOR).map(fill_in).join(SEPARATOR))
    }
}

fn opts_out(object: &str) -> bool {
    object.contains(OPT_OUT)
        && YamlFile::parse(FileId(0), object).is_ok_and(|parsed| {
            let metadata = parsed.first_document().get("metadata");
            let maps = [metadata.get("labels"), metadata.get("annotations")];
            maps.iter().any(|map| map.get(OPT_OUT).text() == "disabled")
        })
}
