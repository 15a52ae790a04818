// Holds a release back until the modules that it requires are there, and for as long as others cannot do with it.
import type { Manifest, Release } from '../../../api/kinds.ts';
import type { Intent } from '../../../api/kyma.ts';
import { isRemoving, wantedRelease } from '../../../api/manifest.ts';
import { sameJson } from '../../../base/json.ts';
import {
  accepts,
  cycleThrough,
  describeRequirement,
  parseRequirements,
  type Requirement,
} from '../../../catalogue/requirements.ts';
import { isDowngrade } from '../../../catalogue/versions.ts';
import type { Hold } from './gates.ts';

/** A module, and the release that it would get if no other had a say. */
export interface Peer {
  name: string;
  intent: Intent;
  current?: Manifest;
  release?: Release;
  pinned: boolean;
  leftRunning?: string;
}

type Peers = ReadonlyMap<string, Peer>;

function installedOf({ current }: Peer): Release | undefined {
  return current?.status?.installed;
}

/** The release that it is heading for: a step back is taken only for a pin. */
function targetOf(peer: Peer): Release | undefined {
  const installed = installedOf(peer);
  const stays =
    !peer.pinned && !peer.current?.spec?.mandatory && isDowngrade(installed?.version, peer.release?.version);
  return stays ? installed : peer.release;
}

function requirementOn(module: string, release: Release | undefined): Requirement | undefined {
  return parseRequirements(release?.requires).find((requirement) => requirement.module === module);
}

/** Whether it can take its next release once `module` has moved, as far as other modules decide that. */
function canFollow(peer: Peer, module: string, peers: Peers, asking: ReadonlySet<string>): boolean {
  const others = parseRequirements(targetOf(peer)?.requires).filter(
    (requirement) => requirement.module !== module,
  );
  const isMet = (requirement: Requirement): boolean => {
    const other = peers.get(requirement.module);
    return (
      other !== undefined && other.intent !== 'removed' && accepts(requirement, targetOf(other)?.version)
    );
  };
  return !asking.has(peer.name) && others.every(isMet) && !objectorTo(peer, peers, asking);
}

/** The module whose range keeps this one from its next version. One that is about to move on with it does not. */
function objectorTo(
  peer: Peer,
  peers: Peers,
  asking: ReadonlySet<string> = new Set(),
): { name: string; requirement: Requirement } | undefined {
  const [from, to] = [installedOf(peer)?.version, targetOf(peer)?.version];
  if (peer.pinned || from === undefined || from === to) return undefined;
  for (const other of peers.values()) {
    const [now, next] = [installedOf(other), targetOf(other)].map((release) =>
      requirementOn(peer.name, release),
    );
    if (!now || other.intent === 'unmanaged' || !accepts(now, from) || accepts(now, to)) continue;
    const follows =
      next && accepts(next, to) && canFollow(other, peer.name, peers, new Set([...asking, peer.name]));
    if (!follows) return { name: other.name, requirement: now };
  }
  return undefined;
}

function isHeldByPreflight({ current, release }: Peer): boolean {
  const ready = current?.status?.conditions?.find(({ type }) => type === 'Ready');
  const isCurrent = current !== undefined && ready?.observedGeneration === current.metadata.generation;
  return isCurrent && ready?.reason === 'UpgradeHeld' && sameJson(wantedRelease(current), release);
}

/** A range that the installed release has, and that another's installed version is outside of. */
function brokenRange(peer: Peer, peers: Peers): Hold | undefined {
  for (const requirement of parseRequirements(installedOf(peer)?.requires)) {
    const other = peers.get(requirement.module);
    const version = other && installedOf(other)?.version;
    if (!accepts(requirement, version)) return outOfRange(requirement, version);
  }
  return undefined;
}

function outOfRange(requirement: Requirement, version: string | undefined): Hold {
  const fact = `it requires module ${describeRequirement(requirement)}, which is at ${version}`;
  return { state: 'Warning', message: `${fact}. Move one of the two to a version that fits.` };
}

function isReady({ current, release, intent }: Peer, staysPut: boolean): boolean {
  const { state, observedGeneration, installed, teardown } = current?.status ?? {};
  if (!current || observedGeneration !== current.metadata.generation) return false;
  if (!staysPut && !sameJson(wantedRelease(current), release)) return false;
  // One that only waits for its dependants to go is as good as ever.
  if (intent === 'removed') return installed?.complete === true && !teardown;
  return !isRemoving(current) && (state === 'Ready' || state === 'Warning');
}

/** What is wrong with one requirement. With no state, it is only a matter of time. */
function lackOf(requirement: Requirement, dependant: Peer, peers: Peers): Hold | undefined {
  const peer = peers.get(requirement.module);
  const fact = `it requires module ${describeRequirement(requirement)}`;
  if (!peer || (peer.intent === 'removed' && !requirementOn(peer.name, installedOf(dependant)))) {
    return { state: 'Warning', message: `${fact}, which is not enabled. Enable that as well.` };
  }
  const staysPut = objectorTo(peer, peers) !== undefined || isHeldByPreflight(peer);
  const version =
    peer.intent === 'unmanaged' ? peer.leftRunning : (staysPut ? installedOf(peer) : targetOf(peer))?.version;
  if (!accepts(requirement, version)) return outOfRange(requirement, version);
  if (
    peer.intent === 'unmanaged' ||
    (isReady(peer, staysPut) && accepts(requirement, installedOf(peer)?.version))
  )
    return undefined;
  return { message: `waiting for module ${describeRequirement(requirement)} to be Ready.` };
}

export interface Ordering {
  /** Its next release must wait. */
  hold?: Hold;
  /** What is amiss for the release that it has. */
  remark?: Hold;
}

export function orderingOf(peer: Peer, peers: Peers): Ordering {
  const [installed, target] = [installedOf(peer), targetOf(peer)];
  if (peer.intent === 'unmanaged' || !target) return {};
  const stays = installed ? ` Version ${installed.version} stays installed.` : '';
  const requiredBy = (name: string): string[] => {
    const other = peers.get(name);
    return parseRequirements(
      other && other.intent !== 'unmanaged' ? targetOf(other)?.requires : undefined,
    ).map(({ module }) => module);
  };
  const cycle = cycleThrough(peer.name, requiredBy);
  const isNew = installed?.version !== target.version || installed?.requires !== target.requires;
  if (cycle) {
    const hold: Hold = {
      state: 'Error',
      message: `its requirements form a cycle: ${cycle.join(' -> ')}. Take one of them out of its template.`,
    };
    return isNew
      ? { hold: { ...hold, message: hold.message + stays } }
      : { remark: { ...hold, state: 'Warning' } };
  }
  const objector = objectorTo(peer, peers);
  if (objector) {
    const fact = `version ${target.version} is held, because module "${objector.name}" requires ${describeRequirement(objector.requirement)}`;
    return {
      hold: { state: 'Warning', message: `${fact}. Move that module on, or pin this version.${stays}` },
    };
  }

  const lacks = parseRequirements(target.requires).flatMap(
    (requirement) => lackOf(requirement, peer, peers) ?? [],
  );
  const grave = lacks.find(({ state }) => state !== undefined);
  // A rollback is the way out of trouble, and waits for nobody.
  const rollsBack = peer.pinned && isDowngrade(installed?.version, target.version);
  if (!isNew || rollsBack) return { remark: grave };
  const lack = grave ?? lacks[0];
  return lack
    ? { hold: { state: lack.state ?? 'Processing', message: lack.message + stays } }
    : { remark: brokenRange(peer, peers) };
}
