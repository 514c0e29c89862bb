# Two more runs over the NodeSet of rolling-update.yaml. Apply the one that you need.
#
# Shows what the playbooks would change, and changes nothing. It never counts as deployed.
apiVersion: dataplane.openstack.org/v1beta1
kind: OpenStackDataPlaneDeployment
metadata:
  name: rehearsal
  annotations:
    quintet-operators.dev/check: "true"
spec:
  nodeSets: [cache]
---
# For when `rollout` has failed: skips the services that it finished, and takes its failed hosts only.
apiVersion: dataplane.openstack.org/v1beta1
kind: OpenStackDataPlaneDeployment
metadata:
  name: rollout-retry
  annotations:
    quintet-operators.dev/resume-from: rollout
    quintet-operators.dev/failed-hosts-only: "true"
spec:
  nodeSets: [cache]
