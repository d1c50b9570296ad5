//! The `kustomize build` job for a folder, as it is or as Flux or Argo CD edits it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value as Json;

use super::config_maps::with_block_scalars;
use super::edits::{self, Editor, Edits, Fields};
use super::errors::{self, TREE};
use super::fetched::FetchedResource;
use super::graph::{Graph, KustomizeFile};
use super::helm_charts::{self, ChartEntry};
use super::plain;
use super::post_build::PostBuild;
use super::remainder::{self, LocalObjects};
use crate::load::input::file_names::KUSTOMIZATION_NAMES;
use crate::load::render::failure::RenderFailure;
use crate::load::render::file_part::FilePart;
use crate::load::render::helm::release::Release;
use crate::load::render::helm::values::Layer;
use crate::load::render::program::Runner;
use crate::load::render::texts::Texts;
use crate::source::FileId;
use crate::system::{Argument, ExternalProgram, Job, JobError};

#[derive(Clone, Debug)]
pub struct Build {
    pub graph: Graph,
    /// Absolute.
    pub folder: PathBuf,
    /// What to list, for a folder that has no kustomization.
    pub resources: Option<Vec<PathBuf>>,
    /// Those of `helmCharts`, each with the kustomization that lists it.
    pub charts: Vec<(PathBuf, Release)>,
    /// Those that were found nowhere, each with its values.
    pub missing_charts: Vec<(ChartEntry, Vec<Layer>)>,
    pub edits: Option<Edits>,
    pub post_build: Option<PostBuild>,
}

impl Build {
    pub fn new(folder: &Path, graph: Graph) -> Build {
        Build {
            graph,
            folder: folder.to_owned(),
            resources: None,
            charts: Vec::new(),
            missing_charts: Vec::new(),
            edits: None,
            post_build: None,
        }
    }

    /// The parts of files that its output is made of. A later one wins.
    pub fn parts(&self) -> Vec<FilePart> {
        let mut parts = self.charts.iter().flat_map(|(_, release)| release.parts()).collect_vec();
        // Inline values lie in a kustomization, which comes next.
        parts.retain(|part| part.path.is_empty());
        parts.extend(self.graph.sources().map(FilePart::whole));
        parts.extend(self.post_build.iter().flat_map(PostBuild::parts));
        parts.extend(self.edits.iter().flat_map(|edits| edits.parts.clone()));

        let holds = |outer: &FilePart, inner: &FilePart| {
            outer != inner && outer.file == inner.file && inner.path.starts_with(&outer.path)
        };
        let is_outermost = |part: &&FilePart| {
            part.path.is_empty() || !parts.iter().any(|outer| holds(outer, part))
        };
        parts.iter().filter(is_outermost).cloned().collect()
    }

    pub fn render(&self, texts: Texts<'_>, runner: &Runner) -> Result<Arc<str>, RenderFailure> {
        if let Some(failure) = &self.graph.failure {
            return Err(failure.clone());
        }
        if self.is_incomplete() && self.graph.resources.is_empty() && self.charts.is_empty() {
            return Ok("".into());
        }
        let job = self.job(texts, runner)?;
        let joined = plain::join(&job).map(|text| Ok(text.into()));
        let built = || {
            let output = runner.run(texts.system(), &job)?;
            Ok(with_block_scalars(&output).map_or(output, Arc::from))
        };
        let output = match joined.unwrap_or_else(built) {
            Ok(output) => output,
            Err(JobError::Interrupted(reason)) => return Err(RenderFailure::NotRun(reason)),
            Err(JobError::Refused(said)) => {
                return Err(errors::explain(&said, &self.graph, &self.parts(), self.top(), texts));
            }
        };
        match &self.post_build {
            Some(post_build) => Ok(post_build.apply(&output, texts)?.into()),
            None => Ok(output),
        }
    }

    /// Whether it uses a file above its folder, and is not known to be built by Flux, which allows
    /// that.
    pub fn needs_lifted_restriction(&self) -> bool {
        let is_flux = self.edits.as_ref().is_some_and(|edits| matches!(edits.editor, Editor::Flux));
        self.graph.reaches_above && !is_flux
    }

    fn is_incomplete(&self) -> bool {
        !self.graph.remote.is_empty() || !self.missing_charts.is_empty()
    }

    /// The deepest folder that holds everything.
    fn top(&self) -> &Path {
        let paths = || self.graph.files.iter().map(|(path, _)| path).chain(&self.graph.waypoints);
        self.folder
            .ancestors()
            .find(|top| paths().all(|path| path.starts_with(top)))
            .unwrap_or(&self.folder)
    }

