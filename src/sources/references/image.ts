// Image references: repository[:tag][@digest].
import { InputError } from '../../problems/errors.ts';
import { parseRegistry, type RegistryAddress } from './registry-address.ts';

export interface ImageReference {
  text: string;
  /** As it was written, with its host if it has one. */
  repository: string;
  tag?: string;
  digest?: string;
}

export interface RegistryImage extends ImageReference {
  /** The same for every way of writing its repository. */
  identity: string;
  /** With the repository's path as the prefix. */
  address: RegistryAddress;
}

const MAX_LENGTH = 512;
const REFERENCE =
  /^((?:(?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d+)?\/)?(?:[a-z0-9._-]+\/)*[a-z0-9._-]+)(?::([\w.-]+))?(?:@(\w+:[0-9a-f]+))?$/;
const PATH_STEP = /^[a-z0-9]+(?:(?:\.|__?|-+)[a-z0-9]+)*$/;

/** Undefined where it does not have the form of a reference. */
export function parseImage(text: unknown): ImageReference | undefined {
  if (typeof text !== 'string' || text.length > MAX_LENGTH) return undefined;
  const [, repository, tag, digest] = REFERENCE.exec(text) ?? [];
  return repository === undefined ? undefined : { text, repository, tag, digest };
}

/** With the registry that Docker and kpack would pull it from. Undefined where they would refuse it. */
export function parseRegistryImage(text: unknown): RegistryImage | undefined {
  const image = parseImage(text);
  if (!image || !/^\w.{0,127}$/.test(image.tag ?? 'latest')) return undefined;
  if (image.digest !== undefined && !/:.{32}/.test(image.digest)) return undefined;
  const [first = '', ...rest] = image.repository.split('/');
  const hasHost = rest.length > 0 && (/[.:]/.test(first) || first === 'localhost');
  const steps = hasHost ? rest : [first, ...rest];
  if (!steps.every((step) => PATH_STEP.test(step))) return undefined;
  try {
    const { origin } = parseRegistry(hasHost ? first : 'docker.io');
    const official = origin.host === 'registry-1.docker.io' && steps.length === 1;
    const prefix = [...(official ? ['library'] : []), ...steps].join('/');
    return { ...image, identity: `${origin.host}/${prefix}`, address: { origin, prefix } };
  } catch {
    return undefined;
  }
}

/** A reference that can move. With no tag, it is `latest`. */
export function parseImageTag(text: string): RegistryImage & { tag: string } {
  const image = parseRegistryImage(text);
  // It is not repeated, since it may hold a password.
  if (!image)
    throw new InputError('it is no image reference.', {
      remedy: 'Write it like registry.example.com/team/app:tag.',
    });
  if (image.digest)
    throw new InputError('it has a digest, which never changes.', { remedy: 'Give a tag alone.' });
  return { ...image, tag: image.tag ?? 'latest' };
}
