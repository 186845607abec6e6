apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: { name: {{ .Values.provisionerName }} }
spec: { attachRequired: true, podInfoOnMount: true, storageCapacity: true, volumeLifecycleModes: [Persistent] }
{{- range .Values.storageClass }}
{{- $parameters := dict "storage" .storage "csi.storage.k8s.io/fstype" (.fstype | default "ext4") }}
{{- with .cache }}{{ $_ := set $parameters "cache" . }}{{ end }}
{{- if .ssd }}{{ $_ := set $parameters "ssd" "true" }}{{ end }}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {{ toJson (pick . "name" "labels" "annotations") }}
provisioner: {{ $.Values.provisionerName }}
parameters: {{ toJson (merge $parameters (.extraParameters | default dict)) }}
reclaimPolicy: {{ .reclaimPolicy | default "Delete" }}
volumeBindingMode: {{ .volumeBindingMode | default "WaitForFirstConsumer" }}
allowVolumeExpansion: true
{{- range $key, $value := pick . "mountOptions" "allowedTopologies" }}
{{ $key }}: {{ toJson $value }}
{{- end }}
{{- end }}
