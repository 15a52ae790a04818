# Written by test/released/record.ts. Do not edit.
---
apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    operator.kyma-project.io/managed-by: kyma
  managedFields:
    - {apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {f:data: {f:level: {}}, f:metadata: {f:labels: {f:operator.kyma-project.io/managed-by: {}}}}, manager: declarative.kyma-project.io/applier, operation: Apply, time: '2026-12-27T12:08:24Z'}
  name: settings
  namespace: kyma-system
  uid: 2ea40f4a-58e5-408f-bd49-03ebf1f304fb
data:
  level: info
---
apiVersion: v1
kind: Namespace
metadata:
  labels:
    kubernetes.io/metadata.name: kyma-system
  managedFields:
    - {apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {'.': {}, f:kubernetes.io/metadata.name: {}}}}, manager: modwarden, operation: Update, time: '2026-12-27T12:08:13Z'}
  name: kyma-system
  uid: 1b36d8da-8d7a-423c-b549-70cb144466db
spec:
  finalizers:
    - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  labels:
    kubernetes.io/metadata.name: shop
  name: shop
  uid: 9a68a2d0-92da-4c35-9a0e-1dd356eaf22d
spec:
  finalizers:
    - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    modwarden.dev/chunks: '1'
    modwarden.dev/manifest-digest: sha256:03f0a8337fcd21233554afc31e40af54a52b25874c614c34ac95315e0bd5e5c8
  labels:
    modwarden.dev/stored-manifest: 'true'
  managedFields:
    - {apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {f:data: {'.': {}, f:manifest.yaml.gz: {}}, f:immutable: {}, f:metadata: {f:annotations: {'.': {}, f:modwarden.dev/chunks: {}, f:modwarden.dev/manifest-digest: {}}, f:labels: {'.': {}, f:modwarden.dev/stored-manifest: {}}}, f:type: {}}, manager: modwarden, operation: Update, time: '2026-12-27T12:08:23Z'}
  name: modwarden-manifest-sha256-03f0a8337fcd21233554afc31e40af54a52b25874c614c34ac95315e0bd5e5c8-0
  namespace: kcp-system
  uid: eaf30607-1964-4a00-999a-6dfd37133c47
data:
  manifest.yaml.gz: H4sIAAAAAAAAA3VTy47bMAy8+yv4A/Zu0EuhW9G9FOi2xRbYS9EDI08c1XpBpN2kX184sRFnk+WN1FBDzkic3SuKuBQNcXY4KOKUSdN/lMalh3FT9S62hj4Poim8QNJQLJ6wc9GpS7EKUG5Z2VREkQMMpYzCmoo02cWItsGBQ/ZobAqVZNgJ2pU0ZEN3EERiU4ahbxwgmS3a+WqZGonOA32fWU6l7IfCfkVdEY3nxeameh5u3JxSIkEZ0RrSMmApaSrc4bpm9whs5owmhvjpx5fXDz/fHBDpcZo6bf/A6qp8qPthixKhkDoXnIjrIfYx/Y31zsG3MlPWdV3xlSVZLhY8Ift0DIh6R/SzkItQk2qG+mPgWo6iuOgu8LCaynnwwGr3X3kLL8smnPPqNkXInhUzfEU7hb/qfNtLtJBOYVNUdhFlhV9MCRy5Q1mJ5sLJiNW7eJhBZtM8No83Ul0eaoo71z1zviOSQNXFTt6XacF7jPCGXNylG6qyZdvwoPtU3D+ePsHtb/GDKMpL8njfqzJ4iKFfv6v/CJmowYcDAAA=
immutable: true
type: modwarden.dev/manifest
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    modwarden.dev/chunks: '1'
    modwarden.dev/manifest-digest: sha256:60a1fbab4790497359cbdc9d8c43627026bbbffbce2b25e037bb4463cbba84ae
  labels:
    modwarden.dev/stored-manifest: 'true'
  managedFields:
    - {apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {f:data: {'.': {}, f:manifest.yaml.gz: {}}, f:immutable: {}, f:metadata: {f:annotations: {'.': {}, f:modwarden.dev/chunks: {}, f:modwarden.dev/manifest-digest: {}}, f:labels: {'.': {}, f:modwarden.dev/stored-manifest: {}}}, f:type: {}}, manager: modwarden, operation: Update, time: '2026-12-27T12:08:16Z'}
  name: modwarden-manifest-sha256-60a1fbab4790497359cbdc9d8c43627026bbbffbce2b25e037bb4463cbba84ae-0
  namespace: kcp-system
  uid: 12f400a1-8fa5-4d1e-b5ca-ddbf4dc9450d
data:
  manifest.yaml.gz: H4sIAAAAAAAAA9VSy24bMQy871fwB7SJ0UuhW5BcChRt0Ra509qJra5eELmu/ffB2lpknfrYHsobKY6GHA4X/4wqPidLXDyOijRn0o8fpff57rDpRp8GS4+TaI7fIXmqDk948cmrz6mLUB5Y2XZEiSMs5YLKmqv025DdiKHHkWMJ6F2OnRS4uXdX81Qs3WohEpcLLH3hCCnsMLTPZUYSXUb62njOpRKmymFF3hEdLqs1kGnjHTbnlEhQDxgsaZ2wlDRX3uG65vaIbFtGM0N6+Pbp+cOPdw9EepqnzttfcLoqH804bVETFGJKxZnYTGlM+XcyLx5hkEZpjOn46ihF3o7whBLyKSLpDdmbkotSs2yWxlNkIydRvCkvCHCa62XyyOr2n3mLIMsqXMr6O0UsgRWtf0U8R7iC/gEmWmjncDkp+4S6Aix3iZx4h7rSzcfzLVbWuGtNdtPf9/c31PpLFta9T7t/7d+fM8mVeS+0/6dzXwHyi5VGSwQAAA==
immutable: true
type: modwarden.dev/manifest
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    modwarden.dev/chunks: '1'
    modwarden.dev/manifest-digest: sha256:c29de2ea023db854c9d9393391b00210ea23e82b42e16e1a083a0b12df446ae9
  labels:
    modwarden.dev/stored-manifest: 'true'
  managedFields:
    - {apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {f:data: {'.': {}, f:manifest.yaml.gz: {}}, f:immutable: {}, f:metadata: {f:annotations: {'.': {}, f:modwarden.dev/chunks: {}, f:modwarden.dev/manifest-digest: {}}, f:labels: {'.': {}, f:modwarden.dev/stored-manifest: {}}}, f:type: {}}, manager: modwarden, operation: Update, time: '2026-12-27T12:08:13Z'}
  name: modwarden-manifest-sha256-c29de2ea023db854c9d9393391b00210ea23e82b42e16e1a083a0b12df446ae9-0
  namespace: kcp-system
  uid: b97fc494-be8f-47ae-be92-75c200cbe289
data:
  manifest.yaml.gz: H4sIAAAAAAAAA52SwW7bMAyG734KvoDcBrsUuhXrZcDQDSvQOyP/TTVboiDSbvL2gxN7dbqephupn/rJj+ISn1E1SvbEJeJoyHOkbX+nbZSbadf0MXeevo5qkn5BZawBD3iJOVqU3CQYd2zsG6LMCZ6koLJJ1VZNKroWR05lQBskNVoQZumhylg8faIg0iAFnh45QQsHdMvTOhcSXRr6sbicU2UYKw8b64Zougy2FLmluWl3DokUdULnyeqINWVS+YDrXHhFYr9ENDvk+5/fnr88fbggstPctex/I9gmfXT9uEfNMKgrFWdjN+Y+y1t2LxFDp4ulc67hq5UUfV/BA8ogp4Rsn0C/gFxBzdQ89afETk9qeOeuGBBM6qXxxBZev/Meg66TcCmb1wypDGxY5Bvb+QxXlR9riVbT+QTJxjGjbvTrUhJnPqBuoMV0XsTmX9wsIr9rb9vbf1D9pfSEOsWA+xBk/C9SfwAowY4hFAMAAA==
immutable: true
type: modwarden.dev/manifest
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    modwarden.dev/chunks: '1'
    modwarden.dev/manifest-digest: sha256:dfb5890160bfafb5e7020d2919e531e432596c590daeba8e5e6989eec96d30d3
  labels:
    modwarden.dev/stored-manifest: 'true'
  managedFields:
    - {apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {f:data: {'.': {}, f:manifest.yaml.gz: {}}, f:immutable: {}, f:metadata: {f:annotations: {'.': {}, f:modwarden.dev/chunks: {}, f:modwarden.dev/manifest-digest: {}}, f:labels: {'.': {}, f:modwarden.dev/stored-manifest: {}}}, f:type: {}}, manager: modwarden, operation: Update, time: '2026-12-27T12:08:12Z'}
  name: modwarden-manifest-sha256-dfb5890160bfafb5e7020d2919e531e432596c590daeba8e5e6989eec96d30d3-0
  namespace: kcp-system
  uid: e8564f4e-3ad2-4a13-a802-ae27c103e26e
data:
  manifest.yaml.gz: H4sIAAAAAAAAA32RzU4jMRCE7zxGnz0DaC/It9VyQUK7K5C4IA4dT5GY8Z/cnpBR5HdfeQhRskLc3Larq/rrPXGyT8hiYyDdCuwKQiulH2+kt/Fye02KRhsG0vRrkhL9AyRO2eAWrzbY0rSKPAoPXJj0ngJ7kKaYkLnELL3nMLTT3GPHPjn0JnqqiiTBNMU6xymRpq8/KhITU2v5mz0kscFAarGRpj6k+3PwI0XJTZndaYbmtv2YVEg/H0Mu4wnyFgPpkicokhIzr3EszQZ+mSsmhJ9/755+PB6vyrzkiqs3mEKKdt04rZADCqRLGUvnbgpjiO+he7Vwg3w0rrW+1HrRdd3F/v81JDnDfovk4uwRytegj9Q+oTRCpGmcPXcyS8EZbIGDaZz0njwXs7nnFdxCktPZFqhWRQU+OS5Yvp+Yu29Vn2YmhsI2IJ9R9xx4jbYp6xfUdLLvy8Orvu6v+itqmGr9B4aQULyrAgAA
immutable: true
type: modwarden.dev/manifest
---
apiVersion: v1
kind: Secret
metadata:
  managedFields:
    - {apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {f:data: {'.': {}, f:ca.crt: {}, f:ca.key: {}, f:tls.crt: {}, f:tls.key: {}}, f:type: {}}, manager: modwarden, operation: Update, time: '2026-12-27T12:08:08Z'}
  name: modwarden-modules-tls
  namespace: kcp-system
  uid: f9ff3d20-4416-4b6a-abcd-93733355e793
type: kubernetes.io/tls
shapes:
  ca.crt: CERTIFICATE of a CA
  ca.key: PRIVATE KEY, rsa 2048
  tls.crt: CERTIFICATE for DNS:modwarden-modules.kcp-system.svc, IP Address:127.0.0.1
  tls.key: PRIVATE KEY, rsa 2048
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    operator.kyma-project.io/managed-by: kyma
  managedFields:
    - {apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:operator.kyma-project.io/managed-by: {}}}}, manager: declarative.kyma-project.io/applier, operation: Apply, time: '2026-12-27T12:08:17Z'}
  name: stored
  namespace: kyma-system
  uid: 07effb2e-21fc-42cc-b0cb-18520ffd66cc
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  generation: 2
  labels:
    app.kubernetes.io/part-of: modwarden
  managedFields:
    - {apiVersion: admissionregistration.k8s.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:app.kubernetes.io/part-of: {}}}, f:webhooks: {'k:{"name":"modules.modwarden.dev"}': {'.': {}, f:admissionReviewVersions: {}, f:clientConfig: {f:caBundle: {}, f:url: {}}, f:failurePolicy: {}, f:matchConditions: {'k:{"name":"judged"}': {'.': {}, f:expression: {}, f:name: {}}}, f:name: {}, f:namespaceSelector: {}, f:rules: {}, f:sideEffects: {}, f:timeoutSeconds: {}}, 'k:{"name":"probe.modwarden.dev"}': {'.': {}, f:admissionReviewVersions: {}, f:clientConfig: {f:caBundle: {}, f:url: {}}, f:failurePolicy: {}, f:name: {}, f:namespaceSelector: {}, f:objectSelector: {}, f:rules: {}, f:sideEffects: {}, f:timeoutSeconds: {}}}}, manager: modwarden, operation: Apply, time: '2026-12-27T12:08:20Z'}
  name: modwarden-modules
  uid: ca2bc185-ff57-40f2-9612-9821382993e8
