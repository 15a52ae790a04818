# Written by test/released/record.ts. Do not edit.
kymas.operator.kyma-project.io: {kind: Kyma, listKind: KymaList, plural: kymas, singular: kyma, scope: Namespaced}
kymas.operator.kyma-project.io v1beta2: {served: true, subresources: [status]}
Kyma/v1beta2 column State: {type: string, jsonPath: .status.state, priority: 0}
Kyma/v1beta2 column Channel: {type: string, jsonPath: .spec.channel, priority: 0}
Kyma/v1beta2 column Message: {type: string, jsonPath: .status.lastOperation.operation, priority: 1}
Kyma/v1beta2 column Age: {type: date, jsonPath: .metadata.creationTimestamp, priority: 0}
Kyma/v1beta2: {type: object}
Kyma/v1beta2.apiVersion: {type: string}
Kyma/v1beta2.kind: {type: string}
Kyma/v1beta2.metadata: {type: object}
Kyma/v1beta2.spec: {type: object, required: [channel]}
Kyma/v1beta2.spec.channel: {type: string}
Kyma/v1beta2.spec.modules: {type: array, listKeys: name}
Kyma/v1beta2.spec.modules[]: {type: object, required: [name]}
Kyma/v1beta2.spec.modules[].name: {type: string}
Kyma/v1beta2.spec.modules[].channel: {type: string}
Kyma/v1beta2.spec.modules[].version: {type: string}
Kyma/v1beta2.spec.modules[].patches: {type: array}
Kyma/v1beta2.spec.modules[].patches[]: {type: object, required: [patch]}
Kyma/v1beta2.spec.modules[].patches[].patch: {type: string}
Kyma/v1beta2.spec.modules[].patches[].target: {type: object}
Kyma/v1beta2.spec.modules[].patches[].target.group: {type: string}
Kyma/v1beta2.spec.modules[].patches[].target.version: {type: string}
Kyma/v1beta2.spec.modules[].patches[].target.kind: {type: string}
Kyma/v1beta2.spec.modules[].patches[].target.name: {type: string}
Kyma/v1beta2.spec.modules[].patches[].target.namespace: {type: string}
Kyma/v1beta2.spec.modules[].patches[].target.labelSelector: {type: string}
Kyma/v1beta2.spec.modules[].patches[].target.annotationSelector: {type: string}
Kyma/v1beta2.spec.modules[].customResourcePolicy: {type: string, enum: [CreateAndDelete, Ignore], default: CreateAndDelete}
Kyma/v1beta2.spec.modules[].managed: {type: boolean, default: true}
Kyma/v1beta2.spec.modules[].controller: {type: string}
Kyma/v1beta2.spec.modules[].remoteModuleTemplateRef: {type: string}
Kyma/v1beta2.spec.skipMaintenanceWindows: {type: boolean}
Kyma/v1beta2.status: {type: object, default: '{"observedGeneration":-1}'}
Kyma/v1beta2.status.state: {type: string, enum: [Processing, Deleting, Ready, Error, Warning, Unmanaged, '']}
Kyma/v1beta2.status.activeChannel: {type: string}
Kyma/v1beta2.status.observedGeneration: {type: integer}
Kyma/v1beta2.status.lastOperation: {type: object, required: [operation]}
Kyma/v1beta2.status.lastOperation.operation: {type: string}
Kyma/v1beta2.status.lastOperation.lastUpdateTime: {type: string}
Kyma/v1beta2.status.conditions: {type: array, listKeys: type}
Kyma/v1beta2.status.conditions[]: {type: object, required: [type, status, reason, message, lastTransitionTime]}
Kyma/v1beta2.status.conditions[].type: {type: string}
Kyma/v1beta2.status.conditions[].status: {type: string, enum: ['True', 'False', Unknown]}
Kyma/v1beta2.status.conditions[].reason: {type: string}
Kyma/v1beta2.status.conditions[].message: {type: string}
Kyma/v1beta2.status.conditions[].lastTransitionTime: {type: string}
Kyma/v1beta2.status.conditions[].observedGeneration: {type: integer}
Kyma/v1beta2.status.modules: {type: array}
Kyma/v1beta2.status.modules[]: {type: object, required: [name, state]}
Kyma/v1beta2.status.modules[].name: {type: string}
Kyma/v1beta2.status.modules[].state: {type: string, enum: [Processing, Deleting, Ready, Error, Warning, Unmanaged, '']}
Kyma/v1beta2.status.modules[].message: {type: string}
Kyma/v1beta2.status.modules[].channel: {type: string}
Kyma/v1beta2.status.modules[].version: {type: string}
Kyma/v1beta2.status.modules[].lastReadyVersion: {type: string}
Kyma/v1beta2.status.modules[].manifest: {type: object}
Kyma/v1beta2.status.modules[].manifest.apiVersion: {type: string}
Kyma/v1beta2.status.modules[].manifest.kind: {type: string}
Kyma/v1beta2.status.modules[].manifest.metadata: {type: object}
Kyma/v1beta2.status.modules[].manifest.metadata.name: {type: string}
Kyma/v1beta2.status.modules[].manifest.metadata.namespace: {type: string}
Kyma/v1beta2.status.modules[].manifest.metadata.generation: {type: integer}
Kyma/v1beta2.status.modules[].template: {type: object}
Kyma/v1beta2.status.modules[].template.apiVersion: {type: string}
Kyma/v1beta2.status.modules[].template.kind: {type: string}
Kyma/v1beta2.status.modules[].template.metadata: {type: object}
Kyma/v1beta2.status.modules[].template.metadata.name: {type: string}
Kyma/v1beta2.status.modules[].template.metadata.namespace: {type: string}
Kyma/v1beta2.status.modules[].template.metadata.generation: {type: integer}
Kyma/v1beta2.status.modules[].resource: {type: object}
Kyma/v1beta2.status.modules[].resource.apiVersion: {type: string}
Kyma/v1beta2.status.modules[].resource.kind: {type: string}
Kyma/v1beta2.status.modules[].resource.metadata: {type: object}
Kyma/v1beta2.status.modules[].resource.metadata.name: {type: string}
Kyma/v1beta2.status.modules[].resource.metadata.namespace: {type: string}
Kyma/v1beta2.status.modules[].resource.metadata.generation: {type: integer}
Kyma/v1beta2.status.modules[].ocmComponentName: {type: string}
Kyma/v1beta2.status.modules[].fqdn: {type: string}
Kyma/v1beta2.status.modules[].maintenance: {type: boolean, default: false}
Kyma/v1beta2.status.runtime: {type: object, required: [spec]}
Kyma/v1beta2.status.runtime.spec: {type: object, required: [channel]}
Kyma/v1beta2.status.runtime.spec.channel: {type: string}
Kyma/v1beta2.status.runtime.spec.modules: {type: array, listKeys: name}
Kyma/v1beta2.status.runtime.spec.modules[]: {type: object, required: [name]}
Kyma/v1beta2.status.runtime.spec.modules[].name: {type: string}
Kyma/v1beta2.status.runtime.spec.modules[].channel: {type: string}
Kyma/v1beta2.status.runtime.spec.modules[].version: {type: string}
Kyma/v1beta2.status.runtime.spec.modules[].patches: {type: array}
Kyma/v1beta2.status.runtime.spec.modules[].patches[]: {type: object, required: [patch]}
Kyma/v1beta2.status.runtime.spec.modules[].patches[].patch: {type: string}
Kyma/v1beta2.status.runtime.spec.modules[].patches[].target: {type: object}
Kyma/v1beta2.status.runtime.spec.modules[].patches[].target.group: {type: string}
Kyma/v1beta2.status.runtime.spec.modules[].patches[].target.version: {type: string}
Kyma/v1beta2.status.runtime.spec.modules[].patches[].target.kind: {type: string}
Kyma/v1beta2.status.runtime.spec.modules[].patches[].target.name: {type: string}
Kyma/v1beta2.status.runtime.spec.modules[].patches[].target.namespace: {type: string}
Kyma/v1beta2.status.runtime.spec.modules[].patches[].target.labelSelector: {type: string}
Kyma/v1beta2.status.runtime.spec.modules[].patches[].target.annotationSelector: {type: string}
Kyma/v1beta2.status.runtime.spec.modules[].customResourcePolicy: {type: string, enum: [CreateAndDelete, Ignore], default: CreateAndDelete}
Kyma/v1beta2.status.runtime.spec.modules[].managed: {type: boolean, default: true}
Kyma/v1beta2.status.runtime.spec.modules[].controller: {type: string}
Kyma/v1beta2.status.runtime.spec.modules[].remoteModuleTemplateRef: {type: string}
Kyma/v1beta2.status.runtime.shard: {type: string}
manifests.operator.kyma-project.io: {kind: Manifest, listKind: ManifestList, plural: manifests, singular: manifest, scope: Namespaced}
manifests.operator.kyma-project.io v1beta2: {served: true, subresources: [status]}
Manifest/v1beta2 column Module: {type: string, jsonPath: .metadata.labels.operator\.kyma-project\.io/module-name, priority: 0}
Manifest/v1beta2 column Version: {type: string, jsonPath: .status.installed.version, priority: 0}
Manifest/v1beta2 column Channel: {type: string, jsonPath: .metadata.labels.operator\.kyma-project\.io/channel, priority: 0}
Manifest/v1beta2 column State: {type: string, jsonPath: .status.state, priority: 0}
Manifest/v1beta2 column Message: {type: string, jsonPath: .status.lastOperation.operation, priority: 1}
Manifest/v1beta2 column Age: {type: date, jsonPath: .metadata.creationTimestamp, priority: 0}
Manifest/v1beta2: {type: object}
Manifest/v1beta2.apiVersion: {type: string}
Manifest/v1beta2.kind: {type: string}
Manifest/v1beta2.metadata: {type: object}
Manifest/v1beta2.spec: {type: object, required: [remote, install]}
Manifest/v1beta2.spec.module: {type: string}
Manifest/v1beta2.spec.version: {type: string}
Manifest/v1beta2.spec.resource: {type: object, nullable: true, keepsUnknownFields: true}
Manifest/v1beta2.spec.manager: {type: object, required: [group, version, kind, name]}
Manifest/v1beta2.spec.manager.group: {type: string}
Manifest/v1beta2.spec.manager.version: {type: string}
Manifest/v1beta2.spec.manager.kind: {type: string}
Manifest/v1beta2.spec.manager.name: {type: string}
Manifest/v1beta2.spec.manager.namespace: {type: string}
Manifest/v1beta2.spec.associatedResources: {type: array}
Manifest/v1beta2.spec.associatedResources[]: {type: object, required: [group, version, kind]}
Manifest/v1beta2.spec.associatedResources[].group: {type: string}
Manifest/v1beta2.spec.associatedResources[].version: {type: string}
Manifest/v1beta2.spec.associatedResources[].kind: {type: string}
Manifest/v1beta2.spec.managerFinalizer: {type: string}
Manifest/v1beta2.spec.operatorMade: {type: string}
Manifest/v1beta2.spec.allowReplace: {type: boolean}
Manifest/v1beta2.spec.requires: {type: string}
Manifest/v1beta2.spec.patches: {type: array}
Manifest/v1beta2.spec.patches[]: {type: object, required: [patch]}
Manifest/v1beta2.spec.patches[].patch: {type: string}
Manifest/v1beta2.spec.patches[].target: {type: object}
Manifest/v1beta2.spec.patches[].target.group: {type: string}
Manifest/v1beta2.spec.patches[].target.version: {type: string}
Manifest/v1beta2.spec.patches[].target.kind: {type: string}
Manifest/v1beta2.spec.patches[].target.name: {type: string}
Manifest/v1beta2.spec.patches[].target.namespace: {type: string}
Manifest/v1beta2.spec.patches[].target.labelSelector: {type: string}
Manifest/v1beta2.spec.patches[].target.annotationSelector: {type: string}
Manifest/v1beta2.spec.install: {type: object, required: [name, source]}
Manifest/v1beta2.spec.install.name: {type: string}
Manifest/v1beta2.spec.install.source: {type: object, keepsUnknownFields: true}
Manifest/v1beta2.spec.install.source.link: {type: string}
Manifest/v1beta2.spec.install.source.pin: {type: string}
Manifest/v1beta2.spec.install.source.name: {type: string}
Manifest/v1beta2.spec.channel: {type: string}
Manifest/v1beta2.spec.pinned: {type: string}
Manifest/v1beta2.spec.customResourcePolicy: {type: string, enum: [CreateAndDelete, Ignore], default: CreateAndDelete}
Manifest/v1beta2.spec.removing: {type: boolean}
Manifest/v1beta2.spec.unmanaged: {type: boolean}
Manifest/v1beta2.spec.mandatory: {type: boolean}
Manifest/v1beta2.spec.enabling: {type: integer}
Manifest/v1beta2.spec.remote: {type: boolean}
Manifest/v1beta2.spec.localizedImages: {type: array}
Manifest/v1beta2.spec.localizedImages[]: {type: string}
Manifest/v1beta2.spec.config: {type: object}
Manifest/v1beta2.spec.config.repo: {type: string}
Manifest/v1beta2.spec.config.name: {type: string}
Manifest/v1beta2.spec.config.ref: {type: string}
Manifest/v1beta2.spec.config.type: {type: string}
Manifest/v1beta2.spec.config.credSecretSelector: {type: object}
Manifest/v1beta2.spec.config.credSecretSelector.matchLabels: {type: object}
Manifest/v1beta2.spec.config.credSecretSelector.matchLabels.*: {type: string}
Manifest/v1beta2.spec.config.credSecretSelector.matchExpressions: {type: array}
Manifest/v1beta2.spec.config.credSecretSelector.matchExpressions[]: {type: object, required: [key, operator]}
Manifest/v1beta2.spec.config.credSecretSelector.matchExpressions[].key: {type: string}
Manifest/v1beta2.spec.config.credSecretSelector.matchExpressions[].operator: {type: string}
Manifest/v1beta2.spec.config.credSecretSelector.matchExpressions[].values: {type: array}
Manifest/v1beta2.spec.config.credSecretSelector.matchExpressions[].values[]: {type: string}
Manifest/v1beta2.status: {type: object, required: [state]}
Manifest/v1beta2.status.state: {type: string, enum: [Processing, Deleting, Ready, Error, Warning, Unmanaged, '']}
Manifest/v1beta2.status.observedGeneration: {type: integer}
Manifest/v1beta2.status.lastReadyVersion: {type: string}
Manifest/v1beta2.status.lastReadyPatches: {type: array}
Manifest/v1beta2.status.lastReadyPatches[]: {type: object, required: [patch]}
Manifest/v1beta2.status.lastReadyPatches[].patch: {type: string}
Manifest/v1beta2.status.lastReadyPatches[].target: {type: object}
Manifest/v1beta2.status.lastReadyPatches[].target.group: {type: string}
Manifest/v1beta2.status.lastReadyPatches[].target.version: {type: string}
Manifest/v1beta2.status.lastReadyPatches[].target.kind: {type: string}
Manifest/v1beta2.status.lastReadyPatches[].target.name: {type: string}
Manifest/v1beta2.status.lastReadyPatches[].target.namespace: {type: string}
Manifest/v1beta2.status.lastReadyPatches[].target.labelSelector: {type: string}
Manifest/v1beta2.status.lastReadyPatches[].target.annotationSelector: {type: string}
Manifest/v1beta2.status.blockedSince: {type: string}
Manifest/v1beta2.status.lastOperation: {type: object, required: [operation]}
Manifest/v1beta2.status.lastOperation.operation: {type: string}
Manifest/v1beta2.status.lastOperation.lastUpdateTime: {type: string}
Manifest/v1beta2.status.conditions: {type: array, listKeys: type}
Manifest/v1beta2.status.conditions[]: {type: object, required: [type, status, reason, message, lastTransitionTime]}
Manifest/v1beta2.status.conditions[].type: {type: string}
Manifest/v1beta2.status.conditions[].status: {type: string, enum: ['True', 'False', Unknown]}
Manifest/v1beta2.status.conditions[].reason: {type: string}
Manifest/v1beta2.status.conditions[].message: {type: string}
Manifest/v1beta2.status.conditions[].lastTransitionTime: {type: string}
Manifest/v1beta2.status.conditions[].observedGeneration: {type: integer}
Manifest/v1beta2.status.synced: {type: array}
Manifest/v1beta2.status.synced[]: {type: object, required: [group, version, kind, namespace, name]}
Manifest/v1beta2.status.synced[].group: {type: string}
Manifest/v1beta2.status.synced[].version: {type: string}
Manifest/v1beta2.status.synced[].kind: {type: string}
Manifest/v1beta2.status.synced[].namespace: {type: string}
Manifest/v1beta2.status.synced[].name: {type: string}
Manifest/v1beta2.status.dropped: {type: array}
Manifest/v1beta2.status.dropped[]: {type: object, required: [group, version, kind, namespace, name]}
Manifest/v1beta2.status.dropped[].group: {type: string}
Manifest/v1beta2.status.dropped[].version: {type: string}
Manifest/v1beta2.status.dropped[].kind: {type: string}
Manifest/v1beta2.status.dropped[].namespace: {type: string}
Manifest/v1beta2.status.dropped[].name: {type: string}
Manifest/v1beta2.status.replacing: {type: array}
Manifest/v1beta2.status.replacing[]: {type: object, required: [group, version, kind, namespace, name]}
Manifest/v1beta2.status.replacing[].group: {type: string}
Manifest/v1beta2.status.replacing[].version: {type: string}
Manifest/v1beta2.status.replacing[].kind: {type: string}
Manifest/v1beta2.status.replacing[].namespace: {type: string}
Manifest/v1beta2.status.replacing[].name: {type: string}
Manifest/v1beta2.status.misfits: {type: array}
Manifest/v1beta2.status.misfits[]: {type: object, required: [group, version, kind, namespace, name, fault]}
Manifest/v1beta2.status.misfits[].group: {type: string}
Manifest/v1beta2.status.misfits[].version: {type: string}
Manifest/v1beta2.status.misfits[].kind: {type: string}
Manifest/v1beta2.status.misfits[].namespace: {type: string}
Manifest/v1beta2.status.misfits[].name: {type: string}
Manifest/v1beta2.status.misfits[].uid: {type: string}
Manifest/v1beta2.status.misfits[].generation: {type: integer}
Manifest/v1beta2.status.misfits[].fault: {type: string}
Manifest/v1beta2.status.installed: {type: object, required: [digest]}
Manifest/v1beta2.status.installed.version: {type: string}
Manifest/v1beta2.status.installed.resource: {type: object, nullable: true, keepsUnknownFields: true}
Manifest/v1beta2.status.installed.manager: {type: object, required: [group, version, kind, name]}
Manifest/v1beta2.status.installed.manager.group: {type: string}
Manifest/v1beta2.status.installed.manager.version: {type: string}
Manifest/v1beta2.status.installed.manager.kind: {type: string}
Manifest/v1beta2.status.installed.manager.name: {type: string}
Manifest/v1beta2.status.installed.manager.namespace: {type: string}
Manifest/v1beta2.status.installed.associatedResources: {type: array}
Manifest/v1beta2.status.installed.associatedResources[]: {type: object, required: [group, version, kind]}
Manifest/v1beta2.status.installed.associatedResources[].group: {type: string}
Manifest/v1beta2.status.installed.associatedResources[].version: {type: string}
Manifest/v1beta2.status.installed.associatedResources[].kind: {type: string}
Manifest/v1beta2.status.installed.managerFinalizer: {type: string}
Manifest/v1beta2.status.installed.operatorMade: {type: string}
Manifest/v1beta2.status.installed.allowReplace: {type: boolean}
Manifest/v1beta2.status.installed.requires: {type: string}
Manifest/v1beta2.status.installed.patches: {type: array}
Manifest/v1beta2.status.installed.patches[]: {type: object, required: [patch]}
Manifest/v1beta2.status.installed.patches[].patch: {type: string}
Manifest/v1beta2.status.installed.patches[].target: {type: object}
Manifest/v1beta2.status.installed.patches[].target.group: {type: string}
Manifest/v1beta2.status.installed.patches[].target.version: {type: string}
Manifest/v1beta2.status.installed.patches[].target.kind: {type: string}
Manifest/v1beta2.status.installed.patches[].target.name: {type: string}
Manifest/v1beta2.status.installed.patches[].target.namespace: {type: string}
Manifest/v1beta2.status.installed.patches[].target.labelSelector: {type: string}
Manifest/v1beta2.status.installed.patches[].target.annotationSelector: {type: string}
Manifest/v1beta2.status.installed.link: {type: string}
Manifest/v1beta2.status.installed.pin: {type: string}
Manifest/v1beta2.status.installed.component: {type: string}
Manifest/v1beta2.status.installed.digest: {type: string}
Manifest/v1beta2.status.installed.images: {type: array}
Manifest/v1beta2.status.installed.images[]: {type: string}
Manifest/v1beta2.status.installed.channel: {type: string}
Manifest/v1beta2.status.installed.complete: {type: boolean}
Manifest/v1beta2.status.defaultResource: {type: object, required: [group, version, kind, namespace, name]}
Manifest/v1beta2.status.defaultResource.group: {type: string}
Manifest/v1beta2.status.defaultResource.version: {type: string}
Manifest/v1beta2.status.defaultResource.kind: {type: string}
Manifest/v1beta2.status.defaultResource.namespace: {type: string}
Manifest/v1beta2.status.defaultResource.name: {type: string}
Manifest/v1beta2.status.defaultResource.enabling: {type: integer}
Manifest/v1beta2.status.defaultResource.deletedUid: {type: string}
Manifest/v1beta2.status.teardown: {type: string, enum: [Objects, Manager]}
moduleconfigs.operator.kyma-project.io: {kind: ModuleConfig, listKind: ModuleConfigList, plural: moduleconfigs, singular: moduleconfig, scope: Namespaced}
moduleconfigs.operator.kyma-project.io v1alpha1: {served: true, subresources: [status]}
ModuleConfig/v1alpha1 column Kyma: {type: string, jsonPath: .spec.kyma, priority: 0}
ModuleConfig/v1alpha1 column Module: {type: string, jsonPath: .spec.module, priority: 0}
ModuleConfig/v1alpha1 column Default: {type: string, jsonPath: .metadata.labels.modwarden\.dev/default-cr, priority: 0}
ModuleConfig/v1alpha1 column State: {type: string, jsonPath: .status.state, priority: 0}
ModuleConfig/v1alpha1 column Message: {type: string, jsonPath: .status.lastOperation.operation, priority: 1}
ModuleConfig/v1alpha1 column Age: {type: date, jsonPath: .metadata.creationTimestamp, priority: 0}
ModuleConfig/v1alpha1: {type: object}
ModuleConfig/v1alpha1.apiVersion: {type: string}
ModuleConfig/v1alpha1.kind: {type: string}
ModuleConfig/v1alpha1.metadata: {type: object}
ModuleConfig/v1alpha1.spec: {type: object, required: [kyma, module, resource]}
ModuleConfig/v1alpha1.spec.kyma: {type: string}
ModuleConfig/v1alpha1.spec.module: {type: string}
ModuleConfig/v1alpha1.spec.resource: {type: string}
ModuleConfig/v1alpha1.status: {type: object}
ModuleConfig/v1alpha1.status.state: {type: string, enum: [Processing, Deleting, Ready, Error, Warning, Unmanaged, '']}
ModuleConfig/v1alpha1.status.lastOperation: {type: object, required: [operation]}
ModuleConfig/v1alpha1.status.lastOperation.operation: {type: string}
ModuleConfig/v1alpha1.status.lastOperation.lastUpdateTime: {type: string}
ModuleConfig/v1alpha1.status.conditions: {type: array, listKeys: type}
ModuleConfig/v1alpha1.status.conditions[]: {type: object, required: [type, status, reason, message, lastTransitionTime]}
ModuleConfig/v1alpha1.status.conditions[].type: {type: string}
ModuleConfig/v1alpha1.status.conditions[].status: {type: string, enum: ['True', 'False', Unknown]}
ModuleConfig/v1alpha1.status.conditions[].reason: {type: string}
ModuleConfig/v1alpha1.status.conditions[].message: {type: string}
ModuleConfig/v1alpha1.status.conditions[].lastTransitionTime: {type: string}
ModuleConfig/v1alpha1.status.conditions[].observedGeneration: {type: integer}
modulereleasemetas.operator.kyma-project.io: {kind: ModuleReleaseMeta, listKind: ModuleReleaseMetaList, plural: modulereleasemetas, singular: modulereleasemeta, shortNames: [mrm], scope: Namespaced}
modulereleasemetas.operator.kyma-project.io v1beta2: {served: true}
ModuleReleaseMeta/v1beta2 column Module: {type: string, jsonPath: .spec.moduleName, priority: 0}
ModuleReleaseMeta/v1beta2 column Channels: {type: string, jsonPath: .spec.channels, priority: 0}
ModuleReleaseMeta/v1beta2 column Age: {type: date, jsonPath: .metadata.creationTimestamp, priority: 0}
ModuleReleaseMeta/v1beta2: {type: object}
ModuleReleaseMeta/v1beta2.apiVersion: {type: string}
ModuleReleaseMeta/v1beta2.kind: {type: string}
ModuleReleaseMeta/v1beta2.metadata: {type: object}
ModuleReleaseMeta/v1beta2.spec: {type: object, required: [moduleName]}
ModuleReleaseMeta/v1beta2.spec.moduleName: {type: string}
ModuleReleaseMeta/v1beta2.spec.channels: {type: array, listKeys: channel}
ModuleReleaseMeta/v1beta2.spec.channels[]: {type: object, required: [channel, version]}
ModuleReleaseMeta/v1beta2.spec.channels[].channel: {type: string}
ModuleReleaseMeta/v1beta2.spec.channels[].version: {type: string}
ModuleReleaseMeta/v1beta2.spec.ocmComponentName: {type: string}
ModuleReleaseMeta/v1beta2.spec.mandatory: {type: object, required: [version]}
ModuleReleaseMeta/v1beta2.spec.mandatory.version: {type: string}
ModuleReleaseMeta/v1beta2.spec.kymaSelector: {type: object}
ModuleReleaseMeta/v1beta2.spec.kymaSelector.matchLabels: {type: object}
ModuleReleaseMeta/v1beta2.spec.kymaSelector.matchLabels.*: {type: string}
ModuleReleaseMeta/v1beta2.spec.kymaSelector.matchExpressions: {type: array}
ModuleReleaseMeta/v1beta2.spec.kymaSelector.matchExpressions[]: {type: object, required: [key, operator]}
ModuleReleaseMeta/v1beta2.spec.kymaSelector.matchExpressions[].key: {type: string}
ModuleReleaseMeta/v1beta2.spec.kymaSelector.matchExpressions[].operator: {type: string}
ModuleReleaseMeta/v1beta2.spec.kymaSelector.matchExpressions[].values: {type: array}
ModuleReleaseMeta/v1beta2.spec.kymaSelector.matchExpressions[].values[]: {type: string}
ModuleReleaseMeta/v1beta2.spec.beta: {type: boolean, default: false}
ModuleReleaseMeta/v1beta2.spec.internal: {type: boolean, default: false}
moduletemplates.operator.kyma-project.io: {kind: ModuleTemplate, listKind: ModuleTemplateList, plural: moduletemplates, singular: moduletemplate, shortNames: [mt], scope: Namespaced}
moduletemplates.operator.kyma-project.io v1beta2: {served: true}
ModuleTemplate/v1beta2 column Module: {type: string, jsonPath: .spec.moduleName, priority: 0}
ModuleTemplate/v1beta2 column Version: {type: string, jsonPath: .spec.version, priority: 0}
ModuleTemplate/v1beta2 column Age: {type: date, jsonPath: .metadata.creationTimestamp, priority: 0}
ModuleTemplate/v1beta2: {type: object}
ModuleTemplate/v1beta2.apiVersion: {type: string}
ModuleTemplate/v1beta2.kind: {type: string}
ModuleTemplate/v1beta2.metadata: {type: object}
ModuleTemplate/v1beta2.spec: {type: object}
ModuleTemplate/v1beta2.spec.moduleName: {type: string}
ModuleTemplate/v1beta2.spec.version: {type: string}
ModuleTemplate/v1beta2.spec.resources: {type: array, listKeys: name}
ModuleTemplate/v1beta2.spec.resources[]: {type: object, required: [name, link]}
ModuleTemplate/v1beta2.spec.resources[].name: {type: string}
ModuleTemplate/v1beta2.spec.resources[].link: {type: string}
ModuleTemplate/v1beta2.spec.data: {type: object, keepsUnknownFields: true}
ModuleTemplate/v1beta2.spec.manager: {type: object, required: [group, version, kind, name]}
ModuleTemplate/v1beta2.spec.manager.group: {type: string}
ModuleTemplate/v1beta2.spec.manager.version: {type: string}
ModuleTemplate/v1beta2.spec.manager.kind: {type: string}
ModuleTemplate/v1beta2.spec.manager.name: {type: string}
ModuleTemplate/v1beta2.spec.manager.namespace: {type: string}
ModuleTemplate/v1beta2.spec.associatedResources: {type: array}
ModuleTemplate/v1beta2.spec.associatedResources[]: {type: object, required: [group, version, kind]}
ModuleTemplate/v1beta2.spec.associatedResources[].group: {type: string}
ModuleTemplate/v1beta2.spec.associatedResources[].version: {type: string}
ModuleTemplate/v1beta2.spec.associatedResources[].kind: {type: string}
ModuleTemplate/v1beta2.spec.info: {type: object, required: [repository, documentation]}
ModuleTemplate/v1beta2.spec.info.repository: {type: string}
ModuleTemplate/v1beta2.spec.info.documentation: {type: string}
ModuleTemplate/v1beta2.spec.info.icons: {type: array, listKeys: name}
ModuleTemplate/v1beta2.spec.info.icons[]: {type: object, required: [name, link]}
ModuleTemplate/v1beta2.spec.info.icons[].name: {type: string}
ModuleTemplate/v1beta2.spec.info.icons[].link: {type: string}
ModuleTemplate/v1beta2.spec.descriptor: {type: object, keepsUnknownFields: true}
ModuleTemplate/v1beta2.spec.mandatory: {type: boolean}
ModuleTemplate/v1beta2.spec.requiresDowntime: {type: boolean}
ModuleTemplate/v1beta2.spec.customStateCheck: {type: array}
ModuleTemplate/v1beta2.spec.customStateCheck[]: {type: object, required: [jsonPath, value, mappedState]}
ModuleTemplate/v1beta2.spec.customStateCheck[].jsonPath: {type: string}
ModuleTemplate/v1beta2.spec.customStateCheck[].value: {type: string}
ModuleTemplate/v1beta2.spec.customStateCheck[].mappedState: {type: string, enum: [Processing, Deleting, Ready, Error, Warning, Unmanaged, '']}
ModuleTemplate/v1beta2.spec.channel: {type: string}
monitorgitsources.monitors.modwarden.dev: {kind: MonitorGitSource, listKind: MonitorGitSourceList, plural: monitorgitsources, singular: monitorgitsource, categories: [monitors], scope: Namespaced}
monitorgitsources.monitors.modwarden.dev v1alpha1: {served: true, subresources: [status]}
MonitorGitSource/v1alpha1 column Image: {type: string, jsonPath: .spec.image, priority: 0}
MonitorGitSource/v1alpha1 column Version: {type: string, jsonPath: .status.version, priority: 0}
MonitorGitSource/v1alpha1 column Ready: {type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status', priority: 0}
MonitorGitSource/v1alpha1 column Reason: {type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason', priority: 0}
MonitorGitSource/v1alpha1 column Message: {type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].message', priority: 1}
MonitorGitSource/v1alpha1 column Age: {type: date, jsonPath: .metadata.creationTimestamp, priority: 0}
MonitorGitSource/v1alpha1: {type: object, required: [spec]}
MonitorGitSource/v1alpha1.apiVersion: {type: string}
MonitorGitSource/v1alpha1.kind: {type: string}
MonitorGitSource/v1alpha1.metadata: {type: object}
MonitorGitSource/v1alpha1.spec: {type: object, required: [image, url]}
MonitorGitSource/v1alpha1.spec.image: {type: string}
MonitorGitSource/v1alpha1.spec.url: {type: string}
MonitorGitSource/v1alpha1.spec.branch: {type: string}
MonitorGitSource/v1alpha1.spec.tag: {type: string}
MonitorGitSource/v1alpha1.spec.semver: {type: string}
MonitorGitSource/v1alpha1.spec.interval: {type: string, default: 5m}
MonitorGitSource/v1alpha1.spec.timeout: {type: string, default: 30s}
MonitorGitSource/v1alpha1.spec.suspend: {type: boolean}
MonitorGitSource/v1alpha1.spec.secretRef: {type: object, required: [name]}
MonitorGitSource/v1alpha1.spec.secretRef.name: {type: string}
MonitorGitSource/v1alpha1.status: {type: object}
MonitorGitSource/v1alpha1.status.latest: {type: string}
MonitorGitSource/v1alpha1.status.previous: {type: string}
MonitorGitSource/v1alpha1.status.version: {type: string}
MonitorGitSource/v1alpha1.status.question: {type: string}
MonitorGitSource/v1alpha1.status.lastHandledPollNow: {type: string}
MonitorGitSource/v1alpha1.status.observedGeneration: {type: integer}
MonitorGitSource/v1alpha1.status.conditions: {type: array, listKeys: type}
MonitorGitSource/v1alpha1.status.conditions[]: {type: object, required: [type, status, reason, message, lastTransitionTime]}
MonitorGitSource/v1alpha1.status.conditions[].type: {type: string}
MonitorGitSource/v1alpha1.status.conditions[].status: {type: string, enum: ['True', 'False', Unknown]}
MonitorGitSource/v1alpha1.status.conditions[].reason: {type: string}
MonitorGitSource/v1alpha1.status.conditions[].message: {type: string}
MonitorGitSource/v1alpha1.status.conditions[].lastTransitionTime: {type: string}
MonitorGitSource/v1alpha1.status.conditions[].observedGeneration: {type: integer}
monitormavensources.monitors.modwarden.dev: {kind: MonitorMavenSource, listKind: MonitorMavenSourceList, plural: monitormavensources, singular: monitormavensource, categories: [monitors], scope: Namespaced}
monitormavensources.monitors.modwarden.dev v1alpha1: {served: true, subresources: [status]}
MonitorMavenSource/v1alpha1 column Image: {type: string, jsonPath: .spec.image, priority: 0}
MonitorMavenSource/v1alpha1 column Version: {type: string, jsonPath: .status.version, priority: 0}
MonitorMavenSource/v1alpha1 column Ready: {type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status', priority: 0}
MonitorMavenSource/v1alpha1 column Reason: {type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason', priority: 0}
MonitorMavenSource/v1alpha1 column Message: {type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].message', priority: 1}
MonitorMavenSource/v1alpha1 column Age: {type: date, jsonPath: .metadata.creationTimestamp, priority: 0}
MonitorMavenSource/v1alpha1: {type: object, required: [spec]}
MonitorMavenSource/v1alpha1.apiVersion: {type: string}
MonitorMavenSource/v1alpha1.kind: {type: string}
MonitorMavenSource/v1alpha1.metadata: {type: object}
MonitorMavenSource/v1alpha1.spec: {type: object, required: [image, repository, groupId, artifactId]}
MonitorMavenSource/v1alpha1.spec.image: {type: string}
MonitorMavenSource/v1alpha1.spec.repository: {type: string}
MonitorMavenSource/v1alpha1.spec.groupId: {type: string}
MonitorMavenSource/v1alpha1.spec.artifactId: {type: string}
MonitorMavenSource/v1alpha1.spec.versions: {type: string}
MonitorMavenSource/v1alpha1.spec.classifier: {type: string}
MonitorMavenSource/v1alpha1.spec.extension: {type: string, default: jar}
MonitorMavenSource/v1alpha1.spec.interval: {type: string, default: 5m}
MonitorMavenSource/v1alpha1.spec.timeout: {type: string, default: 30s}
MonitorMavenSource/v1alpha1.spec.suspend: {type: boolean}
MonitorMavenSource/v1alpha1.spec.secretRef: {type: object, required: [name]}
MonitorMavenSource/v1alpha1.spec.secretRef.name: {type: string}
MonitorMavenSource/v1alpha1.status: {type: object}
MonitorMavenSource/v1alpha1.status.latest: {type: string}
MonitorMavenSource/v1alpha1.status.previous: {type: string}
MonitorMavenSource/v1alpha1.status.version: {type: string}
MonitorMavenSource/v1alpha1.status.question: {type: string}
MonitorMavenSource/v1alpha1.status.lastHandledPollNow: {type: string}
MonitorMavenSource/v1alpha1.status.observedGeneration: {type: integer}
MonitorMavenSource/v1alpha1.status.conditions: {type: array, listKeys: type}
MonitorMavenSource/v1alpha1.status.conditions[]: {type: object, required: [type, status, reason, message, lastTransitionTime]}
MonitorMavenSource/v1alpha1.status.conditions[].type: {type: string}
MonitorMavenSource/v1alpha1.status.conditions[].status: {type: string, enum: ['True', 'False', Unknown]}
MonitorMavenSource/v1alpha1.status.conditions[].reason: {type: string}
MonitorMavenSource/v1alpha1.status.conditions[].message: {type: string}
MonitorMavenSource/v1alpha1.status.conditions[].lastTransitionTime: {type: string}
MonitorMavenSource/v1alpha1.status.conditions[].observedGeneration: {type: integer}
monitormodules.monitors.modwarden.dev: {kind: MonitorModule, listKind: MonitorModuleList, plural: monitormodules, singular: monitormodule, categories: [monitors], scope: Namespaced}
monitormodules.monitors.modwarden.dev v1alpha1: {served: true, subresources: [status]}
MonitorModule/v1alpha1 column Module: {type: string, jsonPath: .spec.module, priority: 0}
MonitorModule/v1alpha1 column Channel: {type: string, jsonPath: .spec.channel, priority: 0}
MonitorModule/v1alpha1 column Version: {type: string, jsonPath: .status.version, priority: 0}
MonitorModule/v1alpha1 column Ready: {type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status', priority: 0}
MonitorModule/v1alpha1 column Reason: {type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason', priority: 0}
MonitorModule/v1alpha1 column Message: {type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].message', priority: 1}
MonitorModule/v1alpha1 column Age: {type: date, jsonPath: .metadata.creationTimestamp, priority: 0}
MonitorModule/v1alpha1: {type: object, required: [spec]}
MonitorModule/v1alpha1.apiVersion: {type: string}
MonitorModule/v1alpha1.kind: {type: string}
MonitorModule/v1alpha1.metadata: {type: object}
MonitorModule/v1alpha1.spec: {type: object, required: [module, channel, repository]}
MonitorModule/v1alpha1.spec.module: {type: string}
MonitorModule/v1alpha1.spec.channel: {type: string}
MonitorModule/v1alpha1.spec.repository: {type: string}
MonitorModule/v1alpha1.spec.semver: {type: string}
MonitorModule/v1alpha1.spec.interval: {type: string, default: 5m}
MonitorModule/v1alpha1.spec.timeout: {type: string, default: 30s}
MonitorModule/v1alpha1.spec.suspend: {type: boolean}
MonitorModule/v1alpha1.spec.secretRef: {type: object, required: [name]}
MonitorModule/v1alpha1.spec.secretRef.name: {type: string}
MonitorModule/v1alpha1.status: {type: object}
MonitorModule/v1alpha1.status.latest: {type: string}
MonitorModule/v1alpha1.status.previous: {type: string}
MonitorModule/v1alpha1.status.version: {type: string}
MonitorModule/v1alpha1.status.question: {type: string}
MonitorModule/v1alpha1.status.lastHandledPollNow: {type: string}
MonitorModule/v1alpha1.status.observedGeneration: {type: integer}
MonitorModule/v1alpha1.status.conditions: {type: array, listKeys: type}
MonitorModule/v1alpha1.status.conditions[]: {type: object, required: [type, status, reason, message, lastTransitionTime]}
MonitorModule/v1alpha1.status.conditions[].type: {type: string}
MonitorModule/v1alpha1.status.conditions[].status: {type: string, enum: ['True', 'False', Unknown]}
MonitorModule/v1alpha1.status.conditions[].reason: {type: string}
MonitorModule/v1alpha1.status.conditions[].message: {type: string}
MonitorModule/v1alpha1.status.conditions[].lastTransitionTime: {type: string}
MonitorModule/v1alpha1.status.conditions[].observedGeneration: {type: integer}
monitorstacks.monitors.modwarden.dev: {kind: MonitorStack, listKind: MonitorStackList, plural: monitorstacks, singular: monitorstack, categories: [monitors], scope: Cluster}
monitorstacks.monitors.modwarden.dev v1alpha1: {served: true, subresources: [status]}
MonitorStack/v1alpha1 column Stack: {type: string, jsonPath: .spec.clusterStack, priority: 0}
MonitorStack/v1alpha1 column Ready: {type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status', priority: 0}
MonitorStack/v1alpha1 column Reason: {type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason', priority: 0}
MonitorStack/v1alpha1 column Message: {type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].message', priority: 1}
MonitorStack/v1alpha1 column Age: {type: date, jsonPath: .metadata.creationTimestamp, priority: 0}
MonitorStack/v1alpha1: {type: object, required: [spec]}
MonitorStack/v1alpha1.apiVersion: {type: string}
MonitorStack/v1alpha1.kind: {type: string}
MonitorStack/v1alpha1.metadata: {type: object}
MonitorStack/v1alpha1.spec: {type: object, required: [clusterStack, buildImage, runImage]}
MonitorStack/v1alpha1.spec.clusterStack: {type: string}
MonitorStack/v1alpha1.spec.buildImage: {type: string}
MonitorStack/v1alpha1.spec.runImage: {type: string}
MonitorStack/v1alpha1.spec.interval: {type: string, default: 5m}
MonitorStack/v1alpha1.spec.timeout: {type: string, default: 30s}
MonitorStack/v1alpha1.spec.suspend: {type: boolean}
MonitorStack/v1alpha1.spec.secretRef: {type: object, required: [name]}
MonitorStack/v1alpha1.spec.secretRef.name: {type: string}
MonitorStack/v1alpha1.status: {type: object}
MonitorStack/v1alpha1.status.latest: {type: string}
MonitorStack/v1alpha1.status.previous: {type: string}
MonitorStack/v1alpha1.status.version: {type: string}
MonitorStack/v1alpha1.status.question: {type: string}
MonitorStack/v1alpha1.status.lastHandledPollNow: {type: string}
MonitorStack/v1alpha1.status.observedGeneration: {type: integer}
MonitorStack/v1alpha1.status.conditions: {type: array, listKeys: type}
MonitorStack/v1alpha1.status.conditions[]: {type: object, required: [type, status, reason, message, lastTransitionTime]}
MonitorStack/v1alpha1.status.conditions[].type: {type: string}
MonitorStack/v1alpha1.status.conditions[].status: {type: string, enum: ['True', 'False', Unknown]}
MonitorStack/v1alpha1.status.conditions[].reason: {type: string}
MonitorStack/v1alpha1.status.conditions[].message: {type: string}
MonitorStack/v1alpha1.status.conditions[].lastTransitionTime: {type: string}
MonitorStack/v1alpha1.status.conditions[].observedGeneration: {type: integer}
monitorstores.monitors.modwarden.dev: {kind: MonitorStore, listKind: MonitorStoreList, plural: monitorstores, singular: monitorstore, categories: [monitors], scope: Cluster}
monitorstores.monitors.modwarden.dev v1alpha1: {served: true, subresources: [status]}
MonitorStore/v1alpha1 column Store: {type: string, jsonPath: .spec.clusterStore, priority: 0}
MonitorStore/v1alpha1 column Ready: {type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status', priority: 0}
MonitorStore/v1alpha1 column Reason: {type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason', priority: 0}
MonitorStore/v1alpha1 column Message: {type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].message', priority: 1}
MonitorStore/v1alpha1 column Age: {type: date, jsonPath: .metadata.creationTimestamp, priority: 0}
MonitorStore/v1alpha1: {type: object, required: [spec]}
MonitorStore/v1alpha1.apiVersion: {type: string}
MonitorStore/v1alpha1.kind: {type: string}
MonitorStore/v1alpha1.metadata: {type: object}
MonitorStore/v1alpha1.spec: {type: object, required: [clusterStore, images]}
MonitorStore/v1alpha1.spec.clusterStore: {type: string}
MonitorStore/v1alpha1.spec.images: {type: array}
MonitorStore/v1alpha1.spec.images[]: {type: string}
MonitorStore/v1alpha1.spec.mode: {type: string, enum: [Replace, Append], default: Replace}
MonitorStore/v1alpha1.spec.interval: {type: string, default: 5m}
MonitorStore/v1alpha1.spec.timeout: {type: string, default: 30s}
MonitorStore/v1alpha1.spec.suspend: {type: boolean}
MonitorStore/v1alpha1.spec.secretRef: {type: object, required: [name]}
MonitorStore/v1alpha1.spec.secretRef.name: {type: string}
MonitorStore/v1alpha1.status: {type: object}
MonitorStore/v1alpha1.status.latest: {type: string}
MonitorStore/v1alpha1.status.previous: {type: string}
MonitorStore/v1alpha1.status.version: {type: string}
MonitorStore/v1alpha1.status.question: {type: string}
MonitorStore/v1alpha1.status.lastHandledPollNow: {type: string}
MonitorStore/v1alpha1.status.observedGeneration: {type: integer}
MonitorStore/v1alpha1.status.conditions: {type: array, listKeys: type}
MonitorStore/v1alpha1.status.conditions[]: {type: object, required: [type, status, reason, message, lastTransitionTime]}
MonitorStore/v1alpha1.status.conditions[].type: {type: string}
MonitorStore/v1alpha1.status.conditions[].status: {type: string, enum: ['True', 'False', Unknown]}
MonitorStore/v1alpha1.status.conditions[].reason: {type: string}
MonitorStore/v1alpha1.status.conditions[].message: {type: string}
MonitorStore/v1alpha1.status.conditions[].lastTransitionTime: {type: string}
MonitorStore/v1alpha1.status.conditions[].observedGeneration: {type: integer}
alertconditions.openslo.com: {kind: AlertCondition, listKind: AlertConditionList, plural: alertconditions, singular: alertcondition, categories: [openslo], scope: Namespaced}
alertconditions.openslo.com v1: {served: true, subresources: [status]}
AlertCondition/v1 column Severity: {type: string, jsonPath: .spec.severity, priority: 0}
AlertCondition/v1 column Age: {type: date, jsonPath: .metadata.creationTimestamp, priority: 0}
AlertCondition/v1: {type: object}
AlertCondition/v1.apiVersion: {type: string}
AlertCondition/v1.kind: {type: string}
AlertCondition/v1.metadata: {type: object}
AlertCondition/v1.spec: {type: object}
AlertCondition/v1.spec.description: {type: string}
AlertCondition/v1.spec.severity: {type: string}
AlertCondition/v1.spec.condition: {type: object}
AlertCondition/v1.spec.condition.kind: {type: string, enum: [burnrate, Burnrate]}
AlertCondition/v1.spec.condition.op: {type: string, enum: [lte, gte, lt, gt]}
AlertCondition/v1.spec.condition.threshold: {type: any, keepsUnknownFields: true}
AlertCondition/v1.spec.condition.lookbackWindow: {type: string}
AlertCondition/v1.spec.condition.alertAfter: {type: string}
AlertCondition/v1.status: {type: object}
alertnotificationtargets.openslo.com: {kind: AlertNotificationTarget, listKind: AlertNotificationTargetList, plural: alertnotificationtargets, singular: alertnotificationtarget, categories: [openslo], scope: Namespaced}
alertnotificationtargets.openslo.com v1: {served: true, subresources: [status]}
AlertNotificationTarget/v1 column Age: {type: date, jsonPath: .metadata.creationTimestamp, priority: 0}
AlertNotificationTarget/v1: {type: object}
AlertNotificationTarget/v1.apiVersion: {type: string}
AlertNotificationTarget/v1.kind: {type: string}
AlertNotificationTarget/v1.metadata: {type: object}
AlertNotificationTarget/v1.spec: {type: object}
AlertNotificationTarget/v1.spec.description: {type: string}
AlertNotificationTarget/v1.spec.target: {type: string}
AlertNotificationTarget/v1.spec.receiver: {type: object, keepsUnknownFields: true}
AlertNotificationTarget/v1.status: {type: object}
alertpolicies.openslo.com: {kind: AlertPolicy, listKind: AlertPolicyList, plural: alertpolicies, singular: alertpolicy, categories: [openslo], scope: Namespaced}
alertpolicies.openslo.com v1: {served: true, subresources: [status]}
AlertPolicy/v1 column Age: {type: date, jsonPath: .metadata.creationTimestamp, priority: 0}
AlertPolicy/v1: {type: object}
AlertPolicy/v1.apiVersion: {type: string}
AlertPolicy/v1.kind: {type: string}
AlertPolicy/v1.metadata: {type: object}
AlertPolicy/v1.spec: {type: object}
AlertPolicy/v1.spec.description: {type: string}
AlertPolicy/v1.spec.alertWhenBreaching: {type: boolean}
AlertPolicy/v1.spec.alertWhenNoData: {type: boolean}
AlertPolicy/v1.spec.alertWhenResolved: {type: boolean}
AlertPolicy/v1.spec.conditions: {type: array}
AlertPolicy/v1.spec.conditions[]: {type: object}
AlertPolicy/v1.spec.conditions[].conditionRef: {type: string}
AlertPolicy/v1.spec.conditions[].kind: {type: string}
AlertPolicy/v1.spec.conditions[].metadata: {type: object, keepsUnknownFields: true}
AlertPolicy/v1.spec.conditions[].metadata.name: {type: string}
AlertPolicy/v1.spec.conditions[].spec: {type: object}
AlertPolicy/v1.spec.conditions[].spec.description: {type: string}
AlertPolicy/v1.spec.conditions[].spec.severity: {type: string}
AlertPolicy/v1.spec.conditions[].spec.condition: {type: object}
AlertPolicy/v1.spec.conditions[].spec.condition.kind: {type: string, enum: [burnrate, Burnrate]}
AlertPolicy/v1.spec.conditions[].spec.condition.op: {type: string, enum: [lte, gte, lt, gt]}
AlertPolicy/v1.spec.conditions[].spec.condition.threshold: {type: any, keepsUnknownFields: true}
AlertPolicy/v1.spec.conditions[].spec.condition.lookbackWindow: {type: string}
AlertPolicy/v1.spec.conditions[].spec.condition.alertAfter: {type: string}
AlertPolicy/v1.spec.notificationTargets: {type: array}
AlertPolicy/v1.spec.notificationTargets[]: {type: object}
AlertPolicy/v1.spec.notificationTargets[].targetRef: {type: string}
AlertPolicy/v1.spec.notificationTargets[].kind: {type: string}
AlertPolicy/v1.spec.notificationTargets[].metadata: {type: object, keepsUnknownFields: true}
AlertPolicy/v1.spec.notificationTargets[].metadata.name: {type: string}
AlertPolicy/v1.spec.notificationTargets[].spec: {type: object}
AlertPolicy/v1.spec.notificationTargets[].spec.description: {type: string}
AlertPolicy/v1.spec.notificationTargets[].spec.target: {type: string}
AlertPolicy/v1.spec.notificationTargets[].spec.receiver: {type: object, keepsUnknownFields: true}
AlertPolicy/v1.status: {type: object}
datasources.openslo.com: {kind: Datasource, listKind: DatasourceList, plural: datasources, singular: datasource, categories: [openslo], scope: Namespaced}
datasources.openslo.com v1: {served: true, subresources: [status]}
Datasource/v1 column Type: {type: string, jsonPath: .spec.type, priority: 0}
Datasource/v1 column Ready: {type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status', priority: 0}
Datasource/v1 column Reason: {type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason', priority: 0}
Datasource/v1 column Message: {type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].message', priority: 1}
Datasource/v1 column Age: {type: date, jsonPath: .metadata.creationTimestamp, priority: 0}
Datasource/v1: {type: object}
Datasource/v1.apiVersion: {type: string}
Datasource/v1.kind: {type: string}
Datasource/v1.metadata: {type: object}
Datasource/v1.spec: {type: object}
Datasource/v1.spec.description: {type: string}
Datasource/v1.spec.type: {type: string}
Datasource/v1.spec.connectionDetails: {type: object}
Datasource/v1.spec.connectionDetails.address: {type: string}
Datasource/v1.spec.connectionDetails.targetTenant: {type: string}
Datasource/v1.spec.connectionDetails.sourceTenants: {type: array}
Datasource/v1.spec.connectionDetails.sourceTenants[]: {type: string}
Datasource/v1.spec.connectionDetails.secretRef: {type: object, required: [name]}
Datasource/v1.spec.connectionDetails.secretRef.name: {type: string}
Datasource/v1.spec.connectionDetails.syncPrometheusRules: {type: boolean}
Datasource/v1.status: {type: object}
Datasource/v1.status.observedGeneration: {type: integer}
Datasource/v1.status.conditions: {type: array, listKeys: type}
Datasource/v1.status.conditions[]: {type: object, required: [type, status, reason, message, lastTransitionTime]}
Datasource/v1.status.conditions[].type: {type: string}
Datasource/v1.status.conditions[].status: {type: string, enum: ['True', 'False', Unknown]}
Datasource/v1.status.conditions[].reason: {type: string}
Datasource/v1.status.conditions[].message: {type: string}
Datasource/v1.status.conditions[].lastTransitionTime: {type: string}
Datasource/v1.status.conditions[].observedGeneration: {type: integer}
services.openslo.com: {kind: Service, listKind: ServiceList, plural: services, singular: service, categories: [openslo], scope: Namespaced}
services.openslo.com v1: {served: true, subresources: [status]}
Service/v1 column Age: {type: date, jsonPath: .metadata.creationTimestamp, priority: 0}
Service/v1: {type: object}
Service/v1.apiVersion: {type: string}
Service/v1.kind: {type: string}
Service/v1.metadata: {type: object}
Service/v1.spec: {type: object}
Service/v1.spec.description: {type: string}
Service/v1.status: {type: object}
slis.openslo.com: {kind: SLI, listKind: SLIList, plural: slis, singular: sli, categories: [openslo], scope: Namespaced}
slis.openslo.com v1: {served: true, subresources: [status]}
SLI/v1 column Age: {type: date, jsonPath: .metadata.creationTimestamp, priority: 0}
SLI/v1: {type: object}
SLI/v1.apiVersion: {type: string}
SLI/v1.kind: {type: string}
SLI/v1.metadata: {type: object}
SLI/v1.spec: {type: object}
SLI/v1.spec.description: {type: string}
SLI/v1.spec.thresholdMetric: {type: object}
SLI/v1.spec.thresholdMetric.metricSource: {type: object}
SLI/v1.spec.thresholdMetric.metricSource.metricSourceRef: {type: string}
SLI/v1.spec.thresholdMetric.metricSource.type: {type: string}
SLI/v1.spec.thresholdMetric.metricSource.spec: {type: object, keepsUnknownFields: true}
SLI/v1.spec.thresholdMetric.metricSource.spec.query: {type: string}
SLI/v1.spec.ratioMetric: {type: object}
SLI/v1.spec.ratioMetric.counter: {type: boolean}
SLI/v1.spec.ratioMetric.good: {type: object}
SLI/v1.spec.ratioMetric.good.metricSource: {type: object}
SLI/v1.spec.ratioMetric.good.metricSource.metricSourceRef: {type: string}
SLI/v1.spec.ratioMetric.good.metricSource.type: {type: string}
SLI/v1.spec.ratioMetric.good.metricSource.spec: {type: object, keepsUnknownFields: true}
SLI/v1.spec.ratioMetric.good.metricSource.spec.query: {type: string}
SLI/v1.spec.ratioMetric.bad: {type: object}
SLI/v1.spec.ratioMetric.bad.metricSource: {type: object}
SLI/v1.spec.ratioMetric.bad.metricSource.metricSourceRef: {type: string}
SLI/v1.spec.ratioMetric.bad.metricSource.type: {type: string}
SLI/v1.spec.ratioMetric.bad.metricSource.spec: {type: object, keepsUnknownFields: true}
SLI/v1.spec.ratioMetric.bad.metricSource.spec.query: {type: string}
SLI/v1.spec.ratioMetric.total: {type: object}
SLI/v1.spec.ratioMetric.total.metricSource: {type: object}
SLI/v1.spec.ratioMetric.total.metricSource.metricSourceRef: {type: string}
SLI/v1.spec.ratioMetric.total.metricSource.type: {type: string}
SLI/v1.spec.ratioMetric.total.metricSource.spec: {type: object, keepsUnknownFields: true}
SLI/v1.spec.ratioMetric.total.metricSource.spec.query: {type: string}
SLI/v1.spec.ratioMetric.raw: {type: object}
SLI/v1.spec.ratioMetric.raw.metricSource: {type: object}
SLI/v1.spec.ratioMetric.raw.metricSource.metricSourceRef: {type: string}
SLI/v1.spec.ratioMetric.raw.metricSource.type: {type: string}
SLI/v1.spec.ratioMetric.raw.metricSource.spec: {type: object, keepsUnknownFields: true}
SLI/v1.spec.ratioMetric.raw.metricSource.spec.query: {type: string}
SLI/v1.spec.ratioMetric.rawType: {type: string, enum: [success, failure]}
SLI/v1.status: {type: object}
slos.openslo.com: {kind: SLO, listKind: SLOList, plural: slos, singular: slo, categories: [openslo], scope: Namespaced}
slos.openslo.com v1: {served: true, subresources: [status]}
SLO/v1 column Service: {type: string, jsonPath: .spec.service, priority: 0}
SLO/v1 column Window: {type: string, jsonPath: '.spec.timeWindow[0].duration', priority: 0}
SLO/v1 column Ready: {type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status', priority: 0}
SLO/v1 column Reason: {type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason', priority: 0}
SLO/v1 column Message: {type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].message', priority: 1}
SLO/v1 column Age: {type: date, jsonPath: .metadata.creationTimestamp, priority: 0}
SLO/v1: {type: object}
SLO/v1.apiVersion: {type: string}
SLO/v1.kind: {type: string}
SLO/v1.metadata: {type: object}
SLO/v1.spec: {type: object}
SLO/v1.spec.description: {type: string}
SLO/v1.spec.service: {type: string}
SLO/v1.spec.indicator: {type: object}
SLO/v1.spec.indicator.metadata: {type: object, keepsUnknownFields: true}
SLO/v1.spec.indicator.metadata.name: {type: string}
SLO/v1.spec.indicator.spec: {type: object}
SLO/v1.spec.indicator.spec.description: {type: string}
SLO/v1.spec.indicator.spec.thresholdMetric: {type: object}
SLO/v1.spec.indicator.spec.thresholdMetric.metricSource: {type: object}
SLO/v1.spec.indicator.spec.thresholdMetric.metricSource.metricSourceRef: {type: string}
SLO/v1.spec.indicator.spec.thresholdMetric.metricSource.type: {type: string}
SLO/v1.spec.indicator.spec.thresholdMetric.metricSource.spec: {type: object, keepsUnknownFields: true}
SLO/v1.spec.indicator.spec.thresholdMetric.metricSource.spec.query: {type: string}
SLO/v1.spec.indicator.spec.ratioMetric: {type: object}
SLO/v1.spec.indicator.spec.ratioMetric.counter: {type: boolean}
SLO/v1.spec.indicator.spec.ratioMetric.good: {type: object}
SLO/v1.spec.indicator.spec.ratioMetric.good.metricSource: {type: object}
SLO/v1.spec.indicator.spec.ratioMetric.good.metricSource.metricSourceRef: {type: string}
SLO/v1.spec.indicator.spec.ratioMetric.good.metricSource.type: {type: string}
SLO/v1.spec.indicator.spec.ratioMetric.good.metricSource.spec: {type: object, keepsUnknownFields: true}
SLO/v1.spec.indicator.spec.ratioMetric.good.metricSource.spec.query: {type: string}
SLO/v1.spec.indicator.spec.ratioMetric.bad: {type: object}
SLO/v1.spec.indicator.spec.ratioMetric.bad.metricSource: {type: object}
SLO/v1.spec.indicator.spec.ratioMetric.bad.metricSource.metricSourceRef: {type: string}
SLO/v1.spec.indicator.spec.ratioMetric.bad.metricSource.type: {type: string}
SLO/v1.spec.indicator.spec.ratioMetric.bad.metricSource.spec: {type: object, keepsUnknownFields: true}
SLO/v1.spec.indicator.spec.ratioMetric.bad.metricSource.spec.query: {type: string}
SLO/v1.spec.indicator.spec.ratioMetric.total: {type: object}
SLO/v1.spec.indicator.spec.ratioMetric.total.metricSource: {type: object}
SLO/v1.spec.indicator.spec.ratioMetric.total.metricSource.metricSourceRef: {type: string}
SLO/v1.spec.indicator.spec.ratioMetric.total.metricSource.type: {type: string}
SLO/v1.spec.indicator.spec.ratioMetric.total.metricSource.spec: {type: object, keepsUnknownFields: true}
SLO/v1.spec.indicator.spec.ratioMetric.total.metricSource.spec.query: {type: string}
SLO/v1.spec.indicator.spec.ratioMetric.raw: {type: object}
SLO/v1.spec.indicator.spec.ratioMetric.raw.metricSource: {type: object}
SLO/v1.spec.indicator.spec.ratioMetric.raw.metricSource.metricSourceRef: {type: string}
SLO/v1.spec.indicator.spec.ratioMetric.raw.metricSource.type: {type: string}
SLO/v1.spec.indicator.spec.ratioMetric.raw.metricSource.spec: {type: object, keepsUnknownFields: true}
SLO/v1.spec.indicator.spec.ratioMetric.raw.metricSource.spec.query: {type: string}
SLO/v1.spec.indicator.spec.ratioMetric.rawType: {type: string, enum: [success, failure]}
SLO/v1.spec.indicatorRef: {type: string}
SLO/v1.spec.timeWindow: {type: array}
SLO/v1.spec.timeWindow[]: {type: object}
SLO/v1.spec.timeWindow[].duration: {type: string}
SLO/v1.spec.timeWindow[].isRolling: {type: boolean}
SLO/v1.spec.timeWindow[].calendar: {type: object}
SLO/v1.spec.timeWindow[].calendar.startTime: {type: string}
SLO/v1.spec.timeWindow[].calendar.timeZone: {type: string}
SLO/v1.spec.budgetingMethod: {type: string, enum: [Occurrences, Timeslices, RatioTimeslices]}
SLO/v1.spec.objectives: {type: array}
SLO/v1.spec.objectives[]: {type: object}
SLO/v1.spec.objectives[].displayName: {type: string}
SLO/v1.spec.objectives[].target: {type: any, keepsUnknownFields: true}
SLO/v1.spec.objectives[].targetPercent: {type: any, keepsUnknownFields: true}
SLO/v1.spec.objectives[].op: {type: string, enum: [lte, gte, lt, gt]}
SLO/v1.spec.objectives[].value: {type: any, keepsUnknownFields: true}
SLO/v1.spec.objectives[].timeSliceTarget: {type: any, keepsUnknownFields: true}
SLO/v1.spec.objectives[].timeSliceWindow: {type: any, keepsUnknownFields: true}
SLO/v1.spec.objectives[].compositeWeight: {type: any, keepsUnknownFields: true}
SLO/v1.spec.objectives[].indicator: {type: object}
SLO/v1.spec.objectives[].indicator.metadata: {type: object, keepsUnknownFields: true}
SLO/v1.spec.objectives[].indicator.metadata.name: {type: string}
SLO/v1.spec.objectives[].indicator.spec: {type: object}
SLO/v1.spec.objectives[].indicator.spec.description: {type: string}
SLO/v1.spec.objectives[].indicator.spec.thresholdMetric: {type: object}
SLO/v1.spec.objectives[].indicator.spec.thresholdMetric.metricSource: {type: object}
SLO/v1.spec.objectives[].indicator.spec.thresholdMetric.metricSource.metricSourceRef: {type: string}
SLO/v1.spec.objectives[].indicator.spec.thresholdMetric.metricSource.type: {type: string}
SLO/v1.spec.objectives[].indicator.spec.thresholdMetric.metricSource.spec: {type: object, keepsUnknownFields: true}
SLO/v1.spec.objectives[].indicator.spec.thresholdMetric.metricSource.spec.query: {type: string}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric: {type: object}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.counter: {type: boolean}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.good: {type: object}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.good.metricSource: {type: object}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.good.metricSource.metricSourceRef: {type: string}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.good.metricSource.type: {type: string}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.good.metricSource.spec: {type: object, keepsUnknownFields: true}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.good.metricSource.spec.query: {type: string}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.bad: {type: object}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.bad.metricSource: {type: object}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.bad.metricSource.metricSourceRef: {type: string}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.bad.metricSource.type: {type: string}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.bad.metricSource.spec: {type: object, keepsUnknownFields: true}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.bad.metricSource.spec.query: {type: string}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.total: {type: object}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.total.metricSource: {type: object}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.total.metricSource.metricSourceRef: {type: string}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.total.metricSource.type: {type: string}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.total.metricSource.spec: {type: object, keepsUnknownFields: true}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.total.metricSource.spec.query: {type: string}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.raw: {type: object}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.raw.metricSource: {type: object}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.raw.metricSource.metricSourceRef: {type: string}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.raw.metricSource.type: {type: string}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.raw.metricSource.spec: {type: object, keepsUnknownFields: true}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.raw.metricSource.spec.query: {type: string}
SLO/v1.spec.objectives[].indicator.spec.ratioMetric.rawType: {type: string, enum: [success, failure]}
SLO/v1.spec.objectives[].indicatorRef: {type: string}
SLO/v1.spec.alertPolicies: {type: array}
SLO/v1.spec.alertPolicies[]: {type: object}
SLO/v1.spec.alertPolicies[].alertPolicyRef: {type: string}
SLO/v1.spec.alertPolicies[].kind: {type: string}
SLO/v1.spec.alertPolicies[].metadata: {type: object, keepsUnknownFields: true}
SLO/v1.spec.alertPolicies[].metadata.name: {type: string}
SLO/v1.spec.alertPolicies[].spec: {type: object}
SLO/v1.spec.alertPolicies[].spec.description: {type: string}
SLO/v1.spec.alertPolicies[].spec.alertWhenBreaching: {type: boolean}
SLO/v1.spec.alertPolicies[].spec.alertWhenNoData: {type: boolean}
SLO/v1.spec.alertPolicies[].spec.alertWhenResolved: {type: boolean}
SLO/v1.spec.alertPolicies[].spec.conditions: {type: array}
SLO/v1.spec.alertPolicies[].spec.conditions[]: {type: object}
SLO/v1.spec.alertPolicies[].spec.conditions[].conditionRef: {type: string}
SLO/v1.spec.alertPolicies[].spec.conditions[].kind: {type: string}
SLO/v1.spec.alertPolicies[].spec.conditions[].metadata: {type: object, keepsUnknownFields: true}
SLO/v1.spec.alertPolicies[].spec.conditions[].metadata.name: {type: string}
SLO/v1.spec.alertPolicies[].spec.conditions[].spec: {type: object}
SLO/v1.spec.alertPolicies[].spec.conditions[].spec.description: {type: string}
SLO/v1.spec.alertPolicies[].spec.conditions[].spec.severity: {type: string}
SLO/v1.spec.alertPolicies[].spec.conditions[].spec.condition: {type: object}
SLO/v1.spec.alertPolicies[].spec.conditions[].spec.condition.kind: {type: string, enum: [burnrate, Burnrate]}
SLO/v1.spec.alertPolicies[].spec.conditions[].spec.condition.op: {type: string, enum: [lte, gte, lt, gt]}
SLO/v1.spec.alertPolicies[].spec.conditions[].spec.condition.threshold: {type: any, keepsUnknownFields: true}
SLO/v1.spec.alertPolicies[].spec.conditions[].spec.condition.lookbackWindow: {type: string}
SLO/v1.spec.alertPolicies[].spec.conditions[].spec.condition.alertAfter: {type: string}
SLO/v1.spec.alertPolicies[].spec.notificationTargets: {type: array}
SLO/v1.spec.alertPolicies[].spec.notificationTargets[]: {type: object}
SLO/v1.spec.alertPolicies[].spec.notificationTargets[].targetRef: {type: string}
SLO/v1.spec.alertPolicies[].spec.notificationTargets[].kind: {type: string}
SLO/v1.spec.alertPolicies[].spec.notificationTargets[].metadata: {type: object, keepsUnknownFields: true}
SLO/v1.spec.alertPolicies[].spec.notificationTargets[].metadata.name: {type: string}
SLO/v1.spec.alertPolicies[].spec.notificationTargets[].spec: {type: object}
SLO/v1.spec.alertPolicies[].spec.notificationTargets[].spec.description: {type: string}
SLO/v1.spec.alertPolicies[].spec.notificationTargets[].spec.target: {type: string}
SLO/v1.spec.alertPolicies[].spec.notificationTargets[].spec.receiver: {type: object, keepsUnknownFields: true}
SLO/v1.status: {type: object}
SLO/v1.status.observedGeneration: {type: integer}
SLO/v1.status.conditions: {type: array, listKeys: type}
SLO/v1.status.conditions[]: {type: object, required: [type, status, reason, message, lastTransitionTime]}
SLO/v1.status.conditions[].type: {type: string}
SLO/v1.status.conditions[].status: {type: string, enum: ['True', 'False', Unknown]}
SLO/v1.status.conditions[].reason: {type: string}
SLO/v1.status.conditions[].message: {type: string}
SLO/v1.status.conditions[].lastTransitionTime: {type: string}
SLO/v1.status.conditions[].observedGeneration: {type: integer}
SLO/v1.status.ready: {type: string}
SLO/v1.status.currentSLO: {type: string}
SLO/v1.status.lastEvaluationTime: {type: string}
SLO/v1.status.ruler: {type: object}
SLO/v1.status.ruler.placed: {type: array}
SLO/v1.status.ruler.placed[]: {type: object, required: [type, address]}
SLO/v1.status.ruler.placed[].type: {type: string}
SLO/v1.status.ruler.placed[].address: {type: string}
SLO/v1.status.ruler.placed[].tenant: {type: string}
SLO/v1.status.ruler.placed[].sourceTenants: {type: array}
SLO/v1.status.ruler.placed[].sourceTenants[]: {type: string}
SLO/v1.status.ruler.placed[].secret: {type: string}
SLO/v1.status.ruler.synced: {type: string}
SLO/v1.status.ruler.problem: {type: string}
