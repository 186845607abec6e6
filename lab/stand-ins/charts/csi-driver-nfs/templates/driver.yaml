apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: { name: {{ .Values.driver.name }} }
spec: { attachRequired: false }
{{- with .Values.controller }}
{{- include "workload" (dict "name" .name "labels" (dict "app" .name) "replicas" .replicas "pod" (dict "hostNetwork" true)) }}
{{- end }}
{{- with .Values.node }}
{{- include "workload" (dict "kind" "DaemonSet" "name" .name "labels" (dict "app" .name)
  "pod" (dict "hostNetwork" true "tolerations" (list (dict "operator" "Exists")))) }}
{{- end }}
{{- include "values" . }}