webhooks:
  - admissionReviewVersions: [v1]
    clientConfig: {caBundle: CERTIFICATE of a CA, url: https://127.0.0.1:PORT/mutate}
    failurePolicy: Ignore
    matchConditions: [{expression: '(request.kind.group == "blocked.example.com" && request.kind.kind == "Operator" && request.operation == ''CREATE'' && ((object.metadata.?name.orValue('''') in ["default"]))) || (request.kind.group == "pinned.example.com" && request.kind.kind == "Operator" && request.operation == ''CREATE'' && ((object.metadata.?name.orValue('''') in ["default"])))', name: judged}]
    matchPolicy: Equivalent
    name: modules.modwarden.dev
    namespaceSelector: {}
    objectSelector: {}
    reinvocationPolicy: Never
    rules: [{apiGroups: [blocked.example.com], apiVersions: ['*'], operations: [CREATE], resources: [operators], scope: '*'}, {apiGroups: [pinned.example.com], apiVersions: ['*'], operations: [CREATE], resources: [operators], scope: '*'}]
    sideEffects: None
    timeoutSeconds: 10
  - admissionReviewVersions: [v1]
    clientConfig: {caBundle: CERTIFICATE of a CA, url: https://127.0.0.1:PORT/mutate/probe}
    failurePolicy: Fail
    matchPolicy: Equivalent
    name: probe.modwarden.dev
    namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [kcp-system]}]}
    objectSelector: {matchLabels: {modwarden.dev/probe: 84df7c86db090359}}
    reinvocationPolicy: Never
    rules: [{apiGroups: [operator.kyma-project.io], apiVersions: ['*'], operations: [CREATE], resources: [modulereleasemetas], scope: '*'}]
    sideEffects: None
    timeoutSeconds: 10
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  generation: 3
  labels:
    app.kubernetes.io/part-of: modwarden
  managedFields:
    - {apiVersion: admissionregistration.k8s.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:app.kubernetes.io/part-of: {}}}, f:webhooks: {'k:{"name":"deletions.modwarden.dev"}': {'.': {}, f:admissionReviewVersions: {}, f:clientConfig: {f:caBundle: {}, f:url: {}}, f:failurePolicy: {}, f:matchConditions: {'k:{"name":"judged"}': {'.': {}, f:expression: {}, f:name: {}}}, f:name: {}, f:namespaceSelector: {}, f:rules: {}, f:sideEffects: {}, f:timeoutSeconds: {}}, 'k:{"name":"elsewhere.modwarden.dev"}': {'.': {}, f:admissionReviewVersions: {}, f:clientConfig: {f:caBundle: {}, f:url: {}}, f:failurePolicy: {}, f:matchConditions: {'k:{"name":"judged"}': {'.': {}, f:expression: {}, f:name: {}}}, f:name: {}, f:namespaceSelector: {}, f:rules: {}, f:sideEffects: {}, f:timeoutSeconds: {}}, 'k:{"name":"lifecycle.modwarden.dev"}': {'.': {}, f:admissionReviewVersions: {}, f:clientConfig: {f:caBundle: {}, f:url: {}}, f:failurePolicy: {}, f:matchConditions: {'k:{"name":"judged"}': {'.': {}, f:expression: {}, f:name: {}}}, f:name: {}, f:namespaceSelector: {}, f:rules: {}, f:sideEffects: {}, f:timeoutSeconds: {}}, 'k:{"name":"modules.modwarden.dev"}': {'.': {}, f:admissionReviewVersions: {}, f:clientConfig: {f:caBundle: {}, f:url: {}}, f:failurePolicy: {}, f:matchConditions: {'k:{"name":"judged"}': {'.': {}, f:expression: {}, f:name: {}}}, f:name: {}, f:namespaceSelector: {}, f:rules: {}, f:sideEffects: {}, f:timeoutSeconds: {}}, 'k:{"name":"probe.modwarden.dev"}': {'.': {}, f:admissionReviewVersions: {}, f:clientConfig: {f:caBundle: {}, f:url: {}}, f:failurePolicy: {}, f:name: {}, f:namespaceSelector: {}, f:objectSelector: {}, f:rules: {}, f:sideEffects: {}, f:timeoutSeconds: {}}}}, manager: modwarden, operation: Apply, time: '2026-12-27T12:08:20Z'}
  name: modwarden-modules
  uid: 5a75698c-b6d4-4d03-8c0b-a3c331445b4c
