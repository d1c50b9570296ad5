//! What one file gave: its objects, its faults, and what of it was skipped or left unchecked.

use super::discover::Input;
use super::foreign::DamagedObject;
use super::installers::Installer;
use super::pod_signs;
use super::skip::SkipReason;
use super::unchecked::{Unchecked, UncheckedReason};
use crate::source::{FileId, Span};
use crate::system::Hindrance;
use crate::yaml::syntax::SyntaxError;

#[derive(Clone)]
pub(super) struct Contents<T> {
    pub objects: Vec<T>,
    pub faults: Vec<SyntaxError>,
    pub skipped: Option<SkipReason>,
    pub unchecked: Vec<Unchecked>,
    pub damaged: Vec<DamagedObject>,
    pub is_incomplete: bool,
}

impl<T> Contents<T> {
    pub fn empty() -> Contents<T> {
        Contents {
            objects: Vec::new(),
            faults: Vec::new(),
            skipped: None,
            unchecked: Vec::new(),
            damaged: Vec::new(),
            is_incomplete: false,
        }
    }

    /// The only way to leave out a file that was read. It goes unmentioned only if it is plainly
    /// something else.
    pub fn skipped(input: &Input, file: FileId, reason: SkipReason, text: &str) -> Contents<T> {
        let may_create_pods = match reason {
            SkipReason::HelmTemplate | SkipReason::OtherTemplate => pod_signs::in_text(text),
            // Broken values files list containers too, but name no kind.
            SkipReason::NotKubernetes | SkipReason::TooLarge => {
                pod_signs::values_of(text, "kind").any(pod_signs::is_workload_kind)
                    && pod_signs::values_of(text, "containers").next().is_some()
            }
            // macOS keeps a file's attributes beside it, under its name with `._` in front.
            SkipReason::Undecodable => {
                !input.name.rsplit('/').next().is_some_and(|name| name.starts_with("._"))
            }
            // Ansible keeps variables in these folders, and no manifests.
            SkipReason::Encrypted => {
                !input.name.split('/').any(|part| matches!(part, "group_vars" | "host_vars"))
            }
            SkipReason::LfsPointer | SkipReason::Unreadable => true,
            SkipReason::AmongPaste => true,
            SkipReason::KustomizePatch | SkipReason::KubectlText | SkipReason::Empty => false,
            SkipReason::Evidence | SkipReason::BrokenOtherKind => false,
            SkipReason::Script | SkipReason::Jsonnet => false,
            SkipReason::ApiStatus
            | SkipReason::OtherKinds
            | SkipReason::RendersOtherKinds
            | SkipReason::Crd
            | SkipReason::TestDump
            | SkipReason::Values => false,
        };
        let mut contents = Contents { skipped: Some(reason), ..Contents::empty() };
        if may_create_pods {
            contents.leave_unchecked(
                Span::new(file, 0, text.len() as u64),
                UncheckedReason::Skipped(reason),
            );
        }
        contents
    }

    pub fn of_installer(installer: Installer, input: &Input, file: FileId) -> Contents<T> {
        match installer {
            Installer::Script => return Contents::skipped(input, file, SkipReason::Script, ""),
            Installer::Jsonnet => return Contents::skipped(input, file, SkipReason::Jsonnet, ""),
            Installer::Template => {
                return Contents::skipped(input, file, SkipReason::OtherTemplate, "");
            }
            Installer::Terraform => {}
        }
        let hindrance = Hindrance::new(
            "Terraform's helm_release is not followed",
            "list the chart under `charts` with its values, or exclude the file",
        );
        let reason = UncheckedReason::not_rendered(hindrance);
        let mut contents = Contents::empty();
        contents.leave_unchecked(Span::new(file, 0, 0), reason);
        contents
    }

    pub fn leave_unchecked(&mut self, extent: Span, reason: UncheckedReason) {
        self.unchecked.push(Unchecked {
            span: Span { len: 0, ..extent },
            subject: None,
            reason,
            extent: vec![extent],
        });
    }

    /// What a file that gave no objects is, to follow its name.
    pub fn describe(&self) -> String {
        match (self.faults.first(), self.skipped) {
            (Some(fault), _) => format!("cannot be read ({})", fault.message),
            (None, Some(SkipReason::Empty) | None) => "holds no objects".into(),
            (None, Some(SkipReason::NotKubernetes | SkipReason::Values)) => {
                "holds no Kubernetes objects".into()
            }
            (None, Some(SkipReason::OtherKinds | SkipReason::Crd)) => {
                "holds only kinds that scheduling does not read".into()
            }
            (None, Some(reason)) => format!("is of no use ({reason})"),
        }
    }
}
