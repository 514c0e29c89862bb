{{/* A chart may define these in its _operator.tpl too. Helm prefers that file to this one. */}}

{{/* Where operator.rules are granted, as a YAML list. Empty means everywhere. */}}
{{- define "operator.namespaces" }}{{ .Values.watchNamespaces | default list | toYaml }}{{ end }}

{{/* Each is YAML for the pod's or the container's field of that name. */}}
{{- define "operator.env" }}{{ end }}
{{- define "operator.volumes" }}{{ end }}
{{- define "operator.volumeMounts" }}{{ end }}
{{- define "operator.podAnnotations" }}{{ end }}

{{/* What the other shared templates go by, for a chart that has a Deployment of its own. */}}
{{- define "operator.name" }}{{ include "common.name" . }}{{ end }}
{{- define "operator.qualifiedName" }}{{ include "common.qualifiedName" . }}{{ end }}
{{- define "operator.labels" }}{{ include "common.labels" . }}{{ end }}
{{- define "operator.selectorLabels" }}{{ include "common.selectorLabels" . }}{{ end }}
{{- define "operator.metricsPort" }}8080{{ end }}
