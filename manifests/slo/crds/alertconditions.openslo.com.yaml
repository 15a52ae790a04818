# Generated from src/api/schemas by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: alertconditions.openslo.com
  labels:
    app.kubernetes.io/part-of: modwarden
spec:
  group: openslo.com
  scope: Namespaced
  names:
    kind: AlertCondition
    listKind: AlertConditionList
    plural: alertconditions
    singular: alertcondition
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
          name: Severity
          jsonPath: .spec.severity
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: A condition that policies share.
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
              description: When to alert.
              properties:
                description:
                  type: string
                  description: For people.
                  maxLength: 1050
                severity:
                  type: string
                  description: The alert's severity label.
                condition:
                  type: object
                  description: The burn rate that is a breach.
                  properties:
                    kind:
                      type: string
                      description: What is compared.
                      enum:
                        - burnrate
                        - Burnrate
                    op:
                      type: string
                      description: How the value is compared.
                      enum:
                        - lte
                        - gte
                        - lt
                        - gt
                    threshold:
                      x-kubernetes-preserve-unknown-fields: true
                      description: The burn rate. At 1, the budget lasts just as long as the period.
                    lookbackWindow:
                      type: string
                      description: The window of the burn rate, such as 1h.
                    alertAfter:
                      type: string
                      description: How long the breach must last.
            status:
              type: object
              description: It has none of its own.
              properties: {}
