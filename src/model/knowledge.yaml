# What is known of other systems. Adding a row needs no Rust. The first row that matches counts.
#
#   key, name   exact, or with one `*` for any text
#   agent       parts of the name of the pods that see to it; any one will do
#   means       a clause that says what it is, or what has happened
#   advice      what to do; {node} and {namespace} are filled in where they are known
#   source      where the fact can be checked

# `state` is set for a taint that reports how a node is. Tolerating such a taint is never the cure.
# The others say what a node is kept for. `per_node` means that the agent on each node lifts it.
# `for_daemons` is the advice for a DaemonSet, where such a node can run none.
taints:
  - key: node.kubernetes.io/unschedulable
    state: cordoned
    advice: it is cordoned; uncordon it when its maintenance is over
    source: &well-known kubernetes.io/docs/reference/labels-annotations-taints
  - key: node.kubernetes.io/unreachable
    state: down
    advice: its kubelet has stopped reporting; check the machine and its network
    source: *well-known
  - &shut-down
    key: node.kubernetes.io/out-of-service
    state: down
    advice: it is shut down; bring it back or replace it
    source: *well-known
  - {<<: *shut-down, key: node.cloudprovider.kubernetes.io/shutdown}
  - key: node.kubernetes.io/not-ready
    state: unhealthy
    advice: its kubelet is not ready; check the kubelet and the network plugin
    source: *well-known
  - key: node.kubernetes.io/memory-pressure
    state: unhealthy
    advice: it is short of memory; free some or replace it
    source: *well-known
  - key: node.kubernetes.io/disk-pressure
    state: unhealthy
    advice: its disk is nearly full, under the kubelet or under the container runtime; see which with df -h and df -i, and free or enlarge that
    source: *well-known
  - key: node.kubernetes.io/pid-pressure
    state: unhealthy
    advice: it is short of process ids; find the pod that leaks them
    source: *well-known
  - key: node.kubernetes.io/network-unavailable
    state: unhealthy
    advice: its network is not set up; check the network plugin and routes
    source: *well-known
  - key: node.cloudprovider.kubernetes.io/uninitialized
    state: starting
    agent: [cloud-controller, cloud-node-manager, cloud-provider, ccm, vsphere-cpi]
    advice: install or repair the cloud-controller-manager, or drop --cloud-provider=external from the kubelet
    source: *well-known
  - &cilium
    key: node.cilium.io/agent-not-ready
    state: starting
    agent: [cilium]
    per_node: true
    advice: the agent that removes this taint has not started; check its pod on that node
    source: docs.cilium.io/en/stable/installation/taints
  - {<<: *cilium, key: "*/cilium-agent-not-ready"}
  - {<<: *cilium, key: cni.istio.io/not-ready, agent: [istio-cni], source: istio.io/latest/docs/setup/additional-setup/cni}
  - {<<: *cilium, key: ebs.csi.aws.com/agent-not-ready, agent: [ebs-csi-node], source: &ebs github.com/kubernetes-sigs/aws-ebs-csi-driver}
  - {<<: *cilium, key: efs.csi.aws.com/agent-not-ready, agent: [efs-csi-node], source: &efs github.com/kubernetes-sigs/aws-efs-csi-driver}
  - {<<: *cilium, key: "*/agent-not-ready", agent: [], source: *ebs}
  - &joining
    key: karpenter.sh/unregistered
    state: starting
    advice: it has not finished joining; check the controller that created it
    source: &karpenter karpenter.sh/docs
  - {<<: *joining, key: node.cluster.x-k8s.io/uninitialized, source: &capi cluster-api.sigs.k8s.io}
  - &leaving
    key: ToBeDeletedByClusterAutoscaler
    state: leaving
    means: cluster-autoscaler is removing it
    advice: it is being removed; wait for its replacement
    source: &autoscaler github.com/kubernetes/autoscaler/blob/master/cluster-autoscaler/FAQ.md
  - {<<: *leaving, key: DeletionCandidateOfClusterAutoscaler, means: cluster-autoscaler is about to remove it}
  - {<<: *leaving, key: karpenter.sh/disrupted, means: Karpenter is removing it, source: *karpenter}
  - {<<: *leaving, key: karpenter.sh/disruption, means: Karpenter is removing it, source: *karpenter}
  - {<<: *leaving, key: aws-node-termination-handler/spot-itn, means: its spot instance is being reclaimed, source: &nth github.com/aws/aws-node-termination-handler}
  - {<<: *leaving, key: aws-node-termination-handler/*, means: its instance is about to be stopped, source: *nth}
  - {<<: *leaving, key: cloud.google.com/impending-node-termination, means: its instance is about to be stopped, source: &gke cloud.google.com/kubernetes-engine/docs}
  - {<<: *leaving, key: node.cluster.x-k8s.io/outdated-revision, means: Cluster API is replacing it, source: *capi}
  - {<<: *leaving, key: weave.works/kured-node-reboot, means: it is about to be rebooted, source: kured.dev/docs/configuration}
  - key: CriticalAddonsOnly
    means: the node is kept for the cluster's own add-ons
    advice: add a pool for ordinary workloads; tolerate CriticalAddonsOnly only for an add-on that the cluster needs
    source: &aks learn.microsoft.com/azure/aks/use-system-pools
  - key: eks.amazonaws.com/compute-type
    means: a Fargate node runs only the one pod that it was made for
    advice: add a Fargate profile that selects the pod and recreate the pod, or add EC2 nodes. CoreDNS must also lose its annotation eks.amazonaws.com/compute-type=ec2
    for_daemons: keep the DaemonSet off Fargate with a required node affinity of eks.amazonaws.com/compute-type NotIn [fargate]
    source: &eks docs.aws.amazon.com/eks/latest/userguide
  - key: virtual-kubelet.io/provider
    means: it is a virtual node, and runs only the pods that ask for it
    advice: add ordinary nodes; tolerate the taint only for a pod that is meant for that provider
    for_daemons: keep the DaemonSet off virtual nodes with a required node affinity of type NotIn [virtual-kubelet]
    source: virtual-kubelet.io/docs
  - key: kubernetes.io/arch
    means: GKE taints its Arm nodes, since most images are built for x86
    advice: if the image is built for arm64, tolerate kubernetes.io/arch=arm64:NoSchedule
    source: *gke

# Node labels that something other than the kubelet sets.
labels:
  - key: nvidia.com/gpu*
    means: NVIDIA's GPU operator or its feature discovery sets this label
    agent: [gpu-operator, gpu-feature-discovery, node-feature-discovery, nfd-worker]
    advice: check that the GPU operator and node-feature-discovery run, and that they find the GPU
    source: &nvidia docs.nvidia.com/datacenter/cloud-native/gpu-operator/latest
  - key: feature.node.kubernetes.io/*
    means: node-feature-discovery sets this label
    agent: [node-feature-discovery, nfd-worker, nfd-master]
    advice: install or repair node-feature-discovery, and check that a node has the feature
    source: kubernetes-sigs.github.io/node-feature-discovery
  - key: kubevirt.io/schedulable
    means: KubeVirt's virt-handler sets this label while it is healthy
    agent: [virt-handler]
    advice: check that virt-handler runs on the nodes
    source: &kubevirt kubevirt.io/user-guide
  - key: ingress-ready
    means: the ingress manifests for kind expect this label on the node whose ports are mapped
    advice: label that node with ingress-ready=true, or use the manifest that is made for your platform
    source: kind.sigs.k8s.io/docs/user/ingress
  - key: node-role.kubernetes.io/master
    means: kubeadm 1.24 replaced this label with node-role.kubernetes.io/control-plane, and a managed cluster has neither
    source: *well-known
  - key: node-role.kubernetes.io/worker
    means: a kubelet may not give itself a role label, so only an administrator or an installer sets it
    source: *well-known

# Extended resources. `advice` is for a node that lists none, `if_zero` for one that lists 0.
# `is_of_scheduler` means that a scheduler or its extender deals it out, and no node need list it.
# `replaced_by` is the present name of a resource that no node lists any more.
resources:
  - name: alpha.kubernetes.io/nvidia-gpu
    replaced_by: nvidia.com/gpu
    advice: Kubernetes dropped this name in 1.11; request nvidia.com/gpu, which NVIDIA's device plugin offers
    source: kubernetes.io/docs/tasks/manage-gpus/scheduling-gpus
  - &shares
    name: nvidia.com/gpumem*
    is_of_scheduler: true
    advice: no node lists this resource, since HAMi's scheduler deals it out; get its webhook working, or set schedulerName to hami-scheduler
    source: project-hami.io/docs
  - {<<: *shares, name: nvidia.com/gpucores}
  - name: topolvm.*/capacity
    is_of_scheduler: true
    advice: TopoLVM's webhook adds this request for its scheduler extender, and no node ever lists it. Configure kube-scheduler with the extender, and the resource as ignoredByScheduler; or use storage capacity tracking, and turn that webhook off
    source: github.com/topolvm/topolvm/tree/main/docs
  - name: nvidia.com/mig-*
    agent: [nvidia-device-plugin, mig-manager]
    advice: check that a GPU is partitioned with this MIG profile, and that the device plugin's strategy is `mixed`
    source: *nvidia
  - name: nvidia.com/*
    agent: [nvidia-device-plugin, nvidia-gpu-device-plugin, nvidia-driver, nvidia-container-toolkit]
    advice: add GPU nodes; on those that have a GPU, check that NVIDIA's device plugin runs and that the runtime is NVIDIA's. If the pod needs no GPU, drop the request
    source: *nvidia
  - name: devices.kubevirt.io/kvm
    agent: [virt-handler]
    advice: check that virt-handler runs on the nodes, and that they have /dev/kvm
    if_zero: the machines have no usable /dev/kvm; turn on (nested) virtualisation, or set useEmulation in the KubeVirt resource
    source: *kubevirt
  - name: devices.kubevirt.io/*
    agent: [virt-handler]
    advice: check that virt-handler runs on the nodes, and that the device's kernel module is loaded
    source: *kubevirt
  - name: vpc.amazonaws.com/pod-eni
    advice: set ENABLE_POD_ENI in the VPC CNI, and use instance types that support trunk interfaces
    source: *eks
  - name: vpc.amazonaws.com/PrivateIPv4Address
    advice: turn on Windows IP address management (enable-windows-ipam), or free addresses on the Windows nodes
    source: *eks
  - name: vpc.amazonaws.com/efa
    agent: [efa-k8s-device-plugin]
    advice: use nodes that were launched with EFA interfaces, and run the EFA device plugin on them
    source: *eks
  - name: management.workload.openshift.io/cores
    advice: the cluster partitions its cpus, and this node's kubelet is not configured for that; give the node the workload partitioning configuration
    source: docs.openshift.com
  - name: hugepages-*
    advice: reserve huge pages of this size on the nodes (vm.nr_hugepages), and restart their kubelets
    source: kubernetes.io/docs/tasks/manage-hugepages/scheduling-hugepages

# Storage provisioners.
drivers:
  - &ebs-driver
    name: ebs.csi.aws.com
    agent: [ebs-csi]
    advice: install the EBS CSI driver (on EKS, the aws-ebs-csi-driver add-on), with an IAM role that may create volumes
    source: *ebs
  - {<<: *ebs-driver, name: kubernetes.io/aws-ebs}
  - {name: efs.csi.aws.com, agent: [efs-csi], advice: install the EFS CSI driver, source: *efs}
  - {name: rancher.io/local-path, agent: [local-path-provisioner], advice: install local-path-provisioner, source: github.com/rancher/local-path-provisioner}
  - {name: driver.longhorn.io, agent: [longhorn-csi, longhorn-manager], advice: install or repair Longhorn, source: &longhorn longhorn.io/docs}
  - {name: "*.csi.ceph.com", agent: [rbdplugin, cephfsplugin, csi.ceph.com, ceph-csi], advice: install or repair the Ceph CSI driver, source: &rook rook.io/docs/rook/latest}
  - {name: k8s.io/minikube-hostpath, agent: [storage-provisioner], advice: enable minikube's storage-provisioner add-on, source: minikube.sigs.k8s.io/docs/handbook/persistent_volumes}
  - {name: microk8s.io/hostpath, agent: [hostpath-provisioner], advice: enable MicroK8s's hostpath-storage add-on, source: microk8s.io/docs/addon-hostpath-storage}

# Kubelets that keep their files elsewhere than /var/lib/kubelet. `key` is that of a label on the node.
kubelets:
  - key: microk8s.io/cluster
    advice: MicroK8s keeps the kubelet's files in /var/snap/microk8s/common/var/lib/kubelet, so give the driver that folder in place of /var/lib/kubelet
    source: microk8s.io/docs/how-to-nfs
  - key: node.k0sproject.io/role
    advice: k0s keeps the kubelet's files in /var/lib/k0s/kubelet, so give the driver that folder in place of /var/lib/kubelet
    source: docs.k0sproject.io/stable/storage

# Budgets that an operator keeps, by the kind that owns the budget or its pods, or by the budget's name.
budgets:
  - kind: InstanceManager
    name: instance-manager-*
    means: Longhorn keeps this budget while the node holds an attached volume, or the last healthy replica of one
    advice: give each such volume a replica on another node, and Longhorn removes the budget
    source: *longhorn
  - name: rook-ceph-*
    means: Rook keeps this budget until Ceph can spare another failure domain
    advice: wait until Ceph's placement groups are clean, or repair what keeps them from it
    source: *rook
  - name: postgres-*-pdb
    means: the Postgres operator keeps this budget so that the primary is never evicted
    advice: switch the primary over to a replica on another node; a single instance needs enable_pod_disruption_budget turned off
    source: postgres-operator.readthedocs.io/en/latest/administrator
  - kind: Cluster
    name: "*-primary"
    means: CloudNativePG keeps this budget so that the primary is switched over before it is evicted
    advice: run a second instance on another node, or set enablePDB to false in the Cluster and accept the outage
    source: cloudnative-pg.io/documentation/current/kubernetes_upgrade
  - kind: Elasticsearch
    name: "*"
    means: ECK keeps this budget, which allows no eviction while the cluster's health is not green
    advice: get the cluster green, by adding a data node or lowering the indices' replicas; or set spec.podDisruptionBudget in the Elasticsearch resource
    source: elastic.co/docs/deploy-manage/deploy/cloud-on-k8s/pod-disruption-budget
  - kind: VirtualMachineInstance
    name: kubevirt-disruption-budget-*
    means: KubeVirt keeps this budget until the virtual machine has been migrated
    advice: see why the machine cannot be live-migrated, or stop it
    source: *kubevirt

# What makes an object, and would undo an edit to it. `key` and `value` are those of a label on it.
# The label `namespace_key` holds the namespace of what {value} names.
makers:
  - key: svccontroller.k3s.cattle.io/svcname
    namespace_key: svccontroller.k3s.cattle.io/svcnamespace
    means: k3s's ServiceLB makes these pods for the LoadBalancer Service {value}
    advice: give that Service other ports, or move or remove what holds them. If nothing needs ServiceLB, start k3s with --disable=servicelb
    source: docs.k3s.io/networking/networking-services
  - key: ingresscontroller.operator.openshift.io/deployment-ingresscontroller
    means: OpenShift makes it from the IngressController {value}
    source: docs.openshift.com
  - key: app.kubernetes.io/component
    value: affinity-assistant
    means: Tekton places this affinity assistant without regard to the size of later tasks, and every task of the run must join it
    advice: run the pipeline again, so that the assistant may land elsewhere; for good, turn the assistant off in Tekton's feature-flags (coschedule, or disable-affinity-assistant in older releases)
    source: tekton.dev/docs/pipelines/affinityassistants
  - key: addonmanager.kubernetes.io/mode
    value: Reconcile
    means: the platform's add-on manager makes it
    source: github.com/kubernetes/kubernetes/tree/master/cluster/addons
  - key: app.kubernetes.io/managed-by
    value: Helm
    means: a Helm chart makes it
    source: helm.sh/docs/chart_best_practices/labels
  - key: olm.owner
    means: the Operator Lifecycle Manager makes it for {value}
    source: olm.operatorframework.io/docs

# Custom resources that make pods, though nothing in them need look like a pod spec, by API group.
pod_makers:
  acid.zalan.do: [postgresql]
  apps.emqx.io: [EMQX]
  apps.gitlab.com: [GitLab]
  argoproj.io: [Workflow, WorkflowTemplate, ClusterWorkflowTemplate, CronWorkflow, EventBus, Sensor, EventSource, ArgoCD]
  awx.ansible.com: [AWX]
  cdi.kubevirt.io: [CDI]
  ceph.rook.io: [CephCluster, CephFilesystem, CephNFS, CephObjectStore]
  clickhouse.altinity.com: [ClickHouseInstallation]
  dragonflydb.io: [Dragonfly]
  fluxcd.controlplane.io: [FluxInstance]
  gateway.envoyproxy.io: [EnvoyProxy]
  grafana.integreatly.org: [Grafana]
  hco.kubevirt.io: [HyperConverged]
  install.istio.io: [IstioOperator]
  installation.mattermost.com: [Mattermost]
  integreatly.org: [Grafana]
  jaegertracing.io: [Jaeger]
  k8s.keycloak.org: [Keycloak]
  k8s.mariadb.com: [MariaDB]
  k8up.io: [Schedule, Backup, Restore]
  keda.sh: [KedaController]
  kubeflow.org: [Experiment]
  kubevirt.io: [VirtualMachine, KubeVirt]
  logging.banzaicloud.io: [Logging]
  loki.grafana.com: [LokiStack]
  minio.min.io: [Tenant]
  mongodbcommunity.mongodb.com: [MongoDBCommunity]
  nfd.openshift.io: [NodeFeatureDiscovery]
  nvidia.com: [ClusterPolicy]
  observability.open-cluster-management.io: [MultiClusterObservability]
  observability.openshift.io: [ClusterLogForwarder]
  opentelemetry.io: [OpenTelemetryCollector]
  operator.knative.dev: [KnativeServing, KnativeEventing]
  operator.tigera.io: [Installation]
  operator.victoriametrics.com: [VMAgent, VMCluster, VMSingle, VMAlert, VMAlertmanager, VMAuth, VLSingle]
  postgres-operator.crunchydata.com: [PostgresCluster]
  solr.apache.org: [SolrCloud]
  sparkoperator.k8s.io: [SparkApplication, ScheduledSparkApplication, SparkConnect]
  tekton.dev: [PipelineRun, TaskRun]
  tempo.grafana.com: [TempoStack]
  trainer.kubeflow.org: [TrainJob]
  triggers.tekton.dev: [EventListener]
  upgrade.cattle.io: [Plan]
  vault.banzaicloud.com: [Vault]
  volsync.backube: [ReplicationSource, ReplicationDestination]
  zookeeper.pravega.io: [ZookeeperCluster]

# Kinds that describe nodes to come, and are not read. `key` is the API group.
pools:
  - &cluster-api
    key: cluster.x-k8s.io
    kind: MachineDeployment
    means: Cluster API's pool
    source: cluster-api.sigs.k8s.io/user/concepts
  - {<<: *cluster-api, kind: MachinePool}
  - {<<: *cluster-api, kind: MachineSet}
  - key: karpenter.sh
    kind: Provisioner
    means: Karpenter's pool before v1beta1
    source: github.com/kubernetes-sigs/karpenter
  - key: container.cnrm.cloud.google.com
    kind: ContainerNodePool
    means: Config Connector's pool on GKE
    source: cloud.google.com/config-connector/docs/reference/overview
  - key: eks.services.k8s.aws
    kind: Nodegroup
    means: ACK's node group on EKS
    source: github.com/aws-controllers-k8s/eks-controller
  - key: containerservice.azure.com
    kind: ManagedClustersAgentPool
    means: Azure Service Operator's pool on AKS
    source: azure.github.io/azure-service-operator/reference/containerservice
  - key: eks.aws.*
    kind: NodeGroup
    means: Crossplane's node group on EKS
    source: &crossplane marketplace.upbound.io/providers
  - key: container.gcp.*
    kind: NodePool
    means: Crossplane's pool on GKE
    source: *crossplane
  - key: containerservice.azure.*
    kind: KubernetesClusterNodePool
    means: Crossplane's pool on AKS
    source: *crossplane
  - key: kops.k8s.io
    kind: InstanceGroup
    means: kOps's pool
    source: kops.sigs.k8s.io/instance_groups
  - key: machine.openshift.io
    kind: MachineSet
    means: OpenShift's pool
    source: docs.openshift.com
  - key: hypershift.openshift.io
    kind: NodePool
    means: HyperShift's pool
    source: github.com/openshift/hypershift
  - key: machine.sapcloud.io
    kind: MachineDeployment
    means: Gardener's pool
    source: github.com/gardener/machine-controller-manager
  - key: cluster.k8s.io
    kind: MachineDeployment
    means: Kubermatic's pool
    source: github.com/kubermatic/machine-controller
  - key: deckhouse.io
    kind: NodeGroup
    means: Deckhouse's pool
    source: github.com/deckhouse/deckhouse

# What a component's words mean. `any` are parts of them, and `about` says whose words they are.
# `blames_template` means that a node group with no nodes may be at fault.
# `blames_volumes` means that the pod may have more volumes than any node attaches.
# `is_of_full_group` marks words about a group that has nodes, and that was not tried for the pod.
# `is_of_selected_group` marks words about a group that has passed the pod's selector.
messages:
  - about: scheduling
    any: [unbound immediate PersistentVolumeClaims, unbound PersistentVolumeClaims, PersistentVolumeClaim is not bound]
    means: a claim of the pod has no volume
    advice: "most often no StorageClass is the default, or the claim's class has no working provisioner: kubectl describe pvc -n {namespace}"
    source: &scheduler github.com/kubernetes/kubernetes/tree/master/pkg/scheduler/framework/plugins
  - about: scheduling
    any: [volume node affinity conflict, PersistentVolume's node affinity, no available volume zone]
    means: the pod's volume is tied to a zone or a node where no node can take the pod
    advice: "a volume cannot move, so it takes a usable node where the volume is: kubectl describe pv"
    source: *scheduler
  - about: scheduling
    any: [didn't find available persistent volumes]
    means: no free volume suits a claim of the pod, and its class provisions none
    advice: "compare the claim's class, size and access mode with the volumes: kubectl get pvc,pv -A"
    source: *scheduler
  - about: scheduling
    any: [exceed max volume count]
    blames_volumes: true
    means: the nodes have attached as many volumes as they can
    advice: add a node. The limit comes from the instance type, or from a flag of the driver such as --volume-attach-limit
    source: *scheduler
  - about: scheduling
    any: [did not have enough free storage]
    means: the storage driver reports too little space for a claim of the pod
    advice: "see whether the driver's figure is true, since it may leave out a thin pool's room: kubectl get csistoragecapacities -A. If it is, ask for less storage, or add some"
    source: *scheduler
  - about: scheduling
    any: ['persistentvolumeclaim "']
    means: a claim that the pod names is missing, or is being deleted
    advice: "create the claim, or correct claimName: kubectl get pvc -n {namespace}"
    source: *scheduler
  - about: scheduling
    any: [running PreBind plugin "VolumeBinding", binding volumes]
    means: a node was chosen, and the provisioner did not make the volume in time
    advice: "see what the provisioner says, or whether it runs at all: kubectl describe pvc -n {namespace}"
    source: *scheduler
  - about: scheduling
    any: [failed calling webhook]
    means: a node was chosen, and a webhook that must approve the binding does not answer
    advice: "get the webhook's pods running, or set its failurePolicy to Ignore: kubectl get mutatingwebhookconfigurations,validatingwebhookconfigurations"
    source: kubernetes.io/docs/reference/access-authn-authz/extensible-admission-controllers
  - about: scheduling
    any: [running Bind plugin, Binding rejected]
    means: a node was chosen, and the API server refused to bind the pod to it
    advice: mend what the message names, such as a policy on pods/binding or the scheduler's permissions
    source: *scheduler
  - about: scheduling
    any: [no nodes available to schedule pods]
    means: the cluster has no nodes
    advice: add nodes, or see why those that were started did not join. Where each pod gets a node of its own, as on Fargate, see that a profile selects the pod and that its template has no annotation eks.amazonaws.com/compute-type=ec2, as CoreDNS's may; then delete the pod so that it is made again
    source: *scheduler

  # In the reverse of the scheduler's order, so the first row is about the nodes that came closest.
  - about: filtering
    any: [required features]
    means: the kubelet does not declare a feature that the pod needs, such as restarting all its containers
    advice: upgrade those nodes, or compare the pod with their status.declaredFeatures
    source: *scheduler
  - about: filtering
    any: [cannot allocate all claims, resourceclaim, device class]
    means: the devices that the pod claims are absent or taken
    advice: "compare the claims with what the nodes publish: kubectl get resourceclaims,resourceslices -A"
    source: *scheduler
  - about: filtering
    any: [existing pods anti-affinity]
    means: a running pod's required anti-affinity keeps this pod away
    advice: find the pod whose anti-affinity selects this pod's labels, or add a node without such a pod
    source: *scheduler
  - about: filtering
    any: [pod affinity/anti-affinity]
    means: a required pod affinity or anti-affinity is not met
    source: *scheduler
  - about: filtering
    any: [pod anti-affinity rules]
    means: a pod that its required anti-affinity avoids runs there already
    advice: each replica needs a node or a zone to itself; add one, or make the anti-affinity preferred
    source: *scheduler
  - about: filtering
    any: [pod affinity rules]
    means: no pod that its required affinity seeks runs there
    advice: see where the pod that it seeks runs, and make room on that node or in that zone
    source: *scheduler
  - about: filtering
    any: [missing required label]
    means: the label that its topology spread goes by is missing
    advice: "correct the topologyKey, or label the nodes: kubectl get nodes --show-labels"
    source: *scheduler
  - about: filtering
    any: [topology spread constraints]
    means: one more replica would make its topology spread too uneven
    advice: make room in the zone or on the node that has the fewest replicas, or use ScheduleAnyway
    source: *scheduler
  - about: filtering
    any: [ReadWriteOncePod, had no available disk]
    means: another pod holds a volume that cannot be shared
    advice: stop that pod first; in a Deployment, use strategy Recreate
    source: *scheduler
  - about: filtering
    any: [Insufficient cpu]
    means: the pod requests more cpu than other pods' requests leave, however idle the node is
    advice: &make-room lower the requests of this pod or of others, or add a node
    source: *scheduler
  - about: filtering
    any: [Insufficient memory]
    means: the pod requests more memory than other pods' requests leave, however little is in use
    advice: *make-room
    source: *scheduler
  - about: filtering
    any: [Too many pods, Insufficient pods]
    means: the kubelet's limit on the number of pods is reached
    advice: add a node, or raise maxPods if the network has addresses for more
    source: *scheduler
  - about: filtering
    any: [Insufficient ephemeral-storage]
    means: the pod requests more local disk than other pods' requests leave
    advice: *make-room
    source: *scheduler
  - about: filtering
    any: ["Insufficient "]
    means: a resource that the pod requests is not offered, or other pods hold it
    advice: "see whether it is under Allocatable, where its device plugin puts it: kubectl describe nodes"
    source: *scheduler
  - about: filtering
    any: [free ports]
    means: another pod holds a host port that the pod needs
    advice: such pods run one to a node; drop the hostPort or hostNetwork, or add a node
    source: *scheduler
  - about: filtering
    any: [scheduler-enforced node affinity]
    means: the scheduler's profile keeps its pods to other nodes
    advice: see addedAffinity in the scheduler's configuration
    source: *scheduler
  - about: filtering
    any: [Pod's node affinity, node selector]
    means: the labels do not match the pod's nodeSelector or required node affinity
    advice: "compare the pod's selector with the labels: kubectl get nodes --show-labels"
    source: *scheduler
  - about: filtering
    any: [pod affinity terms conflict]
    means: the pod's node affinity names nodes in ways that exclude each other
    advice: correct its matchFields
    source: *scheduler
  - about: filtering
    any: [taint]
    means: there is a taint that the pod does not tolerate
    advice: "if the nodes are meant for this pod, tolerate their taint; if it reports trouble, mend the nodes: kubectl describe nodes"
    source: *scheduler
  - about: filtering
    any: [were unschedulable]
    means: a cordon keeps new pods off
    advice: "uncordon the nodes when their maintenance is over: kubectl uncordon NODE"
    source: *scheduler
  - about: filtering
    any: [didn't satisfy plugin(s), requested node name, requested hostname]
    means: the pod is tied to another node, as a DaemonSet's pod is
    source: *scheduler

  - about: preempting
    any: [No preemption victims found, No victims found]
    means: no pod there has a lower priority
    source: *scheduler
  - about: preempting
    any: [Preemption is not helpful]
    means: evicting pods would change nothing there
    source: *scheduler
  - about: preempting
    any: [preemptionPolicy=Never]
    means: the pod's PriorityClass lets it evict nobody
    source: *scheduler
  - about: preempting
    any: [terminating pod on the nominated node]
    means: it waits for the pods that it evicted to end
    source: *scheduler
  - about: preempting
    any: [""]
    means: that would still hold with every pod of lower priority evicted
    source: *scheduler

  - about: scaling
    any: [max node group size reached]
    is_of_full_group: true
    means: a node group is at its maximum size, so the autoscaler did not try it for the pod
    advice: raise that group's maximum, if the pod is meant for it
    source: *autoscaler
  - about: scaling
    any: [max cluster cpu, max cluster memory, max total nodes, limit reached]
    means: the autoscaler's limit for the whole cluster is reached
    advice: raise the autoscaler's cluster-wide limits
    source: *autoscaler
  - about: scaling
    any: [in backoff after failed scale-up, FailedScaleUp, quota exceeded, out of resources]
    means: the autoscaler asked for a node, and the cloud did not deliver it
    advice: check the cloud's quota and stock for that machine type and zone
    source: *autoscaler
  - about: scaling
    any: [InsufficientInstanceCapacity, InsufficientCapacityError, UnfulfillableCapacity, ZONE_RESOURCE_POOL_EXHAUSTED, ZonalAllocationFailed]
    means: the cloud is out of stock of the machine type in that zone
    advice: let the pool use more instance types or zones, or reserve capacity; otherwise wait, since it keeps trying
    source: *karpenter
  - about: scaling
    any: [VcpuLimitExceeded, MaxSpotInstanceCountExceeded, QUOTA_EXCEEDED]
    means: the cloud account's quota for that kind of machine is used up
    advice: raise that quota at the provider, or let the pool use another family of machines
    source: *karpenter
  - about: scaling
    any: [exceed limits for, exceed limits]
    means: the NodePool is at its limit
    advice: raise the NodePool's limits
    source: *karpenter
  - about: scaling
    any: [no instance type satisfied resources, no instance type has enough resources]
    means: Karpenter finds no instance type for the pod and the DaemonSets. Either its pool is too near its limits, or it allows none large enough, by an estimate that takes 7.5% off each type's memory
    advice: compare the pool's status.resources with its limits, and raise those if little is left. Otherwise allow a larger instance type; if a real node of the type holds such a pod, lower vmMemoryOverheadPercent
    source: *karpenter
  - about: scaling
    any: [did not tolerate]
    means: the NodePool's taint is not tolerated
    source: *karpenter
  - about: scaling
    any: [does not have known values]
    means: the pod requires a label that the NodePool does not define
    advice: put that label among the NodePool's labels or requirements, or correct the pod's selector
    source: *karpenter
  # Volumes are looked at last, so a group that fails there came closer than any that is too small.
  - about: scaling
    any: [volume node affinity conflict, PersistentVolume's node affinity, no available volume zone]
    blames_template: true
    is_of_selected_group: true
    means: the autoscaler knows of no group whose next node would be where the pod's volume is
    advice: a group with no nodes must declare the zone label that the volume requires, often the driver's own, in its node-template tags; or give it one node. Also keep one node group to that zone alone
    source: *autoscaler
  - about: scaling
    any: [Insufficient ephemeral-storage]
    blames_template: true
    is_of_selected_group: true
    means: the autoscaler expects too little ephemeral-storage on a new node; for a group with no nodes it counts only what the group's tags declare
    advice: if the group's machines have the disk, declare it in the group's tags (k8s.io/cluster-autoscaler/node-template/resources/ephemeral-storage on AWS, cluster-autoscaler/node-ephemeral-storage on OCI), or give the group one node
    source: *autoscaler
  - about: scaling
    any: [Insufficient hugepages-, Insufficient nvidia.com/, Insufficient amd.com/, Insufficient aws.amazon.com/, Insufficient vpc.amazonaws.com/]
    blames_template: true
    is_of_selected_group: true
    means: the autoscaler knows of no node group with enough of that resource; it knows a group with no nodes only by its tags
    advice: if a group's machines do have it, declare it in the group's node-template tags, or give the group one node
    source: *autoscaler
  # A group gives one reason, and those below come up only once it has passed the pod's selector.
  - about: scaling
    any: [Insufficient memory]
    is_of_selected_group: true
    means: a new node of the pod's group would have too little memory for it, after what the system reserves and the DaemonSets ask for
    advice: lower the pod's memory request to below what that machine type can allocate, or give the group a larger type
    source: *autoscaler
  - about: scaling
    any: [Insufficient cpu]
    is_of_selected_group: true
    means: a new node of the pod's group would have too little cpu for it, after what the system reserves and the DaemonSets ask for
    advice: lower the pod's cpu request to below what that machine type can allocate, or give the group a larger type
    source: *autoscaler
  - about: scaling
    any: [didn't match Pod's node affinity, didn't match node selector]
    blames_template: true
    means: the autoscaler knows of no node group with the labels that the pod selects
    advice: let the autoscaler manage the pod's group. If it does, and the group has no nodes, declare its labels and taints in its node-template tags, or give it one node
    source: *autoscaler
  # Old releases give no reasons.
  - about: scaling
    any: ["wouldn't fit if a new node is added)\""]
    blames_template: true
    is_of_selected_group: true
    means: the autoscaler expects no group's next node to take the pod
    advice: if the pod's group has no nodes, declare its labels and taints in its node-template tags, and see that the autoscaler may read those; or give it one node
    source: *autoscaler

  - about: provisioning
    any: [UnauthorizedOperation, AccessDenied, not authorized, NoCredentialProviders, WebIdentityErr, AuthorizationFailed, failed to refresh cached credentials]
    means: the cloud does not let the provisioner create volumes
    advice: give the driver's controller an identity that may, and restart it
    source: *ebs
  - about: provisioning
    any: [selfLink was empty]
    means: the provisioner is too old for Kubernetes 1.20 and later
    advice: upgrade the provisioner; for NFS, use nfs-subdir-external-provisioner 4 or later
    source: github.com/kubernetes-sigs/nfs-subdir-external-provisioner
  - about: provisioning
    any: [Only AccessModes, Volume capabilities, only supports ReadWriteOnce, access mode]
    means: the driver does not support the claim's access mode, as no block storage does ReadWriteMany
    advice: recreate the claim with a class of shared file storage, such as NFS. ReadWriteOnce will do only if all the pods that mount it run on one node
    source: kubernetes.io/docs/concepts/storage/persistent-volumes
  - about: provisioning
    any: [no topology key found on CSINode]
    means: the driver is not registered on the node that was chosen for the pod
    advice: "run the driver's DaemonSet on that node, or keep the pod to the nodes that have it: kubectl get csinodes"
    source: github.com/kubernetes-csi/external-provisioner
  - about: provisioning
    any: [no available topology found]
    means: no node has registered the driver
    advice: "get the driver's DaemonSet running on the nodes: kubectl get csinodes"
    source: github.com/kubernetes-csi/external-provisioner
  - about: provisioning
    any: [is not in requisite]
    means: the chosen node is outside the topologies that the class allows
    advice: compare the class's allowedTopologies with the labels of the nodes
    source: github.com/kubernetes-csi/external-provisioner
  - about: provisioning
    any: [QUOTA_EXCEEDED, QuotaExceeded, VolumeLimitExceeded, VolumeSizeExceedsAvailableQuota]
    means: the cloud account's quota of disks is used up
    advice: raise that quota at the provider, or delete volumes that nothing uses
    source: *gke
  - about: provisioning
    any: [create process timeout]
    means: the helper pod that makes the volume's folder did not finish
    advice: "see why it does not run, most often for its image: kubectl get pods -A | grep helper-pod"
    source: github.com/rancher/local-path-provisioner
  - about: provisioning
    any: [an operation with the given Volume ID]
    means: an earlier call to the storage has not returned, most often because the provisioner cannot reach it
    advice: check the storage's health, and that the provisioner's pod can reach it; its log has the first error
    source: *rook

  - about: attaching
    any: [Multi-Attach]
    means: its volume is still attached to another node
    advice: stop the pod that uses the volume there; in a Deployment, use strategy Recreate so that the old pod goes first
    source: &volumes kubernetes.io/docs/concepts/storage/persistent-volumes
  - about: attaching
    any: [maximum number of data disks, AttachmentLimitExceeded, maximum_persistent_disks, too many volumes, attachment limit, max number of volumes, has reached the maximum number of, code = ResourceExhausted]
    means: its node has no free slot for another disk, although the driver's attach limit says that it has
    advice: see that another node can take the pod, cordon {node} and delete the pod; then lower the driver's attach limit
    source: kubernetes.io/docs/concepts/storage/storage-limits
  - about: attaching
    any: [does not contain driver]
    means: the volume's CSI driver is not registered on its node
    advice: "install the driver if it is missing; if not, see whether its DaemonSet has a healthy pod on {node}: kubectl get csinode {node} -o yaml"
    source: *volumes
  - about: attaching
    any: [InvalidVolume.ZoneMismatch, is not in the same zone]
    means: its disk is in another zone than its node, and the PersistentVolume does not say so
    advice: give the PersistentVolume a node affinity for the disk's zone, or keep the pod to that zone
    source: *ebs
  - about: attaching
    any: [InvalidVolume.NotFound, Could not find disk]
    means: the disk behind its volume no longer exists
    advice: restore the disk from a snapshot, and point a new PersistentVolume at it; only if the data may go, delete the claim and the pod
    source: *ebs
  - about: attaching
    any: [VolumeInUse, RESOURCE_IN_USE_BY_ANOTHER_RESOURCE, already attached to a different, already attached to another]
    means: the provider still has its disk attached to another machine
    advice: "see that nothing uses the disk there, and then detach it at the provider: kubectl get volumeattachments"
    source: *volumes
  - about: attaching
    any: [disk type cannot be used by, Premium storage is not supported, requires a VM size that supports]
    means: its node's machine type does not take this type of disk
    advice: keep the pod to machine types that take it, or use a StorageClass of another disk type
    source: *gke
  - about: attaching
    any: [UnauthorizedOperation, AuthorizationFailed]
    means: the cloud does not let the driver attach the disk
    advice: give the identity of the driver's controller that permission on the disk and the machine
    source: *ebs
  - about: starting
    any: [an operation with the given Volume ID, An operation with the given Volume ID]
    means: an earlier mount of its volume has not returned, most often because the node cannot reach the storage
    advice: check that {node} reaches the storage's servers; the log of the driver's pod there has the first error
    source: *rook
  - about: starting
    any: [apparently in use by the system, already mounted or mount point busy]
    means: something on its node holds the volume's device, most often multipathd
    advice: run multipath -ll on {node}; if the device is listed, put it on the blacklist in /etc/multipath.conf
    source: *longhorn
  - about: starting
    any: [UNEXPECTED INCONSISTENCY, could not correct them]
    means: the file system on its volume is damaged
    advice: take a snapshot of the volume, and then run fsck on it by hand
    source: *volumes
  - about: starting
    any: [is still being used]
    means: the storage says that another node still has its volume open
    advice: find that node, and unmap the volume there or shut the node down
    source: *rook
  - about: starting
    any: [failed to sync secret cache, failed to sync configmap cache]
    means: its kubelet gets no answer from the API server in time
    advice: check the connection from {node} to the API server, and the load on both
    source: github.com/kubernetes/kubernetes/tree/master/pkg/kubelet
  - about: starting
    any: [memory limit too low]
    means: its memory limit is too low for a container to start
    advice: "raise the limit, and check its unit: 128m is less than a byte, where 128Mi was meant"
    source: kubernetes.io/docs/concepts/configuration/manage-resources-containers
  - about: starting
    any: [cannot find a network-attachment-definition, cannot find get a network-attachment-definition]
    means: a network that its annotation names does not exist
    advice: create that NetworkAttachmentDefinition in namespace {namespace}, or name it with its own namespace
    source: github.com/k8snetworkplumbingwg/multus-cni
  - about: starting
    any: [not found in the list of registered CSI drivers]
    means: the volume's CSI driver is not registered on its node
    advice: "install the driver if it is missing; if not, see whether its DaemonSet has a healthy pod on {node}: kubectl get csinode {node} -o yaml"
    source: *volumes
  - about: starting
    any: ['secret "', 'configmap "']
    means: a Secret or ConfigMap that it mounts does not exist
    advice: create it in namespace {namespace}, or see why the controller that should has not
    source: *volumes
  - about: starting
    any: [hostPath type check failed]
    means: a hostPath that it mounts is not on its node
    advice: create the path on {node}, or keep the pod to the nodes that have it
    source: *volumes
  - about: starting
    any: [helper program, "mount.nfs: not found", unknown filesystem type, "iscsiadm: not found", "modprobe: FATAL", executable file not found]
    means: its node lacks a program or a kernel module that the mount needs
    advice: install the file system's client on the nodes, such as nfs-common or open-iscsi, starting with {node}
    source: *volumes
  - about: starting
    any: [access denied by server, "reason given by server", "mount.nfs: Connection", "mount.nfs4: Connection", Failed to resolve server]
    means: the NFS server refuses its node, or cannot be reached from it
    advice: check the export's path and allowed clients, and that {node} can resolve and reach the server on port 2049
    source: *volumes
  - about: starting
    any: [is not a shared mount]
    means: a host folder that it mounts does not propagate mounts
    advice: make it shared on {node} (mount --make-rshared /), or drop mountPropagation from the pod
    source: kubernetes.io/docs/concepts/storage/volumes
  - about: starting
    any: [MountVolume.NewMounter initialization failed]
    means: the folder of its local volume is not on its node
    advice: create that folder on {node}, or correct the volume's path or node affinity
    source: kubernetes.io/docs/concepts/storage/volumes
  - about: starting
    any: [already has an IP address different]
    means: its node's bridge still has the address of an earlier pod network
    advice: delete the bridge cni0 on {node}, or reboot it, and restart the network plugin there
    source: github.com/flannel-io/flannel/blob/master/Documentation/troubleshooting.md
  - about: starting
    any: [flannel/subnet.env, /var/lib/calico/nodename, cilium.sock, "127.0.0.1:50051", "127.0.0.1:6784"]
    means: the network plugin that its node is configured for is not running there
    agent: &network-agents [calico-node, cilium, flannel, weave-net, aws-node, kindnet, canal, antrea-agent, kube-router, ovnkube-node, azure-cns, tigera-operator]
    advice: get that plugin's pod running on {node}; if the plugin was removed, delete its file from /etc/cni/net.d
    source: kubernetes.io/docs/concepts/extend-kubernetes/compute-storage-net/network-plugins
  - about: starting
    any: [failed to reserve sandbox name]
    means: its node's runtime still holds an earlier attempt at the pod's sandbox
    advice: delete the pod; if that recurs, restart the container runtime on {node}, and see whether its disk is overloaded
    source: github.com/containerd/containerd
  - about: starting
    any: [connection is unauthorized]
    means: the network plugin's token on its node has expired
    advice: restart the network plugin's pod on {node}
    source: docs.tigera.io/calico/latest/operations/troubleshoot
  - about: starting
    any: [failed to find plugin]
    means: a program of the network plugin is not on its node
    advice: install the CNI plugins on {node}, in the folder where its container runtime looks
    source: github.com/containernetworking/plugins
  - about: starting
    any: [failed to get sandbox image, failed pulling image "k8s.gcr.io/pause, failed pulling image "registry.k8s.io/pause]
    means: its node cannot pull the pause image, which every pod needs
    advice: let {node} reach that registry, or set the runtime's sandbox image to a mirror
    source: kubernetes.io/docs/setup/production-environment/container-runtimes
  - about: starting
    any: [toomanyrequests, 429 Too Many Requests]
    means: the registry limits how often its node may pull
    advice: pull with a login (imagePullSecrets), or through a mirror
    source: &images kubernetes.io/docs/concepts/containers/images
  - about: starting
    any: ["x509: ", HTTP response to HTTPS client]
    means: its node does not trust the server that it calls
    advice: give {node} that server's CA certificate or, for a plain HTTP registry, list it as such in the runtime's configuration
    source: *images
  - about: starting
    any: [no space left on device]
    means: there is no space left where its node writes for it
    advice: free or enlarge the disk of {node}, unless the message names a volume that is full
    source: *images
  - about: starting
    any: [has runAsNonRoot]
    means: the pod must not run as root, and its image does not name another user by number
    advice: set runAsUser to a number above 0, or use an image that does
    source: kubernetes.io/docs/tasks/configure-pod-container/security-context
  - about: starting
    any: [failed to assign an IP address to container]
    agent: [aws-node]
    means: the VPC CNI has no free pod address, most often because the node's subnet is used up
    advice: see how many addresses the subnet of {node} has left (AvailableIpAddressCount), and what aws-node logs there. If none are left, add a subnet or a secondary CIDR, or lower the warm IP targets
    source: github.com/aws/amazon-vpc-cni-k8s/blob/master/docs/troubleshooting.md
  - about: starting
    any: [no IP addresses available in range set]
    means: every address of its node's own pod range is reserved
    advice: if {node} runs far fewer pods than that range holds, reservations have leaked. Remove the files of dead containers from /var/lib/cni/networks there, or replace the node. Otherwise keep its maxPods within the range
    source: www.cni.dev/plugins/current/ipam/host-local
  - about: starting
    any: [IP address, no IP addresses available, No more free addresses, range is full]
    means: its node has no free pod address
    advice: free some addresses or add a subnet, and keep the node's maxPods within the addresses that it can get
    source: &network kubernetes.io/docs/concepts/extend-kubernetes/compute-storage-net/network-plugins
  - about: starting
    any: [no runtime for, RuntimeHandler]
    means: its node's container runtime lacks the handler of the pod's RuntimeClass
    advice: configure the handler on {node}, or give the RuntimeClass a node selector
    source: kubernetes.io/docs/concepts/containers/runtime-class
  - about: starting
    any: [no match for platform, does not match the host operating system, cannot be used on this platform, no matching manifest for, exec format error]
    means: the image is not built for its node's architecture or operating system
    advice: build the image for that platform, or select nodes by kubernetes.io/arch and kubernetes.io/os
    source: *well-known

  # These quote parts of the pod, in which a later row would find its own words.
  - about: creating
    any: ['violates PodSecurity "baseline']
    advice: "the namespace's Pod Security level, which may be the cluster's default, forbids access to the host. If the pod needs that, as storage and network agents do, allow it, for every pod of the namespace: kubectl label --overwrite namespace {namespace} pod-security.kubernetes.io/enforce=privileged"
    source: &pod-security kubernetes.io/docs/concepts/security/pod-security-admission
  - about: creating
    any: [violates PodSecurity]
    advice: set what the message names in the pod's securityContext; a pod that needs root or the host needs its namespace labelled pod-security.kubernetes.io/enforce=baseline or privileged
    source: *pod-security
  - about: creating
    any: [cannot set blockOwnerDeletion]
    advice: the API server lets only those who may update an owner's finalizers set blockOwnerDeletion. Grant the controller update on that owner's RESOURCE/finalizers, or have the operator leave the field out
    source: kubernetes.io/docs/reference/access-authn-authz/admission-controllers
  - about: creating
    any: ["requested: count/pods"]
    advice: "a quota on count/pods counts finished pods too, so delete those or raise it: kubectl get pods -n {namespace} --field-selector status.phase!=Running"
    source: kubernetes.io/docs/concepts/policy/resource-quotas
  - about: creating
    any: [exceeded quota]
    advice: "raise the quota, free some of it, or have the pod ask for less: kubectl describe quota -n {namespace}"
    source: &quotas kubernetes.io/docs/concepts/policy/resource-quotas
  - about: creating
    any: [failed quota]
    advice: give every container, init containers too, the figures that the quota counts; or add a LimitRange with defaults to namespace {namespace}
    source: *quotas
  - about: creating
    any: [insufficient quota to match these scopes]
    advice: that PriorityClass needs a ResourceQuota with its scope in namespace {namespace}; create one, or use another class
    source: *quotas
  - about: creating
    any: [usage per Container, usage per Pod, limit to request ratio]
    advice: "widen the namespace's LimitRange, or, if the container can work within it, change the container's figures: kubectl describe limitrange -n {namespace}"
    source: kubernetes.io/docs/concepts/policy/limit-range
  - about: creating
    any: [failed calling webhook]
    advice: "the webhook does not answer: check its Service and its pods"
    source: &admission kubernetes.io/docs/reference/access-authn-authz/admission-controllers
  - about: creating
    any: [denied the request]
    advice: meet that webhook's policy, or ask its owner for an exception
    source: *admission
  - about: creating
    any: [security context constraint]
    advice: take out of the pod what the message names, or grant the ServiceAccount the narrowest SCC that allows it, such as nonroot-v2 for a fixed user (oc adm policy add-scc-to-user)
    source: docs.openshift.com
  - about: creating
    any: [no providers available]
    advice: PodSecurityPolicy admission is on, and the pod may use no policy; create one and bind it, or turn that admission plugin off
    source: *admission
  - about: creating
    any: [node label selector conflicts, node label selector labels conflict]
    advice: "the pod's nodeSelector contradicts its namespace's, or the cluster's default where the namespace has none. Change the pod's, or give the namespace a node-selector annotation that agrees: kubectl get namespace -o yaml {namespace}"
    source: *admission
  - about: creating
    any: [priorityClass is not permitted]
    advice: before 1.17 the system priority classes are for kube-system alone; use a PriorityClass of your own, or that namespace
    source: *admission
  - about: creating
    any: [is being terminated]
    advice: namespace {namespace} is being deleted; let that finish, and create it again
    source: *admission
  - about: creating
    any: [disallowed by cluster policy]
    advice: start the API server with --allow-privileged, or drop privileged from the container
    source: *admission
  - about: creating
    any: [No API token found]
    advice: kube-controller-manager makes no tokens; give it --service-account-private-key-file, and check its log
    source: *admission
  - about: creating
    any: [must be no more than 63]
    advice: shorten the workload's name, from which the pod's labels and hostname are made
    source: kubernetes.io/docs/concepts/overview/working-with-objects/names
  - about: creating
    any: [must be less than or equal to]
    advice: a request is above its limit, which a LimitRange may have set by default; write a limit that is high enough
    source: kubernetes.io/docs/concepts/policy/limit-range
  - about: creating
    any: [pod security policy, PodSecurityPolicy]
    means: PodSecurityPolicy admission refuses the pod
    advice: bind the pod's ServiceAccount to a PodSecurityPolicy that allows the pod, or fit its securityContext to one that is bound
    source: *admission
  - about: creating
    any: [SecurityContext.]
    advice: take that securityContext field out of the template, or turn off the admission plugin that forbids it (SecurityContextDeny)
    source: *admission
  - about: creating
    any: [serviceaccount, service account]
    advice: create the ServiceAccount, or correct serviceAccountName
    source: *admission
  - about: creating
    any: [PriorityClass, RuntimeClass]
    advice: create the class, or correct its name in the template
    source: *admission

  - about: node
    any: [cni plugin not initialized, cni config uninitialized, NetworkPluginNotReady, No CNI configuration]
    means: no network plugin is at work on the node
    agent: *network-agents
    advice: install a network plugin (CNI), or repair the one that is installed
    source: *network
  - about: node
    any: [RouteController failed to create a route]
    means: the cloud's route controller cannot make a route to the node
    advice: read the cloud-controller-manager's log. It cannot route to a node that is not one of the cloud's machines; pods for such a node must tolerate the taint
    source: kubernetes.io/docs/concepts/architecture/cloud-controller
  - about: node
    any: [PLEG is not healthy, container runtime is down]
    means: the node's container runtime does not answer
    advice: restart the container runtime on {node}, and see what overloads it
    source: &kubelet github.com/kubernetes/kubernetes/tree/master/pkg/kubelet

  # A kubelet's words for a pod that it refused or evicted, after the status's reason.
  # With `blames_disk`, the pods that keep data on that node's disk are named.
  # `blames_pod` means that the node had no part in it.
  # A refusal names its resource as an eviction does, so it comes first.
  - about: kubelet
    any: [OutOf]
    means: the node had no room for the pod when it arrived
    advice: free room on {node}, or ask for less. A pod that sets nodeName skips the scheduler's check, and two that start at once can race for the same room
    source: *kubelet
  - about: kubelet
    any: [ephemeral local storage, local ephemeral storage]
    means: the pod wrote more to the node's disk than its own limit allows
    blames_pod: true
    advice: raise its containers' ephemeral-storage request and limit, or write to a persistent volume
    source: &eviction kubernetes.io/docs/concepts/scheduling-eviction/node-pressure-eviction
  - about: kubelet
    any: [EmptyDir volume]
    means: the pod wrote more to an emptyDir volume than its sizeLimit allows
    blames_pod: true
    advice: raise that sizeLimit, or write to a persistent volume
    source: *eviction
  - about: kubelet
    any: ["resource: ephemeral-storage", "resource: nodefs", "resource: imagefs", "resource: inodes", DiskPressure]
    means: the node ran short of disk
    advice: see what fills the disk of {node}, and free or enlarge it. If that is this pod, in a container or an emptyDir, give it an ephemeral-storage request and limit, or a volume of its own
    blames_disk: true
    source: *eviction
  - about: kubelet
    any: ["resource: memory", MemoryPressure]
    means: the node ran short of memory
    advice: raise the memory requests of the pods that use more than they ask for, so that the node is not overfilled
    source: *eviction
  - about: kubelet
    any: [NodeAffinity, MatchNodeSelector]
    means: the node did not have the labels that the pod requires, as happens just after a kubelet restarts
    advice: delete the failed pods; if it recurs, compare the pod's selector with the labels of {node}
    source: *kubelet
  - about: kubelet
    any: [TopologyAffinityError, Topology Affinity Error, with Topology locality]
    means: the kubelet's Topology Manager could not align the pod's cores and devices, which the scheduler does not see
    advice: see what each NUMA node has left in /var/lib/kubelet/cpu_manager_state on {node}. The pod must fit one, and an init container with whole cores can tie it to the wrong one. Failing that, relax the Topology Manager's policy
    source: kubernetes.io/docs/tasks/administer-cluster/topology-manager
  - about: kubelet
    any: [SMTAlignmentError]
    means: the node gives out whole cores only, and the pod asks for part of one
    advice: ask for a multiple of the threads per core
    source: kubernetes.io/docs/tasks/administer-cluster/cpu-management-policies
  - about: kubelet
    any: [not enough cpus available]
    means: the kubelet's static CPU manager has too few whole cores left, which the scheduler does not see
    advice: cordon {node} meanwhile, and see who holds the cores in /var/lib/kubelet/cpu_manager_state there. If that names containers which have ended, drain the node, delete the file and restart the kubelet
    source: kubernetes.io/docs/tasks/administer-cluster/cpu-management-policies
  - about: kubelet
    any: [UnexpectedAdmissionError]
    means: the kubelet could not set the pod's devices or cores aside, as happens while a device plugin restarts
    advice: check the device plugin on {node}, and delete the failed pods
    source: *kubelet
  - about: kubelet
    any: ['sysctl: "vm.', 'sysctl: "fs.file', 'sysctl: "fs.inotify', 'sysctl: "fs.aio']
    means: the pod sets a sysctl of the whole node, which no pod may
    advice: take it out of securityContext.sysctls, and set it on the nodes or in a privileged init container
    source: &sysctls kubernetes.io/docs/tasks/administer-cluster/sysctl-cluster
  - about: kubelet
    any: [SysctlForbidden]
    means: the kubelet does not allow a sysctl that the pod sets
    advice: drop it from the pod or, if it is namespaced, add it to the kubelet's allowedUnsafeSysctls
    source: *sysctls
  - about: kubelet
    any: [node shutdown, NodeShutdown, node is shutting down]
    means: the node was shut down
    advice: delete the failed pods; their controller replaces them
    source: kubernetes.io/docs/concepts/cluster-administration/node-shutdown
