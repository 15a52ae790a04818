import { describeRef } from '../api/describe.ts';
import type { ObjectRef } from '../api/object.ts';
import { ApiError, hasStatus } from '../kube/api-error.ts';
import { InputError, messageOf } from '../problems/errors.ts';
import { oneLine, sentence } from '../text/wording.ts';

export interface Failure {
  ref: ObjectRef;
  error: unknown;
}

/** Whether the API server turned the object down, as opposed to failing for the moment. */
export function isRefusal(error: unknown): boolean {
  // Server-side apply reports a field of the wrong name or type as an internal error.
  const mistyped = hasStatus(error, 500) && /failed to create typed|error decoding/.test(error.message);
  return mistyped || hasStatus(error, 400, 403, 413, 422);
}

/** Whether the API server's own validation refused a change. A policy or a webhook may answer 422 as well. */
export function isInvalidChange(error: unknown): error is ApiError {
  return hasStatus(error, 422) && error.fields.length > 0 && !admissionSourceOf(error);
}

/** The API server gives these causes no status of their own, so its words are all that tells them apart. */
function apiServerSays(pattern: RegExp, error: unknown): string[] | undefined {
  if (error instanceof ApiError) return pattern.exec(error.message)?.slice(1);
  return error instanceof Error ? apiServerSays(pattern, error.cause) : undefined;
}

export interface AdmissionSource {
  is: 'webhook' | 'policy';
  /** Of the webhook, or of the policy's binding. */
  name: string;
  /** It gave no answer, as opposed to a denial. */
  isDown: boolean;
}

export function admissionSourceOf(error: unknown): AdmissionSource | undefined {
  const pattern =
    /failed calling webhook "([^"]+)"|admission webhook "([^"]+)" denied|AdmissionPolicy '[^']+' with binding '([^']+)' denied/;
  const [down, denying, binding] = apiServerSays(pattern, error) ?? [];
  const name = down ?? denying ?? binding;
  return name === undefined
    ? undefined
    : { is: binding ? 'policy' : 'webhook', name, isDown: down !== undefined };
}

export function isConversionDown(error: unknown): boolean {
  return apiServerSays(/conversion webhook for/, error) !== undefined;
}

export function isWebhookDown(error: unknown): boolean {
  return isConversionDown(error) || admissionSourceOf(error)?.isDown === true;
}

export function exceededQuotaOf(error: unknown): string | undefined {
  return apiServerSays(/ is forbidden: exceeded quota: ([^,]+),/, error)?.[0];
}

/** Whether the object's managedFields name a version that its CRD no longer has. */
export function namesDroppedVersion(error: unknown): boolean {
  return apiServerSays(/convert CR (?:to|from) an invalid group\/version/, error) !== undefined;
}

/** Whether RBAC refused it, as opposed to a quota or a policy. */
export function isForbiddenUser(error: unknown): boolean {
  return apiServerSays(/ is forbidden: User /, error) !== undefined;
}

/** What to do about an error of the API server. `source` is where the object came from. */
export function remedyFor(error: unknown, source: string): string {
  if (isWebhookDown(error)) return 'That webhook is down; bring its workload back.';
  if (isForbiddenUser(error)) return 'Grant Modwarden that right.';
  if (hasStatus(error, 404)) return `Create what is missing, or fix ${source}.`;
  return isRefusal(error) || error instanceof InputError ? `Fix it in ${source}.` : 'Modwarden keeps trying.';
}

/** Reads object, action, cause, remedy. Failures come in the manifest's order, so the text is stable. */
export function explainFailures(
  [first, ...others]: readonly [Failure, ...Failure[]],
  source: string = 'the manifest',
): string {
  const cause = sentence(oneLine(messageOf(first.error), 1000));
  const more = others.length === 0 ? '' : ` (and ${others.length} more)`;
  return `cannot apply ${describeRef(first.ref)}${more}: ${cause} ${remedyFor(first.error, source)}`;
}
