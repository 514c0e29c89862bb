# The registration service with one pod, and the same settings on every member.
# Apply it in the operator's namespace. The name must be `config`.
apiVersion: toolchain.dev.openshift.com/v1alpha1
kind: ToolchainConfig
metadata:
  name: config
spec:
  host:
    registrationService:
      replicas: 1
  members:
    default:
      environment: dev
