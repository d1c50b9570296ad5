# The custom resources that are built in, in the form of `custom-resources` in docs/reference/operators.md.
# `operator` names the rules that a row cannot say, which are in operators.rs. The other keys that
# only these rows have are explained in row.rs and containers.rs.

- {group: argoproj.io, kind: Rollout, template: spec.template, replicas: spec.replicas}
- {group: apps.openshift.io, kind: DeploymentConfig, template: spec.template, replicas: spec.replicas}
- {group: apps.kruise.io, kind: CloneSet, template: spec.template, replicas: spec.replicas}
- {group: apps.kruise.io, kind: StatefulSet, template: spec.template, replicas: spec.replicas}
- {group: apps.kruise.io, kind: DaemonSet, template: spec.template}
- {group: apps.kruise.io, kind: BroadcastJob, template: spec.template}
- group: keda.sh
  kind: ScaledJob
  template: spec.jobTargetRef.template
  replicas: [spec.jobTargetRef.parallelism, "1"]
  at-most: spec.jobTargetRef.completions
  times: spec.minReplicaCount
  selector: {scaledjob.keda.sh/name: "{name}"}

# Prometheus Operator. The size of config-reloader is a flag of the operator, so only running pods show it.
- &prometheus
  group: monitoring.coreos.com
  kind: Prometheus
  operator: Prometheus
  when: metadata
  replicas: [spec.replicas, "1"]
  times: spec.shards
  container: prometheus
  labels: spec.podMetadata.labels
  nodeSelector: spec.nodeSelector
  affinity: spec.affinity
  tolerations: spec.tolerations
  topologySpreadConstraints: spec.topologySpreadConstraints
  resources: spec.resources
  containers: spec.containers
  initContainers: spec.initContainers
  priorityClassName: spec.priorityClassName
  schedulerName: spec.schedulerName
  hostNetwork: spec.hostNetwork
  sidecars: [{name: thanos-sidecar, when: spec.thanos, resources: spec.thanos.resources}]
  owner: prometheus-{name}
  selector: {prometheus: "{name}", app.kubernetes.io/name: prometheus}
  pod-labels:
    app.kubernetes.io/instance: "{name}"
    app.kubernetes.io/managed-by: prometheus-operator
    operator.prometheus.io/name: "{name}"
- <<: *prometheus
  kind: Alertmanager
  operator: null
  times: []
  sidecars: []
  default-requests: {memory: 200Mi}
  defaults-apply: always
  container: alertmanager
  owner: alertmanager-{name}
  selector: {alertmanager: "{name}", app.kubernetes.io/name: alertmanager}
  pod-labels: &instance {app.kubernetes.io/instance: "{name}", app.kubernetes.io/managed-by: prometheus-operator}
- <<: *prometheus
  kind: ThanosRuler
  operator: null
  times: []
  sidecars: []
  hostNetwork: []
  default-requests: {memory: 200Mi}
  defaults-apply: always
  container: thanos-ruler
  owner: thanos-ruler-{name}
  selector: {thanos-ruler: "{name}", app.kubernetes.io/name: thanos-ruler}
  pod-labels: *instance

# CloudNativePG
- group: postgresql.cnpg.io
  kind: Cluster
  operator: CloudNativePg
  settings: [spec.affinity.enablePodAntiAffinity, spec.affinity.podAntiAffinityType, spec.affinity.topologyKey]
  when: spec
  replicas: [spec.instances, "1"]
  suspend: metadata.annotations[cnpg.io/hibernation]=on
  container: postgres
  labels: spec.inheritedMetadata.labels
  nodeSelector: spec.affinity.nodeSelector
  nodeAffinity: spec.affinity.nodeAffinity
  podAffinity: spec.affinity.additionalPodAffinity
  podAntiAffinity: spec.affinity.additionalPodAntiAffinity
  tolerations: spec.affinity.tolerations
  topologySpreadConstraints: spec.topologySpreadConstraints
  resources: spec.resources
  priorityClassName: spec.priorityClassName
  schedulerName: spec.schedulerName
  selector: {cnpg.io/cluster: "{name}", cnpg.io/podRole: instance}
  default-labels:
    app.kubernetes.io/name: postgresql
    app.kubernetes.io/instance: "{name}"
    app.kubernetes.io/component: database
    app.kubernetes.io/managed-by: cloudnative-pg
