frontier:
  replicas: 3
  image: mirror.example/frontier:1.2.5
  servicebound: {port: 7001, service: backends}
  edgebound:
    port: 8443
    serviceName: edges
    serviceType: LoadBalancer
    annotations: {lb.example/idle-seconds: "900"}
    nodePort: 31443
    externalTrafficPolicy: Local
    loadBalancerClass: lb.example/public
    loadBalancerSourceRanges: [192.0.2.0/24]
    tls:
      enabled: true
      mtls: true
      certificateKeySecretRef: {name: edge-tls}
      caCertificateSecretRef: {name: edge-tls}
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions: [{key: pool, operator: In, values: [edge]}]
  env: [{name: LOG_LEVEL, value: debug}]
  config:
    mqm:
      nats: {enable: true, addrs: ["nats:4222"]}
  pod:
    labels: {team: iot}
    annotations: {note: hello}
    resources:
      requests: {cpu: "0.5"}
      limits: {memory: 1Gi}
    nodeSelector: {disk: ssd}
    tolerations: [{key: edge, operator: Exists}]
    topologySpreadConstraints:
      - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}
    priorityClassName: high
    serviceAccountName: gateway
    imagePullSecrets: [{name: mirror}]
    imagePullPolicy: Always
    terminationGracePeriodSeconds: 120
frontlas:
  replicas: 2
  image: mirror.example/frontlas:stable
  imageVersion: 1.2.5
  controlplane: {port: 7011, frontierPlanePort: 7012, service: registry}
  redis:
    redisType: sentinel
    addrs: ["one:26379", "two:26379"]
    masterName: main
    user: $(not-a-variable)
    password: made-up
  config:
    daemon:
      pprof: {enable: false}
  pod:
    affinity: {}
    podSecurityContext: {}
    containerSecurityContext: {}
    lifecycle: {}
    livenessProbe:
      httpGet: {path: /healthz, port: 9092}
    terminationGracePeriodSeconds: 0
serviceMonitor:
  enabled: true
  interval: 30s
  labels: {release: prometheus}
