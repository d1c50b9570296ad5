use super::prelude::*;
use crate::explanation::spelling::nearest;
use crate::rules::RuleContext;

pub static RULE: Rule = Rule {
    id: "missing-storage-class",
    category: Category::Pending,
    severity: Severity::Warning,
    traits: Traits::USUAL,
    summary: "A custom resource names a StorageClass that the cluster lacks.",
    details: "
Its operator makes claims of that class, which get no volume, so each new pod stays Pending. It is a
warning because those claims are not simulated: pods that have their volumes go on running. Quiet
unless the cluster's StorageClasses were dumped, and for a class that some PersistentVolume has.
",
    bad: Example::Manifest(
        "
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: orders}
spec: {instances: 1, storage: {size: 1Gi, storageClass: standrd}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: standard, uid: a1}
provisioner: disk.example.com
",
    ),
    good: Example::Manifest(
        "
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: orders}
spec: {instances: 1, storage: {size: 1Gi, storageClass: standard}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: standard, uid: a1}
provisioner: disk.example.com
",
    ),
    check: Check::Input(check),
};

fn check(context: &RuleContext<'_>) -> Vec<Finding> {
    let inventory = &context.project.admission.inventory;
    if !inventory.shows_all("StorageClass") {
        return Vec::new();
    }
    let classes = &inventory.storage_classes;
    let is_of_a_volume = |name| {
        let mut volumes = inventory.volumes.values();
        volumes.any(|volume| volume.traits.class.is_some_and(|class| class.item == name))
    };

    let mut findings = Vec::new();
    let resources = context.project.custom_resources.iter();
    for resource in resources.filter(|resource| !resource.meta.is_live()) {
        for &class in &resource.storage_classes {
            if classes.contains_key(&class.item) || is_of_a_volume(class.item) {
                continue;
            }
            let help = match nearest(&class, classes.keys().copied()) {
                Some(meant) => format!("did you mean {meant}?"),
                None => format!("create it, or name one of {}", text::list(classes.keys(), 5)),
            };
            let id = resource.meta.id;
            let predicate = format!(
                "asks for StorageClass {class}, which does not exist, so a new pod of it would get \
                 no volume"
            );
            let finding = Finding::new(&RULE, Message::Predicate(id, predicate))
                .mark(class.span, "no such StorageClass")
                .help(help);
            findings.push(Finding { subject: Some(id), object: resource.meta.span, ..finding });
        }
    }
    findings
}
