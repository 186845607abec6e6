values:
  persistence:
    defaultClass: boolean
    defaultClassReplicaCount: integer
    reclaimPolicy: Delete|Retain
    $unchecked:
      annotations backingImage backupTargetName dataEngine defaultDataLocality defaultDiskSelector defaultFsType
      defaultMkfsParams defaultNodeSelector disableRevisionCounter migratable nfsOptions recurringJobSelector
      shareManagerNodeSelector shareManagerTolerations unmapMarkSnapChainRemoved volumeBindingMode
  defaultSettings:
    defaultDataPath: string
    nodeDownPodDeletionPolicy: do-nothing|delete-statefulset-pod|delete-deployment-pod|delete-both-statefulset-and-deployment-pod
    $unchecked: createDefaultDiskLabeledNodes defaultDataLocality defaultReplicaCount deletingConfirmationFlag logLevel
      nodeDrainPolicy priorityClass replicaAutoBalance replicaSoftAntiAffinity storageMinimalAvailablePercentage
      storageOverProvisioningPercentage storageReservedPercentageForDefaultDisk taintToleration upgradeChecker
  defaultBackupStore:
    backupTarget: string
    backupTargetCredentialSecret: string
    $unchecked: pollInterval
  csi:
    attacherReplicaCount: integer
    provisionerReplicaCount: integer
    resizerReplicaCount: integer
    snapshotterReplicaCount: integer
    $unchecked: kubeletRootDir podAntiAffinityPreset
  longhornUI:
    replicas: integer
    $unchecked: affinity nodeSelector podDisruptionBudget priorityClass tolerations
  preUpgradeChecker:
    jobEnabled: boolean
    upgradeVersionCheck: boolean
  longhornManager:
    $unchecked: distro log nodeSelector priorityClass resources serviceAnnotations serviceLabels tolerations updateStrategy
  networkPolicies:
    $unchecked: enabled kubeAPIServerSourceCIDRs restrictInternalTraffic type
  $unchecked: annotations enableGoCoverDir enablePSP extraObjects global httproute image ingress longhornDriver metrics
    nameOverride namespaceOverride openshift privateRegistry service serviceAccount
lacks:
  1.11.3: persistence.annotations persistence.shareManagerNodeSelector persistence.shareManagerTolerations
    longhornUI.podDisruptionBudget networkPolicies.kubeAPIServerSourceCIDRs networkPolicies.restrictInternalTraffic
kinds:
  - resource: settings.longhorn.io/v1beta2
    kind: Setting
    fields: { value!: string }
  - resource: recurringjobs.longhorn.io/v1beta2
    kind: RecurringJob
    fields:
      spec:
        name: string
        cron: string
        task: snapshot|snapshot-force-create|snapshot-cleanup|snapshot-delete|backup|backup-force-create|filesystem-trim|system-backup
        retain: integer
        concurrency: integer
        groups: [string]
        labels: map
        parameters: map
