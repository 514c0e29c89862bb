# The smallest gateway: one pod of each part, and edges connect to node port 30012.
# Redis is yours to run.
apiVersion: frontier.singchia.io/v1alpha1
kind: FrontierCluster
metadata:
  name: minimal
spec:
  frontier: {}
  frontlas:
    redis:
      redisType: standalone
      addrs: ["redis:6379"]
