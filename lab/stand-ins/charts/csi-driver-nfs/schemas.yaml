values:
  driver:
    name: string
    $unchecked: mountPermissions
  controller:
    name: string
    replicas: integer
    $unchecked: affinity defaultOnDeletePolicy dnsPolicy enableSnapshotCompression enableSnapshotter livenessProbe
      logLevel nodeSelector priorityClassName resources revisionHistoryLimit runOnControlPlane runOnMaster
      strategyType tolerations useTarCommandInSnapshot workingMountDir
  node:
    name: string
    $unchecked: affinity dnsPolicy livenessProbe logLevel maxUnavailable nodeSelector priorityClassName resources
      revisionHistoryLimit tolerations
  feature:
    $unchecked: enableFSGroupPolicy enableInlineVolume propagateHostMountOptions
  externalSnapshotter:
    $unchecked: controller customResourceDefinitions deletionPolicy enabled name priorityClassName resources
  $unchecked: customLabels image imagePullSecrets kubeletDir nameOverride nodeDriverRegistrar rbac serviceAccount
    storageClass storageClasses volumeSnapshotClass
lacks:
  4.13.3: controller.revisionHistoryLimit node.revisionHistoryLimit
