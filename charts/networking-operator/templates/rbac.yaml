apiVersion: v1
kind: ServiceAccount
metadata:
  name: networking-operator
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "operator.labels" . | nindent 4 }}

{{- $qualified := include "operator.qualifiedName" . }}
{{- include "operator.grant" (dict "root" $ "name" $qualified "rules" (include "operator.clusterRules" .)) }}
{{- include "operator.grant" (dict "root" $ "name" "networking-operator" "namespace" .Release.Namespace "rules" (include "operator.rules" .)) }}

{{- if and .Values.certificate.namespace (not (include "operator.lacksCertificateNamespace" .)) }}
{{- $rules := include "operator.certificateRules" . }}
{{- include "operator.grant" (dict "root" $ "name" (print $qualified ":certificate") "namespace" .Values.certificate.namespace "rules" $rules) }}
{{- end }}
