# The custom resources that are built in, in the form of `custom-resources` in docs/operators.md.
# `operator` names the rules that a row cannot say, which are in operators.rs.

- {group: argoproj.io, kind: Rollout, template: spec.template, replicas: spec.replicas}
- {group: apps.openshift.io, kind: DeploymentConfig, template: spec.template, replicas: spec.replicas}
- {group: apps.kruise.io, kind: CloneSet, template: spec.template, replicas: spec.replicas}
- {group: apps.kruise.io, kind: StatefulSet, template: spec.template, replicas: spec.replicas}
- {group: apps.kruise.io, kind: DaemonSet, template: spec.template}
- {group: apps.kruise.io, kind: BroadcastJob, template: spec.template}
- {group: keda.sh, kind: ScaledJob, template: spec.jobTargetRef.template, replicas: spec.jobTargetRef.parallelism}

# Prometheus Operator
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
  owner: prometheus-{name}
  selector: {prometheus: "{name}", app.kubernetes.io/name: prometheus}
  pod-labels:
    app.kubernetes.io/instance: "{name}"
    app.kubernetes.io/managed-by: prometheus-operator
    operator.prometheus.io/name: "{name}"
- <<: *prometheus
  kind: Alertmanager
  container: alertmanager
  owner: alertmanager-{name}
  selector: {alertmanager: "{name}", app.kubernetes.io/name: alertmanager}
  pod-labels: &instance {app.kubernetes.io/instance: "{name}", app.kubernetes.io/managed-by: prometheus-operator}
- <<: *prometheus
  kind: ThanosRuler
  container: thanos-ruler
  owner: thanos-ruler-{name}
  selector: {thanos-ruler: "{name}", app.kubernetes.io/name: thanos-ruler}
  pod-labels: *instance

# CloudNativePG
- group: postgresql.cnpg.io
  kind: Cluster
  operator: CloudNativePg
  when: spec
  replicas: [spec.instances, "1"]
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
- group: postgresql.cnpg.io
  kind: Pooler
  when: spec
  template: spec.template
  replicas: [spec.instances, "1"]
  container: pgbouncer
  owner: "{name}"
  selector: {cnpg.io/poolerName: "{name}"}
  pod-labels: {cnpg.io/podRole: pooler}

# Strimzi
- group: kafka.strimzi.io
  kind: Kafka
  operator: StrimziKafka
  name: kafka
  when: spec.kafka
  replicas: [spec.kafka.replicas, "0"]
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
  pod-labels: &strimzi {strimzi.io/cluster: "{name}", strimzi.io/kind: Kafka, app.kubernetes.io/name: "{group}"}
- group: kafka.strimzi.io
  kind: Kafka
  name: zookeeper
  when: spec.zookeeper
  replicas: spec.zookeeper.replicas
  container: zookeeper
  labels: spec.zookeeper.template.pod.metadata.labels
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
  container: topic-operator
  labels: spec.entityOperator.template.pod.metadata.labels
  affinity: spec.entityOperator.template.pod.affinity
  tolerations: spec.entityOperator.template.pod.tolerations
  priorityClassName: spec.entityOperator.template.pod.priorityClassName
  schedulerName: spec.entityOperator.template.pod.schedulerName
  resources: [spec.entityOperator.topicOperator.resources, spec.entityOperator.userOperator.resources]
  owner: "{name}-entity-operator"
  selector: {strimzi.io/name: "{name}-entity-operator"}
  pod-labels: *strimzi
- group: kafka.strimzi.io
  kind: KafkaNodePool
  operator: StrimziNodePool
  when: spec
  replicas: spec.replicas
  container: kafka
  labels: spec.template.pod.metadata.labels
  affinity: spec.template.pod.affinity
  tolerations: spec.template.pod.tolerations
  topologySpreadConstraints: spec.template.pod.topologySpreadConstraints
  priorityClassName: spec.template.pod.priorityClassName
  schedulerName: spec.template.pod.schedulerName
  resources: spec.resources
  selector: {strimzi.io/pool-name: "{name}"}
  pod-labels: {strimzi.io/kind: Kafka, app.kubernetes.io/name: kafka}

# Elastic Cloud on Kubernetes
- group: elasticsearch.k8s.elastic.co
  kind: Elasticsearch
  name: spec.nodeSets[*].name
  when: spec.nodeSets[*]
  template: spec.nodeSets[*].podTemplate
  replicas: ["spec.nodeSets[*].count", "0"]
  container: elasticsearch
  default-requests: {memory: 2Gi}
  owner: "{name}-es-{group}"
  selector: {elasticsearch.k8s.elastic.co/statefulset-name: "{name}-es-{group}"}
  pod-labels: {elasticsearch.k8s.elastic.co/cluster-name: "{name}", common.k8s.elastic.co/type: elasticsearch}
