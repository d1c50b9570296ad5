//! The keys of the configuration file.

use std::path::Path;

use glob::Pattern;
use itertools::Itertools;

use super::fields::{
    Mistake, Result, choice, flag, list, map, number, only_keys, optional, required, text,
};
use super::{Config, custom, pools};
use crate::admission::OptionalPlugins;
use crate::load::render::ConfiguredChart;
use crate::model::Spanned;
use crate::rules::{Rule, Severity, find_rule, unknown_rule_hint};
use crate::session::suppression::{Ignore, ObjectPattern, Policy};
use crate::source::FileId;
use crate::system::System;
use crate::yaml::syntax::{Dialect, Parser, Piece, Value, parse_text};

const KEYS: &[&str] = &[
    "version",
    "paths",
    "exclude",
    "cluster",
    "charts",
    "chart-folders",
    "environments",
    "namespace",
    "kube-version",
    "pools",
    "all-pools",
    "rules",
    "narrow-threshold",
    "admission-plugins",
    "custom-resources",
    "injectors",
    "ignore",
    "baseline",
    "fail-on",
    "min-severity",
];
const SEVERITIES: [(&str, Severity); 3] =
    [("error", Severity::Error), ("warning", Severity::Warning), ("note", Severity::Note)];

pub fn config(system: &dyn System, folder: &Path, text: &str) -> Result<Config> {
    let documents =
        parse_text(FileId::CONFIG, text, |root| (root.span(), document(system, folder, root)));
    let mut documents = documents.map_err(|fault| Mistake {
        span: fault.span,
        message: fault.message,
        help: fault.help,
    })?;
    if let Some(&(span, _)) = documents.get(1) {
        return Err(Mistake {
            span,
            message: "the configuration must be one YAML document".into(),
            help: None,
        });
    }
    refuse_duplicate_keys(text)?;
    match documents.pop() {
        Some((_, config)) => config,
        None => Ok(Config::default()),
    }
}

/// A second `pools:` would otherwise discard the first without a word.
fn refuse_duplicate_keys(text: &str) -> Result<()> {
    let mut parser = Parser::default();
    let tree = parser.parse(Piece { file: FileId::CONFIG, offset: 0, text }, Dialect::Yaml).ok();
    let Some(duplicate) = tree.as_ref().and_then(|tree| tree.duplicates().first()) else {
        return Ok(());
    };
    let message = format!("`{}` is written twice", duplicate.key);
    Err(Mistake { span: duplicate.kept, message, help: Some("merge the two".into()) })
}

fn document(system: &dyn System, folder: &Path, root: Value<'_>) -> Result<Config> {
    optional(root.get("version"), |version| choice(version, "version", &[("1", ())]))?;
    only_keys(root, KEYS)?;
    let inherited = KEYS.iter().copied().filter(|key| !["version", "environments"].contains(key));
    let of_environment = inherited.chain(["remainder"]).collect_vec();
    let environments = map(root.get("environments"), |entry| {
        only_keys(entry.value, &of_environment)?;
        let name = text(entry.key)?.to_owned();
        let layers = Layers { environment: entry.value, top: root };
        Ok((name, keys(system, folder, layers)?))
    })?;
    Ok(Config { environments, ..keys(system, folder, Layers { environment: root, top: root })? })
}

/// An environment's keys, over those of the top level.
#[derive(Clone, Copy)]
struct Layers<'a> {
    environment: Value<'a>,
    top: Value<'a>,
}

impl<'a> Layers<'a> {
    fn get(self, key: &str) -> Value<'a> {
        self.environment.entry(key).map_or(self.top.get(key), |entry| entry.value)
    }
}

