# Apply this on a member, in the namespace where its MemberOperatorConfig belongs.
# Kubernetes then fills the Secret with `token` and `ca.crt`, for the host's kubeconfig.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: toolchain-host
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: toolchain-host
rules:
  - apiGroups: [toolchain.dev.openshift.com]
    resources: [memberoperatorconfigs]
    verbs: [get, list, watch, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: toolchain-host
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: toolchain-host
subjects:
  - kind: ServiceAccount
    name: toolchain-host
---
apiVersion: v1
kind: Secret
metadata:
  name: toolchain-host
  annotations:
    kubernetes.io/service-account.name: toolchain-host
type: kubernetes.io/service-account-token
