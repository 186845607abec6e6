{{/* Packaged into every chart. */}}

{{/*
A Deployment, DaemonSet or hook Job of busybox. Takes name and labels, and optionally namespace, kind, replicas, strategy, hook (its phase),
backoffLimit, image, script (default: idle), env, pod (more of its spec), capabilities, and these switches:
kubectl (on PATH), host (the node's root at /host), starts (not ready until the script makes /tmp/started).
*/}}
{{- define "workload" }}
{{- $kind := ternary "Job" (.kind | default "Deployment") (hasKey . "hook") }}
{{- $mounts := dict }}
{{- if .kubectl }}
{{- $_ := set $mounts "/bin/kubectl" "/opt/lab/kubernetes/kubectl" }}
{{- $_ := set $mounts "/lib64/ld-linux-x86-64.so.2" "/lib64/ld-linux-x86-64.so.2" }}
{{- end }}
{{- if .host }}{{ $_ := set $mounts "/host" "/" }}{{ end }}
---
apiVersion: {{ ternary "batch/v1" "apps/v1" (eq $kind "Job") }}
kind: {{ $kind }}
metadata:
  name: {{ .name }}
  {{- with .namespace }}
  namespace: {{ . }}
  {{- end }}
  labels: {{ toJson .labels }}
  {{- if .hook }}
  annotations:
    helm.sh/hook: {{ .hook }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
  {{- end }}
spec:
  {{- if .hook }}
  backoffLimit: {{ .backoffLimit }}
  {{- else }}
  selector:
    matchLabels: {{ toJson .labels }}
  {{- end }}
  {{- if hasKey . "replicas" }}
  replicas: {{ .replicas }}
  {{- end }}
  {{- with .strategy }}
  strategy: {{ toJson . }}
  {{- end }}
  template:
    metadata:
      labels: {{ toJson .labels }}
    spec:
      {{- if .hook }}
      restartPolicy: Never
      {{- end }}
      {{- range $key, $value := .pod }}
      {{ $key }}: {{ toJson $value }}
      {{- end }}
      containers:
        - name: {{ .name }}
          image: {{ .image | default "localhost/busybox:lab" | quote }}
          {{- with .script }}
          # A shell runs its trap for SIGTERM only during `wait`. Kubernetes reads $$ as $.
          command: [sh, -c, 'trap "exit 0" TERM; sh -euo pipefail -c "$0" & wait $!', {{ replace "$" "$$" . | toJson }}]
          {{- end }}
          env:
            - { name: NODE_NAME, valueFrom: { fieldRef: { fieldPath: spec.nodeName } } }
            {{- range $name, $value := .env }}
            - { name: {{ $name }}, value: {{ toString $value | toJson }} }
            {{- end }}
          {{- with .capabilities }}
          securityContext: { capabilities: { add: {{ toJson . }} } }
          {{- end }}
          {{- if .starts }}
          startupProbe: { exec: { command: [test, -e, /tmp/started] }, periodSeconds: 2, failureThreshold: 60 }
          {{- end }}
      {{- with $mounts }}
          volumeMounts:
            {{- range $inside, $_ := . }}
            - { name: host-{{ adler32sum $inside }}, mountPath: {{ $inside }}{{ if eq $inside "/host" }}, mountPropagation: HostToContainer{{ end }} }
            {{- end }}
      volumes:
        {{- range $inside, $outside := . }}
        - { name: host-{{ adler32sum $inside }}, hostPath: { path: {{ $outside }} } }
        {{- end }}
      {{- end }}
{{- end }}

{{/* A script that answers HTTP on port 8000 with $MESSAGE. */}}
{{- define "httpd" -}}
mkdir -p /tmp/www; echo "$MESSAGE" >/tmp/www/index.html; exec httpd -f -p 8000 -h /tmp/www
{{- end }}

{{/* The CRDs of schemas.yaml. Takes root and annotations. */}}
{{- define "definitions" }}
{{- range .root.Files.Get "definitions.json" | fromJsonArray }}
{{- $_ := set .metadata "annotations" ($.annotations | default dict) }}
---
{{ toYaml . }}
{{- end }}
{{- end }}

{{/* A ServiceAccount with rights in the whole cluster. Takes root, name and rules, and optionally namespace. */}}
{{- define "account" }}
{{- $namespace := .namespace | default .root.Release.Namespace }}
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: {{ .name }}, namespace: {{ $namespace }} }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: {{ .name }} }
rules: {{ .rules }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: {{ .name }} }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ .name }} }
subjects: [{ kind: ServiceAccount, name: {{ .name }}, namespace: {{ $namespace }} }]
{{- end }}

{{/*
Runs scripts/reconcile.sh in place of the chart's controllers. Takes root and rules, and optionally env.
It lives in kube-system, because it needs the host's kubectl, which Pod Security forbids where the originals run.
*/}}
{{- define "reconciler" }}
{{- $name := print .root.Release.Name "-reconciler" }}
{{- include "account" (dict "root" .root "name" $name "namespace" "kube-system" "rules" .rules) }}
{{- include "workload" (dict "name" $name "namespace" "kube-system" "labels" (dict "app" $name) "kubectl" true
  "pod" (dict "serviceAccountName" $name) "env" .env "script" (.root.Files.Get "scripts/reconcile.sh")) }}
{{- end }}

{{/* Shows the version and every value, also those that the stand-in does not act on. */}}
{{- define "values" }}
---
apiVersion: v1
kind: ConfigMap
metadata: { name: {{ .Release.Name }}-stand-in }
data:
  version: {{ quote .Chart.Version }}
  values.json: {{ toJson .Values | quote }}
{{- end }}
