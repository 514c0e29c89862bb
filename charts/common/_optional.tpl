{{/* A chart may define these in its _operator.tpl too. Helm prefers that file to this one. */}}

{{/* Where operator.rules are granted, as a YAML list. Empty means everywhere. */}}
{{- define "operator.namespaces" }}{{ .Values.watchNamespaces | default list | toYaml }}{{ end }}

{{/* Each is YAML for the pod's or the container's field of that name. */}}
{{- define "operator.env" }}{{ end }}
{{- define "operator.volumes" }}{{ end }}
{{- define "operator.volumeMounts" }}{{ end }}
{{- define "operator.podAnnotations" }}{{ end }}
