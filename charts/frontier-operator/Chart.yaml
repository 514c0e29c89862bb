apiVersion: v2
name: frontier-operator
description: Runs Frontier edge gateways from a FrontierCluster
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
keywords: [frontier, edge, gateway, operator]
annotations:
  artifacthub.io/license: Apache-2.0
