# Generated from src/api/schemas by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: datasources.openslo.com
  labels:
    app.kubernetes.io/part-of: modwarden
spec:
  group: openslo.com
  scope: Namespaced
  names:
    kind: Datasource
    listKind: DatasourceList
    plural: datasources
    singular: datasource
    categories:
      - openslo
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - type: string
          name: Type
          jsonPath: .spec.type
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
          description: A system that answers PromQL.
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
              description: Where it is.
              properties:
                description:
                  type: string
                  description: For people.
                  maxLength: 1050
                type:
                  type: string
                  description: prometheus, mimir, cortex, thanos or victoriametrics. The rulers of mimir and cortex are sent the rules.
                connectionDetails:
                  type: object
                  description: How to reach it.
                  properties:
                    address:
                      type: string
                      description: Its URL, without /prometheus.
                    targetTenant:
                      type: string
                      description: Sent as X-Scope-OrgID.
                    sourceTenants:
                      type: array
                      description: The tenants whose series the rules read. Only Mimir has this.
                      items:
                        type: string
                    secretRef:
                      type: object
                      description: A Secret in this namespace with credentials, a ca.crt, or both.
                      properties:
                        name:
                          type: string
                          description: Its name.
                      required:
                        - name
                    syncPrometheusRules:
                      type: boolean
                      description: Accepted for compatibility with osko; neither reads it.
            status:
              type: object
              description: What was last seen.
              properties:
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
