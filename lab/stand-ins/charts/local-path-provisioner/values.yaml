replicaCount: 1
storageClass:
  create: true
  name: local-path
  defaultClass: false
  defaultVolumeType: hostPath
  reclaimPolicy: Delete
  volumeBindingMode: WaitForFirstConsumer
