version: 2
updates:
  - package-ecosystem: cargo
    directory: /
    schedule: {interval: weekly}
    groups:
      # Each release of kube takes one version of the other two.
      kubernetes:
        patterns: ["kube", "kube-*", "k8s-openapi", "schemars"]
      others:
        update-types: [minor, patch]
  - package-ecosystem: github-actions
    directory: /
    schedule: {interval: weekly}
    groups:
      actions:
        patterns: ["*"]
  - package-ecosystem: docker
    directories: [/, /runner]
    schedule: {interval: weekly}
  - package-ecosystem: pip
    directory: /runner
    schedule: {interval: weekly}