    fn job(&self, texts: Texts<'_>, runner: &Runner) -> Result<Job, RenderFailure> {
        let system = texts.system();
        let top = self.top();
        let staged = |path: &Path| PathBuf::from(format!("{TREE}/{}", system.relative(top, path)));
        let mut job = Job {
            program: ExternalProgram::Kustomize,
            arguments: vec![Argument::Staged(staged(&self.folder))],
            files: Vec::new(),
        };
        // Flux lets a kustomization read files above its folder. The copy holds only what was
        // followed, so this opens nothing else to it.
        if self.graph.reaches_above {
            job.arguments.push(Argument::Text("--load-restrictor=LoadRestrictionsNone".into()));
        }

        // What a chart makes is not known before it is rendered, so any patch may be for that.
        let mut objects = None;
        if self.is_incomplete() && self.charts.is_empty() {
            objects = Some(LocalObjects::of(&self.graph, texts));
        }
        for (path, content) in &self.graph.files {
            let bytes = match content {
                KustomizeFile::Source(file) => {
                    self.text_of(path, *file, objects.as_ref(), texts)?.into_bytes().into()
                }
                KustomizeFile::Bytes(bytes) => bytes.clone(),
            };
            job.files.push((staged(path), bytes));
        }
        for (index, (kustomization, release)) in self.charts.iter().enumerate() {
            let output = release.render(texts, None, runner)?;
            let path = kustomization.with_file_name(chart_output_name(index));
            job.files.push((staged(&path), output.as_bytes().into()));
        }
        if let Some(resources) = &self.resources {
            let names =
                resources.iter().map(|path| format!("./{}", system.relative(&self.folder, path)));
            let mut fields = Fields::from_iter([("resources".into(), names.collect())]);
            self.edit(&mut fields, texts)?;
            let text = Json::Object(fields).to_string();
            let path = self.folder.join("kustomization.yaml");
            job.files.push((staged(&path), text.into_bytes().into()));
        }
        Ok(job)
    }

    /// A file as kustomize is given it. Only kustomizations are changed. With `objects`, they lose
    /// the patches that are for none of those.
    fn text_of(
        &self,
        path: &Path,
        file: FileId,
        objects: Option<&LocalObjects>,
        texts: Texts<'_>,
    ) -> Result<String, RenderFailure> {
        let is_top = KUSTOMIZATION_NAMES.iter().any(|name| self.folder.join(name) == path);
        let charts = self.charts.iter().positions(|(owner, _)| owner == path).collect_vec();
        let is_listed_here = |resource: &&FetchedResource| {
            KUSTOMIZATION_NAMES.iter().any(|name| resource.owner.join(name) == path)
        };
        let fetched = self.graph.fetched.iter().filter(is_listed_here).collect_vec();
        let is_cut =
            self.is_incomplete() && KUSTOMIZATION_NAMES.iter().any(|name| path.ends_with(name));
        if !is_top && !is_cut && charts.is_empty() && fetched.is_empty() {
            return Ok(texts.text(file));
        }
        let written = match texts.parse(file)?.first_document().to_json() {
            Json::Object(fields) => fields,
            Json::Null => Fields::new(),
            _ => return Ok(texts.text(file)),
        };

        let mut fields = written.clone();
        if is_top {
            self.edit(&mut fields, texts)?;
        }
        for resource in fetched {
            resource.replace_url(&mut fields);
        }
        if is_cut {
            let folder = path.parent().unwrap_or(path);
            remainder::drop_remote_resources(&mut fields, folder, &self.graph);
            if let Some(objects) = objects {
                remainder::drop_idle_patches(&mut fields, folder, &self.graph, objects, texts);
            }
        }
        let field_count = fields.len();
        fields.retain(|name, _| !helm_charts::is_list(name));
        if fields.len() < field_count {
            // kustomize refuses a kustomization with no fields.
            fields.entry("resources").or_insert(Json::Array(Vec::new()));
        }
        for index in charts {
            edits::append(&mut fields, "resources", chart_output_name(index).into());
        }
        // As it is written, a repeated key could still hold a URL.
        let lists_url = self.graph.remote.iter().any(|remote| remote.span.file == file);
        Ok(if fields == written && !lists_url {
            texts.text(file)
        } else {
            Json::Object(fields).to_string()
        })
    }

    fn edit(&self, fields: &mut Fields, texts: Texts<'_>) -> Result<(), RenderFailure> {
        let Some(edits) = &self.edits else { return Ok(()) };
        let has_component = |name: &str| texts.system().exists(&self.folder.join(name));
        Ok(edits.apply(fields, has_component, texts)?)
    }
}

fn chart_output_name(index: usize) -> String {
    format!("schedlint-chart-{index}.yaml")
}
