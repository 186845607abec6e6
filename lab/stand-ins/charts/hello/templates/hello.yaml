{{- $labels := dict "app.kubernetes.io/name" "hello" "app.kubernetes.io/instance" .Release.Name }}
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector: {{ toJson $labels }}
  ports: [{ name: http, port: 80, targetPort: 8000 }]
{{- include "workload" (dict "name" .Release.Name "labels" $labels "image" .Values.image
  "script" (include "httpd" .) "env" (dict "MESSAGE" .Values.message)) }}
{{- include "values" . }}
