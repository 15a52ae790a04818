# Written by test/released/record.ts. Do not edit.
---
apiVersion: v1
kind: Secret
metadata:
  managedFields:
    - {apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {f:data: {'.': {}, f:key: {}}, f:type: {}}, manager: modwarden, operation: Update, time: '2026-12-27T12:09:02Z'}
  name: modwarden-modules-routes
  namespace: kcp-system
  uid: fd56293b-ac71-4962-a322-8b902f2578e2
type: Opaque
shapes:
  key: 32 random bytes
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  generation: 1
  labels:
    app.kubernetes.io/part-of: modwarden
  managedFields:
    - {apiVersion: admissionregistration.k8s.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:app.kubernetes.io/part-of: {}}}, f:webhooks: {'k:{"name":"probe.modwarden.dev"}': {'.': {}, f:admissionReviewVersions: {}, f:clientConfig: {f:caBundle: {}, f:url: {}}, f:failurePolicy: {}, f:name: {}, f:namespaceSelector: {}, f:objectSelector: {}, f:rules: {}, f:sideEffects: {}, f:timeoutSeconds: {}}}}, manager: modwarden, operation: Apply, time: '2026-12-27T12:09:02Z'}
  name: modwarden-modules
  uid: 6b0a8d34-4629-4db5-8719-5590cfdabc98
webhooks:
  - admissionReviewVersions: [v1]
    clientConfig: {caBundle: CERTIFICATE of a CA, url: https://127.0.0.1:PORT/control-plane/TOKEN/mutate/probe}
    failurePolicy: Fail
    matchPolicy: Equivalent
    name: probe.modwarden.dev
    namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [kcp-system]}]}
    objectSelector: {matchLabels: {modwarden.dev/probe: 4878cca8a8fb5155}}
    reinvocationPolicy: Never
    rules: [{apiGroups: [operator.kyma-project.io], apiVersions: ['*'], operations: [CREATE], resources: [modulereleasemetas], scope: '*'}]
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
    - {apiVersion: admissionregistration.k8s.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:app.kubernetes.io/part-of: {}}}, f:webhooks: {'k:{"name":"deletions.modwarden.dev"}': {'.': {}, f:admissionReviewVersions: {}, f:clientConfig: {f:caBundle: {}, f:url: {}}, f:failurePolicy: {}, f:matchConditions: {'k:{"name":"judged"}': {'.': {}, f:expression: {}, f:name: {}}}, f:name: {}, f:namespaceSelector: {}, f:rules: {}, f:sideEffects: {}, f:timeoutSeconds: {}}, 'k:{"name":"elsewhere.modwarden.dev"}': {'.': {}, f:admissionReviewVersions: {}, f:clientConfig: {f:caBundle: {}, f:url: {}}, f:failurePolicy: {}, f:matchConditions: {'k:{"name":"judged"}': {'.': {}, f:expression: {}, f:name: {}}}, f:name: {}, f:namespaceSelector: {}, f:rules: {}, f:sideEffects: {}, f:timeoutSeconds: {}}, 'k:{"name":"lifecycle.modwarden.dev"}': {'.': {}, f:admissionReviewVersions: {}, f:clientConfig: {f:caBundle: {}, f:url: {}}, f:failurePolicy: {}, f:matchConditions: {'k:{"name":"judged"}': {'.': {}, f:expression: {}, f:name: {}}}, f:name: {}, f:namespaceSelector: {}, f:rules: {}, f:sideEffects: {}, f:timeoutSeconds: {}}, 'k:{"name":"modules.modwarden.dev"}': {'.': {}, f:admissionReviewVersions: {}, f:clientConfig: {f:caBundle: {}, f:url: {}}, f:failurePolicy: {}, f:matchConditions: {'k:{"name":"judged"}': {'.': {}, f:expression: {}, f:name: {}}}, f:name: {}, f:namespaceSelector: {}, f:rules: {}, f:sideEffects: {}, f:timeoutSeconds: {}}, 'k:{"name":"probe.modwarden.dev"}': {'.': {}, f:admissionReviewVersions: {}, f:clientConfig: {f:caBundle: {}, f:url: {}}, f:failurePolicy: {}, f:name: {}, f:namespaceSelector: {}, f:objectSelector: {}, f:rules: {}, f:sideEffects: {}, f:timeoutSeconds: {}}}}, manager: modwarden, operation: Apply, time: '2026-12-27T12:09:02Z'}
  name: modwarden-modules
  uid: 6c1d37f5-b40e-4fba-9cb7-f757e64ea67e
