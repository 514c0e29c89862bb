image:
  # A local tag by default. Set it to where you pushed the image.
  repository: networking-operator
  # Empty means the chart's appVersion.
  tag: ""
  # As sha256:HEX. It wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One leads, and the others stand by.
replicas: 1

# The operator works in the release's namespace alone, so no other may be listed.
watchNamespaces: []

crds:
  # Install and upgrade the CRD with the release. Gitops mode needs none.
  enabled: true
  # Leave the CRD on uninstall. Without it, every Networking is deleted.
  keep: true

cloudflare:
  # The API's base URL. Empty means Cloudflare's.
  url: ""

# Where the operator may keep origin certificates. A document's originCertificate must name one.
certificate:
  # Empty means nowhere. If it doesn't exist yet, create it and upgrade the release.
  namespace: caos-zitadel
  secretNames: [tls-cert-wildcard]

gitops:
  # Read networking.yml from a git repository, in place of Networking resources.
  enabled: false
  # A Secret of yours, with the keys orbconfig and known_hosts.
  secretName: caos
  # Accept any host key. Whoever can intercept the connection then controls the zone.
  insecureIgnoreHostKey: false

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

# More flags, such as --resync-interval=10m. `networking-operator --help` lists them.
extraArgs: []
# More variables, as in a container's env.
extraEnv: []

# As in a pod's spec.
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []
priorityClassName: ""