webhooks:
  - admissionReviewVersions: [v1]
    clientConfig: {caBundle: CERTIFICATE of a CA, url: https://127.0.0.1:PORT/validate}
    failurePolicy: Fail
    matchConditions: [{expression: '(request.kind.group == "operator.kyma-project.io" && request.kind.kind == "Kyma" && request.operation == ''CREATE'') || (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "Kyma" && request.operation == ''UPDATE'' && ((request.operation != ''UPDATE'' || object.?spec != oldObject.?spec))) || (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "Manifest" && request.operation == ''UPDATE'' && ((has(object.spec.removing) && (request.operation != ''UPDATE'' || object.metadata.?annotations[?"modwarden.dev/force-removal"] != oldObject.metadata.?annotations[?"modwarden.dev/force-removal"])) || (request.?options.?fieldManager.orValue('''') != ''modwarden'' && (request.operation != ''UPDATE'' || object.?spec != oldObject.?spec)))) || (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "ModuleReleaseMeta" && request.operation == ''CREATE'' && ((request.operation != ''UPDATE'' || object.?spec != oldObject.?spec))) || (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "ModuleReleaseMeta" && request.operation == ''UPDATE'' && ((request.operation != ''UPDATE'' || object.?spec != oldObject.?spec))) || (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "ModuleTemplate" && request.operation == ''CREATE'' && ((request.operation != ''UPDATE'' || object.?spec != oldObject.?spec))) || (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "ModuleTemplate" && request.operation == ''UPDATE'' && ((request.operation != ''UPDATE'' || object.?spec != oldObject.?spec) || (request.operation != ''UPDATE'' || object.metadata.?annotations[?"modwarden.dev/manifest-digest"] != oldObject.metadata.?annotations[?"modwarden.dev/manifest-digest"]) || (request.operation != ''UPDATE'' || object.metadata.?annotations[?"modwarden.dev/manager-finalizer"] != oldObject.metadata.?annotations[?"modwarden.dev/manager-finalizer"]) || (request.operation != ''UPDATE'' || object.metadata.?annotations[?"modwarden.dev/allow-replace"] != oldObject.metadata.?annotations[?"modwarden.dev/allow-replace"]) || (request.operation != ''UPDATE'' || object.metadata.?annotations[?"modwarden.dev/operator-made"] != oldObject.metadata.?annotations[?"modwarden.dev/operator-made"]) || (request.operation != ''UPDATE'' || object.metadata.?annotations[?"modwarden.dev/requires"] != oldObject.metadata.?annotations[?"modwarden.dev/requires"]))) || (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "Manifest" && request.operation == ''CREATE'' && ((request.?options.?fieldManager.orValue('''') != ''modwarden'' && (request.operation != ''UPDATE'' || object.?spec != oldObject.?spec)))) || (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "ModuleConfig" && request.operation == ''CREATE'' && ((request.?options.?fieldManager.orValue('''') != ''modwarden'' && (request.operation != ''UPDATE'' || object.?spec != oldObject.?spec)))) || (request.kind.group == "operator.kyma-project.io" && request.kind.kind == "ModuleConfig" && request.operation == ''UPDATE'' && ((request.?options.?fieldManager.orValue('''') != ''modwarden'' && (request.operation != ''UPDATE'' || object.?spec != oldObject.?spec))))', name: judged}]
    matchPolicy: Equivalent
    name: lifecycle.modwarden.dev
    namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [kcp-system]}]}
    objectSelector: {}
    rules: [{apiGroups: [operator.kyma-project.io], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [kymas], scope: '*'}, {apiGroups: [operator.kyma-project.io], apiVersions: ['*'], operations: [UPDATE, CREATE], resources: [manifests], scope: '*'}, {apiGroups: [operator.kyma-project.io], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [modulereleasemetas], scope: '*'}, {apiGroups: [operator.kyma-project.io], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [moduletemplates], scope: '*'}, {apiGroups: [operator.kyma-project.io], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [moduleconfigs], scope: '*'}]
    sideEffects: None
    timeoutSeconds: 10
  - admissionReviewVersions: [v1]
    clientConfig: {caBundle: CERTIFICATE of a CA, url: https://127.0.0.1:PORT/validate}
    failurePolicy: Ignore
    matchConditions: [{expression: '(request.kind.group == "" && request.kind.kind == "Namespace" && request.operation == ''DELETE'' && ((oldObject.metadata.?name.orValue('''') in ["kcp-system","kyma-system"]))) || (request.kind.group == "apps" && request.kind.kind == "Deployment" && request.operation == ''DELETE'' && ((oldObject.metadata.?name.orValue('''') in ["blocked"]) || (oldObject.metadata.?name.orValue('''') in ["mandatory"]) || (oldObject.metadata.?name.orValue('''') in ["pinned"]) || (oldObject.metadata.?name.orValue('''') in ["stored"]))) || (request.kind.group == "apiextensions.k8s.io" && request.kind.kind == "CustomResourceDefinition" && request.operation == ''DELETE'' && ((oldObject.metadata.?name.orValue('''') in ["alertconditions.openslo.com","alertnotificationtargets.openslo.com","alertpolicies.openslo.com","datasources.openslo.com","extras.pinned.example.com","kymas.operator.kyma-project.io","manifests.operator.kyma-project.io","moduleconfigs.operator.kyma-project.io","modulereleasemetas.operator.kyma-project.io","moduletemplates.operator.kyma-project.io","monitorgitsources.monitors.modwarden.dev","monitormavensources.monitors.modwarden.dev","monitormodules.monitors.modwarden.dev","monitorstacks.monitors.modwarden.dev","monitorstores.monitors.modwarden.dev","operators.blocked.example.com","operators.mandatory.example.com","operators.pinned.example.com","operators.stored.example.com","services.openslo.com","slis.openslo.com","slos.openslo.com","things.blocked.example.com"] || oldObject.spec.names.kind + ''.'' + oldObject.spec.group in ["Operator.blocked.example.com","Operator.mandatory.example.com","Operator.pinned.example.com","Operator.stored.example.com","Thing.blocked.example.com","Thing.mandatory.example.com","Thing.pinned.example.com","Thing.stored.example.com"]))) || (request.kind.group == "blocked.example.com" && request.kind.kind == "Operator" && request.operation == ''DELETE'' && ((oldObject.metadata.?name.orValue('''') in ["default"]))) || (request.kind.group == "mandatory.example.com" && request.kind.kind == "Operator" && request.operation == ''DELETE'' && ((oldObject.metadata.?name.orValue('''') in ["default"]))) || (request.kind.group == "pinned.example.com" && request.kind.kind == "Operator" && request.operation == ''DELETE'' && ((oldObject.metadata.?name.orValue('''') in ["default"]))) || (request.kind.group == "stored.example.com" && request.kind.kind == "Operator" && request.operation == ''DELETE'' && ((oldObject.metadata.?name.orValue('''') in ["default"]))) || (request.kind.group == "blocked.example.com" && request.kind.kind == "Operator" && request.operation == ''CREATE'') || (request.kind.group == "blocked.example.com" && request.kind.kind == "Thing" && request.operation == ''CREATE'') || (request.kind.group == "mandatory.example.com" && request.kind.kind == "Operator" && request.operation == ''CREATE'') || (request.kind.group == "pinned.example.com" && request.kind.kind == "Operator" && request.operation == ''CREATE'') || (request.kind.group == "stored.example.com" && request.kind.kind == "Operator" && request.operation == ''CREATE'') || (request.kind.group == "blocked.example.com" && request.kind.kind == "Operator" && request.operation == ''UPDATE'' && (("blocked.example.com/manager" in oldObject.metadata.?finalizers.orValue([]) && !("blocked.example.com/manager" in object.metadata.?finalizers.orValue([]))))) || (request.kind.group == "pinned.example.com" && request.kind.kind == "Operator" && request.operation == ''UPDATE'' && (("pinned.example.com/manager" in oldObject.metadata.?finalizers.orValue([]) && !("pinned.example.com/manager" in object.metadata.?finalizers.orValue([])))))', name: judged}]
    matchPolicy: Equivalent
    name: modules.modwarden.dev
    namespaceSelector: {}
    objectSelector: {}
    rules: [{apiGroups: [''], apiVersions: ['*'], operations: [DELETE], resources: [namespaces], scope: '*'}, {apiGroups: [apps], apiVersions: ['*'], operations: [DELETE], resources: [deployments], scope: '*'}, {apiGroups: [apiextensions.k8s.io], apiVersions: ['*'], operations: [DELETE], resources: [customresourcedefinitions], scope: '*'}, {apiGroups: [blocked.example.com], apiVersions: ['*'], operations: [DELETE, CREATE, UPDATE], resources: [operators], scope: '*'}, {apiGroups: [mandatory.example.com], apiVersions: ['*'], operations: [DELETE, CREATE], resources: [operators], scope: '*'}, {apiGroups: [pinned.example.com], apiVersions: ['*'], operations: [DELETE, CREATE, UPDATE], resources: [operators], scope: '*'}, {apiGroups: [stored.example.com], apiVersions: ['*'], operations: [DELETE, CREATE], resources: [operators], scope: '*'}, {apiGroups: [blocked.example.com], apiVersions: ['*'], operations: [CREATE], resources: [things], scope: '*'}]
    sideEffects: None
    timeoutSeconds: 10
  - admissionReviewVersions: [v1]
    clientConfig: {caBundle: CERTIFICATE of a CA, url: https://127.0.0.1:PORT/validate}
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
    clientConfig: {caBundle: CERTIFICATE of a CA, url: https://127.0.0.1:PORT/validate}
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
    clientConfig: {caBundle: CERTIFICATE of a CA, url: https://127.0.0.1:PORT/validate/probe}
    failurePolicy: Fail
    matchPolicy: Equivalent
    name: probe.modwarden.dev
    namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [kcp-system]}]}
    objectSelector: {matchLabels: {modwarden.dev/probe: 84df7c86db090359}}
    rules: [{apiGroups: [operator.kyma-project.io], apiVersions: ['*'], operations: [CREATE], resources: [modulereleasemetas], scope: '*'}]
    sideEffects: None
    timeoutSeconds: 10
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  generation: 1
  labels:
    operator.kyma-project.io/managed-by: kyma
  managedFields:
    - {apiVersion: apiextensions.k8s.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:operator.kyma-project.io/managed-by: {}}}, f:spec: {f:group: {}, f:names: {f:kind: {}, f:plural: {}}, f:scope: {}, f:versions: {}}}, manager: declarative.kyma-project.io/applier, operation: Apply, time: '2026-12-27T12:08:15Z'}
    - {apiVersion: apiextensions.k8s.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:acceptedNames: {f:kind: {}, f:listKind: {}, f:plural: {}, f:singular: {}}, f:conditions: {'k:{"type":"Established"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"NamesAccepted"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}}}, manager: kube-apiserver, operation: Update, subresource: status, time: '2026-12-27T12:08:16Z'}
  name: extras.pinned.example.com
  uid: c6adb03e-2938-44bf-9bcf-4a5a49f22482
spec:
  conversion:
    strategy: None
  group: pinned.example.com
  names:
    kind: Extra
    listKind: ExtraList
    plural: extras
    singular: extra
  scope: Namespaced
  versions:
    - {name: v1, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}, served: true, storage: true}
status:
  acceptedNames:
    kind: Extra
    listKind: ExtraList
    plural: extras
    singular: extra
  conditions:
    - {lastTransitionTime: '2026-12-27T12:08:15Z', message: no conflicts found, reason: NoConflicts, status: 'True', type: NamesAccepted}
    - {lastTransitionTime: '2026-12-27T12:08:15Z', message: the initial names have been accepted, reason: InitialNamesAccepted, status: 'True', type: Established}
  storedVersions:
    - v1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  generation: 1
  labels:
    operator.kyma-project.io/managed-by: kyma
  managedFields:
    - {apiVersion: apiextensions.k8s.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:operator.kyma-project.io/managed-by: {}}}, f:spec: {f:group: {}, f:names: {f:kind: {}, f:plural: {}}, f:scope: {}, f:versions: {}}}, manager: declarative.kyma-project.io/applier, operation: Apply, time: '2026-12-27T12:08:17Z'}
    - {apiVersion: apiextensions.k8s.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:acceptedNames: {f:kind: {}, f:listKind: {}, f:plural: {}, f:singular: {}}, f:conditions: {'k:{"type":"Established"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"NamesAccepted"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}}}, manager: kube-apiserver, operation: Update, subresource: status, time: '2026-12-27T12:08:17Z'}
  name: operators.blocked.example.com
  uid: a296c0b8-9387-4aff-b392-5f4c6b3ccbf0
spec:
  conversion:
    strategy: None
  group: blocked.example.com
  names:
    kind: Operator
    listKind: OperatorList
    plural: operators
    singular: operator
  scope: Namespaced
  versions:
    - {name: v1, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}, served: true, storage: true}
status:
  acceptedNames:
    kind: Operator
    listKind: OperatorList
    plural: operators
    singular: operator
  conditions:
    - {lastTransitionTime: '2026-12-27T12:08:17Z', message: no conflicts found, reason: NoConflicts, status: 'True', type: NamesAccepted}
    - {lastTransitionTime: '2026-12-27T12:08:17Z', message: the initial names have been accepted, reason: InitialNamesAccepted, status: 'True', type: Established}
  storedVersions:
    - v1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  generation: 1
  labels:
    operator.kyma-project.io/managed-by: kyma
  managedFields:
    - {apiVersion: apiextensions.k8s.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:operator.kyma-project.io/managed-by: {}}}, f:spec: {f:group: {}, f:names: {f:kind: {}, f:plural: {}}, f:scope: {}, f:versions: {}}}, manager: declarative.kyma-project.io/applier, operation: Apply, time: '2026-12-27T12:08:12Z'}
    - {apiVersion: apiextensions.k8s.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:acceptedNames: {f:kind: {}, f:listKind: {}, f:plural: {}, f:singular: {}}, f:conditions: {'k:{"type":"Established"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"NamesAccepted"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}}}, manager: kube-apiserver, operation: Update, subresource: status, time: '2026-12-27T12:08:12Z'}
  name: operators.mandatory.example.com
  uid: eb664329-92c5-4fec-85e7-9c7741caad93
spec:
  conversion:
    strategy: None
  group: mandatory.example.com
  names:
    kind: Operator
    listKind: OperatorList
    plural: operators
    singular: operator
  scope: Namespaced
  versions:
    - {name: v1, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}, served: true, storage: true}
status:
  acceptedNames:
    kind: Operator
    listKind: OperatorList
    plural: operators
    singular: operator
  conditions:
    - {lastTransitionTime: '2026-12-27T12:08:12Z', message: no conflicts found, reason: NoConflicts, status: 'True', type: NamesAccepted}
    - {lastTransitionTime: '2026-12-27T12:08:12Z', message: the initial names have been accepted, reason: InitialNamesAccepted, status: 'True', type: Established}
  storedVersions:
    - v1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  generation: 1
  labels:
    operator.kyma-project.io/managed-by: kyma
  managedFields:
    - {apiVersion: apiextensions.k8s.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:operator.kyma-project.io/managed-by: {}}}, f:spec: {f:group: {}, f:names: {f:kind: {}, f:plural: {}}, f:scope: {}, f:versions: {}}}, manager: declarative.kyma-project.io/applier, operation: Apply, time: '2026-12-27T12:08:15Z'}
    - {apiVersion: apiextensions.k8s.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:acceptedNames: {f:kind: {}, f:listKind: {}, f:plural: {}, f:singular: {}}, f:conditions: {'k:{"type":"Established"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"NamesAccepted"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}}}, manager: kube-apiserver, operation: Update, subresource: status, time: '2026-12-27T12:08:16Z'}
  name: operators.pinned.example.com
  uid: 232568d5-734f-4453-9d47-b16248f34548
spec:
  conversion:
    strategy: None
  group: pinned.example.com
  names:
    kind: Operator
    listKind: OperatorList
    plural: operators
    singular: operator
  scope: Namespaced
  versions:
    - {name: v1, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}, served: true, storage: true}
status:
  acceptedNames:
    kind: Operator
    listKind: OperatorList
    plural: operators
    singular: operator
  conditions:
    - {lastTransitionTime: '2026-12-27T12:08:15Z', message: no conflicts found, reason: NoConflicts, status: 'True', type: NamesAccepted}
    - {lastTransitionTime: '2026-12-27T12:08:16Z', message: the initial names have been accepted, reason: InitialNamesAccepted, status: 'True', type: Established}
  storedVersions:
    - v1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  generation: 1
  labels:
    operator.kyma-project.io/managed-by: kyma
  managedFields:
    - {apiVersion: apiextensions.k8s.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:operator.kyma-project.io/managed-by: {}}}, f:spec: {f:group: {}, f:names: {f:kind: {}, f:plural: {}}, f:scope: {}, f:versions: {}}}, manager: declarative.kyma-project.io/applier, operation: Apply, time: '2026-12-27T12:08:13Z'}
    - {apiVersion: apiextensions.k8s.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:acceptedNames: {f:kind: {}, f:listKind: {}, f:plural: {}, f:singular: {}}, f:conditions: {'k:{"type":"Established"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"NamesAccepted"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}}}, manager: kube-apiserver, operation: Update, subresource: status, time: '2026-12-27T12:08:13Z'}
  name: operators.stored.example.com
  uid: 0aff615c-ba5d-4b76-8648-67b53a78793c
spec:
  conversion:
    strategy: None
  group: stored.example.com
  names:
    kind: Operator
    listKind: OperatorList
    plural: operators
    singular: operator
  scope: Namespaced
  versions:
    - {name: v1, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}, served: true, storage: true}
status:
  acceptedNames:
    kind: Operator
    listKind: OperatorList
    plural: operators
    singular: operator
  conditions:
    - {lastTransitionTime: '2026-12-27T12:08:13Z', message: no conflicts found, reason: NoConflicts, status: 'True', type: NamesAccepted}
    - {lastTransitionTime: '2026-12-27T12:08:13Z', message: the initial names have been accepted, reason: InitialNamesAccepted, status: 'True', type: Established}
  storedVersions:
    - v1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  generation: 1
  labels:
    operator.kyma-project.io/managed-by: kyma
  managedFields:
    - {apiVersion: apiextensions.k8s.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:operator.kyma-project.io/managed-by: {}}}, f:spec: {f:group: {}, f:names: {f:kind: {}, f:plural: {}}, f:scope: {}, f:versions: {}}}, manager: declarative.kyma-project.io/applier, operation: Apply, time: '2026-12-27T12:08:17Z'}
    - {apiVersion: apiextensions.k8s.io/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:acceptedNames: {f:kind: {}, f:listKind: {}, f:plural: {}, f:singular: {}}, f:conditions: {'k:{"type":"Established"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"NamesAccepted"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}}}, manager: kube-apiserver, operation: Update, subresource: status, time: '2026-12-27T12:08:17Z'}
  name: things.blocked.example.com
  uid: cc50b8e0-0cd1-47aa-ac2b-35ba2e4e4615
spec:
  conversion:
    strategy: None
  group: blocked.example.com
  names:
    kind: Thing
    listKind: ThingList
    plural: things
    singular: thing
  scope: Namespaced
  versions:
    - {name: v1, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}, served: true, storage: true}
status:
  acceptedNames:
    kind: Thing
    listKind: ThingList
    plural: things
    singular: thing
  conditions:
    - {lastTransitionTime: '2026-12-27T12:08:17Z', message: no conflicts found, reason: NoConflicts, status: 'True', type: NamesAccepted}
    - {lastTransitionTime: '2026-12-27T12:08:17Z', message: the initial names have been accepted, reason: InitialNamesAccepted, status: 'True', type: Established}
  storedVersions:
    - v1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  generation: 1
  labels:
    operator.kyma-project.io/managed-by: kyma
  managedFields:
    - {apiVersion: apps/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:operator.kyma-project.io/managed-by: {}}}, f:spec: {f:selector: {}, f:template: {f:metadata: {f:labels: {f:app: {}}}, f:spec: {f:containers: {'k:{"name":"manager"}': {'.': {}, f:image: {}, f:name: {}}}}}}}, manager: declarative.kyma-project.io/applier, operation: Apply, time: '2026-12-27T12:08:19Z'}
    - {apiVersion: apps/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:availableReplicas: {}, f:conditions: {'.': {}, 'k:{"type":"Available"}': {'.': {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:observedGeneration: {}, f:readyReplicas: {}, f:replicas: {}, f:updatedReplicas: {}}}, manager: sandbox, operation: Update, subresource: status, time: '2026-12-27T12:08:19Z'}
  name: blocked
  namespace: kyma-system
  uid: 556a50d7-6cb9-42e1-a033-1de5fa073f19
spec:
  progressDeadlineSeconds: 600
  replicas: 1
  revisionHistoryLimit: 10
  selector:
    matchLabels: {app: blocked}
  strategy:
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}
    type: RollingUpdate
  template:
    metadata: {labels: {app: blocked}}
    spec: {containers: [{image: example.com/manager:1.0.0, imagePullPolicy: IfNotPresent, name: manager, resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}], dnsPolicy: ClusterFirst, restartPolicy: Always, schedulerName: default-scheduler, securityContext: {}, terminationGracePeriodSeconds: 30}
