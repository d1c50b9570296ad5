//! Recognises files that deploy by other means than a manifest. Their text is never kept.

use std::path::Path;

use super::file_names::has_manifest_extension;
use super::pod_signs;
use crate::system::System;

const SCRIPT_NAMES: [&str; 3] = ["Makefile", "justfile", ".gitlab-ci.yml"];
const DEPLOY_COMMANDS: [&str; 6] = [
    "helm install",
    "helm upgrade",
    "helmfile ",
    "argocd app create",
    "flux create helmrelease",
    "istioctl install",
];
const TEMPLATE_EXTENSIONS: [&str; 6] = ["j2", "jinja", "jinja2", "tftpl", "tmpl", "erb"];

#[derive(Clone, Copy)]
pub(super) enum Installer {
    Terraform,
    Script,
    Jsonnet,
    /// Of a manifest, as in `web.yaml.j2`.
    Template,
}

impl Installer {
    pub fn at(system: &dyn System, path: &Path) -> Option<Installer> {
        let installer = match path.extension().and_then(|extension| extension.to_str()) {
            Some("tf") => Installer::Terraform,
            Some("sh" | "bash" | "ps1") => Installer::Script,
            Some("jsonnet") => Installer::Jsonnet,
            Some(last) if TEMPLATE_EXTENSIONS.contains(&last) => Installer::Template,
            // A chart's helpers end in `.tpl` too.
            Some("tpl") if has_manifest_extension(&path.with_extension("")) => Installer::Template,
            _ if SCRIPT_NAMES.iter().any(|name| path.ends_with(name)) => Installer::Script,
            _ => return None,
        };
        let text = system.read_to_string(path).ok()?;
        let mut code = text.lines().map(str::trim_start).filter(|line| !line.starts_with('#'));
        if code.any(|line| installer.installs(line)) { Some(installer) } else { None }
    }

    fn installs(self, line: &str) -> bool {
        match self {
            Installer::Terraform => line.starts_with("resource \"helm_release\""),
            Installer::Script => {
                DEPLOY_COMMANDS.iter().any(|command| line.contains(command))
                    || (line.starts_with("kind:") && pod_signs::in_text(line))
            }
            // What it makes shows only once it has run.
            Installer::Jsonnet => true,
            Installer::Template => {
                pod_signs::values_of(line, "kind").any(pod_signs::is_workload_kind)
            }
        }
    }
}
