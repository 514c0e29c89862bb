# A gateway behind a load balancer that admits only edges with a client certificate.
#
# It needs the Secret edge-tls, with tls.crt, tls.key and ca.crt. cert-manager makes such a Secret.
apiVersion: v1
kind: Secret
metadata:
  name: sensors-redis
stringData:
  password: change-me
---
apiVersion: frontier.singchia.io/v1alpha1
kind: FrontierCluster
metadata:
  name: sensors
spec:
  frontier:
    replicas: 3
    image: singchia/frontier:1.2.5
    edgebound:
      port: 8443
      serviceType: LoadBalancer
      externalTrafficPolicy: Local
      tls:
        enabled: true
        mtls: true
        certificateKeySecretRef: {name: edge-tls}
        caCertificateSecretRef: {name: edge-tls}
    env:
      - {name: LOG_FORMAT, value: json}
    pod:
      resources:
        requests: {cpu: 200m, memory: 256Mi}
  frontlas:
    replicas: 2
    image: singchia/frontlas:1.2.5
    redis:
      redisType: sentinel
      masterName: sensors
      addrs: ["sentinel-0.redis:26379", "sentinel-1.redis:26379", "sentinel-2.redis:26379"]
      passwordSecret: {name: sensors-redis, key: password}