status:
  availableReplicas: 1
  conditions:
    - {lastTransitionTime: '2026-12-27T12:08:19Z', lastUpdateTime: '2026-12-27T12:08:19Z', message: Reported by the sandbox; no pods run., reason: Sandbox, status: 'True', type: Available}
  observedGeneration: 1
  readyReplicas: 1
  replicas: 1
  updatedReplicas: 1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  generation: 1
  labels:
    operator.kyma-project.io/managed-by: kyma
  managedFields:
    - {apiVersion: apps/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:operator.kyma-project.io/managed-by: {}}}, f:spec: {f:selector: {}, f:template: {f:metadata: {f:labels: {f:app: {}}}, f:spec: {f:containers: {'k:{"name":"manager"}': {'.': {}, f:image: {}, f:name: {}}}}}}}, manager: declarative.kyma-project.io/applier, operation: Apply, time: '2026-12-27T12:08:13Z'}
    - {apiVersion: apps/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:availableReplicas: {}, f:conditions: {'.': {}, 'k:{"type":"Available"}': {'.': {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:observedGeneration: {}, f:readyReplicas: {}, f:replicas: {}, f:updatedReplicas: {}}}, manager: sandbox, operation: Update, subresource: status, time: '2026-12-27T12:08:13Z'}
  name: mandatory
  namespace: kyma-system
  uid: 798ae25c-cd2b-49cb-bbb2-d113353ec681
spec:
  progressDeadlineSeconds: 600
  replicas: 1
  revisionHistoryLimit: 10
  selector:
    matchLabels: {app: mandatory}
  strategy:
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}
    type: RollingUpdate
  template:
    metadata: {labels: {app: mandatory}}
    spec: {containers: [{image: example.com/manager:1.0.0, imagePullPolicy: IfNotPresent, name: manager, resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}], dnsPolicy: ClusterFirst, restartPolicy: Always, schedulerName: default-scheduler, securityContext: {}, terminationGracePeriodSeconds: 30}
status:
  availableReplicas: 1
  conditions:
    - {lastTransitionTime: '2026-12-27T12:08:13Z', lastUpdateTime: '2026-12-27T12:08:13Z', message: Reported by the sandbox; no pods run., reason: Sandbox, status: 'True', type: Available}
  observedGeneration: 1
  readyReplicas: 1
  replicas: 1
  updatedReplicas: 1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  generation: 2
  labels:
    operator.kyma-project.io/managed-by: kyma
  managedFields:
    - {apiVersion: apps/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:operator.kyma-project.io/managed-by: {}}}, f:spec: {f:replicas: {}, f:selector: {}, f:template: {f:metadata: {f:labels: {f:app: {}}}, f:spec: {f:containers: {'k:{"name":"manager"}': {'.': {}, f:image: {}, f:name: {}}}}}}}, manager: declarative.kyma-project.io/applier, operation: Apply, time: '2026-12-27T12:08:24Z'}
    - {apiVersion: apps/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:availableReplicas: {}, f:conditions: {'.': {}, 'k:{"type":"Available"}': {'.': {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:observedGeneration: {}, f:readyReplicas: {}, f:replicas: {}, f:updatedReplicas: {}}}, manager: sandbox, operation: Update, subresource: status, time: '2026-12-27T12:08:24Z'}
  name: pinned
  namespace: kyma-system
  uid: 79fffa9f-97df-416d-b858-b6adbe9818be
spec:
  progressDeadlineSeconds: 600
  replicas: 3
  revisionHistoryLimit: 10
  selector:
    matchLabels: {app: pinned}
  strategy:
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}
    type: RollingUpdate
  template:
    metadata: {labels: {app: pinned}}
    spec: {containers: [{image: example.com/manager:1.0.0, imagePullPolicy: IfNotPresent, name: manager, resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}], dnsPolicy: ClusterFirst, restartPolicy: Always, schedulerName: default-scheduler, securityContext: {}, terminationGracePeriodSeconds: 30}
status:
  availableReplicas: 3
  conditions:
    - {lastTransitionTime: '2026-12-27T12:08:24Z', lastUpdateTime: '2026-12-27T12:08:24Z', message: Reported by the sandbox; no pods run., reason: Sandbox, status: 'True', type: Available}
  observedGeneration: 2
  readyReplicas: 3
  replicas: 3
  updatedReplicas: 3
---
apiVersion: apps/v1
kind: Deployment
metadata:
  generation: 1
  labels:
    operator.kyma-project.io/managed-by: kyma
  managedFields:
    - {apiVersion: apps/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:operator.kyma-project.io/managed-by: {}}}, f:spec: {f:selector: {}, f:template: {f:metadata: {f:labels: {f:app: {}}}, f:spec: {f:containers: {'k:{"name":"manager"}': {'.': {}, f:image: {}, f:name: {}}}}}}}, manager: declarative.kyma-project.io/applier, operation: Apply, time: '2026-12-27T12:08:17Z'}
    - {apiVersion: apps/v1, fieldsType: FieldsV1, fieldsV1: {f:status: {f:availableReplicas: {}, f:conditions: {'.': {}, 'k:{"type":"Available"}': {'.': {}, f:lastTransitionTime: {}, f:lastUpdateTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:observedGeneration: {}, f:readyReplicas: {}, f:replicas: {}, f:updatedReplicas: {}}}, manager: sandbox, operation: Update, subresource: status, time: '2026-12-27T12:08:17Z'}
  name: stored
  namespace: kyma-system
  uid: 8159e2aa-960b-4b43-a5a6-0c0e324df242
spec:
  progressDeadlineSeconds: 600
  replicas: 1
  revisionHistoryLimit: 10
  selector:
    matchLabels: {app: stored}
  strategy:
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}
    type: RollingUpdate
  template:
    metadata: {labels: {app: stored}}
    spec: {containers: [{image: example.com/manager:1.0.0, imagePullPolicy: IfNotPresent, name: manager, resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}], dnsPolicy: ClusterFirst, restartPolicy: Always, schedulerName: default-scheduler, securityContext: {}, terminationGracePeriodSeconds: 30}
status:
  availableReplicas: 1
  conditions:
    - {lastTransitionTime: '2026-12-27T12:08:17Z', lastUpdateTime: '2026-12-27T12:08:17Z', message: Reported by the sandbox; no pods run., reason: Sandbox, status: 'True', type: Available}
  observedGeneration: 1
  readyReplicas: 1
  replicas: 1
  updatedReplicas: 1
---
apiVersion: blocked.example.com/v1
kind: Operator
metadata:
  deletionGracePeriodSeconds: 0
  deletionTimestamp: '2026-12-27T12:08:24Z'
  finalizers:
    - blocked.example.com/manager
  generation: 2
  managedFields:
    - {apiVersion: blocked.example.com/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {'.': {}, v:"blocked.example.com/manager": {}}}, f:spec: {}}, manager: modwarden, operation: Update, time: '2026-12-27T12:08:20Z'}
  name: default
  namespace: kyma-system
  uid: 757de7e0-a670-45f1-adc3-7ce55efb1aad
spec: {}
---
apiVersion: blocked.example.com/v1
kind: Thing
metadata:
  generation: 1
  managedFields:
    - {apiVersion: blocked.example.com/v1, fieldsType: FieldsV1, fieldsV1: {f:spec: {}}, manager: user, operation: Apply, time: '2026-12-27T12:08:22Z'}
  name: orders
  namespace: shop
  uid: 53a636d2-78e1-4930-a1fc-b02919d4711c
spec: {}
---
apiVersion: mandatory.example.com/v1
kind: Operator
metadata:
  generation: 1
  managedFields:
    - {apiVersion: mandatory.example.com/v1, fieldsType: FieldsV1, fieldsV1: {f:spec: {}}, manager: modwarden, operation: Update, time: '2026-12-27T12:08:16Z'}
  name: default
  namespace: kyma-system
  uid: e7fafe97-98f6-466c-8214-96f50c4c1d9d