webhooks:
  - admissionReviewVersions: [v1]
    clientConfig: {caBundle: CERTIFICATE of a CA, url: https://127.0.0.1:PORT/control-plane/TOKEN/validate}
    failurePolicy: Ignore
    matchConditions: [{expression: '(request.kind.group == "" && request.kind.kind == "Namespace" && request.operation == ''DELETE'' && ((oldObject.metadata.?name.orValue('''') in ["kcp-system"]))) || (request.kind.group == "apiextensions.k8s.io" && request.kind.kind == "CustomResourceDefinition" && request.operation == ''DELETE'' && ((oldObject.metadata.?name.orValue('''') in ["alertconditions.openslo.com","alertnotificationtargets.openslo.com","alertpolicies.openslo.com","datasources.openslo.com","kymas.operator.kyma-project.io","manifests.operator.kyma-project.io","moduleconfigs.operator.kyma-project.io","modulereleasemetas.operator.kyma-project.io","moduletemplates.operator.kyma-project.io","monitorgitsources.monitors.modwarden.dev","monitormavensources.monitors.modwarden.dev","monitormodules.monitors.modwarden.dev","monitorstacks.monitors.modwarden.dev","monitorstores.monitors.modwarden.dev","services.openslo.com","slis.openslo.com","slos.openslo.com"] || oldObject.spec.names.kind + ''.'' + oldObject.spec.group in [])))', name: judged}]
    matchPolicy: Equivalent
    name: modules.modwarden.dev
    namespaceSelector: {}
    objectSelector: {}
    rules: [{apiGroups: [''], apiVersions: ['*'], operations: [DELETE], resources: [namespaces], scope: '*'}, {apiGroups: [apiextensions.k8s.io], apiVersions: ['*'], operations: [DELETE], resources: [customresourcedefinitions], scope: '*'}]
    sideEffects: None
    timeoutSeconds: 10
  - admissionReviewVersions: [v1]
    clientConfig: {caBundle: CERTIFICATE of a CA, url: https://127.0.0.1:PORT/control-plane/TOKEN/validate}
    failurePolicy: Fail
    matchConditions: [{expression: '(request.kind.group == "operator.kyma-project.io" && request.kind.kind == "Kyma" && request.operation == ''CREATE'' && ((request.operation != ''UPDATE'' || object.?spec != oldObject.?spec))) || (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "Kyma" && request.operation == ''UPDATE'' && ((request.operation != ''UPDATE'' || object.?spec != oldObject.?spec))) || (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "Manifest" && request.operation == ''UPDATE'' && ((has(object.spec.removing) && (request.operation != ''UPDATE'' || object.metadata.?annotations[?"modwarden.dev/force-removal"] != oldObject.metadata.?annotations[?"modwarden.dev/force-removal"])) || (request.?options.?fieldManager.orValue('''') != ''modwarden'' && (request.operation != ''UPDATE'' || object.?spec != oldObject.?spec)))) || (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "ModuleReleaseMeta" && request.operation == ''CREATE'' && ((request.operation != ''UPDATE'' || object.?spec != oldObject.?spec))) || (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "ModuleReleaseMeta" && request.operation == ''UPDATE'' && ((request.operation != ''UPDATE'' || object.?spec != oldObject.?spec))) || (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "ModuleTemplate" && request.operation == ''CREATE'' && ((request.operation != ''UPDATE'' || object.?spec != oldObject.?spec))) || (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "ModuleTemplate" && request.operation == ''UPDATE'' && ((request.operation != ''UPDATE'' || object.?spec != oldObject.?spec) || (request.operation != ''UPDATE'' || object.metadata.?annotations[?"modwarden.dev/manifest-digest"] != oldObject.metadata.?annotations[?"modwarden.dev/manifest-digest"]) || (request.operation != ''UPDATE'' || object.metadata.?annotations[?"modwarden.dev/manager-finalizer"] != oldObject.metadata.?annotations[?"modwarden.dev/manager-finalizer"]) || (request.operation != ''UPDATE'' || object.metadata.?annotations[?"modwarden.dev/allow-replace"] != oldObject.metadata.?annotations[?"modwarden.dev/allow-replace"]) || (request.operation != ''UPDATE'' || object.metadata.?annotations[?"modwarden.dev/operator-made"] != oldObject.metadata.?annotations[?"modwarden.dev/operator-made"]) || (request.operation != ''UPDATE'' || object.metadata.?annotations[?"modwarden.dev/requires"] != oldObject.metadata.?annotations[?"modwarden.dev/requires"]))) || (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "Manifest" && request.operation == ''CREATE'' && ((request.?options.?fieldManager.orValue('''') != ''modwarden'' && (request.operation != ''UPDATE'' || object.?spec != oldObject.?spec)))) || (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "ModuleConfig" && request.operation == ''CREATE'' && ((request.?options.?fieldManager.orValue('''') != ''modwarden'' && (request.operation != ''UPDATE'' || object.?spec != oldObject.?spec)))) || (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "ModuleConfig" && request.operation == ''UPDATE'' && ((request.?options.?fieldManager.orValue('''') != ''modwarden'' && (request.operation != ''UPDATE'' || object.?spec != oldObject.?spec))))', name: judged}]
    matchPolicy: Equivalent
    name: lifecycle.modwarden.dev
    namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [kcp-system]}]}
    objectSelector: {}
    rules: [{apiGroups: [operator.kyma-project.io], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [kymas], scope: '*'}, {apiGroups: [operator.kyma-project.io], apiVersions: ['*'], operations: [UPDATE, CREATE], resources: [manifests], scope: '*'}, {apiGroups: [operator.kyma-project.io], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [modulereleasemetas], scope: '*'}, {apiGroups: [operator.kyma-project.io], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [moduletemplates], scope: '*'}, {apiGroups: [operator.kyma-project.io], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [moduleconfigs], scope: '*'}]
    sideEffects: None
    timeoutSeconds: 10
  - admissionReviewVersions: [v1]
    clientConfig: {caBundle: CERTIFICATE of a CA, url: https://127.0.0.1:PORT/control-plane/TOKEN/validate}
    failurePolicy: Ignore
    matchConditions: [{expression: (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "Kyma" && request.operation == 'DELETE') || (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "ModuleReleaseMeta" && request.operation == 'DELETE') || (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "ModuleTemplate" && request.operation == 'DELETE'), name: judged}]
    matchPolicy: Equivalent
    name: deletions.modwarden.dev
    namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [kcp-system]}]}
    objectSelector: {}
    rules: [{apiGroups: [operator.kyma-project.io], apiVersions: ['*'], operations: [DELETE], resources: [kymas], scope: '*'}, {apiGroups: [operator.kyma-project.io], apiVersions: ['*'], operations: [DELETE], resources: [modulereleasemetas], scope: '*'}, {apiGroups: [operator.kyma-project.io], apiVersions: ['*'], operations: [DELETE], resources: [moduletemplates], scope: '*'}]
    sideEffects: None
    timeoutSeconds: 10
  - admissionReviewVersions: [v1]
    clientConfig: {caBundle: CERTIFICATE of a CA, url: https://127.0.0.1:PORT/control-plane/TOKEN/validate}
    failurePolicy: Ignore
    matchConditions: [{expression: (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "Kyma" && request.operation == 'CREATE') || (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "Manifest" && request.operation == 'CREATE') || (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "ModuleTemplate" && request.operation == 'CREATE') || (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "ModuleReleaseMeta" && request.operation == 'CREATE') || (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "ModuleConfig" && request.operation == 'CREATE'), name: judged}]
    matchPolicy: Equivalent
    name: elsewhere.modwarden.dev
    namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [kcp-system]}]}
    objectSelector: {}
    rules: [{apiGroups: [operator.kyma-project.io], apiVersions: ['*'], operations: [CREATE], resources: [kymas], scope: '*'}, {apiGroups: [operator.kyma-project.io], apiVersions: ['*'], operations: [CREATE], resources: [manifests], scope: '*'}, {apiGroups: [operator.kyma-project.io], apiVersions: ['*'], operations: [CREATE], resources: [moduletemplates], scope: '*'}, {apiGroups: [operator.kyma-project.io], apiVersions: ['*'], operations: [CREATE], resources: [modulereleasemetas], scope: '*'}, {apiGroups: [operator.kyma-project.io], apiVersions: ['*'], operations: [CREATE], resources: [moduleconfigs], scope: '*'}]
    sideEffects: None
    timeoutSeconds: 10
  - admissionReviewVersions: [v1]
    clientConfig: {caBundle: CERTIFICATE of a CA, url: https://127.0.0.1:PORT/control-plane/TOKEN/validate/probe}
    failurePolicy: Fail
    matchPolicy: Equivalent
    name: probe.modwarden.dev
    namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [kcp-system]}]}
    objectSelector: {matchLabels: {modwarden.dev/probe: 4878cca8a8fb5155}}
    rules: [{apiGroups: [operator.kyma-project.io], apiVersions: ['*'], operations: [CREATE], resources: [modulereleasemetas], scope: '*'}]
    sideEffects: None
    timeoutSeconds: 10
