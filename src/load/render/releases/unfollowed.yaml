# Other kinds that deploy things. Each is named as unchecked, in these words.

- group: fluxcd.controlplane.io
  kind: ResourceSet
  why: a ResourceSet's templates are not filled in
  advice: pipe in `flux-operator build resourceset`
- group: templates.weave.works
  kind: GitOpsSet
  why: a GitOpsSet's generators are not run
  advice: pipe in what it makes
- group: helm.cattle.io
  kind: HelmChart
  why: &other its controller is not followed
  advice: &list list its chart under `charts`
- {group: addons.cluster.x-k8s.io, kind: HelmChartProxy, why: *other, advice: *list}
