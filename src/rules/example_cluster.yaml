apiVersion: v1
kind: Node
metadata:
  name: worker-a
  labels: {topology.kubernetes.io/zone: zone-a, kubernetes.io/arch: amd64, disk: ssd}
status:
  allocatable: {cpu: "4", memory: 16Gi}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-b
  labels: {topology.kubernetes.io/zone: zone-b, kubernetes.io/arch: amd64, disk: hdd}
status:
  allocatable: {cpu: "4", memory: 16Gi}
---
apiVersion: v1
kind: Node
metadata:
  name: worker-c
  labels: {topology.kubernetes.io/zone: zone-c, kubernetes.io/arch: arm64, disk: hdd}
status:
  allocatable: {cpu: "4", memory: 16Gi}
---
apiVersion: v1
kind: Node
metadata:
  name: gpu-1
  labels: {topology.kubernetes.io/zone: zone-a, kubernetes.io/arch: amd64, workload: gpu}
spec:
  taints: [{key: workload, value: gpu, effect: NoSchedule}]
status:
  allocatable: {cpu: "4", memory: 16Gi, nvidia.com/gpu: "1"}
---
apiVersion: v1
kind: Node
metadata:
  name: batch-1
  labels: {topology.kubernetes.io/zone: zone-b, kubernetes.io/arch: amd64}
spec:
  taints: [{key: dedicated, value: batch, effect: NoSchedule}]
status:
  allocatable: {cpu: "4", memory: 16Gi}
