persistence: { defaultClass: true, defaultClassReplicaCount: 3, reclaimPolicy: Delete, volumeBindingMode: Immediate }
defaultSettings: {}
defaultBackupStore: {}
longhornUI: { replicas: 2 }
