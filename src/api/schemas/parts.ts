// Pieces that several of our schemas share. Every schema is plain JSON Schema within the subset that a CRD allows.

export function text(description: string): { type: 'string'; description: string } {
  return { type: 'string', description };
}

export function flag(description: string): { type: 'boolean'; description: string } {
  return { type: 'boolean', description };
}

export function integer(description: string): { type: 'integer'; format: 'int64'; description: string } {
  return { type: 'integer', format: 'int64', description };
}

type ObjectSchema<Required, Properties> = {
  type: 'object';
  description: string;
  required: Required;
  properties: Properties;
};

export function object<const R extends readonly string[], const P extends object>(
  description: string,
  required: R,
  properties: P,
): ObjectSchema<R, P> {
  return {
    type: 'object',
    description,
    ...(required.length > 0 && { required }),
    properties,
  } as ObjectSchema<R, P>;
}

/** An object that requires no field. */
export function shape<const P extends object>(description: string, properties: P): ObjectSchema<[], P> {
  return object(description, [], properties);
}

export function list<const I>(
  description: string,
  items: I,
): { type: 'array'; description: string; items: I } {
  return { type: 'array', description, items };
}

/** Makes a list merge by key under server-side apply, and refuses two items with one key. */
export function keyedBy(key: string): Record<`x-kubernetes-${string}`, unknown> {
  return { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': [key] };
}

export const freeForm = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } as const;
export const embeddedObject = { ...freeForm, 'x-kubernetes-embedded-resource': true } as const;

export const channel = { type: 'string', pattern: '^[a-z]+$', minLength: 3, maxLength: 32 } as const;

export const moduleName = {
  type: 'string',
  description: 'The name under which the module is enabled.',
  pattern: '^([a-z0-9]+(-[a-z0-9]+)*)?$',
  maxLength: 64,
} as const;

const NUMBER = '(0|[1-9][0-9]*)';
const WORDS = String.raw`[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*`;
const SEMVER = String.raw`${NUMBER}\.${NUMBER}\.${NUMBER}(-${WORDS})?(\+${WORDS})?`;
export const version = { type: 'string', pattern: `^(${SEMVER})?$` } as const;

export const state = {
  type: 'string',
  enum: ['Processing', 'Deleting', 'Ready', 'Error', 'Warning', 'Unmanaged', ''],
} as const;

export const policy = {
  type: 'string',
  description:
    'CreateAndDelete makes the default CR once and deletes it on removal. Ignore leaves module CRs to you, and removal waits until they are gone.',
  enum: ['CreateAndDelete', 'Ignore'],
  default: 'CreateAndDelete',
} as const;

export const groupVersionKind = {
  type: 'object',
  required: ['group', 'version', 'kind'],
  properties: {
    group: text('The API group; empty for the core group.'),
    version: text('The API version.'),
    kind: text('The kind.'),
  },
} as const;

export const manager = object(
  "The operator's workload, which decides readiness. Without it, every workload of the manifest does.",
  ['group', 'version', 'kind', 'name'],
  {
    ...groupVersionKind.properties,
    name: text('Its name.'),
    namespace: text('Its namespace; by default, where the manifest puts it.'),
  },
);

export const associatedResources = list(
  'Kinds whose objects need the manager alive. Those that users made hold back a removal.',
  groupVersionKind,
);

export const labelSelector = {
  type: 'object',
  'x-kubernetes-map-type': 'atomic',
  properties: {
    matchLabels: {
      type: 'object',
      description: 'Labels that must have these values.',
      additionalProperties: { type: 'string' },
    },
    matchExpressions: list('Requirements that must all hold.', {
      type: 'object',
      required: ['key', 'operator'],
      properties: {
        key: text('The label.'),
        operator: text('In, NotIn, Exists or DoesNotExist.'),
        values: list('The values, for In and NotIn.', { type: 'string' }),
      },
    }),
  },
} as const;

const targetFields = {
  group: text('A regular expression for the whole API group.'),
  version: text('A regular expression for the whole API version.'),
  kind: text('A regular expression for the whole kind.'),
  name: text('A regular expression for the whole name.'),
  namespace: text('A regular expression for the whole namespace.'),
  labelSelector: text('A label selector.'),
  annotationSelector: text('A selector of the same form, over annotations.'),
} as const;

export const patches = {
  type: 'array',
  description:
    "Changes to the module's raw manifest, as in a kustomization. They last across upgrades, and one that matches nothing is an error.",
  maxItems: 100,
  'x-kubernetes-list-type': 'atomic',
  items: {
    type: 'object',
    required: ['patch'],
    properties: {
      patch: { ...text('A strategic-merge patch or a JSON patch, as YAML or JSON text.'), maxLength: 65_536 },
      target: object(
        'The objects to patch. A strategic-merge patch may name its object itself instead.',
        [],
        targetFields,
      ),
    },
  },
} as const;

export const ignore = {
  type: 'array',
  description: 'Fields that are set when their object is created, and then left to others.',
  maxItems: 100,
  'x-kubernetes-list-type': 'atomic',
  items: object('Some fields of some objects.', ['target', 'paths'], {
    target: object('The objects, as for a patch.', [], targetFields),
    paths: {
      ...list('JSON pointers into the object as the manifest has it, such as /spec/replicas.', {
        type: 'string',
        maxLength: 1024,
      }),
      minItems: 1,
      maxItems: 100,
    },
  }),
} as const;

export const lastReadyVersion = text(
  'The last version that was Ready, and so the one to pin when an upgrade fails.',
);

export const lastOperation = object('What is happening, or what it waits for.', ['operation'], {
  operation: text('The account, for people.'),
  lastUpdateTime: { ...text('When it last changed.'), format: 'date-time' },
});

export const conditions = {
  type: 'array',
  description: 'Standard conditions. Ready is the one to wait for.',
  ...keyedBy('type'),
  items: {
    type: 'object',
    required: ['type', 'status', 'reason', 'message', 'lastTransitionTime'],
    properties: {
      type: { ...text('What the condition is about.'), maxLength: 316 },
      status: { type: 'string', description: 'Whether it holds.', enum: ['True', 'False', 'Unknown'] },
      reason: { ...text('Why, as one word for programs.'), minLength: 1, maxLength: 1024 },
      message: { ...text('Why, for people.'), maxLength: 32768 },
      lastTransitionTime: { ...text('When the status last changed.'), format: 'date-time' },
      observedGeneration: { ...integer('The generation that it speaks of.'), minimum: 0 },
    },
  },
} as const;

export const observedGeneration = integer('The generation of the spec that this status speaks of.');

export const ACCEPTED_ONLY = 'Accepted for compatibility with Lifecycle Manager; Modwarden does not read it.';
