apiVersion: v2
name: servicedescriptor-operator
description: Checks and guards records of external services, and keeps a Secret for workloads to mount
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
keywords: [servicedescriptor, kubeblocks, service-binding, operator]
annotations:
  artifacthub.io/license: Apache-2.0
