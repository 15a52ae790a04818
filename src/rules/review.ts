// The AdmissionReview format, apart from HTTP and from the decision.
import type { XStatic as Static } from 'typebox/schema';
import { type KubeObject, sameKind } from '../api/object.ts';
import { NAMESPACES } from '../api/resources.ts';
import { checker } from '../api/validation/validate.ts';
import { InputError } from '../problems/errors.ts';
import { remedyText } from '../problems/problem.ts';
import { oneLine } from '../text/wording.ts';
import type { Change } from './contract.ts';
import type { Verdict } from './judge.ts';

// The API server drops a warning that holds a newline, and may cut one that is longer than 256 characters.
const WARNING_LIMIT = 255;
// It also drops what goes beyond 4,096 characters in all.
const LONGEST_WARNED = 1500;
const DENIAL_LINE_LIMIT = 2000;

const text = { type: 'string' } as const;
const object = {
  type: ['object', 'null'],
  required: ['metadata'],
  properties: { metadata: { type: 'object', properties: { name: text } } },
} as const;

const texts = { type: 'array', items: text } as const;
const userInfo = {
  type: 'object',
  properties: { username: text, uid: text, groups: texts, extra: { type: 'object' } },
} as const;

export type UserInfo = Static<typeof userInfo>;

const reviewSchema = {
  type: 'object',
  required: ['apiVersion', 'kind', 'request'],
  properties: {
    apiVersion: { const: 'admission.k8s.io/v1' },
    kind: { const: 'AdmissionReview' },
    request: {
      type: 'object',
      required: ['uid', 'kind', 'operation'],
      properties: {
        uid: { type: 'string', minLength: 1 },
        kind: { type: 'object', required: ['kind'], properties: { group: text, kind: text } },
        operation: { enum: ['CREATE', 'UPDATE', 'DELETE', 'CONNECT'] },
        subResource: text,
        namespace: text,
        name: text,
        dryRun: { type: ['boolean', 'null'] },
        userInfo,
        object,
        oldObject: object,
        options: { type: ['object', 'null'], properties: { fieldManager: text } },
      },
    },
  },
} as const;

const checkReview = checker(reviewSchema);

export interface Review {
  uid: string;
  /** Missing for what no contract judges: connections, and writes to a subresource. */
  change?: Change;
  user: UserInfo;
}

export function readReview(body: unknown): Review {
  const error = checkReview(body);
  if (error !== undefined) throw new InputError(`this is no admission.k8s.io/v1 AdmissionReview: ${error}`);
  const {
    uid,
    kind,
    operation,
    subResource,
    userInfo: user = {},
    ...request
  } = (body as Static<typeof reviewSchema>).request;
  if (operation === 'CONNECT' || subResource) return { uid, user };

  const after = (request.object ?? undefined) as KubeObject | undefined;
  const before = (request.oldObject ?? undefined) as KubeObject | undefined;
  // When a collection is deleted, each item's review has no name of its own.
  const name = request.name || ((after ?? before)?.metadata.name ?? '');
  const type = { group: kind.group ?? '', kind: kind.kind };
  // A Namespace is sent as being inside itself.
  const ref = { ...type, namespace: sameKind(type, NAMESPACES) ? '' : (request.namespace ?? ''), name };
  const fieldManager = request.options?.fieldManager;
  const dryRun = request.dryRun ?? undefined;
  return { uid, user, change: { operation, ref, object: after, oldObject: before, fieldManager, dryRun } };
}

function verdictText(verdict: Verdict): string {
  return `[${verdict.id}] ${verdict.message} ${remedyText(verdict)}`;
}

/** A long verdict goes on in further warnings, so that no loss which it names is cut out. The remedy is kept whole. */
function warningTexts(verdict: Verdict): string[] {
  const prefix = `[${verdict.id}] `;
  const words = oneLine(verdict.message, LONGEST_WARNED).split(' ');
  const lines: string[] = [];
  for (const word of [...words, oneLine(remedyText(verdict), WARNING_LIMIT - prefix.length)]) {
    const joined = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && joined.length <= WARNING_LIMIT) lines[lines.length - 1] = joined;
    else lines.push(oneLine(prefix + word, WARNING_LIMIT));
  }
  return lines;
}

export function envelope(uid: string, response: object): object {
  return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response: { uid, ...response } };
}

/** Helm hides a denial and prints a warning, so `warnsOfDenials` makes each denial a warning too. */
export function writeReply(uid: string, verdicts: readonly Verdict[], warnsOfDenials?: boolean): object {
  const of = (severity: string): Verdict[] => verdicts.filter((verdict) => verdict.severity === severity);
  const warned = [...(warnsOfDenials ? of('deny') : []), ...of('warn')].flatMap(warningTexts);
  const warnings = warned.length === 0 ? undefined : warned;

  const denials = of('deny');
  if (denials.length > 0) {
    const message = denials.map((verdict) => oneLine(verdictText(verdict), DENIAL_LINE_LIMIT)).join('\n');
    const crashed = denials.every((verdict) => 'cause' in verdict);
    const status = crashed ? { code: 500, reason: 'InternalError' } : { code: 403, reason: 'Forbidden' };
    return envelope(uid, { allowed: false, status: { ...status, message }, warnings });
  }
  const patch = of('mutate').flatMap((verdict) => verdict.patch ?? []);
  const mutation = { patchType: 'JSONPatch', patch: Buffer.from(JSON.stringify(patch)).toString('base64') };
  return envelope(uid, { allowed: true, warnings, ...(patch.length > 0 && mutation) });
}