- group: postgresql.cnpg.io
  kind: Pooler
  when: spec
  template: spec.template
  replicas: [spec.instances, "1"]
  container: pgbouncer
  owner: "{name}"
  selector: {cnpg.io/poolerName: "{name}"}
  pod-labels: {cnpg.io/podRole: pooler, cnpg.io/cluster: "{spec.cluster.name}"}
  default-labels:
    app.kubernetes.io/name: postgresql
    app.kubernetes.io/instance: "{spec.cluster.name}"
    app.kubernetes.io/component: pooler
    app.kubernetes.io/managed-by: cloudnative-pg

# Strimzi
- group: kafka.strimzi.io
  kind: Kafka
  operator: StrimziKafka
  settings: spec.kafka.rack.topologyKey
  name: kafka
  when: spec.kafka
  replicas: [spec.kafka.replicas, "0"]
  # With node pools, this part is only their defaults.
  suspend: metadata.annotations[strimzi.io/node-pools]=enabled
  container: kafka
  labels: spec.kafka.template.pod.metadata.labels
  affinity: spec.kafka.template.pod.affinity
  tolerations: spec.kafka.template.pod.tolerations
  topologySpreadConstraints: spec.kafka.template.pod.topologySpreadConstraints
  priorityClassName: spec.kafka.template.pod.priorityClassName
  schedulerName: spec.kafka.template.pod.schedulerName
  resources: spec.kafka.resources
  owner: "{name}-kafka"
  selector: {strimzi.io/name: "{name}-kafka"}
  pod-labels: &strimzi
    strimzi.io/cluster: "{name}"
    strimzi.io/kind: Kafka
    strimzi.io/component-type: "{group}"
    app.kubernetes.io/name: "{group}"
    app.kubernetes.io/instance: "{name}"
    app.kubernetes.io/managed-by: strimzi-cluster-operator
  default-labels: {strimzi.io/broker-role: "true"}
- group: kafka.strimzi.io
  kind: Kafka
  name: zookeeper
  when: spec.zookeeper
  replicas: spec.zookeeper.replicas
  container: zookeeper
  labels: [spec.zookeeper.template.pod.metadata.labels, metadata.labels]
  affinity: spec.zookeeper.template.pod.affinity
  tolerations: spec.zookeeper.template.pod.tolerations
  topologySpreadConstraints: spec.zookeeper.template.pod.topologySpreadConstraints
  priorityClassName: spec.zookeeper.template.pod.priorityClassName
  schedulerName: spec.zookeeper.template.pod.schedulerName
  resources: spec.zookeeper.resources
  owner: "{name}-zookeeper"
  selector: {strimzi.io/name: "{name}-zookeeper"}
  pod-labels: *strimzi
- group: kafka.strimzi.io
  kind: Kafka
  name: entity-operator
  when: [spec.entityOperator.topicOperator, spec.entityOperator.userOperator]
  replicas: "1"
  labels: [spec.entityOperator.template.pod.metadata.labels, metadata.labels]
  affinity: spec.entityOperator.template.pod.affinity
  tolerations: spec.entityOperator.template.pod.tolerations
  topologySpreadConstraints: spec.entityOperator.template.pod.topologySpreadConstraints
  priorityClassName: spec.entityOperator.template.pod.priorityClassName
  schedulerName: spec.entityOperator.template.pod.schedulerName
  sidecars:
    - {name: topic-operator, when: spec.entityOperator.topicOperator, resources: spec.entityOperator.topicOperator.resources}
    - {name: user-operator, when: spec.entityOperator.userOperator, resources: spec.entityOperator.userOperator.resources}
  owner: "{name}-entity-operator"
  selector: {strimzi.io/name: "{name}-entity-operator"}
  pod-labels: *strimzi