spec: {}
---
apiVersion: operator.kyma-project.io/v1beta2
kind: Kyma
metadata:
  finalizers:
    - operator.kyma-project.io/Kyma
  generation: 2
  labels:
    operator.kyma-project.io/managed-by: lifecycle-manager
  managedFields:
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:spec: {f:channel: {}, f:modules: {'k:{"name":"pinned"}': {'.': {}, f:name: {}, f:patches: {}, f:version: {}}, 'k:{"name":"stored"}': {'.': {}, f:name: {}}}}}, manager: user, operation: Apply, time: '2026-12-27T12:08:22Z'}
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {'.': {}, v:"operator.kyma-project.io/Kyma": {}}, f:labels: {'.': {}, f:operator.kyma-project.io/managed-by: {}}}}, manager: modwarden, operation: Update, time: '2026-12-27T12:08:10Z'}
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:status: {f:activeChannel: {}, f:conditions: {'.': {}, 'k:{"type":"MandatoryModules"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Modules"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Ready"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:lastOperation: {'.': {}, f:lastUpdateTime: {}, f:operation: {}}, f:modules: {}, f:observedGeneration: {}, f:state: {}}}, manager: modwarden, operation: Update, subresource: status, time: '2026-12-27T12:08:24Z'}
  name: default
  namespace: kcp-system
  uid: 5a7fcf84-5399-4f46-b755-bc1c2157197d
spec:
  channel: regular
  modules:
    - {customResourcePolicy: CreateAndDelete, managed: true, name: pinned, patches: [{patch: '- { op: add, path: /spec/replicas, value: 3 }', target: {kind: Deployment, name: pinned}}], version: 1.0.0}
    - {customResourcePolicy: CreateAndDelete, managed: true, name: stored}
status:
  activeChannel: regular
  conditions:
    - {lastTransitionTime: '2026-12-27T12:08:23Z', message: 'blocked: Operator kyma-system/default waits for 1 Thing (shop/orders). Delete it, or, to keep it, remove the finalizer blocked.example.com/manager and enable the module again.', observedGeneration: 2, reason: Warning, status: 'False', type: Ready}
    - {lastTransitionTime: '2026-12-27T12:08:23Z', message: 'blocked: Operator kyma-system/default waits for 1 Thing (shop/orders). Delete it, or, to keep it, remove the finalizer blocked.example.com/manager and enable the module again.', observedGeneration: 2, reason: Ready, status: 'False', type: Modules}
    - {lastTransitionTime: '2026-12-27T12:08:18Z', message: all modules are ready, observedGeneration: 2, reason: Ready, status: 'True', type: MandatoryModules}
  lastOperation:
    lastUpdateTime: '2026-12-27T12:08:24Z'
    operation: 'blocked: Operator kyma-system/default waits for 1 Thing (shop/orders). Delete it, or, to keep it, remove the finalizer blocked.example.com/manager and enable the module again.'
  modules:
    - {channel: regular, lastReadyVersion: 1.0.0, maintenance: false, manifest: {apiVersion: operator.kyma-project.io/v1beta2, kind: Manifest, metadata: {generation: 2, name: default-pinned-4007066777, namespace: kcp-system}}, message: 'no longer in the manifest: CustomResourceDefinition extras.pinned.example.com is kept, because it holds 1 Extra (shop/legacy).', name: pinned, resource: {apiVersion: pinned.example.com/v1, kind: Operator, metadata: {name: default, namespace: kyma-system}}, state: Ready, template: {apiVersion: operator.kyma-project.io/v1beta2, kind: ModuleTemplate, metadata: {generation: 1, name: pinned-1.0.0, namespace: kcp-system}}, version: 1.0.0}
    - {channel: regular, lastReadyVersion: 1.0.0, maintenance: false, manifest: {apiVersion: operator.kyma-project.io/v1beta2, kind: Manifest, metadata: {generation: 1, name: default-stored-3771802473, namespace: kcp-system}}, name: stored, resource: {apiVersion: stored.example.com/v1, kind: Operator, metadata: {name: default, namespace: kyma-system}}, state: Ready, template: {apiVersion: operator.kyma-project.io/v1beta2, kind: ModuleTemplate, metadata: {generation: 1, name: stored-1.0.0, namespace: kcp-system}}, version: 1.0.0}
    - {channel: regular, lastReadyVersion: 1.0.0, maintenance: false, manifest: {apiVersion: operator.kyma-project.io/v1beta2, kind: Manifest, metadata: {generation: 2, name: default-blocked-911314885, namespace: kcp-system}}, message: 'Operator kyma-system/default waits for 1 Thing (shop/orders). Delete it, or, to keep it, remove the finalizer blocked.example.com/manager and enable the module again.', name: blocked, resource: {apiVersion: blocked.example.com/v1, kind: Operator, metadata: {name: default, namespace: kyma-system}}, state: Deleting, template: {apiVersion: operator.kyma-project.io/v1beta2, kind: ModuleTemplate, metadata: {generation: 1, name: blocked-1.0.0, namespace: kcp-system}}, version: 1.0.0}
  observedGeneration: 2
  state: Warning
---
apiVersion: operator.kyma-project.io/v1beta2
kind: Manifest
metadata:
  annotations:
    poke: '511'
  finalizers:
    - declarative.kyma-project.io/finalizer
  generation: 2
  labels:
    operator.kyma-project.io/channel: regular
    operator.kyma-project.io/kyma-name: default
    operator.kyma-project.io/managed-by: lifecycle-manager
    operator.kyma-project.io/module-name: blocked
  managedFields:
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {'.': {}, v:"declarative.kyma-project.io/finalizer": {}}, f:labels: {'.': {}, f:operator.kyma-project.io/channel: {}, f:operator.kyma-project.io/kyma-name: {}, f:operator.kyma-project.io/managed-by: {}, f:operator.kyma-project.io/module-name: {}}, f:ownerReferences: {'.': {}, 'k:{"uid":"5a7fcf84-5399-4f46-b755-bc1c2157197d"}': {}}}, f:spec: {'.': {}, f:associatedResources: {}, f:customResourcePolicy: {}, f:enabling: {}, f:install: {'.': {}, f:name: {}, f:source: {'.': {}, f:link: {}}}, f:managerFinalizer: {}, f:module: {}, f:remote: {}, f:removing: {}, f:resource: {'.': {}, f:apiVersion: {}, f:kind: {}, f:metadata: {'.': {}, f:name: {}}, f:spec: {}}, f:version: {}}}, manager: modwarden, operation: Update, time: '2026-12-27T12:08:22Z'}
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:status: {'.': {}, f:blockedSince: {}, f:conditions: {'.': {}, 'k:{"type":"Installation"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"ModuleCR"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Ready"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Resources"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:defaultResource: {'.': {}, f:deletedUid: {}, f:enabling: {}, f:group: {}, f:kind: {}, f:name: {}, f:namespace: {}, f:version: {}}, f:dropped: {}, f:installed: {'.': {}, f:associatedResources: {}, f:channel: {}, f:complete: {}, f:digest: {}, f:link: {}, f:managerFinalizer: {}, f:resource: {'.': {}, f:apiVersion: {}, f:kind: {}, f:metadata: {'.': {}, f:name: {}}, f:spec: {}}, f:version: {}}, f:lastOperation: {'.': {}, f:lastUpdateTime: {}, f:operation: {}}, f:lastReadyVersion: {}, f:observedGeneration: {}, f:state: {}, f:synced: {}}}, manager: modwarden, operation: Update, subresource: status, time: '2026-12-27T12:08:24Z'}
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {'.': {}, f:poke: {}}}}, manager: user, operation: Update, time: '2026-12-27T12:08:26Z'}
  name: default-blocked-911314885
  namespace: kcp-system
  ownerReferences:
    - {apiVersion: operator.kyma-project.io/v1beta2, controller: true, kind: Kyma, name: default, uid: 5a7fcf84-5399-4f46-b755-bc1c2157197d}
  uid: 4934315a-7fbc-428c-a7f4-549f0fe60d0c
spec:
  associatedResources:
    - {group: blocked.example.com, kind: Operator, version: v1}
    - {group: blocked.example.com, kind: Thing, version: v1}
  customResourcePolicy: CreateAndDelete
  enabling: 1
  install:
    name: raw-manifest
    source: {link: http://127.0.0.1:PORT/blocked-1.0.0.yaml}
  managerFinalizer: blocked.example.com/manager
  module: blocked
  remote: false
  removing: true
  resource:
    apiVersion: blocked.example.com/v1
    kind: Operator
    metadata: {name: default}
    spec: {}
  version: 1.0.0
status:
  blockedSince: '2026-12-27T12:08:24Z'
  conditions:
    - {lastTransitionTime: '2026-12-27T12:08:24Z', message: 'Operator kyma-system/default waits for 1 Thing (shop/orders). Delete it, or, to keep it, remove the finalizer blocked.example.com/manager and enable the module again.', observedGeneration: 2, reason: RemovalBlocked, status: 'False', type: Ready}
    - {lastTransitionTime: '2026-12-27T12:08:18Z', message: whether the raw manifest has been read and stored, observedGeneration: 2, reason: ResourcesAvailable, status: 'True', type: Resources}
    - {lastTransitionTime: '2026-12-27T12:08:24Z', message: the same as Ready, observedGeneration: 2, reason: Ready, status: 'False', type: Installation}
    - {lastTransitionTime: '2026-12-27T12:08:21Z', message: whether the default CR has been made, observedGeneration: 2, reason: ModuleCRCreated, status: 'True', type: ModuleCR}
  defaultResource:
    deletedUid: 757de7e0-a670-45f1-adc3-7ce55efb1aad
    enabling: 1
    group: blocked.example.com
    kind: Operator
    name: default
    namespace: kyma-system
    version: v1
  dropped: []
  installed:
    associatedResources: [{group: blocked.example.com, kind: Operator, version: v1}, {group: blocked.example.com, kind: Thing, version: v1}]
    channel: regular
    complete: true
    digest: sha256:60a1fbab4790497359cbdc9d8c43627026bbbffbce2b25e037bb4463cbba84ae
    link: http://127.0.0.1:PORT/blocked-1.0.0.yaml
    managerFinalizer: blocked.example.com/manager
    resource: {apiVersion: blocked.example.com/v1, kind: Operator, metadata: {name: default}, spec: {}}
    version: 1.0.0
  lastOperation:
    lastUpdateTime: '2026-12-27T12:08:24Z'
    operation: Operator kyma-system/default waits for 1 Thing (shop/orders). Delete it, or, to keep it, remove the finalizer blocked.example.com/manager and enable the module again.
  lastReadyVersion: 1.0.0
  observedGeneration: 2
  state: Deleting
  synced:
    - {group: apiextensions.k8s.io, kind: CustomResourceDefinition, name: operators.blocked.example.com, namespace: '', version: v1}
    - {group: apps, kind: Deployment, name: blocked, namespace: kyma-system, version: v1}
    - {group: apiextensions.k8s.io, kind: CustomResourceDefinition, name: things.blocked.example.com, namespace: '', version: v1}
---
apiVersion: operator.kyma-project.io/v1beta2
kind: Manifest
metadata:
  annotations:
    poke: '520'
  finalizers:
    - declarative.kyma-project.io/finalizer
  generation: 1
  labels:
    operator.kyma-project.io/kyma-name: default
    operator.kyma-project.io/managed-by: lifecycle-manager
    operator.kyma-project.io/mandatory-module: 'true'
    operator.kyma-project.io/module-name: mandatory
  managedFields:
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {'.': {}, v:"declarative.kyma-project.io/finalizer": {}}, f:labels: {'.': {}, f:operator.kyma-project.io/kyma-name: {}, f:operator.kyma-project.io/managed-by: {}, f:operator.kyma-project.io/mandatory-module: {}, f:operator.kyma-project.io/module-name: {}}, f:ownerReferences: {'.': {}, 'k:{"uid":"5a7fcf84-5399-4f46-b755-bc1c2157197d"}': {}}}, f:spec: {'.': {}, f:associatedResources: {}, f:customResourcePolicy: {}, f:enabling: {}, f:install: {'.': {}, f:name: {}, f:source: {'.': {}, f:link: {}}}, f:mandatory: {}, f:module: {}, f:remote: {}, f:resource: {'.': {}, f:apiVersion: {}, f:kind: {}, f:metadata: {'.': {}, f:name: {}}, f:spec: {}}, f:version: {}}}, manager: modwarden, operation: Update, time: '2026-12-27T12:08:10Z'}
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:status: {'.': {}, f:conditions: {'.': {}, 'k:{"type":"Installation"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"ModuleCR"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Ready"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Resources"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:defaultResource: {'.': {}, f:enabling: {}, f:group: {}, f:kind: {}, f:name: {}, f:namespace: {}, f:version: {}}, f:dropped: {}, f:installed: {'.': {}, f:associatedResources: {}, f:complete: {}, f:digest: {}, f:link: {}, f:resource: {'.': {}, f:apiVersion: {}, f:kind: {}, f:metadata: {'.': {}, f:name: {}}, f:spec: {}}, f:version: {}}, f:lastOperation: {'.': {}, f:lastUpdateTime: {}, f:operation: {}}, f:lastReadyVersion: {}, f:observedGeneration: {}, f:state: {}, f:synced: {}}}, manager: modwarden, operation: Update, subresource: status, time: '2026-12-27T12:08:18Z'}
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {'.': {}, f:poke: {}}}}, manager: user, operation: Update, time: '2026-12-27T12:08:27Z'}
  name: default-mandatory-1174159747
  namespace: kcp-system
  ownerReferences:
    - {apiVersion: operator.kyma-project.io/v1beta2, controller: true, kind: Kyma, name: default, uid: 5a7fcf84-5399-4f46-b755-bc1c2157197d}
  uid: 14744a34-5b11-4e32-af21-2f77bc5adefa
