//! What a release asks for, in terms that Flux and Argo CD share.

use std::path::PathBuf;

use crate::render::helm::release::Defaults;
use crate::render::kustomize::build::Controller;
use crate::render::outline::Part;

pub enum Wish {
    Chart(ChartWish),
    Folder(FolderWish),
    /// Why it cannot be followed.
    Elsewhere(String),
}

pub struct ChartWish {
    /// `None` for a chart that is not on this machine.
    pub chart: Option<PathBuf>,
    pub release: String,
    pub namespace: Option<String>,
    pub defaults: Defaults,
    pub values: Vec<Values>,
    pub parameters: Option<Part>,
    /// The settings of each kustomize step that follows.
    pub patches: Vec<Part>,
    /// Such as `Secret db`: sources of values that the input lacks.
    pub unseen: Vec<String>,
}

pub enum Values {
    File(PathBuf),
    Written(Part),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    TopOnly,
    Recursive,
}

pub struct FolderWish {
    pub folder: PathBuf,
    pub controller: Controller,
    /// What to hand to kustomize.
    pub settings: Part,
    pub namespace: Option<String>,
    /// Which files count, if the folder has no kustomization.
    pub depth: Depth,
    pub included: Vec<glob::Pattern>,
    pub excluded: Vec<glob::Pattern>,
}
