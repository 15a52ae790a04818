// The key behind the tokens in a control plane's webhook URLs. A token tells who is asking.
import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { SECRETS } from '../src/api/resources.ts';
import { secretBytes } from '../src/api/secret.ts';
import type { KubeClient } from '../src/kube/client.ts';
import { WatchCache, watchOne } from '../src/kube/watch-cache.ts';

const KEY_BYTES = 32;
// For every runtime that can be reached to have been given its new URL.
const OVERLAP_MS = 300_000;

// Kubernetes takes a DNS label, of up to 63 characters, for a segment of a Service's path.
function sign(key: Buffer, caller: string): string {
  return createHmac('sha256', key).update(caller).digest('hex').slice(0, 48);
}

function keyIn(secret: unknown): Buffer | undefined {
  const key = secretBytes(secret, 'key');
  return key && key.length >= KEY_BYTES ? key : undefined;
}

/** Follows its Secret. When that is deleted the leader makes another key, and the old one counts for a while yet. */
export class RouteKey {
  readonly #name: { namespace: string; name: string };
  readonly #cache: WatchCache;
  #current: Buffer | undefined;
  #retired: { key: Buffer; until: number } | undefined;

  constructor(client: KubeClient, name: { namespace: string; name: string }, onChange: () => void) {
    this.#name = name;
    this.#cache = new WatchCache(client, watchOne(SECRETS, name));
    this.#cache.subscribe(() => {
      const [old, key] = [this.#current, keyIn(this.#cache.get(name))];
      if (old && key && !key.equals(old)) this.#retired = { key: old, until: performance.now() + OVERLAP_MS };
      this.#current = key ?? old;
      onChange();
    });
  }

  /** Undefined until there is a key. */
  tokenFor(caller: string): string | undefined {
    return this.#current && sign(this.#current, caller);
  }

  accepts(caller: string, token: string): boolean {
    const retired = this.#retired && performance.now() < this.#retired.until ? this.#retired.key : undefined;
    const given = Buffer.from(token);
    return [this.#current, retired].some((key) => {
      const right = key && Buffer.from(sign(key, caller));
      return right?.length === given.length && timingSafeEqual(right, given);
    });
  }

  /** The leader's part. */
  async maintain(writer: KubeClient): Promise<void> {
    const secret = await writer.get(SECRETS, this.#name);
    if (keyIn(secret)) return;
    const data = { key: randomBytes(KEY_BYTES).toString('base64') };
    if (secret) await writer.update(SECRETS, { ...secret, data });
    else await writer.create(SECRETS, { apiVersion: 'v1', kind: 'Secret', metadata: this.#name, data });
  }

  stop(): void {
    this.#cache.stop();
  }
}
