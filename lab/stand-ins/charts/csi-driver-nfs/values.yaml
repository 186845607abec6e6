driver: { name: nfs.csi.k8s.io }
controller: { name: csi-nfs-controller, replicas: 1 }
node: { name: csi-nfs-node }
