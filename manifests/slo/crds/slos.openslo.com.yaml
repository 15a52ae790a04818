# Generated from src/api/schemas by `make crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: slos.openslo.com
  labels:
    app.kubernetes.io/part-of: modwarden
spec:
  group: openslo.com
  scope: Namespaced
  names:
    kind: SLO
    listKind: SLOList
    plural: slos
    singular: slo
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
          name: Service
          jsonPath: .spec.service
        - type: string
          name: Window
          jsonPath: .spec.timeWindow[0].duration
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
          description: An objective, from which Prometheus rules are made.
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
              description: What is promised.
              properties:
                description:
                  type: string
                  description: For people.
                  maxLength: 1050
                service:
                  type: string
                  description: The value of the label service.
                indicator:
                  type: object
                  description: An SLI, in place.
                  properties:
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
                indicatorRef:
                  type: string
                  description: The name of an SLI.
                timeWindow:
                  type: array
                  description: The period of the budget; 28d by default.
                  items:
                    type: object
                    description: ""
                    properties:
                      duration:
                        type: string
                        description: Its length, such as 28d or 4w.
                      isRolling:
                        type: boolean
                        description: It must not be false.
                      calendar:
                        type: object
                        description: Calendar windows are not supported.
                        properties:
                          startTime:
                            type: string
                            description: Its start.
                          timeZone:
                            type: string
                            description: Its zone.
                  maxItems: 1
                budgetingMethod:
                  type: string
                  description: "What is counted: events, by default, or slices of time."
                  enum:
                    - Occurrences
                    - Timeslices
                    - RatioTimeslices
                objectives:
                  type: array
                  description: The targets.
                  items:
                    type: object
                    description: ""
                    properties:
                      displayName:
                        type: string
                        description: Its label, where there are several.
                      target:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The share that should be good, from 0 to below 1.
                      targetPercent:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The same in percent.
                      op:
                        type: string
                        description: How the value is compared.
                        enum:
                          - lte
                          - gte
                          - lt
                          - gt
                      value:
                        x-kubernetes-preserve-unknown-fields: true
                        description: What a thresholdMetric is compared with.
                      timeSliceTarget:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The share of good events that makes a slice good.
                      timeSliceWindow:
                        x-kubernetes-preserve-unknown-fields: true
                        description: The length of a slice, such as 1m. A number means minutes.
                      compositeWeight:
                        x-kubernetes-preserve-unknown-fields: true
                        description: Composite SLOs are not supported.
                      indicator:
                        type: object
                        description: An SLI, in place.
                        properties:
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
                      indicatorRef:
                        type: string
                        description: The name of an SLI.
                alertPolicies:
                  type: array
                  description: Custom alerts.
                  items:
                    type: object
                    description: ""
                    properties:
                      alertPolicyRef:
                        type: string
                        description: The name of an AlertPolicy.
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
              description: Whether its rules are in force.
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
                ready:
                  type: string
                  description: The status of the Ready condition, where osko has it.
                currentSLO:
                  type: string
                  description: Accepted for compatibility with osko; Modwarden does not write it.
                lastEvaluationTime:
                  type: string
                  description: Accepted for compatibility with osko; Modwarden does not write it.
                ruler:
                  type: object
                  description: What was sent to Mimir or Cortex.
                  properties:
                    placed:
                      type: array
                      description: Every ruler that may hold its groups, the current one last. Each is recorded before it is written to.
                      items:
                        type: object
                        description: ""
                        properties:
                          type:
                            type: string
                            description: mimir or cortex.
                          address:
                            type: string
                            description: Its URL.
                          tenant:
                            type: string
                            description: The tenant that holds the groups.
                          sourceTenants:
                            type: array
                            description: The tenants whose series the rules read. Only Mimir has this.
                            items:
                              type: string
                          secret:
                            type: string
                            description: The Secret that it was last reached with.
                        required:
                          - type
                          - address
                    synced:
                      type: string
                      description: A hash of what the current one was last seen to hold.
                    problem:
                      type: string
                      description: Why the last attempt failed.
