replicaCount: 1
provisionerName: csi.proxmox.sinextra.dev
existingConfigSecretKey: config.yaml
config: { clusters: [] }
storageClass: []
node:
  tolerations:
    - { key: karpenter.sh/disrupted, operator: Exists, effect: NoSchedule }
    - { key: node.kubernetes.io/unschedulable, operator: Exists, effect: NoSchedule }
    - { key: node.kubernetes.io/disk-pressure, operator: Exists, effect: NoSchedule }
