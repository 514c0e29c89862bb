{{/*
Names, labels and the selector are those of the orbos operator, so this chart has its own Deployment
and RBAC. A test holds them to what `networking-operator install` builds.
*/}}

{{- define "operator.identityLabels" -}}
app.kubernetes.io/name: networking-operator
app.kubernetes.io/component: operator
app.kubernetes.io/part-of: ORBOS
{{- end }}

{{- define "operator.releaseLabels" -}}
app.kubernetes.io/version: {{ .Values.image.tag | default .Chart.AppVersion | trunc 63 | trimAll "-_." | quote }}
caos.ch/kind: Orb
caos.ch/apiversion: v0
{{- end }}

{{- define "operator.selectorLabels" -}}
{{ include "operator.identityLabels" . }}
app.kubernetes.io/managed-by: networking.caos.ch
orbos.ch/selectable: "yes"
{{- end }}

{{/* Helm insists on its own managed-by. */}}
{{- define "operator.labels" -}}
{{ include "operator.identityLabels" . }}
{{ include "operator.releaseLabels" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* For objects outside the release's namespace, where another release may have the same name. */}}
{{- define "operator.qualifiedName" -}}
networking-operator{{ if ne .Release.Namespace "caos-system" }}:{{ .Release.Namespace }}{{ end }}
{{- end }}

{{/* Not empty if the namespace is known not to exist. `helm template` can't know, and sees none. */}}
{{- define "operator.lacksCertificateNamespace" -}}
{{- $wanted := .Values.certificate.namespace -}}
{{- if and $wanted (ne $wanted .Release.Namespace) (lookup "v1" "Namespace" "" "kube-system") -}}
{{- if not (lookup "v1" "Namespace" "" $wanted) }}true{{ end -}}
{{- end -}}
{{- end }}

{{/* A role and its binding to the operator. Takes root, name, rules and, for a Role, namespace. */}}
{{- define "operator.grant" }}
{{- $kind := empty .namespace | ternary "ClusterRole" "Role" }}
{{- $metadata := dict "name" .name "labels" (include "operator.labels" .root | fromYaml) }}
{{- with .namespace }}{{ $_ := set $metadata "namespace" . }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- .rules | trim | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ .name | quote }}
subjects:
  - kind: ServiceAccount
    name: networking-operator
    namespace: {{ .root.Release.Namespace | quote }}
{{- end }}

{{- define "operator.rules" }}
{{- if .Values.gitops.enabled }}
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [networking-operator-status]
  verbs: [get, create, patch]
{{- else }}
- apiGroups: [caos.ch]
  resources: [networkings]
  verbs: [get, list, watch, patch]
- apiGroups: [caos.ch]
  resources: [networkings/status]
  verbs: [patch]
{{- end }}
- apiGroups: [""]
  resources: [secrets]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [events]
  verbs: [create]
# To see whether the orbos operator still runs.
- apiGroups: [""]
  resources: [pods]
  verbs: [list]
# RBAC can't limit a plain create by name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [networking-operator]
  verbs: [get, list, watch, update]
{{- end }}

{{- define "operator.clusterRules" }}
# Its UID tells this cluster's records from another's.
- apiGroups: [""]
  resources: [namespaces]
  resourceNames: [kube-system]
  verbs: [get]
{{- if not .Values.gitops.enabled }}
# To learn which status fields the installed CRD has.
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: [networkings.caos.ch]
  verbs: [list, watch]
{{- end }}
{{- end }}

{{- define "operator.certificateRules" }}
- apiGroups: [""]
  resources: [secrets]
  resourceNames: {{ toJson .Values.certificate.secretNames }}
  verbs: [get, list, watch, create, patch]
{{- end }}

{{- define "operator.name" }}networking-operator{{ end }}
{{- define "operator.metricsPort" }}2112{{ end }}

{{- define "operator.volumes" }}
{{- if .Values.gitops.enabled }}
- name: orbconfig
  secret: {secretName: {{ .Values.gitops.secretName | quote }}}
- name: scratch
  emptyDir: {}
{{- end }}
{{- end }}

{{- define "operator.volumeMounts" }}
{{- if .Values.gitops.enabled }}
- {name: orbconfig, mountPath: /secrets, readOnly: true}
- {name: scratch, mountPath: /tmp}
{{- end }}
{{- end }}
