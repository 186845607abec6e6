{{- $name := .Release.Name }}
{{- if or .Values.crds.enabled .Values.installCRDs }}
{{- include "definitions" (dict "root" . "annotations" (ternary (dict "helm.sh/resource-policy" "keep") dict .Values.crds.keep)) }}
{{- end }}
{{- $instance := dict "app.kubernetes.io/instance" $name }}
{{- include "workload" (dict "name" $name "replicas" .Values.replicaCount
  "labels" (merge (dict "app.kubernetes.io/name" "cert-manager" "app.kubernetes.io/component" "controller") $instance)) }}
{{- range $part := list "webhook" "cainjector" "startupapicheck" }}
{{- $values := get $.Values $part }}
{{- $workload := dict "name" (print $name "-" $part)
  "labels" (merge (dict "app.kubernetes.io/name" $part "app.kubernetes.io/component" $part) $instance) }}
{{- if not (dig "enabled" true $values) }}
{{- else if eq $part "startupapicheck" }}
{{- include "workload" (merge $workload (dict "hook" "post-install" "backoffLimit" $values.backoffLimit
  "script" ($.Files.Get "scripts/check.sh"))) }}
{{- else }}
{{- include "workload" (set $workload "replicas" $values.replicaCount) }}
{{- end }}
{{- end }}
{{- include "reconciler" (dict "root" . "rules" `[
  { apiGroups: [cert-manager.io], resources: [clusterissuers, clusterissuers/status], verbs: [get, list, watch, patch] } ]`) }}
{{- include "values" . }}
