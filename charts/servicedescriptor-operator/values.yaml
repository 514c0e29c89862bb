# standalone, or companion beside a running KubeBlocks. companion needs crds.enabled=false.
mode: standalone

bindings:
  # Keep a Secret for each descriptor that asks for one. The operator may then create, change and
  # delete Secrets in the namespaces that it watches.
  enabled: false

image:
  # A local tag by default. Set it to where you pushed the image.
  repository: servicedescriptor-operator
  # Empty means the chart's appVersion.
  tag: ""
  # As sha256:HEX. It wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One leads, and the others stand by.
replicas: 1

leaderElection:
  enabled: true
  # The Lease in the release's namespace. Empty means servicedescriptor-operator when all
  # namespaces are watched, and the release's name otherwise.
  leaseName: ""

# Empty means all. With a list, the operator gets a Role in each, and each must exist.
watchNamespaces: []

crds:
  # Install and upgrade the CRD with the release. Turn it off where KubeBlocks owns the CRD.
  enabled: true
  # Leave the CRD on uninstall. Without it, every ServiceDescriptor and its binding are deleted.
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

# More flags, such as --workers=32. `servicedescriptor-operator --help` lists them.
extraArgs: []
# More variables, as in a container's env.
extraEnv: []

# As in a pod's spec.
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []
priorityClassName: ""
