image:
  # A local tag by default. Set it to where you pushed the image.
  repository: dataplane-operator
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
  # The Lease in the release's namespace. Empty means dataplane-operator when all
  # namespaces are watched, and the release's name otherwise.
  leaseName: ""

# Empty means all. With a list, the operator gets a Role in each, and each must exist.
watchNamespaces: []

crds:
  # Install and upgrade the CRDs with the release.
  enabled: true
  # Leave the CRDs on uninstall. Without them, every NodeSet, Service and Deployment is deleted.
  keep: true

# For your own playbooks, without OpenStack: no default services, the runner image
# dataplane-runner:<appVersion>, and any ansibleHost may be a DNS name.
standalone: false

# The image of Jobs whose Service and OpenStackVersion name none. Empty means the operator's default.
runnerImage: ""

# Create the OpenStack services in each namespace that has a NodeSet. Never when standalone.
defaultServices: true

# No Job starts while openstack-operator renews its Lease, since both would run the playbook.
# Set this only if that operator was built without its dataplane controllers.
upstreamHasNoDataplane: false

admissionPolicies:
  # Refuse edits and deletions that would disturb a run. Needs Kubernetes 1.30.
  enabled: true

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
    memory: 512Mi

# More flags, such as --workers=32. `dataplane-operator --help` lists them.
extraArgs: []
# More variables, as in a container's env.
extraEnv: []

# As in a pod's spec.
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []
priorityClassName: ""
