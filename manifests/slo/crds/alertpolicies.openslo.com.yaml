# Generated from src/api/schemas by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: alertpolicies.openslo.com
  labels:
    app.kubernetes.io/part-of: modwarden
spec:
  group: openslo.com
  scope: Namespaced
  names:
    kind: AlertPolicy
    listKind: AlertPolicyList
    plural: alertpolicies
    singular: alertpolicy
    categories:
      - openslo
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: An alert that SLOs share.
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
              description: An alert, and where it goes.
              properties:
                description:
                  type: string
                  description: For people.
                  maxLength: 1050
                alertWhenBreaching:
                  type: boolean
                  description: Alert while the condition holds.
                alertWhenNoData:
                  type: boolean
                  description: Alert while there is no burn rate.
                alertWhenResolved:
                  type: boolean
                  description: Tell the targets when an alert ends.
                conditions:
                  type: array
                  description: The one condition.
                  items:
                    type: object
                    description: ""
                    properties:
                      conditionRef:
                        type: string
                        description: The name of an AlertCondition.
                      kind:
                        type: string
                        description: Its kind, which goes without saying.
                      metadata:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        description: Of this, only the name is read.
                        properties:
                          name:
                            type: string
                            description: Its name in labels.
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
                  maxItems: 1
                notificationTargets:
                  type: array
                  description: Where the alerts go.
                  items:
                    type: object
                    description: ""
                    properties:
                      targetRef:
                        type: string
                        description: The name of an AlertNotificationTarget.
                      kind:
                        type: string
                        description: Its kind, which goes without saying.
                      metadata:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        description: Of this, only the name is read.
                        properties:
                          name:
                            type: string
                            description: Its name in labels.
                      spec:
                        type: object
                        description: Where alerts go.
                        properties:
                          description:
                            type: string
                            description: For people.
                            maxLength: 1050
                          target:
                            type: string
                            description: A webhook's URL, or a word such as slack.
                          receiver:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            description: A receiver of an AlertmanagerConfig, without its name.
            status:
              type: object
              description: It has none of its own.
              properties: {}
