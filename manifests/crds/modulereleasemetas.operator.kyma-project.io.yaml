# Generated from src/api/schemas by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: modulereleasemetas.operator.kyma-project.io
  labels:
    app.kubernetes.io/part-of: modwarden
spec:
  group: operator.kyma-project.io
  scope: Namespaced
  names:
    kind: ModuleReleaseMeta
    listKind: ModuleReleaseMetaList
    plural: modulereleasemetas
    singular: modulereleasemeta
    shortNames:
      - mrm
  versions:
    - name: v1beta2
      served: true
      storage: true
      additionalPrinterColumns:
        - type: string
          name: Module
          jsonPath: .spec.moduleName
        - type: string
          name: Channels
          jsonPath: .spec.channels
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: Which version of a module each channel offers. It has the name of the module. Whoever can write one is in effect cluster-admin.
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
              description: The channels of the module.
              required:
                - moduleName
              x-kubernetes-validations:
                - rule: has(self.channels) != has(self.mandatory)
                  message: set either channels or mandatory, and not both
              properties:
                moduleName:
                  type: string
                  description: The name under which the module is enabled.
                  pattern: ^([a-z0-9]+(-[a-z0-9]+)*)?$
                  maxLength: 64
                channels:
                  type: array
                  description: Changing a version here upgrades every installation that follows the channel.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - channel
                  items:
                    type: object
                    required:
                      - channel
                      - version
                    properties:
                      channel:
                        type: string
                        pattern: ^[a-z]+$
                        minLength: 3
                        maxLength: 32
                        description: The channel, such as regular or fast.
                      version:
                        type: string
                        pattern: ^((0|[1-9][0-9]*)\.(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)(-[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?(\+[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?)?$
                        description: The version of the ModuleTemplate to install.
                ocmComponentName:
                  type: string
                  description: The module's OCM component, which the OCI registry holds.
                  maxLength: 255
                mandatory:
                  type: object
                  description: Installs the module unasked, until this ModuleReleaseMeta is deleted.
                  required:
                    - version
                  properties:
                    version:
                      type: string
                      pattern: ^((0|[1-9][0-9]*)\.(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)(-[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?(\+[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?)?$
                      description: The version.
                      minLength: 1
                kymaSelector:
                  type: object
                  x-kubernetes-map-type: atomic
                  properties:
                    matchLabels:
                      type: object
                      description: Labels that must have these values.
                      additionalProperties:
                        type: string
                    matchExpressions:
                      type: array
                      description: Requirements that must all hold.
                      items:
                        type: object
                        required:
                          - key
                          - operator
                        properties:
                          key:
                            type: string
                            description: The label.
                          operator:
                            type: string
                            description: In, NotIn, Exists or DoesNotExist.
                          values:
                            type: array
                            description: The values, for In and NotIn.
                            items:
                              type: string
                  description: Only Kymas with these labels may install the module.
                rollout:
                  type: object
                  description: "Only in a control plane: takes each new version through the runtimes in stages."
                  properties:
                    stages:
                      type: array
                      description: In order. A Kyma belongs to the first that matches, and the rest form a last stage.
                      items:
                        type: object
                        description: Some runtimes that get a version together.
                        required:
                          - name
                        properties:
                          name:
                            type: string
                            description: Its name, for status and for approvals.
                          selector:
                            type: object
                            x-kubernetes-map-type: atomic
                            properties:
                              matchLabels:
                                type: object
                                description: Labels that must have these values.
                                additionalProperties:
                                  type: string
                              matchExpressions:
                                type: array
                                description: Requirements that must all hold.
                                items:
                                  type: object
                                  required:
                                    - key
                                    - operator
                                  properties:
                                    key:
                                      type: string
                                      description: The label.
                                    operator:
                                      type: string
                                      description: In, NotIn, Exists or DoesNotExist.
                                    values:
                                      type: array
                                      description: The values, for In and NotIn.
                                      items:
                                        type: string
                            description: The control plane's Kymas that belong to it. Without it, all that no earlier stage has.
                          soak:
                            type: string
                            description: How long it must have been Ready at a version before the next stage gets that, such as 30m.
                          maxConcurrent:
                            description: How many of its runtimes upgrade at once, such as 3 or 10%. By default, all.
                            x-kubernetes-int-or-string: true
                          approval:
                            type: boolean
                            description: True makes it wait for modwarden rollout approve, for each version.
                      maxItems: 50
                      x-kubernetes-list-type: atomic
                    maxFailures:
                      type: integer
                      format: int64
                      description: How many runtimes may fail at a version before it is halted. By default, 0.
                    progressDeadline:
                      type: string
                      description: How long a runtime may take to be Ready before it counts as failed. By default, 10m.
                    paused:
                      type: boolean
                      description: True keeps every runtime that has not begun from beginning.
                withdrawn:
                  type: array
                  description: Versions that are taken back. Whoever has one steps down to what its channel offers.
                  items:
                    type: string
                    pattern: ^((0|[1-9][0-9]*)\.(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)(-[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?(\+[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?)?$
                    minLength: 1
                  x-kubernetes-list-type: set
                beta:
                  type: boolean
                  description: Accepted for compatibility with Lifecycle Manager; Modwarden does not read it.
                  default: false
                internal:
                  type: boolean
                  description: Accepted for compatibility with Lifecycle Manager; Modwarden does not read it.
                  default: false
