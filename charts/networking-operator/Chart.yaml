apiVersion: v2
name: networking-operator
description: Keeps a Cloudflare zone's DNS records, firewall rules and origin certificate
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
keywords: [cloudflare, dns, firewall, operator]
annotations:
  artifacthub.io/license: Apache-2.0
