//! A kustomization's `helmCharts`. kustomize would fetch them, so those that lie in the repository
//! are rendered beforehand and given to it as files.

use std::path::{Path, PathBuf};

use crate::load::render::failure::RenderFailure;
use crate::load::render::file_part::FilePart;
use crate::load::render::helm::metadata::{Dependency, MANIFEST};
use crate::load::render::helm::release::HelmOptions;
use crate::load::render::yaml_file::FileValue;
use crate::source::repository::git_root;
use crate::system::{Hindrance, System};

/// With any other field, an entry is not rendered.
const KNOWN_FIELDS: [&str; 15] = [
    "name",
    "version",
    "repo",
    "releaseName",
    "namespace",
    "valuesFile",
    "valuesInline",
    "additionalValuesFiles",
    "apiVersions",
    "kubeVersion",
    "skipHooks",
    "skipTests",
    "includeCRDs",
    "debug",
    "devel",
];

#[derive(Clone, Debug)]
pub struct ChartEntry {
    /// The kustomization that lists it, at the path by which kustomize will look for that.
    pub kustomization: PathBuf,
    pub chart: Dependency,
    pub in_chart_home: Option<PathBuf>,
    pub release: String,
    pub namespace: Option<String>,
    /// These three are in the order in which they win.
    pub values_file: Option<PathBuf>,
    pub inline_values: FilePart,
    pub additional_files: Vec<PathBuf>,
    pub options: HelmOptions,
}

pub fn is_list(field_name: &str) -> bool {
    ["helmCharts", "helmChartInflationGenerator"]
        .iter()
        .any(|name| name.eq_ignore_ascii_case(field_name))
}

/// `fields` are those of the kustomization in `folder`, and `part` is their place.
pub fn entries(
    system: &dyn System,
    fields: FileValue<'_>,
    part: &FilePart,
    folder: &Path,
    kustomization: &Path,
) -> Result<Vec<ChartEntry>, RenderFailure> {
    let root = git_root(system, folder);
    let path_of = |name: &str| {
        let path = system.absolute(&folder.join(name));
        let is_inside = root.as_ref().is_none_or(|root| path.starts_with(root));
        let is_local = Path::new(name).is_relative() && is_inside && system.exists(&path);
        if is_local { Ok(path) } else { Err(not_local()) }
    };
    let home = fields.get("helmGlobals").get("chartHome").word().unwrap_or("charts");

    let mut entries = Vec::new();
    for list in fields.children().filter(|field| is_list(field.name())) {
        for (index, entry) in list.steps() {
            refuse_unknown_fields(entry)?;
            let word = |name: &str| entry.get(name).word().map(String::from);
            let name = entry.get("name").text();
            let chart = match (word("repo"), word("version")) {
                (Some(_), Some(version)) => format!("{home}/{name}-{version}/{name}"),
                _ => format!("{home}/{name}"),
            };
            let in_chart_home = path_of(&format!("{chart}/{MANIFEST}")).and(path_of(&chart)).ok();
            let additional = entry.get("additionalValuesFiles").children();
            let api_versions = entry.get("apiVersions").children();
            entries.push(ChartEntry {
                kustomization: kustomization.to_owned(),
                chart: Dependency {
                    name: name.into(),
                    version: word("version").unwrap_or_default(),
                    repository: word("repo").unwrap_or_default(),
                    key: name.into(),
                    condition: String::new(),
                },
                in_chart_home,
                release: word("releaseName").unwrap_or("release-name".into()),
                namespace: word("namespace").or(fields.get("namespace").word().map(String::from)),
                values_file: entry.get("valuesFile").word().map(path_of).transpose()?,
                inline_values: part.below(&[list.name()]).join(&[index]).below(&["valuesInline"]),
                additional_files: additional
                    .map(|file| path_of(file.text()))
                    .collect::<Result<_, _>>()?,
                options: HelmOptions {
                    kube_version: word("kubeVersion"),
                    api_versions: api_versions.map(|version| version.text().into()).collect(),
                    skips_hooks: entry.get("skipHooks").text() == "true",
                },
            });
        }
    }
    Ok(entries)
}

fn refuse_unknown_fields(entry: FileValue<'_>) -> Result<(), RenderFailure> {
    let is_known = |field: &FileValue<'_>| {
        KNOWN_FIELDS.contains(&field.name())
            || (field.name() == "valuesMerge" && field.text() == "override")
    };
    match entry.children().find(|field| !is_known(field)) {
        None => Ok(()),
        Some(field) => Err(RenderFailure::Unavailable(Hindrance::new(
            format!("its `helmCharts` sets {}, which is not followed", field.name()),
            "pipe in `kustomize build --enable-helm`",
        ))),
    }
}

fn not_local() -> RenderFailure {
    let reason = Hindrance::new(
        "its `helmCharts` needs values that the repository lacks",
        "pipe in `kustomize build --enable-helm`",
    );
    RenderFailure::Unavailable(reason)
}