- group: kafka.strimzi.io
  kind: Kafka
  name: cruise-control
  when: spec.cruiseControl
  replicas: "1"
  container: cruise-control
  labels: [spec.cruiseControl.template.pod.metadata.labels, metadata.labels]
  affinity: spec.cruiseControl.template.pod.affinity
  tolerations: spec.cruiseControl.template.pod.tolerations
  topologySpreadConstraints: spec.cruiseControl.template.pod.topologySpreadConstraints
  priorityClassName: spec.cruiseControl.template.pod.priorityClassName
  schedulerName: spec.cruiseControl.template.pod.schedulerName
  resources: spec.cruiseControl.resources
  owner: "{name}-cruise-control"
  selector: {strimzi.io/name: "{name}-cruise-control"}
  pod-labels: *strimzi
- group: kafka.strimzi.io
  kind: Kafka
  name: kafka-exporter
  when: spec.kafkaExporter
  replicas: "1"
  container: "{name}-kafka-exporter"
  labels: [spec.kafkaExporter.template.pod.metadata.labels, metadata.labels]
  affinity: spec.kafkaExporter.template.pod.affinity
  tolerations: spec.kafkaExporter.template.pod.tolerations
  topologySpreadConstraints: spec.kafkaExporter.template.pod.topologySpreadConstraints
  priorityClassName: spec.kafkaExporter.template.pod.priorityClassName
  schedulerName: spec.kafkaExporter.template.pod.schedulerName
  resources: spec.kafkaExporter.resources
  owner: "{name}-kafka-exporter"
  selector: {strimzi.io/name: "{name}-kafka-exporter"}
  pod-labels: *strimzi
- group: kafka.strimzi.io
  kind: KafkaNodePool
  operator: StrimziNodePool
  when: spec
  replicas: spec.replicas
  container: kafka
  labels: [spec.template.pod.metadata.labels, metadata.labels]
  affinity: spec.template.pod.affinity
  tolerations: spec.template.pod.tolerations
  topologySpreadConstraints: spec.template.pod.topologySpreadConstraints
  priorityClassName: spec.template.pod.priorityClassName
  schedulerName: spec.template.pod.schedulerName
  resources: spec.resources
  owner: "{metadata.labels[strimzi.io/cluster]}-{name}"
  selector: {strimzi.io/pool-name: "{name}", strimzi.io/cluster: "{metadata.labels[strimzi.io/cluster]}"}
  pod-labels:
    strimzi.io/name: "{metadata.labels[strimzi.io/cluster]}-kafka"
    strimzi.io/kind: Kafka
    strimzi.io/component-type: kafka
    app.kubernetes.io/name: kafka
    app.kubernetes.io/instance: "{metadata.labels[strimzi.io/cluster]}"
    app.kubernetes.io/managed-by: strimzi-cluster-operator
  flag-labels: {strimzi.io/broker-role: spec.roles=broker, strimzi.io/controller-role: spec.roles=controller}

# Elastic Cloud on Kubernetes
- group: elasticsearch.k8s.elastic.co
  kind: Elasticsearch
  operator: Elasticsearch
  settings: spec.nodeSets[*].zoneAwareness.topologyKey
  name: spec.nodeSets[*].name
  when: spec.nodeSets[*]
  template: spec.nodeSets[*].podTemplate
  replicas: ["spec.nodeSets[*].count", "0"]
  container: elasticsearch
  resources: spec.nodeSets[*].resources
  resources-win: true
  default-requests: {memory: 2Gi}
  default-limits: {memory: 2Gi}
  owner: "{name}-es-{group}"
  selector: {elasticsearch.k8s.elastic.co/statefulset-name: "{name}-es-{group}"}
  pod-labels: {elasticsearch.k8s.elastic.co/cluster-name: "{name}", common.k8s.elastic.co/type: elasticsearch}
