{{- $name := .Release.Name }}
{{- $labels := dict "app.kubernetes.io/name" "traefik" "app.kubernetes.io/instance" (print $name "-" .Release.Namespace) }}
{{- $size := ternary (dict "replicas" .Values.deployment.replicas) dict (eq .Values.deployment.kind "Deployment") }}
{{- include "workload" (merge $size (dict "name" $name "labels" $labels "kind" .Values.deployment.kind
  "script" (include "httpd" .) "env" (dict "MESSAGE" "a stand-in for Traefik") "pod" (pick .Values "tolerations" "nodeSelector"))) }}
{{- if .Values.service.enabled }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{ merge dict $labels .Values.service.labels | toJson }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  {{- toYaml .Values.service.spec | nindent 2 }}
  selector: {{ toJson $labels }}
  ports: [{ name: web, port: 80, targetPort: 8000 }, { name: websecure, port: 443, targetPort: 8443 }]
{{- end }}
{{- if .Values.ingressClass.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: {{ .Values.ingressClass.name | default $name }}
  annotations: { ingressclass.kubernetes.io/is-default-class: {{ quote .Values.ingressClass.isDefaultClass }} }
spec: { controller: traefik.io/ingress-controller }
{{- end }}
{{- include "values" . }}
