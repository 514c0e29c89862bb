apiVersion: network.openstack.org/v1beta1
kind: DNSMasq
metadata:
  name: dns
spec:
  dnsDataLabelSelectorValue: dnsdata
---
apiVersion: network.openstack.org/v1beta1
kind: NetConfig
metadata:
  name: networks
spec:
  networks:
    - name: ctlplane
      dnsDomain: ctlplane.example.com
      subnets:
        - name: subnet1
          cidr: 10.10.0.0/16
          gateway: 10.10.0.1
          allocationRanges: [{start: 10.10.16.1, end: 10.10.31.160}]
    - name: internalapi
      dnsDomain: internalapi.example.com
      subnets:
        - name: subnet1
          cidr: 10.20.0.0/16
          vlan: 20
          allocationRanges: [{start: 10.20.16.1, end: 10.20.31.160}]
    - name: storage
      dnsDomain: storage.example.com
      subnets:
        - name: subnet1
          cidr: 10.21.0.0/16
          vlan: 21
          allocationRanges: [{start: 10.21.16.1, end: 10.21.31.160}]
    - name: tenant
      dnsDomain: tenant.example.com
      subnets:
        - name: subnet1
          cidr: 10.22.0.0/16
          vlan: 22
          allocationRanges: [{start: 10.22.16.1, end: 10.22.31.160}]
