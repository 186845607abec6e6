values:
  replicaCount: integer
  storageClass:
    create: boolean
    name: string
    defaultClass: boolean
    provisionerName: string
    reclaimPolicy: Delete|Retain
    $unchecked: allowedTopologies annotations defaultVolumeType groupPattern permPattern userPattern volumeBindingMode
  nodePathMap:
    - node: string
      paths:
        - string
  helperImage:
    repository: string
    tag: string
  $unchecked: affinity commonLabels configmap debug defaultSettings deletionRetryCount extraArgs fullnameOverride health
    helperPod hostUsers image imagePullSecrets nameOverride namespaceOverride nodeSelector podAnnotations
    podDisruptionBudget podSecurityContext priorityClassName privateRegistry provisioningRetryCount rbac resources
    securityContext serviceAccount sharedFileSystemPath storageClassConfigs tolerations workerThreads
