import { isObjectName } from '../api/names.ts';
import type { WholeReader } from '../api/reader.ts';
import { unless } from './api-error.ts';
import type { KubeClient } from './client.ts';

/** Uncached. It needs no discovery, and so no right but that to read the kind itself. */
export function wholeReader(client: KubeClient): WholeReader {
  return {
    // The name may be whatever someone typed into a spec.
    get: async (resource, name) =>
      isObjectName(name.name) ? unless([404], client.get(resource, name)) : undefined,
    list: async (resource, namespace) =>
      (await unless([404], client.list(resource, { namespace })))?.items ?? [],
  };
}
