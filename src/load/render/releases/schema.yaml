# What Flux and Argo CD can be told, from their API types. A field that is not listed here makes its
# release doubtful.
#
#   applied   It is followed.
#   inert     It does not bear on pods.
#   updates   It changes how a live object is updated, which is not followed.
#   doubtful  It may change pods, and is not followed.
#
# A map lists the fields of an object or of a list's items. For a scalar it lists the values, up to
# any `=`.
HelmRelease:
  chart:
    metadata: inert
    spec:
      chart: applied
      version: applied
      sourceRef: &reference {apiVersion: inert, kind: applied, name: applied, namespace: applied}
      valuesFiles: applied
      valuesFile: doubtful
      ignoreMissingValuesFiles: applied
      interval: inert
      reconcileStrategy: inert
      verify: inert
  chartRef: *reference
  kubeConfig: &kubeConfig {secretRef: applied, configMapRef: applied}
  releaseName: applied
  targetNamespace: applied
  values: applied
  valuesFrom:
    kind: applied
    name: applied
    valuesKey: applied
    targetPath: applied
    literal: applied
    optional: inert
  commonMetadata: &commonMetadata {labels: applied, annotations: applied}
  postRenderers:
    kustomize:
      patches: &patches {patch: applied, target: applied}
      patchesStrategicMerge: applied
      patchesJson6902: *patches
      images: &images {name: applied, newName: applied, newTag: applied, digest: applied}
  postRenderStrategy: {combined: applied, separate: applied, nohooks: doubtful}
  install:
    disableHooks: applied
    crds: inert
    createNamespace: inert
    disableOpenAPIValidation: inert
    disableSchemaValidation: inert
    disableTakeOwnership: inert
    disableWait: inert
    disableWaitForJobs: inert
    remediation: inert
    replace: inert
    serverSideApply: inert
    skipCRDs: inert
    strategy: inert
    timeout: inert
  upgrade:
    disableHooks: applied
    force: updates
    preserveValues: doubtful
    chartNameChangeStrategy: inert
    cleanupOnFail: inert
    crds: inert
    disableOpenAPIValidation: inert
    disableSchemaValidation: inert
    disableTakeOwnership: inert
    disableWait: inert
    disableWaitForJobs: inert
    remediation: inert
    serverSideApply: {auto: inert, enabled: updates, disabled: updates}
    strategy: inert
    timeout: inert
  driftDetection: inert
  dependsOn: inert
  healthCheckExprs: inert
  interval: inert
  maxHistory: inert
  persistentClient: inert
  rollback: inert
  serviceAccountName: inert
  storageNamespace: inert
  suspend: inert
  test: inert
  timeout: inert
  uninstall: inert
  waitStrategy: inert

Kustomization:
  sourceRef: *reference
  path: applied
  kubeConfig: *kubeConfig
  targetNamespace: applied
  namePrefix: applied
  nameSuffix: applied
  commonMetadata: *commonMetadata
  components: applied
  ignoreMissingComponents: applied
  patches: *patches
  patchesStrategicMerge: applied
  patchesJson6902: *patches
  images: *images
  postBuild:
    substitute: applied
    substituteFrom: {kind: applied, name: applied, optional: inert}
    substituteStrategy: {WithVariables: applied, Always: applied}
  force: applied
  ignore: updates
  buildMetadata: inert
  decryption: inert
  deletionPolicy: inert
  dependsOn: inert
  healthCheckExprs: inert
  healthChecks: inert
  interval: inert
  prune: inert
  retryInterval: inert
  serviceAccountName: inert
  suspend: inert
  timeout: inert
  validation: inert
  wait: inert

