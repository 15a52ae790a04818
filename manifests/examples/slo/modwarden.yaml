# Modwarden's own SLOs. Add the labels by which your Prometheus selects PrometheusRules.
apiVersion: openslo.com/v1
kind: SLO
metadata:
  name: admission-availability
  namespace: kcp-system
  annotations: { osko.dev/magicAlerting: 'true' }
spec:
  description: Reviews get a verdict. A denial is one; a contract that could not decide is not.
  service: modwarden
  indicator:
    metadata: { name: admission-errors }
    spec:
      ratioMetric:
        bad:
          metricSource:
            type: Prometheus
            spec: { query: 'modwarden_admission_reviews_total{outcome="error"}' }
        total:
          metricSource:
            type: Prometheus
            spec: { query: modwarden_admission_reviews_total }
  timeWindow: [{ duration: 28d, isRolling: true }]
  budgetingMethod: Occurrences
  objectives: [{ targetPercent: 99.9 }]
---
apiVersion: openslo.com/v1
kind: SLO
metadata:
  name: admission-latency
  namespace: kcp-system
  annotations: { osko.dev/magicAlerting: 'true' }
spec:
  description: Reviews are judged within 250 ms.
  service: modwarden
  indicator:
    metadata: { name: admission-duration }
    spec:
      ratioMetric:
        good:
          metricSource:
            type: Prometheus
            spec: { query: 'modwarden_admission_duration_seconds_bucket{le="0.25"}' }
        total:
          metricSource:
            type: Prometheus
            spec: { query: modwarden_admission_duration_seconds_count }
  timeWindow: [{ duration: 28d, isRolling: true }]
  budgetingMethod: Occurrences
  objectives: [{ targetPercent: 99 }]
