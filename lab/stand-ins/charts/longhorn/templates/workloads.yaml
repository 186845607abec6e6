{{- include "definitions" (dict "root" .) }}
{{- include "account" (dict "root" . "name" "longhorn-service-account" "rules" `[
  { apiGroups: [''], resources: [configmaps], verbs: [get, list, watch] },
  { apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: ['*'] },
  { apiGroups: [''], resources: [secrets], verbs: [get] },
  { apiGroups: [apps], resources: [daemonsets, deployments], verbs: ['*'] },
  { apiGroups: [longhorn.io], resources: [settings, backuptargets, backuptargets/status], verbs: ['*'] } ]`) }}
{{- $client := dict "kubectl" true "pod" (dict "serviceAccountName" "longhorn-service-account") }}
{{- include "workload" (dict "kind" "DaemonSet" "name" "longhorn-manager" "labels" (dict "app" "longhorn-manager")
  "host" true "starts" true "script" (.Files.Get "scripts/manager.sh")) }}
{{- include "workload" (merge (dict "name" "longhorn-driver-deployer" "labels" (dict "app" "longhorn-driver-deployer")
  "env" (dict "CSI_PLUGIN" (include "workload" (dict "kind" "DaemonSet" "name" "longhorn-csi-plugin"
    "labels" (dict "app" "longhorn-csi-plugin"))))
  "script" (.Files.Get "scripts/follow-config.sh")) $client) }}
{{- include "workload" (dict "name" "longhorn-ui" "labels" (dict "app" "longhorn-ui") "replicas" .Values.longhornUI.replicas) }}
{{- include "workload" (merge (dict "name" "longhorn-uninstall" "labels" (dict "app.kubernetes.io/name" "longhorn")
  "hook" "pre-delete" "backoffLimit" 1 "script" (.Files.Get "scripts/uninstall.sh")) $client) }}
{{- include "values" . }}
