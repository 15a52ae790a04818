// The fields of a kubeconfig's entries, and their types.
import { Ajv } from 'ajv';
import type { XStatic } from 'typebox/schema';
import { isRecord } from '../../base/json.ts';
import { InputError } from '../../problems/errors.ts';
import type { EntryFields, EntryKind } from './kubeconfig.ts';

const text = { type: 'string' } as const;
const flag = { type: 'boolean' } as const;
const anyList = { type: 'array', items: {} } as const;
// These are sent as headers.
const line = { type: 'string', pattern: String.raw`^[^\x00-\x1f\x7f]*\s*$` } as const;
const lines = { type: 'array', items: line } as const;

const exec = {
  type: 'object',
  required: ['command'],
  additionalProperties: false,
  properties: {
    apiVersion: text,
    command: text,
    args: { type: 'array', items: text },
    env: {
      type: 'array',
      items: { type: 'object', required: ['name'], properties: { name: text, value: text } },
    },
    installHint: text,
    provideClusterInfo: flag,
    interactiveMode: { enum: ['Never', 'IfAvailable', 'Always'] },
  },
} as const;

const SCHEMAS = {
  context: {
    type: 'object',
    additionalProperties: false,
    properties: { cluster: text, user: text, namespace: {}, extensions: anyList },
  },
  cluster: {
    type: 'object',
    required: ['server'],
    additionalProperties: false,
    properties: {
      server: text,
      'certificate-authority': text,
      'certificate-authority-data': text,
      'insecure-skip-tls-verify': flag,
      'tls-server-name': text,
      'proxy-url': text,
      'disable-compression': flag,
      extensions: anyList,
    },
  },
  user: {
    type: 'object',
    additionalProperties: false,
    properties: {
      token: text,
      tokenFile: text,
      'token-file': text,
      'client-certificate': text,
      'client-certificate-data': text,
      'client-key': text,
      'client-key-data': text,
      username: text,
      password: text,
      as: line,
      'as-uid': line,
      'as-groups': lines,
      'as-user-extra': { type: 'object', additionalProperties: lines },
      exec,
      'auth-provider': { type: 'object', properties: { name: text, config: { type: 'object' } } },
      extensions: anyList,
    },
  },
} as const;

export type Fields<K extends EntryKind> = XStatic<(typeof SCHEMAS)[K]>;
export type ClusterFields = Fields<'cluster'>;
export type UserFields = Fields<'user'>;
export type ExecFields = XStatic<typeof exec>;

const TYPES: Record<string, string> = {
  string: 'text. Put it in quotes',
  boolean: 'true or false. Write one of them, without quotes',
  array: 'a list. Write it as one',
  object: 'a mapping. Write it as one',
};

const ajv = new Ajv({ allErrors: true, meta: false, validateSchema: false });

/** Go reads a null or empty text as a field that is not set, and kubectl writes both. */
function withoutUnset(fields: EntryFields): EntryFields {
  return Object.fromEntries(
    Object.entries(fields)
      .filter(([, value]) => value !== null && value !== '')
      .map(([key, value]) => [key, key === 'exec' && isRecord(value) ? withoutUnset(value) : value]),
  );
}

/** Throws where a field is missing or of the wrong type. No message quotes a value. */
export function checkedFields<K extends EntryKind>(
  kind: K,
  given: EntryFields,
  label: string,
  warn: (warning: string) => void,
): Fields<K> {
  const fields = withoutUnset(given);
  const validate = ajv.compile(SCHEMAS[kind] as object);
  for (const { keyword, instancePath, params } of validate(fields) ? [] : (validate.errors ?? [])) {
    const path = (...more: string[]): string => [...instancePath.split('/').slice(1), ...more].join('.');
    if (keyword === 'additionalProperties') {
      // Where the space after a colon is missing, the value is part of the key.
      const key = String(params.additionalProperty).replace(/[^a-z_-].*/is, '…');
      warn(`${label}: the unknown field ${path(key)} is ignored. Correct its name, or delete it.`);
      continue;
    }
    const problems: Record<string, string> = {
      required: `it has no ${path(params.missingProperty)}. Add it`,
      type: `its ${path()} is not ${TYPES[params.type]}`,
      enum: `its ${path()} is not one of ${params.allowedValues?.join(', ')}. Choose one`,
      pattern: `its ${path()} has a control character. Delete that`,
    };
    throw new InputError(`${label}: ${problems[keyword]}.`);
  }
  return fields as Fields<K>;
}
