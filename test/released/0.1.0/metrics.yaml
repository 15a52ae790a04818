# Written by test/released/record.ts. Do not edit.
modwarden_leader: {type: gauge}
modwarden_queue_depth: {type: gauge, labels: [queue]}
lifecycle_mgr_requeue_reason_total: {type: counter, labels: [requeue_reason, requeue_type]}
modwarden_monitor_ready: {type: gauge, labels: [kind, object_namespace, name]}
modwarden_monitor_polls_total: {type: counter, labels: [kind, reason]}
modwarden_monitor_writes_total: {type: counter, labels: [kind]}
modwarden_monitor_requests_total: {type: counter, labels: [status]}
modwarden_contract_verdicts_total: {type: counter, labels: [contract, verdict]}
modwarden_contract_duration_seconds: {type: histogram, labels: [contract]}
modwarden_admission_reviews_total: {type: counter, labels: [phase, outcome]}
modwarden_admission_duration_seconds: {type: histogram, labels: [phase]}
modwarden_certificate_expiry_timestamp_seconds: {type: gauge, labels: [certificate]}
modwarden_slo_ready: {type: gauge, labels: [kind, object_namespace, name]}
modwarden_slo_ruler_writes_total: {type: counter}
lifecycle_mgr_kyma_state: {type: gauge, labels: [kyma_name, shoot, instance_id, state]}
lifecycle_mgr_module_state: {type: gauge, labels: [module_name, kyma_name, shoot, instance_id, state]}
lifecycle_mgr_mandatory_modules: {type: gauge}
lifecycle_mgr_mandatory_module_state: {type: gauge, labels: [module_name, kyma_name, state]}
lifecycle_mgr_maintenance_window_config_read_success: {type: gauge}
modwarden_removal_blocked_seconds: {type: gauge, labels: [module_name, kyma_name]}
