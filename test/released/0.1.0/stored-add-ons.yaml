# Written by test/released/record.ts. Do not edit.
---
apiVersion: v1
kind: Secret
metadata:
  managedFields:
    - {apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {f:data: {'.': {}, f:ca.crt: {}, f:ca.key: {}, f:tls.crt: {}, f:tls.key: {}}, f:type: {}}, manager: modwarden, operation: Update, time: '2026-12-27T12:08:38Z'}
  name: modwarden-monitors-tls
  namespace: kcp-system
  uid: cd41ff1d-354a-4c48-a9e8-f5fd62d71735
type: kubernetes.io/tls
shapes:
  ca.crt: CERTIFICATE of a CA
  ca.key: PRIVATE KEY, rsa 2048
  tls.crt: CERTIFICATE for DNS:modwarden-monitors.kcp-system.svc, IP Address:127.0.0.1
  tls.key: PRIVATE KEY, rsa 2048
---
apiVersion: v1
kind: Secret
metadata:
  managedFields:
    - {apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {f:data: {'.': {}, f:ca.crt: {}, f:ca.key: {}, f:tls.crt: {}, f:tls.key: {}}, f:type: {}}, manager: modwarden, operation: Update, time: '2026-12-27T12:08:46Z'}
  name: modwarden-slo-tls
  namespace: kcp-system
  uid: 56fa3643-64c1-428f-9c43-514f0c900203
type: kubernetes.io/tls
shapes:
  ca.crt: CERTIFICATE of a CA
  ca.key: PRIVATE KEY, rsa 2048
  tls.crt: CERTIFICATE for DNS:modwarden-slo.kcp-system.svc, IP Address:127.0.0.1
  tls.key: PRIVATE KEY, rsa 2048
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  generation: 1
  labels:
    app.kubernetes.io/part-of: modwarden
  managedFields:
    - {apiVersion: admissionregistration.k8s.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:app.kubernetes.io/part-of: {}}, f:ownerReferences: {'k:{"uid":"22984fe8-30aa-420d-aa6c-75ac72959cdd"}': {}}}, f:webhooks: {'k:{"name":"monitors.modwarden.dev"}': {'.': {}, f:admissionReviewVersions: {}, f:clientConfig: {f:caBundle: {}, f:url: {}}, f:failurePolicy: {}, f:matchConditions: {'k:{"name":"judged"}': {'.': {}, f:expression: {}, f:name: {}}, 'k:{"name":"not-a-probe"}': {'.': {}, f:expression: {}, f:name: {}}, 'k:{"name":"not-modwarden"}': {'.': {}, f:expression: {}, f:name: {}}}, f:name: {}, f:namespaceSelector: {}, f:rules: {}, f:sideEffects: {}, f:timeoutSeconds: {}}, 'k:{"name":"probe.modwarden.dev"}': {'.': {}, f:admissionReviewVersions: {}, f:clientConfig: {f:caBundle: {}, f:url: {}}, f:failurePolicy: {}, f:name: {}, f:namespaceSelector: {}, f:objectSelector: {}, f:rules: {}, f:sideEffects: {}, f:timeoutSeconds: {}}}}, manager: modwarden, operation: Apply, time: '2026-12-27T12:08:39Z'}
  name: modwarden-monitors
  ownerReferences:
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, name: modwarden-monitors, uid: 22984fe8-30aa-420d-aa6c-75ac72959cdd}
  uid: b8a0cc95-5205-4097-8d5f-3631a6973e0d
