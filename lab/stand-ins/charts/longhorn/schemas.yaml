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
    allowRecurringJobWhileVolumeDetached: boolean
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
  - resource: volumes.longhorn.io/v1beta2
    kind: Volume
    fields:
      spec:
        numberOfReplicas: integer
        size: string
        nodeID: string
        accessMode: rwo|rwop|rwx
        dataEngine: v1|v2
        dataLocality: disabled|best-effort|strict-local
        frontend: blockdev|iscsi|nvmf|ublk|
        diskSelector: [string]
        nodeSelector: [string]
      status:
        state: string
        robustness: string
        actualSize: integer
        currentNodeID: string
        ownerID: string
        lastBackup: string
        lastBackupAt: string
        lastDegradedAt: string
        conditions: &conditions
          - type: string
            status: string
            reason: string
            message: string
            lastProbeTime: string
            lastTransitionTime: string
        kubernetesStatus:
          namespace: string
          pvName: string
          pvStatus: string
          pvcName: string
          lastPVCRefAt: string
          lastPodRefAt: string
          workloadsStatus: [{ podName: string, podStatus: string, workloadName: string, workloadType: string }]
  - resource: backuptargets.longhorn.io/v1beta2
    kind: BackupTarget
    fields:
      spec: { backupTargetURL: string, credentialSecret: string, pollInterval: string, syncRequestedAt: string }
      status: { available: boolean, ownerID: string, lastSyncedAt: string, conditions: *conditions }
  - resource: replicas.longhorn.io/v1beta2
    kind: Replica
    fields:
      spec:
        nodeID: string
        volumeName: string
        volumeSize: string
        healthyAt: string
        failedAt: string
        lastHealthyAt: string
        lastFailedAt: string
        active: boolean
        desireState: string
        diskID: string
        diskPath: string
        engineName: string
        evictionRequested: boolean
      status:
        currentState: string
        ownerID: string
        started: boolean
        conditions: *conditions
  - resource: nodes.longhorn.io/v1beta2
    kind: Node
    fields:
      spec:
        name: string
        allowScheduling: boolean
        evictionRequested: boolean
        disks: object
        tags: [string]
      status:
        autoEvicting: boolean
        conditions: *conditions
        diskStatus: object
        region: string
        zone: string
