import * as part from './parts.ts';
import { ACCEPTED_ONLY, flag, integer, list, object, shape, text } from './parts.ts';

/** What a template says about one version, copied so that removal needs no catalogue. */
const release = {
  version: text('The version of the module.'),
  resource: {
    ...part.embeddedObject,
    description: 'The default CR, as the template gives it.',
    nullable: true,
  },
  manager: part.manager,
  associatedResources: part.associatedResources,
  managerFinalizer: text('The finalizer that the manager holds on the default CR.'),
  operatorMade: text('A label selector for objects that the operator makes without an owner reference.'),
  operatorMadeObjects: text('More such objects, as Kind.group[/name],…'),
  allowReplace: flag('Whether an upgrade may replace what cannot be changed in place.'),
  migrateStorage: flag(
    'Whether objects are rewritten unasked where this version drops a stored version of a CRD.',
  ),
  requires: text('The modules that it requires, as name[@range],…'),
  targetNamespace: text('Where objects go that name no namespace. Without it, kyma-system.'),
  secretRef: text("The Secret, in Modwarden's namespace, that has the credentials for its link."),
  patches: part.patches,
  imageMirrors: list('The image prefixes that are rewritten, as FROM=TO.', { type: 'string' }),
} as const;

const source = {
  link: text('Where the raw manifest comes from.'),
  pin: text('The digest that the raw manifest must have, as sha256:<hex>.'),
} as const;

const component = text('The OCM component that holds the raw manifest and names the images.');

const objectRef = {
  type: 'object',
  required: ['group', 'version', 'kind', 'namespace', 'name'],
  properties: {
    ...part.groupVersionKind.properties,
    namespace: text('Its namespace; empty where it has none.'),
    name: text('Its name.'),
  },
} as const;

const spec = object('What the Kyma and the catalogue ask for. Modwarden writes it.', ['remote', 'install'], {
  module: text('The module. A label says so too, but anyone may edit labels.'),
  ...release,
  install: object('What to install.', ['name', 'source'], {
    name: text('Always raw-manifest.'),
    source: {
      ...part.freeForm,
      description: 'Where to get it.',
      properties: { ...source, name: component },
    },
  }),
  channel: text("The channel that the module's entry named. Without it, the module follows the Kyma's."),
  pinned: text("The version that the module's entry pinned."),
  withdrawn: text('The installed version, where that is withdrawn and may be left for a lower one.'),
  customResourcePolicy: part.policy,
  ignore: part.ignore,
  removing: flag('True once the module is disabled or its Kyma deleted.'),
  unmanaged: flag('True once the module is being let go of, to run on by itself.'),
  mandatory: flag('True where its ModuleReleaseMeta had the module installed unasked.'),
  enabling: integer('Counts how often the module was enabled. Each enabling makes one default CR.'),
  remote: flag('Whether the module runs in another cluster.'),
  localizedImages: list(ACCEPTED_ONLY, { type: 'string' }),
  config: shape(ACCEPTED_ONLY, {
    repo: text('The repository.'),
    name: text('The name.'),
    ref: text('The reference.'),
    type: text('The type.'),
    credSecretSelector: { ...part.labelSelector, description: 'Selects the credentials.' },
  }),
});

const status = object(
  'The record of what is installed. Editing it can delete any object in the cluster.',
  ['state'],
  {
    state: { ...part.state, description: 'The state of the module.' },
    observedGeneration: part.observedGeneration,
    lastReadyVersion: part.lastReadyVersion,
    lastReadyPatches: { ...part.patches, description: 'The patches with which that version was Ready.' },
    blockedSince: { ...text('Since when its removal has waited for a person.'), format: 'date-time' },
    lastOperation: part.lastOperation,
    conditions: part.conditions,
    synced: {
      type: 'array',
      description: 'The inventory: every object that may have been applied. Nothing else is ever pruned.',
      'x-kubernetes-list-type': 'atomic',
      items: objectRef,
    },
    dropped: {
      type: 'array',
      description:
        'The entries of the inventory that the installed release no longer has, until they are pruned.',
      'x-kubernetes-list-type': 'atomic',
      items: objectRef,
    },
    retention: {
      type: 'array',
      description:
        'What the raw manifest says of the data in its objects. It still counts once a release drops them.',
      'x-kubernetes-list-type': 'atomic',
      items: {
        type: 'object',
        required: objectRef.required,
        properties: {
          ...objectRef.properties,
          annotations: {
            type: 'object',
            description: 'Its annotations that say whether to keep it.',
            additionalProperties: { type: 'string' },
          },
          emptyKeys: list('The keys that are left for someone else to fill.', { type: 'string' }),
        },
      },
    },
    replacing: {
      type: 'array',
      description: 'The objects that the upgrade under way deletes and creates again.',
      'x-kubernetes-list-type': 'atomic',
      items: objectRef,
    },
    misfits: {
      type: 'array',
      description:
        'Objects that did not fit the schema which an upgrade brought, until they are edited or deleted.',
      'x-kubernetes-list-type': 'atomic',
      items: {
        type: 'object',
        required: [...objectRef.required, 'fault'],
        properties: {
          ...objectRef.properties,
          uid: text('Its UID.'),
          generation: integer('Its generation at the time.'),
          fault: text('The field, and the rule that it breaks.'),
        },
      },
    },
    installed: object('The release that was last applied, recorded before its first object is.', ['digest'], {
      ...release,
      ...source,
      component,
      digest: text('The digest under which the manifest store keeps its raw manifest; empty until it does.'),
      images: list("The component's images, which replace their namesakes.", { type: 'string' }),
      channel: text('The channel that last offered it.'),
      complete: flag('True once all of it has been applied.'),
    }),
    defaultResource: object(
      'The default CR, recorded before it is made. It stays put when a new template names another.',
      objectRef.required,
      {
        ...objectRef.properties,
        enabling: integer('The value of spec.enabling for which it was made; unset until it is.'),
        deletedUid: text("The object that the removal deleted. A later one of that name is a user's."),
      },
    ),
    history: list('The last installs, upgrades, holds and rollbacks, oldest first.', {
      type: 'object',
      required: ['time', 'action', 'to', 'cause', 'result'],
      properties: {
        time: { ...text('When it began.'), format: 'date-time' },
        action: text('install, upgrade, rollback, change or hold.'),
        from: text('The version that was installed before.'),
        to: text('The version that was asked for.'),
        cause: text('What asked for it.'),
        result: text('Processing, Ready, Warning, Error, Held or Superseded.'),
        message: text('The start of what status said, unless it was Ready.'),
      },
    }),
    teardown: {
      type: 'string',
      description:
        "Set once nothing blocks the removal. Objects: the operator's own objects are being deleted, and the manager is still repaired. Manager: the rest is being deleted, and nothing is repaired.",
      enum: ['Objects', 'Manager'],
    },
  },
);

export const manifestSchema = shape(
  'The record of one installed module. Modwarden writes it, and deletes it when the removal is complete.',
  { spec, status },
);