webhooks:
  - admissionReviewVersions: [v1]
    clientConfig: {caBundle: CERTIFICATE of a CA, url: https://127.0.0.1:PORT/validate}
    failurePolicy: Ignore
    matchConditions: [{expression: request.userInfo.username != "system:serviceaccount:kcp-system:modwarden-monitors", name: not-modwarden}, {expression: '!(request.?dryRun.orValue(false) && object != null && ''modwarden.dev/probe'' in object.metadata.?labels.orValue({}))', name: not-a-probe}, {expression: (request.kind.group == "monitors.modwarden.dev" && request.kind.kind == "MonitorStore" && request.operation == 'CREATE' && ((request.operation != 'UPDATE' || object.?spec != oldObject.?spec))) || (request.kind.group == "monitors.modwarden.dev" && request.kind.kind == "MonitorStore" && request.operation == 'UPDATE' && ((request.operation != 'UPDATE' || object.?spec != oldObject.?spec))) || (request.kind.group == "monitors.modwarden.dev" && request.kind.kind == "MonitorStack" && request.operation == 'CREATE' && ((request.operation != 'UPDATE' || object.?spec != oldObject.?spec))) || (request.kind.group == "monitors.modwarden.dev" && request.kind.kind == "MonitorStack" && request.operation == 'UPDATE' && ((request.operation != 'UPDATE' || object.?spec != oldObject.?spec))) || (request.kind.group == "monitors.modwarden.dev" && request.kind.kind == "MonitorMavenSource" && request.operation == 'CREATE' && ((request.operation != 'UPDATE' || object.?spec != oldObject.?spec))) || (request.kind.group == "monitors.modwarden.dev" && request.kind.kind == "MonitorMavenSource" && request.operation == 'UPDATE' && ((request.operation != 'UPDATE' || object.?spec != oldObject.?spec))) || (request.kind.group == "monitors.modwarden.dev" && request.kind.kind == "MonitorGitSource" && request.operation == 'CREATE' && ((request.operation != 'UPDATE' || object.?spec != oldObject.?spec))) || (request.kind.group == "monitors.modwarden.dev" && request.kind.kind == "MonitorGitSource" && request.operation == 'UPDATE' && ((request.operation != 'UPDATE' || object.?spec != oldObject.?spec))) || (request.kind.group == "monitors.modwarden.dev" && request.kind.kind == "MonitorModule" && request.operation == 'CREATE' && ((request.operation != 'UPDATE' || object.?spec != oldObject.?spec))) || (request.kind.group == "monitors.modwarden.dev" && request.kind.kind == "MonitorModule" && request.operation == 'UPDATE' && ((request.operation != 'UPDATE' || object.?spec != oldObject.?spec))), name: judged}]
    matchPolicy: Equivalent
    name: monitors.modwarden.dev
    namespaceSelector: {}
    objectSelector: {}
    rules: [{apiGroups: [monitors.modwarden.dev], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [monitorstores], scope: '*'}, {apiGroups: [monitors.modwarden.dev], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [monitorstacks], scope: '*'}, {apiGroups: [monitors.modwarden.dev], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [monitormavensources], scope: '*'}, {apiGroups: [monitors.modwarden.dev], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [monitorgitsources], scope: '*'}, {apiGroups: [monitors.modwarden.dev], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [monitormodules], scope: '*'}]
    sideEffects: None
    timeoutSeconds: 10
  - admissionReviewVersions: [v1]
    clientConfig: {caBundle: CERTIFICATE of a CA, url: https://127.0.0.1:PORT/validate/probe}
    failurePolicy: Fail
    matchPolicy: Equivalent
    name: probe.modwarden.dev
    namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [kcp-system]}]}
    objectSelector: {matchLabels: {modwarden.dev/probe: ad543684b7a5b364}}
    rules: [{apiGroups: [monitors.modwarden.dev], apiVersions: ['*'], operations: [CREATE], resources: [monitorgitsources], scope: '*'}]
    sideEffects: None
    timeoutSeconds: 10
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  generation: 1
  labels:
    app.kubernetes.io/part-of: modwarden
  managedFields:
    - {apiVersion: admissionregistration.k8s.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:app.kubernetes.io/part-of: {}}, f:ownerReferences: {'k:{"uid":"d9e8c339-b520-4792-b90d-95be57a3c853"}': {}}}, f:webhooks: {'k:{"name":"probe.modwarden.dev"}': {'.': {}, f:admissionReviewVersions: {}, f:clientConfig: {f:caBundle: {}, f:url: {}}, f:failurePolicy: {}, f:name: {}, f:namespaceSelector: {}, f:objectSelector: {}, f:rules: {}, f:sideEffects: {}, f:timeoutSeconds: {}}, 'k:{"name":"slo.modwarden.dev"}': {'.': {}, f:admissionReviewVersions: {}, f:clientConfig: {f:caBundle: {}, f:url: {}}, f:failurePolicy: {}, f:matchConditions: {'k:{"name":"judged"}': {'.': {}, f:expression: {}, f:name: {}}, 'k:{"name":"not-a-probe"}': {'.': {}, f:expression: {}, f:name: {}}, 'k:{"name":"not-modwarden"}': {'.': {}, f:expression: {}, f:name: {}}}, f:name: {}, f:namespaceSelector: {}, f:rules: {}, f:sideEffects: {}, f:timeoutSeconds: {}}}}, manager: modwarden, operation: Apply, time: '2026-12-27T12:08:47Z'}
  name: modwarden-slo
  ownerReferences:
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, name: modwarden-slo, uid: d9e8c339-b520-4792-b90d-95be57a3c853}
  uid: 33af69aa-507b-4031-a529-fe8e3e30dc71
