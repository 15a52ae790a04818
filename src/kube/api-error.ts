import { setTimeout as sleep } from 'node:timers/promises';
import { fieldAt, listAt } from '../api/object.ts';
import { isRecord } from '../base/json.ts';

/** A refusal or failure that the API server itself reported. */
export class ApiError extends Error {
  override readonly name: string = 'ApiError';
  readonly status: number;
  /** The object that the error is about. A 404 without one means that the whole resource is not served. */
  readonly objectName: string | undefined;
  /** What validation found fault with. */
  readonly causes: { field: string; message: string }[];
  /** Where a list that took too long may go on, at a later state. */
  readonly resumeAt: string | undefined;

  constructor(status: number, body: unknown) {
    const { message, details } = isRecord(body) ? body : { message: body, details: undefined };
    const text = typeof message === 'string' ? message.trim().slice(0, 2000) : '';
    super(text === '' ? `the API server answered ${status}` : text);
    this.status = status;
    this.objectName = isRecord(details) && typeof details.name === 'string' ? details.name : undefined;
    this.causes = listAt(details, ['causes']).flatMap((cause) => {
      const [field, why] = [fieldAt(cause, ['field']), fieldAt(cause, ['message'])];
      return typeof field === 'string' ? [{ field, message: typeof why === 'string' ? why : '' }] : [];
    });
    const token = fieldAt(body, ['metadata', 'continue']);
    this.resumeAt = typeof token === 'string' && token !== '' ? token : undefined;
  }

  get fields(): string[] {
    return this.causes.map(({ field }) => field);
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

/** Someone else wrote first. The remedy is to read again, and there is nothing to report. */
export function isConflict(error: unknown): boolean {
  return hasStatus(error, 409) || (error instanceof Error && isConflict(error.cause));
}

/** Resolves to undefined where the API server answers with one of these statuses. */
export async function unless<T>(statuses: number[], request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (hasStatus(error, ...statuses)) return undefined;
    throw error;
  }
}

/** `work` must read again what it writes. The pauses are random, so that two writers do not meet again. */
export async function retryOnConflict<T>(attempts: number, work: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      if (!isConflict(error) || attempt === attempts) throw error;
    }
    await sleep(Math.random() * 20 * attempt);
  }
}