spec:
  associatedResources:
    - {group: mandatory.example.com, kind: Operator, version: v1}
    - {group: mandatory.example.com, kind: Thing, version: v1}
  customResourcePolicy: CreateAndDelete
  enabling: 1
  install:
    name: raw-manifest
    source: {link: http://127.0.0.1:PORT/mandatory-1.0.0.yaml}
  mandatory: true
  module: mandatory
  remote: false
  resource:
    apiVersion: mandatory.example.com/v1
    kind: Operator
    metadata: {name: default}
    spec: {}
  version: 1.0.0
status:
  conditions:
    - {lastTransitionTime: '2026-12-27T12:08:18Z', message: '', observedGeneration: 1, reason: Ready, status: 'True', type: Ready}
    - {lastTransitionTime: '2026-12-27T12:08:18Z', message: whether the raw manifest has been read and stored, observedGeneration: 1, reason: ResourcesAvailable, status: 'True', type: Resources}
    - {lastTransitionTime: '2026-12-27T12:08:18Z', message: the same as Ready, observedGeneration: 1, reason: Ready, status: 'True', type: Installation}
    - {lastTransitionTime: '2026-12-27T12:08:18Z', message: whether the default CR has been made, observedGeneration: 1, reason: ModuleCRCreated, status: 'True', type: ModuleCR}
  defaultResource:
    enabling: 1
    group: mandatory.example.com
    kind: Operator
    name: default
    namespace: kyma-system
    version: v1
  dropped: []
  installed:
    associatedResources: [{group: mandatory.example.com, kind: Operator, version: v1}, {group: mandatory.example.com, kind: Thing, version: v1}]
    complete: true
    digest: sha256:dfb5890160bfafb5e7020d2919e531e432596c590daeba8e5e6989eec96d30d3
    link: http://127.0.0.1:PORT/mandatory-1.0.0.yaml
    resource: {apiVersion: mandatory.example.com/v1, kind: Operator, metadata: {name: default}, spec: {}}
    version: 1.0.0
  lastOperation:
    lastUpdateTime: '2026-12-27T12:08:18Z'
    operation: installation is ready
  lastReadyVersion: 1.0.0
  observedGeneration: 1
  state: Ready
  synced:
    - {group: apiextensions.k8s.io, kind: CustomResourceDefinition, name: operators.mandatory.example.com, namespace: '', version: v1}
    - {group: apps, kind: Deployment, name: mandatory, namespace: kyma-system, version: v1}
---
apiVersion: operator.kyma-project.io/v1beta2
kind: Manifest
metadata:
  annotations:
    poke: '501'
  finalizers:
    - declarative.kyma-project.io/finalizer
  generation: 2
  labels:
    operator.kyma-project.io/channel: regular
    operator.kyma-project.io/kyma-name: default
    operator.kyma-project.io/managed-by: lifecycle-manager
    operator.kyma-project.io/module-name: pinned
  managedFields:
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {'.': {}, v:"declarative.kyma-project.io/finalizer": {}}, f:labels: {'.': {}, f:operator.kyma-project.io/channel: {}, f:operator.kyma-project.io/kyma-name: {}, f:operator.kyma-project.io/managed-by: {}, f:operator.kyma-project.io/module-name: {}}, f:ownerReferences: {'.': {}, 'k:{"uid":"5a7fcf84-5399-4f46-b755-bc1c2157197d"}': {}}}, f:spec: {'.': {}, f:associatedResources: {}, f:customResourcePolicy: {}, f:enabling: {}, f:install: {'.': {}, f:name: {}, f:source: {'.': {}, f:link: {}}}, f:managerFinalizer: {}, f:module: {}, f:patches: {}, f:pinned: {}, f:remote: {}, f:resource: {'.': {}, f:apiVersion: {}, f:kind: {}, f:metadata: {'.': {}, f:name: {}}, f:spec: {}}, f:version: {}}}, manager: modwarden, operation: Update, time: '2026-12-27T12:08:22Z'}
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:status: {'.': {}, f:conditions: {'.': {}, 'k:{"type":"Installation"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"ModuleCR"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Ready"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Resources"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:defaultResource: {'.': {}, f:enabling: {}, f:group: {}, f:kind: {}, f:name: {}, f:namespace: {}, f:version: {}}, f:dropped: {}, f:installed: {'.': {}, f:associatedResources: {}, f:channel: {}, f:complete: {}, f:digest: {}, f:link: {}, f:managerFinalizer: {}, f:patches: {}, f:resource: {'.': {}, f:apiVersion: {}, f:kind: {}, f:metadata: {'.': {}, f:name: {}}, f:spec: {}}, f:version: {}}, f:lastOperation: {'.': {}, f:lastUpdateTime: {}, f:operation: {}}, f:lastReadyPatches: {}, f:lastReadyVersion: {}, f:observedGeneration: {}, f:state: {}, f:synced: {}}}, manager: modwarden, operation: Update, subresource: status, time: '2026-12-27T12:08:24Z'}
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {'.': {}, f:poke: {}}}}, manager: user, operation: Update, time: '2026-12-27T12:08:26Z'}
  name: default-pinned-4007066777
  namespace: kcp-system
  ownerReferences:
    - {apiVersion: operator.kyma-project.io/v1beta2, controller: true, kind: Kyma, name: default, uid: 5a7fcf84-5399-4f46-b755-bc1c2157197d}
  uid: ec5422f4-ebf3-4008-982b-ed31deda4226
spec:
  associatedResources:
    - {group: pinned.example.com, kind: Operator, version: v1}
    - {group: pinned.example.com, kind: Thing, version: v1}
  customResourcePolicy: CreateAndDelete
  enabling: 1
  install:
    name: raw-manifest
    source: {link: http://127.0.0.1:PORT/pinned-1.0.0.yaml}
  managerFinalizer: pinned.example.com/manager
  module: pinned
  patches:
    - {patch: '- { op: add, path: /spec/replicas, value: 3 }', target: {kind: Deployment, name: pinned}}
  pinned: 1.0.0
  remote: false
  resource:
    apiVersion: pinned.example.com/v1
    kind: Operator
    metadata: {name: default}
    spec: {}
  version: 1.0.0
status:
  conditions:
    - {lastTransitionTime: '2026-12-27T12:08:24Z', message: 'no longer in the manifest: CustomResourceDefinition extras.pinned.example.com is kept, because it holds 1 Extra (shop/legacy).', observedGeneration: 2, reason: Ready, status: 'True', type: Ready}
    - {lastTransitionTime: '2026-12-27T12:08:17Z', message: whether the raw manifest has been read and stored, observedGeneration: 2, reason: ResourcesAvailable, status: 'True', type: Resources}
    - {lastTransitionTime: '2026-12-27T12:08:24Z', message: the same as Ready, observedGeneration: 2, reason: Ready, status: 'True', type: Installation}
    - {lastTransitionTime: '2026-12-27T12:08:21Z', message: whether the default CR has been made, observedGeneration: 2, reason: ModuleCRCreated, status: 'True', type: ModuleCR}
  defaultResource:
    enabling: 1
    group: pinned.example.com
    kind: Operator
    name: default
    namespace: kyma-system
    version: v1
  dropped:
    - {group: apiextensions.k8s.io, kind: CustomResourceDefinition, name: extras.pinned.example.com, namespace: '', version: v1}
  installed:
    associatedResources: [{group: pinned.example.com, kind: Operator, version: v1}, {group: pinned.example.com, kind: Thing, version: v1}]
    channel: regular
    complete: true
    digest: sha256:03f0a8337fcd21233554afc31e40af54a52b25874c614c34ac95315e0bd5e5c8
    link: http://127.0.0.1:PORT/pinned-1.0.0.yaml
    managerFinalizer: pinned.example.com/manager
    patches: [{patch: '- { op: add, path: /spec/replicas, value: 3 }', target: {kind: Deployment, name: pinned}}]
    resource: {apiVersion: pinned.example.com/v1, kind: Operator, metadata: {name: default}, spec: {}}
    version: 1.0.0
  lastOperation:
    lastUpdateTime: '2026-12-27T12:08:24Z'
    operation: 'no longer in the manifest: CustomResourceDefinition extras.pinned.example.com is kept, because it holds 1 Extra (shop/legacy).'
  lastReadyPatches:
    - {patch: '- { op: add, path: /spec/replicas, value: 3 }', target: {kind: Deployment, name: pinned}}
  lastReadyVersion: 1.0.0
  observedGeneration: 2
  state: Ready
  synced:
    - {group: apiextensions.k8s.io, kind: CustomResourceDefinition, name: operators.pinned.example.com, namespace: '', version: v1}
    - {group: apps, kind: Deployment, name: pinned, namespace: kyma-system, version: v1}
    - {group: '', kind: ConfigMap, name: settings, namespace: kyma-system, version: v1}
    - {group: rbac.authorization.k8s.io, kind: ClusterRole, name: pinned, namespace: '', version: v1}
    - {group: apiextensions.k8s.io, kind: CustomResourceDefinition, name: extras.pinned.example.com, namespace: '', version: v1}
---
apiVersion: operator.kyma-project.io/v1beta2
kind: Manifest
metadata:
  annotations:
    poke: '515'
  finalizers:
    - declarative.kyma-project.io/finalizer
  generation: 1
  labels:
    operator.kyma-project.io/channel: regular
    operator.kyma-project.io/kyma-name: default
    operator.kyma-project.io/managed-by: lifecycle-manager
    operator.kyma-project.io/module-name: stored
  managedFields:
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {'.': {}, v:"declarative.kyma-project.io/finalizer": {}}, f:labels: {'.': {}, f:operator.kyma-project.io/channel: {}, f:operator.kyma-project.io/kyma-name: {}, f:operator.kyma-project.io/managed-by: {}, f:operator.kyma-project.io/module-name: {}}, f:ownerReferences: {'.': {}, 'k:{"uid":"5a7fcf84-5399-4f46-b755-bc1c2157197d"}': {}}}, f:spec: {'.': {}, f:associatedResources: {}, f:customResourcePolicy: {}, f:enabling: {}, f:install: {'.': {}, f:name: {}, f:source: {'.': {}, f:link: {}}}, f:module: {}, f:remote: {}, f:resource: {'.': {}, f:apiVersion: {}, f:kind: {}, f:metadata: {'.': {}, f:name: {}}, f:spec: {}}, f:version: {}}}, manager: modwarden, operation: Update, time: '2026-12-27T12:08:10Z'}
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:status: {'.': {}, f:conditions: {'.': {}, 'k:{"type":"Installation"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"ModuleCR"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Ready"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {}}, 'k:{"type":"Resources"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:defaultResource: {'.': {}, f:enabling: {}, f:group: {}, f:kind: {}, f:name: {}, f:namespace: {}, f:version: {}}, f:dropped: {}, f:installed: {'.': {}, f:associatedResources: {}, f:channel: {}, f:complete: {}, f:digest: {}, f:link: {}, f:resource: {'.': {}, f:apiVersion: {}, f:kind: {}, f:metadata: {'.': {}, f:name: {}}, f:spec: {}}, f:version: {}}, f:lastOperation: {'.': {}, f:lastUpdateTime: {}, f:operation: {}}, f:lastReadyVersion: {}, f:observedGeneration: {}, f:state: {}, f:synced: {}}}, manager: modwarden, operation: Update, subresource: status, time: '2026-12-27T12:08:19Z'}
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {'.': {}, f:poke: {}}}}, manager: user, operation: Update, time: '2026-12-27T12:08:26Z'}
  name: default-stored-3771802473
  namespace: kcp-system
  ownerReferences:
    - {apiVersion: operator.kyma-project.io/v1beta2, controller: true, kind: Kyma, name: default, uid: 5a7fcf84-5399-4f46-b755-bc1c2157197d}
  uid: 02d0fb2d-a20e-4329-a731-9237f04f75e0
