installCRDs: false
crds: { enabled: false, keep: true }
replicaCount: 1
webhook: { replicaCount: 1 }
cainjector: { enabled: true, replicaCount: 1 }
startupapicheck: { enabled: true, backoffLimit: 4 }
