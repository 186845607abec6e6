{{- $name := ternary .Release.Name (print .Release.Name "-" .Chart.Name) (contains .Chart.Name .Release.Name) }}
{{- include "workload" (dict "name" $name "replicas" .Values.replicaCount
  "labels" (dict "app.kubernetes.io/name" .Chart.Name "app.kubernetes.io/instance" .Release.Name)) }}
{{- with .Values.storageClass }}
{{- if .create }}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: {{ .name }}
  annotations:
    storageclass.kubernetes.io/is-default-class: {{ quote .defaultClass }}
    defaultVolumeType: {{ .defaultVolumeType }}
provisioner: {{ .provisionerName | default (print "cluster.local/" $name) }}
reclaimPolicy: {{ .reclaimPolicy }}
volumeBindingMode: {{ .volumeBindingMode }}
allowVolumeExpansion: true
{{- end }}
{{- end }}
{{- include "values" . }}
