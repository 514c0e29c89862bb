# The built-in template, and a start for your own. A change to the pod template restarts the service.
apiVersion: template.openshift.io/v1
kind: Template
metadata: {name: registration-service}

parameters:
  - {name: NAMESPACE, description: That of the ToolchainConfig}
  - {name: IMAGE, description: From REGISTRATION_SERVICE_IMAGE}
  - {name: REPLICAS, description: From spec.host.registrationService.replicas}
  - {name: REGISTRATION_SERVICE_COMMAND, description: A JSON array from the variable of this name}

labels: {toolchain.dev.openshift.com/provider: codeready-toolchain}

objects:
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: registration-service}}

  # The operator must hold every one of these permissions itself.
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: registration-service}
    rules:
      - apiGroups: [toolchain.dev.openshift.com]
        resources: [usersignups]
        verbs: [create, get, update, list, watch]
      - apiGroups: [toolchain.dev.openshift.com]
        resources: [masteruserrecords, socialevents, spacebindings, spaces, toolchainconfigs,
          toolchainstatuses, proxyplugins, nstemplatetiers, bannedusers, toolchainclusters]
        verbs: &read [get, list, watch]
      - {apiGroups: [""], resources: [secrets], verbs: *read}

  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: registration-service}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: registration-service}
    subjects: [{kind: ServiceAccount, name: registration-service}]

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: registration-service}
    spec:
      replicas: "${{REPLICAS}}"
      selector: {matchLabels: {name: registration-service}}
      template:
        metadata: {labels: {name: registration-service, run: registration-service}}
        spec:
          serviceAccountName: registration-service
          containers:
            - name: registration-service
              image: "${IMAGE}"
              imagePullPolicy: IfNotPresent
              command: "${{REGISTRATION_SERVICE_COMMAND}}"
              env: [{name: WATCH_NAMESPACE, value: "${NAMESPACE}"}]
              resources: {requests: {cpu: 50m, memory: 100M}}
              ports:
                - {containerPort: 8080}
                - {containerPort: 8081}
                - {containerPort: 8082, name: metrics}
                - {containerPort: 8083, name: regsvc-metrics}
              readinessProbe: &probe
                httpGet: {scheme: HTTP, port: 8080, path: /api/v1/health}
                initialDelaySeconds: 1
                periodSeconds: 1
                timeoutSeconds: 1
                successThreshold: 1
                failureThreshold: 1
              startupProbe: {<<: *probe, failureThreshold: 180}
              livenessProbe: {<<: *probe, periodSeconds: 10, failureThreshold: 3}

  # Sign-up, on port 8080.
  - apiVersion: route.openshift.io/v1
    kind: Route
    metadata: {name: registration-service, labels: &run {run: registration-service}}
    spec:
      to: {kind: Service, name: registration-service, weight: 100}
      port: {targetPort: "8080"}
      tls: {termination: edge}
      wildcardPolicy: None
  - apiVersion: v1
    kind: Service
    metadata: {name: registration-service, labels: *run}
    spec:
      type: ClusterIP
      selector: *run
      ports: [{name: "8080", protocol: TCP, port: 80, targetPort: 8080}]
  - apiVersion: v1
    kind: Service
    metadata: {name: registration-service-metrics, labels: *run}
    spec:
      type: ClusterIP
      selector: *run
      ports: [{name: regsvc-metrics, protocol: TCP, port: 80, targetPort: regsvc-metrics}]

  # The proxy to members' API servers, on port 8081. Watches through it last for hours.
  - apiVersion: route.openshift.io/v1
    kind: Route
    metadata: {name: api, labels: *run, annotations: {haproxy.router.openshift.io/timeout: 24h}}
    spec:
      to: {kind: Service, name: api, weight: 100}
      port: {targetPort: "8081"}
      tls: {termination: edge}
      wildcardPolicy: None
  - apiVersion: v1
    kind: Service
    metadata: {name: api, labels: *run}
    spec:
      type: ClusterIP
      selector: *run
      ports: [{name: "8081", protocol: TCP, port: 80, targetPort: 8081}]
  - apiVersion: v1
    kind: Service
    metadata: {name: proxy-metrics-service, labels: {run: proxy-metrics}}
    spec:
      type: ClusterIP
      selector: *run
      ports: [{name: proxy-metrics, protocol: TCP, port: 80, targetPort: metrics}]