webhooks:
  - admissionReviewVersions: [v1]
    clientConfig: {caBundle: CERTIFICATE of a CA, url: https://127.0.0.1:PORT/validate}
    failurePolicy: Ignore
    matchConditions: [{expression: request.userInfo.username != "system:serviceaccount:kcp-system:modwarden-slo", name: not-modwarden}, {expression: '!(request.?dryRun.orValue(false) && object != null && ''modwarden.dev/probe'' in object.metadata.?labels.orValue({}))', name: not-a-probe}, {expression: (request.kind.group == "openslo.com" && request.kind.kind == "SLO" && request.operation == 'CREATE' && ((request.operation != 'UPDATE' || object.?spec != oldObject.?spec || request.operation != 'UPDATE' || object.metadata.?labels != oldObject.metadata.?labels || request.operation != 'UPDATE' || object.metadata.?annotations != oldObject.metadata.?annotations))) || (request.kind.group == "openslo.com" && request.kind.kind == "SLO" && request.operation == 'UPDATE' && ((request.operation != 'UPDATE' || object.?spec != oldObject.?spec || request.operation != 'UPDATE' || object.metadata.?labels != oldObject.metadata.?labels || request.operation != 'UPDATE' || object.metadata.?annotations != oldObject.metadata.?annotations))) || (request.kind.group == "openslo.com" && request.kind.kind == "SLI" && request.operation == 'CREATE' && ((request.operation != 'UPDATE' || object.?spec != oldObject.?spec))) || (request.kind.group == "openslo.com" && request.kind.kind == "SLI" && request.operation == 'UPDATE' && ((request.operation != 'UPDATE' || object.?spec != oldObject.?spec))) || (request.kind.group == "openslo.com" && request.kind.kind == "Datasource" && request.operation == 'CREATE' && ((request.operation != 'UPDATE' || object.?spec != oldObject.?spec))) || (request.kind.group == "openslo.com" && request.kind.kind == "Datasource" && request.operation == 'UPDATE' && ((request.operation != 'UPDATE' || object.?spec != oldObject.?spec))) || (request.kind.group == "openslo.com" && request.kind.kind == "AlertPolicy" && request.operation == 'CREATE' && ((request.operation != 'UPDATE' || object.?spec != oldObject.?spec))) || (request.kind.group == "openslo.com" && request.kind.kind == "AlertPolicy" && request.operation == 'UPDATE' && ((request.operation != 'UPDATE' || object.?spec != oldObject.?spec))) || (request.kind.group == "openslo.com" && request.kind.kind == "AlertCondition" && request.operation == 'CREATE' && ((request.operation != 'UPDATE' || object.?spec != oldObject.?spec))) || (request.kind.group == "openslo.com" && request.kind.kind == "AlertCondition" && request.operation == 'UPDATE' && ((request.operation != 'UPDATE' || object.?spec != oldObject.?spec))) || (request.kind.group == "openslo.com" && request.kind.kind == "AlertNotificationTarget" && request.operation == 'CREATE' && ((request.operation != 'UPDATE' || object.?spec != oldObject.?spec))) || (request.kind.group == "openslo.com" && request.kind.kind == "AlertNotificationTarget" && request.operation == 'UPDATE' && ((request.operation != 'UPDATE' || object.?spec != oldObject.?spec))) || (request.kind.group == "openslo.com" && request.kind.kind == "Datasource" && request.operation == 'DELETE') || (request.kind.group == "openslo.com" && request.kind.kind == "SLI" && request.operation == 'DELETE') || (request.kind.group == "openslo.com" && request.kind.kind == "AlertPolicy" && request.operation == 'DELETE') || (request.kind.group == "openslo.com" && request.kind.kind == "AlertCondition" && request.operation == 'DELETE') || (request.kind.group == "openslo.com" && request.kind.kind == "AlertNotificationTarget" && request.operation == 'DELETE'), name: judged}]
    matchPolicy: Equivalent
    name: slo.modwarden.dev
    namespaceSelector: {}
    objectSelector: {}
    rules: [{apiGroups: [openslo.com], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [slos], scope: '*'}, {apiGroups: [openslo.com], apiVersions: ['*'], operations: [CREATE, UPDATE, DELETE], resources: [slis], scope: '*'}, {apiGroups: [openslo.com], apiVersions: ['*'], operations: [CREATE, UPDATE, DELETE], resources: [datasources], scope: '*'}, {apiGroups: [openslo.com], apiVersions: ['*'], operations: [CREATE, UPDATE, DELETE], resources: [alertpolicies], scope: '*'}, {apiGroups: [openslo.com], apiVersions: ['*'], operations: [CREATE, UPDATE, DELETE], resources: [alertconditions], scope: '*'}, {apiGroups: [openslo.com], apiVersions: ['*'], operations: [CREATE, UPDATE, DELETE], resources: [alertnotificationtargets], scope: '*'}]
    sideEffects: None
    timeoutSeconds: 10
  - admissionReviewVersions: [v1]
    clientConfig: {caBundle: CERTIFICATE of a CA, url: https://127.0.0.1:PORT/validate/probe}
    failurePolicy: Fail
    matchPolicy: Equivalent
    name: probe.modwarden.dev
    namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [kcp-system]}]}
    objectSelector: {matchLabels: {modwarden.dev/probe: a0fb7dbcc79b2ed7}}
    rules: [{apiGroups: [openslo.com], apiVersions: ['*'], operations: [CREATE], resources: [slis], scope: '*'}]
    sideEffects: None
    timeoutSeconds: 10
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  generation: 1
  managedFields:
    - {apiVersion: apiextensions.k8s.io/v1, fieldsType: FieldsV1, fieldsV1: {f:spec: {f:group: {}, f:names: {f:kind: {}, f:plural: {}}, f:scope: {}, f:versions: {}}}, manager: user, operation: Apply, time: '2026-12-27T12:08:47Z'}
    - {apiVersion: apiextensions.k8s.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:acceptedNames: {f:kind: {}, f:listKind: {}, f:plural: {}, f:singular: {}}, f:conditions: {'k:{"type":"Established"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"NamesAccepted"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}}}, manager: kube-apiserver, operation: Update, subresource: status, time: '2026-12-27T12:08:47Z'}
  name: images.kpack.io
  uid: 5c954fc6-5156-4276-ac6e-d05889b2908c
spec:
  conversion:
    strategy: None
  group: kpack.io
  names:
    kind: Image
    listKind: ImageList
    plural: images
    singular: image
  scope: Namespaced
  versions:
    - {name: v1alpha2, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}, served: true, storage: true}
status:
  acceptedNames:
    kind: Image
    listKind: ImageList
    plural: images
    singular: image
  conditions:
    - {lastTransitionTime: '2026-12-27T12:08:47Z', message: no conflicts found, reason: NoConflicts, status: 'True', type: NamesAccepted}
    - {lastTransitionTime: '2026-12-27T12:08:47Z', message: the initial names have been accepted, reason: InitialNamesAccepted, status: 'True', type: Established}
  storedVersions:
    - v1alpha2
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  generation: 1
  managedFields:
    - {apiVersion: apiextensions.k8s.io/v1, fieldsType: FieldsV1, fieldsV1: {f:spec: {f:group: {}, f:names: {f:kind: {}, f:plural: {}}, f:scope: {}, f:versions: {}}}, manager: user, operation: Apply, time: '2026-12-27T12:08:47Z'}
    - {apiVersion: apiextensions.k8s.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:acceptedNames: {f:kind: {}, f:listKind: {}, f:plural: {}, f:singular: {}}, f:conditions: {'k:{"type":"Established"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"NamesAccepted"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}}}, manager: kube-apiserver, operation: Update, subresource: status, time: '2026-12-27T12:08:47Z'}
  name: prometheusrules.monitoring.coreos.com
  uid: d51a397c-9087-4f30-8518-80ee8485e42b
spec:
  conversion:
    strategy: None
  group: monitoring.coreos.com
  names:
    kind: PrometheusRule
    listKind: PrometheusRuleList
    plural: prometheusrules
    singular: prometheusrule
  scope: Namespaced
  versions:
    - {name: v1, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}, served: true, storage: true}
status:
  acceptedNames:
    kind: PrometheusRule
    listKind: PrometheusRuleList
    plural: prometheusrules
    singular: prometheusrule
  conditions:
    - {lastTransitionTime: '2026-12-27T12:08:47Z', message: no conflicts found, reason: NoConflicts, status: 'True', type: NamesAccepted}
    - {lastTransitionTime: '2026-12-27T12:08:47Z', message: the initial names have been accepted, reason: InitialNamesAccepted, status: 'True', type: Established}
  storedVersions:
    - v1
---
apiVersion: kpack.io/v1alpha2
kind: Image
metadata:
  generation: 2
  managedFields:
    - {apiVersion: kpack.io/v1alpha2, fieldsType: FieldsV1, fieldsV1: {f:spec: {'.': {}, f:source: {'.': {}, f:git: {}}}}, manager: user, operation: Apply, time: '2026-12-27T12:08:48Z'}
    - {apiVersion: kpack.io/v1alpha2, fieldsType: FieldsV1, fieldsV1: {f:spec: {f:source: {f:git: {f:revision: {}, f:url: {}}}}}, manager: modwarden-monitors, operation: Update, time: '2026-12-27T12:08:49Z'}
  name: web
  namespace: shop
  uid: 89da0fa1-e9ba-4cd8-8569-a744d7eaef65
spec:
  source:
    git: {revision: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa, url: http://127.0.0.1:PORT/web.git}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  annotations:
    modwarden.dev/labels-hash: ce73319f5333dc19
    modwarden.dev/spec-hash: 39cec3036b8baf1b
  generation: 1
  labels:
    modwarden.dev/made-for: slo
  managedFields:
    - {apiVersion: monitoring.coreos.com/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {'.': {}, f:modwarden.dev/labels-hash: {}, f:modwarden.dev/spec-hash: {}}, f:labels: {'.': {}, f:modwarden.dev/made-for: {}}, f:ownerReferences: {'.': {}, 'k:{"uid":"c8cac053-7fd5-4164-8e1f-2c9668539e54"}': {}}}, f:spec: {'.': {}, f:groups: {}}}, manager: modwarden-slo, operation: Update, time: '2026-12-27T12:08:49Z'}
  name: checkout
  namespace: shop
  ownerReferences:
    - {apiVersion: openslo.com/v1, controller: true, kind: SLO, name: checkout, uid: c8cac053-7fd5-4164-8e1f-2c9668539e54}
  uid: 58dbecb8-3d80-48c4-ab7d-6eb8a02a541d
spec:
  groups:
    - {name: shop.checkout:windows, rules: [{expr: 'sum(rate(total[5m]))', labels: {namespace: shop, service: web, sli_name: requests, slo_name: checkout, window: 5m}, record: osko_sli_total}, {expr: 'sum(rate(good[5m])) or 0 * max(osko_sli_total{namespace="shop", slo_name="checkout", service="web", sli_name="requests", objective="", window="5m"})', labels: {namespace: shop, service: web, sli_name: requests, slo_name: checkout, window: 5m}, record: osko_sli_good}, {expr: 'sum(rate(total[30m]))', labels: {namespace: shop, service: web, sli_name: requests, slo_name: checkout, window: 30m}, record: osko_sli_total}, {expr: 'sum(rate(good[30m])) or 0 * max(osko_sli_total{namespace="shop", slo_name="checkout", service="web", sli_name="requests", objective="", window="30m"})', labels: {namespace: shop, service: web, sli_name: requests, slo_name: checkout, window: 30m}, record: osko_sli_good}, {expr: 'sum(rate(total[1h]))', labels: {namespace: shop, service: web, sli_name: requests, slo_name: checkout, window: 1h}, record: osko_sli_total}, {expr: 'sum(rate(good[1h])) or 0 * max(osko_sli_total{namespace="shop", slo_name="checkout", service="web", sli_name="requests", objective="", window="1h"})', labels: {namespace: shop, service: web, sli_name: requests, slo_name: checkout, window: 1h}, record: osko_sli_good}, {expr: 'sum(rate(total[2h]))', labels: {namespace: shop, service: web, sli_name: requests, slo_name: checkout, window: 2h}, record: osko_sli_total}, {expr: 'sum(rate(good[2h])) or 0 * max(osko_sli_total{namespace="shop", slo_name="checkout", service="web", sli_name="requests", objective="", window="2h"})', labels: {namespace: shop, service: web, sli_name: requests, slo_name: checkout, window: 2h}, record: osko_sli_good}, {expr: 'sum(rate(total[6h]))', labels: {namespace: shop, service: web, sli_name: requests, slo_name: checkout, window: 6h}, record: osko_sli_total}, {expr: 'sum(rate(good[6h])) or 0 * max(osko_sli_total{namespace="shop", slo_name="checkout", service="web", sli_name="requests", objective="", window="6h"})', labels: {namespace: shop, service: web, sli_name: requests, slo_name: checkout, window: 6h}, record: osko_sli_good}, {expr: 'sum(rate(total[24h]))', labels: {namespace: shop, service: web, sli_name: requests, slo_name: checkout, window: 24h}, record: osko_sli_total}, {expr: 'sum(rate(good[24h])) or 0 * max(osko_sli_total{namespace="shop", slo_name="checkout", service="web", sli_name="requests", objective="", window="24h"})', labels: {namespace: shop, service: web, sli_name: requests, slo_name: checkout, window: 24h}, record: osko_sli_good}, {expr: 'sum(rate(total[3d]))', labels: {namespace: shop, service: web, sli_name: requests, slo_name: checkout, window: 3d}, record: osko_sli_total}, {expr: 'sum(rate(good[3d])) or 0 * max(osko_sli_total{namespace="shop", slo_name="checkout", service="web", sli_name="requests", objective="", window="3d"})', labels: {namespace: shop, service: web, sli_name: requests, slo_name: checkout, window: 3d}, record: osko_sli_good}, {expr: 'clamp(max by (window) (osko_sli_good{namespace="shop", slo_name="checkout", service="web", sli_name="requests", objective="", window=~"5m|30m|1h|2h|6h|24h|3d"}) / (max by (window) (osko_sli_total{namespace="shop", slo_name="checkout", service="web", sli_name="requests", objective="", window=~"5m|30m|1h|2h|6h|24h|3d"}) > 0), 0, 1) or 1 + (max by (window) (osko_sli_total{namespace="shop", slo_name="checkout", service="web", sli_name="requests", objective="", window=~"5m|30m|1h|2h|6h|24h|3d"}) == 0)', labels: {namespace: shop, service: web, sli_name: requests, slo_name: checkout}, record: osko_sli_measurement}, {expr: '1 - max by (window) (osko_sli_measurement{namespace="shop", slo_name="checkout", service="web", sli_name="requests", objective="", window=~"5m|30m|1h|2h|6h|24h|3d"})', labels: {namespace: shop, service: web, sli_name: requests, slo_name: checkout}, record: osko_error_budget_ratio}, {expr: 'max by (window) (osko_error_budget_ratio{namespace="shop", slo_name="checkout", service="web", sli_name="requests", objective="", window=~"5m|30m|1h|2h|6h|24h|3d"}) / 0.01', labels: {namespace: shop, service: web, sli_name: requests, slo_name: checkout}, record: osko_error_budget_burn_rate}]}
    - {interval: 2m, name: shop.checkout:period, rules: [{expr: 'sum(rate(total[28d]))', labels: {namespace: shop, service: web, sli_name: requests, slo_name: checkout, window: 28d}, record: osko_sli_total}, {expr: 'sum(rate(good[28d])) or 0 * max(osko_sli_total{namespace="shop", slo_name="checkout", service="web", sli_name="requests", objective="", window="28d"})', labels: {namespace: shop, service: web, sli_name: requests, slo_name: checkout, window: 28d}, record: osko_sli_good}, {expr: 'clamp(max by (window) (osko_sli_good{namespace="shop", slo_name="checkout", service="web", sli_name="requests", objective="", window="28d"}) / (max by (window) (osko_sli_total{namespace="shop", slo_name="checkout", service="web", sli_name="requests", objective="", window="28d"}) > 0), 0, 1) or 1 + (max by (window) (osko_sli_total{namespace="shop", slo_name="checkout", service="web", sli_name="requests", objective="", window="28d"}) == 0)', labels: {namespace: shop, service: web, sli_name: requests, slo_name: checkout, window: 28d}, record: osko_sli_measurement}, {expr: '1 - max by (window) (osko_sli_measurement{namespace="shop", slo_name="checkout", service="web", sli_name="requests", objective="", window="28d"})', labels: {namespace: shop, service: web, sli_name: requests, slo_name: checkout, window: 28d}, record: osko_error_budget_ratio}, {expr: 'max by (window) (osko_error_budget_ratio{namespace="shop", slo_name="checkout", service="web", sli_name="requests", objective="", window="28d"}) / 0.01', labels: {namespace: shop, service: web, sli_name: requests, slo_name: checkout, window: 28d}, record: osko_error_budget_burn_rate}, {expr: '1 - max(osko_error_budget_burn_rate{namespace="shop", slo_name="checkout", service="web", sli_name="requests", objective="", window="28d"})', labels: {namespace: shop, service: web, sli_name: requests, slo_name: checkout, window: 28d}, record: osko_error_budget_remaining}, {expr: vector(0.99), labels: {namespace: shop, service: web, sli_name: requests, slo_name: checkout, window: 5m}, record: osko_slo_target}]}
---
apiVersion: monitors.modwarden.dev/v1alpha1
kind: MonitorGitSource
metadata:
  generation: 1
  managedFields:
    - {apiVersion: monitors.modwarden.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: {f:spec: {f:image: {}, f:url: {}}}, manager: user, operation: Apply, time: '2026-12-27T12:08:48Z'}
    - {apiVersion: monitors.modwarden.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: {f:status: {'.': {}, f:conditions: {'.': {}, 'k:{"type":"Ready"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:latest: {}, f:observedGeneration: {}, f:question: {}}}, manager: modwarden-monitors, operation: Update, subresource: status, time: '2026-12-27T12:08:49Z'}
  name: web
  namespace: shop
  uid: 981128dc-3709-4ed8-808b-d7bea83c6a59
spec:
  image: web
  interval: 5m
  timeout: 30s
  url: http://127.0.0.1:PORT/web.git
status:
  conditions:
    - {lastTransitionTime: '2026-12-27T12:08:49Z', message: Image shop/web is at aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa., observedGeneration: 1, reason: UpToDate, status: 'True', type: Ready}
  latest: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
  observedGeneration: 1
  question: 2951fec5365e06f6
---
apiVersion: openslo.com/v1
kind: SLO
metadata:
  generation: 1
  managedFields:
    - {apiVersion: openslo.com/v1, fieldsType: FieldsV1, fieldsV1: {f:spec: {f:indicator: {f:metadata: {f:name: {}}, f:spec: {f:ratioMetric: {f:good: {f:metricSource: {f:spec: {f:query: {}}}}, f:total: {f:metricSource: {f:spec: {f:query: {}}}}}}}, f:objectives: {}, f:service: {}}}, manager: user, operation: Apply, time: '2026-12-27T12:08:48Z'}
    - {apiVersion: openslo.com/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {'.': {}, f:conditions: {'.': {}, 'k:{"type":"Ready"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:observedGeneration: {}, f:ready: {}}}, manager: modwarden-slo, operation: Update, subresource: status, time: '2026-12-27T12:08:49Z'}
  name: checkout
  namespace: shop
  uid: c8cac053-7fd5-4164-8e1f-2c9668539e54
spec:
  indicator:
    metadata: {name: requests}
    spec: {ratioMetric: {good: {metricSource: {spec: {query: good}}}, total: {metricSource: {spec: {query: total}}}}}
  objectives:
    - {target: '0.99'}
  service: web
status:
  conditions:
    - {lastTransitionTime: '2026-12-27T12:08:49Z', message: its rules are in PrometheusRule checkout., observedGeneration: 1, reason: RulesInForce, status: 'True', type: Ready}
  observedGeneration: 1
  ready: 'True'
