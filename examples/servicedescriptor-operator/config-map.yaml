# An address that someone else keeps in a ConfigMap, and a login that may be absent.
apiVersion: v1
kind: ConfigMap
metadata:
  name: search-address
data:
  url: https://search.example.com:9200
---
apiVersion: apps.kubeblocks.io/v1
kind: ServiceDescriptor
metadata:
  name: search
spec:
  serviceKind: elasticsearch
  serviceVersion: "8.15"
  endpoint:
    valueFrom:
      configMapKeyRef: {name: search-address, key: url}
  auth:
    password:
      valueFrom:
        secretKeyRef: {name: search-login, key: password, optional: true}
