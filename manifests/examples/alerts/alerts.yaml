# A Prometheus rule file. For the Prometheus operator, put `groups` under the spec of a PrometheusRule.
groups:
  - name: modwarden
    rules:
      - alert: ModwardenHasNoLeader
        # Every component has a leader, and only the core has the second metric.
        expr: absent(modwarden_leader == 1 and on (job, instance) lifecycle_mgr_mandatory_modules)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No module is being repaired, upgraded or removed. Look at the pods of modwarden-modules.
      - alert: ModwardenCannotJudge
        expr: sum(increase(modwarden_admission_reviews_total{outcome="error"}[10m])) > 3
        labels: { severity: warning }
        annotations:
          summary: Contracts fail instead of deciding, which denies some requests. The log has the cause.
      - alert: ModwardenAdmissionSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(modwarden_admission_duration_seconds_bucket[10m]))) > 2.5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Reviews take seconds. See modwarden_contract_duration_seconds for which contract.
      - alert: ModwardenCertificateExpiring
        expr: min by (certificate) (modwarden_certificate_expiry_timestamp_seconds) - time() < 14 * 86400
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.certificate }} certificate expires within two weeks, and should have been renewed.
      - alert: ModwardenModuleFailing
        expr: max by (kyma_name, module_name) ({__name__=~"lifecycle_mgr_(mandatory_)?module_state", state="Error"}) == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Module {{ $labels.module_name }} has an Error. Run modwarden status.
      - alert: ModwardenRemovalBlocked
        expr: max by (kyma_name, module_name) (modwarden_removal_blocked_seconds) > 86400
        labels: { severity: info }
        annotations:
          summary: The removal of {{ $labels.module_name }} has waited for a person for a day. Run modwarden status.
      - alert: ModwardenRolloutHalted
        expr: max by (module_name, version) (modwarden_rollout_state{state=~"Halted|Blocked|Invalid"}) == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The rollout of {{ $labels.module_name }} {{ $labels.version }} has stopped. Run modwarden rollout status {{ $labels.module_name }}.
      - alert: ModwardenFallingBehind
        expr: min_over_time(modwarden_queue_depth[15m]) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.queue }} queue does not drain. The API server may be slow.
