use super::prelude::*;
use crate::validation::DefectKind;

pub static RULE: Rule = Rule {
    id: "unread-field",
    category: Category::Ineffective,
    severity: Severity::Warning,
    traits: Traits::USUAL,
    summary: "A custom resource has a scheduling field that its operator does not read, or cannot.",
    details: "
The key is misspelt, or is a pod's field in a place where this operator does not look for it. The
API server refuses the resource or drops the field, so it reaches no pod. It is a warning because
the definition that your cluster has is not seen, and a newer operator may take the field.
Only keys that place or size pods are held to this. In a kind that is not known, it takes a key that
is one slip from a pod's field and holds such a block, or a slip within `resources`, such as `512MB`.
",
    bad: Example::Manifest(
        "
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: orders}
spec:
  nodeSelector: {kubernetes.io/arch: amd64}
",
    ),
    good: Example::Manifest(
        "
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: orders}
spec:
  affinity:
    nodeSelector: {kubernetes.io/arch: amd64}
",
    ),
    check: Check::Defect(DefectKind::UnreadField),
};