spec:
  associatedResources:
    - {group: stored.example.com, kind: Operator, version: v1}
    - {group: stored.example.com, kind: Thing, version: v1}
  customResourcePolicy: CreateAndDelete
  enabling: 1
  install:
    name: raw-manifest
    source: {link: http://127.0.0.1:PORT/stored-1.0.0.yaml}
  module: stored
  remote: false
  resource:
    apiVersion: stored.example.com/v1
    kind: Operator
    metadata: {name: default}
    spec: {}
  version: 1.0.0
status:
  conditions:
    - {lastTransitionTime: '2026-12-27T12:08:19Z', message: '', observedGeneration: 1, reason: Ready, status: 'True', type: Ready}
    - {lastTransitionTime: '2026-12-27T12:08:14Z', message: whether the raw manifest has been read and stored, observedGeneration: 1, reason: ResourcesAvailable, status: 'True', type: Resources}
    - {lastTransitionTime: '2026-12-27T12:08:19Z', message: the same as Ready, observedGeneration: 1, reason: Ready, status: 'True', type: Installation}
    - {lastTransitionTime: '2026-12-27T12:08:19Z', message: whether the default CR has been made, observedGeneration: 1, reason: ModuleCRCreated, status: 'True', type: ModuleCR}
  defaultResource:
    enabling: 1
    group: stored.example.com
    kind: Operator
    name: default
    namespace: kyma-system
    version: v1
  dropped: []
  installed:
    associatedResources: [{group: stored.example.com, kind: Operator, version: v1}, {group: stored.example.com, kind: Thing, version: v1}]
    channel: regular
    complete: true
    digest: sha256:c29de2ea023db854c9d9393391b00210ea23e82b42e16e1a083a0b12df446ae9
    link: http://127.0.0.1:PORT/stored-1.0.0.yaml
    resource: {apiVersion: stored.example.com/v1, kind: Operator, metadata: {name: default}, spec: {}}
    version: 1.0.0
  lastOperation:
    lastUpdateTime: '2026-12-27T12:08:19Z'
    operation: installation is ready
  lastReadyVersion: 1.0.0
  observedGeneration: 1
  state: Ready
  synced:
    - {group: apiextensions.k8s.io, kind: CustomResourceDefinition, name: operators.stored.example.com, namespace: '', version: v1}
    - {group: apps, kind: Deployment, name: stored, namespace: kyma-system, version: v1}
    - {group: '', kind: ServiceAccount, name: stored, namespace: kyma-system, version: v1}
---
apiVersion: operator.kyma-project.io/v1alpha1
kind: ModuleConfig
metadata:
  generation: 2
  labels:
    modwarden.dev/default-cr: 'true'
    operator.kyma-project.io/kyma-name: default
    operator.kyma-project.io/module-name: blocked
  managedFields:
    - {apiVersion: operator.kyma-project.io/v1alpha1, fieldsType: FieldsV1, fieldsV1: {f:status: {'.': {}, f:conditions: {'.': {}, 'k:{"type":"ModuleConfig"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:lastOperation: {'.': {}, f:lastUpdateTime: {}, f:operation: {}}, f:state: {}}}, manager: modwarden, operation: Update, subresource: status, time: '2026-12-27T12:08:21Z'}
    - {apiVersion: operator.kyma-project.io/v1alpha1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {'.': {}, f:modwarden.dev/default-cr: {}, f:operator.kyma-project.io/kyma-name: {}, f:operator.kyma-project.io/module-name: {}}, f:ownerReferences: {'.': {}, 'k:{"uid":"4934315a-7fbc-428c-a7f4-549f0fe60d0c"}': {}}}, f:spec: {'.': {}, f:kyma: {}, f:module: {}, f:resource: {}}}, manager: modwarden, operation: Update, time: '2026-12-27T12:08:24Z'}
  name: default.blocked
  namespace: kcp-system
  ownerReferences:
    - {apiVersion: operator.kyma-project.io/v1beta2, controller: true, kind: Manifest, name: default-blocked-911314885, uid: 4934315a-7fbc-428c-a7f4-549f0fe60d0c}
  uid: 19816a9a-2830-4c85-a7dc-f1376791304e
spec:
  kyma: default
  module: blocked
  resource: |
    apiVersion: blocked.example.com/v1
    kind: Operator
    metadata:
      creationTimestamp: "2026-12-27T12:08:20Z"
      deletionGracePeriodSeconds: 0
      deletionTimestamp: "2026-12-27T12:08:24Z"
      finalizers:
        - blocked.example.com/manager
      generation: 2
      name: default
      namespace: kyma-system
      resourceVersion: "448"
      uid: 757de7e0-a670-45f1-adc3-7ce55efb1aad
    spec: {}
status:
  conditions:
    - {lastTransitionTime: '2026-12-27T12:08:21Z', message: it is a copy of the module CR as that is now, reason: Synced, status: 'True', type: ModuleConfig}
  lastOperation:
    lastUpdateTime: '2026-12-27T12:08:21Z'
    operation: it is a copy of the module CR as that is now
  state: Ready
---
apiVersion: operator.kyma-project.io/v1alpha1
kind: ModuleConfig
metadata:
  generation: 1
  labels:
    modwarden.dev/default-cr: 'true'
    operator.kyma-project.io/kyma-name: default
    operator.kyma-project.io/module-name: mandatory
  managedFields:
    - {apiVersion: operator.kyma-project.io/v1alpha1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {'.': {}, f:modwarden.dev/default-cr: {}, f:operator.kyma-project.io/kyma-name: {}, f:operator.kyma-project.io/module-name: {}}, f:ownerReferences: {'.': {}, 'k:{"uid":"14744a34-5b11-4e32-af21-2f77bc5adefa"}': {}}}, f:spec: {'.': {}, f:kyma: {}, f:module: {}, f:resource: {}}}, manager: modwarden, operation: Update, time: '2026-12-27T12:08:18Z'}
    - {apiVersion: operator.kyma-project.io/v1alpha1, fieldsType: FieldsV1, fieldsV1: {f:status: {'.': {}, f:conditions: {'.': {}, 'k:{"type":"ModuleConfig"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:lastOperation: {'.': {}, f:lastUpdateTime: {}, f:operation: {}}, f:state: {}}}, manager: modwarden, operation: Update, subresource: status, time: '2026-12-27T12:08:18Z'}
  name: default.mandatory
  namespace: kcp-system
  ownerReferences:
    - {apiVersion: operator.kyma-project.io/v1beta2, controller: true, kind: Manifest, name: default-mandatory-1174159747, uid: 14744a34-5b11-4e32-af21-2f77bc5adefa}
  uid: b4c9e192-6062-4a81-80f3-6f604795b75b
spec:
  kyma: default
  module: mandatory
  resource: |
    apiVersion: mandatory.example.com/v1
    kind: Operator
    metadata:
      creationTimestamp: "2026-12-27T12:08:16Z"
      generation: 1
      name: default
      namespace: kyma-system
      resourceVersion: "363"
      uid: e7fafe97-98f6-466c-8214-96f50c4c1d9d
    spec: {}
status:
  conditions:
    - {lastTransitionTime: '2026-12-27T12:08:18Z', message: it is a copy of the module CR as that is now, reason: Synced, status: 'True', type: ModuleConfig}
  lastOperation:
    lastUpdateTime: '2026-12-27T12:08:18Z'
    operation: it is a copy of the module CR as that is now
  state: Ready
---
apiVersion: operator.kyma-project.io/v1alpha1
kind: ModuleConfig
metadata:
  generation: 2
  labels:
    modwarden.dev/default-cr: 'true'
    operator.kyma-project.io/kyma-name: default
    operator.kyma-project.io/module-name: pinned
  managedFields:
    - {apiVersion: operator.kyma-project.io/v1alpha1, fieldsType: FieldsV1, fieldsV1: {f:status: {'.': {}, f:conditions: {'.': {}, 'k:{"type":"ModuleConfig"}': {'.': {}, f:lastTransitionTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {}}}, f:lastOperation: {'.': {}, f:lastUpdateTime: {}, f:operation: {}}, f:state: {}}}, manager: modwarden, operation: Update, subresource: status, time: '2026-12-27T12:08:20Z'}
    - {apiVersion: operator.kyma-project.io/v1alpha1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {'.': {}, f:modwarden.dev/default-cr: {}, f:operator.kyma-project.io/kyma-name: {}, f:operator.kyma-project.io/module-name: {}}, f:ownerReferences: {'.': {}, 'k:{"uid":"ec5422f4-ebf3-4008-982b-ed31deda4226"}': {}}}, f:spec: {'.': {}, f:kyma: {}, f:module: {}, f:resource: {}}}, manager: modwarden, operation: Update, time: '2026-12-27T12:08:22Z'}
  name: default.pinned
  namespace: kcp-system
  ownerReferences:
    - {apiVersion: operator.kyma-project.io/v1beta2, controller: true, kind: Manifest, name: default-pinned-4007066777, uid: ec5422f4-ebf3-4008-982b-ed31deda4226}
  uid: b601f89d-b16a-430d-99f8-fcf8f60cade9
spec:
  kyma: default
  module: pinned
  resource: |
    apiVersion: pinned.example.com/v1
    kind: Operator
    metadata:
      creationTimestamp: "2026-12-27T12:08:19Z"
      finalizers:
        - pinned.example.com/manager
      generation: 2
      name: default
      namespace: kyma-system
      resourceVersion: "433"
      uid: ab3fbc20-f240-4487-812c-219d0530569d
    spec:
      retentionDays: 30
status:
  conditions:
    - {lastTransitionTime: '2026-12-27T12:08:20Z', message: it is a copy of the module CR as that is now, reason: Synced, status: 'True', type: ModuleConfig}
  lastOperation:
    lastUpdateTime: '2026-12-27T12:08:20Z'
    operation: it is a copy of the module CR as that is now
  state: Ready
---
apiVersion: operator.kyma-project.io/v1beta2
kind: ModuleReleaseMeta
metadata:
  generation: 1
  managedFields:
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:spec: {f:channels: {'k:{"channel":"regular"}': {'.': {}, f:channel: {}, f:version: {}}}, f:moduleName: {}}}, manager: user, operation: Apply, time: '2026-12-27T12:08:10Z'}
  name: blocked
  namespace: kcp-system
  uid: 2abd25dd-cd35-4c41-8417-c1764ec72bb9
spec:
  beta: false
  channels:
    - {channel: regular, version: 1.0.0}
  internal: false
  moduleName: blocked
---
apiVersion: operator.kyma-project.io/v1beta2
kind: ModuleReleaseMeta
metadata:
  finalizers:
    - operator.kyma-project.io/mandatory-module
  generation: 1
  managedFields:
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:spec: {f:mandatory: {f:version: {}}, f:moduleName: {}}}, manager: user, operation: Apply, time: '2026-12-27T12:08:10Z'}
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {'.': {}, v:"operator.kyma-project.io/mandatory-module": {}}}}, manager: modwarden, operation: Update, time: '2026-12-27T12:08:10Z'}
  name: mandatory
  namespace: kcp-system
  uid: dd9019a5-de66-46fd-b398-8a3ed70d3d69