- group: kibana.k8s.elastic.co
  kind: Kibana
  when: spec
  template: spec.podTemplate
  replicas: [spec.count, "0"]
  container: kibana
  resources: spec.resources
  resources-win: true
  default-requests: {memory: 2Gi}
  default-limits: {memory: 2Gi}
  owner: "{name}-kb"
  selector: {kibana.k8s.elastic.co/name: "{name}"}
  pod-labels: {common.k8s.elastic.co/type: kibana}

# Knative. A service that has scaled to zero must still be able to start one pod.
- group: serving.knative.dev
  kind: Service
  operator: Knative
  template: spec.template
  replicas:
    - spec.template.metadata.annotations[autoscaling.knative.dev/min-scale]
    - spec.template.metadata.annotations[autoscaling.knative.dev/minScale]
  at-least: "1"
  selector: {serving.knative.dev/service: "{name}"}

# RabbitMQ Cluster Operator
- group: rabbitmq.com
  kind: RabbitmqCluster
  operator: RabbitMq
  when: metadata
  template: spec.override.statefulSet.spec.template
  replicas: [spec.override.statefulSet.spec.replicas, spec.replicas, "1"]
  container: rabbitmq
  default-requests: {cpu: "1", memory: 2Gi}
  default-limits: {cpu: "2", memory: 2Gi}
  defaults-apply: if-absent
  affinity: spec.affinity
  tolerations: spec.tolerations
  resources: spec.resources
  owner: "{name}-server"
  selector: {app.kubernetes.io/name: "{name}", app.kubernetes.io/component: rabbitmq}
  pod-labels: {app.kubernetes.io/part-of: rabbitmq}

# KubeRay. The cluster of a job or a service gets a generated name that starts with its own.
- group: ray.io
  kind: RayCluster
  name: headgroup
  template: spec.headGroupSpec.template
  replicas: "1"
  suspend: spec.suspend
  sidecars:
    - &autoscaler
      name: autoscaler
      when: spec.enableInTreeAutoscaling=true
      resources: spec.autoscalerOptions.resources
      default-requests: {cpu: 500m, memory: 512Mi}
      default-limits: {cpu: 500m, memory: 512Mi}
      defaults-apply: if-absent
  selector: &ray {ray.io/cluster: "{name}", ray.io/group: "{group}"}
  pod-labels: &head {ray.io/node-type: head, ray.io/is-ray-node: "yes"}
- group: ray.io
  kind: RayCluster
  name: spec.workerGroupSpecs[*].groupName
  template: spec.workerGroupSpecs[*].template
  replicas: ["spec.workerGroupSpecs[*].replicas", "0"]
  at-least: spec.workerGroupSpecs[*].minReplicas
  at-most: spec.workerGroupSpecs[*].maxReplicas
  times: spec.workerGroupSpecs[*].numOfHosts
  suspend: [spec.suspend, "spec.workerGroupSpecs[*].suspend"]
  selector: *ray
  pod-labels: &worker {ray.io/node-type: worker, ray.io/is-ray-node: "yes"}
- group: ray.io
  kind: RayJob
  name: headgroup
  template: spec.rayClusterSpec.headGroupSpec.template
  replicas: "1"
  suspend: spec.suspend
  sidecars:
    - <<: *autoscaler
      when: spec.rayClusterSpec.enableInTreeAutoscaling=true
      resources: spec.rayClusterSpec.autoscalerOptions.resources
    - name: ray-job-submitter
      when: spec.submissionMode=SidecarMode
      default-requests: &submitterRequests {cpu: 500m, memory: 200Mi}
      default-limits: &submitterLimits {cpu: "1", memory: 1Gi}
  selector: &generated {ray.io/cluster: "{name}-*", ray.io/group: "{group}"}
  pod-labels: *head
