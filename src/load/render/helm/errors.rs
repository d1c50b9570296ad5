//! Reads what helm said when it failed. Helm 3 and 4 word it differently.

use itertools::Itertools;

use super::chart::Chart;
use super::chart_files::ChartFile;
use crate::load::render::failure::RenderFailure;
use crate::load::render::file_part::FilePart;
use crate::load::render::redact::Vocabulary;
use crate::load::render::texts::Texts;
use crate::source::{FileId, Span};
use crate::system::Hindrance;
use crate::yaml::edit::Path;

pub fn explain(said: &str, chart: &Chart, parts: &[FilePart], texts: Texts<'_>) -> RenderFailure {
    let said = said.split_once("Error: ").map_or(said, |(_, error)| error);
    let said = said.split("\nUse --debug").next().unwrap_or(said).trim();
    let vocabulary = vocabulary(chart, parts, texts);
    if let Some((_, names)) = said.split_once("missing in charts/ directory: ") {
        let names = vocabulary.redact(&names.split(", ").unique().join(", "));
        let location = &chart.location;
        return RenderFailure::Unavailable(Hindrance::new(
            format!("charts/ lacks {names}"),
            format!("run `schedlint fetch`, or: helm dependency build {location}"),
        ));
    }
    let Some((span, cause)) = template_place(said, chart, texts) else {
        let message = format!("helm says: {}", vocabulary.redact(said));
        let is_about_version = said.contains("requires kubeVersion");
        return if is_about_version {
            RenderFailure::KubeVersion(message)
        } else {
            RenderFailure::refused(message)
        };
    };
    let message = vocabulary.redact(cause);
    let file = texts.text(span.file);
    let template = definition_around(&file, span.start as usize);
    let asks_for_values = said.starts_with("execution error at");
    // Offline, `lookup` finds nothing and no custom API is served.
    let asks_cluster = template.contains("lookup ")
        || (asks_for_values && template.contains(".Capabilities.APIVersions"));
    let lacks_helper = cause.contains("no template \"");
    let line = texts.sources.text(span);
    let lacks_value = asks_for_values && line.contains("required ") && line.contains(".Values.");
    if asks_cluster && !lacks_helper && !lacks_value {
        let place =
            format!("{}:{}", texts.sources.name(span.file), texts.sources.locate(span).line);
        return RenderFailure::Unavailable(Hindrance::new(
            format!("{place} asks the cluster, and fails without one: {message}"),
            "pipe in your own `helm template`",
        ));
    }
    if asks_for_values {
        return RenderFailure::NeedsValues { span, message };
    }
    RenderFailure::Template { span, message, is_unparsed: said.starts_with("parse error at") }
}

/// A file of helpers holds many templates, which have nothing to do with each other.
fn definition_around(file: &str, offset: usize) -> &str {
    let starts = || file.match_indices("define \"").map(|(start, _)| start);
    let Some(start) = starts().take_while(|&start| start <= offset).last() else { return file };
    &file[start..starts().find(|&next| next > offset).unwrap_or(file.len())]
}

/// The innermost template line that the error names, and what it says after that.
fn template_place<'a>(said: &'a str, chart: &Chart, texts: Texts<'_>) -> Option<(Span, &'a str)> {
    let words = said.split(|character: char| character.is_whitespace() || "()".contains(character));
    let mut places = words.rev().filter_map(|word| {
        let (name, position) = word.split_once(':')?;
        let line = position.split(':').next().and_then(|line| line.parse().ok());
        Some((word, chart.template(name)?.0, line))
    });
    let (word, file, line) = places.next()?;
    let cause = said.rsplit(word).next()?.trim_start_matches([')', ':', ' ', '\n']);
    let cause = match cause.split_once("\" at ") {
        Some((_, rest)) if cause.starts_with("executing") => rest,
        _ => cause,
    };
    // A YAML error counts rendered lines, which is near enough to beat line 1.
    let rendered_line = || cause.split_once("yaml: line ")?.1.split(':').next()?.parse().ok();
    let text = texts.text(file);
    let line = line.or_else(rendered_line).unwrap_or(1).min(text.lines().count());
    Some((line_span(file, &text, line), cause))
}

fn line_span(file: FileId, text: &str, number: usize) -> Span {
    let start: usize =
        text.split_inclusive('\n').take(number.saturating_sub(1)).map(str::len).sum();
    let line = text[start..].lines().next().unwrap_or_default();
    let indent = line.len() - line.trim_start().len();
    Span::new(file, (start + indent) as u64, (start + line.trim_end().len()) as u64)
}

fn vocabulary(chart: &Chart, values: &[FilePart], texts: Texts<'_>) -> Vocabulary {
    let mut vocabulary = Vocabulary::default();
    vocabulary.allow("YAML JSON kubeVersion Kubernetes v1");
    for (path, content) in &chart.files {
        vocabulary.allow(path);
        match content {
            ChartFile::Source(file) if path.contains("templates/") => {
                // The text between actions is output, and may be an env value.
                let text = texts.text(*file);
                text.split("{{")
                    .skip(1)
                    .filter_map(|rest| rest.split("}}").next())
                    .for_each(|action| vocabulary.allow(action));
            }
            ChartFile::Source(file) if !path.ends_with("values.yaml") => {
                vocabulary.allow(&texts.text(*file))
            }
            _ => {}
        }
    }
    for part in values {
        let Ok(parsed) = texts.parse(part.file) else {
            vocabulary.forbid(&texts.text(part.file));
            continue;
        };
        parsed.at(&part.path).walk(&mut Path::new(), &mut |_, node| {
            vocabulary.allow(node.name());
            if node.is_scalar() {
                vocabulary.forbid(node.text());
            }
        });
    }
    vocabulary
}
