values:
  replicaCount: integer
  image: { repository: string, tag: string, pullPolicy: Always|IfNotPresent|Never }
  enabledControllers: [string]
  existingConfigSecret: string
  existingConfigSecretKey: string
  config: { features: object, clusters: [object] }
  useDaemonSet: boolean
  fullnameOverride: string
  podAnnotations: map
  nodeSelector: map
  tolerations: [object]
  extraEnvs: [object]
  extraVolumes: [object]
  extraVolumeMounts: [object]
  $unchecked: affinity dnsPolicy extraArgs hostAliases imagePullSecrets initContainers logVerbosityLevel nameOverride
    podSecurityContext priorityClassName resources securityContext serviceAccount updateStrategy
