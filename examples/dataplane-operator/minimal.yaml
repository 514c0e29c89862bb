# One playbook on two hosts, for a release installed with `--set standalone=true`.
#
# Put in your own hosts and user, and create the Secret with a key that they accept:
#   kubectl create secret generic fleet-ssh --from-file=ssh-privatekey=$HOME/.ssh/id_ed25519
apiVersion: dataplane.openstack.org/v1beta1
kind: OpenStackDataPlaneService
metadata:
  name: hello
spec:
  playbookContents: |
    - hosts: all
      tasks:
        - name: Greet
          ansible.builtin.debug:
            msg: Hello from {{ inventory_hostname }}
---
apiVersion: dataplane.openstack.org/v1beta1
kind: OpenStackDataPlaneNodeSet
metadata:
  name: web
spec:
  preProvisioned: true
  services: [hello]
  nodeTemplate:
    ansibleSSHPrivateKeySecret: fleet-ssh
    ansible: {ansibleUser: deploy}
  nodes:
    web-1: {ansible: {ansibleHost: web-1.example.com}}
    web-2: {ansible: {ansibleHost: 192.0.2.12}}
---
# A Deployment runs once. To run again, create one with another name.
apiVersion: dataplane.openstack.org/v1beta1
kind: OpenStackDataPlaneDeployment
metadata:
  name: first-run
spec:
  nodeSets: [web]
