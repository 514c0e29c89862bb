apiVersion: v2
name: dataplane-operator
description: Runs Ansible playbooks in order over fleets of hosts, with or without OpenStack
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
keywords: [ansible, openstack, dataplane, operator]
annotations:
  artifacthub.io/license: Apache-2.0
