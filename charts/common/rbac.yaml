apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "common.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "common.labels" . | nindent 4 }}

{{- $name := include "common.qualifiedName" . }}
{{- $rules := include "operator.rules" . }}
{{- range include "operator.namespaces" . | fromYamlArray }}
{{- include "common.grant" (dict "root" $ "name" $name "namespace" . "rules" $rules) }}
{{- else }}
{{- include "common.grant" (dict "root" $ "name" $name "rules" $rules) }}
{{- end }}

{{- with include "operator.clusterRules" . }}
{{- include "common.grant" (dict "root" $ "name" (print $name ":cluster") "rules" .) }}
{{- end }}

{{- if .Values.leaderElection.enabled }}
{{- $rules := include "common.leaseRules" . }}
{{- include "common.grant" (dict "root" $ "name" (print $name ":lease") "namespace" .Release.Namespace "rules" $rules) }}
{{- end }}
