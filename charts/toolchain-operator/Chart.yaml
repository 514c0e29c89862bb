apiVersion: v2
name: toolchain-operator
description: Runs a registration service, and keeps member clusters' configuration in sync
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
keywords: [toolchain, kubesaw, multicluster, operator]
annotations:
  artifacthub.io/license: Apache-2.0
