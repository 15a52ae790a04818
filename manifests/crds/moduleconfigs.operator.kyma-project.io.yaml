# Generated from src/api/schemas by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: moduleconfigs.operator.kyma-project.io
  labels:
    app.kubernetes.io/part-of: modwarden
spec:
  group: operator.kyma-project.io
  scope: Namespaced
  names:
    kind: ModuleConfig
    listKind: ModuleConfigList
    plural: moduleconfigs
    singular: moduleconfig
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: Kyma
          jsonPath: .spec.kyma
        - type: string
          name: Module
          jsonPath: .spec.module
        - type: string
          name: Default
          jsonPath: .metadata.labels.modwarden\.dev/default-cr
        - type: string
          name: State
          jsonPath: .status.state
        - type: string
          name: Message
          jsonPath: .status.lastOperation.operation
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: A copy of one module CR, for a manager that runs outside the module's cluster. Modwarden writes it; edit the module CR instead.
          properties:
            apiVersion:
              type: string
              description: The group and version of this object.
            kind:
              type: string
              description: The kind of this object.
            metadata:
              type: object
            spec:
              type: object
              description: The module CR, and whose it is.
              required:
                - kyma
                - module
                - resource
              properties:
                kyma:
                  type: string
                  description: The Kyma of the cluster that the module CR is in.
                module:
                  type: string
                  description: The module.
                resource:
                  type: string
                  description: The module CR as YAML, with its status and without managedFields. Empty where it has been too large all along.
            status:
              type: object
              description: How the last sync went.
              properties:
                state:
                  type: string
                  enum:
                    - Processing
                    - Deleting
                    - Ready
                    - Error
                    - Warning
                    - Unmanaged
                    - ""
                  description: "Error: spec.resource may be out of date."
                lastOperation:
                  type: object
                  description: What is happening, or what it waits for.
                  required:
                    - operation
                  properties:
                    operation:
                      type: string
                      description: The account, for people.
                    lastUpdateTime:
                      type: string
                      description: When it last changed.
                      format: date-time
                conditions:
                  type: array
                  description: Standard conditions. ModuleConfig is the one to wait for.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                  items:
                    type: object
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                    properties:
                      type:
                        type: string
                        description: What the condition is about.
                        maxLength: 316
                      status:
                        type: string
                        description: Whether it holds.
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                        description: Why, as one word for programs.
                        minLength: 1
                        maxLength: 1024
                      message:
                        type: string
                        description: Why, for people.
                        maxLength: 32768
                      lastTransitionTime:
                        type: string
                        description: When the status last changed.
                        format: date-time
                      observedGeneration:
                        type: integer
                        format: int64
                        description: The generation that it speaks of.
                        minimum: 0
