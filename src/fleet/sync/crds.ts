import { lifecycleCrds } from '../../api/crds.ts';
import { CONDITION } from '../../api/names.ts';
import { isTerminating } from '../../api/object.ts';
import {
  type Crd,
  crdNameOf,
  CRDS,
  isEstablished,
  KYMAS,
  MODULE_RELEASE_METAS,
  MODULE_TEMPLATES,
} from '../../api/resources.ts';
import { remedyFor } from '../../apply/failure.ts';
import { sameJson } from '../../base/json.ts';
import { ALL_CRDS, type Cluster } from '../../kube/cluster.ts';
import type { SyncCondition } from '../../modules/kyma/decide/status.ts';
import { messageOf } from '../../problems/errors.ts';
import { sentence } from '../../text/wording.ts';

const NAMES = [KYMAS, MODULE_TEMPLATES, MODULE_RELEASE_METAS].map(crdNameOf);
const DEFINITIONS = lifecycleCrds().filter(({ metadata }) => NAMES.includes(metadata.name));

/** Keeps the CRDs of the Kyma and the catalogue in one runtime. */
export class CrdSync {
  readonly #cluster: Cluster;
  /** Those that were as they should be, and have not changed since. */
  readonly #upToDate = new Set<string>();

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  watch(wake: () => void): void {
    const listener = (changed?: { metadata: { name: string } }): void => {
      const names = changed ? NAMES.filter((name) => name === changed.metadata.name) : NAMES;
      for (const name of names) this.#upToDate.delete(name);
      if (names.length > 0) wake();
    };
    this.#cluster.watches.follow('crds', [{ spec: ALL_CRDS, listener }]);
  }

  /** Never rejects. */
  async ensure(): Promise<SyncCondition> {
    const due = DEFINITIONS.filter(({ metadata }) => !this.#upToDate.has(metadata.name));
    const problems = await Promise.all(
      due.map(async (definition) => {
        const { name } = definition.metadata;
        // First, so that a change during the requests is not forgotten.
        this.#upToDate.add(name);
        const problem = await this.#ensure(definition as unknown as Crd).catch((error: unknown) => ({
          state: 'Warning' as const,
          message: `cannot apply the CRD ${name} in the runtime: ${sentence(messageOf(error))} ${remedyFor(error, 'the runtime')}`,
        }));
        if (problem) this.#upToDate.delete(name);
        return problem;
      }),
    );
    const mostSevere = problems.find((problem) => problem?.state === 'Warning') ?? problems.find(Boolean);
    return { type: CONDITION.crds, state: 'Ready', message: 'the runtime has the CRDs', ...mostSevere };
  }

  async #ensure(definition: Crd): Promise<Omit<SyncCondition, 'type'> | undefined> {
    const { client } = this.#cluster;
    const { name } = definition.metadata;
    const live = await client.get<Crd>(CRDS, { name });
    // Set explicitly, or a conversion webhook that an earlier manager set would stay.
    const wanted = { ...definition, spec: { ...definition.spec, conversion: { strategy: 'None' } } };
    const crd = live && sameJson(live.spec, wanted.spec) ? live : await client.apply(CRDS, wanted);
    if (isEstablished(crd) && !isTerminating(crd)) return undefined;
    return { state: 'Processing', message: `waiting for the runtime to serve the CRD ${name}` };
  }
}
