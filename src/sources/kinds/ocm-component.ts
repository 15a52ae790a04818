// An OCM component in the configured OCI registry. It is read even where a link gives the manifest, because only the
// component says where the images were mirrored to.
import type { Release } from '../../api/kinds.ts';
import { InputError } from '../../problems/errors.ts';
import { isRepositoryPath, showRegistry } from '../references/registry-address.ts';
import { fetchFrom, type ManifestSource } from './manifest-source.ts';

function componentName({ component = '' }: Release): string {
  if (isRepositoryPath(component)) return component;
  throw new InputError('that is no name of an OCM component');
}

export const ocmComponent: ManifestSource = {
  key: ({ component }) => component,
  validate: componentName,
  async fetch(release, io, withManifest) {
    const registry = await io.registry();
    if (!registry) return {};
    const { component, version = '' } = release;
    const where = `the component ${component}:${version} in ${showRegistry(registry)}`;
    const found = await fetchFrom(where, 'Fix the component, the registry or its credentials.', () =>
      io.readComponent(registry, { name: componentName(release), version, withManifest }),
    );
    if (!found)
      return {
        notFound: `cannot fetch ${where}: the registry does not have it. Push it, or correct ocmComponentName or the version.`,
      };
    const { rawManifest: bytes, images } = found;
    return { manifest: bytes && { bytes, where }, images: images.length > 0 ? images : undefined };
  },
  missingFlagHint: async (_release, io) =>
    (await io.registry()) ? undefined : 'in a registry; add --oci-registry-host',
};
