// Decides what a replica registers in its own cluster: the rules for the installed modules, and the CA bundle.
import { CaOverlap } from '../../certs/trust.ts';
import { DONE, type ReconcileResult, requeueAfter, RETRY } from '../../src/controller/work-queue.ts';
import { KubeClient } from '../../src/kube/client.ts';
import type { Footprint } from '../../src/protection/footprint.ts';
import { Registrar } from './registrar.ts';

const OVERLAP_CHECK_MS = 60_000;

interface RegistrationOptions {
  registrar: Registrar;
  /** Undefined until they are known. Without them, the rules for installed modules would be dropped for a moment. */
  footprints(): Footprint[] | undefined;
  /** Undefined while this replica may not write. */
  writer(): KubeClient | undefined;
  /** Undefined until there is a certificate. */
  ca(): string | undefined;
  /** Goes before each path. Undefined until the control plane has a key for its routes. */
  route(): string | undefined;
}

export class Registration {
  /** As last published. Runtimes are given the same. */
  caBundle: string | undefined;
  readonly #options: RegistrationOptions;
  readonly #overlap = new CaOverlap();
  readonly #listeners = new Set<() => void>();

  constructor(options: RegistrationOptions) {
    this.#options = options;
  }

  /** Calls back when the bundle or the routes may have changed. Returns the function that unsubscribes. */
  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  async reconcile(): Promise<ReconcileResult> {
    const options = this.#options;
    const [{ registrar }, footprints] = [options, options.footprints()];
    if (!footprints) return DONE;
    await registrar.followAssociated(footprints);
    const [writer, ca, route] = [options.writer(), options.ca(), options.route()];
    if (!writer || ca === undefined || route === undefined) return DONE;

    const published = (await registrar.published()).join('');
    const { bundle, overlapping } = this.#overlap.bundle(ca, published, performance.now());
    this.caBundle = bundle;
    for (const listener of this.#listeners) listener();
    if (!(await registrar.register(writer, footprints, { caBundle: bundle, route }))) return RETRY;
    return overlapping ? requeueAfter(OVERLAP_CHECK_MS) : DONE;
  }
}
