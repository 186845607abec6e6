replicaCount: 1
image: { repository: ghcr.io/sergelogvinov/proxmox-cloud-controller-manager, pullPolicy: IfNotPresent }
enabledControllers: [cloud-node, cloud-node-lifecycle]
existingConfigSecretKey: config.yaml
config: { clusters: [] }
useDaemonSet: false
tolerations:
  - { key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule }
  - { key: node.cloudprovider.kubernetes.io/uninitialized, operator: Exists, effect: NoSchedule }