- group: ray.io
  kind: RayJob
  name: spec.rayClusterSpec.workerGroupSpecs[*].groupName
  template: spec.rayClusterSpec.workerGroupSpecs[*].template
  replicas: ["spec.rayClusterSpec.workerGroupSpecs[*].replicas", "0"]
  at-least: spec.rayClusterSpec.workerGroupSpecs[*].minReplicas
  at-most: spec.rayClusterSpec.workerGroupSpecs[*].maxReplicas
  times: spec.rayClusterSpec.workerGroupSpecs[*].numOfHosts
  suspend: [spec.suspend, "spec.rayClusterSpec.workerGroupSpecs[*].suspend"]
  selector: *generated
  pod-labels: *worker
- &submitter
  group: ray.io
  kind: RayJob
  name: submitter
  template: spec.submitterPodTemplate
  unless: [spec.submissionMode=HTTPMode, spec.submissionMode=InteractiveMode, spec.submissionMode=SidecarMode]
  replicas: "1"
  suspend: spec.suspend
  selector: {batch.kubernetes.io/job-name: "{name}"}
- <<: *submitter
  when: [spec.rayClusterSpec, spec.clusterSelector]
  unless:
    - spec.submitterPodTemplate
    - spec.submissionMode=HTTPMode
    - spec.submissionMode=InteractiveMode
    - spec.submissionMode=SidecarMode
  container: ray-job-submitter
  default-requests: *submitterRequests
  default-limits: *submitterLimits
- group: ray.io
  kind: RayService
  name: headgroup
  template: spec.rayClusterConfig.headGroupSpec.template
  replicas: "1"
  suspend: spec.suspend
  sidecars:
    - <<: *autoscaler
      when: spec.rayClusterConfig.enableInTreeAutoscaling=true
      resources: spec.rayClusterConfig.autoscalerOptions.resources
  selector: *generated
  pod-labels: *head
- group: ray.io
  kind: RayService
  name: spec.rayClusterConfig.workerGroupSpecs[*].groupName
  template: spec.rayClusterConfig.workerGroupSpecs[*].template
  replicas: ["spec.rayClusterConfig.workerGroupSpecs[*].replicas", "0"]
  at-least: spec.rayClusterConfig.workerGroupSpecs[*].minReplicas
  at-most: spec.rayClusterConfig.workerGroupSpecs[*].maxReplicas
  times: spec.rayClusterConfig.workerGroupSpecs[*].numOfHosts
  suspend: [spec.suspend, "spec.rayClusterConfig.workerGroupSpecs[*].suspend"]
  selector: *generated
  pod-labels: *worker

# JobSet and LeaderWorkerSet
- group: jobset.x-k8s.io
  kind: JobSet
  operator: JobSet
  name: spec.replicatedJobs[*].name
  template: spec.replicatedJobs[*].template.spec.template
  replicas: ["spec.replicatedJobs[*].replicas", "1"]
  times: spec.replicatedJobs[*].template.spec.parallelism
  suspend: spec.suspend
  owner: "{name}-{group}-*"
  selector: {jobset.sigs.k8s.io/jobset-name: "{name}", jobset.sigs.k8s.io/replicatedjob-name: "{group}"}
- group: batch.volcano.sh
  kind: Job
  operator: Volcano
  template: spec.tasks[*].template
  replicas: ["spec.tasks[*].replicas", "0"]
  priorityClassName: spec.priorityClassName
  selector: {volcano.sh/job-name: "{name}", volcano.sh/task-spec: "{group}"}
