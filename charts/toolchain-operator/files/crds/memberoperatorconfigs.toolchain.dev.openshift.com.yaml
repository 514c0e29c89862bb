# Made by `cargo xtask gen-crds` from the operator's API types. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: memberoperatorconfigs.toolchain.dev.openshift.com
spec:
  group: toolchain.dev.openshift.com
  names:
    kind: MemberOperatorConfig
    plural: memberoperatorconfigs
    singular: memberoperatorconfig
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          A member cluster's settings, named `config`. The host keeps its spec, so change
          it in the ToolchainConfig there.
        properties:
          spec:
            description: The settings of the member operator.
            properties:
              auth:
                description: How users log in.
                properties:
                  idp:
                    description: The identity provider's name.
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              autoscaler:
                description: Placeholder pods that make the cluster grow ahead of demand.
                properties:
                  bufferCPU:
                    description: The CPU that each pod requests.
                    type: string
                  bufferMemory:
                    description: The memory that each pod requests.
                    type: string
                  bufferReplicas:
                    description: How many pods there are.
                    format: int64
                    type: integer
                  deploy:
                    description: Runs the pods.
                    type: boolean
                type: object
                x-kubernetes-preserve-unknown-fields: true
              console:
                description: Where the web console's Route is.
                properties:
                  namespace:
                    description: The Route's namespace.
                    type: string
                  routeName:
                    description: The Route's name.
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              environment:
                description: The kind of installation, such as `prod` or `dev`.
                type: string
              memberStatus:
                description: The MemberStatus resource.
                properties:
                  gitHubSecret:
                    description: "Where a GitHub token is: a Secret on the member and its key, never the value."
                    properties:
                      accessTokenKey:
                        description: The key that holds the token.
                        type: string
                      ref:
                        description: The Secret's name.
                        type: string
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  refreshPeriod:
                    description: The time between refreshes, such as `5s`.
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              skipUserCreation:
                description: Makes no User and no Identity for an account.
                type: boolean
              toolchainCluster:
                description: The member's health checks of the host.
                properties:
                  healthCheckPeriod:
                    description: The time between checks, such as `10s`.
                    type: string
                  healthCheckTimeout:
                    description: How long one may take.
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              webhook:
                description: The member's admission webhook.
                properties:
                  deploy:
                    description: Runs the webhook. `false` removes it.
                    type: boolean
                  secret:
                    description: "Where its keys are: a Secret on the member and its key, never the value."
                    properties:
                      ref:
                        description: The Secret's name.
                        type: string
                      virtualMachineAccessKey:
                        description: The key that holds SSH keys for virtual machines, separated by commas.
                        type: string
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
                x-kubernetes-preserve-unknown-fields: true
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: It has no fields.
            type: object
        title: MemberOperatorConfig
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
