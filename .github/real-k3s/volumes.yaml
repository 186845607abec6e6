apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: longhorn }
spec: { storageClassName: longhorn, accessModes: [ReadWriteOnce], resources: { requests: { storage: 100Mi } } }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: nfs }
spec: { storageClassName: nfs, accessModes: [ReadWriteMany], resources: { requests: { storage: 100Mi } } }
---
apiVersion: batch/v1
kind: Job
metadata: { name: write }
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: write
          image: busybox:1.37
          command:
            [sh, -ec, 'for volume in /longhorn /nfs; do echo kept >$volume/file; sync; grep kept $volume/file; done']
          volumeMounts:
            - { name: longhorn, mountPath: /longhorn }
            - { name: nfs, mountPath: /nfs }
      volumes:
        - { name: longhorn, persistentVolumeClaim: { claimName: longhorn } }
        - { name: nfs, persistentVolumeClaim: { claimName: nfs } }