spec:
  beta: false
  internal: false
  mandatory:
    version: 1.0.0
  moduleName: mandatory
---
apiVersion: operator.kyma-project.io/v1beta2
kind: ModuleReleaseMeta
metadata:
  generation: 3
  managedFields:
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:spec: {f:channels: {'k:{"channel":"regular"}': {'.': {}, f:channel: {}, f:version: {}}}, f:moduleName: {}}}, manager: user, operation: Apply, time: '2026-12-27T12:08:09Z'}
  name: pinned
  namespace: kcp-system
  uid: 266d50ad-ca78-4239-ad2a-89668c69f787
spec:
  beta: false
  channels:
    - {channel: regular, version: 2.0.0}
  internal: false
  moduleName: pinned
---
apiVersion: operator.kyma-project.io/v1beta2
kind: ModuleReleaseMeta
metadata:
  generation: 1
  managedFields:
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:spec: {f:channels: {'k:{"channel":"regular"}': {'.': {}, f:channel: {}, f:version: {}}}, f:moduleName: {}}}, manager: user, operation: Apply, time: '2026-12-27T12:08:10Z'}
  name: stored
  namespace: kcp-system
  uid: 1247d0dd-889e-47bc-8f16-3aee6cc2a4cb
spec:
  beta: false
  channels:
    - {channel: regular, version: 1.0.0}
  internal: false
  moduleName: stored
---
apiVersion: operator.kyma-project.io/v1beta2
kind: ModuleTemplate
metadata:
  annotations:
    modwarden.dev/manager-finalizer: blocked.example.com/manager
  generation: 1
  managedFields:
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:modwarden.dev/manager-finalizer: {}}}, f:spec: {f:associatedResources: {}, f:data: {f:apiVersion: {}, f:kind: {}, f:metadata: {f:name: {}}, f:spec: {}}, f:moduleName: {}, f:resources: {'k:{"name":"rawManifest"}': {'.': {}, f:link: {}, f:name: {}}}, f:version: {}}}, manager: user, operation: Apply, time: '2026-12-27T12:08:10Z'}
  name: blocked-1.0.0
  namespace: kcp-system
  uid: 29c486e9-7856-4ba2-9f42-3d15e753fa62
spec:
  associatedResources:
    - {group: blocked.example.com, kind: Operator, version: v1}
    - {group: blocked.example.com, kind: Thing, version: v1}
  data:
    apiVersion: blocked.example.com/v1
    kind: Operator
    metadata: {name: default}
    spec: {}
  moduleName: blocked
  resources:
    - {link: http://127.0.0.1:PORT/blocked-1.0.0.yaml, name: rawManifest}
  version: 1.0.0
---
apiVersion: operator.kyma-project.io/v1beta2
kind: ModuleTemplate
metadata:
  generation: 1
  managedFields:
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {}}, f:spec: {f:associatedResources: {}, f:data: {f:apiVersion: {}, f:kind: {}, f:metadata: {f:name: {}}, f:spec: {}}, f:moduleName: {}, f:resources: {'k:{"name":"rawManifest"}': {'.': {}, f:link: {}, f:name: {}}}, f:version: {}}}, manager: user, operation: Apply, time: '2026-12-27T12:08:10Z'}
  name: mandatory-1.0.0
  namespace: kcp-system
  uid: 4fbbe214-dbba-422d-a2f9-c8e0b14e105d
spec:
  associatedResources:
    - {group: mandatory.example.com, kind: Operator, version: v1}
    - {group: mandatory.example.com, kind: Thing, version: v1}
  data:
    apiVersion: mandatory.example.com/v1
    kind: Operator
    metadata: {name: default}
    spec: {}
  moduleName: mandatory
  resources:
    - {link: http://127.0.0.1:PORT/mandatory-1.0.0.yaml, name: rawManifest}
  version: 1.0.0
---
apiVersion: operator.kyma-project.io/v1beta2
kind: ModuleTemplate
metadata:
  annotations:
    modwarden.dev/manager-finalizer: pinned.example.com/manager
  generation: 1
  managedFields:
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:modwarden.dev/manager-finalizer: {}}}, f:spec: {f:associatedResources: {}, f:data: {f:apiVersion: {}, f:kind: {}, f:metadata: {f:name: {}}, f:spec: {}}, f:moduleName: {}, f:resources: {'k:{"name":"rawManifest"}': {'.': {}, f:link: {}, f:name: {}}}, f:version: {}}}, manager: user, operation: Apply, time: '2026-12-27T12:08:09Z'}
  name: pinned-0.9.0
  namespace: kcp-system
  uid: 4d462156-32d5-4af6-89c3-107b721b6efc
spec:
  associatedResources:
    - {group: pinned.example.com, kind: Operator, version: v1}
    - {group: pinned.example.com, kind: Thing, version: v1}
  data:
    apiVersion: pinned.example.com/v1
    kind: Operator
    metadata: {name: default}
    spec: {}
  moduleName: pinned
  resources:
    - {link: http://127.0.0.1:PORT/pinned-0.9.0.yaml, name: rawManifest}
  version: 0.9.0
---
apiVersion: operator.kyma-project.io/v1beta2
kind: ModuleTemplate
metadata:
  annotations:
    modwarden.dev/manager-finalizer: pinned.example.com/manager
  generation: 1
  managedFields:
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:modwarden.dev/manager-finalizer: {}}}, f:spec: {f:associatedResources: {}, f:data: {f:apiVersion: {}, f:kind: {}, f:metadata: {f:name: {}}, f:spec: {}}, f:moduleName: {}, f:resources: {'k:{"name":"rawManifest"}': {'.': {}, f:link: {}, f:name: {}}}, f:version: {}}}, manager: user, operation: Apply, time: '2026-12-27T12:08:09Z'}
  name: pinned-1.0.0
  namespace: kcp-system
  uid: f4f1bbbb-892c-4e6d-a47b-e2d827369a72
spec:
  associatedResources:
    - {group: pinned.example.com, kind: Operator, version: v1}
    - {group: pinned.example.com, kind: Thing, version: v1}
  data:
    apiVersion: pinned.example.com/v1
    kind: Operator
    metadata: {name: default}
    spec: {}
  moduleName: pinned
  resources:
    - {link: http://127.0.0.1:PORT/pinned-1.0.0.yaml, name: rawManifest}
  version: 1.0.0
---
apiVersion: operator.kyma-project.io/v1beta2
kind: ModuleTemplate
metadata:
  annotations:
    modwarden.dev/manager-finalizer: pinned.example.com/manager
  generation: 1
  managedFields:
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {f:modwarden.dev/manager-finalizer: {}}}, f:spec: {f:associatedResources: {}, f:data: {f:apiVersion: {}, f:kind: {}, f:metadata: {f:name: {}}, f:spec: {}}, f:moduleName: {}, f:resources: {'k:{"name":"rawManifest"}': {'.': {}, f:link: {}, f:name: {}}}, f:version: {}}}, manager: user, operation: Apply, time: '2026-12-27T12:08:09Z'}
  name: pinned-2.0.0
  namespace: kcp-system
  uid: aa9e2e72-90fa-4a2f-8260-8ca65d8aa0e2
spec:
  associatedResources:
    - {group: pinned.example.com, kind: Operator, version: v1}
    - {group: pinned.example.com, kind: Thing, version: v1}
  data:
    apiVersion: pinned.example.com/v1
    kind: Operator
    metadata: {name: default}
    spec: {}
  moduleName: pinned
  resources:
    - {link: http://127.0.0.1:PORT/pinned-2.0.0.yaml, name: rawManifest}
  version: 2.0.0
---
apiVersion: operator.kyma-project.io/v1beta2
kind: ModuleTemplate
metadata:
  generation: 1
  managedFields:
    - {apiVersion: operator.kyma-project.io/v1beta2, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:annotations: {}}, f:spec: {f:associatedResources: {}, f:data: {f:apiVersion: {}, f:kind: {}, f:metadata: {f:name: {}}, f:spec: {}}, f:moduleName: {}, f:resources: {'k:{"name":"rawManifest"}': {'.': {}, f:link: {}, f:name: {}}}, f:version: {}}}, manager: user, operation: Apply, time: '2026-12-27T12:08:10Z'}
  name: stored-1.0.0
  namespace: kcp-system
  uid: aede65e2-9b3f-4f6a-a0cb-bcb866745d39
spec:
  associatedResources:
    - {group: stored.example.com, kind: Operator, version: v1}
    - {group: stored.example.com, kind: Thing, version: v1}
  data:
    apiVersion: stored.example.com/v1
    kind: Operator
    metadata: {name: default}
    spec: {}
  moduleName: stored
  resources:
    - {link: http://127.0.0.1:PORT/stored-1.0.0.yaml, name: rawManifest}
  version: 1.0.0
---
apiVersion: pinned.example.com/v1
kind: Extra
metadata:
  generation: 1
  managedFields:
    - {apiVersion: pinned.example.com/v1, fieldsType: FieldsV1, fieldsV1: {f:spec: {}}, manager: user, operation: Apply, time: '2026-12-27T12:08:22Z'}
  name: legacy
  namespace: shop
  uid: d52118a5-2901-4c59-8138-4157c7dfd31d
spec: {}
---
apiVersion: pinned.example.com/v1
kind: Operator
metadata:
  finalizers:
    - pinned.example.com/manager
  generation: 2
  managedFields:
    - {apiVersion: pinned.example.com/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:finalizers: {'.': {}, v:"pinned.example.com/manager": {}}}, f:spec: {}}, manager: modwarden, operation: Update, time: '2026-12-27T12:08:19Z'}
    - {apiVersion: pinned.example.com/v1, fieldsType: FieldsV1, fieldsV1: {f:spec: {f:retentionDays: {}}}, manager: user, operation: Update, time: '2026-12-27T12:08:22Z'}
  name: default
  namespace: kyma-system
  uid: ab3fbc20-f240-4487-812c-219d0530569d
spec:
  retentionDays: 30
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    operator.kyma-project.io/managed-by: kyma
  managedFields:
    - {apiVersion: rbac.authorization.k8s.io/v1, fieldsType: FieldsV1, fieldsV1: {f:metadata: {f:labels: {f:operator.kyma-project.io/managed-by: {}}}, f:rules: {}}, manager: declarative.kyma-project.io/applier, operation: Apply, time: '2026-12-27T12:08:24Z'}
  name: pinned
  uid: f695a042-d05c-47d8-94d1-4d1a98fe0769
rules: null
