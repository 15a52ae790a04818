// A chart's values are often secret, so they are kept in a Secret beside the template, and go with it.
import { FIELD_MANAGER } from '../api/names.ts';
import type { KubeObject } from '../api/object.ts';
import { SECRETS } from '../api/resources.ts';
import { secretBytes } from '../api/secret.ts';
import { checker } from '../api/validation/validate.ts';
import { parseJson, toJson } from '../base/json.ts';
import type { KubeClient } from '../kube/client.ts';
import { attempt, InputError } from '../problems/errors.ts';
import type { ChartValues } from './chart.ts';

export function valuesSecretName(template: string): string {
  return `modwarden-values-${template}`;
}

export function hasValues({ files, set }: ChartValues): boolean {
  return files.length + set.length > 0;
}

export async function storeValues(
  client: KubeClient,
  template: KubeObject,
  values: ChartValues,
): Promise<void> {
  const {
    apiVersion,
    kind,
    metadata: { name, namespace, uid = '' },
  } = template;
  const metadata = {
    name: valuesSecretName(name),
    namespace,
    ownerReferences: [{ apiVersion, kind, name, uid }],
  };
  const secret = {
    apiVersion: 'v1',
    kind: SECRETS.kind,
    metadata,
    data: { 'values.json': Buffer.from(toJson(values)).toString('base64') },
  };
  await client.apply(SECRETS, secret, { fieldManager: FIELD_MANAGER.cli });
}

const TEXTS = { type: 'array', items: { type: 'string' } };
const checkValues = checker({
  type: 'object',
  required: ['files', 'set'],
  properties: { files: TEXTS, set: TEXTS },
});

/** Rendering with the chart's defaults in their place could drop a claim, so a Secret that is missing is an error. */
export async function readValues(client: KubeClient, namespace: string, name: string): Promise<ChartValues> {
  const bytes = secretBytes(await client.get(SECRETS, { namespace, name }), 'values.json');
  const values = await attempt(async () => parseJson(bytes?.toString() ?? ''));
  if (values.known && checkValues(values.value) === undefined) return values.value as ChartValues;
  throw new InputError(
    `the values of the version before were in Secret ${namespace}/${name}, which is ${bytes ? 'damaged' : 'missing'}. Give them all again, with --reset-values.`,
  );
}