- group: leaderworkerset.x-k8s.io
  kind: LeaderWorkerSet
  operator: LeaderWorkerSetLeaders
  name: leader
  template: [spec.leaderWorkerTemplate.leaderTemplate, spec.leaderWorkerTemplate.workerTemplate]
  replicas: [spec.replicas, "1"]
  owner: "{name}"
  selector: {leaderworkerset.sigs.k8s.io/name: "{name}", leaderworkerset.sigs.k8s.io/worker-index: "0"}
- group: leaderworkerset.x-k8s.io
  kind: LeaderWorkerSet
  operator: LeaderWorkerSetWorkers
  name: workers
  template: spec.leaderWorkerTemplate.workerTemplate
  replicas: [spec.replicas, "1"]
  selector: {leaderworkerset.sigs.k8s.io/name: "{name}"}

# Kubeflow's training operator
- &training
  group: kubeflow.org
  kind: PyTorchJob
  template: spec.pytorchReplicaSpecs[*].template
  replicas: ["spec.pytorchReplicaSpecs[*].replicas", "1"]
  suspend: spec.runPolicy.suspend
  selector: {training.kubeflow.org/job-name: "{name}", training.kubeflow.org/replica-type: "{group}"}
- <<: *training
  kind: TFJob
  template: spec.tfReplicaSpecs[*].template
  replicas: ["spec.tfReplicaSpecs[*].replicas", "1"]
- <<: *training
  kind: XGBoostJob
  template: spec.xgbReplicaSpecs[*].template
  replicas: ["spec.xgbReplicaSpecs[*].replicas", "1"]
- <<: *training
  kind: MPIJob
  name: launcher
  template: spec.mpiReplicaSpecs.Launcher.template
  replicas: [spec.mpiReplicaSpecs.Launcher.replicas, "1"]
  owner: "{name}-launcher"
- <<: *training
  kind: MPIJob
  name: worker
  template: spec.mpiReplicaSpecs.Worker.template
  replicas: [spec.mpiReplicaSpecs.Worker.replicas, "0"]
- <<: *training
  kind: PaddleJob
  template: spec.paddleReplicaSpecs[*].template
  replicas: ["spec.paddleReplicaSpecs[*].replicas", "1"]
- <<: *training
  kind: JAXJob
  template: spec.jaxReplicaSpecs[*].template
  replicas: ["spec.jaxReplicaSpecs[*].replicas", "1"]

# Argo Workflows: one pod for each template that runs a container. The size of `wait` is a setting of the controller.
- &workflow
  group: argoproj.io
  kind: Workflow
  operator: ArgoWorkflow
  is-batch: true
  replicas: "1"
  name: spec.templates[*].name
  when: ["spec.templates[*].container", "spec.templates[*].script", "spec.templates[*].containerSet", "spec.templates[*].data"]
  nodeSelector: ["spec.templates[*].nodeSelector", spec.nodeSelector]
  affinity: ["spec.templates[*].affinity", spec.affinity]
  tolerations: ["spec.templates[*].tolerations", spec.tolerations]
  schedulerName: ["spec.templates[*].schedulerName", spec.schedulerName]
  priorityClassName: ["spec.templates[*].priorityClassName", spec.podPriorityClassName]
  hostNetwork: spec.hostNetwork
  labels: ["spec.templates[*].metadata.labels", spec.podMetadata.labels]
  resources: ["spec.templates[*].container.resources", "spec.templates[*].script.resources"]
  containers: ["spec.templates[*].containerSet.containers", "spec.templates[*].sidecars"]
  initContainers: spec.templates[*].initContainers
