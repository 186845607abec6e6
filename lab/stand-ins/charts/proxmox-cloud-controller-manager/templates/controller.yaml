{{- $name := .Values.fullnameOverride | default (ternary .Release.Name (print .Release.Name "-" .Chart.Name) (contains .Chart.Name .Release.Name)) }}
{{- $labels := dict "app.kubernetes.io/name" .Chart.Name "app.kubernetes.io/instance" .Release.Name }}
{{- include "account" (dict "root" . "name" $name "rules" "[{apiGroups: [''], resources: [nodes], verbs: [list, patch, delete]}]") }}
{{- with .Values }}
{{- $tolerations := .tolerations | default list }}
{{- if .config.clusters }}
---
apiVersion: v1
kind: Secret
metadata: { name: {{ $name }} }
data: { config.yaml: {{ toYaml .config | b64enc }} }
{{- end }}
---
apiVersion: apps/v1
kind: {{ ternary "DaemonSet" "Deployment" .useDaemonSet }}
metadata: { name: {{ $name }}, labels: {{ toJson $labels }} }
spec:
  {{- if not .useDaemonSet }}
  replicas: {{ .replicaCount }}
  {{- end }}
  selector: { matchLabels: {{ toJson $labels }} }
  template:
    metadata: { labels: {{ toJson $labels }}, annotations: {{ toJson .podAnnotations }} }
    spec:
      serviceAccountName: {{ $name }}
      priorityClassName: system-cluster-critical
      securityContext: { runAsNonRoot: true, runAsUser: 10258, runAsGroup: 10258, fsGroup: 10258 }
      {{- if .useDaemonSet }}
      {{- $tolerations = append $tolerations (dict "key" "node.kubernetes.io/not-ready" "operator" "Exists" "effect" "NoSchedule") }}
      hostNetwork: true
      {{- end }}
      nodeSelector: {{ toJson .nodeSelector }}
      affinity: {{ toJson .affinity }}
      tolerations: {{ toJson $tolerations }}
      containers:
        - name: {{ $.Chart.Name }}
          image: {{ .image.repository }}:{{ .image.tag | default $.Chart.AppVersion }}
          imagePullPolicy: {{ .image.pullPolicy }}
          args:
            - --cloud-config=/etc/proxmox/config.yaml
            - --controllers={{ join "," .enabledControllers }}
          env: {{ toJson .extraEnvs }}
          volumeMounts:
            - { name: cloud-config, mountPath: /etc/proxmox, readOnly: true }
            {{- range .extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - name: cloud-config
          secret:
            secretName: {{ .existingConfigSecret | default $name }}
            items: [{ key: {{ .existingConfigSecretKey }}, path: config.yaml }]
            defaultMode: 416
        {{- range .extraVolumes }}
        - {{ toJson . }}
        {{- end }}
{{- end }}
{{- include "values" . }}
