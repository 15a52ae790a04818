// What `rollout approve`, `pause`, `resume` and `undo` change in a ModuleReleaseMeta.
import type { Manifest, ModuleReleaseMeta } from '../../api/kinds.ts';
import { moduleOf } from '../../api/manifest.ts';
import { ANNOTATION, LABEL } from '../../api/names.ts';
import { groupBy } from '../../base/collections.ts';
import { channelsOf, versionOn } from '../../catalogue/resolve.ts';
import {
  type Approval,
  approvalsOf,
  approvalsText,
  channelsOffering,
  isApproved,
  isWithdrawn,
  offeredVersions,
  policyOf,
} from '../../catalogue/rollout.ts';
import { isHeldDowngrade, isStepDown } from '../../catalogue/versions.ts';
import { InputError } from '../../problems/errors.ts';
import { didYouMean } from '../../text/nearest.ts';
import { counted } from '../../text/wording.ts';

export interface VersionChoice {
  version?: string;
  channel?: string;
}

/** Where the channels offer several, one of `likely` is meant if there is only one. */
export function chooseVersion(
  meta: ModuleReleaseMeta,
  { version, channel }: VersionChoice,
  likely: readonly string[],
): string {
  const [module, offered] = [meta.metadata.name, offeredVersions(meta)];
  if (channel !== undefined && !channelsOf(meta).includes(channel))
    throw new InputError(
      `module "${module}" has no channel "${channel}".${didYouMean(channel, channelsOf(meta))}`,
    );
  const candidates = channel === undefined ? offered : [versionOn(meta, channel) ?? []].flat();
  if (version !== undefined && !candidates.includes(version))
    throw new InputError(
      `${channel ? `channel "${channel}" of ` : ''}module "${module}" does not offer ${version}. Choose from: ${candidates.join(', ')}.`,
    );
  const [only, ...others] = version
    ? [version]
    : candidates.length > 1 && likely.length === 1
      ? likely
      : candidates;
  if (only !== undefined && others.length === 0) return only;
  throw new InputError(
    `module "${module}" offers ${candidates.join(', ') || 'no version'}. Say which with --version or --channel.`,
  );
}

/** Without a name, it is the first stage that still needs one. Undefined where all have it. */
export function chooseStage(
  meta: ModuleReleaseMeta,
  version: string,
  name: string | undefined,
): string | undefined {
  const stages = policyOf(meta).stages.flatMap((stage) => (stage.approval ? [stage.name] : []));
  if (stages.length === 0)
    throw new InputError(
      `no stage of module "${meta.metadata.name}" has approval: true, so there is nothing to approve.`,
    );
  if (name !== undefined && !stages.includes(name))
    throw new InputError(
      `there is no stage "${name}" that needs an approval. Choose from: ${stages.join(', ')}.`,
    );
  return stages.find((stage) => stage === (name ?? stage) && !isApproved(meta, { stage, version }));
}

/** One for a version that is no longer offered is dropped, so that it does not count if that version comes back. */
export function withApprovals(meta: ModuleReleaseMeta, added: readonly Approval[] = []): ModuleReleaseMeta {
  const offered = offeredVersions(meta);
  const text = approvalsText(
    [...approvalsOf(meta), ...added].filter(({ version }) => offered.includes(version)),
  );
  const { [ANNOTATION.approved]: _old, ...others } = meta.metadata.annotations ?? {};
  const annotations = text === undefined ? others : { ...others, [ANNOTATION.approved]: text };
  return {
    ...meta,
    metadata: {
      ...meta.metadata,
      annotations: Object.keys(annotations).length === 0 ? undefined : annotations,
    },
  };
}

export function withPause(meta: ModuleReleaseMeta, paused: boolean): ModuleReleaseMeta {
  if (!meta.spec || paused === policyOf(meta).paused) return meta;
  const { paused: _old, ...rest } = meta.spec.rollout ?? {};
  const rollout = paused ? { ...rest, paused } : Object.keys(rest).length === 0 ? undefined : rest;
  return { ...meta, spec: { ...meta.spec, rollout } };
}

/** Where each channel goes back to. A mandatory version has the channel "". */
export type WayBack = ReadonlyMap<string, string>;

