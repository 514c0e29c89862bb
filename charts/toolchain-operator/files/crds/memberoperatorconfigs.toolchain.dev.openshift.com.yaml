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
                nullable: true
                properties:
                  idp:
                    description: The identity provider's name.
                    nullable: true
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              autoscaler:
                description: Placeholder pods that make the cluster grow ahead of demand.
                nullable: true
                properties:
                  bufferCPU:
                    description: The CPU that each pod requests.
                    nullable: true
                    type: string
                  bufferMemory:
                    description: The memory that each pod requests.
                    nullable: true
                    type: string
                  bufferReplicas:
                    description: How many pods there are.
                    format: int64
                    nullable: true
                    type: integer
                  deploy:
                    description: Runs the pods.
                    nullable: true
                    type: boolean
                type: object
                x-kubernetes-preserve-unknown-fields: true
              console:
                description: Where the web console's Route is.
                nullable: true
                properties:
                  namespace:
                    description: The Route's namespace.
                    nullable: true
                    type: string
                  routeName:
                    description: The Route's name.
                    nullable: true
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              environment:
                description: The kind of installation, such as `prod` or `dev`.
                nullable: true
                type: string
              memberStatus:
                description: The MemberStatus resource.
                nullable: true
                properties:
                  gitHubSecret:
                    description: "Where a GitHub token is: a Secret on the member and its key, never the value."
                    nullable: true
                    properties:
                      accessTokenKey:
                        description: The key that holds the token.
                        nullable: true
                        type: string
                      ref:
                        description: The Secret's name.
                        nullable: true
                        type: string
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  refreshPeriod:
                    description: The time between refreshes, such as `5s`.
                    nullable: true
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              skipUserCreation:
                description: Makes no User and no Identity for an account.
                nullable: true
                type: boolean
              toolchainCluster:
                description: The member's health checks of the host.
                nullable: true
                properties:
                  healthCheckPeriod:
                    description: The time between checks, such as `10s`.
                    nullable: true
                    type: string
                  healthCheckTimeout:
                    description: How long one may take.
                    nullable: true
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              webhook:
                description: The member's admission webhook.
                nullable: true
                properties:
                  deploy:
                    description: Runs the webhook. `false` removes it.
                    nullable: true
                    type: boolean
                  secret:
                    description: "Where its keys are: a Secret on the member and its key, never the value."
                    nullable: true
                    properties:
                      ref:
                        description: The Secret's name.
                        nullable: true
                        type: string
                      virtualMachineAccessKey:
                        description: The key that holds SSH keys for virtual machines, separated by commas.
                        nullable: true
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