Application:
  destination: {name: applied, server: applied, namespace: applied}
  source: &source
    repoURL: applied
    path: applied
    chart: applied
    targetRevision: applied
    ref: applied
    tagPrefix: inert
    name: inert
    # The release is named as unchecked.
    plugin: applied
    directory:
      recurse: applied
      include: applied
      exclude: applied
      disableExtensionFilter: doubtful
      # Each Jsonnet file is named as unchecked.
      jsonnet: applied
    helm:
      releaseName: applied
      namespace: applied
      valueFiles: applied
      ignoreMissingValueFiles: applied
      values: applied
      valuesObject: applied
      # Argo CD Image Updater writes `forcestring`.
      parameters: {name: applied, value: applied, forceString: applied, forcestring: applied}
      fileParameters: {name: applied, path: applied}
      kubeVersion: applied
      apiVersions: applied
      passCredentials: inert
      skipCrds: inert
      skipSchemaValidation: inert
      skipTests: inert
      version: inert
    kustomize:
      namespace: applied
      namePrefix: applied
      nameSuffix: applied
      images: applied
      replicas: {name: applied, count: applied}
      commonLabels: applied
      labelWithoutSelector: applied
      labelIncludeTemplates: applied
      commonAnnotations: applied
      commonAnnotationsEnvsubst: applied
      patches: {path: applied, patch: applied, target: applied, options: applied}
      components: applied
      ignoreMissingComponents: applied
      apiVersions: doubtful
      kubeVersion: doubtful
      forceCommonAnnotations: inert
      forceCommonLabels: inert
      version: inert
  sources: *source
  sourceHydrator: {drySource: *source, syncSource: inert, hydrateTo: inert}
  syncPolicy:
    automated: inert
    retry: inert
    managedNamespaceMetadata: {labels: inert, annotations: inert}
    syncOptions:
      Force: applied
      Replace: updates
      RespectIgnoreDifferences: updates
      ServerSideApply: inert
      ApplyOutOfSyncOnly: inert
      ClientSideApplyMigration: inert
      CreateNamespace: inert
      Delete: inert
      FailOnSharedResource: inert
      Prune: inert
      PruneLast: inert
      PrunePropagationPolicy: inert
      # Often written, though Argo CD has no such options.
      Retry: inert
      ServerSideDiff: inert
      SkipDryRunOnMissingResource: inert
      Validate: inert
  ignoreDifferences: inert
  info: inert
  project: inert
  revisionHistoryLimit: inert

ApplicationSet:
  generators: applied
  goTemplate: applied
  goTemplateOptions: applied
  # Each Application is held to its own list.
  template: applied
  templatePatch: applied
  applyNestedSelectors: inert
  ignoreApplicationDifferences: inert
  preservedFields: inert
  strategy: inert
  syncPolicy: inert

# An entry of a helmfile's `releases`. `path`, `patches` and `repository` are worked out.
HelmfileRelease:
  apiVersions: applied
  chart: applied
  condition: applied
  inherit: applied
  installed: applied
  installedTemplate: applied
  jsonPatches: applied
  kubeContext: applied
  kubeVersion: applied
  labels: applied
  missingFileHandler: applied
  name: applied
  namespace: applied
  patches: applied
  path: applied
  repository: applied
  secrets: applied
  set: applied
  setString: applied
  setTemplate: applied
  strategicMergePatches: applied
  values: applied
  valuesTemplate: applied
  version: applied
  force: updates
  reuseValues: updates
  dependencies: doubtful
  forceNamespace: doubtful
  postRenderer: doubtful
  transformers: doubtful
  atomic: inert
  cleanupOnFail: inert
  createNamespace: inert
  deleteTimeout: inert
  deleteWait: inert
  description: inert
  devel: inert
  disableOpenAPIValidation: inert
  disableValidation: inert
  disableValidationOnInstall: inert
  forceConflicts: inert
  historyMax: inert
  hooks: inert
  insecureSkipTLSVerify: inert
  keyring: inert
  needs: inert
  plainHttp: inert
  recreatePods: inert
  skipDeps: inert
  skipRefresh: inert
  skipSchemaValidation: inert
  suppressDiff: inert
  takeOwnership: inert
  timeout: inert
  verify: inert
  wait: inert
  waitForJobs: inert
  waitRetries: inert