const highestFirst = (a: string, b: string): number => (isStepDown(a, b) ? -1 : 1);

/** The highest lower version that has been Ready in a cluster. */
function lastGoodIn(meta: ModuleReleaseMeta, version: string, { status }: Manifest): string | undefined {
  const wereReady = (status?.history ?? []).flatMap(({ to, result }) =>
    result === 'Ready' && to ? [to] : [],
  );
  return [status?.lastReadyVersion ?? [], wereReady]
    .flat()
    .filter((other) => isStepDown(version, other) && !isWithdrawn(meta, other))
    .toSorted(highestFirst)[0];
}

/** Where the clusters differ, some would get a version that they never had, past the stages. That is for a person to choose. */
function versionBefore(
  meta: ModuleReleaseMeta,
  version: string,
  manifests: readonly Manifest[],
): string | undefined {
  const had = groupBy(
    manifests.flatMap((manifest) => lastGoodIn(meta, version, manifest) ?? []),
    String,
  );
  const choices = [...had].map(([one, all]) => `${one} in ${counted(all.length, 'cluster')}`);
  if (had.size > 1)
    throw new InputError(
      `before ${version}, clusters of one channel had different versions: ${choices.join(', ')}. Give the one to go back to as --to.`,
    );
  return [...had.keys()][0];
}

/** Versions that a cluster keeps without a pin, though no channel offers them, as after a channel was moved back. */
export function leftBehind(meta: ModuleReleaseMeta, manifests: readonly Manifest[]): string[] {
  const kept = manifests.flatMap((manifest) => {
    const [{ spec, status }, channel = ''] = [manifest, manifest.metadata.labels?.[LABEL.channel]];
    const from = status?.installed?.version;
    const isKept = isHeldDowngrade({
      pinned: spec?.pinned !== undefined,
      mandatory: spec?.mandatory,
      from,
      to: versionOn(meta, channel),
      withdrawn: isWithdrawn(meta, from),
    });
    return from && isKept && moduleOf(manifest) === meta.metadata.name ? [from] : [];
  });
  return [...new Set(kept)].filter((version) => !offeredVersions(meta).includes(version));
}

/** Each channel goes back to what its own clusters had, or one would get a version that only another was offered. */
export function wayBack(
  meta: ModuleReleaseMeta,
  version: string,
  manifests: readonly Manifest[],
  to: string | undefined,
): WayBack {
  const following = manifests.filter(
    (manifest) => moduleOf(manifest) === meta.metadata.name && !manifest.spec?.pinned,
  );
  const on = (channel: string): Manifest[] =>
    following.filter(({ metadata }) => channel === '' || metadata.labels?.[LABEL.channel] === channel);
  const channels = channelsOffering(meta, version);
  const found = channels.map((channel) => to ?? versionBefore(meta, version, on(channel)));
  const lowest = found
    .filter((one) => one !== undefined)
    .toSorted(highestFirst)
    .at(-1);
  if (lowest === undefined)
    throw new InputError(
      `no lower version than ${version} is known to have been Ready. Give the one to go back to as --to.`,
    );
  if (lowest === version || isWithdrawn(meta, lowest))
    throw new InputError(
      `${lowest} would be withdrawn, so nothing can go back to it. Give another version as --to.`,
    );
  return new Map(channels.map((channel, at) => [channel, found[at] ?? lowest]));
}

/** Every channel that offers it moves, since none may offer a withdrawn version. */
export function withVersionUndone(
  meta: ModuleReleaseMeta,
  version: string,
  back: WayBack,
): ModuleReleaseMeta {
  if (!meta.spec) return meta;
  if (channelsOffering(meta, version).join() !== [...back.keys()].join())
    throw new InputError(`the channels that offer ${version} have changed meanwhile. Run this again.`);
  const { channels, mandatory, withdrawn = [] } = meta.spec;
  const spec = {
    ...meta.spec,
    channels: channels?.map((offer) => ({ ...offer, version: back.get(offer.channel) ?? offer.version })),
    mandatory: mandatory && { version: back.get('') ?? mandatory.version },
    withdrawn: [...new Set([...withdrawn, version])],
  };
  return withApprovals({ ...meta, spec });
}
