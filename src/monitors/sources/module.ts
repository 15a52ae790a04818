import type { XStatic as Static } from 'typebox/schema';
import { describeObject } from '../../api/describe.ts';
import { asModuleReleaseMeta } from '../../api/kinds.ts';
import { defaultComponent, templateName } from '../../api/names.ts';
import type { KubeObject } from '../../api/object.ts';
import { MODULE_RELEASE_METAS, MONITOR_MODULES } from '../../api/resources.ts';
import type { monitorModuleSchema } from '../../api/schemas/monitors.ts';
import { withChannel } from '../../catalogue/draft.ts';
import { attempt } from '../../problems/errors.ts';
import { parseRegistry, showRegistry } from '../../sources/references/registry-address.ts';
import { Halt, type Monitor } from '../spec/monitor.ts';
import { nextTemplate } from './next-template.ts';
import type { Source } from './source.ts';
import { ascendingIn, isLower, parseSemverRange } from './versions.ts';

const COMPONENTS = 'component-descriptors/';
// Of the versions that a channel jumps over, these newest are published too, so that they can be pinned.
const JUMPED = 10;

function componentName(target: KubeObject, named: string | undefined): string {
  const { spec, metadata } = asModuleReleaseMeta(target);
  const unfit = (why: string): Halt => new Halt('TargetUnfit', `${describeObject(target)} ${why}`);
  if (spec?.mandatory) throw unfit('is mandatory, and has no channels. Delete this monitor.');
  const stated = spec?.ocmComponentName || undefined;
  if (stated && named && stated !== named)
    throw unfit(`has the ocmComponentName ${stated}, and not ${named}. Correct that, or spec.repository.`);
  return stated ?? named ?? defaultComponent(metadata.name);
}

export const module: Source = {
  resource: MONITOR_MODULES,
  read({ spec }: Monitor<Static<typeof monitorModuleSchema>['spec']>, field) {
    const { origin, prefix } = field(['repository'], () =>
      parseRegistry(spec.repository.replace(/^oci:\/\//, '')),
    );
    const range = field(['semver'], () => parseSemverRange(spec.semver ?? '*'));
    const [base = '', named] = `${prefix}${prefix && '/'}`.split(new RegExp(`(?<=^|/)${COMPONENTS}`));
    const versionAt = (target: KubeObject): string | undefined =>
      asModuleReleaseMeta(target).spec?.channels?.find(({ channel }) => channel === spec.channel)?.version ||
      undefined;
    return {
      target: { resource: MODULE_RELEASE_METAS, name: spec.module, path: ['module'] },
      fields: [`the channel "${spec.channel}"`],
      addresses: [{ url: new URL(`${base}${spec.module}`, origin), path: ['repository'] }],
      async look(client, target) {
        const ocmComponentName = componentName(target, named?.slice(0, -1) || undefined);
        const repository = { origin, prefix: base + COMPONENTS + ocmComponentName };
        // OCM spells a plus out in a tag. A template's version has no leading v, so such a tag could not be installed.
        const tags = (await client.tagsOf(repository))
          .filter((tag) => /^\d/.test(tag))
          .map((tag) => tag.replace('.build-', '+'));
        const versions = ascendingIn(range, tags);
        const version = versions.at(-1);
        if (version === undefined)
          throw new Error(`${showRegistry(repository)} has no version in the range ${spec.semver ?? '*'}`);

        const current = versionAt(target);
        const publish = async (wanted: string): Promise<void> => {
          if (await client.template(templateName(spec.module, wanted))) return;
          // A channel that is new takes after any other.
          const model = current ?? asModuleReleaseMeta(target).spec?.channels?.[0]?.version;
          const previous = model ? await client.template(templateName(spec.module, model)) : undefined;
          await client.publish(
            nextTemplate(spec.module, wanted, await client.component(repository, wanted), previous),
          );
        };
        const jumped = versions
          .slice(0, -1)
          .filter((other) => current !== undefined && isLower(current, other));
        return {
          latest: version,
          version,
          versionAt,
          isBelow: (other) => isLower(version, other),
          patch(meta) {
            componentName(meta, ocmComponentName);
            if (versionAt(meta) === version) return {};
            const offer = { ...spec, version, namespace: meta.metadata.namespace ?? '' };
            return {
              ocmComponentName,
              channels: withChannel(asModuleReleaseMeta(meta), offer).spec?.channels,
            };
          },
          async confirm() {
            await publish(version);
            // One that is broken is what the newest may be there to mend, so it holds nothing up.
            for (const other of jumped.slice(-JUMPED)) {
              const outcome = await attempt(() => publish(other));
              if (!outcome.known)
                await client.warn('NotPublished', `passed over version ${other}: ${outcome.reason}`);
            }
          },
        };
      },
    };
  },
};
