# Generated from src/api/schemas by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: moduletemplates.operator.kyma-project.io
  labels:
    app.kubernetes.io/part-of: modwarden
spec:
  group: operator.kyma-project.io
  scope: Namespaced
  names:
    kind: ModuleTemplate
    listKind: ModuleTemplateList
    plural: moduletemplates
    singular: moduletemplate
    shortNames:
      - mt
  versions:
    - name: v1beta2
      served: true
      storage: true
      additionalPrinterColumns:
        - type: string
          name: Module
          jsonPath: .spec.moduleName
        - type: string
          name: Version
          jsonPath: .spec.version
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: One version of a module, named <moduleName>-<version>. Whoever can write one is in effect cluster-admin.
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
              description: What this version consists of.
              properties:
                moduleName:
                  type: string
                  description: The name under which the module is enabled.
                  pattern: ^([a-z0-9]+(-[a-z0-9]+)*)?$
                  maxLength: 64
                version:
                  type: string
                  pattern: ^((0|[1-9][0-9]*)\.(0|[1-9][0-9]*)\.(0|[1-9][0-9]*)(-[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?(\+[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?)?$
                  description: The semantic version, with no leading v.
                resources:
                  type: array
                  description: Links. The one named rawManifest is the multi-document YAML to install.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                  items:
                    type: object
                    required:
                      - name
                      - link
                    properties:
                      name:
                        type: string
                        description: What the link is for.
                      link:
                        type: string
                        description: The URL.
                data:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  x-kubernetes-embedded-resource: true
                  description: "The default CR: made once, and never updated."
                manager:
                  type: object
                  description: The operator's workload, which decides readiness. Without it, every workload of the manifest does.
                  required:
                    - group
                    - version
                    - kind
                    - name
                  properties:
                    group:
                      type: string
                      description: The API group; empty for the core group.
                    version:
                      type: string
                      description: The API version.
                    kind:
                      type: string
                      description: The kind.
                    name:
                      type: string
                      description: Its name.
                    namespace:
                      type: string
                      description: Its namespace; by default, where the manifest puts it.
                associatedResources:
                  type: array
                  description: Kinds whose objects need the manager alive. Those that users made hold back a removal.
                  items:
                    type: object
                    required:
                      - group
                      - version
                      - kind
                    properties:
                      group:
                        type: string
                        description: The API group; empty for the core group.
                      version:
                        type: string
                        description: The API version.
                      kind:
                        type: string
                        description: The kind.
                info:
                  type: object
                  description: Where people can read more.
                  required:
                    - repository
                    - documentation
                  properties:
                    repository:
                      type: string
                      description: The source repository.
                    documentation:
                      type: string
                      description: The documentation.
                    icons:
                      type: array
                      description: Icons for dashboards.
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                        - name
                      items:
                        type: object
                        required:
                          - name
                          - link
                        properties:
                          name:
                            type: string
                            description: What the link is for.
                          link:
                            type: string
                            description: The URL.
                descriptor:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  description: Accepted for compatibility with Lifecycle Manager; Modwarden does not read it.
                mandatory:
                  type: boolean
                  description: Accepted for compatibility with Lifecycle Manager; Modwarden does not read it.
                requiresDowntime:
                  type: boolean
                  description: True makes an upgrade to this version wait for a maintenance window.
                customStateCheck:
                  type: array
                  description: Accepted for compatibility with Lifecycle Manager; Modwarden does not read it.
                  items:
                    type: object
                    required:
                      - jsonPath
                      - value
                      - mappedState
                    properties:
                      jsonPath:
                        type: string
                        description: A field of the module CR.
                      value:
                        type: string
                        description: Its value.
                      mappedState:
                        type: string
                        enum:
                          - Processing
                          - Deleting
                          - Ready
                          - Error
                          - Warning
                          - Unmanaged
                          - ""
                        description: The state that the value stands for.
                channel:
                  type: string
                  description: Accepted for compatibility with Lifecycle Manager; Modwarden does not read it.
                  pattern: ^$|^[a-z]{3,}$
                  maxLength: 32