fn keys(system: &dyn System, folder: &Path, root: Layers<'_>) -> Result<Config> {
    let path = |value| Ok(system.display_path(&folder.join(text(value)?)));
    let severities = map(root.get("rules"), |entry| {
        Ok((rule(entry.key)?.id, severity_or("off", entry.value)?))
    })?;
    Ok(Config {
        paths: list(root.get("paths"), path)?,
        excludes: list(root.get("exclude"), |value| exclude(system, folder, value))?,
        is_remainder: optional(root.get("remainder"), flag)?.unwrap_or(false),
        cluster: list(root.get("cluster"), path)?,
        charts: list(root.get("charts"), |item| {
            only_keys(item, &["path", "release", "namespace", "values"])?;
            let word = |key| Ok(optional(item.get(key), text)?.map(String::from));
            let values = list(item.get("values"), path)?;
            let path = path(required(item, "path")?)?;
            Ok(ConfiguredChart {
                path,
                release: word("release")?,
                namespace: word("namespace")?,
                values,
            })
        })?,
        chart_folders: list(root.get("chart-folders"), path)?,
        environments: Vec::new(),
        namespace: optional(root.get("namespace"), text)?.map(String::from),
        kube_version: optional(root.get("kube-version"), |value| {
            text(value)?
                .parse()
                .map_err(|_| Mistake::expected("a Kubernetes version such as 1.33", value))
        })?,
        pools: pools::read(root.get("pools"))?,
        has_all_pools: optional(root.get("all-pools"), flag)?.unwrap_or(false),
        policy: Policy {
            severities: severities.into_iter().collect(),
            ignores: list(root.get("ignore"), ignore)?,
        },
        narrow_threshold: optional(root.get("narrow-threshold"), number)?,
        plugins: plugins(root.get("admission-plugins"))?,
        custom_kinds: list(root.get("custom-resources"), custom::custom_kind)?,
        injectors: list(root.get("injectors"), custom::injector)?,
        baseline: optional(root.get("baseline"), path)?.map(Into::into),
        fail_on: optional(root.get("fail-on"), |value| severity_or("never", value))?,
        min_severity: optional(root.get("min-severity"), |value| {
            choice(value, "severity", &SEVERITIES)
        })?,
    })
}

fn severity_or(none: &str, value: Value<'_>) -> Result<Option<Severity>> {
    let severities = SEVERITIES.map(|(name, severity)| (name, Some(severity)));
    choice(value, "severity", &[&severities[..], &[(none, None)]].concat())
}

fn rule(value: Value<'_>) -> Result<&'static Rule> {
    let id = text(value)?;
    find_rule(id).ok_or_else(|| {
        Mistake::at(value, format!("there is no rule `{id}`")).help(unknown_rule_hint(id))
    })
}

fn exclude(system: &dyn System, folder: &Path, value: Value<'_>) -> Result<Pattern> {
    let literal_folder = Pattern::escape(&folder.to_string_lossy());
    let pattern = system.absolute(&Path::new(&literal_folder).join(text(value)?));
    Pattern::new(&pattern.to_string_lossy())
        .map_err(|error| Mistake::at(value, format!("bad glob: {}", error.msg)))
}

fn ignore(item: Value<'_>) -> Result<Ignore> {
    only_keys(item, &["rule", "object", "reason"])?;
    let object = required(item, "object").map_err(|mistake| {
        mistake.help("to silence a rule everywhere, set it to `off` under `rules`")
    })?;
    let pattern = ObjectPattern::parse(text(object)?).ok_or_else(|| {
        Mistake::expected("Kind/namespace/name, namespace/name, Kind/name or name", object)
    })?;
    let rules =
        list(required(item, "rule")?, |value| Ok(Spanned::new(rule(value)?.id, value.span())))?;
    Ok(Ignore { rules, object: pattern })
}

fn plugins(value: Value<'_>) -> Result<OptionalPlugins> {
    const TOLERATION: &str = "ExtendedResourceToleration";
    const SELECTOR: &str = "PodNodeSelector";
    let named = list(value, |item| {
        choice(item, "plugin", &[TOLERATION, SELECTOR].map(|name| (name, name)))
    })?;
    Ok(OptionalPlugins {
        extended_resource_toleration: named.contains(&TOLERATION),
        pod_node_selector: named.contains(&SELECTOR),
    })
}
