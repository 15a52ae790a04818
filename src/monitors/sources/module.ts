// MonitorModule: publishes the newest version of an OCM component, and moves a channel to it.
import type { XStatic as Static } from 'typebox/schema';
import { describeObject } from '../../api/describe.ts';
import { inField } from '../../api/field-error.ts';
import { decodeModuleReleaseMeta } from '../../api/kinds.ts';
import { defaultComponent, templateName } from '../../api/names.ts';
import type { KubeObject } from '../../api/object.ts';
import { MODULE_RELEASE_METAS, MONITOR_MODULES } from '../../api/resources.ts';
import type { monitorModuleSchema } from '../../api/schemas/monitors.ts';
import { withChannel } from '../../catalogue/draft.ts';
import { isWithdrawn } from '../../catalogue/rollout.ts';
import { attempt, InputError } from '../../problems/errors.ts';
import { parseRegistry, showRegistry } from '../../sources/references/registry-address.ts';
import { passedOverVersions } from '../formats/passed-over.ts';
import { ascendingIn, isLower, parseSemverRange, templateVersion } from '../formats/semver-range.ts';
import { type Monitor, PollError } from '../spec/monitor.ts';
import { nextTemplate } from '../targets/next-template.ts';
import type { MonitorSource } from './source.ts';

const COMPONENTS = 'component-descriptors/';
// Of the versions that a channel skips, this many are published too, so that a Kyma can pin them.
const MAX_SKIPPED = 10;

function componentName(target: KubeObject, named: string | undefined): string {
  const { spec, metadata } = decodeModuleReleaseMeta(target);
  const unfit = (why: string, remedy: string): PollError =>
    new PollError('TargetUnfit', `${describeObject(target)} ${why}`, remedy);
  if (spec?.mandatory) throw unfit('is mandatory, and has no channels.', 'Delete this monitor.');
  const stated = spec?.ocmComponentName || undefined;
  if (stated && named && stated !== named)
    throw unfit(`has the ocmComponentName ${stated}, and not ${named}.`, 'Correct that, or spec.repository.');
  return stated ?? named ?? defaultComponent(metadata.name);
}

export const module: MonitorSource = {
  resource: MONITOR_MODULES,
  parse({ spec }: Monitor<Static<typeof monitorModuleSchema>['spec']>) {
    const { origin, prefix } = inField(['spec', 'repository'], () =>
      parseRegistry(spec.repository.replace(/^oci:\/\//, '')),
    );
    const range = inField(['spec', 'semver'], () => parseSemverRange(spec.semver ?? '*'));
    const [base = '', named] = `${prefix}${prefix && '/'}`.split(new RegExp(`(?<=^|/)${COMPONENTS}`));
    const versionAt = (target: KubeObject): string | undefined =>
      decodeModuleReleaseMeta(target).spec?.channels?.find(({ channel }) => channel === spec.channel)
        ?.version || undefined;
    return {
      target: { resource: MODULE_RELEASE_METAS, name: spec.module, path: ['spec', 'module'] },
      fields: [{ id: spec.channel, description: `the channel "${spec.channel}"` }],
      addresses: [{ url: new URL(`${base}${spec.module}`, origin), path: ['spec', 'repository'] }],
      async findLatest(client, target) {
        const ocmComponentName = componentName(target, named?.slice(0, -1) || undefined);
        const repository = { origin, prefix: base + COMPONENTS + ocmComponentName };
        // OCM writes `+` as `.build-` in a tag.
        const tags = (await client.tagsOf(repository)).map((tag) => tag.replace('.build-', '+'));
        const isTakenBack = (other: string, meta: KubeObject = target): boolean =>
          isWithdrawn(decodeModuleReleaseMeta(meta), other);
        const inRange = ascendingIn(range, tags, templateVersion);
        const versions = inRange.filter((other) => !isTakenBack(other));
        const version = versions.at(-1);
        const note = passedOverVersions(tags, { range, chosen: version }, isTakenBack);
        if (version === undefined)
          throw new InputError(
            `${showRegistry(repository)} has no version in the range ${spec.semver ?? '*'}${inRange.length > 0 ? ' that is not withdrawn' : ''}`,
            { remedy: note },
          );

        const current = versionAt(target);
        const publish = async (wanted: string): Promise<void> => {
          if (await client.template(templateName(spec.module, wanted))) return;
          // A new channel has no template yet, so the first channel's is the model.
          const model = current ?? decodeModuleReleaseMeta(target).spec?.channels?.[0]?.version;
          const previous = model ? await client.template(templateName(spec.module, model)) : undefined;
          const files = await client.component(repository, wanted);
          await client.publish(nextTemplate(spec.module, wanted, files, previous));
        };
        const skipped = versions
          .slice(0, -1)
          .filter((other) => current !== undefined && isLower(current, other));
        return {
          value: version,
          version,
          versionAt,
          note,
          isBelow: (other) => isLower(version, other) && !isTakenBack(other),
          patch(meta) {
            componentName(meta, ocmComponentName);
            // It may have been withdrawn while the source was being asked.
            if (versionAt(meta) === version || isTakenBack(version, meta)) return {};
            const offer = { ...spec, version, namespace: meta.metadata.namespace ?? '' };
            const channels = withChannel(decodeModuleReleaseMeta(meta), offer).spec?.channels;
            return { ocmComponentName, channels };
          },
          async beforeWrite() {
            await publish(version);
            // A broken version must not block the newest one, which may be its fix.
            for (const other of skipped.slice(-MAX_SKIPPED)) {
              const outcome = await attempt(() => publish(other));
              if (!outcome.known)
                await client.warn('NotPublished', `skipped version ${other}: ${outcome.reason}`);
            }
          },
        };
      },
    };
  },
};
