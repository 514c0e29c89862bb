{{/*
Every chart links to this folder as templates/common, and defines in its own _operator.tpl:

  operator.rules         RBAC rules for each watched namespace, or for all
  operator.clusterRules  RBAC rules that are cluster-wide in either scope
  operator.lease         the Lease's name when all namespaces are watched
  operator.args          the operator's own flags, as a YAML list
*/}}

{{- define "common.name" -}}
{{- if contains .Chart.Name .Release.Name -}}
{{ .Release.Name }}
{{- else -}}
{{ printf "%s-%s" .Release.Name .Chart.Name | trunc 63 | trimSuffix "-" }}
{{- end -}}
{{- end }}

{{/* For objects outside the release's namespace, where another release may have the same name. */}}
{{- define "common.qualifiedName" -}}
{{ include "common.name" . }}:{{ .Release.Namespace }}
{{- end }}

{{- define "common.selectorLabels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "common.labels" -}}
{{ include "common.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "common.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- with .Values.image.digest }}@{{ . }}{{ end }}
{{- end }}

{{/* Releases that watch different namespaces must not wait for one another. */}}
{{- define "common.lease" -}}
{{- if .Values.leaderElection.leaseName -}}
{{ .Values.leaderElection.leaseName }}
{{- else if .Values.watchNamespaces -}}
{{ .Release.Name }}
{{- else -}}
{{ include "operator.lease" . }}
{{- end -}}
{{- end }}
