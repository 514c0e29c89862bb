# The smallest useful record: where a service is, with no credentials.
apiVersion: apps.kubeblocks.io/v1
kind: ServiceDescriptor
metadata:
  name: sessions
spec:
  serviceKind: redis
  serviceVersion: "7.4"
  host: {value: sessions.cache.example.com}
  port: {value: "6379"}
