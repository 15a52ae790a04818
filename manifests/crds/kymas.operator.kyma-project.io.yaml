# Generated from src/api/schemas by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kymas.operator.kyma-project.io
  labels:
    app.kubernetes.io/part-of: modwarden
spec:
  group: operator.kyma-project.io
  scope: Namespaced
  names:
    kind: Kyma
    listKind: KymaList
    plural: kymas
    singular: kyma
  versions:
    - name: v1beta2
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: State
          jsonPath: .status.state
        - type: string
          name: Channel
          jsonPath: .spec.channel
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
          description: The modules that a cluster should run. Whoever can write a Kyma is in effect cluster-admin.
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
              description: What should be installed.
              required:
                - channel
              properties:
                channel:
                  type: string
                  pattern: ^[a-z]+$
                  minLength: 3
                  maxLength: 32
                  description: The channel for modules that name none.
                modules:
                  type: array
                  description: The enabled modules. Taking one out removes it, once no user's object needs it.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        description: The module, as its ModuleReleaseMeta is named.
                      channel:
                        type: string
                        pattern: ^[a-z]+$
                        minLength: 3
                        maxLength: 32
                        description: Follow this channel instead of spec.channel.
                      version:
                        type: string
                        pattern: ^((0|[1-9][0-9]*)\.(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)(-[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?(\+[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?)?$
                        description: Install this version whatever the channel offers, even a lower one.
                        minLength: 1
                      patches:
                        type: array
                        description: Changes to the module's raw manifest, as in a kustomization. They last across upgrades, and one that matches nothing is an error.
                        maxItems: 100
                        x-kubernetes-list-type: atomic
                        items:
                          type: object
                          required:
                            - patch
                          properties:
                            patch:
                              type: string
                              description: A strategic-merge patch or a JSON patch, as YAML or JSON text.
                              maxLength: 65536
                            target:
                              type: object
                              description: The objects to patch. A strategic-merge patch may name its object itself instead.
                              properties:
                                group:
                                  type: string
                                  description: A regular expression for the whole API group.
                                version:
                                  type: string
                                  description: A regular expression for the whole API version.
                                kind:
                                  type: string
                                  description: A regular expression for the whole kind.
                                name:
                                  type: string
                                  description: A regular expression for the whole name.
                                namespace:
                                  type: string
                                  description: A regular expression for the whole namespace.
                                labelSelector:
                                  type: string
                                  description: A label selector.
                                annotationSelector:
                                  type: string
                                  description: A selector of the same form, over annotations.
                      ignore:
                        type: array
                        description: Fields that are set when their object is created, and then left to others.
                        maxItems: 100
                        x-kubernetes-list-type: atomic
                        items:
                          type: object
                          description: Some fields of some objects.
                          required:
                            - target
                            - paths
                          properties:
                            target:
                              type: object
                              description: The objects, as for a patch.
                              properties:
                                group:
                                  type: string
                                  description: A regular expression for the whole API group.
                                version:
                                  type: string
                                  description: A regular expression for the whole API version.
                                kind:
                                  type: string
                                  description: A regular expression for the whole kind.
                                name:
                                  type: string
                                  description: A regular expression for the whole name.
                                namespace:
                                  type: string
                                  description: A regular expression for the whole namespace.
                                labelSelector:
                                  type: string
                                  description: A label selector.
                                annotationSelector:
                                  type: string
                                  description: A selector of the same form, over annotations.
                            paths:
                              type: array
                              description: JSON pointers into the object as the manifest has it, such as /spec/replicas.
                              items:
                                type: string
                                maxLength: 1024
                              minItems: 1
                              maxItems: 100
                      customResourcePolicy:
                        type: string
                        description: CreateAndDelete makes the default CR once and deletes it on removal. Ignore leaves module CRs to you, and removal waits until they are gone.
                        enum:
                          - CreateAndDelete
                          - Ignore
                        default: CreateAndDelete
                      managed:
                        type: boolean
                        description: False lets go of the module and leaves its objects running.
                        default: true
                      controller:
                        type: string
                        description: Accepted for compatibility with Lifecycle Manager; Modwarden does not read it.
                      remoteModuleTemplateRef:
                        type: string
                        description: Accepted for compatibility with Lifecycle Manager; Modwarden does not read it.
                skipMaintenanceWindows:
                  type: boolean
                  description: True upgrades at once, even to a version that requires downtime.
            status:
              type: object
              description: What is installed.
              default:
                observedGeneration: -1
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
                  description: "Warning: something waits for a person. Error: something failed."
                activeChannel:
                  type: string
                  description: The value of spec.channel when the state was last Ready or Warning.
                observedGeneration:
                  type: integer
                  format: int64
                  description: The generation of the spec that this status speaks of.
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
                  description: Standard conditions. Ready is the one to wait for.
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
                modules:
                  type: array
                  description: Each module that is enabled or still being removed. Mandatory ones are not listed.
                  items:
                    type: object
                    required:
                      - name
                      - state
                    properties:
                      name:
                        type: string
                        description: The module.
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
                        description: Deleting lasts for as long as a removal waits.
                      message:
                        type: string
                        description: What it waits for or what went wrong, and what to do.
                      channel:
                        type: string
                        description: The channel that it follows.
                      version:
                        type: string
                        description: The version that is installed.
                      lastReadyVersion:
                        type: string
                        description: The last version that was Ready, and so the one to pin when an upgrade fails.
                      manifest:
                        type: object
                        properties:
                          apiVersion:
                            type: string
                            description: Its API version.
                          kind:
                            type: string
                            description: Its kind.
                          metadata:
                            type: object
                            description: Which object it is.
                            properties:
                              name:
                                type: string
                                description: Its name.
                              namespace:
                                type: string
                                description: Its namespace.
                              generation:
                                type: integer
                                format: int64
                                description: Its generation.
                        description: The Manifest that records the installation.
                      template:
                        type: object
                        properties:
                          apiVersion:
                            type: string
                            description: Its API version.
                          kind:
                            type: string
                            description: Its kind.
                          metadata:
                            type: object
                            description: Which object it is.
                            properties:
                              name:
                                type: string
                                description: Its name.
                              namespace:
                                type: string
                                description: Its namespace.
                              generation:
                                type: integer
                                format: int64
                                description: Its generation.
                        description: The ModuleTemplate that the channel points at.
                      resource:
                        type: object
                        properties:
                          apiVersion:
                            type: string
                            description: Its API version.
                          kind:
                            type: string
                            description: Its kind.
                          metadata:
                            type: object
                            description: Which object it is.
                            properties:
                              name:
                                type: string
                                description: Its name.
                              namespace:
                                type: string
                                description: Its namespace.
                              generation:
                                type: integer
                                format: int64
                                description: Its generation.
                        description: The default CR, under CreateAndDelete.
                      entry:
                        type: object
                        required:
                          - name
                        properties:
                          name:
                            type: string
                            description: The module, as its ModuleReleaseMeta is named.
                          channel:
                            type: string
                            pattern: ^[a-z]+$
                            minLength: 3
                            maxLength: 32
                            description: Follow this channel instead of spec.channel.
                          version:
                            type: string
                            pattern: ^((0|[1-9][0-9]*)\.(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)(-[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?(\+[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?)?$
                            description: Install this version whatever the channel offers, even a lower one.
                            minLength: 1
                          patches:
                            type: array
                            description: Changes to the module's raw manifest, as in a kustomization. They last across upgrades, and one that matches nothing is an error.
                            maxItems: 100
                            x-kubernetes-list-type: atomic
                            items:
                              type: object
                              required:
                                - patch
                              properties:
                                patch:
                                  type: string
                                  description: A strategic-merge patch or a JSON patch, as YAML or JSON text.
                                  maxLength: 65536
                                target:
                                  type: object
                                  description: The objects to patch. A strategic-merge patch may name its object itself instead.
                                  properties:
                                    group:
                                      type: string
                                      description: A regular expression for the whole API group.
                                    version:
                                      type: string
                                      description: A regular expression for the whole API version.
                                    kind:
                                      type: string
                                      description: A regular expression for the whole kind.
                                    name:
                                      type: string
                                      description: A regular expression for the whole name.
                                    namespace:
                                      type: string
                                      description: A regular expression for the whole namespace.
                                    labelSelector:
                                      type: string
                                      description: A label selector.
                                    annotationSelector:
                                      type: string
                                      description: A selector of the same form, over annotations.
                          ignore:
                            type: array
                            description: Fields that are set when their object is created, and then left to others.
                            maxItems: 100
                            x-kubernetes-list-type: atomic
                            items:
                              type: object
                              description: Some fields of some objects.
                              required:
                                - target
                                - paths
                              properties:
                                target:
                                  type: object
                                  description: The objects, as for a patch.
                                  properties:
                                    group:
                                      type: string
                                      description: A regular expression for the whole API group.
                                    version:
                                      type: string
                                      description: A regular expression for the whole API version.
                                    kind:
                                      type: string
                                      description: A regular expression for the whole kind.
                                    name:
                                      type: string
                                      description: A regular expression for the whole name.
                                    namespace:
                                      type: string
                                      description: A regular expression for the whole namespace.
                                    labelSelector:
                                      type: string
                                      description: A label selector.
                                    annotationSelector:
                                      type: string
                                      description: A selector of the same form, over annotations.
                                paths:
                                  type: array
                                  description: JSON pointers into the object as the manifest has it, such as /spec/replicas.
                                  items:
                                    type: string
                                    maxLength: 1024
                                  minItems: 1
                                  maxItems: 100
                          customResourcePolicy:
                            type: string
                            description: CreateAndDelete makes the default CR once and deletes it on removal. Ignore leaves module CRs to you, and removal waits until they are gone.
                            enum:
                              - CreateAndDelete
                              - Ignore
                            default: CreateAndDelete
                          managed:
                            type: boolean
                            description: False lets go of the module and leaves its objects running.
                            default: true
                          controller:
                            type: string
                            description: Accepted for compatibility with Lifecycle Manager; Modwarden does not read it.
                          remoteModuleTemplateRef:
                            type: string
                            description: Accepted for compatibility with Lifecycle Manager; Modwarden does not read it.
                        description: "While it is being removed: the entry that it had, which modwarden enable restores."
                      ocmComponentName:
                        type: string
                        description: The module's OCM component.
                      fqdn:
                        type: string
                        description: "Deprecated: the same as ocmComponentName."
                      maintenance:
                        type: boolean
                        description: True while an upgrade waits for a maintenance window.
                        default: false
                runtime:
                  type: object
                  description: "Only in a control plane: what is known of this Kyma's runtime."
                  required:
                    - spec
                  properties:
                    spec:
                      type: object
                      description: The spec of the runtime's Kyma, as last seen. It is followed instead of this one's, and that Kyma is restored from it.
                      required:
                        - channel
                      properties:
                        channel:
                          type: string
                          pattern: ^[a-z]+$
                          minLength: 3
                          maxLength: 32
                          description: The channel for modules that name none.
                        modules:
                          type: array
                          description: The enabled modules. Taking one out removes it, once no user's object needs it.
                          x-kubernetes-list-type: map
                          x-kubernetes-list-map-keys:
                            - name
                          items:
                            type: object
                            required:
                              - name
                            properties:
                              name:
                                type: string
                                description: The module, as its ModuleReleaseMeta is named.
                              channel:
                                type: string
                                pattern: ^[a-z]+$
                                minLength: 3
                                maxLength: 32
                                description: Follow this channel instead of spec.channel.
                              version:
                                type: string
                                pattern: ^((0|[1-9][0-9]*)\.(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)(-[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?(\+[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?)?$
                                description: Install this version whatever the channel offers, even a lower one.
                                minLength: 1
                              patches:
                                type: array
                                description: Changes to the module's raw manifest, as in a kustomization. They last across upgrades, and one that matches nothing is an error.
                                maxItems: 100
                                x-kubernetes-list-type: atomic
                                items:
                                  type: object
                                  required:
                                    - patch
                                  properties:
                                    patch:
                                      type: string
                                      description: A strategic-merge patch or a JSON patch, as YAML or JSON text.
                                      maxLength: 65536
                                    target:
                                      type: object
                                      description: The objects to patch. A strategic-merge patch may name its object itself instead.
                                      properties:
                                        group:
                                          type: string
                                          description: A regular expression for the whole API group.
                                        version:
                                          type: string
                                          description: A regular expression for the whole API version.
                                        kind:
                                          type: string
                                          description: A regular expression for the whole kind.
                                        name:
                                          type: string
                                          description: A regular expression for the whole name.
                                        namespace:
                                          type: string
                                          description: A regular expression for the whole namespace.
                                        labelSelector:
                                          type: string
                                          description: A label selector.
                                        annotationSelector:
                                          type: string
                                          description: A selector of the same form, over annotations.
                              ignore:
                                type: array
                                description: Fields that are set when their object is created, and then left to others.
                                maxItems: 100
                                x-kubernetes-list-type: atomic
                                items:
                                  type: object
                                  description: Some fields of some objects.
                                  required:
                                    - target
                                    - paths
                                  properties:
                                    target:
                                      type: object
                                      description: The objects, as for a patch.
                                      properties:
                                        group:
                                          type: string
                                          description: A regular expression for the whole API group.
                                        version:
                                          type: string
                                          description: A regular expression for the whole API version.
                                        kind:
                                          type: string
                                          description: A regular expression for the whole kind.
                                        name:
                                          type: string
                                          description: A regular expression for the whole name.
                                        namespace:
                                          type: string
                                          description: A regular expression for the whole namespace.
                                        labelSelector:
                                          type: string
                                          description: A label selector.
                                        annotationSelector:
                                          type: string
                                          description: A selector of the same form, over annotations.
                                    paths:
                                      type: array
                                      description: JSON pointers into the object as the manifest has it, such as /spec/replicas.
                                      items:
                                        type: string
                                        maxLength: 1024
                                      minItems: 1
                                      maxItems: 100
                              customResourcePolicy:
                                type: string
                                description: CreateAndDelete makes the default CR once and deletes it on removal. Ignore leaves module CRs to you, and removal waits until they are gone.
                                enum:
                                  - CreateAndDelete
                                  - Ignore
                                default: CreateAndDelete
                              managed:
                                type: boolean
                                description: False lets go of the module and leaves its objects running.
                                default: true
                              controller:
                                type: string
                                description: Accepted for compatibility with Lifecycle Manager; Modwarden does not read it.
                              remoteModuleTemplateRef:
                                type: string
                                description: Accepted for compatibility with Lifecycle Manager; Modwarden does not read it.
                    shard:
                      type: string
                      description: The --kyma-selector of the deployment that manages it.
                rollouts:
                  type: array
                  description: "Only in a control plane: how far it is in the rollout of each module that has one. Other runtimes go by this."
                  items:
                    type: object
                    description: One module.
                    required:
                      - module
                      - target
                      - phase
                    properties:
                      module:
                        type: string
                        description: The module.
                      target:
                        type: string
                        description: The version that the catalogue offers it. The rest is about that version.
                      phase:
                        type: string
                        description: "Skipped: it cannot take the version just now, and holds nobody up."
                        enum:
                          - Waiting
                          - Upgrading
                          - Ready
                          - Failed
                          - Skipped
                      since:
                        type: string
                        description: When it entered that phase. A Ready one has none while nobody watches its health.
                        format: date-time
                      awaitsWindow:
                        type: boolean
                        description: True where it is skipped only until its maintenance window opens.
                      stuckOn:
                        type: string
                        description: A higher version that it has, which is no longer offered to it and never became Ready.
                      previous:
                        type: string
                        description: The last other version that was Ready.
                      message:
                        type: string
                        description: Why it has failed, is skipped, or is not Ready yet.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - module
