// Image references, as Docker and kpack read them.
import { InputError } from '../../problems/errors.ts';
import { parseRegistry, type RegistryAddress } from './registry-address.ts';

export interface RegistryImage {
  /** Its repository, as it was written. */
  written: string;
  /** The same for every way of writing that repository. */
  identity: string;
  /** With the repository's path as the prefix. */
  address: RegistryAddress;
  tag?: string;
  digest?: string;
}

const REFERENCE = /^([^@]+?)(?::(\w[\w.-]{0,127}))?(?:@(\w+:[0-9a-f]{32,}))?$/;
const PATH_STEP = /^[a-z0-9]+(?:(?:\.|__?|-+)[a-z0-9]+)*$/;

/** Undefined where it is no reference. */
export function parseRegistryImage(text: string): RegistryImage | undefined {
  const [, written = '', tag, digest] = REFERENCE.exec(text) ?? [];
  const [first = '', ...rest] = written.split('/');
  const hasHost = rest.length > 0 && (/[.:]/.test(first) || first === 'localhost');
  const steps = hasHost ? rest : [first, ...rest];
  if (!steps.every((step) => PATH_STEP.test(step))) return undefined;
  try {
    const { origin } = parseRegistry(hasHost ? first : 'docker.io');
    const official = origin.host === 'registry-1.docker.io' && steps.length === 1;
    const prefix = [...(official ? ['library'] : []), ...steps].join('/');
    return { written, identity: `${origin.host}/${prefix}`, address: { origin, prefix }, tag, digest };
  } catch {
    return undefined;
  }
}

/** A reference that can move. With no tag, it is `latest`. */
export function parseImageTag(text: string): RegistryImage & { tag: string } {
  const name = parseRegistryImage(text);
  // It is not repeated, since it may hold a password.
  if (!name)
    throw new InputError('it is no image reference.', {
      remedy: 'Write it like registry.example.com/team/app:tag.',
    });
  if (name.digest)
    throw new InputError('it has a digest, which never changes.', { remedy: 'Give a tag alone.' });
  return { ...name, tag: name.tag ?? 'latest' };
}
