# Generated from src/api/schemas by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: slis.openslo.com
  labels:
    app.kubernetes.io/part-of: modwarden
spec:
  group: openslo.com
  scope: Namespaced
  names:
    kind: SLI
    listKind: SLIList
    plural: slis
    singular: sli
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
          description: An indicator that SLOs share.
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
              description: "What is measured: a ratio, or a value against a threshold."
              properties:
                description:
                  type: string
                  description: For people.
                  maxLength: 1050
                thresholdMetric:
                  type: object
                  description: A value that is compared with each objective's.
                  properties:
                    metricSource:
                      type: object
                      description: Where it comes from.
                      properties:
                        metricSourceRef:
                          type: string
                          description: The name of a Datasource. The SLO's annotation osko.dev/datasourceRef comes first.
                        type:
                          type: string
                          description: Prometheus, Mimir, Cortex, Thanos or VictoriaMetrics.
                        spec:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          description: What to ask it.
                          properties:
                            query:
                              type: string
                              description: PromQL, which may hold {{.window}}.
                            histogram:
                              type: string
                              description: "In a thresholdMetric: the query selects a histogram, whose observations are compared with each objective's value."
                              enum:
                                - classic
                                - native
                ratioMetric:
                  type: object
                  description: Good and total, bad and total, or raw.
                  properties:
                    counter:
                      type: boolean
                      description: False for values that go up and down. Left out, they are counters.
                    good:
                      type: object
                      description: The good events.
                      properties:
                        metricSource:
                          type: object
                          description: Where it comes from.
                          properties:
                            metricSourceRef:
                              type: string
                              description: The name of a Datasource. The SLO's annotation osko.dev/datasourceRef comes first.
                            type:
                              type: string
                              description: Prometheus, Mimir, Cortex, Thanos or VictoriaMetrics.
                            spec:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: What to ask it.
                              properties:
                                query:
                                  type: string
                                  description: PromQL, which may hold {{.window}}.
                                histogram:
                                  type: string
                                  description: "In a thresholdMetric: the query selects a histogram, whose observations are compared with each objective's value."
                                  enum:
                                    - classic
                                    - native
                    bad:
                      type: object
                      description: The bad events.
                      properties:
                        metricSource:
                          type: object
                          description: Where it comes from.
                          properties:
                            metricSourceRef:
                              type: string
                              description: The name of a Datasource. The SLO's annotation osko.dev/datasourceRef comes first.
                            type:
                              type: string
                              description: Prometheus, Mimir, Cortex, Thanos or VictoriaMetrics.
                            spec:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: What to ask it.
                              properties:
                                query:
                                  type: string
                                  description: PromQL, which may hold {{.window}}.
                                histogram:
                                  type: string
                                  description: "In a thresholdMetric: the query selects a histogram, whose observations are compared with each objective's value."
                                  enum:
                                    - classic
                                    - native
                    total:
                      type: object
                      description: All events.
                      properties:
                        metricSource:
                          type: object
                          description: Where it comes from.
                          properties:
                            metricSourceRef:
                              type: string
                              description: The name of a Datasource. The SLO's annotation osko.dev/datasourceRef comes first.
                            type:
                              type: string
                              description: Prometheus, Mimir, Cortex, Thanos or VictoriaMetrics.
                            spec:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: What to ask it.
                              properties:
                                query:
                                  type: string
                                  description: PromQL, which may hold {{.window}}.
                                histogram:
                                  type: string
                                  description: "In a thresholdMetric: the query selects a histogram, whose observations are compared with each objective's value."
                                  enum:
                                    - classic
                                    - native
                    raw:
                      type: object
                      description: A ratio that is already worked out.
                      properties:
                        metricSource:
                          type: object
                          description: Where it comes from.
                          properties:
                            metricSourceRef:
                              type: string
                              description: The name of a Datasource. The SLO's annotation osko.dev/datasourceRef comes first.
                            type:
                              type: string
                              description: Prometheus, Mimir, Cortex, Thanos or VictoriaMetrics.
                            spec:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: What to ask it.
                              properties:
                                query:
                                  type: string
                                  description: PromQL, which may hold {{.window}}.
                                histogram:
                                  type: string
                                  description: "In a thresholdMetric: the query selects a histogram, whose observations are compared with each objective's value."
                                  enum:
                                    - classic
                                    - native
                    rawType:
                      type: string
                      description: What raw is the ratio of.
                      enum:
                        - success
                        - failure
            status:
              type: object
              description: It has none of its own.
              properties: {}
