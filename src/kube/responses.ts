// From the bodies of responses to objects and watch events.
import { apiVersionOf, type KubeObject } from '../api/object.ts';
import type { Resource } from '../api/resources.ts';
import { parseJson } from '../base/json.ts';
import { ApiError } from './api-error.ts';

export interface WatchEvent {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  object: KubeObject;
}

// Items of built-in lists have no kind, and metadata-only responses have the wrong one.
export function typed(resource: Resource, object: KubeObject): KubeObject {
  return Object.assign(object, { apiVersion: apiVersionOf(resource), kind: resource.kind });
}

async function* lines(body: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let partial = '';
  for await (const chunk of body) {
    const [first = '', ...rest] = decoder.decode(chunk, { stream: true }).split('\n');
    const all = [partial + first, ...rest];
    partial = all.pop() ?? '';
    yield* all.filter((line) => line !== '');
  }
}

export async function* events(resource: Resource, body: AsyncIterable<Buffer>): AsyncGenerator<WatchEvent> {
  for await (const line of lines(body)) {
    const event = parseJson(line) as WatchEvent | { type: 'ERROR'; object: { code: number } };
    if (event.type === 'ERROR') throw new ApiError(event.object.code, event.object);
    yield { type: event.type, object: typed(resource, event.object) };
  }
}
