//! What a release asks for, in terms that Flux and Argo CD share.

use std::path::{Path, PathBuf};

use super::listing::Listing;
use crate::load::render::file_part::FilePart;
use crate::load::render::helm::parameters::Parameter;
use crate::load::render::helm::release::{Defaults, HelmOptions};
use crate::load::render::kustomize::edits::Edits;
use crate::load::render::kustomize::post_build::PostBuild;
use crate::source::Span;
use crate::system::Hindrance;

pub enum ReleaseSource {
    Chart(ChartSource),
    Folder(FolderSource),
    /// Why it cannot be followed.
    Elsewhere(Hindrance),
    InAnotherRepository,
}

pub struct ChartSource {
    pub chart: ChartPlace,
    pub release: String,
    /// For objects that name none.
    pub namespace: Option<String>,
    /// What templates see, where that differs.
    pub release_namespace: Option<String>,
    pub defaults: Defaults,
    /// A later one wins, and parameters win over them all.
    pub values: Vec<Values>,
    pub parameters: Vec<Parameter>,
    pub options: HelmOptions,
    /// The kustomize steps that follow.
    pub post_renderers: Vec<Edits>,
    /// A values file that the chart's own repository lacks, and where it is asked for.
    pub missing_file: Option<(String, Span)>,
}

impl ChartSource {
    pub fn new(chart: ChartPlace, release: String, namespace: Option<String>) -> ChartSource {
        ChartSource {
            chart,
            release,
            namespace,
            release_namespace: None,
            defaults: Defaults::Used,
            values: Vec::new(),
            parameters: Vec::new(),
            options: HelmOptions::default(),
            post_renderers: Vec::new(),
            missing_file: None,
        }
    }

    pub fn unseen(&self) -> impl Iterator<Item = &str> {
        self.values.iter().filter_map(|values| match values {
            Values::Unseen(name) => Some(name.as_str()),
            _ => None,
        })
    }
}

pub enum ChartPlace {
    Local(PathBuf),
    /// Of a remote chart, in `chart-folders` or in the cache.
    Copy(PathBuf),
    /// This repository should hold it, and does not. With why.
    Absent(Hindrance),
    /// With the version of a copy that does not fit, and the version that is asked for.
    Remote {
        mismatch: Option<(String, String)>,
    },
}

impl ChartPlace {
    pub fn path(&self) -> Option<&Path> {
        match self {
            ChartPlace::Local(path) | ChartPlace::Copy(path) => Some(path),
            ChartPlace::Absent(_) | ChartPlace::Remote { .. } => None,
        }
    }
}

pub enum Values {
    File(PathBuf),
    Written(FilePart),
    /// Such as `Secret db`: the input lacks them.
    Unseen(String),
}

pub struct FolderSource {
    pub folder: PathBuf,
    pub listing: Listing,
    pub edits: Edits,
    pub post_build: Option<PostBuild>,
    pub namespace: Option<String>,
}
