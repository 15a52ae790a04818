# Generated from src/api/schemas by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: monitorgitsources.monitors.modwarden.dev
  labels:
    app.kubernetes.io/part-of: modwarden
spec:
  group: monitors.modwarden.dev
  scope: Namespaced
  names:
    kind: MonitorGitSource
    listKind: MonitorGitSourceList
    plural: monitorgitsources
    singular: monitorgitsource
    categories:
      - monitors
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: Image
          jsonPath: .spec.image
        - type: string
          name: Version
          jsonPath: .status.version
        - type: string
          name: Ready
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - type: string
          name: Reason
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - type: string
          name: Message
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: Follows a branch or tag of a git repository, and writes its commit into a kpack Image's source.
          required:
            - spec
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
              description: What to follow, and where to write it. With no branch, tag or semver, the default branch.
              required:
                - image
                - url
              properties:
                image:
                  type: string
                  description: The name of the kpack Image, in the monitor's namespace.
                  minLength: 1
                  maxLength: 2048
                url:
                  type: string
                  description: The https:// URL of the repository.
                  minLength: 1
                  maxLength: 2048
                branch:
                  type: string
                  description: The branch to follow.
                  minLength: 1
                  maxLength: 2048
                tag:
                  type: string
                  description: The tag to follow.
                  minLength: 1
                  maxLength: 2048
                semver:
                  type: string
                  description: A range of semantic versions, such as ^1.2 or ">=1.0.0 <3". The highest in it is taken.
                  minLength: 1
                  maxLength: 2048
                tagPrefix:
                  type: string
                  description: "With semver: what comes before the version in a tag, such as web/ or release-."
                  minLength: 1
                  maxLength: 2048
                interval:
                  type: string
                  description: How often to poll, from 1s to 168h.
                  default: 5m
                timeout:
                  type: string
                  description: How long each request may take, from 1s to 10m.
                  default: 30s
                suspend:
                  type: boolean
                  description: True stops the polling, and leaves the target as it is.
                secretRef:
                  type: object
                  description: A Secret with credentials, a ca.crt, or both. It is in the monitor's namespace, or for a monitor that has none, in Modwarden's.
                  required:
                    - name
                  properties:
                    name:
                      type: string
                      description: Its name.
                      minLength: 1
                      maxLength: 2048
            status:
              type: object
              description: What the last poll found.
              properties:
                latest:
                  type: string
                  description: What the target was last pointed at.
                previous:
                  type: string
                  description: What it was pointed at before that.
                version:
                  type: string
                  description: The version, tag or branch that latest stands for.
                question:
                  type: string
                  description: A hash of the spec that found latest. While it stays the same, the version only rises.
                lastHandledPollNow:
                  type: string
                  description: The value of modwarden.dev/poll-now that the last poll began with.
                observedGeneration:
                  type: integer
                  format: int64
                  description: The generation of the spec that this status speaks of.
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
