image:
  # A local tag by default. Set it to where you pushed the image.
  repository: toolchain-operator
  # Empty means the chart's appVersion.
  tag: ""
  # As sha256:HEX. It wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

registrationService:
  # There is no default. Without it, only the members are synced.
  image: ""
  # Empty means [registration-service].
  command: []
  # The text of an OpenShift Template, in place of the built-in one. Set it with --set-file.
  template: ""
  # Make its pods pass the restricted Pod Security level. This restarts them.
  restrictedSecurityContext: false
  # Add a PodDisruptionBudget.
  disruptionBudget: false
  # Leave the number of replicas to an autoscaler.
  autoscaled: false

# With no hosts, the service gets Routes where that API exists, and is not exposed elsewhere.
expose:
  # Set both to get two Ingresses.
  registrationServiceHost: ""
  apiHost: ""
  ingressClass: ""
  # A Secret with a certificate for both hosts. Requests to apiHost carry bearer tokens.
  ingressTlsSecret: ""
  # As NAME or NAMESPACE/NAME: two HTTPRoutes on this Gateway, in place of the Ingresses.
  gateway: ""
  # For each Ingress or HTTPRoute. apiHost serves long-lived connections, so raise its timeouts.
  registrationServiceAnnotations: {}
  apiAnnotations: {}

# Compare and report in logs and metrics, with rights to read only. For use beside a stock
# host-operator, and before a takeover.
observeOnly: false
# Probe members and write each ToolchainCluster's status. Turn it off beside a patched host-operator.
memberHealth: true

# More rules for the operator's Role: for the kinds in your template, and what its Roles grant.
extraRules: []

# One leads, and the others stand by.
replicas: 1

leaderElection:
  enabled: true
  # The Lease in the release's namespace. Empty means toolchain-operator.
  leaseName: ""

crds:
  # Install and upgrade the CRDs with the release.
  enabled: true
  # Leave the CRDs on uninstall. Without it, the ToolchainConfig and the service are deleted.
  keep: true

log:
  # text or json.
  format: text
  # error, warn, info, debug or trace.
  level: info

resources:
  requests:
    cpu: 10m
    memory: 32Mi
  limits:
    memory: 256Mi

# More flags, such as --member-timeout=10s. `toolchain-operator --help` lists them.
extraArgs: []
# More variables, as in a container's env.
extraEnv: []

# As in a pod's spec.
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []
priorityClassName: ""
