// What `rollout approve`, `pause`, `resume` and `undo` change in a ModuleReleaseMeta.
import type { Manifest, ModuleReleaseMeta } from '../../api/kinds.ts';
import { moduleOf } from '../../api/manifest.ts';
import { ANNOTATION, LABEL } from '../../api/names.ts';
import { channelsOf, versionOn } from '../../catalogue/resolve.ts';
import {
  type Approval,
  approvalsOf,
  approvalsText,
  isApproved,
  isWithdrawn,
  policyOf,
} from '../../catalogue/rollout.ts';
import { isStepDown } from '../../catalogue/versions.ts';
import { InputError } from '../../problems/errors.ts';
import { didYouMean } from '../../text/nearest.ts';

export interface VersionChoice {
  version?: string;
  channel?: string;
}

function offeredVersions(meta: ModuleReleaseMeta): string[] {
  const channels = meta.spec?.mandatory ? [''] : channelsOf(meta);
  return [...new Set(channels.flatMap((channel) => versionOn(meta, channel) ?? []))];
}

/** `underWay` are the versions that some runtime has yet to be Ready at. One of them is meant where there is only one. */
export function chooseVersion(
  meta: ModuleReleaseMeta,
  { version, channel }: VersionChoice,
  underWay: readonly string[],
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
    : candidates.length > 1 && underWay.length === 1
      ? underWay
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

/** The highest lower version that has been Ready in some cluster that is offered `version` now, and was not pinned there. */
export function versionBefore(
  meta: ModuleReleaseMeta,
  version: string,
  manifests: readonly Manifest[],
): string | undefined {
  const channelOf = ({ metadata }: Manifest): string => metadata.labels?.[LABEL.channel] ?? '';
  const following = manifests.filter(
    (manifest) =>
      moduleOf(manifest) === meta.metadata.name &&
      !manifest.spec?.pinned &&
      versionOn(meta, channelOf(manifest)) === version,
  );
  const wereReady = following.flatMap(({ status }) => [
    status?.lastReadyVersion,
    ...(status?.history ?? []).flatMap(({ to, result }) => (result === 'Ready' ? [to] : [])),
  ]);
  return [...new Set(wereReady)]
    .filter((other) => isStepDown(version, other) && !isWithdrawn(meta, other))
    .toSorted((a, b) => (isStepDown(a, b) ? -1 : 1))[0];
}

/** Every channel that offers it moves, since none may offer a withdrawn version. */
export function withVersionUndone(meta: ModuleReleaseMeta, version: string, to: string): ModuleReleaseMeta {
  if (!meta.spec) return meta;
  if (to === version || isWithdrawn(meta, to))
    throw new InputError(
      `${to} would be withdrawn, so nothing can go back to it. Give another version as --to.`,
    );
  const { channels, mandatory, withdrawn = [] } = meta.spec;
  const spec = {
    ...meta.spec,
    channels: channels?.map((offer) => (offer.version === version ? { ...offer, version: to } : offer)),
    mandatory: mandatory && { version: to },
    withdrawn: [...new Set([...withdrawn, version])],
  };
  return withApprovals({ ...meta, spec });
}
