apiVersion: v1
kind: ConfigMap
metadata: { name: longhorn-default-setting }
data:
  default-setting.yaml: |
    {{- range $key, $value := .Values.defaultSettings }}
    {{ kebabcase $key }}: {{ ternary (toJson $value) (toString $value) (kindIs "map" $value) | quote }}
    {{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata: { name: longhorn-default-resource }
data:
  default-resource.yaml: |
    {{- range $key, $value := .Values.defaultBackupStore }}
    {{ kebabcase $key | replace "poll-" "backupstore-poll-" }}: {{ $value }}
    {{- end }}
{{- with .Values.persistence }}
---
apiVersion: v1
kind: ConfigMap
metadata: { name: longhorn-storageclass }
data:
  storageclass.yaml: |
    apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata:
      name: longhorn
      annotations:
        storageclass.kubernetes.io/is-default-class: {{ quote .defaultClass }}
        homelab-k8s.lab/made-from: {{ toJson . | sha256sum | quote }}
    provisioner: driver.longhorn.io
    allowVolumeExpansion: true
    reclaimPolicy: {{ .reclaimPolicy }}
    volumeBindingMode: {{ .volumeBindingMode }}
    parameters: { numberOfReplicas: {{ quote .defaultClassReplicaCount }} }
{{- end }}
