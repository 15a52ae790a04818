# Generated from src/api/schemas by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: services.openslo.com
  labels:
    app.kubernetes.io/part-of: modwarden
spec:
  group: openslo.com
  scope: Namespaced
  names:
    kind: Service
    listKind: ServiceList
    plural: services
    singular: service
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
          description: A name for a group of SLOs.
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
              description: What it is.
              properties:
                description:
                  type: string
                  description: For people.
                  maxLength: 1050
            status:
              type: object
              description: It has none of its own.
              properties: {}
