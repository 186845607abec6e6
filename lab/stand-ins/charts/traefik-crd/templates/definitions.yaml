{{- include "definitions" (dict "root" .) }}