- {<<: *workflow, kind: WorkflowTemplate}
- {<<: *workflow, kind: ClusterWorkflowTemplate}
- <<: *workflow
  kind: CronWorkflow
  suspend: spec.suspend
  name: spec.workflowSpec.templates[*].name
  when: ["spec.workflowSpec.templates[*].container", "spec.workflowSpec.templates[*].script", "spec.workflowSpec.templates[*].containerSet", "spec.workflowSpec.templates[*].data"]
  nodeSelector: ["spec.workflowSpec.templates[*].nodeSelector", spec.workflowSpec.nodeSelector]
  affinity: ["spec.workflowSpec.templates[*].affinity", spec.workflowSpec.affinity]
  tolerations: ["spec.workflowSpec.templates[*].tolerations", spec.workflowSpec.tolerations]
  schedulerName: ["spec.workflowSpec.templates[*].schedulerName", spec.workflowSpec.schedulerName]
  priorityClassName: ["spec.workflowSpec.templates[*].priorityClassName", spec.workflowSpec.podPriorityClassName]
  hostNetwork: spec.workflowSpec.hostNetwork
  labels: ["spec.workflowSpec.templates[*].metadata.labels", spec.workflowSpec.podMetadata.labels]
  resources: ["spec.workflowSpec.templates[*].container.resources", "spec.workflowSpec.templates[*].script.resources"]
  containers: ["spec.workflowSpec.templates[*].containerSet.containers", "spec.workflowSpec.templates[*].sidecars"]
  initContainers: spec.workflowSpec.templates[*].initContainers

# Kubeflow's Spark operator. Sizes and the count of executors are in spark.rs.
- &spark
  group: sparkoperator.k8s.io
  kind: SparkApplication
  operator: Spark
  is-batch: true
  replicas: "1"
  suspend: spec.suspend
  selector: {sparkoperator.k8s.io/app-name: "{name}", spark-role: "{group}"}
  name: driver
  when: spec
  template: spec.driver.template
  labels: [spec.driver.labels, metadata.labels]
  nodeSelector: [spec.driver.nodeSelector, spec.nodeSelector]
  affinity: spec.driver.affinity
  tolerations: spec.driver.tolerations
  schedulerName: [spec.batchScheduler, spec.driver.schedulerName]
  priorityClassName: spec.driver.priorityClassName
  containers: spec.driver.sidecars
  initContainers: spec.driver.initContainers
- <<: *spark
  name: executor
  when: spec
  template: spec.executor.template
  labels: [spec.executor.labels, metadata.labels]
  nodeSelector: [spec.executor.nodeSelector, spec.nodeSelector]
  affinity: spec.executor.affinity
  tolerations: spec.executor.tolerations
  schedulerName: [spec.batchScheduler, spec.executor.schedulerName]
  priorityClassName: spec.executor.priorityClassName
  containers: spec.executor.sidecars
  initContainers: spec.executor.initContainers
- <<: *spark
  kind: ScheduledSparkApplication
  selector: {sparkoperator.k8s.io/scheduled-app-name: "{name}", spark-role: "{group}"}
  name: driver
  when: spec.template
  template: spec.template.driver.template
  labels: [spec.template.driver.labels, metadata.labels]
  nodeSelector: [spec.template.driver.nodeSelector, spec.template.nodeSelector]
  affinity: spec.template.driver.affinity
  tolerations: spec.template.driver.tolerations
  schedulerName: [spec.template.batchScheduler, spec.template.driver.schedulerName]
  priorityClassName: spec.template.driver.priorityClassName
  containers: spec.template.driver.sidecars
  initContainers: spec.template.driver.initContainers
- <<: *spark
  kind: ScheduledSparkApplication
  selector: {sparkoperator.k8s.io/scheduled-app-name: "{name}", spark-role: "{group}"}
  name: executor
  when: spec.template
  template: spec.template.executor.template
  labels: [spec.template.executor.labels, metadata.labels]
  nodeSelector: [spec.template.executor.nodeSelector, spec.template.nodeSelector]
  affinity: spec.template.executor.affinity
  tolerations: spec.template.executor.tolerations
  schedulerName: [spec.template.batchScheduler, spec.template.executor.schedulerName]
  priorityClassName: spec.template.executor.priorityClassName
  containers: spec.template.executor.sidecars
  initContainers: spec.template.executor.initContainers
