# Generated from src/api/schemas by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: manifests.operator.kyma-project.io
  labels:
    app.kubernetes.io/part-of: modwarden
spec:
  group: operator.kyma-project.io
  scope: Namespaced
  names:
    kind: Manifest
    listKind: ManifestList
    plural: manifests
    singular: manifest
  versions:
    - name: v1beta2
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: Module
          jsonPath: .metadata.labels.operator\.kyma-project\.io/module-name
        - type: string
          name: Version
          jsonPath: .status.installed.version
        - type: string
          name: Channel
          jsonPath: .metadata.labels.operator\.kyma-project\.io/channel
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
          description: The record of one installed module. Modwarden writes it, and deletes it when the removal is complete.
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
              description: What the Kyma and the catalogue ask for. Modwarden writes it.
              required:
                - remote
                - install
              properties:
                module:
                  type: string
                  description: The module. A label says so too, but anyone may edit labels.
                version:
                  type: string
                  description: The version of the module.
                resource:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  x-kubernetes-embedded-resource: true
                  description: The default CR, as the template gives it.
                  nullable: true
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
                managerFinalizer:
                  type: string
                  description: The finalizer that the manager holds on the default CR.
                operatorMade:
                  type: string
                  description: A label selector for objects that the operator makes without an owner reference.
                operatorMadeObjects:
                  type: string
                  description: More such objects, as Kind.group[/name],…
                allowReplace:
                  type: boolean
                  description: Whether an upgrade may replace what cannot be changed in place.
                migrateStorage:
                  type: boolean
                  description: Whether objects are rewritten unasked where this version drops a stored version of a CRD.
                requires:
                  type: string
                  description: The modules that it requires, as name[@range],…
                targetNamespace:
                  type: string
                  description: Where objects go that name no namespace. Without it, kyma-system.
                secretRef:
                  type: string
                  description: The Secret, in Modwarden's namespace, that has the credentials for its link.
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
                imageMirrors:
                  type: array
                  description: The image prefixes that are rewritten, as FROM=TO.
                  items:
                    type: string
                install:
                  type: object
                  description: What to install.
                  required:
                    - name
                    - source
                  properties:
                    name:
                      type: string
                      description: Always raw-manifest.
                    source:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      description: Where to get it.
                      properties:
                        link:
                          type: string
                          description: Where the raw manifest comes from.
                        pin:
                          type: string
                          description: The digest that the raw manifest must have, as sha256:<hex>.
                        name:
                          type: string
                          description: The OCM component that holds the raw manifest and names the images.
                channel:
                  type: string
                  description: The channel that the module's entry named. Without it, the module follows the Kyma's.
                pinned:
                  type: string
                  description: The version that the module's entry pinned.
                withdrawn:
                  type: string
                  description: The installed version, where that is withdrawn and may be left for a lower one.
                customResourcePolicy:
                  type: string
                  description: CreateAndDelete makes the default CR once and deletes it on removal. Ignore leaves module CRs to you, and removal waits until they are gone.
                  enum:
                    - CreateAndDelete
                    - Ignore
                  default: CreateAndDelete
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
                removing:
                  type: boolean
                  description: True once the module is disabled or its Kyma deleted.
                unmanaged:
                  type: boolean
                  description: True once the module is being let go of, to run on by itself.
                mandatory:
                  type: boolean
                  description: True where its ModuleReleaseMeta had the module installed unasked.
                enabling:
                  type: integer
                  format: int64
                  description: Counts how often the module was enabled. Each enabling makes one default CR.
                remote:
                  type: boolean
                  description: Whether the module runs in another cluster.
                localizedImages:
                  type: array
                  description: Accepted for compatibility with Lifecycle Manager; Modwarden does not read it.
                  items:
                    type: string
                config:
                  type: object
                  description: Accepted for compatibility with Lifecycle Manager; Modwarden does not read it.
                  properties:
                    repo:
                      type: string
                      description: The repository.
                    name:
                      type: string
                      description: The name.
                    ref:
                      type: string
                      description: The reference.
                    type:
                      type: string
                      description: The type.
                    credSecretSelector:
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
                      description: Selects the credentials.
            status:
              type: object
              description: The record of what is installed. Editing it can delete any object in the cluster.
              required:
                - state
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
                  description: The state of the module.
                observedGeneration:
                  type: integer
                  format: int64
                  description: The generation of the spec that this status speaks of.
                lastReadyVersion:
                  type: string
                  description: The last version that was Ready, and so the one to pin when an upgrade fails.
                lastReadyPatches:
                  type: array
                  description: The patches with which that version was Ready.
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
                blockedSince:
                  type: string
                  description: Since when its removal has waited for a person.
                  format: date-time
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
                synced:
                  type: array
                  description: "The inventory: every object that may have been applied. Nothing else is ever pruned."
                  x-kubernetes-list-type: atomic
                  items:
                    type: object
                    required:
                      - group
                      - version
                      - kind
                      - namespace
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
                      namespace:
                        type: string
                        description: Its namespace; empty where it has none.
                      name:
                        type: string
                        description: Its name.
                dropped:
                  type: array
                  description: The entries of the inventory that the installed release no longer has, until they are pruned.
                  x-kubernetes-list-type: atomic
                  items:
                    type: object
                    required:
                      - group
                      - version
                      - kind
                      - namespace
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
                      namespace:
                        type: string
                        description: Its namespace; empty where it has none.
                      name:
                        type: string
                        description: Its name.
                retention:
                  type: array
                  description: What the raw manifest says of the data in its objects. It still counts once a release drops them.
                  x-kubernetes-list-type: atomic
                  items:
                    type: object
                    required:
                      - group
                      - version
                      - kind
                      - namespace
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
                      namespace:
                        type: string
                        description: Its namespace; empty where it has none.
                      name:
                        type: string
                        description: Its name.
                      annotations:
                        type: object
                        description: Its annotations that say whether to keep it.
                        additionalProperties:
                          type: string
                      emptyKeys:
                        type: array
                        description: The keys that are left for someone else to fill.
                        items:
                          type: string
                replacing:
                  type: array
                  description: The objects that the upgrade under way deletes and creates again.
                  x-kubernetes-list-type: atomic
                  items:
                    type: object
                    required:
                      - group
                      - version
                      - kind
                      - namespace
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
                      namespace:
                        type: string
                        description: Its namespace; empty where it has none.
                      name:
                        type: string
                        description: Its name.
                misfits:
                  type: array
                  description: Objects that did not fit the schema which an upgrade brought, until they are edited or deleted.
                  x-kubernetes-list-type: atomic
                  items:
                    type: object
                    required:
                      - group
                      - version
                      - kind
                      - namespace
                      - name
                      - fault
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
                      namespace:
                        type: string
                        description: Its namespace; empty where it has none.
                      name:
                        type: string
                        description: Its name.
                      uid:
                        type: string
                        description: Its UID.
                      generation:
                        type: integer
                        format: int64
                        description: Its generation at the time.
                      fault:
                        type: string
                        description: The field, and the rule that it breaks.
                installed:
                  type: object
                  description: The release that was last applied, recorded before its first object is.
                  required:
                    - digest
                  properties:
                    version:
                      type: string
                      description: The version of the module.
                    resource:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      x-kubernetes-embedded-resource: true
                      description: The default CR, as the template gives it.
                      nullable: true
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
                    managerFinalizer:
                      type: string
                      description: The finalizer that the manager holds on the default CR.
                    operatorMade:
                      type: string
                      description: A label selector for objects that the operator makes without an owner reference.
                    operatorMadeObjects:
                      type: string
                      description: More such objects, as Kind.group[/name],…
                    allowReplace:
                      type: boolean
                      description: Whether an upgrade may replace what cannot be changed in place.
                    migrateStorage:
                      type: boolean
                      description: Whether objects are rewritten unasked where this version drops a stored version of a CRD.
                    requires:
                      type: string
                      description: The modules that it requires, as name[@range],…
                    targetNamespace:
                      type: string
                      description: Where objects go that name no namespace. Without it, kyma-system.
                    secretRef:
                      type: string
                      description: The Secret, in Modwarden's namespace, that has the credentials for its link.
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
                    imageMirrors:
                      type: array
                      description: The image prefixes that are rewritten, as FROM=TO.
                      items:
                        type: string
                    link:
                      type: string
                      description: Where the raw manifest comes from.
                    pin:
                      type: string
                      description: The digest that the raw manifest must have, as sha256:<hex>.
                    component:
                      type: string
                      description: The OCM component that holds the raw manifest and names the images.
                    digest:
                      type: string
                      description: The digest under which the manifest store keeps its raw manifest; empty until it does.
                    images:
                      type: array
                      description: The component's images, which replace their namesakes.
                      items:
                        type: string
                    channel:
                      type: string
                      description: The channel that last offered it.
                    complete:
                      type: boolean
                      description: True once all of it has been applied.
                defaultResource:
                  type: object
                  description: The default CR, recorded before it is made. It stays put when a new template names another.
                  required:
                    - group
                    - version
                    - kind
                    - namespace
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
                    namespace:
                      type: string
                      description: Its namespace; empty where it has none.
                    name:
                      type: string
                      description: Its name.
                    enabling:
                      type: integer
                      format: int64
                      description: The value of spec.enabling for which it was made; unset until it is.
                    deletedUid:
                      type: string
                      description: The object that the removal deleted. A later one of that name is a user's.
                history:
                  type: array
                  description: The last installs, upgrades, holds and rollbacks, oldest first.
                  items:
                    type: object
                    required:
                      - time
                      - action
                      - to
                      - cause
                      - result
                    properties:
                      time:
                        type: string
                        description: When it began.
                        format: date-time
                      action:
                        type: string
                        description: install, upgrade, rollback, change or hold.
                      from:
                        type: string
                        description: The version that was installed before.
                      to:
                        type: string
                        description: The version that was asked for.
                      cause:
                        type: string
                        description: What asked for it.
                      result:
                        type: string
                        description: Processing, Ready, Warning, Error, Held or Superseded.
                      message:
                        type: string
                        description: The start of what status said, unless it was Ready.
                teardown:
                  type: string
                  description: "Set once nothing blocks the removal. Objects: the operator's own objects are being deleted, and the manager is still repaired. Manager: the rest is being deleted, and nothing is repaired."
                  enum:
                    - Objects
                    - Manager
