values:
  replicaCount: integer
  provisionerName: string
  existingConfigSecret: string
  existingConfigSecretKey: string
  config: { features: object, clusters: [object] }
  fullnameOverride: string
  nodeSelector: map
  tolerations: [object]
  extraVolumes: [object]
  extraVolumeMounts: [object]
  storageClass:
    - name!: string
      storage!: string
      fstype: ext4|xfs
      cache: directsync|none|writeback|writethrough
      ssd: boolean
      reclaimPolicy: Delete|Retain
      volumeBindingMode: WaitForFirstConsumer|Immediate
      labels: map
      annotations: map
      extraParameters: map
      mountOptions: [string]
      allowedTopologies: [object]
  controller:
    $unchecked: attacher plugin podAnnotations podLabels provisioner resizer snapshotter
  node:
    nodeSelector: map
    tolerations: [object]
    $unchecked: affinity driverRegistrar kubeletDir plugin
  options:
    enableCapacity: boolean
  $unchecked: affinity clusterID configFile createNamespace hostAliases imagePullSecrets initContainers livenessprobe
    logVerbosityLevel metrics nameOverride podAnnotations podLabels podSecurityContext priorityClassName
    securityContext serviceAccount timeout updateStrategy
