apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: bootstrap
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: root
spec:
  commonName: root
  isCA: true
  issuerRef: {name: bootstrap}
  privateKey: {algorithm: ECDSA}
  secretName: root-authority
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: internal
  labels: {osp-rootca-issuer-internal: ""}
spec:
  ca: {secretName: root-authority}
