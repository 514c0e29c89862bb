{{- with .Values.registrationService.template }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "common.name" $ }}-template
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "common.labels" $ | nindent 4 }}
data:
  template.yaml: {{ toJson . }}
{{- end }}
