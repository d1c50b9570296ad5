//! What comes of an ApplicationSet or a helmfile.

use std::ops::Range;
use std::path::PathBuf;

use serde_json::Value as Json;

use crate::system::Hindrance;

#[derive(Default)]
pub struct Generation {
    pub releases: Vec<GeneratedRelease>,
    /// Why some releases are missing, or are only supposed.
    pub gaps: Vec<Hindrance>,
    /// The same, for single releases of a helmfile.
    pub unfollowed: Vec<Unfollowed>,
}

#[derive(Default)]
pub struct GeneratedRelease {
    pub object: Json,
    /// Something that the input lacks went into it.
    pub is_supposed: bool,
    /// If it does not render, that may be our doing and is no error.
    pub may_fail: bool,
    pub place: Option<ReleasePlace>,
    /// The one of several that it is deployed in.
    pub environment: Option<String>,
    /// The files that it came from that may be templates, likeliest first.
    pub templates: Vec<PathBuf>,
}

/// Where a release's name is written. With no name, it stands for the whole file.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ReleasePlace {
    pub path: PathBuf,
    pub range: Range<usize>,
    pub name: Option<String>,
    pub namespace: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Unfollowed {
    pub place: ReleasePlace,
    pub reason: Hindrance,
}
