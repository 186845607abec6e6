{{- $name := .Values.fullnameOverride | default (ternary .Release.Name (print .Release.Name "-" .Chart.Name) (contains .Chart.Name .Release.Name)) }}
{{- $labels := dict "app.kubernetes.io/name" .Chart.Name "app.kubernetes.io/instance" .Release.Name }}
{{- include "account" (dict "root" . "name" (print $name "-node") "rules" "[{apiGroups: [''], resources: [nodes], verbs: [list]}]") }}
{{- with .Values }}
{{- if .config.clusters }}
---
apiVersion: v1
kind: Secret
metadata: { name: {{ $name }} }
data: { config.yaml: {{ toYaml .config | b64enc }} }
{{- end }}

{{- $secret := dict "secretName" (.existingConfigSecret | default $name) "items" (list (dict "key" .existingConfigSecretKey "path" "config.yaml")) }}
{{- $reader := dict "name" "read-config" "image" "localhost/busybox:lab" "command" (list "grep" "-q" "clusters" "/etc/proxmox/config.yaml")
  "volumeMounts" (append (.extraVolumeMounts | default list) (dict "name" "cloud-config" "mountPath" "/etc/proxmox")) }}
{{- include "workload" (dict "name" (print $name "-controller") "replicas" .replicaCount
  "labels" (merge (dict "app.kubernetes.io/component" "controller") $labels)
  "pod" (dict "nodeSelector" .nodeSelector "tolerations" .tolerations "initContainers" (list $reader)
    "volumes" (append (.extraVolumes | default list) (dict "name" "cloud-config" "secret" $secret)))) }}

{{- include "workload" (dict "kind" "DaemonSet" "name" (print $name "-node")
  "labels" (merge (dict "app.kubernetes.io/component" "node") $labels)
  "script" ($.Files.Get "scripts/node.sh") "kubectl" true "starts" true
  "pod" (dict "serviceAccountName" (print $name "-node") "nodeSelector" .node.nodeSelector "tolerations" .node.tolerations)) }}
{{- end }}
{{- include "values" . }}
