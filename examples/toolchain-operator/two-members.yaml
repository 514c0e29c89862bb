# Two members, one with settings of its own.
# Each Secret holds, under the key `kubeconfig`, a way into its member: see member/access.yaml.
apiVersion: toolchain.dev.openshift.com/v1alpha1
kind: ToolchainCluster
metadata:
  name: east
spec:
  secretRef:
    name: east-kubeconfig
---
apiVersion: toolchain.dev.openshift.com/v1alpha1
kind: ToolchainCluster
metadata:
  name: west
spec:
  secretRef:
    name: west-kubeconfig
---
apiVersion: toolchain.dev.openshift.com/v1alpha1
kind: ToolchainConfig
metadata:
  name: config
  annotations:
    # Without this, west's entry would replace the default whole.
    quintet-operators.dev/merge-members: "true"
spec:
  host:
    registrationService:
      replicas: 2
  members:
    default:
      environment: prod
      autoscaler:
        bufferMemory: 2Gi
        bufferReplicas: 3
    specificPerMemberCluster:
      west:
        autoscaler:
          bufferReplicas: 0