- group: kibana.k8s.elastic.co
  kind: Kibana
  when: spec
  template: spec.podTemplate
  replicas: [spec.count, "0"]
  container: kibana
  # Newer releases ask for 2Gi. The smaller figure cannot cause a false error.
  default-requests: {memory: 1Gi}
  owner: "{name}-kb"
  selector: {kibana.k8s.elastic.co/name: "{name}"}
  pod-labels: {common.k8s.elastic.co/type: kibana}

# Knative. A service that has scaled to zero must still be able to start one pod.
- group: serving.knative.dev
  kind: Service
  template: spec.template
  replicas:
    - spec.template.metadata.annotations[autoscaling.knative.dev/min-scale]
    - spec.template.metadata.annotations[autoscaling.knative.dev/minScale]
  at-least: "1"
  selector: {serving.knative.dev/service: "{name}"}

# RabbitMQ Cluster Operator
- group: rabbitmq.com
  kind: RabbitmqCluster
  when: metadata
  template: spec.override.statefulSet.spec.template
  replicas: [spec.override.statefulSet.spec.replicas, spec.replicas, "1"]
  container: rabbitmq
  default-requests: {cpu: "1", memory: 2Gi}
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
  selector: &ray {ray.io/cluster: "{name}", ray.io/group: "{group}"}
  pod-labels: {ray.io/node-type: head}
- group: ray.io
  kind: RayCluster
  name: spec.workerGroupSpecs[*].groupName
  template: spec.workerGroupSpecs[*].template
  replicas: ["spec.workerGroupSpecs[*].replicas", "0"]
  at-least: spec.workerGroupSpecs[*].minReplicas
  times: spec.workerGroupSpecs[*].numOfHosts
  suspend: [spec.suspend, "spec.workerGroupSpecs[*].suspend"]
  selector: *ray
  pod-labels: {ray.io/node-type: worker}
- group: ray.io
  kind: RayJob
  name: headgroup
  template: spec.rayClusterSpec.headGroupSpec.template
  replicas: "1"
  suspend: spec.suspend
  selector: &generated {ray.io/cluster: "{name}-*", ray.io/group: "{group}"}
  pod-labels: {ray.io/node-type: head}
- group: ray.io
  kind: RayJob
  name: spec.rayClusterSpec.workerGroupSpecs[*].groupName
  template: spec.rayClusterSpec.workerGroupSpecs[*].template
  replicas: ["spec.rayClusterSpec.workerGroupSpecs[*].replicas", "0"]
  at-least: spec.rayClusterSpec.workerGroupSpecs[*].minReplicas
  times: spec.rayClusterSpec.workerGroupSpecs[*].numOfHosts
  suspend: [spec.suspend, "spec.rayClusterSpec.workerGroupSpecs[*].suspend"]
  selector: *generated
  pod-labels: {ray.io/node-type: worker}
- group: ray.io
  kind: RayJob
  name: submitter
  template: spec.submitterPodTemplate
  replicas: "1"
  suspend: spec.suspend
  selector: {batch.kubernetes.io/job-name: "{name}"}
- group: ray.io
  kind: RayService
  name: headgroup
  template: spec.rayClusterConfig.headGroupSpec.template
  replicas: "1"
  selector: *generated
  pod-labels: {ray.io/node-type: head}
- group: ray.io
  kind: RayService
  name: spec.rayClusterConfig.workerGroupSpecs[*].groupName
  template: spec.rayClusterConfig.workerGroupSpecs[*].template
  replicas: ["spec.rayClusterConfig.workerGroupSpecs[*].replicas", "0"]
  at-least: spec.rayClusterConfig.workerGroupSpecs[*].minReplicas
  times: spec.rayClusterConfig.workerGroupSpecs[*].numOfHosts
  selector: *generated
  pod-labels: {ray.io/node-type: worker}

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
- group: leaderworkerset.x-k8s.io
  kind: LeaderWorkerSet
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
  template: spec.mpiReplicaSpecs[*].template
  replicas: ["spec.mpiReplicaSpecs[*].replicas", "1"]
- <<: *training
  kind: PaddleJob
  template: spec.paddleReplicaSpecs[*].template
  replicas: ["spec.paddleReplicaSpecs[*].replicas", "1"]
- <<: *training
  kind: JAXJob
  template: spec.jaxReplicaSpecs[*].template
  replicas: ["spec.jaxReplicaSpecs[*].replicas", "1"]
