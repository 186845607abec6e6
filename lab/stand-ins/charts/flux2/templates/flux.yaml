{{- if .Values.installCRDs }}
{{- include "definitions" (dict "root" . "annotations" .Values.crds.annotations) }}
{{- end }}
{{- range $key, $name := dict "helm" "helm" "imageAutomation" "image-automation" "imageReflection" "image-reflector"
  "kustomize" "kustomize" "notification" "notification" "source" "source" }}
{{- if (get $.Values (print $key "Controller")).create }}
{{- include "workload" (dict "name" (print $name "-controller") "labels" (dict "app" (print $name "-controller"))) }}
{{- end }}
{{- end }}
{{- include "reconciler" (dict "root" . "env" (dict "CLUSTER_DOMAIN" .Values.clusterDomain) "rules" `[
  { apiGroups: [''], resources: [secrets], verbs: [get] },
  { apiGroups: [source.toolkit.fluxcd.io, kustomize.toolkit.fluxcd.io], resources: ['*'], verbs: [get, list, watch, patch] } ]`) }}
{{- include "values" . }}
