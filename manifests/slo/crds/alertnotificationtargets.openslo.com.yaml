# Generated from src/api/schemas by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: alertnotificationtargets.openslo.com
  labels:
    app.kubernetes.io/part-of: modwarden
spec:
  group: openslo.com
  scope: Namespaced
  names:
    kind: AlertNotificationTarget
    listKind: AlertNotificationTargetList
    plural: alertnotificationtargets
    singular: alertnotificationtarget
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
          description: A receiver that policies share.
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
